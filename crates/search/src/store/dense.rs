//! The dense store: bitmaps over a [`Numbering`] for the states seen, the last layer and the next.
//!
//! Work follows a layer's size, not the domain's. A thin layer is a list, and its successors are claimed in the seen
//! bitmap one by one. A thick layer is a bitmap, expanded in rank order; where memory allows, each thread marks its
//! successors in a bitmap of its own without looking, and the seen ones are subtracted a word at a time. If
//! the moves only toggle bits, they too are made a word at a time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::bitmap::Bitmap;
use super::layers::Layers;
use super::{History, Layered, rank_all};
use crate::memory::{Budget, List};
use crate::run::{Run, RunResult, Worker, lock};
use crate::space::Packing;
use crate::{Direction, Numbering, Reason, Space, State};

/// A layer is thick from one state in this many. Sweeping then costs a few words for each state.
const THICK: u64 = 512;

/// From one state in this many, toggling whole words is quicker than toggling each state.
const TOGGLED: u64 = 128;

/// Below this many states, a layer is not worth a bitmap in any domain.
const FEWEST_THICK: u64 = 1024;

/// The bytes that the bitmaps of the second and further threads may take together.
const PRIVATE_BYTES: u64 = 64 << 20;

pub(super) struct Dense<'r, C, S> {
    run: &'r Run<'r, C, S>,
    packing: Packing<C>,
    numbering: &'r Numbering,
    direction: Direction,
    history: History,
    budget: Budget,
    seen: Bitmap,
    layers: Layers,
    next: Mutex<List<u64>>,
    /// Spare bitmaps. Whatever they hold has been seen.
    marks: Vec<Bitmap>,
    size: u64,
}

impl<'r, C: State, S: Space<C>> Dense<'r, C, S> {
    pub(super) fn new(
        run: &'r Run<'r, C, S>,
        packing: Packing<C>,
        numbering: &'r Numbering,
        starts: &[C],
        direction: Direction,
        history: History,
        budget: &Budget,
    ) -> RunResult<(Self, u64), S::Error> {
        let (seen, layers) = (Bitmap::new(numbering.size(), budget)?, Layers::new(history, budget));
        let (next, budget) = (Mutex::new(List::new(budget)), budget.clone());
        let mut store = Self {
            run,
            packing,
            numbering,
            direction,
            history,
            budget,
            seen,
            layers,
            next,
            marks: Vec::new(),
            size: 0,
        };
        let mut fresh = Vec::new();
        for states in starts.chunks(run.width() << 12) {
            run.check()?;
            store.seen.claim(store.ranks(&mut states.to_vec())?, &mut fresh);
            lock(&store.next).extend(&fresh)?;
        }
        let size = lock(&store.next).len() as u64;
        store.finish_layer(size, None)?;
        Ok((store, size))
    }

