//! Solves any group puzzle, at great length, by a chain of stabilisers whose members have short words (Minkwitz 1998).
//!
//! For each point, and each that it may get its contents from while those before it stay, the table has a word that
//! does so. Products of its words are sifted through it: one takes the place of a longer, and what is left goes on
//! down.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::Lease;

use super::puzzle::GroupPuzzle;
use crate::anytime::method::{Attempt, Brief, Method, Role, Scene};
use crate::groups::permutation::{identity, inverse, product};
use crate::heuristics::Work;

/// Words may be so long at first. While the table cannot solve the puzzle, that grows by a quarter after each round of
/// as many products as it has words, and so many more.
const FIRST_LENGTH: usize = 12;
const ROUND: usize = 200;

/// So many first moves are tried, each of which makes the rest another word.
const OPENINGS: usize = 64;

/// What making the states of a solution and playing it takes, for each of its moves and each move of the puzzle.
const PLAYING_WORK: Work = 300;

/// A permutation, and the letters that make it. Those from the number of moves up undo a move.
#[derive(Clone)]
struct Word {
    order: Vec<u8>,
    letters: Vec<u16>,
}

pub(in crate::anytime) struct ShortWords<'t> {
    puzzle: Arc<GroupPuzzle<'t>>,
    /// For each letter, its inverse, and a move and how often to make it.
    letters: Vec<(u16, u16, usize)>,
    /// By a point and where its contents come from: a word, and its inverse.
    table: Vec<Option<[Word; 2]>>,
    /// The places of the table that have a word.
    filled: Vec<usize>,
    longest: usize,
    work: Work,
    lease: Option<Lease>,
}

impl<'t> ShortWords<'t> {
    pub(in crate::anytime) fn new(puzzle: Arc<GroupPuzzle<'t>>) -> Self {
        let (letters, table, filled, work, lease) = Default::default();
        Self { puzzle, letters, table, filled, longest: FIRST_LENGTH, work, lease }
    }

    /// A move that no other undoes is undone by making it again, as often as it takes.
    fn spell(&mut self) {
        let (moves, points) = (&self.puzzle.moves, self.puzzle.points());
        let places = foldhash::HashMap::from_iter(moves.iter().zip(0..));
        let (mut undoing, nothing) = (Vec::new(), identity(points));
        for (order, by) in moves.iter().zip(0..) {
            let back = places.get(&inverse(order)).copied().unwrap_or_else(|| {
                let powers =
                    std::iter::successors(Some(order.clone()), |power| Some(product(self.puzzle.cpu, power, order)));
                undoing.push((by, by, powers.take(1 << 12).take_while(|power| *power != nothing).count()));
                (moves.len() + undoing.len() - 1) as u16
            });
            self.letters.push((back, by, 1));
        }
        self.letters.extend(undoing);
        self.table.resize(points * points, None);
    }

    fn join(&mut self, a: &Word, b: &Word) -> Word {
        let undoes = |(a, b): &(&u16, &u16)| self.letters[usize::from(**a)].0 == **b;
        let cancelled = a.letters.iter().rev().zip(&b.letters).take_while(undoes).count();
        let letters = [&a.letters[..a.letters.len() - cancelled], &b.letters[cancelled..]].concat();
        self.work += 3 * self.puzzle.product_work() + letters.len() as Work / 4;
        Word { order: product(self.puzzle.cpu, &a.order, &b.order), letters }
    }

    fn inverse(&self, word: &Word) -> Word {
        let letters = word.letters.iter().rev().map(|&letter| self.letters[usize::from(letter)].0).collect();
        Word { order: inverse(&word.order), letters }
    }

    fn random(&self, random: &mut fastrand::Rng) -> Word {
        let place = random.u32(..(self.filled.len() + self.filled.len() / 4 + 1) as u32) as usize;
        if let Some([word, _]) = self.filled.get(place).and_then(|&place| self.table[place].as_ref()) {
            return word.clone();
        }
        let by = random.u16(..self.puzzle.moves.len() as u16);
        Word { order: self.puzzle.moves[usize::from(by)].clone(), letters: vec![by] }
    }

