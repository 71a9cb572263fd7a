//! A set of ranks, a bit for each.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prefetch_index::prefetch_index;

use crate::Reason;
use crate::memory::{Budget, Zeroed};
use crate::platform::cpu::Cpu;

/// Words in a piece.
const PIECE: usize = 512;

/// Past this many words a bitmap has left the caches, and prefetching pays.
const CACHED: usize = 1 << 20;

pub(super) struct Bitmap {
    words: Zeroed<AtomicU64>,
    cpu: Cpu,
}

#[inline(always)]
fn locate(words: &[AtomicU64], rank: u64) -> (&AtomicU64, u64) {
    (&words[(rank / 64) as usize], 1 << (rank % 64))
}

/// Writes the ranks in the words at `places`, where the first word's begin at `first`. Writing `AT_ONCE` of them,
/// wanted or not, mispredicts less than one at a time, and needs that much spare room.
#[inline(always)]
fn list_bits<const AT_ONCE: usize>(words: &[AtomicU64], places: &[u16], first: u64, ranks: &mut [u64]) {
    let mut end = 0;
    for &place in places {
        let (mut bits, base, mut at) = (words[usize::from(place)].load(Relaxed), first + 64 * u64::from(place), end);
        end += bits.count_ones() as usize;
        loop {
            for rank in &mut ranks[at..at + AT_ONCE] {
                *rank = base + u64::from(bits.trailing_zeros());
                bits &= bits.wrapping_sub(1);
            }
            at += AT_ONCE;
            if bits == 0 {
                break;
            }
        }
    }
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
                // Most words of most layers are empty, and are set aside without a branch.
                let (mut places, mut filled, mut total) = ([0u16; PIECE], 0, 0);
                for (place, word) in (0..).zip(words) {
                    let count = word.load(Relaxed).count_ones() as usize;
                    places[filled % PIECE] = place;
                    (filled, total) = (filled + usize::from(count > 0), total + count);
                }
                let (start, filled) = (ranks.len(), &places[..filled]);
                ranks.resize(start + total + 8, 0);
                if total <= 3 * filled.len() {
                    list_bits::<4>(words, filled, first, &mut ranks[start..]);
                } else {
                    list_bits::<8>(words, filled, first, &mut ranks[start..]);
                }
                ranks.truncate(start + total);
            },
        );
    }

    /// Neighbours among `ranks` often share a word, and each write would wait for the one before. So four quarters take
    /// turns, and a group is read before any of it is visited.
    #[inline(always)]
    fn in_groups(&self, ranks: &[u64], mut visit: impl FnMut(&[AtomicU64], u64)) {
        let (words, (pairs, _)) = (&*self.words, ranks.as_chunks::<2>());
        let length = pairs.len() / 4;
        let [a, b, c, d] = [
            &pairs[..length],
            &pairs[length..][..length],
            &pairs[2 * length..][..length],
            &pairs[3 * length..][..length],
        ];
        for place in 0..length {
            if words.len() > CACHED && place + 4 < length {
                for &rank in [a[place + 4], b[place + 4], c[place + 4], d[place + 4]].as_flattened() {
                    prefetch_index(words, (rank / 64) as usize);
                }
            }
            let (a, b, c, d) = (a[place], b[place], c[place], d[place]);
            for rank in [a[0], b[0], c[0], d[0], a[1], b[1], c[1], d[1]] {
                visit(words, rank);
            }
        }
        ranks[8 * length..].iter().for_each(|&rank| visit(words, rank));
    }

    /// Makes one piece the ranks that differ from one of `sources` by one of `toggles`, 64 at a time. The domain must
    /// be a power of two, and whole pieces. It is quickest if toggles with like low bits stand together.
    pub(super) fn mark_toggled(&self, sources: &Self, toggles: &[u64], piece: usize) {
        /// For each bit of a rank that names a place in a word, the places where it is 0.
        const LOWER: [u64; 6] = [!0 / 3, !0 / 5, !0 / 0x11, !0 / 0x101, !0 / 0x1_0001, !0 / 0x1_0000_0001];
        let mut marked = [0; PIECE];
        self.cpu.run(
            #[inline(always)]
            || {
                // What is marked so far is kept flipped within each word as the toggle at hand flips it. So only the
                // bits in which two neighbours differ cost a pass, and the last pass leaves it upright.
                for (&toggle, next) in toggles.iter().zip(toggles.iter().skip(1).chain([&0])) {
                    let (other, within) = ((toggle / 64) as usize / PIECE, (toggle / 64) as usize % PIECE);
                    let source = sources.words.as_chunks::<PIECE>().0[piece ^ other].as_chunks::<4>().0;
                    // Atomic loads are not vectorised, so they go four to a round.
                    for (place, [a, b, c, d]) in marked.as_chunks_mut().0.iter_mut().enumerate() {
                        let word = |lane: usize| source[place ^ (within / 4)][lane ^ (within % 4)].load(Relaxed);
                        (*a, *b, *c, *d) = (*a | word(0), *b | word(1), *c | word(2), *d | word(3));
                    }
                    for (bit, lower) in LOWER.into_iter().enumerate().filter(|(bit, _)| (toggle ^ next) >> bit & 1 == 1)
                    {
                        let flip = |word: u64| (word & lower) << (1 << bit) | word >> (1 << bit) & lower;
                        for words in marked.as_chunks_mut::<8>().0 {
                            words.iter_mut().for_each(|word| *word = flip(*word));
                        }
                    }
                }
            },
        );
        self.words[self.span(piece)].iter().zip(marked).for_each(|(word, marked)| word.store(marked, Relaxed));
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
