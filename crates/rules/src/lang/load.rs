//! From text to a program: parses, then checks and folds one declaration after another, since each may depend on the
//! values of those before.

use std::sync::Arc;

use fewest_search::{Limits, Reason};
use foldhash::HashMap;

use crate::lang::bounds::{self, spelt};
use crate::lang::check::{Checker, Global, refuse_unknown, unpacked};
use crate::lang::diagnostic::{Fallible, Source, Sources, Span, Trouble, brief};
use crate::lang::fold::Folder;
use crate::lang::interpret::{as_length, sort, wrong_pattern};
use crate::lang::ir::{Expr, Length, Pattern, Program, Rule, Type};
use crate::lang::layout::{Coding, Domain};
use crate::lang::literal::Literal;
use crate::lang::syntax::ast::{self, Item, Name};
use crate::lang::syntax::{parse_expression, parse_model};
use crate::lang::value::Value;

/// What a token or an operation takes in memory, in all the forms that are held at once.
const OPERATION_BYTES: u64 = 400;

/// Memory that loading may use whatever the limit, since the program itself is larger.
pub(crate) const ALWAYS_AFFORDED: u64 = 4 << 20;

pub(crate) fn afford(operations: u64, limits: &Limits) -> Result<(), Reason> {
    if operations * OPERATION_BYTES > limits.memory().max(ALWAYS_AFFORDED) { Err(Reason::Memory) } else { Ok(()) }
}

pub(crate) fn count_operation(count: &mut u64, span: Span, limits: &Limits) -> Fallible<()> {
    *count += 1;
    if *count > bounds::OPERATIONS {
        return Err(Trouble::limit(span, "the model has too many operations", bounds::OPERATIONS));
    }
    if count.is_multiple_of(1024) {
        limits.check().and_then(|()| afford(*count, limits))?;
    }
    Ok(())
}

pub(crate) fn text_value(text: &str, limits: &Limits) -> Result<Value, Reason> {
    afford((text.len() * size_of::<Value>()) as u64 / OPERATION_BYTES, limits)?;
    let (mut letters, mut items) = (text.chars(), Vec::with_capacity(text.chars().count()));
    while !letters.as_str().is_empty() {
        limits.check()?;
        items.extend(letters.by_ref().take(1 << 20).map(|letter| Value::Int(letter as i64)));
    }
    Ok(items.into())
}

pub(crate) fn add_source(sources: &mut Sources, name: &str, text: &str) -> Fallible<Arc<Source>> {
    if text.len() > bounds::TEXT_BYTES {
        return Err(Trouble::plain(format!("{name} is too large: the limit is {} MiB", bounds::TEXT_BYTES >> 20)));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    Ok(sources.add(name.replace(char::is_control, "\u{fffd}"), text.replace("\r\n", "\n").replace('\r', "\n")))
}

/// A value given for a parameter.
struct Setting<'s> {
    text: &'s str,
    /// The text as an expression. It need not parse if the parameter takes a text.
    expr: Fallible<ast::Expr<'s>>,
}

pub(crate) fn load(
    name: &str,
    text: &str,
    settings: &[(&str, &str)],
    sources: &mut Sources,
    limits: &Limits,
) -> Fallible<Program> {
    let model = add_source(sources, name, text)?;
    let items = parse_model(&model, limits)?;
    let mut values = HashMap::default();
    for &(name, text) in settings {
        refuse_unknown_parameter(name, &items)?;
        // A later setting replaces an earlier one.
        values.insert(name, (text, add_source(sources, &format!("--set {name}"), text)?));
    }
    let settings =
        values.iter().map(|(&name, (text, source))| (name, Setting { text, expr: parse_expression(source, limits) }));
    let settings = settings.collect();
    let (checker, folder) = (Checker::new(&items, limits), Folder::new(limits));
    let mut loader = Loader {
        checker,
        folder,
        settings: &settings,
        program: Program::default(),
        moves: HashMap::default(),
        bits: 0,
        limits,
    };
    items.iter().try_for_each(|item| loader.item(item))?;
    Ok(loader.program)
}

fn refuse_unknown_parameter(name: &str, items: &[Item]) -> Fallible<()> {
    let known: Vec<&str> =
        items.iter().filter_map(|item| if let Item::Param(name, _) = item { Some(name.text) } else { None }).collect();
    if known.contains(&name) {
        return Ok(());
    }
    let note =
        if known.is_empty() { "it has no parameters".into() } else { format!("it has: {}", brief(known.join(", "))) };
    let trouble = Trouble::plain(format!("the model has no parameter `{}` to set", brief(name)));
    Err(trouble.note(note).suggest(name, known.into_iter()))
}

