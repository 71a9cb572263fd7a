//! Which statements may stand where, and what may be assigned.

use super::call::{STATEMENTS, count_arguments};
use super::expression::{ARRAY, expect};
use super::{Checker, Owner, refuse_unknown};
use crate::lang::diagnostic::{Fallible, Span, Trouble, brief};
use crate::lang::ir::{Block, Expr, Op, Rearrangement, Stmt, Type, Variable};
use crate::lang::syntax::ast::{self, Form, Name};

impl<'s> Checker<'s> {
    pub(super) fn block(&mut self, block: &'s [ast::Stmt<'s>]) -> Fallible<Block> {
        self.scoped(|checker| block.iter().map(|statement| checker.statement(statement)).collect())
    }

    fn inner_block(&mut self, block: &'s [ast::Stmt<'s>], head: &Expr, loops: u32) -> Fallible<Block> {
        self.frame.loops += loops;
        self.nested(head.span, |checker| checker.block(block)).inspect(|_| self.frame.loops -= loops)
    }

    fn statement(&mut self, statement: &'s ast::Stmt<'s>) -> Fallible<Stmt> {
        let owner = self.frame.owner;
        let misplaced = |span, message| Err(Trouble::at(span, message));
        Ok(match statement {
            ast::Stmt::Require(expr) if owner == Owner::Function => {
                return misplaced(expr.span, "`require` is not allowed in a function");
            }
            ast::Stmt::Cost(expr) if owner != Owner::Move => {
                return misplaced(expr.span, "`cost` is allowed only in a move");
            }
            ast::Stmt::Return(expr) if owner != Owner::Function => {
                return misplaced(expr.span, "`return` is allowed only in a function");
            }
            &ast::Stmt::Break(span) if self.frame.loops == 0 => return misplaced(span, "`break` outside a loop"),
            &ast::Stmt::Continue(span) if self.frame.loops == 0 => return misplaced(span, "`continue` outside a loop"),
            ast::Stmt::Break(_) => Stmt::Break,
            ast::Stmt::Continue(_) => Stmt::Continue,
            ast::Stmt::Require(condition) => Stmt::Require(self.typed(condition, Type::BOOL)?),
            ast::Stmt::Cost(amount) => {
                self.frame.has_cost = true;
                Stmt::Cost(self.typed(amount, Type::INT)?)
            }
            ast::Stmt::Return(value) => {
                let value = self.typed(value, self.frame.returns.unwrap_or(Type::ANY))?;
                self.frame.returns = Some(value.ty);
                Stmt::Return(value)
            }
            ast::Stmt::Let(pattern, value) => {
                let value = self.value(value)?;
                if !self.frame.is_generic {
                    refuse_unknown(&value)?;
                }
                Stmt::Let(self.bind(pattern, value.ty, None)?, value)
            }
            ast::Stmt::Assign(place, operator, value) => {
                let place = self.place(place)?;
                let value = match *operator {
                    Some(operator) => self.arithmetic(operator, place.clone(), value, place.span.to(value.span))?,
                    None => self.value(value)?,
                };
                Stmt::Assign { value: expect(value, place.ty)?, place, is_checked: false }
            }
            ast::Stmt::If(condition, then, otherwise) => {
                let condition = self.typed(condition, Type::BOOL)?;
                let (then, otherwise) =
                    (self.inner_block(then, &condition, 0)?, self.inner_block(otherwise, &condition, 0)?);
                Stmt::If(condition, then, otherwise)
            }
            ast::Stmt::While(condition, body) => {
                let condition = self.typed(condition, Type::BOOL)?;
                let body = self.inner_block(body, &condition, 1)?;
                Stmt::While(condition, body)
            }
            ast::Stmt::For(pattern, source, body) => self.scoped(|checker| {
                let source = checker.source(source)?;
                let pattern = checker.bind(pattern, source.ty.element(), Some("a loop variable"))?;
                let body = checker.inner_block(body, &source, 1)?;
                Ok(Stmt::For(pattern, source, body))
            })?,
            ast::Stmt::Call(name, arguments, span) => self.in_place(*name, arguments, *span)?,
        })
    }

    fn in_place(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Fallible<Stmt> {
        if self.is_declared(name.text) || !STATEMENTS.contains(&name.text) {
            self.call(name, arguments, span)?;
            let trouble = Trouble::at(span, format!("the result of `{}` is not used", brief(name.text)));
            return Err(trouble.help("a function changes nothing; assign its result, or `require` it"));
        }
        count_arguments(name, if matches!(name.text, "swap" | "rotate") { 2 } else { 1 }, arguments.len(), span)?;
        let first = self.place(&arguments[0])?;
        let how = match name.text {
            "reverse" => Rearrangement::Reverse,
            "sort" => Rearrangement::Sort,
            "rotate" => Rearrangement::Rotate(self.typed(&arguments[1], Type::INT)?),
            _ => {
                let second = expect(self.place(&arguments[1])?, first.ty)?;
                let slice =
                    [&first, &second].into_iter().find(|place| matches!(place.op, Op::Slice)).map(|place| place.span);
                let refusal = |span| Err(Trouble::at(span, "`swap` takes variables or elements, not slices"));
                return slice.map_or(Ok(Stmt::Swap(first, second)), refusal);
            }
        };
        Ok(Stmt::Rearrange(expect(first, ARRAY)?, how))
    }

    fn place(&mut self, target: &'s ast::Expr<'s>) -> Fallible<Expr> {
        let place = self.value(target)?;
        let mut root = target;
        while let (Form::Index, [array, index]) = (&root.form, &root.parts[..]) {
            if matches!(index.form, Form::Range { .. }) && !std::ptr::eq(root, target) {
                return Err(
                    Trouble::at(root.span, "a part of a slice cannot be assigned").help("index the array itself")
                );
            }
            root = array;
        }
        let Form::Name(name) = root.form else {
            return Err(Trouble::at(target.span, "only a state variable, a local, or a part of one can be changed"));
        };
        let refusal = match place.root() {
            Some(Variable::Local(slot)) => self.frame.locals[slot].fixed_as.map(|what| format!("it is {what}")),
            Some(Variable::State(_)) => {
                (self.frame.owner == Owner::Function).then(|| "a function never writes the state".into())
            }
            None => Some("it is a constant".into()),
        };
        refusal
            .map_or(Ok(place), |why| Err(Trouble::at(root.span, format!("`{}` cannot be changed: {why}", brief(name)))))
    }
}
