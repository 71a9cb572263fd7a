//! The lines of a text, with what most formats share: comments, and `# format:` to choose between readings.

use std::fmt::Display;

use crate::budget::Budget;
use crate::error::{Error, Result, UNDECODED, quoted};
use crate::number::{Decimal, are_digits};

/// The help for a line that may not have been meant as data.
pub(crate) const COMMENT_IT: &str = "a line that is no data can begin with # and a space";

#[derive(Clone, Copy)]
pub(crate) struct Line<'t> {
    /// From 1.
    pub(crate) number: usize,
    pub(crate) text: &'t str,
}

/// They end at LF, CRLF or CR, and early if the budget says so.
#[derive(Clone)]
pub(crate) struct Lines<'t> {
    rest: &'t str,
    number: usize,
    pub(crate) budget: &'t Budget<'t>,
}

impl<'t> Lines<'t> {
    pub(crate) fn new(text: &'t str, budget: &'t Budget) -> Self {
        Self { rest: text.strip_prefix('\u{feff}').unwrap_or(text), number: 0, budget }
    }

    /// Those that are neither blank nor comments, without any comment at their end.
    pub(crate) fn data(self) -> impl Iterator<Item = Line<'t>> + Clone {
        self.filter_map(Line::data)
    }

    /// The comments above the first other line, each without its mark.
    pub(crate) fn preamble(self) -> impl Iterator<Item = Line<'t>> {
        self.filter(|line| !line.is_blank()).map_while(|line| Some(Line { text: line.comment()?, ..line }))
    }

    /// The reading that a first comment such as `# format: matrix` has chosen. Other programs write such lines too, so
    /// one that names none of the choices is only a comment.
    pub(crate) fn chosen<T: Copy>(self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        self.preamble().find_map(|comment| {
            let (_, value) = comment.text.split_once(':').filter(|(said, _)| said.eq_ignore_ascii_case(key))?;
            let value = value.trim_matches(|letter: char| !letter.is_alphabetic());
            choices.iter().find(|(name, _)| value.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice)
        })
    }

    /// The next line, if it is just so many short numbers with single separators between, as nearly every line of a long
    /// file is. Those are read a word at a time.
    #[inline(always)]
    pub(crate) fn next_of_numbers(&mut self, separator: u8, numbers: &mut [i64]) -> Option<Line<'t>> {
        let (bytes, mut at, mut after) = (self.rest.as_bytes(), 0, separator);
        for number in numbers {
            (after == separator || (after, separator) == (b'\t', b' ')).then_some(())?;
            let (value, digits) = short_number(*bytes.get(at..)?.first_chunk()?)?;
            (*number, after, at) = (value, bytes[at + digits], at + digits + 1);
        }
        let next = at + usize::from(after == b'\r' && bytes.get(at) == Some(&b'\n'));
        (matches!(after, b'\n' | b'\r') && self.budget.pass(at).is_ok()).then_some(())?;
        let text = &self.rest[..at - 1];
        (self.rest, self.number) = (&self.rest[next..], self.number + 1);
        Some(Line { number: self.number, text })
    }
}

/// The number that some bytes begin with and its digits, if those are from one to seven.
#[inline]
fn short_number(bytes: [u8; 8]) -> Option<(i64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(bytes) ^ (u64::from(b'0') * EACH);
    let digits = ((word | ((word & (0x7f * EACH)) + 0x76 * EACH)) & (0x80 * EACH)).trailing_zeros() / 8;
    let word = (1..8).contains(&digits).then(|| word << (64 - 8 * digits))?;
    // Neighbours are joined: digits to twos, those to fours, and those to one.
    let word = (word.wrapping_mul(10) + (word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let word = (word.wrapping_mul(100) + (word >> 16)) & 0x0000_ffff_0000_ffff;
    Some((i64::from((word.wrapping_mul(10_000) + (word >> 32)) as u32), digits as usize))
}

impl<'t> Iterator for Lines<'t> {
    type Item = Line<'t>;

    #[inline]
    fn next(&mut self) -> Option<Line<'t>> {
        let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()).unwrap_or(self.rest.len());
        if self.rest.is_empty() || self.budget.pass(end + 1).is_err() {
            return None;
        }
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
        self.number += 1;
        Some(Line { number: self.number, text })
    }
}

