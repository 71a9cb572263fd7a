//! The task itself, and what its conditions and operators mean.

use std::ops::Range;

use fewest_search::memory::{Lease, List};

use super::bits;
use crate::rows::Rows;
use crate::task::{Bits, Variables};

/// A variable with one of its values. Facts are numbered variable by variable.
pub type Fact = u32;

/// The number of a [`Test`]. That of a fact asks for the fact.
pub type TestId = u32;

/// The number of a [`Change`]. That of a fact gives the fact.
pub type ChangeId = u32;

/// Tests that must all pass, at most one for each variable. They are in the order of their variables, and any
/// disjunctions are last.
pub type Condition = Vec<TestId>;

/// An entry of a table that is never read.
pub(crate) const UNUSED: u32 = u32::MAX;

/// What a condition asks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// That a variable has a value.
    Is(usize, u32),
    /// That it has one of several, which are these bits.
    Among(usize, Box<[u64]>),
    /// That one of these conditions holds.
    Any(Vec<Condition>),
}

impl Test {
    /// The variable that it is on, unless it is a disjunction.
    #[inline]
    pub fn variable(&self) -> Option<usize> {
        if let Self::Is(variable, _) | Self::Among(variable, _) = self { Some(*variable) } else { None }
    }

    /// Whether it may pass if its variable has a value.
    #[inline]
    pub(crate) fn allows(&self, value: u32) -> bool {
        match self {
            Self::Is(_, only) => *only == value,
            Self::Among(_, values) => bits::has(values, value),
            Self::Any(_) => true,
        }
    }

    /// The values of its variable that pass.
    pub(crate) fn values(&self) -> impl Iterator<Item = u32> + Clone {
        let (only, several) = match self {
            Self::Is(_, only) => (Some(*only), &[][..]),
            Self::Among(_, values) => (None, &values[..]),
            Self::Any(_) => (None, &[][..]),
        };
        only.into_iter().chain(bits::members(several))
    }
}

/// What an operator does to one variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    /// That variable.
    pub variable: usize,
    /// What it becomes.
    pub to: NewValue,
}

/// What a variable becomes, given the state before.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NewValue {
    /// A constant.
    Is(u32),
    /// A table of a variable, which may be the same one.
    Of(usize, Box<[u32]>),
    /// The value of the last of these conditional effects that holds, or else what it was.
    Cases(Vec<(Condition, u32)>),
    /// Any value. A task that has this serves only heuristics.
    Unknown,
}

/// Variables with any number of values, operators with conditional effects, and a goal.
pub struct Sas {
    /// What a state is made of.
    pub variables: Variables,
    /// The first fact of each variable, and then the number of facts.
    pub(super) firsts: Vec<Fact>,
    pub(super) tests: Vec<Test>,
    pub(super) changes: Vec<Change>,
    /// Of each operator.
    pub preconditions: Rows<TestId>,
    /// Of each operator, in the order of their variables.
    pub effects: Rows<ChangeId>,
    /// Of each operator, at most [`Self::DEAREST`].
    pub costs: List<u32>,
    /// The front end's number for each operator. Several may have the same.
    pub labels: List<u32>,
    /// A state is a goal if it meets any of these.
    pub goals: Rows<TestId>,
    /// For each fact, those that can hold with it on a way from the start to a goal, if that is known.
    pub(crate) companions: Option<Rows<u64>>,
    pub(super) lease: Lease,
}

impl Sas {
    /// The most that an operator may cost.
    pub const DEAREST: u32 = i32::MAX as u32;

    /// The numbers of its operators.
    pub fn operators(&self) -> Range<u32> {
        0..self.costs.len() as u32
    }

    /// How many facts it has.
    pub fn facts(&self) -> usize {
        self.firsts[self.firsts.len() - 1] as usize
    }

    /// The tests and changes of all its operators, and its facts: what a pass over it takes.
    pub(crate) fn size(&self) -> u64 {
        (self.preconditions.items().len() + self.effects.items().len() + self.costs.len() + self.facts()) as u64
    }

    /// The fact that a variable has a value.
    #[inline]
    pub fn fact(&self, variable: usize, value: u32) -> Fact {
        self.firsts[variable] + value
    }

    #[inline]
    pub(crate) fn facts_of(&self, variable: usize) -> Range<Fact> {
        self.firsts[variable]..self.firsts[variable + 1]
    }

