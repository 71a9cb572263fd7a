//! What the portfolio asks of a search that runs beside the leader.

use fewest_search::parts::{Milestone, RunError};
use fewest_search::{Outcome, Report, Space};

use crate::heuristics::Work;

pub(super) type Solved<Q> = Report<Outcome<Vec<u64>, <Q as Space>::Move>>;
pub(super) type Trouble<Q> = RunError<<Q as Space>::Error>;

/// When a follower is given a turn.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    /// Before the leader has begun.
    Opening,
    /// After a step of the leader.
    Beside(Milestone),
    /// Once the leader has outgrown memory, and has freed it. It may take this much more work.
    Alone(Work),
}

/// A search that can be advanced and left.
pub(super) trait Follower<Q: Space> {
    /// Goes on for as long as it is due to. Its answer, if it comes to one, is a solution or a proof that there is
    /// none.
    fn advance(&mut self, turn: Turn) -> Result<Option<Solved<Q>>, Trouble<Q>>;

    /// The lower bound that it has proved so far.
    fn standing(&self) -> Report<u64>;

    /// Its heuristics, in words, and the work that a general engine would have spent in its place.
    fn account(&self) -> (Vec<String>, Work);
}
