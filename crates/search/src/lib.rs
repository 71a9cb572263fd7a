#![doc = include_str!("../README.md")]

mod engine;
mod limits;
mod memory;
mod numbering;
mod options;
mod outcome;
mod plan;
mod platform;
mod problem;
mod run;
mod space;
mod store;

pub use limits::{Cancel, Limits, Reason};
pub use numbering::{Lanes, Numbering};
pub use options::{Engine, Options, Progress, Store};
pub use outcome::{End, Error, Exploration, Outcome, Paths, Refusal, Report, Solution, Stop};
pub use plan::{explore, solve};
pub use problem::{Edge, Problem, shortest};
pub use space::{Direction, Features, Space, State, Successors};
