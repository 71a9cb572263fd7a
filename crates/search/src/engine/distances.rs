//! The least cost of every state: Dijkstra's search, going on past the goals.

use super::best_first::Search;
use super::round::Aim;
use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::store::{HashedCosts, Id, Node};
use crate::{End, Reason, Space, State};

/// The least cost from a start to each state, with a route: what [`distances`](crate::distances) returns.
pub struct Distances<C = u64> {
    width: usize,
    cells: List<C>,
    nodes: List<Node>,
    /// The states whose costs are final, by rising cost.
    settled: List<Id>,
    end: End,
}

/// One state of a table of [`Distances`].
pub struct Distance<'d, C = u64> {
    table: &'d Distances<C>,
    id: Id,
}

impl<C> Distances<C> {
    /// Each state by rising cost, in an order that does not depend on threads.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Distance<'_, C>> {
        self.settled.iter().map(|&id| Distance { table: self, id })
    }

    /// Whether it has every reachable state, or which limit acted. What it has is exact either way.
    pub fn end(&self) -> End {
        self.end
    }
}

impl<'d, C> Distance<'d, C> {
    /// The cells of the state.
    pub fn state(&self) -> &'d [C] {
        &self.table.cells[self.id as usize * self.table.width..][..self.table.width]
    }

    /// Its least cost; `u64::MAX` if that overflows.
    pub fn cost(&self) -> u64 {
        self.table.nodes[self.id as usize].cost()
    }

    /// This state, and those before it on a cheapest route, back to a start.
    pub fn route_back(&self) -> impl Iterator<Item = &'d [C]> + use<'d, C> {
        let table = self.table;
        let ids = std::iter::successors(Some(self.id), |&id| table.nodes[id as usize].parent());
        ids.map(move |id| Distance { table, id }.state())
    }
}

pub(crate) fn tabulate<C: State, S: Space<C>>(run: &Run<C, S>) -> RunResult<Distances<C>, S::Error> {
    let costs = HashedCosts::new(run.width(), &run.budget)?;
    let mut search = Search::new(run, costs, Aim::Distances, false, &run.budget)?;
    let end = match run.starts().and_then(|starts| search.open(starts)).and_then(|()| search.settle()) {
        Ok(()) => End::Complete,
        Err(RunError::Stopped(reason)) => End::Stopped(reason),
        Err(error) => return Err(error),
    };
    let is_finished = matches!(end, End::Complete | End::Stopped(Reason::MaxCost));
    let HashedCosts { index, nodes, .. } = search.costs;
    let settled = search.settled.finish(if is_finished { u64::MAX } else { 0 }, |id| nodes[id as usize].cost())?;
    Ok(Distances { width: run.width(), cells: index.into_cells(), nodes, settled, end })
}
