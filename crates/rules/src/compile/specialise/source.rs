//! Ranges, arrays and generators as things to walk, and what is made of walking them.

use super::array::{Array, Store};
use super::assign::Place;
use super::{Result, Specialiser, Sym};
use crate::compile::graph::{Binary, Unary, Val};
use crate::lang::ir::{Expr, Generator, Range, Reducer, Sequence};
use crate::lang::types::{Length, Type};

pub(super) type Visit<'v, 'p> = dyn FnMut(&mut Specialiser<'p>, Sym) -> Result + 'v;

/// An array that is being built.
pub(super) struct NewArray {
    pub(super) whole: Place,
    length: usize,
    /// The variable that counts its elements so far.
    filled: usize,
}

/// A sequence, evaluated.
pub(super) enum Items {
    /// The first number, how many there are, and a bound on the last.
    Range(Val, Val, i64),
    Array(Array),
}

impl Items {
    pub(super) fn len(&self) -> Val {
        match self {
            Self::Range(_, len, _) | Self::Array(Array { len, .. }) => *len,
        }
    }
}

impl<'p> Specialiser<'p> {
    /// A range's first number, and the one after its last.
    fn bounds(&mut self, range: &Range) -> Result<(Val, Val)> {
        let (first, last) = (self.scalar(&range.start)?, self.scalar(&range.end)?);
        let beyond = self.int(range.inclusive.into());
        Ok((first, self.checked(Binary::Add, last, beyond)?))
    }

    /// The first element and the length of a slice of an array of length `len`.
    pub(super) fn slice_bounds(&mut self, range: &Range, len: Val) -> Result<(Val, Val)> {
        let (first, end) = if range.is_open { (self.scalar(&range.start)?, len) } else { self.bounds(range)? };
        self.guard_that(Binary::NotAbove, end, len)?;
        let end = self.graph.within(end, 0, len.hi);
        self.guard_that(Binary::NotAbove, first, end)?;
        let first = self.graph.within(first, 0, end.hi);
        let count = self.op(Binary::Sub, end, first);
        Ok((first, self.graph.within(count, 0, len.hi)))
    }

    pub(super) fn sequence(&mut self, sequence: &Sequence) -> Result<Items> {
        let (first, end) = match sequence {
            Sequence::Range(range) => self.bounds(range)?,
            Sequence::Array(array) => return self.array(array).map(Items::Array),
        };
        let count = self.checked(Binary::Sub, end, first)?;
        Ok(Items::Range(first, self.with(Binary::Max, count, 0), end.hi.saturating_sub(1)))
    }

    pub(super) fn each_of(&mut self, items: &Items, visit: &mut Visit<'_, 'p>) -> Result {
        self.count_to(items.len(), &mut |this, round| {
            let item = match *items {
                Items::Array(ref array) => this.element(array, round)?,
                Items::Range(first, _, last) => {
                    let number = this.op(Binary::Add, first, round);
                    Sym::Scalar(this.graph.within(number, first.lo, last))
                }
            };
            visit(this, item)
        })
    }

    pub(super) fn each(&mut self, generator: &Generator, visit: &mut Visit<'_, 'p>) -> Result {
        match generator {
            Generator::Each(sequence) => self.sequence(sequence).and_then(|items| self.each_of(&items, visit)),
            Generator::For { pattern, sequence, rest } => {
                let items = self.sequence(sequence)?;
                self.each_of(&items, &mut |this, item| {
                    this.bind(*pattern, item, false)?;
                    this.each(rest, visit)
                })
            }
            Generator::If { condition, rest } => self.labelled(|this, skip| {
                let condition = this.scalar(condition)?;
                this.jump_unless(skip, condition)?;
                this.each(rest, visit)
            }),
            Generator::Yield(element) => self.eval(element).and_then(|item| visit(self, item)),
        }
    }

    pub(super) fn contains(&mut self, wanted: &Expr, sequence: &Sequence) -> Result<Val> {
        let wanted = self.eval(wanted)?;
        let range = match sequence {
            Sequence::Range(range) => range,
            Sequence::Array(array) => {
                let items = self.array(array)?;
                return self.search(&items, &wanted).map(|(is_found, _)| is_found);
            }
        };
        let (wanted, first, last) = (wanted.scalar()?, self.scalar(&range.start)?, self.scalar(&range.end)?);
        let (is_after, is_before) = (
            self.op(Binary::Le, first, wanted),
            self.op(if range.inclusive { Binary::Le } else { Binary::Lt }, wanted, last),
        );
        Ok(self.op(Binary::And, is_after, is_before))
    }

    pub(super) fn reduce(&mut self, reducer: Reducer, generator: &Generator) -> Result<Val> {
        let items = if let Generator::Each(sequence) = generator { Some(self.sequence(sequence)?) } else { None };
        if let (Type::Bool, Some(Items::Array(array))) = (generator.element_type(), &items)
            && let Some(count) = self.count_lanes(array)?
        {
            return Ok(match reducer {
                Reducer::All | Reducer::Min => self.op(Binary::Eq, count, array.len),
                Reducer::Any | Reducer::Max => self.with(Binary::Ne, count, 0),
                Reducer::Count | Reducer::Sum => count,
            });
        }
        self.with_result(|this, result| {
            let (start, has_any) = match reducer {
                Reducer::Min => (i64::MAX, 0),
                Reducer::Max => (i64::MIN, 0),
                Reducer::All => (1, 1),
                Reducer::Any | Reducer::Count | Reducer::Sum => (0, 1),
            };
            let (total, has_any) = (this.push_int(start), this.push_int(has_any));
            let mut visit = |this: &mut Self, item: Sym| {
                let (known, item, one) = (this.get(total)?, item.scalar()?, this.int(1));
                this.set(has_any, one);
                let next = match reducer {
                    Reducer::All | Reducer::Any => {
                        let (item, deciding) = (this.graph.within(item, 0, 1), this.int(1 - start));
                        let decides = this.op(Binary::Eq, item, deciding);
                        return this.finish_if(result, decides, deciding);
                    }
                    Reducer::Count => return this.count_up(total, item).map(drop),
                    Reducer::Sum => this.checked(Binary::Add, known, item)?,
                    Reducer::Min => this.op(Binary::Min, known, item),
                    Reducer::Max => this.op(Binary::Max, known, item),
                };
                this.set(total, next);
                Ok(())
            };
            match &items {
                Some(items) => this.each_of(items, &mut visit)?,
                None => this.each(generator, &mut visit)?,
            }
            this.get(has_any).and_then(|has_any| this.guard(has_any))?;
            this.get(total)
        })
    }

    /// How many of a packed array's booleans are true.
    fn count_lanes(&mut self, array: &Array) -> Result<Option<Val>> {
        let (Store::Packed(packed), one) = (&array.store, self.int(1)) else { return Ok(None) };
        let Some(words) = self.matches(packed, array, one) else { return Ok(None) };
        let count = words.into_iter().fold(self.int(0), |count, (matches, _)| {
            let here = self.graph.unary(Unary::Popcount, matches);
            self.op(Binary::Add, count, here)
        });
        Ok(Some(self.graph.within(count, 0, array.len.hi)))
    }

    /// The new array that `fill` builds for an expression, whose lengths folding has fixed.
    pub(super) fn build(&mut self, expr: &Expr, fill: impl FnOnce(&mut Self, &NewArray) -> Result) -> Result<Sym> {
        let level = |depth| if let Some(&Length::Fixed(length)) = expr.shape.get(depth) { length } else { 0 };
        let lengths: Vec<usize> = (0..expr.shape.len().max(1)).map(level).collect();
        self.scoped(|this| {
            let (var, filled) = (this.declare_blank(&lengths, expr.span.start)?, this.push_int(0));
            let whole = this.whole(var)?;
            fill(this, &NewArray { whole, length: lengths[0], filled })?;
            let mut array = this.env.vars[var].array()?.clone();
            if let Store::Memory { is_variable, .. } = &mut array.store {
                *is_variable = false;
            }
            Ok(Sym::Array(array))
        })
    }

    pub(super) fn append(&mut self, new: &NewArray, element: &Sym) -> Result {
        self.next_part(new, None).and_then(|part| self.assign(&part, element))
    }

    pub(super) fn extend(&mut self, new: &NewArray, elements: Array) -> Result {
        self.next_part(new, Some(elements.len)).and_then(|part| self.assign(&part, &Sym::Array(elements)))
    }

    /// The place of the next `len` elements, or with no `len` of the next one.
    fn next_part(&mut self, new: &NewArray, len: Option<Val>) -> Result<Place> {
        let (count, first) = (len.unwrap_or(self.int(1)), self.get(new.filled)?);
        self.count_up(new.filled, count)?;
        let first = self.guard_between(first, 0, new.length as i64 - count.hi)?;
        self.part(&new.whole, first, len)
    }
}
