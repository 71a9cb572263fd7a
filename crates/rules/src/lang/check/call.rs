//! Calls: of built-in functions, and of the model's own, which are checked anew for each set of argument types.

use std::sync::Arc;

use super::expression::{ARRAY, expect};
use super::{Checker, Frame, Global, Owner, within_bounds};
use crate::lang::diagnostic::{Fallible, Span, Trouble, brief};
use crate::lang::ir::{Base, Builtin, Expr, Extent, Function, Op, Reducer, Type};
use crate::lang::syntax::ast::{self, Name};

const INT: Type = Type::INT;
const INTS: Type = INT.array();
const GRID: Type = ARRAY.array();

/// Each with the types of its arguments and its result. What the unknown types are is settled in `builtin`.
const BUILTINS: [(&str, Builtin, &[Type], Type); 20] = [
    ("abs", Builtin::Abs, &[INT], INT),
    ("gcd", Builtin::Gcd, &[INT, INT], INT),
    ("isqrt", Builtin::Isqrt, &[INT], INT),
    ("popcount", Builtin::Popcount, &[INT], INT),
    ("is_prime", Builtin::IsPrime, &[INT], Type::BOOL),
    ("prime_factors", Builtin::PrimeFactors, &[INT], INTS),
    ("divisors", Builtin::Divisors, &[INT], INTS),
    ("len", Builtin::Len, &[ARRAY], INT),
    ("reversed", Builtin::Reversed, &[ARRAY], ARRAY),
    ("sorted", Builtin::Sorted, &[ARRAY], ARRAY),
    ("find", Builtin::Find, &[ARRAY, Type::ANY], INT),
    ("locate", Builtin::Locate, &[GRID, Type::ANY], INTS),
    ("inside", Builtin::Inside, &[GRID, INT, INT], Type::BOOL),
    ("int", Builtin::Digit, &[Type::ANY], INT),
    ("ord", Builtin::Retype, &[Type::CHAR], INT),
    ("chr", Builtin::Chr, &[INT], Type::CHAR),
    ("lines", Builtin::Lines, &[Type::TEXT], Type::TEXT.array()),
    ("words", Builtin::Words, &[Type::TEXT], Type::TEXT.array()),
    ("ints", Builtin::Ints, &[Type::TEXT], INTS),
    ("group", Builtin::Group, &[INTS.array(), INT], INTS.array().array()),
];

/// Each with the types of its elements and its result.
const REDUCERS: [(&str, Reducer, Type, Type); 6] = [
    ("all", Reducer::All, Type::BOOL, Type::BOOL),
    ("any", Reducer::Any, Type::BOOL, Type::BOOL),
    ("count", Reducer::Count, Type::BOOL, INT),
    ("sum", Reducer::Sum, INT, INT),
    ("min", Reducer::Min, INT, INT),
    ("max", Reducer::Max, INT, INT),
];

pub(super) const STATEMENTS: [&str; 4] = ["swap", "reverse", "sort", "rotate"];

pub(super) fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|entry| entry.0).chain(REDUCERS.iter().map(|entry| entry.0)).chain(STATEMENTS)
}

pub(super) fn is_builtin(name: &str) -> bool {
    builtin_names().any(|builtin| builtin == name)
}

pub(super) fn count_arguments(name: Name, wanted: usize, given: usize, span: Span) -> Fallible<()> {
    if wanted == given {
        return Ok(());
    }
    let plural = if wanted == 1 { "" } else { "s" };
    Err(Trouble::at(span, format!("`{}` takes {wanted} argument{plural}, but gets {given}", brief(name.text))))
}

