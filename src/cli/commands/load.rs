//! From the flags that name files to what those hold: a model with its parameters, moves, and tables.

use std::time::Duration;

use crate::cli::args::ModelFlags;
use crate::cli::exit::Result;
use crate::cli::input::{self, Whole};
use crate::cli::output;
use crate::cli::source::Source;
use crate::parts::Choices;
use crate::{Limits, Model, MovesFile, Solver, Tables};

/// Tables that took less to fill are not worth a note.
const WORTH_KEEPING: Duration = Duration::from_secs(2);

/// A model's text and the values of its parameters, read once.
pub(super) struct Files<'a> {
    flags: &'a ModelFlags,
    pub(super) source: Source,
    values: Vec<Whole>,
}

impl ModelFlags {
    pub(super) fn read(&self, limits: &Limits) -> Result<Files<'_>> {
        let source = Source::find(&self.model, limits)?;
        let values = self
            .settings
            .iter()
            .map(|(_, value)| input::value(value, input::read_value, limits))
            .collect::<Result<_>>()?;
        Ok(Files { flags: self, source, values })
    }

    pub(super) fn solver(&self, choices: &Choices, limits: &Limits) -> Result<Solver> {
        let files = self.read(limits)?;
        let (name, text) = (&files.source.name, files.source.text());
        let model = Model::load_amended(name, text, &files.settings(), &choices.amendments(), limits)?;
        Ok(Solver::new(model, choices.backend()))
    }
}

impl Files<'_> {
    pub(super) fn settings(&self) -> Vec<(&str, &str)> {
        self.flags.settings.iter().zip(&self.values).map(|((name, _), value)| (&**name, &*value.text)).collect()
    }
}

impl Choices {
    /// The file to improve, if any.
    pub(super) fn given_moves(&self, limits: &Limits) -> Result<Option<MovesFile>> {
        let Some(path) = &self.improve else { return Ok(None) };
        Ok(Some(MovesFile::new(&input::name(path), &input::read_whole(path, limits)?.text)))
    }

    /// Says if the tables could not be kept, or else what keeping them would save.
    pub(super) fn remark_on(&self, tables: &Tables) {
        match (&self.tables, tables.failure(), tables.filled()) {
            (Some(folder), Some(cause), _) => {
                output::warning(format_args!("the tables could not be kept in {}: {cause}", input::name(folder)));
            }
            (None, _, (time, bytes)) if time >= WORTH_KEEPING && !self.is_silent() => output::note(format_args!(
                "filling tables took {:.0} s; with --tables DIR they would be kept, in {}, and a later run would save that",
                time.as_secs_f64(),
                output::size(bytes)
            )),
            _ => {}
        }
    }
}
