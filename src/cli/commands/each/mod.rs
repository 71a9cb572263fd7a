//! `fewest solve --each`: one question for each value of a parameter, and one line for each answer.

use std::io::{BufRead, Read, Write};
use std::path::Path;

use fewest_rules::parts::Family;
use serde::Serialize;
use serde_json::json;

use super::print;
use crate::cli::args::Solve;
use crate::cli::exit::{Error, Result, Status};
use crate::cli::input::{self, LARGEST_FILE};
use crate::cli::output::{self, Out};
use crate::report::Answer;
use crate::text::stream::InCase;
use crate::text::{brief, json_line};
use crate::words::printable;
use crate::{Limits, Options, Solver, Tables, options};

/// A longer value is cut where it only names its case.
const LONGEST_NAMED: usize = 60;

/// One of the questions, as JSON names it.
#[derive(Clone, Copy, Serialize)]
struct Case<'c> {
    #[serde(rename = "case")]
    number: u64,
    value: &'c str,
}

pub(super) fn run(args: &Solve, name: &str, values: &str, out: &mut Out) -> Result<Status> {
    if args.choices.all.is_some() && !args.output.json {
        return Err(Error::Input("--each prints one line a case, so with --all it needs --json".into()));
    }
    let limits = args.choices.untimed(u64::MAX);
    let first = args.choices.timed(&limits);
    let (files, path) = (args.model.read(&first)?, values.strip_prefix('@'));
    // For a file this only checks the name, and the model as far as that.
    let sequence = path.map_or(values, |_| "[]");
    let family = Family::new(&files.source.name, files.source.text(), &files.settings(), name, sequence, &first)?;
    let values: Box<dyn Iterator<Item = Result<String>>> = match path {
        Some(path) => Box::new(lines(path.as_ref(), &limits)),
        None => Box::new(family.values(&first)?.map(Ok)),
    };
    let (tables, mut statuses) = (args.choices.tables.as_ref().map(Tables::in_folder).unwrap_or_default(), Vec::new());
    let given = args.choices.given_moves(&first)?;
    for (number, value) in (1..).zip(values) {
        let (value, timed) = (value?, args.choices.timed(&limits));
        let solver =
            family.load(&value, &timed).map(|model| Solver::new(model, args.choices.backend())).map_err(Error::from);
        let answer = solver.and_then(|solver| {
            let options = Options { tables: Some(tables.clone()), ..args.output.options(&args.choices) };
            Ok(solver.solve(&args.choices.improving(given.clone(), options), &timed)?)
        });
        let status = print_case(args, answer, name, Case { number, value: &value }, &timed, out)?;
        out.flush()?;
        statuses.extend((!statuses.contains(&status)).then_some(status));
        if limits.check().is_err() {
            return Ok(Status::Interrupted);
        }
    }
    args.choices.remark_on(&tables);
    match path {
        _ if !statuses.is_empty() => {}
        Some(path) => return Err(input::empty(path.as_ref())),
        None => output::warning("--each has no cases"),
    }
    Ok([Status::BadInput, Status::Stopped]
        .into_iter()
        .find(|worst| statuses.contains(worst))
        .unwrap_or(Status::Answered))
}

/// The lines that are not blank, each read only when its turn comes.
fn lines(path: &Path, limits: &Limits) -> impl Iterator<Item = Result<String>> {
    let mut reader = input::open(path, limits, || ());
    let lines = std::iter::from_fn(move || {
        let (mut line, most) = (String::new(), LARGEST_FILE.min(options::for_reading(limits).budget().free() / 2));
        match reader.by_ref().take(most).read_line(&mut line) {
            Ok(0) => None,
            Ok(read) if read as u64 == most => {
                Some(Err(Error::Input(format!("{} has a line of {} or more", input::name(path), output::size(most)))))
            }
            Ok(_) => Some(Ok(line.trim_end_matches('\n').to_string())),
            Err(cause) => Some(Err(input::error(path, cause))),
        }
    });
    lines.filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()))
}

/// Only a failure to print is an error here.
fn print_case(
    args: &Solve,
    answer: Result<Answer>,
    name: &str,
    case: Case,
    limits: &Limits,
    out: &mut Out,
) -> Result<Status> {
    let answer = match answer {
        Err(Error::Stopped(reason)) => Ok(Answer::from(reason)),
        answer => answer,
    };
    let head: String = case.value.chars().take(LONGEST_NAMED).collect();
    let label =
        printable(&format!("{name}={head}{}", if head.len() < case.value.len() { "..." } else { "" })).into_owned();
    if !args.output.json && !args.brief {
        write!(out, "{label}: ")?;
    }
    let error = match answer {
        Ok(answer) => {
            let trouble = match (args.output.json, args.brief) {
                (true, _) => print::stream(&answer, true, case, out, limits),
                (_, true) => brief::write(&answer, out, limits),
                _ => brief::write_in_words(&answer, out, output::style(), limits),
            };
            return print::status_of(&answer, trouble?, out);
        }
        Err(error) => error,
    };
    let message = match &error {
        Error::Model(mistakes) => {
            mistakes.mistakes().into_iter().map(|mistake| mistake.message).next().unwrap_or_default()
        }
        Error::Input(message) => message.clone(),
        Error::Stopped(_) | Error::Output(_) => return Err(error),
    };
    match (args.output.json, args.brief) {
        (true, _) => json_line(&InCase { case, report: json!({ "status": "error", "message": message }) }, &mut *out),
        (_, true) => writeln!(out, "{}", brief::UNKNOWN),
        _ => writeln!(out, "error: {}", printable(&message)),
    }?;
    out.flush()?;
    output::warning(format_args!("case {}, {label}, has no answer:", case.number));
    Ok(output::report(error))
}
