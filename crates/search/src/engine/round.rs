//! The part of a best-first round that threads share: testing states for the goal, expanding them, and sifting and
//! estimating their successors. It changes nothing of the search, and leaves what it finds in pieces.

use super::queue::Entry;
use crate::memory::{Budget, List};
use crate::run::{Run, RunError, RunResult, Worker};
use crate::store::{Costs, NO_PARENT, Offer, Offers};
use crate::{Direction, Error, Space, State};

/// A state that has been taken from the queue.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) entry: Entry,
    pub(super) cost: u64,
}

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// One cheapest route.
    Route,
    /// All the cheapest routes.
    Routes,
    /// All routes up to a cost that is given, and that no goal lowers.
    Within,
    /// The cost of every state.
    Distances,
    /// Meeting a search that comes the other way. Every cost counts twice.
    Meeting(Direction),
}

impl Aim {
    /// Whether every goal that is good enough is wanted, and not only the first.
    #[inline]
    pub(super) fn wants_all(self) -> bool {
        matches!(self, Self::Routes | Self::Within)
    }
}

/// What is added to the difference of two estimates, so that it is not negative.
pub(super) const LEAN: u64 = 1 << 30;

/// Which states still matter.
#[derive(Clone, Copy)]
pub(super) struct Horizon {
    pub(super) aim: Aim,
    /// The cost of the best solution that is known.
    pub(super) best: Option<u64>,
    /// No move costs less.
    pub(super) least_move: u64,
}

impl Horizon {
    pub(super) fn lower(&mut self, cost: u64) {
        if self.aim != Aim::Within {
            self.best = Some(self.best.map_or(cost, |best| best.min(cost)));
        }
    }

    /// Whether solutions that cost this much are still wanted. Those that overflow are never counted.
    #[inline]
    pub(super) fn admits(self, cost: u64) -> bool {
        self.best.is_none_or(|best| cost < best || cost == best && self.aim.wants_all() && cost < u64::MAX)
    }

    /// The least cost of a solution that goes on from a state.
    #[inline]
    pub(super) fn onward(self, open: &Open) -> u64 {
        open.entry.bound().max(open.cost.saturating_add(self.least_move))
    }
}

/// A failure of the space's functions. It counts only if the search would have come to it in turn.
pub(super) struct Fault<E> {
    pub(super) entry: Entry,
    /// The least cost of a solution that it may hide.
    pub(super) hides: u64,
    pub(super) error: E,
}

impl<E> Fault<E> {
    /// Keeps the fault that matters sooner.
    pub(super) fn merge(self, kept: &mut Option<Self>) {
        let order = |fault: &Self| (fault.hides, fault.entry.priority());
        if kept.as_ref().is_none_or(|kept| order(&self) < order(kept)) {
            *kept = Some(self);
        }
    }
}

/// What one thread has found in a part of a round.
pub(super) struct Piece<C, E> {
    pub(super) offers: Offers<C>,
    /// One for each offer, or none if the search has no estimate.
    pub(super) estimates: List<u64>,
    pub(super) goals: Vec<Open>,
    pub(super) fault: Option<Fault<E>>,
    /// The cells of all its successors, offered or not.
    pub(super) cells: usize,
    states: Vec<Open>,
}

impl<C, E> Piece<C, E> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            offers: Offers::new(budget),
            estimates: List::new(budget),
            goals: Vec::new(),
            fault: None,
            cells: 0,
            states: Vec::new(),
        }
    }

    fn truncate(&mut self, offers: usize, width: usize) {
        self.offers.truncate(offers, width);
        self.estimates.truncate(offers);
    }
}

pub(super) struct Round<'a, C, S, K> {
    pub(super) run: &'a Run<'a, C, S>,
    pub(super) costs: &'a K,
    pub(super) horizon: Horizon,
    pub(super) estimated: bool,
}

