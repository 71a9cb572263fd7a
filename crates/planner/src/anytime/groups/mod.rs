//! Methods for puzzles whose moves permute their pieces whatever the state, and so generate a group.
//!
//! A state is here a permutation that gives each point the home of what lies on it, and a solution is a *word* of moves
//! that takes it to the identity.

mod puzzle;

mod colouring;
mod subgroups;
mod words;

mod phase;

mod phases;

pub(super) use phases::Phases;
pub(super) use puzzle::GroupPuzzle;
pub(super) use words::ShortWords;
