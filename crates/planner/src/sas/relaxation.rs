//! The delete relaxation of a task, in which a variable keeps every value that it has had.
//!
//! An *action* needs some nodes, and gives others. The nodes are the facts, the tests that are made of those, and the
//! conditional changes. Each operator is one action. The others are free, and pass on what a node means, so an operator
//! is paid for once however many of its effects are used.

use fewest_search::memory::{Budget, List};
use fewest_search::{Limits, Reason};

use super::bits;
use super::task::{Change, NewValue, Sas, Test, TestId, UNUSED};
use crate::rows::Rows;

/// A test that most values pass, and more than so many, is left out. It takes long to reach and says little.
const MANY_VALUES: usize = 8;

pub(crate) struct Relaxation {
    /// Of each action, the operators first. None is empty.
    pub(crate) needs: Rows<u32>,
    pub(crate) gives: Rows<u32>,
    /// The actions that need each node.
    pub(crate) users: Rows<u32>,
    pub(crate) costs: List<u32>,
    /// How many actions are operators.
    pub(crate) operators: usize,
    /// The node that every state has.
    pub(crate) always: u32,
    pub(crate) goal: u32,
}

struct Draft<'s> {
    sas: &'s Sas,
    needs: Rows<u32>,
    gives: Rows<u32>,
    always: u32,
    /// Whether each node that is a test or a change has been needed or given.
    is_used: Vec<bool>,
}

impl Draft<'_> {
    /// A test has its own number as a node, and the changes that are no facts follow those.
    fn node_of(&self, change: u32) -> u32 {
        if self.sas.is_fact(change) { change } else { (self.sas.tests().len() - self.sas.facts()) as u32 + change }
    }

    fn is_telling(&self, test: TestId) -> bool {
        let Test::Among(variable, values) = self.sas.test(test) else { return true };
        bits::count(values) <= MANY_VALUES.max(self.sas.values(*variable) as usize / 2)
    }

    fn action(&mut self, condition: &[TestId], also: Option<u32>, gives: &[u32]) -> Result<(), Reason> {
        let mut needs = Vec::from_iter(condition.iter().copied().filter(|&id| self.is_telling(id)).chain(also));
        needs.extend(needs.is_empty().then_some(self.always));
        needs.iter().chain(gives).for_each(|&node| self.is_used[node as usize] = true);
        self.needs.push(&needs).and_then(|_| self.gives.push(gives)).map(drop)
    }

    fn explain_change(&mut self, node: u32, Change { variable, to }: &Change) -> Result<(), Reason> {
        let sas = self.sas;
        let mut give = |condition: &[TestId], value| self.action(condition, Some(node), &[sas.fact(*variable, value)]);
        match to {
            NewValue::Is(value) => give(&[], *value),
            NewValue::Of(source, table) => (sas.facts_of(*source).zip(table))
                .filter(|&(old, &new)| new != UNUSED && old != sas.fact(*variable, new))
                .try_for_each(|(old, &new)| give(&[old], new)),
            NewValue::Cases(cases) => cases.iter().try_for_each(|(condition, value)| give(condition, *value)),
            NewValue::Unknown => self.action(&[], Some(node), &Vec::from_iter(sas.facts_of(*variable))),
        }
    }

    fn explain_test(&mut self, id: TestId) -> Result<(), Reason> {
        let sas = self.sas;
        match sas.test(id) {
            Test::Any(ways) => ways.iter().try_for_each(|way| self.action(way, None, &[id])),
            test @ (Test::Is(variable, _) | Test::Among(variable, _)) => {
                test.values().try_for_each(|value| self.action(&[sas.fact(*variable, value)], None, &[id]))
            }
        }
    }
}

impl Relaxation {
    pub(crate) fn new(sas: &Sas, limits: &Limits) -> Result<Self, Reason> {
        let (budget, always) = (&limits.budget(), (sas.tests().len() + sas.changes().len() - sas.facts()) as u32);
        let (goal, is_used) = (always + 1, vec![false; always as usize + 2]);
        let mut draft = Draft { sas, needs: Rows::new(budget)?, gives: Rows::new(budget)?, always, is_used };
        for operator in sas.operators() {
            operator.is_multiple_of(1024).then(|| limits.check()).transpose()?;
            let gives = Vec::from_iter(sas.effects[operator].iter().map(|&change| draft.node_of(change)));
            draft.action(&sas.preconditions[operator], None, &gives)?;
        }
        sas.goals.iter().try_for_each(|condition| draft.action(condition, None, &[goal]))?;
        for (id, change) in (0..).zip(sas.changes()).skip(sas.facts()) {
            if draft.is_used[draft.node_of(id) as usize] {
                limits.check().and_then(|()| draft.explain_change(draft.node_of(id), change))?;
            }
        }
        // A disjunction comes after the tests that it is made of.
        for id in (sas.facts()..sas.tests().len()).rev() {
            if draft.is_used[id] {
                draft.explain_test(id as TestId)?;
            }
        }
        let (Draft { needs, gives, .. }, mut costs) = (draft, List::new(budget));
        costs.extend(&sas.costs)?;
        costs.extend_from(std::iter::repeat_n(0, needs.len() - costs.len()))?;
        let users = inverse(&needs, goal as usize + 1, budget)?;
        Ok(Self { needs, gives, users, costs, operators: sas.costs.len(), always, goal })
    }

    pub(crate) fn nodes(&self) -> usize {
        self.users.len()
    }

    /// The actions that give each node.
    pub(crate) fn achievers(&self, budget: &Budget) -> Result<Rows<u32>, Reason> {
        inverse(&self.gives, self.nodes(), budget)
    }

    /// Its nodes, actions and arcs: what one exploration looks at.
    pub(crate) fn size(&self) -> u64 {
        (self.nodes() + self.costs.len() + self.needs.items().len() + self.gives.items().len()) as u64
    }
}

fn inverse(of_actions: &Rows<u32>, nodes: usize, budget: &Budget) -> Result<Rows<u32>, Reason> {
    Rows::grouped(nodes, of_actions.pairs().map(|(action, node)| (node, action)), budget)
}
