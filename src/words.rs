//! Numbers and users' text, as they stand in a sentence.

use std::borrow::Cow;
use std::fmt::Display;

/// Users' text with its control characters written out, so that it cannot steer a terminal or break a line.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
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

/// `38 moves`, or where moves have costs, `cost 38`.
pub(crate) fn amount(cost: u64, weighted: bool) -> String {
    if weighted { format!("cost {cost}") } else { counted(cost, "move") }
}
