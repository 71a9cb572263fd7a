//! The strongly connected components of a graph, by Kosaraju's two searches.

use crate::Reason;
use crate::memory::List;
use crate::pool::ThreadPool;
use crate::store::{Id, Moves};

const UNSEEN: Id = Id::MAX;

/// The component of each state. No move leads to one with a lower number.
pub(super) fn of(moves: &Moves, states: usize, pool: &ThreadPool) -> Result<List<Id>, Reason> {
    let (budget, mut rounds) = (&pool.budget, 0..);
    let mut check = || pool.check_at(rounds.next().unwrap_or(0));
    let mut is_seen = List::filled(budget, false, states, || pool.check())?;
    let (mut path, mut finished) = (List::new(budget), List::new(budget));
    for root in 0..states {
        if !std::mem::replace(&mut is_seen[root], true) {
            path.push((root, moves.span(root)))?;
        }
        while let Some((state, untried)) = path.last_mut() {
            check()?;
            match untried.next().map(|place| moves.at(place).0) {
                Some(to) if std::mem::replace(&mut is_seen[to], true) => {}
                Some(to) => path.push((to, moves.span(to)))?,
                None => {
                    finished.push(*state as Id)?;
                    path.pop();
                }
            }
        }
    }
    let arrivals = moves.reversed(states, budget, &|| pool.check())?;
    let (mut components, mut open) = (List::filled(budget, UNSEEN, states, || pool.check())?, List::new(budget));
    for (&root, number) in finished.iter().rev().zip(0..) {
        open.push(root)?;
        while let Some(state) = open.pop().map(|id| id as usize) {
            check()?;
            if components[state] == UNSEEN {
                components[state] = number;
                open.extend_from(arrivals.of(state).map(|(from, _)| from as Id))?;
            }
        }
    }
    Ok(components)
}
