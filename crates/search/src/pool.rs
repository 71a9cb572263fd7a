//! The threads, the limits and the progress of one search, whatever it searches. Limits are checked in one place.

use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::memory::{Budget, Lease};
use crate::platform::Instant;
use crate::platform::threads::{self, Pool};
use crate::{Options, Progress, Reason};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Waking the other threads takes about as long as this many pieces of easy work.
const SHARED_FROM: usize = 4;

/// What a helper takes without a lease: its stack, its share of the allocator, and its ordinary batches.
const THREAD_BYTES: u64 = 256 << 10;

/// Runs the work of one search.
pub struct ThreadPool<'a> {
    /// Its choices.
    pub options: &'a Options,
    /// Its memory.
    pub budget: Budget,
    /// No solution costs less.
    pub lower_bound: AtomicU64,
    /// How many states it has visited.
    pub states: AtomicU64,
    /// The entries of the table that it is filling, or 0.
    pub filling: AtomicU64,
    /// How many percent of that are done, or 0.
    pub filled: AtomicU8,
    /// The bytes that it has on disk.
    pub disk: AtomicU64,
    helpers: OnceLock<Option<Helpers>>,
    reported: Mutex<Instant>,
}

struct Helpers {
    threads: Pool,
    count: usize,
    _lease: Lease,
}

/// A panic in the caller's function is already on its way out, so a poisoned lock has nothing to add.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> ThreadPool<'a> {
    /// It starts no thread until there is enough to share.
    pub fn new(options: &'a Options) -> Self {
        let (lower_bound, states, filling, filled, disk, helpers) = Default::default();
        let (budget, reported) = (options.limits.budget(), Mutex::new(Instant::now()));
        Self { options, budget, lower_bound, states, filling, filled, disk, helpers, reported }
    }

    /// Whether work may go on. It also tells the watcher, when that is due.
    pub fn check(&self) -> Result<(), Reason> {
        if let Some(watcher) = &self.options.watcher
            && let Ok(mut reported) = self.reported.try_lock()
            && reported.elapsed() >= PROGRESS_EVERY
        {
            *reported = Instant::now();
            let progress = Progress::new(self.lower_bound.load(Relaxed), self.states.load(Relaxed), self.budget.used());
            let filling = Some(self.filling.load(Relaxed)).filter(|&entries| entries > 0);
            let filled = Some(self.filled.load(Relaxed)).filter(|&percent| percent > 0);
            watcher(Progress { filling, filled, disk: self.disk.load(Relaxed), ..progress });
        }
        self.options.limits.check()
    }

    /// Checks the limits once in many rounds of a light loop.
    #[inline]
    pub fn check_at(&self, round: usize) -> Result<(), Reason> {
        if round % 1024 == 1023 { self.check() } else { Ok(()) }
    }

    pub(crate) fn visited(&self, states: u64) {
        self.states.fetch_max(states, Relaxed);
    }

    /// Records that no solution costs less than `cost`.
    pub fn prove(&self, cost: u64) {
        self.lower_bound.fetch_max(cost, Relaxed);
    }

    /// Records it, and stops if that is past the cost bound.
    pub fn reach_cost(&self, cost: u64) -> Result<(), Reason> {
        self.prove(cost);
        if self.options.max_cost.is_some_and(|most| cost > most) { Err(Reason::MaxCost) } else { Ok(()) }
    }

    /// How many threads the options allow.
    pub fn most_threads(&self) -> usize {
        if self.options.threads == 0 { threads::cores() } else { self.options.threads }
    }

    fn helpers(&self) -> Option<&Helpers> {
        let start = || {
            // Threads only save time, so they get at most a quarter of the memory.
            let count = (self.most_threads() as u64 - 1).min(self.budget.free() / 4 / THREAD_BYTES);
            let mut lease = self.budget.lease();
            lease.resize(count * THREAD_BYTES).ok()?;
            Some(Helpers { threads: Pool::new(count as usize)?, count: count as usize, _lease: lease })
        };
        self.helpers.get_or_init(start).as_ref()
    }

    /// How many threads share work. Asking starts them.
    pub fn threads(&self) -> usize {
        1 + self.helpers().map_or(0, |helpers| helpers.count)
    }

    /// Calls `work` with a thread's number and each piece, on all threads if there are enough pieces. Of several
    /// errors, the first piece's is returned.
    pub fn share_out<E: Send>(
        &self,
        pieces: usize,
        work: &(dyn Fn(usize, usize) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let Some(helpers) = (pieces >= SHARED_FROM).then(|| self.helpers()).flatten() else {
            return (0..pieces).try_for_each(|piece| work(0, piece));
        };
        let (next, errors) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let take_pieces = |thread: usize| {
            for piece in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&piece| piece < pieces) {
                if let Err(error) = work(thread, piece) {
                    next.store(pieces, Relaxed);
                    lock(&errors).push((piece, error));
                }
            }
        };
        helpers.threads.run(pieces.min(1 + helpers.count), &take_pieces);
        let first = std::mem::take(&mut *lock(&errors)).into_iter().min_by_key(|&(piece, _)| piece);
        first.map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// A `T` for each thread of a thread pool.
pub struct PerThread<T> {
    own: Apart<T>,
    helpers: OnceLock<Vec<Apart<T>>>,
}

/// In cache lines of its own.
#[repr(align(128))]
struct Apart<T>(Mutex<Option<T>>);

impl<T> Default for PerThread<T> {
    fn default() -> Self {
        Self { own: Apart(Mutex::new(None)), helpers: OnceLock::new() }
    }
}

impl<T> PerThread<T> {
    /// Does `work` with that of a thread, which `make` makes when it is first needed.
    pub fn with<R>(
        &self,
        pool: &ThreadPool,
        thread: usize,
        make: impl FnOnce() -> T,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        let helpers = || (1..pool.threads()).map(|_| Apart(Mutex::new(None))).collect();
        let Apart(slot) = if thread == 0 { &self.own } else { &self.helpers.get_or_init(helpers)[thread - 1] };
        work(lock(slot).get_or_insert_with(make))
    }
}
