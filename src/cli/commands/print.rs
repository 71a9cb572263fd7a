//! What the searching commands share: their options, and what they print and draw.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::args::OutputFlags;
use crate::cli::exit::{Result, Status};
use crate::cli::output::picture::Target;
use crate::cli::output::{self, Out, progress};
use crate::parts::Choices;
use crate::report::{Answer, Outcome};
use crate::text::stream::{Stream, Trouble};
use crate::{Error, Limits, Options, Picture, View};

pub(super) fn report(report: &impl View, json: bool, out: &mut Out) -> io::Result<()> {
    if json { report.write_json(out) } else { report.write_text(out, output::style()) }
}

pub(super) fn stream(
    report: &impl Stream,
    json: bool,
    case: impl Serialize,
    out: &mut dyn Write,
    limits: &Limits,
) -> io::Result<Trouble> {
    if json { report.stream_json(out, case, limits) } else { report.stream_text(out, output::style(), limits) }
}

/// The progress line stays until the options are dropped.
pub(super) fn options(choices: &Choices) -> Options {
    Options { threads: choices.threads(), on_progress: progress::watcher(), ..choices.options() }
}

impl OutputFlags {
    /// A picture needs the steps.
    pub(super) fn options(&self, choices: &Choices) -> Options {
        Options { steps: !choices.no_steps || self.draw.is_some(), ..options(choices) }
    }

    /// Prints an answer, and then draws it if that was asked for.
    pub(super) fn answer(
        &self,
        choices: &Choices,
        answer: Answer,
        out: &mut Out,
        draw: impl FnOnce(&Answer) -> Result<Picture, Error>,
    ) -> Result<Status> {
        self.answer_by(
            choices,
            answer,
            out,
            |answer, out| report(answer, self.json, out).map(|()| Trouble::default()),
            draw,
        )
    }

    /// The same, with `write` to print it.
    pub(super) fn answer_by(
        &self,
        choices: &Choices,
        mut answer: Answer,
        out: &mut Out,
        write: impl FnOnce(&Answer, &mut Out) -> io::Result<Trouble>,
        picture: impl FnOnce(&Answer) -> Result<Picture, Error>,
    ) -> Result<Status> {
        // Under `--no-steps`, any steps were found only for the picture.
        let mut unprinted = (None, None);
        let mut swap_steps = |answer: &mut Answer| {
            if let Some(solution) = answer.outcome.moves_mut()
                && choices.no_steps
            {
                std::mem::swap(&mut solution.steps, &mut unprinted.0);
                std::mem::swap(&mut solution.start_shown, &mut unprinted.1);
            }
        };
        swap_steps(&mut answer);
        let trouble = write(&answer, out)?;
        swap_steps(&mut answer);
        let status = status_of(&answer, trouble, out)?;
        if let Outcome::Stopped { best: Some(_), .. } = answer.outcome {
            return draw(self.draw.as_ref(), Status::Answered, out, || picture(&answer)).map(|_| status);
        }
        draw(self.draw.as_ref(), status, out, || picture(&answer))
    }
}

/// The status of the search alone.
pub(super) fn finding(answer: &Answer) -> Status {
    let finished = if let Outcome::Unreachable = answer.outcome { Status::No } else { Status::Answered };
    answer.outcome.limit().map_or(finished, Status::from)
}

/// The status of an answer that has been printed.
pub(super) fn status_of(answer: &Answer, mut trouble: Trouble, out: &mut dyn Write) -> Result<Status> {
    trouble.note(answer.outcome.moves().and_then(|solution| solution.fault.clone()));
    status_after(trouble, finding(answer), out)
}

/// Reports a fault in showing or spelling, after the report that stands without it.
pub(super) fn status_after(trouble: Trouble, status: Status, out: &mut dyn Write) -> Result<Status> {
    let Some(fault) = trouble.fault else { return Ok(trouble.stop.map_or(status, Status::from)) };
    out.flush()?;
    Ok(output::report(fault.into()))
}

/// The report has been printed, and stands whatever becomes of its picture.
pub(super) fn draw(
    target: Option<&Target>,
    status: Status,
    out: &mut Out,
    picture: impl FnOnce() -> Result<Picture, Error>,
) -> Result<Status> {
    let Some(target) = target else { return Ok(status) };
    out.flush()?;
    if matches!(status, Status::Stopped | Status::Interrupted) {
        output::warning("nothing was drawn, since the search was stopped");
        return Ok(status);
    }
    match picture() {
        Err(Error::Stopped(reason)) => {
            output::warning(format_args!("nothing was drawn: {}", output::stopped_by(reason)));
            Ok(reason.into())
        }
        picture => target.save(&picture?).map(|()| status),
    }
}
