//! Reports and errors as the page gets them.

use fewest::parts::{Asked, Report};
use fewest::report::{Ending, Outcome};
use fewest::{Error, Limits, Mistake, Place};
use serde_json::{Value, json};

/// The page steps through no more of a solution.
const MOST_STEPS: usize = 10_000;

/// Why there is no reply.
pub(crate) enum Failure {
    Library(Error),
    Request(String),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Library(error.into())
    }
}

pub(crate) fn report(asked: &Asked, limits: &Limits) -> Value {
    let (mut status, mut cost, mut fault, mut layers, mut stop) = ("explored", None, None, None, None);
    match &asked.report {
        Report::Answer(answer) => {
            (status, fault) = (answer.outcome.status(), answer.outcome.moves().and_then(|it| it.fault.as_ref()));
            match &answer.outcome {
                Outcome::Found(solution) => cost = Some(solution.cost),
                Outcome::Unreachable => {}
                Outcome::Stopped { reason, found, .. } => {
                    (stop, cost) = (Some(*reason), found.as_ref().map(|it| it.cost))
                }
            }
        }
        Report::Exploration(explored) => {
            layers = Some(&explored.layers);
            if let Ending::Stopped { reason, .. } = explored.ending {
                (status, stop) = ("stopped", Some(reason));
            }
        }
        Report::Table(_) | Report::Check(_) | Report::Replay(_) | Report::Validation(_) => {
            unreachable!("the page asks for none")
        }
    }
    json!({
        "status": status,
        "reason": stop.map(|reason| reason.name()),
        "cost": cost.map(|cost| cost.to_string()),
        "fault": fault.map(Error::to_string),
        "layers": layers,
        "story": asked.story(MOST_STEPS, limits),
    })
}

pub(crate) fn failure(failure: &Failure) -> Value {
    let (message, mistakes, stop) = match failure {
        Failure::Library(Error::Model(error)) => (error.to_string(), error.mistakes(), None),
        Failure::Library(Error::Stopped(reason)) => (reason.to_string(), Vec::new(), Some(reason.name())),
        Failure::Library(error) => (error.to_string(), Vec::new(), None),
        Failure::Request(message) => (message.clone(), Vec::new(), None),
    };
    json!({ "message": message, "mistakes": Vec::from_iter(mistakes.iter().map(mistake)), "reason": stop })
}

fn mistake(Mistake { message, place, notes, help, .. }: &Mistake) -> Value {
    let place = place.as_ref().map(|Place { source, line, column, end_line, end_column, .. }| {
        json!({ "source": source, "from": [line, column], "to": [end_line, end_column] })
    });
    json!({ "message": message, "place": place, "notes": Vec::from_iter(notes.iter().chain(help)) })
}