    /// Turns states into their ranks, in place.
    fn ranks<'c>(&self, cells: &'c mut Vec<C>) -> RunResult<&'c [u64], S::Error> {
        rank_all(self.numbering, (self.packing.words_mut)(cells), self.run.width())
    }

    fn thick(&self) -> u64 {
        (self.numbering.size() / THICK).max(FEWEST_THICK)
    }

    /// Shows `each` the ranks of the successors of the last layer, with a worker's id and scratch list.
    fn expand(
        &self,
        each: impl Fn(&[u64], usize, &mut Vec<u64>) -> Result<(), Reason> + Sync,
    ) -> RunResult<(), S::Error> {
        let last = self.layers.last();
        self.run.share(self.pieces(last), |worker, piece| {
            self.run.check_at(piece)?;
            self.load(last, piece, worker);
            let Worker { id, batch, states, keys } = worker;
            self.run.expand(batch, states, self.direction, |_, out| Ok(each(self.ranks(&mut out.cells)?, *id, keys)?))
        })
    }

    /// Makes sure of a bitmap for each thread, if that is affordable.
    fn provide_marks(&mut self) -> bool {
        let (threads, bytes) = (self.run.threads(), self.numbering.size() / 8);
        let missing = threads.saturating_sub(self.marks.len()) as u64;
        if (threads as u64 - 1) * bytes > PRIVATE_BYTES || (missing + 2) * bytes > self.budget.free() {
            return false;
        }
        self.marks.extend((0..missing).map_while(|_| Bitmap::new(self.numbering.size(), &self.budget).ok()));
        self.marks.len() >= threads
    }

    /// The last layer and the space's toggles, if its states are their own ranks and it has enough of them.
    fn toggled(&self) -> Option<(&Bitmap, &[u64])> {
        let domain = self.numbering.size();
        let is_suited =
            self.numbering.is_identity(self.run.width()) && domain.is_power_of_two() && self.seen.pieces() > 1;
        let toggles = self.run.space.toggles().filter(|toggles| toggles.iter().all(|&toggle| toggle < domain));
        self.layers.last_bitmap().zip(toggles).filter(|_| is_suited && self.size >= domain / TOGGLED)
    }

    fn advance_by_marking(&mut self) -> RunResult<(u64, Option<Bitmap>), S::Error> {
        match self.toggled() {
            Some((last, toggles)) => {
                let mut toggles = toggles.to_vec();
                toggles.sort_by_key(|toggle| toggle % 64);
                self.run.share_checked(last.pieces(), &|piece| self.marks[0].mark_toggled(last, &toggles, piece))
            }
            None => self.expand(|ranks, thread, _| {
                self.marks[thread].mark(ranks);
                Ok(())
            }),
        }?;
        let size = AtomicU64::new(0);
        self.run.share(self.seen.pieces().div_ceil(8), |_, stretch| {
            let pieces = 8 * stretch..self.seen.pieces().min(8 * stretch + 8);
            size.fetch_add(pieces.map(|piece| self.seen.absorb(&self.marks, piece)).sum(), Relaxed);
            Ok(self.run.check()?)
        })?;
        Ok((size.into_inner(), Some(self.marks.swap_remove(0))))
    }

    /// The new states go to a list, and to a bitmap once they turn out to be many.
    fn advance_by_claiming(&mut self) -> RunResult<(u64, Option<Bitmap>), S::Error> {
        let (size, overflow) = (AtomicU64::new(0), OnceLock::new());
        // A fresh mapping is empty for nothing, where a spare one would have to be cleared.
        self.marks.clear();
        self.expand(|ranks, _, fresh| {
            self.seen.claim(ranks, fresh);
            if size.fetch_add(fresh.len() as u64, Relaxed) + fresh.len() as u64 <= self.thick() {
                return lock(&self.next).extend(fresh);
            }
            let bitmap = overflow.get_or_init(|| Bitmap::new(self.numbering.size(), &self.budget));
            bitmap.as_ref().map(|bitmap| bitmap.mark_shared(fresh)).map_err(|&reason| reason)
        })?;
        let bitmap = overflow.into_inner().transpose()?;
        if let Some(bitmap) = &bitmap {
            let mut listed = lock(&self.next);
            listed.chunks(1 << 16).try_for_each(|ranks| self.run.check().map(|()| bitmap.mark(ranks)))?;
            listed.truncate(0);
        }
        Ok((size.into_inner(), bitmap))
    }

    /// Keeps the new layer in the form that suits its size.
    fn finish_layer(&mut self, size: u64, mut bitmap: Option<Bitmap>) -> Result<(), Reason> {
        // A layer that is kept takes its smaller form. One that is not takes the form that is quicker to expand.
        let listed_below = if self.history == History::Keep { self.numbering.size() / 64 } else { self.thick() };
        let mut list = lock(&self.next);
        if let Some(thin) = bitmap.take_if(|_| size < listed_below) {
            let mut ranks = Vec::new();
            for piece in 0..thin.pieces() {
                self.run.check_at(piece)?;
                ranks.clear();
                thin.list(piece, &mut ranks);
                list.extend(&ranks)?;
            }
            self.marks.push(thin);
        }
        self.marks.extend(self.layers.push(&mut list, bitmap, || self.run.check())?);
        self.size = size;
        Ok(())
    }
}

impl<C: State, S: Space<C>> Layered<C, S::Error> for Dense<'_, C, S> {
    fn advance(&mut self) -> RunResult<u64, S::Error> {
        let is_marking = self.size >= self.thick() && self.provide_marks();
        let (size, bitmap) = if is_marking { self.advance_by_marking()? } else { self.advance_by_claiming()? };
        if size > 0 {
            self.finish_layer(size, bitmap)?;
        }
        Ok(size)
    }

    fn pieces(&self, depth: usize) -> usize {
        self.layers.pieces(depth)
    }

    fn load(&self, depth: usize, piece: usize, worker: &mut Worker<C>) {
        let words = (self.packing.words_mut)(&mut worker.states);
        self.layers.load(depth, piece, words);
        self.numbering.unrank_all(words, self.run.width());
    }

    fn find_visited(&self, states: &[C], found: &mut Vec<usize>) -> RunResult<(), S::Error> {
        let mut states = states.to_vec();
        let ranks = self.ranks(&mut states)?;
        found.extend((0..ranks.len()).filter(|&place| self.seen.contains(ranks[place])));
        Ok(())
    }
}
