//! The letters that a relabelling may use.

use std::fmt;

use fewest_search::Limits;

use super::{Error, Letter, STRETCH};

/// A set of letters. It is displayed in the form that [`Alphabet::parse`] reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    /// Ascending, each once.
    letters: Vec<char>,
}

impl Alphabet {
    /// Reads letters and ranges, as in `a-z0-9`. A `-` that stands first or last is a letter.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let written: Vec<char> = text.chars().collect();
        let mut rest = written.as_slice();
        let mut ranges = Vec::new();
        loop {
            rest = match *rest {
                [first, '-', last, ..] if first > last => return Err(Error::BackwardRange(first, last)),
                [first, '-', last, ..] => {
                    ranges.push((first, last));
                    &rest[3..]
                }
                [letter, ..] => {
                    ranges.push((letter, letter));
                    &rest[1..]
                }
                [] => break,
            };
        }
        // Overlapping ranges are walked once, however often they are written.
        ranges.sort_unstable();
        let mut letters: Vec<char> = Vec::new();
        for (first, last) in ranges {
            let held = letters.last().copied();
            letters.extend((held.map_or(first, |held| held.max(first))..=last).filter(|&letter| Some(letter) != held));
        }
        Ok(Self { letters })
    }

    /// The first of `1-6`, `0-9`, `a-z` and `A-Z` that holds every letter of both texts, else the letters that occur.
    pub fn infer(from: &str, to: &str) -> Self {
        let mut occurs = Vec::new();
        for letter in from.chars().chain(to.chars()) {
            if letter as usize >= occurs.len() {
                occurs.resize(letter as usize + 1, false);
            }
            occurs[letter as usize] = true;
        }
        let letters: Vec<char> = ('\0'..=char::MAX)
            .take_while(|&letter| (letter as usize) < occurs.len())
            .filter(|&letter| occurs[letter as usize])
            .collect();
        let usual = ['1'..='6', '0'..='9', 'a'..='z', 'A'..='Z']
            .into_iter()
            .find(|range| letters.iter().all(|letter| range.contains(letter)));
        Self { letters: usual.map_or(letters, Iterator::collect) }
    }

    /// The letters, ascending.
    pub fn letters(&self) -> &[char] {
        &self.letters
    }

    pub(super) fn encode(&self, text: &str, in_target: bool, limits: &Limits) -> Result<Vec<Letter>, Error> {
        let mut places = vec![None; self.letters.last().map_or(0, |&last| last as usize + 1)];
        for (place, &letter) in (0..).zip(&self.letters) {
            places[letter as usize] = Some(place);
        }
        let mut encoded = Vec::with_capacity(text.chars().count());
        for (position, letter) in text.chars().enumerate() {
            if position % STRETCH == 0 {
                limits.check().map_err(Error::Stopped)?;
            }
            let place = places.get(letter as usize).copied().flatten();
            encoded.push(place.ok_or(Error::Outside { letter, position, in_target })?);
        }
        Ok(encoded)
    }
}

impl fmt::Display for Alphabet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others: Vec<char> = self.letters.iter().copied().filter(|&letter| letter != '-').collect();
        for run in others.chunk_by(|&a, &b| a as u32 + 1 == b as u32) {
            match run {
                [first, _, _, .., last] => write!(out, "{first}-{last}")?,
                _ => run.iter().try_for_each(|letter| write!(out, "{letter}"))?,
            }
        }
        if others.len() < self.letters.len() { out.write_str("-") } else { Ok(()) }
    }
}
