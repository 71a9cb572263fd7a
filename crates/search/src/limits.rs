//! What may stop a search early: time, memory and the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Why a search stopped before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The time ran out.
    Timeout,
    /// Going on would have passed the memory limit, or the system refused the memory.
    Memory,
    /// Every route within the cost bound has been tried.
    MaxCost,
    /// [`Cancel::cancel`] was called.
    Cancelled,
}

/// A switch that stops searches from another thread. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops every search whose [`Limits`] hold this switch.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Limits on time and memory. The default has none.
///
/// ```
/// use fewest_search::{Cancel, Limits, Reason};
///
/// let cancel = Cancel::default();
/// let limits = Limits::default().max_memory(1 << 30).cancel_with(cancel.clone());
/// assert_eq!(limits.check(), Ok(()));
/// cancel.cancel();
/// assert_eq!(limits.check(), Err(Reason::Cancelled));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Limits {
    deadline: Option<Instant>,
    max_memory: Option<u64>,
    cancel: Option<Cancel>,
}

impl Limits {
    /// Stops once `timeout` has passed, counted from this call, so that one clock can cover several phases.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(timeout), ..self }
    }

    /// Stops before the search's own tables outgrow `bytes`. Memory that states own on the heap is not seen.
    #[must_use]
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Stops when `cancel` is switched.
    #[must_use]
    pub fn cancel_with(self, cancel: Cancel) -> Self {
        Self { cancel: Some(cancel), ..self }
    }

    /// The memory limit in bytes; `u64::MAX` if there is none.
    pub fn memory(&self) -> u64 {
        self.max_memory.unwrap_or(u64::MAX)
    }

    /// Whether work may go on. Costs one reading of the clock.
    pub fn check(&self) -> Result<(), Reason> {
        if self.cancel.as_ref().is_some_and(|cancel| cancel.0.load(Ordering::Relaxed)) {
            Err(Reason::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Reason::Timeout)
        } else {
            Ok(())
        }
    }
}
