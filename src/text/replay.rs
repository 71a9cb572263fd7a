//! A replay as text.

use std::io::{self, Write};

use super::state;
use super::style::Style;
use crate::report::{Illegal, Replay};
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
    if let Some(Illegal { step, file, line, by, .. }) = &replay.illegal {
        let place = line.map(|line| format!(" ({file}, line {line})")).unwrap_or_default();
        return format!("move {step}, {by}, is illegal{place}");
    }
    let verdict = match (replay.has_goal, replay.goal) {
        (false, _) => "the model has no goal",
        (true, true) => "the goal is met",
        (true, false) => "the goal is not met",
    };
    format!("{}, cost {}: {verdict}", counted(replay.played, "legal move"), replay.cost)
}
