//! Mistakes and faults: where they are, and how they are shown.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use fewest_search::Reason;

/// Bytes of the sources, which are numbered one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// The model's text, or the value of one `--set`.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) first: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub(crate) fn add(&mut self, name: String, text: String) -> Arc<Source> {
        let first = self.0.last().map_or(0, |last| last.first + last.text.len() as u32 + 1);
        self.0.push(Arc::new(Source { name, text, first }));
        Arc::clone(&self.0[self.0.len() - 1])
    }

    /// The source that holds a span, and the span's bytes in it.
    fn find(&self, span: Span) -> (&Source, std::ops::Range<usize>) {
        let source = &self.0[self.0.partition_point(|source| source.first <= span.start) - 1];
        (source, (span.start - source.first) as usize..(span.end - source.first) as usize)
    }

    /// The line of a span, and its text.
    pub(crate) fn quote(&self, span: Span) -> (usize, &str) {
        let (source, bytes) = self.find(span);
        (1 + source.text[..bytes.start].bytes().filter(|&byte| byte == b'\n').count(), &source.text[bytes])
    }

    fn snippet(&self, span: Span, kind: AnnotationKind) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        let (Source { name, text, .. }, bytes) = self.find(span);
        let begin = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[bytes.start..].find('\n').map_or(text.len(), |at| bytes.start + at);
        // Long lines are cut by the renderer, but it would measure all of one first.
        let end = text.floor_char_boundary(end.min(bytes.start + 200));
        let (line, _) = self.quote(span);
        let marked = bytes.start - begin..bytes.end.min(end) - begin;
        Snippet::source(&text[begin..end]).line_start(line).path(name).fold(false).annotation(kind.span(marked))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    help: Option<String>,
    /// Other places that bear on it.
    related: Vec<(Span, String)>,
    /// A limit of the language is refused even in code that is never reached.
    is_limit: bool,
}

/// Why a pass or the interpreter does not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    Mistake(Box<Diagnostic>),
    Stopped(Reason),
}

pub(crate) type Fallible<T> = Result<T, Trouble>;

impl From<Reason> for Trouble {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

impl Trouble {
    #[cold]
    pub(crate) fn plain(message: impl Into<String>) -> Self {
        let (message, notes, related) = (message.into(), Vec::new(), Vec::new());
        Self::Mistake(Box::new(Diagnostic { message, span: None, notes, help: None, related, is_limit: false }))
    }

    #[cold]
    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self::plain(message).with(|diagnostic| diagnostic.span = Some(span))
    }

    #[cold]
    pub(crate) fn limit(span: Span, what: &str, most: impl ToString) -> Self {
        let message = format!("{what}: the limit is {}", crate::lang::bounds::spelt(most));
        Self::at(span, message).with(|diagnostic| diagnostic.is_limit = true)
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.with(|diagnostic| diagnostic.help = Some(help.into()))
    }

    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        self.with(|diagnostic| diagnostic.notes.push(note.into()))
    }

    pub(crate) fn related(self, span: Span, what: impl Into<String>) -> Self {
        self.with(|diagnostic| diagnostic.related.push((span, what.into())))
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
        matches!(self, Self::Mistake(diagnostic) if !diagnostic.is_limit)
    }

    fn with(mut self, change: impl FnOnce(&mut Diagnostic)) -> Self {
        if let Self::Mistake(diagnostic) = &mut self {
            change(diagnostic);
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

/// A mistake in a model, a fault while running it, a refused choice, or a limit that acted outside a search.
///
/// It is displayed as a compiler would: the cause, `file:line:column`, and the line itself.
#[derive(Clone, Debug)]
pub struct Error {
    trouble: Trouble,
    sources: Sources,
}

impl Error {
    pub(crate) fn new(trouble: Trouble, sources: &Sources) -> Self {
        Self { trouble, sources: sources.clone() }
    }

    /// The limit that acted, if that is what happened.
    pub fn stopped(&self) -> Option<Reason> {
        match self.trouble {
            Trouble::Stopped(reason) => Some(reason),
            Trouble::Mistake(_) => None,
        }
    }

    /// The message with terminal colours.
    pub fn coloured(&self) -> String {
        self.render(Renderer::styled())
    }

    fn render(&self, renderer: Renderer) -> String {
        let diagnostic = match &self.trouble {
            Trouble::Mistake(diagnostic) => diagnostic,
            Trouble::Stopped(reason) => return format!("stopped by a limit: {reason:?}"),
        };
        let snippet = diagnostic.span.map(|span| self.sources.snippet(span, AnnotationKind::Primary));
        let mut main = Group::with_title(Level::ERROR.primary_title(&diagnostic.message)).elements(snippet);
        // The renderer takes these as already styled, and leaves their control characters in.
        let tame = |text: &str| text.replace(char::is_control, "\u{fffd}");
        main = main.elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(tame(note))));
        main = main.elements(diagnostic.help.iter().map(|help| Level::HELP.message(tame(help))));
        let related = diagnostic.related.iter().map(|(span, what)| {
            Level::NOTE.secondary_title(tame(what)).element(self.sources.snippet(*span, AnnotationKind::Context))
        });
        let rendered = renderer.render(&Vec::from_iter([main].into_iter().chain(related)));
        rendered.replace(|letter| ('\u{80}'..='\u{9f}').contains(&letter), "\u{fffd}")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(Renderer::plain()))
    }
}

impl std::error::Error for Error {}
