//! Evaluates expressions, and walks sequences.

use super::numbers::{self, OVERFLOW};
use super::statement::Flow;
use super::{Machine, as_length};
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Expr, Function, Generator, Op, Range, Reducer, Sequence};
use crate::lang::operator::Arithmetic;
use crate::lang::source::Span;
use crate::lang::value::Value;

/// Sees an element, and says whether to go on.
pub(super) type Visit<'v, 'l> = dyn FnMut(&mut Machine<'l>, Value) -> Result<bool> + 'v;

pub(super) fn place_in(length: usize, index: i64, span: Span) -> Result<usize> {
    let outside = || Error::at(span, format!("index {index} is out of range for an array of length {length}"));
    usize::try_from(index).ok().filter(|&place| place < length).ok_or_else(outside)
}

impl<'l> Machine<'l> {
    #[inline]
    pub(super) fn int(&mut self, expr: &Expr) -> Result<i64> {
        match &expr.op {
            Op::Constant(value) => Ok(value.int()),
            &Op::Read(variable) => Ok(self.variable(variable).int()),
            _ => Ok(self.eval(expr)?.int()),
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.int(expr)? != 0)
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Value> {
        self.tick(1)?;
        let span = expr.span;
        Ok(match &expr.op {
            Op::Constant(value) => value.clone(),
            Op::Fault(error) => return Err(error.clone()),
            &Op::Read(variable) => self.variable(variable).clone(),
            Op::Negate(operand) => {
                let number = self.int(operand)?;
                Value::Int(number.checked_neg().ok_or_else(|| Error::at(span, format!("{OVERFLOW} in -({number})")))?)
            }
            Op::Not(operand) => (!self.truth(operand)?).into(),
            Op::Arithmetic { operator, left, right } => {
                Value::Int(arithmetic(*operator, self.int(left)?, self.int(right)?, span)?)
            }
            Op::And { left, right } => (self.truth(left)? && self.truth(right)?).into(),
            Op::Or { left, right } => (self.truth(left)? || self.truth(right)?).into(),
            Op::Compare { first, rest } => {
                let mut left = self.eval(first)?;
                for (comparison, right) in rest {
                    let right = self.eval(right)?;
                    self.steps += left.weight().min(right.weight());
                    if !comparison.holds(left.cmp(&right)) {
                        return Ok(false.into());
                    }
                    left = right;
                }
                true.into()
            }
            Op::If { condition, then, otherwise } => {
                let branch = if self.truth(condition)? { then } else { otherwise };
                self.eval(branch)?
            }
            Op::Index { array, index } => {
                let element =
                    |array: &Value, index| Ok(array.items()[place_in(array.items().len(), index, span)?].clone());
                return match &array.op {
                    Op::Constant(array) => element(array, self.int(index)?),
                    &Op::Read(variable) => self.int(index).and_then(|index| element(self.variable(variable), index)),
                    _ => element(&self.eval(array)?, self.int(index)?),
                };
            }
            Op::In { element, sequence } => self.contains(element, sequence)?.into(),
            Op::Reduce { reducer, generator } => Value::Int(self.reduce(*reducer, generator, span)?),
            Op::Builtin(builtin) => self.builtin(builtin, span)?,
            Op::Call { function, arguments } => self.call(function, arguments)?,
            Op::Slice { array, range } => self.slice(array, range, span)?,
            Op::Repeat { element, count } => self.repeat(element, count, span)?,
            Op::Join { .. } => self.operands_of_join(expr).and_then(|(head, tails)| self.join(head, &tails, span))?,
            Op::Array(elements) => self.collect(span, |machine, push| {
                elements
                    .iter()
                    .try_for_each(|element| machine.eval(element).and_then(|item| push(machine, item)).map(drop))
            })?,
            Op::Collect(generator) => self.collect(span, |machine, push| machine.each(generator, push).map(drop))?,
        })
    }

    #[inline(never)]
    fn slice(&mut self, array: &Expr, range: &Range, span: Span) -> Result<Value> {
        let array = self.eval(array)?;
        let range = self.slice_in(array.items().len(), range)?;
        self.make_room(range.len() as u64, 0, span)?;
        Ok(array.items()[range].to_vec().into())
    }

    #[inline(never)]
    fn repeat(&mut self, element: &Expr, count: &Expr, span: Span) -> Result<Value> {
        let (element, count) = (self.eval(element)?, as_length(self.int(count)?, count.span)?);
        self.make_room(count, count.saturating_mul(1 + element.weight()), span)?;
        Ok(vec![element; count as usize].into())
    }

    /// The values of `a + b + …`: the first, and the others.
    pub(super) fn operands_of_join(&mut self, expr: &Expr) -> Result<(Value, Vec<Value>)> {
        let Op::Join { left, right } = &expr.op else { return Ok((self.eval(expr)?, Vec::new())) };
        let (head, mut tails) = self.operands_of_join(left)?;
        tails.push(self.eval(right)?);
        Ok((head, tails))
    }

    #[inline(never)]
    pub(super) fn join(&mut self, head: Value, tails: &[Value], span: Span) -> Result<Value> {
        let parts = || [&head].into_iter().chain(tails);
        self.make_room(parts().map(|part| part.items().len() as u64).sum(), parts().map(Value::weight).sum(), span)?;
        Ok(Vec::from_iter(parts().map(Value::items)).concat().into())
    }

    /// The array of the elements that `fill` pushes.
    #[inline(never)]
    fn collect(&mut self, span: Span, fill: impl FnOnce(&mut Self, &mut Visit<'_, 'l>) -> Result<()>) -> Result<Value> {
        let (mut items, mut weight) = (Vec::new(), 0);
        // The vector is not among the live arrays until it is finished.
        let mut lease = None;
        fill(self, &mut |machine, item| {
            weight += 1 + item.weight();
            machine.make_room(1, weight, span)?;
            if items.len() == items.capacity() && items.len() >= 1024 {
                lease
                    .get_or_insert_with(|| machine.limits.budget().lease())
                    .resize(2 * size_of_val(&items[..]) as u64)?;
            }
            items.push(item);
            Ok(true)
        })?;
        drop(lease);
        let array = Value::from(items);
        self.lease_for(0)?;
        Ok(array)
    }

    /// The first number of a range, and the one after its last.
    fn bounds(&mut self, range: &Range) -> Result<std::ops::Range<i128>> {
        Ok(self.int(&range.start)?.into()..i128::from(self.int(&range.end)?) + i128::from(range.inclusive))
    }

    pub(super) fn slice_in(&mut self, length: usize, range: &Range) -> Result<std::ops::Range<usize>> {
        let std::ops::Range { start, end } = self.bounds(range)?;
        if 0 <= start && start <= end && end <= length as i128 {
            return Ok(start as usize..end as usize);
        }
        let problem = if start > end {
            "runs backward".into()
        } else {
            format!("is out of range for an array of length {length}")
        };
        Err(Error::at(range.span, format!("the slice {start}..{end} {problem}")))
    }

    /// Shows `visit` the elements of a generator, and says whether it saw them all.
    fn each(&mut self, generator: &Generator, visit: &mut Visit<'_, 'l>) -> Result<bool> {
        match generator {
            Generator::Each(sequence) => self.sequence(sequence).and_then(|items| self.each_of(items, visit)),
            Generator::For { pattern, sequence, rest } => {
                let items = self.sequence(sequence)?;
                self.each_of(items, &mut |machine, item| {
                    machine.bind(*pattern, item)?;
                    machine.each(rest, visit)
                })
            }
            Generator::If { condition, rest } => Ok(!self.truth(condition)? || self.each(rest, visit)?),
            Generator::Yield(element) => self.eval(element).and_then(|item| visit(self, item)),
        }
    }

    pub(super) fn sequence(&mut self, sequence: &Sequence) -> Result<Items> {
        match sequence {
            Sequence::Range(range) => self.bounds(range).map(Items::Range),
            Sequence::Array(array) => self.eval(array).map(Items::Array),
        }
    }

    pub(super) fn each_of(&mut self, items: Items, visit: &mut Visit<'_, 'l>) -> Result<bool> {
        for place in 0..items.length() {
            self.tick(1)?;
            let item = match &items {
                Items::Range(range) => Value::Int((range.start + i128::from(place)) as i64),
                Items::Array(array) => array.items()[place as usize].clone(),
            };
            if !visit(self, item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn contains(&mut self, wanted: &Expr, sequence: &Sequence) -> Result<bool> {
        let wanted = self.eval(wanted)?;
        Ok(match sequence {
            Sequence::Range(range) => self.bounds(range)?.contains(&wanted.int().into()),
            Sequence::Array(array) => self.eval(array).and_then(|items| self.find(array, &items, &wanted))?.is_some(),
        })
    }

    /// The first place of `wanted` in `array`, which is the value of `origin`.
    pub(super) fn find(&mut self, origin: &Expr, array: &Value, wanted: &Value) -> Result<Option<usize>> {
        // Only a constant is searched often enough to pay for an index. Folding makes those that a search needs.
        if self.constant.is_some() && origin.value().is_some() {
            self.build_index(array)?;
        }
        self.steps += if array.is_indexed() { wanted.weight() } else { array.weight() };
        Ok(array.find(wanted))
    }

    #[inline(never)]
    fn reduce(&mut self, reducer: Reducer, generator: &Generator, span: Span) -> Result<i64> {
        let mut result = match reducer {
            Reducer::All => Some(1),
            Reducer::Any | Reducer::Count | Reducer::Sum => Some(0),
            Reducer::Min | Reducer::Max => None,
        };
        self.each(generator, &mut |_, item| {
            let (known, item) = (result.unwrap_or(item.int()), item.int());
            result = Some(match reducer {
                Reducer::All | Reducer::Min => known.min(item),
                Reducer::Any | Reducer::Max => known.max(item),
                Reducer::Count | Reducer::Sum => arithmetic(Arithmetic::Add, known, item, span)?,
            });
            Ok(!matches!((reducer, item), (Reducer::All, 0) | (Reducer::Any, 1)))
        })?;
        result.ok_or_else(|| {
            Error::at(span, format!("`{}` of nothing", if reducer == Reducer::Min { "min" } else { "max" }))
        })
    }

    #[inline(never)]
    fn call(&mut self, function: &Function, arguments: &[Expr]) -> Result<Value> {
        let waiting = self.pending.len();
        for argument in arguments {
            let value = self.eval(argument)?;
            self.pending.push(value);
        }
        let caller = std::mem::replace(&mut self.base, self.locals.len());
        self.locals.extend(self.pending.drain(waiting..));
        let flow = self.block(&function.body);
        self.locals.truncate(std::mem::replace(&mut self.base, caller));
        match flow? {
            Flow::Return(value) => Ok(value),
            _ => {
                Err(Error::at(function.span, format!("`{}` came to its end without a `return`", brief(&function.name))))
            }
        }
    }
}

/// A sequence, evaluated.
pub(super) enum Items {
    Range(std::ops::Range<i128>),
    Array(Value),
}

impl Items {
    pub(super) fn length(&self) -> u64 {
        match self {
            Self::Range(range) => (range.end - range.start).clamp(0, u64::MAX.into()) as u64,
            Self::Array(array) => array.items().len() as u64,
        }
    }
}

#[inline]
pub(super) fn arithmetic(operator: Arithmetic, a: i64, b: i64, span: Span) -> Result<i64> {
    numbers::arithmetic(operator, a, b)
        .map_err(|what| Error::at(span, format!("{what} in {a} {} {b}", operator.symbol())))
}
