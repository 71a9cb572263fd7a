//! The questions about a model.

use fewest_rules::{self as rules, Aim, Backend, Model};
use fewest_search::{self as search, End, Limits, Reason, Stop, Store};

use super::spilling;
use crate::draw::{self, Picture, Subject};
use crate::report::{
    Answer, Bound, Check, Ending, Exploration, ModelSearch, Move, Only, Outcome, Replay, Rows, Search, Solution,
    Solutions, State, Steps, Table, Tabling, Tally, Totals,
};
use crate::{Error, Options, moves_file};

/// What a step of a solution is taken to hold.
const STEP_BYTES: usize = 192;

/// Asks a model questions, from any number of threads. Native code is compiled once for all of them.
///
/// The crate's front page has an example.
#[derive(Clone, Debug)]
pub struct Solver {
    model: Model,
    backend: Backend,
    /// Stands in for the model's own starts.
    start: Option<rules::State>,
}

impl Solver {
    /// A solver that runs the model's moves on `backend`.
    pub fn new(model: Model, backend: Backend) -> Self {
        #[cfg(feature = "spill")]
        let model = crate::gallery::as_journals_know_it(model);
        Self { model, backend, start: None }
    }

    /// The same from a state that can be reached.
    pub(crate) fn starting_at(&self, start: rules::State) -> Self {
        Self { start: Some(start), ..self.clone() }
    }

