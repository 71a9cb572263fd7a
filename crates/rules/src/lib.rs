#![doc = include_str!("../README.md")]

mod audit;
mod compile;
mod error;
mod lang;
mod model;
mod notation;
mod replay;
mod solver;
mod space;
mod state;
#[cfg(test)]
mod tests;

pub use audit::{Audit, Counterexample};
pub use compile::Backend;
pub use error::{Error, Mistake, Place};
pub use lang::literal::{Literal, Move};
pub use model::Model;
pub use replay::Replay;
pub use solver::Solver;
pub use state::State;
