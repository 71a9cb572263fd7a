//! How an answer was reached, and what it depends on.

use fewest_rules::Backend;
use fewest_search::{Engine, Reason, Report, Store};
use serde::{Serialize, Serializer};

/// A run of one of the general engines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Search {
    /// The engine that ran.
    #[serde(serialize_with = "by_name")]
    pub engine: Engine,
    /// How many states it visited.
    pub states: u64,
    /// If it went on from the folder of an earlier run: the last layer of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<u64>,
    /// What more there is to say if it searched a model.
    #[serde(flatten)]
    pub model: Option<ModelSearch>,
    /// The same for a task in PDDL.
    #[serde(flatten)]
    pub task: Option<TaskSearch>,
}

/// How a task in PDDL was searched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TaskSearch {
    /// The store that the search ended on.
    #[serde(serialize_with = "by_name")]
    pub store: Store,
    /// The lower bounds that led to the answer, and how each state's moves were pruned, in words.
    pub derived: Vec<String>,
    /// What the task has been grounded to, in words.
    pub read: Vec<String>,
}

/// How a model was searched. Unless they are forced, the store and the back end may differ between runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ModelSearch {
    /// The store that the search ended on.
    #[serde(serialize_with = "by_name")]
    pub store: Store,
    /// Whether native code took over.
    #[serde(serialize_with = "by_name")]
    pub backend: Backend,
    /// The domains that dropped a move. The answer holds within them.
    pub bounded_by: Vec<Bound>,
    /// For a search for a goal: the lower bounds that were worked out from the rules and led to the answer, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<Vec<String>>,
    /// What the texts that were given for parameters have been read as, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
}

/// A variable whose domain has dropped a move. In JSON it is the name alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Bound {
    /// The variable.
    pub variable: String,
    /// Its domain, as a model would write it.
    #[serde(skip)]
    pub domain: String,
    /// One of the moves that it dropped, in words. Which one may differ between runs on several threads.
    #[serde(skip)]
    pub example: Option<String>,
}

impl Search {
    pub(crate) fn of<T>(report: &Report<T>) -> Self {
        Self {
            engine: report.engine,
            states: report.states,
            resumed_from: report.resumed_from,
            model: None,
            task: None,
        }
    }
}

/// A choice that JSON gives by its name. Each crate names its own, so that a new one cannot be mistaken for an old.
pub(super) trait Named: Copy {
    fn name(self) -> &'static str;
}

macro_rules! named {
    ($($choice:ty),*) => {
        $(impl Named for $choice {
            fn name(self) -> &'static str {
                <$choice>::name(self)
            }
        })*
    };
}

named!(Backend, Engine, Reason, Store);

pub(super) fn by_name<S: Serializer>(choice: &impl Named, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(choice.name())
}
