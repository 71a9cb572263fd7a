//! What declarations mean. Each is checked and folded in turn, since it may depend on the values of those before.

mod domain;
mod draw;
mod head;
mod parameter;
mod symmetry;

use std::sync::Arc;

use fewest_search::Limits;
use fewest_search::memory::Lease;
use foldhash::HashMap;

use super::bounds;
use super::check::{Checker, Global, Owner, refuse_unknown, unpacked};
use super::diagnostic::grouped;
use super::diagnostic::{Error, Errors, Result, brief};
use super::domain::Domain;
use super::fold::Folder;
use super::interpret::wrong_pattern;
use super::ir::{Expr, Op, Pattern, Program, Rule, Sequence};
use super::literal::Literal;
use super::source::Span;
use super::syntax::ast::{self, Item, Name};
use super::types::{Enumeration, Length, Type};
use super::value::Value;
pub(crate) use head::Head;
use head::Worked;
pub(super) use parameter::{Setting, refuse_unknown_parameter};

pub(super) type Settings<'s> = HashMap<&'s str, Setting<'s>>;

/// A [`Query`](super::load::Query), parsed.
#[derive(Clone, Copy)]
pub(super) struct Asked<'s> {
    pub(super) expr: &'s ast::Expr<'s>,
    pub(super) parameter: Option<&'s str>,
    pub(super) open: &'s [&'s str],
}

/// The program, its [`Head`], and how many operations it has. What `known` has is not worked out again.
pub(super) fn program<'s>(
    items: &'s [Item<'s>],
    settings: &'s Settings<'s>,
    query: Option<Asked<'s>>,
    known: &'s Head,
    limits: &'s Limits,
) -> Result<(Program, Head, u64)> {
    let (checker, folder, lease) = (Checker::new(items, limits), Folder::new(limits), limits.budget().lease());
    let (program, moves, symmetries, head) = Default::default();
    let mut declarer =
        Declarer { checker, folder, settings, known, head, program, moves, symmetries, bits: 0, limits, lease };
    declarer.folder.readings().clone_from(&known.readings);
    let mut errors = Errors::default();
    // An open parameter passes for one with a mistake, and so nothing is said of what depends on it.
    let (mut varied, mut left_open) = (None, Vec::new());
    for item in items {
        let declared = match (item, query) {
            (Item::Param(name, default), Some(query)) if query.parameter == Some(name.text) => {
                varied = Some((*name, default));
                break;
            }
            (Item::Param(name, _), Some(query)) if query.open.contains(&name.text) => {
                left_open.push(name.text);
                declarer.head.parameters.push(name.text.into());
                Err(Error::already_reported())
            }
            _ => declarer.item(item),
        };
        let is_open = !left_open.is_empty() && declared.as_ref().is_err_and(Error::is_already_reported);
        if is_open || errors.keep(declared)?.is_none() {
            declarer.checker.give_up_on(item);
            declarer.folder.reset();
        }
    }
    if let Some(Asked { expr, .. }) = query {
        let query = declarer.query(expr, varied).map_err(|error| match &left_open[..] {
            [_, ..] if error.is_already_reported() && errors.is_empty() => {
                Error::at(expr.span, format!("these depend on `{}`, which varies faster", left_open.join("` or `")))
                    .help("vary that first")
            }
            _ => error,
        });
        declarer.program.query = errors.keep(query)?;
    }
    declarer.finish_symmetries();
    declarer.program.measure_depth();
    declarer.program.read = declarer.folder.readings().summaries();
    let readings = std::mem::take(declarer.folder.readings());
    let head = if varied.is_some() { Head { readings, ..declarer.head } } else { Head::default() };
    errors.finish((declarer.program, head, declarer.folder.operations()))
}

struct Declarer<'s> {
    checker: Checker<'s>,
    folder: Folder<'s>,
    settings: &'s Settings<'s>,
    known: &'s Head,
    head: Head,
    program: Program,
    moves: HashMap<&'s str, Span>,
    /// The rules of the symmetries so far.
    symmetries: Vec<Rule>,
    bits: u64,
    limits: &'s Limits,
    /// For the values of domains.
    lease: Lease,
}

fn refuse_second(what: &str, first: Option<Span>, second: Span) -> Result<()> {
    first.map_or(Ok(()), |first| {
        Err(Error::at(second, format!("there is already {what}")).related(first, "the first is here"))
    })
}

