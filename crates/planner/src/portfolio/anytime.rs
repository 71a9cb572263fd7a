//! Seeks solutions beside the exact searches, with the share of the work that the aim gives it, and keeps the best.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use fewest_search::memory::List;
use fewest_search::parts::{ThreadPool, lock};
use fewest_search::{Options, Reason, Stop};

use super::pace::Pace;
use crate::anytime::{Path, Race, Terrain, Weight};
use crate::heuristics::Work;
use crate::strategy::{Aim, Derive};
use crate::task::Task;

/// The work that the exact searches have to themselves under [`Aim::Least`] and else, so that a small question pays
/// nothing.
const HEAD_STARTS: [Work; 2] = [150_000_000, 800_000];

/// The exact searches' states are weighed so many at a time.
const WEIGHED_FROM: u64 = 4096;

/// Under [`Aim::Least`], the race has this part of the exact searches' work while it has no solution, and then the
/// second.
const LEAST_SHARES: [Work; 2] = [12, 20];

/// Under the other aims it has this many times their work. Once its best has stood for all but this part of its own
/// work, it has the second many times.
const SHORT_TIMES: [Work; 2] = [16, 2];

/// Once memory has ended the exact searches, it may have as much work as they have had, or else this much.
const LAST_WORK: Work = 1_000_000_000;

/// Under [`Aim::Least`], it keeps at most this part of the memory limit between its turns.
const KEPT_SHARE: u64 = 32;

/// The front end's part in keeping the best solution.
pub trait Keeper: Sync {
    /// Plays the moves between some states with care. If they are a solution that is cheaper than the one it has, it
    /// keeps that, and returns its cost.
    fn judge(&self, states: &[u64]) -> Result<Option<u64>, Reason>;

    /// Hears that no solution costs less.
    fn bound(&self, bound: u64);
}

/// What the race borrows, once it has begun.
#[derive(Default)]
pub struct Arena {
    starts: OnceLock<List<u64>>,
    task: OnceLock<Task>,
}

/// The searches that promise nothing, for all the exact searches of one question.
pub struct Anytime<'a> {
    terrain: &'a dyn Terrain,
    keeper: &'a dyn Keeper,
    arena: &'a Arena,
    aim: Aim,
    /// Whether the bounds that its guides derive may be told.
    derive: Derive,
    /// Whether a solution that meets the lower bound ends the exact searches.
    is_decisive: bool,
    pool: ThreadPool<'a>,
    standing: Mutex<Standing<'a>>,
}

#[derive(Default)]
struct Standing<'a> {
    race: Option<Race<'a>>,
    /// A solution from elsewhere that the race has not yet been given.
    offered: Option<Path>,
    cost: Option<u64>,
    bound: u64,
    /// The work of the exact searches, with that of their next step.
    exact: Work,
    /// Those of their states that it does not yet count.
    states: u64,
    /// The work that the race may have had.
    allowed: Work,
    /// No turn is due before it may have had this much.
    due_at: Work,
    /// The bytes that it has kept.
    kept: u64,
}

impl<'a> Anytime<'a> {
    /// It does nothing until the exact searches have had their head start.
    pub fn new(
        (terrain, keeper): (&'a dyn Terrain, &'a dyn Keeper),
        (aim, derive): (Aim, Derive),
        arena: &'a Arena,
        options: &'a Options,
    ) -> Self {
        let (is_decisive, pool) = (aim != Aim::Least, ThreadPool::new(options));
        Self { terrain, keeper, arena, aim, derive, is_decisive, pool, standing: Mutex::default() }
    }

    /// Lets its solution be the answer under [`Aim::Least`] too, as soon as the lower bound meets that. The moves then
    /// depend on the threads unless the work that the exact searches announce does not.
    pub(crate) fn make_decisive(&mut self) {
        self.is_decisive = true;
    }

    /// Begins from a solution that the keeper has, given by its cost and its states.
    pub fn offer(&self, cost: u64, states: List<u64>) {
        let standing = &mut *lock(&self.standing);
        (standing.offered, standing.cost, standing.due_at) = (Some(Path { cost, states }), self.wanted(cost), 0);
    }

    /// A cost, unless it is more than the options allow.
    fn wanted(&self, cost: u64) -> Option<u64> {
        self.pool.options.max_cost.is_none_or(|most| cost <= most).then_some(cost)
    }

    /// How many of its states a report counts. Under the default aim they may depend on the threads, so none.
    pub fn states(&self) -> u64 {
        if self.aim == Aim::Least { 0 } else { self.pool.states.load(Relaxed) }
    }

    /// Goes on alone after a stop that only the exact searches must heed.
    pub fn go_on_after<S, M>(&self, stop: &mut Stop<S, M>) {
        if matches!(stop.reason, Reason::Memory | Reason::Disk | Reason::Promise)
            && self.finish() == Err(Reason::Cancelled)
        {
            stop.reason = Reason::Cancelled;
        }
    }

