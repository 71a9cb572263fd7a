//! From the flags that name a model and set its parameters to a solver.

use crate::cli::args::ModelFlags;
use crate::cli::exit::Result;
use crate::cli::input::{self, Whole};
use crate::cli::source::Source;
use crate::{Backend, Limits, Model, Solver};

/// A model's text and the values of its parameters, read once.
pub(super) struct Files<'a> {
    flags: &'a ModelFlags,
    pub(super) source: Source,
    values: Vec<Whole>,
}

impl ModelFlags {
    pub(super) fn read(&self, limits: &Limits) -> Result<Files<'_>> {
        let source = Source::find(&self.model, limits)?;
        let values = self.settings.iter().map(|(_, value)| input::value(value, limits)).collect::<Result<_>>()?;
        Ok(Files { flags: self, source, values })
    }

    pub(super) fn solver(&self, limits: &Limits) -> Result<Solver> {
        self.read(limits)?.solver(None, limits)
    }
}

impl Files<'_> {
    pub(super) fn settings(&self) -> Vec<(&str, &str)> {
        self.flags.settings.iter().zip(&self.values).map(|((name, _), value)| (&**name, &*value.text)).collect()
    }

    /// `last` is one more setting, which replaces any other for its parameter.
    pub(super) fn solver(&self, last: Option<(&str, &str)>, limits: &Limits) -> Result<Solver> {
        let settings = Vec::from_iter(self.settings().into_iter().chain(last));
        let model = Model::load(&self.source.name, self.source.text(), &settings, limits)?;
        let backend = match (self.flags.interpret, self.flags.native) {
            (true, _) => Backend::Interpreter,
            (_, true) => Backend::Native,
            (false, false) => Backend::Auto,
        };
        Ok(Solver::new(model, backend))
    }
}
