//! Evaluates expressions on symbols, and walks sequences.

use std::ops::Range;

use super::symbol::{Items, Symbol};
use super::{Flow, Halt, Result, Splitter};
use crate::lang::interpret::numbers;
use crate::lang::ir::{self, Expr, Function, Generator, Op, Pattern, Reducer, Variable};
use crate::lang::operator::{Arithmetic, Comparison};
use crate::lang::value::Value;

/// A sequence, evaluated.
pub(super) enum Sequence {
    Range(Range<i128>),
    Known(Value),
    Items(Items),
}

impl Sequence {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Range(range) => (range.end - range.start).max(0).try_into().unwrap_or(usize::MAX),
            Self::Known(array) => array.len(),
            Self::Items(items) => items.len(),
        }
    }

    pub(super) fn get(&self, place: usize) -> Symbol {
        match self {
            Self::Range(range) => ((range.start + place as i128) as i64).into(),
            Self::Known(array) => Symbol::Known(array.get(place)),
            Self::Items(items) => items[place].clone(),
        }
    }
}

/// Sees an element of a generator, and says whether to go on.
pub(super) type Take<'t, 'a> = dyn FnMut(&mut Splitter<'a>, Symbol) -> Result<bool> + 't;

pub(super) fn place_in(length: usize, index: i64) -> Result<usize> {
    usize::try_from(index).ok().filter(|&place| place < length).ok_or(Halt::Fault)
}

impl<'a> Splitter<'a> {
    pub(super) fn int(&mut self, expr: &Expr) -> Result<i64> {
        self.eval(expr).and_then(|symbol| self.path.number(symbol))
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.int(expr)? != 0)
    }

    pub(super) fn field(&mut self, field: Variable) -> &mut Symbol {
        match field {
            Variable::State(index) => &mut self.state[index],
            Variable::Local(slot) => &mut self.locals[self.base + slot],
        }
    }

    pub(super) fn bind(&mut self, pattern: Pattern, value: Symbol) -> Result<()> {
        self.locals.resize(self.base + pattern.first, Symbol::from(0));
        match pattern.unpacks {
            None => self.locals.push(value),
            Some(count) if matches!(value, Symbol::Unknown) => self.locals.extend(vec![Symbol::Unknown; count]),
            Some(count) if self.path.len(&value)? != count => return Err(Halt::Fault),
            Some(_) => self.locals.extend(self.path.items(value)?.iter().cloned()),
        }
        Ok(())
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Symbol> {
        self.path.spend(1)?;
        match &expr.op {
            Op::Constant(value) => Ok(Symbol::Known(value.clone())),
            Op::Fault(_) => Err(Halt::Fault),
            &Op::Read(field) => Ok(self.field(field).clone()),
            Op::Negate(operand) => self.eval(operand).and_then(|operand| self.path.add(0.into(), operand, -1)),
            Op::Not(operand) => self.eval(operand).and_then(|operand| self.path.map(operand, |truth| Ok(1 - truth))),
            Op::Arithmetic { operator, left, right } => self.arithmetic(*operator, left, right),
            Op::And { left, right } => {
                self.truth(left).and_then(|is| if is { self.eval(right) } else { Ok(is.into()) })
            }
            Op::Or { left, right } => self.truth(left).and_then(|is| if is { Ok(is.into()) } else { self.eval(right) }),
            Op::Compare { first, rest } => self.compare(first, rest),
            Op::In { element, sequence } => self.contains(element, sequence),
            Op::If { condition, then, otherwise } => {
                self.truth(condition).and_then(|truth| self.eval(if truth { then } else { otherwise }))
            }
            Op::Index { array, index } => self.index(array, index),
            Op::Slice { array, range } => self.slice(array, range),
            Op::Array(elements) => self.each(elements).map(Symbol::from),
            Op::Repeat { element, count } => self.repeat(element, count),
            Op::Join { left, right } => self.join(left, right),
            Op::Collect(generator) => self.collect(generator),
            Op::Reduce { reducer, generator } => self.reduce(*reducer, generator),
            Op::Builtin(builtin) => self.builtin(builtin, expr),
            Op::Call { function, arguments } => match self.enter(function, arguments)? {
                Flow::Return(value) => Ok(value),
                Flow::Next | Flow::Break | Flow::Continue | Flow::Leave => Err(Halt::Fault),
            },
        }
    }

    fn each(&mut self, exprs: &[Expr]) -> Result<Vec<Symbol>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: &Expr, right: &Expr) -> Result<Symbol> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        match operator {
            Arithmetic::Add => self.path.add(left, right, 1),
            Arithmetic::Subtract => self.path.add(left, right, -1),
            _ => self.path.combine(left, right, |a, b| numbers::arithmetic(operator, a, b).or(Err(Halt::Fault))),
        }
    }

    fn compare(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Result<Symbol> {
        let (mut left, mut holds) = (self.eval(first)?, Symbol::from(true));
        for (comparison, right) in rest {
            if self.path.number(holds)? == 0 {
                return Ok(false.into());
            }
            let right = self.eval(right)?;
            holds = match self.compare_in_bag(*comparison, &left, &right)? {
                Some(holds) => holds.into(),
                None => self.path.compare(*comparison, left, right.clone())?,
            };
            left = right;
        }
        Ok(holds)
    }

    fn contains(&mut self, element: &Expr, sequence: &ir::Sequence) -> Result<Symbol> {
        let wanted = self.eval(element)?;
        match sequence {
            ir::Sequence::Range(range) => {
                let range = self.bounds(range)?;
                self.path.map(wanted, |number| Ok(range.contains(&number.into()).into()))
            }
            ir::Sequence::Array(array) => match self.eval(array)? {
                bag @ Symbol::Bag(..) => Ok(self.member(&bag, wanted)?.is_some().into()),
                array => {
                    self.find(array, wanted).and_then(|place| self.path.map(place, |place| Ok((place >= 0).into())))
                }
            },
        }
    }

    fn index(&mut self, array: &Expr, index: &Expr) -> Result<Symbol> {
        match (self.eval(array)?, self.eval(index)?) {
            (bag @ Symbol::Bag(..), index) => self.taken_at(&bag, &index).map(|place| self.taken.value(place).clone()),
            (Symbol::Known(table), index) if array.ty.element().is_scalar() => {
                self.path.map(index, |index| Ok(table.view().get(place_in(table.len(), index)?).int()))
            }
            (array, index) => self.path.number(index).and_then(|index| self.element(array, index)),
        }
    }

    pub(super) fn element(&mut self, array: Symbol, index: i64) -> Result<Symbol> {
        match array {
            Symbol::Known(array) => Ok(Symbol::Known(array.get(place_in(array.len(), index)?))),
            _ => self.path.items(array).and_then(|items| Ok(items[place_in(items.len(), index)?].clone())),
        }
    }

    fn slice(&mut self, array: &Expr, range: &ir::Range) -> Result<Symbol> {
        let array = self.eval(array)?;
        let range = self.path.len(&array).and_then(|length| self.slice_in(length, range))?;
        self.path.make_room(range.len())?;
        match array {
            Symbol::Known(array) => Ok(Symbol::Known(array.slice(range))),
            _ => Ok(self.path.items(array)?[range].to_vec().into()),
        }
    }

    fn bounds(&mut self, range: &ir::Range) -> Result<Range<i128>> {
        Ok(self.int(&range.start)?.into()..i128::from(self.int(&range.end)?) + i128::from(range.inclusive))
    }

    pub(super) fn slice_in(&mut self, length: usize, range: &ir::Range) -> Result<Range<usize>> {
        let Range { start, end } = self.bounds(range)?;
        let end = if range.is_open { length as i128 } else { end };
        (0 <= start && start <= end && end <= length as i128).then_some(start as usize..end as usize).ok_or(Halt::Fault)
    }

    fn repeat(&mut self, element: &Expr, count: &Expr) -> Result<Symbol> {
        let (element, count) = (self.eval(element)?, usize::try_from(self.int(count)?).or(Err(Halt::Fault))?);
        self.path.make_room(count).map(|()| vec![element; count].into())
    }

    fn join(&mut self, left: &Expr, right: &Expr) -> Result<Symbol> {
        let (left, right) = (self.eval(left)?, self.eval(right)?);
        let joined = [&self.path.items(left)?[..], &self.path.items(right)?[..]].concat();
        self.path.make_room(joined.len()).map(|()| joined.into())
    }

    pub(super) fn sequence(&mut self, sequence: &ir::Sequence) -> Result<Sequence> {
        match sequence {
            ir::Sequence::Range(range) => self.bounds(range).map(Sequence::Range),
            ir::Sequence::Array(array) => match self.eval(array)? {
                Symbol::Known(array) => Ok(Sequence::Known(array)),
                array => self.path.items(array).map(Sequence::Items),
            },
        }
    }

    /// Shows `visit` each element while it says to go on, and says whether it saw them all.
    pub(super) fn each_of(&mut self, sequence: &ir::Sequence, visit: &mut Take<'_, 'a>) -> Result<bool> {
        let items = self.sequence(sequence)?;
        for place in 0..items.len() {
            if !self.path.spend(1).and_then(|()| visit(self, items.get(place)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn generate(&mut self, generator: &Generator, take: &mut Take<'_, 'a>) -> Result<bool> {
        match generator {
            Generator::Each(sequence) => self.each_of(sequence, take),
            Generator::For { pattern, sequence, rest } => self.each_of(sequence, &mut |splitter, item| {
                splitter.bind(*pattern, item).and_then(|()| splitter.generate(rest, take))
            }),
            Generator::If { condition, rest } => Ok(!self.truth(condition)? || self.generate(rest, take)?),
            Generator::Yield(element) => self.eval(element).and_then(|element| take(self, element)),
        }
    }

    fn collect(&mut self, generator: &Generator) -> Result<Symbol> {
        let mut items = Vec::new();
        self.generate(generator, &mut |splitter, item| {
            items.push(item);
            // Only the longest array matters here; its steps have been spent.
            if items.len() % 1024 == 0 { splitter.path.make_room(items.len()) } else { Ok(()) }.map(|()| true)
        })?;
        Ok(items.into())
    }

    fn reduce(&mut self, reducer: Reducer, generator: &Generator) -> Result<Symbol> {
        if let Reducer::All | Reducer::Any = reducer {
            let goes_on = reducer == Reducer::All;
            let mut take = |splitter: &mut Self, item| Ok((splitter.path.number(item)? != 0) == goes_on);
            let saw_all =
                self.generate_in_bag(generator, &mut take)?.map_or_else(|| self.generate(generator, &mut take), Ok);
            return Ok((saw_all? == goes_on).into());
        }
        let mut result = matches!(reducer, Reducer::Count | Reducer::Sum).then(|| Symbol::from(0));
        self.generate(generator, &mut |splitter, item| {
            result = Some(match (result.take(), reducer) {
                (None, _) => item,
                (Some(known), Reducer::Min) => splitter.path.combine(known, item, |a, b| Ok(a.min(b)))?,
                (Some(known), Reducer::Max) => splitter.path.combine(known, item, |a, b| Ok(a.max(b)))?,
                (Some(known), _) => splitter.path.add(known, item, 1)?,
            });
            Ok(true)
        })?;
        result.ok_or(Halt::Fault)
    }

    /// Runs the body of a function or a proc.
    pub(super) fn enter(&mut self, function: &Function, arguments: &[Expr]) -> Result<Flow> {
        let arguments = self.each(arguments)?;
        let caller = std::mem::replace(&mut self.base, self.locals.len());
        self.locals.extend(arguments);
        let flow = self.block(&function.body);
        self.locals.truncate(std::mem::replace(&mut self.base, caller));
        flow
    }
}
