//! Makes a task, with its conditions and effects in their plainest form, and each kept once.

use std::hash::{BuildHasher, Hash};

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::bits;
use super::task::{Change, ChangeId, Condition, Fact, NewValue, Sas, Test, TestId, UNUSED};
use crate::rows::Rows;
use crate::task::Variables;

/// A test that every state passes, and one that none does. A finished task has neither.
pub const ALWAYS: TestId = u32::MAX - 1;
/// See [`ALWAYS`].
pub const NEVER: TestId = u32::MAX;

/// A precondition or a goal is multiplied out if that makes at most so many. Heuristics see more of it then.
const MOST_WAYS: usize = 32;

/// Conditional effects become a table if they hang on at most so many pairs of values.
const MOST_TABULATED: usize = 1 << 12;

/// What a fact, a test or a change takes besides its lists, with its place in an index while that doubles.
const ENTRY_BYTES: usize = 200;

/// A task in the making.
pub struct Builder {
    sas: Sas,
    test_ids: Index,
    change_ids: Index,
}

/// The places of some items of a list, each with its hash, so that growing reads none of them.
#[derive(Default)]
struct Index(HashTable<(u64, u32)>);

impl Index {
    /// The place of an item, which is appended unless it is there. Its lists take so many `bytes`.
    fn place<T: Hash + Eq>(
        &mut self,
        items: &mut Vec<T>,
        item: T,
        bytes: usize,
        lease: &mut Lease,
    ) -> Result<u32, Reason> {
        let hash = FixedState::default().hash_one(&item);
        if let Some(&(_, place)) = self.0.find(hash, |&(own, place)| own == hash && items[place as usize] == item) {
            return Ok(place);
        }
        lease.grow(ENTRY_BYTES + 2 * bytes)?;
        items.push(item);
        Ok(self.0.insert_unique(hash, (hash, items.len() as u32 - 1), |entry| entry.0).get().1)
    }
}

fn bytes_of<'c>(conditions: impl Iterator<Item = &'c Condition>) -> usize {
    conditions.map(|condition| 48 + size_of_val(&condition[..])).sum()
}

impl Builder {
    /// A task without operators or a goal.
    pub fn new(variables: Variables, budget: &Budget) -> Result<Self, Reason> {
        let (mut lease, mut firsts, mut tests, mut changes) = (budget.lease(), vec![0], Vec::new(), Vec::new());
        let facts = variables.all.iter().map(|variable| variable.values).sum::<usize>();
        lease.grow(facts.saturating_mul(ENTRY_BYTES))?;
        for (variable, count) in variables.all.iter().map(|variable| variable.values as u32).enumerate() {
            tests.extend((0..count).map(|value| Test::Is(variable, value)));
            changes.extend((0..count).map(|value| Change { variable, to: NewValue::Is(value) }));
            firsts.push(i32::try_from(tests.len()).or(Err(Reason::Memory))? as Fact);
        }
        let (preconditions, effects, goals) = (Rows::new(budget)?, Rows::new(budget)?, Rows::new(budget)?);
        let (costs, labels, companions) = (List::new(budget), List::new(budget), None);
        let sas =
            Sas { variables, firsts, tests, changes, preconditions, effects, costs, labels, goals, companions, lease };
        Ok(Self { sas, test_ids: Index::default(), change_ids: Index::default() })
    }

    /// The task as far as it has come.
    pub fn sas(&self) -> &Sas {
        &self.sas
    }

    /// The whole task.
    pub fn finish(self) -> Sas {
        self.sas
    }

    fn test(&mut self, test: Test, bytes: usize) -> Result<TestId, Reason> {
        self.test_ids.place(&mut self.sas.tests, test, bytes, &mut self.sas.lease)
    }

    fn change(&mut self, change: Change, bytes: usize) -> Result<ChangeId, Reason> {
        self.change_ids.place(&mut self.sas.changes, change, bytes, &mut self.sas.lease)
    }

    /// The test that a variable has one of some values.
    pub fn among(&mut self, variable: usize, values: impl IntoIterator<Item = u32>) -> Result<TestId, Reason> {
        let count = self.sas.values(variable) as usize;
        let mut set = vec![0; bits::words_for(count)];
        values.into_iter().for_each(|value| bits::add(&mut set, value));
        match bits::count(&set) {
            all if all == count => Ok(ALWAYS),
            0 | 1 => Ok(bits::members(&set).next().map_or(NEVER, |only| self.sas.fact(variable, only))),
            _ => self.test(Test::Among(variable, set.into()), count / 8),
        }
    }

