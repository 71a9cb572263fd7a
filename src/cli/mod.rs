//! The `fewest` command: arguments, files, signals and the terminal, around the library. No part of this is promised to
//! Rust callers.

mod exit;
mod free_memory;

mod input;
mod output;
mod signals;

mod args;

mod limits;
mod manual;
mod source;
mod spill;
mod stress;

mod commands;

pub mod parts;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

/// Runs the command on this process's arguments.
pub fn main() -> ExitCode {
    main_on(std::env::args_os()).into()
}

/// Runs it on these, of which the first is the program. Returns the exit status.
pub fn main_on(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = args::parse(arguments);
    let mut out = output::stdout();
    let ran = commands::run(&command, &mut out);
    // What was answered before an error goes out first.
    let flushed = out.flush();
    let status = ran.and_then(|status| Ok(flushed.map(|()| status)?)).unwrap_or_else(output::report);
    status as u8
}