    /// How many values a variable has.
    #[inline]
    pub fn values(&self, variable: usize) -> u32 {
        self.firsts[variable + 1] - self.firsts[variable]
    }

    /// The variable and the value of a fact.
    #[inline]
    pub fn parts(&self, fact: Fact) -> (usize, u32) {
        let variable = self.changes[fact as usize].variable;
        (variable, fact - self.firsts[variable])
    }

    /// Whether the number of a test or of a change is that of a fact.
    #[inline]
    pub(crate) fn is_fact(&self, id: u32) -> bool {
        (id as usize) < self.facts()
    }

    pub(crate) fn tests(&self) -> &[Test] {
        &self.tests
    }

    pub(crate) fn changes(&self) -> &[Change] {
        &self.changes
    }

    #[inline]
    pub(crate) fn test(&self, id: TestId) -> &Test {
        &self.tests[id as usize]
    }

    #[inline]
    pub(crate) fn change(&self, id: ChangeId) -> &Change {
        &self.changes[id as usize]
    }

    /// Where a variable lies in a packed state.
    ///
    /// # Panics
    /// For the count of a bag.
    #[inline]
    pub(crate) fn bits(&self, variable: usize) -> Bits {
        self.variables.all[variable].bits.expect("only a model's task has bags")
    }

    /// What a condition asks of a variable, if anything.
    #[inline]
    pub(crate) fn test_on(&self, condition: &[TestId], variable: usize) -> Option<TestId> {
        let place = condition.binary_search_by_key(&variable, |&id| self.test(id).variable().unwrap_or(usize::MAX));
        place.ok().map(|place| condition[place])
    }

    /// What an operator does to a variable, if anything.
    #[inline]
    pub(crate) fn change_of(&self, operator: u32, variable: usize) -> Option<ChangeId> {
        let effect = &self.effects[operator];
        effect.binary_search_by_key(&variable, |&id| self.change(id).variable).ok().map(|place| effect[place])
    }

    /// Whether an operator may give a variable any value.
    pub fn may_give_any(&self, operator: u32, variable: usize) -> bool {
        self.change_of(operator, variable).is_some_and(|id| self.change(id).to == NewValue::Unknown)
    }

    /// Shows `visit` each variable that a condition reads, some more than once.
    pub(crate) fn each_read(&self, condition: &[TestId], visit: &mut impl FnMut(usize)) {
        for &id in condition {
            match self.test(id) {
                Test::Is(variable, _) | Test::Among(variable, _) => visit(*variable),
                Test::Any(ways) => ways.iter().for_each(|way| self.each_read(way, visit)),
            }
        }
    }

    /// The same for a change.
    pub(crate) fn each_source(&self, change: ChangeId, visit: &mut impl FnMut(usize)) {
        match &self.change(change).to {
            NewValue::Is(_) | NewValue::Unknown => {}
            NewValue::Of(source, _) => visit(*source),
            NewValue::Cases(cases) => cases.iter().for_each(|(condition, _)| self.each_read(condition, visit)),
        }
    }

    /// Whether a condition holds in a state, which gives the value of each variable.
    pub fn holds(&self, condition: &[TestId], state: &impl Fn(usize) -> u32) -> bool {
        condition.iter().all(|&id| match self.test(id) {
            Test::Is(variable, value) => state(*variable) == *value,
            Test::Among(variable, values) => bits::has(values, state(*variable)),
            Test::Any(ways) => ways.iter().any(|way| self.holds(way, state)),
        })
    }

    /// The value that a change gives in a state. Where that is not known, it is the old one.
    #[inline]
    pub(crate) fn new_value(&self, Change { variable, to }: &Change, state: &impl Fn(usize) -> u32) -> u32 {
        let new = match to {
            NewValue::Is(value) => Some(*value),
            NewValue::Of(source, table) => Some(table[state(*source) as usize]).filter(|&value| value != UNUSED),
            NewValue::Cases(cases) => cases.iter().rfind(|case| self.holds(&case.0, state)).map(|case| case.1),
            NewValue::Unknown => None,
        };
        new.unwrap_or_else(|| state(*variable))
    }

    /// The values after an operator, whatever its precondition says.
    pub fn after(&self, operator: u32, values: &[u32]) -> Vec<u32> {
        let mut after = values.to_vec();
        for change in self.effects[operator].iter().map(|&id| self.change(id)) {
            after[change.variable] = self.new_value(change, &|variable| values[variable]);
        }
        after
    }
}
