//! From text to a tree that knows nothing of names or types.

pub(crate) mod ast;
mod domain;
mod expression;
mod lexer;
mod parser;

pub(crate) use domain::{USE_AN_ENUM, is_names, not_a_domain};
pub(crate) use parser::{parse_expression, parse_model, too_deep};
