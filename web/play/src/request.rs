//! What the page asks. `web/src/protocol.ts` has the same in TypeScript, with the replies.

use std::time::Duration;

use fewest::judge::Problem;
use fewest::{Backend, Limits};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Request {
    #[serde(flatten)]
    pub(crate) ask: Ask,
    pub(crate) seconds: f64,
    pub(crate) megabytes: u64,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
pub(crate) enum Ask {
    Gallery,
    Parameters {
        text: String,
    },
    Load {
        model: Source,
    },
    Position {
        model: Source,
        trail: Trail,
    },
    /// From the end of `trail`, if there is one.
    Solve {
        model: Source,
        trail: Option<Trail>,
        count: bool,
    },
    Explore {
        model: Source,
        depth: Option<u64>,
    },
    /// The numbers are in digits, since JavaScript's have only 53 bits.
    Factors {
        from: String,
        to: String,
    },
    Relabel {
        from: String,
        to: String,
        alphabet: Option<String>,
    },
    Judge {
        #[serde(with = "ProblemName")]
        problem: Problem,
        input: String,
    },
    /// Of the last report.
    Picture,
    /// Of the last report.
    Json,
}

#[derive(Clone, Deserialize, PartialEq)]
pub(crate) struct Source {
    pub(crate) text: String,
    /// As for `--set`.
    pub(crate) settings: Vec<(String, String)>,
    #[serde(default, with = "BackendName")]
    pub(crate) backend: Backend,
}

/// Moves from a start, as [`fewest::parts::Position`] takes them.
#[derive(Deserialize)]
pub(crate) struct Trail {
    pub(crate) start: Option<String>,
    pub(crate) moves: Vec<String>,
}

#[derive(Deserialize)]
#[serde(remote = "Backend", rename_all = "lowercase")]
enum BackendName {
    Auto,
    Interpreter,
    Native,
}

#[derive(Deserialize)]
#[serde(remote = "Problem", rename_all = "kebab-case")]
enum ProblemName {
    RainyDay,
    NumberTransformation,
    #[serde(rename = "uva-11730")]
    Uva11730,
    PrimePath,
}

impl Request {
    /// The clock starts now.
    pub(crate) fn limits(&self) -> Limits {
        let limits = Limits::default().max_memory(self.megabytes.saturating_mul(1 << 20)).shared();
        Duration::try_from_secs_f64(self.seconds).into_iter().fold(limits, Limits::timeout)
    }
}
