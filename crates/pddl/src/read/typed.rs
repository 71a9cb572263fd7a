//! Lists with types, such as `a b - block c`.

use fewest_diagnostics::diagnostic::{Error, Result};
use fewest_diagnostics::source::Span;

use crate::tree::{Form, Forms};

/// A type, or those of an `either`, each with its place. There are none where no type is written.
pub(super) type Written<'t> = Vec<(&'t str, Span)>;

/// The name of a type, an object, a predicate or an action.
pub(super) fn name<'t>(form: Form<'t>, wanted: &str) -> Result<&'t str> {
    let word = form.word().filter(|word| !word.starts_with(['?', ':']) && *word != "-");
    let word = word.ok_or_else(|| form.unexpected(wanted))?;
    if word.contains(',') {
        return Err(Error::at(form.span(), "a name cannot have a comma").help("names are parted by spaces alone"));
    }
    Ok(word)
}

/// The name of a variable, with its question mark.
pub(super) fn variable(form: Form<'_>) -> Result<&str> {
    let word = form.word().filter(|word| word.len() > 1 && word.starts_with('?') && !word.contains(','));
    word.ok_or_else(|| form.unexpected("a variable, such as `?x`"))
}

fn written(form: Form<'_>) -> Result<Written<'_>> {
    match form.call() {
        Some(("either", mut forms)) => {
            let first = forms.expect("a type")?;
            [first].into_iter().chain(forms).map(|form| Ok((name(form, "a type")?, form.span()))).collect()
        }
        _ => Ok(vec![(name(form, "a type")?, form.span())]),
    }
}

/// Shows `visit` each run of items with their type.
pub(super) fn each<'t>(
    mut forms: Forms<'t>,
    mut visit: impl FnMut(&[Form<'t>], Written<'t>) -> Result<()>,
) -> Result<()> {
    let mut items = Vec::new();
    while let Some(form) = forms.next() {
        let written = match form.word().and_then(|word| word.strip_prefix('-')) {
            None => {
                items.push(form);
                continue;
            }
            Some("") => written(forms.expect("a type")?)?,
            Some(joined) => vec![(joined, form.span())],
        };
        visit(&std::mem::take(&mut items), written)?;
    }
    if items.is_empty() { Ok(()) } else { visit(&items, Vec::new()) }
}
