//! Whether a model keeps its promises.

use fewest_rules::{Backend, Counterexample};
use serde::{Serialize, Serializer};

use super::search::by_name;

/// What checking a model found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Whether there is no counterexample.
    #[serde(rename = "status", serialize_with = "status")]
    pub passed: bool,
    /// The promises that the model makes, by their keywords.
    pub promises: Vec<&'static str>,
    /// How many states had their moves tried.
    pub states: u64,
    /// Whether those are all the reachable states.
    pub complete: bool,
    /// At most one for each promise.
    pub counterexamples: Vec<Counterexample>,
    /// Whether native code took over.
    #[serde(serialize_with = "by_name")]
    pub backend: Backend,
}

fn status<S: Serializer>(&passed: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if passed { "passed" } else { "failed" })
}
