//! An answer as text: its cost, each move beside the state after it, and how it was reached.

use std::io::{self, Write};

use fewest_search::{Limits, Paths, Reason};
use serde::Serialize;

use super::columns::Columns;
use super::stream::{Continued, InCase, Stream, Trouble};
use super::style::Style;
use super::{json_line, state};
use crate::report::{Answer, Bound, Outcome, Search, Solution, State, Steps};
use crate::words::{amount, counted, grouped, printable};

/// The column of moves is as wide as the widest of this many.
const MEASURED_STEPS: usize = 10_000;

/// The text has the number of sequences for so many costs.
const TALLIED: usize = 10;

impl Stream for Answer {
    fn stream_text(&self, out: &mut dyn Write, style: Style, limits: &Limits) -> io::Result<Trouble> {
        let mut trouble = Trouble::default();
        if self.is_plan {
            return write_plan(self, out, style).map(|()| trouble);
        }
        style.headline(out, &headline(self, style))?;
        match (self.outcome.moves(), &self.solutions) {
            (Some(_), Some(solutions)) => trouble.each(solutions.iter(limits), |number, solution| {
                match (self.outcome.found().is_some_and(|found| found.paths_by_cost.is_some()), solution.cost) {
                    (true, cost) => writeln!(out, "solution {number}, of {}:", amount(cost, self.weighted)),
                    (false, _) => writeln!(out, "solution {number}:"),
                }?;
                write_solution(&solution, out, style).map(|()| solution.fault)
            })?,
            (Some(solution), None) => write_solution(solution, out, style)?,
            (None, _) => {}
        }
        write_notes(self, trouble.stop, out, style).map(|()| trouble)
    }

    fn stream_json(&self, out: &mut dyn Write, case: impl Serialize, limits: &Limits) -> io::Result<Trouble> {
        let mut trouble = Trouble::default();
        let Some(solutions) = &self.solutions else {
            return json_line(&InCase { case, report: self }, out).map(|()| trouble);
        };
        trouble.open_json("solutions", solutions.iter(limits), |solution| solution.fault, out)?;
        let outcome = trouble.stop.into_iter().fold(self.outcome.clone(), Outcome::then_stopped);
        let report = Answer { search: self.search.clone(), ..outcome.into() };
        json_line(&InCase { case, report }, Continued(out, true)).map(|()| trouble)
    }
}

/// A plan file: a line for each step, and all else after `;`.
fn write_plan(answer: &Answer, out: &mut dyn Write, style: Style) -> io::Result<()> {
    style.headline(out, &format!("; {}", headline(answer, style)))?;
    let steps = answer.outcome.moves().and_then(|plan| plan.steps.as_ref());
    steps
        .into_iter()
        .flat_map(Steps::iter)
        .try_for_each(|step| writeln!(out, "{}", printable(&step.by.to_string())))?;
    let mut notes = Vec::new();
    write_notes(answer, None, &mut notes, Style { has_colour: false, ..style })?;
    String::from_utf8_lossy(&notes).lines().try_for_each(|note| style.footnote(out, &format!("; {note}")))
}

/// What follows the moves. `stop` is the limit that cut a list of solutions short.
pub(crate) fn write_notes(answer: &Answer, stop: Option<Reason>, out: &mut dyn Write, style: Style) -> io::Result<()> {
    remark(answer, style).into_iter().try_for_each(|remark| writeln!(out, "{remark}"))?;
    stop.iter().try_for_each(|&reason| writeln!(out, "the list was {}", style.stopped_by(reason)))?;
    if let Some(obstacle) = &answer.obstacle {
        let solution = if answer.outcome.moves().is_some() { "a better solution" } else { "a solution" };
        style.footnote(out, &format!("note: no better bound was derived, since {obstacle}"))?;
        style.footnote(
            out,
            &format!("note: a `hint` may help to find {solution}, and an `estimate` to prove the least"),
        )?;
    }
    answer.alphabet.iter().try_for_each(|alphabet| style.footnote(out, &format!("alphabet: {alphabet}")))?;
    answer.search.iter().try_for_each(|search| write_search(search, out, style))
}

