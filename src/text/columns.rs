//! Moves and states side by side.

use std::io::{self, Write};

use super::style::Style;
use crate::words::printable;

/// The two columns of a solution: each move, and the state after it.
pub(crate) struct Columns {
    width: usize,
    style: anstyle::Style,
}

impl Columns {
    /// Moves wider than this push their own state to the right, and no other.
    const WIDEST: usize = 40;

    pub(crate) fn fitting(moves: impl Iterator<Item = impl AsRef<str>>, style: Style) -> Self {
        let widths = moves.map(|label| unicode_width::UnicodeWidthStr::width(label.as_ref()));
        Self { width: widths.max().unwrap_or(0).min(Self::WIDEST), style: style.accent() }
    }

    /// A move beside the first line of a state.
    pub(super) fn rows(&self, out: &mut dyn Write, label: &str, state: &[String]) -> io::Result<()> {
        self.row(out, label, state.first().map_or("", String::as_str))?;
        state.iter().skip(1).try_for_each(|line| self.row(out, "", line))
    }

    /// One line. The start, and the further lines of a state, have no move.
    pub(crate) fn row(&self, out: &mut dyn Write, label: &str, state: &str) -> io::Result<()> {
        let (style, label, state) = (self.style, printable(label), printable(state));
        if state.is_empty() {
            return writeln!(out, "  {style}{label}{style:#}");
        }
        let padding = self.width.saturating_sub(unicode_width::UnicodeWidthStr::width(&*label));
        writeln!(out, "  {style}{label}{style:#}{:padding$}  {state}", "")
    }
}
