//! A model's states, for people.

use std::io::{self, Write};

use fewest_rules::{Literal, State};

use super::columns::Columns;
use super::style::Style;
use crate::words::printable;

/// A state is shown whole if its line is at most this wide, and its grids at most this tall.
const WIDEST: usize = 72;
const TALLEST: usize = 16;

/// Begins each row of a grid, so that `replay` can tell it from a move however the file is indented.
pub(crate) const GRID_MARGIN: &str = "| ";

/// A state under a heading of its own.
pub(super) fn write(heading: &str, state: &State, out: &mut dyn Write, style: Style) -> io::Result<()> {
    writeln!(out, "{}", printable(heading))?;
    let columns = Columns::fitting([""].into_iter(), style);
    lines(&state.values()).iter().try_for_each(|line| columns.row(out, "", line))
}

/// A state as its model shows it.
pub(super) fn shown(rows: &[String]) -> Vec<String> {
    rows.iter().map(|row| format!("{GRID_MARGIN}{row}").trim_end().into()).collect()
}

/// The cells of a grid, row by row: an array of two or more flat rows of one length. Booleans are `#` and `.`.
pub(crate) fn grid(value: &Literal) -> Option<Vec<Vec<String>>> {
    let cell = |cell: &Literal| match cell {
        Literal::Int(number) => Some(number.to_string()),
        Literal::Name(name) => Some(name.clone()),
        Literal::Bool(truth) => Some(if *truth { "#" } else { "." }.into()),
        _ => None,
    };
    let row = |row: &Literal| match row {
        Literal::Text(text) if !text.is_empty() => Some(text.chars().map(String::from).collect()),
        Literal::Array(cells) if !cells.is_empty() => cells.iter().map(cell).collect(),
        _ => None,
    };
    let Literal::Array(rows) = value else { return None };
    let cells: Vec<Vec<String>> = rows.iter().map(row).collect::<Option<_>>()?;
    (cells.len() > 1 && cells.iter().all(|row| row.len() == cells[0].len())).then_some(cells)
}

fn grid_lines(value: &Literal) -> Option<Vec<String>> {
    let rows = grid(value)?;
    let is_word = |cell: &Literal| matches!(cell, Literal::Int(_) | Literal::Name(_));
    let are_words =
        matches!(value, Literal::Array(rows) if matches!(&rows[0], Literal::Array(row) if is_word(&row[0])));
    let width = rows.iter().flatten().map(String::len).max().filter(|_| are_words).unwrap_or(0);
    let line = |row: &Vec<String>| {
        Vec::from_iter(row.iter().map(|cell| format!("{cell:>width$}"))).join(if are_words { " " } else { "" })
    };
    Some(rows.iter().map(|row| format!("{GRID_MARGIN}{}", line(row))).collect())
}

/// A whole state: its flat variables on one line, then each grid under its name.
pub(super) fn lines(values: &[(&str, Literal)]) -> Vec<String> {
    let (mut flat, mut lines) = (Vec::new(), Vec::new());
    for (name, value) in values {
        match grid_lines(value) {
            Some(rows) => lines.extend([format!("{name} =")].into_iter().chain(rows)),
            None => flat.push(format!("{name} = {value}")),
        }
    }
    (!flat.is_empty()).then(|| flat.join(", ")).into_iter().chain(lines).collect()
}

pub(super) fn is_wide(lines: &[String]) -> bool {
    lines.len() > TALLEST || lines.iter().any(|line| line.chars().count() > WIDEST)
}

/// The parts of a state that differ from the one before.
pub(super) fn changes(before: &[Literal], after: &[(&str, Literal)]) -> Vec<String> {
    fn gather(name: String, before: &Literal, after: &Literal, changes: &mut Vec<String>) {
        let first = changes.len();
        match (before, after) {
            _ if before == after => return,
            (Literal::Array(old), Literal::Array(new)) if old.len() == new.len() => {
                let changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new);
                changed.for_each(|(place, (old, new))| gather(format!("{name}[{place}]"), old, new, changes));
            }
            (Literal::Text(old), Literal::Text(new)) if old.chars().count() == new.chars().count() => {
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
    before.iter().zip(after).for_each(|(old, (name, new))| gather(name.to_string(), old, new, &mut changes));
    changes
}
