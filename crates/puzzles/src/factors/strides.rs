//! The moves of the middling primes, a stretch of the window at a time. Each prime keeps the target of its next move.

use std::hint::select_unpredictable;

use super::cell::Cell;
use super::steps::{self, STEPPED};

/// Numbers that are swept between two rounds of strides.
pub(super) const STRETCH: usize = STEPPED / 2;

/// The primes from [`STEPPED`] up to here stride.
pub(super) const STRIDING: usize = 9 * STRETCH;

/// Neither a stride nor a step ends further than this past the beginning of the stretch.
pub(super) const REACH: usize = STRETCH + steps::REACH;

struct Stride {
    prime: u32,
    /// Counted from where its next round begins.
    target: u32,
}

/// For each number of stretches, the primes that make all their moves into so many in one round.
pub(super) struct Strides([Vec<Stride>; REACH / STRETCH + 1]);

impl Strides {
    /// `origin` is the number of the first cell.
    pub(super) fn new(origin: u64, primes: &[u64]) -> Self {
        let mut strides = Self(Default::default());
        for &prime in primes {
            let stride = Stride { prime: prime as u32, target: (prime + (prime - origin % prime) % prime) as u32 };
            strides.0[(prime as usize).min(REACH) / STRETCH].push(stride);
        }
        strides
    }

    /// Makes every move into the stretch at `begin`. The cells before it must be final, and the last ones padded.
    pub(super) fn advance(&mut self, cells: &[impl Cell], begin: usize) {
        for (stretches, strides) in self.0.iter_mut().enumerate() {
            let span = (stretches * STRETCH) as u32;
            for Stride { prime, target } in if begin.is_multiple_of(span as usize) { &mut strides[..] } else { &mut [] }
            {
                // A prime that has no move here leads some cell to itself, which is cheaper than a branch.
                let is_due = *target < span;
                let place = begin + select_unpredictable(is_due, *target, *target % 4096) as usize;
                let length = select_unpredictable(is_due, *prime, 0);
                cells[place].relax(&cells[place - length as usize]);
                *target = *target + length - span;
            }
        }
    }
}
