//! The best solution so far, which the front end has played, and the bound below which there is none.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fewest_search::memory::Lease;
use fewest_search::parts::lock;
use fewest_search::{Options, Outcome, Progress, Reason, Solution, Stop};

use super::anytime::Keeper;
use crate::strategy::Aim;

type Route<M> = Solution<Vec<u64>, M>;

/// Plays the moves between some states with care, and gives the solution that they are, if any, with its memory.
type Play<'a, M> = &'a (dyn Fn(&[u64]) -> Result<Option<(Route<M>, Lease)>, Reason> + Sync);

/// Hears of each better solution, with the lower bound.
pub type Listener<'a, M> = &'a (dyn Fn(&Route<M>, u64) + Sync);

/// How long each step of saving a solution may take once a limit has acted: playing it, showing it, and spelling it.
pub const GRACE: Duration = Duration::from_millis(250);

const NO_COST: u64 = u64::MAX;

/// What any thread may read.
struct Bounds {
    lower: AtomicU64,
    upper: AtomicU64,
}

/// The [`Keeper`] of one question, whose moves are `M`.
pub struct Incumbent<'a, M> {
    play: Play<'a, M>,
    best: Mutex<Option<(Route<M>, Lease)>>,
    bounds: Arc<Bounds>,
    /// A dearer solution is only a step on the way.
    most: u64,
    listener: Listener<'a, M>,
}

impl<'a, M> Incumbent<'a, M> {
    /// It has no solution yet.
    pub fn new(play: Play<'a, M>, max_cost: Option<u64>, listener: Listener<'a, M>) -> Self {
        let bounds = Arc::new(Bounds { lower: 0.into(), upper: NO_COST.into() });
        Self { play, best: Mutex::default(), bounds, most: max_cost.unwrap_or(NO_COST), listener }
    }

    /// The same options, whose watcher hears of both bounds once there is a solution.
    pub fn watched(&self, options: &Options) -> Options {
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

    fn lower_bound(&self) -> u64 {
        self.bounds.lower.load(Relaxed)
    }

    /// Whether it has a solution that is cheap enough.
    pub fn has_one(&self) -> bool {
        self.bounds.upper.load(Relaxed) != NO_COST
    }

    fn is_better(&self, cost: u64) -> bool {
        i64::try_from(cost).is_ok() && lock(&self.best).as_ref().is_none_or(|(best, _)| cost < best.cost)
    }

    /// Keeps a solution that has been played, and says whether it is the best.
    pub fn keep(&self, route: Route<M>, lease: Lease) -> bool {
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

    fn take(&self) -> Option<Route<M>> {
        lock(&self.best).take().map(|(route, _)| route).filter(|route| route.cost <= self.most)
    }

    /// Joins what the exact searches have come to with the best solution.
    pub fn conclude(&self, exact: Outcome<Vec<u64>, M>, aim: Aim, no_steps: bool) -> Outcome<Vec<u64>, M> {
        let Some(mut best) = self.take() else { return exact };
        if no_steps {
            best.steps = Vec::new();
        }
        let mut stop = match exact {
            Outcome::Found(found) if found.cost <= best.cost => return Outcome::Found(found),
            Outcome::Stopped(stop) => stop,
            Outcome::Found(_) | Outcome::Unreachable => Stop::new(Reason::Promise, u64::MAX),
        };
        stop.lower_bound = stop.lower_bound.max(self.lower_bound());
        match stop.best.take() {
            Some(own) if own.cost <= best.cost => best = own,
            _ => stop.least_if.clear(),
        }
        if stop.lower_bound > best.cost {
            // Only a false promise that was trusted can have proved too much.
            stop = Stop::new(Reason::Promise, 0);
        } else if stop.lower_bound == best.cost && stop.reason != Reason::Fault {
            return Outcome::Found(best);
        } else if aim != Aim::Least && !matches!(stop.reason, Reason::Cancelled | Reason::Fault) {
            stop.reason = Reason::Aim;
        }
        stop.best = Some(best);
        Outcome::Stopped(stop)
    }
}

impl<M: Send> Keeper for Incumbent<'_, M> {
    fn judge(&self, states: &[u64]) -> Result<Option<u64>, Reason> {
        Ok((self.play)(states)?.and_then(|(route, lease)| Some(route.cost).filter(|_| self.keep(route, lease))))
    }

    fn bound(&self, bound: u64) {
        self.bounds.lower.fetch_max(bound, Relaxed);
    }
}
