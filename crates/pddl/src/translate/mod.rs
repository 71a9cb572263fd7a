//! From atoms to the planner's variables.

mod invariants;
mod relevance;
mod symmetry;

mod encode;

mod whole;

pub(crate) use whole::translate;
