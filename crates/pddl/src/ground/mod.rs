//! Grounds the actions that can be reached when deletes are ignored (Helmert 2009).

mod index;
mod rules;
mod strips;

mod reach;

mod instantiate;

pub(crate) use instantiate::ground;
pub(crate) use strips::{Conjunct, Effect, Literal, Strips};
