//! The questions about a task in PDDL.

use fewest::parts::{self, Asked, Asking, Question};
use fewest::{Error, Limits, Planner};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::report::Report;
use crate::setting::Text;
use crate::watched::Watched;

fn load([domain, problem]: [Text; 2], limits: &Limits) -> Result<Planner, Error> {
    let (domain, problem) = (domain.named("the domain", limits)?, problem.named("the problem", limits)?);
    Planner::load((&domain.0, &domain.1), (&problem.0, &problem.1), limits)
}

#[pyfunction]
pub(crate) fn plan(
    domain: Bound<'_, PyAny>,
    problem: Bound<'_, PyAny>,
    improve: Option<Bound<'_, PyAny>>,
    choices: Bound<'_, PyDict>,
) -> PyResult<Report> {
    let (files, improve) = ([Text::new(&domain)?, Text::new(&problem)?], improve.as_ref().map(Text::new).transpose()?);
    let watched = Watched::new(Asking::Plan, &choices)?;
    Report::of(choices.py(), &watched, |options, limits| {
        let answer = load(files, limits).and_then(|planner| {
            let improve = improve.map(|steps| steps.into_moves("the plan", limits)).transpose()?;
            planner.solve(&watched.choices.improving(improve, options.clone()), limits)
        });
        Asked::new(Question::Task, answer.map(Into::into))
    })
}

#[pyfunction]
pub(crate) fn validate(
    domain: Bound<'_, PyAny>,
    problem: Bound<'_, PyAny>,
    steps: Bound<'_, PyAny>,
    choices: Bound<'_, PyDict>,
) -> PyResult<Report> {
    let (files, steps) = ([Text::new(&domain)?, Text::new(&problem)?], Text::new(&steps)?);
    Report::of(choices.py(), &Watched::new(Asking::Replay, &choices)?, |_, limits| {
        let validation = load(files, limits).and_then(|planner| {
            let (name, text) = steps.named("the plan", limits)?;
            planner.replay(&name, &text, limits)
        });
        Asked::new(Question::Task, validation.map(parts::Report::Validation))
    })
}
