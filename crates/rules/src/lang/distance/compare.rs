//! The distances of comparisons. A loop needs a free slot, so each stands in a function of its own.

use super::{Distance, Metric};
use crate::lang::ir::{Builtin, Expr, Generator, Op, Pattern, Range, Reducer, Sequence, Stmt, Variable};
use crate::lang::operator::Arithmetic::{Subtract, Xor};
use crate::lang::operator::Comparison::{self, AtLeast, AtMost, Equal, Greater, Less, Unequal};
use crate::lang::types::Type;

impl Distance {
    pub(super) fn chain(&self, first: &Expr, rest: &[(Comparison, Expr)], wanted: bool) -> Expr {
        let lefts = std::iter::once(first).chain(rest.iter().map(|link| &link.1));
        let links = lefts.zip(rest).map(|(left, (comparison, right))| {
            let opposite = match comparison {
                Equal => Unequal,
                Unequal => Equal,
                Less => AtLeast,
                AtMost => Greater,
                Greater => AtMost,
                AtLeast => Less,
            };
            self.comparison(left.clone(), if wanted { *comparison } else { opposite }, right.clone())
        });
        self.extreme(Reducer::Sum, links.collect())
    }

    fn comparison(&self, left: Expr, comparison: Comparison, right: Expr) -> Expr {
        let is_measured = left.ty == Type::Int && self.metric != Metric::Discrete;
        let excess = |high: Expr, low: Expr, more: i64| {
            let excess = self.add(self.arithmetic(high, Subtract, low), self.int(more));
            self.extreme(Reducer::Max, vec![excess, self.int(0)])
        };
        match comparison {
            Equal if left.ty.is_array() && left.ty.is_known() && right.ty.is_known() => self.arrays(left, right),
            Equal if is_measured && self.metric == Metric::Hamming => {
                self.builtin(Builtin::Popcount { number: self.arithmetic(left, Xor, right) })
            }
            Equal if is_measured => self.difference(left, right),
            Less | AtMost if is_measured => excess(left, right, (comparison == Less).into()),
            Greater | AtLeast if is_measured => excess(right, left, (comparison == Greater).into()),
            _ => self.miss(&self.truth(Op::Compare { first: left.into(), rest: vec![(comparison, right)] }), true),
        }
    }

    fn difference(&self, left: Expr, right: Expr) -> Expr {
        self.builtin(Builtin::Abs { number: self.arithmetic(left, Subtract, right) })
    }

    fn local(&self, slot: usize, ty: &Type) -> Expr {
        Expr::new(Op::Read(Variable::Local(slot)), ty.clone(), self.span)
    }

    /// A loop in a function of two arguments.
    fn each(&self, sequence: Sequence, element: Expr) -> Generator {
        let pattern = Pattern { first: 2, unpacks: None, span: self.span };
        Generator::For { pattern, sequence, rest: Generator::Yield(element).into() }
    }

    /// Calls a function that `body` makes of its two arguments.
    fn with(&self, arguments: [Expr; 2], body: impl FnOnce(Expr, Expr) -> Expr) -> Expr {
        let result = body(self.local(0, &arguments[0].ty), self.local(1, &arguments[1].ty));
        self.number(Op::Call { function: self.define(vec![Stmt::Return(result)]), arguments: arguments.into() })
    }

    /// The sum over their elements, and 1 for each that only one of them has.
    fn arrays(&self, left: Expr, right: Expr) -> Expr {
        self.with([left, right], |left, right| {
            let lengths = [&left, &right].map(|array| self.builtin(Builtin::Len { array: array.clone() }));
            let surplus = self.difference(lengths[0].clone(), lengths[1].clone());
            if self.metric == Metric::Unordered {
                let towards = |from: &Expr, to: &Expr| {
                    let nearest = self.nearest(&self.local(2, from.ty.element()), &Sequence::Array(to.clone()));
                    self.reduce(Reducer::Sum, self.each(Sequence::Array(from.clone()), nearest))
                };
                return self.add(surplus, self.add(towards(&left, &right), towards(&right, &left)));
            }
            let element = |array: Expr| {
                let ty = array.ty.element().clone();
                Expr::new(Op::Index { array: array.into(), index: self.local(2, &Type::Int).into() }, ty, self.span)
            };
            let (start, end) = (self.int(0), self.extreme(Reducer::Min, lengths.into()));
            let places =
                Sequence::Range(Range { start, end, inclusive: false, is_open: false, span: self.span }.into());
            let distances = self.each(places, self.comparison(element(left), Equal, element(right)));
            self.add(surplus, self.reduce(Reducer::Sum, distances))
        })
    }

    /// How far something is from the nearest member of a sequence.
    pub(super) fn nearest(&self, element: &Expr, sequence: &Sequence) -> Expr {
        match sequence {
            Sequence::Range(range) => {
                let upper = if range.inclusive { AtMost } else { Less };
                self.chain(&range.start, &[(AtMost, element.clone()), (upper, range.end.clone())], true)
            }
            Sequence::Array(array) => self.with([element.clone(), array.clone()], |element, array| {
                // Only the outermost level is a bag.
                let metric = if self.metric == Metric::Unordered { Metric::Numeric } else { self.metric };
                let inner = Self { metric, functions: Default::default(), ..*self };
                let distance = inner.comparison(element, Equal, self.local(2, array.ty.element()));
                self.least(self.each(Sequence::Array(array), distance))
            }),
        }
    }
}
