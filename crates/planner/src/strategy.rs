//! Chooses the searches that answer a question.

use fewest_search::{Engine, Features, Options, Store};

use crate::heuristics::{DepthFirst, Work};

/// What derived heuristics may take before the blind search begins, if they are wanted from the first state.
const HEAD_START: Work = 200_000_000;

/// What is wanted of a solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// A proof that it is the cheapest. Once a search has grown large, about a tenth of its work seeks any solution, so
    /// that a stop has one.
    #[default]
    Least,
    /// That it is as cheap as the time allows. Nearly all work seeks cheaper ones, until one is proved least.
    Short,
    /// Nothing: the first will do.
    Any,
}

impl Aim {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Least, Self::Short, Self::Any];

    /// A word for programs and people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Least => "least",
            Self::Short => "short",
            Self::Any => "any",
        }
    }
}

/// When lower bounds are worked out from a model's rules. The cost of an answer does not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Derive {
    /// Once a blind search has grown large, and for as long as they repay their work. Not if a store is forced.
    #[default]
    Auto,
    /// From the first state.
    Always,
    /// Not at all.
    Never,
}

impl Derive {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Auto, Self::Always, Self::Never];

    /// A word for programs and people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Always => "always",
            Self::Never => "never",
        }
    }
}

/// One search of a portfolio. An engine or a store that is left open is chosen by the features of its space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strategy {
    pub(crate) engine: Engine,
    pub(crate) store: Store,
    pub(crate) heuristic: Guidance,
    /// The work that it may take before the leader begins.
    pub(crate) head_start: Work,
}

/// Where a search gets its heuristic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guidance {
    /// From the question's own estimate, or nowhere. This search leads: its states set the pace of the others.
    Written,
    /// From the task as well.
    Derived,
}

impl Strategy {
    pub(crate) fn upon(self, options: &Options) -> Options {
        options.clone().engine(self.engine).store(self.store)
    }
}

/// The strategies for a question. The last leads, and the others take turns beside it.
pub(crate) fn choose(features: &Features<u64>, derive: Derive, options: &Options) -> Vec<Strategy> {
    let (engine, store) = (options.engine, options.store);
    let written = |engine| Strategy { engine, store, heuristic: Guidance::Written, head_start: 0 };
    let head_start = match (engine, derive, store) {
        // Counting needs every cheapest route, which only the leader keeps.
        _ if options.count => None,
        // These engines read no heuristic, and a derived search is hashed or keeps nothing.
        (Engine::BreadthFirst | Engine::Bidirectional | Engine::Dijkstra, ..) | (_, Derive::Never, _) => None,
        (_, _, Store::Dense) | (_, Derive::Auto, Store::Hash) | (Engine::Ida, _, Store::Hash) => None,
        // A* without an estimate is refused, unless one is asked for.
        (Engine::AStar, Derive::Auto, _) if !features.estimated => None,
        // The leader would run the same engine on a weaker heuristic.
        (Engine::Ida, ..) | (Engine::AStar, Derive::Always, _) => Some(Work::MAX),
        (_, Derive::Always, _) => Some(HEAD_START),
        (_, Derive::Auto, _) => Some(0),
    };
    let Some(head_start) = head_start else { return vec![written(engine)] };
    // If no heuristic is found for A* after all, it has one of 0.
    let leader = written(if engine == Engine::AStar && !features.estimated { Engine::Dijkstra } else { engine });
    vec![Strategy { engine, store, heuristic: Guidance::Derived, head_start }, leader]
}

/// How a derived heuristic is searched with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// By A*, or by BAE* if the heuristic is two-ended.
    BestFirst,
    /// By the general IDA*, which also reads a written estimate.
    Paths,
    /// By the heuristic's own IDA*.
    Own,
}

impl Order {
    /// Known only once the task has been grounded. `own` is the search of the strongest heuristic, if it has one.
    pub(crate) fn choose(engine: Engine, own: Option<&dyn DepthFirst>) -> Self {
        match engine {
            Engine::Auto if own.is_some_and(DepthFirst::is_preferred) => Self::Own,
            Engine::Ida if own.is_some_and(DepthFirst::is_allowed) => Self::Own,
            Engine::Ida => Self::Paths,
            _ => Self::BestFirst,
        }
    }
}
