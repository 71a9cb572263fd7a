//! A table of states as text: a row for each, and then what they show, in words.

use std::io::{self, Write};

use fewest_search::{Limits, Paths};
use serde::Serialize;

use super::columns::Columns;
use super::stream::{Continued, InCase, Stream, Trouble};
use super::style::Style;
use super::{answer, json_line, state};
use crate::report::{Only, Row, Rows, Table, Tabling};
use crate::words::{counted, grouped, printable};

impl Stream for Table {
    fn stream_text(&self, out: &mut dyn Write, style: Style, limits: &Limits) -> io::Result<Trouble> {
        let mut trouble = Trouble::default();
        if let Tabling::Stopped { reason } = self.ending {
            return style.headline(out, &style.stopped_by(reason)).map(|()| trouble);
        }
        self.rows.iter().try_for_each(|rows| write_rows(self, rows, &mut trouble, out, limits))?;
        trouble.stop.iter().try_for_each(|&reason| writeln!(out, "the rows were {}", style.stopped_by(reason)))?;
        style.headline(out, &self.summary())?;
        self.rows.iter().try_for_each(|rows| write_findings(self, rows, out, style, limits))?;
        answer::write_premises(&self.read, &self.bounded_by, out, style).map(|()| trouble)
    }

    fn stream_json(&self, out: &mut dyn Write, case: impl Serialize, limits: &Limits) -> io::Result<Trouble> {
        let mut trouble = Trouble::default();
        self.rows.iter().try_for_each(|rows| trouble.open_json("rows", rows.iter(limits), |row| row.fault, out))?;
        let ending = trouble.stop.map_or(self.ending, |reason| Tabling::Stopped { reason });
        let report = Table { ending, rows: None, ..self.clone() };
        json_line(&InCase { case, report }, Continued(out, self.rows.is_some())).map(|()| trouble)
    }
}

fn lines(row: &Row) -> Vec<String> {
    row.shown.as_ref().map_or_else(|| state::lines(&row.state.values()), |rows| state::shown(rows))
}

fn write_rows(
    table: &Table,
    rows: &Rows,
    trouble: &mut Trouble,
    out: &mut dyn Write,
    limits: &Limits,
) -> io::Result<()> {
    let Some(largest) = rows.costs().map(|(cost, to_goal)| cost.max(to_goal.unwrap_or(0))).max() else { return Ok(()) };
    // A start costs nothing to reach, so its paths have that column.
    let (is_ranking, most_paths) = (rows.only == Some(Only::Starts), rows.table.ranking().map(|(_, paths)| paths));
    let width = most_paths.map(|paths| paths.to_string().len()).fold(largest.to_string().len().max(7), usize::max);
    let heading = if is_ranking {
        "paths"
    } else if table.weighted {
        "cost"
    } else {
        "moves"
    };
    writeln!(out, "{heading:>width$}  {:>width$}  state", "to goal")?;
    trouble.each(rows.iter(limits), |number, row| {
        let (lines, dead) = (lines(&row), if table.has_goal { "dead" } else { "-" });
        if number > 1 && lines.len() > 1 {
            writeln!(out)?;
        }
        let to_goal = row.to_goal.map_or(dead.into(), |cost| cost.to_string());
        writeln!(
            out,
            "{:>width$}  {to_goal:>width$}  {}",
            row.paths.as_ref().map_or(row.cost.to_string(), Paths::to_string),
            printable(lines.first().map_or("", String::as_str))
        )?;
        lines.iter().skip(1).try_for_each(|line| writeln!(out, "{:width$}  {:width$}  {}", "", "", printable(line)))?;
        Ok(row.fault)
    })?;
    writeln!(out)
}

/// How many goals there are if those are the rows, and which state would be the hardest to start from.
fn write_findings(table: &Table, rows: &Rows, out: &mut dyn Write, style: Style, limits: &Limits) -> io::Result<()> {
    let Some(hardest) = table.totals.and_then(|totals| totals.hardest) else { return Ok(()) };
    if rows.only == Some(Only::Goal) {
        writeln!(out, "{}", counted(grouped(rows.costs().count() as u64), "goal"))?;
    }
    let is_ranking = rows.only == Some(Only::Starts);
    let farthest = if is_ranking { rows.clone() } else { Rows { only: Some(Only::Hardest), ..rows.clone() } };
    let among = match farthest.costs().filter(|&(_, to_goal)| to_goal == Some(hardest)).count() {
        1 => String::new(),
        ties => format!("; it is one of {}", grouped(ties as u64)),
    };
    // Where a model declares its starts, the word would be taken for one of those.
    let may_be_no_start = !is_ranking && rows.table.starts() > 1;
    let noun = if may_be_no_start { "state, which need not be a start," } else { "start" };
    writeln!(out, "the hardest {noun} has a best route of {}{among}", table.amount(hardest))?;
    let first = farthest.iter(limits).next().and_then(Result::ok);
    first.iter().try_for_each(|row| Columns::fitting([""].into_iter(), style).rows(out, "", &lines(row)))?;
    if may_be_no_start && style.names_flags {
        style
            .footnote(out, &format!("note: --only starts ranks the {} starts", grouped(rows.table.starts() as u64)))?;
    }
    Ok(())
}
