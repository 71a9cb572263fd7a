//! The commands on a model: `solve`, `explore`, `states`, `check` and `replay`.

use std::io::Write;

use serde::Serialize;

use super::print;
use crate::cli::args::{Check, Explore, Replay, Solve, States};
use crate::cli::exit::{Result, Status};
use crate::cli::input;
use crate::cli::output::{self, Out};
use crate::cli::spill::note_waiting;
use crate::report::{Ending, Tabling};
use crate::text::answer::remark;
use crate::text::{brief, json_line};
use crate::{Literal, Model, Options, Reason, Receipt, Tables};

#[derive(Serialize)]
struct Printed {
    status: &'static str,
    value: Literal,
}

pub(super) fn solve(args: &Solve, receipt: &Receipt, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let solver = args.model.solver(&args.choices, &limits)?;
    let options = Options { spill: args.choices.spill(receipt, note_waiting), ..args.output.options(&args.choices) };
    let mut options = args.choices.improving(args.choices.given_moves(&limits)?, options);
    let tables = options.tables.get_or_insert_with(Tables::nowhere).clone();
    let answer = solver.solve(&options, &limits)?;
    drop(options);
    args.choices.remark_on(&tables);
    if args.choices.is_silent() {
        return Ok(print::finding(&answer));
    }
    let write = |answer: &_, out: &mut Out| {
        if !args.brief {
            return print::stream(answer, args.output.json, (), out, &limits);
        }
        let trouble = brief::write(answer, out, &limits)?;
        out.flush()?;
        match (answer.outcome.limit().or(trouble.stop), remark(answer, output::style())) {
            (Some(Reason::Promise), Some(remark)) => output::error(remark),
            (Some(Reason::Fault) | None, _) => {}
            (Some(reason), _) => output::error(output::stopped_by(reason)),
        }
        Ok(trouble)
    };
    args.output.answer_by(&args.choices, answer, out, write, |answer| solver.draw(answer, &limits))
}

pub(super) fn states(args: &States, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let solver = args.model.solver(&args.choices, &limits)?;
    let table = solver.states(args.choices.only, &print::options(&args.choices), &limits)?;
    let status = match table.ending {
        Tabling::Tabled => Status::Answered,
        Tabling::Stopped { reason } => reason.into(),
    };
    let status = print::status_after(print::stream(&table, args.output.json, (), out, &limits)?, status, out)?;
    print::draw(args.output.draw.as_ref(), status, out, || solver.draw_states(&table, &limits))
}

pub(super) fn explore(args: &Explore, receipt: &Receipt, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let solver = args.model.solver(&args.choices, &limits)?;
    let options = || Options { spill: args.choices.spill(receipt, note_waiting), ..args.output.options(&args.choices) };
    let explored = solver.explore(args.choices.depth, &options(), &limits)?;
    let status = match explored.ending {
        Ending::Explored => Status::Answered,
        Ending::Stopped { reason } => reason.into(),
    };
    if args.choices.is_silent() {
        return Ok(status);
    }
    print::report(&explored, args.output.json, out)?;
    print::draw(args.output.draw.as_ref(), status, out, || solver.draw_layers(&explored, &limits))
}

pub(super) fn check(args: &Check, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    if let Some(expression) = &args.print {
        let files = args.model.read(&limits)?;
        let value = Model::evaluate(&files.source.name, files.source.text(), &files.settings(), expression, &limits)?;
        if args.json { json_line(&Printed { status: "printed", value }, out) } else { writeln!(out, "{value}") }?;
        return Ok(Status::Answered);
    }
    let check = args.model.solver(&args.choices, &limits)?.check(
        args.choices.most_states(),
        &print::options(&args.choices),
        &limits,
    )?;
    print::report(&check, args.json, out)?;
    Ok(if check.passed { Status::Answered } else { Status::No })
}

pub(super) fn replay(args: &Replay, out: &mut Out) -> Result<Status> {
    let limits = args.choices.begin();
    let (solver, moves) = (args.model.solver(&args.choices, &limits)?, input::read_whole(&args.moves, &limits)?);
    let replay = solver.replay(&input::name(&args.moves), &moves.text, &limits)?;
    print::report(&replay, args.json, out)?;
    Ok(if replay.legal && (replay.goal || !replay.has_goal) { Status::Answered } else { Status::No })
}
