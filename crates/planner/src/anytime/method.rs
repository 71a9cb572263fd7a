//! What a race asks of a way to find solutions, and what they all share.

use std::sync::OnceLock;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::stride::{Brood, Stride};
use super::survey::Survey;
use super::terrain::{DEAD_END, Guide};
use crate::heuristics::Work;
use crate::task::Task;

/// The states from a start to a goal, end to end, and the cost of the moves between.
pub(crate) struct Path {
    pub(crate) cost: u64,
    pub(crate) states: List<u64>,
}

/// What is known of a question.
pub(super) struct Scene<'a> {
    pub(super) stride: Stride<'a>,
    pub(super) starts: &'a [u64],
    pub(super) survey: Survey,
    pub(super) guides: Vec<Box<dyn Guide + 'a>>,
    /// How often any of those has changed its ranks.
    pub(super) refinements: u32,
    /// Where its task is kept, once it has been grounded.
    pub(super) task: &'a OnceLock<Task>,
}

/// What an attempt may take, and what it is to find.
#[derive(Clone, Copy)]
pub(super) struct Brief<'b> {
    pub(super) work: Work,
    /// A solution is of no interest unless it costs less.
    pub(super) below: u64,
    pub(super) best: Option<&'b Path>,
    /// So many bytes may be kept after the attempt.
    pub(super) room: u64,
    /// Differs for each attempt.
    pub(super) seed: u64,
    pub(super) pool: &'b ThreadPool<'b>,
}

/// What an attempt has come to. It stands even if a limit then acts.
#[derive(Default)]
pub(super) struct Attempt<'a> {
    pub(super) path: Option<Path>,
    pub(super) work: Work,
    pub(super) states: u64,
    /// How many of those its guides have proved to be dead ends.
    pub(super) dead_ends: u64,
    /// Whether more work would find nothing more.
    pub(super) is_last: bool,
    /// The methods that it has made possible.
    pub(super) more: Vec<Box<dyn Method<'a> + 'a>>,
}

/// What a method is good for, which decides its share of the work.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It finds no solutions, but other methods.
    Preparing,
    /// It is the likeliest to find a first solution, and then leaves.
    Opening,
    /// It finds a first solution where others do not, but a long one.
    Rough,
    /// Its solutions get shorter with more work.
    Fine,
    /// The same, and where it applies at all it is likely to be the best.
    Special,
    /// It begins from the best solution.
    Shortening,
}

pub(super) trait Method<'a>: Send {
    fn role(&self) -> Role;

    /// How many times less work it deserves than others, until it has found a solution.
    fn doubt(&self) -> Work {
        1
    }

    /// Looks for a solution, with about the work of its brief. The next attempt usually has twice as much.
    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason>;
}

impl Scene<'_> {
    /// Lets a guide get better, with up to half the work of an attempt, and says what that has taken.
    pub(super) fn refine(&mut self, guide: usize, brief: Brief) -> Result<Work, Reason> {
        let refined = self.guides[guide].refine(brief.work / 2, brief.pool);
        self.refinements += u32::from(refined != Ok(0));
        refined
    }

    /// What a unit of a guide's ranks is worth: the cost of the sample's steps over how much they change the rank.
    pub(super) fn worth(&self, guide: &dyn Guide, pool: &ThreadPool) -> Result<(f64, Work), Reason> {
        let (sample, mut brood) = (&self.survey.sample[0], Brood::new(&pool.budget));
        let count = (sample.len() / self.stride.width).min(24);
        let states = &sample[..count * self.stride.width];
        self.stride.expand(states, &mut brood, pool)?;
        let (mut before, mut after) = (vec![0; count], List::filled(&pool.budget, 0, brood.len(), || Ok(()))?);
        guide.rank(states, None, &mut before)?;
        guide.rank(&brood.states, None, &mut after)?;
        let (mut cost, mut change) = (1.0, 1.0);
        for ((&origin, &after), &paid) in brood.origins.iter().zip(&*after).zip(&*brood.costs) {
            if before[origin as usize].max(after) < DEAD_END / 2 {
                (cost, change) = (cost + paid as f64, change + before[origin as usize].abs_diff(after) as f64);
            }
        }
        Ok((cost / change, brood.work + (count + brood.len()) as Work * guide.work()))
    }
}
