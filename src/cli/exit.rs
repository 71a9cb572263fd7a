//! How the program ends: its exit statuses, and the failures that lead to them.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use fewest_search::Reason;

use crate::cli::output;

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
pub(crate) enum Failure {
    /// Bad input, with the message.
    Bad(String),
    /// A mistake in a model, or a fault while running it.
    Model(fewest_rules::Error),
    /// A limit acted before the search began.
    Stopped(Reason),
    /// Standard output could not be written.
    Output(io::Error),
}

pub(crate) type Ran = Result<Status, Failure>;

impl Failure {
    pub(crate) fn bad(message: impl Display) -> Self {
        Self::Bad(message.to_string())
    }

    pub(crate) fn report(self) -> Status {
        match self {
            Self::Bad(message) => output::error(message),
            Self::Model(error) => output::diagnostic(&error),
            Self::Stopped(reason) => {
                output::error(output::stopped_by(reason));
                return reason.into();
            }
            Self::Output(error) if error.kind() == ErrorKind::BrokenPipe => return Status::Answered,
            Self::Output(error) => output::error(format_args!("cannot write the output: {error}")),
        }
        Status::BadInput
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<fewest_rules::Error> for Failure {
    fn from(error: fewest_rules::Error) -> Self {
        error.stopped().map_or(Self::Model(error), Self::Stopped)
    }
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}
