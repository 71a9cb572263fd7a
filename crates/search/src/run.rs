//! One running search: its space, limits, threads and what it knows so far. Every engine and store works through it,
//! so limits are checked in one place.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::memory::{Budget, Lease, List};
use crate::platform::Instant;
use crate::platform::threads::{self, Pool};
use crate::space::Packing;
use crate::{Direction, Error, Features, Options, Progress, Reason, Space, State, Successors};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Batches are sized to take about this long, so that limits act soon even if the caller's functions are slow.
const BATCH_TIME: Duration = Duration::from_millis(2);

/// Waking the other threads takes about as long as this many pieces of easy work.
const SHARED_FROM: usize = 4;

/// What a helper takes without a lease: its stack, its share of the allocator, and its ordinary batches.
const THREAD_BYTES: u64 = 256 << 10;

/// Why a search does not go on.
pub(crate) enum RunError<E> {
    Stopped(Reason),
    Failed(Error<E>),
}

impl<E> From<Reason> for RunError<E> {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

pub(crate) type RunResult<T, E> = Result<T, RunError<E>>;

/// One thread's buffers.
pub(crate) struct Worker<C> {
    pub(crate) id: usize,
    pub(crate) states: Vec<C>,
    pub(crate) keys: Vec<u64>,
    pub(crate) batch: Batch<C>,
}

/// What calling the space needs of a thread.
pub(crate) struct Batch<C> {
    out: Successors<C>,
    /// States handed to the space at a time.
    to_expand: usize,
    to_test: usize,
    to_estimate: usize,
    lease: Lease,
}

pub(crate) struct Run<'a, C, S> {
    pub(crate) space: &'a S,
    pub(crate) features: Features<C>,
    pub(crate) packing: Option<Packing<C>>,
    pub(crate) options: &'a Options,
    pub(crate) budget: Budget,
    /// The sizes of the finished layers around the starts.
    pub(crate) layers: Mutex<List<u64>>,
    pub(crate) lower_bound: AtomicU64,
    pub(crate) states: AtomicU64,
    own: Mutex<Worker<C>>,
    helpers: OnceLock<Option<Helpers<C>>>,
    reported: Mutex<Instant>,
}

struct Helpers<C> {
    pool: Pool,
    workers: Vec<Mutex<Worker<C>>>,
    _lease: Lease,
}

/// A panic in the caller's function is already on its way out, so a poisoned lock has nothing to add.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn worker<C>(id: usize, budget: &Budget) -> Mutex<Worker<C>> {
    let batch = Batch { out: Successors::default(), to_expand: 1, to_test: 1, to_estimate: 1, lease: budget.lease() };
    Mutex::new(Worker { id, states: Vec::new(), keys: Vec::new(), batch })
}

impl<'a, C: State, S: Space<C>> Run<'a, C, S> {
    pub(crate) fn new(
        space: &'a S,
        packing: Option<Packing<C>>,
        options: &'a Options,
    ) -> Result<Self, Error<S::Error>> {
        let features = space.features();
        let width = features.width;
        if width == 0 || features.numbering.as_ref().is_some_and(|numbering| !numbering.fits(width)) {
            return Err(Error::Contract("a state must be at least one cell wide, and hold its numbering's lanes"));
        }
        let budget = options.limits.budget();
        Ok(Self {
            space,
            features,
            packing,
            options,
            layers: Mutex::new(List::new(&budget)),
            lower_bound: AtomicU64::new(0),
            states: AtomicU64::new(0),
            own: worker(0, &budget),
            helpers: OnceLock::new(),
            reported: Mutex::new(Instant::now()),
            budget,
        })
    }

    pub(crate) fn width(&self) -> usize {
        self.features.width
    }

    pub(crate) fn check(&self) -> Result<(), Reason> {
        if let Some(watcher) = &self.options.watcher
            && let Ok(mut reported) = self.reported.try_lock()
            && reported.elapsed() >= PROGRESS_EVERY
        {
            *reported = Instant::now();
            let (depth, states) = (self.lower_bound.load(Relaxed), self.states.load(Relaxed));
            watcher(Progress { depth, states, memory: self.budget.used() });
        }
        self.options.limits.check()
    }

