//! The method for tiles that slide into one blank, on a board of any shape.
//!
//! The tiles are parted into groups, and a table has the moves that a group's own tiles need, given the region that the
//! blank is in. Those add up. A move changes one table of a partition by 1, so an entry is one bit. Several partitions
//! make a catalogue, from which a sample of the search picks. The ideas are those of Korf and Felner (2002), and of
//! Clausecker and Reinefeld (2019).

mod board;

mod frame;
mod partitions;

mod fill;
mod term;

mod choice;
mod tree;

mod levels;

pub(super) use levels::Sliding;
