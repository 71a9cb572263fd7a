//! Counts the cheapest routes of a question without their graph, where that can be done.

use fewest_search::parts::{RunError, ThreadPool};
use fewest_search::{Error, Options, Paths, Reason};

use super::general::asked;
use crate::commuting::{self, Counters, System};
use crate::question::Question;
use crate::task::NoTask;

/// Grounding is given up after so many steps.
const MOST_STEPS: u64 = 20_000_000;

/// How many routes have the least cost, which is given. `None` unless the moves commute.
pub fn count<Q: Question>(
    question: &Q,
    cost: u64,
    options: &Options,
) -> Result<Result<Option<Paths>, Reason>, Error<Q::Error>> {
    let (pool, starts) = (ThreadPool::new(options), question.starts());
    let starts = match asked(question, starts) {
        Ok(starts) => starts,
        Err(RunError::Stopped(reason)) => return Ok(Err(reason)),
        Err(RunError::Failed(error)) => return Err(error),
    };
    let task = match question.ground(&starts, MOST_STEPS) {
        Ok(task) => task,
        Err(NoTask::Stopped(reason)) => return Ok(Err(reason)),
        Err(NoTask::OutOfSteps | NoTask::Never) => return Ok(Ok(None)),
    };
    let count = |counters: Counters| {
        let system = counters.may_be_searched(&pool)?.then(|| System::new(counters, &pool)).transpose()?;
        system.map(|system| commuting::count(&system, cost, &pool).map(Paths::Finite)).transpose()
    };
    Ok(Counters::new(&task, &starts).map_or(Ok(None), count))
}
