//! What differs between the readers of a text.

use std::io::{self, Write};

use anstyle::AnsiColor;
use fewest_search::Reason;

/// How text is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub(crate) has_colour: bool,
    /// Whether its reader has used the command, and so is helped by the names of flags.
    pub(crate) names_flags: bool,
}

impl Style {
    /// Nothing but text.
    pub const PLAIN: Self = Self { has_colour: false, names_flags: false };

    /// With a terminal's colours.
    pub const COLOURED: Self = Self { has_colour: true, names_flags: false };

    fn only_in_colour(self, style: anstyle::Style) -> anstyle::Style {
        if self.has_colour { style } else { anstyle::Style::new() }
    }

    pub(super) fn accent(self) -> anstyle::Style {
        self.only_in_colour(AnsiColor::Cyan.on_default())
    }

    pub(crate) fn headline(self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        let bold = self.only_in_colour(anstyle::Style::new().bold());
        writeln!(out, "{bold}{text}{bold:#}")
    }

    pub(super) fn footnote(self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        let dim = self.only_in_colour(anstyle::Style::new().dimmed());
        writeln!(out, "{dim}{}{dim:#}", crate::words::printable(text))
    }

    pub(crate) fn stopped_by(self, reason: Reason) -> String {
        let flags = [
            (Reason::Timeout, "--timeout"),
            (Reason::Memory, "--max-memory"),
            (Reason::MaxCost, "--max-cost"),
            (Reason::Disk, "--max-disk"),
        ];
        let flag = flags.into_iter().find(|flag| self.names_flags && flag.0 == reason);
        flag.map_or_else(|| reason.to_string(), |(_, flag)| format!("{reason} ({flag})"))
    }
}
