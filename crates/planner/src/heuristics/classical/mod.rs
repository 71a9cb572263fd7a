//! The heuristics of classical planning: saturated cost partitioning over pattern databases, and LM-cut.

mod causal;
mod lmcut;

mod classes;
mod projection;

mod distances;

mod partition;
mod patterns;

mod lookup;

mod saturated;

mod selective;

#[cfg(test)]
mod tests;

pub(super) use selective::heuristic;
