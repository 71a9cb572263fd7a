//! The parameters that a model's text declares, for a form to ask for.

use serde::Serialize;

use crate::lang::budget::{self, Meter};
use crate::lang::source::Sources;
use crate::lang::syntax::ast::{Form, Item};
use crate::lang::syntax::parse_model;

/// A parameter, as far as its text alone tells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// `text` or `boolean` if its default is plainly one, and otherwise `expression`.
    pub kind: &'static str,
    /// Its default: a text as it is, and anything else as it is written.
    pub default: String,
}

/// `None` if the text does not parse. No other mistake matters, so a bad setting can still be mended.
pub fn parameters(text: &str) -> Option<Vec<Parameter>> {
    let (mut sources, limits) = (Sources::default(), Default::default());
    budget::with_deepest_stack(|| {
        let meter = &mut Meter::new(&limits);
        let source = meter.add_source(&mut sources, "", text).ok()?;
        let parameter = |item: &Item| {
            let Item::Param(name, default) = item else { return None };
            let (kind, default) = match &default.form {
                Form::Text(text) => ("text", &**text),
                Form::Bool(_) => ("boolean", sources.quote(default.span).1),
                _ => ("expression", sources.quote(default.span).1),
            };
            Some(Parameter { name: name.text.into(), kind, default: default.into() })
        };
        Some(parse_model(&source, meter).ok()?.iter().filter_map(parameter).collect())
    })
}
