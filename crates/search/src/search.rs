//! One search for a goal, which can be advanced and left. It begins again if its first store is outgrown.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::bae::Bae;
use crate::engine::best_first::BestFirst;
use crate::engine::breadth_first::BreadthFirst;
use crate::engine::ida::Ida;
use crate::engine::route::{Route, Step, Stepwise, label};
use crate::engine::routes::AllRoutes;
use crate::engine::{Graph, count};
use crate::plan::{Algorithm, Plan, choose_store};
use crate::run::{Run, RunError, RunResult, lock};
use crate::store::{DenseCosts, HashedCosts, InMemory, Kind};
use crate::{Error, Outcome, Reason, Refusal, Report, Solution, Space, State, Stop, Store};

/// What is known of a space of cells `C` once it is searched.
pub(crate) type Answer<C, S> = Report<Outcome<Vec<C>, <S as Space<C>>::Move>>;

/// How a search has ended, or else how far it has come.
type Advanced<C, S> = ControlFlow<Answer<C, S>, Milestone>;

type Running<'r, C, E> = Box<dyn Stepwise<C, RunError<E>> + 'r>;

/// How far a search has come. It depends neither on the threads nor on the store.
#[derive(Clone, Copy, Debug)]
pub struct Milestone {
    /// The states visited.
    pub states: u64,
    /// About how many the next step will visit, in a search by layers or passes.
    pub coming: u64,
    /// No solution costs less.
    pub bound: u64,
}

/// A search for a cheapest route.
pub struct Search<'r, C, S: Space<C>> {
    run: &'r Run<'r, C, S>,
    plan: Plan,
    /// From the first step to the last.
    engine: Option<Running<'r, C, S::Error>>,
    /// Once it has found a solution and counted: every move on a cheapest route.
    pub(crate) routes: Option<Graph<C>>,
}

impl<'r, C: State, S: Space<C>> Search<'r, C, S> {
    /// Chooses the algorithm and the store, and visits nothing yet.
    pub fn new(run: &'r Run<'r, C, S>) -> Result<Self, Error<S::Error>> {
        let plan = Algorithm::choose(run).and_then(|algorithm| choose_store(run, algorithm, run.options.count));
        Ok(Self { run, plan: plan.map_err(Error::Refused)?, engine: None, routes: None })
    }

    /// Takes a step, and says how far it has come, or else how it has ended. It may be left after any step.
    pub fn advance(&mut self) -> Result<Advanced<C, S>, Error<S::Error>> {
        let run = self.run;
        let ended = loop {
            match self.step() {
                Ok(Step::Paused(coming)) => {
                    let (states, bound) = (run.states.load(Relaxed), run.lower_bound.load(Relaxed));
                    return Ok(ControlFlow::Continue(Milestone { states, coming, bound }));
                }
                Ok(Step::Ended(None)) => break Ok(Outcome::Unreachable),
                Ok(Step::Ended(Some(route))) => break self.solution(route).map(Outcome::Found),
                Err(error) if self.change_store(&error) => {}
                Err(error) => break Err(error),
            }
        };
        match ended {
            Ok(outcome) => Ok(ControlFlow::Break(self.plan.report(outcome, run))),
            Err(RunError::Stopped(reason)) => Ok(ControlFlow::Break(self.stop(reason))),
            Err(RunError::Failed(error)) => Err(error),
        }
    }

    /// Up to `count` of the states that a best-first search has just expanded, end to end.
    pub fn sample(&self, count: usize) -> Vec<C> {
        self.engine.as_ref().map(|engine| engine.sample(count)).unwrap_or_default()
    }

    /// Goes on to the end.
    pub fn finish(&mut self) -> Result<Answer<C, S>, Error<S::Error>> {
        loop {
            if let ControlFlow::Break(answer) = self.advance()? {
                return Ok(answer);
            }
        }
    }