    pub(crate) fn on<'m>(&'m self, backend: Backend, limits: &Limits) -> Result<rules::Solver<'m>, Error> {
        let solver = rules::Solver::new(&self.model, backend, limits)?;
        Ok(if let Some(start) = &self.start { solver.starting_at(start)? } else { solver })
    }

    /// Finds the cheapest moves from any start to any goal, or as cheap as [`Options::aim`] asks for.
    pub fn solve(&self, options: &Options, limits: &Limits) -> Result<Answer, Error> {
        let limits = &options.for_aim(limits);
        let mut choices = options.for_model(limits);
        choices.max_cost = options.max_cost;
        self.report(limits, |solver| {
            let solver = &self.prepare(solver, options, limits)?;
            let report = spilling::solve(solver, options, &choices)?;
            let (search, store) = (Search::of(&report), report.store);
            let mut answer = answer_of(report.answer, options.steps, self.model.is_weighted(), limits);
            if let Outcome::Stopped { reason, best, .. } = &mut answer.outcome {
                let is_hard = matches!(reason, Reason::Timeout | Reason::Memory | Reason::Cancelled | Reason::Aim);
                answer.obstacle = (is_hard && options.aim != Aim::Any).then(|| solver.obstacle());
                if let Some((best, fault)) = best.as_mut().zip(solver.fault()) {
                    best.fault = Some(fault.into());
                    return Ok(answer);
                }
            }
            // The solution is complete before counting begins, so that a stop there leaves it whole.
            if let Outcome::Found(solution) = &mut answer.outcome {
                match add_routes(solver, solution, (options, &choices), limits) {
                    Ok(solutions) => answer.solutions = solutions,
                    Err(Error::Stopped(reason)) => answer.outcome = answer.outcome.then_stopped(reason),
                    Err(fault) => {
                        solution.fault = Some(fault);
                        answer.outcome = answer.outcome.then_stopped(Reason::Fault);
                    }
                }
            }
            Ok(Answer { search: Some(self.with_model(search, store, solver, Some(solver.derived()))), ..answer })
        })
    }

    /// Gives a solver the options that are not those of a search.
    fn prepare<'m>(
        &self,
        solver: rules::Solver<'m>,
        options: &Options,
        limits: &Limits,
    ) -> Result<rules::Solver<'m>, Error> {
        let mut solver = solver.aim(options.aim).derive(options.derive, options.tables.clone()).trust(options.trust);
        if let Some(file) = &options.improve {
            let route = moves_file::solution(file, &self.model, &solver, limits)?;
            solver = solver.improving(&route.start, &route.moves)?;
        }
        let Some(listener) = options.on_best.clone() else { return Ok(solver) };
        let (has_steps, weighted, limits) = (options.steps, self.model.is_weighted(), limits.clone());
        Ok(solver.on_best(move |best, lower_bound| {
            let mut stop = Stop::new(Reason::Cancelled, lower_bound);
            stop.best = Some(best);
            listener(answer_of(search::Outcome::Stopped(stop), has_steps, weighted, &limits));
        }))
    }

    /// Tables every state that can be reached, going on past goals, with its least costs from a start and to a goal.
    ///
    /// ```
    /// use fewest::{Backend, Solver, gallery};
    ///
    /// let (options, limits) = Default::default();
    /// let solver = Solver::new(gallery::find("pancake")?.load(&[("n", "4")], &limits)?, Backend::Auto);
    /// let totals = solver.states(None, &options, &limits)?.totals.unwrap();
    /// assert_eq!((totals.states, totals.dead, totals.hardest), (24, 0, Some(4)));
    /// # Ok::<(), fewest::Error>(())
    /// ```
    pub fn states(&self, only: Option<Only>, options: &Options, limits: &Limits) -> Result<Table, Error> {
        self.report(limits, |solver| {
            let solver = solver.trust(options.trust);
            let (options, is_whole) = (options.for_model(limits), only != Some(Only::Best));
            let table = match only {
                Some(Only::Best) => solver.best_states(&options),
                Some(Only::Starts) => solver.ranked_starts(&options),
                _ => solver.table(&options),
            }?;
            let to_goals = || table.costs().map(|costs| costs.to_goal);
            let (states, dead) = (table.costs().len() as u64, to_goals().filter(Option::is_none).count() as u64);
            let hardest = match only {
                Some(Only::Starts) => table.ranking().next().and_then(|(costs, _)| costs.to_goal),
                _ => to_goals().max().flatten(),
            };
            Ok(Table {
                ending: Tabling::Tabled,
                rows: Some(Rows { table: table.into(), only, hardest }),
                totals: is_whole.then_some(Totals { states, dead, hardest }),
                bounded_by: bounds(&solver),
                read: self.model.read().to_vec(),
                weighted: self.model.is_weighted(),
                has_goal: self.model.has_goal(),
            })
        })
    }

    /// Counts the states at each least number of moves from the starts, up to `depth` if one is given.
    pub fn explore(&self, depth: Option<u64>, options: &Options, limits: &Limits) -> Result<Exploration, Error> {
        self.report(limits, |solver| {
            let mut choices = options.for_model(limits);
            choices.on_layer.clone_from(&options.on_layer);
            let report = spilling::explore(&solver, depth, options, &choices)?;
            let (search, explored) =
                (Some(self.with_model(Search::of(&report), report.store, &solver, None)), report.answer);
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
        let solver = self.on(self.backend, limits)?;
        let rules::Audit { promises, states, is_complete, counterexamples, .. } =
            solver.audit_with(most_states, &options.for_search(limits))?;
        let mut is_first = true;
        solver.each_start(|start| if std::mem::take(&mut is_first) { start.show(limits).map(drop) } else { Ok(()) })?;
        Ok(Check {
            passed: counterexamples.is_empty(),
            promises,
            states,
            complete: is_complete,
            counterexamples,
            backend: solver.backend(),
        })
    }

    /// Plays the `text` of a file of moves, which messages call `name`: moves by name or as they spell themselves, or
    /// an [`Answer`] as it was written in text, briefly or in JSON. Unless the file names its start, the start that
    /// suits the moves best is taken.
    pub fn replay(&self, name: &str, text: &str, limits: &Limits) -> Result<Replay, Error> {
        let limits = &limits.clone().shared();
        moves_file::replay(name, text, &self.model, &self.on(Backend::Interpreter, limits)?, limits)
    }

    /// A picture of one of its answers, which must have its steps.
    pub fn draw(&self, answer: &Answer, limits: &Limits) -> Result<Picture, Error> {
        let limits = &answer.outcome.limits_to_finish(limits);
        let drawn = self.drawn(limits)?;
        // A picture passes over faults, and so would pass over a state that is not this model's.
        if let Some(State::Model(start)) = answer.outcome.moves().map(|solution| &solution.start) {
            drawn.solver.is_goal(start)?;
        }
        draw::of_answer(&drawn, answer)
    }

    /// A picture of one of its explorations.
    pub fn draw_layers(&self, explored: &Exploration, limits: &Limits) -> Result<Picture, Error> {
        draw::of_exploration(&self.drawn(limits)?, explored)
    }

    /// A picture of the first rows of one of its tables.
    pub fn draw_states(&self, table: &Table, limits: &Limits) -> Result<Picture, Error> {
        draw::of_table(&self.drawn(limits)?, table, limits)
    }

    fn with_model(&self, search: Search, store: Store, solver: &rules::Solver, derived: Option<Vec<String>>) -> Search {
        let (backend, bounded_by, read) = (solver.backend(), bounds(solver), self.model.read().to_vec());
        Search { model: Some(ModelSearch { store, backend, bounded_by, derived, read }), ..search }
    }

    fn drawn<'m>(&'m self, limits: &'m Limits) -> Result<Drawn<'m>, Error> {
        Ok(Drawn { solver: self.on(Backend::Interpreter, limits)?, limits })
    }

    /// Asks for a report that can also say that nothing is known.
    fn report<R: From<Reason>>(
        &self,
        limits: &Limits,
        ask: impl FnOnce(rules::Solver) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match self.on(self.backend, limits).and_then(ask) {
            Err(Error::Stopped(reason)) => Ok(reason.into()),
            report => report,
        }
    }
}

/// An answer whose states are shown, even if a limit has just acted.
fn answer_of(
    outcome: search::Outcome<rules::State, rules::Move>,
    has_steps: bool,
    weighted: bool,
    limits: &Limits,
) -> Answer {
    let mut outcome = Outcome::of(outcome, State::Model, has_steps.then_some(Steps::of_model));
    let limits = &outcome.limits_to_finish(limits);
    if let Some(solution) = outcome.moves_mut() {
        solution.show(limits);
    }
    Answer { weighted, ..outcome.into() }
}

/// Counts the routes that are as cheap as a solution, or within the slack, and returns them, as far as the options ask
/// for either. The solution goes on taking memory meanwhile.
fn add_routes(
    solver: &rules::Solver,
    solution: &mut Solution,
    (options, choices): (&Options, &search::Options),
    limits: &Limits,
) -> Result<Option<Solutions>, Error> {
    if !options.count && options.all.is_none() {
        return Ok(None);
    }
    let mut lease = limits.budget().lease();
    lease.grow(STEP_BYTES * solution.steps.as_ref().map_or(0, Steps::len))?;
    let routes = match (options.slack, options.all) {
        (Some(slack), _) => {
            let ceiling = solution.cost.saturating_add(slack).min(options.max_cost.unwrap_or(u64::MAX));
            Some(solver.routes_within(ceiling, choices)?)
        }
        (None, Some(_)) => solver.routes(solution.cost, choices)?,
        (None, None) => {
            solution.paths = solver.count(solution.cost, choices)?;
            None
        }
    };
    let Some(routes) = routes else { return Ok(None) };
    let tallies = |counts: Vec<_>| counts.into_iter().map(|(cost, paths)| Tally { cost, paths }).collect();
    (solution.paths, solution.paths_by_cost) = (Some(routes.paths().clone()), routes.paths_by_cost().map(tallies));
    Ok(options.all.map(|most| Solutions { routes: routes.into(), most }))
}

fn bounds(solver: &rules::Solver) -> Vec<Bound> {
    let bound =
        |(name, domain): (&str, String)| Bound { variable: name.into(), domain, example: solver.dropped_move(name) };
    solver.binding_domains().into_iter().map(bound).collect()
}

struct Drawn<'m> {
    solver: rules::Solver<'m>,
    limits: &'m Limits,
}

impl Subject for Drawn<'_> {
    fn each_start(&self, visit: &mut dyn FnMut(State)) -> Result<(), Error> {
        let visit = |start| {
            visit(State::Model(start));
            Ok(())
        };
        Ok(self.solver.each_start(visit)?)
    }

    fn each_move(&self, state: &State, visit: &mut dyn FnMut(Move, State, u64)) -> Result<(), Error> {
        let State::Model(state) = state else { return Err(Error::another_question()) };
        Ok(self.solver.each_move(state, |by, to, cost| visit(Move::Model(by), State::Model(to), cost))?)
    }

    fn is_goal(&self, state: &State) -> bool {
        matches!(state, State::Model(state) if self.solver.is_goal(state).unwrap_or(false))
    }

    fn show(&self, state: &State) -> Option<Vec<String>> {
        state.show(self.limits).ok().flatten()
    }

    fn spell(&self, by: &Move, from: &State) -> String {
        by.spelt(Some(from), self.limits)
    }
}
