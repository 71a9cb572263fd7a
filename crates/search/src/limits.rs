//! What may stop a search early: time, memory and the caller.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Reason;
use crate::memory::Budget;
use crate::platform::Instant;

/// A switch that stops searches from another thread. Clones share the switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops every search whose [`Limits`] hold this switch.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// How long a search may stay in memory before it gives way to one that can be resumed. The default is for ever.
#[derive(Clone, Debug, Default)]
pub struct Patience {
    end: Option<Instant>,
    is_waived: Arc<AtomicBool>,
}

impl Patience {
    /// Counted from this call.
    pub fn of(time: Duration) -> Self {
        Self { end: Instant::now().checked_add(time), ..Self::default() }
    }

    /// While it is waived, it is not over.
    pub fn waive(&self, is_waived: bool) {
        self.is_waived.store(is_waived, Ordering::Relaxed);
    }

    /// Whether its time has passed.
    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|end| Instant::now() >= end) && !self.is_waived.load(Ordering::Relaxed)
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
    /// Whether a timeout has been given, even one too long to have a deadline.
    is_timed: bool,
    max_memory: Option<u64>,
    cancel: Option<Cancel>,
    account: Option<Budget>,
    pub(crate) patience: Option<Patience>,
}

impl Limits {
    /// Stops once `timeout` has passed, counted from this call, so that one clock can cover several phases.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(timeout), is_timed: true, ..self }
    }

    /// The same, unless they have a time limit already.
    #[doc(hidden)]
    #[must_use]
    pub fn or_timeout(self, timeout: Duration) -> Self {
        if self.is_timed { self } else { self.timeout(timeout) }
    }

    /// Limits for finishing what a stop has left, such as by writing it: they allow at least this long from now, even
    /// if they have acted.
    #[doc(hidden)]
    #[must_use]
    pub fn with_grace(self, grace: Duration) -> Self {
        let is_cancelled = self.check() == Err(Reason::Cancelled);
        let is_due = is_cancelled || self.deadline.is_some_and(|deadline| deadline < Instant::now() + grace);
        let limits = Self { cancel: self.cancel.filter(|_| !is_cancelled), ..self };
        if is_due { limits.timeout(grace) } else { limits }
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

    /// Makes everything that runs under these limits, or under their clones, count against one memory limit together.
    /// Otherwise each search has the whole limit to itself.
    #[must_use]
    pub fn shared(self) -> Self {
        Self { account: Some(self.budget()), ..self }
    }

    /// The account to take memory from: the [shared](Self::shared) one, or else a new one.
    pub fn budget(&self) -> Budget {
        self.account.clone().unwrap_or_default().with_limit(self.memory())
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
        } else if self.patience.as_ref().is_some_and(Patience::is_over) {
            Err(Reason::Memory)
        } else {
            Ok(())
        }
    }
}
