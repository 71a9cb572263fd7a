//! Reports as text, for people, and as JSON.

pub(crate) mod answer;
pub(crate) mod brief;
mod check;
pub(crate) mod columns;
pub(crate) mod exploration;
pub(crate) mod replay;
pub(crate) mod state;
pub(crate) mod stream;
mod style;
mod table;

use std::io::{self, Write};

use serde::Serialize;

pub use style::Style;

use crate::report::{Answer, Check, Exploration, Replay, Table, Validation};

mod sealed {
    /// Keeps [`super::View`] free to grow.
    pub trait Sealed {}
}

/// The ways in which a report can be written. Both write in small pieces, so give them a buffered writer.
pub trait View: Serialize + sealed::Sealed {
    /// Writes it for people. Users' text in it cannot steer a terminal.
    fn write_text(&self, out: impl Write, style: Style) -> io::Result<()>;

    /// Writes it as one line of JSON.
    fn write_json(&self, out: impl Write) -> io::Result<()>;
}

macro_rules! views {
    ($($report:ty => $text:path, $json:path);*) => {
        $(impl sealed::Sealed for $report {}

        impl View for $report {
            fn write_text(&self, mut out: impl Write, style: Style) -> io::Result<()> {
                $text(self, &mut out, style)
            }

            fn write_json(&self, out: impl Write) -> io::Result<()> {
                $json(self, out)
            }
        })*
    };
}

views!(
    Answer => stream::unlimited, stream::unlimited_json;
    Table => stream::unlimited, stream::unlimited_json;
    Exploration => exploration::write, json_line;
    Check => check::write, json_line;
    Replay => replay::write, json_line;
    Validation => replay::write_validation, json_line
);

pub(crate) fn json_line(value: &(impl Serialize + ?Sized), mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)
}
