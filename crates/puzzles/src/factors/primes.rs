//! The primes in order, sieved as they are needed and kept as the gaps between them.

use fewest_search::{Limits, Reason};

/// Odd numbers sieved at a time, which stay in the first-level cache.
const SEGMENT: u64 = 1 << 15;

pub(super) struct OddPrimes {
    /// From 1 to 3, from 3 to 5, and so on. No gap in 64 bits is wider than 1,550.
    gaps: Vec<u16>,
    last: u64,
    /// The first odd number not sieved yet.
    frontier: u64,
}

/// A place in the list of primes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cursor {
    index: usize,
    previous: u64,
}

impl Cursor {
    pub(super) const FIRST: Self = Self { index: 0, previous: 1 };

    /// Moves on by `count` primes, of which `last` is the last.
    pub(super) fn advance(&mut self, count: usize, last: u64) {
        *self = Self { index: self.index + count, previous: last };
    }
}

impl OddPrimes {
    /// The most memory that the primes up to `bound` take: there are fewer than 1.26 n / ln n.
    pub(super) fn bytes(bound: u64) -> u64 {
        (bound / u64::from(bound.max(2).ilog2())).saturating_mul(4)
    }

    pub(super) fn with_room(bound: u64) -> Result<Self, Reason> {
        let mut gaps = Vec::new();
        gaps.try_reserve_exact((Self::bytes(bound) / 2) as usize).map_err(|_| Reason::Memory)?;
        Ok(Self { gaps, last: 1, frontier: 3 })
    }

    /// Extends the list to all primes below `bound`.
    pub(super) fn sieve_below(&mut self, bound: u64, limits: &Limits) -> Result<(), Reason> {
        let mut is_prime = Vec::new();
        while self.frontier < bound {
            limits.check()?;
            // Short of the frontier's square, the primes that are known strike out every composite.
            let (begin, end) = (self.frontier, bound.min(self.frontier.saturating_pow(2)));
            let odds = (end - begin).div_ceil(2).min(SEGMENT);
            is_prime.clear();
            is_prime.resize(odds as usize, 1u8);
            self.frontier += 2 * odds;
            for prime in self.after(Cursor::FIRST, usize::MAX).take_while(|prime| prime * prime < self.frontier) {
                let first = (begin.div_ceil(prime).max(prime) | 1) * prime;
                is_prime
                    .iter_mut()
                    .skip(((first - begin) / 2) as usize)
                    .step_by(prime as usize)
                    .for_each(|flag| *flag = 0);
            }
            for (flags, base) in is_prime.chunks(64).zip((begin..).step_by(128)) {
                let mut bits = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
                while bits != 0 {
                    let prime = base + 2 * u64::from(bits.trailing_zeros());
                    self.gaps.push((prime - std::mem::replace(&mut self.last, prime)) as u16);
                    bits &= bits - 1;
                }
            }
        }
        Ok(())
    }

    /// Extends the list until it has `count` primes from the cursor on, or all below `bound`.
    pub(super) fn sieve_past(
        &mut self,
        cursor: Cursor,
        count: usize,
        bound: u64,
        limits: &Limits,
    ) -> Result<(), Reason> {
        while self.gaps.len() < cursor.index + count && self.frontier < bound {
            self.sieve_below(bound.min(self.frontier + 2 * SEGMENT), limits)?;
        }
        Ok(())
    }

    /// At most `count` primes, from the cursor on.
    #[inline]
    pub(super) fn after(&self, cursor: Cursor, count: usize) -> impl Iterator<Item = u64> {
        self.gaps[cursor.index..].iter().take(count).scan(cursor.previous, |prime, &gap| {
            *prime += u64::from(gap);
            Some(*prime)
        })
    }

    /// The place of the first prime from `bound` on. All below it must have been sieved.
    pub(super) fn cursor_at(&self, bound: u64) -> Cursor {
        let mut cursor = Cursor::FIRST;
        self.after(cursor, usize::MAX).take_while(|&prime| prime < bound).for_each(|prime| cursor.advance(1, prime));
        cursor
    }
}
