//! A report as a page lays it out: a headline, states to step through, and notes.

use std::io::{self, Write};

use fewest_pddl::Changes;
use serde::Serialize;

use super::frame::{Frame, Spelling, Sprites};
use crate::report::{Answer, Exploration, State};
use crate::text::{answer, exploration};
use crate::words::printable;
use crate::{Limits, Style};

/// The moves that have no frames are still spelt, up to so many bytes.
const LONGEST_REST: usize = 4 << 20;

/// A report in parts. They are the lines of its text.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Story {
    /// The first line.
    pub headline: String,
    /// The start of a solution and its first steps, or the farthest state of an exploration.
    pub frames: Vec<Frame>,
    /// What their boards are made of.
    pub sprites: Sprites,
    /// How many steps follow those.
    pub omitted: usize,
    /// Those steps as a part of a line, unless that would be too long.
    pub rest: Option<String>,
    /// The start of a solution, as [`super::Position`] takes it.
    pub start: Option<String>,
    /// The last lines.
    pub notes: Vec<String>,
}

impl Story {
    pub(super) fn of_answer(answer: &Answer, most_steps: usize, limits: &Limits) -> Self {
        let notes = lines(|out| answer::write_notes(answer, None, out, Style::PLAIN));
        let mut story = Self { headline: answer::headline(answer, Style::PLAIN), notes, ..Self::default() };
        let Some((solution, steps)) = answer.outcome.moves().and_then(|it| Some((it, it.steps.as_ref()?))) else {
            return story;
        };
        let (limits, mut before) = (&answer.outcome.limits_to_finish(limits), Some(solution.start.clone()));
        // A solution that is too long to be shown whole is still shown as far as its frames go.
        let show = |state: Option<&State>| state?.show(limits).ok()?;
        let shown = solution.start_shown.clone().or_else(|| show(before.as_ref()));
        story.frames.push(story.sprites.frame(Spelling::default(), before.as_ref(), shown.as_deref()));
        story.start = serde_json::to_string(&solution.start).ok();
        story.omitted = steps.len().saturating_sub(most_steps);
        let mut rest = String::new();
        for (place, step) in steps.iter().enumerate() {
            if place < most_steps {
                let by = Spelling::new(&step.by, before.as_ref(), limits);
                let shown =
                    step.shown.or_else(|| steps.changes(place).map(signed)).or_else(|| show(step.state.as_ref()));
                story.frames.push(story.sprites.frame(by, step.state.as_ref(), shown.as_deref()));
            } else if rest.len() < LONGEST_REST {
                rest += &printable(&step.by.spelt(before.as_ref(), limits));
            } else {
                return story;
            }
            before = step.state;
        }
        Self { rest: Some(rest), ..story }
    }

    pub(super) fn of_exploration(explored: &Exploration, limits: &Limits) -> Self {
        let mut sprites = Sprites::default();
        let farthest = explored.farthest.iter().map(|state| sprites.frame_of_model(Spelling::default(), state, limits));
        Self {
            headline: exploration::headline(explored, Style::PLAIN),
            frames: farthest.collect(),
            sprites,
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
