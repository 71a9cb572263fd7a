//! The texts that a question is made of, and places in them.

use std::ops::Range;
use std::sync::Arc;

/// Bytes of the sources, which are numbered one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
}

impl Span {
    /// From its start to the end of another.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// A file's text, or the value given for one parameter. Its lines end in LF.
#[derive(Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// All of it.
    pub text: String,
    /// The number of its first byte.
    pub first: u32,
}

impl Source {
    /// The line and the column of a byte, both from 1. Columns count characters.
    pub fn position(&self, byte: usize) -> (usize, usize) {
        let before = &self.text[..byte];
        (1 + before.matches('\n').count(), 1 + before.chars().rev().take_while(|&letter| letter != '\n').count())
    }
}

/// All the texts of one question.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    /// Adds a text, less its byte-order mark.
    pub fn add(&mut self, name: &str, text: &str) -> Arc<Source> {
        let first = self.0.last().map_or(0, |last| last.first + last.text.len() as u32 + 1);
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
        Arc::clone(self.0.push_mut(Arc::new(Source { name: name.replace(char::is_control, "\u{fffd}"), text, first })))
    }

    /// The text that was added first.
    pub fn first(&self) -> &str {
        self.0.first().map_or("", |source| &source.text)
    }

    /// Their length together.
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|source| source.text.len()).sum()
    }

    /// The source that holds a span, and the span's bytes in it.
    pub fn find(&self, span: Span) -> (&Source, Range<usize>) {
        let source = &self.0[self.0.partition_point(|source| source.first <= span.start) - 1];
        (source, (span.start - source.first) as usize..(span.end - source.first) as usize)
    }

    /// The line of a span, and its text.
    pub fn quote(&self, span: Span) -> (usize, &str) {
        let (source, bytes) = self.find(span);
        (source.position(bytes.start).0, &source.text[bytes])
    }
}