/// Whether a text begins as `#N/A`, `#REF!` or `#NAME?` do, which a spreadsheet writes where it has no value.
pub(crate) fn is_spreadsheet_error(text: &str) -> bool {
    let Some(name) = text.strip_prefix('#') else { return false };
    let rest = name.trim_start_matches(char::is_uppercase);
    rest.len() < name.len() && rest.starts_with(['/', '!', '?'])
}

/// What follows `#`, `%` or `//` at the start of a text.
fn after_mark(text: &str) -> Option<&str> {
    text.strip_prefix(['#', '%']).or(text.strip_prefix("//")).filter(|_| !is_spreadsheet_error(text))
}

impl<'t> Line<'t> {
    pub(crate) fn is_blank(self) -> bool {
        self.text.trim_start().is_empty()
    }

    /// What it says, if it is a comment. One that begins with `;` has no other, since that would be a row of cells.
    pub(crate) fn comment(self) -> Option<&'t str> {
        let text = self.text.trim();
        let is_prose = |rest: &&str| rest.starts_with(' ') || !rest.trim_start_matches(';').contains(';');
        let after_semicolon = || text.strip_prefix(';').filter(|rest| is_prose(rest) && !rest.starts_with(";\""));
        after_mark(text).or_else(after_semicolon).map(|rest| rest.trim_start_matches(['#', '%']).trim_start())
    }

    /// The line without any comment at its end, unless it is blank or all comment.
    pub(crate) fn data(self) -> Option<Self> {
        (!self.is_blank() && self.comment().is_none()).then(|| self.without_comment())
    }

    /// A comment follows a space. Unless it follows a number its mark stands alone, so that `Gate #3` is a name.
    pub(crate) fn without_comment(self) -> Self {
        let unquoted = self.text.rfind('"').unwrap_or(0);
        let mut marks = memchr::memchr3_iter(b'#', b'%', b'/', &self.text.as_bytes()[unquoted..]);
        let is_comment = |&at: &usize| {
            let (before, mark) = self.text.split_at(unquoted + at);
            let is_after_number = || before.trim_end().rsplit([' ', '\t', ',', ';']).next().is_some_and(are_digits);
            before.ends_with(char::is_whitespace)
                && after_mark(mark).is_some_and(|rest| {
                    rest.chars().next().is_none_or(char::is_whitespace) || before.ends_with(' ') && is_after_number()
                })
        };
        Self { text: marks.find(is_comment).map_or(self.text, |at| &self.text[..unquoted + at]), ..self }
    }

    #[cold]
    pub(crate) fn refuse(self, problem: impl Display) -> Error {
        let error = Error::at(self.number, problem);
        if self.text.contains(UNDECODED) {
            return error.help(format!("{UNDECODED} stands for bytes that are not UTF-8; save the file as UTF-8"));
        }
        error
    }

    /// Refuses the whole line.
    pub(crate) fn expected(self, what: &str) -> Error {
        self.refuse(format!("expected {what}, found {}", quoted(self.text.trim())))
    }

    /// The value of one of its cells, by `value`, which is [`Decimal::exact`] or [`Decimal::typed`].
    pub(crate) fn number_by<'c>(
        self,
        cell: &'c str,
        value: impl Fn(&Decimal<'c>) -> Result<i64, &'static str>,
    ) -> Result<i64> {
        match Decimal::parse(cell) {
            Some(number) => value(&number).map_err(|problem| self.refuse(format!("{} {problem}", quoted(cell)))),
            None if cell.is_empty() => Err(self.refuse("expected a number, found an empty cell")),
            None => Err(self.refuse(format!("expected a whole number, found {}", quoted(cell)))),
        }
    }

    pub(crate) fn number(self, cell: &str) -> Result<i64> {
        self.number_by(cell, Decimal::typed)
    }

    /// A word that may have any letters. Two that differ only in bytes that are no text would pass for one.
    pub(crate) fn name(self, word: &str) -> Result<&str> {
        if word.contains(UNDECODED) {
            return Err(self.refuse(format!("{} has bytes that are not UTF-8", quoted(word))));
        }
        Ok(word)
    }

    /// The one or two numbers of a line that gives a size, as `4`, `3 4` or `3x4` do.
    pub(crate) fn size(self) -> Option<[usize; 2]> {
        let parts = self.text.split([' ', '\t', '\u{a0}', ',', ';', 'x', '×']).filter(|part| !part.is_empty());
        match Vec::from_iter(parts.take(3).map(|part| part.parse().ok()))[..] {
            [Some(side)] => Some([side; 2]),
            [Some(first), Some(second)] => Some([first, second]),
            _ => None,
        }
    }
}
