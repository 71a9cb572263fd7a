//! A replay as text.

use std::io::{self, Write};

use super::state;
use super::style::Style;
use crate::report::{Illegal, Replay};
use crate::words::{counted, printable};

pub(super) fn write(replay: &Replay, out: &mut dyn Write, style: Style) -> io::Result<()> {
    if let Some(Illegal { step, file, line, by, reason }) = &replay.illegal {
        let place = line.map(|line| format!(" ({file}, line {line})")).unwrap_or_default();
        style.headline(out, &printable(&format!("move {step}, {by}, is illegal{place}")))?;
        writeln!(out, "{}", printable(reason))?;
        return state::write("in the state:", &replay.state, out, style);
    }
    let verdict = match (replay.has_goal, replay.goal) {
        (false, _) => "the model has no goal",
        (true, true) => "the goal is met",
        (true, false) => "the goal is not met",
    };
    style.headline(out, &format!("{}, cost {}: {verdict}", counted(replay.played, "legal move"), replay.cost))?;
    state::write("the last state:", &replay.state, out, style)
}
