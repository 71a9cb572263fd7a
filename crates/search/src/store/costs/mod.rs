//! What a best-first search knows of each state that it has reached: its least cost so far, and where that came from.
//!
//! All threads first *sift* their successors, changing nothing. One thread then *commits* the few that are left, in the
//! order of their parents. So the outcome is that of one thread, and is the same in either store.

mod dense;
mod hashed;

pub(crate) use dense::DenseCosts;
pub(crate) use hashed::{HashedCosts, Node};

use super::Id;
use crate::Reason;
use crate::memory::{Budget, List};
use crate::run::{Run, RunResult};
use crate::{Space, State};

/// The parent of a start.
pub(crate) const NO_PARENT: Id = Id::MAX;

/// How many places ahead a cost or a slot is prefetched.
const AHEAD: usize = 24;

/// A route to a state.
#[derive(Clone, Copy)]
pub(crate) struct Offer {
    pub(crate) cost: u64,
    pub(crate) parent: Id,
    /// The store's own name for the state, once it has been sifted.
    target: u32,
}

impl Offer {
    #[inline]
    pub(crate) fn new(cost: u64, parent: Id) -> Self {
        Self { cost, parent, target: 0 }
    }
}

pub(crate) struct Offers<C> {
    pub(crate) routes: List<Offer>,
    /// Their states, if the store needs them.
    cells: List<C>,
}

impl<C> Offers<C> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { routes: List::new(budget), cells: List::new(budget) }
    }

    pub(crate) fn truncate(&mut self, count: usize, width: usize) {
        self.routes.truncate(count);
        self.cells.truncate(count * width);
    }
}

pub(crate) trait Costs<C: State>: Sync {
    /// How many states have been reached.
    fn reached(&self) -> usize;

    fn cost(&self, id: Id) -> u64;

    fn prefetch(&self, id: Id);

    /// `None` for a start, and if parents are not kept.
    fn parent(&self, id: Id) -> Option<Id>;

    /// Replaces `cells` by those of some states.
    fn gather(&self, ids: impl Iterator<Item = Id>, cells: &mut Vec<C>);

    /// The states of the sifted offers from `first` on, which may be put in `cells`.
    fn offered<'a>(&self, offers: &'a Offers<C>, first: usize, cells: &'a mut Vec<C>) -> &'a [C];

    /// Appends to `offers` the `routes` that beat what is known. They lead to the states in `cells`, which may be
    /// overwritten.
    fn sift<S: Space<C>>(
        &self,
        run: &Run<C, S>,
        routes: impl Iterator<Item = Offer>,
        cells: &mut Vec<C>,
        offers: &mut Offers<C>,
    ) -> RunResult<(), S::Error>;

    /// Records the offers that still beat what is known. `each` sees the place of such an offer, its state, and the
    /// cost that the state had before.
    fn commit<S: Space<C>>(
        &mut self,
        run: &Run<C, S>,
        offers: &Offers<C>,
        each: impl FnMut(usize, Id, Option<u64>) -> Result<(), Reason>,
    ) -> RunResult<(), S::Error>;
}
