//! The method for twisty puzzles, whose moves can always be made and so generate a group.
//!
//! A *colouring* gives the homes of the stickers colours. The states that then look alike are a coset of the subgroup
//! that keeps the colouring, and one table has the distance of every coset. It follows all pieces coarsely, has one row
//! for each class of symmetric rows, and two bits for an entry. The ideas are those of Rokicki's `nxopt` for the cube.

mod perfect;
mod twisty;

mod colouring;
mod symmetries;

mod keys;
mod scheme;

mod coordinate;
mod layout;

mod fill;
mod views;

mod tree;

mod levels;

pub(super) use levels::Cosets;
