//! Move pruning where all moves cost the same, and a *place*, such as that of a blank, says which can be made.
//!
//! A word of moves is a *duplicate* if a shorter one, or an earlier one of its length, does the same from the same
//! place. The first of the shortest solutions has none in it. Only the duplicates are kept, in the automaton of Aho and
//! Corasick (Taylor and Korf 1993), so they can be far longer than in `pruning`, and can be read from either end.

use std::hash::BuildHasher;
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Cpu, ThreadPool, lock};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::Rows;
use crate::groups::permutation::{identity, product};
use crate::heuristics::refinable::Work;

/// Stands for the node after a letter that ends a duplicate, or that the place lacks.
pub(super) const BARRED: u32 = u32::MAX;

/// What a word takes while duplicates are sought.
const WORD_WORK: Work = 150;
const WORD_BYTES: usize = 24 + 2 * size_of::<Word>();

/// No longer ones are sought, nor among more words from one place.
const LONGEST: usize = 23;
const MOST_WORDS: u64 = 1 << 21;

/// A move from a place.
pub(super) struct Exit {
    pub(super) order: Vec<u8>,
    pub(super) to: usize,
}

/// Each letter counts among the exits of the place that it is at. Shorter words are less.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Word {
    length: u8,
    letters: [u8; LONGEST],
}

/// The first nodes are the places, with no move made.
pub(super) struct Automaton {
    pub(super) degree: usize,
    next: List<u32>,
}

impl Automaton {
    /// The node after each letter.
    #[inline]
    pub(super) fn next(&self, node: u32) -> &[u32] {
        &self.next[node as usize * self.degree..][..self.degree]
    }

    #[inline]
    pub(super) fn prefetch(&self, node: u32) {
        prefetch_index::prefetch_index(&*self.next, node as usize * self.degree);
    }

    pub(super) fn nodes(&self) -> u32 {
        (self.next.len() / self.degree) as u32
    }
}

/// The duplicates up to some length that have no shorter one in them.
pub(super) struct Duplicates {
    cpu: Cpu,
    exits: Vec<Vec<Exit>>,
    /// Each is its first place and then its letters.
    words: Option<Rows<u8>>,
    length: usize,
    /// How many words were tried for the last two lengths.
    tried: [u64; 2],
}

impl Duplicates {
    /// There are at most 256 places, each with at most 256 exits.
    pub(super) fn new(cpu: Cpu, exits: Vec<Vec<Exit>>) -> Self {
        let tried = [exits.len() as u64; 2];
        Self { cpu, exits, words: None, length: 0, tried }
    }

    /// Finds those of two letters, and longer ones while a length takes at most `work`. Says whether it has gone on.
    pub(super) fn lengthen(&mut self, work: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        let before = self.length;
        while let words = self.tried[1] * self.tried[1] / self.tried[0]
            && (self.length < 2 || words * WORD_WORK <= work && words <= MOST_WORDS * self.exits.len() as u64)
            && self.length < LONGEST
        {
            match self.add_length(pool) {
                Err(Reason::Memory) if self.length >= 2 => break,
                added => added?,
            }
        }
        Ok(self.length > before)
    }

    fn add_length(&mut self, pool: &ThreadPool) -> Result<(), Reason> {
        let automaton = self.automaton(false, pool)?;
        let found = Vec::from_iter(self.exits.iter().map(|_| Mutex::new(None)));
        pool.share_out(found.len(), &|_, place| {
            self.find(place, &automaton, pool).map(|own| *lock(&found[place]) = Some(own))
        })?;
        let (words, mut tried) = (self.words.take().map_or_else(|| Rows::new(&pool.budget), Ok)?, 0);
        let words = self.words.insert(words);
        for (place, (duplicates, count)) in (0..=u8::MAX).zip(found.iter().flat_map(|own| lock(own).take())) {
            for word in duplicates.iter() {
                words.push(&[&[place], &word.letters[..word.length.into()]].concat())?;
            }
            tried += count;
        }
        (self.length, self.tried) = (self.length + 1, [self.tried[1], tried]);
        Ok(())
    }

