//! Mistakes and faults, as the passes and the interpreter word them.

use std::fmt;

use fewest_search::Reason;

use crate::source::Span;

/// Mistakes that are reported in one run.
const MOST_MISTAKES: usize = 20;

/// A [`Mistake`](crate::Mistake) whose place is still a span.
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// The cause, in one line.
    pub message: String,
    /// Where it is, if it has a place.
    pub span: Option<Span>,
    /// What else bears on it.
    pub notes: Vec<String>,
    /// How it might be mended.
    pub help: Option<String>,
    /// Other places that bear on it.
    pub related: Vec<(Span, String)>,
    /// A limit of the language is refused even in code that is never reached.
    pub is_limit: bool,
    /// The data is wrong, so the mistakes that follow would only mislead.
    pub is_assertion: bool,
}

/// Why a pass or the interpreter does not go on.
#[derive(Clone, Debug)]
pub enum Error {
    /// They are boxed, since every result of an interpreter has room for an error.
    Mistakes(Box<Vec<Diagnostic>>),
    /// A limit has acted.
    Stopped(Reason),
}

/// What a pass returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

impl Error {
    /// A mistake without a place.
    #[cold]
    pub fn plain(message: impl Into<String>) -> Self {
        Self::Mistakes(Box::new(vec![Diagnostic { message: message.into(), ..Diagnostic::default() }]))
    }

    /// A failure that only follows from a mistake that has been reported, and so has nothing to say.
    pub fn already_reported() -> Self {
        Self::Mistakes(Box::default())
    }

    /// A mistake at a place.
    #[cold]
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self::plain(message).with(|diagnostic| diagnostic.span = Some(span))
    }

    /// A limit of the language, which is passed at a place.
    #[cold]
    pub fn limit(span: Span, what: &str, most: impl ToString) -> Self {
        let message = format!("{what}: the limit is {}", grouped(most));
        Self::at(span, message).with(|diagnostic| diagnostic.is_limit = true)
    }

    /// The same, as a mistake in the data.
    #[cold]
    pub fn assertion(self) -> Self {
        self.with(|diagnostic| diagnostic.is_assertion = true)
    }

    /// Says how it might be mended.
    pub fn help(self, help: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.help = Some(help.to_string()))
    }

    /// Says what else bears on it.
    pub fn note(self, note: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.notes.push(note.to_string()))
    }

    /// Points to another place that bears on it.
    pub fn related(self, span: Span, what: impl fmt::Display) -> Self {
        self.with(|diagnostic| diagnostic.related.push((span, what.to_string())))
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if any is close.
    pub fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// Whether it only follows from another mistake.
    pub fn is_already_reported(&self) -> bool {
        self.stopped().is_none() && self.diagnostics().is_empty()
    }

    /// Whether it is a fault of running code, which counts only if that code is reached.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Mistakes(all) if all.iter().all(|diagnostic| !diagnostic.is_limit))
    }

    /// The limit that acted, if that is what happened.
    pub fn stopped(&self) -> Option<Reason> {
        if let &Self::Stopped(reason) = self { Some(reason) } else { None }
    }

    /// Its mistakes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        if let Self::Mistakes(all) = self { all } else { &[] }
    }

    fn with(mut self, change: impl FnMut(&mut Diagnostic)) -> Self {
        if let Self::Mistakes(all) = &mut self {
            all.iter_mut().for_each(change);
        }
        self
    }
}

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let similar = candidates.filter(|candidate| name.len() < 100 && candidate.len().abs_diff(name.len()) < 4);
    let distance = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    similar
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(far, _)| far <= name.len().max(3) / 3)
        .min_by_key(|&(far, _)| far)
        .map(|(_, candidate)| candidate)
}

/// Users' text, shortened to fit in a message.
pub fn brief(text: impl fmt::Display) -> String {
    let text = text.to_string();
    text.char_indices().nth(300).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

/// `1,000,000`.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Gathers the errors of independent pieces of a text.
#[derive(Default)]
pub struct Errors(Option<Vec<Diagnostic>>);

impl Errors {
    /// Sets a mistake aside, so that the next piece can be tried. Fails, with all that it has, once that is pointless.
    pub fn keep<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let error = match result {
            Ok(value) => return Ok(Some(value)),
            Err(stop @ Error::Stopped(_)) if self.0.as_ref().is_none_or(Vec::is_empty) => return Err(stop),
            Err(error) => error,
        };
        let kept = self.0.get_or_insert_default();
        for new in error.diagnostics() {
            // A function's mistake is found again at each call.
            if kept.len() < MOST_MISTAKES
                && !kept.iter().any(|old| (old.span, &old.message) == (new.span, &new.message))
            {
                kept.push(new.clone());
            }
        }
        let goes_on = error.is_fault() && kept.iter().all(|diagnostic| !diagnostic.is_assertion);
        if goes_on && kept.len() < MOST_MISTAKES { Ok(None) } else { std::mem::take(self).finish(None) }
    }

    /// Whether no mistake has been set aside.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The value, unless a mistake has been set aside.
    pub fn finish<T>(self, value: T) -> Result<T> {
        self.0.map_or(Ok(value), |kept| Err(Error::Mistakes(Box::new(kept))))
    }
}
