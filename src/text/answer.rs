//! An answer as text: its cost, each move beside the state after it, and how it was reached.

use std::io::{self, Write};

use fewest_search::Paths;

use super::columns::Columns;
use super::state;
use super::style::Style;
use crate::report::{Answer, Outcome, Search, Solution, State, Steps};
use crate::words::{counted, grouped};

/// The column of moves is as wide as the widest of this many.
const MEASURED_STEPS: usize = 10_000;

pub(super) fn write(answer: &Answer, out: &mut dyn Write, style: Style) -> io::Result<()> {
    match &answer.outcome {
        Outcome::Found(solution) => write_solution(solution, answer.weighted, out, style)?,
        Outcome::Unreachable => style.headline(out, "unreachable")?,
        &Outcome::Stopped { reason, lower_bound } => {
            style.headline(out, &style.stopped_by(reason))?;
            match lower_bound {
                0 => {}
                bound if answer.weighted => writeln!(out, "no solution costs less than {bound}")?,
                bound => writeln!(out, "no solution has fewer than {}", counted(bound, "move"))?,
            }
        }
    }
    answer.alphabet.iter().try_for_each(|alphabet| style.footnote(out, &format!("alphabet: {alphabet}")))?;
    answer.search.iter().try_for_each(|search| write_search(search, out, style))
}

fn write_solution(solution: &Solution, weighted: bool, out: &mut dyn Write, style: Style) -> io::Result<()> {
    let headline = match &solution.steps {
        _ if !weighted => counted(solution.cost, "move"),
        Some(steps) => format!("cost {} in {}", solution.cost, counted(steps.len(), "move")),
        None => format!("cost {}", solution.cost),
    };
    style.headline(out, &headline)?;
    solution.steps.iter().try_for_each(|steps| write_steps(&solution.start, steps, out, style))?;
    let noun = if weighted { "cheapest sequence" } else { "shortest sequence" };
    match &solution.paths {
        Some(Paths::Finite(count)) => writeln!(out, "{}", counted(count, noun)),
        Some(Paths::Infinite) => writeln!(out, "infinitely many {noun}s"),
        None => Ok(()),
    }
}

fn write_steps(start: &State, steps: &Steps, out: &mut dyn Write, style: Style) -> io::Result<()> {
    let columns = Columns::fitting(steps.iter().take(MEASURED_STEPS).map(|step| step.by.to_string()), style);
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
        columns.row(out, &step.by.to_string(), lines.first().map_or("", String::as_str))?;
        lines.iter().skip(1).try_for_each(|line| columns.row(out, "", line))?;
    }
    Ok(())
}

fn lines(shown: &State) -> Vec<String> {
    match shown {
        State::Number(number) => vec![number.to_string()],
        State::Text(text) => vec![text.clone()],
        State::Model(whole) => state::lines(&whole.values()),
    }
}

/// The back end depends on timing, so only JSON has it, and the text is the same on every run.
pub(super) fn write_search(search: &Search, out: &mut dyn Write, style: Style) -> io::Result<()> {
    for bound in search.model.iter().flat_map(|model| &model.bounded_by) {
        let (name, domain) = (&bound.variable, &bound.domain);
        style.footnote(
            out,
            &format!("note: this holds within the domain of {name}, {domain}; whatever leaves it was dropped"),
        )?;
    }
    let store = search.model.as_ref().map(|model| format!(" ({} store)", model.store.name())).unwrap_or_default();
    style.footnote(
        out,
        &format!("engine: {}{store}, {} visited", search.engine, counted(grouped(search.states), "state")),
    )
}
