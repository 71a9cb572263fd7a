//! The list of the methods, and of what each needs first.

use std::rc::Rc;

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::beam::{Beam, Taste};
use super::greedy::Greedy;
use super::groups::{GroupPuzzle, Phases, ShortWords};
use super::guides::{self, Derived, RelaxedPlan};
use super::method::{Attempt, Brief, Method, Role, Scene};
use super::neighbourhood::Neighbourhood;
use super::terrain::Guide;
use crate::heuristics::{Permutations, STEP_WORK, Work};
use crate::task::{NoTask, Task};

/// Grounding is given up after so many steps.
const MOST_STEPS: u64 = 20_000_000;

/// What making a guide takes, such as by compiling it.
const GUIDE_WORK: Work = 2_000_000;

type Methods<'a> = Vec<Box<dyn Method<'a> + 'a>>;

/// Those that need only a survey, and the work of making their guides.
pub(super) fn first<'a>(scene: &mut Scene<'a>, pool: &ThreadPool) -> Result<(Methods<'a>, Work), Reason> {
    let (survey, width) = (&scene.survey, scene.stride.width);
    let (terrain, sample) = (scene.stride.terrain, [&survey.sample[0][..], &survey.sample[1]].concat());
    let mut guides = terrain.hints(&sample)?;
    guides.extend(guides::gaps(survey, width, pool)?.map(|guide| guide as _));
    guides.extend(guides::distances(survey, width, pool)?.into_iter().map(|guide| guide as _));
    guides.extend(guides::smoothest(terrain.distances(&sample)?, &sample, width)?);
    let work = GUIDE_WORK * guides.len() as Work;
    let mut methods: Methods = vec![Box::new(Neighbourhood), Box::new(Grounding)];
    methods.extend(guides.into_iter().flat_map(|guide| guided(scene, guide)));
    Ok((methods, work))
}

/// The searches that follow a guide.
fn guided<'a>(scene: &mut Scene<'a>, guide: Box<dyn Guide + 'a>) -> Methods<'a> {
    let place = scene.guides.len();
    scene.guides.push(guide);
    let beam = |greed, mobility| Box::new(Beam::new(place, Taste { greed, mobility })) as _;
    let mut methods: Methods = vec![beam(1.0, 0.0), Box::new(Greedy { guide: place })];
    methods.extend((!scene.stride.is_uniform()).then(|| beam(6.0, 0.0)));
    methods.extend((scene.stride.is_uniform() && scene.survey.may_jam).then(|| beam(1.0, 4.0)));
    methods
}

/// Finds the task, and with it more guides.
struct Grounding;

impl<'a> Method<'a> for Grounding {
    fn role(&self) -> Role {
        Role::Preparing
    }

    fn name(&self) -> String {
        "grounding".into()
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let (steps, used) = (MOST_STEPS.min(brief.work / STEP_WORK), brief.pool.budget.used());
        if scene.task.get().is_none() {
            attempt.work = brief.work;
            match scene.stride.terrain.ground(scene.starts, steps) {
                Ok(task) if brief.pool.budget.used().saturating_sub(used) <= scene.room => drop(scene.task.set(task)),
                Err(NoTask::OutOfSteps) if steps < MOST_STEPS => return Ok(()),
                Err(NoTask::Stopped(reason)) => return Err(reason),
                Ok(_) | Err(NoTask::OutOfSteps | NoTask::Never) => {}
            }
        }
        attempt.is_last = true;
        let Some(task) = scene.task.get() else { return Ok(()) };
        attempt.work += 2 * GUIDE_WORK;
        if Permutations::new(task, scene.starts, &brief.pool.budget).is_some() {
            attempt.more.push(Box::new(Generating(task)));
        } else if let Some(relaxed) = RelaxedPlan::new(task, brief.pool) {
            attempt.more.extend(guided(scene, Box::new(relaxed)));
        }
        if let Some(derived) = Derived::new(task, scene.starts, brief.pool)? {
            attempt.more.extend(guided(scene, Box::new(derived)));
        }
        Ok(())
    }
}

/// Finds the group of a task whose moves only permute.
struct Generating<'a>(&'a Task);

impl<'a> Method<'a> for Generating<'a> {
    fn role(&self) -> Role {
        Role::Preparing
    }

    fn name(&self) -> String {
        "generating".into()
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let permutations = Permutations::new(self.0, scene.starts, &brief.pool.budget).ok_or(Reason::Memory)?;
        let puzzle = GroupPuzzle::new(permutations, (brief.work, brief.seed), &mut attempt.work, brief.pool)?;
        attempt.is_last = puzzle.is_some() || attempt.work < brief.work / 64;
        if let Some(puzzle) = puzzle.map(Rc::new) {
            attempt.more = vec![Box::new(Phases::new(Rc::clone(&puzzle))), Box::new(ShortWords::new(puzzle))];
        }
        Ok(())
    }
}
