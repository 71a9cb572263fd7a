//! Costs beside an [`Index`], for states of any kind. A state takes its cells, its slot and 12 bytes.

use prefetch_index::prefetch_index;

use super::{AHEAD, Costs, NO_PARENT, Offer, Offers};
use crate::memory::{Budget, List};
use crate::run::{Run, RunResult};
use crate::store::{Id, Index};
use crate::{Reason, Space, State};

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Node {
    cost: u64,
    parent: Id,
}

impl Node {
    #[inline]
    pub(crate) fn cost(self) -> u64 {
        self.cost
    }

    pub(crate) fn parent(self) -> Option<Id> {
        Some(self.parent).filter(|&parent| parent != NO_PARENT)
    }
}

pub(crate) struct HashedCosts<C> {
    pub(crate) index: Index<C>,
    pub(crate) nodes: List<Node>,
    width: usize,
}

impl<C: State> HashedCosts<C> {
    pub(crate) fn new(width: usize, budget: &Budget) -> Result<Self, Reason> {
        Ok(Self { index: Index::new(width, budget)?, nodes: List::new(budget), width })
    }

    pub(crate) fn find(&self, state: &[C]) -> Option<Id> {
        self.index.find(Index::hash(state), state)
    }

    /// Of another search's offers, the first whose cost and the cost here add up to the least: that sum, and its state.
    pub(crate) fn cheapest_meeting<'o>(&self, offers: &'o Offers<C>) -> Option<(u64, &'o [C])> {
        offers.routes.iter().for_each(|offer| self.index.slots().prefetch(hash_of(offer)));
        let met = offers.routes.iter().zip(offers.cells.chunks_exact(self.width)).filter_map(|(offer, state)| {
            self.index.find(hash_of(offer), state).map(|id| (offer.cost + self.cost(id), state))
        });
        met.min_by_key(|&(cost, _)| cost)
    }
}

/// An offer's target is the half of its hash that the index keeps.
#[inline]
fn hash_of(offer: &Offer) -> u64 {
    u64::from(offer.target) << Id::BITS
}

impl<C: State> Costs<C> for HashedCosts<C> {
    fn reached(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    fn cost(&self, id: Id) -> u64 {
        self.nodes[id as usize].cost
    }

    #[inline]
    fn prefetch(&self, id: Id) {
        prefetch_index(&*self.nodes, id as usize);
    }

    fn parent(&self, id: Id) -> Option<Id> {
        self.nodes[id as usize].parent()
    }

    fn gather(&self, ids: impl Iterator<Item = Id>, cells: &mut Vec<C>) {
        self.index.gather(ids, cells);
    }

    fn offered<'a>(&self, offers: &'a Offers<C>, first: usize, _: &'a mut Vec<C>) -> &'a [C] {
        &offers.cells[first * self.width..]
    }

    fn sift<S: Space<C>>(
        &self,
        run: &Run<C, S>,
        routes: impl Iterator<Item = Offer>,
        cells: &mut Vec<C>,
        offers: &mut Offers<C>,
    ) -> RunResult<(), S::Error> {
        let (index, states) = (&self.index, cells.chunks_exact(self.width));
        let first = offers.routes.len();
        // A look-up follows a slot to a state and its cost. Each step is begun for the whole batch before the next.
        offers.routes.reserve(states.len())?;
        for (state, route) in states.clone().zip(routes) {
            let hash = Index::hash(state);
            index.slots().prefetch(hash);
            offers.routes.push(Offer { target: (hash >> Id::BITS) as u32, ..route })?;
        }
        let (routes, mut kept) = (&mut offers.routes[first..], 0);
        let mut ids = Vec::from_iter(routes.iter().map(|offer| index.prefetch_cells(hash_of(offer))));
        ids.iter().for_each(|&id| self.prefetch(id));
        for (place, state) in states.enumerate() {
            run.check_at(place)?;
            // A state that hides behind another of its hash passes, since committing it looks again.
            let (offer, id) = (routes[place], ids[place]);
            let is_beaten =
                self.nodes.get(id as usize).is_some_and(|node| index.is(id, state) & (node.cost <= offer.cost));
            (routes[kept], ids[kept]) = (offer, place as Id);
            kept += usize::from(!is_beaten);
        }
        for &place in &ids[..kept] {
            offers.cells.extend(&cells[place as usize * self.width..][..self.width])?;
        }
        offers.routes.truncate(first + kept);
        Ok(())
    }

    fn commit<S: Space<C>>(
        &mut self,
        run: &Run<C, S>,
        offers: &Offers<C>,
        mut each: impl FnMut(usize, Id, Option<u64>) -> Result<(), Reason>,
    ) -> RunResult<(), S::Error> {
        let (Self { index, nodes, width }, routes) = (self, &*offers.routes);
        index.reserve(routes.len(), run)?;
        routes.iter().take(AHEAD).for_each(|offer| index.slots().prefetch(hash_of(offer)));
        for (place, (offer, state)) in routes.iter().zip(offers.cells.chunks_exact(*width)).enumerate() {
            run.check_at(place)?;
            if let Some(later) = routes.get(place + AHEAD) {
                index.slots().prefetch(hash_of(later));
            }
            let (id, node) = (index.add(hash_of(offer), state)?, Node { cost: offer.cost, parent: offer.parent });
            match nodes.get_mut(id as usize) {
                Some(known) if offer.cost >= known.cost => {}
                Some(known) => each(place, id, Some(std::mem::replace(known, node).cost))?,
                None => nodes.push(node).and_then(|()| each(place, id, None))?,
            }
        }
        Ok(())
    }
}
