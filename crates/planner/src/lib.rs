#![doc = include_str!("../README.md")]

mod interned;

pub mod task;

pub mod groups;
pub mod proofs;

pub mod heuristics;

pub mod anytime;

mod question;
mod strategy;

mod portfolio;

pub use heuristics::Tables;
pub use portfolio::{
    Anytime, Arena, GRACE, Incumbent, Keeper, Listener, Pace, Planned, Portfolio, played, with_routes,
};
pub use question::{Question, Route};
pub use strategy::{Aim, Derive};
