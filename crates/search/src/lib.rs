#![doc = include_str!("../README.md")]

mod engine;
mod limits;
pub mod memory;
mod numbering;
mod options;
mod outcome;
mod plan;
mod platform;
mod problem;
mod reason;
mod run;
mod space;
mod store;

pub use engine::{Costs, Distance, Distances, Graph, Hop, Reversed, Table};
pub use limits::{Cancel, Limits};
pub use numbering::{Lanes, Numbering};
pub use options::{Engine, Options, Progress, Store};
pub use outcome::{End, Error, Exploration, Outcome, Paths, Refusal, Report, Solution, Stop};
pub use plan::{best_states, cheapest_routes, distances, explore, routes_of_cost, solve, survey, table};
pub use problem::{Edge, Problem, shortest};
pub use reason::Reason;
pub use space::{Direction, Features, Space, State, Successors};
