//! One line of a file of numbers: what kind it is, and the whole numbers on it.

use super::message::bad_line;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::value::{Narrow, letter};

/// So many digits cannot overflow.
const SAFE_DIGITS: usize = 18;

#[derive(Clone, Copy)]
pub(super) struct Line<'t, T> {
    /// From 1.
    pub(super) number: usize,
    pub(super) letters: &'t [T],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Blank, or a comment.
    Nothing,
    /// Without a number that stands on its own.
    Words,
    Numbers,
}

pub(super) fn lines<T: Narrow>(mut rest: &[T]) -> impl Iterator<Item = Line<'_, T>> {
    (1..).map_while(move |number| {
        let end = (!rest.is_empty()).then(|| T::position(rest, T::cut('\n' as i64)).unwrap_or(rest.len()))?;
        let letters = rest.split_off(..rest.len().min(end + 1))?;
        Some(Line { number, letters: &letters[..end] })
    })
}

impl<T: Narrow> Line<'_, T> {
    /// Past either end there are spaces.
    #[inline]
    fn at(self, place: usize) -> char {
        self.letters.get(place).map_or(' ', |code| letter(code.wide()))
    }

    #[inline]
    fn before(self, place: usize) -> char {
        self.at(place.wrapping_sub(1))
    }

    fn first_where(self, holds: impl Fn(usize) -> bool) -> Option<usize> {
        (0..self.letters.len()).find(|&place| holds(place))
    }

    fn begins_comment(self, place: usize) -> bool {
        matches!((self.at(place), self.at(place + 1)), ('#' | '%', _) | ('/', '/'))
    }

    /// Whether a number begins here that is no part of a name, as the 1 of `node1` is.
    #[inline]
    fn begins_number(self, place: usize) -> bool {
        self.at(place).is_ascii_digit() && !self.before(place).is_alphanumeric() && self.before(place) != '_'
    }

    /// Whether it begins with this letter as a word of its own, as the lines of DIMACS do.
    pub(super) fn has_tag(self, tag: char) -> bool {
        self.at(0) == tag && self.at(1).is_whitespace()
    }

    pub(super) fn is_dimacs_header(self) -> bool {
        self.has_tag('p') && self.at(2).is_alphabetic()
    }

    pub(super) fn has_words(self) -> bool {
        let first = self.first_where(|place| self.at(place).is_alphabetic() || self.begins_comment(place));
        first.is_some_and(|place| !self.begins_comment(place))
    }

    #[inline]
    pub(super) fn kind(self) -> Kind {
        if self.at(0).is_ascii_digit() {
            return Kind::Numbers;
        }
        let before_comment = |holds: &dyn Fn(usize) -> bool| {
            let first = self.first_where(|place| holds(place) || self.begins_comment(place));
            first.is_some_and(|place| !self.begins_comment(place))
        };
        if self.at(0) == ';' || !before_comment(&|place| self.at(place).is_alphanumeric()) {
            Kind::Nothing
        } else if before_comment(&|place| self.begins_number(place)) {
            Kind::Numbers
        } else {
            Kind::Words
        }
    }

    /// As much of it as a message has room for.
    pub(super) fn quote(self) -> String {
        self.quote_from(0, |_| true)
    }

    fn quote_from(self, start: usize, goes_on: impl Fn(char) -> bool) -> String {
        let letters = (start..self.letters.len()).map(|place| self.at(place));
        brief(String::from_iter(letters.take_while(|&letter| goes_on(letter)).take(400)).trim_end())
    }

    /// The first number from `place` on, and where it ends. Those within names, as in `v0 v1 7`, count if `in_names`.
    #[inline]
    pub(super) fn next_number(self, mut place: usize, in_names: bool) -> Result<Option<(i64, usize)>> {
        while !self.at(place).is_ascii_digit() || !in_names && !self.begins_number(place) {
            if place >= self.letters.len() || self.at(place) != ' ' && self.begins_comment(place) {
                return Ok(None);
            }
            place += 1;
        }
        let digit_at =
            |place: usize| Some(self.letters.get(place)?.wide() - '0' as i64).filter(|digit| (0..10).contains(digit));
        let (mut number, mut end) = (0i64, place);
        while let Some(digit) = digit_at(end) {
            (number, end) = (number.wrapping_mul(10).wrapping_add(digit), end + 1);
        }
        let separates = |letter| matches!(letter, ' ' | '\t' | ',');
        let is_plain = end - place <= SAFE_DIGITS && separates(self.before(place)) && separates(self.at(end));
        if is_plain { Ok(Some((number, end))) } else { self.odd_number(place, end).map(Some) }
    }

    /// The same for digits that are many, or have something other than a separator beside them.
    #[inline(never)]
    fn odd_number(self, start: usize, digits_end: usize) -> Result<(i64, usize)> {
        let (before, earlier) = (self.before(start), self.before(start.saturating_sub(1)));
        let sign = if matches!(before, '-' | '−' | '–') && !earlier.is_ascii_digit() { -1 } else { 1 };
        let append =
            |number: i64, place| number.checked_mul(10)?.checked_add(sign * (self.at(place) as i64 - '0' as i64));
        let (number, mut end) = ((start..digits_end).try_fold(0, append), digits_end);
        if self.at(end) == '.' && self.at(end + 1).is_ascii_digit() {
            end = (end + 1..).find(|&place| self.at(place) != '0').unwrap_or(end);
        }
        let has_exponent = matches!((self.at(end), self.at(end + 1)), ('e' | 'E', '0'..='9' | '+' | '-'));
        let is_fraction = self.at(end).is_ascii_digit() || before == '.' && earlier != '.' && !earlier.is_alphabetic();
        match number {
            _ if is_fraction || has_exponent => Err(self.refuse(start, "is not written as a whole number")),
            None => Err(self.refuse(start, "does not fit in 64 bits")),
            Some(1..1000) if end - digits_end == ".000".len() => {
                Err(self.refuse(start, "may mean thousands; leave out the point"))
            }
            Some(number) => Ok((number, end)),
        }
    }

    /// Whether the number that ends here may be the last three digits of a larger one, as in `1,000`.
    pub(super) fn may_end_thousands(self, end: usize) -> bool {
        let is_digit = |back: usize| self.at(end - back).is_ascii_digit();
        end >= 5 && self.at(end - 3) == '0' && is_digit(2) && self.begins_number(end - 3) && is_digit(5)
    }

    fn refuse(self, start: usize, problem: &str) -> Error {
        let start = start - usize::from(self.before(start) == '.');
        let written = self.quote_from(start, |letter| letter.is_ascii_digit() || ".eE+-".contains(letter));
        bad_line(self.number, format!("{written} {problem}"))
    }
}
