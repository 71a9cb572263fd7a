//! Solves with an aim: the searches that promise nothing keep pace with the exact ones, and the best solution of any
//! outlives whatever stops them.

use fewest_planner::{Anytime, Arena, Incumbent, Pace, Planned, Portfolio};
use fewest_search::memory::List;
use fewest_search::parts::lock;
use fewest_search::{self as search, Engine, Options, Outcome, Reason, Report, Stop, Store};

use crate::Error;
use crate::anytime::{Landscape, Route, play};
use crate::lang;
use crate::lang::literal::Move;
use crate::promises::Planning;
use crate::solver::Solver;
use crate::state::State;

type Failure = search::Error<lang::Error>;
type Solved = Report<Outcome<State, Move>>;

impl Solver<'_> {
    /// Finds the cheapest moves from any start to any goal, or as cheap as its aim asks for. The solver's limits
    /// replace those of `options`.
    pub fn solve(&self, options: &Options) -> Result<Solved, Error> {
        let Ok(solved) = self.pursue(options, |planning| planning.solve().map(Ok::<_, std::convert::Infallible>))?;
        Ok(solved)
    }

    /// The same, with `exact` to run the exact searches. Those may have errors of their own.
    pub(crate) fn pursue<E>(
        &self,
        options: &Options,
        exact: impl FnOnce(&mut Planning) -> Result<Result<Planned<Move>, E>, Failure>,
    ) -> Result<Result<Solved, E>, Error> {
        self.need_a_goal()?;
        lock(&self.learnt).fault = None;
        let tell = |route: &Route, bound| {
            self.listener.iter().for_each(|listener| listener(route.clone().map_states(|it| self.state(it)), bound));
        };
        let play = |states: &[u64]| play(&self.rules, states);
        let incumbent = Incumbent::new(&play, options.max_cost, &tell);
        let planned = self.search(&incumbent.watched(options), |options| {
            let mut ledger = self.ledger_to_solve(options)?;
            let (arena, landscape) =
                (Arena::default(), Landscape::new(&self.rules, self.backend, ledger.canonical.clone()));
            let anytime = Anytime::new((&landscape, &incumbent), (self.aim, self.derive), &arena, options);
            let offer = |route: &Route| self.offer(route, &incumbent, &anytime);
            self.given.iter().for_each(|(route, _)| offer(route));
            let portfolio = Portfolio { pace: Some(&anytime), ..self.portfolio() };
            let mut planning =
                Planning { ledger: &mut ledger, portfolio, diligence: self.diligence, options, offer: &offer };
            let opened = anytime.keep_up(self.opening, 0, 0).map_err(|reason| Failure::Space(reason.into()));
            let mut planned = match opened.and_then(|()| exact(&mut planning)) {
                Ok(Ok(planned)) => planned,
                Ok(Err(error)) => return Ok(Err(error)),
                Err(failure) => self.salvage(failure, incumbent.has_one())?,
            };
            lock(&self.learnt).steps = ledger.steps;
            if let Outcome::Stopped(stop) = &mut planned.report.answer {
                anytime.go_on_after(stop);
            }
            planned.report.states += anytime.states();
            Ok(Ok(planned))
        })?;
        let concluded = planned.map(|Planned { report, derived, work }| {
            let report = report.map(|outcome| incumbent.conclude(outcome, self.aim, options.no_steps));
            self.answer(Planned { report, derived, work })
        });
        concluded.map_or_else(|error| Ok(Err(error)), |solved| solved.map(Ok))
    }

    /// Has the searches begin from a solution that has been played, if memory allows.
    fn offer(&self, route: &Route, incumbent: &Incumbent<Move>, anytime: &Anytime) {
        let mut states = List::new(&self.rules.limits.budget());
        let mut words = std::iter::once(&route.start).chain(route.steps.iter().map(|step| &step.1));
        let is_listed = words.try_for_each(|words| states.extend(words)).is_ok();
        if incumbent.keep(route.clone(), self.rules.limits.budget().lease()) && is_listed {
            anytime.offer(route.cost, states);
        }
    }

    /// A fault, or a limit that has acted outside a search, as a stop, if there is a solution to save.
    fn salvage(&self, failure: Failure, has_solution: bool) -> Result<Planned<Move>, Failure> {
        if !has_solution || matches!(failure, Failure::Refused(_)) {
            return Err(failure);
        }
        let error = self.explain(failure);
        let stop = Stop::new(error.stopped().unwrap_or(Reason::Fault), 0);
        lock(&self.learnt).fault = Some(error).filter(|_| stop.reason == Reason::Fault);
        let engine = if self.model.is_weighted() { Engine::Dijkstra } else { Engine::BreadthFirst };
        Ok(Report::new(Outcome::Stopped(stop), engine, Store::Hash, 0).into())
    }
}
