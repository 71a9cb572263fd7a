//! Puts the pure nodes among the instructions, each where it is first needed, and leaves out what cannot be reached.

use foldhash::HashMap;

use super::code::{Code, Inst};
use super::graph::{Graph, Id, Node};

/// Whatever a step reads has been computed on every path to it. A node may be computed in several places.
#[derive(Clone, Copy)]
pub(super) enum Step<'c> {
    Compute(Id),
    Run(&'c Inst),
}

#[inline(never)]
pub(super) fn schedule(code: &Code) -> Vec<Step<'_>> {
    let graph = &code.graph;
    let mut placer =
        Placer { graph, steps: Vec::new(), is_ready: vec![false; graph.next_id().0 as usize], placed: Vec::new() };
    let (mut first_jumps, mut is_reached) = (HashMap::default(), true);
    for inst in &code.insts {
        match *inst {
            Inst::Label { label, .. } => {
                // Control is structured, so what was placed before the first jump here is sure to dominate.
                placer.forget_from(first_jumps.get(&label).copied().unwrap_or(usize::MAX));
                is_reached = true;
            }
            Inst::Nothing => continue,
            Inst::Bail { when } if graph.constant(when) == Some(0) => continue,
            _ if !is_reached => continue,
            Inst::Jump { when, .. } | Inst::Bail { when } => is_reached = !graph.always(when),
            Inst::Load { .. } | Inst::Store { .. } | Inst::Call { .. } | Inst::Poll => {}
        }
        inst.inputs().for_each(|input| placer.place(input));
        if let Inst::Jump { label, .. } = *inst {
            first_jumps.entry(label).or_insert(placer.steps.len());
        }
        placer.steps.push(Step::Run(inst));
    }
    placer.steps
}

struct Placer<'c> {
    graph: &'c Graph,
    steps: Vec<Step<'c>>,
    is_ready: Vec<bool>,
    /// The nodes that are ready, each with the place of its step.
    placed: Vec<(Id, usize)>,
}

impl Placer<'_> {
    fn forget_from(&mut self, first: usize) {
        while let Some((id, _)) = self.placed.pop_if(|&mut (_, step)| step >= first) {
            self.is_ready[id.0 as usize] = false;
        }
    }

    /// A pinned node cannot be computed again, and the specialiser uses one only where it dominates.
    fn is_missing(&self, id: Id) -> bool {
        !self.is_ready[id.0 as usize] && !matches!(self.graph.node(id), Node::Pinned(_))
    }

    /// Places a node and whatever it needs, without recursion, since chains may be long.
    fn place(&mut self, id: Id) {
        let mut wanted = Vec::from_iter(self.is_missing(id).then_some(id));
        while let Some(&next) = wanted.last() {
            if let Some(missing) = self.graph.node(next).inputs().find(|&input| self.is_missing(input)) {
                wanted.push(missing);
            } else {
                self.is_ready[next.0 as usize] = true;
                self.placed.push((next, self.steps.len()));
                self.steps.push(Step::Compute(next));
                wanted.pop();
            }
        }
    }
}
