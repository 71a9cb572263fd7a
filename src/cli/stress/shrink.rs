//! Makes a failing input small: fewer cases, then simpler ones, for as long as the program fails in the same way.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use super::{Finding, Program, trial};
use crate::cli::args::ProblemName;
use crate::cli::exit::Error;

/// Shrinking begins no new run after this long, or after this many times the time limit if that is longer.
const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_IN_LIMITS: u32 = 8;

/// The list without one stretch of it, the longest stretches first. It is never empty.
pub(super) fn with_less<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let stretches =
        std::iter::successors(Some(items.len() / 2), |stretch| Some(stretch / 2)).take_while(|&stretch| stretch > 0);
    let without = |first: usize, stretch: usize| [&items[..first], &items[items.len().min(first + stretch)..]].concat();
    stretches.flat_map(move |stretch| (0..items.len()).step_by(stretch).rev().map(move |first| without(first, stretch)))
}

/// If it is interrupted, it returns the smallest finding so far, and why.
pub(crate) fn shrink(problem: ProblemName, mut finding: Finding, program: &Program) -> (Finding, Option<Error>) {
    let (began, patience) = (Instant::now(), PATIENCE.max(program.time_limit.saturating_mul(PATIENCE_IN_LIMITS)));
    'smaller: loop {
        let cases = finding.cases.clone();
        let alone = (cases.len() > 1).then(|| vec![finding.culprit().clone()]);
        let replaced = |place: usize, case| [&cases[..place], &[case], &cases[place + 1..]].concat();
        let simpler =
            (0..cases.len()).flat_map(|place| cases[place].simpler().into_iter().map(move |case| (place, case)));
        for candidate in
            alone.into_iter().chain(with_less(&cases)).chain(simpler.map(|(place, case)| replaced(place, case)))
        {
            if began.elapsed() > patience {
                break;
            }
            match trial(problem, &candidate, program) {
                Ok(Some(smaller)) if discriminant(&smaller.run.ending) == discriminant(&finding.run.ending) => {
                    finding = smaller;
                    continue 'smaller;
                }
                Ok(_) => {}
                Err(error) => return (finding, Some(error)),
            }
        }
        return (finding, None);
    }
}
