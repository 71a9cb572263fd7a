//! The declarations of symmetry. Their rules become the moves of a program of their own.

use std::sync::Arc;

use super::{Declarer, refuse_second};
use crate::lang::check::Owner;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::domain::Domain;
use crate::lang::ir::{Expr, Op, Place, Program, Range, Rearrangement, Rule, Stmt, Variable};
use crate::lang::syntax::ast;
use crate::lang::types::{Shape, Type};
use crate::lang::value::Value;

impl<'s> Declarer<'s> {
    pub(super) fn symmetry(&mut self, rule: &'s ast::Rule<'s>) -> Result<()> {
        let first = self.symmetries.iter().find(|known| known.name == rule.name.text).map(|known| known.span);
        refuse_second(&format!("a symmetry `{}`", brief(rule.name.text)), first, rule.name.span)?;
        let rule = self.rule(rule, Owner::Symmetry)?;
        self.symmetries.insert(self.symmetries.len() - 2 * self.program.alike.len(), rule);
        Ok(())
    }

    /// Swapping the first two rows and rotating them all make every order.
    pub(super) fn alike(&mut self, array: &'s ast::Expr<'s>) -> Result<()> {
        let (span, help) =
            (array.span, "`alike` takes the name of a state variable such as `tubes: [list(0..9, 4); 7]`");
        let Op::Read(variable @ Variable::State(index)) = self.checker.typed(array, &Type::any_array())?.op else {
            return Err(Error::at(span, "this is not a whole state variable").help(help));
        };
        let field = &self.program.layout.fields[index];
        let (Domain::Array { length, .. } | Domain::Arrangement { length, .. }) = field.domain else {
            return Err(
                Error::at(span, "the number of rows that are alike must be fixed, but this is a list").help(help)
            );
        };
        let (name, number) =
            (format!("alike({})", field.name), |number| Expr::new(Op::Constant(Value::Int(number)), Type::Int, span));
        let first_two =
            Range { start: number(0), end: number(length.min(2) as i64), inclusive: false, is_open: false, span };
        let rule = |slice: Option<Range>, how| {
            let place =
                Place { variable, indexes: Vec::new(), slice: slice.map(Into::into), shape: Shape::new(), span };
            let (arguments, types, effects) = Default::default();
            Rule { name: name.clone(), span, arguments, types, body: vec![Stmt::Rearrange { place, how }], effects }
        };
        let swap = self.folder.rule(rule(Some(first_two), Rearrangement::Reverse))?;
        let rotate = self.folder.rule(rule(None, Rearrangement::RotateLeft { by: number(1) }))?;
        self.symmetries.extend([swap, rotate]);
        self.program.alike.push(index);
        Ok(())
    }

    pub(super) fn finish_symmetries(&mut self) {
        if !self.symmetries.is_empty() {
            let mut images = Program::default();
            (images.layout, images.moves) = (Arc::clone(&self.program.layout), std::mem::take(&mut self.symmetries));
            images.measure_depth();
            self.program.symmetries = Some(Arc::new(images));
        }
    }
}
