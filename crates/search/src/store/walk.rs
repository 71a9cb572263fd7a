//! A breadth-first walk in one direction, on whichever store, and the questions that engines ask of its layers.
//!
//! Threads fill a layer in no fixed order, so every question is answered with the *least* state that fits: by value
//! for packed states, and by place for others, whose store keeps a fixed order.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::{History, Kind, Layered, StoreChoice, dense::Dense, hashed::Hashed, indexed::Indexed};
use crate::memory::List;
use crate::run::{Batch, Run, RunError, RunResult, lock};
use crate::{Direction, Error, Refusal, Space, State};

pub(super) struct Walk<'r, C, S: Space<C>> {
    run: &'r Run<'r, C, S>,
    store: Box<dyn Layered<C, S::Error> + 'r>,
    direction: Direction,
    pub(super) depth: usize,
    /// The sizes of the last layer, and of the one before.
    pub(super) size: u64,
    pub(super) before: u64,
}

impl<'r, C: State, S: Space<C>> Walk<'r, C, S> {
    pub(super) fn begin(
        run: &'r Run<'r, C, S>,
        choice: &StoreChoice,
        starts: &[C],
        direction: Direction,
        history: History,
    ) -> RunResult<Self, S::Error> {
        fn boxed<'r, C, E>((store, size): (impl Layered<C, E> + 'r, u64)) -> (Box<dyn Layered<C, E> + 'r>, u64) {
            (Box::new(store), size)
        }
        let budget = &choice.budget;
        let (store, size) = match (choice.kind, run.packing, &run.features.numbering) {
            (Kind::Dense, Some(packing), Some(numbering)) => {
                boxed(Dense::new(run, packing, numbering, starts, direction, history, budget)?)
            }
            (Kind::Dense, ..) => return Err(RunError::Failed(Error::Refused(Refusal::NotNumbered))),
            (Kind::Hash, Some(packing), _) if run.width() == 1 => {
                boxed(Hashed::new(run, packing, starts, direction, history, budget)?)
            }
            (Kind::Hash, ..) => boxed(Indexed::new(run, starts, direction, budget)?),
        };
        if direction == Direction::Forward {
            run.states.store(0, Relaxed);
        }
        let walk = Self { run, store, direction, depth: 0, size, before: size };
        walk.record()?;
        Ok(walk)
    }

    fn record(&self) -> RunResult<(), S::Error> {
        self.run.states.fetch_add(self.size, Relaxed);
        let mut layers = lock(&self.run.layers);
        if self.direction == Direction::Forward && self.size > 0 && layers.len() == self.depth {
            layers.push(self.size)?;
            self.run.options.on_layer.iter().for_each(|watch| watch(self.size));
        }
        Ok(())
    }

    /// Adds the next layer, unless it is empty.
    pub(super) fn advance(&mut self) -> RunResult<bool, S::Error> {
        let size = self.store.advance().map_err(|error| {
            self.least_failure(error, |batch, states| self.run.expand(batch, states, self.direction, |_, _| Ok(())))
        })?;
        if size > 0 {
            (self.depth, self.before, self.size) = (self.depth + 1, self.size, size);
            self.record()?;
        }
        Ok(size > 0)
    }

    pub(super) fn least_goal(&self) -> RunResult<Option<Vec<C>>, S::Error> {
        self.least(self.depth, |batch, states, found| self.run.goals(batch, states, found))
            .map_err(|error| self.least_failure(error, |batch, states| self.run.goals(batch, states, &mut Vec::new())))
    }

    /// The least state of the last layer that `other` has visited.
    pub(super) fn least_in(&self, other: &Self) -> RunResult<Option<Vec<C>>, S::Error> {
        self.least(self.depth, |_, states, found| other.store.find_visited(states, found))
    }

    pub(super) fn least_state(&self) -> RunResult<Option<Vec<C>>, S::Error> {
        self.least(self.depth, |_, states, found| {
            found.extend(0..states.len() / self.run.width());
            Ok(())
        })
    }

    /// Whether a move from the last layer reaches a new state.
    pub(super) fn leads_on(&self) -> RunResult<bool, S::Error> {
        self.run.alone(|worker| {
            let (mut visited, mut is_open) = (Vec::new(), false);
            for piece in 0..self.store.pieces(self.depth) {
                self.store.load(self.depth, piece, worker);
                self.run.expand(&mut worker.batch, &worker.states, self.direction, |_, out| {
                    visited.clear();
                    self.store.find_visited(&out.cells, &mut visited)?;
                    is_open |= visited.len() * self.run.width() < out.cells.len();
                    Ok(())
                })?;
                if is_open {
                    break;
                }
            }
            Ok(is_open)
        })
    }

    /// Appends the states before one of the last layer, back to the first layer. Each earlier layer is expanded again
    /// to see which of its states leads on, so moves need not be reversible.
    pub(super) fn trace(&self, last: &[C], if_lost: Error<S::Error>, route: &mut List<C>) -> RunResult<(), S::Error> {
        let (run, mut later) = (self.run, last.to_vec());
        for depth in (0..self.depth).rev() {
            let earlier = self.least(depth, |batch, states, found| {
                run.expand(batch, states, self.direction, |first, out| {
                    // Comparing one cell is quick, and nearly always settles it.
                    if out.cells.contains(&later[0]) {
                        let successors = out.cells.chunks(run.width()).zip(out.origins());
                        found.extend(successors.filter(|&(state, _)| state == later).map(|(_, origin)| first + origin));
                    }
                    Ok(())
                })
            })?;
            let Some(earlier) = earlier else { return Err(RunError::Failed(if_lost)) };
            route.extend(&earlier)?;
            later = earlier;
        }
        Ok(())
    }

    /// The least state of a layer among those whose places `select` appends.
    fn least(
        &self,
        depth: usize,
        select: impl Fn(&mut Batch<C>, &[C], &mut Vec<usize>) -> RunResult<(), S::Error> + Sync,
    ) -> RunResult<Option<Vec<C>>, S::Error> {
        let width = self.run.width();
        let by_value = |a: &[C], b: &[C]| match self.run.packing {
            Some(packing) => (packing.words)(a).cmp((packing.words)(b)),
            None => std::cmp::Ordering::Equal,
        };
        let best = Mutex::new(None::<(Vec<C>, usize)>);
        self.run.share(self.store.pieces(depth), |worker, piece| {
            self.run.check()?;
            self.store.load(depth, piece, worker);
            let mut found = Vec::new();
            select(&mut worker.batch, &worker.states, &mut found)?;
            let states = found.iter().map(|&place| &worker.states[place * width..][..width]);
            if let Some(state) = states.min_by(|a, b| by_value(a, b)) {
                let mut best = lock(&best);
                if best.as_ref().is_none_or(|(other, place)| by_value(state, other).then(piece.cmp(place)).is_lt()) {
                    *best = Some((state.to_vec(), piece));
                }
            }
            Ok(())
        })?;
        Ok(lock(&best).take().map(|(state, _)| state))
    }

    /// Replaces a failure that some thread happened on by that of the least state on which `attempt` fails.
    fn least_failure(
        &self,
        error: RunError<S::Error>,
        attempt: impl Fn(&mut Batch<C>, &[C]) -> RunResult<(), S::Error> + Sync,
    ) -> RunError<S::Error> {
        let (RunError::Failed(Error::Space(_)), Some(packing)) = (&error, self.run.packing) else { return error };
        let fails = |batch: &mut Batch<C>, states: &[C]| match attempt(batch, states) {
            Err(RunError::Failed(_)) => Ok(true),
            other => other.map(|()| false),
        };
        let culprit = self.least(self.depth, |batch, states, found| {
            if fails(batch, states)? {
                let mut order: Vec<_> = states.chunks(self.run.width()).enumerate().collect();
                order.sort_by_key(|&(_, state)| (packing.words)(state));
                for (place, state) in order {
                    if found.is_empty() && fails(batch, state)? {
                        found.push(place);
                    }
                }
            }
            Ok(())
        });
        let again = culprit.ok().flatten().map(|state| self.run.alone(|worker| attempt(&mut worker.batch, &state)));
        match again {
            Some(Err(failure @ RunError::Failed(_))) => failure,
            _ => error,
        }
    }
}
