//! The three searches, step for step as `fewest-search` does them in memory. Each may begin at any layer.

use fewest_search::Direction::{Backward, Forward};
use fewest_search::memory::List;
use fewest_search::parts::reverse_states;
use fewest_search::{End, Error, Space};

use crate::error::Result;
use crate::walks::Walks;

#[derive(Clone, Copy)]
pub(crate) enum Task {
    /// Up to a depth, if there is one.
    Explore(Option<u64>),
    FromStart,
    FromBothEnds,
}

pub(crate) enum Finding {
    /// How it ended, and a farthest state.
    Explored(End, Option<Vec<u64>>),
    /// The cost, and for a leader the states from the start on, or without the moves the start alone.
    Route(u64, List<u64>),
    Unreachable,
}

pub(crate) fn run<S: Space>(walks: &mut Walks<S>, task: Task, starts: &[u64], ends: &[u64]) -> Result<Finding> {
    let has_starts = walks.begin(starts, Forward)?;
    let has_ends = matches!(task, Task::FromBothEnds) && walks.begin(ends, Backward)?;
    match (task, has_starts) {
        (Task::Explore(_), false) => Ok(Finding::Explored(End::Complete, None)),
        (Task::Explore(depth), true) => explore(walks, depth),
        (Task::FromStart, true) => from_start(walks, starts),
        (Task::FromBothEnds, true) if has_ends => from_both_ends(walks),
        (Task::FromStart | Task::FromBothEnds, _) => Ok(Finding::Unreachable),
    }
}

fn explore<S: Space>(walks: &mut Walks<S>, depth: Option<u64>) -> Result<Finding> {
    let end = loop {
        if depth == Some(walks.depth()) {
            break if walks.leads_on()? { End::Depth } else { End::Complete };
        } else if !walks.advance(Forward)? {
            break End::Complete;
        }
    };
    Ok(Finding::Explored(end, walks.least_state()?))
}

fn from_start<S: Space>(walks: &mut Walks<S>, starts: &[u64]) -> Result<Finding> {
    let run = walks.worker.moves.run;
    // An earlier run may have had a higher bound on the cost.
    run.reach_cost(walks.depth())?;
    loop {
        if let Some(goal) = walks.least_goal()? {
            walks.worker.forget();
            let mut route = List::new(&run.budget);
            // With one start and no moves wanted, nothing has to be traced back.
            if run.options.no_steps && starts.len() == run.width() {
                route.extend(starts)?;
            } else {
                route.extend(&goal)?;
                walks.trace(
                    &goal,
                    Forward,
                    Error::Contract("a state's moves changed during the search"),
                    &mut route,
                )?;
                reverse_states(&mut route, run.width());
            }
            return Ok(Finding::Route(walks.depth(), route));
        }
        run.reach_cost(walks.depth() + 1)?;
        if !walks.advance(Forward)? {
            return Ok(Finding::Unreachable);
        }
    }
}

fn from_both_ends<S: Space>(walks: &mut Walks<S>) -> Result<Finding> {
    let run = walks.worker.moves.run;
    run.reach_cost(walks.depth())?;
    loop {
        if let Some(middle) = walks.least_meeting()? {
            walks.worker.forget();
            let mut route = List::new(&run.budget);
            route.extend(&middle)?;
            walks.trace(&middle, Forward, Error::Irreversible, &mut route)?;
            reverse_states(&mut route, run.width());
            if !run.options.no_steps {
                walks.trace(&middle, Backward, Error::Irreversible, &mut route)?;
            }
            return Ok(Finding::Route(walks.depth(), route));
        }
        run.reach_cost(walks.depth() + 1)?;
        let smaller = if walks.last(Forward).size <= walks.last(Backward).size { Forward } else { Backward };
        if !walks.advance(smaller)? {
            return Ok(Finding::Unreachable);
        }
    }
}
