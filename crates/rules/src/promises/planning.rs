//! Solves a model so that the answer rests on no promise that has not been proved, unless the caller trusts them.
//!
//! 1. A search without such promises goes on for some millions of states, or to its end if the space is small. Each
//!    time that it has grown tenfold, the proofs are tried with ten times the steps.
//! 2. A search with them finds a best solution.
//! 3. A search without them confirms that, or finds a cheaper one, if it can within a multiple of that work.

use fewest_planner::heuristics::STEP_WORK;
use fewest_planner::{Planned, Portfolio};
use fewest_search::{self as search, Engine, Options, Outcome, Reason, Report, Stop, Store};

use super::ledger::Ledger;
use crate::anytime::Route;
use crate::lang::Error;
use crate::lang::literal::Move;

type Failure = search::Error<Error>;
type Solved = Report<Outcome<Vec<u64>, Move>>;

/// How far a search goes without the promises that are not proved. Tests lower these.
#[derive(Clone, Copy)]
pub(crate) struct Diligence {
    /// A search of up to so many states is small.
    pub(crate) small: u64,
    /// A space of up to so many numbered states is searched to its end, if memory allows.
    pub(crate) small_space: u64,
    /// Confirming may take this many times the states of the search that it confirms, or else a small search.
    pub(crate) confirming: u64,
}

impl Default for Diligence {
    fn default() -> Self {
        Self { small: 4_000_000, small_space: 1 << 28, confirming: 16 }
    }
}

/// One question about a model.
pub(crate) struct Planning<'a, 'm> {
    pub(crate) ledger: &'a mut Ledger<'m>,
    pub(crate) portfolio: Portfolio<'a>,
    pub(crate) diligence: Diligence,
    pub(crate) options: &'a Options,
    /// Hears of the solution of a trusting search, before that is confirmed.
    pub(crate) offer: &'a dyn Fn(&Route),
}

/// What the searches without doubtful promises have shown so far.
#[derive(Default)]
pub(crate) struct Known {
    lower_bound: u64,
    layers: Vec<u64>,
    states: u64,
}

impl Planning<'_, '_> {
    fn is_small_space(&self) -> bool {
        let numbering = self.ledger.rules.program.layout.numbering();
        numbering.is_some_and(|numbering| numbering.size() <= self.diligence.small_space)
    }

    /// The options of a trusting search, whose route is needed whole in order to be tested.
    pub(crate) fn trusting_options(&self) -> Options {
        self.options.clone().steps(true).count(false)
    }

    pub(crate) fn solve(&mut self) -> Result<Planned<Move>, Failure> {
        let (mut known, mut searched) = (Known::default(), 0);
        if self.ledger.needs_a_promise() {
            self.ledger.prove_all().map_err(Failure::Space)?;
        }
        while !self.ledger.needs_a_promise() {
            let (is_sure, may_prove_more) = (self.ledger.doubts().is_empty(), self.ledger.may_prove_more());
            // A step of a proof takes about as long as a state of a search.
            let most = self.diligence.small.min(if may_prove_more { self.ledger.steps } else { u64::MAX });
            let most_states = (!is_sure && (may_prove_more || !self.is_small_space())).then_some(most);
            if most_states.is_none_or(|most| most > searched) {
                let portfolio = Portfolio { most_states, ..self.portfolio };
                let mut planned = portfolio.solve(&self.ledger.sure(), None, self.options)?;
                planned.report.states += known.states;
                match planned.report.answer {
                    Outcome::Stopped(Stop {
                        reason: Reason::Promise | Reason::Memory, lower_bound, layers, ..
                    }) if !is_sure => {
                        (known, searched) = (Known { lower_bound, layers, states: planned.report.states }, most);
                    }
                    _ => return Ok(planned),
                }
            }
            let proving = self.ledger.next_steps().saturating_mul(STEP_WORK);
            if !may_prove_more || self.portfolio.pace.is_some_and(|pace| pace.keep_up(proving, 0, 0).is_err()) {
                break;
            }
            self.ledger.prove_more().map_err(Failure::Space)?;
        }
        let portfolio = Portfolio { is_doubtful: true, ..self.portfolio };
        let trusted = portfolio.solve(&self.ledger.trusting(), None, &self.trusting_options())?;
        self.confirm(trusted.report, known)
    }

    /// Turns the answer of a trusting search into one that rests on no promise.
    pub(crate) fn confirm(&self, trusted: Solved, known: Known) -> Result<Planned<Move>, Failure> {
        let Report { answer, engine, store, states, resumed_from, .. } = trusted;
        let best = match answer {
            Outcome::Found(best) => self.ledger.test_along(&best).map(|()| Some(best)).map_err(Failure::Space)?,
            Outcome::Unreachable | Outcome::Stopped(Stop { reason: Reason::MaxCost, .. }) => None,
            // Its lower bound rests on the promises, and its layers may.
            Outcome::Stopped(Stop { reason, .. }) => {
                let mut stop = Stop::new(reason, known.lower_bound);
                stop.layers = known.layers;
                let mut report = Report::new(Outcome::Stopped(stop), engine, store, known.states + states);
                report.resumed_from = resumed_from;
                return Ok(report.into());
            }
        };
        best.iter().for_each(self.offer);
        let (is_forced, trusted_cost) = (self.ledger.needs_a_promise(), best.as_ref().map(|best| best.cost));
        let most = self.diligence.small.max(states.saturating_mul(self.diligence.confirming));
        let portfolio = Portfolio { most_states: (!self.is_small_space()).then_some(most), ..self.portfolio };
        let options = self.options.clone().engine(if is_forced { Engine::Auto } else { self.options.engine });
        let mut planned = portfolio.solve(&self.ledger.sure(), best, &options.steps(true))?;

        let report = &mut planned.report;
        (report.states, report.resumed_from) = (report.states + known.states + states, resumed_from);
        if is_forced || store == Store::Disk {
            (report.engine, report.store) = (engine, store);
        }
        let solution = match &mut report.answer {
            // One that the trusting search has missed shows which promise is false.
            Outcome::Found(found) if Some(found.cost) != trusted_cost => {
                self.ledger.test_along(found).map(|()| Some(found)).map_err(Failure::Space)?
            }
            Outcome::Found(found) => Some(found),
            Outcome::Unreachable | Outcome::Stopped(Stop { reason: Reason::MaxCost, best: None, .. }) => None,
            Outcome::Stopped(stop) => {
                stop.reason = if stop.reason == Reason::Cancelled { Reason::Cancelled } else { Reason::Promise };
                (stop.lower_bound, stop.least_if) = (stop.lower_bound.max(known.lower_bound), self.ledger.doubts());
                stop.best.as_mut()
            }
        };
        if let Some(solution) = solution.filter(|_| self.options.no_steps) {
            solution.steps = Vec::new();
        }
        Ok(planned)
    }
}
