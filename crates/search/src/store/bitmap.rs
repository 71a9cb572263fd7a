//! A set of ranks, a bit for each.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prefetch_index::prefetch_index;

use crate::Reason;
use crate::memory::{Budget, Zeroed};
use crate::platform::cpu::Cpu;

/// Words in a piece.
const PIECE: usize = 512;

/// Past this many words a bitmap has left the second-level cache, and prefetching pays.
const CACHED: usize = 1 << 17;

/// Ranks that are read before any is written, so that the processor need not wait to see whether they collide.
const GROUP: usize = 8;

pub(super) struct Bitmap {
    words: Zeroed<AtomicU64>,
    cpu: Cpu,
}

#[inline(always)]
fn locate(words: &[AtomicU64], rank: u64) -> (&AtomicU64, u64) {
    (&words[(rank / 64) as usize], 1 << (rank % 64))
}

impl Bitmap {
    pub(super) fn new(ranks: u64, budget: &Budget) -> Result<Self, Reason> {
        let length = usize::try_from(ranks.div_ceil(64)).map_err(|_| Reason::Memory)?;
        Ok(Self { words: Zeroed::new(length, budget)?, cpu: Cpu::best() })
    }

    pub(super) fn pieces(&self) -> usize {
        self.words.len().div_ceil(PIECE)
    }

    fn span(&self, piece: usize) -> Range<usize> {
        piece * PIECE..self.words.len().min((piece + 1) * PIECE)
    }

    pub(super) fn contains(&self, rank: u64) -> bool {
        let (word, bit) = locate(&self.words, rank);
        word.load(Relaxed) & bit != 0
    }

    /// Appends the ranks of a piece, ascending.
    pub(super) fn list(&self, piece: usize, ranks: &mut Vec<u64>) {
        let (words, first) = (&self.words[self.span(piece)], (piece * PIECE * 64) as u64);
        self.cpu.run(
            #[inline(always)]
            || {
                let total: usize = words.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum();
                let mut end = ranks.len();
                ranks.resize(end + total + 4, 0);
                for (word, base) in words.iter().zip((first..).step_by(64)) {
                    let mut bits = word.load(Relaxed);
                    let mut at = end;
                    end += bits.count_ones() as usize;
                    // Four at a time, wanted or not, mispredicts less than one at a time.
                    loop {
                        for rank in &mut ranks[at..at + 4] {
                            *rank = base + u64::from(bits.trailing_zeros());
                            bits &= bits.wrapping_sub(1);
                        }
                        at += 4;
                        if bits == 0 {
                            break;
                        }
                    }
                }
                ranks.truncate(end);
            },
        );
    }

    #[inline(always)]
    fn in_groups(&self, ranks: &[u64], mut visit: impl FnMut(&[AtomicU64], u64)) {
        let (words, (groups, rest)) = (&*self.words, ranks.as_chunks::<GROUP>());
        for (place, &group) in groups.iter().enumerate() {
            if let Some(later) = groups.get(place + 4).filter(|_| words.len() > CACHED) {
                later.iter().for_each(|&rank| prefetch_index(words, (rank / 64) as usize));
            }
            group.into_iter().for_each(|rank| visit(words, rank));
        }
        rest.iter().for_each(|&rank| visit(words, rank));
    }

    /// Adds ranks to a bitmap that no other thread is writing.
    pub(super) fn mark(&self, ranks: &[u64]) {
        self.cpu.run(
            #[inline(always)]
            || {
                self.in_groups(
                    ranks,
                    #[inline(always)]
                    |words, rank| {
                        let (word, bit) = locate(words, rank);
                        word.store(word.load(Relaxed) | bit, Relaxed);
                    },
                );
            },
        );
    }

    /// Adds ranks beside other threads.
    pub(super) fn mark_shared(&self, ranks: &[u64]) {
        self.in_groups(ranks, |words, rank| {
            let (word, bit) = locate(words, rank);
            word.fetch_or(bit, Relaxed);
        });
    }

    /// Adds `ranks` beside other threads, and replaces `fresh` by those that this call was the first to add.
    pub(super) fn claim(&self, ranks: &[u64], fresh: &mut Vec<u64>) {
        fresh.resize(ranks.len(), 0);
        let mut count = 0;
        self.cpu.run(
            #[inline(always)]
            || {
                // A plain read rules out most ranks, and an atomic write costs as much as many reads.
                let fresh = &mut fresh[..];
                self.in_groups(
                    ranks,
                    #[inline(always)]
                    |words, rank| {
                        let (word, bit) = locate(words, rank);
                        fresh[count] = rank;
                        count += usize::from(word.load(Relaxed) & bit == 0);
                    },
                );
            },
        );
        fresh.truncate(count);
        let words = &*self.words;
        fresh.retain(|&rank| {
            let (word, bit) = locate(words, rank);
            word.fetch_or(bit, Relaxed) & bit == 0
        });
    }

    /// For one piece: leaves in the first of `marks` what any of them holds and this set lacks, adds that to this set,
    /// and returns how many ranks it is.
    pub(super) fn absorb(&self, marks: &[Self], piece: usize) -> u64 {
        let span = self.span(piece);
        let (seen, layer) = (&self.words[span.clone()], &marks[0].words[span.clone()]);
        for other in &marks[1..] {
            for (word, more) in layer.iter().zip(&other.words[span.clone()]) {
                word.store(word.load(Relaxed) | more.load(Relaxed), Relaxed);
            }
        }
        self.cpu.run(
            #[inline(always)]
            || {
                let mut count = 0;
                for (seen, word) in seen.iter().zip(layer) {
                    let (old, marked) = (seen.load(Relaxed), word.load(Relaxed));
                    seen.store(old | marked, Relaxed);
                    word.store(marked & !old, Relaxed);
                    count += u64::from((marked & !old).count_ones());
                }
                count
            },
        )
    }
}
