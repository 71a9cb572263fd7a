//! A hash table of non-zero words, with linear probing, which threads fill together. An empty slot holds 0.
//!
//! An entry is its own hash: its top bits name its *home* slot, and it lies in the first slot from there on that was
//! empty when it came. Nothing is ever removed, so every slot between an entry and its home is taken. Homes rise with
//! the entries' values, so the table grows in one sequential pass that looks at no state.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prefetch_index::prefetch_index;

use crate::Reason;
use crate::memory::{Budget, Zeroed};

/// Slots that one thread moves at a time while the table grows.
const PIECE: usize = 1 << 15;

pub(super) struct Table {
    slots: Zeroed<AtomicU64>,
    /// An entry shifted right by this is its home.
    shift: u32,
    /// Set once there was no memory to grow.
    is_crowded: bool,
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
        Ok(Self { slots: Zeroed::new(count, budget)?, shift: u64::BITS - count.ilog2(), is_crowded: false })
    }

    /// Probes grow long once five slots in eight are taken, but seven in eight is better than stopping.
    pub(super) fn has_room_for(&self, entries: usize) -> bool {
        entries <= self.slots.len() / 8 * if self.is_crowded { 7 } else { 5 }
    }

    /// Makes room for `entries` in all. `for_each_piece` must call the function that it gets once with each number
    /// below the count that it gets, on any threads.
    pub(super) fn reserve<E: From<Reason>>(
        &mut self,
        entries: usize,
        budget: &Budget,
        for_each_piece: impl FnOnce(usize, &(dyn Fn(usize) + Sync)) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.has_room_for(entries) {
            return Ok(());
        }
        let Ok(larger) = Self::with_slots((entries.div_ceil(5) * 8).next_power_of_two(), budget) else {
            self.is_crowded = true;
            return if self.has_room_for(entries) { Ok(()) } else { Err(Reason::Memory.into()) };
        };
        for_each_piece(self.slots.len().div_ceil(PIECE), &|piece| self.move_piece(piece, &larger))?;
        *self = larger;
        Ok(())
    }

    /// Moves the entries of one piece to the larger table, while other threads move other pieces.
    ///
    /// Most can be written with a plain store, which is several times as fast as an atomic exchange. No probe passes
    /// an empty slot, so the entries between two empty slots are exactly those whose homes are between them. In the
    /// larger table their homes are spread over a stretch as many times as long, so they fit inside that stretch, and
    /// the same holds for every other stretch: no two threads meet. Only the runs of taken slots at a piece's two ends
    /// may be shared with a neighbour, and those go in by `insert`.
    fn move_piece(&self, piece: usize, into: &Self) {
        let (old, new) = (self.slots(), into.slots());
        let (begin, end) = (piece * PIECE, old.slots.len().min((piece + 1) * PIECE));
        let is_taken = |place: &usize| old.slots[*place].load(Relaxed) != 0;
        let first_empty = (begin..end).find(|place| !is_taken(place)).unwrap_or(end);
        let last_empty = (first_empty..end).rfind(|place| !is_taken(place)).unwrap_or(end);
        for place in (begin..first_empty).chain(last_empty..end).filter(is_taken) {
            new.insert(old.slots[place].load(Relaxed));
        }
        for stretch in old.slots[first_empty..last_empty].chunks(64) {
            // Whether a slot is taken cannot be predicted, so the entries are gathered without a branch: each slot is
            // copied, and the next overwrites it if it was empty.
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
