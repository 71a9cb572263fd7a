//! Gives each value a local, and uses it again once that value is dead. A function may have only 50,000, and each
//! costs stack, and compiling time at every branch.

use foldhash::HashMap;

use super::scopes::Scope;
use crate::compile::code::{Code, Inst, LabelId};
use crate::compile::graph::Id;
use crate::compile::schedule::Step;

pub(super) struct Locals<'c> {
    /// The nodes that steps give, in order, each with the place of its step and its local, from 0. The parameters of a
    /// label are given by the first jump to it.
    pub(super) given: Vec<(usize, Id, u32)>,
    pub(super) count: u32,
    pub(super) parameters: HashMap<LabelId, &'c [Id]>,
}

/// From the step that gives a value to the last one after which it may be read.
struct Life {
    id: Id,
    first: usize,
    last: usize,
}

#[inline(never)]
pub(super) fn locals<'c>(code: &Code, steps: &[Step<'c>], scopes: &[Scope]) -> Locals<'c> {
    let labels = steps.iter().filter_map(|step| match step {
        Step::Run(Inst::Label { label, parameters }) => Some((*label, &parameters[..])),
        _ => None,
    });
    let parameters = HashMap::from_iter(labels);
    let lives = lives(code, steps, scopes, &parameters);
    let mut deaths = Vec::from_iter(0..lives.len());
    deaths.sort_by_key(|&life| lives[life].last);
    let (mut deaths, mut given, mut free, mut count) = (deaths.into_iter().peekable(), Vec::new(), Vec::new(), 0);
    for life in &lives {
        while let Some(dead) = deaths.next_if(|&other| lives[other].last < life.first) {
            let (_, _, local) = given[dead];
            free.push(local);
        }
        let local = free.pop().unwrap_or(count);
        count = count.max(local + 1);
        given.push((life.first, life.id, local));
    }
    Locals { given, count, parameters }
}

fn lives(code: &Code, steps: &[Step], scopes: &[Scope], parameters: &HashMap<LabelId, &[Id]>) -> Vec<Life> {
    let (mut lives, mut latest) = (Vec::<Life>::new(), vec![None::<usize>; code.graph.next_id().0 as usize]);
    let (mut ahead, mut loops) = (scopes.iter().filter(|scope| scope.is_loop).peekable(), Vec::<&Scope>::new());
    for (place, &step) in steps.iter().enumerate() {
        loops.retain(|scope| scope.end > place);
        loops.extend(ahead.next_if(|scope| scope.start == place));
        let (mut touched, given): (Vec<Id>, &[Id]) = match step {
            // Constants are written out wherever they are read.
            Step::Compute(id) if code.graph.constant(id).is_some() => continue,
            Step::Compute(ref id) => (code.graph.node(*id).inputs().collect(), std::slice::from_ref(id)),
            Step::Run(inst @ (Inst::Load { result, .. } | Inst::Call { result, .. })) => {
                (inst.inputs().collect(), std::slice::from_ref(result))
            }
            Step::Run(inst @ Inst::Jump { label, .. }) => (inst.inputs().collect(), parameters[label]),
            Step::Run(inst @ Inst::Label { parameters, .. }) => (inst.inputs().collect(), parameters),
            Step::Run(inst) => (inst.inputs().collect(), &[]),
        };
        for &id in given {
            if matches!(step, Step::Compute(_)) || latest[id.0 as usize].is_none() {
                latest[id.0 as usize] = Some(lives.len());
                lives.push(Life { id, first: place, last: place });
            }
        }
        touched.extend(given);
        for life in touched.into_iter().filter_map(|id| latest[id.0 as usize]) {
            // A value from before a loop is read again in each round.
            let around = loops.iter().find(|scope| scope.start > lives[life].first);
            lives[life].last = around.map_or(place, |scope| scope.end - 1).max(lives[life].last);
        }
    }
    lives
}
