//! How the program ends: its exit statuses, and the errors that lead to them.

use std::io;

use crate::{FileError, HostError, Reason, SpillError, Unsuited};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Answered = 0,
    /// Proved unreachable, or a failed check, replay or stress.
    No = 1,
    BadInput = 2,
    Stopped = 3,
    Interrupted = 130,
}

impl From<Reason> for Status {
    fn from(reason: Reason) -> Self {
        if reason == Reason::Cancelled { Self::Interrupted } else { Self::Stopped }
    }
}

#[derive(Debug)]
pub(crate) enum Error {
    /// Bad input, with the message.
    Input(String),
    /// A mistake in a model, or a fault while running it.
    Model(fewest_rules::Error),
    /// A limit acted before the search began.
    Stopped(Reason),
    /// Standard output could not be written.
    Output(io::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Model(error) => Self::Model(error),
            crate::Error::Input { message, .. } => Self::Input(message),
            crate::Error::Stopped(reason) => Self::Stopped(reason),
            crate::Error::Spill(error) => Self::Input(format!("{error}{}", advice(&error))),
        }
    }
}

/// The library knows nothing of flags.
fn advice(error: &SpillError) -> &'static str {
    match error {
        SpillError::Refused(Unsuited::Costs) => "; drop --spill, or each `cost` from the model",
        SpillError::Refused(Unsuited::Estimate) => {
            "; drop --spill, or drop the estimate with --engine bfs or --engine bidirectional"
        }
        SpillError::Refused(Unsuited::Bounds) => "; drop --derive always, or --spill",
        SpillError::Refused(Unsuited::Aim) => "; give --aim least, or drop --spill",
        SpillError::Refused(Unsuited::Engine) => "; drop --engine, or --spill",
        SpillError::Refused(Unsuited::Count) => "; drop --count and --all, or --spill",
        SpillError::Host(_, HostError::NoSecret) => "; set FEWEST_SECRET to the same long random text on each",
        SpillError::File(_, FileError::NoSecret(_)) => {
            "; remove it, or set FEWEST_SECRET to the same long text for each"
        }
        SpillError::Host(_, HostError::Missing(..)) => "; --host-timeout allows longer",
        _ => "",
    }
}

impl From<fewest_rules::Error> for Error {
    fn from(error: fewest_rules::Error) -> Self {
        crate::Error::from(error).into()
    }
}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}
