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

/// Adds to each word that of each source whose place differs by the bits beside it.
#[inline(always)]
fn gather<const SOURCES: usize>(words: &mut [u64; PIECE], sources: [(&[AtomicU64; PIECE], usize); SOURCES]) {
    for (place, word) in words.iter_mut().enumerate() {
        *word = sources.iter().fold(*word, |word, (source, bits)| word | source[place ^ bits].load(Relaxed));
    }
}

/// Moves each bit of each word to the place that differs by the six lowest of `toggle`.
#[inline(always)]
fn toggle_places(words: &mut [u64], toggle: u64) {
    /// Shifts by a constant are twice as quick in a browser.
    #[inline(always)]
    fn by<const DISTANCE: u32>(words: &mut [u64], toggle: u64) {
        let lower = u64::MAX / ((1 << DISTANCE) + 1);
        if toggle & u64::from(DISTANCE) != 0 {
            for word in words {
                *word = (*word & lower) << DISTANCE | *word >> DISTANCE & lower;
            }
        }
    }
    by::<1>(words, toggle);
    by::<2>(words, toggle);
    by::<4>(words, toggle);
    by::<8>(words, toggle);
    by::<16>(words, toggle);
    by::<32>(words, toggle);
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
        let (words, first) = (&self.words[self.span(piece)], 64 * (piece * PIECE) as u64);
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
    /// be a power of two, and whole pieces. It is quickest if the toggles are sorted by their six lowest bits.
    pub(super) fn mark_toggled(&self, sources: &Self, toggles: &[u64], piece: usize) {
        let (mut marked, pieces) = ([0; PIECE], sources.words.as_chunks::<PIECE>().0);
        let source = |toggle: u64| (&pieces[piece ^ ((toggle / 64) as usize / PIECE)], (toggle / 64) as usize % PIECE);
        self.cpu.run(
            #[inline(always)]
            || {
                // What is marked so far is kept with its bits in the order that the toggles at hand give them. So only
                // the low bits in which one group differs from the next cost a pass, and the last leaves it upright.
                let mut groups = toggles.chunk_by(|a, b| a % 64 == b % 64).peekable();
                while let Some(group) = groups.next() {
                    let (fours, rest) = group.as_chunks::<4>();
                    for four in fours {
                        gather(&mut marked, four.map(source));
                    }
                    for &toggle in rest {
                        gather(&mut marked, [source(toggle)]);
                    }
                    toggle_places(&mut marked, group[0] ^ groups.peek().map_or(0, |next| next[0]));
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
