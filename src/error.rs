//! Why a question has no report.

use std::fmt::Display;

use fewest_search::Reason;

use crate::words::printable;

/// Why a question has no report. It is safe to print to a terminal.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mistakes in a model or a task, a fault while running it, or a choice that is refused for it.
    #[error(transparent)]
    Model(fewest_rules::Error),
    /// Any other bad input.
    #[error("{}", printable(.message))]
    #[non_exhaustive]
    Input {
        /// The place and the cause.
        message: String,
        /// The line of the file that it is about, from 1.
        line: Option<usize>,
    },
    /// A limit acted where there was nothing yet to report. A search that is stopped has a report instead.
    #[error(transparent)]
    Stopped(#[from] Reason),
    /// A search cannot go on in its folder, or with its hosts.
    #[cfg(feature = "spill")]
    #[error("{}", printable(&.0.to_string()))]
    Spill(#[from] fewest_cluster::SpillError),
}

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input { message: message.to_string(), line: None }
    }

    pub(crate) fn at_line(file: &str, line: usize, message: impl Display) -> Self {
        Self::Input { message: format!("{file}, line {line}: {message}"), line: Some(line) }
    }

    pub(crate) fn another_question() -> Self {
        Self::input("this answer is to another question")
    }

    /// The general engines fail on the contest problems only by refusing a choice.
    pub(crate) fn refused(refusal: impl Display) -> Self {
        Self::input(format!("that choice is refused: {refusal}"))
    }
}

impl From<fewest_rules::Error> for Error {
    fn from(error: fewest_rules::Error) -> Self {
        error.stopped().map_or(Self::Model(error), Self::Stopped)
    }
}
