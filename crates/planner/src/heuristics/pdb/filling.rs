//! The account of filling one table: its work, its allowance, and its progress.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

/// While it lives, progress says that a table is being filled. Its work then comes out of the allowance.
pub(crate) struct Filling<'a> {
    pub(crate) pool: &'a ThreadPool<'a>,
    allowed: &'a AtomicU64,
    work: AtomicU64,
    expected: AtomicU64,
}

impl<'a> Filling<'a> {
    pub(super) fn new(allowed: &'a AtomicU64, pool: &'a ThreadPool) -> Self {
        Self { pool, allowed, work: 0.into(), expected: 0.into() }
    }

    /// Says how many entries the table has, and about how much more work they will take, or 0 if that is not known.
    pub(crate) fn expect(&self, entries: u64, work: u64) {
        self.pool.filling.store(entries, Relaxed);
        self.expected.store(if work > 0 { self.work().saturating_add(work) } else { 0 }, Relaxed);
    }

    /// About how many nanoseconds it has taken, by counts.
    pub(crate) fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    /// Says that so much of a whole is done, unless that is 0.
    pub(super) fn reach(&self, done: u64, whole: u64) {
        if let Some(percent) = done.saturating_mul(100).checked_div(whole) {
            self.pool.filled.fetch_max(percent.min(99) as u8, Relaxed);
        }
    }

    /// Adds some work, and checks the limits. If the allowance has run out, it fails as if memory were short.
    pub(crate) fn spend(&self, more: u64) -> Result<(), Reason> {
        let work = self.work.fetch_add(more, Relaxed) + more;
        self.reach(work, self.expected.load(Relaxed));
        self.pool.check().and(if work < self.allowed.load(Relaxed) { Ok(()) } else { Err(Reason::Memory) })
    }
}

impl Drop for Filling<'_> {
    fn drop(&mut self) {
        self.allowed.store(self.allowed.load(Relaxed).saturating_sub(self.work()), Relaxed);
        self.pool.filling.store(0, Relaxed);
        self.pool.filled.store(0, Relaxed);
    }
}
