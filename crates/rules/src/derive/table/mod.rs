//! Tables of the least charge from each small state to a small goal.
//!
//! A small state is a row and a column. A small move is an edge of each digit, both of one class, and is charged for both.

pub(crate) mod digit;
mod file;
mod fill;
mod scale;
mod shelf;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List, Zeroed};
use prefetch_index::prefetch_index;
use xxhash_rust::xxh3::Xxh3;

use digit::Digit;
pub(crate) use scale::Scale;
pub use shelf::Tables;
pub(crate) use shelf::{Held, Shelf};

/// The entry of a small state that leads to no goal. No sum of other entries comes near it.
pub(crate) const DEAD: u32 = 1 << 24;

/// A bound adds at most so many tables, so even dead entries do not overflow.
pub(crate) const MOST_ADDED: usize = 128;

/// No table has more.
pub(crate) const MOST_ENTRIES: u64 = 1 << 31;

/// All that decides what a table holds.
pub(crate) struct Abstraction<'a> {
    pub(crate) row: &'a Digit,
    pub(crate) column: &'a Digit,
    pub(crate) classes: usize,
    /// For each guard of the goal, the rows and the columns that it allows.
    pub(crate) goals: Vec<[&'a List<u32>; 2]>,
    /// About how many entries lead to a goal, if all that matter do. The last few then need not be told apart.
    pub(crate) live: Option<u64>,
}

impl Abstraction<'_> {
    /// Rows begin at whole words.
    fn stride(&self) -> usize {
        self.column.size().next_multiple_of(8)
    }

    fn digest(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(&self.live.unwrap_or(0).to_le_bytes());
        self.row.digest(&mut hasher);
        self.column.digest(&mut hasher);
        for values in self.goals.iter().flatten() {
            hasher.update(&(values.len() as u64).to_le_bytes());
            hasher.update(bytemuck::cast_slice(values));
        }
        hasher.digest128()
    }
}

/// Entries of 8 or 16 bits. Each is stored as its distance below the top, so 0 is one that has not been reached.
pub(crate) struct Table {
    words: Zeroed<AtomicU64>,
    /// The logarithm of the bits of an entry.
    width: u32,
    top: u32,
    stride: usize,
    /// What an entry that was not reached stands for. No other stands for more.
    rest: u32,
    digest: u128,
}

impl Table {
    /// Its memory is on `lease`, not its own, since it may outlive the question that makes it.
    fn blank(small: &Abstraction, digest: u128, is_wide: bool, lease: &mut Lease) -> Result<Self, Reason> {
        let (width, stride) = (3 + u32::from(is_wide), small.stride());
        let entries = small.row.size() as u64 * stride as u64;
        (entries < 2 * MOST_ENTRIES).then_some(()).ok_or(Reason::Memory)?;
        lease.resize(entries << width >> 3)?;
        let words = Zeroed::new((entries << width >> 6) as usize, &Budget::default())?;
        Ok(Self { words, width, top: (1 << (1 << width)) - 1, stride, rest: DEAD, digest })
    }

    fn bytes(&self) -> u64 {
        8 * self.words.len() as u64
    }

    #[inline]
    pub(crate) fn index(&self, row: u32, column: u32) -> usize {
        row as usize * self.stride + column as usize
    }

    /// The word of an entry, and its first bit there.
    #[inline]
    fn place(&self, index: usize) -> (usize, u32) {
        let bit = (index as u64) << self.width;
        ((bit / 64) as usize, (bit % 64) as u32)
    }

    #[inline]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch_index(&*self.words, self.place(index).0);
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> u32 {
        let (word, shift) = self.place(index);
        let stored = (self.words[word].load(Relaxed) >> shift) as u32 & self.top;
        if stored == 0 { self.rest } else { self.rest.min(self.top - stored) }
    }
}
