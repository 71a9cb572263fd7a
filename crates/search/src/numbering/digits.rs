//! One digit of a mixed radix.

use super::Part;

/// The whole part of a 64-bit binary fraction times `radix`.
#[inline(always)]
pub(super) fn whole_part(fraction: u64, radix: u64) -> u64 {
    ((u128::from(fraction) * u128::from(radix)) >> 64) as u64
}

/// Adds digits below `radix`, times their weight, to ranks.
#[inline(always)]
pub(super) fn add_scaled(ranks: &mut [u64], digits: &[u64], weight: u64, radix: u64) {
    // All vector units multiply 32 bits by 32.
    if weight.max(radix) <= u64::from(u32::MAX) {
        for (rank, &digit) in ranks.iter_mut().zip(digits) {
            *rank = rank.wrapping_add(u64::from(digit as u32) * u64::from(weight as u32));
        }
    } else {
        for (rank, &digit) in ranks.iter_mut().zip(digits) {
            *rank = rank.wrapping_add(digit.wrapping_mul(weight));
        }
    }
}

/// Replaces fractions by the lane of their first digit.
#[inline(always)]
pub(super) fn unrank(part: &Part, lanes: &mut [u64]) {
    let (shift, size) = (part.places[0].1 % 64, part.size);
    // Vectors have no high product, but a fraction can spare 12 bits.
    if size < 1 << 12 {
        for lane in lanes {
            *lane = ((*lane >> 12) * size) >> 52 << shift;
        }
    } else {
        for lane in lanes {
            *lane = whole_part(*lane, size) << shift;
        }
    }
}
