//! Runs the strategies of a question by turns.
//!
//! One search leads, and the others follow: after each of its steps they may take a turn, while it waits. Whichever
//! ends first has the answer. Turns follow counts of states, never the clock, so which that is depends neither on the
//! threads nor on the machine's speed. The searches that promise nothing keep pace with all of them.

mod effort;
mod experience;
mod follower;
mod general;
mod pace;

mod analysis;
mod anytime;
mod counting;

mod informed;

mod incumbent;
mod turns;

#[cfg(feature = "spill")]
mod spilling;

pub use anytime::{Anytime, Arena, Keeper};
pub use counting::count;
pub use general::{played, with_routes};
pub use incumbent::{GRACE, Incumbent, Listener};
pub use pace::Pace;
pub use turns::{Planned, Portfolio};
