//! How much work the informed search may have, beside a blind search that has come so far.
//!
//! It always gets a small share. Beyond that, it may have spent as much as the blind search takes to prove the cost
//! that it has proved. So a heuristic that does not repay its look-ups never gets far, and a good one is never
//! interrupted.

use fewest_search::parts::Milestone;
use fewest_search::{Features, Numbering};

use crate::heuristics::Work;

/// The informed search gets a turn when the blind one is about to pass so many simple states, and then whenever those
/// double.
const FIRST_TURN: u64 = 1 << 16;

/// A space with at most so many numbered states is always searched blind.
const TINY: u64 = 1 << 22;

/// What the blind search takes for each state, and the part of that which the informed one always gets. The second of
/// each is for a space that is so small that a bitmap of it is quick.
const STATE_WORK: [Work; 2] = [HASHED_STATE_WORK, 25];
const SHARES: [Work; 2] = [4, 8];
const SMALL: u64 = 1 << 28;
pub(super) const HASHED_STATE_WORK: Work = 100;

/// The informed search gets at most this for each numbered state, a fraction of what a bitmap of them all takes.
const NUMBERED_WORK: Work = 3;

/// Where depth-first search may never end, it gets at most this many times the blind work.
const ENDLESS: Work = 4;

#[derive(Clone)]
pub(super) struct Effort {
    /// How many numbered states there are.
    domain: u64,
    /// What a state takes beyond the simplest.
    surcharge: Work,
    /// The states and the bound of the blind search, each time that the states had doubled.
    marks: Vec<(u64, u64)>,
}

impl Effort {
    pub(super) fn new(features: &Features<u64>, surcharge: Work) -> Self {
        Self { domain: features.numbering.as_ref().map_or(u64::MAX, Numbering::size), surcharge, marks: Vec::new() }
    }

    /// What the blind search takes for so many states.
    pub(super) fn blind_work(&self, states: u64) -> Work {
        states.saturating_mul(STATE_WORK[usize::from(self.domain <= SMALL)] + self.surcharge)
    }

    /// The bound that the blind search had proved at the last turn.
    pub(super) fn reached(&self) -> u64 {
        self.marks.last().map_or(0, |mark| mark.1)
    }

    /// Notes how far the blind search has come, and says whether the informed one is due a turn.
    pub(super) fn is_due(&mut self, blind: Milestone) -> bool {
        let states = blind.states.saturating_add(blind.coming);
        let has_doubled = self.marks.last().is_none_or(|last| states / 2 >= last.0.max(1));
        self.marks.extend(has_doubled.then_some((states, blind.bound)));
        has_doubled
            && states >= FIRST_TURN * HASHED_STATE_WORK / (HASHED_STATE_WORK + self.surcharge)
            && self.domain > TINY
    }

    /// The work that the informed search may have spent in all once it has proved `bound`.
    pub(super) fn allowance(&self, bound: u64, will_end: bool) -> Work {
        let &(states, reached) = self.marks.last().expect("a turn is due");
        let (is_small, blind) = (usize::from(self.domain <= SMALL), self.blind_work(states));
        // The states are taken to go on growing as a power of the cost, which understates the growth of most puzzles.
        let earlier = self.marks.iter().rev().find(|mark| mark.0 <= states / 4 && (1..reached).contains(&mark.1));
        let power = earlier
            .map_or(1.0, |mark| (states as f64 / mark.0.max(1) as f64).ln() / (reached as f64 / mark.1 as f64).ln());
        let at_bound = (blind as f64 * (bound as f64 / reached.max(1) as f64).powf(power)) as Work;
        let most = self.domain.saturating_mul(NUMBERED_WORK).min(if will_end {
            Work::MAX
        } else {
            blind.saturating_mul(ENDLESS)
        });
        (blind / SHARES[is_small]).max(most.min(at_bound))
    }
}
