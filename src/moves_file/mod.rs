//! Plays a file of moves: one a line, as they spell themselves, or as `solve` printed them in any of its forms.

mod script;

mod trail;

mod json;
mod listed;

mod spelt;

use std::cmp::Reverse;

use fewest_rules::{self as rules, Model};
use fewest_search::Limits;

use crate::report::{Illegal, Replay};
use crate::{Error, MovesFile, options, text};
use script::{Played, Route, Script};

/// The steps of a plan that has been printed as JSON.
pub(crate) fn plan_in_json(name: &str, text: &str, limits: &Limits) -> Result<Vec<fewest_pddl::Step>, Error> {
    let step = |(number, by): (usize, &rules::Move)| {
        let word =
            |argument: &_| if let rules::Literal::Text(word) = argument { Some(word.to_lowercase()) } else { None };
        let arguments = by.arguments.iter().map(word).collect::<Option<_>>();
        let arguments =
            arguments.ok_or_else(|| Error::input(format!("{name}: step {number}: its \"args\" must be texts")))?;
        Ok(fewest_pddl::Step { name: by.name.to_lowercase(), arguments })
    };
    (1..).zip(json::read(name, text, limits)?.moves.iter()).map(step).collect()
}

/// Errors begin with where they are in the file called `name`.
pub(crate) fn replay(
    name: &str,
    text: &str,
    model: &Model,
    solver: &rules::Solver,
    limits: &Limits,
) -> Result<Replay, Error> {
    read((name, text), false, model, solver, limits).map(|played| played.0)
}

/// The moves of a file that must be a solution. If it is none, the error says what [`replay`] would.
pub(crate) fn solution(
    file: &MovesFile,
    model: &Model,
    solver: &rules::Solver,
    limits: &Limits,
) -> Result<Route, Error> {
    let (replay, route) = read((&file.name, &file.text), true, model, solver, limits)?;
    route.filter(|_| replay.goal).ok_or_else(|| {
        let (headline, line) = (text::replay::headline(&replay), replay.illegal.as_ref().and_then(|it| it.line));
        let message = match &replay.illegal {
            Some(Illegal { reason, line: Some(_), .. }) => format!("{headline}: {reason}"),
            Some(Illegal { reason, line: None, .. }) => format!("{}: {headline}: {reason}", file.name),
            None => format!("{}: {headline}, so there is no solution to improve", file.name),
        };
        Error::Input { message, line }
    })
}

fn read(
    (name, text): (&str, &str),
    wants_route: bool,
    model: &Model,
    solver: &rules::Solver,
    limits: &Limits,
) -> Result<Played, Error> {
    let limits = &options::for_reading(limits);
    let play = |script: Script| play(name, script, model, solver);
    if text.trim_start().starts_with('{') && (text.contains('"') || !model.spells_moves()) {
        return json::read(name, text, limits).and_then(play);
    }
    let headline = listed::headline(text, limits)?;
    match listed::read(name, text, headline, model, limits) {
        Ok(script) if script.moves.iter().all(|step| model.has_move(&step.name)) => play(script),
        listed if headline.is_some() || matches!(listed, Err(Error::Stopped(_))) => listed.and_then(play),
        // What is no move in either way is best explained as one by name.
        listed => spelt::replay((name, text), wants_route, model, solver, limits)?
            .or_else(|error| listed.map_or(Err(error), play)),
    }
}

/// From the start that the script names, or else from the one that suits it best.
fn play(name: &str, script: Script, model: &Model, solver: &rules::Solver) -> Result<Played, Error> {
    let (mut best, mut has_starts) = (None::<(rules::Replay, rules::State)>, false);
    solver.each_start(|start| {
        has_starts = true;
        if script.start.as_ref().is_none_or(|named| *named == serde_json::json!(start)) {
            let replays = best.take().into_iter().chain([(solver.replay(&start, &script.moves)?, start)]);
            best = replays.min_by_key(|(replay, _)| (Reverse(replay.played), !replay.is_goal, replay.cost));
        }
        Ok(())
    })?;
    let (rules::Replay { played, illegal, cost, state, is_goal, .. }, start) =
        best.ok_or_else(|| match &script.start {
            Some(start) if has_starts => {
                Error::input(format!("{name}: {start} is no start of this model; does a parameter differ?"))
            }
            _ => script::no_start(),
        })?;
    let illegal = illegal.map(|reason| {
        let (line, by) = (script.lines.get(played).copied(), script.moves[played].clone());
        Illegal { step: played + 1, file: name.into(), line, by, reason }
    });
    let replay =
        Replay { legal: illegal.is_none(), played, cost, goal: is_goal, has_goal: model.has_goal(), illegal, state };
    Ok((replay, Some(Route { start, moves: script.moves, _lease: script.lease })))
}
