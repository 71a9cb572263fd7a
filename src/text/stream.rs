//! Reports whose long part is made as it is written, so that limits still act then.

use std::io::{self, Write};

use fewest_search::{Limits, Reason};
use serde::Serialize;

use super::style::Style;
use crate::Error;

/// What happened on the way.
#[derive(Default)]
pub(crate) struct Trouble {
    /// The limit that cut the list short.
    pub(crate) stop: Option<Reason>,
    /// The first fault in `show` or `spell`. What is written stands without it.
    pub(crate) fault: Option<Error>,
}

impl Trouble {
    pub(crate) fn note(&mut self, error: Option<Error>) {
        match error {
            Some(Error::Stopped(reason)) => self.stop = Some(reason),
            fault => self.fault = self.fault.take().or(fault),
        }
    }

    /// Shows `write` each item with its number from 1, until a limit acts. It returns the item's fault.
    pub(crate) fn each<T>(
        &mut self,
        items: impl Iterator<Item = Result<T, Error>>,
        mut write: impl FnMut(u64, T) -> io::Result<Option<Error>>,
    ) -> io::Result<()> {
        for (number, item) in (1..).zip(items) {
            self.note(item.map_or_else(|error| Ok(Some(error)), |item| write(number, item))?);
        }
        Ok(())
    }

    /// Opens an object with the list `key`. Only after the list is it known whether the rest says "stopped".
    pub(super) fn open_json<T: Serialize>(
        &mut self,
        key: &str,
        items: impl Iterator<Item = Result<T, Error>>,
        fault: fn(T) -> Option<Error>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        write!(out, "{{\"{key}\":[")?;
        self.each(items, |number, item| {
            out.write_all(if number == 1 { b"" } else { b"," })?;
            Ok(serde_json::to_writer(&mut *out, &item).map(|()| fault(item))?)
        })?;
        out.write_all(b"],")
    }
}

/// Goes on with an object that is open: the opening brace of what is written to it is left out.
pub(super) struct Continued<'w>(pub(super) &'w mut dyn Write, pub(super) bool);

impl Write for Continued<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !bytes.is_empty() && std::mem::take(&mut self.1) { Ok(1) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) trait Stream {
    fn stream_text(&self, out: &mut dyn Write, style: Style, limits: &Limits) -> io::Result<Trouble>;

    /// The fields of `case`, if it has any, are written too.
    fn stream_json(&self, out: &mut dyn Write, case: impl Serialize, limits: &Limits) -> io::Result<Trouble>;
}

/// A report, after the fields that say which of several cases it answers.
#[derive(Serialize)]
pub(crate) struct InCase<C, R> {
    #[serde(flatten)]
    pub(crate) case: C,
    #[serde(flatten)]
    pub(crate) report: R,
}

pub(super) fn unlimited_json(report: &impl Stream, mut out: impl Write) -> io::Result<()> {
    report.stream_json(&mut out, (), &Limits::default()).map(drop)
}

pub(super) fn unlimited(report: &impl Stream, out: &mut dyn Write, style: Style) -> io::Result<()> {
    report.stream_text(out, style, &Limits::default()).map(drop)
}
