//! One path through a program: the codes that it leaves to each variable, and the arithmetic of symbols along it.

use std::cmp::Ordering;
use std::rc::Rc;

use fewest_planner::task::{Condition, NoTask, Set, Variables};
use fewest_search::Limits;

use super::symbol::{Items, Symbol, Term};
use super::{Halt, Result, UNSUPPORTED};
use crate::lang::operator::Comparison;
use crate::lang::value::Value;

/// Steps between two looks at the limits.
const POLL_STEPS: u64 = 1 << 14;

/// Entries of a table that are worked out in the time of a step.
const PER_STEP: usize = 4;

/// No array of symbols is longer.
const LONGEST: usize = 1 << 14;

/// Terms stay below this, so that no sum of them overflows.
const SMALL: u64 = 1 << 40;

/// What an outline may pass over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Site {
    /// A condition that only rules moves out, by its address.
    Guard(usize),
    /// Any other part of the program, by its address and its size.
    Part(usize, usize),
    /// The end of a move for one field.
    Field(usize),
}

pub(super) struct Path<'a> {
    variables: &'a Variables,
    limits: &'a Limits,
    sets: Vec<Set>,
    narrowed: Vec<usize>,
    /// Each choice that has been made, and how many there were. The first `depth` lie behind this run.
    choices: Vec<(usize, usize)>,
    depth: usize,
    pub(super) steps: u64,
    most_steps: u64,
    /// In an outline: the part of the program that is running, and how many more paths each has made.
    pub(super) site: Option<Site>,
    pub(super) forks: Vec<(Site, u64)>,
}

impl<'a> Path<'a> {
    pub(super) fn new(variables: &'a Variables, most_steps: u64, limits: &'a Limits) -> Self {
        let sets = (0..variables.all.len()).map(|variable| variables.full(variable)).collect();
        let (narrowed, choices, depth, steps, site, forks) = Default::default();
        Self { variables, limits, sets, narrowed, choices, depth, steps, most_steps, site, forks }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        let before = self.steps;
        self.steps = before.saturating_add(steps as u64);
        if self.steps > self.most_steps {
            return Err(Halt::GiveUp(NoTask::OutOfSteps));
        }
        Ok(if before / POLL_STEPS == self.steps / POLL_STEPS { Ok(()) } else { self.limits.check() }?)
    }

    /// Comes before making an array.
    pub(super) fn make_room(&mut self, length: usize) -> Result<()> {
        if length > LONGEST { Err(UNSUPPORTED) } else { self.spend(length) }
    }

    /// Turns to the next path, if there is one.
    pub(super) fn turn(&mut self) -> bool {
        self.narrowed.drain(..).for_each(|variable| self.sets[variable] = self.variables.full(variable));
        self.depth = 0;
        while self.choices.pop_if(|(choice, count)| *choice + 1 == *count).is_some() {}
        self.choices.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }

    pub(super) fn condition(&self) -> Condition {
        let mut variables = self.narrowed.clone();
        variables.sort_unstable();
        variables.dedup();
        Condition(variables.into_iter().map(|variable| (variable, self.sets[variable])).collect())
    }

    pub(super) fn set(&self, variable: usize) -> Set {
        self.sets[variable]
    }

    /// One of `count` ways to go on.
    pub(super) fn choose(&mut self, count: usize) -> Result<usize> {
        if count < 2 {
            return if count == 0 { Err(Halt::Nothing) } else { Ok(0) };
        } else if self.depth == self.choices.len() {
            self.choices.push((0, count));
            self.site.into_iter().for_each(|site| self.blame(site, count as u64 - 1));
        }
        self.depth += 1;
        Ok(self.choices[self.depth - 1].0)
    }

    fn blame(&mut self, site: Site, paths: u64) {
        match self.forks.iter_mut().rfind(|entry| entry.0 == site) {
            Some(entry) => entry.1 = entry.1.saturating_add(paths),
            None => self.forks.push((site, paths)),
        }
    }

    /// Splits the codes of a variable by a key, and follows one part.
    pub(super) fn split<K: Ord + Copy>(&mut self, variable: usize, key: impl Fn(u8) -> K) -> Result<K> {
        let set = self.sets[variable];
        let mut keys = Vec::from_iter(set.iter().map(&key));
        self.spend(1 + keys.len() / PER_STEP)?;
        keys.sort_unstable();
        keys.dedup();
        let chosen = keys[self.choose(keys.len())?];
        let (before, part) = (self.narrowed.len(), set.filter(|code| key(code) == chosen));
        if part != set
            && !self.variables.narrow(&mut self.sets, variable, part, &mut |variable| self.narrowed.push(variable))
        {
            return Err(Halt::Nothing);
        }
        self.spend((self.narrowed.len() - before) / PER_STEP).map(|()| chosen)
    }

    /// The least and the greatest number of a term.
    pub(super) fn range(&self, term: &Term) -> (i64, i64) {
        let numbers = self.sets[term.variable].iter().map(|code| term.at(code));
        numbers.fold((i64::MAX, i64::MIN), |(least, most), number| (least.min(number), most.max(number)))
    }

