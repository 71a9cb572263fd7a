//! Runs statements.

use std::ops::Range;

use super::expression::arithmetic;
use super::{Flow, Machine, POLL_STEPS, place_in, wrong_length};
use crate::lang::bounds;
use crate::lang::budget::sort;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::{Expr, Place, Rearrangement, Stmt, Variable};
use crate::lang::operator::Arithmetic;
use crate::lang::source::Span;
use crate::lang::types::Length;
use crate::lang::value::{Value, View};

/// A place whose indexes have been evaluated and are in range.
struct Location {
    root: Variable,
    path: [usize; bounds::DIMENSIONS],
    depth: usize,
    slice: Option<Range<usize>>,
}

#[cold]
fn negative_cost(cost: i64, span: Span) -> Error {
    Error::at(span, format!("a negative cost, {cost}")).help(
        "to find the most gain, let each move cost the most that any could gain, less what it does gain; \
         a route that ends sooner than others must pay that most for each move that it leaves out",
    )
}

/// Whether a value has those lengths of a shape that are fixed.
fn fits(shape: &[Length], value: View) -> bool {
    match shape {
        [] => true,
        [Length::Fixed(length), ..] if value.len() != *length => false,
        [_, rows @ ..] => rows.is_empty() || value.items().all(|row| fits(rows, row)),
    }
}

