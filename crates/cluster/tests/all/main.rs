//! Searches on disk, held to those in memory.

mod answers;
mod hosts;
mod maze;
mod resuming;
