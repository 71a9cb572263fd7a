//! What a search hands back.

use std::fmt;

use num_bigint::BigUint;

use crate::{Engine, Reason, Store};

/// How a search for a goal ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<S, M> {
    /// A cheapest solution.
    Found(Solution<S, M>),
    /// It is proved that no goal can be reached.
    Unreachable,
    /// A limit acted first, so there may or may not be a solution.
    Stopped(Stop<S, M>),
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
    pub fn map_states<T>(self, convert: impl FnMut(S) -> T) -> Outcome<T, M> {
        match self {
            Self::Found(solution) => Outcome::Found(solution.map_states(convert)),
            Self::Unreachable => Outcome::Unreachable,
            Self::Stopped(Stop { reason, lower_bound, layers, best, least_if }) => {
                let best = best.map(|best| best.map_states(convert));
                Outcome::Stopped(Stop { reason, lower_bound, layers, best, least_if })
            }
        }
    }
}

/// A sequence of moves from a start to a goal.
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

    /// The same solution with every state converted, for instance unpacked.
    pub fn map_states<T>(self, mut convert: impl FnMut(S) -> T) -> Solution<T, M> {
        let Self { cost, start, steps, paths } = self;
        let start = convert(start);
        Solution { cost, start, steps: steps.into_iter().map(|(by, state)| (by, convert(state))).collect(), paths }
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
pub struct Stop<S, M> {
    /// The limit that acted.
    pub reason: Reason,
    /// No solution costs less than this.
    pub lower_bound: u64,
    /// The sizes of the finished layers around the starts. Only the breadth-first engines have layers.
    pub layers: Vec<u64>,
    /// The cheapest solution that is known, which is not proved least.
    pub best: Option<Solution<S, M>>,
    /// The promises of a model under which `best` is least, or without that, under which the search found none.
    pub least_if: Vec<&'static str>,
}

impl<S, M> Stop<S, M> {
    /// A stop without layers, for solvers that have a method of their own.
    pub fn new(reason: Reason, lower_bound: u64) -> Self {
        Self { reason, lower_bound, layers: Vec::new(), best: None, least_if: Vec::new() }
    }
}

/// The states at each least number of moves from the starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration<S> {
    /// The size of each finished layer, beginning with the starts.
    pub layers: Vec<u64>,
    /// A state of the last layer, unless there is none or a limit acted.
    pub farthest: Option<S>,
    /// Why there are no more layers.
    pub end: End,
}

impl<S> Exploration<S> {
    /// An exploration, for solvers that have a method of their own.
    #[doc(hidden)]
    pub fn new(layers: Vec<u64>, farthest: Option<S>, end: End) -> Self {
        Self { layers, farthest, end }
    }

    /// The same exploration with its state converted, for instance unpacked.
    pub fn map_states<T>(self, convert: impl FnOnce(S) -> T) -> Exploration<T> {
        Exploration { layers: self.layers, farthest: self.farthest.map(convert), end: self.end }
    }
}

/// How an exploration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Every reachable state is in a layer.
    Complete,
    /// The depth or the size that was asked for is reached, and there is more beyond.
    Depth,
    /// A limit acted.
    Stopped(Reason),
}

/// An answer, and how it was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<T> {
    /// The answer.
    pub answer: T,
    /// The engine that ran; never [`Engine::Auto`].
    pub engine: Engine,
    /// The store that it ended on; never [`Store::Auto`].
    pub store: Store,
    /// How many states it visited.
    pub states: u64,
    /// If it went on from where an earlier run had stopped: the last layer of that.
    pub resumed_from: Option<u64>,
}

impl<T> Report<T> {
    /// A report, for solvers that have a method of their own.
    #[doc(hidden)]
    pub fn new(answer: T, engine: Engine, store: Store, states: u64) -> Self {
        Self { answer, engine, store, states, resumed_from: None }
    }

    /// The same report with its answer converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Report<U> {
        let Self { answer, engine, store, states, resumed_from } = self;
        Report { answer: convert(answer), engine, store, states, resumed_from }
    }
}

/// Why a search could not answer. `E` is the error of the caller's own functions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error<E> {
    /// One of the caller's functions failed.
    #[error(transparent)]
    Space(E),
    /// The cheapest route to a goal costs `u64::MAX` or more.
    #[error("the cost of the cheapest route overflows")]
    CostOverflow,
    /// The forced engine or store is not offered for this search.
    #[error(transparent)]
    Refused(Refusal),
    /// The route found from both ends uses a backward move that no forward move matches.
    #[error("a move that was followed backward cannot be made forward")]
    Irreversible,
    /// The space broke a rule of [`Space`](crate::Space) or of its [`Numbering`](crate::Numbering).
    #[error("{0}")]
    Contract(&'static str),
}

/// Why a forced choice is not offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A breadth-first engine was forced on moves with costs.
    #[error("this engine counts moves, so it could miss the cheapest route where moves have costs")]
    Weighted,
    /// The bidirectional engine was forced without backward moves, or without a list of goal states.
    #[error("searching from both ends needs moves that can be followed backward, and a goal that names its state")]
    OneWay,
    /// A* was forced without an estimate.
    #[error("A* needs an estimate")]
    NoEstimate,
    /// The dense store was forced on states without a numbering.
    #[error("the dense store needs states that can be numbered, at most 2^48 of them, or 2^32 with costs")]
    NotNumbered,
    /// A store was forced on IDA*.
    #[error("IDA* keeps no visited states, so it takes no store")]
    IdaHasNoStore,
    /// Another engine than breadth-first was forced on an exploration.
    #[error("exploring counts the layers around the starts, which only breadth-first search makes")]
    ExploreIsBreadthFirst,
}
