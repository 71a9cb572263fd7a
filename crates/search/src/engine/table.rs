//! Each state's least cost from a start and to a goal, by going through a written-out graph both ways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::{Graph, count};
use crate::memory::{Lease, List};
use crate::run::Run;
use crate::store::{Id, Moves};
use crate::{Direction, Features, Paths, Reason, Space, Successors};

/// The cost of a state that is not reached. A cost that overflows sticks just below.
const NEVER: u64 = u64::MAX;

/// States with their least costs from a start and to a goal: what [`table`](crate::table) and
/// [`best_states`](crate::best_states) return.
pub struct Table {
    width: usize,
    cells: List<u64>,
    /// The states by rising cost.
    order: List<Id>,
    costs: List<u64>,
    to_goals: List<u64>,
    /// Ascending.
    goals: List<Id>,
    /// The starts have the ids below this.
    starts: usize,
    ranking: Option<Ranking>,
}

/// The starts, hardest first, and the number of cheapest sequences from each by its id.
struct Ranking {
    order: List<Id>,
    paths: List<Paths>,
    _digits: Lease,
}

/// The least costs of one state of a [`Table`]. One that overflows is `u64::MAX - 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// From a start.
    pub cost: u64,
    /// To a goal, unless it is a dead end.
    pub to_goal: Option<u64>,
    /// Whether it is a goal. Free moves can make `to_goal` 0 where it is not.
    pub is_goal: bool,
}

impl Table {
    /// The cells of each state, and its costs. They come by rising cost, in an order that does not depend on threads.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&[u64], Costs)> {
        self.order.iter().map(|&id| self.row(id as usize))
    }

    /// How many of its states are starts.
    pub fn starts(&self) -> usize {
        self.starts
    }

    /// If it is from [`ranked_starts`](crate::ranked_starts), the rows of the starts, each with its number of cheapest
    /// sequences. The farthest from a goal come first, dead ends last, and ties in the order of the starts.
    pub fn ranking(&self) -> impl Iterator<Item = (&[u64], Costs, &Paths)> {
        self.ranking.iter().flat_map(move |Ranking { order, paths, .. }| {
            order.iter().map(move |&id| {
                let (state, costs) = self.row(id as usize);
                (state, costs, &paths[id as usize])
            })
        })
    }

    fn to_goal(&self, id: usize) -> Option<u64> {
        Some(self.to_goals[id]).filter(|&cost| cost != NEVER)
    }

    fn row(&self, id: usize) -> (&[u64], Costs) {
        let to_goal = self.to_goal(id);
        let is_goal = to_goal == Some(0) && self.goals.binary_search(&(id as Id)).is_ok();
        (&self.cells[id * self.width..][..self.width], Costs { cost: self.costs[id], to_goal, is_goal })
    }

    pub(crate) fn empty<S: Space>(run: &Run<u64, S>) -> Self {
        let [cells, costs, to_goals] = [(); 3].map(|()| List::new(&run.budget));
        let [order, goals] = [(); 2].map(|()| List::new(&run.budget));
        Self { width: run.width(), cells, order, costs, to_goals, goals, starts: 0, ranking: None }
    }

    pub(crate) fn of<S: Space>(run: &Run<u64, S>, graph: Graph, ranks_starts: bool) -> Result<Self, Reason> {
        let states = graph.states();
        let Graph { width, cells, starts, goals, moves } = graph;
        let (costs, order) = least_costs(run, &moves, states, 0..starts)?;
        let arrivals = moves.reversed(states, &run.budget, &|| run.check())?;
        drop(moves);
        let (to_goals, _) = least_costs(run, &arrivals, states, goals.iter().map(|&goal| goal as usize))?;
        let mut table = Self { width, cells, order, costs, to_goals, goals, starts, ranking: None };
        if ranks_starts {
            let (paths, _digits) = count::from_each(run, starts, (&arrivals, &table.goals), |id| table.to_goal(id))?;
            let mut order = List::new(&run.budget);
            order.extend_from(0..starts as Id)?;
            order.sort_unstable_by_key(|&id| (Reverse(table.to_goal(id as usize)), id));
            table.ranking = Some(Ranking { order, paths, _digits });
        }
        Ok(table)
    }

    /// Adds, at the cost of its dearest, the states of `beyond` that lead to a goal and that it lacks.
    pub(crate) fn append<S: Space>(&mut self, run: &Run<u64, S>, beyond: &Self) -> Result<(), Reason> {
        let cost = self.order.last().map_or(0, |&last| self.costs[last as usize]);
        let dearest = || self.rows().filter(|(_, costs)| costs.cost == cost).map(|(state, _)| state);
        let mut lease = run.budget.lease();
        lease.grow(4 * size_of::<&[u64]>() * dearest().count())?;
        let (known, mut added) = (HashSet::from_iter(dearest()), List::new(&run.budget));
        for (round, row @ (state, costs)) in beyond.rows().enumerate() {
            run.check_at(round)?;
            added.extend((costs.to_goal.is_some() && !known.contains(state)).then_some(row).as_slice())?;
        }
        drop(known);
        added.iter().try_for_each(|(state, costs)| {
            let id = self.costs.len() as Id;
            self.order.push(id).and(self.goals.extend(costs.is_goal.then_some(id).as_slice()))?;
            self.cells.extend(state).and(self.costs.push(cost)).and(self.to_goals.push(0))
        })
    }
}

