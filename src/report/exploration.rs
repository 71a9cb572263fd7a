//! The states of a model at each number of moves.

use fewest_rules::State;
use fewest_search::Reason;
use serde::Serialize;

use super::search::{Search, by_name};
use crate::words::{counted, grouped};

/// What exploring found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// Whether a limit acted.
    #[serde(flatten)]
    pub ending: Ending,
    /// The size of each finished layer, beginning with the starts.
    pub layers: Vec<u64>,
    /// Whether every reachable state is in a layer.
    pub complete: bool,
    /// A state of the last layer, unless there is none or a limit acted.
    pub farthest: Option<State>,
    /// The search, unless a limit acted before it began.
    #[serde(flatten)]
    pub search: Option<Search>,
}

/// How an exploration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Ending {
    /// It went as far as it was asked to.
    Explored,
    /// A limit acted.
    #[non_exhaustive]
    Stopped {
        /// The limit.
        #[serde(serialize_with = "by_name")]
        reason: Reason,
    },
}

impl Exploration {
    /// `23 states within 8 moves`.
    pub(crate) fn reach(&self) -> String {
        let (states, depth) = (self.layers.iter().sum(), self.layers.len().saturating_sub(1));
        format!("{} within {}", counted(grouped(states), "state"), counted(depth, "move"))
    }
}

/// A stop before anything was known, such as while a model was loaded.
impl From<Reason> for Exploration {
    fn from(reason: Reason) -> Self {
        Self { ending: Ending::Stopped { reason }, layers: Vec::new(), complete: false, farthest: None, search: None }
    }
}
