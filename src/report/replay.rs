//! What came of playing given moves.

use fewest_rules::{Move, State};
use serde::{Serialize, Serializer};

/// What came of playing a file of moves, as far as they are legal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// Whether every move was legal.
    #[serde(rename = "status", serialize_with = "status")]
    pub legal: bool,
    /// How many moves were.
    #[serde(skip)]
    pub played: usize,
    /// What those cost.
    pub cost: u64,
    /// Whether every move was legal and the last state is a goal.
    pub goal: bool,
    /// Whether the model has a goal at all.
    #[serde(skip)]
    pub has_goal: bool,
    /// The first move that cannot be made.
    #[serde(flatten)]
    pub illegal: Option<Illegal>,
    /// The state after the legal moves.
    pub state: State,
}

/// A move that cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Illegal {
    /// Its place among the moves, from 1.
    pub step: usize,
    /// The name of its file.
    #[serde(skip)]
    pub file: String,
    /// Its line, unless the file is JSON.
    pub line: Option<usize>,
    /// The move.
    #[serde(flatten)]
    pub by: Move,
    /// Why it cannot be made.
    pub reason: String,
}

fn status<S: Serializer>(&legal: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if legal { "replayed" } else { "illegal" })
}
