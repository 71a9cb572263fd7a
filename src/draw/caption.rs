//! How states and moves look in a picture.

use fewest_rules::Literal;

use super::board::Board;
use super::picture::Block;
use crate::report::State;
use crate::text::state::grid;
use crate::words::printable;

/// Longer lines and labels are cut, and larger grids and further variables are left out.
const LONGEST_LINE: usize = 48;
const LARGEST_GRID: usize = 24;
const MOST_VARIABLES: usize = 8;

/// The letters in each line of a text that takes several.
const FOLD: usize = 25;

pub(super) fn of(state: &State) -> Vec<Block> {
    let values = match state {
        State::Number(number) => return vec![line(&number.to_string())],
        State::Text(text) => return folded(text),
        State::Atoms(atoms) => return few(atoms.iter().map(|atom| vec![line(atom)])),
        State::Model(state) => state.values(),
    };
    let blocks = |(name, value): &(&str, Literal)| match (grid(value), values.len()) {
        (Some(rows), 1) => vec![cells(&rows)],
        (Some(rows), _) => vec![line(&format!("{name} =")), cells(&rows)],
        (None, 1) => vec![line(&value.to_string())],
        (None, _) => vec![line(&format!("{name} = {value}"))],
    };
    few(values.iter().map(blocks))
}

/// The blocks of the first variables, and a mark for the others.
fn few(variables: impl ExactSizeIterator<Item = Vec<Block>>) -> Vec<Block> {
    let more = (variables.len() > MOST_VARIABLES).then(|| line("…"));
    variables.take(MOST_VARIABLES).flatten().chain(more).collect()
}

/// Any letter of a text may be the one that a move changes, so a long one takes several lines.
fn folded(text: &str) -> Vec<Block> {
    let letters = Vec::from_iter(text.chars().take(LARGEST_GRID * FOLD + 1));
    let width = if letters.len() <= LONGEST_LINE { letters.len().max(1) } else { FOLD };
    lines(&Vec::from_iter(letters.chunks(width).map(String::from_iter)))
}

/// A state as its model shows it: a board if that has a legend, a map in cells, and anything else as it is written.
pub(super) fn of_shown(state: &State, rows: &[String]) -> Vec<Block> {
    if let Some(board) = state.legend().and_then(|legend| Board::new(rows, legend)) {
        return vec![Block::Board(board)];
    }
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    let is_map =
        rows.len() > 1 && (rows.iter().any(|row| row.contains('#')) || rows.iter().all(|row| !row.contains(' ')));
    if is_map && width > 0 && width.max(rows.len()) <= LARGEST_GRID {
        // A cell with a full stop is drawn empty, but where spaces are the empty ones it marks something.
        let has_spaces = rows.iter().any(|row| row.contains(' '));
        let cell = |letter| String::from(if letter == '.' && has_spaces { '•' } else { letter });
        return vec![cells(&Vec::from_iter(padded(rows).map(|row| row.chars().map(cell).collect())))];
    }
    lines(rows)
}

/// Each as wide as the widest, so that they line up when they are centred.
fn padded(rows: &[String]) -> impl Iterator<Item = String> {
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    rows.iter().map(move |row| format!("{row}{}", " ".repeat(width - row.chars().count())))
}

fn lines(rows: &[String]) -> Vec<Block> {
    padded(rows)
        .take(LARGEST_GRID)
        .map(|row| line(&row))
        .chain((rows.len() > LARGEST_GRID).then(|| line("…")))
        .collect()
}

fn line(text: &str) -> Block {
    Block::Line(fitted(text))
}

fn cells(rows: &[Vec<String>]) -> Block {
    if rows.len().max(rows[0].len()) > LARGEST_GRID {
        return Block::Line(format!("({} by {} cells)", rows.len(), rows[0].len()));
    }
    Block::Grid(rows.iter().map(|row| row.iter().map(|cell| fitted(cell)).collect()).collect())
}

pub(super) fn fitted(text: &str) -> String {
    let text = printable(text);
    text.char_indices().nth(LONGEST_LINE).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}
