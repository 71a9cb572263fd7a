//! Pattern databases (PDBs): the least weight of a way from each abstract state to an abstract goal.
//!
//! Every abstraction is the product of two factors, so an abstract state is a row and a column. An abstract move is an
//! edge of each factor, both of one class, and has the weights of both.

pub(super) mod factor;

mod database;
mod moves;
mod partition;

mod file;
mod fill;

mod cache;
#[cfg(test)]
mod tests;

pub(crate) use cache::Held;
pub use cache::{Cache, Tables};
pub(crate) use database::Abstraction;
pub(super) use database::{DEAD, Entries, MOST_ADDED, MOST_ENTRIES};
pub(super) use partition::{Join, Scale};
