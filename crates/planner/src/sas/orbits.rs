//! Symmetries of a task that keep its start and its goal, and a representative for each state under them (orbit search;
//! Domshlak, Katz and Shleyfman 2015).
//!
//! A front end only suggests symmetries. One is used once it is seen to take every operator to an operator.

use std::hash::BuildHasher;

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::bits;
use super::task::{Change, ChangeId, Condition, Fact, NewValue, Sas, Test, TestId, UNUSED};
use crate::task::Bits;

/// Suggestions are tried until they have taken so many steps for each part of the task, and at most the second many.
const STEPS: [u64; 2] = [200, 200_000_000];

/// What an operator or a test takes in an index while that doubles.
const INDEX_BYTES: usize = 48;

/// A variable that a symmetry changes: where it lies, where its value comes from, and what each value becomes.
struct Moved {
    to: Bits,
    from: Bits,
    values: Box<[u32]>,
}

struct Symmetry {
    /// What each fact becomes.
    facts: Vec<Fact>,
    /// By rising variable.
    moved: Vec<Moved>,
}

pub(crate) struct Orbits {
    generators: Vec<Symmetry>,
    _lease: Lease,
}

/// Finds the parts of a task by what they are.
struct Index<'s> {
    sas: &'s Sas,
    tests: HashMap<&'s Test, TestId>,
    changes: HashMap<&'s Change, ChangeId>,
    operators: HashTable<u32>,
}

/// A permutation of the facts that takes variables to variables and has these pairs, if there is one. The values that
/// are not named stay in their order.
fn complete(sas: &Sas, pairs: &[(Fact, Fact)]) -> Option<Vec<Fact>> {
    let (mut facts, mut is_taken) = (vec![UNUSED; sas.facts()], vec![false; sas.facts()]);
    let mut variables = Vec::from_iter(0..sas.variables.all.len());
    for &(from, to) in pairs {
        (facts[from as usize], variables[sas.parts(from).0]) = (to, sas.parts(to).0);
        (!std::mem::replace(&mut is_taken[to as usize], true)).then_some(())?;
    }
    for (from, &to) in variables.iter().enumerate() {
        let mut free = sas.facts_of(to);
        (sas.values(from) == sas.values(to)).then_some(())?;
        for fact in sas.facts_of(from).map(|fact| fact as usize) {
            if facts[fact] == UNUSED {
                facts[fact] = free.find(|&other| !std::mem::replace(&mut is_taken[other as usize], true))?;
            }
            (sas.parts(facts[fact]).0 == to).then_some(())?;
        }
    }
    Some(facts)
}

impl<'s> Index<'s> {
    fn new(sas: &'s Sas) -> Self {
        let tests = sas.tests().iter().zip(0..).skip(sas.facts()).collect();
        let changes = sas.changes().iter().zip(0..).skip(sas.facts()).collect();
        let hash = |&operator: &u32| FixedState::default().hash_one(Self::key(sas, operator));
        let mut operators = HashTable::with_capacity(sas.costs.len());
        sas.operators().for_each(|operator| _ = operators.insert_unique(hash(&operator), operator, hash));
        Self { sas, tests, changes, operators }
    }

    fn key(sas: &Sas, operator: u32) -> (&[TestId], &[ChangeId], u32) {
        (&sas.preconditions[operator], &sas.effects[operator], sas.costs[operator as usize])
    }

    /// The image of a condition, given that of each test that has one.
    fn condition(&self, condition: &[TestId], tests: &[Option<TestId>]) -> Option<Condition> {
        let mut image = condition.iter().map(|&id| tests[id as usize]).collect::<Option<Vec<_>>>()?;
        image.sort_unstable_by_key(|&id| (self.sas.test(id).variable().unwrap_or(usize::MAX), id));
        Some(image)
    }

    fn test(&self, test: &Test, facts: &[Fact], tests: &[Option<TestId>]) -> Option<TestId> {
        let image = match test {
            Test::Is(variable, _) | Test::Among(variable, _) => {
                let (mut to, mut values) = (0, vec![0; bits::words_for(self.sas.values(*variable) as usize)]);
                for (image, value) in test.values().map(|value| self.image(facts, *variable, value)) {
                    to = image;
                    bits::add(&mut values, value);
                }
                Test::Among(to, values.into())
            }
            Test::Any(ways) => {
                let mut ways = ways.iter().map(|way| self.condition(way, tests)).collect::<Option<Vec<_>>>()?;
                ways.sort_unstable();
                Test::Any(ways)
            }
        };
        self.tests.get(&image).copied()
    }

    fn image(&self, facts: &[Fact], variable: usize, value: u32) -> (usize, u32) {
        self.sas.parts(facts[self.sas.fact(variable, value) as usize])
    }

    fn change(&self, Change { variable, to }: &Change, facts: &[Fact], tests: &[Option<TestId>]) -> Option<ChangeId> {
        let value = |value| if value == UNUSED { UNUSED } else { self.image(facts, *variable, value).1 };
        let to = match to {
            NewValue::Is(old) => NewValue::Is(value(*old)),
            NewValue::Of(source, old) => {
                let mut table = old.clone();
                (0..).zip(old).for_each(|(key, &new)| table[self.image(facts, *source, key).1 as usize] = value(new));
                NewValue::Of(self.image(facts, *source, 0).0, table)
            }
            NewValue::Cases(cases) => {
                let image =
                    |(condition, new): &(Condition, u32)| Some((self.condition(condition, tests)?, value(*new)));
                NewValue::Cases(cases.iter().map(image).collect::<Option<_>>()?)
            }
            NewValue::Unknown => NewValue::Unknown,
        };
        self.changes.get(&Change { variable: self.image(facts, *variable, 0).0, to }).copied()
    }

