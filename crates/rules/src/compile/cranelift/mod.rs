//! Machine code, through Cranelift.

mod emit;
mod runtime;

pub(crate) use runtime::Native;
