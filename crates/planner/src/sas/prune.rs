//! A task without the operators and the values that h² has ruled out. It has the same solutions.

use fewest_search::{Limits, Reason};

use super::bits;
use super::builder::{ALWAYS, Builder, NEVER};
use super::pairs::{self, Findings};
use super::task::{Change, ChangeId, Fact, NewValue, Sas, Test, TestId, UNUSED};
use crate::rows::Rows;
use crate::task::Variables;

/// The steps that h² may take: so many for each part of the task, but within these. About four take a nanosecond.
const STEPS_EACH: u64 = 6000;
const STEPS: [u64; 2] = [40_000_000, 6_000_000_000];

/// A task and its start, in which each value may have stood for a fact of an earlier task.
pub struct Pruned {
    /// The task.
    pub sas: Sas,
    /// The value of each variable.
    pub start: Vec<u32>,
    /// For each earlier fact, the test that it holds now: a fact, [`ALWAYS`] or [`NEVER`].
    pub facts: Vec<TestId>,
}

struct Rewriting<'a> {
    old: &'a Sas,
    builder: Builder,
    /// What each old test has become. The first are those of the facts.
    tests: Vec<TestId>,
    /// What each old variable has become, if it still varies.
    variables: Vec<Option<usize>>,
}

/// The facts that a state may have after live operators. A conditional effect may give one that is a dead end.
fn kept_facts(sas: &Sas, start: &[u32], Findings { pairs, reachable, is_live }: &Findings) -> Vec<bool> {
    let mut is_kept = Vec::from_iter((0..sas.facts() as Fact).map(|fact| bits::has(pairs.row(fact), fact)));
    start.iter().enumerate().for_each(|(variable, &value)| is_kept[sas.fact(variable, value) as usize] = true);
    let mut is_used = vec![false; sas.changes().len()];
    sas.effects.pairs().filter(|pair| is_live[pair.0 as usize]).for_each(|(_, id)| is_used[id as usize] = true);
    for (Change { variable, to }, _) in sas.changes().iter().zip(is_used).filter(|entry| entry.1) {
        let values = match to {
            NewValue::Is(value) => vec![*value],
            NewValue::Of(_, table) => table.iter().copied().filter(|&value| value != UNUSED).collect(),
            NewValue::Cases(cases) => cases.iter().map(|case| case.1).collect(),
            NewValue::Unknown => (0..sas.values(*variable)).collect(),
        };
        let facts = values.into_iter().map(|value| sas.fact(*variable, value));
        facts.for_each(|fact| is_kept[fact as usize] |= bits::has(reachable, fact));
    }
    is_kept
}

impl<'a> Rewriting<'a> {
    fn new(old: &'a Sas, is_kept: &[bool], limits: &Limits) -> Result<Self, Reason> {
        let (mut tests, mut variables, mut sizes, mut facts) = (Vec::new(), Vec::new(), Vec::new(), 0..);
        for variable in 0..old.variables.all.len() {
            let own = old.facts_of(variable).map(|fact| is_kept[fact as usize]);
            let count = own.clone().filter(|&is_kept| is_kept).count();
            let mut next = || if count > 1 { facts.next().expect("they are endless") } else { ALWAYS };
            tests.extend(own.map(|is_kept| if is_kept { next() } else { NEVER }));
            variables.push((count > 1).then_some(sizes.len()));
            sizes.extend((count > 1).then_some(count));
        }
        let builder = Builder::new(Variables::packed(&sizes), &limits.budget())?;
        let mut rewriting = Self { old, builder, tests, variables };
        // A disjunction comes after the tests that it is made of.
        for test in &old.tests()[old.facts()..] {
            let ways = match test {
                Test::Any(ways) => ways.iter().map(|way| rewriting.tests(way)).collect(),
                Test::Is(variable, _) | Test::Among(variable, _) => {
                    test.values().map(|value| rewriting.tests(&[old.fact(*variable, value)])).collect()
                }
            };
            let new = limits.check().and_then(|()| rewriting.builder.any(ways))?;
            rewriting.tests.push(new);
        }
        Ok(rewriting)
    }

    fn tests(&self, condition: &[TestId]) -> Vec<TestId> {
        condition.iter().map(|&id| self.tests[id as usize]).collect()
    }

    /// What a value of a variable that still varies has become, unless it never occurs.
    fn value(&self, variable: usize, value: u32) -> Option<u32> {
        let fact = (value != UNUSED).then(|| self.tests[self.old.fact(variable, value) as usize]);
        fact.filter(|&fact| fact != NEVER).map(|fact| self.builder.sas().parts(fact).1)
    }

