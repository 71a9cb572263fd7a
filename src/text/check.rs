//! The check of a model as text.

use std::io::{self, Write};

use super::state;
use super::style::Style;
use crate::report::{Check, Counterexample};
use crate::words::{counted, grouped, printable};

pub(super) fn write(check: &Check, out: &mut dyn Write, style: Style) -> io::Result<()> {
    let promises = Vec::from_iter(check.promises.iter().map(|promise| format!("`{promise}`"))).join(" or ");
    match (check.passed, promises.is_empty()) {
        (false, _) => style.headline(out, "failed")?,
        (true, true) => style.headline(out, "passed: no faults, and the model makes no promises")?,
        (true, false) => style.headline(out, &format!("passed: no faults, and no counterexample to {promises}"))?,
    }
    check.counterexamples.iter().try_for_each(|example| write_counterexample(example, out, style))?;
    let states = counted(grouped(check.states), "state");
    let advice = if style.names_flags { "; --max-states and --max-memory set how many" } else { "" };
    if check.complete {
        writeln!(out, "covered {states}: all that can be reached")
    } else {
        writeln!(out, "covered only the nearest {states}{advice}")
    }
}

fn write_counterexample(example: &Counterexample, out: &mut dyn Write, style: Style) -> io::Result<()> {
    match example {
        Counterexample::Irreversible { from, by, cost, to } => {
            state::write("`reversible` is false: from", from, out, style)?;
            state::write(&format!("the move {by} leads to"), to, out, style)?;
            writeln!(out, "and no move of cost {cost} leads back")
        }
        Counterexample::Overestimate { state, estimate, route, cost } => {
            state::write(&format!("`estimate` is false: it says {estimate} in"), state, out, style)?;
            match &Vec::from_iter(route.iter().map(ToString::to_string))[..] {
                [] => writeln!(out, "but that is a goal"),
                moves => {
                    writeln!(out, "but a goal is reached at a cost of {cost}, by {}", printable(&moves.join(", ")))
                }
            }
        }
        Counterexample::Asymmetric { name, state, cause } => {
            state::write(&format!("the symmetry `{name}` is false: in"), state, out, style)?;
            writeln!(out, "{}", printable(cause))
        }
        // A kind that has no words here yet still names its own promise.
        other => writeln!(out, "a promise is false: {}", printable(&serde_json::to_string(other)?)),
    }
}
