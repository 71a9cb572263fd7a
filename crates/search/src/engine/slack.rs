//! The routes that cost at most a ceiling and repeat no state: how many there are of each cost, and which.
//!
//! Counting such paths is hard in general. But of the states that a route has passed, it need only remember those that
//! it could enter again: in its own component, and near enough to a goal for what is left to spend. Routes that agree
//! in those, in their state and in their cost are counted as one. Where every move costs 1 that is about as many states
//! as the slack has moves, and where no move can be undone it is none. Free moves in cycles are the hard case.
//! `tests/questions.rs` of `fewest` holds both the count and the list to a naive search.

use std::collections::BTreeMap;
use std::ops::Range;

use num_bigint::BigUint;

use super::table::least_costs;
use super::{Graph, Hop, components, count, routes};
use crate::memory::{Lease, List};
use crate::run::{Run, RunResult};
use crate::store::{Id, Moves};
use crate::{Limits, Paths, Reason, Space};

/// What a prefix takes besides its closed states and its digits, in a tree whose nodes may be half empty.
const PREFIX_BYTES: usize = 3 * size_of::<(Prefix, BigUint)>();

/// Every route up to a cost that repeats no state, and ends at its first goal.
pub struct NearRoutes {
    graph: Graph,
    /// The least cost from each state to a goal, as far as it matters.
    to_goals: List<u64>,
    /// By rising cost.
    counts: List<(u64, BigUint)>,
    digits: Lease,
}

/// The beginnings of routes that can go on alike. No move leads to a lesser one, so the least is complete.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Prefix {
    cost: u64,
    component: Id,
    /// The length of `closed`.
    size: usize,
    state: usize,
    /// The states behind it that it could enter again, ascending.
    closed: Box<[Id]>,
}

/// A state of the path at hand.
struct Fork {
    state: usize,
    cost: u64,
    /// The places of the moves that it has not tried.
    untried: Range<usize>,
}

impl NearRoutes {
    pub(crate) fn find<S: Space>(run: &Run<u64, S>, estimated: bool, ceiling: u64) -> RunResult<Self, S::Error> {
        let (mut graph, cost) = routes::within(run, estimated, ceiling)?;
        let (states, mut useful) = (graph.states(), Moves::new(&run.budget)?);
        let arrivals = graph.moves.reversed(states, &run.budget, &|| run.check())?;
        let (to_goals, _) = least_costs(run, &arrivals, states, graph.goals())?;
        drop(arrivals);
        for from in 0..states {
            run.check_at(from)?;
            let mut moves = graph.moves(from).filter(|&(to, price)| to_goals[to] <= ceiling - cost(from) - price);
            moves.try_for_each(|(to, price)| useful.push(to as Id, run.features.weighted.then_some(price)))?;
            useful.finish_below(from + 1)?;
        }
        graph.moves = useful;
        let mut routes = Self { graph, to_goals, counts: List::new(&run.budget), digits: run.budget.lease() };
        routes.count(run, ceiling)?;
        Ok(routes)
    }

    /// The graph whose states [`Self::sequences`] names.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// How many there are.
    pub fn paths(&self) -> Paths {
        Paths::Finite(self.counts.iter().map(|(_, count)| count).sum())
    }

    /// Each cost that a route has, rising, and how many have it.
    pub fn paths_by_cost(&self) -> impl ExactSizeIterator<Item = (u64, Paths)> {
        self.counts.iter().map(|(cost, count)| (*cost, Paths::Finite(count.clone())))
    }

    /// Whether a route that has come to a state at this cost can end for at most `ceiling`, if it may repeat states.
    fn can_end(&self, state: usize, cost: u64, ceiling: u64) -> bool {
        ceiling.checked_sub(cost).is_some_and(|left| self.to_goals[state] <= left)
    }

