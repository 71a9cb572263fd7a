//! The limits of a task, all in one place, and how work heeds the caller's. `docs/pddl.md` states them for users.

use fewest_search::{Limits, Reason};

/// Bytes of a domain, and of a problem.
pub(crate) const TEXT_BYTES: usize = 256 << 20;

/// Levels of brackets, which every pass walks by recursion.
pub(crate) const NESTING: usize = 100;

/// Parameters and quantified variables of one action or of the goal that are in scope at once, and arguments of a
/// predicate.
pub(crate) const VARIABLES: usize = 100;

/// Runs work that recurses through brackets and variables on a stack that is sure to hold them.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    const BYTES: usize = (NESTING + VARIABLES) * (2 << 10);
    stacker::maybe_grow(BYTES, 4 * BYTES, work)
}

/// Counts the steps of some work, and looks at the limits once in many.
pub(crate) struct Meter<'l> {
    pub(crate) limits: &'l Limits,
    pub(crate) steps: u64,
}

impl<'l> Meter<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        Self { limits, steps: 0 }
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Reason> {
        const STRETCH: u64 = 1 << 12;
        let before = self.steps;
        self.steps += steps as u64;
        if before / STRETCH == self.steps / STRETCH { Ok(()) } else { self.limits.check() }
    }
}