    /// The test that one of some conditions holds.
    pub fn any(&mut self, ways: Vec<Condition>) -> Result<TestId, Reason> {
        let mut ways: Vec<_> =
            ways.into_iter().filter_map(|way| self.tidy(way).transpose()).collect::<Result<_, _>>()?;
        ways.sort_unstable();
        ways.dedup();
        let variable_of = |way: &Condition| if let [id] = way[..] { self.sas.test(id).variable() } else { None };
        match ways.first().map(|first| (first.is_empty(), variable_of(first))) {
            None => Ok(NEVER),
            Some((true, _)) => Ok(ALWAYS),
            Some((_, Some(variable))) if ways.iter().all(|way| variable_of(way) == Some(variable)) => {
                self.among(variable, Vec::from_iter(ways.iter().flat_map(|way| self.sas.test(way[0]).values())))
            }
            Some(_) => {
                let bytes = bytes_of(ways.iter());
                self.test(Test::Any(ways), bytes)
            }
        }
    }

    /// Some tests as a [`Condition`]; `None` if it is plain that they cannot all pass.
    fn tidy(&mut self, mut tests: Vec<TestId>) -> Result<Option<Condition>, Reason> {
        if tests.contains(&NEVER) {
            return Ok(None);
        }
        tests.retain(|&id| id != ALWAYS);
        for place in (0..tests.len()).rev() {
            if let Test::Any(ways) = self.sas.test(tests[place])
                && let [only] = &ways[..]
            {
                tests.splice(place..=place, only.iter().copied());
            }
        }
        tests.sort_unstable_by_key(|&id| (self.sas.test(id).variable().unwrap_or(usize::MAX), id));
        tests.dedup();
        for place in (1..tests.len()).rev() {
            let (first, second) = (self.sas.test(tests[place - 1]), self.sas.test(tests[place]));
            if let Some(variable) = first.variable().filter(|&variable| second.variable() == Some(variable)) {
                let both = Vec::from_iter(first.values().filter(|&value| second.allows(value)));
                if both.is_empty() {
                    return Ok(None);
                }
                tests[place - 1] = self.among(variable, both)?;
                tests.remove(place);
            }
        }
        Ok(Some(tests))
    }

    /// How many conditions multiplying one out would make.
    fn breadth(&self, condition: &[TestId]) -> usize {
        let of_test = |&id| match self.sas.test(id) {
            Test::Any(ways) => ways.iter().map(|way| self.breadth(way)).fold(0, usize::saturating_add),
            Test::Is(..) | Test::Among(..) => 1,
        };
        condition.iter().map(of_test).fold(1, usize::saturating_mul)
    }

