//! The successors of packed states: a decision tree of preconditions, and effects as masks.

use std::cmp::Reverse;
use std::ops::Range;

use fewest_search::memory::List;
use fewest_search::{Limits, Reason};

use super::task::{ChangeId, Fact, Sas, TestId};
use crate::rows::Rows;
use crate::task::Bits;

/// The tree asks at most so many questions on a path. The leaves check the rest, a word at a time.
const DEPTH: usize = 10;

/// A variable is asked about if that tells apart at least so many operators, and one for each so many of its values.
const FEWEST_OPERATORS: usize = 3;
const VALUES_EACH: usize = 64;

const NO_NODE: u32 = u32::MAX;

/// Some bits of one word, and their value.
#[derive(Clone, Copy)]
struct Masked {
    word: usize,
    mask: u64,
    value: u64,
}

/// A variable, and where its values' nodes lie among the children.
#[derive(Clone, Copy)]
struct Switch {
    bits: Bits,
    children: usize,
}

/// An operator whose precondition holds as far as the tree has asked.
#[derive(Clone, Copy)]
struct Leaf {
    operator: u32,
    /// Its row of checks, unless the tree has asked for all its facts.
    checks: Option<u32>,
    /// Whether its precondition is facts alone.
    is_plain: bool,
}

/// Finds the operators that apply in a state, and applies them.
pub(crate) struct Generator {
    /// Of each node. The root is the last.
    leaves: Rows<Leaf>,
    switches: Rows<Switch>,
    children: List<u32>,
    checks: Rows<Masked>,
    /// Of each operator: the facts that it gives, and its other changes.
    writes: Rows<Masked>,
    changes: Rows<ChangeId>,
    /// Of each goal.
    goals: Rows<Masked>,
}

fn masks(sas: &Sas, ids: &[u32]) -> Vec<Masked> {
    let mut masks = Vec::from_iter(ids.iter().filter(|&&id| sas.is_fact(id)).map(|&fact| {
        let (variable, value) = sas.parts(fact);
        let Bits { word, shift, mask } = sas.bits(variable);
        Masked { word, mask: mask << shift, value: u64::from(value) << shift }
    }));
    masks.sort_unstable_by_key(|masked| masked.word);
    masks.dedup_by(|next, kept| {
        let is_same = next.word == kept.word;
        if is_same {
            (kept.mask, kept.value) = (kept.mask | next.mask, kept.value | next.value);
        }
        is_same
    });
    masks
}

#[inline]
fn hold(masks: &[Masked], state: &[u64]) -> bool {
    masks.iter().all(|masked| state[masked.word] & masked.mask == masked.value)
}

impl Generator {
    pub(crate) fn new(sas: &Sas, limits: &Limits) -> Result<Self, Reason> {
        let budget = &limits.budget();
        let (leaves, switches, children) = (Rows::new(budget)?, Rows::new(budget)?, List::new(budget));
        let (checks, writes, goals) = (Rows::new(budget)?, Rows::new(budget)?, Rows::new(budget)?);
        let mut tree = Self { leaves, switches, children, checks, writes, changes: Rows::new(budget)?, goals };
        let (mut asked, mut operators) = (Rows::new(budget)?, List::new(budget));
        for operator in sas.operators() {
            operator.is_multiple_of(1024).then(|| limits.check()).transpose()?;
            let mut facts = Vec::from_iter(sas.preconditions[operator].iter().copied().filter(|&id| sas.is_fact(id)));
            // A variable of many values rules out most.
            facts.sort_unstable_by_key(|&fact| (Reverse(sas.values(sas.parts(fact).0)), fact));
            asked.push(&facts).and_then(|_| operators.push(operator))?;
            let effect = &sas.effects[operator];
            tree.writes.push(&masks(sas, effect))?;
            tree.changes.push(&Vec::from_iter(effect.iter().copied().filter(|&id| !sas.is_fact(id))))?;
        }
        sas.goals.iter().try_for_each(|goal| tree.goals.push(&masks(sas, goal)).map(drop))?;
        tree.node(sas, &asked, &mut operators, 0, limits).map(|_| tree)
    }

