//! Bags: arrays that are sorted between moves, and whose order is never looked at. Any other use of one gives up.
//!
//! The variables count its members before the move. A member that `find` has pointed to is *taken*, and may be
//! rewritten.

use super::expression::Take;
use super::symbol::{Symbol, Term};
use super::variables::{count_of, counted_at};
use super::{Halt, Result, Splitter, UNSUPPORTED};
use crate::lang::ir::{Generator, Op, Place, Rearrangement, Sequence, Stmt, Variable, has_statement};
use crate::lang::operator::Comparison;
use crate::lang::value::{Value, View};

struct Member {
    bag: usize,
    /// The variable that counted it before the move.
    variable: usize,
    value: Symbol,
    is_written: bool,
    /// Whether its bag has been sorted since a write, so that its index no longer points to it.
    is_lost: bool,
}

#[derive(Default)]
pub(super) struct Taken {
    members: Vec<Member>,
    writes: usize,
}

impl Taken {
    pub(super) fn value(&mut self, place: usize) -> &mut Symbol {
        &mut self.members[place].value
    }

    fn written(&self, bag: usize) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.bag == bag && member.is_written)
    }

    fn is_sorted(&self, bag: usize) -> bool {
        self.written(bag).all(|member| member.is_lost)
    }
}

/// The field that a rearrangement sorts as a whole, if it does.
pub(super) fn sorted_field(place: &Place, how: &Rearrangement) -> Option<usize> {
    let (Variable::State(field), Rearrangement::Sort) = (place.variable, how) else { return None };
    (place.indexes.is_empty() && place.slice.is_none()).then_some(field)
}

/// Whether some statement sorts a field.
pub(super) fn sorts(block: &[Stmt], field: usize) -> bool {
    has_statement(block, &|it| matches!(it, Stmt::Rearrange { place, how } if sorted_field(place, how) == Some(field)))
}

impl<'a> Splitter<'a> {
    /// The variable that counts a value in a bag, if it can be a member.
    fn count_of(&self, bag: usize, value: View) -> Option<usize> {
        Some(self.variables.fields[bag].leaves.start + count_of(&self.program.layout.fields[bag], value)?)
    }

    /// The value that a variable of a bag counts.
    fn counted_by(&self, variable: usize) -> Value {
        let bag = self.variables.all[variable].field;
        counted_at(&self.program.layout.fields[bag], variable - self.variables.fields[bag].leaves.start)
    }

    /// Its field, unless it is a copy from before a write.
    fn current(&self, bag: &Symbol) -> Result<usize> {
        match *bag {
            Symbol::Bag(field, writes) if matches!(self.state[field], Symbol::Bag(_, now) if now == writes) => {
                Ok(field)
            }
            _ => Err(UNSUPPORTED),
        }
    }

    pub(super) fn bag_length(&self, field: usize) -> i64 {
        self.program.layout.fields[field].domain.lengths()[0] as i64
    }

    /// What the writes add to the counts of a bag, by rising variable. `None` if a member has left the domain.
    fn changes(&mut self, bag: usize) -> Result<Option<Vec<(usize, i64)>>> {
        let mut changes = std::collections::BTreeMap::new();
        for (variable, value) in
            Vec::from_iter(self.taken.written(bag).map(|member| (member.variable, member.value.clone())))
        {
            let value = self.path.value(value)?;
            let Some(now) = self.count_of(bag, value.view()) else { return Ok(None) };
            *changes.entry(variable).or_insert(0) -= 1;
            *changes.entry(now).or_insert(0) += 1;
        }
        Ok(Some(changes.into_iter().filter(|&(_, change)| change != 0).collect()))
    }

    /// Whether a variable of a bag now counts at least so many.
    fn has(&mut self, bag: usize, variable: usize, least: i64) -> Result<bool> {
        let changes = self.changes(bag)?.ok_or(UNSUPPORTED)?;
        let change = changes.iter().find(|change| change.0 == variable).map_or(0, |change| change.1);
        self.path.split(variable, |count| i64::from(count) + change >= least)
    }

    /// The variable that counts a value, if that is a member.
    pub(super) fn member(&mut self, bag: &Symbol, wanted: Symbol) -> Result<Option<usize>> {
        let (bag, wanted) = (self.current(bag)?, self.path.value(wanted)?);
        match self.count_of(bag, wanted.view()) {
            Some(variable) => Ok(self.has(bag, variable, 1)?.then_some(variable)),
            None => self.changes(bag)?.map(|_| None).ok_or(UNSUPPORTED),
        }
    }

    pub(super) fn find_in_bag(&mut self, symbol: &Symbol, wanted: Symbol) -> Result<Symbol> {
        let bag = self.current(symbol)?;
        if self.taken.written(bag).next().is_some() {
            return Err(UNSUPPORTED);
        }
        let Some(variable) = self.member(symbol, wanted)? else { return Ok(Symbol::from(-1)) };
        let (value, members) = (Symbol::Known(self.counted_by(variable)), &mut self.taken.members);
        Ok(Symbol::Found(members.iter().position(|member| member.variable == variable).unwrap_or_else(|| {
            members.push(Member { bag, variable, value, is_written: false, is_lost: false });
            members.len() - 1
        })))
    }

