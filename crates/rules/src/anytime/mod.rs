//! A model's part in the searches that promise nothing: its moves and guides, and the best solution.

mod fault;

mod formula;
mod incumbent;

mod landscape;

pub use incumbent::GRACE;
pub(crate) use incumbent::{Incumbent, Route, STEP_BYTES};
pub(crate) use landscape::Landscape;
