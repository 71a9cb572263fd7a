//! Gives the methods their attempts. Each has twice the work of the one before, and the next to go is the method that
//! will then have had the least, as its *handicap* counts it. So the best has most, and none is given up.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::methods;
use super::stride::Stride;
use super::survey::Survey;
use super::terrain::Terrain;
use crate::heuristics::Work;
use crate::task::Task;

/// The work of a method's first attempt, and about that of the survey and the first guides.
const FIRST_WORK: Work = 500_000;
const SETTING_OUT: Work = 12_000_000;

/// The handicaps of the fine methods, from that with the shortest solution on. The last is for all the others.
const PLACES: [Work; 5] = [2, 12, 24, 40, 64];

/// Where some methods drop many dead ends, the others have this many times the doubt.
const BLINDNESS: Work = 12;

/// While an opening method runs, the rough and the fine ones have this many times the doubt.
const OUTSHONE: Work = 2;

/// A special method that has no solution yet goes first until it has had this much work.
const SPECIAL_WORK: Work = 2_000_000_000;

/// Plays a path, and says what it costs if it is a solution.
pub(crate) type Judge<'j> = dyn FnMut(&[u64]) -> Result<Option<u64>, Reason> + 'j;

struct Runner<'a> {
    method: Box<dyn Method<'a> + 'a>,
    spent: Work,
    next: Work,
    /// The cost of each of its own ever better solutions, with the work that it had had by then.
    scores: Vec<(Work, u64)>,
    /// Its attempts since it has last done better.
    failures: u32,
    /// Whether it has dropped many states as dead ends.
    is_wary: bool,
}

pub(crate) struct Race<'a> {
    terrain: &'a dyn Terrain,
    starts: &'a [u64],
    task: &'a OnceLock<Task>,
    /// From the first turn on.
    field: Option<(Scene<'a>, Vec<Runner<'a>>)>,
    pub(crate) best: Option<Path>,
    /// No solution is wanted that costs as much.
    below: u64,
    pub(crate) spent: Work,
    /// What had been spent when the best was found.
    pub(crate) improved_at: Work,
    /// No solution costs less.
    pub(crate) bound: u64,
    /// So many bytes may be kept after an attempt.
    pub(crate) room: u64,
    is_over: bool,
}

impl<'a> Race<'a> {
    pub(crate) fn new(terrain: &'a dyn Terrain, starts: &'a [u64], task: &'a OnceLock<Task>, below: u64) -> Self {
        let (field, best, spent, improved_at, bound, is_over) = Default::default();
        Self { terrain, starts, task, field, best, below, spent, improved_at, bound, room: u64::MAX, is_over }
    }

    /// What will have been spent after the next attempt; `None` if no method is left.
    pub(crate) fn outlook(&self) -> Option<Work> {
        let next = match &self.field {
            _ if self.is_over => None,
            None => Some(SETTING_OUT),
            Some((_, runners)) => self.due(runners).map(|place| runners[place].next),
        };
        next.map(|next| self.spent.saturating_add(next))
    }

    /// Frees all but the best solution. The methods will begin again, also those that memory has stopped.
    pub(crate) fn forget(&mut self) {
        (self.field, self.is_over) = (None, false);
    }

    /// Takes a solution from elsewhere, which is cheaper than the best.
    pub(crate) fn adopt(&mut self, path: Path) {
        (self.best, self.improved_at) = (Some(path), self.spent);
        for runner in
            self.field.iter_mut().flat_map(|field| &mut field.1).filter(|it| it.method.role() == Role::Shortening)
        {
            (runner.next, runner.failures) = ((runner.next / 16).max(FIRST_WORK), 0);
        }
    }

