//! Moves that commute, as in Lights Out: each adds a fixed vector to counters that wrap round.
//!
//! A solution is then only how often each move is made, and the solutions are those of a linear system. One of them
//! plus the kernel gives all others, and only that is searched for the cheapest.

mod counters;
mod lattice;

mod system;

mod kernel;

mod count;
mod descent;

pub(crate) use count::count;
pub(crate) use counters::Counters;
pub(crate) use descent::descend;
pub(crate) use kernel::Kernel;
pub(crate) use system::System;