    /// A scalar as a term of at most one variable, and a number if it cannot vary.
    pub(super) fn single(&mut self, symbol: Symbol) -> Result<std::result::Result<Term, i64>> {
        let term = match symbol {
            Symbol::Known(value) => return Ok(Err(value.int())),
            Symbol::Of(term) => term,
            Symbol::Sum(terms) => {
                let (last, others) = terms.split_last().expect("a sum has terms");
                let known =
                    others.iter().map(|term| self.split(term.variable, |code| term.at(code))).sum::<Result<i64>>()?;
                Term {
                    variable: last.variable,
                    table: last.table.iter().map(|number| number.wrapping_add(known)).collect(),
                }
            }
            Symbol::Array(_) | Symbol::List(..) | Symbol::Bag(..) | Symbol::Found(_) | Symbol::Unknown => {
                return Err(UNSUPPORTED);
            }
        };
        self.spend(self.sets[term.variable].len() / PER_STEP)?;
        let (least, most) = self.range(&term);
        Ok(if least == most { Err(least) } else { Ok(term) })
    }

    pub(super) fn number(&mut self, symbol: Symbol) -> Result<i64> {
        self.single(symbol)?.map_or_else(Ok, |term| self.split(term.variable, |code| term.at(code)))
    }

    /// A function of a scalar. The codes for which it halts are split off.
    pub(super) fn map(&mut self, symbol: Symbol, mut change: impl FnMut(i64) -> Result<i64>) -> Result<Symbol> {
        match self.single(symbol)? {
            Ok(term) => self.tabulate(term.variable, |code| change(term.at(code))),
            Err(number) => change(number).map(Symbol::from),
        }
    }

    fn tabulate(&mut self, variable: usize, mut entry: impl FnMut(u8) -> Result<i64>) -> Result<Symbol> {
        let (mut table, mut halting, mut halt) = (vec![0; self.variables.all[variable].values], Set::default(), None);
        self.spend(1 + table.len() / PER_STEP)?;
        for code in self.sets[variable].iter() {
            match entry(code) {
                Ok(number) => table[usize::from(code)] = number,
                Err(why @ Halt::GiveUp(_)) => return Err(why),
                Err(why) => halt = Some(why).inspect(|_| halting.add(code)),
            }
        }
        match halt {
            Some(why) if self.split(variable, |code| halting.has(code))? => Err(why),
            _ => Ok(Symbol::Of(Term { variable, table: table.into() })),
        }
    }

    /// A function of two scalars. If they hang on different variables, the first is split.
    pub(super) fn combine(&mut self, a: Symbol, b: Symbol, join: impl Fn(i64, i64) -> Result<i64>) -> Result<Symbol> {
        match (self.single(a)?, self.single(b)?) {
            (Ok(a), Ok(b)) if a.variable == b.variable => {
                self.tabulate(a.variable, |code| join(a.at(code), b.at(code)))
            }
            (Ok(a), Err(b)) => self.map(Symbol::Of(a), |a| join(a, b)),
            (a, b) => {
                let a = a.map_or_else(Ok, |a| self.number(Symbol::Of(a)))?;
                self.map(b.map_or_else(Symbol::from, Symbol::Of), |b| join(a, b))
            }
        }
    }

    /// A scalar as a number and some terms, if all are small.
    pub(super) fn terms(&self, symbol: &Symbol) -> Option<(i64, Vec<Term>)> {
        let (number, terms) = match symbol {
            Symbol::Known(value) => (value.int(), Vec::new()),
            Symbol::Of(term) => (0, vec![term.clone()]),
            Symbol::Sum(terms) => (0, terms.to_vec()),
            Symbol::Array(_) | Symbol::List(..) | Symbol::Bag(..) | Symbol::Found(_) | Symbol::Unknown => return None,
        };
        let ends = terms.iter().flat_map(|term| <[i64; 2]>::from(self.range(term)));
        ends.chain([number]).all(|end| end.unsigned_abs() < SMALL).then_some((number, terms))
    }

