//! The best solution so far, which the interpreter has played, and the bound below which there is none.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fewest_planner::Keeper;
use fewest_search::memory::Lease;
use fewest_search::parts::lock;
use fewest_search::{Options, Progress, Reason, Solution, Space};

use super::fault::unless_faulty;
use crate::lang;
use crate::lang::literal::Move;
use crate::space::Rules;

pub(crate) type Route = Solution<Vec<u64>, Move>;

/// How long each step of saving a solution may take once a limit has acted: playing it, showing it, and spelling it.
pub const GRACE: Duration = Duration::from_millis(250);

/// What a step takes besides its state and its label's arguments.
pub(crate) const STEP_BYTES: usize = 160;

const NO_COST: u64 = u64::MAX;

/// What any thread may read.
struct Bounds {
    lower: AtomicU64,
    upper: AtomicU64,
}

pub(crate) struct Incumbent<'a> {
    rules: &'a Rules<'a>,
    best: Mutex<Option<(Route, Lease)>>,
    bounds: Arc<Bounds>,
    /// A dearer solution is only a step on the way.
    most: u64,
    /// Hears of each better solution, with the lower bound.
    listener: &'a (dyn Fn(&Route, u64) + Sync),
}

impl<'a> Incumbent<'a> {
    pub(crate) fn new(rules: &'a Rules<'a>, max_cost: Option<u64>, listener: &'a (dyn Fn(&Route, u64) + Sync)) -> Self {
        let bounds = Arc::new(Bounds { lower: 0.into(), upper: NO_COST.into() });
        Self { rules, best: Mutex::default(), bounds, most: max_cost.unwrap_or(NO_COST), listener }
    }

    /// The same options, whose watcher hears of both bounds once there is a solution.
    pub(crate) fn watched(&self, options: &Options) -> Options {
        let (Some(watcher), bounds) = (options.watcher.clone(), Arc::clone(&self.bounds)) else {
            return options.clone();
        };
        let states = AtomicU64::new(0);
        options.clone().on_progress(move |mut progress: Progress| {
            // Each search tells only of its own.
            progress.states = states.fetch_max(progress.states, Relaxed).max(progress.states);
            let cost = bounds.upper.load(Relaxed);
            if cost != NO_COST {
                (progress.best, progress.depth) = (Some(cost), bounds.lower.load(Relaxed).min(cost));
            }
            watcher(progress);
        })
    }

    pub(crate) fn lower_bound(&self) -> u64 {
        self.bounds.lower.load(Relaxed)
    }

    pub(crate) fn has_one(&self) -> bool {
        self.bounds.upper.load(Relaxed) != NO_COST
    }

    fn is_better(&self, cost: u64) -> bool {
        i64::try_from(cost).is_ok() && lock(&self.best).as_ref().is_none_or(|(best, _)| cost < best.cost)
    }

    /// Keeps a solution that has been played, and says whether it is the best.
    pub(crate) fn keep(&self, route: Route, lease: Lease) -> bool {
        let is_better = self.is_better(route.cost);
        if is_better && route.cost <= self.most {
            self.bounds.upper.store(route.cost, Relaxed);
            (self.listener)(&route, self.lower_bound().min(route.cost));
        }
        if is_better {
            *lock(&self.best) = Some((route, lease));
        }
        is_better
    }

    pub(crate) fn take(&self) -> Option<Route> {
        lock(&self.best).take().map(|(route, _)| route).filter(|route| route.cost <= self.most)
    }

    /// `None` unless moves lead through these states to a goal.
    fn play(&self, states: &[u64]) -> lang::Result<Option<(Route, Lease)>> {
        let limits = self.rules.limits.clone().with_grace(GRACE);
        let (rules, mut lease) =
            (self.rules.apart_with(limits, self.rules.compiler.idle()), self.rules.limits.budget().lease());
        let (width, mut goals) = (rules.program.layout.words(), Vec::new());
        lease.grow(size_of_val(states) + states.len() / width * STEP_BYTES)?;
        let mut route = Solution::new(0, states[..width].to_vec(), Vec::with_capacity(states.len() / width));
        for (from, to) in states.chunks(width).zip(states.chunks(width).skip(1)) {
            rules.limits.check()?;
            let Some((by, cost)) = rules.cheapest_move(from, to)? else { return Ok(None) };
            route.cost = route.cost.saturating_add(cost);
            route.steps.push((by, to.to_vec()));
        }
        rules.goals(&states[states.len() - width..], &mut goals)?;
        let labels = rules.label_bytes();
        drop(rules);
        lease.grow(labels)?;
        Ok(goals.first().map(|_| (route, lease)))
    }
}

impl Keeper for Incumbent<'_> {
    fn judge(&self, states: &[u64]) -> Result<Option<u64>, Reason> {
        let played = unless_faulty(self.play(states))?.flatten();
        Ok(played.and_then(|(route, lease)| Some(route.cost).filter(|_| self.keep(route, lease))))
    }

    fn bound(&self, bound: u64) {
        self.bounds.lower.fetch_max(bound, Relaxed);
    }
}
