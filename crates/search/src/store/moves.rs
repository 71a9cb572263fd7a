//! The moves between numbered states, gathered by the state that they leave.

use std::ops::Range;

use super::Id;
use crate::Reason;
use crate::memory::{Budget, List};

pub(crate) struct Moves {
    /// The moves of state `id` are those from `bounds[id]` up to `bounds[id + 1]`.
    bounds: List<u32>,
    targets: List<Id>,
    /// Empty if costs are not kept; each move then counts as 1.
    costs: List<u64>,
}

impl Moves {
    pub(crate) fn new(budget: &Budget) -> Result<Self, Reason> {
        let mut bounds = List::new(budget);
        bounds.push(0)?;
        Ok(Self { bounds, targets: List::new(budget), costs: List::new(budget) })
    }

    /// How many states have all their moves listed.
    pub(crate) fn states(&self) -> usize {
        self.bounds.len() - 1
    }

    /// How many moves those states have.
    pub(crate) fn len(&self) -> usize {
        self.bounds[self.states()] as usize
    }

    /// Adds a move of the first state that is not finished.
    pub(crate) fn push(&mut self, target: Id, cost: Option<u64>) -> Result<(), Reason> {
        self.costs.extend(cost.as_slice())?;
        self.targets.push(target)
    }

    /// Finishes the states below `id`.
    pub(crate) fn finish_below(&mut self, id: usize) -> Result<(), Reason> {
        let end = u32::try_from(self.targets.len()).map_err(|_| Reason::Memory)?;
        (self.states()..id).try_for_each(|_| self.bounds.push(end))
    }

    /// Keeps only the moves of the states that are finished.
    pub(crate) fn drop_unfinished(&mut self) {
        self.targets.truncate(self.len());
        self.costs.truncate(self.len());
    }

    pub(crate) fn span(&self, id: usize) -> Range<usize> {
        if id < self.states() { self.bounds[id] as usize..self.bounds[id + 1] as usize } else { 0..0 }
    }

    /// The target and the cost of each move of a state.
    pub(crate) fn of(&self, id: usize) -> impl ExactSizeIterator<Item = (usize, u64)> {
        self.span(id).map(|place| self.at(place))
    }

    /// The same of the move at a place in a span.
    #[inline]
    pub(crate) fn at(&self, place: usize) -> (usize, u64) {
        (self.targets[place] as usize, self.costs.get(place).copied().unwrap_or(1))
    }

    /// The same moves among `states` states, each turned round. It is a counting sort, so the moves of each state come
    /// out by rising target.
    pub(crate) fn reversed(
        &self,
        states: usize,
        budget: &Budget,
        check: &impl Fn() -> Result<(), Reason>,
    ) -> Result<Self, Reason> {
        let mut bounds = List::filled(budget, 0, states + 2, check)?;
        let mut targets = List::filled(budget, 0, self.targets.len(), check)?;
        let mut costs = List::filled(budget, 0, self.costs.len(), check)?;
        for stretch in self.targets.chunks(1 << 16) {
            check()?;
            stretch.iter().for_each(|&target| bounds[target as usize + 2] += 1);
        }
        (2..bounds.len()).for_each(|place| bounds[place] += bounds[place - 1]);
        // Each bound stands one place late, as the cursor of its state, and ends up as the bound of the next.
        for source in 0..self.states() {
            for place in self.span(source) {
                if place % (1 << 16) == 0 {
                    check()?;
                }
                let cursor = &mut bounds[self.targets[place] as usize + 1];
                targets[*cursor as usize] = source as Id;
                if let Some(&cost) = self.costs.get(place) {
                    costs[*cursor as usize] = cost;
                }
                *cursor += 1;
            }
        }
        bounds.truncate(states + 1);
        Ok(Self { bounds, targets, costs })
    }
}
