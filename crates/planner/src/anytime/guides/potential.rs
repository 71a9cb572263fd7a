//! A potential function: a weight for the value of each scalar, and for some pairs of values (Pommerening and others
//! 2015). A successor's rank takes only the weights of what its move has changed.

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};

use crate::anytime::terrain::{Before, Guide};
use crate::heuristics::Work;
use crate::task::Bits;

/// What a weight takes to read.
const WEIGHT_WORK: Work = 2;

/// The weights of one value of a scalar.
#[derive(Clone, Copy)]
struct Weights {
    own: u32,
    /// Where its pairs begin and end.
    pairs: [u32; 2],
}

/// The weight of a value together with each value of another scalar. Both scalars have the pair.
#[derive(Clone, Copy)]
struct Pair {
    other: Bits,
    /// Where those weights begin among the rows.
    row: u32,
}

pub(in crate::anytime) struct Potential {
    width: usize,
    /// Each with where its weights begin.
    scalars: Vec<(Bits, usize)>,
    /// For each word, which of its bits the scalars have, and which scalar has each.
    owners: Vec<(u64, [u16; 64])>,
    weights: List<Weights>,
    pairs: List<Pair>,
    rows: List<u16>,
    /// How many scalars a move changes.
    changing: usize,
}

impl Potential {
    pub(super) fn new(width: usize, budget: &Budget) -> Self {
        let (weights, pairs, rows) = (List::new(budget), List::new(budget), List::new(budget));
        Self { width, scalars: Vec::new(), owners: vec![(0, [0; 64]); width], weights, pairs, rows, changing: 1 }
    }

    /// Notes that a move may change so many more scalars.
    pub(super) fn expect_changes(&mut self, count: usize) {
        self.changing += count.div_ceil(2);
    }

    /// Keeps the weights of a pair by the other scalar's value, and says where.
    pub(super) fn add_row(&mut self, row: &[u16]) -> Result<u32, Reason> {
        let place = self.rows.len().try_into().or(Err(Reason::Memory))?;
        self.rows.extend(row).map(|()| place)
    }

    /// Adds a scalar. `weigh` gives the weight of each of its values, and the other scalar and the row of each pair.
    pub(super) fn add_scalar(
        &mut self,
        bits: Bits,
        values: usize,
        mut weigh: impl FnMut(usize) -> (u32, Vec<(Bits, u32)>),
    ) -> Result<(), Reason> {
        let (mask, owners) = &mut self.owners[bits.word];
        *mask |= bits.mask << bits.shift;
        owners[bits.shift as usize..][..bits.mask.count_ones() as usize].fill(self.scalars.len() as u16);
        self.scalars.push((bits, self.weights.len()));
        for value in 0..values {
            let ((own, pairs), first) = (weigh(value), self.pairs.len() as u32);
            self.pairs.extend_from(pairs.into_iter().map(|(other, row)| Pair { other, row }))?;
            self.weights.push(Weights { own, pairs: [first, self.pairs.len() as u32] })?;
        }
        Ok(())
    }

    /// The weight of a scalar's value, and that of its pairs.
    #[inline]
    fn read(&self, (bits, first): (Bits, usize), state: &[u64]) -> [u64; 2] {
        let Weights { own, pairs: [first, end] } = self.weights[first + bits.read(state) as usize];
        let pairs = self.pairs[first as usize..end as usize].iter();
        [own.into(), pairs.map(|pair| u64::from(self.rows[pair.row as usize + pair.other.read(state) as usize])).sum()]
    }

    fn whole(&self, state: &[u64]) -> u64 {
        let twice = self.scalars.iter().map(|&scalar| self.read(scalar, state)).map(|[own, pairs]| 2 * own + pairs);
        twice.sum::<u64>() / 2
    }

    /// Turns a state into another a scalar at a time, and returns the rank that it then has.
    #[inline]
    fn change(&self, state: &mut [u64], to: &[u64], mut rank: u64) -> u64 {
        for (word, (mask, owners)) in self.owners.iter().enumerate() {
            while let changed @ 1.. = (state[word] ^ to[word]) & mask {
                let scalar = self.scalars[usize::from(owners[changed.trailing_zeros() as usize % 64])];
                rank -= self.read(scalar, state).iter().sum::<u64>();
                scalar.0.write(scalar.0.read(to), state);
                rank += self.read(scalar, state).iter().sum::<u64>();
            }
        }
        rank
    }

    /// A change is read twice, so where most scalars change it is quicker to read them all.
    fn is_incremental(&self) -> bool {
        4 * self.changing < self.scalars.len() + 8
    }
}

impl Guide for Potential {
    fn rank(&self, states: &[u64], before: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        let (states, mut changing) = (states.chunks_exact(self.width).zip(ranks), vec![0; self.width]);
        let Some(before) = before.filter(|_| self.is_incremental()) else {
            states.for_each(|(state, rank)| *rank = self.whole(state));
            return Ok(());
        };
        for ((state, rank), &origin) in states.zip(before.origins) {
            changing
                .iter_mut()
                .zip(&before.states[origin as usize * self.width..])
                .for_each(|(word, old)| *word = *old);
            *rank = self.change(&mut changing, state, before.ranks[origin as usize]);
        }
        Ok(())
    }

    fn work(&self) -> Work {
        let read = if self.is_incremental() { 4 * self.changing } else { self.scalars.len() };
        WEIGHT_WORK * (read + read * self.pairs.len() / self.weights.len().max(1)) as Work
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_from_the_state_before_is_the_whole_one() {
        let (mut random, budget) = (fastrand::Rng::with_seed(1), Budget::default());
        let scalars =
            Vec::from_iter((0..40).map(|place| Bits { word: place / 21, shift: place as u32 % 21 * 3, mask: 7 }));
        let mut potential = Potential::new(2, &budget);
        // The weight of a pair is the product of its values.
        let rows = Vec::from_iter((0..8).map(|a| potential.add_row(&Vec::from_iter((0..8).map(|b| a * b))).unwrap()));
        for (place, &bits) in scalars.iter().enumerate() {
            let pairs = |value: usize| vec![(scalars[place ^ 1], rows[value]), (scalars[39 - place], rows[value])];
            potential.add_scalar(bits, 8, |value| (random.u32(..100), pairs(value))).unwrap();
        }
        let (mut state, mut rank) = (vec![0; 2], [0]);
        potential.rank(&state, None, &mut rank).unwrap();
        for _ in 0..1000 {
            let (before, known) = (state.clone(), rank);
            (0..4).for_each(|_| scalars[random.usize(..40)].write(random.u64(..8), &mut state));
            potential.rank(&state, Some(Before { states: &before, ranks: &known, origins: &[0] }), &mut rank).unwrap();
            assert!(potential.is_incremental() && rank[0] == potential.whole(&state));
        }
    }
}
