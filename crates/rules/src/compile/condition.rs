//! The expressions of a model that are worked out for each state.

use crate::lang::ir::{Expr, Program};

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Goal,
    Estimate,
}

impl Condition {
    pub(crate) fn of(self, program: &Program) -> Option<&Expr> {
        match self {
            Self::Goal => program.goal.as_ref(),
            Self::Estimate => program.estimate.as_ref(),
        }
    }
}
