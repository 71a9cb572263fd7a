//! The text of the model that a path names: a file, or else a built-in model.

use std::path::Path;

use super::exit::{Error, Result};
use super::input::{self, Whole};
use crate::{Limits, gallery};

pub(super) struct Source {
    /// What messages call it.
    pub(super) name: String,
    built_in: &'static str,
    file: Option<Whole>,
}

impl Source {
    pub(super) fn find(path: &Path, limits: &Limits) -> Result<Self> {
        let name = path.to_string_lossy();
        if let Some(entry) = gallery::all().find(|entry| entry.name == name && (!path.exists() || path.is_dir())) {
            return Ok(Self { name: entry.file_name(), built_in: entry.text, file: None });
        }
        let file = input::read_whole(path, limits).map_err(|error| match error {
            Error::Input(message) if path != "-" && !path.exists() => {
                Error::Input(format!("{message}; {}", advice(name.trim_end_matches(".few"))))
            }
            other => other,
        })?;
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pddl"))
            && file.text.to_lowercase().contains("(define")
        {
            let commands =
                "`fewest plan DOMAIN PROBLEM` solves it, and `fewest replay DOMAIN PROBLEM PLAN` validates a plan";
            return Err(Error::Input(format!("{name} is PDDL, not a model; {commands}")));
        }
        Ok(Self { name: input::name(path), built_in: "", file: Some(file) })
    }

    pub(super) fn text(&self) -> &str {
        self.file.as_ref().map_or(self.built_in, |file| &file.text)
    }
}

/// For someone who asked for a model that is not here.
pub(super) fn advice(name: &str) -> String {
    gallery::suggestion(name).unwrap_or_else(|| "`fewest models` lists the built-in ones".into())
}
