//! What the conditions on the path at hand say about values, and the guards that bail when a condition fails.

use super::{Exit, Result, Specialiser};
use crate::compile::code::Inst;
use crate::compile::graph::{Binary, Id, Node, Val};

/// Facts are looked up one by one, so only this many are kept.
const MOST_FACTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fact {
    Within(Id, i64, i64),
    Not(Id, i64),
    /// The lane of so many bits at this index of this word, if there is one, holds this code.
    Lane {
        word: Id,
        index: Id,
        bits: i64,
        code: Val,
    },
}

impl Specialiser<'_> {
    pub(super) fn learn(&mut self, fact: Fact) {
        if self.env.facts.len() < MOST_FACTS {
            self.env.facts.push(fact);
        }
    }

    /// The value with its range narrowed by the facts.
    pub(super) fn narrow(&mut self, value: Val) -> Val {
        let (lo, hi) = self.env.facts.iter().fold(value.bounds(), |(lo, hi), fact| match *fact {
            Fact::Within(id, least, most) if id == value.id && least <= hi && lo <= most => {
                (lo.max(least), hi.min(most))
            }
            Fact::Not(id, other) if id == value.id && lo < hi => {
                (lo + i64::from(lo == other), hi - i64::from(hi == other))
            }
            _ => (lo, hi),
        });
        if (lo, hi) == value.bounds() { value } else { self.graph.val(value.id, (lo, hi)) }
    }

    /// Learns from a condition's being true or false.
    pub(super) fn assume(&mut self, condition: Val, holds: bool) {
        if condition.known().is_none() {
            self.learn(Fact::Within(condition.id, holds.into(), holds.into()));
            self.assume_lowest_bit(condition.id, holds, 8);
        }
    }

    fn assume_lowest_bit(&mut self, id: Id, is_set: bool, depth: u32) {
        let (Node::Binary(op, a, b), Some(depth)) = (self.graph.node(id), depth.checked_sub(1)) else { return };
        let (op, a, b) = match (op, op.opposite()) {
            (Binary::And | Binary::Or, _) if is_set == (op == Binary::And) => {
                return [a, b].into_iter().for_each(|part| self.assume_lowest_bit(part, is_set, depth));
            }
            (Binary::Xor, _) if self.graph.constant(b) == Some(1) => return self.assume_lowest_bit(a, !is_set, depth),
            (_, Some(opposite)) if !is_set => (opposite, b, a),
            _ => (op, a, b),
        };
        let strict = i64::from(matches!(op, Binary::Lt | Binary::Below));
        self.learn(match (op, self.graph.constant(a), self.graph.constant(b)) {
            (Binary::Eq, Some(value), _) => Fact::Within(b, value, value),
            (Binary::Eq, _, Some(value)) => Fact::Within(a, value, value),
            (Binary::Ne, Some(value), _) => Fact::Not(b, value),
            (Binary::Ne, _, Some(value)) => Fact::Not(a, value),
            (Binary::Lt | Binary::Le, Some(least), _) => Fact::Within(b, least.saturating_add(strict), i64::MAX),
            (Binary::Lt | Binary::Le, _, Some(most)) => Fact::Within(a, i64::MIN, most.saturating_sub(strict)),
            (Binary::Below | Binary::NotAbove, _, Some(most @ 0..)) => Fact::Within(a, 0, (most - strict).max(0)),
            _ => return,
        });
    }

    /// Leaves the state to the interpreter.
    pub(super) fn bail<T>(&mut self) -> Result<T> {
        let when = self.int(1).id;
        self.insts.push(Inst::Bail { when });
        Err(Exit::Dead)
    }

    /// Goes on only if the condition holds, and otherwise bails.
    pub(super) fn guard(&mut self, condition: Val) -> Result {
        match self.narrow(condition).known() {
            Some(0) => return self.bail(),
            Some(_) => {}
            None => {
                let when = self.graph.not(condition).id;
                self.insts.push(Inst::Bail { when });
                self.assume(condition, true);
            }
        }
        Ok(())
    }

    pub(super) fn guard_that(&mut self, op: Binary, a: Val, b: Val) -> Result {
        let condition = self.op(op, a, b);
        self.guard(condition)
    }

    pub(super) fn guard_with(&mut self, op: Binary, a: Val, b: i64) -> Result {
        let condition = self.with(op, a, b);
        self.guard(condition)
    }

    /// Whether `lo <= value <= hi`.
    pub(super) fn lies_between(&mut self, value: Val, lo: i64, hi: i64) -> Val {
        if value.hi < lo || hi < value.lo {
            self.int(0)
        } else if value.lo >= lo {
            self.with(Binary::Le, value, hi)
        } else if value.hi <= hi {
            let lo = self.int(lo);
            self.op(Binary::Le, lo, value)
        } else {
            let offset = self.with(Binary::Sub, value, lo);
            self.with(Binary::NotAbove, offset, hi.wrapping_sub(lo))
        }
    }

    /// The value, if it lies between the bounds; otherwise bails.
    pub(super) fn guard_between(&mut self, value: Val, lo: i64, hi: i64) -> Result<Val> {
        let is_inside = self.lies_between(value, lo, hi);
        self.guard(is_inside)?;
        Ok(self.graph.within(value, lo, hi))
    }
}
