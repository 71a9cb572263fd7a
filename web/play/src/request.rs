//! What the page asks. `web/src/protocol.ts` has the same in TypeScript, with the replies.

use std::time::Duration;

use fewest::judge::Problem;
use fewest::parts::{Asking, Choice, Choices, Raw};
use fewest::{Backend, Limits};
use serde::Deserialize;
use serde_json::{Map, Value};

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
    Describe {
        text: String,
    },
    Load {
        model: Source,
    },
    Position {
        model: Source,
        trail: Trail,
    },
    /// From the end of `trail`, if there is one. `improve` is the text of a file of moves.
    Solve {
        model: Source,
        trail: Option<Trail>,
        improve: Option<String>,
        #[serde(flatten)]
        choices: Fields,
    },
    Explore {
        model: Source,
        #[serde(flatten)]
        choices: Fields,
    },
    /// The texts of a task in PDDL.
    Plan {
        domain: String,
        problem: String,
        #[serde(flatten)]
        choices: Fields,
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
    /// Of the last report, for so many pixels across.
    Picture {
        width: f64,
    },
    /// Of the last report.
    Json,
}

/// The library's choices, by their names.
#[derive(Deserialize)]
pub(crate) struct Fields(Map<String, Value>);

impl Fields {
    /// `null` and `false` are no choice.
    pub(crate) fn read(&self, asking: Asking) -> Result<Choices, String> {
        let mut choices = Choices::default();
        for (name, value) in &self.0 {
            let raw = match value {
                Value::Null | Value::Bool(false) => continue,
                Value::Bool(true) => Raw::Flag(true),
                Value::String(text) => Raw::Text(text.into()),
                _ => value.as_u64().map_or(Raw::Real(value.as_f64().unwrap_or(f64::NAN)), Raw::Number),
            };
            let choice = Choice::find(asking, name).ok_or_else(|| format!("this question takes no {name}"))?;
            choice.make(&mut choices, &raw).map_err(|expected| format!("{name} must be {expected}"))?;
        }
        choices.conflict(str::to_string).map_or(Ok(choices), Err)
    }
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
        if let Ok(timeout) = Duration::try_from_secs_f64(self.seconds) { limits.timeout(timeout) } else { limits }
    }
}
