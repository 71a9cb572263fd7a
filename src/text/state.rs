//! A model's states and moves, for people and as JSON.

use fewest_rules::{Literal, Model, State};
use serde::ser::{Serialize, Serializer};

/// A state is shown whole if its line is at most this wide, and its grids at most this tall.
const WIDEST: usize = 72;
const TALLEST: usize = 16;

/// Begins each row of a grid, so that `replay` can tell it from a move however the file is indented.
pub(crate) const GRID_MARGIN: &str = "| ";

/// Something of a model's, as JSON. A character is a one-letter string, and an array of characters a string.
pub(crate) struct Json<T>(pub(crate) T);

impl Serialize for Json<&Literal> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Literal::Int(number) => number.serialize(serializer),
            Literal::Bool(truth) => truth.serialize(serializer),
            Literal::Char(letter) => letter.serialize(serializer),
            Literal::Text(text) => text.serialize(serializer),
            Literal::Array(items) => Json(&items[..]).serialize(serializer),
            other => serializer.collect_str(other),
        }
    }
}

impl Serialize for Json<&[Literal]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Json))
    }
}

impl Serialize for Json<(&Model, &State)> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (model, state) = self.0;
        serializer.collect_map(model.values(state).iter().map(|(name, value)| (name, Json(value))))
    }
}

pub(crate) fn to_json(model: &Model, state: &State) -> serde_json::Value {
    serde_json::json!(Json((model, state)))
}

/// The cells of a grid, row by row: an array of two or more flat rows. Booleans are `#` and `.`.
pub(crate) fn grid(value: &Literal) -> Option<Vec<Vec<String>>> {
    let cell = |cell: &Literal| match cell {
        Literal::Int(number) => Some(number.to_string()),
        Literal::Bool(truth) => Some(if *truth { "#" } else { "." }.into()),
        _ => None,
    };
    let row = |row: &Literal| match row {
        Literal::Text(text) if !text.is_empty() => Some(text.chars().map(String::from).collect()),
        Literal::Array(cells) if !cells.is_empty() => cells.iter().map(cell).collect(),
        _ => None,
    };
    let Literal::Array(rows) = value else { return None };
    (rows.len() > 1).then(|| rows.iter().map(row).collect())?
}

fn grid_lines(value: &Literal) -> Option<Vec<String>> {
    let rows = grid(value)?;
    let are_numbers = matches!(value, Literal::Array(rows) if matches!(&rows[0], Literal::Array(row) if matches!(row[0], Literal::Int(_))));
    let width = rows.iter().flatten().map(String::len).max().filter(|_| are_numbers).unwrap_or(0);
    let line = |row: &Vec<String>| {
        Vec::from_iter(row.iter().map(|cell| format!("{cell:>width$}"))).join(if are_numbers { " " } else { "" })
    };
    Some(rows.iter().map(|row| format!("{GRID_MARGIN}{}", line(row))).collect())
}

/// A whole state: its flat variables on one line, then each grid under its name.
pub(crate) fn lines(values: &[(&str, Literal)]) -> Vec<String> {
    let (mut flat, mut lines) = (Vec::new(), Vec::new());
    for (name, value) in values {
        match grid_lines(value) {
            Some(rows) => lines.extend([format!("{name} =")].into_iter().chain(rows)),
            None => flat.push(format!("{name} = {value}")),
        }
    }
    (!flat.is_empty()).then(|| flat.join(", ")).into_iter().chain(lines).collect()
}

pub(crate) fn is_wide(lines: &[String]) -> bool {
    lines.len() > TALLEST || lines.iter().any(|line| line.chars().count() > WIDEST)
}

/// The parts of a state that differ from the one before.
pub(crate) fn changes(before: &[(&str, Literal)], after: &[(&str, Literal)]) -> Vec<String> {
    fn gather(name: String, before: &Literal, after: &Literal, changes: &mut Vec<String>) {
        let first = changes.len();
        match (before, after) {
            _ if before == after => return,
            (Literal::Array(old), Literal::Array(new)) => {
                let changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
                changed.for_each(|(place, (old, new))| gather(format!("{name}[{place}]"), old, new, changes));
            }
            (Literal::Text(old), Literal::Text(new)) => {
                let changed = old.chars().zip(new.chars()).enumerate().filter(|(_, (old, new))| old != new);
                changes.extend(changed.map(|(place, (_, new))| format!("{name}[{place}] = {}", Literal::Char(new))));
            }
            _ => {}
        }
        // Where most of it has changed, the whole is shorter.
        let whole = format!("{name} = {after}");
        if changes.len() == first || changes[first..].iter().map(|change| change.len() + 2).sum::<usize>() > whole.len()
        {
            changes.splice(first.., [whole]);
        }
    }
    let mut changes = Vec::new();
    before.iter().zip(after).for_each(|((name, old), (_, new))| gather(name.to_string(), old, new, &mut changes));
    changes
}
