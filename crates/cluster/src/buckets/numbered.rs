//! Seen ranks, as a bitmap on disk for each bucket.
//!
//! The ranks that come are marked in another bitmap, and the two are compared a word at a time. As many buckets as
//! memory allows keep their marks there, and so never write an inbox. A few ranks go straight to their pages instead.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Zeroed};
use fewest_search::parts::Cpu;
use prefetch_index::prefetch_index;

use super::inbox::Inbox;
use super::layout::Layout;
use super::seen::{Seen, Settling};
use crate::disk::{Extent, PAGE, Scratch};
use crate::error::Result;

/// The words of a page that are bits.
const BITS: usize = PAGE - 1;

/// The pages that are read at a time.
const STRETCH: usize = 32;

/// New ranks are passed on 2 to this power at a time, and cleared while they are in the cache.
const PART: u32 = 20;

#[derive(Clone, Default)]
struct Bucket {
    /// For each walk. One that is missing is empty.
    seen: [Option<Extent>; 2],
    /// Whether it has marks in memory.
    is_marked: bool,
    /// Marks on disk, which take the place of an inbox that has grown large.
    marks: Option<Extent>,
}

pub(super) struct Numbered {
    shift: u32,
    /// This worker's number, and how many there are.
    place: (usize, usize),
    buckets: Vec<Bucket>,
    /// A bitmap for each of the first `resident` buckets, and one that the others share. Settling leaves it empty.
    marks: Zeroed<u64>,
    resident: usize,
    buffer: Vec<u64>,
    cpu: Cpu,
}

/// Neighbours often share a word, and each write would wait for the one before. So four quarters take turns.
fn mark(marks: &mut [u64], records: &[u8], cpu: Cpu) {
    const AHEAD: usize = 16;
    let (offsets, last) = (bytemuck::cast_slice::<_, u32>(records), marks.len() - 1);
    let word = |offset: u32| (offset as usize / 64) & last;
    cpu.run(
        #[inline(always)]
        || {
            let length = offsets.len().saturating_sub(AHEAD) / 4;
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|quarter| &offsets[quarter * length..][..(length + AHEAD).min(offsets.len())]);
            for place in 0..length {
                for offset in [a[place + AHEAD], b[place + AHEAD], c[place + AHEAD], d[place + AHEAD]] {
                    prefetch_index(&*marks, word(offset));
                }
                for offset in [a[place], b[place], c[place], d[place]] {
                    marks[word(offset)] |= 1 << (offset % 64);
                }
            }
            offsets[4 * length..].iter().for_each(|&offset| marks[word(offset)] |= 1 << (offset % 64));
        },
    );
}

/// Goes through a bitmap on disk beside one in memory.
struct Sweep<'s, 'd> {
    marks: &'s mut [u64],
    buffer: &'s mut Vec<u64>,
    scratch: &'s mut Scratch<'d>,
    check: &'s mut dyn FnMut() -> Result<()>,
}

impl Sweep<'_, '_> {
    /// Makes each mark what `change` gives for the word on disk and that mark. If `is_adding`, the old marks are added
    /// to the disk.
    fn over(&mut self, kept: &mut Option<Extent>, is_adding: bool, change: impl Fn(u64, u64) -> u64) -> Result<()> {
        let is_empty = kept.is_none();
        let extent = match *kept {
            Some(extent) => extent,
            None => *kept.insert(self.scratch.allocate((self.marks.len().div_ceil(BITS) * PAGE) as u64)?),
        };
        for (at, marks) in (extent.start..).step_by(STRETCH * PAGE).zip(self.marks.chunks_mut(STRETCH * BITS)) {
            (self.check)()?;
            self.buffer.resize(marks.len().div_ceil(BITS) * PAGE, 0);
            if is_empty {
                self.buffer.fill(0);
            } else {
                self.scratch.read(at, self.buffer, PAGE)?;
            }
            let mut added = 0;
            for (page, marks) in self.buffer.chunks_mut(PAGE).zip(marks.chunks_mut(BITS)) {
                for (word, mark) in page.iter_mut().zip(marks) {
                    added |= *mark & !*word;
                    (*word, *mark) = (*word | if is_adding { *mark } else { 0 }, change(*word, *mark));
                }
            }
            if is_empty || is_adding && added != 0 {
                self.scratch.write(at, self.buffer, PAGE)?;
            }
        }
        Ok(())
    }
}

