//! One state as a page shows it, with the move that led there.

use std::collections::HashMap;

use serde::{Serialize, Serializer};

use crate::Limits;
use crate::draw::board::{Board, Cell, Sprite};
use crate::report::{Move, State};
use crate::text::answer;
use crate::text::state::GRID_MARGIN;
use crate::words::printable;

/// A move in each way that a page needs it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Spelling {
    /// By name, as [`super::Position`] takes it.
    pub label: String,
    /// For people, on its own.
    pub word: String,
    /// The same as a part of a line, with its gaps.
    pub spelt: String,
}

/// A state, and the move that led to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Frame {
    /// It is empty at the start.
    #[serde(flatten)]
    pub by: Spelling,
    /// The state as its model shows it, or else its variables; after a step of a plan, what that changes.
    pub rows: Vec<String>,
    /// The same rows drawn, if the model has a legend.
    pub board: Option<Placing>,
}

/// Where the sprites of a board stand.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Placing {
    columns: f64,
    rows: usize,
    /// The column and the row of each, and its place among the [`Sprites`].
    cells: Vec<(f64, usize, usize)>,
}

/// The sprites of some frames, each once. In JSON each is its text and its SVG.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sprites {
    places: HashMap<Sprite, usize>,
    drawn: Vec<(String, String)>,
    cells: usize,
}

/// Past so many cells in all, frames are left as text.
const MOST_CELLS: usize = 2_000_000;

impl Spelling {
    pub(super) fn new(by: &Move, from: Option<&State>, limits: &Limits) -> Self {
        let spelt = by.spelt(from, limits);
        Self { label: by.to_string(), word: printable(&by.alone(&spelt)).into(), spelt: printable(&spelt).into() }
    }
}

impl Sprites {
    fn place(&mut self, Board { columns, rows, cells }: Board) -> Placing {
        self.cells += cells.len();
        let place = |Cell { column, row, sprite }| {
            let add = |sprite: &Sprite| {
                self.drawn.push((sprite.text.clone(), sprite.svg()));
                self.drawn.len() - 1
            };
            (column, row, *self.places.entry(sprite).or_insert_with_key(add))
        };
        Placing { columns, rows, cells: cells.into_iter().map(place).collect() }
    }

    /// Where `show` has a fault or meets a limit, the frame has the variables.
    pub(super) fn frame_of_model(&mut self, by: Spelling, state: &fewest_rules::State, limits: &Limits) -> Frame {
        self.frame(by, Some(&State::Model(state.clone())), state.show(limits).ok().flatten().as_deref())
    }

    pub(super) fn frame(&mut self, by: Spelling, state: Option<&State>, shown: Option<&[String]>) -> Frame {
        let variables = || {
            let lines = state.map(answer::lines).unwrap_or_default().into_iter();
            let is_model = matches!(state, Some(State::Model(_)));
            lines.map(|line| line.strip_prefix(GRID_MARGIN).filter(|_| is_model).unwrap_or(&line).into()).collect()
        };
        let rows: Vec<String> = shown.map_or_else(variables, Vec::from);
        let legend = state.and_then(State::legend).filter(|_| self.cells < MOST_CELLS);
        let board = shown.zip(legend).and_then(|(shown, legend)| Board::new(shown, legend));
        Frame {
            by,
            rows: rows.iter().map(|row| printable(row).into()).collect(),
            board: board.map(|it| self.place(it)),
        }
    }
}

impl Serialize for Sprites {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.drawn.serialize(serializer)
    }
}
