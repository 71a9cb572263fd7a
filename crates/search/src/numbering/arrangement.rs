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
        Some(Self { strides, table: Arc::default() })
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

    pub(super) fn rank(&self, part: &Part, block: Block, faults: &mut Column) -> Column {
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
