//! A replay as text.

use std::fmt::Display;
use std::io::{self, Write};

use super::style::Style;
use super::{answer, state};
use crate::report::{Illegal, Replay, Validation};
use crate::words::{counted, printable};

pub(super) fn write(replay: &Replay, out: &mut dyn Write, style: Style) -> io::Result<()> {
    style.headline(out, &printable(&headline(replay)))?;
    let Some(Illegal { reason, .. }) = &replay.illegal else {
        return state::write("the last state:", &replay.state, out, style);
    };
    writeln!(out, "{}", printable(reason))?;
    state::write("in the state:", &replay.state, out, style)
}

pub(crate) fn headline(replay: &Replay) -> String {
    headline_of(replay.illegal.as_ref(), (replay.played, replay.cost), replay.has_goal.then_some(replay.goal))
}

pub(super) fn write_validation(validation: &Validation, out: &mut dyn Write, style: Style) -> io::Result<()> {
    style.headline(out, &printable(&verdict(validation)))?;
    let unmet = validation.unmet.iter().map(|part| format!("it needs {part}, which does not hold"));
    let mut reasons = validation.illegal.iter().map(|illegal| illegal.reason.clone()).chain(unmet);
    reasons.try_for_each(|reason| writeln!(out, "{}", printable(&reason)))?;
    if validation.goal {
        return Ok(());
    }
    writeln!(out, "{}", if validation.legal { "the last state:" } else { "in the state:" })?;
    answer::lines(&validation.state).iter().try_for_each(|atom| writeln!(out, "  {}", printable(atom)))
}

pub(crate) fn verdict(validation: &Validation) -> String {
    headline_of(validation.illegal.as_ref(), (validation.played, validation.cost), Some(validation.goal))
}

/// `is_met` is `None` where there is no goal.
fn headline_of(illegal: Option<&Illegal<impl Display>>, (played, cost): (usize, u64), is_met: Option<bool>) -> String {
    if let Some(Illegal { step, file, line, by, .. }) = illegal {
        let place = line.map(|line| format!(" ({file}, line {line})")).unwrap_or_default();
        return format!("move {step}, {by}, is illegal{place}");
    }
    let verdict = match is_met {
        None => "the model has no goal",
        Some(true) => "the goal is met",
        Some(false) => "the goal is not met",
    };
    format!("{}, cost {cost}: {verdict}", counted(played, "legal move"))
}
