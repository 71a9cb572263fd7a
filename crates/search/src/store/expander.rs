//! Expands a round of states against an [`Index`], in two phases.
//!
//! First all threads expand and look up, changing nothing, and keep the few successors worth offering. Then one thread
//! commits those in the order of their parents. So ids come out as they would on one thread.

use std::sync::Mutex;

use super::{Id, Index};
use crate::memory::{Budget, List};
use crate::run::{Run, RunResult, Worker, lock};
use crate::{Direction, Reason, Space, State};

/// Pieces in a full round.
const PIECES: usize = 64;

/// A round aims at this many cells of successors: enough to share, and few enough to stay in the cache.
const ROUND_CELLS: usize = 1 << 17;

/// How many offers ahead a slot is prefetched.
const AHEAD: usize = 16;

/// A successor that was worth keeping, with what its engine wants to remember of it.
pub(crate) struct Offer<T> {
    pub(crate) parent: Id,
    pub(crate) payload: T,
    hash: u64,
}

struct Piece<C, T> {
    offers: List<Offer<T>>,
    cells: List<C>,
    /// The cells of all its successors, offered or not.
    seen: usize,
}

pub(crate) struct Expander<C, T> {
    pieces: Vec<Mutex<Piece<C, T>>>,
    filled: usize,
    round_size: usize,
    budget: Budget,
}

impl<C: State, T: Send> Expander<C, T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { pieces: Vec::new(), filled: 0, round_size: 16, budget: budget.clone() }
    }

    /// How many states the next round should have. It follows the branching so far, never the threads or the clock.
    pub(crate) fn round_size(&self) -> usize {
        self.round_size
    }

    /// Expands `ids`. `offer` sees each move's parent, price and the id of its state if that is known, and gives the
    /// payload to offer it with, if any.
    pub(crate) fn expand<S: Space<C>>(
        &mut self,
        run: &Run<C, S>,
        index: &Index<C>,
        ids: &[Id],
        direction: Direction,
        offer: impl Fn(Id, u64, Option<Id>) -> Option<T> + Sync,
    ) -> RunResult<(), S::Error> {
        let width = run.width();
        let piece_size = (self.round_size / PIECES).max(1);
        self.filled = ids.len().div_ceil(piece_size);
        while self.pieces.len() < self.filled {
            self.pieces.push(Mutex::new(Piece {
                offers: List::new(&self.budget),
                cells: List::new(&self.budget),
                seen: 0,
            }));
        }
        let expand_piece = |Worker { batch, states, keys, .. }: &mut Worker<C>, place: usize| {
            let ids = &ids[place * piece_size..ids.len().min((place + 1) * piece_size)];
            let Piece { offers, cells, seen } = &mut *lock(&self.pieces[place]);
            offers.truncate(0);
            cells.truncate(0);
            *seen = 0;
            index.gather(ids.iter().copied(), states);
            run.expand(batch, states, direction, |first, out| {
                *seen += out.cells.len();
                keys.clear();
                keys.extend(out.cells.chunks(width).map(Index::hash).inspect(|&hash| index.slots().prefetch(hash)));
                keys.iter().for_each(|&hash| _ = index.prefetch_cells(hash));
                for (successor, (state, origin)) in out.cells.chunks(width).zip(out.origins()).enumerate() {
                    run.check_at(successor)?;
                    let (parent, hash) = (ids[first + origin], keys[successor]);
                    let price = if run.features.weighted { out.costs[successor] } else { 1 };
                    if let Some(payload) = offer(parent, price, index.find(hash, state)) {
                        offers.push(Offer { parent, payload, hash })?;
                        cells.extend(state)?;
                    }
                }
                Ok(())
            })
        };
        // Small pieces of a search that has only just begun are not worth waking a thread for.
        if self.round_size <= 256 && index.len() < 1 << 12 {
            run.alone(|worker| (0..self.filled).try_for_each(|place| expand_piece(worker, place)))?;
        } else {
            run.share(self.filled, expand_piece)?;
        }
        let seen: usize = self.pieces[..self.filled].iter().map(|piece| lock(piece).seen).sum();
        let fitting = ROUND_CELLS * ids.len().max(1) / seen.max(ids.len() * width).max(1);
        self.round_size = fitting.clamp(1, 2 * self.round_size);
        Ok(())
    }

    pub(crate) fn for_each(&self, mut each: impl FnMut(&Offer<T>) -> Result<(), Reason>) -> Result<(), Reason> {
        self.pieces[..self.filled].iter().try_for_each(|piece| lock(piece).offers.iter().try_for_each(&mut each))
    }

    /// Adds the offered states to the index, and shows `each` every offer with the id of its state.
    pub(crate) fn commit<S: Space<C>>(
        &self,
        run: &Run<C, S>,
        index: &mut Index<C>,
        mut each: impl FnMut(&Offer<T>, Id) -> Result<(), Reason>,
    ) -> RunResult<(), S::Error> {
        for piece in &self.pieces[..self.filled] {
            let Piece { offers, cells, .. } = &*lock(piece);
            index.reserve(offers.len(), run)?;
            for (place, (offer, state)) in offers.iter().zip(cells.chunks(run.width())).enumerate() {
                run.check_at(place)?;
                if let Some(later) = offers.get(place + AHEAD) {
                    index.slots().prefetch(later.hash);
                }
                each(offer, index.add(offer.hash, state)?)?;
            }
        }
        Ok(())
    }
}
