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
mod tabulate;

pub use engine::{Costs, Distance, Distances, Graph, Hop, Reversed, Table};
pub use limits::{Cancel, Limits};
pub use numbering::{Lanes, Numbering};
pub use options::{Engine, Options, Progress, Store};
pub use outcome::{End, Error, Exploration, Outcome, Paths, Refusal, Report, Solution, Stop};
pub use plan::{cheapest_routes, distances, explore, solve, survey};
pub use problem::{Edge, Problem, shortest};
pub use reason::Reason;
pub use space::{Direction, Features, Space, State, Successors};
pub use tabulate::{best_states, routes_of_cost, table};
