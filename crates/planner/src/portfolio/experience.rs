//! Notes what a search meets, so that the next level of its heuristic can be made for that.

use fewest_search::parts::Milestone;

use crate::heuristics::Experience;

/// It keeps at most so many states, and at most the second many of one step.
const MOST_STATES: [usize; 2] = [256, 16];

/// Growth is measured over at least this factor of states.
const SPAN: u64 = 8;

pub(super) struct Log {
    width: usize,
    states: Vec<u64>,
    /// It takes a state for each so many that are visited, and has done so up to the second many.
    stride: u64,
    sampled: u64,
    /// The states that had been visited when each bound was first proved, and the last milestone.
    bounds: Vec<(u64, u64)>,
    last: (u64, u64),
}

impl Log {
    /// For states of so many words.
    pub(super) fn new(width: usize) -> Self {
        Self { width, states: Vec::new(), stride: 1, sampled: 0, bounds: Vec::new(), last: (0, 0) }
    }

    /// Notes a step, of whose states `sample` gives up to so many.
    pub(super) fn note(&mut self, Milestone { states, bound, .. }: Milestone, sample: impl FnOnce(usize) -> Vec<u64>) {
        if self.bounds.last().is_none_or(|last| last.1 < bound && last.0 + last.0 / 8 < states) {
            self.bounds.push((states.max(1), bound));
        }
        self.last = (states.max(1), bound);
        if let due @ 1.. = states.saturating_sub(self.sampled) / self.stride {
            self.states.extend(sample(due.min(MOST_STATES[1] as u64) as usize));
            self.sampled = states;
        }
        if self.states.len() > MOST_STATES[0] * self.width {
            self.states = self.states.chunks(self.width).step_by(2).flatten().copied().collect();
            self.stride = self.stride.saturating_mul(2).max(states / MOST_STATES[0] as u64);
        }
    }

    pub(super) fn finish(self) -> Experience {
        let (states, bound) = self.last;
        let earlier = self.bounds.iter().rfind(|mark| mark.0 <= states / SPAN).or(self.bounds.first());
        let growth = earlier.map_or(0.0, |mark| (states as f64 / mark.0 as f64).ln() / (bound - mark.1).max(1) as f64);
        Experience { states: self.states, bound, growth }
    }
}
