#![doc = include_str!("../README.md")]

mod engine;
mod erased;
mod front;
mod limits;
pub mod memory;
mod numbering;
mod options;
mod outcome;
mod plan;
mod platform;
mod pool;
mod problem;
mod reason;
mod run;
mod search;
mod space;
mod store;
mod tabulate;

pub use engine::{Costs, Distance, Distances, Graph, Hop, NearRoutes, Reversed, Table};
pub use front::{cheapest_routes, distances, explore, solve, survey};
pub use limits::{Cancel, Limits};
pub use numbering::{Lanes, Numbering};
pub use options::{Engine, Options, Progress, Store};
pub use outcome::{End, Error, Exploration, Outcome, Paths, Refusal, Report, Solution, Stop};
pub use problem::{Edge, Problem, shortest};
pub use reason::Reason;
pub use space::{Direction, Features, Space, State, Successors};
pub use tabulate::{best_states, ranked_starts, routes_of_cost, table};

/// The parts of the engines that `fewest-planner` and `fewest-cluster` build their own from. None of this is promised.
#[doc(hidden)]
pub mod parts {
    pub use crate::engine::breadth_first::{BreadthFirst, explore};
    pub use crate::engine::deepening::{Deepening, Pass};
    pub use crate::engine::route::{Route, Stepwise, label};
    pub use crate::engine::tree::{Cut, Level, Node, Trail, Tree};
    pub use crate::limits::Patience;
    pub use crate::plan::Algorithm;
    pub use crate::platform::Instant;
    pub use crate::platform::cpu::Cpu;
    pub use crate::platform::pages::prefer_huge;
    pub use crate::platform::threads::STACK;
    pub use crate::pool::{PerThread, ThreadPool, lock};
    pub use crate::run::{Batch, Run, RunError};
    pub use crate::search::{Milestone, Search};
    pub use crate::space::Heuristic;
    pub use crate::store::{Walks, scramble};
    pub use crate::tabulate::{count_routes, near_routes};
}
