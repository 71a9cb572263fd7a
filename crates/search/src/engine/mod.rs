//! The engines, one to a file, and what they share: turning a route of states into labelled moves.

pub(crate) mod best_first;
pub(crate) mod bidirectional;
pub(crate) mod both_ends;
pub(crate) mod breadth_first;
pub(crate) mod count;
pub(crate) mod deepening;
pub(crate) mod distances;
mod graph;
pub(crate) mod ida;
mod pace;
mod queue;
mod round;
pub(crate) mod routes;
mod sequences;
mod settled;
pub(crate) mod survey;
pub(crate) mod table;
pub(crate) mod tree;

pub use distances::{Distance, Distances};
pub use graph::{Graph, Reversed};
pub use sequences::Hop;
pub use table::{Costs, Table};

use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::{Error, Solution, Space, State};

/// What a step of a solution is taken to own on the heap, besides its state.
const LABEL_BYTES: usize = 96;

/// A cheapest route.
pub(crate) struct Route<C> {
    pub(crate) cost: u64,
    /// The cells of its states, from the start on. Without the moves, the start alone.
    pub(crate) states: List<C>,
    /// All the cheapest routes, if they are wanted and the engine knows them.
    pub(crate) all: Option<Graph<C>>,
}

/// Reverses the order of the states, not of the cells in each.
pub fn reverse_states<C>(cells: &mut [C], width: usize) {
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
