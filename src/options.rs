//! How a question is to be answered.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use fewest_rules::{Aim, Derive, Tables};
use fewest_search::{Engine, Limits, Progress, Store};

use crate::report::Answer;

/// How long [`Aim::Short`] goes on unless it is told.
const SHORT_TIME: Duration = Duration::from_secs(10);

/// Choices for one question, which ignores those that do not bear on it. The default chooses for itself, uses every
/// core, and returns the moves.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// What is wanted of a solution or a plan. [`Aim::Short`] ends after 10 seconds, unless the limits have a timeout.
    pub aim: Aim,
    /// A solution of a model, or a plan, to begin from, as the best so far.
    pub improve: Option<MovesFile>,
    /// An engine that could give a wrong answer is refused. For a contest problem, any but [`Engine::Auto`] replaces
    /// its own method by a far slower general search.
    pub engine: Engine,
    /// How a model's visited states are kept.
    pub store: Store,
    /// When lower bounds are worked out from a model's rules.
    pub derive: Derive,
    /// Where the tables of those bounds are kept for other questions, if anywhere.
    pub tables: Option<Tables>,
    /// Whether an answer may rest on a model's `reversible`, `estimate` or `symmetry` where that cannot be proved. A
    /// false one can then give a wrong answer.
    pub trust: bool,
    /// Where a model is solved or explored once memory is outgrown, if anywhere.
    #[cfg(feature = "spill")]
    pub spill: Option<fewest_cluster::Spill>,
    /// The most threads; 0 is one for each core. The answer does not depend on it.
    pub threads: usize,
    /// Whether to return the moves.
    pub steps: bool,
    /// Whether to count the cheapest sequences, of a model or of [`Factors`](crate::Factors).
    pub count: bool,
    /// Lists up to this many of a model's cheapest sequences, and counts them too.
    pub all: Option<u64>,
    /// Has `count` and `all` take a model's sequences that repeat no state and cost up to this much more than the least.
    pub slack: Option<u64>,
    /// Looks only for solutions of a model, or plans, that cost at most this.
    pub max_cost: Option<u64>,
    /// Called about ten times a second, from any of the search's threads.
    pub on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// Called with what would be the answer if the search were interrupted, whenever it has a better solution.
    pub on_best: Option<Listener>,
    /// Called with the size of each layer that an exploration finishes in memory.
    pub on_layer: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

type Listener = Arc<dyn Fn(Answer) + Send + Sync>;

/// Moves in any form that [`Solver::replay`](crate::Solver::replay) takes.
#[derive(Clone, Debug)]
pub struct MovesFile {
    pub(crate) name: String,
    pub(crate) text: Arc<str>,
}

impl MovesFile {
    /// Messages call it `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            aim: Aim::Least,
            improve: None,
            engine: Engine::Auto,
            store: Store::Auto,
            derive: Derive::Auto,
            tables: None,
            trust: false,
            #[cfg(feature = "spill")]
            spill: None,
            threads: 0,
            steps: true,
            count: false,
            all: None,
            slack: None,
            max_cost: None,
            on_progress: None,
            on_best: None,
            on_layer: None,
        }
    }
}

impl Options {
    /// The limits of one pursuit of its aim, with one account of memory.
    pub(crate) fn for_aim(&self, limits: &Limits) -> Limits {
        let limits = limits.clone().shared();
        if self.aim == Aim::Short { limits.or_timeout(SHORT_TIME) } else { limits }
    }

    /// The choices that bear on every search.
    pub(crate) fn for_search(&self, limits: &Limits) -> fewest_search::Options {
        let options = fewest_search::Options::default().limits(limits.clone());
        let options = options.engine(self.engine).threads(self.threads).steps(self.steps);
        match self.on_progress.clone() {
            Some(watch) => options.on_progress(move |now| watch(now)),
            None => options,
        }
    }

    /// The same with the store, which only a model has a choice of.
    pub(crate) fn for_model(&self, limits: &Limits) -> fewest_search::Options {
        self.for_search(limits).store(self.store)
    }
}

/// The limits for reading a file. A small one is read whatever they say, since the program itself is larger.
pub(crate) fn for_reading(limits: &Limits) -> Limits {
    limits.clone().max_memory(limits.memory().max(limits.budget().used() + (1 << 20)))
}

impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Options").field("engine", &self.engine).field("store", &self.store).finish_non_exhaustive()
    }
}
