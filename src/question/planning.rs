//! The questions about a task in PDDL.

use fewest_pddl::{self as pddl, Changes, Task};
use fewest_search::{self as search, Limits, Reason, Stop};

use super::spilling;
use crate::report::{Answer, IllegalStep, Move, Outcome, Search, State, Steps, TaskSearch, Validation};
use crate::{Error, MovesFile, Options, moves_file, options, text};

/// Asks questions about a classical planning task, from any number of threads.
///
/// ```
/// use fewest::Planner;
///
/// let domain = "(define (domain lamps) (:predicates (lit ?lamp))
///                 (:action light :parameters (?lamp) :precondition (not (lit ?lamp)) :effect (lit ?lamp)))";
/// let problem = "(define (problem hall) (:domain lamps) (:objects a b) (:init (lit a))
///                  (:goal (forall (?lamp) (lit ?lamp))))";
/// let (options, limits) = Default::default();
/// let planner = Planner::load(("lamps.pddl", domain), ("hall.pddl", problem), &limits)?;
/// assert_eq!(planner.solve(&options, &limits)?.solution().unwrap().cost, 1);
/// assert!(planner.replay("mine.plan", "(light b)", &limits)?.goal);
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    task: Task,
}

impl Planner {
    /// Reads a domain and a problem in PDDL, each given by the name that messages call it and its text.
    pub fn load(domain: (&str, &str), problem: (&str, &str), limits: &Limits) -> Result<Self, Error> {
        Ok(Self { task: Task::load(domain, problem, limits)? })
    }

    /// Grounds the task, and finds a cheapest plan, or as cheap as [`Options::aim`] asks for. The text of the answer is
    /// a plan file.
    pub fn solve(&self, options: &Options, limits: &Limits) -> Result<Answer, Error> {
        match self.search(options, &options.for_aim(limits)) {
            Err(Error::Stopped(reason)) => Ok(Answer::of_plan(reason)),
            answer => answer,
        }
    }

    fn search(&self, options: &Options, limits: &Limits) -> Result<Answer, Error> {
        let given = options.improve.as_ref().map(|file| self.solution(file, limits)).transpose()?;
        let tell = |best, lower_bound| {
            let mut stop = Stop::new(Reason::Cancelled, lower_bound);
            stop.best = Some(best);
            if let Some(hear) = &options.on_best {
                hear(self.answer(search::Outcome::Stopped(stop), options));
            }
        };
        let mut solver = pddl::Solver::new(&self.task, limits)?;
        (solver.aim, solver.derive, solver.tables) = (options.aim, options.derive, options.tables.as_ref());
        solver.given = given.as_deref();
        if options.on_best.is_some() {
            solver.listener = Some(&tell);
        }
        // A plan is always played before it is given, and that needs its steps.
        let mut choices = options.for_search(limits).steps(true);
        choices.max_cost = options.max_cost;
        let pddl::Solved { report, derived } = spilling::plan(&solver, options, &choices)?;
        let task = Some(TaskSearch { store: report.store, derived, read: solver.summary() });
        let search = Some(Search { task, ..Search::of(&report) });
        Ok(Answer { search, ..self.answer(report.answer, options) })
    }

    fn answer(&self, outcome: search::Outcome<Changes, pddl::Step>, options: &Options) -> Answer {
        let outcome = Outcome::of(outcome, |start| State::Atoms(start.added), options.steps.then_some(Steps::of_plan));
        Answer { weighted: self.task.has_costs(), ..Answer::of_plan(outcome) }
    }

    /// Validates the `text` of a plan, which messages call `name`: any planner's file, or an [`Answer`] in JSON.
    pub fn replay(&self, name: &str, text: &str, limits: &Limits) -> Result<Validation, Error> {
        self.play(name, text, &limits.clone().shared()).map(|played| played.0)
    }

    fn play(&self, name: &str, text: &str, limits: &Limits) -> Result<(Validation, Vec<pddl::Step>), Error> {
        let limits = &options::for_reading(limits);
        let (steps, lines): (Vec<_>, Vec<_>) = match text.trim_start().starts_with('{') {
            true => (moves_file::plan_in_json(name, text, limits)?, Vec::new()),
            false => self.task.read_plan(name, text, limits)?.into_iter().map(|it| (it.step, it.line)).unzip(),
        };
        let pddl::Replay { played, cost, illegal, unmet, state } = self.task.replay(&steps, limits)?;
        let illegal = illegal.map(|reason| {
            let (line, by) = (lines.get(played).copied(), Move::Action(steps[played].clone()));
            IllegalStep { step: played + 1, file: name.into(), line, by, reason }
        });
        let (legal, state) = (illegal.is_none(), State::Atoms(state));
        Ok((Validation { legal, played, cost, goal: legal && unmet.is_none(), unmet, illegal, state }, steps))
    }

    /// The steps of a file that must be a plan. If it is none, the error says what [`Self::replay`] would.
    fn solution(&self, file: &MovesFile, limits: &Limits) -> Result<Vec<pddl::Step>, Error> {
        let (validation, steps) = self.play(&file.name, &file.text, limits)?;
        let (headline, line) = (text::replay::verdict(&validation), validation.illegal.as_ref().and_then(|it| it.line));
        let message = match validation.illegal {
            _ if validation.goal => return Ok(steps),
            Some(IllegalStep { reason, line: Some(_), .. }) => format!("{headline}: {reason}"),
            Some(IllegalStep { reason, line: None, .. }) => format!("{}: {headline}: {reason}", file.name),
            None => format!("{}: {headline}, so there is no plan to improve", file.name),
        };
        Err(Error::Input { message, line })
    }
}
