//! What a search hands back.

use std::fmt;

use num_bigint::BigUint;

use crate::Reason;

/// How a search for a goal ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<S, M> {
    /// A cheapest solution.
    Found(Solution<S, M>),
    /// It is proved that no goal can be reached.
    Unreachable,
    /// A limit acted first, so there may or may not be a solution.
    Stopped(Stop),
}

impl<S, M> Outcome<S, M> {
    /// The solution, if one was found.
    pub fn solution(&self) -> Option<&Solution<S, M>> {
        match self {
            Self::Found(solution) => Some(solution),
            _ => None,
        }
    }

    /// The same outcome with every state converted, for instance unpacked.
    pub fn map_states<T>(self, mut convert: impl FnMut(S) -> T) -> Outcome<T, M> {
        match self {
            Self::Found(Solution { cost, start, steps, paths }) => {
                let start = convert(start);
                let steps = steps.into_iter().map(|(step, state)| (step, convert(state))).collect();
                Outcome::Found(Solution { cost, start, steps, paths })
            }
            Self::Unreachable => Outcome::Unreachable,
            Self::Stopped(stop) => Outcome::Stopped(stop),
        }
    }
}

/// A cheapest sequence of moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<S, M> {
    /// The total cost of the moves.
    pub cost: u64,
    /// The start state that the moves begin at.
    pub start: S,
    /// Each move, with the state after it. Empty if the moves were not asked for.
    pub steps: Vec<(M, S)>,
    /// How many sequences are as cheap, if that was asked for.
    pub paths: Option<Paths>,
}

impl<S, M> Solution<S, M> {
    /// A solution without a count, for solvers that have a method of their own.
    pub fn new(cost: u64, start: S, steps: Vec<(M, S)>) -> Self {
        Self { cost, start, steps, paths: None }
    }
}

/// The number of cheapest move sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Paths {
    /// Exactly this many.
    Finite(BigUint),
    /// A cycle of free moves lies on one of them.
    Infinite,
}

impl fmt::Display for Paths {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(count) => count.fmt(out),
            Self::Infinite => out.write_str("infinite"),
        }
    }
}

/// What was known when a limit acted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stop {
    /// The limit that acted.
    pub reason: Reason,
    /// No solution costs less than this.
    pub lower_bound: u64,
    /// The sizes of the finished layers around the starts. Only the breadth-first engines have layers.
    pub layers: Vec<u64>,
}

impl Stop {
    /// A stop without layers, for solvers that have a method of their own.
    pub fn new(reason: Reason, lower_bound: u64) -> Self {
        Self { reason, lower_bound, layers: Vec::new() }
    }
}
