//! The graph of the moves that lie on cheapest routes.
//!
//! A move is *tight* if it adds exactly its cost to the least cost of a state. The cheapest routes are the paths of
//! tight moves from a start to a goal, so going back along tight moves from the goals finds the states on them.

use super::best_first::Search;
use super::graph::Graph;
use super::round::Aim;
use super::route::{Route, Step, Stepwise};
use crate::Reason;
use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::store::{Costs, Expander, HashedCosts, Id, Moves};
use crate::{Direction, Space, State};

/// The new number of a state that lies on no cheapest route.
const OFF_ROUTE: Id = Id::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Too dear to have a move on a cheapest route.
    Dismissed,
    Expanded,
    Goal,
}

/// Searches on through every state that is as good as the best goal. The route that it ends with has all the cheapest.
pub(crate) struct AllRoutes<'r, C, S: Space<C>> {
    /// Until it has ended.
    search: Option<Search<'r, C, S, HashedCosts<C>>>,
    /// The starts have the ids below this.
    starts: usize,
}

impl<'r, C: State, S: Space<C>> AllRoutes<'r, C, S> {
    pub(crate) fn begin(run: &'r Run<'r, C, S>, estimated: bool, known_cost: Option<u64>) -> RunResult<Self, S::Error> {
        let costs = HashedCosts::new(run.width(), &run.budget)?;
        let mut search = Search::new(run, costs, Aim::Routes, estimated, &run.budget)?;
        search.horizon.best = known_cost;
        search.open(run.starts()?)?;
        Ok(Self { starts: search.costs.reached(), search: Some(search) })
    }
}

impl<C: State, S: Space<C>> Stepwise<C, RunError<S::Error>> for AllRoutes<'_, C, S> {
    fn step(&mut self) -> RunResult<Step<C>, S::Error> {
        let mut search = self.search.take().expect("it has not ended");
        if search.step()? {
            self.search = Some(search);
            return Ok(Step::Paused(0));
        }
        let (run, Some(route)) = (search.run, search.route()?) else { return Ok(Step::Ended(None)) };
        let (costs, roles) = roles(search, route.cost)?;
        Ok(Step::Ended(Some(Route { all: Some(cheapest(run, costs, &roles, self.starts)?), ..route })))
    }
}

/// The states that a route of at most this cost may pass, with the moves that it may make, and the least cost of each.
pub(super) fn within<C: State, S: Space<C>>(
    run: &Run<C, S>,
    estimated: bool,
    ceiling: u64,
) -> RunResult<(Graph<C>, impl Fn(usize) -> u64 + use<C, S>), S::Error> {
    let mut search =
        Search::new(run, HashedCosts::new(run.width(), &run.budget)?, Aim::Within, estimated, &run.budget)?;
    search.horizon.best = Some(ceiling);
    search.open(run.starts()?)?;
    let starts = search.costs.reached();
    search.settle()?;
    let (costs, roles) = roles(search, ceiling)?;
    let is_affordable = |from, price: u64, _| price.saturating_add(costs.cost(from)) <= ceiling;
    let (moves, mut goals) =
        (known_moves(run, &costs, &roles, run.features.weighted, is_affordable)?, List::new(&run.budget));
    (0..).zip(roles.iter()).filter(|&(_, &role)| role == Role::Goal).try_for_each(|(id, _)| goals.push(id))?;
    let (cells, nodes) = (costs.index.into_cells(), costs.nodes);
    Ok((Graph { width: run.width(), cells, starts, goals, moves }, move |id: usize| nodes[id].cost()))
}

fn roles<C: State, S: Space<C>>(
    search: Search<C, S, HashedCosts<C>>,
    cost: u64,
) -> Result<(HashedCosts<C>, List<Role>), Reason> {
    let Search { run, costs, horizon, settled, goals, .. } = search;
    let mut roles = List::filled(&run.budget, Role::Dismissed, costs.reached(), || run.check())?;
    for (round, &id) in settled.finish(cost, |id| costs.cost(id))?.iter().enumerate() {
        run.check_at(round)?;
        if costs.cost(id).saturating_add(horizon.least_move) <= cost {
            roles[id as usize] = Role::Expanded;
        }
    }
    goals.iter().for_each(|&id| roles[id as usize] = if costs.cost(id) <= cost { Role::Goal } else { Role::Dismissed });
    Ok((costs, roles))
}

