//! An exploration as text: its layers as a histogram, and a farthest state.

use std::io::{self, Write};

use super::style::Style;
use super::{answer, state};
use crate::report::{Ending, Exploration};
use crate::words::grouped;

/// The longest bar of the histogram, in characters.
const BAR: u64 = 48;

/// Past this many layers, a row stands for several.
const MOST_ROWS: usize = 200;

pub(super) fn write(explored: &Exploration, out: &mut dyn Write, style: Style) -> io::Result<()> {
    style.headline(out, &headline(explored, style))?;
    histogram(&explored.layers, out, style)?;
    explored.farthest.iter().try_for_each(|farthest| state::write("a farthest state:", farthest, out, style))?;
    explored.search.iter().try_for_each(|search| answer::write_search(search, out, style))
}

pub(crate) fn headline(explored: &Exploration, style: Style) -> String {
    let reach = explored.reach();
    match explored.ending {
        Ending::Explored if explored.complete => format!("{reach}, and no more"),
        Ending::Explored => format!("{reach}, and more beyond"),
        Ending::Stopped { reason } if explored.search.is_none() => style.stopped_by(reason),
        Ending::Stopped { reason } => format!("{}; {reach}", style.stopped_by(reason)),
    }
}

fn histogram(layers: &[u64], out: &mut dyn Write, style: Style) -> io::Result<()> {
    let span = layers.len().div_ceil(MOST_ROWS).max(1);
    let row = |(place, sizes): (usize, &[u64])| {
        let (first, last) = (place * span, place * span + sizes.len() - 1);
        (if first == last { first.to_string() } else { format!("{first}-{last}") }, sizes.iter().sum::<u64>())
    };
    let rows: Vec<(String, u64)> = layers.chunks(span).enumerate().map(row).collect();
    let Some(largest) = rows.iter().map(|row| row.1).max() else { return Ok(()) };
    let (left, right) = (rows.iter().map(|row| row.0.len()).fold(5, usize::max), grouped(largest).len().max(6));
    let style = style.accent();
    writeln!(out, "  {:>left$}  {:>right$}", "moves", "states")?;
    for (moves, size) in rows {
        let eighths = (u128::from(size) * u128::from(8 * BAR)).div_ceil(largest.into()) as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        writeln!(out, "  {moves:>left$}  {:>right$}  {style}{bar}{style:#}", grouped(size))?;
    }
    Ok(())
}
