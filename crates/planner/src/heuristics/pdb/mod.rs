//! Pattern databases (PDBs): the least weight of a way from each abstract state to an abstract goal.
//!
//! Most abstractions are the product of two factors, so an abstract state is a row and a column. An abstract move is an
//! edge of each factor, both of one class, and has the weights of both. Other kinds fill their own tables, and are only
//! kept here.

mod bits;
pub(super) mod factor;
mod filling;
mod table;

mod database;
mod moves;
mod partition;

mod file;
mod fill;

mod cache;
#[cfg(test)]
mod tests;

pub(super) use bits::Ones;
pub use cache::{Cache, Tables};
pub(crate) use database::{Abstraction, Pdb};
pub(super) use database::{DEAD, Entries, MOST_ADDED, MOST_ENTRIES};
pub(super) use filling::Filling;
pub(super) use partition::{Join, Scale};
pub(super) use table::{Held, Table};