fn cheapest<C: State, S: Space<C>>(
    run: &Run<C, S>,
    costs: HashedCosts<C>,
    roles: &[Role],
    starts: usize,
) -> RunResult<Graph<C>, S::Error> {
    let is_tight = |from, price, to| costs.cost(from).checked_add(price) == Some(costs.cost(to));
    let tight = known_moves(run, &costs, roles, false, is_tight)?;
    let (mut cells, nodes, width) = (costs.index.into_cells(), costs.nodes, run.width());
    let numbers = number_on_routes(run, &tight, roles)?;

    let (mut moves, mut goals) = (Moves::new(&run.budget)?, List::new(&run.budget));
    for (id, (&number, node)) in numbers.iter().zip(nodes.iter()).enumerate() {
        run.check_at(id)?;
        if number == OFF_ROUTE {
            continue;
        }
        (0..width).for_each(|cell| cells.swap(number as usize * width + cell, id * width + cell));
        for (to, _) in tight.of(id).filter(|&(to, _)| numbers[to] != OFF_ROUTE) {
            moves.push(numbers[to], run.features.weighted.then(|| nodes[to].cost() - node.cost()))?;
        }
        moves.finish_below(number as usize + 1)?;
        if roles[id] == Role::Goal {
            goals.push(number)?;
        }
    }
    cells.truncate(moves.states() * width);
    let starts = numbers[..starts].iter().filter(|&&number| number != OFF_ROUTE).count();
    Ok(Graph { width, cells, starts, goals, moves })
}

/// The moves from the expanded states to known ones, as far as `is_wanted` says so of their source, price and target.
fn known_moves<C: State, S: Space<C>>(
    run: &Run<C, S>,
    costs: &HashedCosts<C>,
    roles: &[Role],
    keeps_prices: bool,
    is_wanted: impl Fn(Id, u64, Id) -> bool + Sync,
) -> RunResult<Moves, S::Error> {
    let (mut moves, mut expander) = (Moves::new(&run.budget)?, Expander::new(&run.budget));
    let mut expanded = (0..).zip(roles).filter(|&(_, &role)| role == Role::Expanded).map(|(id, _)| id);
    loop {
        let ids: Vec<Id> = expanded.by_ref().take(expander.round_size()).collect();
        if ids.is_empty() {
            moves.finish_below(roles.len())?;
            return Ok(moves);
        }
        expander.expand(run, &costs.index, &ids, Direction::Forward, |parent, price, known| {
            known.filter(|&id| is_wanted(parent, price, id)).map(|id| (id, price))
        })?;
        expander.for_each(|offer| {
            moves.finish_below(offer.parent as usize)?;
            moves.push(offer.payload.0, keeps_prices.then_some(offer.payload.1))
        })?;
    }
}

/// Numbers the states from which tight moves lead to a goal, keeping their order.
fn number_on_routes<C: State, S: Space<C>>(run: &Run<C, S>, tight: &Moves, roles: &[Role]) -> Result<List<Id>, Reason> {
    let arrivals = tight.reversed(roles.len(), &run.budget, &|| run.check())?;
    let mut numbers = List::filled(&run.budget, OFF_ROUTE, roles.len(), || run.check())?;
    let (mut stack, mut rounds) = (List::new(&run.budget), 0);
    for goal in (0..roles.len()).filter(|&id| roles[id] == Role::Goal) {
        numbers[goal] = 0;
        stack.push(goal as Id)?;
    }
    while let Some(id) = stack.pop() {
        rounds += 1;
        run.check_at(rounds)?;
        for (source, _) in arrivals.of(id as usize) {
            if std::mem::replace(&mut numbers[source], 0) == OFF_ROUTE {
                stack.push(source as Id)?;
            }
        }
    }
    numbers.iter_mut().filter(|number| **number != OFF_ROUTE).zip(0..).for_each(|(number, next)| *number = next);
    Ok(numbers)
}
