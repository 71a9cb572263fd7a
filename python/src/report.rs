//! A report, and its views.

use fewest::parts::{Asked, Choices};
use fewest::{Limits, Options};
use pyo3::prelude::*;

use crate::error::raised;
use crate::watched::Watched;

#[pyclass(frozen, module = "fewest._native")]
pub(crate) struct Report {
    asked: Asked,
    /// Each later view has their limits anew.
    choices: Choices,
    #[pyo3(get)]
    json: String,
    fault: Option<fewest::Error>,
    /// Why tables could not be kept.
    #[pyo3(get)]
    warning: Option<String>,
}

impl Report {
    /// Asks a question. Its long lists are written within the same limits.
    pub(crate) fn of(
        py: Python<'_>,
        watched: &Watched,
        ask: impl FnOnce(&Options, &Limits) -> Result<Asked, fewest::Error> + Send,
    ) -> PyResult<Self> {
        let report = watched.search(py, |options, limits| {
            let asked = ask(options, limits)?;
            let (json, fault) = asked.json(limits);
            let warning = options.tables.as_ref().and_then(fewest::Tables::failure);
            Ok(Self { asked, choices: watched.choices.clone(), json, fault, warning })
        });
        let report = report.map_err(|(error, report)| {
            // An exception that takes no attributes is raised as it is.
            if let Some(report) = report.filter(|report| report.asked.has_moves()) {
                let _ = error.value(py).setattr("_fewest_report", report);
            }
            error
        })?;
        // The journal is given up last, since Ctrl-C or an error in `progress` throws a report away.
        if report.asked.is_answered() {
            py.detach(|| watched.receipt.confirm());
        }
        Ok(report)
    }
}

#[pymethods]
impl Report {
    fn raise_fault(&self) -> PyResult<()> {
        self.fault.clone().map_or(Ok(()), |fault| Err(raised(fault)))
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        Watched::within(&self.choices).run(py, |limits| Ok(self.asked.text(limits)))
    }

    fn brief(&self, py: Python<'_>) -> PyResult<String> {
        Watched::within(&self.choices).run(py, |limits| self.asked.brief(limits))
    }

    fn story(&self, py: Python<'_>, most_steps: usize) -> PyResult<String> {
        let story = Watched::within(&self.choices).run(py, |limits| Ok(self.asked.story(most_steps, limits)))?;
        Ok(serde_json::json!(story).to_string())
    }

    fn picture(&self, py: Python<'_>) -> PyResult<(String, String)> {
        Watched::within(&self.choices).run(py, |limits| self.asked.picture(limits))
    }
}
