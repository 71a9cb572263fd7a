//! The outline of a model that has no exact task: operators for heuristics alone.
//!
//! Each move is split as for a task. If it has too many paths, the parts of it that have made most of them are blurred,
//! and it is split again. Guards go first, since without them a move still has its effects.

use fewest_planner::sas::Sas;
use fewest_planner::task::{Condition, NoTask, Operator, Task, Variables};
use fewest_search::Limits;
use fewest_search::memory::Lease;

use super::path::Site;
use super::variables::variables;
use super::{ENTRY_BYTES, Halt, MOST_PATHS, Result, Splitter, UNSUPPORTED};
use crate::lang::budget::with_stack;
use crate::lang::ir::Program;

/// The steps that the first try at a move may take. Each later try has so many times as many, up to the third.
const TRY_STEPS: [u64; 3] = [500_000, 4, 16_000_000];

/// A part is blurred if it has made at least this share of the paths that the worst has.
const BLAMED_SHARE: u64 = 4;

/// The paths of one move, or of the goal.
#[derive(Default)]
struct Paths {
    operators: Vec<(Operator, Vec<usize>)>,
    goals: Vec<Condition>,
}

struct Outliner<'a> {
    program: &'a Program,
    variables: &'a Variables,
    limits: &'a Limits,
    /// The steps that are left, and those of a first try.
    steps: u64,
    first_steps: u64,
    lease: Lease,
}

impl Outliner<'_> {
    /// Follows all paths, unless they are too many.
    fn follow(&mut self, splitter: &mut Splitter, rule: Option<usize>) -> Result<Option<Paths>> {
        let (mut paths, mut has_more) = (Paths::default(), true);
        while has_more {
            let followed = splitter.begin().and_then(|()| match rule {
                Some(rule) => splitter.attempt(rule).map(|operator| {
                    let (Operator { precondition, effect, extras, .. }, unknown) = paths.operators.push_mut(operator);
                    precondition.0.len() + 4 * effect.len() + 32 * extras.len() + unknown.len()
                }),
                None => splitter.goal().map(|()| paths.goals.push_mut(splitter.path.condition()).0.len()),
            });
            match followed {
                Ok(entries) => self.lease.grow(ENTRY_BYTES * (entries + 3))?,
                Err(Halt::GiveUp(NoTask::OutOfSteps)) => return Ok(None),
                Err(halt @ Halt::GiveUp(_)) => return Err(halt),
                Err(Halt::Nothing | Halt::Fault | Halt::Outside(_)) => {}
            }
            if paths.operators.len() + paths.goals.len() > MOST_PATHS {
                return Ok(None);
            }
            has_more = splitter.path.turn();
        }
        Ok(Some(paths))
    }

    fn paths(&mut self, rule: Option<usize>) -> Result<Paths> {
        let (program, variables, limits, kept) = (self.program, self.variables, self.limits, self.lease.bytes());
        let (mut blurred, mut allowed) = (Vec::<Site>::new(), self.first_steps);
        loop {
            let fresh = Splitter::new(program, variables, allowed.min(self.steps), limits);
            let mut splitter = Splitter { avoids: &program.avoids, blurred: Some(&blurred), ..fresh };
            let (paths, spent, forks) = (self.follow(&mut splitter, rule)?, splitter.path.steps, splitter.path.forks);
            self.steps = self.steps.checked_sub(spent).ok_or(Halt::GiveUp(NoTask::OutOfSteps))?;
            let worst = match (paths, forks.iter().map(|fork| fork.1).max()) {
                (Some(paths), _) => return Ok(paths),
                (None, None) if allowed >= TRY_STEPS[2] => return Err(UNSUPPORTED),
                (None, worst) => worst.unwrap_or(0),
            };
            let blamed = forks.iter().filter(|fork| fork.1 >= worst / BLAMED_SHARE).map(|fork| fork.0);
            let (guards, others): (Vec<_>, _) = blamed.partition(|site| matches!(site, Site::Guard(_)));
            blurred.extend(if guards.is_empty() { others } else { guards });
            allowed = (allowed * TRY_STEPS[1]).min(TRY_STEPS[2]);
            self.lease.resize(kept)?;
        }
    }
}

/// The outline of a program, if that takes at most `steps` to find.
pub(crate) fn outline(program: &Program, steps: u64, limits: &Limits) -> std::result::Result<Sas, NoTask> {
    outline_from(program, [steps, TRY_STEPS[0]], limits)
}

/// The same with the steps of a first try, which tests lower.
pub(crate) fn outline_from(
    program: &Program,
    [steps, first_steps]: [u64; 2],
    limits: &Limits,
) -> std::result::Result<Sas, NoTask> {
    let variables = variables(&program.layout, &[], false).filter(|it| !it.all.is_empty()).ok_or(NoTask::Never)?;
    let mut outliner =
        Outliner { program, variables: &variables, limits, steps, first_steps, lease: limits.budget().lease() };
    let mut all = Paths::default();
    // A goal that says nothing is soon seen, and then the moves are of no use.
    for rule in [None].into_iter().chain((0..program.moves.len()).map(Some)) {
        let Paths { operators, goals } = with_stack(2 * program.depth, || outliner.paths(rule)).map_err(Halt::cause)?;
        if goals.iter().any(|goal| goal.0.is_empty()) || all.operators.len() > 4 * MOST_PATHS {
            return Err(NoTask::Never);
        }
        all.operators.extend(operators);
        all.goals.extend(goals);
    }
    let ((operators, unknown), lease): ((_, Vec<_>), _) = (all.operators.into_iter().unzip(), outliner.lease);
    let task = Task { variables, operators, goals: all.goals, mishaps: Vec::new(), lease };
    Sas::of(&task, |place| &unknown[place], limits).map_err(NoTask::Stopped)
}
