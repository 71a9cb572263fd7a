//! The `fewest` command: arguments, input and rendering around the three libraries.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod draw;
mod exit;
mod gallery;
mod input;
mod limits;
mod manual;
mod output;
mod stress;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let command = args::Cli::parse().command;
    let mut out = output::stdout();
    let ran = commands::run(&command, &mut out);
    // What was answered before a failure goes out first.
    let flushed = out.flush();
    let status = ran.and_then(|status| Ok(flushed.map(|()| status)?)).unwrap_or_else(exit::Failure::report);
    ExitCode::from(status as u8)
}
