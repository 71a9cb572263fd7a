//! Runs statements.

use std::ops::Range;

use super::expression::{arithmetic, place_in};
use super::{Machine, sort, wrong_length};
use crate::lang::bounds;
use crate::lang::diagnostic::{Fallible, Span, Trouble};
use crate::lang::ir::{Arithmetic, Expr, Length, Op, Rearrangement, Stmt, Variable};
use crate::lang::value::Value;

/// How a statement ends.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
    /// This `require` failed.
    Refuse(Span),
}

/// A place whose indexes have been evaluated and are in range.
struct Place {
    root: Variable,
    path: [usize; bounds::DIMENSIONS as usize],
    depth: usize,
    slice: Option<Range<usize>>,
}

impl Machine<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Fallible<Flow> {
        for statement in block {
            match self.statement(statement)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop's body. Returns how the loop ends, if it does.
    fn round(&mut self, body: &[Stmt]) -> Fallible<Option<Flow>> {
        self.tick(1)?;
        Ok(match self.block(body)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            flow => Some(flow),
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Fallible<Flow> {
        self.steps += 1;
        match statement {
            Stmt::Let(pattern, value) => self.eval(value).and_then(|value| self.bind(*pattern, value))?,
            Stmt::Assign { place, value, is_checked } => self.assign(place, value, *is_checked)?,
            Stmt::Swap(a, b) => self.swap(a, b)?,
            Stmt::Rearrange(place, how) => self.rearrange(place, how)?,
            Stmt::Require(condition) if !self.truth(condition)? => return Ok(Flow::Refuse(condition.span)),
            Stmt::Require(_) => {}
            Stmt::Cost(amount) => match self.int(amount)? {
                negative @ ..0 => return Err(Trouble::at(amount.span, format!("a negative cost, {negative}"))),
                cost => self.cost = arithmetic(Arithmetic::Add, self.cost, cost, amount.span)?,
            },
            Stmt::Return(value) => return self.eval(value).map(Flow::Return),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::If(condition, then, otherwise) => {
                return self.truth(condition).and_then(|truth| self.block(if truth { then } else { otherwise }));
            }
            Stmt::While(condition, body) => {
                while self.truth(condition)? {
                    if let Some(flow) = self.round(body)? {
                        return Ok(flow);
                    }
                }
            }
            Stmt::For(pattern, source, body) => {
                let mut end = None;
                self.each(source, &mut |machine, item| {
                    machine.bind(*pattern, item)?;
                    end = machine.round(body)?;
                    Ok(end.is_none())
                })?;
                return Ok(end.unwrap_or(Flow::Next));
            }
        }
        Ok(Flow::Next)
    }

    fn place(&mut self, expr: &Expr) -> Fallible<Place> {
        let root = expr.root().expect("the checker has made sure of a place");
        let mut place = Place { root, path: [0; _], depth: 0, slice: None };
        self.descend(expr, &mut place).map(|()| place)
    }

    fn descend(&mut self, expr: &Expr, place: &mut Place) -> Fallible<()> {
        let [array, index] = &expr.args[..] else { return Ok(()) };
        self.descend(array, place)?;
        let length = self.at(place).items().len();
        if let Op::Slice = expr.op {
            place.slice = Some(self.slice_in(length, index)?);
        } else {
            place.path[place.depth] = place_in(length, self.int(index)?, expr.span)?;
            place.depth += 1;
        }
        Ok(())
    }

    /// What a place holds; for a slice, the whole array.
    fn at(&self, place: &Place) -> &Value {
        place.path[..place.depth].iter().fold(self.variable(place.root), |array, &index| &array.items()[index])
    }

    fn update<T>(&mut self, place: &Place, change: impl FnOnce(&mut Value) -> T) -> T {
        // An array that is shared is copied before it is written, which a loop could make it do for ever.
        self.steps += self.variable(place.root).shared_length();
        self.variable_mut(place.root).update(&place.path[..place.depth], change)
    }

    #[inline(never)]
    fn assign(&mut self, target: &Expr, source: &Expr, is_checked: bool) -> Fallible<()> {
        let (value, place) = (self.eval(source)?, self.place(target)?);
        let (old, new) = (self.at(&place).items(), value.items());
        let old = place.slice.clone().map_or(old, |range| &old[range]);
        // Within a constant an array may change its length, but a slice never can.
        let rows_agree = || old.iter().zip(new).all(|(a, b)| a.has_shape_of(b));
        if (is_checked || place.slice.is_some()) && old.len() != new.len() || is_checked && !rows_agree() {
            return Err(wrong_length(source.span, old.len(), new.len()));
        }
        self.steps += new.len() as u64;
        self.update(&place, |old| match place.slice.clone() {
            Some(range) => old.edit(range, |items| items.clone_from_slice(value.items())),
            None => *old = value,
        });
        self.make_room(0, self.variable(place.root).weight(), target.span)
    }

    #[inline(never)]
    fn swap(&mut self, a: &Expr, b: &Expr) -> Fallible<()> {
        let (first, second) = (self.place(a)?, self.place(b)?);
        let (x, y) = (self.at(&first).clone(), self.at(&second).clone());
        if (a.shape.contains(&Length::Varies) || b.shape.contains(&Length::Varies)) && !x.has_shape_of(&y) {
            return Err(wrong_length(b.span, x.items().len(), y.items().len()));
        }
        self.update(&first, |old| *old = y);
        self.update(&second, |old| *old = x);
        Ok(())
    }

    #[inline(never)]
    fn rearrange(&mut self, target: &Expr, how: &Rearrangement) -> Fallible<()> {
        let place = self.place(target)?;
        let by = if let Rearrangement::Rotate(by) = how { self.int(by)? } else { 0 };
        let (range, limits) = (place.slice.clone().unwrap_or(0..self.at(&place).items().len()), self.limits);
        self.tick(range.len() as u64)?;
        let rearrange = |items: &mut [Value]| {
            match how {
                Rearrangement::Reverse => items.reverse(),
                Rearrangement::Sort => sort(items, limits)?,
                Rearrangement::Rotate(_) => items.rotate_left(by.rem_euclid(items.len().max(1) as i64) as usize),
            }
            Ok(())
        };
        self.update(&place, |array| array.edit(range, rearrange))
    }
}
