//! Dijkstra's search and A*, which is the same with an estimate added to each priority.
//!
//! States of the best priority are taken together and expanded on all threads. A state that is later reached more
//! cheaply is opened again, so the estimate need only be admissible, not consistent, and moves may be free. A cost
//! that overflows sticks at `u64::MAX`, behind every other, and is an error only if a goal has nothing better.
//! A state takes its cells and about 40 bytes.

use super::queue::Queue;
use super::{Route, reverse_states, routes};
use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::store::{Expander, Id, Index, Offer};
use crate::{Direction, Error, Reason, Space, State};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Open,
    Expanded,
    Goal,
    /// Too dear to have a move on a cheapest route.
    Dismissed,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) cost: u64,
    /// A start is its own parent.
    pub(super) parent: Id,
    pub(super) status: Status,
}

pub(super) struct Search<'r, C, S> {
    pub(super) run: &'r Run<'r, C, S>,
    pub(super) index: Index<C>,
    pub(super) nodes: List<Node>,
    /// The starts have the ids below this.
    pub(super) starts: usize,
    queue: Queue,
    /// Offers each successor with the cost of the route to it.
    expander: Expander<C, u64>,
    estimated: bool,
}

/// With a `known_cost` it is run only for the graph of all cheapest routes, and returns no moves.
pub(crate) fn solve<C: State, S: Space<C>>(
    run: &Run<C, S>,
    estimated: bool,
    known_cost: Option<u64>,
) -> RunResult<Option<Route<C>>, S::Error> {
    let mut search = Search::new(run, estimated)?;
    search.open_starts()?;
    let Some(goal) = search.settle(known_cost)? else { return Ok(None) };
    let cost = search.nodes[goal as usize].cost;

    let mut states = List::new(&run.budget);
    for (round, id) in ancestors(&search.nodes, goal).enumerate() {
        run.check_at(round)?;
        if !run.options.no_steps && known_cost.is_none() || search.nodes[id as usize].parent == id {
            states.extend(search.index.state(id))?;
        }
    }
    reverse_states(&mut states, run.width());
    let all = run.options.count.then(|| routes::cheapest(search, cost)).transpose()?;
    Ok(Some(Route { cost, states, all }))
}

/// A state, its parent, and so on back to a start.
pub(super) fn ancestors(nodes: &[Node], id: Id) -> impl Iterator<Item = Id> {
    std::iter::successors(Some(id), |&id| Some(nodes[id as usize].parent).filter(|&parent| parent != id))
}

impl<'r, C: State, S: Space<C>> Search<'r, C, S> {
    pub(super) fn new(run: &'r Run<'r, C, S>, estimated: bool) -> Result<Self, Reason> {
        let budget = &run.budget;
        let (index, nodes) = (Index::new(run.width(), budget)?, List::new(budget));
        Ok(Self { run, index, nodes, starts: 0, queue: Queue::new(budget), expander: Expander::new(budget), estimated })
    }

    pub(super) fn open_starts(&mut self) -> RunResult<(), S::Error> {
        let run = self.run;
        self.index.add_all(&run.starts()?, run)?;
        self.starts = self.index.len();
        let mut estimates = List::filled(&run.budget, 0, self.starts, || run.check())?;
        if self.estimated {
            run.alone(|worker| run.estimate(&mut worker.batch, self.index.cells(), &mut estimates))?;
        }
        for (id, &estimate) in (0..).zip(estimates.iter()) {
            run.check_at(id as usize)?;
            self.nodes.push(Node { cost: 0, parent: id, status: Status::Open })?;
            self.queue.push((estimate, estimate), id)?;
        }
        Ok(())
    }

    /// Replaces `ids` by a round of the best open states, which may be none, and returns their priority.
    fn take_round(&mut self, ids: &mut Vec<Id>) -> Result<Option<u64>, Reason> {
        self.run.visited(self.nodes.len() as u64);
        let Some((bound, _)) = self.queue.pop(self.expander.round_size(), ids) else { return Ok(None) };
        // An entry is stale if its state has been queued again, and so already been taken.
        ids.retain(|&id| {
            let status = &mut self.nodes[id as usize].status;
            (*status == Status::Open).then(|| *status = Status::Expanded).is_some()
        });
        self.run.check().map(|()| Some(bound))
    }

    /// Searches until nothing is open, listing the states as their costs become final. There must be no estimate.
    pub(super) fn settle_all(&mut self, settled: &mut List<Id>) -> RunResult<(), S::Error> {
        let mut ids = Vec::new();
        while let Some(cost) = self.take_round(&mut ids)? {
            if !ids.is_empty() {
                self.run.reach_cost(cost)?;
                settled.extend(&ids)?;
                self.relax(&ids)?;
            }
        }
        Ok(())
    }

    /// Searches until a goal is the best open state. For a count, goes on through all that are as good.
    fn settle(&mut self, known_cost: Option<u64>) -> RunResult<Option<Id>, S::Error> {
        let run = self.run;
        let (mut ids, mut cells, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        let mut best: Option<(Id, u64)> = None;
        while let Some(bound) = self.take_round(&mut ids)? {
            if best.is_some_and(|(_, cost)| bound > cost) {
                ids.iter().for_each(|&id| self.nodes[id as usize].status = Status::Dismissed);
                break;
            } else if ids.is_empty() {
                continue;
            }
            run.reach_cost(bound)?;

            self.index.gather(&ids, &mut cells);
            goals.clear();
            run.alone(|worker| run.goals(&mut worker.batch, &cells, &mut goals))?;
            for id in goals.iter().map(|&place| ids[place]) {
                let node = &mut self.nodes[id as usize];
                node.status = Status::Goal;
                if node.cost == u64::MAX {
                    return Err(RunError::Failed(Error::CostOverflow));
                }
                best.get_or_insert((id, node.cost));
            }
            if best.is_some() && !run.options.count {
                break;
            } else if let Some(cost) = best.map(|(_, cost)| cost).or(known_cost) {
                ids.retain(|&id| {
                    let node = &mut self.nodes[id as usize];
                    if node.status == Status::Expanded && !run.features.weighted && node.cost >= cost {
                        node.status = Status::Dismissed;
                    }
                    node.status == Status::Expanded
                });
            }
            self.relax(&ids)?;
        }
        run.visited(self.nodes.len() as u64);
        Ok(best.map(|(goal, _)| goal))
    }

    fn relax(&mut self, ids: &[Id]) -> RunResult<(), S::Error> {
        let Self { run, index, nodes, queue, expander, estimated, .. } = self;
        let is_better = |parent: Id, price: u64, known: Option<Id>| {
            let cost = nodes[parent as usize].cost.saturating_add(price);
            known.is_none_or(|id| cost < nodes[id as usize].cost).then_some(cost)
        };
        expander.expand(run, index, ids, Direction::Forward, *estimated, is_better)?;
        expander.commit(run, index, |&Offer { parent, payload: cost, estimate, .. }, id| {
            let node = Node { cost, parent, status: Status::Open };
            match nodes.get_mut(id as usize) {
                Some(known) if cost >= known.cost => return Ok(()),
                Some(known) => *known = node,
                None => nodes.push(node)?,
            }
            queue.push((cost.saturating_add(estimate), estimate), id)
        })
    }
}
