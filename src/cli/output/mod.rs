//! Everything that is printed: answers on standard output, the rest on standard error.

pub(crate) mod json;
pub(crate) mod progress;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{BufWriter, StdoutLock, Write};

use anstyle::{AnsiColor, Style};
use fewest_search::Reason;

pub(crate) type Out = BufWriter<StdoutLock<'static>>;

pub(crate) fn stdout() -> Out {
    BufWriter::with_capacity(1 << 16, std::io::stdout().lock())
}

/// A style if standard output takes colour, which follows the terminal and `NO_COLOR`; else none.
pub(crate) fn styled(style: Style) -> Style {
    let choice = anstream::AutoStream::choice(&std::io::stdout());
    if choice == anstream::ColorChoice::Never { Style::new() } else { style }
}

pub(crate) fn error(message: impl Display) {
    remark("error", AnsiColor::Red, message);
}

pub(crate) fn warning(message: impl Display) {
    remark("warning", AnsiColor::Yellow, message);
}

pub(crate) fn diagnostic(error: &fewest_rules::Error) {
    let _ = writeln!(anstream::stderr(), "{}", error.coloured());
}

fn remark(kind: &str, colour: AnsiColor, message: impl Display) {
    let style = colour.on_default().bold();
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", harmless(&message.to_string()));
}

/// Users' text with its control characters written out, so that it cannot steer a terminal or break a line.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |letter: char| if steers(letter) { letter.escape_default().to_string() } else { letter.into() };
    text.chars().map(shown).collect::<String>().into()
}

pub(crate) fn stopped_by(reason: Reason) -> &'static str {
    match reason {
        Reason::Timeout => "stopped at the time limit (--timeout)",
        Reason::Memory => "stopped at the memory limit (--max-memory)",
        Reason::MaxCost => "stopped at the cost limit (--max-cost)",
        _ => "interrupted",
    }
}

/// `1 move`, `2 moves`.
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `1,000,000`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// `1.5 GiB`.
pub(crate) fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10) as usize {
        0 => counted(bytes, "byte"),
        power => format!("{:.1} {}iB", bytes as f64 / (1u64 << (10 * power)) as f64, &" KMGTPE"[power..=power]),
    }
}