impl<C: State, S: Space<C>, K: Costs<C>> Round<'_, C, S, K> {
    /// Fills a piece with routes of no moves to `starts`.
    pub(super) fn offer_starts(
        &self,
        worker: &mut Worker<C>,
        starts: &[C],
        piece: &mut Piece<C, S::Error>,
    ) -> RunResult<(), S::Error> {
        piece.truncate(0, self.run.width());
        self.costs.sift(
            self.run,
            std::iter::repeat(Offer::new(0, NO_PARENT)),
            &mut starts.to_vec(),
            &mut piece.offers,
        )?;
        self.estimate(worker, piece)
    }

    /// Fills a piece with what follows from some entries of the queue.
    pub(super) fn work(
        &self,
        worker: &mut Worker<C>,
        entries: &[Entry],
        piece: &mut Piece<C, S::Error>,
    ) -> RunResult<(), S::Error> {
        let mut states = std::mem::take(&mut piece.states);
        self.open(entries, &mut states);
        if states.is_empty() {
            self.run.check()?;
        }
        let done = self.work_on(worker, &states, piece);
        piece.states = states;
        done
    }

    /// Replaces `states` by the entries that still matter.
    fn open(&self, entries: &[Entry], states: &mut Vec<Open>) {
        entries.iter().for_each(|entry| self.costs.prefetch(entry.id()));
        states.clear();
        states.extend(entries.iter().map(|&entry| Open { entry, cost: self.costs.cost(entry.id()) }));
        let mut kept = 0;
        for place in 0..states.len() {
            let open @ Open { entry, cost } = states[place];
            states[kept] = open;
            kept += usize::from(entry.is_current(cost) & self.horizon.admits(entry.bound()));
        }
        states.truncate(kept);
    }

    fn work_on(
        &self,
        worker: &mut Worker<C>,
        states: &[Open],
        piece: &mut Piece<C, S::Error>,
    ) -> RunResult<(), S::Error> {
        piece.truncate(0, self.run.width());
        piece.cells = 0;
        match self.attempt(worker, states, piece, &mut false) {
            Err(RunError::Failed(Error::Space(_))) => {}
            done => return done,
        }
        // The states are tried again one by one, to learn which of them fail.
        piece.truncate(0, self.run.width());
        piece.goals.clear();
        piece.cells = 0;
        for open in states {
            let (offers, mut is_tested) = (piece.offers.routes.len(), false);
            match self.attempt(worker, std::slice::from_ref(open), piece, &mut is_tested) {
                Err(RunError::Failed(Error::Space(error))) => {
                    piece.truncate(offers, self.run.width());
                    let hides = if is_tested { self.horizon.onward(open) } else { open.entry.bound() };
                    Fault { entry: open.entry, hides, error }.merge(&mut piece.fault);
                }
                done => done?,
            }
        }
        Ok(())
    }

    fn attempt(
        &self,
        worker: &mut Worker<C>,
        states: &[Open],
        piece: &mut Piece<C, S::Error>,
        is_tested: &mut bool,
    ) -> RunResult<(), S::Error> {
        let (&Self { run, costs, mut horizon, .. }, mut found) = (self, Vec::new());
        let gather = |states: &[Open], cells: &mut _| costs.gather(states.iter().map(|open| open.entry.id()), cells);
        gather(states, &mut worker.states);
        if matches!(horizon.aim, Aim::Route | Aim::Routes | Aim::Within) {
            run.goals(&mut worker.batch, &worker.states, &mut found)?;
        }
        *is_tested = true;
        found.sort_unstable();
        piece.goals.extend(found.iter().map(|&place| states[place]));
        found.iter().for_each(|&place| horizon.lower(states[place].entry.bound()));
        let is_wanted =
            |&(place, open): &_| horizon.admits(horizon.onward(open)) && found.binary_search(&place).is_err();
        let wanted: Option<Vec<Open>> =
            horizon.best.map(|_| states.iter().enumerate().filter(is_wanted).map(|(_, &open)| open).collect());
        let states = wanted.as_deref().inspect(|wanted| gather(wanted, &mut worker.states)).unwrap_or(states);
        let (direction, times) = if let Aim::Meeting(way) = horizon.aim { (way, 2) } else { (Direction::Forward, 1) };
        run.expand(&mut worker.batch, &worker.states, direction, |first, out| {
            piece.cells += out.cells.len();
            let prices = if run.features.weighted { &out.costs[..] } else { &[] };
            let routes = routes(&states[first..], &out.ends, prices, times, &mut worker.keys);
            costs.sift(run, routes, &mut out.cells, &mut piece.offers)
        })?;
        self.estimate(worker, piece)
    }

    /// Estimates the offers that have no estimate yet.
    fn estimate(&self, worker: &mut Worker<C>, piece: &mut Piece<C, S::Error>) -> RunResult<(), S::Error> {
        if !self.estimated {
            return Ok(());
        }
        let first = piece.estimates.len();
        piece.estimates.extend_from(std::iter::repeat_n(0, piece.offers.routes.len() - first))?;
        let states = self.costs.offered(&piece.offers, first, &mut worker.states);
        let estimates = &mut piece.estimates[first..];
        let Aim::Meeting(direction) = self.horizon.aim else {
            return self.run.estimate(&mut worker.batch, states, Direction::Forward, estimates);
        };
        let back = if direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
        worker.keys.clear();
        worker.keys.resize(estimates.len(), 0);
        self.run.estimate(&mut worker.batch, states, direction, estimates)?;
        self.run.estimate(&mut worker.batch, states, back, &mut worker.keys)?;
        for (ahead, &behind) in estimates.iter_mut().zip(&worker.keys) {
            *ahead = if behind == u64::MAX || *ahead == u64::MAX { u64::MAX } else { *ahead + LEAN - behind };
        }
        Ok(())
    }
}

/// The route to each successor of `parents`. Without `prices`, each move costs 1. Each counts so many `times`.
fn routes(
    parents: &[Open],
    ends: &[usize],
    prices: &[u64],
    times: u64,
    marks: &mut Vec<u64>,
) -> impl Iterator<Item = Offer> {
    // A loop for each parent would end unpredictably. So their ends are marked, and one loop adds up the marks.
    marks.clear();
    marks.resize(ends.last().copied().unwrap_or(0), 0);
    for &end in ends {
        if let Some(mark) = marks.get_mut(end) {
            *mark += 1;
        }
    }
    let mut origin = 0;
    marks.iter().enumerate().map(move |(place, &mark)| {
        origin += mark as usize;
        let parent = &parents[origin];
        Offer::new(parent.cost.saturating_add(times * prices.get(place).copied().unwrap_or(1)), parent.entry.id())
    })
}
