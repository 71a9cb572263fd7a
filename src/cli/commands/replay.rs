//! `fewest replay`.

use std::cmp::Reverse;
use std::io::Write;

use super::model::print_state;
use crate::cli::args::Replay;
use crate::cli::exit::{Failure, Ran, Status};
use crate::cli::input;
use crate::cli::output::{Out, counted, harmless, json::Object};
use crate::text::answer::headline;
use crate::text::state::{Json, to_json};

pub(super) fn run(args: &Replay, out: &mut Out) -> Ran {
    let limits = args.limits.begin();
    let model = args.model.load(&limits)?;
    let name = input::name(&args.moves);
    let script = crate::moves_file::parse(&name, &input::read_whole(&args.moves, &limits)?, &limits)?;
    let solver = args.model.solver(&model, &limits)?;

    // Unless the file names its start, the moves get the benefit of every start.
    let mut best = None::<fewest_rules::Replay>;
    let starts = solver.starts()?;
    for start in
        starts.iter().filter(|start| script.start.as_ref().is_none_or(|named| *named == to_json(&model, start)))
    {
        limits.check()?;
        let replay = solver.replay(start, &script.moves)?;
        best = best
            .into_iter()
            .chain([replay])
            .min_by_key(|replay| (Reverse(replay.played), !replay.is_goal, replay.cost));
    }
    let replay = best.ok_or_else(|| match script.start {
        Some(start) if !starts.is_empty() => {
            Failure::Bad(format!("{name}: {start} is no start of this model; is a --set missing?"))
        }
        _ => Failure::bad("the model has no start state to play from"),
    })?;

    let illegal =
        replay.illegal.as_ref().map(|why| (&script.moves[replay.played], script.lines.get(replay.played), why));
    if args.json {
        let mut object = Object::begin(out, if illegal.is_some() { "illegal" } else { "replayed" })?;
        object.field("cost", replay.cost)?.field("goal", replay.is_goal)?;
        if let Some((step, line, why)) = illegal {
            object.field("step", replay.played + 1)?.field("line", line)?;
            object.field("move", &step.name)?.field("args", Json(&step.arguments[..]))?.field("reason", why)?;
        }
        object.field("state", Json((&model, &replay.state)))?.end()?;
    } else if let Some((step, line, why)) = illegal {
        let place = line.map(|line| format!(" ({name}, line {line})")).unwrap_or_default();
        headline(out, &harmless(&format!("move {}, {step}, is illegal{place}", replay.played + 1)))?;
        writeln!(out, "{}", harmless(why))?;
        print_state("in the state:", &model, &replay.state, out)?;
    } else {
        let verdict = match (model.has_goal(), replay.is_goal) {
            (false, _) => "the model has no goal",
            (_, true) => "the goal is met",
            (_, false) => "the goal is not met",
        };
        headline(out, &format!("{}, cost {}: {verdict}", counted(replay.played, "legal move"), replay.cost))?;
        print_state("the last state:", &model, &replay.state, out)?;
    }
    Ok(if illegal.is_none() && (replay.is_goal || !model.has_goal()) { Status::Answered } else { Status::No })
}
