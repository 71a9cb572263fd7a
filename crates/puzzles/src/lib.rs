#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod factors;
pub mod judge;
pub mod prime_path;
pub mod relabel;
