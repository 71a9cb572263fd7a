//! How a search is to run.

use std::fmt;
use std::sync::Arc;

use crate::limits::{Limits, Patience};

/// The order in which states are visited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest engine that is sure to be right.
    #[default]
    Auto,
    /// Layer by layer from the starts. Every move must cost 1.
    BreadthFirst,
    /// Layer by layer from both ends. Needs backward moves and the goal states too.
    Bidirectional,
    /// By cost so far.
    Dijkstra,
    /// By cost so far plus the estimate, which must never exceed the true remaining cost.
    AStar,
    /// Depth-first, again and again under a rising bound on the same total. It keeps only its path, so it never
    /// outgrows memory, but visits a state once for each route to it.
    Ida,
}

impl Engine {
    /// Every choice.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::BreadthFirst, Self::Bidirectional, Self::Dijkstra, Self::AStar, Self::Ida];

    /// A word for programs, as JSON has it.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Auto => ("auto", "automatic"),
            Self::BreadthFirst => ("bfs", "breadth-first"),
            Self::Bidirectional => ("bidirectional", "bidirectional"),
            Self::Dijkstra => ("dijkstra", "Dijkstra"),
            Self::AStar => ("astar", "A*"),
            Self::Ida => ("ida", "IDA*"),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.names().1)
    }
}

/// How visited states are remembered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Store {
    /// Hashed at first, and dense once the search has grown into its numbering.
    #[default]
    Auto,
    /// A table of whole states, never of fingerprints.
    Hash,
    /// A few bits for every state of a [`Numbering`](crate::Numbering), reached or not; under Dijkstra and A*, 4 or 8
    /// bytes.
    Dense,
    /// Only the path that is being tried. [`Engine::Ida`] reports this; as a choice it means [`Store::Auto`].
    Path,
    /// Files in a folder. `fewest-cluster` reports this; as a choice it means [`Store::Auto`].
    Disk,
}

impl Store {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Auto, Self::Hash, Self::Dense];

    /// A word for programs and people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Hash => "hash",
            Self::Dense => "dense",
            Self::Path => "path",
            Self::Disk => "disk",
        }
    }
}

/// How far a running search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The depth, or the cost, that has been reached. With a `best`, no solution costs less.
    pub depth: u64,
    /// The states visited.
    pub states: u64,
    /// The bytes in use.
    pub memory: u64,
    /// While a table of lower bounds is being filled, how many entries that has.
    pub filling: Option<u64>,
    /// About how many percent of that filling are done, from 1 on.
    pub filled: Option<u8>,
    /// The bytes in use on disk.
    pub disk: u64,
    /// The cost of the cheapest solution that is known, which is not yet proved least.
    pub best: Option<u64>,
}

impl Progress {
    /// Progress, for solvers that have a method of their own.
    pub fn new(depth: u64, states: u64, memory: u64) -> Self {
        Self { depth, states, memory, filling: None, filled: None, disk: 0, best: None }
    }
}

pub(crate) type Watcher = Arc<dyn Fn(Progress) + Send + Sync>;

/// Choices for one search. The default chooses for itself, uses every core, returns the moves and has no limits.
#[derive(Clone, Default)]
pub struct Options {
    #[doc(hidden)]
    pub engine: Engine,
    #[doc(hidden)]
    pub store: Store,
    pub(crate) threads: usize,
    #[doc(hidden)]
    pub limits: Limits,
    #[doc(hidden)]
    pub max_cost: Option<u64>,
    #[doc(hidden)]
    pub count: bool,
    #[doc(hidden)]
    pub no_steps: bool,
    #[doc(hidden)]
    pub watcher: Option<Watcher>,
    /// Sees the size of each layer around the starts, as it is finished in memory.
    #[doc(hidden)]
    pub on_layer: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl Options {
    /// Forces an engine. One that could give a wrong answer is refused.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Forces a store. Under [`Store::Dense`], counting takes a second search, which is hashed.
    #[must_use]
    pub fn store(self, store: Store) -> Self {
        Self { store, ..self }
    }

    /// Uses at most this many threads; 0 is one for each core. The answer does not depend on it.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets the limits on time and memory.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Looks only for solutions that cost at most this.
    #[must_use]
    pub fn max_cost(self, cost: u64) -> Self {
        Self { max_cost: Some(cost), ..self }
    }

    /// Whether to count the cheapest sequences that end at their first goal state.
    #[must_use]
    pub fn count(self, count: bool) -> Self {
        Self { count, ..self }
    }

    /// Whether to return the moves.
    #[must_use]
    pub fn steps(self, steps: bool) -> Self {
        Self { no_steps: !steps, ..self }
    }

    /// Calls `watcher` about ten times a second, from any of the search's threads.
    #[must_use]
    pub fn on_progress(self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Options").field("engine", &self.engine).field("store", &self.store).finish_non_exhaustive()
    }
}

impl Patience {
    /// Options under which a search stops as if memory were outgrown, once this is over.
    pub fn upon(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.limits.patience = Some(self.clone());
        options
    }
}
