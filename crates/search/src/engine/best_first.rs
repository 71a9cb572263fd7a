//! Dijkstra's search and A*, which is the same with an estimate added to each priority.
//!
//! The best open states are taken a round at a time, some of them ahead of their turn, and expanded on all threads. A
//! state that is later reached more cheaply is opened again. So taking it early does no harm, the estimate need only be
//! admissible, not consistent, and moves may be free. A goal, or a fault, counts only once nothing better is open.
//!
//! A cost that overflows sticks at `u64::MAX`, behind every other, and is an error only if a goal has nothing better.

use std::sync::Mutex;

use super::pace::Pace;
use super::queue::{Entry, Priority, Queue};
use super::round::{Aim, Fault, Horizon, Open, Piece, Round};
use super::route::{Route, Step, Stepwise, reverse_states};
use super::settled::Settled;
use crate::memory::{Budget, List};
use crate::run::{Run, RunError, RunResult, lock};
use crate::store::{Costs, Id};
use crate::{Error, Reason, Space, State};

/// Starts that are opened at a time.
const STARTS: usize = 1 << 12;

pub(super) struct Search<'r, C, S: Space<C>, K> {
    pub(super) run: &'r Run<'r, C, S>,
    pub(super) costs: K,
    pub(super) horizon: Horizon,
    /// Unless one route is all that is wanted: the states that have been taken, and the goals among them.
    pub(super) settled: Settled,
    pub(super) goals: List<Id>,
    best_goal: Option<Open>,
    fault: Option<Fault<S::Error>>,
    estimated: bool,
    queue: Queue,
    pace: Pace,
    /// Some of its entries may be out of date.
    round: Vec<Entry>,
    pub(super) pieces: Vec<Mutex<Piece<C, S::Error>>>,
    budget: Budget,
}

/// A search for one cheapest route.
pub(crate) struct BestFirst<'r, C, S: Space<C>, K> {
    search: Search<'r, C, S, K>,
    /// With one start and no moves wanted, the store need keep no parents.
    only_start: Option<Vec<C>>,
}

impl<'r, C: State, S: Space<C>, K: Costs<C>> BestFirst<'r, C, S, K> {
    /// `store` is told whether it must keep parents.
    pub(crate) fn begin(
        run: &'r Run<'r, C, S>,
        estimated: bool,
        budget: &Budget,
        store: impl FnOnce(bool) -> Result<K, Reason>,
    ) -> RunResult<Self, S::Error> {
        let starts = run.starts()?;
        let only_start = (run.options.no_steps && starts.len() == run.width()).then(|| starts.to_vec());
        let mut search = Search::new(run, store(only_start.is_none())?, Aim::Route, estimated, budget)?;
        search.open(starts)?;
        Ok(Self { search, only_start })
    }
}

impl<C: State, S: Space<C>, K: Costs<C>> Stepwise<C, RunError<S::Error>> for BestFirst<'_, C, S, K> {
    fn step(&mut self) -> RunResult<Step<C>, S::Error> {
        if self.search.step()? {
            return Ok(Step::Paused(0));
        }
        let mut route = self.search.route()?;
        if let (Some(route), Some(start)) = (&mut route, &self.only_start) {
            route.states.clone_from_slice(start);
        }
        Ok(Step::Ended(route))
    }

    fn sample(&self, count: usize) -> Vec<C> {
        let (Search { round, costs, .. }, mut cells) = (&self.search, Vec::new());
        let entries = round.iter().step_by((round.len() / count.max(1)).max(1)).take(count);
        costs.gather(entries.map(|entry| entry.id()), &mut cells);
        cells
    }
}

/// The best and the worst priority of a round.
fn span(round: &[Entry]) -> Option<(Priority, Priority)> {
    let &first = round.first()?;
    let (best, worst) = round.iter().fold((first, first), |(best, worst), &next| (best.min(next), worst.max(next)));
    Some((best.priority(), worst.priority()))
}

