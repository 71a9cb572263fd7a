//! An open-addressed table of non-zero words, placed by their top bits, which threads fill together.
//!
//! Since a word says where it belongs, the table doubles in one sequential pass that looks at no state.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prefetch_index::prefetch_index;

use crate::Reason;
use crate::memory::{Budget, Words};

/// Slots that one piece of a doubling moves.
const PIECE: usize = 1 << 15;

pub(super) struct Table {
    slots: Words,
    shift: u32,
}

/// A table's slots, borrowed once for a loop.
#[derive(Clone, Copy)]
pub(super) struct Slots<'a> {
    slots: &'a [AtomicU64],
    shift: u32,
}

impl Table {
    pub(super) fn new(budget: &Budget) -> Result<Self, Reason> {
        Self::with_slots(256, budget)
    }

    fn with_slots(count: usize, budget: &Budget) -> Result<Self, Reason> {
        Ok(Self { slots: Words::zeroed(count, budget)?, shift: u64::BITS - count.ilog2() })
    }

    /// How many entries it should hold. Probes grow long past five in eight, but are better than stopping.
    pub(super) fn capacity(&self, is_crowded: bool) -> usize {
        self.slots.len() / 8 * if is_crowded { 7 } else { 5 }
    }

    /// An empty table that holds at least `entries`, for [`Self::move_piece`] to fill.
    pub(super) fn successor(&self, entries: usize, budget: &Budget) -> Result<Self, Reason> {
        Self::with_slots((entries.div_ceil(5) * 8).max(self.slots.len() + 1).next_power_of_two(), budget)
    }

    pub(super) fn pieces(&self) -> usize {
        self.slots.len().div_ceil(PIECE)
    }

    /// Moves the entries whose homes are in a piece. Pieces own disjoint homes but may overflow into each other, so an
    /// entry takes an atomic step only near a piece's edges.
    pub(super) fn move_piece(&self, piece: usize, into: &Self) {
        let (old, new) = (self.slots(), into.slots());
        let (begin, end) = (piece * PIECE, old.slots.len().min((piece + 1) * PIECE));
        let is_taken = |place: &usize| old.slots[*place].load(Relaxed) != 0;
        // Between two empty slots every entry is near its home, and no outsider comes, in either table.
        let first = (begin..end).find(|place| !is_taken(place)).unwrap_or(end);
        let last = (first..end).rfind(|place| !is_taken(place)).unwrap_or(end);
        for place in (begin..first).chain(last..end).filter(is_taken) {
            new.insert(old.slots[place].load(Relaxed));
        }
        for stretch in old.slots[first..last].chunks(64) {
            let (mut entries, mut count) = ([0; 64], 0);
            for slot in stretch {
                entries[count % 64] = slot.load(Relaxed);
                count += usize::from(entries[count % 64] != 0);
            }
            entries[..count].iter().for_each(|&entry| new.probe(entry, |_| false).0.store(entry, Relaxed));
        }
    }

    #[inline]
    pub(super) fn slots(&self) -> Slots<'_> {
        Slots { slots: &self.slots, shift: self.shift }
    }
}

impl<'a> Slots<'a> {
    #[inline(always)]
    fn home(self, entry: u64) -> usize {
        (entry >> self.shift) as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(self, entry: u64) {
        prefetch_index(self.slots, self.home(entry));
    }

    /// Whether `entry` is in one of its first two slots, as most are. Has no branch to mispredict.
    #[inline(always)]
    pub(super) fn is_at_home(self, entry: u64) -> bool {
        let at = |place: usize| self.slots[place & (self.slots.len() - 1)].load(Relaxed) == entry;
        at(self.home(entry)) | at(self.home(entry) + 1)
    }

    /// The first slot from the home of `entry` that is empty or `matches`, and what it holds.
    #[inline(always)]
    pub(super) fn probe(self, entry: u64, mut matches: impl FnMut(u64) -> bool) -> (&'a AtomicU64, u64) {
        let mut place = self.home(entry);
        loop {
            let slot = &self.slots[place];
            let held = slot.load(Relaxed);
            if held == 0 || matches(held) {
                return (slot, held);
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    /// Adds `entry`, and says whether it is new.
    #[inline(always)]
    pub(super) fn insert(self, entry: u64) -> bool {
        loop {
            let (slot, held) = self.probe(entry, |held| held == entry);
            if held != 0 || slot.compare_exchange(0, entry, Relaxed, Relaxed).is_ok() {
                return held == 0;
            }
        }
    }
}
