//! Expressions, and the inlining of calls.

use super::array::Array;
use super::{Flow, Specialiser, Sym, Targets};
use crate::compile::graph::{Binary, Val};
use crate::lang::ir::{Expr, Function, Op, Pattern, Stmt, Type, Variable};

impl Specialiser<'_> {
    pub(super) fn var(&self, variable: Variable) -> usize {
        match variable {
            Variable::State(index) => self.state + index,
            Variable::Local(slot) => self.frame[self.base + slot],
        }
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Flow<Val> {
        self.eval(expr)?.scalar()
    }

    pub(super) fn array(&mut self, expr: &Expr) -> Flow<Array> {
        self.eval(expr)?.array().cloned()
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Flow<Sym> {
        self.spend(1)?;
        Ok(match self.evaluated(expr)? {
            Sym::Scalar(value) if expr.ty == Type::BOOL => {
                let truth = self.graph.within(value, 0, 1);
                Sym::Scalar(self.narrow(truth))
            }
            Sym::Scalar(value) => Sym::Scalar(self.narrow(value)),
            array => array,
        })
    }

    fn evaluated(&mut self, expr: &Expr) -> Flow<Sym> {
        let args = &expr.args[..];
        Ok(Sym::Scalar(match &expr.op {
            Op::Constant(value) => return Ok(self.constant(value)),
            Op::Fault(_) => return self.bail(),
            &Op::Read(variable) => return Ok(self.env.vars[self.var(variable)].clone()),
            Op::Negate => self.scalar(&args[0]).and_then(|a| self.negate(a))?,
            Op::Not => self.scalar(&args[0]).map(|truth| self.graph.not(truth))?,
            &Op::Arithmetic(operator) => {
                let (a, b) = (self.scalar(&args[0])?, self.scalar(&args[1])?);
                self.arithmetic(operator, a, b)?
            }
            Op::And | Op::Or => self.seek(|this, result| {
                let (left, deciding) = (this.scalar(&args[0])?, this.int(matches!(expr.op, Op::Or).into()));
                let decides = this.op(Binary::Eq, left, deciding);
                this.settle_if(result, decides, deciding)?;
                this.scalar(&args[1])
            })?,
            Op::Compare(comparisons) => self.seek(|this, result| {
                let (mut left, mut holds, no) = (this.eval(&args[0])?, this.int(1), this.int(0));
                for (&comparison, right) in comparisons.iter().zip(&args[1..]) {
                    let fails = this.graph.not(holds);
                    this.settle_if(result, fails, no)?;
                    let right = this.eval(right)?;
                    holds = this.compare(comparison, &left, &right)?;
                    left = right;
                }
                Ok(holds)
            })?,
            Op::In => self.contains(&args[0], &args[1])?,
            &Op::Reduce(reducer) => self.reduce(reducer, &args[0])?,
            Op::If => {
                return self.scoped(|this| {
                    let (condition, result) = (this.scalar(&args[0])?, this.push_result());
                    this.branch(condition, |this, truth| {
                        this.eval(&args[2 - usize::from(truth)]).and_then(|value| this.set_result(result, value))
                    })?;
                    Ok(this.env.vars[result].clone())
                });
            }
            Op::Index => {
                let (array, index) = (self.array(&args[0])?, self.scalar(&args[1])?);
                let index = self.checked_index(index, array.len)?;
                return self.element(&array, index);
            }
            Op::Slice => {
                let array = self.array(&args[0])?;
                let (first, len) = self.slice_bounds(&args[1], array.len)?;
                return Ok(Sym::Array(Array { start: self.op(Binary::Add, array.start, first), len, ..array }));
            }
            &Op::Builtin(builtin) => return self.builtin(builtin, expr),
            Op::Call(function) => return self.inline(function, expr),
            _ => return self.build(expr),
        }))
    }

    /// A variable for a value that several paths will give.
    fn push_result(&mut self) -> usize {
        // A key that no other result has had, so that its region is its own.
        let (key, unset) = (self.new_label().0, self.int(0));
        self.push(Sym::Scalar(unset), key)
    }

    /// Large arrays cannot be merged, so every path copies its own to one region.
    pub(super) fn set_result(&mut self, result: usize, value: Sym) -> Flow {
        self.env.vars[result] = match &value {
            Sym::Array(array) if let Some(leaves) = array.leaves().filter(|_| !array.is_small()) => {
                let key = (self.keys[result], leaves);
                let region = self.result_regions.get(&key).copied().map_or_else(|| self.region(leaves), Ok)?;
                self.result_regions.insert(key, region);
                Sym::Array(self.copied_to(region, array, true)?)
            }
            _ => self.detached(value)?,
        };
        Ok(())
    }

    fn inline(&mut self, function: &Function, call: &Expr) -> Flow<Sym> {
        let arguments: Vec<Sym> = call.args.iter().map(|arg| self.eval(arg)).collect::<Flow<_>>()?;
        self.in_new_frame(|this| {
            for argument in arguments {
                let var = this.push(argument, 0);
                this.frame.push(var);
            }
            if let [Stmt::Return(value)] = &function.body[..] {
                return this.eval(value);
            }
            let result = this.push_result();
            this.labelled(|this, on_return| {
                this.targets = Targets { on_return, result, ..this.targets };
                this.block(&function.body)?;
                this.bail()
            })?;
            Ok(this.env.vars[result].clone())
        })
    }

    pub(super) fn in_new_frame<T>(&mut self, run: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let (base, targets) = (std::mem::replace(&mut self.base, self.frame.len()), self.targets);
        let result = self.scoped(run);
        self.frame.truncate(std::mem::replace(&mut self.base, base));
        self.targets = targets;
        result
    }

    /// Gives a pattern's slots their values. Only a `let` needs copies.
    pub(super) fn bind(&mut self, pattern: Pattern, value: Sym, copies: bool) -> Flow {
        let values = match pattern.unpacks {
            None => vec![value],
            Some(count) => {
                let array = value.array()?;
                self.guard_with(Binary::Eq, array.len, count as i64)?;
                let element = |place| {
                    let place = self.index(place);
                    self.element(array, place)
                };
                (0..count).map(element).collect::<Flow<_>>()?
            }
        };
        self.frame.truncate(self.base + pattern.first);
        for (key, value) in (pattern.span.start..).zip(values) {
            let var = if copies { self.declare(value, key)? } else { self.push(value, key) };
            self.frame.push(var);
        }
        Ok(())
    }
}
