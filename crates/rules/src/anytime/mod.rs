//! A model's part in the searches that promise nothing: its moves and guides, and the playing of what they find.

mod fault;

mod formula;
mod play;

mod landscape;

pub(crate) use landscape::Landscape;
pub(crate) use play::{Route, STEP_BYTES, play};
