//! What the commands on models share: loading one, and saying how it was run.

use std::io::{self, Write};
use std::path::Path;

use fewest_rules::{Backend, Model, Solver, State};
use fewest_search::{Limits, Store};

use crate::cli::args::ModelFlags;
use crate::cli::exit::Failure;
use crate::cli::input;
use crate::cli::output::Out;
use crate::gallery;
use crate::text::answer::{Answer, Columns};
use crate::text::state;

impl ModelFlags {
    pub(super) fn load(&self, limits: &Limits) -> Result<Model, Failure> {
        let (name, text) = read(&self.model, limits)?;
        let values: Vec<String> =
            self.settings.iter().map(|(_, value)| input::value(value, limits)).collect::<Result<_, _>>()?;
        let settings: Vec<_> =
            self.settings.iter().zip(&values).map(|((name, _), value)| (name.as_str(), value.as_str())).collect();
        Ok(Model::load(&name, &text, &settings, limits)?)
    }

    pub(super) fn solver<'m>(&self, model: &'m Model, limits: &Limits) -> Result<Solver<'m>, Failure> {
        let backend = match (self.interpret, self.native) {
            (true, _) => Backend::Interpreter,
            (_, true) => Backend::Native,
            _ => Backend::Auto,
        };
        Ok(Solver::new(model, backend, limits)?)
    }
}

/// A file, or else a built-in model.
fn read(path: &Path, limits: &Limits) -> Result<(String, String), Failure> {
    let name = path.to_string_lossy();
    match gallery::text(&name) {
        Some(text) if !path.exists() || path.is_dir() => Ok((format!("{name}.few"), text.into())),
        _ => input::read_whole(path, limits).map(|text| (input::name(path), text)).map_err(|failure| match failure {
            Failure::Bad(message) if path != "-" && !path.exists() => {
                Failure::Bad(format!("{message}; {}", gallery::hint(name.trim_end_matches(".few"))))
            }
            other => other,
        }),
    }
}

impl Answer {
    /// Adds the domains that an answer depends on, and how it was reached.
    pub(super) fn describe_model_run<T>(&mut self, solver: &Solver, report: &fewest_search::Report<T>) {
        let domains = solver.binding_domains();
        for (name, domain) in &domains {
            self.notes.push(format!(
                "note: this holds within the domain of {name}, {domain}; whatever leaves it was dropped"
            ));
        }
        let store = if report.store == Store::Dense { "dense" } else { "hash" };
        // Which back end ran depends on timing, so only JSON says it, and the text is the same on every run.
        self.describe_run(report, &format!(" ({store} store)"));
        let names: Vec<_> = domains.iter().map(|&(name, _)| name).collect();
        self.fields.extend([
            ("store", store.into()),
            ("backend", backend_name(solver).into()),
            ("bounded_by", names.into()),
        ]);
    }
}

pub(super) fn backend_name(solver: &Solver) -> &'static str {
    if solver.backend() == Backend::Native { "native" } else { "interpreter" }
}

/// A state under a heading of its own.
pub(super) fn print_state(heading: &str, model: &Model, shown: &State, out: &mut Out) -> io::Result<()> {
    writeln!(out, "{}", crate::cli::output::harmless(heading))?;
    state::lines(&model.values(shown)).iter().try_for_each(|line| Columns::default().row(out, "", line))
}
