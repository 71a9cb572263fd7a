//! What the passes may spend: time, memory and stack.

use std::sync::Arc;

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason};

use super::bounds;
use super::diagnostic::{Error, Result};
use super::source::{Source, Sources, Span};

/// What a token or an operation takes in one of a model's forms: parsed, checked or folded.
pub(crate) const OPERATION_BYTES: usize = 160;

/// The memory and the time of one pass over a model, which grow with the operations that it makes.
pub(crate) struct Meter<'l> {
    pub(crate) limits: &'l Limits,
    pub(crate) lease: Lease,
    operations: u64,
}

impl<'l> Meter<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        Self { limits, lease: limits.budget().lease(), operations: 0 }
    }

    pub(crate) fn operations(&self) -> u64 {
        self.operations
    }

    /// Counts an operation of the typed form, of which a model may have only so many.
    pub(crate) fn count_operation(&mut self, span: Span) -> Result<()> {
        if self.operations == bounds::OPERATIONS {
            return Err(Error::limit(span, "the model has too many operations", bounds::OPERATIONS));
        }
        self.spend_operation()
    }

    pub(crate) fn spend_operation(&mut self) -> Result<()> {
        const STRETCH: u64 = 1024;
        self.operations += 1;
        if self.operations.is_multiple_of(STRETCH) {
            self.limits.check()?;
            self.lease.grow(STRETCH as usize * OPERATION_BYTES)?;
        }
        Ok(())
    }

    pub(crate) fn add_source(&mut self, sources: &mut Sources, name: &str, text: &str) -> Result<Arc<Source>> {
        refuse_large(name, text, bounds::TEXT_BYTES)?;
        // Mending the line ends, and lexing a long text, each take a copy for a while.
        self.lease.grow(2 * text.len())?;
        Ok(sources.add(name, text))
    }
}

pub(crate) fn refuse_large(name: &str, text: &str, most_bytes: usize) -> Result<()> {
    if text.len() > most_bytes {
        return Err(Error::plain(format!("{name} is too large: the limit is {} MiB", most_bytes >> 20)));
    }
    Ok(())
}

/// Runs `work`, which recurses through `levels` of a program, on a stack that is sure to hold them. The caller's may
/// be small, and an unoptimised build takes several times the stack of an optimised one.
#[inline]
pub(crate) fn with_stack<T>(levels: u32, work: impl FnOnce() -> T) -> T {
    with_stack_bytes(levels as usize * (10 << 10), work)
}

/// The same for the passes that make a program, whose depth is not known yet.
pub(crate) fn with_deepest_stack<T>(pass: impl FnOnce() -> T) -> T {
    with_stack_bytes(bounds::NESTING as usize * (32 << 10), pass)
}

#[inline]
pub(crate) fn with_stack_bytes<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    /// For what does not recurse, or only through the levels of an array.
    const BESIDES: usize = 128 << 10;
    // A new stack is large enough for inner calls to find their room on it.
    stacker::maybe_grow(bytes + BESIDES, bytes + 16 * BESIDES, work)
}

/// Sorts in stretches, so that the limits act on the longest arrays.
pub(crate) fn sort<T: Ord>(items: &mut [T], limits: &Limits) -> Result<(), Reason> {
    if items.len() < 1 << 16 {
        items.sort_unstable();
        return Ok(());
    }
    limits.check()?;
    let (low, _, high) = items.select_nth_unstable(items.len() / 2);
    sort(low, limits).and_then(|()| sort(high, limits))
}
