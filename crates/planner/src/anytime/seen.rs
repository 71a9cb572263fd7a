//! Fingerprints of states that a search has had. It may forget one, or take a state for another: that costs only time,
//! or a solution that nobody was promised.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Zeroed};
use prefetch_index::prefetch_index;

/// A slot has half a fingerprint, and the cost at which its state was reached.
pub(super) struct Seen(Zeroed<[u32; 2]>);

impl Seen {
    pub(super) fn new(slots: usize, budget: &Budget) -> Result<Self, Reason> {
        Zeroed::new(slots.checked_next_power_of_two().ok_or(Reason::Memory)?, budget).map(Self)
    }

    #[inline]
    fn slot(&self, fingerprint: u64) -> usize {
        fingerprint as usize & (self.0.len() - 1)
    }

    #[inline]
    fn entry(fingerprint: u64, cost: u64) -> [u32; 2] {
        [(fingerprint >> 32) as u32 | 1, cost.try_into().unwrap_or(u32::MAX)]
    }

    #[inline]
    pub(super) fn prefetch(&self, fingerprint: u64) {
        prefetch_index(&*self.0, self.slot(fingerprint));
    }

    /// Whether a state has not been reached as cheaply before.
    #[inline]
    pub(super) fn is_new(&self, fingerprint: u64, cost: u64) -> bool {
        let ([held, paid], [mark, cost]) = (self.0[self.slot(fingerprint)], Self::entry(fingerprint, cost));
        held != mark || cost < paid
    }

    /// The same, and it is noted.
    #[inline]
    pub(super) fn add(&mut self, fingerprint: u64, cost: u64) -> bool {
        let (is_new, slot) = (self.is_new(fingerprint, cost), self.slot(fingerprint));
        if is_new {
            self.0[slot] = Self::entry(fingerprint, cost);
        }
        is_new
    }
}
