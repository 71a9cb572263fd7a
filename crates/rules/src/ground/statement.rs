//! Runs statements on symbols.

use std::ops::Range;
use std::rc::Rc;

use super::bag::sorted_field;
use super::expression::place_in;
use super::symbol::Symbol;
use super::{Flow, Halt, Result, Splitter, UNSUPPORTED};
use crate::lang::ir::{Expr, Place, Rearrangement, Stmt, Variable};
use crate::lang::types::Length;

#[derive(Clone, Copy)]
enum Root {
    Variable(Variable),
    /// A member of a bag, by its place among those that have been taken.
    Taken(usize),
}

/// A place whose indexes are known and in range.
struct Location {
    root: Root,
    path: Vec<usize>,
    slice: Option<Range<usize>>,
}

impl Splitter<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Result<Flow> {
        for statement in block {
            let flow = self.unless_blurred(statement, |splitter| splitter.statement(statement))?;
            match flow.map_or_else(|| self.pass_over(statement), Ok)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop's body. Returns how the loop ends, if it does.
    fn round(&mut self, body: &[Stmt]) -> Result<Option<Flow>> {
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            flow => Some(flow),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        self.path.spend(1)?;
        match statement {
            Stmt::Let { pattern, value } => self.value(value).and_then(|value| self.bind(*pattern, value))?,
            Stmt::List { pattern, .. } => self.bind(*pattern, Vec::new().into())?,
            Stmt::Assign { place, value, is_checked } => self.assign(place, value, *is_checked)?,
            Stmt::Swap { first, second } => self.swap(first, second)?,
            Stmt::Rearrange { place, how } => self.rearrange(place, how)?,
            Stmt::Push { place, value, is_checked } => self.push(place, value, *is_checked)?,
            Stmt::Pop(place) => self
                .locate_place(place)
                .and_then(|at| self.edit(&at, |_, items| items.pop().map(drop).ok_or(Halt::Fault)))?,
            Stmt::Assert { condition, .. } => self.truth(condition)?.then_some(()).ok_or(Halt::Fault)?,
            Stmt::Require(condition) => self.require(condition)?,
            Stmt::Spell(_) | Stmt::Heading(_) => {}
            Stmt::Cost(amount) => self.partition(amount)?,
            Stmt::Call { proc, arguments } => drop(self.enter(proc, arguments)?),
            Stmt::Leave => return Ok(Flow::Leave),
            Stmt::Return(value) => return self.value(value).map(Flow::Return),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::If { condition, then, otherwise } => {
                let truth = self.unless_blurred(condition, |splitter| splitter.truth(condition))?;
                let truth = truth.map_or_else(|| self.path.choose(2).map(|way| way == 0), Ok)?;
                return self.block(if truth { then } else { otherwise });
            }
            Stmt::While { condition, body } => {
                while self.truth(condition)? {
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::For { pattern, sequence, body } => {
                let mut end = None;
                self.each_of(sequence, &mut |splitter, item| {
                    end = splitter.bind(*pattern, item).and_then(|()| splitter.round(body))?;
                    Ok(end.is_none())
                })?;
                return Ok(end.unwrap_or(Flow::Next));
            }
        }
        Ok(Flow::Next)
    }

    fn partition(&mut self, amount: &Expr) -> Result<()> {
        let mut amount = self.eval(amount)?;
        let least = self
            .path
            .terms(&amount)
            .map(|(number, terms)| terms.iter().fold(number, |sum, term| sum + self.path.range(term).0));
        if least.is_none_or(|least| least < 0) {
            amount = self.path.map(amount, |amount| if amount < 0 { Err(Halt::Fault) } else { Ok(amount) })?;
        }
        self.cost = self.path.add(self.cost.clone(), amount, 1)?;
        Ok(())
    }

    fn locate_place(&mut self, place: &Place) -> Result<Location> {
        let mut location = Location { root: Root::Variable(place.variable), path: Vec::new(), slice: None };
        for (index, _) in &place.indexes {
            match (self.at(&location)?, self.eval(index)?, location.root) {
                (bag @ Symbol::Bag(..), index, Root::Variable(Variable::State(_))) if location.path.is_empty() => {
                    location.root = Root::Taken(self.taken_at(&bag, &index)?);
                }
                (array, index, _) => location.path.push(place_in(self.path.len(&array)?, self.path.number(index)?)?),
            }
        }
        if let Some(range) = &place.slice {
            let length = self.at(&location).and_then(|array| self.path.len(&array))?;
            location.slice = Some(self.slice_in(length, range)?);
        }
        Ok(location)
    }

    fn root(&mut self, root: Root) -> &mut Symbol {
        match root {
            Root::Variable(field) => self.field(field),
            Root::Taken(place) => self.taken.value(place),
        }
    }

    /// What a place holds; for a slice, the whole array.
    fn at(&mut self, location: &Location) -> Result<Symbol> {
        let root = self.root(location.root).clone();
        location.path.iter().try_fold(root, |array, &index| self.element(array, index as i64))
    }

    fn update(&mut self, location: &Location, change: impl FnOnce(&mut Self, Symbol) -> Result<Symbol>) -> Result<()> {
        let mut value = std::mem::replace(self.root(location.root), Symbol::from(0));
        if matches!((&value, location.root), (Symbol::Bag(..), Root::Variable(Variable::State(_)))) {
            return Err(UNSUPPORTED);
        }
        let mut arrays = Vec::new();
        for &index in &location.path {
            let mut items = Rc::unwrap_or_clone(self.path.items(value)?);
            self.path.spend(items.len() / 8)?;
            value = std::mem::replace(&mut items[index], Symbol::from(0));
            arrays.push((items, index));
        }
        value = change(self, value)?;
        for (mut items, index) in arrays.into_iter().rev() {
            items[index] = value;
            value = items.into();
        }
        *self.root(location.root) = value;
        if let Root::Taken(place) = location.root {
            self.note_write(place);
        }
        Ok(())
    }

    fn edit(
        &mut self,
        location: &Location,
        change: impl FnOnce(&mut Self, &mut Vec<Symbol>) -> Result<()>,
    ) -> Result<()> {
        self.update(location, |splitter, array| {
            let mut items = Rc::unwrap_or_clone(splitter.path.items(array)?);
            change(splitter, &mut items)?;
            splitter.path.make_room(items.len()).map(|()| items.into())
        })
    }

    /// Whether a value has those lengths of a shape that are fixed.
    fn fits(&mut self, shape: &[Length], value: &Symbol) -> Result<bool> {
        match shape {
            _ if !shape.iter().any(|length| matches!(length, Length::Fixed(_))) || !value.is_array() => Ok(true),
            [Length::Fixed(length), ..] if self.path.len(value)? != *length => Ok(false),
            _ => self
                .path
                .items(value.clone())?
                .iter()
                .try_fold(true, |fits, row| Ok(fits && self.fits(&shape[1..], row)?)),
        }
    }

    fn has_shape_of(&mut self, old: &[Symbol], new: &[Symbol]) -> Result<bool> {
        for (old, new) in old.iter().zip(new).filter(|(old, _)| old.is_array()) {
            let (old, new) = (self.path.items(old.clone())?, self.path.items(new.clone())?);
            if old.len() != new.len() || !self.has_shape_of(&old, &new)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a place that holds `old` may be given `new`.
    fn takes(&mut self, place: &Place, old: Symbol, new: &Symbol) -> Result<bool> {
        if place.shape.contains(&Length::List) {
            let keeps_length = place.shape[0] == Length::List || self.path.len(&old)? == self.path.len(new)?;
            Ok(keeps_length && self.fits(&place.shape, new)?)
        } else {
            self.has_shape_of(&[old], std::slice::from_ref(new))
        }
    }

    fn assign(&mut self, target: &Place, source: &Expr, is_checked: bool) -> Result<()> {
        let (value, location) = (self.value(source)?, self.locate_place(target)?);
        let Some(range) = location.slice.clone() else {
            return self.update(&location, |splitter, old| {
                if is_checked && !splitter.takes(target, old, &value)? { Err(Halt::Fault) } else { Ok(value) }
            });
        };
        self.edit(&location, |splitter, items| {
            let new = splitter.path.items(value.clone())?;
            if new.len() != range.len()
                || is_checked && !splitter.takes(target, items[range.clone()].to_vec().into(), &value)?
            {
                return Err(Halt::Fault);
            }
            items[range].clone_from_slice(&new);
            Ok(())
        })
    }

    fn push(&mut self, target: &Place, source: &Expr, is_checked: bool) -> Result<()> {
        let (value, location) = (self.eval(source)?, self.locate_place(target)?);
        if is_checked && !self.fits(&target.shape[1..], &value)? {
            return Err(Halt::Fault);
        }
        self.edit(&location, |_, items| {
            items.push(value);
            Ok(())
        })
    }

    fn swap(&mut self, a: &Place, b: &Place) -> Result<()> {
        let (first, second) = (self.locate_place(a)?, self.locate_place(b)?);
        let (x, y) = (self.at(&first)?, self.at(&second)?);
        let mut lengths = [a, b].into_iter().flat_map(|place| &place.shape);
        let varies = lengths.any(|length| matches!(length, Length::Varies | Length::List));
        if varies && !(self.takes(a, x.clone(), &y)? && self.takes(b, y.clone(), &x)?) {
            return Err(Halt::Fault);
        }
        self.update(&first, |_, _| Ok(y))?;
        self.update(&second, |_, _| Ok(x))
    }

    fn rearrange(&mut self, target: &Place, how: &Rearrangement) -> Result<()> {
        if let Some(bag) = sorted_field(target, how).filter(|&field| self.variables.fields[field].bag.is_some()) {
            self.sort_bag(bag);
            return Ok(());
        }
        let location = self.locate_place(target)?;
        let by = if let Rearrangement::RotateLeft { by } = how { self.int(by)? } else { 0 };
        self.edit(&location, |splitter, items| {
            let range = location.slice.clone().unwrap_or(0..items.len());
            let items = &mut items[range];
            match how {
                Rearrangement::Reverse => items.reverse(),
                Rearrangement::Sort => splitter.path.sort(items)?,
                Rearrangement::RotateLeft { .. } => {
                    items.rotate_left(by.rem_euclid(items.len().max(1) as i64) as usize)
                }
            }
            Ok(())
        })
    }
}
