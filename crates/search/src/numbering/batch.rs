//! Ranks and unranks many states at once, one lane of a stretch of them after another, which compilers turn into vector
//! code. Unranking needs no division: a rank becomes a binary fraction of the domain, and each digit, from the most
//! significant down, is the whole part of that fraction times its radix.

use super::permutation::Rows;
use super::{BLOCK, Block, Column, Kind, Numbering, Part, STRETCH, digits};

impl Numbering {
    pub(crate) fn is_identity(&self, width: usize) -> bool {
        width == 1 && matches!(&self.parts[..], [Part { places, kind: Kind::Digit, .. }] if places[0] == (0, 0))
    }

    /// A state that is one permutation and nothing else is ranked where it lies.
    fn lone_permutation(&self, width: usize) -> Option<&Part> {
        if let ([part @ Part { kind: Kind::Permutation, .. }], 1) = (&self.parts[..], width) {
            Some(part)
        } else {
            None
        }
    }

    /// A long, thin search has only a few states at a time, whose digits do not repay a whole block.
    fn is_quicker_one_by_one(&self, count: usize) -> bool {
        count * self.parts.len() <= 32 && self.parts.iter().all(|part| matches!(part.kind, Kind::Digit))
    }

    fn rank_each(&self, words: &mut Vec<u64>, width: usize) -> bool {
        let (count, mut is_inside) = (words.len() / width, true);
        for place in 0..count {
            let state = &words[place * width..][..width];
            is_inside &= (0..width).all(|word| state[word] & !self.used.get(word).copied().unwrap_or(0) == 0);
            words[place] = self.parts.iter().rev().fold(0, |rank, part| {
                let digit = state[part.places[0].0] >> part.places[0].1 & part.mask;
                is_inside &= digit < part.size;
                digit.wrapping_add(part.size.wrapping_mul(rank))
            });
        }
        words.truncate(count);
        is_inside
    }

    fn unrank_each(&self, words: &mut Vec<u64>, width: usize) {
        let count = words.len();
        words.resize(count * width, 0);
        for place in (0..count).rev() {
            let mut rest = std::mem::take(&mut words[place]);
            for part in &self.parts {
                words[place * width + part.places[0].0] |= (rest % part.size) << part.places[0].1;
                rest /= part.size;
            }
        }
    }

    /// Replaces states of `width` words by their ranks. Returns whether all lay inside the numbering.
    #[doc(hidden)]
    pub fn rank_all(&self, words: &mut Vec<u64>, width: usize) -> bool {
        let count = words.len() / width;
        if self.is_quicker_one_by_one(count) {
            return self.rank_each(words, width);
        }
        let is_inside = self.cpu.run(
            #[inline(always)]
            || {
                if self.is_identity(width) {
                    return words.iter().fold(0, |signs, &word| signs | word | (self.size - 1).wrapping_sub(word))
                        >> 63
                        == 0;
                }
                // A short block is filled with copies of a state, which are as valid as it is.
                for place in words.len()..count.next_multiple_of(BLOCK) * width {
                    words.push(words[place - width]);
                }
                if let Some(part) = self.lone_permutation(width) {
                    let (mut rows, mut is_inside) = (Rows::new(), true);
                    for words in words.chunks_mut(STRETCH) {
                        is_inside &= words.iter().fold(0, |bits, word| bits | word) & !self.used[0] == 0;
                        is_inside &= rows.rank(part, words);
                    }
                    return is_inside;
                }
                let (mut faults, mut rows) = ([0; BLOCK], None);
                let (mut ranks, mut digits) = ([0; STRETCH], [0; STRETCH]);
                for first in (0..count).step_by(STRETCH) {
                    let length = STRETCH.min(words.len() / width - first);
                    let (states, ranks) = (&words[first * width..][..length * width], &mut ranks[..length]);
                    self.rank_stretch(states, ranks, &mut digits[..length], &mut rows, &mut faults);
                    words[first..first + length].copy_from_slice(ranks);
                }
                faults == [0; BLOCK]
            },
        );
        words.truncate(count);
        is_inside
    }

