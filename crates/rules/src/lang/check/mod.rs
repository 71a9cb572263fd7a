//! Resolves names and checks types, turning syntax into the typed form. Lengths are left to folding.

mod call;
mod expression;
mod list;
mod statement;

use std::sync::Arc;

use fewest_search::Limits;
use foldhash::HashMap;

use crate::lang::bounds;
use crate::lang::budget::Meter;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Effects, Expr, Extent, Function, Op, Pattern, Rule, Variable, block_extent, builtin};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{self, Name};
use crate::lang::syntax::too_deep;
use crate::lang::types::Type;
use crate::lang::value::{Value, live_bytes};

/// What a name declared at the top of a model stands for.
#[derive(Clone)]
pub(crate) enum Global<'s> {
    Constant(Value, Type),
    /// A text that has bytes which were not UTF-8, the first on this line. Only a reader knows whether they are data.
    Undecoded(Value, usize),
    State(usize, Type),
    Function(&'s ast::Function<'s>),
    /// Its declaration has a mistake, so nothing more is said about what uses it.
    Failed,
}

struct Local<'s> {
    name: Name<'s>,
    /// `None` if its `let` has a mistake.
    ty: Option<Type>,
    /// Why it cannot be assigned, if it cannot.
    fixed_as: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Owner {
    #[default]
    Declaration,
    Move,
    Start,
    Symmetry,
    Function,
    Proc,
}

/// What is known inside one move, function or top-level expression.
#[derive(Default)]
struct Frame<'s> {
    owner: Owner,
    /// How many globals it sees, if not all: a function sees those before it.
    sees: Option<usize>,
    locals: Vec<Local<'s>>,
    loops: u32,
    returns: Option<Type>,
    effects: Effects,
    /// Whether its arguments' types are not known yet.
    is_generic: bool,
    /// What assignments have shown of the locals that began as an argument `[]`, by where they are declared.
    learnt: HashMap<Span, Type>,
}

pub(crate) struct Checker<'s> {
    /// Each with its place in the order of declaration.
    globals: HashMap<&'s str, (usize, Span, Global<'s>)>,
    /// Every name that the model declares at the top, for the message when one is used too early.
    declared: &'s [ast::Item<'s>],
    instances: HashMap<(usize, Vec<Type>), Result<Arc<Function>>>,
    frame: Frame<'s>,
    depth: u32,
    meter: Meter<'s>,
}

