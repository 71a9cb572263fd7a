//! What the searching commands share: their options, and what they print and draw.

use std::io::{self, Write};

use crate::cli::args::{LimitFlags, SearchFlags};
use crate::cli::exit::{Result, Status};
use crate::cli::output::{self, Out, progress};
use crate::report::{Answer, Outcome};
use crate::{Error, Options, Picture, View};

pub(super) fn report(report: &impl View, json: bool, out: &mut Out) -> io::Result<()> {
    if json { report.write_json(out) } else { report.write_text(out, output::style()) }
}

impl LimitFlags {
    /// The progress line stays until the options are dropped.
    pub(super) fn options(&self) -> Options {
        Options { threads: self.threads(), on_progress: progress::watcher(), ..Options::default() }
    }
}

impl SearchFlags {
    pub(super) fn options(&self) -> Options {
        Options { engine: self.engine, steps: !self.no_steps || self.draw.is_some(), ..self.limits.options() }
    }

    /// Prints an answer, and then draws it if that was asked for.
    pub(super) fn answer(
        &self,
        mut answer: Answer,
        out: &mut Out,
        draw: impl FnOnce(&Answer) -> Result<Picture, Error>,
    ) -> Result<Status> {
        // Under `--no-steps`, any steps were found only for the picture.
        let mut unprinted = None;
        let mut swap_steps = |answer: &mut Answer| {
            if let Outcome::Found(solution) = &mut answer.outcome
                && self.no_steps
            {
                std::mem::swap(&mut solution.steps, &mut unprinted);
            }
        };
        swap_steps(&mut answer);
        report(&answer, self.json, out)?;
        swap_steps(&mut answer);
        let status = match answer.outcome {
            Outcome::Found(_) => Status::Answered,
            Outcome::Unreachable => Status::No,
            Outcome::Stopped { reason, .. } => reason.into(),
        };
        self.draw(status, out, || draw(&answer))
    }

    /// The report has been printed, and stands whatever becomes of its picture.
    pub(super) fn draw(
        &self,
        status: Status,
        out: &mut Out,
        picture: impl FnOnce() -> Result<Picture, Error>,
    ) -> Result<Status> {
        let Some(target) = &self.draw else { return Ok(status) };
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
}
