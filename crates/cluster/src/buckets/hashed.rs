//! Seen states, as a hash table on disk for each bucket.
//!
//! A state lies in the page that its hash names, and a table doubles when a page is full. Settling works on a *window*
//! of pages in memory: the whole table if it fits, or else one part after another, each with its own pass over the
//! inbox. If fewer states have come than there are pages, each takes just its own page as the window.

use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::{Budget, Zeroed};
use prefetch_index::prefetch_index;

use super::inbox::Inbox;
use super::layout::{Layout, hash, split};
use super::seen::{Seen, Settling};
use crate::disk::{Extent, PAGE, Scratch};
use crate::error::Result;

/// States whose slots are prefetched together.
const GROUP: usize = 64;

/// The words that doubling reads at a time.
const STRETCH: usize = 8 * PAGE;

/// A page is a count of states, slots for them, and its checksum. An empty slot is all zeros.
#[derive(Clone, Copy)]
struct Shape {
    width: usize,
    words: usize,
    slots: usize,
    buckets: u64,
}

enum Probe {
    Known,
    /// It belongs at this word.
    Absent(usize),
}

impl Shape {
    /// The page of a state among so many, and its first slot there.
    #[inline(always)]
    fn locate(self, state: &[u64], pages: u64) -> (u64, usize) {
        let hash = hash(state);
        (split(split(hash, self.buckets).1, pages).0, (usize::from(hash as u16) * self.slots) >> 16)
    }

    /// Some slot is always empty.
    #[inline(always)]
    fn probe(self, page: &[u64], mut slot: usize, state: &[u64]) -> Probe {
        loop {
            let at = 1 + slot * state.len();
            let found = &page[at..at + state.len()];
            if found.iter().zip(state).all(|(a, b)| a == b) {
                return Probe::Known;
            } else if is_zero(found) {
                return Probe::Absent(at);
            }
            slot = if slot + 1 == self.slots { 0 } else { slot + 1 };
        }
    }

    fn is_full(self, page: &[u64]) -> bool {
        page[0] as usize >= self.slots - self.slots / 8
    }
}

#[inline(always)]
fn is_zero(state: &[u64]) -> bool {
    state.iter().all(|&word| word == 0)
}

#[inline(always)]
fn put(page: &mut [u64], at: usize, state: &[u64]) {
    page[at..at + state.len()].copy_from_slice(state);
    page[0] += 1;
}

#[derive(Clone, Copy)]
struct Table {
    extent: Extent,
    pages: u64,
    /// Whether it has the state that looks like an empty slot.
    has_zero: bool,
}

struct Window {
    shape: Shape,
    words: Zeroed<u64>,
    budget: Budget,
    /// The pages that it may hold, and those that it does.
    most: u64,
    pages: Range<u64>,
    is_changed: bool,
}

impl Window {
    fn held(&self) -> usize {
        (self.pages.end - self.pages.start) as usize * self.shape.words
    }

    /// Takes in as many of `pages` as it may.
    fn load(&mut self, table: &Table, pages: Range<u64>, scratch: &Scratch) -> Result<()> {
        self.pages = pages.start..pages.end.min(pages.start + self.most);
        let (held, page) = (self.held(), self.shape.words);
        if self.words.len() < held {
            self.words = Zeroed::new(0, &self.budget)?;
            self.words = Zeroed::new(held, &self.budget)?;
        }
        scratch.read(table.extent.start + pages.start * page as u64, &mut self.words[..held], page)
    }

    fn store(&mut self, table: &Table, scratch: &Scratch) -> Result<()> {
        let (held, page) = (self.held(), self.shape.words);
        let held = &mut self.words[..if std::mem::take(&mut self.is_changed) { held } else { 0 }];
        scratch.write(table.extent.start + self.pages.start * page as u64, held, page)
    }

    /// Settles those of `states` that belong in it. It may then be another window, on a larger table.
    fn settle(
        &mut self,
        table: &mut Table,
        mut states: &[u64],
        scratch: &mut Scratch,
        settling: &mut Settling,
    ) -> Result<()> {
        loop {
            let done = match self.shape.width {
                1 => self.settle_until_full(table, states, 1, settling)?,
                width => self.settle_until_full(table, states, width, settling)?,
            };
            states = &states[done * self.shape.width..];
            if states.is_empty() {
                return Ok(());
            }
            self.store(table, scratch)?;
            double(table, self.shape, scratch, settling)?;
            self.load(table, 2 * self.pages.start..2 * self.pages.end, scratch)?;
        }
    }

