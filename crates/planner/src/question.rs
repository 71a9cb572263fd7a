//! What a front end gives the planner.

use std::sync::Arc;

use fewest_search::{Solution, Space};

use crate::heuristics::Work;
use crate::sas::Sas;
use crate::task::{NoTask, Task};

/// A solution in a space of packed states.
pub type Route<Q> = Solution<Vec<u64>, <Q as Space>::Move>;

/// A task that serves only heuristics. It has every move of a question, at no greater cost, and every goal.
pub struct Outline {
    /// Its variables lie where the question's states have them.
    pub sas: Arc<Sas>,
    /// Whether it has no others, no move can fault, and any symmetry keeps the starts.
    pub is_exact: bool,
}

/// A state space that can be grounded. The planner trusts whatever its features say.
pub trait Question: Space + Sized {
    /// Its task, if that takes at most so many steps to find. It need hold only in the states that `starts` lead to.
    fn ground(&self, starts: &[u64], steps: u64) -> Result<Task, NoTask>;

    /// Its outline, for where it has no task, if that takes at most so many steps to find.
    fn outline(&self, starts: &[u64], steps: u64) -> Result<Outline, NoTask>;

    /// About what a search takes for each of its states, beyond what the simplest would.
    fn state_work(&self) -> Work {
        0
    }

    /// If its states are canonical representatives under a symmetry: the same question on the real states.
    fn unreduced(&self) -> Option<Self>;

    /// Plays a whole route among canonical representatives on the real states.
    fn play(&self, route: &Route<Self>) -> Result<Route<Self>, Self::Error>;

    /// Whether a field's domain is known to drop a move.
    fn has_dropped(&self, field: usize) -> bool;

    /// Notes that an answer may hang on a field's domain, though no move that it drops has been met.
    fn may_drop(&self, field: usize);
}
