//! Exact search for the fewest moves.

mod limits;
mod outcome;

pub use limits::{Cancel, Limits, Reason};
pub use outcome::{Outcome, Paths, Solution, Stop};
