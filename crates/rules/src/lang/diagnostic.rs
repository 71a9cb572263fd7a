//! Mistakes and faults, as the passes and the interpreter word them.

use std::fmt;

use fewest_search::Reason;

use super::bounds;
use super::source::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostic {
    pub(crate) message: String,
    pub(crate) span: Option<Span>,
    pub(crate) notes: Vec<String>,
    pub(crate) help: Option<String>,
    /// Other places that bear on it.
    pub(crate) related: Vec<(Span, String)>,
    /// A limit of the language is refused even in code that is never reached.
    pub(crate) is_limit: bool,
    /// The data is wrong, so the mistakes that follow would only mislead.
    pub(crate) is_assertion: bool,
}

/// Why a pass or the interpreter does not go on.
#[derive(Clone, Debug)]
pub(crate) enum Error {
    #[expect(clippy::box_collection, reason = "every result of the interpreter has room for an error")]
    Mistakes(Box<Vec<Diagnostic>>),
    Stopped(Reason),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

impl Error {
    #[cold]
    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Self::Mistakes(Box::new(vec![Diagnostic { message: message.into(), ..Diagnostic::default() }]))
    }

    /// A failure that only follows from a mistake that has been reported, and so has nothing to say.
    pub(crate) fn already_reported() -> Self {
        Self::Mistakes(Box::default())
    }

    #[cold]
    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self::plain(message).with(|diagnostic| diagnostic.span = Some(span))
    }

    #[cold]
    pub(crate) fn limit(span: Span, what: &str, most: impl ToString) -> Self {
        let message = format!("{what}: the limit is {}", bounds::grouped(most));
        Self::at(span, message).with(|diagnostic| diagnostic.is_limit = true)
    }

    #[cold]
    pub(crate) fn assertion(self) -> Self {
        self.with(|diagnostic| diagnostic.is_assertion = true)
    }

    pub(crate) fn help(self, help: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.help = Some(help.to_string()))
    }

    pub(crate) fn note(self, note: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.notes.push(note.to_string()))
    }

    pub(crate) fn related(self, span: Span, what: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.related.push((span, what.to_string())))
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if any is close.
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// Whether it is a fault of running code, which counts only if that code is reached.
    pub(crate) fn is_fault(&self) -> bool {
        matches!(self, Self::Mistakes(all) if all.iter().all(|diagnostic| !diagnostic.is_limit))
    }

    pub(crate) fn stopped(&self) -> Option<Reason> {
        if let &Self::Stopped(reason) = self { Some(reason) } else { None }
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        if let Self::Mistakes(all) = self { all } else { &[] }
    }

    fn with(mut self, change: impl FnMut(&mut Diagnostic)) -> Self {
        if let Self::Mistakes(all) = &mut self {
            all.iter_mut().for_each(change);
        }
        self
    }
}

pub(crate) fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let similar = candidates.filter(|candidate| name.len() < 100 && candidate.len().abs_diff(name.len()) < 4);
    let distance = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    similar
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(far, _)| far <= name.len().max(3) / 3)
        .min_by_key(|&(far, _)| far)
        .map(|(_, candidate)| candidate)
}

/// Users' text, shortened to fit in a message.
pub(crate) fn brief(text: impl fmt::Display) -> String {
    let text = text.to_string();
    text.char_indices().nth(300).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

/// Gathers the errors of independent pieces of a model.
#[derive(Default)]
pub(crate) struct Errors(Option<Vec<Diagnostic>>);

impl Errors {
    /// Sets a mistake aside, so that the next piece can be tried. Fails, with all that it has, once that is pointless.
    pub(crate) fn keep<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let error = match result {
            Ok(value) => return Ok(Some(value)),
            Err(stop @ Error::Stopped(_)) if self.0.as_ref().is_none_or(Vec::is_empty) => return Err(stop),
            Err(error) => error,
        };
        let kept = self.0.get_or_insert_default();
        for new in error.diagnostics() {
            // A function's mistake is found again at each call.
            if kept.len() < bounds::MISTAKES
                && !kept.iter().any(|old| (old.span, &old.message) == (new.span, &new.message))
            {
                kept.push(new.clone());
            }
        }
        let goes_on = error.is_fault() && kept.iter().all(|diagnostic| !diagnostic.is_assertion);
        if goes_on && kept.len() < bounds::MISTAKES { Ok(None) } else { std::mem::take(self).finish(None) }
    }

    pub(crate) fn finish<T>(self, value: T) -> Result<T> {
        self.0.map_or(Ok(value), |kept| Err(Error::Mistakes(Box::new(kept))))
    }
}
