#![doc = include_str!("../README.md")]

pub mod source;

pub mod diagnostic;

mod error;

pub use error::{Error, Mistake, Place};
