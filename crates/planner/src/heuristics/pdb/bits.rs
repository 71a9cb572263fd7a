//! The ones of a line of bits.

use crate::sas::bits::ones;

/// A bit for each of at most 64 words that `mask` does not leave empty. In a sparse line that cannot be predicted.
#[inline(always)]
fn taken(words: &[u64], mask: u64) -> u64 {
    words.iter().enumerate().fold(0, |taken, (place, &word)| taken | u64::from(word & mask != 0) << place)
}

#[inline(always)]
pub(super) fn each_bit(line: &[u64], mut visit: impl FnMut(usize)) {
    for (first, words) in (0..).step_by(64).zip(line.chunks(64)) {
        for place in ones(taken(words, u64::MAX)) {
            for bit in ones(words[place]) {
                visit(64 * (first + place) + bit);
            }
        }
    }
}

/// Lists the ones of some words.
pub(crate) struct Ones(Box<[u16; Self::WORDS * 64 + Self::UNROLLED]>);

impl Ones {
    /// The most words that it takes at a time.
    pub(crate) const WORDS: usize = 64;

    /// So many places are written whether or not a word has that many ones, as a branch for each would cost more.
    const UNROLLED: usize = 4;

    pub(crate) fn new() -> Self {
        Self(Box::new([0; _]))
    }

    /// The places of the ones that `mask` leaves of each word.
    #[inline(always)]
    pub(crate) fn of(&mut self, words: &[u64], mask: u64) -> &[u16] {
        let mut count = 0;
        for place in ones(taken(words, mask)) {
            let (mut word, mut next) = (words[place] & mask, count);
            count += word.count_ones() as usize;
            while next < count {
                for one in &mut self.0[next..next + Self::UNROLLED] {
                    *one = (64 * place as u32 + word.trailing_zeros()) as u16;
                    word &= word.wrapping_sub(1);
                }
                next += Self::UNROLLED;
            }
        }
        &self.0[..count]
    }
}
