//! How states are dealt into buckets, and how a worker's memory is spent. It follows from numbers that all workers have
//! agreed on, and nothing that lasts depends on it: a search may resume with other threads and limits.

use fewest_search::parts::scramble;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::PAGE;
use crate::post::EPOCHS_IN_FLIGHT;

/// A bitmap of 2^23 ranks stays in the second-level cache. A rank travels as its place in its bucket, in 32 bits.
const BEST_SHIFT: u32 = 23;
const SHIFTS: std::ops::RangeInclusive<u32> = 12..=32;

/// With more buckets than this, filling their buffers misses the cache. Ranks may have more if they must.
const MOST_BUCKETS: usize = 1024;

/// What each of all the workers has at least.
#[derive(Clone, Copy)]
pub(crate) struct Means {
    pub(crate) workers: usize,
    pub(crate) memory: usize,
    pub(crate) disk: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keys {
    /// States of this many words travel whole, to the bucket that their hash names.
    Hashed(usize),
    /// Each bucket has 2 to this power of ranks.
    Numbered(u32),
}

/// Bucket `b` belongs to worker `b % workers`.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) means: Means,
    pub(crate) keys: Keys,
    pub(crate) buckets: usize,
}

#[inline(always)]
pub(super) fn hash(state: &[u64]) -> u64 {
    if let [word] = state { scramble(*word) } else { xxh3_64(bytemuck::cast_slice(state)) }
}

/// Which of `parts` equal ranges a hash lies in, and where in that range, as another hash.
#[inline(always)]
pub(super) fn split(hash: u64, parts: u64) -> (u64, u64) {
    let product = u128::from(hash) * u128::from(parts);
    ((product >> 64) as u64, product as u64)
}

/// The greatest power of two up to `wanted`, within bounds.
fn power_of_two(wanted: usize, least: usize, most: usize) -> usize {
    1 << wanted.clamp(least, most).ilog2()
}

impl Layout {
    pub(crate) fn hashed(means: Means, width: usize) -> Self {
        // A worker has a buffer for every bucket, but an inbox only for its own.
        let each = ((64 << 10) / means.workers).clamp(4 << 10, 32 << 10).max(64 * width);
        let wanted = (means.memory / each).min(MOST_BUCKETS);
        Self { means, keys: Keys::Hashed(width), buckets: wanted.max(1).next_multiple_of(means.workers) }
    }

    /// `None` if memory holds neither a bucket's bitmap nor, with smaller ones, all their buffers.
    pub(crate) fn numbered(means: Means, domain: u64) -> Option<Self> {
        let count = |shift: u32| domain.div_ceil(1 << shift);
        // Several for each worker, since they fill unevenly.
        let shared = (domain / 8 / means.workers as u64).max(1).ilog2().min(BEST_SHIFT);
        let fitting = SHIFTS.filter(|&shift| 1u64 << shift >> 3 <= means.memory as u64 / 4).filter(|&shift| {
            count(shift) <= means.memory as u64 / 8 / 256
                && count(shift).div_ceil(means.workers as u64) <= (means.memory / 4 / (8 * PAGE)) as u64
        });
        let shift = fitting.min_by_key(|&shift| (count(shift).max(MOST_BUCKETS as u64), shift.abs_diff(shared)))?;
        Some(Self { means, keys: Keys::Numbered(shift), buckets: count(shift) as usize })
    }

    /// The bytes of a state on its way.
    pub(super) fn record(self) -> usize {
        match self.keys {
            Keys::Hashed(width) => 8 * width,
            Keys::Numbered(_) => 4,
        }
    }

    /// The most buckets of one worker.
    pub(super) fn owned(self) -> usize {
        self.buckets.div_ceil(self.means.workers)
    }

    /// The records that a sender gathers for a bucket.
    pub(super) fn buffer(self) -> usize {
        power_of_two(self.means.memory / 8 / self.buckets / self.record(), 1, (4096 / self.record()).max(1))
    }

    /// The bytes at which it sends what it has gathered for a worker.
    pub(super) fn parcel(self) -> usize {
        (self.means.memory / 32 / self.means.workers).min(64 << 10)
    }

    /// The bytes that it sends in an epoch. They may all go to one worker, from every other.
    pub(crate) fn quota(self) -> usize {
        (self.means.memory / 8 / EPOCHS_IN_FLIGHT / self.means.workers).min(512 << 10)
    }

    /// The words that an inbox writes at a time.
    pub(super) fn chunk(self) -> usize {
        let affordable = (self.means.memory / 4).min((self.means.disk / 8).try_into().unwrap_or(usize::MAX));
        power_of_two(affordable / self.owned() / 8, PAGE, 16 * PAGE).max((self.record() / 8 + 1).next_power_of_two())
    }

    /// The bytes that all of that takes.
    pub(super) fn overhead(self) -> usize {
        let sending = self.buckets * self.buffer() * self.record() + 2 * self.parcel() * self.means.workers;
        sending + EPOCHS_IN_FLIGHT * self.quota() * self.means.workers + (self.owned() + 1) * 8 * self.chunk()
    }
}
