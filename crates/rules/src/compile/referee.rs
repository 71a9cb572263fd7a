//! Gives the work to the interpreter where that does far less of it.
//!
//! The interpreter shares an array until it is written, where native code may have to copy it beforehand. So in a few
//! models, such as one that seldom writes to its copy of a large constant, native code is the slower by any factor.
//! Both back ends count their work. Once native code has done much for one state, the better of the two so far gets the
//! next states, and the other a small share, so that a wrong first impression does not last.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The fuel that native code burns in the time of a step of the interpreter.
pub(crate) const FUEL_PER_STEP: u64 = 8;

/// With less fuel for a state, about a microsecond's worth, there is nothing to gain.
pub(crate) const HEAVY: u64 = 512;

/// The worse back end does one part of the work in so many.
const SHARE: u64 = 32;

/// What one call of native code has done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) states: usize,
    pub(crate) fuel: u64,
}

#[derive(Default)]
struct Score {
    fuel: AtomicU64,
    states: AtomicU64,
}

impl Score {
    fn add(&self, fuel: u64, states: usize) {
        self.fuel.fetch_add(fuel, Relaxed);
        self.states.fetch_add(states as u64, Relaxed);
    }

    /// Its fuel in all, and for each state.
    fn read(&self) -> (u64, u64) {
        let fuel = self.fuel.load(Relaxed);
        (fuel, fuel / self.states.load(Relaxed).max(1))
    }
}

/// For the moves, or for one condition.
#[derive(Default)]
pub(crate) struct Referee {
    native: Score,
    interpreter: Score,
}

impl Referee {
    /// Until then nothing is written, so threads do not contend.
    fn is_watching(&self) -> bool {
        self.native.fuel.load(Relaxed) > 0
    }

    pub(crate) fn note_native(&self, Work { states, fuel }: Work) {
        if self.is_watching() || fuel >= HEAVY * states.max(1) as u64 {
            self.native.add(fuel, states);
        }
    }

    pub(crate) fn note_interpreted(&self, steps: u64) {
        if self.is_watching() {
            self.interpreter.add(steps * FUEL_PER_STEP, 1);
        }
    }

    pub(crate) fn prefers_native(&self) -> bool {
        let ((native, each_native), (interpreted, each_interpreted)) = (self.native.read(), self.interpreter.read());
        if each_native < HEAVY {
            true
        } else if each_interpreted < each_native / 2 {
            native < interpreted / SHARE
        } else {
            interpreted >= native / SHARE
        }
    }
}