    /// The duplicates of the next length from a place, and how many words that has taken.
    fn find(&self, place: usize, automaton: &Automaton, pool: &ThreadPool) -> Result<(List<Word>, u64), Reason> {
        let (mut seen, mut lease, mut found) =
            (HashTable::<(u64, Word)>::new(), pool.budget.lease(), List::new(&pool.budget));
        let width = self.exits.iter().flatten().next().map_or(0, |exit| exit.order.len());
        // The effects of the word's prefixes, end to end, and the words that are left with their last exits and nodes.
        let (mut effects, mut left) =
            (identity(width).repeat(self.length + 2), vec![(Word::default(), None::<&Exit>, place as u32)]);
        while let Some((word, last, node)) = left.pop() {
            let (before, effect) = effects.split_at_mut(usize::from(word.length) * width);
            last.inspect(|exit| self.cpu.shuffle(&before[before.len() - width..], &exit.order, &mut effect[..width]));
            let (effect, at) = (&effect[..width], last.map_or(place, |exit| exit.to));
            let hash = FixedState::default().hash_one((effect, at));
            match seen.find_mut(hash, |known| known.0 == hash && self.effect(place, &known.1) == (effect.to_vec(), at))
            {
                Some((_, known)) => found.push(word.max(std::mem::replace(known, word.min(*known))))?,
                None => {
                    if seen.len() == seen.capacity() {
                        lease.resize((2 * WORD_BYTES * seen.len()) as u64)?;
                    }
                    seen.insert_unique(hash, (hash, word), |known| known.0);
                    pool.check_at(seen.len())?;
                }
            }
            let exits = (0..=u8::MAX).zip(&self.exits[at]).zip(automaton.next(node));
            for ((letter, exit), &next) in
                exits.filter(|entry| usize::from(word.length) <= self.length && *entry.1 != BARRED)
            {
                let mut longer = Word { length: word.length + 1, ..word };
                longer.letters[usize::from(word.length)] = letter;
                left.push((longer, Some(exit), next));
            }
        }
        let tried = (seen.len() + found.len()) as u64;
        Ok((found, tried))
    }

    /// What a word does from a place, and where it ends.
    fn effect(&self, place: usize, word: &Word) -> (Vec<u8>, usize) {
        let width = self.exits.iter().flatten().next().map_or(0, |exit| exit.order.len());
        word.letters[..word.length.into()].iter().fold((identity(width), place), |(effect, at), &letter| {
            let exit = &self.exits[at][usize::from(letter)];
            (product(self.cpu, &effect, &exit.order), exit.to)
        })
    }

    /// The automaton that bars them. Only where there is one place can it read words backward.
    pub(super) fn automaton(&self, is_backward: bool, pool: &ThreadPool) -> Result<Automaton, Reason> {
        const UNSET: u32 = BARRED - 1;
        let (places, degree) = (self.exits.len(), self.exits.iter().map(Vec::len).max().unwrap_or(0).max(1));
        let mut next = List::filled(&pool.budget, UNSET, places * degree, || Ok(()))?;
        for (round, word) in self.words.iter().flat_map(Rows::iter).enumerate() {
            pool.check_at(round)?;
            let (mut node, letters) = (usize::from(word[0]), &word[1..]);
            for place in 0..letters.len() {
                let slot =
                    node * degree + usize::from(letters[if is_backward { letters.len() - 1 - place } else { place }]);
                if place + 1 == letters.len() {
                    next[slot] = BARRED;
                } else if next[slot] == UNSET {
                    next[slot] = (next.len() / degree) as u32;
                    next.extend_from(std::iter::repeat_n(UNSET, degree))?;
                }
                node = next[slot] as usize;
            }
        }
        // Breadth first, so that the nodes of short words lie together. Each comes with that of its longest suffix.
        let (mut queue, mut out) = (List::new(&pool.budget), List::new(&pool.budget));
        queue.extend_from((0..places).map(|place| (place, 0)))?;
        while let Some(&(node, suffix)) = queue.get(out.len() / degree) {
            pool.check_at(out.len() / degree)?;
            for letter in 0..degree {
                let shorter = match self.exits.get(node) {
                    Some(exits) => exits.get(letter).map_or(BARRED, |exit| exit.to as u32),
                    None => out[suffix as usize * degree + letter],
                };
                out.push(match next[node * degree + letter] {
                    UNSET => shorter,
                    BARRED => BARRED,
                    longer => queue.push((longer as usize, shorter)).map(|()| queue.len() as u32 - 1)?,
                })?;
            }
        }
        Ok(Automaton { degree, next: out })
    }
}
