//! Short permutations, by their Lehmer code, with the last lane most significant.
//!
//! A lane's digit is how many earlier lanes hold less. Each lane of many states is moved to a row of bytes, so that one
//! vector instruction compares two lanes in all of them.

#[cfg(not(target_feature = "simd128"))]
mod portable;
#[cfg(target_feature = "simd128")]
mod simd128;

use std::ops::Range;

#[cfg(not(target_feature = "simd128"))]
pub(super) use portable::Rows;
#[cfg(target_feature = "simd128")]
pub(super) use simd128::Rows;

pub(super) const LONGEST: usize = 13;

/// Runs of lanes whose digits make a number below 5,041. That fits 16 bits, and a product divides it exactly.
const RUNS: [Range<usize>; 3] = [0..7, 7..10, 10..LONGEST];

const FACTORIALS: [u32; LONGEST] =
    [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880, 3_628_800, 39_916_800, 479_001_600];

/// A fraction gives up so many bits, to hold a run's number above it.
const WHOLE: u32 = 13;

/// Takes the number of the most significant run that is left from a fraction.
#[inline(always)]
fn take_run(fraction: &mut u64, run: &Range<usize>) -> u16 {
    let size = (FACTORIALS[run.end - 1] / FACTORIALS[run.start] * run.end as u32) as u16;
    let scaled = *fraction * u64::from(size);
    *fraction = scaled & u64::MAX >> WHOLE;
    (scaled >> (64 - WHOLE)) as u16
}

/// The upper half of a run's number times this is that number divided by `radix`.
#[inline(always)]
fn reciprocal(radix: u16) -> u16 {
    (1u32 << 16).div_ceil(radix.into()) as u16
}
