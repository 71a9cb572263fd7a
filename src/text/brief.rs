//! An answer in one line.

use std::io::{self, Write};

use fewest_search::Limits;

use super::stream::Trouble;
use crate::Error;
use crate::report::{Answer, Outcome, Solution, Steps};
use crate::words::printable;

/// Stands for the answer of a case that has none.
pub(crate) const UNKNOWN: &str = "?";

/// Stands for the cost where there is no solution.
pub(crate) const UNREACHABLE: &str = "-1";

/// Comes before a cost that is not proved least.
pub(crate) const AT_MOST: &str = "<=";

/// The moves after a space, if there are any. If they cannot be spelt, they are named.
fn moves(solution: &Solution, limits: &Limits) -> (String, Option<Error>) {
    let (moves, fault) = match solution.spelling(limits) {
        Ok(spelt) => (spelt, None),
        Err(error) => {
            let names = Vec::from_iter(solution.steps.iter().flat_map(Steps::iter).map(|step| step.by.to_string()));
            (names.join(" "), Some(error).filter(|error| !matches!(error, Error::Stopped(_))))
        }
    };
    (if moves.is_empty() { moves } else { format!(" {}", printable(&moves)) }, fault)
}

/// The cost or -1, and the moves. Each of several solutions has a line.
pub(crate) fn write(answer: &Answer, out: &mut dyn Write, limits: &Limits) -> io::Result<Trouble> {
    let (mut trouble, limits) = (Trouble::default(), &answer.outcome.limits_to_finish(limits));
    let mark = if answer.outcome.found().is_some() { "" } else { AT_MOST };
    let mut line = |solution: &Solution| {
        let (moves, fault) = moves(solution, limits);
        writeln!(out, "{mark}{}{moves}", solution.cost).map(|()| fault)
    };
    match (answer.outcome.moves(), &answer.solutions) {
        (Some(_), Some(solutions)) => trouble.each(solutions.iter(limits), |_, solution| line(&solution))?,
        (Some(solution), None) => trouble.note(line(solution)?),
        (None, _) => {
            writeln!(out, "{}", if let Outcome::Unreachable = answer.outcome { UNREACHABLE } else { UNKNOWN })?
        }
    }
    Ok(trouble)
}

impl Answer {
    /// Writes one line: the cost or -1, and the moves as they `spell` themselves; `?` if a limit acted first, or `<=`
    /// before a cost that is not proved least. Each of several solutions has a line.
    pub fn write_brief(&self, mut out: impl Write) -> io::Result<()> {
        write(self, &mut out, &Limits::default()).map(drop)
    }
}

/// The same in words.
#[cfg(feature = "cli")]
pub(crate) fn write_in_words(
    answer: &Answer,
    out: &mut dyn Write,
    style: super::Style,
    limits: &Limits,
) -> io::Result<Trouble> {
    let remark = super::answer::remark(answer, style).map(|remark| format!("; {remark}")).unwrap_or_default();
    let limits = &answer.outcome.limits_to_finish(limits);
    let (moves, fault) = answer.outcome.moves().map(|solution| moves(solution, limits)).unwrap_or_default();
    writeln!(
        out,
        "{}{remark}{}{moves}",
        super::answer::headline(answer, style),
        if moves.is_empty() { "" } else { ":" }
    )?;
    Ok(Trouble { stop: None, fault })
}
