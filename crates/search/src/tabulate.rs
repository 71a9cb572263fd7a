//! The front doors that go on from one solution: to all cheapest routes, and to tables of states.

use crate::engine::route::Stepwise;
use crate::engine::routes::AllRoutes;
use crate::engine::table::ForFree;
use crate::engine::{self, Graph, NearRoutes, Table, count};
use crate::front::{UnlessStopped, solve, stop_or_failure};
use crate::memory::List;
use crate::run::{Run, RunError, RunResult};
use crate::space::Packing;
use crate::{End, Engine, Options, Outcome, Paths, Space};

/// What [`cheapest_routes`](crate::cheapest_routes) adds to solving, where the least cost is known: the graph, and the
/// count. A stop here then costs no solution.
/// `None` if no route is of just that cost, as under a false estimate.
pub fn routes_of_cost<S: Space>(
    space: &S,
    cost: u64,
    options: &Options,
) -> UnlessStopped<Option<(Graph, Paths)>, S::Error> {
    count_routes(&Run::of_words(space, options)?, cost)
}

/// The same for a run, which may have a heuristic.
pub fn count_routes<S: Space>(run: &Run<u64, S>, cost: u64) -> UnlessStopped<Option<(Graph, Paths)>, S::Error> {
    let count = |graph: Graph| Ok(count::sequences(run, &graph).map(|paths| (graph, paths))?);
    stop_or_failure(all_routes(run, cost).and_then(|graph| graph.map(count).transpose()))
}

/// The routes of a run that cost at most `ceiling`, which is less than `u64::MAX - 1`, and repeat no state.
pub fn near_routes<S: Space>(run: &Run<u64, S>, ceiling: u64) -> UnlessStopped<NearRoutes, S::Error> {
    stop_or_failure(NearRoutes::find(run, is_estimated(run), ceiling))
}

fn is_estimated<S: Space>(run: &Run<u64, S>) -> bool {
    run.features.estimated && run.options.engine != Engine::Dijkstra
}

fn all_routes<S: Space>(run: &Run<u64, S>, cost: u64) -> RunResult<Option<Graph>, S::Error> {
    Ok(AllRoutes::begin(run, is_estimated(run), Some(cost))?
        .finish()?
        .filter(|route| route.cost == cost)
        .and_then(|route| route.all))
}

/// Finds every state that can be reached, going on past goals, with its least costs from a start and to a goal.
/// Estimates play no part, and neither do a forced engine or store.
pub fn table<S: Space>(space: &S, options: &Options) -> UnlessStopped<Table, S::Error> {
    whole_table(space, false, options)
}

/// The same [`table`], with a [ranking](Table::ranking) of the starts.
pub fn ranked_starts<S: Space>(space: &S, options: &Options) -> UnlessStopped<Table, S::Error> {
    whole_table(space, true, options)
}

fn whole_table<S: Space>(space: &S, ranks_starts: bool, options: &Options) -> UnlessStopped<Table, S::Error> {
    let run = Run::new(space, None, options)?;
    stop_or_failure(engine::survey::survey(&run, usize::MAX, usize::MAX).and_then(|(graph, end)| match end {
        End::Stopped(reason) => Err(reason.into()),
        End::Complete | End::Depth => Ok(Table::of(&run, graph, ranks_starts)?),
    }))
}

/// The rows of [`table`] whose two costs add up to the least. It searches only that far, so the space may be endless.
pub fn best_states<S: Space>(space: &S, options: &Options) -> UnlessStopped<Table, S::Error> {
    let solved = solve(space, &options.clone().count(false).steps(false))?;
    let run = Run::new(space, Some(Packing::WORDS), options)?;
    let tabulate = || {
        let graph = match solved.answer {
            Outcome::Found(solution) => all_routes(&run, solution.cost)?,
            Outcome::Unreachable => None,
            Outcome::Stopped(stop) => return Err(stop.reason.into()),
        };
        let Some(graph) = graph else { return Ok(Table::empty(&run)) };
        let mut goals = List::new(&run.budget);
        graph.goals().try_for_each(|goal| goals.extend(graph.state(goal)))?;
        let mut best = Table::of(&run, graph, false)?;
        // A route ends at its first goal, but free moves may lead on from there to another.
        if run.features.weighted {
            let beyond = table(&ForFree { space, starts: &goals, width: run.width() }, options);
            best.append(&run, &beyond.map_err(RunError::Failed)??)?;
        }
        Ok(best)
    };
    stop_or_failure(tabulate())
}
