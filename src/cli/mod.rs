//! The `fewest` command: arguments, input and rendering around the three libraries.

#![forbid(unsafe_code)]

mod args;
mod commands;
pub(crate) mod exit;
mod input;
mod limits;
mod manual;
pub(crate) mod output;
mod stress;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

pub(crate) fn main() -> ExitCode {
    let command = args::Cli::parse().command;
    let mut out = output::stdout();
    let ran = commands::run(&command, &mut out);
    // What was answered before a failure goes out first.
    let flushed = out.flush();
    let status = ran.and_then(|status| Ok(flushed.map(|()| status)?)).unwrap_or_else(exit::Failure::report);
    ExitCode::from(status as u8)
}