    /// `a + sign * b`, which splits nothing while the numbers are small.
    pub(super) fn add(&mut self, a: Symbol, b: Symbol, sign: i64) -> Result<Symbol> {
        let (Some((first, mut terms)), Some((second, more))) = (self.terms(&a), self.terms(&b)) else {
            let join = |a: i64, b| if sign > 0 { a.checked_add(b) } else { a.checked_sub(b) }.ok_or(Halt::Fault);
            return self.combine(a, b, join);
        };
        let plus = |term: &Term, added: &dyn Fn(usize) -> i64| {
            let table = term.table.iter().enumerate().map(|(code, number)| number.wrapping_add(added(code)));
            Term { variable: term.variable, table: table.collect() }
        };
        self.spend(terms.iter().chain(&more).map(|term| 1 + term.table.len() / PER_STEP).sum())?;
        for term in more {
            let signed = |code: usize| term.table[code].wrapping_mul(sign);
            match terms.iter_mut().find(|known| known.variable == term.variable) {
                Some(known) => *known = plus(known, &signed),
                None => {
                    terms.push(Term { variable: term.variable, table: (0..term.table.len()).map(signed).collect() })
                }
            }
        }
        let number = first + sign * second;
        let Some(head) = terms.first_mut() else { return Ok(number.into()) };
        *head = plus(head, &|_| number);
        Ok(if let [only] = &terms[..] { Symbol::Of(only.clone()) } else { Symbol::Sum(terms.into()) })
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Symbol, b: Symbol) -> Result<Symbol> {
        match (&a, &b) {
            _ if a.is_array() => {
                let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
                Ok(comparison.holds(self.order(a, b, is_equality)?).into())
            }
            (Symbol::Sum(terms), Symbol::Known(bound)) => {
                self.compare_sum(terms, |sum| comparison.holds(sum.cmp(&bound.int())))
            }
            (Symbol::Known(bound), Symbol::Sum(terms)) => {
                self.compare_sum(terms, |sum| comparison.holds(bound.int().cmp(&sum)))
            }
            _ => self.combine(a, b, |a, b| Ok(comparison.holds(a.cmp(&b)).into())),
        }
    }

    /// Splits only so many terms as decide a test, which is why `count(pegs) == 1` has few paths.
    fn compare_sum(&mut self, terms: &[Term], test: impl Fn(i64) -> bool) -> Result<Symbol> {
        let ranges = Vec::from_iter(terms.iter().map(|term| self.range(term)));
        let (mut least, mut most) = ranges.iter().fold((0, 0), |sums, range| (sums.0 + range.0, sums.1 + range.1));
        for (term, (low, high)) in terms.iter().zip(ranges) {
            self.spend(1 + (most - least).min(LONGEST as i64) as usize / 16)?;
            if most - least <= LONGEST as i64 && (least..=most).all(|sum| test(sum) == test(least)) {
                break;
            }
            let number = self.split(term.variable, |code| term.at(code))?;
            (least, most) = (least + number - low, most + number - high);
        }
        Ok(test(least).into())
    }

    /// With `is_equality`, any order stands for "unequal".
    pub(super) fn order(&mut self, a: Symbol, b: Symbol, is_equality: bool) -> Result<Ordering> {
        if let (Symbol::Known(a), Symbol::Known(b)) = (&a, &b) {
            return self.spend(a.weight().min(b.weight()) as usize).map(|()| a.cmp(b));
        } else if !a.is_array() {
            let sign = self.combine(a, b, |a, b| Ok(if is_equality { (a != b).into() } else { a.cmp(&b) as i64 }))?;
            return Ok(self.number(sign)?.cmp(&0));
        }
        let (a, b) = (self.items(a)?, self.items(b)?);
        for (a, b) in a.iter().zip(b.iter()).filter(|_| !is_equality || a.len() == b.len()) {
            if let order @ (Ordering::Less | Ordering::Greater) = self.order(a.clone(), b.clone(), is_equality)? {
                return Ok(order);
            }
        }
        Ok(a.len().cmp(&b.len()))
    }

    /// The elements of an array.
    pub(super) fn items(&mut self, array: Symbol) -> Result<Items> {
        match array {
            Symbol::Array(items) => Ok(items),
            Symbol::Known(array) => {
                self.make_room(array.len())?;
                Ok(Rc::new(array.items().map(|item| Symbol::Known(item.to_value())).collect()))
            }
            Symbol::List(length, items) => Ok(Rc::new(items[..self.number(Symbol::Of(length))? as usize].to_vec())),
            Symbol::Of(_) | Symbol::Sum(_) | Symbol::Bag(..) | Symbol::Found(_) | Symbol::Unknown => Err(UNSUPPORTED),
        }
    }

    pub(super) fn len(&mut self, array: &Symbol) -> Result<usize> {
        if let Symbol::Known(array) = array {
            Ok(array.len())
        } else {
            self.items(array.clone()).map(|items| items.len())
        }
    }

    /// Splits until it is known.
    pub(super) fn value(&mut self, symbol: Symbol) -> Result<Value> {
        match symbol {
            Symbol::Known(value) => Ok(value),
            _ if symbol.is_array() => self.items(symbol)?.iter().map(|item| self.value(item.clone())).collect(),
            _ => self.number(symbol).map(Value::Int),
        }
    }

    /// An insertion sort, which asks as little as it can of an array that is nearly in order.
    pub(super) fn sort(&mut self, items: &mut [Symbol]) -> Result<()> {
        for end in 1..items.len() {
            for place in (0..end).rev() {
                if self.order(items[place].clone(), items[place + 1].clone(), false)?.is_le() {
                    break;
                }
                items.swap(place, place + 1);
                self.spend(1)?;
            }
        }
        Ok(())
    }
}