struct Loader<'s> {
    checker: Checker<'s>,
    folder: Folder<'s>,
    settings: &'s HashMap<&'s str, Setting<'s>>,
    program: Program,
    moves: HashMap<&'s str, Span>,
    bits: u64,
    limits: &'s Limits,
}

fn refuse_second(what: &str, first: Option<Span>, second: Span) -> Fallible<()> {
    first.map_or(Ok(()), |first| {
        Err(Trouble::at(second, format!("there is already {what}")).related(first, "the first is here"))
    })
}

impl<'s> Loader<'s> {
    fn item(&mut self, item: &'s Item<'s>) -> Fallible<()> {
        let span_of = |expr: &Option<Expr>| expr.as_ref().map(|expr| expr.span);
        match item {
            Item::Param(name, default) => self.parameter(*name, default)?,
            Item::Const(pattern, value) => self.constants(pattern, value)?,
            Item::State(name, domain, start) => self.state(*name, domain, start)?,
            Item::Function(function) => self.checker.declare(function.name, Global::Function(function))?,
            Item::Move(rule) => {
                let first = self.moves.insert(rule.name.text, rule.name.span);
                refuse_second(&format!("a move `{}`", brief(rule.name.text)), first, rule.name.span)?;
                let rule = self.rule(rule, false)?;
                self.program.is_weighted |= rule.has_cost;
                self.program.moves.push(rule);
            }
            Item::Start(rule) => {
                refuse_second("a `start`", self.program.start.as_ref().map(|first| first.span), rule.name.span)?;
                self.program.start = Some(self.rule(rule, true)?);
            }
            Item::Goal(goal) => {
                refuse_second("a goal", span_of(&self.program.goal), goal.span)?;
                self.program.goal = Some(self.condition(goal, Type::BOOL)?);
            }
            Item::Estimate(estimate) => {
                refuse_second("an estimate", span_of(&self.program.estimate), estimate.span)?;
                self.program.estimate = Some(self.condition(estimate, Type::INT)?);
            }
            Item::Avoid(condition) => {
                let condition = self.condition(condition, Type::BOOL)?;
                self.program.avoids.push(condition);
            }
            Item::Reversible => self.program.is_reversible = true,
        }
        Ok(())
    }

    fn rule(&mut self, rule: &'s ast::Rule<'s>, is_start: bool) -> Fallible<Rule> {
        self.folder.rule(self.checker.rule(rule, is_start)?)
    }

    fn condition(&mut self, expr: &'s ast::Expr<'s>, ty: Type) -> Fallible<Expr> {
        self.folder.condition(&self.checker.typed(expr, ty)?)
    }

    fn constant(&mut self, expr: &'s ast::Expr<'s>, ty: Type) -> Fallible<Value> {
        self.folder.constant(self.checker.typed(expr, ty)?)
    }

    fn parameter(&mut self, name: Name<'s>, default: &'s ast::Expr<'s>) -> Fallible<()> {
        let default = self.checker.typed(default, Type::ANY)?;
        refuse_unknown(&default)?;
        let ty = default.ty;
        let value = match self.settings.get(name.text) {
            None => self.folder.constant(default)?,
            Some(setting) if ty == Type::TEXT => text_value(setting.text, self.limits)?,
            Some(setting) => {
                (setting.expr.as_ref().map_err(Trouble::clone)).and_then(|expr| self.constant(expr, ty)).map_err(
                    |trouble| trouble.related(name.span, format!("the parameter `{}` takes {ty}", brief(name.text))),
                )?
            }
        };
        self.checker.declare(name, Global::Constant(value, ty))
    }

    fn constants(&mut self, pattern: &'s ast::Pattern<'s>, value: &'s ast::Expr<'s>) -> Fallible<()> {
        let expr = self.checker.typed(value, Type::ANY)?;
        refuse_unknown(&expr)?;
        let (ty, value) = (unpacked(pattern, expr.ty)?, self.folder.constant(expr)?);
        let values = if pattern.unpacks { value.items() } else { std::slice::from_ref(&value) };
        if values.len() != pattern.names.len() {
            return Err(wrong_pattern(
                Pattern { first: 0, unpacks: Some(pattern.names.len()), span: pattern.span },
                values.len(),
            ));
        }
        let mut named = pattern.names.iter().zip(values).filter(|(name, _)| !pattern.unpacks || name.text != "_");
        named.try_for_each(|(&name, value)| self.checker.declare(name, Global::Constant(value.clone(), ty)))
    }

