//! The commands. Each reads its input, asks the library, and prints the report.

mod contest;
mod each;
mod judge;
mod load;
mod model;
mod models;
mod plan;
mod print;
mod stress;

use std::io::Write;

use clap::CommandFactory;

use super::args::{Cli, Command};
use super::exit::{Error, Result, Status};
use super::manual;
use super::output::Out;
use super::spill::delivering;
use super::stress::Again;
use crate::report::{Answer, Exploration, Table};
use crate::text::brief;

pub(super) fn run(command: &Command, again: Again, out: &mut Out) -> Result<Status> {
    let (ran, json) = match command {
        Command::Judge(args) => return judge::run(args, out),
        Command::Relabel(args) => (contest::relabel(args, out), args.output.json),
        Command::Factors(args) => (contest::factors(args, out), args.output.json),
        Command::Solve(args) if !args.each.is_empty() => return each::run(args, out),
        Command::States(args) => (model::states(args, out), args.output.json),
        Command::Solve(args) => (delivering(out, |receipt, out| model::solve(args, receipt, out)), args.output.json),
        Command::Plan(args) => (delivering(out, |receipt, out| plan::plan(args, receipt, out)), args.json),
        Command::Explore(args) => {
            (delivering(out, |receipt, out| model::explore(args, receipt, out)), args.output.json)
        }
        Command::Check(args) => (model::check(args, out), args.json),
        Command::Replay(args) if let Some(plan) = &args.plan => (plan::replay(args, plan, out), args.json),
        Command::Replay(args) => (model::replay(args, out), args.json),
        Command::Stress(args) => (stress::run(args, again, out), args.json),
        Command::Models(args) => return models::run(args, out),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "fewest", &mut script);
            return Ok(out.write_all(&script).map(|()| Status::Answered)?);
        }
        Command::Man => return Ok(manual::write(out).map(|()| Status::Answered)?),
    };
    // A stop outside a search is an answer like any other stop, with nothing known.
    let Err(Error::Stopped(reason)) = ran else { return ran };
    match command {
        Command::Solve(args) if args.choices.is_silent() => return ran,
        Command::Explore(args) if args.choices.is_silent() => return ran,
        Command::Plan(args) if args.choices.is_silent() => return ran,
        Command::Plan(_) => print::report(&Answer::of_plan(reason), json, out)?,
        Command::Explore(_) => print::report(&Exploration::from(reason), json, out)?,
        Command::States(_) => print::report(&Table::from(reason), json, out)?,
        Command::Solve(args) if args.brief => {
            writeln!(out, "{}", brief::UNKNOWN)?;
            return ran;
        }
        _ => print::report(&Answer::from(reason), json, out)?,
    }
    Ok(reason.into())
}
