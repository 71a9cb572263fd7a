//! Asks the planner for a plan, and checks it on the task as it was written.

use std::fmt::Display;

use fewest_diagnostics::Error;
use fewest_diagnostics::diagnostic::{self, Result, grouped};
use fewest_planner::{Aim, Derive, GRACE, Instance, Planned, Pursuit, Rows, Tables};
use fewest_search::{self as search, Limits, Options, Outcome, Reason, Report, Solution, Stop};

use crate::ground::ground;
use crate::lifted::Lifted;
use crate::play::{Changes, Game, Step};
use crate::task::Task;
use crate::translate::translate;

/// What a longer plan changes is not kept: nobody reads so much.
const MOST_SHOWN: usize = 10_000;

/// A plan. It starts by adding the atoms that hold, of the predicates that actions change. Each step has its changes,
/// unless a limit has acted first, or there are more than 10,000 steps.
pub type Plan = Solution<Changes, Step>;

/// What has come of a search.
pub struct Solved {
    /// The answer.
    pub report: Report<Outcome<Changes, Step>>,
    /// The heuristics and the pruning that it rests on, in words.
    pub derived: Vec<String>,
}

/// A task that has been grounded, with what is wanted of it.
pub struct Solver<'a> {
    task: &'a Task,
    instance: Instance,
    /// The action and the objects of each ground operator.
    calls: Rows<u32>,
    unpriced: Option<(u64, String)>,
    /// What is wanted of a plan.
    pub aim: Aim,
    /// When heuristics are derived.
    pub derive: Derive,
    /// Where the tables of pieces are kept for other questions, if anywhere.
    pub tables: Option<&'a Tables>,
    /// A valid plan to begin from.
    pub given: Option<&'a [Step]>,
    /// Hears of each better plan, with the lower bound.
    pub listener: Option<&'a (dyn Fn(Plan, u64) + Sync)>,
}

fn refusal(cause: impl Display) -> diagnostic::Error {
    diagnostic::Error::plain(format!("that choice is refused: {cause}"))
}

fn explain(error: search::Error<Reason>) -> diagnostic::Error {
    match error {
        search::Error::Space(reason) => reason.into(),
        search::Error::Refused(cause) => refusal(cause),
        other => diagnostic::Error::plain(other.to_string()),
    }
}

impl<'a> Solver<'a> {
    /// Grounds a task.
    pub fn new(task: &'a Task, limits: &Limits) -> Result<Self, Error> {
        task.run(|lifted| {
            let strips = ground(lifted, limits)?;
            let (instance, (aim, derive, tables, given, listener)) =
                (translate(lifted, &strips, limits)?, Default::default());
            Ok(Self {
                task,
                instance,
                calls: strips.calls,
                unpriced: strips.unpriced,
                aim,
                derive,
                tables,
                given,
                listener,
            })
        })
    }

    /// What the task has been read as, in words.
    pub fn summary(&self) -> Vec<String> {
        let counted =
            |count: u64, noun: &str| format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" });
        let [variables, facts, operators] = self.instance.sizes().map(|count| count as u64);
        let sizes = format!(
            "a task of {}, {} and {}",
            counted(variables, "variable"),
            counted(facts, "value"),
            counted(operators, "operator")
        );
        let unpriced = self.unpriced.iter().map(|(count, function)| {
            format!(
                "{} as impossible, for a cost that has no value, such as {function}",
                counted(*count, "ground action")
            )
        });
        [sizes].into_iter().chain(unpriced).collect()
    }

    /// Finds a cheapest plan, or as cheap as the aim asks for.
    pub fn solve(&self, options: &Options) -> Result<Solved, Error> {
        let solve = |pursuit: Pursuit| self.instance.solve(pursuit, options).map(Ok::<_, std::convert::Infallible>);
        let Ok(solved) = self.pursue(options, solve)?;
        Ok(solved)
    }

    /// The same, going on in a folder once memory is outgrown. The inner error is the folder's or the hosts'.
    #[cfg(feature = "spill")]
    pub fn solve_spilling(
        &self,
        spill: &fewest_cluster::Spill,
        options: &Options,
    ) -> Result<Result<Solved, fewest_cluster::SpillError>, Error> {
        use fewest_cluster::{Error, Receipt, SpillError, Unsuited};
        if self.derive == Derive::Always {
            return Ok(Err(SpillError::Refused(Unsuited::Bounds)));
        } else if self.aim != Aim::Least {
            return Ok(Err(SpillError::Refused(Unsuited::Aim)));
        }
        let delivered = Receipt::default();
        let spill = spill.clone().or_receipt(&delivered);
        let solved = self.pursue(options, |pursuit| match self.instance.solve_spilling(pursuit, &spill, options) {
            Ok(planned) => Ok(Ok(planned)),
            Err(Error::Search(error)) => Err(error),
            Err(Error::Spill(error)) => Ok(Err(error)),
        })?;
        if solved.as_ref().is_ok_and(|solved| !matches!(solved.report.answer, Outcome::Stopped(_))) {
            delivered.confirm();
        }
        Ok(solved)
    }

