//! The states of a best-first search whose turn has come, in that order.

use super::queue::Entry;
use crate::Reason;
use crate::memory::{Budget, List};
use crate::store::Id;

pub(super) struct Settled {
    ids: List<Id>,
    /// States that have been taken, perhaps ahead of their turn. `ids` always has room for them, so a search that has
    /// run out of memory still tells what it knows.
    taken: List<Entry>,
    /// They are gone through again when there are so many, which makes that linear.
    due: usize,
    /// No open state has a lower bound.
    bound: u64,
}

impl Settled {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { ids: List::new(budget), taken: List::new(budget), due: 0, bound: 0 }
    }

    /// Notes a round, whose best state has this bound.
    pub(super) fn add(&mut self, round: &[Entry], bound: u64, cost: impl Fn(Id) -> u64) -> Result<(), Reason> {
        self.ids.reserve(self.taken.len() + round.len())?;
        self.taken.extend(round)?;
        self.bound = self.bound.max(bound);
        if self.taken.len() >= self.due { self.confirm(cost) } else { Ok(()) }
    }

    /// The states, if it is also known that all up to `bound` have been taken.
    pub(super) fn finish(mut self, bound: u64, cost: impl Fn(Id) -> u64) -> Result<List<Id>, Reason> {
        self.bound = self.bound.max(bound);
        self.confirm(cost).map(|()| self.ids)
    }

    fn confirm(&mut self, cost: impl Fn(Id) -> u64) -> Result<(), Reason> {
        self.taken.sort_unstable();
        let confirmed = self.taken.partition_point(|entry| entry.bound() <= self.bound);
        let mut current = self.taken[..confirmed].iter().filter(|entry| entry.is_current(cost(entry.id())));
        current.try_for_each(|entry| self.ids.push(entry.id()))?;
        self.taken.copy_within(confirmed.., 0);
        self.taken.truncate(self.taken.len() - confirmed);
        self.due = 2 * self.taken.len() + 256;
        Ok(())
    }
}