pub(crate) fn headline(answer: &Answer, style: Style) -> String {
    let headline = cost_or_status(answer, style);
    match answer.outcome {
        Outcome::Stopped { best: Some(_), lower_bound, .. } if answer.weighted => {
            format!("{headline}; none costs less than {lower_bound}")
        }
        Outcome::Stopped { best: Some(_), lower_bound, .. } => format!("{headline}; none has fewer than {lower_bound}"),
        _ => headline,
    }
}

fn cost_or_status(answer: &Answer, style: Style) -> String {
    match (answer.outcome.moves(), &answer.outcome) {
        (Some(solution), _) if !answer.weighted => counted(solution.cost, "move"),
        (Some(Solution { cost, steps: Some(steps), .. }), _) if answer.solutions.is_none() => {
            format!("cost {cost} in {}", counted(steps.len(), "move"))
        }
        (Some(solution), _) => format!("cost {}", solution.cost),
        (None, &Outcome::Stopped { reason, .. }) => style.stopped_by(reason),
        (None, _) => "unreachable".into(),
    }
}

/// What is known besides: how many sequences there are, or how far a stopped search came.
pub(crate) fn remark(answer: &Answer, style: Style) -> Option<String> {
    let noun = if answer.weighted { "cheapest sequence" } else { "shortest sequence" };
    Some(match &answer.outcome {
        Outcome::Found(Solution { paths: Some(paths), paths_by_cost: Some(tallies), .. }) => {
            let told =
                tallies.iter().take(TALLIED).map(|it| format!("{} of {}", it.paths, amount(it.cost, answer.weighted)));
            let told = Vec::from_iter(told.chain((tallies.len() > TALLIED).then(|| "and dearer ones".into())));
            let first =
                answer.solutions.as_ref().filter(|it| matches!(paths, Paths::Finite(all) if *all > it.most.into()));
            let first = first.map(|listed| format!("; these are the first {}", listed.most)).unwrap_or_default();
            format!("{} with no state twice: {}{first}", counted(paths, "sequence"), told.join(", "))
        }
        Outcome::Found(Solution { paths: Some(paths), .. }) => match (paths, &answer.solutions) {
            (Paths::Finite(count), Some(listed)) if *count > listed.most.into() => {
                format!("{}, of which these are the first {}", counted(count, noun), listed.most)
            }
            (Paths::Finite(count), _) => counted(count, noun),
            (Paths::Infinite, Some(listed)) => {
                format!("infinitely many {noun}s; listed are up to {} that repeat no state", listed.most)
            }
            (Paths::Infinite, None) => format!("infinitely many {noun}s"),
        },
        &Outcome::Stopped { reason, found: Some(_), .. } => {
            format!("this is a {noun}, but counting them was {}", style.stopped_by(reason))
        }
        Outcome::Stopped { reason, best, least_if, .. } if !least_if.is_empty() => {
            let promises = Vec::from_iter(least_if.iter().map(|keyword| format!("`{keyword}`"))).join(" and ");
            let (finding, verb) = (
                if best.is_some() { "this is the least" } else { "there is no solution to find" },
                if least_if.len() == 1 { "is" } else { "are" },
            );
            let (stop, trust) = (
                match reason {
                    Reason::Promise | Reason::Aim => "stopped".into(),
                    _ => style.stopped_by(*reason),
                },
                if style.names_flags { "--trust" } else { "the option `trust`" },
            );
            format!(
                "{stop}: {finding} if the model's {promises} {verb} true, which is not proved; {trust} accepts that"
            )
        }
        Outcome::Stopped { reason: Reason::Aim, .. } => return None,
        &Outcome::Stopped { reason, best: Some(_), .. } => style.stopped_by(reason),
        &Outcome::Stopped { lower_bound: bound @ 1.., .. } if answer.weighted => {
            format!("no solution costs less than {bound}")
        }
        &Outcome::Stopped { lower_bound: bound @ 1.., .. } => {
            format!("no solution has fewer than {}", counted(bound, "move"))
        }
        _ => return None,
    })
}

