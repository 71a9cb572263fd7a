//! From text to a program: the passes, in order.

use fewest_search::Limits;
use foldhash::HashMap;

use super::budget::{self, Meter, OPERATION_BYTES};
pub(crate) use super::declare::Head;
use super::declare::{self, Asked, Setting};
use super::diagnostic::{Error, Errors, Result};
use super::ir::Program;
use super::literal::Literal;
use super::source::Sources;
use super::syntax::ast::{Form, Item};
use super::syntax::{parse_expression, parse_model};
use super::value::live_bytes;

/// Memory that loading may take whatever the limit, since the program itself is larger.
const ALWAYS_AFFORDED: u64 = 4 << 20;

/// Whether a parameter's default is a text, written out. Its value, which may be a large file, is then not even parsed.
fn is_plainly_text(parameter: &str, items: &[Item]) -> bool {
    let defaults = items
        .iter()
        .filter_map(|item| if let Item::Param(name, default) = item { Some((name, default)) } else { None });
    defaults.filter(|(name, _)| name.text == parameter).all(|(_, default)| matches!(default.form, Form::Text(_)))
}

/// What a parameter is given.
#[derive(Clone, Copy, Debug)]
pub enum Given<'g> {
    /// The text itself if the parameter takes a text, and otherwise an expression.
    Written(&'g str),
    /// A value, which is never parsed.
    Value(&'g Literal),
}

/// Changes to what a model asks. Each is a condition, which may use all of the model's names.
///
/// Either sets the model's symmetries aside, since those were promised of its own goal and `avoid`s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amendments {
    /// Replaces the goal, and sets the `estimate` and the `hint` aside too.
    pub goal: Option<String>,
    /// Further states that are never entered.
    pub avoids: Vec<String>,
}

impl Amendments {
    fn keeps(&self, item: &Item) -> bool {
        match item {
            Item::Goal(_) | Item::Estimate(_) | Item::Hint(_) => self.goal.is_none(),
            Item::Symmetry(_) | Item::Alike(_) => self.goal.is_none() && self.avoids.is_empty(),
            _ => true,
        }
    }
}

/// An expression to be checked along with a model.
#[derive(Clone, Copy)]
pub(crate) struct Query<'q> {
    pub(crate) text: &'q str,
    /// If given, it is a sequence of values for this parameter, and the model is read only as far as that.
    pub(crate) parameter: Option<&'q str>,
    /// The parameters that have no values yet, so that it must not depend on them.
    pub(crate) open: &'q [&'q str],
}

/// What loading is for.
#[derive(Clone, Copy)]
pub(crate) enum Task<'t> {
    Load,
    Ask(Query<'t>),
    /// Loading, with what a query for a parameter has worked out above that.
    GoOn(&'t Head),
}

/// The program, its head if the task was a query for a parameter, and the bytes that they and the `sources` take.
pub(crate) fn load(
    name: &str,
    text: &str,
    (settings, amendments): (&[(&str, Given)], &Amendments),
    task: Task,
    sources: &mut Sources,
    limits: &Limits,
) -> Result<(Program, Head, u64)> {
    let limits = &limits.clone().max_memory(limits.memory().max(limits.budget().used() + ALWAYS_AFFORDED)).shared();
    let (meter, arrays_before) = (&mut Meter::new(limits), live_bytes());
    let (query, known) = match task {
        Task::Load => (None, &Head::default()),
        Task::Ask(query) => (Some(query), &Head::default()),
        Task::GoOn(known) => (None, known),
    };
    let (program, head, operations) = budget::with_deepest_stack(|| {
        let model = meter.add_source(sources, name, text)?;
        let goal = amendments.goal.iter().map(|text| ("the new goal", text));
        let amending = goal.chain(amendments.avoids.iter().map(|text| ("what to avoid", text)));
        let amending =
            amending.map(|(name, text)| meter.add_source(sources, name, text)).collect::<Result<Vec<_>>>()?;
        let mut items = parse_model(&model, meter)?;
        items.retain(|item| amendments.keeps(item));
        for (place, source) in amending.iter().enumerate() {
            let item = if place == 0 && amendments.goal.is_some() { Item::Goal } else { Item::Avoid };
            items.push(item(parse_expression(source, meter)?));
        }

        let (mut values, mut errors) = (HashMap::default(), Errors::default());
        for &(name, given) in settings {
            errors.keep(declare::refuse_unknown_parameter(name, &items))?;
            // A later setting replaces an earlier one.
            let source = match given {
                Given::Written(text) if !is_plainly_text(name, &items) => {
                    meter.add_source(sources, &format!("the value of {name}"), text)
                }
                _ => Err(Error::already_reported()),
            };
            values.insert(name, (given, source));
        }
        for name in query.iter().flat_map(|query| query.parameter.iter().chain(query.open)) {
            errors.keep(declare::refuse_unknown_parameter(name, &items))?;
        }
        let values = errors.finish(&values)?.iter();
        let settings = values.map(|(&name, (given, source))| {
            let expr = source.as_ref().map_err(Error::clone).and_then(|source| parse_expression(source, meter));
            match *given {
                Given::Written(text) => (name, Setting::Written(text, expr)),
                Given::Value(value) => (name, Setting::Value(value)),
            }
        });
        let settings = settings.collect();

        let Some(Query { text, parameter, open }) = query else {
            return declare::program(&items, &settings, None, known, limits);
        };
        let source_name = parameter.map_or("the expression".into(), |name| format!("the values of {name}"));
        let source = meter.add_source(sources, &source_name, text)?;
        let expr = &parse_expression(&source, meter)?;
        declare::program(&items, &settings, Some(Asked { expr, parameter, open }), known, limits)
    })?;
    let arrays = (live_bytes() - arrays_before).max(0) as u64;
    // Showing a step takes two states written out, and variables of no bits can make those large.
    let shown =
        program.layout.fields.iter().map(|field| 3 * size_of::<Literal>() as u64 * field.domain.weight()).sum::<u64>();
    Ok((program, head, arrays + shown + sources.bytes() as u64 + operations * OPERATION_BYTES as u64))
}
