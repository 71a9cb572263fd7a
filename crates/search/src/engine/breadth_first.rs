//! Breadth-first search and exploration, on any store.
//!
//! The loop is the textbook one: test the last layer for a goal; expand all its states; keep the successors that have
//! not been seen as the next layer. A [`Walk`] holds the layers on some store, and shares each step among the threads.
//!
//! A layer is finished before it is tested, so the first layer that holds a goal gives the least number of moves, and
//! the goal chosen in it does not depend on threads or on the store. The moves cost at most one more pass over the
//! layers, and no parent table.

use super::{Route, reverse_states};
use crate::run::{Run, RunError, RunResult};
use crate::store::{History, StoreChoice, Walk};
use crate::{Direction, End, Error, Space, State};

pub(crate) fn solve<C: State, S: Space<C>>(
    run: &Run<C, S>,
    choice: &StoreChoice,
) -> RunResult<Option<Route<C>>, S::Error> {
    let starts = run.starts()?;
    // With one start and no moves wanted, nothing has to be traced back.
    let is_traced = !run.options.no_steps || starts.len() > run.width();
    let history = if is_traced { History::Keep } else { History::Forget };
    let mut walk = Walk::begin(run, choice, &starts, Direction::Forward, history)?;
    if starts.is_empty() {
        return Ok(None);
    }
    loop {
        let cost = walk.depth() as u64;
        if let Some(goal) = walk.least_goal()? {
            let if_lost = Error::Contract("a state's moves changed during the search");
            let mut states = if is_traced { walk.trace(&goal, if_lost)? } else { walk.list_of(&starts)? };
            reverse_states(&mut states, run.width());
            return Ok(Some(Route { cost, states, all: None }));
        }
        run.reach_cost(cost + 1)?;
        run.announce(walk.coming())?;
        if !walk.advance()? {
            return Ok(None);
        }
    }
}

/// How the exploration ended, and a farthest state. The layers are left in `run`.
pub(crate) fn explore<C: State, S: Space<C>>(
    run: &Run<C, S>,
    choice: &StoreChoice,
    depth: Option<u64>,
) -> RunResult<(End, Option<Vec<C>>), S::Error> {
    let mut walk = Walk::begin(run, choice, &run.starts()?, Direction::Forward, History::Forget)?;
    let end = loop {
        run.prove(walk.depth() as u64);
        if depth == Some(walk.depth() as u64) {
            // What lies beyond the depth was not asked for, so a failure there is none of this exploration's.
            break match walk.leads_on() {
                Ok(false) => End::Complete,
                Ok(true) | Err(RunError::Failed(Error::Space(_))) => End::Depth,
                Err(error) => return Err(error),
            };
        }
        if !walk.advance()? {
            break End::Complete;
        }
    };
    Ok((end, walk.least_state()?))
}
