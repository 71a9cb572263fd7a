//! The types of expressions.

use super::Checker;
use crate::lang::diagnostic::{Fallible, Trouble};
use crate::lang::ir::{Arithmetic, Base, Builtin, Expr, Op, Type};
use crate::lang::syntax::ast::{self, Form};
use crate::lang::value::Value;

pub(super) const ARRAY: Type = Type::ANY.array();

/// Narrows the expression's type to one that `wanted` fits too.
pub(super) fn expect(mut expr: Expr, wanted: Type) -> Fallible<Expr> {
    if let Some(ty) = expr.ty.unify(wanted) {
        expr.ty = ty;
        return Ok(expr);
    }
    let trouble = Trouble::at(expr.span, format!("expected {wanted}, found {}", expr.ty));
    Err(match (wanted, expr.ty) {
        (Type::INT, Type::BOOL) => trouble.help("`int(x)` is 1 for true and 0 for false"),
        (Type::INT, Type::CHAR) => trouble.help("`int(c)` is the value of a digit, and `ord(c)` a code point"),
        (Type::BOOL, Type::INT) => trouble.help("compare it, as in `x != 0`"),
        (Type::CHAR, Type::TEXT) => trouble.help("a character stands in single quotes"),
        _ => trouble,
    })
}

impl<'s> Checker<'s> {
    pub(crate) fn typed(&mut self, expr: &'s ast::Expr<'s>, wanted: Type) -> Fallible<Expr> {
        expect(self.value(expr)?, wanted)
    }