impl<'s> Declarer<'s> {
    fn item(&mut self, item: &'s Item<'s>) -> Result<()> {
        let span_of = |expr: &Option<Expr>| expr.as_ref().map(|expr| expr.span);
        match item {
            Item::Param(name, default) => self.parameter(*name, default)?,
            Item::Const(pattern, value) => self.constants(pattern, value)?,
            Item::Enum(names) => self.enumeration(names)?,
            Item::Assert(arguments, span) => {
                let (condition, parts) = self.checker.assertion(arguments, *span)?;
                self.once(|declarer| declarer.folder.assert(&condition, &parts).map(|()| Value::from(true).into()))?;
            }
            Item::Show(picture) => {
                refuse_second("a `show`", span_of(&self.program.show), picture.span)?;
                self.program.show = Some(self.picture(picture)?);
            }
            Item::Draw(arguments, span) => self.draw(arguments, *span)?,
            Item::State(name, domain, start) => self.state(*name, domain, start)?,
            Item::Function(function) => self.checker.declare(function.name, Global::Function(function))?,
            Item::Move(rule) => {
                let first = self.moves.insert(rule.name.text, rule.name.span);
                refuse_second(&format!("a move `{}`", brief(rule.name.text)), first, rule.name.span)?;
                let rule = self.rule(rule, Owner::Move)?;
                self.program.is_weighted |= rule.effects.has_cost;
                self.program.moves.push(rule);
            }
            Item::Start(rule) => {
                refuse_second("a `start`", self.program.start.as_ref().map(|first| first.span), rule.name.span)?;
                self.program.start = Some(self.rule(rule, Owner::Start)?);
            }
            Item::Goal(goal) => {
                refuse_second("a goal", span_of(&self.program.goal), goal.span)?;
                self.program.goal = Some(self.condition(goal, &Type::Bool)?);
            }
            Item::Estimate(estimate) => {
                refuse_second("an estimate", span_of(&self.program.estimate), estimate.span)?;
                self.program.estimate = Some(self.condition(estimate, &Type::Int)?);
            }
            Item::Hint(hint) => {
                refuse_second("a hint", span_of(&self.program.hint), hint.span)?;
                self.program.hint = Some(self.condition(hint, &Type::Int)?);
            }
            Item::Avoid(condition) => {
                let condition = self.condition(condition, &Type::Bool)?;
                self.program.avoids.push(condition);
            }
            Item::Reversible => self.program.is_reversible = true,
            Item::Symmetry(rule) => self.symmetry(rule)?,
            Item::Alike(array) => self.alike(array)?,
        }
        Ok(())
    }

    /// What the next parameter, constant or assertion comes to.
    fn once(&mut self, work_out: impl FnOnce(&mut Self) -> Result<Worked>) -> Result<Worked> {
        let known = self.known.worked.get(self.head.worked.len()).cloned();
        let worked = known.map_or_else(|| work_out(self), Ok)?;
        Ok(self.head.worked.push_mut(worked).clone())
    }

    fn rule(&mut self, rule: &'s ast::Rule<'s>, owner: Owner) -> Result<Rule> {
        self.folder.rule(self.checker.rule(rule, owner)?)
    }

    fn condition(&mut self, expr: &'s ast::Expr<'s>, ty: &Type) -> Result<Expr> {
        self.folder.condition(&self.checker.typed(expr, ty)?)
    }

    fn constant(&mut self, expr: &'s ast::Expr<'s>, ty: &Type) -> Result<Value> {
        self.folder.constant(&self.checker.typed(expr, ty)?)
    }

