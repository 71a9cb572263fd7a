//! One digit of a mixed radix.

use super::{BLOCK, Block, Column, Part};

/// The whole part of a 64-bit binary fraction times `radix`.
#[inline(always)]
pub(super) fn whole_part(fraction: u64, radix: u64) -> u64 {
    ((u128::from(fraction) * u128::from(radix)) >> 64) as u64
}

#[inline(always)]
pub(super) fn rank(part: &Part, block: Block, faults: &mut Column) -> Column {
    let (word, shift) = part.places[0];
    let mut digits = block.column(word);
    for state in 0..BLOCK {
        digits[state] = digits[state] >> shift & part.mask;
        faults[state] |= (part.size - 1).wrapping_sub(digits[state]) >> 63;
    }
    digits
}

#[inline(always)]
pub(super) fn unrank(part: &Part, fractions: &Column) -> Column {
    let (shift, mut lanes) = (part.places[0].1, *fractions);
    // Vectors have no high product, but a fraction can spare 12 bits.
    if part.size < 1 << 12 {
        for lane in &mut lanes {
            *lane = ((*lane >> 12) * part.size) >> 52 << shift;
        }
    } else {
        for lane in &mut lanes {
            *lane = whole_part(*lane, part.size) << shift;
        }
    }
    lanes
}