    /// Gives it up, frees its store, and says what it has proved.
    pub fn stop(&mut self, reason: Reason) -> Answer<C, S> {
        self.engine = None;
        let stop = Stop::new(reason, self.run.lower_bound.load(Relaxed));
        self.plan.report(Outcome::Stopped(Stop { layers: lock(&self.run.layers).take(), ..stop }), self.run)
    }

    /// The engine's store is freed as soon as it has ended, in any way.
    fn step(&mut self) -> RunResult<Step<C>, S::Error> {
        let mut engine = self.engine.take().map_or_else(|| self.begin(), Ok)?;
        let step = engine.step()?;
        self.engine = matches!(step, Step::Paused(_)).then_some(engine);
        Ok(step)
    }

    fn begin(&self) -> RunResult<Running<'r, C, S::Error>, S::Error> {
        let (run, choice, algorithm) = (self.run, self.plan.choice(&self.run.budget), self.plan.algorithm);
        let (width, estimated) = (run.width(), algorithm == Algorithm::AStar);
        Ok(match (algorithm, choice.kind) {
            (Algorithm::BreadthFirst | Algorithm::Bidirectional, _) => {
                let (starts, ends) = (run.starts()?, (algorithm == Algorithm::Bidirectional).then(|| run.ends()));
                Box::new(BreadthFirst::begin(run, InMemory::new(run, choice), &starts, ends.transpose()?.as_deref())?)
            }
            (Algorithm::Dijkstra | Algorithm::AStar, Kind::Hash) if run.options.count => {
                Box::new(AllRoutes::begin(run, estimated, None)?)
            }
            (Algorithm::Dijkstra | Algorithm::AStar, Kind::Hash) => {
                Box::new(BestFirst::begin(run, estimated, &choice.budget, |_| HashedCosts::new(width, &choice.budget))?)
            }
            (Algorithm::Dijkstra | Algorithm::AStar, Kind::Dense) => {
                let numbered = run.packing.zip(run.features.numbering.as_ref());
                let (packing, numbering) = numbered.ok_or(RunError::Failed(Error::Refused(Refusal::NotNumbered)))?;
                let store = |has_parents| DenseCosts::new(numbering, packing, width, has_parents, &choice.budget);
                Box::new(BestFirst::begin(run, estimated, &choice.budget, store)?)
            }
            (Algorithm::Bae, _) => Box::new(Bae::begin(run)?),
            (Algorithm::Ida, _) => Box::new(Ida::begin(run)?),
        })
    }

    /// Chooses another store, if one may get past an error.
    fn change_store(&mut self, error: &RunError<S::Error>) -> bool {
        let (run, plan) = (self.run, &mut self.plan);
        if plan.go_dense(error) {
            return true;
        }
        // Hashing may still do: it needs no true numbering, and a few states with huge costs take little of it.
        let is_few = run.states.load(Relaxed) < run.budget.free() / 64;
        let may_hash = matches!(error, RunError::Failed(Error::Contract(_)))
            || matches!(error, RunError::Stopped(Reason::Memory)) && is_few;
        let is_free = matches!((plan.store, run.options.store), (Kind::Dense, Store::Auto));
        let hashes = may_hash && is_free && matches!(plan.algorithm, Algorithm::Dijkstra | Algorithm::AStar);
        if hashes {
            plan.store = Kind::Hash;
        }
        hashes
    }

    fn solution(&mut self, mut route: Route<C>) -> RunResult<Solution<Vec<C>, S::Move>, S::Error> {
        let run = self.run;
        // Layers and arrays hold no moves, so a second search finds all the routes.
        if run.options.count && route.all.is_none() {
            let again = AllRoutes::begin(run, run.features.estimated, Some(route.cost))?.finish()?;
            route.all = again.and_then(|again| again.all);
        }
        let paths = route.all.as_ref().map(|all| count::sequences(run, all)).transpose()?;
        let solution = Solution { paths, ..label(run, route.cost, &route.states)? };
        self.routes = route.all;
        Ok(solution)
    }
}
