//! Turns a goal into a number that is 0 just where it holds, and small where it nearly does: the branch distance of
//! search-based testing (Korel 1990; Tracey and others 1998).

mod build;
mod compare;
mod function;

use std::sync::Arc;

use fewest_search::Limits;
use foldhash::HashMap;

use super::budget::with_stack;
use super::diagnostic::{Error, Result};
use super::fold::Folder;
use super::ir::{Builtin, Expr, Function, Generator, Op, Program, Reducer, Sequence};
use super::operator::Arithmetic;
use super::source::Span;

/// A part of a goal may be repeated at each level round it, so a goal whose size times its depth is more gets none.
const MOST_OPERATIONS: u64 = 1 << 19;

/// What a condition counts that is not looked at, since the one before it does not hold.
const UNSEEN: i64 = 64;

/// How far apart two integers are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Metric {
    /// 1, unless they are equal.
    Discrete,
    /// Their difference.
    Numeric,
    /// The bits in which they differ.
    Hamming,
    /// Their difference, but each element of an array goes to the nearest of the other.
    Unordered,
}

/// The distance of a program's goal. If it `is_bold`, both sides of an `and` count, though the second may then fault.
pub(crate) fn of_goal(program: &Program, metric: Metric, is_bold: bool, limits: &Limits) -> Result<Expr> {
    let is_modest = |goal: &&Expr| u64::from(goal.extent.size) * u64::from(goal.extent.depth) <= MOST_OPERATIONS;
    let goal = program.goal.as_ref().filter(is_modest).ok_or_else(Error::already_reported)?;
    with_stack(16 * goal.extent.depth + 64, || {
        let (mut folder, functions) = (Folder::new(limits), HashMap::default());
        folder.states = program.layout.fields.iter().map(|field| field.domain.shape()).collect();
        folder.condition(&Distance { metric, is_bold, span: goal.span, functions }.of(goal, true))
    })
}

struct Distance {
    metric: Metric,
    is_bold: bool,
    span: Span,
    /// For a function and the result that is wanted of it, the function of its distance.
    functions: HashMap<(*const Function, bool), Arc<Function>>,
}

impl Distance {
    /// How far a condition is from being `wanted`.
    fn of(&mut self, condition: &Expr, wanted: bool) -> Expr {
        match (&condition.op, wanted) {
            (Op::Not(operand), _) => self.of(operand, !wanted),
            (Op::And { left, right }, true) | (Op::Or { left, right }, false) => {
                let rest = self.of(right, wanted);
                self.both(left, wanted, rest)
            }
            (Op::And { left, right }, false) | (Op::Or { left, right }, true) => {
                let sides = vec![self.of(left, wanted), self.of(right, wanted)];
                self.choose(self.is(left, wanted), self.int(0), self.extreme(Reducer::Min, sides))
            }
            (Op::If { condition, then, otherwise }, _) => {
                let (then, otherwise) = (self.of(then, wanted), self.of(otherwise, wanted));
                self.choose((**condition).clone(), then, otherwise)
            }
            (Op::Compare { first, rest }, _) if wanted || rest.len() == 1 => self.chain(first, rest, wanted),
            (Op::In { element, sequence }, true) if self.metric != Metric::Discrete => self.nearest(element, sequence),
            (Op::Reduce { reducer: Reducer::All, generator }, true)
            | (Op::Reduce { reducer: Reducer::Any, generator }, false) => self.every(generator, wanted),
            (Op::Reduce { generator, .. }, _) if !matches!(**generator, Generator::Each(_)) => {
                let distances = mapped(generator, &mut |element| self.of(element, wanted));
                self.choose(self.is(condition, wanted), self.int(0), self.least(distances))
            }
            (Op::Call { function, arguments }, _) => {
                let function = self.function(function, wanted);
                self.number(Op::Call { function, arguments: arguments.clone() })
            }
            _ => self.miss(condition, wanted),
        }
    }

    /// The distance of a condition, and that of the `rest`, which may make sense only once it is met.
    fn both(&mut self, condition: &Expr, wanted: bool, rest: Expr) -> Expr {
        let own = self.of(condition, wanted);
        if self.is_bold {
            return self.add(own, rest);
        }
        self.choose(self.is(condition, wanted), rest, self.add(own, self.int(UNSEEN)))
    }

    fn every(&mut self, generator: &Generator, wanted: bool) -> Expr {
        let Generator::Each(Sequence::Array(truths)) = generator else {
            let distances = mapped(generator, &mut |element| self.of(element, wanted));
            return self.reduce(Reducer::Sum, distances);
        };
        let (count, all) = (self.reduce(Reducer::Count, generator.clone()), Builtin::Len { array: truths.clone() });
        if wanted { self.arithmetic(self.builtin(all), Arithmetic::Subtract, count) } else { count }
    }

    /// The least of some distances, or 1 if there are none.
    fn least(&self, distances: Generator) -> Expr {
        let is_any = self.truth(Op::Reduce {
            reducer: Reducer::Any,
            generator: mapped(&distances, &mut |_| self.truth(Op::Constant(true.into()))).into(),
        });
        self.choose(is_any, self.reduce(Reducer::Min, distances), self.int(1))
    }
}

/// The same loops round another element.
fn mapped(generator: &Generator, change: &mut dyn FnMut(&Expr) -> Expr) -> Generator {
    match generator {
        Generator::For { pattern, sequence, rest } => {
            Generator::For { pattern: *pattern, sequence: sequence.clone(), rest: mapped(rest, change).into() }
        }
        Generator::If { condition, rest } => {
            Generator::If { condition: condition.clone(), rest: mapped(rest, change).into() }
        }
        Generator::Yield(element) => Generator::Yield(change(element)),
        Generator::Each(_) => unreachable!("it is the whole of a generator, and its callers have seen to that"),
    }
}