    /// A value, or with a parameter and its default a sequence of values for that.
    fn query(&mut self, expr: &'s ast::Expr<'s>, varied: Option<(Name<'s>, &'s ast::Expr<'s>)>) -> Result<Sequence> {
        let mut query = match varied {
            Some(_) => self.checker.sequence(expr)?,
            None => Sequence::Array(self.checker.typed(expr, &Type::Unknown)?),
        };
        if let Some((name, default)) = varied {
            // The default may depend on an open parameter. Each case will then say what is wrong with it.
            let (wanted, found) = match self.checker.typed(default, &Type::Unknown) {
                Err(error) if error.is_already_reported() => (Type::Unknown, query.element_type()),
                default => (default?.ty, query.element_type()),
            };
            if wanted.unify(found).is_none() && !(wanted.is_text() && *found == Type::Int) {
                let message =
                    format!("the parameter `{}` takes {wanted}, but each of these is {found}", brief(name.text));
                return Err(Error::at(expr.span, message));
            }
        }
        let parts = match &mut query {
            Sequence::Range(range) => vec![&mut range.start, &mut range.end],
            Sequence::Array(array) => vec![array],
        };
        for part in parts.into_iter().filter(|part| varied.is_some() || part.is_constant()) {
            *part = Expr::new(Op::Constant(self.folder.constant(part)?), part.ty.clone(), part.span);
        }
        Ok(query)
    }

    fn picture(&mut self, expr: &'s ast::Expr<'s>) -> Result<Expr> {
        let picture = self.checker.typed(expr, &Type::Unknown)?;
        if picture.ty.is_text() || picture.ty.element().is_text() {
            return Ok(picture);
        }
        let error = Error::at(expr.span, format!("expected a text or rows of text, found {}", picture.ty));
        Err(error.help("`text(x)` writes any value as a text"))
    }

    fn enumeration(&mut self, names: &[Name<'s>]) -> Result<()> {
        let (name, names) = (names[0], &names[1..]);
        let texts = names.iter().map(|name| name.text.into()).collect();
        let ty = Type::Enum(Arc::new(Enumeration { name: name.text.into(), names: texts }));
        let values = || (0..names.len() as i64).map(Value::Int);
        self.checker.declare(name, Global::Constant(values().collect(), ty.array()))?;
        let mut named = names.iter().zip(values());
        named.try_for_each(|(&name, value)| self.checker.declare(name, Global::Constant(value, ty.clone())))
    }

    fn constants(&mut self, pattern: &'s ast::Pattern<'s>, value: &'s ast::Expr<'s>) -> Result<()> {
        let expr = self.checker.typed(value, &Type::Unknown)?;
        refuse_unknown(&expr)?;
        let ty = unpacked(pattern, &expr.ty)?;
        let value = self.once(|declarer| declarer.folder.constant(&expr).map(Worked::from))?.value;
        if pattern.unpacks && value.len() != pattern.names.len() {
            let pattern = Pattern { first: 0, unpacks: Some(pattern.names.len()), span: pattern.span };
            return Err(wrong_pattern(pattern, value.len()));
        }
        let values =
            (0..pattern.names.len()).map(|place| if pattern.unpacks { value.get(place) } else { value.clone() });
        let mut named = pattern.names.iter().zip(values).filter(|(name, _)| !pattern.unpacks || name.text != "_");
        named.try_for_each(|(&name, value)| self.checker.declare(name, Global::Constant(value, ty.clone())))
    }

    fn state(&mut self, name: Name<'s>, domain: &'s ast::Domain<'s>, start: &'s ast::Expr<'s>) -> Result<()> {
        let domain = self.domain(domain)?;
        self.bits = self.bits.saturating_add(domain.bits());
        if self.bits > bounds::STATE_BITS {
            let what = format!("with this variable a state takes {} bits", grouped(self.bits));
            return Err(Error::limit(name.span, &what, bounds::STATE_BITS));
        }
        let (ty, shape) = (domain.ty(), domain.shape());
        let value = self.constant(start, &ty)?;
        if value.weight().max(if shape.contains(&Length::List) { domain.weight() } else { 0 }) > bounds::ARRAY_ELEMENTS
        {
            return Err(Error::limit(name.span, "this variable has too many elements", bounds::ARRAY_ELEMENTS));
        }
        let outside = |domain: &Domain| {
            Error::at(start.span, format!("the start value of `{}` is outside its domain", brief(name.text)))
                .note(format!("the value is {}", brief(Literal::new(&value, &ty))))
                .note(format!("the domain is {}", domain.describe()))
        };
        if !domain.has_lengths_of(value.view()) {
            return Err(outside(&domain));
        }
        let (layout, index) = (Arc::make_mut(&mut self.program.layout), self.program.initial.len());
        layout.add(name.text, name.span, domain);
        let field = &layout.fields[layout.fields.len() - 1];
        field.pack(&value, &mut vec![0; layout.words()]).map_err(|_| outside(&field.domain))?;
        self.checker.declare(name, Global::State(index, ty))?;
        self.folder.states.push(shape);
        self.program.initial.push(value);
        Ok(())
    }
}