fn write_solution(solution: &Solution, out: &mut dyn Write, style: Style) -> io::Result<()> {
    let Some(steps) = &solution.steps else { return Ok(()) };
    let columns = Columns::fitting(steps.iter().take(MEASURED_STEPS).map(|step| step.by.to_string()), style);
    let Some(start) = &solution.start_shown else { return write_steps(&solution.start, steps, &columns, out) };
    columns.rows(out, "", &state::shown(start))?;
    for step in steps.iter() {
        let rows = step.shown.unwrap_or_default();
        // Boards would run into one another.
        if rows.len() > 1 {
            writeln!(out)?;
        }
        columns.rows(out, &step.by.to_string(), &state::shown(&rows))?;
    }
    Ok(())
}

fn write_steps(start: &State, steps: &Steps, columns: &Columns, out: &mut dyn Write) -> io::Result<()> {
    // A text that is too long to repeat is too long to show.
    let first = lines(start);
    if steps.iter().take(1).all(|step| step.state.is_some()) {
        first.iter().filter(|line| !line.is_empty()).try_for_each(|line| columns.row(out, "", line))?;
    }
    // Of a wide state, only what has changed is shown.
    let mut before: Option<Vec<_>> = match start {
        State::Model(start) if state::is_wide(&first) => {
            Some(start.values().into_iter().map(|(_, value)| value).collect())
        }
        _ => None,
    };
    for step in steps.iter() {
        let lines = match (&step.state, &mut before) {
            (Some(State::Model(after)), Some(before)) => {
                let after = after.values();
                let changes = state::changes(before, &after);
                *before = after.into_iter().map(|(_, value)| value).collect();
                vec![changes.join(", ")]
            }
            (whole, _) => whole.as_ref().map(lines).unwrap_or_default(),
        };
        columns.rows(out, &step.by.to_string(), &lines)?;
    }
    Ok(())
}

pub(crate) fn lines(shown: &State) -> Vec<String> {
    match shown {
        State::Number(number) => vec![number.to_string()],
        State::Text(text) => vec![text.clone()],
        State::Atoms(atoms) => atoms.clone(),
        State::Model(whole) => state::lines(&whole.values()),
    }
}

/// What an answer depends on: how the files were read, and the domains that dropped a move.
pub(super) fn write_premises(read: &[String], bounds: &[Bound], out: &mut dyn Write, style: Style) -> io::Result<()> {
    read.iter().try_for_each(|summary| style.footnote(out, &format!("read {summary}")))?;
    for Bound { variable, domain, example } in bounds {
        let note =
            format!("note: this holds within the domain of {variable}, {domain}; whatever leaves it was dropped");
        style.footnote(out, &note)?;
        example.iter().try_for_each(|example| style.footnote(out, &format!("note: for example, {example}")))?;
    }
    Ok(())
}

/// The back end depends on timing, so only JSON has it.
pub(crate) fn write_search(search: &Search, out: &mut dyn Write, style: Style) -> io::Result<()> {
    search.model.iter().try_for_each(|model| write_premises(&model.read, &model.bounded_by, out, style))?;
    search.task.iter().try_for_each(|task| write_premises(&task.read, &[], out, style))?;
    let derived =
        search.model.iter().flat_map(|model| &model.derived).chain(search.task.iter().map(|task| &task.derived));
    for derived in derived.filter(|derived| !derived.is_empty()) {
        style.footnote(out, &format!("bounds: {}", derived.join("; ")))?;
    }
    let store = search.model.as_ref().map(|model| model.store).or(search.task.as_ref().map(|task| task.store));
    let store = store.map(|store| format!(" ({} store)", store.name())).unwrap_or_default();
    let resumed = search.resumed_from.map(|layer| format!(", resumed from layer {layer}")).unwrap_or_default();
    let states = counted(grouped(search.states), "state");
    style.footnote(out, &format!("engine: {}{store}, {states} visited{resumed}", search.engine))
}