impl<'s> Checker<'s> {
    /// Whether the model has given the name a meaning of its own.
    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.local(name).is_some() || self.global(name).is_some()
    }

    pub(super) fn call(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Fallible<Expr> {
        let text = name.text;
        if let Some(&(order, _, Global::Function(function))) = self.global(text) {
            count_arguments(name, function.parameters.len(), arguments.len(), span)?;
            let args: Vec<Expr> = arguments.iter().map(|argument| self.value(argument)).collect::<Fallible<_>>()?;
            let instance = self.instance(order, function, args.iter().map(|arg| arg.ty).collect());
            // Only the outermost call is named, since calls may nest a thousand deep.
            let is_outermost = self.frame.owner != Owner::Function;
            let instance = instance
                .map_err(|trouble| if is_outermost { trouble.related(span, "in this call") } else { trouble })?;
            let ty = instance.returns;
            self.node(Op::Call(instance), args, ty, span)
        } else if self.is_declared(text) {
            let trouble = Trouble::at(name.span, format!("`{}` is a value, not a function", brief(text)));
            Err(if is_builtin(text) {
                trouble.help("the model's own name hides the built-in function")
            } else {
                trouble
            })
        } else if let Some(&(_, reducer, element, result)) = REDUCERS.iter().find(|entry| entry.0 == text) {
            let source = if matches!(reducer, Reducer::Min | Reducer::Max) && arguments.len() > 1 {
                let values = arguments.iter().map(|argument| self.typed(argument, INT)).collect::<Fallible<_>>()?;
                self.node(Op::Array, values, INTS, span)?
            } else {
                count_arguments(name, 1, arguments.len(), span)?;
                self.source(&arguments[0])?
            };
            if source.ty.unify(element.array()).is_none() {
                let message =
                    format!("each element for `{text}` must be {element}, but here it is {}", source.ty.element());
                return Err(Trouble::at(source.span, message));
            }
            self.node(Op::Reduce(reducer), vec![source], result, span)
        } else if let Some(&(_, builtin, wanted, result)) = BUILTINS.iter().find(|entry| entry.0 == text) {
            count_arguments(name, wanted.len(), arguments.len(), span)?;
            let args = arguments
                .iter()
                .zip(wanted)
                .map(|(argument, &ty)| self.typed(argument, ty))
                .collect::<Fallible<_>>()?;
            self.builtin(builtin, args, result, span)
        } else if STATEMENTS.contains(&text) {
            let trouble = Trouble::at(span, format!("`{text}` changes a variable in place, and has no value"));
            Err(trouble.suggest(&format!("{text}ed"), ["reversed", "sorted"].into_iter()))
        } else if self.globals.get(text).is_some_and(|global| Some(global.0) == self.frame.sees) {
            Err(Trouble::at(span, format!("`{}` calls itself", brief(text))).help("there is no recursion; use a loop"))
        } else {
            Err(self.unknown("function", text, name.span))
        }
    }

    fn builtin(&mut self, mut builtin: Builtin, mut args: Vec<Expr>, mut result: Type, span: Span) -> Fallible<Expr> {
        let first = args[0].ty;
        match builtin {
            Builtin::Reversed | Builtin::Sorted => result = first,
            Builtin::Find | Builtin::Locate => {
                let element = if builtin == Builtin::Find { first.element() } else { first.element().element() };
                args[1] = expect(args[1].clone(), element)?;
            }
            Builtin::Digit if first == Type::BOOL => builtin = Builtin::Retype,
            Builtin::Digit if first.unify(Type::CHAR).is_none() => {
                let trouble = Trouble::at(args[0].span, format!("expected a boolean or a character, found {first}"));
                return Err(if first == Type::TEXT {
                    trouble.help("`ints(text)` reads the numbers in a text")
                } else {
                    trouble
                });
            }
            _ => {}
        }
        self.node(Op::Builtin(builtin), args, result, span)
    }

    pub(super) fn instance(
        &mut self,
        order: usize,
        function: &'s ast::Function<'s>,
        types: Vec<Type>,
    ) -> Fallible<Arc<Function>> {
        let key = (order, types);
        if let Some(instance) = self.instances.get(&key) {
            return Ok(Arc::clone(instance));
        }
        let is_generic = key.1.iter().any(|ty| ty.base == Base::Unknown);
        let frame = Frame { owner: Owner::Function, sees: Some(order), is_generic, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let mut parameters = function.parameters.iter().zip(&key.1);
        let declared = parameters.try_for_each(|(&name, &ty)| self.push_local(name, ty, Some("an argument")));
        let body = declared.and_then(|()| self.block(&function.body));
        let returns = std::mem::replace(&mut self.frame, caller).returns;
        let (body, Name { text, span }) = (body?, function.name);
        let returns = returns.ok_or_else(|| Trouble::at(span, format!("`{}` has no `return`", brief(text))))?;
        let extent = Extent::of_block(&body);
        within_bounds(extent, span)?;
        let instance = Arc::new(Function { name: text.into(), span, body, returns, extent });
        self.instances.insert(key, Arc::clone(&instance));
        Ok(instance)
    }
}
