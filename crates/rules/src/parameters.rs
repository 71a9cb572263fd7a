//! What a model's text and comments say of it and its parameters, for a form to ask for those.

use serde::Serialize;

use crate::lang::budget::{self, Meter};
use crate::lang::source::Sources;
use crate::lang::syntax::ast::{Form, Item};
use crate::lang::syntax::parse_model;

/// A model, as far as its text alone tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Description {
    /// The lines of the comment that it begins with.
    pub about: Vec<String>,
    /// In their order.
    pub parameters: Vec<Parameter>,
}

/// A parameter, as far as its text alone tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// `text` or `boolean` if its default is plainly one, and otherwise `expression`.
    pub kind: &'static str,
    /// Its default: a text as it is, and anything else as it is written.
    pub default: String,
    /// The comment right above it, unless the model begins with that, or else the one after it.
    pub help: String,
    /// Whether it is the puzzle's own input: it has a comment above it, or none has.
    pub is_main: bool,
}

fn comment(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('#')?.trim())
}

/// `None` if the text does not parse. No other mistake matters, so a bad setting can still be mended.
pub fn describe(text: &str) -> Option<Description> {
    let (mut sources, limits) = (Sources::default(), Default::default());
    budget::with_deepest_stack(|| {
        let meter = &mut Meter::new(&limits);
        let source = meter.add_source(&mut sources, "", text).ok()?;
        let items = parse_model(&source, meter).ok()?;
        let about = Vec::from_iter(source.text.lines().map_while(comment).map(String::from));
        let parameter = |item: &Item| {
            let Item::Param(name, default) = item else { return None };
            let ([start, end], written) = ([name.span.start, default.span.end], &source.text);
            let (before, after) = (&written[..start as usize], &written[end as usize..]);
            let mut earlier = before.rsplit('\n').skip(1);
            let mut above = Vec::from_iter(earlier.clone().map_while(comment));
            above.reverse();
            let is_main = !above.is_empty() && earlier.nth(above.len()).is_some();
            let beside = || comment(after.trim_start_matches(')').split('\n').next()?);
            let help = if is_main { above.join(" ") } else { beside().unwrap_or_default().into() };
            let as_written = &written[default.span.start as usize..end as usize];
            let (kind, default) = match &default.form {
                Form::Text(text) => ("text", &**text),
                Form::Bool(_) => ("boolean", as_written),
                _ => ("expression", as_written),
            };
            Some(Parameter { name: name.text.into(), kind, default: default.into(), help, is_main })
        };
        let mut parameters = Vec::from_iter(items.iter().filter_map(parameter));
        let has_main = parameters.iter().any(|parameter| parameter.is_main);
        parameters.iter_mut().for_each(|parameter| parameter.is_main |= !has_main);
        Some(Description { about, parameters })
    })
}
