//! The operators and the goal as a pattern sees them. Those that it cannot tell apart are one *class*.
//!
//! The values of a pattern's variables are numbered one after another. A class allows a set of those: what its tests
//! ask, less whatever h² has shown cannot hold with them (constrained abstraction; Haslum, Bonet and Geffner 2005).

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::causal::Causal;
use crate::heuristics::refinable::Work;
use crate::interned::Interned;
use crate::rows::Rows;
use crate::sas::{ChangeId, Sas, TestId, bits};

/// What classing an operator takes, and what each of its tests and changes adds.
const OPERATOR_WORK: [Work; 2] = [25, 3];

const UNCHANGED: u64 = u64::MAX;
const OUTSIDE: u32 = u32::MAX;

pub(super) struct Classes {
    /// The number of each variable's first value, and then how many there are.
    pub(super) firsts: Vec<u32>,
    /// The place in the pattern of each variable of the task.
    places: Vec<u32>,
    /// For each class: the values that it allows, and then its change of each variable.
    keys: Interned,
    /// The words of a set of values.
    words: usize,
    /// Of each class. That of a goal has none.
    pub(super) operators: Rows<u32>,
    pub(super) work: Work,
}

/// For each test, the values that can hold with it. They are worked out when they are first needed.
struct Fitting<'a> {
    sas: &'a Sas,
    pattern: &'a [usize],
    firsts: &'a [u32],
    /// Where the set of each test begins. The first set has all values.
    found: List<Option<u32>>,
    sets: List<u64>,
    words: usize,
}

impl Fitting<'_> {
    #[inline]
    fn of(&mut self, id: TestId) -> Result<&[u64], Reason> {
        let first = match self.found[id as usize] {
            Some(first) => first,
            None => self.find(id).map(|first| *self.found[id as usize].insert(first))?,
        };
        Ok(&self.sets[first as usize..][..self.words])
    }

    fn find(&mut self, id: TestId) -> Result<u32, Reason> {
        let (sas, test, mut set) = (self.sas, self.sas.test(id), self.sets[..self.words].to_vec());
        let companions = sas.companions.as_ref().filter(|_| sas.is_fact(id)).map(|rows| &rows[id]);
        for (&variable, &first) in self.pattern.iter().zip(self.firsts) {
            let is_tested = test.variable() == Some(variable);
            for value in 0..if is_tested || companions.is_some() { sas.values(variable) } else { 0 } {
                if is_tested && !test.allows(value)
                    || companions.is_some_and(|it| !bits::has(it, sas.fact(variable, value)))
                {
                    bits::remove(&mut set, first + value);
                }
            }
        }
        let first = u32::try_from(self.sets.len()).or(Err(Reason::Memory))?;
        if set == self.sets[..self.words] { Ok(0) } else { self.sets.extend(&set).map(|()| first) }
    }

    fn narrow(&mut self, set: &mut [u64], ids: impl Iterator<Item = TestId>) -> Result<(), Reason> {
        set.copy_from_slice(&self.sets[..self.words]);
        ids.into_iter().try_for_each(|id| self.of(id).map(|fitting| bits::intersect(set, fitting)))
    }
}

impl Classes {
    /// The least that making them takes.
    pub(super) fn least_work(causal: &Causal, pattern: &[usize]) -> Work {
        let affecting = pattern.iter().map(|&variable| causal.affecting[variable as u32].len() as Work);
        affecting.max().unwrap_or(0) * OPERATOR_WORK[0]
    }

    pub(super) fn new(causal: &Causal, pattern: &[usize], pool: &ThreadPool) -> Result<Self, Reason> {
        let (sas, budget) = (causal.sas, &pool.budget);
        let (mut firsts, mut places) = (vec![0], vec![OUTSIDE; sas.variables.all.len()]);
        for (place, &variable) in pattern.iter().enumerate() {
            places[variable] = place as u32;
            firsts.push(firsts[place] + sas.values(variable));
        }
        let (values, mut work) = (firsts[pattern.len()], (places.len() + sas.tests().len()) as Work / 4);
        let all = Vec::from_iter(bits::spanning(0..values).map(|(_, mask)| mask));
        let (found, words) = (List::filled(budget, None, sas.tests().len(), || Ok(()))?, all.len());
        let mut fitting = Fitting { sas, pattern, firsts: &firsts, found, sets: List::adopt(all, budget)?, words };
        let (mut keys, mut members) = (Interned::new(words + pattern.len(), budget), List::new(budget));
        let (mut key, mut after) = (vec![UNCHANGED; words + pattern.len()], vec![0; words]);
        for goal in sas.goals.iter() {
            fitting.narrow(&mut key[..words], goal.iter().copied()).and_then(|()| keys.add(&key))?;
            work += OPERATOR_WORK[0] + OPERATOR_WORK[1] * goal.len() as Work;
        }
        for (first_changed, &variable) in pattern.iter().enumerate() {
            for (round, &operator) in causal.affecting[variable as u32].iter().enumerate() {
                let ((allowed, changes), effect) = (key.split_at_mut(words), &sas.effects[operator]);
                changes.fill(UNCHANGED);
                for &id in effect {
                    changes
                        .get_mut(places[sas.change(id).variable] as usize)
                        .into_iter()
                        .for_each(|it| *it = id.into());
                }
                work += OPERATOR_WORK[1] * effect.len() as Work;
                pool.check_at(round)?;
                if changes[..first_changed].iter().any(|&change| change != UNCHANGED) {
                    continue;
                }
                // What it leaves as it is must also fit what it gives.
                fitting.narrow(&mut after, effect.iter().copied().filter(|&id| sas.is_fact(id)))?;
                for (ends, _) in firsts.windows(2).zip(&*changes).filter(|entry| *entry.1 != UNCHANGED) {
                    bits::spanning(ends[0]..ends[1]).for_each(|(place, mask)| after[place] |= mask);
                }
                fitting.narrow(allowed, sas.preconditions[operator].iter().copied())?;
                bits::intersect(allowed, &after);
                members.push((keys.add(&key)?, operator))?;
                work += OPERATOR_WORK[0] + OPERATOR_WORK[1] * (words + sas.preconditions[operator].len()) as Work;
            }
        }
        work += fitting.found.iter().flatten().count() as Work * (20 + Work::from(values));
        let operators = Rows::grouped(keys.len(), members.iter().copied(), budget)?;
        Ok(Self { firsts, places, keys, words, operators, work })
    }

    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    /// The place of a variable in the pattern, if it has one.
    #[inline]
    pub(super) fn place(&self, variable: usize) -> Option<usize> {
        Some(self.places[variable]).filter(|&place| place != OUTSIDE).map(|place| place as usize)
    }

    /// The values that a class allows.
    pub(super) fn allowed(&self, class: u32) -> &[u64] {
        &self.keys.row(class)[..self.words]
    }

    /// The changes of a class, each after the place of its variable.
    #[inline]
    pub(super) fn changes(&self, class: u32) -> impl Iterator<Item = (usize, ChangeId)> {
        let changes = self.keys.row(class)[self.words..].iter().enumerate();
        changes.filter(|entry| *entry.1 != UNCHANGED).map(|(place, &id)| (place, id as ChangeId))
    }
}
