//! How each state of a beam was reached, in eight bytes. The states themselves are made again for the one path that is
//! wanted. Nearly all lines die out within a few layers, and are swept away.

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::ThreadPool;

use super::stride::{Brood, Stride};
use crate::heuristics::Work;
use crate::interned::fingerprint;

const NONE: u32 = u32::MAX;

/// A sweep is due once the links have grown by this many layers, and have doubled.
const SWEPT_LAYERS: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The place of the state before: in its layer until it is pushed, and then in the trail.
    parent: u32,
    /// Tells the state from the other successors of that. For a start, its place.
    check: u32,
}

impl Link {
    #[inline]
    pub(super) fn new(parent: usize, state: &[u64]) -> Self {
        Self { parent: parent as u32, check: fingerprint(state, 0) as u32 }
    }

    pub(super) fn start(place: usize) -> Self {
        Self { parent: NONE, check: place as u32 }
    }
}

pub(super) struct Trail {
    links: List<Link>,
    /// Where the layer of the parents begins.
    parents: usize,
    /// How many links the last sweep has left.
    swept: usize,
    budget: Budget,
}

impl Trail {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { links: List::new(budget), parents: 0, swept: 0, budget: budget.clone() }
    }

    /// The last `count` links become the layer of the parents.
    pub(super) fn begin_layer(&mut self, count: usize) -> Result<(), Reason> {
        if self.links.len() > self.swept + self.swept.max(SWEPT_LAYERS * count) {
            self.sweep(count)?;
        }
        self.parents = self.links.len() - count;
        if self.links.len() < NONE as usize / 2 { Ok(()) } else { Err(Reason::Memory) }
    }

    #[inline]
    pub(super) fn push(&mut self, link: Link) -> Result<(), Reason> {
        self.links.push(Link { parent: link.parent.saturating_add(self.parents as u32), ..link })
    }

    /// Keeps only what leads to the last `count` links.
    fn sweep(&mut self, count: usize) -> Result<(), Reason> {
        let mut places = List::filled(&self.budget, NONE, self.links.len(), || Ok(()))?;
        places[self.links.len() - count..].fill(0);
        for (place, link) in self.links.iter().enumerate().rev() {
            if places[place] != NONE && link.parent != NONE {
                places[link.parent as usize] = 0;
            }
        }
        self.swept = 0;
        for place in 0..self.links.len() {
            if places[place] != NONE {
                let link = self.links[place];
                self.links[self.swept] =
                    Link { parent: places.get(link.parent as usize).copied().unwrap_or(NONE), ..link };
                places[place] = self.swept as u32;
                self.swept += 1;
            }
        }
        self.links.truncate(self.swept);
        Ok(())
    }

    /// The states from a start to the end of a link that has not been pushed, and the work of making them.
    pub(super) fn path(
        &self,
        last: Link,
        starts: &[u64],
        stride: &Stride,
        pool: &ThreadPool,
    ) -> Result<(List<u64>, Work), Reason> {
        let (mut checks, mut link) =
            (List::new(&pool.budget), Link { parent: last.parent + self.parents as u32, ..last });
        while link.parent != NONE {
            checks.push(link.check)?;
            link = self.links[link.parent as usize];
        }
        let (mut path, mut brood, mut work) = (List::new(&pool.budget), Brood::new(&pool.budget), 0);
        path.extend(&starts[link.check as usize * stride.width..][..stride.width])?;
        for &check in checks.iter().rev() {
            stride.follow(&mut path, |state| Link::new(0, state).check == check, &mut brood, pool)?;
            work += brood.work;
        }
        Ok((path, work))
    }
}
