//! Short permutations, by their Lehmer code, with the last lane most significant.
//!
//! The values that are still unused are kept as the nibbles of one word, so a lane takes a few shifts and no loop.

use super::{BLOCK, Block, Column, Part};

/// Up to here every weight fits the 32-bit multiplication that all vector units have.
pub(super) const LONGEST: usize = 13;

/// Nibble `i` holds `i`.
const COUNTING: u64 = 0xfedc_ba98_7654_3210;

/// 1 in every nibble but the lowest.
const ABOVE: u64 = 0x1111_1111_1111_1110;

#[inline(always)]
pub(super) fn rank(part: &Part, block: Block, faults: &mut Column) -> Column {
    let words = block.column(part.places[0].0);
    // Nibble `v` counts the unused values below `v`.
    let (mut below, mut ranks) = ([COUNTING; BLOCK], [0u64; BLOCK]);
    let (mut weight, mut exhausted) = (part.size, COUNTING);
    for (lane, &(_, shift)) in part.places.iter().enumerate().rev() {
        weight /= lane as u64 + 1;
        exhausted = exhausted.wrapping_sub(ABOVE << (4 * lane));
        for state in 0..BLOCK {
            let nibble = (words[state] >> shift & part.mask & 15) << 2;
            ranks[state] += (below[state] >> nibble & 15) * u64::from(weight as u32);
            below[state] = below[state].wrapping_sub(ABOVE << nibble);
        }
    }
    // Only taking each value once leaves this.
    for state in 0..BLOCK {
        faults[state] |= below[state] ^ exhausted;
    }
    ranks
}

#[inline(always)]
pub(super) fn unrank(part: &Part, fractions: &Column) -> Column {
    let (mut unused, mut words, mut fractions) = ([COUNTING; BLOCK], [0; BLOCK], *fractions);
    for fraction in &mut fractions {
        *fraction >>= 4;
    }
    for (lane, &(_, shift)) in part.places.iter().enumerate().rev() {
        for state in 0..BLOCK {
            let scaled = fractions[state] * (lane as u64 + 1);
            let nibble = scaled >> 60 << 2;
            fractions[state] = scaled & (u64::MAX >> 4);
            words[state] |= (unused[state] >> nibble & 15) << shift;
            let upper = u64::MAX << nibble;
            unused[state] = unused[state] & !upper | unused[state] >> 4 & upper;
        }
    }
    words
}
