//! Calls: of built-in functions, and of the model's own, which are checked anew for each set of argument types.

use std::sync::Arc;

use foldhash::HashMap;

use super::expression::expect;
use super::{Checker, Frame, Global, Owner, within_bounds};
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::builtin::{self, FUNCTIONS, REDUCERS, STATEMENTS};
use crate::lang::ir::{Builtin, Expr, Function, Generator, Gives, Op, Reducer, Sequence, block_extent};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, Name};
use crate::lang::types::Type;

pub(super) fn is_builtin(name: &str) -> bool {
    builtin::names().any(|builtin| builtin == name)
}

pub(super) fn count_arguments(name: Name, wanted: usize, given: usize, span: Span) -> Result<()> {
    if wanted == given {
        return Ok(());
    }
    let plural = if wanted == 1 { "" } else { "s" };
    Err(Error::at(span, format!("`{}` takes {wanted} argument{plural}, but gets {given}", brief(name.text))))
}

impl<'s> Checker<'s> {
    /// The proc or function that a name stands for, checked for these arguments.
    pub(super) fn callee(
        &mut self,
        name: Name<'s>,
        is_proc: bool,
        arguments: &'s [ast::Expr<'s>],
        span: Span,
    ) -> Result<Option<(Arc<Function>, Vec<Expr>)>> {
        let (order, function) = match self.global(name.text) {
            Some(&(order, _, Global::Function(function))) if function.is_proc == is_proc => (order, function),
            _ => return Ok(None),
        };
        count_arguments(name, function.parameters.len(), arguments.len(), span)?;
        let arguments = self.values(arguments)?;
        let instance = self.instance(order, function, arguments.iter().map(|argument| argument.ty.clone()).collect());
        // Only the outermost call is named, since calls may nest a thousand deep.
        let is_outermost = !matches!(self.frame.owner, Owner::Function | Owner::Proc);
        let instance =
            instance.map_err(|error| if is_outermost { error.related(span, "in this call") } else { error })?;
        Ok(Some((instance, arguments)))
    }

    pub(super) fn call(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Result<Expr> {
        let text = name.text;
        if let Some((function, arguments)) = self.callee(name, false, arguments, span)? {
            let ty = function.returns.clone();
            self.node(Op::Call { function, arguments }, ty, span)
        } else if let Some((.., Global::Function(_))) = self.global(text) {
            let error = Error::at(span, format!("`{}` is a proc, and has no value", brief(text)));
            Err(error.help("call it as a statement of its own; a `fn` returns a value"))
        } else if let Some((.., Global::Failed)) = self.global(text) {
            Err(Error::already_reported())
        } else if self.is_declared(text) {
            let error = Error::at(name.span, format!("`{}` is a value, not a function", brief(text)));
            Err(if is_builtin(text) { error.help("the model's own name hides the built-in function") } else { error })
        } else if let Some((_, reducer, element, result)) = REDUCERS.into_iter().find(|entry| entry.0 == text) {
            let generator = if matches!(reducer, Reducer::Min | Reducer::Max) && arguments.len() > 1 {
                let (values, _) = self.alike(arguments, Type::Int)?;
                Box::new(Generator::Each(Sequence::Array(self.node(Op::Array(values), Type::Int.array(), span)?)))
            } else {
                count_arguments(name, 1, arguments.len(), span)?;
                self.generator(&arguments[0])?
            };
            if generator.element_type().unify(&element).is_none() {
                let found = generator.element_type();
                let message = format!("each element for `{text}` must be {element}, but here it is {found}");
                return Err(Error::at(arguments[0].span, message));
            }
            self.node(Op::Reduce { reducer, generator }, result, span)
        } else if let Some((builtin, result)) = self.builtin(name, arguments, span)? {
            self.node(Op::Builtin(Box::new(builtin)), result, span)
        } else if STATEMENTS.iter().any(|entry| entry.0 == text) {
            let error = Error::at(span, format!("`{text}` changes a variable in place, and has no value"));
            Err(match text {
                "pop" => error.help("read the last element first: `a[len(a) - 1]`"),
                _ => error.suggest(&format!("{text}ed"), ["reversed", "sorted"].into_iter()),
            })
        } else if is_builtin(text) {
            Err(Error::at(span, format!("`{text}` is a statement, and has no value")))
        } else if self.globals.get(text).is_some_and(|global| Some(global.0) == self.frame.sees) {
            Err(Error::at(span, format!("`{}` calls itself", brief(text))).help("there is no recursion; use a loop"))
        } else {
            Err(self.unknown("function", text, name.span))
        }
    }

    /// The call and its type, if the name is a built-in function's.
    fn builtin(
        &mut self,
        name: Name<'s>,
        mut arguments: &'s [ast::Expr<'s>],
        span: Span,
    ) -> Result<Option<(Builtin<Expr>, Type)>> {
        let Some(&(_, operands, gives)) = FUNCTIONS.iter().find(|entry| entry.0 == name.text) else { return Ok(None) };
        count_arguments(name, operands, arguments.len(), span)?;
        Builtin::call(name.text, &mut |wanted| {
            let (next, is_first) = (&arguments[0], arguments.len() == operands);
            let operand = match name.text {
                "permutations" | "shuffled" if is_first => self.elements(next)?,
                _ if is_first
                    && (gives == Gives::Data || name.text == "len")
                    && let Some(file) = self.undecoded(next) =>
                {
                    file
                }
                _ => self.value(next)?,
            };
            arguments = &arguments[1..];
            if let ("int", Type::Enum(_)) = (name.text, &operand.ty) {
                return Ok(operand);
            } else if let Some(ty) = wanted.iter().find(|ty| wanted.len() == 1 || operand.ty.unify(ty).is_some()) {
                return expect(operand, ty);
            }
            let choices = Vec::from_iter(wanted.iter().map(Type::to_string)).join(" or ");
            let error = Error::at(operand.span, format!("expected {choices}, found {}", operand.ty));
            Err(if operand.ty.is_text() { error.help("`ints(text)` reads the numbers in a text") } else { error })
        })
    }

    pub(super) fn instance(
        &mut self,
        order: usize,
        function: &'s ast::Function<'s>,
        types: Vec<Type>,
    ) -> Result<Arc<Function>> {
        let key = (order, types);
        if let Some(instance) = self.instances.get(&key) {
            return instance.clone();
        }
        let is_generic = !key.1.iter().all(Type::is_known);
        // Nothing has the unknown type itself, so such a call never runs.
        let (can_run, mut learnt) = (!key.1.contains(&Type::Unknown), HashMap::default());
        // A local that begins as `[]` may be read above the assignment that shows its type, so check until nothing is
        // new.
        let (body, returns, effects) = loop {
            let frame = Frame {
                owner: if function.is_proc { Owner::Proc } else { Owner::Function },
                sees: Some(order),
                is_generic,
                learnt: learnt.clone(),
                ..Frame::default()
            };
            let caller = std::mem::replace(&mut self.frame, frame);
            let mut parameters = function.parameters.iter().zip(&key.1);
            let declared =
                parameters.try_for_each(|(&name, ty)| self.push_local(name, Some(ty.clone()), Some("an argument")));
            let body = declared.and_then(|()| self.block(&function.body));
            let frame = std::mem::replace(&mut self.frame, caller);
            if body.is_err() || !can_run || frame.learnt == learnt {
                break (body, frame.returns.or(function.is_proc.then_some(Type::Unknown)), frame.effects);
            }
            learnt = frame.learnt;
        };
        let Name { text, span } = function.name;
        let instance = body.and_then(|body| {
            let returns = returns.ok_or_else(|| Error::at(span, format!("`{}` has no `return`", brief(text))))?;
            let extent = block_extent(&body);
            within_bounds(extent, span)?;
            Ok(Arc::new(Function { name: text.into(), span, body, returns, effects, extent }))
        });
        self.instances.entry(key).or_insert(instance).clone()
    }
}
