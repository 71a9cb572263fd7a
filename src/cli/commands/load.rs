//! From the flags that name a model and set its parameters to a solver.

use super::models;
use crate::cli::args::ModelFlags;
use crate::cli::exit::{Error, Result};
use crate::cli::input::{self, Whole};
use crate::{Backend, Limits, Model, Solver, gallery};

/// A model's text and the values of its parameters, read once.
pub(super) struct Files<'a> {
    flags: &'a ModelFlags,
    pub(super) name: String,
    built_in: &'static str,
    file: Option<Whole>,
    values: Vec<Whole>,
}

impl ModelFlags {
    /// For a file, or else a built-in model.
    pub(super) fn read(&self, limits: &Limits) -> Result<Files<'_>> {
        let (path, name) = (&self.model, self.model.to_string_lossy());
        let built_in = gallery::all().find(|entry| entry.name == name && (!path.exists() || path.is_dir()));
        let file =
            built_in.is_none().then(|| input::read_whole(path, limits)).transpose().map_err(|error| match error {
                Error::Input(message) if path != "-" && !path.exists() => {
                    Error::Input(format!("{message}; {}", models::advice(name.trim_end_matches(".few"))))
                }
                other => other,
            })?;
        let values = self.settings.iter().map(|(_, value)| input::value(value, limits)).collect::<Result<_>>()?;
        let name = built_in.map_or_else(|| input::name(path), |entry| entry.file_name());
        Ok(Files { flags: self, name, built_in: built_in.map_or("", |entry| entry.text), file, values })
    }

    pub(super) fn solver(&self, limits: &Limits) -> Result<Solver> {
        self.read(limits)?.solver(None, limits)
    }
}

impl Files<'_> {
    pub(super) fn text(&self) -> &str {
        self.file.as_ref().map_or(self.built_in, |file| &file.text)
    }

    pub(super) fn settings(&self) -> Vec<(&str, &str)> {
        self.flags.settings.iter().zip(&self.values).map(|((name, _), value)| (&**name, &*value.text)).collect()
    }

    /// `last` is one more setting, which replaces any other for its parameter.
    pub(super) fn solver(&self, last: Option<(&str, &str)>, limits: &Limits) -> Result<Solver> {
        let settings = Vec::from_iter(self.settings().into_iter().chain(last));
        let model = Model::load(&self.name, self.text(), &settings, limits)?;
        let backend = match (self.flags.interpret, self.flags.native) {
            (true, _) => Backend::Interpreter,
            (_, true) => Backend::Native,
            (false, false) => Backend::Auto,
        };
        Ok(Solver::new(model, backend))
    }
}
