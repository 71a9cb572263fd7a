//! The distance from a start to every number of a window, in one pass and without factorising anything.
//!
//! The moves that add a prime p join its consecutive multiples, and a number is final once every move into it has been
//! made. Small primes make theirs in [`Steps`] as the sweep goes by, middling ones in [`Strides`] just ahead of it, and
//! large ones in [`Leaps`]. A second thread can take those: they begin behind the sweep and end beyond its reach, so
//! the two never meet.
//!
//! The start must be composite. Every number reached is then composite too, so no prime ever adds itself.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use fewest_search::memory::{Budget, Zeroed};
use fewest_search::{Limits, Reason};

use super::cell::Cell;
use super::leaps::Leaps;
use super::primes::{Cursor, OddPrimes};
use super::steps::{PADDING, STEPPED, Steps, TURN};
use super::strides::{REACH, STRETCH, STRIDING, Strides};

/// The second thread makes all the leaps up to this far past the sweep.
const LEAD: usize = 7 * STRETCH;

const _: () = assert!(REACH <= PADDING && REACH + STRETCH <= LEAD && LEAD < STRIDING);

/// A smaller window is not worth a thread.
const SHARED_FROM: u64 = 1 << 21;

/// Up to here the padding of a sweep is a large share of it, and is worth a copy to give back.
const SMALL: usize = 2 << 20;

/// Stretches between two reports of progress.
const WATCHED: usize = 1 << 9;

type Watch<'a> = &'a dyn Fn(u64, u64);

enum Cells {
    Narrow(Zeroed<AtomicU8>),
    /// Distances grow like the logarithm of the window, but no proof keeps them under 254.
    Wide(Zeroed<AtomicI64>),
}

pub(super) struct Distances {
    /// The number of the first cell.
    origin: u64,
    to: u64,
    cells: Cells,
}

impl Distances {
    /// The memory of a sweep over `window` numbers past the start.
    pub(super) fn bytes(window: u64) -> u64 {
        window.saturating_add(OddPrimes::bytes(window))
    }

    /// `threads` is the most that it may use, or 0 for one to each core.
    pub(super) fn sweep(from: u64, to: u64, threads: usize, limits: &Limits, watch: Watch) -> Result<Self, Reason> {
        Self::sweep_trusting(from, to, threads, AtomicU8::START - 1, limits, watch)
    }

    /// Sweeps again with wide cells if some distance reaches `suspect`.
    fn sweep_trusting(
        from: u64,
        to: u64,
        threads: usize,
        suspect: i64,
        limits: &Limits,
        watch: Watch,
    ) -> Result<Self, Reason> {
        let has_two =
            || threads > 1 || threads == 0 && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        let (origin, is_shared) = (from - from % TURN as u64, to - from >= SHARED_FROM && has_two());
        // A prime that matters fits in the window, and three times in its last number.
        let sweep = Sweep { origin, from, to, useless: (to - from).min(to / 3) + 1, suspect, limits };
        let cells = match sweep.run(is_shared, watch)? {
            (narrow, false) => Cells::Narrow(narrow),
            (narrow, true) => {
                drop(narrow);
                Cells::Wide(sweep.run(is_shared, watch)?.0)
            }
        };
        Ok(Self { origin, to, cells })
    }

    pub(super) fn end(&self) -> u64 {
        self.to
    }

    pub(super) fn size(&self) -> u64 {
        match &self.cells {
            Cells::Narrow(cells) => size_of_val(&**cells) as u64,
            Cells::Wide(cells) => size_of_val(&**cells) as u64,
        }
    }

    /// The fewest moves to `number`, which must not lie past the window.
    pub(super) fn to(&self, number: u64) -> Option<u64> {
        let offset = number.checked_sub(self.origin)? as usize;
        match &self.cells {
            Cells::Narrow(cells) => cells[offset].distance(),
            Cells::Wide(cells) => cells[offset].distance(),
        }
    }
}

struct Sweep<'l> {
    origin: u64,
    from: u64,
    to: u64,
    /// No prime from here on has a move in the window.
    useless: u64,
    suspect: i64,
    limits: &'l Limits,
}