    #[inline(always)]
    fn rank_stretch(
        &self,
        states: &[u64],
        ranks: &mut [u64],
        digits: &mut [u64],
        rows: &mut Option<Rows>,
        faults: &mut Column,
    ) {
        let width = states.len() / ranks.len();
        let blocks = || states.chunks_exact(BLOCK * width).map(move |words| Block { words, width });
        for word in 0..width {
            let mut bits = 0;
            for_each_word(states, width, word, digits, |_, held| bits |= held);
            faults[0] |= bits & !self.used.get(word).copied().unwrap_or(0);
        }
        let mut weight = 1;
        for part in &self.parts {
            // The first part's digits are the ranks so far.
            let into = if weight == 1 { &mut *ranks } else { &mut *digits };
            match &part.kind {
                Kind::Digit => {
                    let (mut signs, &Part { mask, size, .. }, (word, shift)) = (0, part, part.places[0]);
                    for_each_word(states, width, word, into, |digit, word| {
                        *digit = word >> (shift % 64) & mask;
                        signs |= (size - 1).wrapping_sub(*digit);
                    });
                    faults[0] |= signs >> 63;
                }
                Kind::Permutation => {
                    for_each_word(states, width, part.places[0].0, into, |copy, word| *copy = word);
                    faults[0] |= u64::from(!rows.get_or_insert_with(Rows::new).rank(part, into));
                }
                Kind::Arrangement(arrangement) => {
                    for (column, block) in into.as_chunks_mut().0.iter_mut().zip(blocks()) {
                        *column = arrangement.rank(part, block, faults);
                    }
                }
            }
            if weight > 1 {
                digits::add_scaled(ranks, digits, weight, part.size);
            }
            weight *= part.size;
        }
    }

    /// Replaces ranks by their states, of `width` words.
    #[doc(hidden)]
    pub fn unrank_all(&self, words: &mut Vec<u64>, width: usize) {
        if self.is_identity(width) {
            return;
        }
        let count = words.len();
        if self.is_quicker_one_by_one(count) {
            return self.unrank_each(words, width);
        }
        words.resize(count.next_multiple_of(BLOCK) * width, 0);
        self.cpu.run(
            #[inline(always)]
            || {
                if let Some(part) = self.lone_permutation(width) {
                    let mut rows = Rows::new();
                    self.make_fractions(words);
                    for words in words.chunks_mut(STRETCH) {
                        rows.unrank(part, words);
                    }
                    return;
                }
                let (mut fractions, mut lanes, mut rows) = ([0; STRETCH], [0; STRETCH], None);
                // From the end, so that no state overwrites a rank that is still to be read.
                for first in (0..count).step_by(STRETCH).rev() {
                    let length = STRETCH.min(words.len() / width - first);
                    fractions[..length].copy_from_slice(&words[first..first + length]);
                    self.make_fractions(&mut fractions[..length]);
                    let states = &mut words[first * width..][..length * width];
                    self.unrank_stretch(&mut fractions[..length], &mut lanes[..length], &mut rows, states);
                }
            },
        );
        words.truncate(count * width);
    }

    /// Replaces each rank by (rank + 1/2) / size in 64 binary places. The middle of its interval is safe from rounding.
    #[inline(always)]
    fn make_fractions(&self, ranks: &mut [u64]) {
        let reciprocal = u128::MAX / u128::from(2 * self.size);
        let (high, low) = ((reciprocal >> 64) as u64, reciprocal as u64);
        // In a small domain the low part is far less than an interval, and vectors have no high product.
        if self.size <= 1 << 30 {
            for rank in ranks {
                *rank = (2 * *rank + 1) * high;
            }
        } else {
            for rank in ranks {
                *rank = (2 * *rank + 1) * high + digits::whole_part(low, 2 * *rank + 1);
            }
        }
    }

    #[inline(always)]
    fn unrank_stretch(&self, fractions: &mut [u64], lanes: &mut [u64], rows: &mut Option<Rows>, states: &mut [u64]) {
        let width = states.len() / fractions.len();
        states.fill(0);
        for (place, part) in self.parts.iter().enumerate().rev() {
            lanes.copy_from_slice(fractions);
            match &part.kind {
                Kind::Digit => digits::unrank(part, lanes),
                Kind::Permutation => rows.get_or_insert_with(Rows::new).unrank(part, lanes),
                Kind::Arrangement(arrangement) => {
                    for (fractions, states) in fractions.as_chunks().0.iter().zip(states.chunks_mut(BLOCK * width)) {
                        arrangement.unrank(part, fractions, states, width);
                    }
                    lanes.fill(0);
                }
            }
            merge(states, width, part.places[0].0, lanes);
            for fraction in fractions.iter_mut().filter(|_| place > 0) {
                *fraction = fraction.wrapping_mul(part.size);
            }
        }
    }
}

/// Shows `visit` one word of each state, with that state's place in `beside`.
#[inline(always)]
fn for_each_word(states: &[u64], width: usize, word: usize, beside: &mut [u64], mut visit: impl FnMut(&mut u64, u64)) {
    if width == 1 {
        for (beside, &state) in beside.iter_mut().zip(states) {
            visit(beside, state);
        }
    } else {
        beside.iter_mut().zip(states.chunks(width)).for_each(|(beside, state)| visit(beside, state[word]));
    }
}

#[inline(always)]
fn merge(states: &mut [u64], width: usize, word: usize, column: &[u64]) {
    if width == 1 {
        for (state, bits) in states.iter_mut().zip(column) {
            *state |= bits;
        }
    } else {
        states.chunks_mut(width).zip(column).for_each(|(state, bits)| state[word] |= bits);
    }
}
