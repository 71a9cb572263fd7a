//! Local lists. As in a constant, where any local may grow, only the types of their elements matter here.

use super::Checker;
use crate::lang::diagnostic::{Error, Result};
use crate::lang::ir::{Expr, Op, Pattern, Place, Stmt, Variable};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Domain, Form, Name};
use crate::lang::syntax::{ast, not_a_domain};
use crate::lang::types::{Shape, Type};
use crate::lang::value::Value;

impl<'s> Checker<'s> {
    /// The empty list, and the assignment of its first value.
    pub(super) fn local_list(
        &mut self,
        name: Name<'s>,
        domain: &'s Domain<'s>,
        value: &'s ast::Expr<'s>,
    ) -> Result<[Stmt; 2]> {
        let (full, slot, span) = (self.sample(domain, name.span, true)?, self.frame.locals.len(), name.span);
        // Its slot lies below those of any generator in its value, which must not see its name.
        self.refuse_shadowing(name)?;
        self.push_local(Name { text: "_", span }, Some(full.ty.clone()), None)?;
        let value = self.typed(value, &full.ty)?;
        self.frame.locals[slot].name = name;
        let place =
            Place { variable: Variable::Local(slot), indexes: Vec::new(), slice: None, shape: Shape::new(), span };
        let pattern = Pattern { first: slot, unpacks: None, span };
        Ok([Stmt::List { pattern, full }, Stmt::Assign { place, value, is_checked: false }])
    }

    /// An expression with the type and the greatest lengths of a domain's values.
    fn sample(&mut self, domain: &'s Domain<'s>, span: Span, may_be_list: bool) -> Result<Expr> {
        let ty = match domain {
            Domain::List(_, capacity) if !may_be_list => {
                return Err(Error::at(capacity.span, "the elements of a local list cannot be lists"));
            }
            Domain::List(element, count) | Domain::Array(element, count) => {
                let element = Box::new(self.nested(span, |checker| checker.sample(element, span, false))?);
                let (ty, count) = (element.ty.array(), Box::new(self.typed(count, &Type::Int)?));
                let span = count.span;
                return self.node(Op::Repeat { element, count }, ty, span);
            }
            Domain::Arrangement(values) => return self.elements(values),
            Domain::Bool => Type::Bool,
            Domain::Range { start, end, .. } => self.typed(start, &Type::Int).and(self.typed(end, &Type::Int))?.ty,
            Domain::OneOf(values) => match self.elements(values)?.ty.element() {
                ty if ty.is_scalar() => ty.clone(),
                _ => return Err(Error::at(values.span, "expected a flat array")),
            },
            Domain::Named(name) => match (self.value(name)?.ty.element(), &name.form) {
                (ty @ Type::Enum(of), &Form::Name(written)) if of.name == written => ty.clone(),
                _ => return Err(not_a_domain(name.span)),
            },
        };
        self.node(Op::Constant(Value::Int(0)), ty, span)
    }
}