    /// The place among the taken members that an index points to.
    pub(super) fn taken_at(&self, bag: &Symbol, index: &Symbol) -> Result<usize> {
        let (bag, &Symbol::Found(place)) = (self.current(bag)?, index) else {
            return Err(if matches!(index, Symbol::Known(index) if index.int() < 0) {
                Halt::Fault
            } else {
                UNSUPPORTED
            });
        };
        Some(place)
            .filter(|_| self.taken.members[place].bag == bag && !self.taken.members[place].is_lost)
            .ok_or(UNSUPPORTED)
    }

    pub(super) fn note_write(&mut self, place: usize) {
        let member = &mut self.taken.members[place];
        (member.is_written, self.taken.writes) = (true, self.taken.writes + 1);
        self.state[member.bag] = Symbol::Bag(member.bag, self.taken.writes);
    }

    pub(super) fn sort_bag(&mut self, bag: usize) {
        if !self.taken.is_sorted(bag) {
            self.taken.members.iter_mut().filter(|member| member.bag == bag).for_each(|member| member.is_lost = true);
            self.taken.writes += 1;
            self.state[bag] = Symbol::Bag(bag, self.taken.writes);
        }
    }

    /// A comparison of a whole bag, or of an index into one. `None` if it is neither.
    pub(super) fn compare_in_bag(&mut self, comparison: Comparison, a: &Symbol, b: &Symbol) -> Result<Option<bool>> {
        let (place, test): (usize, &dyn Fn(i64) -> bool) = match (a, b) {
            (bag @ Symbol::Bag(..), other) | (other, bag @ Symbol::Bag(..)) => {
                return match comparison {
                    Comparison::Equal => self.is_bag(bag, other.clone()).map(Some),
                    Comparison::Unequal => self.is_bag(bag, other.clone()).map(|is_equal| Some(!is_equal)),
                    _ => Err(UNSUPPORTED),
                };
            }
            (&Symbol::Found(place), Symbol::Known(bound)) => {
                (place, &|index| comparison.holds(index.cmp(&bound.int())))
            }
            (Symbol::Known(bound), &Symbol::Found(place)) => {
                (place, &|index| comparison.holds(bound.int().cmp(&index)))
            }
            _ => return Ok(None),
        };
        let is_decided = (0..self.bag_length(self.taken.members[place].bag)).all(|index| test(index) == test(0));
        if is_decided { Ok(Some(test(0))) } else { Err(UNSUPPORTED) }
    }

    /// The counts add up to the length, so those of the other's members settle it.
    fn is_bag(&mut self, bag: &Symbol, other: Symbol) -> Result<bool> {
        let (bag, other) = (self.current(bag)?, self.path.value(other)?);
        if !self.taken.is_sorted(bag) || self.changes(bag)?.is_none() {
            return Err(UNSUPPORTED);
        }
        self.path.spend(other.len())?;
        let variables: Option<Vec<usize>> = other.items().map(|item| self.count_of(bag, item)).collect();
        let Some(variables) =
            variables.filter(|variables| variables.is_sorted() && variables.len() as i64 == self.bag_length(bag))
        else {
            return Ok(false);
        };
        for run in variables.chunk_by(usize::eq) {
            if !self.has(bag, run[0], run.len() as i64)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For `all` and `any` over a bag: tries every possible element, in order, and asks whether it is a member only if
    /// it would end the loop. Says whether none did; `None` if this is no such loop.
    pub(super) fn generate_in_bag(&mut self, generator: &Generator, take: &mut Take<'_, 'a>) -> Result<Option<bool>> {
        let Generator::For { pattern, sequence: Sequence::Array(array), rest } = generator else { return Ok(None) };
        let Op::Read(field) = array.op else { return Ok(None) };
        let symbol @ Symbol::Bag(..) = self.field(field).clone() else { return Ok(None) };
        let bag = self.current(&symbol)?;
        if !self.taken.is_sorted(bag) || self.changes(bag)?.is_none() {
            return Err(UNSUPPORTED);
        }
        for variable in self.variables.fields[bag].leaves.clone() {
            let element = Symbol::Known(self.counted_by(variable));
            match self.bind(*pattern, element).and_then(|()| self.generate(rest, take)) {
                Ok(true) => {}
                Ok(false) | Err(Halt::Fault) if !self.has(bag, variable, 1)? => {}
                ended => return ended.map(Some),
            }
        }
        Ok(Some(true))
    }

    /// The counts that the move changes.
    pub(super) fn finish_bag(&mut self, bag: usize) -> Result<Vec<(usize, Symbol)>> {
        if !self.taken.is_sorted(bag) {
            return Err(UNSUPPORTED);
        }
        let most = self.bag_length(bag);
        let counted = |(variable, change): (usize, i64)| {
            (
                variable,
                Symbol::Of(Term { variable, table: (0..=most).map(|count| (count + change).clamp(0, most)).collect() }),
            )
        };
        Ok(self.changes(bag)?.ok_or(Halt::Outside(bag))?.into_iter().map(counted).collect())
    }
}
