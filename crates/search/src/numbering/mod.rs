//! Numbers the states of a packed space from 0, for the dense store.

mod arrangement;
mod batch;
mod digits;
mod lanes;
mod permutation;

use crate::platform::cpu::Cpu;
use arrangement::Arrangement;
pub use lanes::Lanes;

/// The largest domain. It leaves a 64-bit fraction 16 bits to spare for rounding.
const LARGEST: u64 = 1 << 48;

/// States in a block.
const BLOCK: usize = 64;

/// States that one part is done with before the next begins, so that its own preparations count for little.
const STRETCH: usize = 4 * BLOCK;

/// One word, or one number, of each state of a block.
type Column = [u64; BLOCK];

#[derive(Clone, Debug)]
struct Part {
    /// The word and the shift of each lane.
    places: Vec<(usize, usize)>,
    mask: u64,
    size: u64,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    /// One lane.
    Digit,
    /// Few enough distinct values to compare each with each, all in one word.
    Permutation,
    Arrangement(Arrangement),
}

/// A one-to-one map between packed states and the numbers from 0, built part by part. Bits outside its lanes are 0.
///
/// Each method returns `None` if the lanes overlap earlier ones or are too narrow, or if the domain passes 2^48.
///
/// ```
/// use fewest_search::{Lanes, Numbering};
///
/// // Five cards in any order, and a die.
/// let numbering = Numbering::default().permutation(Lanes::new(0, 4, 5)).and_then(|n| n.digits(Lanes::new(20, 3, 1), 6));
/// let numbering = numbering.unwrap();
/// assert_eq!(numbering.size(), 720);
/// let rank = numbering.rank(&[0x5_20431]).unwrap();
/// assert_eq!(numbering.unrank(rank), Some(vec![0x5_20431]));
/// assert_eq!(numbering.rank(&[0x5_20441]), None);
/// ```
#[derive(Clone, Debug)]
pub struct Numbering {
    /// The least significant first.
    parts: Vec<Part>,
    size: u64,
    /// The bits of each word that lie in a lane.
    used: Vec<u64>,
    cpu: Cpu,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { parts: Vec::new(), size: 1, used: vec![0], cpu: Cpu::best() }
    }
}

impl Numbering {
    /// Adds lanes that each hold any value below `radix`. Several calls make a mixed radix.
    pub fn digits(mut self, lanes: Lanes, radix: u64) -> Option<Self> {
        let (places, mask) = self.occupy(lanes, radix)?;
        for (word, shift) in places {
            self.grow(radix)?;
            match self.parts.last_mut() {
                // A digit right above a full one only extends it.
                Some(Part { places, mask: below, size, kind: Kind::Digit })
                    if *size == *below + 1 && places[0] == (word, shift.wrapping_sub(below.count_ones() as usize)) =>
                {
                    *below |= mask * *size;
                    *size *= radix;
                }
                _ => self.parts.push(Part { places: vec![(word, shift)], mask, size: radix, kind: Kind::Digit }),
            }
        }
        Some(self)
    }

    /// Adds lanes that hold the values from 0 up, each once.
    pub fn permutation(self, lanes: Lanes) -> Option<Self> {
        self.arrangement(lanes, &vec![1; Some(lanes.count).filter(|&count| count <= 64)?])
    }

    /// Adds lanes that hold each value `v` exactly `counts[v]` times.
    pub fn arrangement(mut self, lanes: Lanes, counts: &[u64]) -> Option<Self> {
        if counts.iter().try_fold(0u64, |sum, &count| sum.checked_add(count))? != lanes.count as u64 {
            return None;
        }
        let (places, mask) = self.occupy(lanes, counts.len().max(1) as u64)?;
        let size = arrangement::size(counts)?;
        self.grow(size)?;
        let is_quick = (2..=permutation::LONGEST).contains(&places.len())
            && counts.iter().all(|&count| count == 1)
            && mask < 16
            && places.iter().all(|place| place.0 == places[0].0);
        let kind = if is_quick { Kind::Permutation } else { Kind::Arrangement(Arrangement::new(counts)?) };
        if !places.is_empty() {
            self.parts.push(Part { places, mask, size, kind });
        }
        Some(self)
    }

    /// How many states there are.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The number of a state, unless it lies outside the numbering.
    pub fn rank(&self, state: &[u64]) -> Option<u64> {
        let mut words = state.to_vec();
        (self.fits(state.len()) && self.rank_all(&mut words, state.len())).then(|| words[0])
    }

    /// The state that has a number, in as many words as the lanes reach.
    pub fn unrank(&self, rank: u64) -> Option<Vec<u64>> {
        let mut words = (rank < self.size).then(|| vec![rank])?;
        self.unrank_all(&mut words, self.used.len());
        Some(words)
    }

    fn grow(&mut self, factor: u64) -> Option<()> {
        self.size = self.size.checked_mul(factor).filter(|&size| size <= LARGEST)?;
        Some(())
    }

    /// Claims the lanes' bits, and returns their places and mask. Lanes without bits have no places.
    fn occupy(&mut self, lanes: Lanes, values: u64) -> Option<(Vec<(usize, usize)>, u64)> {
        const LONGEST_STATE: usize = 1 << 15;
        if lanes.bits > 48
            || lanes.first_bit.max(lanes.count) > LONGEST_STATE
            || !(1..=1 << lanes.bits).contains(&values)
        {
            return None;
        }
        let mask = (1 << lanes.bits) - 1;
        let places = Vec::from_iter((0..if lanes.bits == 0 { 0 } else { lanes.count }).map(|lane| lanes.place(lane)));
        for &(word, shift) in &places {
            self.used.resize(self.used.len().max(word + 1), 0);
            if self.used[word] & mask << shift != 0 {
                return None;
            }
            self.used[word] |= mask << shift;
        }
        Some((places, mask))
    }

