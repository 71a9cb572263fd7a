//! `fewest explore`.

use std::io::{self, Write};

use anstyle::AnsiColor;
use fewest_search::{End, Reason};

use super::model::print_state;
use crate::cli::args::Explore;
use crate::cli::exit::{Ran, Status};
use crate::cli::output::{self, Out, counted, grouped, json::Object};
use crate::draw;
use crate::text::answer::{headline, reason_name};
use crate::text::state;

/// The longest bar of the histogram, in characters.
const BAR: u64 = 48;

/// Past this many layers, a row stands for several.
const MOST_ROWS: usize = 200;

pub(super) fn run(args: &Explore, out: &mut Out) -> Ran {
    let limits = args.search.limits.begin();
    let model = args.model.load(&limits)?;
    let solver = args.model.solver(&model, &limits)?;
    let report = solver.explore(args.depth, &args.search.options(&limits).store(args.store.into()))?;
    let (explored, mut answer) = (&report.answer, args.search.answer());
    answer.describe_model_run(&solver, &report);
    let stop = if let End::Stopped(reason) = explored.end { Some(reason) } else { None };

    if answer.json {
        let mut object = begin_json(stop, &explored.layers, explored.end == End::Complete, out)?;
        object.field("farthest", explored.farthest.as_ref().map(|farthest| state::Json((&model, farthest))))?;
        answer.end_json(&mut object)?;
    } else {
        let (states, depth) = (explored.layers.iter().sum::<u64>(), explored.layers.len().saturating_sub(1));
        let reach = format!("{} within {}", counted(grouped(states), "state"), counted(depth, "move"));
        match explored.end {
            End::Complete => headline(out, &format!("{reach}, and no more"))?,
            End::Depth => headline(out, &format!("{reach}, and more beyond"))?,
            End::Stopped(reason) => headline(out, &format!("{}; {reach}", output::stopped_by(reason)))?,
        }
        histogram(&explored.layers, out)?;
        explored.farthest.iter().try_for_each(|farthest| print_state("a farthest state:", &model, farthest, out))?;
        answer.end_text(out)?;
    }
    let subject = draw::subjects::Rules { model: &model, solver: &solver };
    args.search.draw(stop.map_or(Status::Answered, Status::from), out, || draw::of_layers(&subject, &explored.layers))
}

/// The fields that every exploration has, even one that was stopped before it began.
pub(super) fn begin_json<'o>(
    stop: Option<Reason>,
    layers: &[u64],
    is_complete: bool,
    out: &'o mut Out,
) -> io::Result<Object<'o>> {
    let mut object = Object::begin(out, if stop.is_some() { "stopped" } else { "explored" })?;
    if let Some(reason) = stop {
        object.field("reason", reason_name(reason))?;
    }
    object.field("layers", layers)?.field("complete", is_complete)?;
    Ok(object)
}

fn histogram(layers: &[u64], out: &mut Out) -> io::Result<()> {
    let span = layers.len().div_ceil(MOST_ROWS).max(1);
    let row = |(place, sizes): (usize, &[u64])| {
        let (first, last) = (place * span, place * span + sizes.len() - 1);
        (if first == last { first.to_string() } else { format!("{first}-{last}") }, sizes.iter().sum::<u64>())
    };
    let rows: Vec<(String, u64)> = layers.chunks(span).enumerate().map(row).collect();
    let Some(largest) = rows.iter().map(|row| row.1).max() else { return Ok(()) };
    let (left, right) = (rows.iter().map(|row| row.0.len()).fold(5, usize::max), grouped(largest).len().max(6));
    let style = output::styled(AnsiColor::Cyan.on_default());
    writeln!(out, "  {:>left$}  {:>right$}", "moves", "states")?;
    for (moves, size) in rows {
        let eighths = (u128::from(size) * u128::from(8 * BAR)).div_ceil(largest.into()) as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        writeln!(out, "  {moves:>left$}  {:>right$}  {style}{bar}{style:#}", grouped(size))?;
    }
    Ok(())
}
