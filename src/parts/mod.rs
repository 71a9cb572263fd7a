//! What the command, the Python package and the playground share. None of this is promised.

pub(crate) mod forms;
mod frame;
mod story;

mod asked;
mod choices;
mod input;
mod position;

pub use asked::{Asked, Question, Report};
pub use choices::{Asking, Choice, Choices};
pub use fewest_rules::parts::{Description, Given, Parameter, describe};
pub use forms::{Form, Raw};
pub use frame::{Frame, Placing, Spelling, Sprites};
pub use input::{Judged, decode, judge};
pub use position::{Offer, Position};
pub use story::Story;
