//! Errors as callers get them: with their places, and rendered as a compiler would.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use fewest_search::Reason;

use crate::diagnostic::{self, Diagnostic};
use crate::source::{Sources, Span};

/// Mistakes in a model or a task, a fault while running it, a refused choice, or a limit that acted outside a search.
///
/// It is displayed as a compiler would: for each mistake the cause, `file:line:column`, and the line itself.
#[derive(Clone, Debug)]
pub struct Error {
    inner: diagnostic::Error,
    sources: Sources,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The cause, in one line.
    pub message: String,
    /// Where it is, if it has a place.
    pub place: Option<Place>,
    /// What else bears on it, such as the move and the state of a fault.
    pub notes: Vec<String>,
    /// How it might be mended.
    pub help: Option<String>,
}

/// A stretch of a file, or of a parameter's value. Lines and columns count from 1, and columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name that the text was loaded under, or `the value of NAME`.
    pub source: String,
    /// The line of its first character.
    pub line: usize,
    /// The column of that character.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The column after its last character.
    pub end_column: usize,
}

impl Error {
    #[doc(hidden)]
    pub fn new(inner: diagnostic::Error, sources: &Sources) -> Self {
        Self { inner, sources: sources.clone() }
    }

    /// The limit that acted, if that is what happened.
    pub fn stopped(&self) -> Option<Reason> {
        self.inner.stopped()
    }

    /// What is wrong, in the order that it was found: at most 20 independent mistakes, and none if a limit acted.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let place = |span| {
            let (source, bytes) = self.sources.find(span);
            let ((line, column), (end_line, end_column)) = (source.position(bytes.start), source.position(bytes.end));
            Place { source: source.name.clone(), line, column, end_line, end_column }
        };
        let mistakes = self.inner.diagnostics().iter().cloned();
        mistakes
            .map(|Diagnostic { message, span, notes, help, .. }| Mistake {
                message,
                place: span.map(place),
                notes,
                help,
            })
            .collect()
    }

    /// The message with terminal colours.
    pub fn coloured(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let each = self.inner.diagnostics().iter().map(|diagnostic| self.render_one(diagnostic, renderer));
        self.stopped().map_or_else(|| Vec::from_iter(each).join("\n\n"), |reason| reason.to_string())
    }

    fn render_one(&self, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
        let snippet = diagnostic.span.map(|span| self.snippet(span, AnnotationKind::Primary));
        let mut main = Group::with_title(Level::ERROR.primary_title(&diagnostic.message)).elements(snippet);
        // The renderer takes these as already styled, and leaves their control characters in.
        let printable = |text: &str| text.replace(char::is_control, "\u{fffd}");
        main = main.elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(printable(note))));
        main = main.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
        let related = diagnostic.related.iter().map(|(span, what)| {
            Level::NOTE.secondary_title(printable(what)).element(self.snippet(*span, AnnotationKind::Context))
        });
        let rendered = renderer.render(&Vec::from_iter([main].into_iter().chain(related)));
        rendered.replace(|letter| ('\u{80}'..='\u{9f}').contains(&letter), "\u{fffd}")
    }

    fn snippet(&self, span: Span, kind: AnnotationKind) -> Snippet<'_, Annotation<'_>> {
        let (source, bytes) = self.sources.find(span);
        let (name, text, (line, _)) = (&source.name, &source.text, source.position(bytes.start));
        let begin = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[bytes.start..].find('\n').map_or(text.len(), |at| bytes.start + at);
        // Long lines are cut by the renderer, but it would measure all of one first.
        let end = text.floor_char_boundary(end.min(bytes.start + 200));
        let marked = bytes.start - begin..bytes.end.min(end) - begin;
        Snippet::source(&text[begin..end]).line_start(line).path(name).fold(false).annotation(kind.span(marked))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}
