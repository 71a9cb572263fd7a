//! Orderings of values that may repeat, in dictionary order with the last lane most significant.
//!
//! A table says, for each choice of what is left to place, how many of its orderings begin with a smaller value than
//! each. A lane then costs one look-up.

use std::sync::{Arc, OnceLock};

use super::{BLOCK, Block, Column, LARGEST, Part, digits};

/// The most entries of a table. Within the largest domain, only values that never occur can make it longer.
const LONGEST_TABLE: usize = 1 << 22;

#[derive(Clone, Debug)]
pub(super) struct Arrangement {
    /// What is left is a number in a mixed radix, with a digit for each value. Each stride is in entries of the table,
    /// and the last is its length.
    strides: Vec<usize>,
    /// The count of each value in a byte, if they fit one word.
    counts: Option<u64>,
    /// Made only if the dense store is used.
    table: Arc<OnceLock<Vec<u64>>>,
}

/// The multinomial coefficient, unless it is too large.
pub(super) fn size(counts: &[u64]) -> Option<u64> {
    let (mut size, mut placed) = (1u64, 0);
    for copy in counts.iter().flat_map(|&count| 1..=count) {
        placed += 1;
        size = Some(size * placed / copy).filter(|&size| size <= LARGEST)?;
    }
    Some(size)
}

impl Arrangement {
    pub(super) fn new(counts: &[u64]) -> Option<Self> {
        let mut strides = vec![counts.len() + 1];
        for &count in counts {
            strides
                .push(Some(strides[strides.len() - 1] * (count as usize + 1)).filter(|&next| next <= LONGEST_TABLE)?);
        }
        let fit = counts.len() <= 8 && counts.iter().sum::<u64>() < 256;
        let counts = fit.then(|| counts.iter().rev().fold(0, |bytes, count| bytes << 8 | count));
        Some(Self { strides, counts, table: Arc::default() })
    }

    fn values(&self) -> usize {
        self.strides.len() - 1
    }

    /// The table, and its row for when everything is left. A row ends with the number of all its orderings.
    fn table(&self) -> (&[u64], usize) {
        let (values, length) = (self.values(), self.strides[self.values()]);
        let table = self.table.get_or_init(|| {
            let mut table = vec![0; length];
            table[values] = 1;
            for row in (0..length).step_by(values + 1).skip(1) {
                for (value, &[stride, next]) in self.strides.array_windows().enumerate() {
                    let beginning_so = if row % next >= stride { table[row - stride + values] } else { 0 };
                    table[row + value + 1] = table[row + value] + beginning_so;
                }
            }
            table
        });
        (table, length - values - 1)
    }

    #[inline(always)]
    pub(super) fn rank(&self, part: &Part, block: Block, faults: &mut Column) -> Column {
        match self.counts.filter(|_| part.mask < 8) {
            Some(counts) => rank_by_bytes(counts, part, block, faults),
            None => self.rank_by_table(part, block, faults),
        }
    }

    fn rank_by_table(&self, part: &Part, block: Block, faults: &mut Column) -> Column {
        let (table, everything) = self.table();
        let (mut left, mut ranks) = ([everything; BLOCK], [0; BLOCK]);
        for &(word, shift) in part.places.iter().rev() {
            for (state, words) in block.words.chunks_exact(block.width).enumerate().take(BLOCK) {
                let value = (words[word] >> shift & part.mask) as usize;
                let entry = left[state] + value;
                if value < self.values() && left[state] > 0 && table[entry] < table[entry + 1] {
                    ranks[state] += table[entry];
                    left[state] -= self.strides[value];
                } else {
                    faults[state] = 1;
                }
            }
        }
        ranks
    }

    pub(super) fn unrank(&self, part: &Part, fractions: &Column, states: &mut [u64], width: usize) {
        let (table, everything) = self.table();
        let (mut left, mut ranks) =
            ([everything; BLOCK], fractions.map(|fraction| digits::whole_part(fraction, part.size)));
        for &(word, shift) in part.places.iter().rev() {
            for state in 0..BLOCK {
                let row = &table[left[state]..][..self.values()];
                let value = row.iter().filter(|&&smaller| smaller <= ranks[state]).count() - 1;
                ranks[state] -= row[value];
                left[state] -= self.strides[value];
                states[state * width + word] |= (value as u64) << shift;
            }
        }
    }
}

/// Ranks without the table, in a form that vectorises. Of the orderings of what is left, the share that puts a value
/// next is its count over the lanes left. That division is exact, so it is a shift and a product with an inverse.
#[inline(always)]
fn rank_by_bytes(counts: u64, part: &Part, block: Block, faults: &mut Column) -> Column {
    /// 1 in every byte but the lowest.
    const ABOVE: u64 = 0x0101_0101_0101_0100;
    let (mut left, mut orderings, mut ranks) = ([counts; BLOCK], [part.size; BLOCK], [0u64; BLOCK]);
    let mut below = [counts.wrapping_mul(ABOVE); BLOCK];
    for (lane, &(word, shift)) in part.places.iter().enumerate().rev() {
        let (words, twos, inverse) = (block.column(word), (lane + 1).trailing_zeros(), ODD_INVERSES[(lane + 1) % 256]);
        for state in 0..BLOCK {
            let (byte, scaled) = ((words[state] >> shift & part.mask & 7) << 3, orderings[state]);
            let share = |bytes: u64| (scaled.wrapping_mul(bytes >> byte & 255) >> twos).wrapping_mul(inverse);
            (ranks[state], orderings[state]) = (ranks[state].wrapping_add(share(below[state])), share(left[state]));
            (left[state], below[state]) =
                (left[state].wrapping_sub(1 << byte), below[state].wrapping_sub(ABOVE << byte));
        }
    }
    // Taking a value that has run out leaves no orderings.
    for state in 0..BLOCK {
        faults[state] |= orderings[state] ^ 1;
    }
    ranks
}

/// The inverse modulo 2^64 of each number's odd part, by Newton's method, which doubles the right bits each time.
const ODD_INVERSES: [u64; 256] = {
    let (mut inverses, mut number) = ([1u64; 256], 1);
    while number < 256 {
        let odd = (number >> (number as u64).trailing_zeros()) as u64;
        while odd.wrapping_mul(inverses[number]) != 1 {
            inverses[number] = inverses[number].wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverses[number])));
        }
        number += 1;
    }
    inverses
};
