//! The one typed form of a model. The checker makes it, folding fixes its constants and lengths, and both the
//! interpreter and the native compiler run it.

pub(crate) mod builtin;
mod extent;
mod program;
mod tree;

pub(crate) use builtin::{Builtin, Gives, Reducer};
pub(crate) use extent::Extent;
pub(crate) use program::{Program, Rule};
pub(crate) use tree::{
    Block, Effects, Expr, Function, Generator, Op, Pattern, Place, Range, Rearrangement, Sequence, Stmt, Variable,
    block_extent, has_statement,
};