    /// Checks the limits once in many rounds of a light loop.
    #[inline]
    pub(crate) fn check_at(&self, round: usize) -> Result<(), Reason> {
        if round % 1024 == 1023 { self.check() } else { Ok(()) }
    }

    /// Passes on a result of the space's own functions.
    pub(crate) fn space_result<T>(&self, result: Result<T, S::Error>) -> RunResult<T, S::Error> {
        result.map_err(|error| match self.options.limits.check().err().or_else(|| self.space.stopped_by(&error)) {
            Some(reason) => RunError::Stopped(reason),
            None => RunError::Failed(Error::Space(error)),
        })
    }

    pub(crate) fn starts(&self) -> RunResult<List<C>, S::Error> {
        self.whole_states(self.space_result(self.space.starts())?)
    }

    pub(crate) fn whole_states(&self, cells: Vec<C>) -> RunResult<List<C>, S::Error> {
        let is_whole = cells.len().is_multiple_of(self.width());
        if is_whole {
            Ok(List::adopt(cells, &self.budget)?)
        } else {
            Err(RunError::Failed(Error::Contract("a list of states ends inside a state")))
        }
    }

    pub(crate) fn visited(&self, states: u64) {
        self.states.fetch_max(states, Relaxed);
    }

    /// Records that no solution costs less than `cost`.
    pub(crate) fn prove(&self, cost: u64) {
        self.lower_bound.fetch_max(cost, Relaxed);
    }

    /// Records it, and stops if that is past the cost bound.
    pub(crate) fn reach_cost(&self, cost: u64) -> Result<(), Reason> {
        self.prove(cost);
        if self.options.max_cost.is_some_and(|most| cost > most) { Err(Reason::MaxCost) } else { Ok(()) }
    }

    /// Hands `states` to `work` a slice at a time, checking the limits between. `work` gets the place of the slice's
    /// first state, and says how many states it dealt with.
    ///
    /// Each kind of work has its own batch size, since a quick goal says nothing about a slow move.
    fn in_batches(
        &self,
        size: &mut usize,
        states: &[C],
        mut work: impl FnMut(usize, &[C]) -> RunResult<usize, S::Error>,
    ) -> RunResult<(), S::Error> {
        let (width, mut done) = (self.width(), 0);
        while done * width < states.len() {
            self.check()?;
            let slice = &states[done * width..states.len().min((done + *size) * width)];
            // A single state cannot be split, so thin layers need not read the clock.
            let began = (states.len() > width).then(Instant::now);
            let taken = work(done, slice)?;
            if began.is_some_and(|began| began.elapsed() > BATCH_TIME) {
                *size = taken.div_ceil(2);
            } else if began.is_some() && taken == *size {
                *size = (2 * taken).min(Successors::<C>::BATCH);
            }
            done += taken;
        }
        Ok(())
    }

    /// Expands `states`. `each` gets every batch of successors, and the place of the first state that it came from.
    pub(crate) fn expand(
        &self,
        batch: &mut Batch<C>,
        states: &[C],
        direction: Direction,
        mut each: impl FnMut(usize, &mut Successors<C>) -> RunResult<(), S::Error>,
    ) -> RunResult<(), S::Error> {
        let Batch { out, lease, to_expand, .. } = batch;
        self.in_batches(to_expand, states, |first, slice| {
            out.clear();
            self.space_result(self.space.expand(slice, direction, out))?;
            let (taken, count) = (out.ends.len(), out.ends.last().copied().unwrap_or(0));
            let has_costs = !self.features.weighted || out.costs.len() == count;
            if taken == 0 || taken * self.width() > slice.len() || count * self.width() != out.cells.len() || !has_costs
            {
                return Err(RunError::Failed(Error::Contract(
                    "the cells, costs and ends of a batch of successors disagree",
                )));
            }
            // An ordinary batch is too small to count. The stores keep about as much again for each successor.
            let bytes = out.cells.capacity() * size_of::<C>() + 8 * out.costs.capacity() + 24 * count;
            lease.resize(if bytes > 1 << 18 { bytes as u64 } else { 0 })?;
            each(first, out)?;
            Ok(taken)
        })
    }

