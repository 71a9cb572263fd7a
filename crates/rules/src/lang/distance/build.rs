//! Makes the pieces of a distance.

use std::sync::Arc;

use super::Distance;
use crate::lang::ir::{Block, Builtin, Expr, Function, Generator, Op, Reducer, Sequence, block_extent};
use crate::lang::operator::Arithmetic;
use crate::lang::types::Type;
use crate::lang::value::Value;

impl Distance {
    pub(super) fn number(&self, op: Op) -> Expr {
        Expr::new(op, Type::Int, self.span)
    }

    pub(super) fn truth(&self, op: Op) -> Expr {
        Expr::new(op, Type::Bool, self.span)
    }

    pub(super) fn int(&self, value: i64) -> Expr {
        self.number(Op::Constant(Value::Int(value)))
    }

    pub(super) fn builtin(&self, builtin: Builtin<Expr>) -> Expr {
        self.number(Op::Builtin(builtin.into()))
    }

    pub(super) fn arithmetic(&self, left: Expr, operator: Arithmetic, right: Expr) -> Expr {
        self.number(Op::Arithmetic { operator, left: left.into(), right: right.into() })
    }

    pub(super) fn add(&self, left: Expr, right: Expr) -> Expr {
        self.arithmetic(left, Arithmetic::Add, right)
    }

    pub(super) fn choose(&self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        self.number(Op::If { condition: condition.into(), then: then.into(), otherwise: otherwise.into() })
    }

    pub(super) fn reduce(&self, reducer: Reducer, generator: Generator) -> Expr {
        self.number(Op::Reduce { reducer, generator: generator.into() })
    }

    pub(super) fn listed(&self, elements: Vec<Expr>) -> Sequence {
        let ty = elements[0].ty.array();
        Sequence::Array(Expr::new(Op::Array(elements), ty, self.span))
    }

    /// The least or the greatest of some numbers.
    pub(super) fn extreme(&self, reducer: Reducer, numbers: Vec<Expr>) -> Expr {
        self.reduce(reducer, Generator::Each(self.listed(numbers)))
    }

    /// Whether a condition is as `wanted`.
    pub(super) fn is(&self, condition: &Expr, wanted: bool) -> Expr {
        if wanted { condition.clone() } else { self.truth(Op::Not(condition.clone().into())) }
    }

    /// 1 unless it is.
    pub(super) fn miss(&self, condition: &Expr, wanted: bool) -> Expr {
        self.builtin(Builtin::Int { value: self.is(condition, !wanted) })
    }

    /// A function that gives an integer.
    pub(super) fn define(&self, body: Block) -> Arc<Function> {
        let (name, effects, extent) = ("distance".into(), Default::default(), block_extent(&body));
        Arc::new(Function { name, span: self.span, body, returns: Type::Int, effects, extent })
    }
}
