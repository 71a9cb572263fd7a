//! The graph of the moves that lie on cheapest routes.
//!
//! A move is *tight* if it adds exactly its cost to the least cost of a state. The cheapest routes are the paths of
//! tight moves from a start to a goal, so going back along tight moves from the goals finds the states on them.

use super::best_first::{Node, Search, Status};
use super::graph::Graph;
use crate::Reason;
use crate::memory::List;
use crate::run::{Run, RunResult};
use crate::store::{Expander, Id, Moves};
use crate::{Direction, Space, State};

/// The new number of a state that lies on no cheapest route.
const OFF_ROUTE: Id = Id::MAX;

/// `search` must have gone on through every state that is as good as its goals, which cost `cost`.
pub(super) fn cheapest<C: State, S: Space<C>>(search: Search<C, S>, cost: u64) -> RunResult<Graph<C>, S::Error> {
    let tight = tight_moves(&search)?;
    let Search { run, index, nodes, starts, .. } = search;
    let (mut cells, width) = (index.into_cells(), run.width());
    let is_goal = |node: &Node| node.status == Status::Goal && node.cost == cost;
    let numbers = number_on_routes(run, &tight, &nodes, is_goal)?;

    let (mut moves, mut goals) = (Moves::new(&run.budget)?, List::new(&run.budget));
    for (id, (&number, node)) in numbers.iter().zip(nodes.iter()).enumerate() {
        run.check_at(id)?;
        if number == OFF_ROUTE {
            continue;
        }
        (0..width).for_each(|cell| cells.swap(number as usize * width + cell, id * width + cell));
        for (to, _) in tight.of(id).filter(|&(to, _)| numbers[to] != OFF_ROUTE) {
            moves.push(numbers[to], run.features.weighted.then(|| nodes[to].cost - node.cost))?;
        }
        moves.finish_below(number as usize + 1)?;
        if is_goal(node) {
            goals.push(number)?;
        }
    }
    cells.truncate(moves.states() * width);
    let starts = numbers[..starts].iter().filter(|&&number| number != OFF_ROUTE).count();
    Ok(Graph { width, cells, starts, goals, moves })
}

fn tight_moves<C: State, S: Space<C>>(search: &Search<C, S>) -> RunResult<Moves, S::Error> {
    let Search { run, nodes, index, .. } = search;
    let (mut moves, mut expander) = (Moves::new(&run.budget)?, Expander::new(&run.budget));
    let mut expanded = (0..).zip(nodes.iter()).filter(|(_, node)| node.status == Status::Expanded).map(|(id, _)| id);
    loop {
        let ids: Vec<Id> = expanded.by_ref().take(expander.round_size()).collect();
        if ids.is_empty() {
            moves.finish_below(nodes.len())?;
            return Ok(moves);
        }
        expander.expand(run, index, &ids, Direction::Forward, false, |parent, price, known| {
            known.filter(|&id| nodes[parent as usize].cost.checked_add(price) == Some(nodes[id as usize].cost))
        })?;
        expander.for_each(|offer| {
            moves.finish_below(offer.parent as usize)?;
            moves.push(offer.payload, None)
        })?;
    }
}

/// Numbers the states from which tight moves lead to a goal, keeping their order.
fn number_on_routes<C: State, S: Space<C>>(
    run: &Run<C, S>,
    tight: &Moves,
    nodes: &[Node],
    is_goal: impl Fn(&Node) -> bool,
) -> Result<List<Id>, Reason> {
    let arrivals = tight.reversed(nodes.len(), &run.budget, &|| run.check())?;
    let mut numbers = List::filled(&run.budget, OFF_ROUTE, nodes.len(), || run.check())?;
    let (mut stack, mut rounds) = (List::new(&run.budget), 0);
    for goal in (0..nodes.len()).filter(|&id| is_goal(&nodes[id])) {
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
