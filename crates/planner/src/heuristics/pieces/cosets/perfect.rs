//! A perfect hash: each of some keys gets a slot of its own, with few left over.
//!
//! A key falls into a bucket, whose *pilot* has been chosen so that all its keys land on free slots (Pibiri and Trani
//! 2021). Any other key lands on some slot too.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use crate::Rows;

/// The mean keys of a bucket, in halves.
const HALF_KEYS: usize = 7;

/// One slot is left free for each so many keys.
const SPARE: usize = 50;

#[derive(Clone, Copy)]
pub(super) struct Perfect<'a> {
    pub(super) pilots: &'a [u16],
    pub(super) slots: usize,
}

/// How many slots so many keys need.
pub(super) fn slots(keys: usize) -> usize {
    keys + keys / SPARE + 8
}

#[inline(always)]
fn reduce(hash: u64, count: usize) -> usize {
    (((hash >> 32) * count as u64) >> 32) as usize
}

#[inline(always)]
fn land(key: u64, pilot: u16, slots: usize) -> usize {
    reduce((key ^ u64::from(pilot).wrapping_mul(0x9e37_79b9_7f4a_7c15)).wrapping_mul(0xbf58_476d_1ce4_e5b9), slots)
}

impl Perfect<'_> {
    #[inline(always)]
    pub(super) fn bucket(self, key: u64) -> usize {
        reduce(key, self.pilots.len())
    }

    #[inline(always)]
    pub(super) fn slot(self, key: u64) -> usize {
        land(key, self.pilots[self.bucket(key)], self.slots)
    }
}

/// The pilots for some random keys, which get no slot that `is_reserved`. It fails as if memory were short if two keys
/// are the same.
pub(super) fn pilots(
    keys: &[u64],
    slots: usize,
    is_reserved: impl Fn(usize) -> bool,
    pool: &ThreadPool,
) -> Result<List<u16>, Reason> {
    let (count, budget) = ((2 * keys.len()).div_ceil(HALF_KEYS), &pool.budget);
    let buckets = Rows::grouped(count, keys.iter().map(|&key| (reduce(key, count) as u32, key)), budget)?;
    let largest = buckets.iter().map(<[_]>::len).max().unwrap_or(0);
    let by_size = buckets.iter().zip(0..).map(|(own, bucket)| ((largest - own.len()) as u32, bucket));
    let (by_size, mut pilots) =
        (Rows::grouped(largest + 1, by_size, budget)?, List::filled(budget, 0, count, || Ok(()))?);
    let (mut is_taken, mut landed) = (List::new(budget), Vec::new());
    is_taken.extend_from((0..slots).map(is_reserved))?;
    for (round, &bucket) in by_size.items().iter().enumerate() {
        pool.check_at(round)?;
        let fits = |&pilot: &u16| {
            landed.clear();
            buckets[bucket].iter().map(|&key| land(key, pilot, slots)).all(|slot| {
                let is_free = !is_taken[slot] && !landed.contains(&slot);
                landed.push(slot);
                is_free
            })
        };
        pilots[bucket as usize] = (0..=u16::MAX).find(fits).ok_or(Reason::Memory)?;
        landed.iter().for_each(|&slot| is_taken[slot] = true);
    }
    Ok(pilots)
}