    /// Appends the places of the goals among `states`.
    pub(crate) fn goals(&self, batch: &mut Batch<C>, states: &[C], found: &mut Vec<usize>) -> RunResult<(), S::Error> {
        self.in_batches(&mut batch.to_test, states, |first, slice| {
            let (before, count) = (found.len(), slice.len() / self.width());
            self.space_result(self.space.goals(slice, found))?;
            if found[before..].iter().any(|&place| place >= count) {
                return Err(RunError::Failed(Error::Contract("a goal's place lies outside its batch")));
            }
            found[before..].iter_mut().for_each(|place| *place += first);
            Ok(count)
        })
    }

    pub(crate) fn estimate(
        &self,
        batch: &mut Batch<C>,
        states: &[C],
        estimates: &mut [u64],
    ) -> RunResult<(), S::Error> {
        self.in_batches(&mut batch.to_estimate, states, |first, slice| {
            let count = slice.len() / self.width();
            self.space_result(self.space.estimate(slice, &mut estimates[first..first + count])).map(|()| count)
        })
    }

    fn helpers(&self) -> Option<&Helpers<C>> {
        let start = || {
            let wanted = if self.options.threads == 0 { threads::cores() } else { self.options.threads };
            // Threads only save time, so they get at most a quarter of the memory.
            let helpers = (wanted as u64 - 1).min(self.budget.free() / 4 / THREAD_BYTES);
            let mut lease = self.budget.lease();
            lease.resize(helpers * THREAD_BYTES).ok()?;
            let workers = (1..=helpers as usize).map(|id| worker(id, &self.budget)).collect();
            Some(Helpers { pool: Pool::new(helpers as usize)?, workers, _lease: lease })
        };
        self.helpers.get_or_init(start).as_ref()
    }

    pub(crate) fn threads(&self) -> usize {
        1 + self.helpers().map_or(0, |helpers| helpers.workers.len())
    }

    /// Does `work` on the calling thread.
    pub(crate) fn alone<T>(&self, work: impl FnOnce(&mut Worker<C>) -> T) -> T {
        work(&mut lock(&self.own))
    }

    /// Does `work` for each piece, on all threads if there are enough. Of several errors, the first piece's is returned.
    pub(crate) fn share(
        &self,
        pieces: usize,
        work: impl Fn(&mut Worker<C>, usize) -> RunResult<(), S::Error> + Sync,
    ) -> RunResult<(), S::Error> {
        self.share_dyn(pieces, &work)
    }

    /// The same for work that needs no buffers and cannot fail. The limits are checked before each piece.
    pub(crate) fn share_checked(&self, pieces: usize, work: &(dyn Fn(usize) + Sync)) -> RunResult<(), S::Error> {
        self.share(pieces, |_, piece| Ok(self.check().map(|()| work(piece))?))
    }

    #[expect(clippy::type_complexity, reason = "the type of `share`'s closure, written out")]
    fn share_dyn(
        &self,
        pieces: usize,
        work: &(dyn Fn(&mut Worker<C>, usize) -> RunResult<(), S::Error> + Sync),
    ) -> RunResult<(), S::Error> {
        let Some(helpers) = (pieces >= SHARED_FROM).then(|| self.helpers()).flatten() else {
            return self.alone(|worker| (0..pieces).try_for_each(|piece| work(worker, piece)));
        };
        let (next, errors) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let take_pieces = |thread: usize| {
            let mut worker = lock(if thread == 0 { &self.own } else { &helpers.workers[thread - 1] });
            for piece in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&piece| piece < pieces) {
                if let Err(error) = work(&mut worker, piece) {
                    next.store(pieces, Relaxed);
                    lock(&errors).push((piece, error));
                }
            }
        };
        helpers.pool.run(pieces.min(1 + helpers.workers.len()), &take_pieces);
        let first = std::mem::take(&mut *lock(&errors)).into_iter().min_by_key(|&(piece, _)| piece);
        first.map_or(Ok(()), |(_, error)| Err(error))
    }
}
