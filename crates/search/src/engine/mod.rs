//! The engines, one to a file.

pub(crate) mod bae;
pub(crate) mod best_first;
pub(crate) mod breadth_first;
mod components;
pub(crate) mod count;
pub(crate) mod deepening;
pub(crate) mod distances;
mod graph;
pub(crate) mod ida;
mod pace;
mod queue;
mod repeats;
mod round;
pub(crate) mod route;
pub(crate) mod routes;
mod sequences;
mod settled;
mod slack;
pub(crate) mod survey;
pub(crate) mod table;
pub(crate) mod tree;

pub use distances::{Distance, Distances};
pub use graph::{Graph, Reversed};
pub use sequences::Hop;
pub use slack::NearRoutes;
pub use table::{Costs, Table};