    fn pursue<E>(
        &self,
        options: &Options,
        search: impl FnOnce(Pursuit) -> Result<Result<Planned<u32>, E>, search::Error<Reason>>,
    ) -> Result<Result<Solved, E>, Error> {
        self.task.run(|lifted| {
            let given = self.given.map(|steps| self.labels(lifted, steps, &options.limits)).transpose()?;
            let tell = |route: &Solution<Vec<u64>, u32>, bound| {
                if let Some(listener) = self.listener
                    && let Ok(plan) = self.plan(lifted, route, options)
                {
                    listener(plan, bound);
                }
            };
            let Self { aim, derive, tables, .. } = *self;
            let pursuit = Pursuit { aim, derive, tables, given: given.as_deref(), listener: Some(&tell) };
            let Planned { report, mut derived, .. } = match search(pursuit).map_err(explain)? {
                Ok(planned) => planned,
                Err(error) => return Ok(Err(error)),
            };
            let answer = match &report.answer {
                Outcome::Found(route) => Outcome::Found(self.plan(lifted, route, options)?),
                Outcome::Unreachable => Outcome::Unreachable,
                Outcome::Stopped(stop) => {
                    let mut own = Stop::new(stop.reason, stop.lower_bound);
                    own.best = stop.best.as_ref().map(|route| self.plan(lifted, route, options)).transpose()?;
                    Outcome::Stopped(own)
                }
            };
            derived.extend(self.instance.pruning());
            Ok(Ok(Solved { report: report.map(|_| answer), derived }))
        })
    }

    /// The numbers of the ground operators of a valid plan.
    fn labels(&self, lifted: &Lifted, steps: &[Step], limits: &Limits) -> Result<Vec<u32>> {
        let calls = Task::calls(lifted, steps)?;
        let mut labels = foldhash::HashMap::from_iter(calls.iter().map(|call| (&call[..], None)));
        for (label, call) in (0..).zip(self.calls.iter()) {
            (label % 4096 == 0).then(|| limits.check()).transpose()?;
            labels.entry(call).and_modify(|known| *known = Some(label));
        }
        Ok(calls.iter().filter_map(|call| labels[&call[..]]).collect())
    }

    /// The plan of a route. It is played as well, unless a limit has acted and that takes long.
    fn plan(&self, lifted: &Lifted, route: &Solution<Vec<u64>, u32>, options: &Options) -> Result<Plan> {
        let limits = &options.limits.clone().with_grace(GRACE);
        let (mut game, steps) = (Game::new(lifted, limits), route.steps.iter().map(|step| &self.calls[step.0]));
        let start = Changes { deleted: Vec::new(), added: game.state()? };
        let mut plan =
            Solution::new(route.cost, start, steps.map(|it| (Step::of(lifted, it), Changes::default())).collect());
        match (!options.no_steps).then(|| self.check(&mut game, route)) {
            Some(Ok(changes)) => plan.steps.iter_mut().zip(changes).for_each(|(step, changes)| step.1 = changes),
            Some(Err(error)) if error.stopped().is_none() => return Err(error),
            Some(Err(_)) | None => {}
        }
        Ok(plan)
    }

    /// Plays a route, and returns its changes. It fails unless that is a plan of its cost.
    fn check(&self, game: &mut Game, route: &Solution<Vec<u64>, u32>) -> Result<Vec<Changes>> {
        let wrong =
            |cause| diagnostic::Error::plain(format!("fewest has a fault: a plan that it found is not valid: {cause}"));
        let (mut cost, mut shown) = (0, Vec::new());
        for (label, _) in &route.steps {
            let (paid, changes) = game.step(&self.calls[*label])?.map_err(wrong)?;
            cost += u64::from(paid);
            shown.extend((route.steps.len() <= MOST_SHOWN).then_some(changes));
        }
        let cause = game.unmet()?.map(|part| format!("it leaves {part} unmet"));
        cause.or((cost != route.cost).then(|| format!("it costs {cost}"))).map_or(Ok(shown), |cause| Err(wrong(cause)))
    }
}