    /// Whether a permutation of the facts keeps the goals and the operators.
    fn is_kept(&self, facts: &[Fact]) -> bool {
        let (sas, mut tests) = (self.sas, Vec::from_iter(facts.iter().copied().map(Some)));
        sas.tests()[facts.len()..].iter().for_each(|test| tests.push(self.test(test, facts, &tests)));
        let others = sas.changes()[facts.len()..].iter().map(|change| self.change(change, facts, &tests));
        let changes = Vec::from_iter(facts.iter().copied().map(Some).chain(others));
        let is_fixed = |ids: &[u32], images: &[Option<u32>]| ids.iter().all(|&id| images[id as usize] == Some(id));
        let find = |(precondition, effect, cost): (&[TestId], &[ChangeId], u32)| {
            let mut effect = effect.iter().map(|&id| changes[id as usize]).collect::<Option<Vec<_>>>()?;
            effect.sort_unstable_by_key(|&id| sas.change(id).variable);
            let key = (&self.condition(precondition, &tests)?[..], &effect[..], cost);
            self.operators.find(FixedState::default().hash_one(key), |&other| Self::key(sas, other) == key)
        };
        let is_goal = |image: Condition| sas.goals.iter().any(|goal| *goal == image);
        let mut operators = sas.operators().map(|operator| Self::key(sas, operator));
        sas.goals.iter().all(|goal| self.condition(goal, &tests).is_some_and(is_goal))
            && operators.all(|key| is_fixed(key.0, &tests) && is_fixed(key.1, &changes) || find(key).is_some())
    }
}

impl Symmetry {
    fn new(sas: &Sas, facts: Vec<Fact>) -> Self {
        let is_moved = |&variable: &usize| sas.facts_of(variable).any(|fact| facts[fact as usize] != fact);
        let target = |variable| sas.parts(facts[sas.fact(variable, 0) as usize]).0;
        let mut sources = Vec::from_iter((0..sas.variables.all.len()).filter(is_moved));
        sources.sort_unstable_by_key(|&variable| target(variable));
        let moved = sources.into_iter().map(|variable| {
            let values = sas.facts_of(variable).map(|fact| sas.parts(facts[fact as usize]).1).collect();
            Moved { to: sas.bits(target(variable)), from: sas.bits(variable), values }
        });
        Self { moved: moved.collect(), facts }
    }

    /// Whether the image of a state has a lower value in the first variable in which they differ.
    #[inline]
    fn lowers(&self, state: &[u64]) -> bool {
        let values =
            self.moved.iter().map(|it| (u64::from(it.values[it.from.read(state) as usize]), it.to.read(state)));
        values.into_iter().find(|(new, old)| new != old).is_some_and(|(new, old)| new < old)
    }
}

impl Orbits {
    /// `None` if no suggestion is a symmetry. Each is the facts that it moves, with what they become.
    pub(crate) fn new(
        sas: &Sas,
        start: &[u32],
        suggestions: &[Vec<(Fact, Fact)>],
        limits: &Limits,
    ) -> Result<Option<Self>, Reason> {
        if suggestions.is_empty() {
            return Ok(None);
        }
        let (mut lease, mut scratch) = (limits.budget().lease(), limits.budget().lease());
        scratch.grow(INDEX_BYTES * (sas.costs.len() + sas.tests().len() + sas.changes().len()))?;
        let (index, mut generators) = (Index::new(sas), Vec::new());
        let keeps_start = |facts: &Vec<Fact>| {
            let mut images = start.iter().enumerate().map(|(variable, &value)| index.image(facts, variable, value));
            images.all(|(variable, value)| start[variable] == value)
        };
        let steps = sas.size().saturating_mul(STEPS[0]).min(STEPS[1]);
        for pairs in suggestions.iter().take((steps / sas.size().max(1)) as usize) {
            limits.check()?;
            if let Some(facts) = complete(sas, pairs).filter(keeps_start).filter(|facts| index.is_kept(facts)) {
                let symmetry = Symmetry::new(sas, facts);
                lease.grow(2 * size_of_val(&symmetry.facts[..]) + size_of_val(&symmetry.moved[..]))?;
                generators.extend((!symmetry.moved.is_empty()).then_some(symmetry));
            }
        }
        Ok((!generators.is_empty()).then_some(Self { generators, _lease: lease }))
    }

    pub(crate) fn len(&self) -> usize {
        self.generators.len()
    }

    /// What each generator makes of each fact.
    #[cfg(feature = "spill")]
    pub(crate) fn images(&self) -> impl Iterator<Item = Fact> {
        self.generators.iter().flat_map(|symmetry| symmetry.facts.iter().copied())
    }

    /// Replaces a state by its image under generators, for as long as one lowers it. Two states of an orbit may end
    /// differently, which only costs time. `applied` sees what each of those does to the facts.
    #[inline]
    pub(crate) fn reduce(&self, state: &mut [u64], before: &mut Vec<u64>, mut applied: impl FnMut(&[Fact])) {
        let mut tried = 0;
        for symmetry in self.generators.iter().cycle() {
            if symmetry.lowers(state) {
                state[..].clone_into(before);
                symmetry
                    .moved
                    .iter()
                    .for_each(|it| it.to.write(it.values[it.from.read(before) as usize].into(), state));
                applied(&symmetry.facts);
                tried = 0;
            } else if tried + 1 == self.generators.len() {
                return;
            } else {
                tried += 1;
            }
        }
    }
}
