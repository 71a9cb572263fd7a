//! Rainy Day: turn one text into another by editing single letters and by replacing every copy of a letter.
//!
//! Edits can wait until the end, so a solution is a letter map made of replacements, then edits. The best map is
//! found in polynomial time. Time and memory are linear in the length and in the alphabet, plus one matching on at
//! most as many vertices as there are letters. `tests/relabel.rs` holds it to two exhaustive searches.

mod alphabet;
mod best_map;
mod gains;
mod letter_map;
mod matching;

use std::borrow::Cow;

use fewest_search::{Limits, Reason};

pub use alphabet::Alphabet;
use gains::Gains;
use letter_map::LetterMap;

/// A letter, as its place in the alphabet.
type Letter = u32;

/// Work between two looks at the limits.
const STRETCH: usize = 1 << 16;

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Writes the letter at this position, counted from 0.
    Edit(usize, char),
    /// Turns every copy of the first letter into the second.
    Replace(char, char),
}

impl Move {
    /// Makes the move. An edit beyond the end of the text changes nothing.
    pub fn apply(self, text: &mut [char]) {
        match self {
            Self::Edit(position, letter) => text.iter_mut().skip(position).take(1).for_each(|old| *old = letter),
            Self::Replace(old, new) => text.iter_mut().filter(|letter| **letter == old).for_each(|old| *old = new),
        }
    }
}

impl std::fmt::Display for Move {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Edit(position, letter) => write!(out, "edit({position}, {letter:?})"),
            Self::Replace(old, new) => write!(out, "replace({old:?}, {new:?})"),
        }
    }
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No move changes a text's length. Holds the lengths of the source and the target.
    #[error("the texts must be equally long, but the first has {0} letters and the second {1}")]
    UnequalLengths(usize, usize),
    /// A text holds a letter that the alphabet lacks.
    #[error("{letter:?} at place {} of the {} text is not in the alphabet", .position + 1, if *.in_target { "second" } else { "first" })]
    #[non_exhaustive]
    Outside {
        /// The letter.
        letter: char,
        /// Its position, counted from 0.
        position: usize,
        /// Whether it is in the target rather than in the source.
        in_target: bool,
    },
    /// A range such as `z-a`.
    #[error("the range {0:?}-{1:?} runs backward; write the smaller letter first, or put a plain `-` first or last")]
    BackwardRange(char, char),
    /// A limit acted first.
    #[error("stopped by a limit")]
    Stopped(Reason),
}

/// A shortest way from one text to another.
#[derive(Clone, Debug)]
pub struct Relabelling<'a> {
    alphabet: Cow<'a, Alphabet>,
    source: Vec<Letter>,
    target: Vec<Letter>,
    map: LetterMap,
    cost: u64,
}

impl Relabelling<'_> {
    /// The same answer with an alphabet of its own.
    pub fn into_owned(self) -> Relabelling<'static> {
        let Self { alphabet, source, target, map, cost } = self;
        Relabelling { alphabet: Cow::Owned(alphabet.into_owned()), source, target, map, cost }
    }

    /// The fewest moves.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The moves, made as they are asked for: first the replacements, then the edits.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        let letter = |index: Letter| self.alphabet.letters()[index as usize];
        let replacements = self.map.replacements().into_iter().map(move |(a, b)| Move::Replace(letter(a), letter(b)));
        let edits = (self.source.iter().zip(&self.target).enumerate())
            .filter(|&(_, (&from, &to))| self.map.image(from) != to)
            .map(move |(position, (_, &to))| Move::Edit(position, letter(to)));
        replacements.chain(edits)
    }
}

/// Every move that changes `text`: the replacements, then the edits.
pub fn moves(text: &[char], alphabet: &Alphabet) -> impl Iterator<Item = Move> {
    let others = |old: char| alphabet.letters().iter().copied().filter(move |&new| new != old);
    let present = alphabet.letters().iter().filter(|letter| text.contains(letter));
    let replacements = present.flat_map(move |&old| others(old).map(move |new| Move::Replace(old, new)));
    let edits =
        text.iter().enumerate().flat_map(move |(place, &old)| others(old).map(move |new| Move::Edit(place, new)));
    replacements.chain(edits)
}

/// Finds the fewest moves that turn `from` into `to` without leaving `alphabet`.
///
/// ```
/// use fewest_puzzles::relabel::{self, Alphabet};
///
/// // A spare letter lets the two others change places in three moves.
/// let alphabet = Alphabet::parse("a-c")?;
/// let answer = relabel::solve("abababab", "babababa", &alphabet, &Default::default())?;
/// assert_eq!(answer.cost(), 3);
/// assert_eq!(answer.moves().count(), 3);
/// # Ok::<(), relabel::Error>(())
/// ```
pub fn solve<'a>(from: &str, to: &str, alphabet: &'a Alphabet, limits: &Limits) -> Result<Relabelling<'a>, Error> {
    let (length, target_length) = (from.chars().count(), to.chars().count());
    if length != target_length {
        return Err(Error::UnequalLengths(length, target_length));
    }
    let letters = alphabet.letters().len();
    if 2 * length as u64 * size_of::<Letter>() as u64 + Gains::most_bytes(length, letters) > limits.memory() {
        return Err(Error::Stopped(Reason::Memory));
    }
    let source = alphabet.encode(from, false, limits)?;
    let target = alphabet.encode(to, true, limits)?;
    let (map, cost) = best(&source, &target, letters, limits).map_err(Error::Stopped)?;
    Ok(Relabelling { alphabet: Cow::Borrowed(alphabet), source, target, map, cost })
}

/// The fewest moves between two equally long texts of the digits 1 to 6.
pub(crate) fn contest_cost(from: &[u8], to: &[u8], limits: &Limits) -> Result<u64, Reason> {
    best_map::cost(&Gains::from_table([from, to], |digit| usize::from(digit - b'1'), 6, limits)?, limits)
}

fn best(source: &[Letter], target: &[Letter], letters: usize, limits: &Limits) -> Result<(LetterMap, u64), Reason> {
    let gains = Gains::count(source, target, letters, limits)?;
    let map = best_map::find(&gains, limits)?;
    let cost = gains.cost(&map);
    Ok((map, cost))
}
