//! The language: from text to a program, and the interpreter that says what a program means.
//!
//! Each module may import only those in the groups above it.

pub(crate) mod bounds;

pub(crate) mod budget;
pub(crate) mod legend;
pub(crate) mod operator;

pub(crate) mod syntax;

pub(crate) mod types;
pub(crate) mod value;

pub(crate) mod literal;

pub(crate) mod domain;

pub(crate) mod layout;

pub(crate) mod ir;

pub(crate) mod interpret;

mod check;
mod fold;

mod declare;
pub(crate) mod distance;

pub(crate) mod load;

pub(crate) use diagnostic::{Error, Result};
pub(crate) use fewest_diagnostics::{diagnostic, source};