    /// Goes on until the aim is met or a limit acts, or it has no more to try.
    fn finish(&self) -> Result<(), Reason> {
        let standing = &mut *lock(&self.standing);
        self.check(standing)?;
        let spent = standing.race.as_ref().map_or(0, |race| race.spent);
        standing.allowed = match self.aim {
            Aim::Least if standing.cost.is_some() => return Ok(()),
            Aim::Least => spent.saturating_add(standing.exact.max(LAST_WORK)),
            Aim::Short | Aim::Any => Work::MAX,
        };
        standing.race.iter_mut().filter(|race| race.outlook().is_none()).for_each(Race::forget);
        self.run(standing, true)
    }

    /// What the exact searches' states take beyond their count, which is the same for every question. Weighing them
    /// takes time too, so it waits until there are many.
    fn surcharge(&self, standing: &mut Standing, states: u64) -> Work {
        standing.states = standing.states.saturating_add(states);
        if standing.states < WEIGHED_FROM {
            return 0;
        }
        let Weight { expanding, reducing, .. } = self.terrain.weight();
        // Most states that a search has are yet to be expanded, and each has been made several times.
        std::mem::take(&mut standing.states).saturating_mul(expanding / 2 + 2 * reducing)
    }

    /// Whether the exact searches are still needed.
    fn check(&self, standing: &Standing) -> Result<(), Reason> {
        match (self.aim, standing.cost) {
            (Aim::Any, Some(_)) => Err(Reason::Aim),
            (_, Some(cost)) if self.is_decisive && cost <= standing.bound => Err(Reason::Aim),
            _ => Ok(()),
        }
    }

    fn raise(&self, standing: &mut Standing, bound: u64) {
        if bound > standing.bound {
            standing.bound = bound;
            self.pool.prove(bound);
            self.keeper.bound(bound);
        }
    }

    fn race(&self) -> Result<Race<'a>, Reason> {
        let Arena { starts, task } = self.arena;
        let listed = List::adopt(self.terrain.starts()?, &self.pool.budget)?;
        let below = self.pool.options.max_cost.map_or(u64::MAX, |most| most.saturating_add(1));
        Ok(Race::new(self.terrain, starts.get_or_init(|| listed), task, below))
    }

    /// Makes attempts while the allowance lasts.
    fn run(&self, standing: &mut Standing<'a>, is_alone: bool) -> Result<(), Reason> {
        let (used, room) = (self.pool.budget.used(), self.pool.options.limits.memory() / KEPT_SHARE);
        let is_modest = self.aim == Aim::Least && !is_alone;
        standing.due_at = Work::MAX;
        let mut race = match standing.race.take().map_or_else(|| self.race(), Ok) {
            Err(Reason::Memory) => return Ok(()),
            race => race?,
        };
        race.room = if is_modest { room / 2 } else { u64::MAX };
        standing.offered.take().into_iter().for_each(|path| race.adopt(path));
        let mut ended = Ok(());
        while let Some(outlook) =
            race.outlook().filter(|_| ended.is_ok() && standing.cost.is_none_or(|cost| cost > standing.bound))
        {
            if outlook > standing.allowed || is_alone && self.aim == Aim::Least && standing.cost.is_some() {
                standing.due_at = outlook;
                break;
            }
            ended = race.advance(&mut |states| self.keeper.judge(states), &self.pool);
            standing.cost = race.best.as_ref().and_then(|best| self.wanted(best.cost));
            self.raise(standing, if self.derive != Derive::Never { race.bound } else { 0 });
            ended = ended.and_then(|()| self.check(standing));
        }
        // What it keeps could make an exact search fail, or go another way, that has nearly filled the memory.
        standing.kept = (standing.kept + self.pool.budget.used()).saturating_sub(used);
        if is_modest && standing.kept > room {
            race.forget();
            (standing.kept, standing.due_at) = (0, race.spent.saturating_mul(3));
        }
        standing.race = Some(race);
        ended
    }
}

impl Pace for Anytime<'_> {
    fn is_impatient(&self) -> bool {
        self.aim != Aim::Least
    }

    fn keep_up(&self, work: Work, states: u64, bound: u64) -> Result<(), Reason> {
        let standing = &mut *lock(&self.standing);
        self.raise(standing, bound);
        self.check(standing)?;
        let work = work.saturating_add(self.surcharge(standing, states));
        let is_stale = standing
            .race
            .as_ref()
            .is_some_and(|race| race.best.is_some() && race.improved_at < race.spent / SHORT_TIMES[0]);
        let earned = match self.aim {
            Aim::Least => work / LEAST_SHARES[usize::from(standing.cost.is_some())],
            Aim::Short | Aim::Any => work.saturating_mul(SHORT_TIMES[usize::from(is_stale)]),
        };
        (standing.exact, standing.allowed) =
            (standing.exact.saturating_add(work), standing.allowed.saturating_add(earned));
        if standing.exact >= HEAD_STARTS[usize::from(self.aim != Aim::Least)] && standing.allowed >= standing.due_at {
            self.run(standing, false)
        } else {
            Ok(())
        }
    }
}
