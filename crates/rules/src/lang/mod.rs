//! The language: from text to a program, and the interpreter that says what a program means.

pub(crate) mod bounds;
pub(crate) mod check;
pub(crate) mod diagnostic;
pub(crate) mod fold;
pub(crate) mod interpret;
pub(crate) mod ir;
pub(crate) mod layout;
pub(crate) mod literal;
pub(crate) mod load;
pub(crate) mod syntax;
pub(crate) mod value;
