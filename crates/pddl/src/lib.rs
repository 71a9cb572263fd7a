#![doc = include_str!("../README.md")]

mod atoms;
mod bounds;

mod lifted;
mod tree;

mod play;
mod read;

mod ground;
mod plan_file;

mod translate;

mod task;

mod solver;

#[cfg(test)]
mod tests;

pub use plan_file::Listed;
pub use play::{Changes, Replay, Step};
pub use solver::{Plan, Solved, Solver};
pub use task::Task;
