//! The questions about a model.

use std::path::PathBuf;

use fewest::parts::{self, Asked, Asking, Choices, Given, Question};
use fewest::{Amendments, Limits, Options, Solver};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::report::Report;
use crate::setting::{Setting, Text};
use crate::watched::Watched;

#[pyclass(frozen, module = "fewest._native")]
pub(crate) struct Model {
    #[pyo3(get)]
    name: String,
    #[pyo3(get)]
    text: String,
    settings: Vec<(String, Setting)>,
    model: fewest::Model,
}

/// The name and the text of a file, or else of a built-in model.
#[pyfunction]
pub(crate) fn find(py: Python<'_>, path: PathBuf) -> PyResult<(String, String)> {
    Watched::default().run(py, |limits| fewest::cli::parts::find_model(&path, limits))
}

fn given(settings: &[(String, Setting)]) -> Vec<(&str, Given<'_>)> {
    settings.iter().map(|(name, value)| (&**name, value.given())).collect()
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, name: String, text: String, values: Vec<(String, Bound<'_, PyAny>)>) -> PyResult<Self> {
        let settings =
            values.into_iter().map(|(name, value)| Setting::new(&name, &value).map(|setting| (name, setting)));
        let settings: Vec<_> = settings.collect::<PyResult<_>>()?;
        Watched::default().run(py, |limits| {
            let model = fewest::Model::load_given(&name, &text, &given(&settings), &Amendments::default(), limits)?;
            Ok(Self { name, text, settings, model })
        })
    }

    fn solve(&self, improve: Option<Bound<'_, PyAny>>, choices: Bound<'_, PyDict>) -> PyResult<Report> {
        let improve = improve.as_ref().map(Text::new).transpose()?;
        self.ask(Asking::Solve, &choices, |solver, choices, options, limits| {
            let improve = improve.map(|moves| moves.into_moves("the moves", limits)).transpose()?;
            solver.solve(&choices.improving(improve, options.clone()), limits).map(Into::into)
        })
    }

    fn explore(&self, choices: Bound<'_, PyDict>) -> PyResult<Report> {
        self.ask(Asking::Explore, &choices, |solver, choices, options, limits| {
            solver.explore(choices.depth, options, limits).map(parts::Report::Exploration)
        })
    }

    fn states(&self, choices: Bound<'_, PyDict>) -> PyResult<Report> {
        self.ask(Asking::States, &choices, |solver, choices, options, limits| {
            solver.states(choices.only, options, limits).map(parts::Report::Table)
        })
    }

    fn check(&self, choices: Bound<'_, PyDict>) -> PyResult<Report> {
        self.ask(Asking::Check, &choices, |solver, choices, options, limits| {
            solver.check(choices.most_states(), options, limits).map(parts::Report::Check)
        })
    }

    fn replay(&self, moves: Bound<'_, PyAny>, choices: Bound<'_, PyDict>) -> PyResult<Report> {
        let moves = Text::new(&moves)?;
        self.ask(Asking::Replay, &choices, |solver, _, _, limits| {
            let (name, text) = moves.named("the moves", limits)?;
            solver.replay(&name, &text, limits).map(parts::Report::Replay)
        })
    }

    /// In JSON.
    fn evaluate(&self, py: Python<'_>, expression: &str) -> PyResult<String> {
        Watched::default().run(py, |limits| {
            let value =
                fewest::Model::evaluate_given(&self.name, &self.text, &given(&self.settings), expression, limits)?;
            Ok(serde_json::json!(value).to_string())
        })
    }
}

impl Model {
    fn ask(
        &self,
        asking: Asking,
        arguments: &Bound<'_, PyDict>,
        ask: impl FnOnce(&Solver, &Choices, &Options, &Limits) -> Result<parts::Report, fewest::Error> + Send,
    ) -> PyResult<Report> {
        let watched = Watched::new(asking, arguments)?;
        let (choices, amendments) = (&watched.choices, watched.choices.amendments());
        Report::of(arguments.py(), &watched, |options, limits| {
            let amended = (amendments != Amendments::default()).then(|| {
                fewest::Model::load_given(&self.name, &self.text, &given(&self.settings), &amendments, limits)
            });
            let solver = Solver::new(amended.transpose()?.unwrap_or_else(|| self.model.clone()), choices.backend());
            let report = ask(&solver, choices, options, limits);
            Asked::new(Question::Model(solver), report)
        })
    }
}
