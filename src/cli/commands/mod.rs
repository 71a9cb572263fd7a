//! One file for each command, and what the searching ones share.

mod check;
mod explore;
mod factors;
mod judge;
mod model;
mod models;
mod relabel;
mod replay;
mod solve;
mod stress;

use std::io::Write;

use clap::CommandFactory;
use fewest_search::{Engine, Limits, Options, Report, Stop};

use crate::cli::args::{Cli, Command, SearchFlags};
use crate::cli::exit::{Failure, Ran, Status};
use crate::cli::output::progress::Meter;
use crate::cli::output::{self, Out, counted, grouped};
use crate::draw::Picture;
use crate::text::answer::Answer;

pub(crate) fn run(command: &Command, out: &mut Out) -> Ran {
    let (ran, json) = match command {
        Command::Judge(args) => return judge::run(args, out),
        Command::Relabel(args) => (relabel::run(args, out), args.search.json),
        Command::Factors(args) => (factors::run(args, out), args.search.json),
        Command::Solve(args) => (solve::run(args, out), args.search.json),
        Command::Explore(args) => (explore::run(args, out), args.search.json),
        Command::Check(args) => (check::run(args, out), args.json),
        Command::Replay(args) => (replay::run(args, out), args.json),
        Command::Stress(args) => (stress::run(args, out), args.json),
        Command::Models(args) => return models::run(args, out),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "fewest", &mut script);
            return Ok(out.write_all(&script).map(|()| Status::Answered)?);
        }
        Command::Man => return Ok(crate::cli::manual::write(out).map(|()| Status::Answered)?),
    };
    // A stop outside a search is an answer like any other stop, with nothing known.
    match ran {
        Err(Failure::Stopped(reason)) if json && matches!(command, Command::Explore(_)) => {
            Ok(explore::begin_json(Some(reason), &[], false, out)?.end().map(|()| reason.into())?)
        }
        Err(Failure::Stopped(reason)) => Answer { json, ..Answer::default() }.stopped(&Stop::new(reason, 0), out),
        other => other,
    }
}

impl SearchFlags {
    fn answer(&self) -> Answer {
        Answer { json: self.json, no_steps: self.no_steps, ..Answer::default() }
    }

    /// The progress line stays until the options are dropped.
    fn options(&self, limits: &Limits) -> Options {
        let options = Options::default().limits(limits.clone()).threads(self.limits.threads());
        let options = options.engine(self.engine.into()).steps(!self.no_steps || self.draw.is_some());
        Meter::new().into_iter().fold(options, |options, meter| {
            options.on_progress(move |now| meter.show(now.depth, now.states, now.memory))
        })
    }

    /// Draws, if that was asked for. The answer has been printed, and stands whatever becomes of its picture.
    fn draw(&self, status: Status, out: &mut Out, picture: impl FnOnce() -> Result<Picture, Failure>) -> Ran {
        let Some(target) = &self.draw else { return Ok(status) };
        out.flush()?;
        let is_stopped = matches!(status, Status::Stopped | Status::Interrupted);
        match (!is_stopped).then(picture) {
            Some(Ok(picture)) => target.save(&picture).map(|()| status),
            Some(Err(Failure::Stopped(reason))) => {
                output::warning(format_args!("nothing was drawn: {}", output::stopped_by(reason)));
                Ok(reason.into())
            }
            Some(Err(failure)) => Err(failure),
            None => {
                output::warning("nothing was drawn, since the search was stopped");
                Ok(status)
            }
        }
    }
}

impl Answer {
    /// Adds which engine ran, and how many states it visited.
    fn describe_run<T>(&mut self, report: &Report<T>, details: &str) {
        let (flag, words) = match report.engine {
            Engine::Bidirectional => ("bidirectional", "bidirectional"),
            Engine::Dijkstra => ("dijkstra", "Dijkstra"),
            Engine::AStar => ("astar", "A*"),
            _ => ("bfs", "breadth-first"),
        };
        self.fields.extend([("engine", flag.into()), ("states", report.states.into())]);
        self.notes.push(format!("engine: {words}{details}, {} visited", counted(grouped(report.states), "state")));
    }
}
