//! Random tasks against a naive search of them as they are written, and what users type against what they meant.
//! `FEWEST_SEEDS=0..100000` tries other tasks than the usual.

mod generator;
mod plans;
mod random;
mod reading;
mod translating;

use fewest_search::{Limits, Options, Outcome};

use crate::{Solver, Task};

fn load(domain: &str, problem: &str) -> Result<Task, String> {
    Task::load(("d.pddl", domain), ("p.pddl", problem), &Limits::default()).map_err(|error| error.to_string())
}

/// The least cost, or `None` if there is no plan.
fn cost(task: &Task) -> Option<u64> {
    match Solver::new(task, &Limits::default()).unwrap().solve(&Options::default()).unwrap().report.answer {
        Outcome::Found(plan) => Some(plan.cost),
        Outcome::Unreachable => None,
        Outcome::Stopped(stop) => panic!("{}", stop.reason),
    }
}