    /// Conditions of which one holds just when all these tests pass. They have no disjunctions, if few will do.
    pub fn ways(&mut self, tests: Vec<TestId>) -> Result<Vec<Condition>, Reason> {
        let Some(condition) = self.tidy(tests)? else { return Ok(Vec::new()) };
        let (others, ways) = match condition.split_last().map(|(&last, others)| (others, self.sas.test(last))) {
            Some((others, Test::Any(ways))) if self.breadth(&condition) <= MOST_WAYS => (others, ways.clone()),
            _ => return Ok(vec![condition]),
        };
        let mut all = Vec::new();
        for way in ways {
            all.extend(self.ways([others, &way].concat())?);
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// The change of a variable to a table of another; `None` if that is no change.
    pub(super) fn table(
        &mut self,
        variable: usize,
        source: usize,
        table: Vec<u32>,
    ) -> Result<Option<ChangeId>, Reason> {
        let mut used = (0..).zip(&table).filter(|entry| *entry.1 != UNUSED);
        let Some((_, &first)) = used.clone().next() else { return Ok(None) };
        if variable == source && used.clone().all(|(old, &new)| old == new) {
            return Ok(None);
        } else if used.all(|(_, &new)| new == first) {
            return Ok(Some(self.sas.fact(variable, first)));
        }
        let bytes = size_of_val(&table[..]);
        self.change(Change { variable, to: NewValue::Of(source, table.into()) }, bytes).map(Some)
    }

    /// The change of a variable to any value.
    pub fn unknown(&mut self, variable: usize) -> Result<ChangeId, Reason> {
        self.change(Change { variable, to: NewValue::Unknown }, 0)
    }

    /// What is left of some tests where a precondition holds; `None` if they cannot pass there.
    fn given(&mut self, precondition: &[TestId], tests: Vec<TestId>) -> Result<Option<Condition>, Reason> {
        let Some(mut condition) = self.tidy(tests)? else { return Ok(None) };
        let mut is_possible = true;
        condition.retain(|&id| {
            let test = self.sas.test(id);
            let known = test.variable().and_then(|variable| self.sas.test_on(precondition, variable));
            let Some(mut values) = known.map(|known| self.sas.test(known).values()) else { return true };
            is_possible &= values.clone().any(|value| test.allows(value));
            !values.all(|value| test.allows(value))
        });
        Ok(is_possible.then_some(condition))
    }

    /// The change of a variable by conditional effects, of which the last that holds counts, in an operator with this
    /// precondition; `None` if that is no change.
    pub fn cases(
        &mut self,
        variable: usize,
        precondition: &[TestId],
        effects: impl Iterator<Item = (Vec<TestId>, u32)>,
    ) -> Result<Option<ChangeId>, Reason> {
        let mut cases = Vec::new();
        for (tests, value) in effects {
            if let Some(condition) = self.given(precondition, tests)? {
                cases.truncate(if condition.is_empty() { 0 } else { usize::MAX });
                cases.push((condition, value));
            }
        }
        let Some((first, value)) = cases.first() else { return Ok(None) };
        if first.is_empty() && cases.iter().all(|case| case.1 == *value) {
            return Ok(Some(self.sas.fact(variable, *value)));
        } else if let Some((source, table)) = self.tabulate(variable, precondition, &cases) {
            return self.table(variable, source, table);
        }
        let bytes = bytes_of(cases.iter().map(|case| &case.0));
        self.change(Change { variable, to: NewValue::Cases(cases) }, bytes).map(Some)
    }

    /// The new value as a table, if it hangs on one variable alone.
    fn tabulate(&self, own: usize, precondition: &[TestId], cases: &[(Condition, u32)]) -> Option<(usize, Vec<u32>)> {
        let sas = &self.sas;
        let mut read = cases.iter().flat_map(|case| &case.0).map(|&id| sas.test(id).variable());
        let source = read.clone().flatten().find(|&variable| variable != own).unwrap_or(own);
        read.all(|variable| variable == Some(own) || variable == Some(source)).then_some(())?;
        let allowed = |variable| match sas.test_on(precondition, variable) {
            Some(id) => Vec::from_iter(sas.test(id).values()),
            None => Vec::from_iter(0..sas.values(variable)),
        };
        let (keys, olds) = (allowed(source), if source == own { vec![0] } else { allowed(own) });
        (keys.len().saturating_mul(olds.len()) <= MOST_TABULATED).then_some(())?;
        let mut table = vec![UNUSED; sas.values(source) as usize];
        for key in keys {
            let mut news = olds.iter().map(|&old| {
                let state = |variable| if variable == source { key } else { old };
                cases.iter().rfind(|case| sas.holds(&case.0, &state)).map_or(state(own), |case| case.1)
            });
            table[key as usize] = news.next().filter(|&first| news.all(|new| new == first))?;
        }
        Some((source, table))
    }

    /// Adds an operator, unless it changes nothing. Its precondition is one of some [`Self::ways`], and its changes are
    /// of different variables.
    pub fn operator(
        &mut self,
        (label, cost): (u32, u32),
        precondition: &[TestId],
        mut effect: Vec<ChangeId>,
    ) -> Result<(), Reason> {
        let sas = &mut self.sas;
        effect.retain(|&id| !sas.is_fact(id) || sas.test_on(precondition, sas.change(id).variable) != Some(id));
        effect.sort_unstable_by_key(|&id| sas.change(id).variable);
        if !effect.is_empty() {
            sas.preconditions.push(precondition).and_then(|_| sas.effects.push(&effect))?;
            sas.costs.push(cost).and_then(|()| sas.labels.push(label))?;
        }
        Ok(())
    }

    /// Makes a goal of the states that pass some tests.
    pub fn goal(&mut self, tests: Vec<TestId>) -> Result<(), Reason> {
        self.ways(tests)?.iter().try_for_each(|way| self.sas.goals.push(way).map(drop))
    }
}
