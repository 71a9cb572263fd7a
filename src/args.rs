//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use fewest_puzzles::judge::Problem;

const EXAMPLES: &str = "\
Examples:
  fewest judge rainy-day input.txt
  fewest factors 6 12

Exit status: 0 answered, 1 proved unreachable (or a failed check, replay or stress), 2 bad input,
3 stopped by a limit, 130 interrupted.";

/// The fewest moves from here to there, and which they are.
#[derive(Parser)]
#[command(name = "fewest", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Read a contest's input, and print exactly its output
    #[command(after_help = "Example:\n  printf '2\\n6 12\\n6 13\\n' | fewest judge number-transformation")]
    Judge(Judge),
    /// Turn one text into another, by editing letters and replacing every copy of a letter
    #[command(after_help = "Example:\n  fewest relabel abababab babababa --alphabet a-c")]
    Relabel(Relabel),
    /// Turn one number into another, by adding its own prime factors
    #[command(after_help = "Example:\n  fewest factors 6 12 --count")]
    Factors(Factors),
}

#[derive(Args)]
pub(crate) struct Judge {
    pub(crate) problem: ProblemName,
    /// The input [default: standard input]
    pub(crate) file: Option<PathBuf>,
    /// Refuse input beyond the contest's limits
    #[arg(long)]
    pub(crate) strict: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
pub(crate) struct Relabel {
    /// The text to change, or @FILE; @@ is a leading @
    pub(crate) from: String,
    /// The text to reach, or @FILE
    pub(crate) to: String,
    /// The letters that may be used, such as a-z0-9, or @FILE [default: the first of 1-6, 0-9, a-z and A-Z that
    /// holds every letter, else the letters that occur]
    #[arg(long, value_name = "LETTERS", allow_hyphen_values = true)]
    pub(crate) alphabet: Option<String>,
    #[command(flatten)]
    pub(crate) search: SearchFlags,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Factors {
    /// The start, 1 or more
    #[arg(value_name = "S", value_parser = whole_number)]
    pub(crate) from: u64,
    /// The target
    #[arg(value_name = "T", value_parser = whole_number)]
    pub(crate) to: u64,
    /// Count the shortest sequences
    #[arg(long)]
    pub(crate) count: bool,
    #[command(flatten)]
    pub(crate) search: SearchFlags,
}

#[derive(Args)]
pub(crate) struct SearchFlags {
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Leave the moves out
    #[arg(long)]
    pub(crate) no_steps: bool,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitFlags {
    /// Stop after this long, such as 500ms, 10s or 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(crate) timeout: Option<Duration>,
    /// Stop before using more than this, such as 512M or 2G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) max_memory: Option<u64>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ProblemName {
    /// Also uvalive-7263 and hihocoder-1251
    #[value(aliases = ["uvalive-7263", "hihocoder-1251"])]
    RainyDay,
    /// Also lightoj-1141
    #[value(alias = "lightoj-1141")]
    NumberTransformation,
    /// Number Transformation with no count, ended by 0 0
    #[value(name = "uva-11730")]
    Uva11730,
    /// Also poj-3126
    #[value(alias = "poj-3126")]
    PrimePath,
}

impl From<ProblemName> for Problem {
    fn from(name: ProblemName) -> Self {
        match name {
            ProblemName::RainyDay => Self::RainyDay,
            ProblemName::NumberTransformation => Self::NumberTransformation,
            ProblemName::Uva11730 => Self::Uva11730,
            ProblemName::PrimePath => Self::PrimePath,
        }
    }
}

fn whole_number(text: &str) -> Result<u64, String> {
    text.trim().replace('_', "").parse().map_err(|_| format!("expected a whole number from 0 to {}", u64::MAX))
}

/// A bare number is in seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| humantime::parse_duration(text).ok()).ok_or("expected a time such as 500ms, 10s or 2m")
}

fn size(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new().with_binary().parse_size(text).map_err(|_| "expected a size such as 512M or 2G")
}
