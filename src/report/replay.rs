//! What came of playing given moves.

use fewest_rules::{Move, State};
use serde::{Serialize, Serializer};

use super::step;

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
pub struct Illegal<M = Move> {
    /// Its place among the moves, from 1.
    pub step: usize,
    /// The name of its file.
    #[serde(skip)]
    pub file: String,
    /// Its line, unless the file is JSON.
    pub line: Option<usize>,
    /// The move.
    #[serde(flatten)]
    pub by: M,
    /// Why it cannot be made.
    pub reason: String,
}

/// A step of a plan that cannot be made.
pub type IllegalStep = Illegal<step::Move>;

/// What came of playing a plan for a task in PDDL, as far as it is legal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// Whether every step was legal.
    #[serde(rename = "status", serialize_with = "status")]
    pub legal: bool,
    /// How many steps were.
    #[serde(skip)]
    pub played: usize,
    /// What those cost.
    pub cost: u64,
    /// Whether every step was legal and the last state is a goal.
    pub goal: bool,
    /// If every step was legal, but the goal is not met: a part of it that does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmet: Option<String>,
    /// The first step that cannot be made.
    #[serde(flatten)]
    pub illegal: Option<IllegalStep>,
    /// The state after the legal steps.
    pub state: step::State,
}

fn status<S: Serializer>(&legal: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if legal { "replayed" } else { "illegal" })
}
