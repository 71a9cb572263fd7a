//! The method for any pieces, with any costs and preconditions: PDBs of a few pieces each, and the gap heuristic.

mod breakpoints;
mod gap;
mod images;
mod pruning;

mod estimator;
mod levels;

mod terms;
mod tree;

mod method;

pub(super) use method::General;
