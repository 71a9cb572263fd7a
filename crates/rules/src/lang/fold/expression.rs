//! Folds expressions, and works out their shapes.

use std::sync::Arc;

use super::shape::{inner, joined_rows, length_between, length_from, outer, read, rows_of, shape_of};
use super::{Folder, Instance};
use crate::lang::bounds;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::{Builtin, Expr, Function, Generator, Gives, Op, Range, Sequence, block_extent};
use crate::lang::source::Span;
use crate::lang::types::{Length, Shape, Type};
use crate::lang::value::Value;

const BUILT: &str = "built into a new array";

impl Folder<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        self.meter.count_operation(expr.span)?;
        if expr.is_constant() {
            return self.evaluate(expr);
        }
        let earlier = self.deferred.take();
        let mut folded = self.fold_operands(expr)?;
        if folded.is_constant() {
            self.deferred = None;
            folded = self.evaluate(&folded)?;
        }
        self.deferred = earlier.or(self.deferred.take());
        Ok(folded)
    }

    fn boxed(&mut self, expr: &Expr) -> Result<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    fn each(&mut self, exprs: &[Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Expr> {
        let (op, shape) = match self.machine.constant(expr) {
            Ok(value) if value.weight() < 64 => (Op::Constant(value.clone()), shape_of(&value)),
            Ok(value) => {
                let known =
                    self.shapes.entry(value.view().address()).or_insert_with(|| (value.clone(), shape_of(&value)));
                (Op::Constant(value), known.1.clone())
            }
            Err(error) if error.is_fault() => (Op::Fault(error), Shape::new()),
            Err(error) => return Err(error),
        };
        Ok(Expr { shape, ..Expr::new(op, expr.ty.clone(), expr.span) })
    }

    fn fold_operands(&mut self, expr: &Expr) -> Result<Expr> {
        let scalar = |op| (Shape::new(), op);
        let (shape, op) = match &expr.op {
            Op::Constant(_) | Op::Fault(_) => return Ok(expr.clone()),
            &Op::Read(variable) => (read(&self.shape_of_variable(variable)), Op::Read(variable)),
            Op::Negate(operand) => scalar(Op::Negate(self.boxed(operand)?)),
            Op::Not(operand) => scalar(Op::Not(self.boxed(operand)?)),
            Op::Arithmetic { operator, left, right } => {
                scalar(Op::Arithmetic { operator: *operator, left: self.boxed(left)?, right: self.boxed(right)? })
            }
            // An operand or a branch that a constant rules out need not make sense.
            Op::And { left, right } => match self.boxed(left)? {
                left if left.value() == Some(&false.into()) => return Ok(*left),
                left => scalar(Op::And { left, right: self.boxed(right)? }),
            },
            Op::Or { left, right } => match self.boxed(left)? {
                left if left.value() == Some(&true.into()) => return Ok(*left),
                left => scalar(Op::Or { left, right: self.boxed(right)? }),
            },
            Op::If { condition, then, otherwise } => {
                let condition = self.boxed(condition)?;
                if let Some(truth) = condition.value() {
                    return self.expr(if truth.int() != 0 { then } else { otherwise });
                }
                let (then, otherwise) = (self.boxed(then)?, self.boxed(otherwise)?);
                let branches = [&then, &otherwise].into_iter();
                let shape = branches.fold(Shape::new(), |known, branch| self.common(&known, branch, "picked by `if`"));
                (shape, Op::If { condition, then, otherwise })
            }
            Op::Compare { first, rest } => {
                let first = self.boxed(first)?;
                let rest = rest.iter().map(|(comparison, next)| Ok((*comparison, self.expr(next)?)));
                scalar(Op::Compare { first, rest: rest.collect::<Result<_>>()? })
            }
            Op::In { element, sequence } => {
                let (element, (_, sequence)) = (self.boxed(element)?, self.sequence(sequence)?);
                scalar(Op::In { element, sequence: Box::new(sequence) })
            }
            Op::Index { array, index } => {
                let array = self.boxed(array)?;
                (inner(&array.shape), Op::Index { array, index: self.boxed(index)? })
            }
            Op::Slice { array, range } => {
                let array = self.boxed(array)?;
                let (length, range) = self.slice(range, outer(&array.shape))?;
                (rows_of(length, &inner(&array.shape)), Op::Slice { array, range })
            }
            Op::Array(elements) => {
                let elements = self.each(elements)?;
                let row = elements.iter().fold(Shape::new(), |known, element| self.common(&known, element, BUILT));
                (self.fixed(rows_of(Length::Fixed(elements.len()), &row), expr.span), Op::Array(elements))
            }
            Op::Repeat { element, count } => {
                let (element, count) = (self.boxed(element)?, self.boxed(count)?);
                let length = length_between(&Op::Constant(Value::Int(0)), &count.op, false);
                (self.fixed(rows_of(length, &element.shape), expr.span), Op::Repeat { element, count })
            }
            Op::Join { left, right } => {
                let (left, right) = (self.boxed(left)?, self.boxed(right)?);
                [&left, &right].into_iter().for_each(|array| self.refuse_view(&array.shape, array.span, BUILT));
                let length = length_from([outer(&left.shape), outer(&right.shape)], usize::saturating_add);
                let row = joined_rows(&left.shape, &right.shape);
                (self.fixed(rows_of(length, &row), expr.span), Op::Join { left, right })
            }
            Op::Collect(generator) => {
                let (shape, generator) = self.generator(generator)?;
                (self.fixed(shape, expr.span), Op::Collect(generator))
            }
            Op::Reduce { reducer, generator } => {
                scalar(Op::Reduce { reducer: *reducer, generator: self.generator(generator)?.1 })
            }
            Op::Builtin(builtin) => self.builtin(builtin, expr.span)?,
            Op::Call { function, arguments } => {
                let (function, arguments, returns) = self.call(function, arguments)?;
                (returns, Op::Call { function, arguments })
            }
        };
        Ok(Expr { shape, ..Expr::new(op, expr.ty.clone(), expr.span) })
    }

    fn builtin(&mut self, builtin: &Builtin<Expr>, span: Span) -> Result<(Shape, Op)> {
        let builtin = builtin.try_map(|operand| self.expr(operand))?;
        if let Builtin::Len { array } = &builtin
            && let Length::Fixed(length) = outer(&array.shape)
        {
            return Ok((Shape::new(), Op::Constant(Value::Int(length as i64))));
        }
        let shape = match builtin.gives() {
            Gives::Scalar => Shape::new(),
            Gives::Row(length) => vec![Length::Fixed(length)],
            Gives::Sequence => vec![Length::Varies],
            gives @ (Gives::Reordering | Gives::Orderings) => {
                let array = builtin.operands()[0];
                self.refuse_view(&array.shape, array.span, BUILT);
                let row = self.fixed(array.shape.clone(), span);
                if gives == Gives::Orderings { rows_of(Length::Varies, &row) } else { row }
            }
            Gives::Constant | Gives::Data => {
                self.defer(Error::at(span, "this function takes only constants").help("work it out in a `const`"));
                Shape::new()
            }
        };
        Ok((shape, Op::Builtin(Box::new(builtin))))
    }

    /// What is assigned to a list, which may be joined from views or have an `if` clause.
    pub(super) fn of_any_length(&mut self, expr: &Expr) -> Result<Expr> {
        let (row, op) = match &expr.op {
            _ if expr.is_constant() => return self.expr(expr),
            Op::Join { left, right } => {
                let (left, right) = (Box::new(self.of_any_length(left)?), Box::new(self.of_any_length(right)?));
                (joined_rows(&left.shape, &right.shape), Op::Join { left, right })
            }
            Op::Collect(generator) => {
                self.generator(generator).map(|(shape, generator)| (inner(&shape), Op::Collect(generator)))?
            }
            _ => return self.expr(expr),
        };
        self.meter.count_operation(expr.span)?;
        Ok(Expr { shape: rows_of(Length::Varies, &row), ..Expr::new(op, expr.ty.clone(), expr.span) })
    }

    /// The range of a slice of an array of this length.
    pub(super) fn slice(&mut self, range: &Range, length: Length) -> Result<(Length, Box<Range>)> {
        match length {
            _ if !range.is_open => self.range(range),
            Length::Fixed(length) => {
                let end = Expr::new(Op::Constant(Value::Int(length as i64)), Type::Int, range.span);
                self.range(&Range { end, is_open: false, ..range.clone() })
            }
            Length::Never => Ok((Length::Never, self.range(range)?.1)),
            Length::Varies | Length::List => Ok((Length::Varies, self.range(range)?.1)),
        }
    }

    fn range(&mut self, range: &Range) -> Result<(Length, Box<Range>)> {
        let (start, end) = (self.expr(&range.start)?, self.expr(&range.end)?);
        Ok((length_between(&start.op, &end.op, range.inclusive), Box::new(Range { start, end, ..*range })))
    }

    /// Its shape is that of the array that it would fill.
    pub(super) fn sequence(&mut self, sequence: &Sequence) -> Result<(Shape, Sequence)> {
        match sequence {
            Sequence::Range(range) => self.range(range).map(|(length, range)| (vec![length], Sequence::Range(range))),
            Sequence::Array(array) => self.expr(array).map(|array| (array.shape.clone(), Sequence::Array(array))),
        }
    }

    fn generator(&mut self, generator: &Generator) -> Result<(Shape, Box<Generator>)> {
        let (shape, generator) = match generator {
            Generator::Each(sequence) => {
                self.sequence(sequence).map(|(shape, folded)| (shape, Generator::Each(folded)))?
            }
            Generator::For { pattern, sequence, rest } => {
                let ((rounds, sequence), (each_round, rest)) = (self.head(*pattern, sequence)?, self.generator(rest)?);
                let length = length_from([rounds, outer(&each_round)], usize::saturating_mul);
                (rows_of(length, &inner(&each_round)), Generator::For { pattern: *pattern, sequence, rest })
            }
            Generator::If { condition, rest } => {
                let (condition, (shape, rest)) = (self.expr(condition)?, self.generator(rest)?);
                (rows_of(Length::Varies, &inner(&shape)), Generator::If { condition, rest })
            }
            Generator::Yield(element) => {
                let element = self.expr(element)?;
                (rows_of(Length::Fixed(1), &element.shape), Generator::Yield(element))
            }
        };
        Ok((shape, Box::new(generator)))
    }

    /// Refuses a new array unless all its lengths are fixed, and modest.
    pub(super) fn fixed(&mut self, shape: Shape, span: Span) -> Shape {
        let lengths =
            shape.iter().map(|length| if let Length::Fixed(length) = length { *length.max(&1) as u64 } else { 1 });
        if outer(&shape) == Length::Varies {
            self.defer(
                Error::at(span, "the length of this array would be known only during the search")
                    .help("unless it is constant, an array needs constant counts and bounds, and no `if` clause"),
            );
        } else if shape.contains(&Length::Varies) {
            self.defer(Error::at(span, "the rows of this array may differ in length, which only a constant's may"));
        } else if lengths.fold(1, u64::saturating_mul) > bounds::ARRAY_ELEMENTS {
            self.defer(Error::limit(
                span,
                "too many elements for an array that is not constant",
                bounds::ARRAY_ELEMENTS,
            ));
        }
        shape
    }

    /// The function or proc as it is for these arguments, those, and the shape of its result.
    pub(super) fn call(
        &mut self,
        function: &Arc<Function>,
        arguments: &[Expr],
    ) -> Result<(Arc<Function>, Vec<Expr>, Shape)> {
        let arguments = self.each(arguments)?;
        let Instance { function, returns, deferred } = self.instance(function, &arguments)?;
        deferred.into_iter().for_each(|error| self.defer(error));
        Ok((function, arguments, returns))
    }

    fn instance(&mut self, function: &Arc<Function>, arguments: &[Expr]) -> Result<Instance> {
        // The checker holds every function until loading ends, so an address names one.
        let key = (Arc::as_ptr(function), Vec::from_iter(arguments.iter().map(|arg| arg.shape.clone())));
        if let Some(instance) = self.instances.get(&key) {
            return Ok(instance.clone());
        }
        let locals = key.1.iter().cloned().map(Into::into).collect();
        let caller = (std::mem::replace(&mut self.locals, locals), self.returns.take(), self.deferred.take());
        let body = self.block(&function.body)?;
        let (extent, name) = (block_extent(&body), function.name.clone());
        let function = Arc::new(Function { name, body, extent, returns: function.returns.clone(), ..**function });
        let instance =
            Instance { function, returns: self.returns.take().unwrap_or_default(), deferred: self.deferred.take() };
        (self.locals, self.returns, self.deferred) = caller;
        self.instances.insert(key, instance.clone());
        Ok(instance)
    }
}
