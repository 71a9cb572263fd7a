//! The hash store for states of any width and type. States arrive in breadth-first order, so a layer is a range of ids.

use std::ops::Range;

use super::{Expander, Id, Index, Layered};
use crate::memory::{Budget, List};
use crate::run::{Run, RunResult, Worker};
use crate::{Direction, Space, State};

/// States in a piece of a layer.
const PIECE: usize = 256;

pub(super) struct Indexed<'r, C, S> {
    run: &'r Run<'r, C, S>,
    direction: Direction,
    index: Index<C>,
    expander: Expander<C, ()>,
    /// Layer `d` is the ids from `bounds[d]` up to `bounds[d + 1]`.
    bounds: List<Id>,
    round: Vec<Id>,
}

impl<'r, C: State, S: Space<C>> Indexed<'r, C, S> {
    pub(super) fn new(
        run: &'r Run<'r, C, S>,
        starts: &[C],
        direction: Direction,
        budget: &Budget,
    ) -> RunResult<(Self, u64), S::Error> {
        let (mut index, mut bounds) = (Index::new(run.width(), budget)?, List::new(budget));
        index.add_all(starts, run)?;
        let size = index.len();
        bounds.extend(&[0, size as Id])?;
        Ok((Self { run, direction, index, expander: Expander::new(budget), bounds, round: Vec::new() }, size as u64))
    }

    fn layer(&self, depth: usize) -> Range<Id> {
        self.bounds[depth]..self.bounds[depth + 1]
    }
}

impl<C: State, S: Space<C>> Layered<C, S::Error> for Indexed<'_, C, S> {
    fn advance(&mut self) -> RunResult<u64, S::Error> {
        let mut rest = self.layer(self.bounds.len() - 2);
        let before = self.index.len();
        while !rest.is_empty() {
            self.round.clear();
            self.round.extend(rest.by_ref().take(self.expander.round_size()));
            let is_new = |_, _, known: Option<Id>| known.is_none().then_some(());
            self.expander.expand(self.run, &self.index, &self.round, self.direction, is_new)?;
            self.expander.commit(self.run, &mut self.index, |_, _| Ok(()))?;
        }
        if self.index.len() > before {
            self.bounds.push(self.index.len() as Id)?;
        }
        Ok((self.index.len() - before) as u64)
    }

    fn pieces(&self, depth: usize) -> usize {
        self.layer(depth).len().div_ceil(PIECE)
    }

    fn load(&self, depth: usize, piece: usize, worker: &mut Worker<C>) {
        let (layer, width) = (self.layer(depth), self.run.width());
        let begin = layer.start as usize + piece * PIECE;
        worker.states.clear();
        worker
            .states
            .extend_from_slice(&self.index.cells()[begin * width..(begin + PIECE).min(layer.end as usize) * width]);
    }

    fn find_visited(&self, states: &[C], found: &mut Vec<usize>) -> RunResult<(), S::Error> {
        let states = states.chunks(self.run.width());
        states.clone().for_each(|state| self.index.slots().prefetch(Index::hash(state)));
        found.extend(
            states.enumerate().filter_map(|(place, state)| self.index.find(Index::hash(state), state).map(|_| place)),
        );
        Ok(())
    }
}
