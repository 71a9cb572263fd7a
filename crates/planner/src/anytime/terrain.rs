//! What a front end gives the searches that promise nothing.

use std::sync::Arc;

use fewest_search::parts::ThreadPool;
use fewest_search::{Features, Reason, Successors};

use crate::heuristics::Work;
use crate::sas::{Generator, Sas};
use crate::task::{Bits, NoTask, Task};

/// The rank of a state from which it is proved that no goal can be reached.
pub const DEAD_END: u64 = u64::MAX;

/// Some scalars of a state that have one name and one domain.
pub struct Field {
    /// Where each lies.
    pub scalars: Vec<Bits>,
    /// The greatest value of any.
    pub largest: u64,
    /// For each, the values that a goal may give it; none if that is not known, or any will do.
    pub homes: Vec<Vec<u64>>,
}

/// About what one state takes, beyond what the simplest would.
#[derive(Clone, Copy)]
pub struct Weight {
    /// To try all its moves.
    pub expanding: Work,
    /// To find its canonical representative.
    pub reducing: Work,
    /// To try all its moves as a [`Keeper`](crate::Keeper) does.
    pub judging: Work,
}

/// A task in the classical form that has just the moves of a terrain, and one start.
#[derive(Clone, Copy)]
pub struct Classical<'a> {
    pub(crate) sas: &'a Arc<Sas>,
    pub(crate) generator: &'a Generator,
}

/// A state space in which only a limit is an error. A state that has a fault has no moves, and is no goal.
pub trait Terrain: Sync {
    /// As for a [`Space`](fewest_search::Space).
    fn features(&self) -> Features<u64>;

    /// The start states, end to end.
    fn starts(&self) -> Result<Vec<u64>, Reason>;

    /// As for a [`Space`](fewest_search::Space), forward.
    fn expand(&self, states: &[u64], out: &mut Successors<u64>) -> Result<(), Reason>;

    /// Appends the places of the goals among `states`.
    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<(), Reason>;

    /// Whether [`Self::reduce`] does anything.
    fn is_symmetric(&self) -> bool;

    /// Replaces states by their canonical representatives. These only tell duplicates, so the symmetry may be false.
    fn reduce(&self, states: &mut [u64]) -> Result<(), Reason>;

    /// What a state is made of.
    fn fields(&self) -> Result<Vec<Field>, Reason>;

    /// What its states take.
    fn weight(&self) -> Weight;

    /// The guides that the user has written. The states are for trying them.
    fn hints(&self, sample: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason>;

    /// The goal as a distance, in each way that might suit the moves. Only the best of them are followed.
    fn distances(&self, sample: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason>;

    /// As for a [`Question`](crate::Question).
    fn ground(&self, starts: &[u64], steps: u64) -> Result<Task, NoTask>;

    /// Its moves, if they are those of a classical task.
    fn classical(&self) -> Option<Classical<'_>> {
        None
    }
}

/// The states that some others have come from, for a guide that need only look at what has changed.
#[derive(Clone, Copy)]
pub struct Before<'a> {
    pub(super) states: &'a [u64],
    pub(super) ranks: &'a [u64],
    /// For each of the others, the place of its own among these.
    pub(super) origins: &'a [u32],
}

/// Ranks states: the lower, the nearer a goal. It may be wrong about anything but a [`DEAD_END`].
pub trait Guide: Send + Sync {
    /// Fills in the rank of each state.
    fn rank(&self, states: &[u64], before: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason>;

    /// About what it takes for one state.
    fn work(&self) -> Work;

    /// Gets better if it can within about `most` work, and says what that has taken.
    fn refine(&mut self, most: Work, pool: &ThreadPool) -> Result<Work, Reason> {
        let _ = (most, pool);
        Ok(0)
    }

    /// A cost that no way from any of these states to a goal can beat.
    fn bound(&self, starts: &[u64]) -> u64 {
        let _ = starts;
        0
    }
}