    /// Adds the node of some operators, whose first `depth` facts have been asked for.
    fn node(
        &mut self,
        sas: &Sas,
        asked: &Rows<Fact>,
        operators: &mut [u32],
        depth: usize,
        limits: &Limits,
    ) -> Result<u32, Reason> {
        (operators.len() > 64).then(|| limits.check()).transpose()?;
        let next = |operator: u32| asked[operator].get(depth).copied().filter(|_| depth < DEPTH);
        let variable_of = |operator: u32| next(operator).map(|fact| sas.parts(fact).0);
        operators.sort_unstable_by_key(|&operator| (next(operator), operator));
        let (mut leaves, mut switches) = (List::new(&limits.budget()), Vec::new());
        for alike in operators.chunk_by_mut(|&a, &b| variable_of(a) == variable_of(b)) {
            let is_worth =
                |&variable: &usize| FEWEST_OPERATORS.max(sas.values(variable) as usize / VALUES_EACH) <= alike.len();
            let Some(variable) = variable_of(alike[0]).filter(is_worth) else {
                for &operator in &*alike {
                    let rest = masks(sas, &asked[operator][depth..]);
                    let checks = (!rest.is_empty()).then(|| self.checks.push(&rest)).transpose()?;
                    let is_plain = asked[operator].len() == sas.preconditions[operator].len();
                    leaves.push(Leaf { operator, checks, is_plain })?;
                }
                continue;
            };
            let (children, Range { start: first, end }) = (self.children.len(), sas.facts_of(variable));
            self.children.extend_from((first..end).map(|_| NO_NODE))?;
            switches.push(Switch { bits: sas.bits(variable), children });
            for same in alike.chunk_by_mut(|&a, &b| next(a) == next(b)) {
                let value = asked[same[0]][depth] - first;
                self.children[children + value as usize] = self.node(sas, asked, same, depth + 1, limits)?;
            }
        }
        self.leaves.push(&leaves).and_then(|_| self.switches.push(&switches))
    }

    /// Replaces `found` by the operators that apply in a state. `open` is scratch.
    #[inline]
    pub(crate) fn applicable(&self, sas: &Sas, state: &[u64], open: &mut Vec<u32>, found: &mut Vec<u32>) {
        found.clear();
        open.push(self.leaves.len() as u32 - 1);
        while let Some(node) = open.pop() {
            for &Leaf { operator, checks, is_plain } in &self.leaves[node] {
                if checks.is_none_or(|checks| hold(&self.checks[checks], state))
                    && (is_plain || holds_besides(sas, &sas.preconditions[operator], state))
                {
                    found.push(operator);
                }
            }
            for Switch { bits, children } in &self.switches[node] {
                let child = self.children[children + bits.read(state) as usize];
                if child != NO_NODE {
                    open.push(child);
                }
            }
        }
    }

    /// Turns `after`, which is a copy of `state`, into the state after an operator.
    #[inline]
    pub(crate) fn apply(&self, sas: &Sas, operator: u32, state: &[u64], after: &mut [u64]) {
        for &Masked { word, mask, value } in &self.writes[operator] {
            after[word] = after[word] & !mask | value;
        }
        for change in self.changes[operator].iter().map(|&id| sas.change(id)) {
            let value = sas.new_value(change, &|variable| sas.bits(variable).read(state) as u32);
            sas.bits(change.variable).write(value.into(), after);
        }
    }

    #[inline]
    pub(crate) fn is_goal(&self, sas: &Sas, state: &[u64]) -> bool {
        let mut goals = self.goals.iter().zip(sas.goals.iter());
        goals.any(|(masks, goal)| hold(masks, state) && holds_besides(sas, goal, state))
    }
}

/// Whether the tests of a condition that are no facts pass.
fn holds_besides(sas: &Sas, condition: &[TestId], state: &[u64]) -> bool {
    let value = |variable| sas.bits(variable).read(state) as u32;
    condition.iter().all(|&id| sas.is_fact(id) || sas.holds(&[id], &value))
}