impl Numbered {
    pub(super) fn new(layout: Layout, shift: u32, worker: usize, budget: &Budget) -> Result<Self, Reason> {
        let (words, owned) = (1usize << (shift - 6), layout.owned());
        let bitmaps = (layout.means.memory.saturating_sub(layout.overhead()) / (8 * words)).clamp(1, owned);
        Ok(Self {
            shift,
            place: (worker, layout.means.workers),
            buckets: vec![Bucket::default(); owned],
            marks: Zeroed::new(bitmaps * words, budget)?,
            resident: if bitmaps == owned { owned } else { bitmaps - 1 },
            buffer: Vec::new(),
            cpu: Cpu::best(),
        })
    }

    fn words(&self) -> usize {
        1 << (self.shift - 6)
    }

    fn first_rank(&self, bucket: usize) -> u64 {
        ((bucket * self.place.1 + self.place.0) as u64) << self.shift
    }

    /// Reads only the pages that the ranks lie in.
    fn settle_few(
        &mut self,
        first: u64,
        offsets: &mut [u32],
        seen: Extent,
        scratch: &Scratch,
        settling: &mut Settling,
    ) -> Result<()> {
        let (page_of, is_adding) = (|offset: u32| offset as usize / 64 / BITS, settling.wanted.is_new());
        offsets.sort_unstable();
        self.buffer.resize(PAGE, 0);
        for offsets in offsets.chunk_by(|&a, &b| page_of(a) == page_of(b)) {
            let (at, mut is_changed) = (seen.start + (page_of(offsets[0]) * PAGE) as u64, false);
            (settling.check)()?;
            scratch.read(at, &mut self.buffer, PAGE)?;
            for &offset in offsets {
                let (word, bit) = (&mut self.buffer[offset as usize / 64 % BITS], 1 << (offset % 64));
                if (*word & bit == 0) == is_adding {
                    (*word, is_changed) = (*word | bit, is_adding);
                    settling.packer.rank(first + u64::from(offset))?;
                }
            }
            if is_changed {
                scratch.write(at, &mut self.buffer, PAGE)?;
            }
        }
        Ok(())
    }
}

impl Seen for Numbered {
    fn hold(&mut self, bucket: usize, records: &[u8]) -> bool {
        if bucket < self.resident {
            let words = self.words();
            mark(&mut self.marks[bucket * words..][..words], records, self.cpu);
            self.buckets[bucket].is_marked = true;
        }
        bucket < self.resident
    }

    fn holds(&self, bucket: usize) -> bool {
        self.buckets[bucket].is_marked || self.buckets[bucket].marks.is_some()
    }

    fn settle(
        &mut self,
        bucket: usize,
        inbox: &mut Inbox,
        scratch: &mut Scratch,
        settling: &mut Settling,
    ) -> Result<()> {
        let (first, words, walk) = (self.first_rank(bucket), self.words(), settling.wanted.walk());
        match (inbox.in_memory(), self.buckets[bucket].seen[walk]) {
            (Some(_), _) if !settling.is_last => return Ok(()),
            (Some(records), Some(seen)) if !self.holds(bucket) => {
                self.settle_few(first, bytemuck::cast_slice_mut(records), seen, scratch, settling)?;
                inbox.clear(scratch);
                return Ok(());
            }
            _ => {}
        }
        let (marks, cpu) = (&mut self.marks[bucket.min(self.resident) * words..][..words], self.cpu);
        inbox.read(scratch, &mut self.buffer, |records, _| (settling.check)().map(|()| mark(marks, records, cpu)))?;
        inbox.clear(scratch);
        let bucket = &mut self.buckets[bucket];
        let mut sweep = Sweep { marks, buffer: &mut self.buffer, scratch, check: settling.check };
        // A layer is written in one go, since a dense one takes far less as a bitmap than in several lists.
        if !settling.is_last {
            return sweep.over(&mut bucket.marks, true, |_, _| 0);
        }
        if let Some(kept) = bucket.marks.take() {
            sweep.over(&mut Some(kept), false, |kept, mark| kept | mark)?;
            sweep.scratch.release(kept);
        }
        if settling.wanted.is_new() {
            sweep.over(&mut bucket.seen[walk], true, |seen, mark| mark & !seen)?;
        } else {
            sweep.over(&mut bucket.seen[walk], false, |seen, mark| mark & seen)?;
        }
        for (first, marks) in (first..).step_by(1 << PART).zip(marks.chunks_mut(1 << (PART - 6))) {
            (settling.check)()?;
            settling.packer.bitmap(first, marks)?;
            marks.fill(0);
        }
        bucket.is_marked = false;
        Ok(())
    }

    fn bytes(&self) -> u64 {
        8 * ((self.buckets.len() - self.resident) * self.words()) as u64
    }
}
