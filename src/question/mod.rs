//! The questions. Each owns what it is about, takes its limits with each call, and returns a report.

mod factors;
mod model;
mod planning;
mod relabel;
mod spilling;

pub use factors::Factors;
pub use model::Solver;
pub use planning::Planner;
pub use relabel::Relabel;
