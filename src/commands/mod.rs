//! One file for each command.

mod factors;
mod judge;
mod relabel;

use fewest_search::Stop;

use crate::args::{Command, SearchFlags};
use crate::exit::{Failure, Ran};
use crate::output::Out;
use crate::output::answer::Answer;

pub(crate) fn run(command: &Command, out: &mut Out) -> Ran {
    let (ran, json) = match command {
        Command::Judge(args) => return judge::run(args, out),
        Command::Relabel(args) => (relabel::run(args, out), args.search.json),
        Command::Factors(args) => (factors::run(args, out), args.search.json),
    };
    // A stop before the search began is an answer like any other stop, with nothing known.
    let Err(Failure::Stopped(reason)) = ran else { return ran };
    Answer { json, ..Answer::default() }.stopped(&Stop::new(reason, 0), out)
}

impl SearchFlags {
    fn answer(&self) -> Answer {
        Answer { json: self.json, no_steps: self.no_steps, ..Answer::default() }
    }
}