impl<'s> Checker<'s> {
    pub(crate) fn new(declared: &'s [ast::Item<'s>], limits: &'s Limits) -> Self {
        let (globals, instances) = Default::default();
        Self { globals, declared, instances, frame: Frame::default(), depth: 0, meter: Meter::new(limits) }
    }

    pub(crate) fn declare(&mut self, name: Name<'s>, global: Global<'s>) -> Result<()> {
        self.refuse_shadowing(name)?;
        let order = self.globals.len();
        self.globals.insert(name.text, (order, name.span, global.clone()));
        // Names and whatever does not depend on the arguments are checked even if it is never called.
        if let Global::Function(function) = global {
            self.instance(order, function, vec![Type::Unknown; function.parameters.len()])?;
        }
        Ok(())
    }

    /// Makes ready for the declaration after one that has a mistake.
    pub(crate) fn give_up_on(&mut self, item: &ast::Item<'s>) {
        self.frame = Frame::default();
        for name in item.names() {
            let order = self.globals.len();
            self.globals.entry(name.text).or_insert((order, name.span, Global::Failed)).2 = Global::Failed;
        }
    }

    pub(crate) fn text(&mut self, text: &str) -> Result<Value> {
        let (before, is_long) = (live_bytes(), text.len() as u64 >= Value::FLAT_FROM);
        let value = if is_long { Value::flat_text(text, self.meter.limits)? } else { Value::text(text) };
        self.meter.lease.grow((live_bytes() - before) as usize)?;
        Ok(value)
    }

    pub(crate) fn rule(&mut self, rule: &'s ast::Rule<'s>, owner: Owner) -> Result<Rule> {
        self.frame.owner = owner;
        let mut arguments = Vec::new();
        for (pattern, sequence) in &rule.arguments {
            let sequence = self.sequence(sequence)?;
            arguments.push((self.bind(pattern, sequence.element_type(), Some("an argument"))?, sequence));
        }
        let body = self.block(&rule.body)?;
        let mut extent = block_extent(&body);
        extent.depth += arguments.len() as u32;
        within_bounds(extent, rule.name.span)?;
        let Frame { locals, effects, .. } = std::mem::take(&mut self.frame);
        let types = locals.into_iter().filter_map(|local| local.ty).collect();
        Ok(Rule { name: rule.name.text.into(), span: rule.name.span, arguments, types, body, effects })
    }

    /// Whether the model has given the name a meaning of its own.
    pub(crate) fn is_declared(&self, name: &str) -> bool {
        self.local(name).is_some() || self.global(name).is_some()
    }

    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let checked = if self.depth > bounds::NESTING { Err(too_deep(span)) } else { check(self) };
        self.depth -= 1;
        checked
    }

    fn node(&mut self, op: Op, ty: Type, span: Span) -> Result<Expr> {
        self.meter.count_operation(span)?;
        if ty.dimensions() > bounds::DIMENSIONS {
            return Err(Error::limit(span, "arrays are nested too deeply", bounds::DIMENSIONS));
        }
        let expr = Expr::new(op, ty, span);
        within_bounds(expr.extent, span).map(|()| expr)
    }

    fn global(&self, name: &str) -> Option<&(usize, Span, Global<'s>)> {
        self.globals.get(name).filter(|(order, ..)| self.frame.sees.is_none_or(|seen| *order < seen))
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.frame.locals.iter().rposition(|local| local.name.text == name)
    }

    fn refuse_shadowing(&self, name: Name) -> Result<()> {
        // `_` may stand for any number of values that are not needed.
        let local = self.local(name.text).filter(|_| name.text != "_").map(|slot| self.frame.locals[slot].name.span);
        match local.or(self.global(name.text).map(|global| global.1)) {
            Some(first) => Err(Error::at(name.span, format!("`{}` is already declared", brief(name.text)))
                .help("nothing may shadow a name while it lasts")
                .related(first, "it is declared here")),
            None => Ok(()),
        }
    }

    fn push_local(&mut self, name: Name<'s>, ty: Option<Type>, fixed_as: Option<&'static str>) -> Result<()> {
        self.refuse_shadowing(name)?;
        if self.frame.locals.len() == bounds::LOCALS {
            return Err(Error::limit(name.span, "too many local names at once", bounds::LOCALS));
        }
        let ty = ty.map(|ty| self.frame.learnt.get(&name.span).and_then(|learnt| learnt.unify(&ty)).unwrap_or(ty));
        self.frame.locals.push(Local { name, ty, fixed_as });
        Ok(())
    }

    fn bind(&mut self, pattern: &ast::Pattern<'s>, ty: &Type, fixed_as: Option<&'static str>) -> Result<Pattern> {
        let (first, ty) = (self.frame.locals.len(), unpacked(pattern, ty)?);
        pattern.names.iter().try_for_each(|&name| self.push_local(name, Some(ty.clone()), fixed_as))?;
        Ok(Pattern { first, unpacks: pattern.unpacks.then_some(pattern.names.len()), span: pattern.span })
    }

    /// Runs `check` in a scope of its own.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.frame.locals.len();
        let checked = check(self);
        self.frame.locals.truncate(outer);
        checked
    }

    fn read(&mut self, name: &str, span: Span) -> Result<Expr> {
        let (op, ty) = match (self.local(name), self.global(name).map(|global| &global.2)) {
            (Some(slot), _) => (
                Op::Read(Variable::Local(slot)),
                self.frame.locals[slot].ty.clone().ok_or_else(Error::already_reported)?,
            ),
            (_, Some(Global::Constant(value, ty))) => (Op::Constant(value.clone()), ty.clone()),
            (_, Some(Global::State(index, ty))) => (Op::Read(Variable::State(*index)), ty.clone()),
            (_, Some(Global::Undecoded(_, line))) => {
                let message = format!("line {line}: the value of {} has bytes that are not UTF-8", brief(name));
                return Err(Error::plain(message).help("save the file as UTF-8").assertion());
            }
            (_, Some(Global::Failed)) => return Err(Error::already_reported()),
            (_, None) if !call::is_builtin(name) => return Err(self.unknown("name", name, span)),
            (_, Some(Global::Function(_)) | None) => {
                let error = Error::at(span, format!("`{}` is a function, not a value", brief(name)));
                return Err(error.help(format!("call it: {}(...)", brief(name))));
            }
        };
        self.node(op, ty, span)
    }

    /// The text, if `expr` names one that is [`Global::Undecoded`]. It may be read as a file, measured, or searched for
    /// a letter, since none of those can take two such bytes for one.
    fn undecoded(&self, expr: &ast::Expr) -> Option<Expr> {
        let ast::Form::Name(name) = expr.form else { return None };
        let (.., Global::Undecoded(text, _)) = self.global(name)? else { return None };
        Some(Expr::new(Op::Constant(text.clone()), Type::text(), expr.span))
    }

    fn unknown(&self, kind: &str, name: &str, span: Span) -> Error {
        let declarations = self.declared.iter().flat_map(ast::Item::names);
        if let Some(later) = declarations.clone().find(|declared| declared.text == name) {
            let error = Error::at(span, format!("`{}` is used before its declaration is complete", brief(name)));
            return error.related(later.span, "it is declared here");
        }
        let locals = self.frame.locals.iter().rev().map(|local| local.name.text);
        let globals = declarations.map(|declared| declared.text).filter(|name| self.global(name).is_some());
        let known = locals.chain(globals).chain(builtin::names()).chain(["true", "false"]);
        Error::at(span, format!("unknown {kind} `{}`", brief(name))).suggest(name, known)
    }
}

/// The type that each name of a pattern gets from a value of type `ty`.
pub(crate) fn unpacked(pattern: &ast::Pattern, ty: &Type) -> Result<Type> {
    match ty.unify(&Type::any_array()) {
        _ if !pattern.unpacks => Ok(ty.clone()),
        Some(row) => Ok(row.element().clone()),
        None => Err(Error::at(pattern.span, format!("this pattern unpacks an array, but gets {ty}"))),
    }
}

/// Refuses a value to be kept whose type only `[]` has had a say in.
pub(crate) fn refuse_unknown(expr: &Expr) -> Result<()> {
    if expr.ty.is_known() {
        return Ok(());
    }
    let help = r#"repeat an example no times: `[0; 0]` for integers, `[[0, 0]; 0]` for rows, `[""; 0]` for texts"#;
    Err(Error::at(expr.span, "nothing says what the elements of this empty array are").help(help))
}

fn within_bounds(extent: Extent, span: Span) -> Result<()> {
    if extent.depth > bounds::NESTING {
        Err(too_deep(span))
    } else if u64::from(extent.size) > bounds::INLINED {
        Err(Error::limit(span, "too many operations once every call is inlined", bounds::INLINED)
            .help("keep a result in a `let` rather than calling for it twice"))
    } else {
        Ok(())
    }
}
