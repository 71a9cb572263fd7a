//! Which statements may stand where, and what may be assigned.

use super::call::count_arguments;
use super::expression::expect;
use super::{Checker, Local, Owner, refuse_unknown};
use crate::lang::diagnostic::{Error, Errors, Result, brief};
use crate::lang::ir::builtin::{ASSERT, HEADING, InPlace, SPELL, STATEMENTS};
use crate::lang::ir::{Block, Expr, Op, Place, Rearrangement, Stmt, Variable};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, Form, Name};
use crate::lang::types::{Shape, Type};

const USE_A_PROC: &str = "declare it with `proc` in place of `fn`: a proc may write the state, `require` and `cost`";

impl<'s> Checker<'s> {
    pub(super) fn block(&mut self, block: &'s [ast::Stmt<'s>]) -> Result<Block> {
        self.scoped(|checker| {
            let (mut checked, mut errors) = (Block::with_capacity(block.len()), Errors::default());
            for statement in block {
                let before = checker.frame.locals.len();
                if errors.keep(checker.statement(statement, &mut checked))?.is_none() {
                    // Its names are known from here on, but not their types.
                    checker.frame.locals.truncate(before);
                    statement.names().iter().for_each(|&name| drop(checker.push_local(name, None, None)));
                }
            }
            errors.finish(checked)
        })
    }

    fn inner_block(&mut self, block: &'s [ast::Stmt<'s>], head: Span, loops: u32) -> Result<Block> {
        self.frame.loops += loops;
        let checked = self.nested(head, |checker| checker.block(block));
        self.frame.loops -= loops;
        checked
    }

    fn statement(&mut self, statement: &'s ast::Stmt<'s>, block: &mut Block) -> Result<()> {
        let owner = self.frame.owner;
        let misplaced = |span, message| Err(Error::at(span, message));
        let checked = match statement {
            ast::Stmt::Require(expr) if owner == Owner::Function => {
                return Err(Error::at(expr.span, "`require` is not allowed in a function").help(USE_A_PROC));
            }
            ast::Stmt::Require(expr) if owner == Owner::Symmetry => {
                return misplaced(
                    expr.span,
                    "`require` is not allowed in a symmetry, which gives every state an image",
                );
            }
            ast::Stmt::Cost(expr) if !matches!(owner, Owner::Move | Owner::Proc) => {
                return misplaced(expr.span, "`cost` is allowed only in a move or a proc");
            }
            ast::Stmt::Return(expr) if owner != Owner::Function => {
                let error = Error::at(expr.span, "`return` is allowed only in a function, if it has a value");
                return Err(error.help("a bare `return` ends a move, `start` or a proc"));
            }
            &ast::Stmt::Leave(span) if owner == Owner::Function => {
                return misplaced(span, "a function's `return` needs a value, on the same line");
            }
            ast::Stmt::Leave(_) => Stmt::Leave,
            &ast::Stmt::Break(span) if self.frame.loops == 0 => return misplaced(span, "`break` outside a loop"),
            &ast::Stmt::Continue(span) if self.frame.loops == 0 => return misplaced(span, "`continue` outside a loop"),
            ast::Stmt::Break(_) => Stmt::Break,
            ast::Stmt::Continue(_) => Stmt::Continue,
            ast::Stmt::Require(condition) => Stmt::Require(self.typed(condition, &Type::Bool)?),
            ast::Stmt::Cost(amount) => {
                self.frame.effects.has_cost = true;
                Stmt::Cost(self.typed(amount, &Type::Int)?)
            }
            ast::Stmt::Return(value) => {
                let value = self.typed(value, &self.frame.returns.clone().unwrap_or(Type::Unknown))?;
                self.frame.returns = Some(value.ty.clone());
                Stmt::Return(value)
            }
            ast::Stmt::Let(pattern, value) => {
                let value = self.value(value)?;
                if !self.frame.is_generic {
                    refuse_unknown(&value)?;
                }
                Stmt::Let { pattern: self.bind(pattern, &value.ty, None)?, value }
            }
            ast::Stmt::List(name, domain, value) => {
                return self.local_list(*name, domain, value).map(|both| block.extend(both));
            }
            ast::Stmt::Assign(target, operator, value) => {
                let (place, old) = self.place(target)?;
                let ty = old.ty.clone();
                let value = match *operator {
                    Some(operator) => self.arithmetic(operator, old, value, place.span.to(value.span))?,
                    None => self.value(value)?,
                };
                let value = expect(value, &ty)?;
                self.learn(&place, &value.ty);
                Stmt::Assign { place, value, is_checked: false }
            }
            ast::Stmt::If(condition, then, otherwise) => {
                let (condition, mut errors) = (self.typed(condition, &Type::Bool)?, Errors::default());
                let mut branch =
                    |block| errors.keep(self.inner_block(block, condition.span, 0)).map(Option::unwrap_or_default);
                let (then, otherwise) = (branch(then)?, branch(otherwise)?);
                errors.finish(Stmt::If { condition, then, otherwise })?
            }
            ast::Stmt::While(condition, body) => {
                let condition = self.typed(condition, &Type::Bool)?;
                Stmt::While { body: self.inner_block(body, condition.span, 1)?, condition }
            }
            ast::Stmt::For(pattern, sequence, body) => self.scoped(|checker| {
                let sequence = checker.sequence(sequence)?;
                let pattern = checker.bind(pattern, sequence.element_type(), Some("a loop variable"))?;
                Ok(Stmt::For { pattern, body: checker.inner_block(body, sequence.span(), 1)?, sequence })
            })?,
            ast::Stmt::Call(name, arguments, span) => self.call_statement(*name, arguments, *span)?,
        };
        block.push(checked);
        Ok(())
    }

    fn call_statement(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Result<Stmt> {
        if let Some((proc, arguments)) = self.callee(name, true, arguments, span)? {
            let (ours, its) = (&mut self.frame.effects, proc.effects);
            ours.has_cost |= its.has_cost;
            ours.has_spelling |= its.has_spelling;
            return match self.frame.owner {
                Owner::Function => Err(Error::at(span, "a function cannot call a proc").help(USE_A_PROC)),
                Owner::Start if its.has_cost => {
                    Err(Error::at(span, "this proc has a `cost`, which `start` cannot have"))
                }
                Owner::Symmetry if its.has_cost => {
                    Err(Error::at(span, "this proc has a `cost`, which a symmetry cannot have"))
                }
                _ => Ok(Stmt::Call { proc, arguments }),
            };
        }
        match name.text {
            _ if self.is_declared(name.text) => self.in_place(name, arguments, span),
            ASSERT => self.assertion(arguments, span).map(|(condition, parts)| Stmt::Assert { condition, parts }),
            SPELL | HEADING if !matches!(self.frame.owner, Owner::Move | Owner::Proc) => {
                Err(Error::at(span, format!("`{}` is allowed only in a move or a proc", name.text)))
            }
            SPELL => {
                self.frame.effects.has_spelling = true;
                self.values(arguments).map(Stmt::Spell)
            }
            HEADING => {
                count_arguments(name, 2, arguments.len(), span)?;
                let parts = [self.typed(&arguments[0], &Type::Int)?, self.typed(&arguments[1], &Type::Int)?];
                Ok(Stmt::Heading(parts.into()))
            }
            _ => self.in_place(name, arguments, span),
        }
    }

    /// The condition of an `assert`, and the parts of its message.
    pub(crate) fn assertion(&mut self, arguments: &'s [ast::Expr<'s>], span: Span) -> Result<(Expr, Vec<Expr>)> {
        let [condition, parts @ ..] = arguments else {
            return Err(Error::at(span, "`assert` takes a condition, and then the parts of a message"));
        };
        Ok((self.typed(condition, &Type::Bool)?, self.values(parts)?))
    }

    fn in_place(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Result<Stmt> {
        let known = STATEMENTS.into_iter().find(|entry| entry.0 == name.text && !self.is_declared(name.text));
        let Some((_, statement, count)) = known else {
            self.call(name, arguments, span)?;
            let error = Error::at(span, format!("the result of `{}` is not used", brief(name.text)));
            return Err(error.help("a function changes nothing; assign its result, or `require` it"));
        };
        count_arguments(name, count, arguments.len(), span)?;
        let (place, old) = self.place(&arguments[0])?;
        let how = match statement {
            InPlace::Reverse => Rearrangement::Reverse,
            InPlace::Sort => Rearrangement::Sort,
            InPlace::Rotate => Rearrangement::RotateLeft { by: self.typed(&arguments[1], &Type::Int)? },
            InPlace::Push | InPlace::Pop if place.slice.is_some() => {
                return Err(Error::at(place.span, format!("`{}` takes a list, not a slice", name.text)));
            }
            InPlace::Push => {
                let value = self.typed(&arguments[1], expect(old, &Type::any_array())?.ty.element())?;
                self.learn(&place, &value.ty.array());
                return Ok(Stmt::Push { place, value, is_checked: false });
            }
            InPlace::Pop => return expect(old, &Type::any_array()).map(|_| Stmt::Pop(place)),
            InPlace::Swap => {
                let (second, other) = self.place(&arguments[1])?;
                let both = expect(other, &old.ty)?.ty;
                [&place, &second].into_iter().for_each(|place| self.learn(place, &both));
                let slice = [&place, &second].into_iter().find(|place| place.slice.is_some()).map(|place| place.span);
                return match slice {
                    Some(span) => Err(Error::at(span, "`swap` takes variables or elements, not slices")),
                    None => Ok(Stmt::Swap { first: place, second }),
                };
            }
        };
        expect(old, &Type::any_array()).map(|_| Stmt::Rearrange { place, how })
    }

    /// Notes what a place is given, if that says more than its local's type does.
    fn learn(&mut self, place: &Place, given: &Type) {
        if let Variable::Local(slot) = place.variable
            && let Local { name, ty: Some(ty), .. } = &self.frame.locals[slot]
            && !ty.is_known()
        {
            let whole = place.indexes.iter().fold(given.clone(), |ty, _| ty.array());
            let learnt = self.frame.learnt.entry(name.span).or_insert_with(|| ty.clone());
            *learnt = learnt.unify(&whole).unwrap_or(learnt.clone());
        }
    }

    /// The place, and the expression that reads it.
    fn place(&mut self, target: &'s ast::Expr<'s>) -> Result<(Place, Expr)> {
        let read = self.value(target)?;
        let (mut root, slice) = match &read.op {
            Op::Slice { array, range } => (&**array, Some(range.clone())),
            _ => (&read, None),
        };
        let (mut indexes, mut written) = (Vec::new(), target);
        while let Op::Index { array, index } = &root.op {
            indexes.insert(0, (*index.clone(), root.span));
            root = array;
        }
        while let Form::Index = written.form {
            written = &written.parts[0];
        }
        let refused = |name, why: &str| Error::at(root.span, format!("`{}` cannot be changed: {why}", brief(name)));
        Err(match (&root.op, &written.form) {
            (Op::Slice { .. }, _) => {
                Error::at(root.span, "a part of a slice cannot be assigned").help("index the array itself")
            }
            (&Op::Read(Variable::Local(slot)), Form::Name(name))
                if let Some(what) = self.frame.locals[slot].fixed_as =>
            {
                refused(name, &format!("it is {what}"))
            }
            (Op::Read(Variable::State(_)), Form::Name(name)) if self.frame.owner == Owner::Function => {
                refused(name, "a function never writes the state").help(USE_A_PROC)
            }
            (&Op::Read(variable), _) => {
                return Ok((Place { variable, indexes, slice, shape: Shape::new(), span: read.span }, read));
            }
            (_, Form::Name(name)) => refused(name, "it is a constant"),
            _ => Error::at(target.span, "only a state variable, a local, or a part of one can be changed"),
        })
    }
}