    fn change(
        &mut self,
        Change { variable, to }: &Change,
        precondition: &[TestId],
    ) -> Result<Option<ChangeId>, Reason> {
        let (old, Some(new)) = (*variable, self.variables[*variable]) else { return Ok(None) };
        match to {
            NewValue::Is(value) => Ok(Some(self.tests[self.old.fact(old, *value) as usize])),
            NewValue::Of(source, table) => {
                let kept = self.old.facts_of(*source).zip(table).filter(|entry| self.tests[entry.0 as usize] != NEVER);
                let table = Vec::from_iter(kept.map(|(_, &value)| self.value(old, value).unwrap_or(UNUSED)));
                match self.variables[*source] {
                    Some(source) => self.builder.table(new, source, table),
                    None => Ok((table[0] != UNUSED).then(|| self.builder.sas().fact(new, table[0]))),
                }
            }
            NewValue::Cases(cases) => {
                let cases =
                    cases.iter().filter_map(|(tests, value)| Some((self.tests(tests), self.value(old, *value)?)));
                self.builder.cases(new, precondition, Vec::from_iter(cases).into_iter())
            }
            NewValue::Unknown => self.builder.unknown(new).map(Some),
        }
    }

    fn operator(&mut self, operator: u32) -> Result<(), Reason> {
        let old = self.old;
        for precondition in self.builder.ways(self.tests(&old.preconditions[operator]))? {
            let changes = old.effects[operator].iter().map(|&id| self.change(old.change(id), &precondition));
            let effect = changes.filter_map(Result::transpose).collect::<Result<_, _>>()?;
            self.builder.operator(
                (old.labels[operator as usize], old.costs[operator as usize]),
                &precondition,
                effect,
            )?;
        }
        Ok(())
    }

    /// The pairs, as they are numbered now.
    fn companions(&self, findings: &Findings, limits: &Limits) -> Result<Rows<u64>, Reason> {
        let (count, mut rows) = (self.builder.sas().facts(), Rows::new(&limits.budget())?);
        let (facts, mut row) = (&self.tests[..self.old.facts()], vec![0; bits::words_for(count)]);
        for (fact, _) in (0..).zip(facts).filter(|entry| *entry.1 < ALWAYS) {
            limits.check()?;
            bits::spanning(0..count as Fact).for_each(|(place, mask)| row[place] = mask);
            let words = findings.pairs.row(fact).iter().enumerate();
            let others = words.flat_map(|(place, word)| bits::in_word(place, !word));
            let others = others.filter_map(|other| facts.get(other as usize).filter(|&&new| new < ALWAYS));
            others.for_each(|&other| bits::remove(&mut row, other));
            rows.push(&row)?;
        }
        Ok(rows)
    }
}

/// Prunes a task as far as a multiple of the work of making it allows. If that shows that there is no solution, it is
/// left without a goal.
pub fn prune(sas: Sas, start: Vec<u32>, limits: &Limits) -> Result<Pruned, Reason> {
    let steps = sas.size().saturating_mul(STEPS_EACH).clamp(STEPS[0], STEPS[1]);
    let Some(findings) = pairs::find(&sas, &start, steps, limits)? else {
        return Ok(Pruned { facts: (0..sas.facts() as Fact).collect(), sas, start });
    };
    let mut rewriting = Rewriting::new(&sas, &kept_facts(&sas, &start, &findings), limits)?;
    for operator in sas.operators().filter(|&operator| findings.is_live[operator as usize]) {
        operator.is_multiple_of(256).then(|| limits.check()).transpose()?;
        rewriting.operator(operator)?;
    }
    let first = Vec::from_iter(start.iter().enumerate().map(|(variable, &value)| sas.fact(variable, value)));
    if first.iter().all(|&fact| first.iter().all(|&other| bits::has(findings.pairs.row(fact), other))) {
        sas.goals.iter().try_for_each(|goal| rewriting.builder.goal(rewriting.tests(goal)))?;
    }
    let varying = start.iter().enumerate().filter(|entry| rewriting.variables[entry.0].is_some());
    let start = varying.filter_map(|(variable, &value)| rewriting.value(variable, value)).collect();
    let companions = Some(rewriting.companions(&findings, limits)?);
    let Rewriting { builder, tests: mut facts, .. } = rewriting;
    facts.truncate(sas.facts());
    Ok(Pruned { sas: Sas { companions, ..builder.finish() }, start, facts })
}
