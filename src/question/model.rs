//! The questions about a model.

use std::cmp::Reverse;

use fewest_rules::{self as rules, Backend, Model};
use fewest_search::{End, Limits, Report};

use crate::draw::{self, Picture, Subject};
use crate::report::{
    Answer, Bound, Check, Ending, Exploration, Illegal, ModelSearch, Move, Outcome, Replay, Search, State, Steps,
};
use crate::{Error, Options, moves_file};

/// Asks a model questions, from any number of threads. Native code is compiled once for all of them.
///
/// The crate's front page has an example.
#[derive(Clone, Debug)]
pub struct Solver {
    model: Model,
    backend: Backend,
}

impl Solver {
    /// A solver that runs the model's moves on `backend`.
    pub fn new(model: Model, backend: Backend) -> Self {
        Self { model, backend }
    }

    /// Finds the cheapest moves from any start to any goal.
    pub fn solve(&self, options: &Options, limits: &Limits) -> Result<Answer, Error> {
        let choices = options.for_model(limits).count(options.count);
        let choices = options.max_cost.into_iter().fold(choices, fewest_search::Options::max_cost);
        self.report(limits, |solver| {
            let report = solver.solve(&choices)?;
            let (search, weighted) = (Some(search_of(solver, &report)), self.model.is_weighted());
            Ok(Answer {
                search,
                weighted,
                ..Outcome::of(report.answer, State::Model, options.steps.then_some(Steps::of_model)).into()
            })
        })
    }

    /// Counts the states at each least number of moves from the starts, up to `depth` if one is given.
    pub fn explore(&self, depth: Option<u64>, options: &Options, limits: &Limits) -> Result<Exploration, Error> {
        self.report(limits, |solver| {
            let report = solver.explore(depth, &options.for_model(limits))?;
            let (search, explored) = (Some(search_of(solver, &report)), report.answer);
            let (ending, complete) = match explored.end {
                End::Complete => (Ending::Explored, true),
                End::Depth => (Ending::Explored, false),
                End::Stopped(reason) => (Ending::Stopped { reason }, false),
            };
            Ok(Exploration { ending, layers: explored.layers, complete, farthest: explored.farthest, search })
        })
    }

    /// Looks for faults and broken promises in about `most_states` states, or as many as fit the memory limit.
    pub fn check(&self, most_states: u64, options: &Options, limits: &Limits) -> Result<Check, Error> {
        let solver = rules::Solver::new(&self.model, self.backend, limits)?;
        let rules::Audit { promises, states, is_complete, counterexamples, .. } =
            solver.audit_with(most_states, &options.for_search(limits))?;
        Ok(Check {
            passed: counterexamples.is_empty(),
            promises,
            states,
            complete: is_complete,
            counterexamples,
            backend: solver.backend(),
        })
    }

    /// Plays the `text` of a file of moves, which messages call `name`: one move a line, or an [`Answer`] as it was
    /// written in text or JSON. Unless the file names its start, the start that suits the moves best is taken.
    pub fn replay(&self, name: &str, text: &str, limits: &Limits) -> Result<Replay, Error> {
        let limits = &limits.clone().shared();
        let script = moves_file::parse(name, text, &self.model, limits)?;
        let solver = rules::Solver::new(&self.model, Backend::Interpreter, limits)?;
        let (mut best, mut has_starts) = (None::<rules::Replay>, false);
        solver.each_start(|start| {
            has_starts = true;
            if script.start.as_ref().is_none_or(|named| *named == serde_json::json!(start)) {
                let replays = best.take().into_iter().chain([solver.replay(&start, &script.moves)?]);
                best = replays.min_by_key(|replay| (Reverse(replay.played), !replay.is_goal, replay.cost));
            }
            Ok(())
        })?;
        let rules::Replay { played, illegal, cost, state, is_goal, .. } = best.ok_or_else(|| match &script.start {
            Some(start) if has_starts => {
                Error::input(format!("{name}: {start} is no start of this model; does a parameter differ?"))
            }
            _ => Error::input("the model has no start state to play from"),
        })?;
        let illegal = illegal.map(|reason| {
            let (line, by) = (script.lines.get(played).copied(), script.moves[played].clone());
            Illegal { step: played + 1, file: name.into(), line, by, reason }
        });
        Ok(Replay {
            legal: illegal.is_none(),
            played,
            cost,
            goal: is_goal,
            has_goal: self.model.has_goal(),
            illegal,
            state,
        })
    }

    /// A picture of one of its answers, which must have its steps.
    pub fn draw(&self, answer: &Answer, limits: &Limits) -> Result<Picture, Error> {
        let solver = rules::Solver::new(&self.model, Backend::Interpreter, limits)?;
        // A picture passes over faults, and so would pass over a state that is not this model's.
        if let Some(State::Model(start)) = answer.solution().map(|solution| &solution.start) {
            solver.is_goal(start)?;
        }
        draw::of_answer(&solver, answer)
    }

    /// A picture of one of its explorations.
    pub fn draw_layers(&self, explored: &Exploration, limits: &Limits) -> Result<Picture, Error> {
        draw::of_exploration(&rules::Solver::new(&self.model, Backend::Interpreter, limits)?, explored)
    }

    /// Asks for a report that can also say that nothing is known.
    fn report<R: From<fewest_search::Reason>>(
        &self,
        limits: &Limits,
        ask: impl FnOnce(&rules::Solver) -> Result<R, rules::Error>,
    ) -> Result<R, Error> {
        let report = rules::Solver::new(&self.model, self.backend, limits).and_then(|solver| ask(&solver));
        report.or_else(|error| error.stopped().map(R::from).ok_or(Error::Model(error)))
    }
}

fn search_of<T>(solver: &rules::Solver, report: &Report<T>) -> Search {
    let bounded_by = solver.binding_domains().into_iter().map(|(name, domain)| Bound { variable: name.into(), domain });
    let model = ModelSearch { store: report.store, backend: solver.backend(), bounded_by: bounded_by.collect() };
    Search { model: Some(model), ..Search::of(report) }
}

impl Subject for rules::Solver<'_> {
    fn each_start(&self, visit: &mut dyn FnMut(State)) -> Result<(), Error> {
        let visit = |start| {
            visit(State::Model(start));
            Ok(())
        };
        Ok(self.each_start(visit)?)
    }

    fn each_move(&self, state: &State, visit: &mut dyn FnMut(Move, State, u64)) -> Result<(), Error> {
        let State::Model(state) = state else { return Err(Error::another_question()) };
        Ok(self.each_move(state, |by, to, cost| visit(Move::Model(by), State::Model(to), cost))?)
    }

    fn is_goal(&self, state: &State) -> bool {
        matches!(state, State::Model(state) if self.is_goal(state).unwrap_or(false))
    }
}