impl Machine<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Result<Flow> {
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop's body. Returns how the loop ends, if it does.
    fn round(&mut self, body: &[Stmt]) -> Result<Option<Flow>> {
        self.tick(1)?;
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            flow => Some(flow),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Flow> {
        self.steps += 1;
        match statement {
            Stmt::Let { pattern, value } => self.eval(value).and_then(|value| self.bind(*pattern, value.view()))?,
            Stmt::List { pattern, .. } => self.bind(*pattern, Value::from(Vec::new()).view())?,
            Stmt::Assign { place, value, is_checked } => self.assign(place, value, *is_checked)?,
            Stmt::Swap { first, second } => self.swap(first, second)?,
            Stmt::Rearrange { place, how } => self.rearrange(place, how)?,
            Stmt::Push { place, value, is_checked } => self.push(place, value, *is_checked)?,
            Stmt::Pop(place) => self.pop(place)?,
            Stmt::Assert { condition, parts } => self.assert(condition, parts)?,
            Stmt::Spell(parts) => self.spell(parts)?,
            Stmt::Heading(parts) => self.head(parts)?,
            Stmt::Call { proc, arguments } => {
                if let refusal @ Flow::Refuse(_) = self.enter(proc, arguments)? {
                    return Ok(refusal);
                }
            }
            Stmt::Leave => return Ok(Flow::Leave),
            Stmt::Require(condition) if !self.truth(condition)? => return Ok(Flow::Refuse(condition.span)),
            Stmt::Require(_) => {}
            Stmt::Cost(amount) => match self.int(amount)? {
                negative @ ..0 => return Err(negative_cost(negative, amount.span)),
                cost => self.cost = arithmetic(Arithmetic::Add, self.cost, cost, amount.span)?,
            },
            Stmt::Return(value) => return self.eval(value).map(Flow::Return),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::If { condition, then, otherwise } => {
                return self.truth(condition).and_then(|truth| self.block(if truth { then } else { otherwise }));
            }
            Stmt::While { condition, body } => {
                while self.truth(condition)? {
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::For { pattern, sequence, body } => {
                let (items, mut end) = (self.sequence(sequence)?, None);
                self.each_of(items, |machine, item| {
                    machine.bind(*pattern, item)?;
                    end = machine.round(body)?;
                    Ok(end.is_none())
                })?;
                return Ok(end.unwrap_or(Flow::Next));
            }
        }
        Ok(Flow::Next)
    }

    fn locate_place(&mut self, place: &Place) -> Result<Location> {
        let mut location = Location { root: place.variable, path: [0; _], depth: 0, slice: None };
        for (index, span) in &place.indexes {
            location.path[location.depth] = place_in(self.at(&location).len(), self.int(index)?, *span)?;
            location.depth += 1;
        }
        if let Some(range) = &place.slice {
            location.slice = Some(self.slice_in(self.at(&location).len(), range)?);
        }
        Ok(location)
    }

    /// What a place holds; for a slice, the whole array.
    fn at(&self, place: &Location) -> View<'_> {
        place.path[..place.depth].iter().fold(self.variable(place.root).view(), |array, &index| array.get(index))
    }

    /// Makes room for the copies that a write must make of shared arrays: those round the place, and the one in it if
    /// its elements are to be written.
    fn make_room_to_write(&mut self, place: &Location, writes_elements: bool) -> Result<()> {
        let (variable, path) = (self.variable(place.root), &place.path[..place.depth]);
        let levels = place.depth + usize::from(writes_elements);
        let copied = variable.shared_length(path, levels);
        // A loop could make it copy for ever.
        self.steps += variable.shared_length(&[], levels.min(1));
        if copied < POLL_STEPS { self.tick(0) } else { self.poll(copied) }
    }

    fn update<T>(&mut self, place: &Location, change: impl FnOnce(&mut Value) -> T) -> T {
        self.variable_mut(place.root).update(&place.path[..place.depth], change)
    }

    /// `a += b`, without copying `a`.
    fn append(&mut self, place: &Location, tails: &[Value], span: Span) -> Result<()> {
        for tail in tails {
            let (more, weight) = (tail.len(), self.variable(place.root).weight() + tail.weight());
            self.make_room_to_write(place, true)?;
            self.make_room((more + self.at(place).growth(more)) as u64, weight, span)?;
            self.update(place, |array| array.append(tail));
        }
        Ok(())
    }

    #[inline(never)]
    fn assign(&mut self, target: &Place, source: &Expr, is_checked: bool) -> Result<()> {
        let ((head, tails), place) = (self.operands_of_join(source)?, self.locate_place(target)?);
        if !tails.is_empty()
            && !is_checked
            && place.slice.is_none()
            && head.view().address() == self.at(&place).address()
        {
            drop(head);
            return self.append(&place, &tails, source.span);
        }
        let value = if tails.is_empty() { head } else { self.join(head, &tails, source.span)? };
        let old = self.at(&place);
        let has_lists = target.shape.contains(&Length::List);
        let replaced = place.slice.clone().unwrap_or(0..old.len());
        // Within a constant an array may change its length, but a slice never can.
        let rows_agree = || match place.slice {
            _ if has_lists => fits(&target.shape, value.view()),
            Some(_) => replaced.clone().zip(value.items()).all(|(index, row)| old.get(index).has_shape_of(row)),
            None => old.has_shape_of(value.view()),
        };
        let wanted = if target.shape.first() == Some(&Length::List) { value.len() } else { replaced.len() };
        if (is_checked || place.slice.is_some()) && wanted != value.len() || is_checked && !rows_agree() {
            return Err(wrong_length(source.span, wanted, value.len()));
        }
        self.steps += place.slice.as_ref().map_or(0, |range| range.len() as u64);
        self.make_room_to_write(&place, place.slice.is_some())?;
        self.update(&place, |old| match place.slice.clone() {
            Some(range) => old.edit(range, |items| {
                items.iter_mut().zip(value.items()).for_each(|(item, new)| *item = new.to_value())
            }),
            None => *old = value,
        });
        self.make_room(0, self.variable(place.root).weight(), target.span)
    }

    #[inline(never)]
    fn push(&mut self, target: &Place, source: &Expr, is_checked: bool) -> Result<()> {
        let (value, place) = (self.eval(source)?, self.locate_place(target)?);
        if is_checked && !fits(&target.shape[1..], value.view()) {
            let wanted = if let Length::Fixed(length) = target.shape[1] { length } else { value.len() };
            return Err(wrong_length(source.span, wanted, value.len()));
        }
        self.append(&place, &[vec![value].into()], source.span)
    }

    #[inline(never)]
    fn pop(&mut self, target: &Place) -> Result<()> {
        let place = self.locate_place(target)?;
        if self.at(&place).len() == 0 {
            return Err(
                Error::at(target.span, "`pop` of an empty list").help("`require` that its `len` is more than 0")
            );
        }
        self.make_room_to_write(&place, true)?;
        self.update(&place, Value::pop);
        Ok(())
    }

    #[inline(never)]
    fn swap(&mut self, a: &Place, b: &Place) -> Result<()> {
        let (first, second) = (self.locate_place(a)?, self.locate_place(b)?);
        let (x, y) = (self.at(&first).to_value(), self.at(&second).to_value());
        let varies =
            [a, b].iter().flat_map(|place| &place.shape).any(|length| matches!(length, Length::Varies | Length::List));
        let takes = |place: &Place, old: &Value, new: &Value| match place.shape.contains(&Length::List) {
            true => fits(&place.shape, new.view()),
            false => old.view().has_shape_of(new.view()),
        };
        if varies && !(takes(a, &x, &y) && takes(b, &y, &x)) {
            return Err(wrong_length(b.span, x.len(), y.len()));
        }
        self.make_room_to_write(&first, false)?;
        self.update(&first, |old| *old = y);
        self.make_room_to_write(&second, false)?;
        self.update(&second, |old| *old = x);
        Ok(())
    }

    #[inline(never)]
    fn rearrange(&mut self, target: &Place, how: &Rearrangement) -> Result<()> {
        let place = self.locate_place(target)?;
        let by = if let Rearrangement::RotateLeft { by } = how { self.int(by)? } else { 0 };
        let (range, limits) = (place.slice.clone().unwrap_or(0..self.at(&place).len()), self.limits);
        self.tick(range.len() as u64)?;
        self.make_room_to_write(&place, true)?;
        let rearrange = |items: &mut [Value]| {
            match how {
                Rearrangement::Reverse => items.reverse(),
                Rearrangement::Sort => sort(items, limits)?,
                Rearrangement::RotateLeft { .. } => {
                    items.rotate_left(by.rem_euclid(items.len().max(1) as i64) as usize)
                }
            }
            Ok(())
        };
        self.update(&place, |array| array.edit(range, rearrange))
    }
}
