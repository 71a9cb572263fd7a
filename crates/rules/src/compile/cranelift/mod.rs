//! Machine code, through Cranelift.

pub(super) mod emit;
