//! The same in WebAssembly's vectors, 16 states at a time. They are so narrow that plain loops spend their time on
//! memory, so here the length is a constant, and the rows stay in registers.

use std::arch::wasm32::*;
use std::array::from_fn;

use super::{FACTORIALS, LONGEST, RUNS, WHOLE, reciprocal, take_run};
use crate::numbering::Part;

pub(in crate::numbering) struct Rows;

/// Calls a function with the length of a part as a constant.
macro_rules! for_length {
    ($function:ident($part:ident, $words:ident)) => {
        for_length!($function($part, $words): 2 3 4 5 6 7 8 9 10 11 12 13)
    };
    ($function:ident($part:ident, $words:ident): $($length:literal)*) => {
        match $part.places.len() {
            $($length => $function::<$length>($part, $words),)*
            _ => unreachable!("any other is an arrangement"),
        }
    };
}

impl Rows {
    pub(in crate::numbering) fn new() -> Self {
        Self
    }

    /// Replaces whole blocks of words by their ranks. Returns whether all hold a permutation.
    pub(in crate::numbering) fn rank(&mut self, part: &Part, words: &mut [u64]) -> bool {
        for_length!(rank(part, words))
    }

    /// Replaces whole blocks of ranks, as fractions of all permutations, by their words.
    pub(in crate::numbering) fn unrank(&mut self, part: &Part, words: &mut [u64]) {
        for_length!(unrank(part, words));
    }
}

