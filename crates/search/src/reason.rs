//! Why work stops early.

use std::fmt;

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
    /// [`Cancel::cancel`](crate::Cancel::cancel) was called.
    Cancelled,
    /// A search on disk would have passed its limit there, or the disk is full.
    Disk,
    /// The answer would rest on a promise of the model, which could be neither proved nor done without.
    Promise,
    /// There is a solution, and no more was asked for than one, or the best that the time allows.
    Aim,
    /// There is a solution, but the search for a cheaper one has met a fault in the model.
    Fault,
}

impl Reason {
    /// A word for programs, as JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::MaxCost => "max-cost",
            Self::Cancelled => "interrupted",
            Self::Disk => "disk",
            Self::Promise => "promise",
            Self::Aim => "aim",
            Self::Fault => "fault",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Timeout => "stopped at the time limit",
            Self::Memory => "stopped at the memory limit",
            Self::MaxCost => "stopped at the cost limit",
            Self::Cancelled => "interrupted",
            Self::Disk => "stopped for lack of disk",
            Self::Promise => "stopped at a promise that is not proved",
            Self::Aim => "stopped with a solution",
            Self::Fault => "stopped at a fault in the model",
        })
    }
}

impl std::error::Error for Reason {}
