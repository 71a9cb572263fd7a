//! Strong stubborn sets, found by way of facts (Röger and others 2020). Where operators are independent, only one of
//! their orders is tried.
//!
//! A set begins with the operators that can pass one failing test of the goal. For each of its operators it has either
//! all that interfere with it, if that applies, or else all that can pass one failing test of its precondition. Some
//! cheapest solution then begins with one of its operators.

use fewest_search::Reason;
use fewest_search::memory::Budget;

use super::bits;
use super::task::{Fact, Sas, TestId};
use crate::rows::Rows;

pub(crate) struct StubbornSets {
    /// The operators that give each fact, and that have each test.
    producers: Rows<u32>,
    consumers: Rows<u32>,
    /// The tests on each variable that any operator has.
    tests: Rows<TestId>,
}

/// One set in the making.
struct Closure<'a> {
    sets: &'a StubbornSets,
    members: Vec<u64>,
    /// The facts whose producers are members, and the tests whose consumers are.
    produced: Vec<u64>,
    consumed: Vec<u64>,
    open: Vec<u32>,
    steps: usize,
}

impl Closure<'_> {
    fn add(&mut self, operators: &[u32]) {
        self.steps += operators.len();
        for &operator in operators {
            if !bits::has(&self.members, operator) {
                bits::add(&mut self.members, operator);
                self.open.push(operator);
            }
        }
    }

    fn add_producers(&mut self, facts: impl Iterator<Item = Fact>) {
        for fact in facts {
            self.steps += 1;
            if !bits::has(&self.produced, fact) {
                bits::add(&mut self.produced, fact);
                self.add(&self.sets.producers[fact]);
            }
        }
    }

    /// Adds what can pass a failing test of a condition, and says whether there is one.
    fn enable(&mut self, sas: &Sas, condition: &[TestId], state: &impl Fn(usize) -> u32) -> bool {
        self.steps += 2 * condition.len();
        let mut failing = condition.iter().copied().filter(|&id| !sas.holds(&[id], state));
        let is_added = |&id: &TestId| sas.is_fact(id) && bits::has(&self.produced, id);
        let Some(id) = failing.clone().find(is_added).or_else(|| failing.next()) else { return false };
        let variable = sas.test(id).variable().expect("there are no disjunctions");
        self.add_producers(sas.test(id).values().map(|value| sas.fact(variable, value)));
        true
    }

    /// Adds the operators that can disable one, that it can disable, and that give other values than it does.
    fn add_interfering(&mut self, sas: &Sas, operator: u32) {
        for test in sas.preconditions[operator].iter().map(|&id| sas.test(id)) {
            let facts = sas.facts_of(test.variable().expect("there are no disjunctions"));
            self.add_producers(facts.clone().filter(|fact| !test.allows(fact - facts.start)));
        }
        for &fact in &sas.effects[operator] {
            let (variable, value) = sas.parts(fact);
            self.add_producers(sas.facts_of(variable).filter(|&other| other != fact));
            for &id in &self.sets.tests[variable as u32] {
                if !bits::has(&self.consumed, id) && !sas.test(id).allows(value) {
                    bits::add(&mut self.consumed, id);
                    self.add(&self.sets.consumers[id]);
                }
            }
        }
    }
}

impl StubbornSets {
    /// `None` if the task has conditional effects or disjunctions.
    pub(crate) fn new(sas: &Sas, budget: &Budget) -> Result<Option<Self>, Reason> {
        let mut tests = sas.preconditions.items().iter().chain(sas.goals.items());
        let is_plain = sas.effects.items().iter().all(|&id| sas.is_fact(id));
        if sas.goals.len() != 1 || !is_plain || tests.any(|&id| sas.test(id).variable().is_none()) {
            return Ok(None);
        }
        let inverse = |rows: &Rows<u32>, count| Rows::grouped(count, rows.pairs().map(|(row, id)| (id, row)), budget);
        let (producers, consumers) =
            (inverse(&sas.effects, sas.facts())?, inverse(&sas.preconditions, sas.tests().len())?);
        let used = (0..).zip(sas.tests()).filter(|&(id, _)| !consumers[id].is_empty());
        let tests = used.filter_map(|(id, test)| Some((test.variable()? as u32, id)));
        let tests = Rows::grouped(sas.variables.all.len(), tests, budget)?;
        Ok(Some(Self { producers, consumers, tests }))
    }

    /// Keeps those of the operators that apply in a state which are in its stubborn set. Returns the steps taken.
    pub(crate) fn prune(&self, sas: &Sas, state: &[u64], applicable: &mut Vec<u32>) -> usize {
        let [members, produced, consumed] =
            [sas.costs.len(), sas.facts(), sas.tests().len()].map(|count| vec![0; bits::words_for(count)]);
        let mut closure = Closure { sets: self, members, produced, consumed, open: Vec::new(), steps: 0 };
        let (value, mut outside) = (|variable| sas.bits(variable).read(state) as u32, applicable.len());
        if outside < 2 || !closure.enable(sas, &sas.goals[0], &value) {
            return 0;
        }
        while let Some(operator) = closure.open.pop().filter(|_| outside > 0) {
            if !closure.enable(sas, &sas.preconditions[operator], &value) {
                closure.add_interfering(sas, operator);
                outside -= 1;
            }
        }
        applicable.retain(|&operator| bits::has(&closure.members, operator));
        closure.steps
    }
}
