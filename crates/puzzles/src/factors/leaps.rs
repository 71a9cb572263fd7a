//! The moves of the large primes, which leap all over the window. They take no memory: a division finds each.
//!
//! If the distances below some place are final, a prime p can make every move that ends less than p past it. So a batch
//! of primes waits until the sweep needs its next moves, and then makes those of nearly p numbers, at most one each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::ops::Range;

use fewest_search::{Limits, Reason};
use prefetch_index::prefetch_index;

use super::cell::Cell;
use super::primes::{Cursor, OddPrimes};

const BATCH: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    /// Its moves into the cells below this have been made.
    done: usize,
    least: usize,
    first: Cursor,
}

pub(super) struct Leaps {
    /// The number of the first cell.
    origin: u64,
    /// No prime from here on has a move.
    useless: u64,
    primes: OddPrimes,
    batches: BinaryHeap<Reverse<Batch>>,
    /// The first prime that is in no batch yet, and a cell that no move of it or of a later prime ends before.
    unbatched: Cursor,
    unreached: usize,
}

impl Leaps {
    /// For the primes in a range. Those below it must have been sieved, unless it is empty.
    pub(super) fn new(origin: u64, range: Range<u64>, primes: OddPrimes) -> Self {
        let (unbatched, batches) = (primes.cursor_at(range.start), BinaryHeap::new());
        let leaps = Self { origin, useless: range.end, primes, batches, unbatched, unreached: 0 };
        Self { unreached: leaps.first_target(range.start), ..leaps }
    }

    /// A source lies in the window, and is composite, so at least twice its prime.
    fn first_target(&self, prime: u64) -> usize {
        let target = prime.max(prime.saturating_mul(3).saturating_sub(self.origin));
        if prime < self.useless { target.try_into().unwrap_or(usize::MAX) } else { usize::MAX }
    }

    fn add_batch(&mut self, limits: &Limits) -> Result<(), Reason> {
        self.primes.sieve_past(self.unbatched, BATCH, self.useless, limits)?;
        let (first, primes) = (self.unbatched, Vec::from_iter(self.primes.after(self.unbatched, BATCH)));
        let (Some(&least), Some(&most)) = (primes.first(), primes.last()) else {
            self.unreached = usize::MAX;
            return Ok(());
        };
        self.unbatched.advance(primes.len(), most);
        self.unreached = self.first_target(most + 1);
        self.batches.push(Reverse(Batch { done: self.first_target(least), least: least as usize, first }));
        Ok(())
    }

    /// Makes every move into the cells below `needed`, and many beyond, but none into the cells that an earlier call
    /// has needed. The cells below `finished` must be final, and that must lie within the least prime of `needed`.
    pub(super) fn advance(
        &mut self,
        cells: &[impl Cell],
        finished: usize,
        needed: usize,
        limits: &Limits,
    ) -> Result<(), Reason> {
        let needed = needed.min(cells.len());
        while self.unreached < needed {
            self.add_batch(limits)?;
        }
        while let Some(mut next) = self.batches.peek_mut().filter(|next| next.0.done < needed) {
            let Batch { done, least, first } = next.0;
            next.0.done = cells.len().min(finished + least);
            relax(&cells[..next.0.done], done, self.origin, self.primes.after(first, BATCH));
        }
        Ok(())
    }
}

/// Makes each prime's first move into the cells from `done` on, if it has one.
fn relax(cells: &[impl Cell], done: usize, origin: u64, primes: impl Iterator<Item = u64>) {
    // The moves are listed first, so that their cells arrive in the cache meanwhile.
    let (last, mut moves, mut count) = (origin + (done as u64 - 1), [(0, 0); BATCH], 0);
    for prime in primes {
        let source = (done - 1).wrapping_sub((last % prime) as usize);
        let target = source.wrapping_add(prime as usize);
        let is_due = (source < done) & (target < cells.len());
        prefetch_index(cells, select_unpredictable(is_due, source, 0));
        prefetch_index(cells, select_unpredictable(is_due, target, 0));
        moves[count % BATCH] = (source, target);
        count += usize::from(is_due);
    }
    moves[..count].iter().for_each(|&(source, target)| cells[target].relax(&cells[source]));
}
