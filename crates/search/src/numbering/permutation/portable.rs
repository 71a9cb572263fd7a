//! Every pass is a plain loop over the states, which compilers are sure to vectorise.

use std::ops::Range;

use super::{FACTORIALS, LONGEST, RUNS, WHOLE, reciprocal, take_run};
use crate::numbering::{BLOCK, Part, STRETCH};

/// Room to work on a stretch of states.
#[repr(align(64))]
pub(in crate::numbering) struct Rows {
    /// Signed bytes are what every vector unit compares.
    lanes: [[i8; STRETCH]; LONGEST],
    digits: [i8; STRETCH],
    eights: [u32; STRETCH],
    fours: [u16; STRETCH],
}

#[inline(always)]
fn runs(length: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    RUNS.into_iter().map(move |run| run.start..run.end.min(length)).filter(|run| !run.is_empty())
}

/// Sets each of `into` from the same place of `from`, as far as both go.
#[inline(always)]
fn pass<A: Copy, B: Copy>(into: &mut [A], from: &[B], value: impl Fn(A, B) -> A) {
    for (into, &from) in into.iter_mut().zip(from) {
        *into = value(*into, from);
    }
}

impl Rows {
    pub(in crate::numbering) fn new() -> Self {
        Self { lanes: [[0; _]; _], digits: [0; _], eights: [0; _], fours: [0; _] }
    }

    /// Replaces whole blocks of words by their ranks. Returns whether all hold a permutation.
    #[inline(always)]
    pub(in crate::numbering) fn rank(&mut self, part: &Part, words: &mut [u64]) -> bool {
        let (Self { lanes, digits, eights, fours }, count) = (self, words.len());
        let (length, bits, mask) = (part.places.len(), part.mask.count_ones() as usize, part.mask as u8);
        // Halving the words until they are bytes takes far fewer instructions than a shift for each lane.
        for (lane, &(_, shift)) in part.places.iter().enumerate() {
            if lane % 8 == 0 {
                pass(eights, words, |_, word| (word >> (shift % 64)) as u32);
            }
            if lane % 4 == 0 {
                pass(fours, &eights[..count], |_, eight| (eight >> (lane % 8 * bits % 32)) as u16);
            }
            pass(&mut lanes[lane], &fours[..count], |_, four| ((four >> (lane % 4 * bits % 16)) as u8 & mask) as i8);
        }
        let mut is_wrong = [0i8; BLOCK];
        for run in runs(length) {
            fours[..count].fill(0);
            for lane in run.clone().rev() {
                for (block, digits) in digits[..count].as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                    let (row, mut less) = (lanes[lane].as_chunks::<BLOCK>().0[block], [0; BLOCK]);
                    pass(&mut is_wrong, &row, |is_wrong, value| is_wrong | -i8::from(value >= length as i8));
                    for earlier in &lanes[..lane] {
                        let earlier = &earlier.as_chunks::<BLOCK>().0[block];
                        for state in 0..BLOCK {
                            less[state] += i8::from(earlier[state] < row[state]);
                            is_wrong[state] |= -i8::from(earlier[state] == row[state]);
                        }
                    }
                    *digits = less;
                }
                pass(fours, &digits[..count], |number, digit| number * (lane as u16 + 1) + u16::from(digit as u8));
            }
            if run.start == 0 {
                pass(words, fours, |_, number| number.into());
            } else {
                let weight = FACTORIALS[run.start];
                pass(words, fours, |rank, number| rank + u64::from(number) * u64::from(weight));
            }
        }
        is_wrong == [0; BLOCK]
    }

    /// Replaces whole blocks of ranks, as fractions of all permutations, by their words.
    #[inline(always)]
    pub(in crate::numbering) fn unrank(&mut self, part: &Part, words: &mut [u64]) {
        let (Self { lanes, fours, .. }, count) = (self, words.len());
        let (length, bits) = (part.places.len(), part.mask.count_ones() as usize);
        words.iter_mut().for_each(|fraction| *fraction >>= WHOLE);
        for run in runs(length).rev() {
            for (fraction, number) in words.iter_mut().zip(&mut *fours) {
                *number = take_run(fraction, &run);
            }
            for lane in run.filter(|&lane| lane > 0) {
                let (radix, reciprocal) = (lane as u16 + 1, reciprocal(lane as u16 + 1));
                for (digit, number) in lanes[lane].iter_mut().zip(&mut fours[..count]) {
                    let rest = ((u32::from(*number) * u32::from(reciprocal)) >> 16) as u16;
                    (*digit, *number) = ((*number - rest * radix) as i8, rest);
                }
            }
        }
        // A lane begins as its digit, and makes room for each later one whose digit it has reached.
        lanes[0].fill(0);
        for lane in 0..length {
            let (earlier, later) = lanes[..length].split_at_mut(lane + 1);
            for (block, values) in earlier[lane][..count].as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                let mut row = *values;
                for later in &*later {
                    pass(&mut row, &later.as_chunks::<BLOCK>().0[block], |value, digit| {
                        value + i8::from(value >= digit)
                    });
                }
                *values = row;
            }
        }
        words.fill(0);
        for (rows, places) in lanes[..length].chunks(4).zip(part.places.chunks(4)) {
            fours[..count].fill(0);
            for (lane, row) in rows.iter().enumerate() {
                pass(fours, &row[..count], |four, value| four | u16::from(value as u8) << (lane * bits % 16));
            }
            pass(words, fours, |word, four| word | u64::from(four) << (places[0].1 % 64));
        }
    }
}