    fn count<S: Space>(&mut self, run: &Run<u64, S>, ceiling: u64) -> Result<(), Reason> {
        let components = components::of(&self.graph.moves, self.graph.states(), run)?;
        let (least_move, mut lease) = (u64::from(!run.features.weighted), run.budget.lease());
        let prefix = |state: usize, cost, closed: Box<[Id]>| Prefix {
            cost,
            component: components[state],
            size: closed.len(),
            state,
            closed,
        };
        let bytes = |size: usize, ways: &BigUint| PREFIX_BYTES + size * size_of::<Id>() + count::bytes(ways);
        let add = |open: &mut BTreeMap<Prefix, BigUint>, lease: &mut Lease, prefix: Prefix, more: &BigUint| {
            let (size, ways) = (prefix.size, open.entry(prefix).or_default());
            let before = if ways.bits() == 0 { 0 } else { bytes(size, ways) };
            *ways += more;
            lease.grow(bytes(size, ways) - before)
        };
        let (mut open, mut rounds) = (BTreeMap::new(), 0..);
        for start in self.graph.starts().filter(|&start| self.can_end(start, 0, ceiling)) {
            add(&mut open, &mut lease, prefix(start, 0, [].into()), &BigUint::from(1u8))?;
        }
        while let Some((Prefix { cost, size, state, closed, .. }, ways)) = open.pop_first() {
            lease.shrink(bytes(size, &ways));
            for (to, price) in self.graph.moves(state) {
                run.check_at(rounds.next().unwrap_or(0))?;
                let cost = cost.saturating_add(price);
                if to == state || !self.can_end(to, cost, ceiling) || closed.binary_search(&(to as Id)).is_ok() {
                    continue;
                }
                let may_return = |&earlier: &Id| {
                    let earlier = earlier as usize;
                    components[earlier] == components[to] && self.can_end(earlier, cost + least_move, ceiling)
                };
                let mut closed = Box::from_iter(closed.iter().copied().chain([state as Id]).filter(may_return));
                closed.sort_unstable();
                add(&mut open, &mut lease, prefix(to, cost, closed), &ways)?;
            }
            if self.graph.is_goal(state) {
                match self.counts.last_mut() {
                    Some((last, count)) if *last == cost => *count += ways,
                    // The caller makes a copy or two.
                    _ => self.digits.grow(4 * count::bytes(&ways)).and_then(|()| self.counts.push((cost, ways)))?,
                }
            }
        }
        Ok(())
    }

    /// The cost, the start and the moves of each, by rising cost and then in the order of the starts and of the moves.
    /// A stop is the last.
    pub fn sequences<'r>(&'r self, limits: &'r Limits) -> impl Iterator<Item = Result<(u64, usize, Vec<Hop>), Reason>> {
        let (budget, costs) = (limits.budget(), self.counts.iter().map(|&(cost, _)| cost));
        let roots = costs.flat_map(|cost| self.graph.starts().map(move |start| (cost, start)));
        let (mut roots, mut path, mut wanted) = (roots, List::<Fork>::new(&budget), 0);
        let mut is_on_path = List::filled(&budget, false, self.graph.states(), || limits.check());
        let mut next = move || {
            let is_on_path = is_on_path.as_mut().map_err(|reason| *reason)?;
            for round in 0usize.. {
                if round % 1024 == 0 {
                    limits.check()?;
                }
                let (state, cost) = match path.last_mut().map(|fork| (fork.untried.next(), fork.state, fork.cost)) {
                    Some((Some(place), _, cost)) => {
                        let (to, price) = self.graph.moves.at(place);
                        (to, cost.saturating_add(price))
                    }
                    Some((None, state, _)) => {
                        is_on_path[state] = false;
                        path.pop();
                        continue;
                    }
                    None if let Some((cost, start)) = roots.next() => {
                        wanted = cost;
                        (start, 0)
                    }
                    None => break,
                };
                if self.graph.is_goal(state) && cost == wanted {
                    let hops = path.iter().map(|fork| self.graph.hop(fork.state, &fork.untried)).collect();
                    return Ok(Some((cost, path.first().map_or(state, |fork| fork.state), hops)));
                } else if self.can_end(state, cost, wanted) && !std::mem::replace(&mut is_on_path[state], true) {
                    path.push(Fork { state, cost, untried: self.graph.moves.span(state) })?;
                }
            }
            Ok(None)
        };
        let mut has_stopped = false;
        std::iter::from_fn(move || {
            let sequence = if has_stopped { None } else { next().transpose() };
            sequence.inspect(|sequence| has_stopped = sequence.is_err())
        })
    }
}
