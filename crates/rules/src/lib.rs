#![doc = include_str!("../README.md")]

mod audit;
mod bounds;
mod check;
mod error;
mod fold;
mod interpret;
mod ir;
mod layout;
mod literal;
mod load;
mod model;
mod native;
mod replay;
mod solver;
mod space;
mod syntax;
mod value;

pub use audit::{Audit, Counterexample};
pub use error::Error;
pub use literal::{Literal, Move};
pub use model::{Model, State};
pub use replay::Replay;
pub use solver::{Backend, Solver};
