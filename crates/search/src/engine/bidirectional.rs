//! Breadth-first search from both ends, always growing the side with the smaller last layer.
//!
//! Whole layers are added at a time. While the two sides are disjoint, every route is longer than the sum of their
//! depths; so when a new layer first touches the other side, that sum is the least number of moves.

use super::{Route, reverse_states};
use crate::run::{Run, RunResult};
use crate::store::{History, StoreChoice, Walk};
use crate::{Direction, Error, Space, State};

pub(crate) fn solve<C: State, S: Space<C>>(
    run: &Run<C, S>,
    choice: &StoreChoice,
) -> RunResult<Option<Route<C>>, S::Error> {
    let (starts, ends) = (run.starts()?, run.ends()?);
    let mut forward = Walk::begin(run, choice, &starts, Direction::Forward, History::Keep)?;
    let mut backward = Walk::begin(run, choice, &ends, Direction::Backward, History::Keep)?;
    if starts.is_empty() || ends.is_empty() {
        return Ok(None);
    }
    let mut meeting = forward.least_in(&backward)?;
    loop {
        let cost = (forward.depth() + backward.depth()) as u64;
        if let Some(middle) = meeting {
            // The middle lies in both last layers, unless the backward moves are not the forward ones reversed.
            let mut states = forward.trace(&middle, Error::Irreversible)?;
            reverse_states(&mut states, run.width());
            if !run.options.no_steps {
                states.extend(&backward.trace(&middle, Error::Irreversible)?[run.width()..])?;
            }
            return Ok(Some(Route { cost, states, all: None }));
        }
        run.reach_cost(cost + 1)?;
        let (grown, other) =
            if forward.size() <= backward.size() { (&mut forward, &backward) } else { (&mut backward, &forward) };
        run.announce(grown.coming())?;
        if !grown.advance()? {
            return Ok(None);
        }
        meeting = grown.least_in(other)?;
    }
}
