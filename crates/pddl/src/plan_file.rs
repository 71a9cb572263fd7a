//! Files of plans, as planners write them.
//!
//! A line has steps in brackets, such as `(pick ball1 rooma left)`, or one step without: `pick ball1 rooma left` or
//! `pick(ball1, rooma, left)`. It may begin with a number or a time, as in `step 3:` or `0.001:`, and end with a
//! duration in square brackets. A `;` begins a comment.

use fewest_diagnostics::diagnostic::{Error, Errors, Result};
use fewest_diagnostics::source::{Source, Span};
use fewest_search::Limits;

use crate::bounds::Meter;
use crate::lifted::{Lifted, check_arity};
use crate::play::Step;
use crate::tree::check_letters;

/// What a step takes besides its words, and what each of those does.
const STEP_BYTES: [usize; 2] = [160, 64];

/// A step of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// The step.
    pub step: Step,
    /// Its line, from 1.
    pub line: usize,
}

/// The action and the objects of some words, each with its place if it has one.
pub(crate) fn resolve(lifted: &Lifted, words: &[(&str, Option<Span>)]) -> Result<Vec<u32>> {
    let ((name, span), objects) = (words[0], &words[1..]);
    let action = lifted.action_names.find(name, span)?;
    check_arity(name, lifted.actions[action as usize].kinds.len(), objects.len(), span)?;
    [Ok(action)].into_iter().chain(objects.iter().map(|&(name, span)| lifted.objects.find(name, span))).collect()
}

/// The time that a line begins with, if it does, and the rest without its duration.
fn untimed(line: &str) -> (Option<f64>, &str) {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let timed = line.split_once(':').and_then(|(before, rest)| {
        let has_word = before.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("step"));
        Some((Some(number(&before[if has_word { 4 } else { 0 }..])?), rest))
    });
    let (time, rest) = timed.unwrap_or((None, line));
    let lasting =
        rest.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).filter(|parts| number(parts.1).is_some());
    (time, lasting.map_or(rest, |parts| parts.0).trim())
}

/// The text of each step of a line, without brackets round it, or else what is left over.
fn steps(mut rest: &str) -> Result<Vec<&str>, &str> {
    let mut steps = Vec::new();
    while let Some(opened) = rest.strip_prefix('(') {
        let (step, after) =
            opened.split_once(')').filter(|parts| !parts.0.contains('(') && !parts.0.trim().is_empty()).ok_or(rest)?;
        steps.push(step);
        rest = after.trim_start();
    }
    let is_call = rest.matches(['(', ')']).count() == 2 && rest.ends_with(')') && rest.contains('(');
    match rest {
        "" => Ok(steps),
        _ if steps.is_empty() && rest.starts_with(|first| first != ',') && (is_call || !rest.contains(['(', ')'])) => {
            Ok(vec![rest])
        }
        _ => Err(rest),
    }
}

pub(crate) fn read(lifted: &Lifted, source: &Source, limits: &Limits) -> Result<Vec<Listed>> {
    let span = |part: &str| {
        let start = source.first + (part.as_ptr().addr() - source.text.as_ptr().addr()) as u32;
        Span { start, end: start + part.len() as u32 }
    };
    let step = |text: &str| {
        let words =
            text.split(|letter: char| letter.is_whitespace() || "(),".contains(letter)).filter(|word| !word.is_empty());
        let words = words
            .map(|word| check_letters(word, span(word)).map(|()| (word, Some(span(word)))))
            .collect::<Result<Vec<_>>>()?;
        words.first().ok_or_else(|| Error::at(span(text), "expected the name of an action"))?;
        resolve(lifted, &words).map(|call| Step::of(lifted, &call))
    };
    let (mut listed, mut errors, mut latest) = (Vec::new(), Errors::default(), f64::MIN);
    let (mut meter, mut lease) = (Meter::new(limits), limits.budget().lease());
    for (line, text) in (1..).zip(source.text.lines()) {
        let whole = text.split(';').next().unwrap_or(text).trim();
        let (time, rest) = untimed(whole);
        if time.is_some_and(|time| time < std::mem::replace(&mut latest, time)) {
            errors
                .keep::<()>(Err(Error::at(span(whole), "this step is earlier than the one before it")
                    .help("list the steps in order")))?;
        }
        let stray = |rest| {
            Error::at(span(rest), "expected a step, such as `(pick ball1 rooma left)`")
                .help("a comment begins with `;`")
        };
        for text in errors.keep(steps(rest).map_err(stray))?.into_iter().flatten() {
            if let Some(step) = errors.keep(step(text))? {
                meter
                    .spend(16)
                    .and_then(|()| lease.grow(STEP_BYTES[0] + STEP_BYTES[1] * step.arguments.len() + text.len()))?;
                listed.push(Listed { step, line });
            }
        }
        meter.spend(1)?;
    }
    errors.finish(listed)
}