impl<'r, C: State, S: Space<C>, K: Costs<C>> Search<'r, C, S, K> {
    pub(super) fn new(
        run: &'r Run<'r, C, S>,
        costs: K,
        aim: Aim,
        estimated: bool,
        budget: &Budget,
    ) -> Result<Self, Reason> {
        Ok(Self {
            run,
            costs,
            horizon: Horizon { aim, best: None, least_move: (!run.features.weighted).into() },
            settled: Settled::new(budget),
            goals: List::new(budget),
            best_goal: None,
            fault: None,
            estimated,
            queue: Queue::new(budget)?,
            pace: Pace::new(),
            round: Vec::new(),
            pieces: vec![Mutex::new(Piece::new(budget))],
            budget: budget.clone(),
        })
    }

    pub(super) fn open(&mut self, starts: List<C>) -> RunResult<(), S::Error> {
        for starts in starts.chunks(STARTS * self.run.width()) {
            self.run.check()?;
            self.run.alone(|worker| self.shared().offer_starts(worker, starts, &mut lock(&self.pieces[0])))?;
            self.commit(1, 0)?;
        }
        Ok(())
    }

    /// Searches until no open state matters.
    pub(super) fn settle(&mut self) -> RunResult<(), S::Error> {
        while self.step()? {}
        Ok(())
    }

    /// Works through the next round, and says whether there was one that matters.
    pub(super) fn step(&mut self) -> RunResult<bool, S::Error> {
        if let Some((best, worst)) = self.take_round()? {
            self.raise_fault_up_to(best)?;
            self.run.reach_cost(best.bound())?;
            self.put_back_past_max_cost(worst)?;
            if self.horizon.aim != Aim::Route {
                self.settled.add(&self.round, best.bound(), |id| self.costs.cost(id))?;
            }
            let pieces = self.expand()?;
            self.end_round(pieces, worst)?;
            return self.raise_fault_up_to(best).map(|()| true);
        }
        match (self.fault.take(), self.best_goal) {
            (Some(fault), _) => Err(RunError::Failed(Error::Space(fault.error))),
            (_, Some(Open { cost: u64::MAX, .. })) => Err(RunError::Failed(Error::CostOverflow)),
            (_, goal) => {
                self.run.prove(goal.map_or(0, |goal| goal.entry.bound()));
                Ok(false)
            }
        }
    }

    /// The route to the best goal, if there is one.
    pub(super) fn route(&self) -> RunResult<Option<Route<C>>, S::Error> {
        let Some(goal) = self.best_goal else { return Ok(None) };
        let mut states = self.trace(goal.entry.id(), !self.run.options.no_steps)?;
        reverse_states(&mut states, self.run.width());
        Ok(Some(Route { cost: goal.cost, states, all: None }))
    }

    /// The states from one back to its start, or only that start.
    pub(super) fn trace(&self, last: Id, is_whole: bool) -> RunResult<List<C>, S::Error> {
        let (mut states, mut cells) = (List::new(&self.run.budget), Vec::new());
        for (round, id) in std::iter::successors(Some(last), |&id| self.costs.parent(id)).enumerate() {
            self.run.check_at(round)?;
            if is_whole || self.costs.parent(id).is_none() {
                self.costs.gather([id].into_iter(), &mut cells);
                states.extend(&cells)?;
            }
        }
        Ok(states)
    }

    /// Takes the next round, unless no open state matters, and returns its best and its worst priority.
    pub(super) fn take_round(&mut self) -> Result<Option<(Priority, Priority)>, Reason> {
        let Self { run, costs, queue, pace, round, horizon, .. } = self;
        let (best, worst) = loop {
            queue.pop(pace.ties(), pace.mixed(), round, || run.check())?;
            let Some((best, worst)) = span(round).filter(|(best, _)| horizon.admits(best.bound())) else {
                return Ok(None);
            };
            if matches!(horizon.aim, Aim::Meeting(_)) || run.options.max_cost.is_none_or(|most| best.bound() <= most) {
                break (best, worst);
            }
            // Only a state that is really open makes this a stop, rather than the end of the search.
            round.retain(|entry| entry.is_current(costs.cost(entry.id())));
            match span(round) {
                Some(span) => break span,
                None => run.check()?,
            }
        };
        let in_turn = round.iter().filter(|entry| entry.priority() == best).count();
        pace.begin(best, in_turn, worst, round.len() - in_turn);
        Ok(Some((best, worst)))
    }

