//! Ranges, arrays and generators as things to walk, and what is made of walking them.

use super::array::{Array, Store};
use super::rearrange::How;
use super::{Flow, Specialiser, Sym};
use crate::compile::graph::{Binary, Unary, Val};
use crate::lang::ir::{Builtin, Expr, Length, Op, Reducer};

pub(super) type Visit<'v, 'p> = dyn FnMut(&mut Specialiser<'p>, Sym) -> Flow + 'v;

/// A source that is no generator, evaluated.
pub(super) enum Sequence {
    /// The first number, how many there are, and a bound on the last.
    Range(Val, Val, i64),
    Array(Array),
}

impl Sequence {
    pub(super) fn len(&self) -> Val {
        match self {
            Self::Range(_, len, _) | Self::Array(Array { len, .. }) => *len,
        }
    }
}

impl<'p> Specialiser<'p> {
    /// A range's first number, and the one after its last.
    fn bounds(&mut self, range: &Expr) -> Flow<(Val, Val)> {
        let (first, last) = (self.scalar(&range.args[0])?, self.scalar(&range.args[1])?);
        let beyond = self.int(matches!(range.op, Op::Range { inclusive: true }).into());
        Ok((first, self.checked(Binary::Add, last, beyond)?))
    }

    /// The first element and the length of a slice of an array of length `len`.
    pub(super) fn slice_bounds(&mut self, range: &Expr, len: Val) -> Flow<(Val, Val)> {
        let (first, end) = self.bounds(range)?;
        self.guard_that(Binary::NotAbove, end, len)?;
        let end = self.graph.within(end, 0, len.hi);
        self.guard_that(Binary::NotAbove, first, end)?;
        let first = self.graph.within(first, 0, end.hi);
        let count = self.op(Binary::Sub, end, first);
        Ok((first, self.graph.within(count, 0, len.hi)))
    }

    pub(super) fn sequence(&mut self, source: &Expr) -> Flow<Sequence> {
        let Op::Range { .. } = source.op else { return self.array(source).map(Sequence::Array) };
        let (first, end) = self.bounds(source)?;
        let count = self.checked(Binary::Sub, end, first)?;
        Ok(Sequence::Range(first, self.with(Binary::Max, count, 0), end.hi.saturating_sub(1)))
    }

    pub(super) fn each_of(&mut self, sequence: &Sequence, visit: &mut Visit<'_, 'p>) -> Flow {
        self.count_to(sequence.len(), &mut |this, round| {
            let item = match *sequence {
                Sequence::Array(ref array) => this.element(array, round)?,
                Sequence::Range(first, _, last) => {
                    let number = this.op(Binary::Add, first, round);
                    Sym::Scalar(this.graph.within(number, first.lo, last))
                }
            };
            visit(this, item)
        })
    }

    fn each(&mut self, source: &Expr, visit: &mut Visit<'_, 'p>) -> Flow {
        let args = &source.args[..];
        match source.op {
            Op::For(pattern) => self.each(&args[0], &mut |this, item| {
                this.bind(pattern, item, false)?;
                this.each(&args[1], visit)
            }),
            Op::Filter => self.labelled(|this, skip| {
                let condition = this.scalar(&args[0])?;
                this.jump_unless(skip, condition)?;
                this.each(&args[1], visit)
            }),
            Op::Yield => self.eval(&args[0]).and_then(|item| visit(self, item)),
            _ => self.sequence(source).and_then(|sequence| self.each_of(&sequence, visit)),
        }
    }

    pub(super) fn contains(&mut self, wanted: &Expr, source: &Expr) -> Flow<Val> {
        let wanted = self.eval(wanted)?;
        let Op::Range { inclusive } = source.op else {
            let array = self.array(source)?;
            return self.search(source, &array, &wanted).map(|(is_found, _)| is_found);
        };
        let (wanted, first, last) = (wanted.scalar()?, self.scalar(&source.args[0])?, self.scalar(&source.args[1])?);
        let (is_after, is_before) = (
            self.op(Binary::Le, first, wanted),
            self.op(if inclusive { Binary::Le } else { Binary::Lt }, wanted, last),
        );
        Ok(self.op(Binary::And, is_after, is_before))
    }

    pub(super) fn reduce(&mut self, reducer: Reducer, source: &Expr) -> Flow<Val> {
        let sequence = if matches!(source.op, Op::For(_)) { None } else { Some(self.sequence(source)?) };
        if let (Reducer::All | Reducer::Any | Reducer::Count, Some(Sequence::Array(array))) = (reducer, &sequence)
            && let Some(count) = self.count_lanes(array)?
        {
            return Ok(match reducer {
                Reducer::All => self.op(Binary::Eq, count, array.len),
                Reducer::Any => self.with(Binary::Ne, count, 0),
                _ => count,
            });
        }
        self.seek(|this, result| {
            let (start, has_any) = match reducer {
                Reducer::Min => (i64::MAX, 0),
                Reducer::Max => (i64::MIN, 0),
                _ => ((reducer == Reducer::All).into(), 1),
            };
            let (total, has_any) = (this.push_int(start), this.push_int(has_any));
            let mut visit = |this: &mut Self, item: Sym| {
                let (known, item, one) = (this.get(total)?, item.scalar()?, this.int(1));
                this.set(has_any, one);
                let next = match reducer {
                    Reducer::All | Reducer::Any => {
                        let (item, deciding) = (this.graph.within(item, 0, 1), this.int(1 - start));
                        let decides = this.op(Binary::Eq, item, deciding);
                        return this.settle_if(result, decides, deciding);
                    }
                    Reducer::Count => return this.count_up(total, item).map(drop),
                    Reducer::Sum => this.checked(Binary::Add, known, item)?,
                    Reducer::Min => this.op(Binary::Min, known, item),
                    Reducer::Max => this.op(Binary::Max, known, item),
                };
                this.set(total, next);
                Ok(())
            };
            match &sequence {
                Some(sequence) => this.each_of(sequence, &mut visit)?,
                None => this.each(source, &mut visit)?,
            }
            this.get(has_any).and_then(|has_any| this.guard(has_any))?;
            this.get(total)
        })
    }

    /// How many of a packed array's booleans are true.
    fn count_lanes(&mut self, array: &Array) -> Flow<Option<Val>> {
        let (Store::Packed(packed), one) = (&array.store, self.int(1)) else { return Ok(None) };
        let Some(words) = self.matches(packed, array, one) else { return Ok(None) };
        let count = words.into_iter().fold(self.int(0), |count, (matches, _)| {
            let here = self.graph.unary(Unary::Popcount, matches);
            self.op(Binary::Add, count, here)
        });
        Ok(Some(self.graph.within(count, 0, array.len.hi)))
    }

    /// The expressions that make a new array, whose lengths folding has fixed.
    pub(super) fn build(&mut self, expr: &Expr) -> Flow<Sym> {
        let level = |depth| if let Some(&Length::Fixed(length)) = expr.shape.get(depth) { length } else { 0 };
        let lengths: Vec<usize> = (0..expr.shape.len().max(1)).map(level).collect();
        self.scoped(|this| {
            let (var, filled) = (this.declare_blank(&lengths, expr.span.start)?, this.push_int(0));
            let whole = this.whole(var)?;
            let append = |this: &mut Self, value: Sym, is_many: bool| {
                let count = if is_many { value.array()?.len } else { this.int(1) };
                let first = this.get(filled)?;
                this.count_up(filled, count)?;
                let first = this.guard_between(first, 0, lengths[0] as i64 - count.hi)?;
                let part = this.part(&whole, first, is_many.then_some(count))?;
                this.assign(&part, &value)
            };
            match expr.op {
                Op::Collect => this.each(&expr.args[0], &mut |this, item| append(this, item, false))?,
                Op::Repeat => {
                    let (item, count) = (this.eval(&expr.args[0])?, this.scalar(&expr.args[1])?);
                    let count = this.guard_between(count, 0, i64::MAX)?;
                    this.count_to(count, &mut |this, _| append(this, item.clone(), false))?;
                }
                _ => {
                    for arg in &expr.args {
                        let value = this.eval(arg)?;
                        append(this, value, !matches!(expr.op, Op::Array))?;
                    }
                }
            }
            match expr.op {
                Op::Builtin(Builtin::Reversed) => this.rearrange(&whole, How::Reverse)?,
                Op::Builtin(Builtin::Sorted) => this.rearrange(&whole, How::Sort)?,
                _ => {}
            }
            let mut array = this.env.vars[var].array()?.clone();
            if let Store::Memory { is_variable, .. } = &mut array.store {
                *is_variable = false;
            }
            Ok(Sym::Array(array))
        })
    }
}
