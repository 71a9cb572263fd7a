//! Evaluates expressions, and walks sources.

use std::ops::Range;

use super::numbers::{self, OVERFLOW};
use super::statement::Flow;
use super::{Machine, as_length};
use crate::lang::diagnostic::{Fallible, Span, Trouble, brief};
use crate::lang::ir::{Arithmetic, Expr, Function, Op, Reducer};
use crate::lang::value::Value;

/// Sees an element, and says whether to go on.
pub(super) type Visit<'v, 'l> = dyn FnMut(&mut Machine<'l>, Value) -> Fallible<bool> + 'v;

pub(super) fn place_in(length: usize, index: i64, span: Span) -> Fallible<usize> {
    let outside = || Trouble::at(span, format!("index {index} is out of range for an array of length {length}"));
    usize::try_from(index).ok().filter(|&place| place < length).ok_or_else(outside)
}

impl<'l> Machine<'l> {
    #[inline]
    pub(super) fn int(&mut self, expr: &Expr) -> Fallible<i64> {
        match &expr.op {
            Op::Constant(value) => Ok(value.int()),
            &Op::Read(variable) => Ok(self.variable(variable).int()),
            _ => Ok(self.eval(expr)?.int()),
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Fallible<bool> {
        Ok(self.int(expr)? != 0)
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Fallible<Value> {
        self.tick(1)?;
        let args = &expr.args[..];
        Ok(match &expr.op {
            Op::Constant(value) => value.clone(),
            Op::Fault(trouble) => return Err(trouble.clone()),
            &Op::Read(variable) => self.variable(variable).clone(),
            Op::Negate => {
                let number = self.int(&args[0])?;
                Value::Int(
                    number.checked_neg().ok_or_else(|| Trouble::at(expr.span, format!("{OVERFLOW} in -({number})")))?,
                )
            }
            Op::Not => (!self.truth(&args[0])?).into(),
            &Op::Arithmetic(operator) => {
                Value::Int(arithmetic(operator, self.int(&args[0])?, self.int(&args[1])?, expr.span)?)
            }
            Op::And => (self.truth(&args[0])? && self.truth(&args[1])?).into(),
            Op::Or => (self.truth(&args[0])? || self.truth(&args[1])?).into(),
            Op::Compare(comparisons) => {
                let mut left = self.eval(&args[0])?;
                for (comparison, right) in comparisons.iter().zip(&args[1..]) {
                    let right = self.eval(right)?;
                    self.steps += left.weight().min(right.weight());
                    if !comparison.holds(left.cmp(&right)) {
                        return Ok(false.into());
                    }
                    left = right;
                }
                true.into()
            }
            Op::If => {
                let branch = if self.truth(&args[0])? { &args[1] } else { &args[2] };
                self.eval(branch)?
            }
            Op::Index => {
                let element =
                    |array: &Value, index| Ok(array.items()[place_in(array.items().len(), index, expr.span)?].clone());
                return match &args[0].op {
                    Op::Constant(array) => element(array, self.int(&args[1])?),
                    &Op::Read(variable) => self.int(&args[1]).and_then(|index| element(self.variable(variable), index)),
                    _ => element(&self.eval(&args[0])?, self.int(&args[1])?),
                };
            }
            Op::In => self.contains(&args[0], &args[1])?.into(),
            &Op::Reduce(reducer) => Value::Int(self.reduce(reducer, &args[0], expr.span)?),
            &Op::Builtin(builtin) => self.builtin(builtin, expr)?,
            Op::Call(function) => self.call(function, args)?,
            _ => self.build(expr)?,
        })
    }

    /// The expressions that make a new array.
    #[inline(never)]
    fn build(&mut self, expr: &Expr) -> Fallible<Value> {
        let (args, span) = (&expr.args[..], expr.span);
        Ok(match expr.op {
            Op::Slice => {
                let array = self.eval(&args[0])?;
                let range = self.slice_in(array.items().len(), &args[1])?;
                self.make_room(range.len() as u64, 0, span)?;
                array.items()[range].to_vec().into()
            }
            Op::Repeat => {
                let (element, count) = (self.eval(&args[0])?, self.int(&args[1])?);
                let count = as_length(count, args[1].span)?;
                self.make_room(count, count.saturating_mul(1 + element.weight()), span)?;
                vec![element; count as usize].into()
            }
            Op::Join => {
                let (a, b) = (self.eval(&args[0])?, self.eval(&args[1])?);
                self.make_room((a.items().len() + b.items().len()) as u64, a.weight() + b.weight(), span)?;
                [a.items(), b.items()].concat().into()
            }
            _ => {
                let (mut items, mut weight) = (Vec::with_capacity(args.len()), 0);
                let mut push = |machine: &mut Self, item: Value| {
                    weight += 1 + item.weight();
                    // The vector is not counted until it is an array, so ask for all of it whenever it doubles.
                    machine.make_room(
                        if items.len() == items.capacity() { 2 * items.len() as u64 } else { 0 },
                        weight,
                        span,
                    )?;
                    items.push(item);
                    Ok(true)
                };
                match expr.op {
                    Op::Array => {
                        args.iter().try_for_each(|arg| self.eval(arg).and_then(|item| push(self, item)).map(drop))?
                    }
                    _ => self.each(&args[0], &mut push).map(drop)?,
                }
                items.into()
            }
        })
    }

    /// The first number of a range, and the one after its last.
    pub(super) fn bounds(&mut self, range: &Expr) -> Fallible<Range<i128>> {
        let inclusive = matches!(range.op, Op::Range { inclusive: true });
        Ok(self.int(&range.args[0])?.into()..i128::from(self.int(&range.args[1])?) + i128::from(inclusive))
    }

    pub(super) fn slice_in(&mut self, length: usize, range: &Expr) -> Fallible<Range<usize>> {
        let Range { start, end } = self.bounds(range)?;
        if 0 <= start && start <= end && end <= length as i128 {
            return Ok(start as usize..end as usize);
        }
        let problem = if start > end {
            "runs backward".into()
        } else {
            format!("is out of range for an array of length {length}")
        };
        Err(Trouble::at(range.span, format!("the slice {start}..{end} {problem}")))
    }

    /// Shows `visit` the elements of a source, and says whether it saw them all.
    pub(super) fn each(&mut self, source: &Expr, visit: &mut Visit<'_, 'l>) -> Fallible<bool> {
        let args = &source.args[..];
        match source.op {
            Op::For(pattern) => self.each(&args[0], &mut |machine, item| {
                machine.bind(pattern, item)?;
                machine.each(&args[1], visit)
            }),
            Op::Filter => Ok(!self.truth(&args[0])? || self.each(&args[1], visit)?),
            Op::Yield => self.eval(&args[0]).and_then(|item| visit(self, item)),
            _ => self.sequence(source).and_then(|sequence| self.each_of(sequence, visit)),
        }
    }

    pub(super) fn sequence(&mut self, source: &Expr) -> Fallible<Sequence> {
        if let Op::Range { .. } = source.op {
            self.bounds(source).map(Sequence::Range)
        } else {
            self.eval(source).map(Sequence::Array)
        }
    }

    pub(super) fn each_of(&mut self, sequence: Sequence, visit: &mut Visit<'_, 'l>) -> Fallible<bool> {
        for place in 0..sequence.length() {
            self.tick(1)?;
            let item = match &sequence {
                Sequence::Range(range) => Value::Int((range.start + i128::from(place)) as i64),
                Sequence::Array(array) => array.items()[place as usize].clone(),
            };
            if !visit(self, item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn contains(&mut self, wanted: &Expr, source: &Expr) -> Fallible<bool> {
        let wanted = self.eval(wanted)?;
        Ok(match self.sequence(source)? {
            Sequence::Range(range) => range.contains(&wanted.int().into()),
            Sequence::Array(array) => self.find(source, &array, &wanted)?.is_some(),
        })
    }

    /// The first place of `wanted` in `array`, which is the value of `origin`.
    pub(super) fn find(&mut self, origin: &Expr, array: &Value, wanted: &Value) -> Fallible<Option<usize>> {
        // Only a constant is searched often enough to pay for an index.
        if matches!(origin.op, Op::Constant(_)) && array.items().len() >= Value::INDEXED_FROM {
            self.steps += wanted.weight();
            return array.find_indexed(wanted, |steps| self.make_room(steps, 0, origin.span));
        }
        self.steps += array.weight();
        Ok(array.items().iter().position(|item| item == wanted))
    }

    #[inline(never)]
    fn reduce(&mut self, reducer: Reducer, source: &Expr, span: Span) -> Fallible<i64> {
        let mut result = match reducer {
            Reducer::All => Some(1),
            Reducer::Any | Reducer::Count | Reducer::Sum => Some(0),
            Reducer::Min | Reducer::Max => None,
        };
        self.each(source, &mut |_, item| {
            let (known, item) = (result.unwrap_or(item.int()), item.int());
            result = Some(match reducer {
                Reducer::All | Reducer::Min => known.min(item),
                Reducer::Any | Reducer::Max => known.max(item),
                Reducer::Count | Reducer::Sum => arithmetic(Arithmetic::Add, known, item, span)?,
            });
            Ok(!matches!((reducer, item), (Reducer::All, 0) | (Reducer::Any, 1)))
        })?;
        result.ok_or_else(|| {
            Trouble::at(span, format!("`{}` of nothing", if reducer == Reducer::Min { "min" } else { "max" }))
        })
    }

    #[inline(never)]
    fn call(&mut self, function: &Function, args: &[Expr]) -> Fallible<Value> {
        let waiting = self.pending.len();
        for arg in args {
            let value = self.eval(arg)?;
            self.pending.push(value);
        }
        let caller = std::mem::replace(&mut self.base, self.locals.len());
        self.locals.extend(self.pending.drain(waiting..));
        let flow = self.block(&function.body);
        self.locals.truncate(std::mem::replace(&mut self.base, caller));
        match flow? {
            Flow::Return(value) => Ok(value),
            _ => Err(Trouble::at(
                function.span,
                format!("`{}` came to its end without a `return`", brief(&function.name)),
            )),
        }
    }
}

/// A source that is no generator, evaluated.
pub(super) enum Sequence {
    Range(Range<i128>),
    Array(Value),
}

impl Sequence {
    pub(super) fn length(&self) -> u64 {
        match self {
            Self::Range(range) => (range.end - range.start).clamp(0, u64::MAX.into()) as u64,
            Self::Array(array) => array.items().len() as u64,
        }
    }
}

#[inline]
pub(super) fn arithmetic(operator: Arithmetic, a: i64, b: i64, span: Span) -> Fallible<i64> {
    numbers::arithmetic(operator, a, b)
        .map_err(|what| Trouble::at(span, format!("{what} in {a} {} {b}", operator.symbol())))
}
