//! The parts of PDDL that are not classical planning. Each is refused by name where it is used; declaring it as a
//! requirement changes nothing.

use fewest_diagnostics::diagnostic::{Error, Result, brief};
use fewest_diagnostics::source::Span;

use crate::tree::Forms;

pub(super) const NUMERIC: &str = "numeric fluents";
pub(super) const TIME: &str = "time and durative actions";

/// What each feature is called, and the words that use it.
const FEATURES: [(&str, &[&str]); 9] = [
    ("derived predicates", &[":derived", ":axiom"]),
    (TIME, &[":durative-action", ":duration", ":process", ":event", "total-time"]),
    (NUMERIC, &["<", ">", "<=", ">=", "+", "-", "*", "/", "assign", "decrease", "scale-up", "scale-down"]),
    ("preferences", &["preference", "is-violated"]),
    ("constraints on whole plans", &[":constraints", ":safety", ":length", ":horizon"]),
    ("hierarchical tasks", &[":task", ":method", ":htn", ":expansion", ":only-in-expansions"]),
    (
        "uncertainty and observations",
        &["probabilistic", "oneof", "unknown", ":observe", ":open-world", ":true-negation"],
    ),
    ("local variables of actions", &[":vars"]),
    ("domains and problems that build on others", &[":extends", ":situation", ":timeless", ":domain-variables"]),
];

const REQUIREMENTS: &str = ":strips :typing :negative-preconditions :disjunctive-preconditions :equality \
    :existential-preconditions :universal-preconditions :quantified-preconditions :conditional-effects :adl \
    :action-costs :fluents :numeric-fluents :object-fluents :durative-actions :duration-inequalities \
    :continuous-effects :derived-predicates :timed-initial-literals :preferences :constraints :domain-axioms :ucpop \
    :expression-evaluation :safety-constraints :time :hierarchy :non-deterministic :probabilistic-effects";

pub(super) fn refuse(span: Span, feature: &str, word: &str) -> Error {
    Error::at(span, format!("{feature} are not supported: `{}`", brief(word)))
        .note("fewest reads classical tasks: STRIPS, ADL and action costs")
}

/// The refusal of a word that uses such a feature, or else another error.
pub(super) fn or_refusal(word: &str, span: Span, otherwise: Error) -> Error {
    FEATURES.iter().find(|feature| feature.1.contains(&word)).map_or(otherwise, |feature| refuse(span, feature.0, word))
}

/// The error for a keyword that is none of some.
pub(super) fn unknown<'a>(what: &str, word: &str, span: Span, known: impl Iterator<Item = &'a str>) -> Error {
    or_refusal(word, span, Error::at(span, format!("there is no {what} `{}`", brief(word))).suggest(word, known))
}

pub(super) fn check_requirements(forms: Forms) -> Result<()> {
    for form in forms {
        let word = form.word().ok_or_else(|| form.unexpected("a requirement, such as `:strips`"))?;
        if !REQUIREMENTS.split_whitespace().any(|known| known == word) {
            return Err(unknown("requirement", word, form.span(), REQUIREMENTS.split_whitespace()));
        }
    }
    Ok(())
}
