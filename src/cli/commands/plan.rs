//! The commands on a task in PDDL: `plan`, and `replay` for plans.

use std::path::Path;

use super::print;
use crate::cli::args::{Plan, Replay};
use crate::cli::exit::{Error, Result, Status};
use crate::cli::input;
use crate::cli::output::Out;
use crate::cli::spill::note_waiting;
use crate::{Limits, Options, Planner, Receipt, SpillError, Tables, Unsuited};

fn load(domain: &Path, problem: &Path, limits: &Limits) -> Result<Planner> {
    let texts = [input::read_value(domain, limits)?, input::read_value(problem, limits)?];
    Ok(Planner::load((&input::name(domain), &texts[0].text), (&input::name(problem), &texts[1].text), limits)?)
}

pub(super) fn plan(args: &Plan, receipt: &Receipt, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let planner = load(&args.domain, &args.problem, &limits)?;
    let options = Options { spill: args.choices.spill(receipt, note_waiting), ..print::options(&args.choices) };
    let mut options = args.choices.improving(args.choices.given_moves(&limits)?, options);
    let tables = options.tables.get_or_insert_with(Tables::nowhere).clone();
    let answer = planner.solve(&options, &limits).map_err(|error| match error {
        crate::Error::Spill(SpillError::Refused(Unsuited::Costs)) => {
            Error::Input(format!("{error}; drop --spill, or the problem's `:metric`"))
        }
        error => error.into(),
    })?;
    drop(options);
    args.choices.remark_on(&tables);
    if !args.choices.is_silent() {
        print::report(&answer, args.json, out)?;
    }
    Ok(print::finding(&answer))
}

pub(super) fn replay(args: &Replay, plan: &Path, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let (planner, steps) = (load(&args.model.model, &args.moves, &limits)?, input::read_whole(plan, &limits)?);
    let validation = planner.replay(&input::name(plan), &steps.text, &limits)?;
    print::report(&validation, args.json, out)?;
    Ok(if validation.goal { Status::Answered } else { Status::No })
}