/// Runs a block for each lane in a range. Written out, since the compiler does not unroll for WebAssembly.
macro_rules! each {
    ($lane:ident in $range:expr => $body:block) => {
        each!($lane in $range => $body: 0 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($lane:ident down $range:expr => $body:block) => {
        each!($lane in $range => $body: 12 11 10 9 8 7 6 5 4 3 2 1 0)
    };
    ($lane:ident in $range:expr => $body:block: $($place:literal)*) => {
        $(if $range.contains(&$place) {
            // As a literal, it would be refused as an index even where it is never reached.
            let $lane: usize = std::convert::identity($place);
            $body
        })*
    };
}

/// A perfect shuffle of 128 bytes. Four turn 16 words into a row for each of their bytes, and three more undo that.
#[inline(always)]
fn shuffled([a, b, c, d, e, f, g, h]: [v128; 8]) -> [v128; 8] {
    let low = i8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>;
    let high = i8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>;
    [low(a, e), high(a, e), low(b, f), high(b, f), low(c, g), high(c, g), low(d, h), high(d, h)]
}

#[inline(never)]
fn rank<const LENGTH: usize>(part: &Part, words: &mut [u64]) -> bool {
    let (bits, first, mask) = (bits::<LENGTH>(part), part.places[0].1 as u32, u8x16_splat(part.mask as u8));
    // A bit for each value, in two bytes. A permutation has all of its length, and no others.
    let powers = [
        u8x16(1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0),
        u8x16(0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128),
    ];
    let (all, zero) = (((1u16 << LENGTH) - 1).to_le_bytes().map(|byte| u8x16_splat(byte)), u8x16_splat(0));
    let mut missing = zero;
    for words in words.as_chunks_mut::<16>().0 {
        let bytes = from_fn(|pair| u64x2_shr(u64x2(words[2 * pair], words[2 * pair + 1]), first));
        let bytes = shuffled(shuffled(shuffled(shuffled(bytes))));
        let (mut lanes, mut seen) = ([zero; LONGEST], [zero; 2]);
        each!(lane in 0..LENGTH => {
            let (byte, shift) = (lane * bits / 8, (lane * bits % 8) as u32);
            let value = if shift as usize + bits > 8 {
                v128_or(u8x16_shr(bytes[byte], shift), u8x16_shl(bytes[byte + 1], 8 - shift))
            } else {
                // Shifting pairs of bytes is quicker, and the mask drops what that brings in.
                u16x8_shr(bytes[byte], shift)
            };
            lanes[lane] = v128_and(value, mask);
            seen = from_fn(|half| v128_or(seen[half], u8x16_swizzle(powers[half], lanes[lane])));
        });
        missing = v128_or(missing, v128_or(v128_xor(seen[0], all[0]), v128_xor(seen[1], all[1])));

        // For each run, the numbers of the first eight states and of the last.
        let mut numbers = [[zero; 2]; 3];
        each!(lane down 1..LENGTH => {
            let mut less = zero;
            each!(earlier in 0..lane => { less = i8x16_sub(less, i8x16_lt(lanes[earlier], lanes[lane])) });
            let digits = [u16x8_extend_low_u8x16(less), u16x8_extend_high_u8x16(less)];
            let number = &mut numbers[run_of(lane)];
            *number = from_fn(|half| i16x8_add(i16x8_mul(number[half], u16x8_splat(lane as u16 + 1)), digits[half]));
        });
        each!(quarter in 0..4 => {
            let widened = |half| [u32x4_extend_low_u16x8(half), u32x4_extend_high_u16x8(half)];
            let [low, middle, top] = numbers.map(|number| widened(number[quarter / 2])[quarter % 2]);
            let low = i32x4_add(low, i32x4_mul(middle, u32x4_splat(FACTORIALS[RUNS[1].start])));
            let weight = u32x4_splat(FACTORIALS[RUNS[2].start]);
            store(words, 2 * quarter, i64x2_add(u64x2_extend_low_u32x4(low), u64x2_extmul_low_u32x4(top, weight)));
            store(words, 2 * quarter + 1, i64x2_add(u64x2_extend_high_u32x4(low), u64x2_extmul_high_u32x4(top, weight)));
        });
    }
    !v128_any_true(missing)
}

#[inline(never)]
fn unrank<const LENGTH: usize>(part: &Part, words: &mut [u64]) {
    let (bits, first, zero) = (bits::<LENGTH>(part), part.places[0].1 as u32, u8x16_splat(0));
    for words in words.as_chunks_mut::<16>().0 {
        let (mut numbers, mut fractions) = ([[0; 16]; 3], words.map(|word| word >> WHOLE));
        each!(run down 0..=run_of(LENGTH - 1) => {
            let (lanes, numbers) = (RUNS[run].start..RUNS[run].end.min(LENGTH), &mut numbers[run]);
            *numbers = from_fn(|state| take_run(&mut fractions[state], &lanes));
        });
        let (mut numbers, mut lanes) = (numbers.map(bytemuck::cast::<[u16; 16], [v128; 2]>), [zero; LONGEST]);
        each!(lane in 1..LENGTH => {
            let (radix, number) = (lane as u16 + 1, &mut numbers[run_of(lane)]);
            let rest = number.map(|number| upper_product(number, u16x8_splat(reciprocal(radix))));
            let [low, high] = from_fn(|half| i16x8_sub(number[half], i16x8_mul(rest[half], u16x8_splat(radix))));
            (lanes[lane], *number) = (u8x16_narrow_i16x8(low, high), rest);
        });
        // A lane begins as its digit, and makes room for each later one whose digit it has reached.
        let mut bytes = [zero; 8];
        each!(lane in 0..LENGTH => {
            let mut value = lanes[lane];
            each!(later in lane + 1..LENGTH => { value = i8x16_sub(value, i8x16_ge(value, lanes[later])) });
            let (byte, shift) = (lane * bits / 8, (lane * bits % 8) as u32);
            bytes[byte] = v128_or(bytes[byte], u8x16_shl(value, shift));
            if shift as usize + bits > 8 {
                bytes[byte + 1] = u8x16_shr(value, 8 - shift);
            }
        });
        let pairs = shuffled(shuffled(shuffled(bytes)));
        each!(pair in 0..8 => { store(words, pair, u64x2_shl(pairs[pair], first)) });
    }
}

/// The width of a lane, which is at most 4, and so a constant for the lengths that take most time.
#[inline(always)]
fn bits<const LENGTH: usize>(part: &Part) -> usize {
    if LENGTH > 8 { 4 } else { part.mask.count_ones() as usize }
}

#[inline(always)]
fn run_of(lane: usize) -> usize {
    usize::from(lane >= RUNS[1].start) + usize::from(lane >= RUNS[2].start)
}

#[inline(always)]
fn upper_product(a: v128, b: v128) -> v128 {
    u16x8_narrow_i32x4(u32x4_shr(u32x4_extmul_low_u16x8(a, b), 16), u32x4_shr(u32x4_extmul_high_u16x8(a, b), 16))
}

#[inline(always)]
fn store(words: &mut [u64; 16], pair: usize, value: v128) {
    words.as_chunks_mut().0[pair] = bytemuck::cast::<v128, [u64; 2]>(value);
}
