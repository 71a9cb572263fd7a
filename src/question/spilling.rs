//! Searches a model or a task in memory alone, or with a folder if the options name one.
#![cfg_attr(not(feature = "spill"), expect(unused_variables))]

use fewest_rules::{Move, Solver, State};
use fewest_search::{self as search, Exploration, Outcome, Report};

use crate::{Error, Options};

pub(super) fn solve(
    solver: &Solver,
    options: &Options,
    choices: &search::Options,
) -> Result<Report<Outcome<State, Move>>, Error> {
    #[cfg(feature = "spill")]
    if let Some(spill) = &options.spill {
        // Counting would come only after the search, so it is asked for here in order to be refused at once.
        return Ok(solver.solve_spilling(spill, &choices.clone().count(options.count || options.all.is_some()))??);
    }
    Ok(solver.solve(choices)?)
}

pub(super) fn plan(
    solver: &fewest_pddl::Solver,
    options: &Options,
    choices: &search::Options,
) -> Result<fewest_pddl::Solved, Error> {
    #[cfg(feature = "spill")]
    if let Some(spill) = &options.spill {
        return Ok(solver.solve_spilling(spill, choices)??);
    }
    Ok(solver.solve(choices)?)
}

pub(super) fn explore(
    solver: &Solver,
    depth: Option<u64>,
    options: &Options,
    choices: &search::Options,
) -> Result<Report<Exploration<State>>, Error> {
    #[cfg(feature = "spill")]
    if let Some(spill) = &options.spill {
        return Ok(solver.explore_spilling(depth, spill, choices)??);
    }
    Ok(solver.explore(depth, choices)?)
}
