//! How the exact searches tell another of their work, so that it can keep up.

use fewest_search::Reason;

use crate::heuristics::Work;

/// A search that takes its turns by the work of the exact ones.
pub trait Pace: Sync {
    /// They have proved `bound`, and are about to do so much more work, in which the question's own moves make so many
    /// more `states`. They are to stop if this fails.
    fn keep_up(&self, work: Work, states: u64, bound: u64) -> Result<(), Reason>;

    /// Whether they are to give up a step that takes far more than they have said. If not, they tell of it meanwhile.
    fn is_impatient(&self) -> bool;
}

/// Tells of one search's work.
#[derive(Clone, Copy)]
pub(super) struct Meter<'a> {
    pace: Option<&'a dyn Pace>,
    /// Whether the bounds that the search proves rest on no doubtful promise.
    is_sure: bool,
    /// The work and the states that it has told of.
    told: (Work, u64),
}

impl<'a> Meter<'a> {
    pub(super) fn new(pace: Option<&'a dyn Pace>, is_sure: bool) -> Self {
        Self { pace, is_sure, told: (0, 0) }
    }

    pub(super) fn is_impatient(&self) -> bool {
        self.pace.is_some_and(Pace::is_impatient)
    }

    /// The search will have done this much work in all after its next step.
    pub(super) fn reach(&mut self, work: Work, bound: u64) -> Result<(), Reason> {
        self.reach_with(work, 0, bound)
    }

    /// The same for a general engine, which will have had so many states.
    pub(super) fn reach_with(&mut self, work: Work, states: u64, bound: u64) -> Result<(), Reason> {
        let (work, states) = (work.saturating_sub(self.told.0), states.saturating_sub(self.told.1));
        self.told = (self.told.0 + work, self.told.1 + states);
        self.pace.map_or(Ok(()), |pace| pace.keep_up(work, states, if self.is_sure { bound } else { 0 }))
    }
}