    /// How many times its work counts; `None` if it has nothing to do. The best solution `is_rough` while no fine
    /// method has come within an eighth of it.
    fn handicap(&self, runner: &Runner<'a>, runners: &[Runner<'a>]) -> Option<Work> {
        let is_fine = |runner: &&Runner| matches!(runner.method.role(), Role::Fine | Role::Special);
        let scores = || runners.iter().filter(is_fine).filter(|other| other.score().is_some());
        let is_rough = scores().all(|other| other.score() > self.best.as_ref().map(|best| best.cost + best.cost / 8));
        let is_blind = !runner.is_wary && runner.spent > 0 && runners.iter().any(|other| other.is_wary);
        let (has_best, doubt) = (self.best.is_some(), runner.method.doubt() * if is_blind { BLINDNESS } else { 1 });
        let is_opening = !has_best && runners.iter().any(|other| other.method.role() == Role::Opening);
        let doubt = doubt * if is_opening { OUTSHONE } else { 1 };
        Some(match (runner.method.role(), runner.score()) {
            (Role::Preparing, _) if has_best => 8,
            (Role::Preparing, _) => 4,
            (Role::Opening, _) if has_best => return None,
            (Role::Opening, _) => 1,
            (Role::Rough, _) if !has_best => 2 * doubt,
            (Role::Rough, _) if is_rough => 16 * doubt,
            (Role::Rough, _) => 256,
            (Role::Special, None) if runner.spent < SPECIAL_WORK => 1,
            (Role::Fine | Role::Special, None) if is_rough => 4 * doubt,
            (Role::Fine | Role::Special, None) => PLACES[4] * doubt.min(4),
            (Role::Fine | Role::Special, _) => PLACES[scores().filter(|other| other.beats(runner)).count().min(4)],
            (Role::Shortening, _) if !has_best => return None,
            (Role::Shortening, _) if is_rough => 1 << runner.failures.min(3),
            (Role::Shortening, _) => 4 << runner.failures.min(3),
        })
    }

    fn due(&self, runners: &[Runner<'a>]) -> Option<usize> {
        let burden = |runner: &Runner<'a>| {
            Some(runner.spent.saturating_add(runner.next).saturating_mul(self.handicap(runner, runners)?))
        };
        runners.iter().enumerate().filter_map(|(place, runner)| Some((burden(runner)?, place))).min().map(|due| due.1)
    }

    fn set_out(&mut self, pool: &ThreadPool) -> Result<(), Reason> {
        let survey = Survey::new(&Stride::new(self.terrain, Vec::new()), self.starts, pool)?;
        self.spent += survey.work;
        let (stride, starts, task) = (survey.stride(self.terrain, pool)?, self.starts, self.task);
        let mut scene = Scene { stride, starts, survey, guides: Vec::new(), refinements: 0, task };
        let (methods, work) = methods::first(&mut scene, pool)?;
        self.spent += work;
        self.field = Some((scene, methods.into_iter().map(Runner::new).collect()));
        Ok(())
    }

    /// Makes the next attempt. A method that runs out of memory leaves the race.
    pub(crate) fn advance(&mut self, judge: &mut Judge, pool: &ThreadPool) -> Result<(), Reason> {
        let Some(place) = self.field.as_ref().and_then(|(_, runners)| self.due(runners)) else {
            let set_out = self.set_out(pool);
            self.is_over = set_out.is_err();
            return unless_memory(set_out);
        };
        let (scene, runners) = self.field.as_mut().expect("one of them is due");
        let (runner, mut attempt, cost) =
            (&mut runners[place], Attempt::default(), self.best.as_ref().map(|best| best.cost));
        // A solution that is a little longer than the best still shows how good its method is.
        let slack =
            cost.map(|cost| cost.saturating_add(if runner.method.role() == Role::Rough { 0 } else { 2 + cost / 3 }));
        let below = [runner.score(), slack].into_iter().flatten().fold(self.below, u64::min);
        let brief =
            Brief { work: runner.next, below, best: self.best.as_ref(), room: self.room, seed: self.spent, pool };
        let mut ended = runner.method.attempt(scene, brief, &mut attempt);
        pool.states.fetch_add(attempt.states, Relaxed);
        self.bound = scene.guides.iter().map(|guide| guide.bound(self.starts)).fold(self.bound, u64::max);

        let (found, mut better) = (attempt.path.as_ref().map(|path| path.cost), None);
        if let Some(path) = attempt.path.filter(|path| path.cost < cost.unwrap_or(self.below)) {
            self.spent += (path.states.len() / scene.stride.width) as Work * scene.stride.weight.judging;
            match judge(&path.states) {
                Ok(cost) => better = cost.map(|cost| Path { cost, ..path }),
                Err(reason) => ended = Err(reason),
            }
        }
        let (work, is_shortening) = (attempt.work.max(FIRST_WORK / 8), runner.method.role() == Role::Shortening);
        (self.spent, runner.spent) = (self.spent.saturating_add(work), runner.spent.saturating_add(work));
        let has_gained = found.is_some_and(|found| runner.score().is_none_or(|score| found < score));
        runner.is_wary |= attempt.dead_ends > attempt.states / 32;
        runner.failures = if has_gained { 0 } else { runner.failures + 1 };
        runner.scores.extend(found.filter(|_| has_gained).map(|cost| (runner.spent, cost)));
        // A neighbourhood that has helped may do so again, round the new solution.
        let growth = if is_shortening && has_gained { 1 } else { 2 };
        runner.next = (work / 2).clamp(runner.next, runner.next.saturating_mul(2)).saturating_mul(growth);
        if attempt.is_last || ended == Err(Reason::Memory) {
            runners.remove(place);
        }
        runners.extend(attempt.more.into_iter().map(Runner::new));
        match better {
            Some(path) if is_shortening => (self.best, self.improved_at) = (Some(path), self.spent),
            Some(path) => self.adopt(path),
            None => {}
        }
        unless_memory(ended)
    }
}

fn unless_memory(result: Result<(), Reason>) -> Result<(), Reason> {
    result.or_else(|reason| if reason == Reason::Memory { Ok(()) } else { Err(reason) })
}

impl<'a> Runner<'a> {
    fn score(&self) -> Option<u64> {
        self.scores.last().map(|score| score.1)
    }

    /// Whether it has done better than another with about the work that both have had. By their last scores alone, the
    /// first to lead would always have the work to stay ahead.
    fn beats(&self, other: &Self) -> bool {
        let both = self.spent.min(other.spent).saturating_mul(2);
        let standing = |it: &Self| {
            let then = it.scores.iter().rfind(|score| score.0 <= both);
            (then.map_or(u64::MAX, |score| score.1), it.score(), it.spent)
        };
        standing(self) < standing(other)
    }

    fn new(method: Box<dyn Method<'a> + 'a>) -> Self {
        Self { method, spent: 0, next: FIRST_WORK, scores: Vec::new(), failures: 0, is_wary: false }
    }
}
