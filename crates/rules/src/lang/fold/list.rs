//! Local lists. Whatever may lengthen one is followed by a check of its capacity, so no back end needs to know that.

use super::shape::{inner, outer, read, rows_of};
use super::{Folder, Local};
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::{Builtin, Expr, Op, Pattern, Place, Stmt, Variable};
use crate::lang::operator::Comparison;
use crate::lang::types::{Length, Type};
use crate::lang::value::Value;

impl Folder<'_> {
    pub(super) fn local_list(&mut self, pattern: Pattern, full: &Expr) -> Result<Stmt> {
        let full = self.expr(full)?;
        if let Op::Fault(error) = &full.op {
            self.defer(error.clone());
        }
        let shape = self.fixed(full.shape.clone(), full.span);
        let capacity = if let Length::Fixed(capacity) = outer(&shape) { capacity } else { 0 };
        self.locals.truncate(pattern.first);
        self.locals.push(Local { shape: rows_of(Length::List, &inner(&shape)), capacity: Some(capacity) });
        Ok(Stmt::List { pattern, full })
    }

    /// What must follow a folded statement.
    pub(super) fn capacity_checks(&self, statement: &Stmt) -> Vec<Stmt> {
        let places = match statement {
            Stmt::Assign { place, .. } | Stmt::Push { place, .. } => [Some(place), None],
            Stmt::Swap { first, second } => [Some(first), Some(second)],
            _ => [None; 2],
        };
        places.into_iter().flatten().filter_map(|place| self.capacity_check(place)).collect()
    }

    /// `assert(len(list) <= capacity or FAULT)`, if the place is a whole local list.
    fn capacity_check(&self, &Place { variable, ref shape, span, .. }: &Place) -> Option<Stmt> {
        let Variable::Local(slot) = variable else { return None };
        let capacity = self.locals[slot].capacity.filter(|_| outer(shape) == Length::List)?;
        let node = |op, ty| Box::new(Expr::new(op, ty, span));
        let array = Expr { shape: read(shape), ..*node(Op::Read(variable), Type::any_array()) };
        let first = node(Op::Builtin(Box::new(Builtin::Len { array })), Type::Int);
        let rest = vec![(Comparison::AtMost, *node(Op::Constant(Value::Int(capacity as i64)), Type::Int))];
        let fault = Error::at(span, format!("this list outgrows its capacity, {capacity}"));
        let (left, right) = (node(Op::Compare { first, rest }, Type::Bool), node(Op::Fault(fault), Type::Bool));
        Some(Stmt::Assert { condition: *node(Op::Or { left, right }, Type::Bool), parts: Vec::new() })
    }
}
