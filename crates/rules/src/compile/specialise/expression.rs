//! Expressions, and the inlining of calls.

use super::array::Array;
use super::{Key, Result, Specialiser, Sym, Targets};
use crate::compile::graph::{Binary, Val};
use crate::lang::ir::{Expr, Function, Op, Pattern, Stmt, Variable};
use crate::lang::types::Type;

impl Specialiser<'_> {
    /// The variables that are the parts of one, and if it is of the state, its place there.
    pub(super) fn vars(&self, variable: Variable) -> (Option<usize>, Vec<usize>) {
        match variable {
            Variable::State(field) => (Some(field), self.parts_of(field).map(|part| self.state + part).collect()),
            Variable::Local(slot) => (None, self.frame[self.base + slot].clone().collect()),
        }
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Result<Val> {
        self.eval(expr)?.scalar()
    }

    pub(super) fn array(&mut self, expr: &Expr) -> Result<Array> {
        self.eval(expr)?.array().cloned()
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Sym> {
        self.spend(1)?;
        Ok(match self.evaluated(expr)? {
            Sym::Scalar(value) if expr.ty == Type::Bool => {
                let truth = self.graph.within(value, 0, 1);
                Sym::Scalar(self.narrow(truth))
            }
            Sym::Scalar(value) => Sym::Scalar(self.narrow(value)),
            array => array,
        })
    }

    fn evaluated(&mut self, expr: &Expr) -> Result<Sym> {
        Ok(Sym::Scalar(match &expr.op {
            Op::Constant(value) => return self.constant(value),
            Op::Fault(_) => return self.bail(),
            &Op::Read(variable) => {
                let (field, vars) = self.vars(variable);
                return self.compose(field, vars.into_iter().map(|var| self.env.vars[var].clone()).collect());
            }
            Op::Negate(operand) => self.scalar(operand).and_then(|number| self.negate(number))?,
            Op::Not(operand) => self.scalar(operand).map(|truth| self.graph.not(truth))?,
            Op::Arithmetic { operator, left, right } => {
                let (left, right) = (self.scalar(left)?, self.scalar(right)?);
                self.arithmetic(*operator, left, right)?
            }
            Op::And { left, right } | Op::Or { left, right } => self.with_result(|this, result| {
                let (left, deciding) = (this.scalar(left)?, this.int(matches!(expr.op, Op::Or { .. }).into()));
                let decides = this.op(Binary::Eq, left, deciding);
                this.finish_if(result, decides, deciding)?;
                this.scalar(right)
            })?,
            Op::Compare { first, rest } => self.with_result(|this, result| {
                let (mut left, mut holds, no) = (this.eval(first)?, this.int(1), this.int(0));
                for (comparison, right) in rest {
                    let fails = this.graph.not(holds);
                    this.finish_if(result, fails, no)?;
                    let right = this.eval(right)?;
                    holds = this.compare(*comparison, &left, &right)?;
                    left = right;
                }
                Ok(holds)
            })?,
            Op::In { element, sequence } => self.contains(element, sequence)?,
            Op::Reduce { reducer, generator } => self.reduce(*reducer, generator)?,
            Op::If { condition, then, otherwise } => {
                return self.scoped(|this| {
                    let (condition, result) = (this.scalar(condition)?, this.push_result(expr.span.start));
                    this.branch(condition, |this, truth| {
                        this.eval(if truth { then } else { otherwise }).and_then(|value| this.set_result(result, value))
                    })?;
                    Ok(this.env.vars[result].clone())
                });
            }
            Op::Index { array, index } => {
                let (array, index) = (self.array(array)?, self.scalar(index)?);
                let index = self.checked_index(index, array.len)?;
                return self.element(&array, index);
            }
            Op::Slice { array, range } => {
                let array = self.array(array)?;
                let (first, len) = self.slice_bounds(range, array.len)?;
                return Ok(Sym::Array(Array { start: self.op(Binary::Add, array.start, first), len, ..array }));
            }
            Op::Builtin(builtin) => return self.builtin(builtin, expr),
            Op::Call { function, arguments } => return self.inline(function, arguments, expr.span.start),
            Op::Array(elements) => {
                return self.build(expr, |this, new| {
                    elements.iter().try_for_each(|element| this.eval(element).and_then(|item| this.append(new, &item)))
                });
            }
            Op::Repeat { element, count } => {
                return self.build(expr, |this, new| {
                    let (item, count) = (this.eval(element)?, this.scalar(count)?);
                    let count = this.guard_between(count, 0, i64::MAX)?;
                    this.count_to(count, &mut |this, _| this.append(new, &item))
                });
            }
            Op::Join { left, right } => {
                return self.build(expr, |this, new| {
                    [left, right]
                        .into_iter()
                        .try_for_each(|part| this.array(part).and_then(|part| this.extend(new, part)))
                });
            }
            Op::Collect(generator) => {
                return self.build(expr, |this, new| this.each(generator, &mut |this, item| this.append(new, &item)));
            }
        }))
    }

    /// A variable for a value that several paths will give.
    fn push_result(&mut self, key: Key) -> usize {
        let unset = self.int(0);
        let result = self.push(Sym::Scalar(unset), key);
        self.result_regions.retain(|&(var, _), _| var != result);
        result
    }

    /// Large arrays can be merged only if all are constant. Otherwise every path copies its own to one region.
    pub(super) fn set_result(&mut self, result: usize, value: Sym) -> Result {
        self.env.vars[result] = match &value {
            Sym::Array(array)
                if self.constants.id_of(array).is_some() && !self.in_memory.contains(&self.keys[result]) =>
            {
                value
            }
            Sym::Array(array) if let Some(leaves) = array.leaves().filter(|_| !array.is_small()) => {
                let key = (result, leaves);
                let region = self.result_regions.get(&key).copied().map_or_else(|| self.region(leaves), Ok)?;
                self.result_regions.insert(key, region);
                Sym::Array(self.copied_to(region, array, true)?)
            }
            _ => self.detached(value)?,
        };
        Ok(())
    }

    fn inline(&mut self, function: &Function, arguments: &[Expr], key: Key) -> Result<Sym> {
        let arguments: Vec<Sym> = arguments.iter().map(|argument| self.eval(argument)).collect::<Result<_>>()?;
        self.in_call(arguments, |this| {
            if let [Stmt::Return(value)] = &function.body[..] {
                return this.eval(value);
            }
            let result = this.push_result(key);
            this.labelled(|this, on_return| {
                this.targets = Targets { on_return, result, ..this.targets };
                this.block(&function.body)?;
                this.bail()
            })?;
            Ok(this.env.vars[result].clone())
        })
    }

    /// Runs `run` in a new frame, whose first slots are `arguments`.
    pub(super) fn in_call<T>(&mut self, arguments: Vec<Sym>, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (base, targets) = (std::mem::replace(&mut self.base, self.frame.len()), self.targets);
        let result = self.scoped(|this| {
            for argument in arguments {
                let var = this.push(argument, 0);
                this.frame.push(var..var + 1);
            }
            run(this)
        });
        self.frame.truncate(std::mem::replace(&mut self.base, base));
        self.targets = targets;
        result
    }

    /// Gives a pattern's slots their values. Only a `let` needs copies.
    pub(super) fn bind(&mut self, pattern: Pattern, value: Sym, copies: bool) -> Result {
        let values = match pattern.unpacks {
            None => vec![value],
            Some(count) => {
                let array = value.array()?;
                self.guard_with(Binary::Eq, array.len, count as i64)?;
                let element = |place| {
                    let place = self.index(place);
                    self.element(array, place)
                };
                (0..count).map(element).collect::<Result<_>>()?
            }
        };
        self.frame.truncate(self.base + pattern.first);
        for (key, value) in (pattern.span.start..).zip(values) {
            let var = if copies { self.declare(value, key)? } else { self.push(value, key) };
            self.frame.push(var..var + 1);
        }
        Ok(())
    }
}
