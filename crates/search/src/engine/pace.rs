//! How many states a best-first search takes in one round.
//!
//! Only the states of the best priority are sure to be needed. Where nearly all costs differ those are too few to share
//! or to prefetch for, so a round also takes states *ahead* of their turn. That is wasted if a state is then reached
//! more cheaply, or if its turn never comes, and each waste is kept to a share of the work. The pace follows counts
//! alone, never the threads, the store or the clock, so the moves that are found depend on none of them.
//!
//! Nor are ties all needed. Where an estimate leads straight to a goal, each round finds a state that goes before all
//! its ties: a *dive*. On a long one, rounds stay small. A short one can afford full rounds, once the search has done
//! many times their work. They act as a beam, and so get past dead ends that would hold up a narrow dive.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::queue::Priority;

/// A round aims at this many cells of successors: enough to share, and few enough to stay in the cache.
const ROUND_CELLS: usize = 1 << 17;

/// A piece of a round, which one thread takes, aims at this many.
const PIECE_CELLS: usize = 1 << 10;

/// The first so many states are taken strictly in turn, so a small search visits nothing needless.
const IN_TURN: usize = 1 << 10;

/// The states that are still ahead of their turn are at most one for every so many whose turn has come,
const AHEAD_SHARE: usize = 16;
/// and come from at most so many rounds.
const ROUNDS_AHEAD: usize = 64;

/// Rounds shrink while more than one of so many states has to be expanded again.
const REOPENED_SHARE: usize = 16;

/// A dive is long once a goal has seemed more than so many rounds away.
const SHORT_DIVE: u64 = 64;

/// A round with an estimate takes at most one tie for every so many states whose turn has come.
const TIED_SHARE: usize = 32;

/// The ties of a round that takes a long dive further. Other rounds may each take twice as many as the last.
const DIVING_TIES: usize = 16;

pub(super) struct Pace {
    /// The states whose successors fill a round.
    full: usize,
    /// The states of mixed priorities that can be taken without much reopening.
    mixed: usize,
    ties: usize,
    /// The best priority that a round has had at the latest bound.
    nearest: Option<Priority>,
    is_dive_long: bool,
    in_turn: usize,
    ahead: usize,
    /// For each round that is still ahead: its worst priority, and how many states it took early.
    rounds_ahead: BinaryHeap<Reverse<(Priority, usize)>>,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            full: 16,
            mixed: 16,
            ties: DIVING_TIES,
            nearest: None,
            is_dive_long: false,
            in_turn: 0,
            ahead: 0,
            rounds_ahead: BinaryHeap::new(),
        }
    }

    /// The most states of one priority.
    pub(super) fn ties(&self) -> usize {
        self.full.min(self.ties)
    }

    /// The most states of several priorities.
    pub(super) fn mixed(&self) -> usize {
        let allowed = (self.in_turn.saturating_sub(IN_TURN) / AHEAD_SHARE).saturating_sub(self.ahead);
        if self.rounds_ahead.len() < ROUNDS_AHEAD { self.mixed.min(self.ties()).min(allowed) } else { 0 }
    }

    /// The states in a piece.
    pub(super) fn piece(&self) -> usize {
        (self.full / (ROUND_CELLS / PIECE_CELLS)).max(1)
    }

    /// Whether the search is past its beginning, when waking a thread would cost more than it saves.
    pub(super) fn is_under_way(&self) -> bool {
        self.in_turn > IN_TURN
    }

    /// Notes a round that takes `in_turn` states of the priority `best`, and `ahead` more up to `worst`.
    pub(super) fn begin(&mut self, best: Priority, in_turn: usize, worst: Priority, ahead: usize) {
        let nearest = self.nearest.filter(|nearest| nearest.bound() == best.bound());
        let gain = nearest.map_or(0, |nearest| nearest.estimate().saturating_sub(best.estimate()));
        self.is_dive_long = nearest.is_some() && (self.is_dive_long || gain > 0 && best.estimate() > gain * SHORT_DIVE);
        self.ties = if gain > 0 && self.is_dive_long { DIVING_TIES } else { self.ties.saturating_mul(2) };
        if best.estimate() > 0 {
            self.ties = self.ties.min(1 + self.in_turn / TIED_SHARE);
        }
        self.nearest = Some(nearest.map_or(best, |nearest| nearest.min(best)));
        while let Some(&Reverse((priority, count))) = self.rounds_ahead.peek()
            && priority <= best
        {
            self.rounds_ahead.pop();
            (self.in_turn, self.ahead) = (self.in_turn + count, self.ahead - count);
        }
        (self.in_turn, self.ahead) = (self.in_turn + in_turn, self.ahead + ahead);
        self.rounds_ahead.extend((ahead > 0).then_some(Reverse((worst, ahead))));
    }

    /// Notes that a round of so many states made so many cells of successors, and reopened so many states.
    pub(super) fn end(&mut self, states: usize, cells: usize, reopened: usize) {
        self.full = (ROUND_CELLS * states / cells).clamp(1, 2 * self.full);
        self.mixed = if reopened * REOPENED_SHARE > states {
            self.mixed - self.mixed / 4
        } else {
            (self.mixed + self.mixed / 16 + 1).min(self.mixed.max(4 * states))
        };
    }
}
