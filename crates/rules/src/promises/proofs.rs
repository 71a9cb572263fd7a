//! Proves what can be proved of a model's promises, on the operators of its task.

use fewest_planner::proofs::{self, Proof};
use fewest_planner::task::{self, NoTask, Task};
use fewest_search::Space;
use fewest_search::memory::List;

use super::alike;
use super::breach::{Breach, asymmetry, if_real, irreversible};
use crate::lang::Result;
use crate::lang::ir::Expr;
use crate::space::Rules;
use crate::{ground, symmetry};

/// The steps of a proof that is tried before a search: a few milliseconds at most.
pub(crate) const FIRST_STEPS: u64 = 40_000;

/// The steps of one that is tried only once, where a hundredth of a second does not matter.
pub(crate) const SINGLE_STEPS: u64 = 400_000;

/// What is known of a promise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing {
    /// The model does not make it, or it does not bear on the question.
    Unused,
    /// It is proved, or the caller trusts it.
    Sure,
    /// More steps might prove it.
    Open,
    /// It may be true of all the states that matter, but no proof here will show that.
    Doubtful,
}

impl Standing {
    pub(super) fn is_unproved(self) -> bool {
        matches!(self, Self::Open | Self::Doubtful)
    }

    fn of<T>(proof: Option<Proof<T>>) -> Self {
        match proof {
            Some(Proof::Holds) => Self::Sure,
            Some(Proof::Open) => Self::Open,
            Some(Proof::Fails(_)) | None => Self::Doubtful,
        }
    }
}

/// Runs a proof on what has been grounded. `None` if there is nothing that more steps would find.
fn upon<G, T>(
    grounded: Result<G, NoTask>,
    prove: impl FnOnce(G) -> Result<Option<Proof<T>>>,
) -> Result<Option<Proof<T>>> {
    match grounded {
        Ok(grounded) => prove(grounded),
        Err(NoTask::OutOfSteps) => Ok(Some(Proof::Open)),
        Err(NoTask::Never) => Ok(None),
        Err(NoTask::Stopped(reason)) => Err(reason.into()),
    }
}

/// A task that holds in every state that a search may meet, if it also begins in some `more` states.
fn task_from(rules: &Rules, avoids: &[Expr], more: &[u64], steps: u64) -> Result<Result<Task, NoTask>> {
    let ground = |starts| ground::task_avoiding(rules.program, avoids, starts, steps, &rules.limits).map_err(|it| it.0);
    // The image of a state need not be one that can be reached, nor have its bags in order.
    if rules.program.symmetries.is_some() {
        return Ok(ground(&[]));
    }
    let mut starts = List::adopt(rules.starts()?, &rules.limits.budget())?;
    starts.extend(more)?;
    Ok(ground(&starts).map(|mut task| {
        task::tighten(&mut task, &starts);
        task
    }))
}

/// It must hold around the goal state too, from which a search would go backward.
pub(super) fn reversible(rules: &Rules, steps: u64) -> Result<Standing> {
    let (apart, goal) = (rules.apart(), &rules.ends().unwrap_or_default());
    let refute = |state: &[u64]| if_real(&apart, state, |state| irreversible(&apart, state));
    let prove = |task| proofs::reversible(&task, (steps, &rules.limits), refute).map(Some);
    // Taking states away leaves the moves between the others as reversible as they were.
    upon(task_from(rules, &[], goal, steps)?, prove).map(Standing::of)
}

pub(super) fn estimate(rules: &Rules, steps: u64) -> Result<Standing> {
    let (Some(expr), means) = (&rules.program.estimate, (steps, &rules.limits)) else { return Ok(Standing::Unused) };
    let prove = |task| {
        let parts = ground::additive(rules.program, expr, &task, means);
        upon(parts, |parts| Ok(Some(proofs::consistent(&task, &parts, means)?)))
    };
    upon(task_from(rules, &rules.program.avoids, &[], steps)?, prove).map(Standing::of)
}

/// `None` if more steps would not settle it. The state of a breach need not be reachable.
pub(crate) fn symmetry<'m>(rules: &Rules<'m>, steps: u64) -> Result<Option<Proof<Breach<'m>>>> {
    let Some(symmetries) = &rules.program.symmetries else { return Ok(None) };
    if symmetries.moves.len() == 2 * rules.program.alike.len() && alike::is_proved(rules.program) {
        return Ok(Some(Proof::Holds));
    }
    let (Some((_, maps)), apart) = (symmetry::maps(symmetries, &rules.limits)?, rules.apart()) else { return Ok(None) };
    let refute = |state: &[u64]| if_real(&apart, state, |state| asymmetry(&apart, state));
    let prove = |task| proofs::symmetric(&task, &maps, (steps, &rules.limits), refute).map(Some);
    upon(task_from(rules, &rules.program.avoids, &[], steps)?, prove)
}

/// A symmetry that is false in some state is never used.
pub(super) fn of_symmetry(rules: &Rules, steps: u64) -> Result<Standing> {
    Ok(match symmetry(rules, steps)? {
        Some(Proof::Fails(_)) => Standing::Unused,
        proof => Standing::of(proof),
    })
}
