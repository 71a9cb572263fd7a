//! Costs in an array over a [`Numbering`]. A state's id is its rank, so neither it nor a hash of it is kept.
//!
//! Each possible state takes 4 bytes, and 4 more beside them for its parent if that is wanted.

use prefetch_index::prefetch_index;

use super::{AHEAD, Costs, NO_PARENT, Offer, Offers};
use crate::memory::{Budget, Zeroed};
use crate::run::{Run, RunResult};
use crate::space::Packing;
use crate::store::{Id, rank_all};
use crate::{Numbering, Reason, Space, State};

/// The bits of a cost that its cell holds.
const LOW_BITS: u32 = 31;

/// The other bit is set once the state has been reached.
const REACHED: u32 = 1 << LOW_BITS;

pub(crate) struct DenseCosts<'r, C> {
    numbering: &'r Numbering,
    packing: Packing<C>,
    width: usize,
    /// For each rank its cost, and then its parent if `stride` is 2.
    cells: Zeroed<u32>,
    stride: usize,
    /// The rest of each cost, from when the first needs it.
    high: Option<Zeroed<u64>>,
    reached: usize,
    budget: Budget,
}

/// The costs, borrowed once for a loop.
#[derive(Clone, Copy)]
struct Table<'a> {
    cells: &'a [u32],
    stride: usize,
    high: &'a [u64],
}

impl Table<'_> {
    /// Whether a state has been reached, and if so its cost.
    #[inline(always)]
    fn read(self, id: Id) -> (bool, u64) {
        let (cell, high) = (self.cells[id as usize * self.stride], self.high.get(id as usize));
        let low = u64::from(cell % REACHED);
        (cell >= REACHED, high.map_or(low, |high| high << LOW_BITS | low))
    }

    #[inline(always)]
    fn prefetch(self, id: Id) {
        prefetch_index(self.cells, id as usize * self.stride);
    }
}

impl<'r, C> DenseCosts<'r, C> {
    /// What it takes for a numbering, unless that has too many states for their ids.
    pub(crate) fn bytes(numbering: &Numbering, has_parents: bool) -> Option<u64> {
        (numbering.size() <= u64::from(NO_PARENT)).then(|| numbering.size() * if has_parents { 8 } else { 4 })
    }

    pub(crate) fn new(
        numbering: &'r Numbering,
        packing: Packing<C>,
        width: usize,
        has_parents: bool,
        budget: &Budget,
    ) -> Result<Self, Reason> {
        let bytes = Self::bytes(numbering, has_parents).and_then(|bytes| usize::try_from(bytes).ok());
        let (cells, stride) = (Zeroed::new(bytes.ok_or(Reason::Memory)? / 4, budget)?, 1 + usize::from(has_parents));
        Ok(Self { numbering, packing, width, cells, stride, high: None, reached: 0, budget: budget.clone() })
    }

    #[inline(always)]
    fn table(&self) -> Table<'_> {
        Table { cells: &self.cells, stride: self.stride, high: self.high.as_deref().unwrap_or_default() }
    }

    #[inline(always)]
    fn write(&mut self, &Offer { cost, parent, target }: &Offer) -> Result<(), Reason> {
        let place = target as usize * self.stride;
        // Without parents, the cost overwrites this.
        self.cells[place + self.stride - 1] = parent;
        self.cells[place] = cost as u32 | REACHED;
        if cost >= u64::from(REACHED) && self.high.is_none() {
            self.high = Some(Zeroed::new(self.numbering.size() as usize, &self.budget)?);
        }
        if let Some(high) = &mut self.high {
            high[target as usize] = cost >> LOW_BITS;
        }
        Ok(())
    }
}

impl<C: State> Costs<C> for DenseCosts<'_, C> {
    fn reached(&self) -> usize {
        self.reached
    }

    #[inline]
    fn cost(&self, id: Id) -> u64 {
        self.table().read(id).1
    }

    #[inline]
    fn prefetch(&self, id: Id) {
        self.table().prefetch(id);
    }

    fn parent(&self, id: Id) -> Option<Id> {
        (self.stride == 2).then(|| self.cells[2 * id as usize + 1]).filter(|&parent| parent != NO_PARENT)
    }

    fn gather(&self, ids: impl Iterator<Item = Id>, cells: &mut Vec<C>) {
        let words = (self.packing.words_mut)(cells);
        words.clear();
        words.extend(ids.map(u64::from));
        self.numbering.unrank_all(words, self.width);
    }

    fn offered<'a>(&self, offers: &'a Offers<C>, first: usize, cells: &'a mut Vec<C>) -> &'a [C] {
        self.gather(offers.routes[first..].iter().map(|offer| offer.target), cells);
        cells
    }

    fn sift<S: Space<C>>(
        &self,
        _: &Run<C, S>,
        mut routes: impl Iterator<Item = Offer>,
        cells: &mut Vec<C>,
        offers: &mut Offers<C>,
    ) -> RunResult<(), S::Error> {
        const STRETCH: usize = 128;
        let ranks = rank_all(self.numbering, (self.packing.words_mut)(cells), self.width)?;
        let (table, mut better) = (self.table(), [Offer::new(0, 0); STRETCH]);
        ranks.iter().take(AHEAD).for_each(|&rank| table.prefetch(rank as Id));
        for (stretch, first) in ranks.chunks(STRETCH).zip((0..).step_by(STRETCH)) {
            let mut kept = 0;
            for ((&rank, place), route) in stretch.iter().zip(first..).zip(&mut routes) {
                table.prefetch(*ranks.get(place + AHEAD).unwrap_or(&rank) as Id);
                // Which routes are better cannot be predicted, so each is copied, and the next overwrites it if it was
                // not.
                better[kept % STRETCH] = Offer { target: rank as Id, ..route };
                let (is_reached, cost) = table.read(rank as Id);
                kept += usize::from(!is_reached | (route.cost < cost));
            }
            offers.routes.extend(&better[..kept])?;
        }
        Ok(())
    }

    fn commit<S: Space<C>>(
        &mut self,
        run: &Run<C, S>,
        offers: &Offers<C>,
        mut each: impl FnMut(usize, Id, Option<u64>) -> Result<(), Reason>,
    ) -> RunResult<(), S::Error> {
        let routes = &*offers.routes;
        routes.iter().take(AHEAD).for_each(|offer| self.prefetch(offer.target));
        for (place, offer) in routes.iter().enumerate() {
            run.check_at(place)?;
            if let Some(later) = routes.get(place + AHEAD) {
                self.prefetch(later.target);
            }
            let (was_reached, before) = self.table().read(offer.target);
            if !was_reached | (offer.cost < before) {
                self.write(offer)?;
                self.reached += usize::from(!was_reached);
                each(place, offer.target, was_reached.then_some(before))?;
            }
        }
        Ok(())
    }
}