    /// Says how many of the states it has dealt with.
    #[inline(always)]
    fn settle_until_full(
        &mut self,
        table: &mut Table,
        states: &[u64],
        width: usize,
        settling: &mut Settling,
    ) -> Result<usize> {
        let (shape, words, is_adding) = (self.shape, &mut self.words[..], settling.wanted.is_new());
        let (first, held) = (self.pages.start, self.pages.end - self.pages.start);
        let mut inside = [(0, 0, 0); GROUP];
        for (done, group) in (0..).step_by(GROUP).zip(states.chunks(GROUP * width)) {
            let mut count = 0;
            for (place, state) in group.chunks_exact(width).enumerate() {
                let (page, slot) = shape.locate(state, table.pages);
                let is_inside = page.wrapping_sub(first) < held;
                let start = if is_inside { (page - first) as usize * shape.words } else { 0 };
                prefetch_index(&*words, start + 1 + slot * width);
                inside[count % GROUP] = (place, start, slot);
                count += usize::from(is_inside);
            }
            for &(place, start, slot) in &inside[..count] {
                let (state, page) = (&group[place * width..][..width], &mut words[start..start + shape.words]);
                let is_known = match shape.probe(page, slot, state) {
                    Probe::Known if is_zero(state) => {
                        let had_zero = table.has_zero;
                        table.has_zero |= is_adding;
                        had_zero
                    }
                    Probe::Known => true,
                    Probe::Absent(_) if !is_adding => false,
                    Probe::Absent(_) if shape.is_full(page) => return Ok(done + place),
                    Probe::Absent(at) => {
                        put(page, at, state);
                        self.is_changed = true;
                        false
                    }
                };
                if is_known != is_adding {
                    settling.packer.state(state)?;
                }
            }
        }
        Ok(states.len() / width)
    }
}

/// Splits each page in two.
fn double(table: &mut Table, shape: Shape, scratch: &mut Scratch, settling: &mut Settling) -> Result<()> {
    let (extent, pages) = (scratch.allocate(2 * table.extent.length)?, 2 * table.pages);
    let mut old = vec![0; table.extent.length.min(STRETCH.max(shape.words) as u64) as usize];
    let mut new = vec![0; 2 * old.len()];
    for done in (0..table.extent.length).step_by(old.len()) {
        (settling.check)()?;
        scratch.read(table.extent.start + done, &mut old, shape.words)?;
        new.fill(0);
        for (page, halves) in old.chunks(shape.words).zip(new.chunks_mut(2 * shape.words)) {
            let slots = &page[1..1 + shape.slots * shape.width];
            match shape.width {
                1 => deal(shape, slots, 1, pages, halves),
                width => deal(shape, slots, width, pages, halves),
            }
        }
        scratch.write(extent.start + 2 * done, &mut new, shape.words)?;
    }
    scratch.release(table.extent);
    *table = Table { extent, pages, ..*table };
    Ok(())
}

#[inline(always)]
fn deal(shape: Shape, slots: &[u64], width: usize, pages: u64, halves: &mut [u64]) {
    for state in slots.chunks_exact(width).filter(|state| !is_zero(state)) {
        let (page, slot) = shape.locate(state, pages);
        let half = &mut halves[(page % 2) as usize * shape.words..][..shape.words];
        if let Probe::Absent(at) = shape.probe(half, slot, state) {
            put(half, at, state);
        }
    }
}

pub(super) struct Hashed {
    /// For each bucket and walk. One that is missing is empty.
    tables: Vec<[Option<Table>; 2]>,
    window: Window,
    buffer: Vec<u64>,
}

impl Hashed {
    pub(super) fn new(layout: Layout, width: usize, budget: &Budget) -> Result<Self, Reason> {
        // With fewer slots in a page, one would be full while the table is still nearly empty.
        let words = (32 * width + 2).next_power_of_two().max(PAGE);
        let shape = Shape { width, words, slots: (words - 2) / width, buckets: layout.buckets as u64 };
        let most = (layout.means.memory.saturating_sub(layout.overhead()) / (8 * words)).max(2) as u64;
        let window = Window {
            shape,
            words: Zeroed::new(0, budget)?,
            budget: budget.clone(),
            most,
            pages: 0..0,
            is_changed: false,
        };
        Ok(Self { tables: vec![[None; 2]; layout.owned()], window, buffer: Vec::new() })
    }
}

impl Seen for Hashed {
    fn settle(
        &mut self,
        bucket: usize,
        inbox: &mut Inbox,
        scratch: &mut Scratch,
        settling: &mut Settling,
    ) -> Result<()> {
        let (shape, window) = (self.window.shape, &mut self.window);
        let table = match &mut self.tables[bucket][settling.wanted.walk()] {
            Some(table) => table,
            none => {
                let extent = scratch.allocate(shape.words as u64)?;
                scratch.write(extent.start, &mut vec![0; shape.words], shape.words)?;
                none.insert(Table { extent, pages: 1, has_zero: false })
            }
        };
        if inbox.len() < table.pages {
            inbox.read(scratch, &mut self.buffer, |records, scratch| {
                bytemuck::cast_slice(records).chunks(shape.width).try_for_each(|state| {
                    let (page, _) = shape.locate(state, table.pages);
                    (settling.check)()?;
                    window.load(table, page..page + 1, scratch)?;
                    window.settle(table, state, scratch, settling)?;
                    window.store(table, scratch)
                })
            })?;
        } else {
            window.pages = 0..0;
            while window.pages.end < table.pages {
                window.load(table, window.pages.end..table.pages, scratch)?;
                inbox.read(scratch, &mut self.buffer, |records, scratch| {
                    (settling.check)()?;
                    window.settle(table, bytemuck::cast_slice(records), scratch, settling)
                })?;
                window.store(table, scratch)?;
            }
        }
        inbox.clear(scratch);
        Ok(())
    }

    fn bytes(&self) -> u64 {
        self.tables.as_flattened().iter().flatten().map(|table| 8 * table.extent.length).sum()
    }
}