    /// Puts a word in its place unless that has one as short, and returns the one that it has not kept.
    fn offer(&mut self, word: Word, point: usize) -> Option<Word> {
        let place = point * word.order.len() + usize::from(word.order[point]);
        if self.table[place].as_ref().is_some_and(|[known, _]| known.letters.len() <= word.letters.len()) {
            return Some(word);
        }
        self.filled.extend(self.table[place].is_none().then_some(place));
        let back = self.inverse(&word);
        let replaced = self.table[place].replace([word, back.clone()]);
        self.offer(back, point);
        replaced.map(|[word, _]| word)
    }

    fn sift(&mut self, mut word: Word) {
        while let Some(point) = first_moved(&word.order).filter(|_| word.letters.len() <= self.longest) {
            let Some(longer) = self.offer(word, point) else { return };
            let [_, back] = self.table[point * longer.order.len() + usize::from(longer.order[point])]
                .clone()
                .expect("it is filled");
            word = self.join(&back, &longer);
        }
    }

    /// The moves that solve the puzzle after an opening, if the table has them all.
    fn solve(&mut self, mut word: Word) -> Option<Vec<u16>> {
        let mut left = inverse(&product(self.puzzle.cpu, &self.puzzle.start, &word.order));
        while let Some(point) = first_moved(&left) {
            let [next, back] = self.table[point * left.len() + usize::from(left[point])].clone()?;
            (word, left) = (self.join(&word, &next), product(self.puzzle.cpu, &back.order, &left));
        }
        let moves = word.letters.iter().map(|&letter| self.letters[usize::from(letter)]);
        let length = moves.clone().map(|letter| letter.2 as u64).sum::<u64>();
        (length < 1 << 22).then(|| moves.flat_map(|(_, by, times)| std::iter::repeat_n(by, times)).collect())
    }
}

fn first_moved(order: &[u8]) -> Option<usize> {
    order.iter().enumerate().position(|(to, &from)| usize::from(from) != to)
}

impl<'t> Method<'t> for ShortWords<'t> {
    fn role(&self) -> Role {
        Role::Rough
    }

    fn doubt(&self) -> Work {
        2
    }

    fn attempt(&mut self, _: &mut Scene<'t>, brief: Brief, attempt: &mut Attempt<'t>) -> Result<(), Reason> {
        let (mut random, points) = (fastrand::Rng::with_seed(brief.seed), self.puzzle.points());
        self.work = 0;
        while self.work < brief.work {
            let words = 2 * (self.filled.len() + ROUND).min(points * points / 2) * 2 * (points + 2 * self.longest + 32);
            let lease = self.lease.get_or_insert_with(|| brief.pool.budget.lease());
            lease.resize((words + points * points * size_of::<Option<[Word; 2]>>()) as u64)?;
            if self.letters.is_empty() {
                self.spell();
            }
            let known = self.filled.len();
            for round in 0..known + ROUND {
                brief.pool.check_at(round)?;
                let (a, b) = (self.random(&mut random), self.random(&mut random));
                let both = self.join(&a, &b);
                [a, both].into_iter().for_each(|word| self.sift(word));
            }
            brief.pool.check()?;
            let nothing = Word { order: identity(points), letters: Vec::new() };
            if self.filled.len() <= known + known / 64 && self.solve(nothing).is_none() {
                self.longest = (self.longest + self.longest / 4).min(1 << 16);
            }
        }
        let openings = Vec::from_iter((0..OPENINGS).map(|_| self.random(&mut random)));
        let shortest = openings.into_iter().filter_map(|opening| self.solve(opening)).min_by_key(Vec::len);
        attempt.work = self.work;
        let playing = |word: &Vec<u16>| word.len() as Work * self.puzzle.moves.len() as Work * PLAYING_WORK;
        let shortest = shortest.filter(|word| playing(word) / 4 <= brief.work && (word.len() as u64) < brief.below);
        attempt.path = shortest.map(|word| self.puzzle.path(&word, brief.pool)).transpose()?;
        Ok(())
    }
}
