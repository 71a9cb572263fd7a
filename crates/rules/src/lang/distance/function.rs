//! The distance of a function that gives a boolean. If it only looks for a reason to fail, each reason counts.

use std::sync::Arc;

use super::Distance;
use crate::lang::ir::{Block, Expr, Function, Generator, Reducer, Stmt};

impl Distance {
    pub(super) fn function(&mut self, function: &Arc<Function>, wanted: bool) -> Arc<Function> {
        let key = (Arc::as_ptr(function), wanted);
        if let Some(known) = self.functions.get(&key) {
            return Arc::clone(known);
        }
        let (head, tail) = function.body.split_at(function.body.iter().take_while(|it| !may_return(it)).count());
        let body = match tail {
            [tests @ .., Stmt::Return(last)] if self.is_bold => {
                let last = self.of(last, wanted);
                self.failures(tests, wanted, last).map(|sum| [head, &[Stmt::Return(sum)]].concat())
            }
            _ => None,
        };
        let body = body.unwrap_or_else(|| self.returning(&function.body, wanted));
        let distance = self.define(body);
        self.functions.insert(key, Arc::clone(&distance));
        distance
    }

    /// The sum of `last` and of each reason that a block has to fail, if it does nothing else.
    fn failures(&mut self, block: &[Stmt], wanted: bool, last: Expr) -> Option<Expr> {
        /// Each statement adds a level.
        const LONGEST: usize = 8;
        let fails = |block: &[Stmt]| matches!(block, [Stmt::Return(it)] if it.value() == Some(&(!wanted).into()));
        (block.len() <= LONGEST).then_some(())?;
        block.iter().try_rfold(last, |rest, statement| {
            let sum = |this: &Self, pattern, sequence, element| {
                this.reduce(Reducer::Sum, Generator::For { pattern, sequence, rest: Generator::Yield(element).into() })
            };
            let own = match statement {
                Stmt::Let { pattern, value } => {
                    return Some(sum(self, *pattern, self.listed(vec![value.clone()]), rest));
                }
                Stmt::If { condition, then, otherwise } if fails(then) && otherwise.is_empty() => {
                    self.of(condition, false)
                }
                Stmt::If { condition, then, otherwise } => {
                    let [then, otherwise] = [then, otherwise].map(|block| self.failures(block, wanted, self.int(0)));
                    self.choose(condition.clone(), then?, otherwise?)
                }
                Stmt::For { pattern, sequence, body } => {
                    let each = self.failures(body, wanted, self.int(0))?;
                    sum(self, *pattern, sequence.clone(), each)
                }
                _ if fails(std::slice::from_ref(statement)) => self.int(1),
                _ => return None,
            };
            Some(self.add(own, rest))
        })
    }

    /// The same block, with the distance of whatever it returns.
    fn returning(&mut self, block: &[Stmt], wanted: bool) -> Block {
        let changed = |statement: &Stmt| match statement {
            Stmt::Return(value) => Stmt::Return(self.of(value, wanted)),
            Stmt::If { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|block| self.returning(block, wanted));
                Stmt::If { condition: condition.clone(), then, otherwise }
            }
            Stmt::For { pattern, sequence, body } => {
                Stmt::For { pattern: *pattern, sequence: sequence.clone(), body: self.returning(body, wanted) }
            }
            Stmt::While { condition, body } => {
                Stmt::While { condition: condition.clone(), body: self.returning(body, wanted) }
            }
            other => other.clone(),
        };
        block.iter().map(changed).collect()
    }
}

fn may_return(statement: &Stmt) -> bool {
    match statement {
        Stmt::If { then, otherwise, .. } => then.iter().chain(otherwise).any(may_return),
        Stmt::For { body, .. } | Stmt::While { body, .. } => body.iter().any(may_return),
        other => matches!(other, Stmt::Return(_)),
    }
}
