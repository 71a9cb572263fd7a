//! What the Python package and the playground share. None of this is promised.

mod story;

mod asked;
mod input;
mod position;

pub use asked::{Asked, Question, Report};
pub use fewest_rules::parts::{Given, Parameter, parameters};
pub use input::{Judged, decode, judge};
pub use position::Position;
pub use story::{Frame, Story};
