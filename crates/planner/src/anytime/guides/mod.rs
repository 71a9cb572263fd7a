//! The guides that the planner makes itself: from a survey, or from a task.

mod potential;

mod conflicts;
mod gaps;

mod distances;

mod derived;
mod relaxed;
mod rivals;

pub(super) use derived::Derived;
pub(super) use distances::distances;
pub(super) use gaps::gaps;
pub(super) use relaxed::{Planner, RelaxedPlan};
pub(super) use rivals::Rivals;
