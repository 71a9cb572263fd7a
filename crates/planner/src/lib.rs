#![doc = include_str!("../README.md")]

mod interned;
mod rows;

pub mod task;

pub mod sas;

pub mod groups;
pub mod proofs;

mod commuting;

pub mod heuristics;

pub mod anytime;

mod question;
mod strategy;

mod portfolio;

mod instance;

#[cfg(test)]
mod tests;

pub use heuristics::Tables;
pub use instance::{Instance, Pursuit};
pub use portfolio::{
    Anytime, Arena, GRACE, Incumbent, Keeper, Listener, Pace, Planned, Portfolio, count, played, with_routes,
};
pub use question::{Outline, Question, Route};
pub use rows::Rows;
pub use strategy::{Aim, Derive};
