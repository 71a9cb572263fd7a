//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, StyledStr, TypedValueParser};
use clap::error::ContextValue;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::flags::Flags;
use super::output::picture::Target;
use crate::judge::Problem;
use crate::parts::{Asking, Raw, forms};
use crate::words::printable;

const EXAMPLES: &str = "\
Examples:
  fewest judge rainy-day input.txt
  fewest factors 6 12
  fewest solve pancake --set 'stack=[3, 1, 4, 2]'
  fewest plan domain.pddl problem.pddl

Exit status: 0 answered, 1 proved unreachable (or a failed check, replay or stress), 2 bad input,
3 stopped by a limit or an unproved promise, 130 interrupted.";

/// The fewest moves from here to there, and which they are.
#[derive(Parser)]
#[command(name = "fewest", bin_name = "fewest", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

// Only the chosen command's arguments are built, since start-up is most of a short run.
#[derive(Subcommand)]
#[command(defer = true)]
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
    /// Find the cheapest moves for a model
    #[command(after_help = "Example:\n  fewest solve pancake --set 'stack=[3, 1, 4, 2]' --count")]
    Solve(Solve),
    /// Find a cheapest plan for a task in PDDL
    #[command(after_help = "Example:\n  fewest plan domain.pddl problem.pddl > found.plan")]
    Plan(Plan),
    /// Count a model's states at each number of moves, and show a farthest one
    #[command(after_help = "Example:\n  fewest explore hanoi --set discs=8 --set pegs=4")]
    Explore(Explore),
    /// List a model's states with their costs from the start and to a goal; count the dead ends
    #[command(after_help = "Example:\n  fewest states water-jugs --only hardest")]
    States(States),
    /// Check a model's text, then test its promises: `reversible`, `estimate` and `symmetry`
    #[command(after_help = "Example:\n  fewest check sliding")]
    Check(Check),
    /// Play a file of moves, or a plan: say where one is illegal, or the cost and whether the goal is met
    #[command(
        override_usage = "fewest replay [OPTIONS] <MODEL> <MOVES>\n       fewest replay [OPTIONS] <DOMAIN> <PROBLEM> <PLAN>",
        after_help = "Example:\n  fewest solve hanoi | fewest replay hanoi -\n  fewest replay domain.pddl problem.pddl found.plan"
    )]
    Replay(Replay),
    /// List the built-in models, or print one
    #[command(after_help = "Example:\n  fewest models pancake > mine.few")]
    Models(Models),
    /// Find a small input on which a contestant's program is wrong
    #[command(after_help = "Example:\n  fewest stress rainy-day -- python3 solution.py")]
    Stress(Stress),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  fewest completions bash > ~/.local/share/bash-completion/completions/fewest")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  fewest man | man -l -")]
    Man,
}

#[derive(Args)]
pub(crate) struct Judge {
    /// The contest problem
    pub(crate) problem: ProblemName,
    /// The input [default: standard input]
    pub(crate) file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Judge as u8 }>,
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
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Relabel as u8 }>,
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
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Factors as u8 }>,
}

#[derive(Args)]
pub(crate) struct Solve {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    /// Solve once for each element of a sequence, such as n=1..=9, or for each line of @FILE; if repeated, for every
    /// combination
    #[arg(long, value_name = "NAME=VALUES", value_parser = setting, conflicts_with_all = ["draw", "spill"])]
    pub(crate) each: Vec<(String, String)>,
    /// Print only the N dearest of those cases, dearest first
    #[arg(long, value_name = "N", requires = "each", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) top: Option<u32>,
    /// Print only those with exactly one cheapest solution
    #[arg(long, requires = "each")]
    pub(crate) unique: bool,
    /// Print one line: the cost or -1, and the moves as they spell themselves
    #[arg(long, conflicts_with_all = ["json", "count"])]
    pub(crate) brief: bool,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Solve as u8 }>,
}

#[derive(Args)]
pub(crate) struct Plan {
    /// The domain's file; - is standard input
    pub(crate) domain: PathBuf,
    /// The problem's file
    pub(crate) problem: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Plan as u8 }>,
}

#[derive(Args)]
pub(crate) struct Explore {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Explore as u8 }>,
}

#[derive(Args)]
pub(crate) struct States {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::States as u8 }>,
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    /// Only print the value of a constant, or of an expression at the first start
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["goal", "avoid"])]
    pub(crate) print: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Check as u8 }>,
}

#[derive(Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    /// One move a line, such as flip(3), or what solve printed, as text or JSON; - is standard input
    pub(crate) moves: PathBuf,
    /// Any planner's plan. The two files before it are then a domain and a problem in PDDL
    #[arg(conflicts_with_all = ["settings", "goal", "avoid", "interpret", "native"])]
    pub(crate) plan: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) choices: Flags<{ Asking::Replay as u8 }>,
}

#[derive(Args)]
pub(crate) struct Models {
    /// The model to print
    pub(crate) name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Stress {
    /// The contest problem
    pub(crate) problem: ProblemName,
    /// Chooses the random inputs
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole_number)]
    pub(crate) seed: u64,
    /// How many input files to try
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u64).range(1..))]
    pub(crate) runs: u64,
    /// How long the program may take on one file
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    pub(crate) time_limit: Duration,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// The program and its arguments, run without a shell
    #[arg(last = true, required = true)]
    pub(crate) command: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct ModelFlags {
    /// A .few file, or else the name of a built-in model; - is standard input
    pub(crate) model: PathBuf,
    /// Give a parameter a value; VALUE may be @FILE
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub(crate) settings: Vec<(String, String)>,
}

#[derive(Args)]
pub(crate) struct OutputFlags {
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Draw the search, or the first rows of a table, to FILE.svg or FILE.dot
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(Target::new))]
    pub(crate) draw: Option<Target>,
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

/// The command on these arguments. If they are wrong, or ask for help, it says so and exits.
pub(crate) fn parse(arguments: impl IntoIterator<Item = OsString>) -> Command {
    Cli::try_parse_from(arguments).unwrap_or_else(|error| without_controls(error).exit()).command
}

/// An error quotes the faulty argument, on its own and inside tips, and that must not steer the terminal.
fn without_controls(mut error: clap::Error) -> clap::Error {
    let parts = Vec::from_iter(error.context().map(|(kind, value)| (kind, value.clone())));
    let quoted = Vec::from_iter(
        parts.iter().filter_map(|(_, value)| if let ContextValue::String(text) = value { Some(text) } else { None }),
    );
    let mended = |tip: &StyledStr| {
        quoted.iter().fold(tip.ansi().to_string(), |tip, &text| tip.replace(text, &printable(text))).into()
    };
    for (kind, value) in &parts {
        match value {
            ContextValue::String(text) => error.insert(*kind, ContextValue::String(printable(text).into())),
            ContextValue::StyledStrs(tips) => {
                error.insert(*kind, ContextValue::StyledStrs(tips.iter().map(mended).collect()))
            }
            _ => None,
        };
    }
    error
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("expected NAME=VALUE, such as n=9")
}

fn whole_number(text: &str) -> Result<u64, String> {
    text.trim().replace('_', "").parse().map_err(|_| format!("expected a whole number from 0 to {}", u64::MAX))
}

fn duration(text: &str) -> Result<Duration, String> {
    forms::time(&Raw::Text(text.into())).ok_or_else(|| format!("expected {}", forms::A_TIME))
}