/// The least cost of each state from any source, and the states that are reached by rising cost.
pub(super) fn least_costs<S: Space>(
    run: &Run<u64, S>,
    moves: &Moves,
    states: usize,
    sources: impl Iterator<Item = usize>,
) -> Result<(List<u64>, List<Id>), Reason> {
    let (mut costs, mut order) = (List::filled(&run.budget, NEVER, states, || run.check())?, List::new(&run.budget));
    for source in sources {
        costs[source] = 0;
        order.push(source as Id)?;
    }
    // Where every move costs 1, the order itself is the queue.
    let (mut open, mut lease, mut done) = (BinaryHeap::new(), run.budget.lease(), 0);
    for round in 0.. {
        run.check_at(round)?;
        let Some(&from) = order.get(done) else {
            match open.pop() {
                Some(Reverse((cost, id))) if cost == costs[id as usize] => order.push(id)?,
                Some(_) => {}
                None => break,
            }
            continue;
        };
        done += 1;
        for (to, price) in moves.of(from as usize) {
            let cost = costs[from as usize].saturating_add(price).min(NEVER - 1);
            if cost >= costs[to] {
                continue;
            }
            costs[to] = cost;
            if run.features.weighted {
                if open.len() == open.capacity() {
                    lease.resize((2 * open.len().max(4) * size_of::<(u64, Id)>()) as u64)?;
                }
                open.push(Reverse((cost, to as Id)));
            } else {
                order.push(to as Id)?;
            }
        }
    }
    Ok((costs, order))
}

/// A space entered at some states, with only its free moves.
pub(crate) struct ForFree<'a, S> {
    pub(crate) space: &'a S,
    pub(crate) starts: &'a [u64],
    pub(crate) width: usize,
}

impl<S: Space> Space for ForFree<'_, S> {
    type Move = S::Move;
    type Error = S::Error;

    fn features(&self) -> Features<u64> {
        Features { weighted: true, ..Features::new(self.width) }
    }

    fn starts(&self) -> Result<Vec<u64>, S::Error> {
        Ok(self.starts.to_vec())
    }

    fn expand(&self, states: &[u64], direction: Direction, out: &mut Successors<u64>) -> Result<(), S::Error> {
        self.space.expand(states, direction, out)?;
        let (mut kept, mut start) = (0, 0);
        for end in &mut out.ends {
            for place in (start..*end).filter(|&place| out.costs[place] == 0) {
                out.cells.copy_within(place * self.width..(place + 1) * self.width, kept * self.width);
                kept += 1;
            }
            start = std::mem::replace(end, kept);
        }
        out.cells.truncate(kept * self.width);
        out.costs.truncate(kept);
        out.costs.fill(0);
        Ok(())
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<(), S::Error> {
        self.space.goals(states, found)
    }

    fn cheapest_move(&self, from: &[u64], to: &[u64]) -> Result<Option<(S::Move, u64)>, S::Error> {
        self.space.cheapest_move(from, to)
    }

    fn stopped_by(&self, error: &S::Error) -> Option<Reason> {
        self.space.stopped_by(error)
    }
}
