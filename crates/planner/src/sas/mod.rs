//! A planning task in the classical form, SAS+ with conditional effects: numbered facts, and any number of values.
//!
//! It is what PDDL is translated to, and it is widened from the [`Task`](crate::task::Task) of a model, whose values
//! are bytes so that they can be shuffled and proved things of.

pub(crate) mod bits;
mod queue;
mod task;

mod builder;
#[cfg(feature = "spill")]
mod numbers;
mod pairs;
mod relaxation;
mod sliding;
mod successors;

mod orbits;
mod permuting;
mod prune;
mod stubborn;
mod widen;

pub use builder::{ALWAYS, Builder, NEVER};
pub(crate) use orbits::Orbits;
pub(crate) use permuting::as_pieces;
pub use prune::{Pruned, prune};
pub(crate) use queue::{QUEUED_BYTES, Queue};
pub(crate) use relaxation::Relaxation;
pub(crate) use stubborn::StubbornSets;
pub(crate) use successors::Generator;
pub(crate) use task::UNUSED;
pub use task::{Change, ChangeId, Condition, Fact, NewValue, Sas, Test, TestId};
