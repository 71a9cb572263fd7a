//! A report as a page lays it out: a headline, states to step through, and notes.

use std::io::{self, Write};

use fewest_pddl::Changes;
use serde::Serialize;

use crate::report::{Answer, Exploration, State};
use crate::text::state::GRID_MARGIN;
use crate::text::{answer, exploration};
use crate::words::printable;
use crate::{Limits, Style};

/// A report in parts. They are the lines of its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Story {
    /// The first line.
    pub headline: String,
    /// The start of a solution and its first steps, or the farthest state of an exploration.
    pub frames: Vec<Frame>,
    /// How many steps follow those.
    pub omitted: usize,
    /// The start of a solution, as [`super::Position`] takes it.
    pub start: Option<String>,
    /// The last lines.
    pub notes: Vec<String>,
}

/// A state, and the move that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    /// The move as it is written; empty at the start.
    pub label: String,
    /// The state as its model shows it, or else its variables; after a step of a plan, what that changes.
    pub rows: Vec<String>,
}

impl Frame {
    /// Where `show` has a fault or meets a limit, it has the variables.
    pub(super) fn of_model(label: String, state: &fewest_rules::State, limits: &Limits) -> Self {
        Self::new(label, Some(&State::Model(state.clone())), state.show(limits).ok().flatten().as_deref())
    }

    fn new(label: String, state: Option<&State>, shown: Option<&[String]>) -> Self {
        let variables = || {
            let lines = state.map(answer::lines).unwrap_or_default().into_iter();
            let is_model = matches!(state, Some(State::Model(_)));
            lines.map(|line| line.strip_prefix(GRID_MARGIN).filter(|_| is_model).unwrap_or(&line).into()).collect()
        };
        let rows: Vec<String> = shown.map_or_else(variables, Vec::from);
        Self { label, rows: rows.iter().map(|row| printable(row).into()).collect() }
    }
}

impl Story {
    pub(super) fn of_answer(answer: &Answer, most_steps: usize) -> Self {
        let notes = lines(|out| answer::write_notes(answer, None, out, Style::PLAIN));
        let mut story = Self { headline: answer::headline(answer, Style::PLAIN), notes, ..Self::default() };
        if let Some(solution) = answer.outcome.moves()
            && let Some(steps) = &solution.steps
        {
            story.start = serde_json::to_string(&solution.start).ok();
            story.frames.push(Frame::new(String::new(), Some(&solution.start), solution.start_shown.as_deref()));
            for (place, step) in steps.iter().take(most_steps).enumerate() {
                let shown = step.shown.or_else(|| steps.changes(place).map(signed));
                story.frames.push(Frame::new(step.by.to_string(), step.state.as_ref(), shown.as_deref()));
            }
            story.omitted = steps.len().saturating_sub(most_steps);
        }
        story
    }

    pub(super) fn of_exploration(explored: &Exploration, limits: &Limits) -> Self {
        let farthest = explored.farthest.iter().map(|state| Frame::of_model(String::new(), state, limits));
        Self {
            headline: exploration::headline(explored, Style::PLAIN),
            frames: farthest.collect(),
            notes: lines(|out| explored.search.iter().try_for_each(|run| answer::write_search(run, out, Style::PLAIN))),
            ..Self::default()
        }
    }
}

/// The atoms that a step of a plan deletes and adds.
fn signed(Changes { deleted, added }: &Changes) -> Vec<String> {
    deleted.iter().map(|atom| format!("- {atom}")).chain(added.iter().map(|atom| format!("+ {atom}"))).collect()
}

/// What `write` writes.
pub(super) fn written<T>(write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> (String, T) {
    let mut bytes = Vec::new();
    let result = write(&mut bytes).expect("memory takes any bytes");
    (String::from_utf8(bytes).expect("reports are text"), result)
}

fn lines(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Vec<String> {
    written(write).0.lines().map(String::from).collect()
}
