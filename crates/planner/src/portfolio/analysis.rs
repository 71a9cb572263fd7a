//! Grounds a question for its heuristics, with ever more steps: exactly if it can, and else in outline.

use std::sync::OnceLock;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::follower::Trouble;
use super::general::asked;
use crate::heuristics::{STEP_WORK, Work};
use crate::question::{Outline, Question};
use crate::sas::Sas;
use crate::task::{NoTask, Task};

/// Grounding is given up after so many steps.
const MOST_STEPS: u64 = 50_000_000;

/// An outline is sought once so many have not sufficed for the task.
const OUTLINED_FROM: u64 = 1_000_000;

/// What the heuristics of a question borrow.
#[derive(Default)]
pub(super) struct Analysis {
    pub(super) starts: OnceLock<List<u64>>,
    /// With its classical form, if memory has allowed.
    pub(super) task: OnceLock<(Task, Option<Sas>)>,
    pub(super) outline: OnceLock<Outline>,
}

/// How the tries at grounding have gone.
#[derive(Default)]
pub(super) struct Tries {
    /// The work of the last one that ran out of steps.
    pub(super) lost: Work,
    /// Whether more steps would not find the task, and the outline.
    has_no_task: bool,
    has_no_outline: bool,
}

impl Tries {
    /// Whether another try may find more than an analysis has.
    pub(super) fn is_open(&self, analysis: &Analysis) -> bool {
        analysis.task.get().is_none() && (!self.has_no_task || !self.has_no_outline && analysis.outline.get().is_none())
    }

    /// Tries for what an analysis lacks, with at most `work` for each. Returns the work that has been in vain.
    pub(super) fn ground<Q: Question>(
        &mut self,
        question: &Q,
        analysis: &Analysis,
        work: Work,
        pool: &ThreadPool,
    ) -> Result<Work, Trouble<Q>> {
        if analysis.starts.get().is_none() {
            let starts = asked(question, question.unreduced().as_ref().unwrap_or(question).starts())?;
            _ = analysis.starts.set(List::adopt(starts, &pool.budget)?);
        }
        let (starts, steps) = (analysis.starts.get().expect("they have been listed"), MOST_STEPS.min(work / STEP_WORK));
        let mut vain = 0;
        let mut is_final = |failure| match failure {
            NoTask::Stopped(reason) => Err(reason),
            NoTask::Never => Ok(true),
            NoTask::OutOfSteps => {
                (self.lost, vain) = (steps * STEP_WORK, vain + steps * STEP_WORK);
                Ok(steps == MOST_STEPS)
            }
        };
        if !self.has_no_task && analysis.task.get().is_none() {
            match question.ground(starts, steps) {
                Ok(task) => match Sas::of(&task, |_| &[], &pool.options.limits) {
                    Err(reason) if reason != Reason::Memory => return Err(reason.into()),
                    sas => drop(analysis.task.set((task, sas.ok()))),
                },
                Err(failure) => self.has_no_task = is_final(failure)?,
            }
        }
        let is_lacking = analysis.task.get().is_none() && analysis.outline.get().is_none() && !self.has_no_outline;
        if is_lacking && (self.has_no_task || steps >= OUTLINED_FROM) {
            match question.outline(starts, steps) {
                Ok(outline) => drop(analysis.outline.set(outline)),
                Err(failure) => self.has_no_outline = is_final(failure)?,
            }
        }
        Ok(vain)
    }
}