    fn state(&mut self, name: Name<'s>, domain: &'s ast::Domain<'s>, start: &'s ast::Expr<'s>) -> Fallible<()> {
        let domain = self.domain(domain)?;
        let leaves = domain.lengths.iter().fold(1u64, |leaves, &length| leaves.saturating_mul(length as u64));
        self.bits = self.bits.saturating_add(leaves.saturating_mul(domain.coding.bits().into()));
        if self.bits > bounds::STATE_BITS {
            let what = format!("with this variable a state takes {} bits", spelt(self.bits));
            return Err(Trouble::limit(name.span, &what, bounds::STATE_BITS));
        }
        let (value, ty) = (self.constant(start, domain.ty)?, domain.ty);
        if value.weight() > bounds::ARRAY_ELEMENTS {
            return Err(Trouble::limit(name.span, "this variable has too many elements", bounds::ARRAY_ELEMENTS));
        }
        let outside = |domain: &Domain| {
            let trouble =
                Trouble::at(start.span, format!("the start value of `{}` is outside its domain", brief(name.text)));
            trouble
                .note(format!("the value is {}", brief(Literal::new(&value, ty))))
                .note(format!("the domain is {}", domain.describe()))
        };
        if !domain.has_lengths_of(&value) {
            return Err(outside(&domain));
        }
        self.checker.declare(name, Global::State(self.program.initial.len(), ty))?;
        self.folder.states.push(domain.lengths.iter().copied().map(Length::Fixed).collect());
        let field = self.program.layout.add(name.text, name.span, domain).clone();
        field.pack(&value, &mut vec![0; self.program.layout.words()]).map_err(|_| outside(&field.domain))?;
        self.program.initial.push(value);
        Ok(())
    }

    fn domain(&mut self, domain: &'s ast::Domain<'s>) -> Fallible<Domain> {
        let scalar = |ty, coding| Domain { ty, lengths: Vec::new(), coding, counts: None };
        Ok(match domain {
            ast::Domain::Bool => scalar(Type::BOOL, Coding::Range(0, 1)),
            ast::Domain::Range(range) => {
                let (low, high) = (
                    self.constant(&range.parts[0], Type::INT)?.int(),
                    self.constant(&range.parts[1], Type::INT)?.int(),
                );
                let high = high.checked_sub(matches!(range.form, ast::Form::Range { inclusive: false }).into());
                scalar(
                    Type::INT,
                    high.filter(|&high| low <= high)
                        .map_or(Coding::Listed(Vec::new()), |high| Coding::Range(low, high)),
                )
            }
            ast::Domain::OneOf(values) | ast::Domain::Arrangement(values) => {
                let source = self.checker.source(values)?;
                refuse_unknown(&source)?;
                let ty = source.ty.element();
                if ty.depth > 0 {
                    return Err(Trouble::at(values.span, format!("expected a flat array, found {}", source.ty)));
                }
                let mut values: Vec<i64> = self.folder.constant(source)?.items().iter().map(Value::int).collect();
                sort(&mut values, self.limits)?;
                let runs = || values.chunk_by(i64::eq);
                let lane = scalar(ty, Coding::of(runs().map(|run| run[0]).collect()));
                let counts =
                    matches!(domain, ast::Domain::Arrangement(_)).then(|| runs().map(|run| run.len() as u64).collect());
                if counts.is_some() {
                    Domain { ty: ty.array(), lengths: vec![values.len()], counts, ..lane }
                } else {
                    lane
                }
            }
            ast::Domain::Array(element, length) => {
                let mut domain = self.domain(element)?;
                let count = as_length(self.constant(length, Type::INT)?.int(), length.span)? as usize;
                if domain.ty.depth == bounds::DIMENSIONS {
                    return Err(Trouble::limit(length.span, "arrays are nested too deeply", bounds::DIMENSIONS));
                }
                domain.lengths.insert(0, count);
                Domain { ty: domain.ty.array(), ..domain }
            }
        })
    }
}
