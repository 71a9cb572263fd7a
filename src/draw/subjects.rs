//! How each command's states and moves look in a picture.

use fewest_puzzles::factors;
use fewest_puzzles::relabel::{self, Alphabet};
use fewest_rules::{Literal, Model, Move, Solver, State};

use super::gather::{MOST_MOVES, Subject, of_route};
use super::{Block, Picture};
use crate::cli::exit::Failure;
use crate::cli::output::counted;
use crate::text::state;

pub(crate) struct Numbers {
    pub(crate) from: u64,
    pub(crate) to: u64,
}

impl Subject for Numbers {
    type State = u64;
    type Move = u64;

    fn starts(&self) -> Result<Vec<u64>, Failure> {
        Ok(vec![self.from])
    }

    fn moves(&self, &number: &u64) -> Result<impl Iterator<Item = (u64, u64)>, Failure> {
        Ok(factors::moves(number)
            .filter(move |&prime| prime <= self.to.saturating_sub(number))
            .map(move |prime| (prime, number + prime)))
    }

    fn is_goal(&self, &number: &u64) -> bool {
        number == self.to
    }

    fn caption(&self, number: &u64) -> Vec<Block> {
        vec![Block::Line(number.to_string())]
    }

    fn label(&self, prime: &u64) -> String {
        format!("+{prime}")
    }
}

pub(crate) struct Texts<'a> {
    pub(crate) from: &'a str,
    pub(crate) to: &'a str,
    pub(crate) alphabet: &'a Alphabet,
}

impl Texts<'_> {
    /// A picture holds each text many times over, and can show only the head of one.
    const MOST_LETTERS: usize = 200;
    const LARGEST_ALPHABET: usize = 100;

    /// The moves that change a text.
    pub(crate) fn possible(&self, text: &[char]) -> impl Iterator<Item = relabel::Move> {
        let others = |old: char| self.alphabet.letters().iter().copied().filter(move |&new| new != old);
        let present = self.alphabet.letters().iter().filter(|letter| text.contains(letter));
        let replacements = present.flat_map(move |&old| others(old).map(move |new| relabel::Move::Replace(old, new)));
        replacements.chain(
            text.iter()
                .enumerate()
                .flat_map(move |(place, &old)| others(old).map(move |new| relabel::Move::Edit(place, new))),
        )
    }

    pub(crate) fn picture(&self, moves: impl Iterator<Item = relabel::Move>, cost: u64) -> Result<Picture, Failure> {
        let start: Vec<char> = self.from.chars().take(Self::MOST_LETTERS + 1).collect();
        if start.len() > Self::MOST_LETTERS || self.alphabet.letters().len() > Self::LARGEST_ALPHABET {
            let (length, letters) = (Self::MOST_LETTERS, Self::LARGEST_ALPHABET);
            return Err(Failure::Bad(format!(
                "--draw takes texts of at most {length} letters, and alphabets of at most {letters}"
            )));
        }
        let mut text = start.clone();
        let step = |by: relabel::Move| {
            by.apply(&mut text);
            (by, text.clone())
        };
        of_route(self, counted(cost, "move"), (&start, &Vec::from_iter(moves.take(MOST_MOVES).map(step))), cost, None)
    }
}

impl Subject for Texts<'_> {
    type State = Vec<char>;
    type Move = relabel::Move;

    fn starts(&self) -> Result<Vec<Vec<char>>, Failure> {
        Ok(vec![self.from.chars().collect()])
    }

    fn moves(&self, text: &Vec<char>) -> Result<impl Iterator<Item = (relabel::Move, Vec<char>)>, Failure> {
        Ok(self.possible(text).map(|by| {
            let mut next = text.clone();
            by.apply(&mut next);
            (by, next)
        }))
    }

    fn is_goal(&self, text: &Vec<char>) -> bool {
        text.iter().copied().eq(self.to.chars())
    }

    fn caption(&self, text: &Vec<char>) -> Vec<Block> {
        vec![Block::Line(text.iter().collect())]
    }

    fn label(&self, by: &relabel::Move) -> String {
        by.to_string()
    }
}

pub(crate) struct Rules<'a> {
    pub(crate) model: &'a Model,
    pub(crate) solver: &'a Solver<'a>,
}

impl Subject for Rules<'_> {
    type State = State;
    type Move = Move;

    fn starts(&self) -> Result<Vec<State>, Failure> {
        Ok(self.solver.starts()?)
    }

    fn moves(&self, state: &State) -> Result<impl Iterator<Item = (Move, State)>, Failure> {
        Ok(self.solver.moves(state)?.into_iter().map(|(by, to, _)| (by, to)))
    }

    fn is_goal(&self, state: &State) -> bool {
        self.solver.is_goal(state).unwrap_or(false)
    }

    fn caption(&self, shown: &State) -> Vec<Block> {
        const MOST_VARIABLES: usize = 8;
        let values = self.model.values(shown);
        let blocks = |(name, value): &(&str, Literal)| match (state::grid(value), values.len()) {
            (Some(grid), 1) => vec![Block::Grid(grid)],
            (Some(grid), _) => vec![Block::Line(format!("{name} =")), Block::Grid(grid)],
            (None, 1) => vec![Block::Line(value.to_string())],
            (None, _) => vec![Block::Line(format!("{name} = {value}"))],
        };
        let more = (values.len() > MOST_VARIABLES).then(|| Block::Line("…".into()));
        values.iter().take(MOST_VARIABLES).flat_map(blocks).chain(more).collect()
    }

    fn label(&self, by: &Move) -> String {
        by.to_string()
    }
}
