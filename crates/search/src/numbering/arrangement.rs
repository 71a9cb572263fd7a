//! Orderings of values that may repeat, in dictionary order with the last lane most significant.
//!
//! Of the orderings of what is left, the share that puts a value next is its count over the lanes left.

use super::{BLOCK, Block, Column, LARGEST, Part, digits};

/// The multinomial coefficient, unless it is too large.
pub(super) fn size(counts: &[u64]) -> Option<u64> {
    let (mut size, mut placed) = (1u64, 0);
    for copy in counts.iter().flat_map(|&count| 1..=count) {
        placed += 1;
        size = Some(size * placed / copy).filter(|&size| size <= LARGEST)?;
    }
    Some(size)
}

pub(super) fn rank(part: &Part, counts: &[u64], block: Block, faults: &mut Column) -> Column {
    let mut left = counts.to_vec();
    std::array::from_fn(|state| {
        left.copy_from_slice(counts);
        let (mut rank, mut orderings) = (0, part.size);
        for (lane, &(word, shift)) in part.places.iter().enumerate().rev() {
            let value = (block.words[state * block.width + word] >> shift & part.mask) as usize;
            if left.get(value).is_none_or(|&count| count == 0) {
                faults[state] = 1;
                break;
            }
            rank += orderings * left[..value].iter().sum::<u64>() / (lane as u64 + 1);
            orderings = orderings * left[value] / (lane as u64 + 1);
            left[value] -= 1;
        }
        rank
    })
}

pub(super) fn unrank(part: &Part, counts: &[u64], fractions: &Column, states: &mut [u64], width: usize) {
    let mut left = counts.to_vec();
    for state in 0..BLOCK {
        left.copy_from_slice(counts);
        let (mut rank, mut orderings) = (digits::whole_part(fractions[state], part.size), part.size);
        for (lane, &(word, shift)) in part.places.iter().enumerate().rev() {
            let lanes = lane as u64 + 1;
            let (mut value, mut smaller) = (0, 0);
            while orderings * (smaller + left[value]) <= rank * lanes {
                smaller += left[value];
                value += 1;
            }
            rank -= orderings * smaller / lanes;
            orderings = orderings * left[value] / lanes;
            left[value] -= 1;
            states[state * width + word] |= (value as u64) << shift;
        }
    }
}
