//! Searches that promise nothing: they look for any solution, and then for shorter ones. `docs/short.md` has the
//! method.
//!
//! A *guide* ranks states, and may be wrong. A *method* makes attempts of a given work, and a *race* gives most work to
//! the methods that have done best. Nothing here reads a clock, and threads change only the time that it takes.

mod seen;
mod terrain;

mod stride;

mod survey;
mod trail;

mod guides;

mod landmarks;
mod method;

mod beam;
mod greedy;
mod groups;
mod lazy;
mod linear;
mod neighbourhood;

mod methods;

mod race;

pub(crate) use method::Path;
pub(crate) use race::Race;
pub use terrain::{Before, Classical, DEAD_END, Field, Guide, Terrain, Weight};
