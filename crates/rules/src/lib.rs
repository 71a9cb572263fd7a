#![doc = include_str!("../README.md")]

mod audit;
mod compile;
mod lang;
mod model;
mod replay;
mod solver;
mod space;
#[cfg(test)]
mod tests;

pub use audit::{Audit, Counterexample};
pub use lang::diagnostic::Error;
pub use lang::literal::{Literal, Move};
pub use model::{Model, State};
pub use replay::Replay;
pub use solver::{Backend, Solver};
