//! From text to a tree that knows nothing of names or types.

pub(crate) mod ast;
mod expression;
mod lexer;
mod parser;

pub(crate) use parser::{parse_expression, parse_model, too_deep};
