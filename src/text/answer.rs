//! The answer to "how many moves, and which", in the one shape that every command gives it.

use std::io::{self, Write};

use anstyle::Style;
use fewest_search::{Outcome, Paths, Reason, Solution, Stop};
use serde::Serialize;
use serde_json::Value;

use crate::cli::exit::{Ran, Status};
use crate::cli::output::{Out, counted, harmless, json, stopped_by, styled};

/// One step in JSON.
#[derive(Serialize)]
pub(crate) struct JsonStep<'a, A, S> {
    #[serde(rename = "move")]
    pub(crate) name: &'a str,
    pub(crate) args: A,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) state: Option<S>,
}

/// How a command shows a solution's start and steps.
pub(crate) trait Steps<S, M> {
    /// Adds `start`, and `steps` if they are wanted.
    fn json(&self, solution: &Solution<S, M>, with_steps: bool, object: &mut json::Object) -> io::Result<()>;

    fn text(&self, solution: &Solution<S, M>, out: &mut Out) -> io::Result<()>;
}

/// What goes round the steps.
#[derive(Default)]
pub(crate) struct Answer {
    pub(crate) json: bool,
    pub(crate) no_steps: bool,
    /// Whether moves have costs other than 1.
    pub(crate) weighted: bool,
    /// Further JSON fields.
    pub(crate) fields: Vec<(&'static str, Value)>,
    /// The same for people: lines after the steps.
    pub(crate) notes: Vec<String>,
}

impl Answer {
    pub(crate) fn print<S, M>(&self, outcome: &Outcome<S, M>, steps: &impl Steps<S, M>, out: &mut Out) -> Ran {
        match outcome {
            Outcome::Found(solution) if self.json => {
                let mut object = json::Object::begin(out, "found")?;
                object.field("cost", solution.cost)?;
                if let Some(paths) = &solution.paths {
                    object.field("paths", paths.to_string())?;
                }
                steps.json(solution, !self.no_steps, &mut object)?;
                self.end_json(&mut object)?;
            }
            Outcome::Found(solution) => self.found_text(solution, steps, out)?,
            Outcome::Unreachable if self.json => self.end_json(&mut json::Object::begin(out, "unreachable")?)?,
            Outcome::Unreachable => {
                headline(out, "unreachable")?;
                self.end_text(out)?;
            }
            Outcome::Stopped(stop) => return self.stopped(stop, out),
        }
        Ok(if outcome.solution().is_some() { Status::Answered } else { Status::No })
    }

    pub(crate) fn stopped(&self, stop: &Stop, out: &mut Out) -> Ran {
        if self.json {
            let mut object = json::Object::begin(out, "stopped")?;
            object.field("reason", reason_name(stop.reason))?.field("lower_bound", stop.lower_bound)?;
            self.end_json(&mut object)?;
        } else {
            headline(out, stopped_by(stop.reason))?;
            match stop.lower_bound {
                0 => {}
                bound if self.weighted => writeln!(out, "no solution costs less than {bound}")?,
                bound => writeln!(out, "no solution has fewer than {}", counted(bound, "move"))?,
            }
            self.end_text(out)?;
        }
        Ok(stop.reason.into())
    }

    fn found_text<S, M>(&self, solution: &Solution<S, M>, steps: &impl Steps<S, M>, out: &mut Out) -> io::Result<()> {
        let title = match (self.weighted, self.no_steps) {
            (false, _) => counted(solution.cost, "move"),
            (true, true) => format!("cost {}", solution.cost),
            (true, false) => format!("cost {} in {}", solution.cost, counted(solution.steps.len(), "move")),
        };
        headline(out, &title)?;
        if !self.no_steps {
            steps.text(solution, out)?;
        }
        let noun = if self.weighted { "cheapest sequence" } else { "shortest sequence" };
        match &solution.paths {
            Some(Paths::Finite(count)) => writeln!(out, "{}", counted(count, noun))?,
            Some(Paths::Infinite) => writeln!(out, "infinitely many {noun}s")?,
            None => {}
        }
        self.end_text(out)
    }

    pub(crate) fn end_json(&self, object: &mut json::Object) -> io::Result<()> {
        self.fields.iter().try_for_each(|(name, value)| object.field(name, value).map(drop))?;
        object.end()
    }

    pub(crate) fn end_text(&self, out: &mut Out) -> io::Result<()> {
        let dim = styled(Style::new().dimmed());
        self.notes.iter().try_for_each(|note| writeln!(out, "{dim}{}{dim:#}", harmless(note)))
    }
}

pub(crate) fn headline(out: &mut Out, text: &str) -> io::Result<()> {
    let bold = styled(Style::new().bold());
    writeln!(out, "{bold}{text}{bold:#}")
}

pub(crate) fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::Timeout => "timeout",
        Reason::Memory => "memory",
        Reason::MaxCost => "max-cost",
        _ => "interrupted",
    }
}

/// The two columns of a solution: each move, and the state after it.
#[derive(Default)]
pub(crate) struct Columns {
    width: usize,
    style: Style,
}

impl Columns {
    /// Moves wider than this push their own state to the right, and no other.
    const WIDEST: usize = 40;

    pub(crate) fn fitting(moves: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let widths = moves.map(|label| unicode_width::UnicodeWidthStr::width(label.as_ref()));
        Self {
            width: widths.max().unwrap_or(0).min(Self::WIDEST),
            style: styled(anstyle::AnsiColor::Cyan.on_default()),
        }
    }

    /// One line. The start, and the further lines of a state, have no move.
    pub(crate) fn row(&self, out: &mut Out, label: &str, state: &str) -> io::Result<()> {
        let (style, label, state) = (self.style, harmless(label), harmless(state));
        if state.is_empty() {
            return writeln!(out, "  {style}{label}{style:#}");
        }
        let padding = self.width.saturating_sub(unicode_width::UnicodeWidthStr::width(&*label));
        writeln!(out, "  {style}{label}{style:#}{:padding$}  {state}", "")
    }
}
