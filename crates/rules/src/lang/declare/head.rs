//! What the declarations above a parameter come to, which is the same for each of its values.

use crate::lang::interpret::Readings;
use crate::lang::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Head {
    /// Of each parameter, constant and assertion, in their order.
    pub(super) worked: Vec<Worked>,
    pub(crate) parameters: Vec<String>,
    pub(super) readings: Readings,
}

#[derive(Clone)]
pub(super) struct Worked {
    pub(super) value: Value,
    /// For a text, its first line with bytes that were not UTF-8.
    pub(super) undecoded: Option<usize>,
}

impl From<Value> for Worked {
    fn from(value: Value) -> Self {
        Self { value, undecoded: None }
    }
}
