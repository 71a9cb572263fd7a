//! `fewest check`.

use std::io::{self, Write};

use fewest_rules::{Counterexample, Model, Move};
use serde_json::{Value, json};

use super::model::{backend_name, print_state};
use crate::cli::args::Check;
use crate::cli::exit::{Ran, Status};
use crate::cli::output::{Out, counted, grouped, harmless, json::Object};
use crate::text::answer::headline;
use crate::text::state::{Json, to_json};

pub(super) fn run(args: &Check, out: &mut Out) -> Ran {
    let limits = args.limits.begin();
    let model = args.model.load(&limits)?;
    let solver = args.model.solver(&model, &limits)?;
    let audit = solver.audit(args.max_states)?;
    let is_sound = audit.counterexamples.is_empty();
    if args.json {
        let mut object = Object::begin(out, if is_sound { "passed" } else { "failed" })?;
        object
            .field("promises", &audit.promises)?
            .field("states", audit.states)?
            .field("complete", audit.is_complete)?;
        object.list("counterexamples", audit.counterexamples.iter().map(|example| example_json(&model, example)))?;
        object.field("backend", backend_name(&solver))?.end()?;
    } else {
        let promises = Vec::from_iter(audit.promises.iter().map(|promise| format!("`{promise}`"))).join(" or ");
        match (is_sound, promises.is_empty()) {
            (false, _) => headline(out, "failed")?,
            (true, true) => headline(out, "passed: no faults, and the model makes no promises")?,
            (true, false) => headline(out, &format!("passed: no faults, and no counterexample to {promises}"))?,
        }
        audit.counterexamples.iter().try_for_each(|example| example_text(&model, example, out))?;
        let states = counted(grouped(audit.states), "state");
        if audit.is_complete {
            writeln!(out, "covered {states}: all that can be reached")?;
        } else {
            writeln!(out, "covered only the nearest {states}; --max-states and --max-memory set how many")?;
        }
    }
    Ok(if is_sound { Status::Answered } else { Status::No })
}

fn example_json(model: &Model, example: &Counterexample) -> Value {
    let step = |by: &Move| json!({ "move": by.name, "args": Json(&by.arguments[..]) });
    match example {
        Counterexample::Irreversible { from, by, cost, to } => {
            json!({ "promise": "reversible", "state": to_json(model, from), "step": step(by), "cost": cost, "after": to_json(model, to) })
        }
        Counterexample::Overestimate { state, estimate, route, cost } => {
            let steps = Vec::from_iter(route.iter().map(step));
            json!({ "promise": "estimate", "state": to_json(model, state), "estimate": estimate, "cost": cost, "steps": steps })
        }
        other => json!({ "promise": format!("{other:?}") }),
    }
}

fn example_text(model: &Model, example: &Counterexample, out: &mut Out) -> io::Result<()> {
    match example {
        Counterexample::Irreversible { from, by, cost, to } => {
            print_state("`reversible` is false: from", model, from, out)?;
            print_state(&format!("the move {by} leads to"), model, to, out)?;
            writeln!(out, "and no move of cost {cost} leads back")
        }
        Counterexample::Overestimate { state, estimate, route, cost } => {
            print_state(&format!("`estimate` is false: it says {estimate} in"), model, state, out)?;
            match &Vec::from_iter(route.iter().map(ToString::to_string))[..] {
                [] => writeln!(out, "but that is a goal"),
                moves => writeln!(out, "but a goal is reached at a cost of {cost}, by {}", harmless(&moves.join(", "))),
            }
        }
        other => writeln!(out, "{other:?}"),
    }
}