    fn all_typed(&mut self, exprs: &'s [ast::Expr<'s>], wanted: Type) -> Fallible<Vec<Expr>> {
        exprs.iter().map(|expr| self.typed(expr, wanted)).collect()
    }

    /// Values that must share one type, which fits `ty`.
    fn alike(&mut self, exprs: &'s [ast::Expr<'s>], mut ty: Type) -> Fallible<(Vec<Expr>, Type)> {
        let checked = exprs.iter().map(|expr| self.typed(expr, ty).inspect(|checked| ty = checked.ty));
        Ok((checked.collect::<Fallible<_>>()?, ty))
    }

    pub(super) fn value(&mut self, expr: &'s ast::Expr<'s>) -> Fallible<Expr> {
        let checked = self.value_or_source(expr)?;
        match checked.op {
            Op::Range { .. } | Op::Builtin(Builtin::PrimeFactors | Builtin::Divisors) => {
                Err(Trouble::at(expr.span, "this sequence can be looped over, but is not a value")
                    .help("make it an array: [x for x in ...]"))
            }
            Op::For(_) => Err(Trouble::at(expr.span, "a generator is not a value")
                .help("put it alone in [ ], or pass it to all, any, count, sum, min or max")),
            _ => Ok(checked),
        }
    }

    /// An array, or another sequence.
    pub(crate) fn source(&mut self, expr: &'s ast::Expr<'s>) -> Fallible<Expr> {
        let checked = self.value_or_source(expr)?;
        if checked.ty.unify(ARRAY).is_none() {
            return Err(Trouble::at(expr.span, format!("expected an array or a range, found {}", checked.ty)));
        }
        expect(checked, ARRAY)
    }

    fn value_or_source(&mut self, expr: &'s ast::Expr<'s>) -> Fallible<Expr> {
        self.nested(expr.span, |checker| checker.form(expr))
    }

    fn form(&mut self, expr: &'s ast::Expr<'s>) -> Fallible<Expr> {
        let (parts, span) = (&expr.parts[..], expr.span);
        let constant = |value, ty| (Op::Constant(value), Vec::new(), ty);
        let (op, args, ty) = match &expr.form {
            Form::Name(name) => return self.read(name, span),
            &Form::Call(name) => return self.call(name, parts, span),
            &Form::Arithmetic(operator) => {
                let left = self.value(&parts[0])?;
                return self.arithmetic(operator, left, &parts[1], span);
            }
            &Form::Int(number) => constant(Value::Int(number), Type::INT),
            &Form::Bool(truth) => constant(truth.into(), Type::BOOL),
            &Form::Char(letter) => constant(Value::Int(letter as i64), Type::CHAR),
            Form::Text(text) => constant(crate::lang::load::text_value(text, self.limits)?, Type::TEXT),
            Form::Negate => (Op::Negate, self.all_typed(parts, Type::INT)?, Type::INT),
            Form::Not => (Op::Not, self.all_typed(parts, Type::BOOL)?, Type::BOOL),
            Form::And => (Op::And, self.all_typed(parts, Type::BOOL)?, Type::BOOL),
            Form::Or => (Op::Or, self.all_typed(parts, Type::BOOL)?, Type::BOOL),
            Form::Compare(comparisons) => {
                (Op::Compare(comparisons.clone()), self.alike(parts, Type::ANY)?.0, Type::BOOL)
            }
            &Form::Range { inclusive } => {
                (Op::Range { inclusive }, self.all_typed(parts, Type::INT)?, Type::INT.array())
            }
            Form::In => {
                let (element, source) = (self.value(&parts[0])?, self.source(&parts[1])?);
                (Op::In, vec![expect(element, source.ty.element())?, source], Type::BOOL)
            }
            Form::If => {
                let condition = self.typed(&parts[0], Type::BOOL)?;
                let (branches, ty) = self.alike(&parts[1..], Type::ANY)?;
                (Op::If, [condition].into_iter().chain(branches).collect(), ty)
            }
            Form::Index => {
                let array = self.typed(&parts[0], ARRAY)?;
                let ty = array.ty;
                match parts[1].form {
                    Form::Range { .. } => (Op::Slice, vec![array, self.source(&parts[1])?], ty),
                    _ => (Op::Index, vec![array, self.typed(&parts[1], Type::INT)?], ty.element()),
                }
            }
            Form::Array => self.alike(parts, Type::ANY).map(|(elements, ty)| (Op::Array, elements, ty.array()))?,
            Form::Repeat => {
                let element = self.value(&parts[0])?;
                let ty = element.ty.array();
                (Op::Repeat, vec![element, self.typed(&parts[1], Type::INT)?], ty)
            }
            Form::Collect => {
                self.source(&parts[0]).map(|source| (source.ty, source)).map(|(ty, s)| (Op::Collect, vec![s], ty))?
            }
            Form::Yield => {
                self.value(&parts[0]).map(|value| (value.ty, value)).map(|(ty, v)| (Op::Yield, vec![v], ty.array()))?
            }
            Form::Filter => {
                let args = vec![self.typed(&parts[0], Type::BOOL)?, self.source(&parts[1])?];
                let ty = args[1].ty;
                (Op::Filter, args, ty)
            }
            Form::For(pattern) => self.scoped(|checker| {
                let source = checker.source(&parts[0])?;
                let pattern = checker.bind(pattern, source.ty.element(), Some("a loop variable"))?;
                let rest = checker.source(&parts[1])?;
                let ty = rest.ty;
                Ok((Op::For(pattern), vec![source, rest], ty))
            })?,
        };
        self.node(op, args, ty, span)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Expr,
        right: &'s ast::Expr<'s>,
        span: crate::lang::diagnostic::Span,
    ) -> Fallible<Expr> {
        let may_join = operator == Arithmetic::Add && (left.ty.depth > 0 || left.ty.base == Base::Unknown);
        let left = if may_join { left } else { expect(left, Type::INT)? };
        let right = self.typed(right, left.ty)?;
        let right = if right.ty.depth > 0 || right.ty == Type::ANY { right } else { expect(right, Type::INT)? };
        let ty = right.ty;
        self.node(if ty.depth > 0 { Op::Join } else { Op::Arithmetic(operator) }, vec![left, right], ty, span)
    }
}
