//! Puzzles whose moves only permute their pieces. A state is then a row of *spots*, each with a *sticker*, and a move
//! is one shuffle of bytes.
//!
//! Variables that trade values with one another are a *family*. In a plain family values move unchanged: each variable
//! is a spot, and each value a piece. In a twisted one they change on the way, so each variable has a spot for each
//! value. A twisted family that moves just as a plain one does *rides* on it, and its stickers then say whose twist
//! they are.

mod permuting;
mod puzzle;
mod read;

mod labelling;
mod pattern;
mod plan;

mod automaton;
mod group;
mod method;
mod permutations;

mod cosets;
mod general;
mod sliding;

mod contest;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use permutations::Permutations;
pub(super) use search::heuristic;
