//! The line of one case.

use std::io::Write;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Limits;
use crate::cli::args::Solve;
use crate::cli::commands::print;
use crate::cli::exit::{Error, Result, Status};
use crate::cli::output;
use crate::report::Answer;
use crate::text::stream::InCase;
use crate::text::{brief, json_line};
use crate::words::printable;

/// A longer value is cut where it only names its case.
const LONGEST_NAMED: usize = 60;

/// One of the questions, as JSON names it.
#[derive(Serialize)]
pub(super) struct Case {
    #[serde(rename = "case")]
    number: u64,
    #[serde(flatten)]
    values: Values,
    /// `pegs=3 discs=4`.
    #[serde(skip)]
    label: String,
}

#[derive(Serialize)]
enum Values {
    #[serde(rename = "value")]
    One(String),
    #[serde(rename = "values")]
    Several(Map<String, Value>),
}

impl Case {
    /// It has fewer values than names if the next could not be worked out.
    pub(super) fn new(number: u64, names: &[&str], values: &[String]) -> Self {
        let named = |(name, value): (&&str, &String)| match value.char_indices().nth(LONGEST_NAMED) {
            Some((end, _)) => format!("{name}={}...", &value[..end]),
            None => format!("{name}={value}"),
        };
        let label = printable(&Vec::from_iter(names.iter().zip(values).map(named)).join(" ")).into_owned();
        let values = match (names, values) {
            ([_], [value]) => Values::One(value.clone()),
            _ => Values::Several(names.iter().zip(values).map(|(&name, value)| (name.into(), json!(value))).collect()),
        };
        Self { number, values, label }
    }

    pub(super) fn write(&self, args: &Solve, answer: &Answer, limits: &Limits, out: &mut dyn Write) -> Result<Status> {
        let trouble = match (args.output.json, args.brief) {
            (true, _) => print::stream(answer, true, self, out, limits),
            (_, true) => brief::write(answer, out, limits),
            _ => write!(out, "{}: ", self.label)
                .and_then(|()| brief::write_in_words(answer, out, output::style(), limits)),
        };
        print::status_of(answer, trouble?, out)
    }

    /// The line of a case that has no answer.
    pub(super) fn write_error(&self, args: &Solve, error: &Error, out: &mut dyn Write) -> Result<()> {
        let message = match error {
            Error::Model(mistakes) => mistakes.mistakes().into_iter().map(|mistake| mistake.message).next(),
            Error::Input(message) => Some(message.clone()),
            Error::Stopped(_) | Error::Output(_) => None,
        };
        let message = message.unwrap_or_default();
        match (args.output.json, args.brief) {
            (true, _) => {
                json_line(&InCase { case: self, report: json!({ "status": "error", "message": message }) }, &mut *out)
            }
            (_, true) => writeln!(out, "{}", brief::UNKNOWN),
            _ => writeln!(out, "{}: error: {}", self.label, printable(&message)),
        }?;
        Ok(out.flush()?)
    }

    pub(super) fn warn(&self, words: &str) {
        output::warning(format_args!("case {}, {}, {words}", self.number, self.label));
    }
}