    fn put_back_past_max_cost(&mut self, worst: Priority) -> Result<(), Reason> {
        let Some(most) = self.run.options.max_cost.filter(|&most| worst.bound() > most) else { return Ok(()) };
        self.round.extract_if(.., |entry| entry.bound() > most).try_for_each(|entry| self.queue.push(entry))
    }

    fn raise_fault_up_to(&mut self, turn: Priority) -> RunResult<(), S::Error> {
        let fault = self.fault.take_if(|fault| fault.entry.priority() <= turn);
        fault.map_or(Ok(()), |fault| Err(RunError::Failed(Error::Space(fault.error))))
    }

    fn shared(&self) -> Round<'_, C, S, K> {
        Round { run: self.run, costs: &self.costs, horizon: self.horizon, estimated: self.estimated }
    }

    /// Works through the round, and returns how many pieces that has filled.
    pub(super) fn expand(&mut self) -> RunResult<usize, S::Error> {
        let size = if self.pace.is_under_way() { self.pace.piece() } else { self.round.len() };
        let count = self.round.len().div_ceil(size);
        self.pieces.resize_with(self.pieces.len().max(count), || Mutex::new(Piece::new(&self.budget)));
        let (round, entries, pieces) = (self.shared(), &self.round, &self.pieces);
        self.run.share(count, |worker, place| {
            let part = place * entries.len() / count..(place + 1) * entries.len() / count;
            round.work(worker, &entries[part], &mut lock(&pieces[place]))
        })?;
        Ok(count)
    }

    /// Takes in the pieces of a round whose worst priority was this.
    pub(super) fn end_round(&mut self, pieces: usize, worst: Priority) -> RunResult<(), S::Error> {
        let (cells, reopened) = self.commit(pieces, worst.bound())?;
        self.pace.end(self.round.len(), cells.max(self.round.len() * self.run.width()), reopened);
        Ok(())
    }

    /// Takes in what the first `count` pieces hold. Returns the cells of their successors, and how many states with a
    /// bound up to `taken`, which have presumably been expanded, they open again.
    fn commit(&mut self, count: usize, taken: u64) -> RunResult<(usize, usize), S::Error> {
        let (mut cells, mut reopened) = (0, 0);
        for piece in &self.pieces[..count] {
            let Piece { offers, estimates, goals, fault, cells: made, .. } = &mut *lock(piece);
            for goal in goals.drain(..) {
                self.horizon.lower(goal.entry.bound());
                if self.best_goal.is_none_or(|best| goal.entry.priority() < best.entry.priority()) {
                    self.best_goal = Some(goal);
                }
                self.goals.extend(self.horizon.aim.wants_all().then_some(goal.entry.id()).as_slice())?;
            }
            fault.take().into_iter().for_each(|fault| fault.merge(&mut self.fault));
            let (routes, estimates) = (&*offers.routes, &**estimates);
            let committed = self.costs.commit(self.run, offers, |place, id, before| {
                let estimate = estimates.get(place).copied().unwrap_or(0);
                if self.run.is_dead_end(estimate) {
                    return Ok(());
                }
                reopened += usize::from(before.is_some_and(|cost| cost.saturating_add(estimate) <= taken));
                self.queue.push(Entry::new(routes[place].cost, estimate, id))
            });
            self.run.visited(self.costs.reached() as u64);
            cells += committed.map(|()| *made)?;
        }
        self.fault.take_if(|fault| !self.horizon.admits(fault.hides));
        Ok((cells, reopened))
    }
}
