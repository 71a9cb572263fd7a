//! Moves that have been read by name, and are yet to be played.

use fewest_rules::{Move, State};
use fewest_search::Limits;
use fewest_search::memory::{Lease, List};
use serde_json::Value;

use crate::Error;
use crate::report::Replay;

/// What a byte of the arguments may take once they are read, and while they are being parsed.
const KEPT_PER_BYTE: usize = 32;
const PARSING_PER_BYTE: usize = 128;

pub(super) struct Script {
    pub(super) moves: List<Move>,
    /// The line of each move, in a text.
    pub(super) lines: List<usize>,
    /// The start state, in JSON.
    pub(super) start: Option<Value>,
    pub(super) lease: Lease,
}

impl Script {
    pub(super) fn new(limits: &Limits) -> Self {
        let budget = limits.budget();
        Self { moves: List::new(&budget), lines: List::new(&budget), start: None, lease: budget.lease() }
    }

    /// Parses the values that are written in `text`, once there is memory for them.
    pub(super) fn parsing<T>(
        &mut self,
        text: &str,
        limits: &Limits,
        parse: impl FnOnce(&str) -> T,
    ) -> Result<T, Error> {
        limits.check()?;
        self.lease.grow(KEPT_PER_BYTE * (text.len() + 1))?;
        let mut lease = limits.budget().lease();
        lease.grow(PARSING_PER_BYTE * text.len())?;
        Ok(parse(text))
    }
}

/// Each letter with its place, and whether it stands outside quotes.
pub(super) fn outside_quotes<'t>(text: &'t str, quotes: &'t str) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut open, mut is_escaped) = (None, false);
    text.char_indices().map(move |(place, letter)| {
        let is_outside = open.is_none();
        match open {
            None => open = quotes.contains(letter).then_some(letter),
            Some(quote) if letter == quote && !is_escaped => open = None,
            Some(_) => is_escaped = letter == '\\' && !is_escaped,
        }
        (place, letter, is_outside)
    })
}

pub(super) fn no_start() -> Error {
    Error::input("the model has no start state to play from")
}

/// Legal moves, and the start that they were played from.
pub(crate) struct Route {
    pub(crate) start: State,
    pub(crate) moves: List<Move>,
    pub(super) _lease: Lease,
}

/// What has come of playing a file, and its moves if they were wanted.
pub(super) type Played = (Replay, Option<Route>);