    pub(crate) fn fits(&self, width: usize) -> bool {
        self.used.len() <= width
    }
}

/// A full block of states.
#[derive(Clone, Copy)]
struct Block<'a> {
    words: &'a [u64],
    width: usize,
}

impl Block<'_> {
    #[inline(always)]
    fn column(self, word: usize) -> Column {
        match self.words.first_chunk() {
            Some(&column) if self.width == 1 => column,
            _ => std::array::from_fn(|state| self.words[state * self.width + word]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples() -> Vec<Numbering> {
        let new = Numbering::default;
        [
            Some(new()),
            new().digits(Lanes::new(0, 2, 5), 4),
            new().digits(Lanes::new(3, 2, 7), 3).and_then(|n| n.digits(Lanes::new(40, 20, 1), 1_000_003)),
            new().permutation(Lanes::new(0, 3, 7)).and_then(|n| n.digits(Lanes::new(21, 2, 7), 3)),
            new().digits(Lanes::new(0, 1, 8), 2).and_then(|n| n.permutation(Lanes::new(8, 4, 13))),
            new().digits(Lanes::new(0, 2, 1), 2).and_then(|n| n.permutation(Lanes::new(9, 4, 12))),
            new().digits(Lanes::new(1, 10, 3), 1023),
            new().permutation(Lanes::new(0, 4, 16)),
            new().permutation(Lanes::new(55, 3, 6)),
            new().arrangement(Lanes::new(0, 2, 7), &[3, 0, 2, 2]),
            new().arrangement(Lanes::new(0, 2, 70), &[66, 3, 1]).and_then(|n| n.digits(Lanes::new(140, 3, 2), 5)),
            new().digits(Lanes::new(0, 16, 3), 65_535),
        ]
        .into_iter()
        .chain(
            (2..=13).map(|count: usize| {
                new().permutation(Lanes::new(70, count.next_power_of_two().ilog2() as usize, count))
            }),
        )
        .map(Option::unwrap)
        .collect()
    }

    #[test]
    fn ranking_undoes_unranking_on_every_processor_level() {
        for (mut numbering, cpu) in
            samples().into_iter().flat_map(|n| Cpu::available().map(move |cpu| (n.clone(), cpu)))
        {
            numbering.cpu = cpu;
            let (size, width, mut random) = (numbering.size, numbering.used.len(), fastrand::Rng::with_seed(1));
            let edges = (0..size.min(1001)).chain(size.saturating_sub(1000)..size);
            let ranks: Vec<u64> = edges.chain((0..5000).map(|_| random.u64(..size))).collect();
            let mut words = ranks.clone();
            numbering.unrank_all(&mut words, width);
            // A few states take another path than many.
            let mut few = ranks[ranks.len() - 3..].to_vec();
            numbering.unrank_all(&mut few, width);
            assert!(
                words.ends_with(&few) && numbering.rank_all(&mut few, width) && ranks.ends_with(&few),
                "{numbering:?}"
            );
            assert!(numbering.rank_all(&mut words, width), "{numbering:?}");
            assert_eq!(words, ranks, "{numbering:?}");
        }
    }

    #[test]
    fn exactly_the_valid_words_have_a_rank() {
        let lanes = Lanes::new(1, 3, 4);
        let sorted_lanes = |word: u64| {
            let mut values = [1, 4, 7, 10].map(|shift| word >> shift & 7);
            values.sort_unstable();
            (word & !0x1ffe == 0).then_some(values)
        };
        let digits = Numbering::default().digits(lanes, 5).unwrap();
        let permutation = Numbering::default().permutation(lanes).unwrap();
        let arrangement = Numbering::default().arrangement(lanes, &[2, 0, 1, 1]).unwrap();
        let wide = Numbering::default().arrangement(Lanes::new(0, 4, 3), &[2, 0, 1]).unwrap();
        assert_eq!(Vec::from_iter((0..1 << 12).filter(|&word| wide.rank(&[word]).is_some())), [0x002, 0x020, 0x200]);
        for word in 0..1 << 14 {
            let values = sorted_lanes(word);
            for numbering in [&digits, &permutation] {
                assert_eq!(numbering.rank_all(&mut vec![word; 70], 1), numbering.rank(&[word]).is_some());
            }
            assert_eq!(digits.rank(&[word]).is_some(), values.is_some_and(|values| values[3] < 5));
            assert_eq!(permutation.rank(&[word]).is_some(), values == Some([0, 1, 2, 3]));
            assert_eq!(arrangement.rank(&[word]).is_some(), values == Some([0, 0, 2, 3]));
        }
    }

    #[test]
    fn impossible_numberings_are_refused() {
        assert!(Numbering::default().permutation(Lanes::new(0, 2, 5)).is_none());
        assert!(Numbering::default().permutation(Lanes::new(0, 5, 17)).is_none());
        assert!(Numbering::default().digits(Lanes::new(0, 1, 49), 2).is_none());
        assert!(Numbering::default().digits(Lanes::new(0, 2, 2), 3).unwrap().digits(Lanes::new(3, 1, 1), 2).is_none());
    }
}
