//! What each letter gains by becoming another: the positions that it puts right, less one for the replacement.

use fewest_search::{Limits, Reason};

use super::{Letter, LetterMap, STRETCH};

/// The gain of a pair that never occurs.
const UNSEEN: i64 = -1;

/// For each letter, itself and the letters that it stands opposite, with their gains.
pub(super) struct Gains {
    choices: Vec<(Letter, i64)>,
    /// Letter `a` has `choices[bounds[a]..bounds[a + 1]]`.
    bounds: Vec<usize>,
    best: Vec<i64>,
    length: u64,
}

impl Gains {
    /// A bound on the memory that counting and choosing take.
    pub(super) fn most_bytes(length: usize, letters: usize) -> u64 {
        let per_pair = if fits_table(length, letters) { 0 } else { size_of::<Letter>() * length };
        (per_pair + 32 * length.min(letters.saturating_mul(letters)) + 128 * letters) as u64
    }

    pub(super) fn count(source: &[Letter], target: &[Letter], letters: usize, limits: &Limits) -> Result<Self, Reason> {
        if fits_table(source.len(), letters) {
            Self::from_table([source, target], |letter| letter as usize, letters, limits)
        } else {
            Self::from_buckets(source, target, letters, limits)
        }
    }

    /// Counts in a square table.
    pub(super) fn from_table<T: Copy>(
        [source, target]: [&[T]; 2],
        place: impl Fn(T) -> usize,
        letters: usize,
        limits: &Limits,
    ) -> Result<Self, Reason> {
        let mut table = vec![0; letters * letters];
        for (stretch, (source, target)) in source.chunks(STRETCH).zip(target.chunks(STRETCH)).enumerate() {
            if stretch > 0 {
                limits.check()?;
            }
            source.iter().zip(target).for_each(|(&a, &b)| table[place(a) * letters + place(b)] += 1);
        }
        let mut gains = Self::empty(letters, table.len());
        for row in table.chunks(letters.max(1)) {
            gains.add_letter((0..).zip(row.iter().copied()));
        }
        Ok(gains)
    }

    /// Sorts the positions by source letter, and counts one letter's at a time.
    fn from_buckets(source: &[Letter], target: &[Letter], letters: usize, limits: &Limits) -> Result<Self, Reason> {
        let mut ends = vec![0; letters + 1];
        source.iter().for_each(|&a| ends[a as usize + 1] += 1);
        (1..=letters).for_each(|a| ends[a] += ends[a - 1]);
        let mut opposite = vec![0; source.len()];
        for (position, (&a, &b)) in source.iter().zip(target).enumerate() {
            opposite[ends[a as usize]] = b;
            ends[a as usize] += 1;
            if position % STRETCH == 0 {
                limits.check()?;
            }
        }
        let mut gains = Self::empty(letters, letters);
        let mut counts = vec![0; letters];
        let mut begin = 0;
        for (a, &end) in (0..).zip(&ends[..letters]) {
            limits.check()?;
            let bucket = &opposite[std::mem::replace(&mut begin, end)..end];
            bucket.iter().for_each(|&b| counts[b as usize] += 1);
            let others = bucket.iter().copied().filter(|&b| b != a);
            gains.add_letter([a].into_iter().chain(others).map(|b| (b, std::mem::take(&mut counts[b as usize]))));
        }
        Ok(gains)
    }

    fn empty(letters: usize, pairs: usize) -> Self {
        let mut bounds = Vec::with_capacity(letters + 1);
        bounds.push(0);
        Self { choices: Vec::with_capacity(pairs), bounds, best: Vec::with_capacity(letters), length: 0 }
    }

    /// Adds the next letter, given its count opposite each letter. Its own count must be among them, once.
    fn add_letter(&mut self, counts: impl Iterator<Item = (Letter, i64)>) {
        let a = self.best.len() as Letter;
        let mut best = 0;
        for (b, count) in counts.filter(|&(b, count)| count > 0 || b == a) {
            let gain = count - i64::from(a != b);
            self.choices.push((b, gain));
            self.length += count as u64;
            best = best.max(gain);
        }
        self.best.push(best);
        self.bounds.push(self.choices.len());
    }

    pub(super) fn letters(&self) -> Letter {
        self.best.len() as Letter
    }

    /// Each choice of `a`, with how much less it gains than the best one.
    pub(super) fn regrets(&self, a: Letter) -> impl Iterator<Item = (Letter, i64)> + Clone {
        let a = a as usize;
        self.choices[self.bounds[a]..self.bounds[a + 1]].iter().map(move |&(b, gain)| (b, self.best[a] - gain))
    }

    pub(super) fn with_regret(&self, a: Letter, wanted: i64) -> impl Iterator<Item = Letter> + Clone {
        self.regrets(a).filter(move |&(_, regret)| regret == wanted).map(|(b, _)| b)
    }

    pub(super) fn regret(&self, a: Letter, b: Letter) -> i64 {
        self.regrets(a).find(|&(choice, _)| choice == b).map_or(self.best[a as usize] - UNSEEN, |(_, regret)| regret)
    }

    /// The replacements that make `map`, plus the edits that remain after it.
    pub(super) fn cost(&self, map: &LetterMap) -> u64 {
        let gain: i64 = (0..self.letters()).map(|a| self.best[a as usize] - self.regret(a, map.image(a))).sum();
        (self.length as i64 - gain) as u64 + map.cycles().pure_count() as u64
    }

    /// The cost if every letter can have a best choice.
    pub(super) fn cost_without_regret(&self) -> u64 {
        self.length - self.best.iter().sum::<i64>() as u64
    }
}

/// A square table is used only while it is no larger than the text.
fn fits_table(length: usize, letters: usize) -> bool {
    letters.saturating_mul(letters) <= length.max(64)
}