/// How far each thread has come.
#[derive(Default)]
struct Pace {
    /// The cells below this are final.
    finished: AtomicUsize,
    /// The second thread has made all its moves into the cells below this.
    leapt: AtomicUsize,
    /// One of them has ended.
    is_over: AtomicBool,
}

impl Pace {
    /// Waits for a mark to reach `wanted`, and returns it, unless the other thread has ended short of that.
    fn wait(&self, mark: &AtomicUsize, wanted: usize) -> Option<usize> {
        loop {
            let (is_over, reached) = (self.is_over.load(Acquire), mark.load(Acquire));
            if reached >= wanted || is_over {
                return (reached >= wanted).then_some(reached);
            }
            std::thread::yield_now();
        }
    }
}

/// Lets the other thread stop waiting, however this one ends.
struct Ending<'p>(&'p Pace);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Release);
    }
}

impl Sweep<'_> {
    /// The cells, and whether a distance is suspect.
    fn run<C: Cell>(&self, is_shared: bool, watch: Watch) -> Result<(Zeroed<C>, bool), Reason> {
        let window = self.to - self.from;
        let needed = Distances::bytes(window).saturating_add(window.saturating_mul(size_of::<C>() as u64 - 1));
        if needed > self.limits.memory() || needed > isize::MAX as u64 / 2 {
            return Err(Reason::Memory);
        }
        // Moves of small primes may end past the window, which saves a test on each. All has been weighed above.
        let (length, budget) = ((self.to - self.origin) as usize + 1, Budget::default());
        let padded = Zeroed::<C>::new(length + PADDING, &budget)?;
        let (cells, pace) = (&padded[..length], &Pace::default());
        cells[(self.from - self.origin) as usize].set(C::START);

        let mut primes = OddPrimes::with_room(self.useless.max(TURN as u64))?;
        primes.sieve_below(self.useless.clamp(TURN as u64, STRIDING as u64), self.limits)?;
        let listed = Vec::from_iter(primes.after(Cursor::FIRST, usize::MAX));
        let leaps = &Mutex::new(Leaps::new(self.origin, STRIDING as u64..self.useless, primes));
        let leap = |finished, needed| {
            leaps.lock().unwrap_or_else(PoisonError::into_inner).advance(cells, finished, needed, self.limits)
        };
        let is_suspect = std::thread::scope(|scope| {
            let spawn = || std::thread::Builder::new().spawn_scoped(scope, || self.lead(cells, pace, leap)).ok();
            let Some(helper) = is_shared.then(spawn).flatten() else {
                self.follow(&padded, &listed, watch, |begin| leap(begin, begin + STRETCH).map(|()| true))?;
                return cells.chunks(1 << 24).try_fold(false, |found, stretch| Ok(found | self.has_suspect(stretch)?));
            };
            let ending = Ending(pace);
            let wait = |begin| {
                pace.finished.store(begin, Release);
                Ok(pace.wait(&pace.leapt, length.min(begin + REACH)).is_some())
            };
            let stepped = self.touch(&cells[..length / 2]).and_then(|()| self.follow(&padded, &listed, watch, wait));
            if stepped.is_ok() {
                pace.finished.store(length, Release);
            }
            drop(ending);
            let is_suspect = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // A thread that ends because the other has stopped knows no reason.
            stepped.and(is_suspect)
        })?;
        if size_of_val(cells) >= SMALL {
            return Ok((padded, is_suspect));
        }
        let head = Zeroed::<C>::new(length, &budget)?;
        head.iter().zip(cells).for_each(|(copy, cell)| copy.set(cell.get()));
        Ok((head, is_suspect))
    }

    fn has_suspect<C: Cell>(&self, cells: &[C]) -> Result<bool, Reason> {
        let (suspect, (groups, rest)) = (C::START - self.suspect, cells.as_chunks::<8>());
        let holds = |cells: &[C]| cells.iter().any(|cell| cell.get() == suspect);
        self.limits.check().map(|()| groups.iter().any(|group| holds(group)) || holds(rest))
    }

    /// The system clears a page when it is first written, which would hold up both threads in the middle of the sweep.
    fn touch(&self, cells: &[impl Cell]) -> Result<(), Reason> {
        cells.chunks(1 << 21).try_for_each(|page| self.limits.check().map(|()| page[0].set(page[0].get())))
    }

    /// The sweep itself. `prepare` is told that the cells below some place are final, sees to the leaps into the
    /// stretch there, and says whether to go on.
    fn follow<C: Cell>(
        &self,
        padded: &[C],
        primes: &[u64],
        watch: Watch,
        prepare: impl Fn(usize) -> Result<bool, Reason>,
    ) -> Result<(), Reason> {
        let (stepped, striding) = primes.split_at(primes.partition_point(|&prime| prime < STEPPED as u64));
        let (mut steps, mut strides) = (Steps::new(self.origin, stepped), Strides::new(self.origin, striding));
        let length = padded.len() - PADDING;
        for (round, begin) in (1..).zip((0..length).step_by(STRETCH)) {
            let end = length.min(begin + STRETCH);
            self.limits.check()?;
            if !prepare(begin)? {
                break;
            }
            strides.advance(padded, begin);
            (begin..end).step_by(TURN).for_each(|turn| steps.turn(padded, turn));
            if usize::is_multiple_of(round, WATCHED) {
                watch(end as u64, padded[begin..end].iter().filter_map(C::distance).min().unwrap_or(0));
            }
        }
        Ok(())
    }

    /// The second thread, which makes the leaps. It also has the time to look for suspect distances.
    fn lead(
        &self,
        cells: &[impl Cell],
        pace: &Pace,
        leap: impl Fn(usize, usize) -> Result<(), Reason>,
    ) -> Result<bool, Reason> {
        let _ending = Ending(pace);
        self.touch(&cells[cells.len() / 2..])?;
        let (mut leapt, mut checked, mut is_suspect) = (0, 0, false);
        while checked < cells.len() {
            let Some(finished) = pace.wait(&pace.finished, ((leapt + STRETCH).saturating_sub(LEAD)).min(cells.len()))
            else {
                break;
            };
            leapt += STRETCH;
            leap(finished, leapt)?;
            pace.leapt.store(leapt, Release);
            is_suspect |= self.has_suspect(&cells[std::mem::replace(&mut checked, finished)..finished])?;
        }
        Ok(is_suspect)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swept(from: u64, window: u64, threads: usize, suspect: i64) -> Distances {
        Distances::sweep_trusting(from, from + window, threads, suspect, &Limits::default(), &|_, _| ()).unwrap()
    }

    /// Lists the primes of every number, and then makes its moves, in order.
    fn plainly(from: u64, window: u64) -> Vec<Option<u64>> {
        let length = window as usize + 1;
        let (mut is_composite, mut primes) = (vec![false; length], vec![Vec::new(); length]);
        for prime in 2..length {
            if !is_composite[prime] {
                (prime..length).step_by(prime).for_each(|multiple| is_composite[multiple] = true);
                let first = (prime - (from % prime as u64) as usize) % prime;
                (first..length - prime).step_by(prime).for_each(|place| primes[place].push(prime as u32));
            }
        }
        let mut distances = vec![None; length];
        distances[0] = Some(0);
        for (place, primes) in primes.iter().enumerate() {
            let Some(distance) = distances[place] else { continue };
            for target in primes.iter().map(|&prime| place + prime as usize) {
                distances[target] = Some(distances[target].unwrap_or(u64::MAX).min(distance + 1));
            }
        }
        distances
    }

    #[test]
    fn every_distance_is_right_on_one_thread_or_two_in_either_cell() {
        let window = SHARED_FROM + 12_345;
        for from in [4, 600_005, (1 << 40) + 209, u64::MAX - window] {
            let expected = plainly(from, window);
            assert!(expected[window as usize - 99..].iter().any(Option::is_some));
            for (threads, suspect) in [(1, 254), (2, 254), (1, 9), (2, 9)] {
                let distances = swept(from, window, threads, suspect);
                assert_eq!(matches!(distances.cells, Cells::Wide(_)), suspect == 9);
                let found = (0..=window).map(|offset| distances.to(from + offset));
                assert!(found.eq(expected.iter().copied()), "from {from} on {threads}");
            }
        }
    }
}
