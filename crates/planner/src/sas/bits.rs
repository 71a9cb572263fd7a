//! Sets of numbers as the bits of some words.

use std::ops::Range;

/// The words for the numbers below `end`.
pub(crate) fn words_for(end: usize) -> usize {
    end.div_ceil(64)
}

#[inline]
pub(crate) fn has(set: &[u64], member: u32) -> bool {
    set[member as usize / 64] >> (member % 64) & 1 == 1
}

#[inline]
pub(crate) fn add(set: &mut [u64], member: u32) {
    set[member as usize / 64] |= 1 << (member % 64);
}

#[inline]
pub(crate) fn remove(set: &mut [u64], member: u32) {
    set[member as usize / 64] &= !(1 << (member % 64));
}

#[inline]
pub(crate) fn intersect(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

#[inline]
pub(crate) fn unite(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

pub(crate) fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

/// The places of the ones of a word.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// The members that one word of a set stands for, rising.
#[inline]
pub(crate) fn in_word(place: usize, word: u64) -> impl Iterator<Item = u32> + Clone {
    ones(word).map(move |bit| (64 * place + bit) as u32)
}

#[inline]
pub(crate) fn members(set: &[u64]) -> impl Iterator<Item = u32> + Clone {
    set.iter().enumerate().flat_map(|(place, &word)| in_word(place, word))
}

/// The place of each word that a range of numbers lies in, and its bits there. The range may not be empty.
#[inline]
pub(crate) fn spanning(range: Range<u32>) -> impl Iterator<Item = (usize, u64)> + Clone {
    let (first, last) = (range.start as usize / 64, (range.end as usize - 1) / 64);
    (first..last + 1).map(move |place| {
        let low = if place == first { u64::MAX << (range.start % 64) } else { u64::MAX };
        (place, if place == last { low & u64::MAX >> (63 - (range.end - 1) % 64) } else { low })
    })
}
