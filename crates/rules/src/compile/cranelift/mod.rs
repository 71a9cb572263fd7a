//! Machine code, through Cranelift.

mod emit;
mod runtime;
mod scratch;

pub(crate) use runtime::Native;
pub(crate) use scratch::Scratch;
