//! The list of the methods, and of what each needs first.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::beam::{Beam, Taste};
use super::greedy::Greedy;
use super::groups::{GroupPuzzle, Phases, ShortWords};
use super::guides::{self, Derived, RelaxedPlan, Rivals};
use super::lazy::Lazy;
use super::linear::Descent;
use super::method::{Attempt, Brief, Method, Role, Scene};
use super::neighbourhood::Neighbourhood;
use super::terrain::Guide;
use crate::commuting::Counters;
use crate::heuristics::{Permutations, STEP_WORK, Work};
use crate::sas::{Relaxation, Sas};
use crate::task::{NoTask, Task};

/// Grounding is given up after so many steps.
const MOST_STEPS: u64 = 20_000_000;

/// A model's relaxed plan is followed if its task has at most so many parts. A larger one is too slow.
const MOST_RELAXED: u64 = 1 << 16;

/// What making a guide takes, such as by compiling it.
const GUIDE_WORK: Work = 2_000_000;

/// So many guides are followed at first, each with this doubt.
const DOUBTS: [Work; 5] = [1, 3, 4, 8, 8];

/// A greedy search alternates among so many guides.
const ALTERNATED: usize = 3;

type Methods<'a> = Vec<Box<dyn Method<'a> + 'a>>;

/// Those that need only a survey, and the work of making their guides.
pub(super) fn first<'a>(scene: &mut Scene<'a>, pool: &ThreadPool) -> Result<(Methods<'a>, Work), Reason> {
    let (survey, width) = (&scene.survey, scene.stride.width);
    let (terrain, sample) = (scene.stride.terrain, [&survey.sample[0][..], &survey.sample[1]].concat());
    let mut surveyed = Vec::from_iter(guides::gaps(survey, width, pool)?);
    surveyed.extend(guides::distances(survey, width, pool)?);
    // What the moves have shown says more than the text of the goal does, unless it ranks all states alike.
    let mut rivals = Rivals::new(&sample, width);
    let (surveyed, written) = (rivals.varying(surveyed)?, rivals.smoothest(terrain.distances(&sample)?)?);
    let ranked = terrain.hints(&sample)?.into_iter().chain(surveyed.into_iter().take(2)).chain(written);
    let mut methods: Methods = vec![Box::new(Neighbourhood), Box::new(Grounding)];
    methods.extend(ranked.zip(DOUBTS).flat_map(|(guide, doubt)| beams(scene, guide, doubt)));
    methods.push(Box::new(Greedy::new(0..scene.guides.len().min(ALTERNATED), 2)));
    if let Some(task) = terrain.classical() {
        let relaxed = (Arc::clone(task.sas), Arc::new(Relaxation::new(task.sas, &pool.options.limits)?));
        methods.insert(0, Box::new(Lazy::new(task, RelaxedPlan::new(relaxed.clone(), false, pool)?)));
        methods.extend(by_relaxed_plan(scene, RelaxedPlan::new(relaxed, true, pool)?));
    }
    Ok((methods, GUIDE_WORK * scene.guides.len() as Work))
}

/// Adds a relaxed plan to the scene, and returns the methods that follow it.
fn by_relaxed_plan<'a>(scene: &mut Scene<'a>, relaxed: RelaxedPlan) -> Methods<'a> {
    let (known, mut methods) = (scene.guides.len(), beams(scene, Box::new(relaxed), 4));
    methods.push(Box::new(Greedy::new((0..known.min(1)).chain([known]), 6)));
    methods
}

/// The relaxed plan of a model's task, unless that is too large.
fn relaxed_plan(task: &Task, pool: &ThreadPool) -> Result<Option<RelaxedPlan>, Reason> {
    let parts = task.operators.iter().map(|operator| 1 + operator.precondition.0.len() + operator.effect.len());
    if parts.sum::<usize>() as u64 > MOST_RELAXED {
        return Ok(None);
    }
    let sas = Sas::of(task, |_| &[], &pool.options.limits)?;
    let relaxation = Some(Relaxation::new(&sas, &pool.options.limits)?).filter(|it| it.size() <= 2 * MOST_RELAXED);
    relaxation.map(|relaxation| RelaxedPlan::new((Arc::new(sas), Arc::new(relaxation)), true, pool)).transpose()
}

/// Adds a guide to the scene, and returns the beams that follow it.
fn beams<'a>(scene: &mut Scene<'a>, guide: Box<dyn Guide + 'a>, doubt: Work) -> Methods<'a> {
    let place = scene.guides.len();
    scene.guides.push(guide);
    let beam = |greed, mobility| Box::new(Beam::new(place, Taste { greed, mobility }, 2 * doubt)) as _;
    match (scene.stride.is_uniform(), scene.survey.may_jam) {
        (true, false) => vec![Box::new(Beam::new(place, Taste { greed: 1.0, mobility: 0.0 }, doubt))],
        (true, true) => vec![beam(1.0, 0.0), beam(1.0, 4.0)],
        (false, _) => vec![beam(1.0, 0.0), beam(6.0, 0.0)],
    }
}

/// Finds the task, and with it more guides.
struct Grounding;

impl<'a> Method<'a> for Grounding {
    fn role(&self) -> Role {
        Role::Preparing
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let (steps, used) = (MOST_STEPS.min(brief.work / STEP_WORK), brief.pool.budget.used());
        if scene.task.get().is_none() {
            attempt.work = brief.work;
            match scene.stride.terrain.ground(scene.starts, steps) {
                Ok(task) if brief.pool.budget.used().saturating_sub(used) <= brief.room => drop(scene.task.set(task)),
                Err(NoTask::OutOfSteps) if steps < MOST_STEPS => return Ok(()),
                Err(NoTask::Stopped(reason)) => return Err(reason),
                Ok(_) | Err(NoTask::OutOfSteps | NoTask::Never) => {}
            }
        }
        attempt.is_last = true;
        let Some(task) = scene.task.get() else { return Ok(()) };
        attempt.work += 2 * GUIDE_WORK;
        attempt.more.extend(Counters::new(task, scene.starts).map(|counters| Box::new(Descent::new(counters)) as _));
        let (known, is_group) =
            (scene.guides.len(), Permutations::new(task, scene.starts, &brief.pool.budget).is_some());
        if is_group {
            attempt.more.push(Box::new(Generating(task)));
        } else if let Some(relaxed) = relaxed_plan(task, brief.pool)? {
            attempt.more.extend(by_relaxed_plan(scene, relaxed));
        }
        let first = scene.guides.len();
        for derived in Derived::all(task, scene.starts, brief.pool)? {
            attempt.more.extend(beams(scene, Box::new(derived), if is_group && known > 0 { 4 } else { 2 }));
        }
        if !is_group && scene.guides.len() > first {
            let guides = (first..scene.guides.len()).chain(0..known).take(ALTERNATED - 1);
            attempt.more.push(Box::new(Greedy::new(guides, 1)));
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

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let permutations = Permutations::new(self.0, scene.starts, &brief.pool.budget).ok_or(Reason::Memory)?;
        let puzzle = GroupPuzzle::new(permutations, (brief.work, brief.seed), &mut attempt.work, brief.pool)?;
        attempt.is_last = puzzle.is_some() || attempt.work < brief.work / 64;
        if let Some(puzzle) = puzzle.map(Arc::new) {
            attempt.more = vec![Box::new(Phases::new(Arc::clone(&puzzle))), Box::new(ShortWords::new(puzzle))];
        }
        Ok(())
    }
}
