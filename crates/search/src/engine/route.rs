//! What every engine for a goal has in common: it goes a step at a time, and ends with a route of states.

use super::graph::Graph;
use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::{Error, Solution, Space, State};

/// What a step of a solution is taken to own on the heap, besides its state.
const LABEL_BYTES: usize = 96;

/// A cheapest route.
pub struct Route<C> {
    /// The sum of its moves' costs.
    pub cost: u64,
    /// The cells of its states, from the start on. Without the moves, the start alone.
    pub states: List<C>,
    /// All the cheapest routes, if they are wanted and the engine knows them.
    pub(crate) all: Option<Graph<C>>,
}

/// Where a step has left an engine.
#[expect(clippy::large_enum_variant, reason = "steps are few, and none is stored")]
pub enum Step<C> {
    /// It can go on, and its next step will visit about so many states.
    Paused(u64),
    /// It has a cheapest route, or has proved that there is none.
    Ended(Option<Route<C>>),
}

/// A search for a goal that can be left after any step: a layer, a round or a pass. `E` is why it cannot go on.
pub trait Stepwise<C, E> {
    /// Takes the next step. It is not called again after the end, or after an error.
    fn step(&mut self) -> Result<Step<C>, E>;

    /// Up to `count` of the states that the last step has expanded, end to end, if it has kept them.
    fn sample(&self, count: usize) -> Vec<C> {
        let _ = count;
        Vec::new()
    }

    /// Takes all the steps that are left.
    fn finish(&mut self) -> Result<Option<Route<C>>, E> {
        loop {
            if let Step::Ended(route) = self.step()? {
                return Ok(route);
            }
        }
    }
}

/// Reverses the order of the states, not of the cells in each.
pub(super) fn reverse_states<C>(cells: &mut [C], width: usize) {
    cells.reverse();
    cells.chunks_mut(width).for_each(<[C]>::reverse);
}

/// Names the moves along the states of a route.
pub fn label<C: State, S: Space<C>>(
    run: &Run<C, S>,
    cost: u64,
    states: &[C],
) -> RunResult<Solution<Vec<C>, S::Move>, S::Error> {
    let width = run.width();
    let mut solution = Solution::new(cost, states[..width].to_vec(), Vec::new());
    if run.options.no_steps {
        return Ok(solution);
    }
    let (mut steps, mut lease) = (List::new(&run.budget), run.budget.lease());
    steps.reserve(states.len() / width - 1)?;
    // The moves are the answer, so their sum stands even if a false estimate has misled the search.
    solution.cost = 0;
    for (from, to) in states.chunks(width).zip(states.chunks(width).skip(1)) {
        run.check()?;
        lease.grow(size_of_val(to) + LABEL_BYTES)?;
        let (label, cost) =
            run.space_result(run.space.cheapest_move(from, to))?.ok_or(RunError::Failed(Error::Irreversible))?;
        solution.cost = solution.cost.saturating_add(cost);
        steps.push((label, to.to_vec()))?;
    }
    solution.steps = steps.take();
    Ok(solution)
}
