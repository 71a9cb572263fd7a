//! `fewest relabel`.

use std::io;

use fewest_puzzles::relabel::{self, Alphabet, Error, Move};
use fewest_search::{Limits, Outcome, Problem, Solution};
use serde::Serialize;
use serde_json::json;

use crate::cli::args::{EngineName, Relabel};
use crate::cli::exit::{Failure, Ran};
use crate::cli::input;
use crate::cli::output::{Out, json::Object};
use crate::draw::subjects::Texts;
use crate::text::answer::{Answer, Columns, JsonStep, Steps};

/// Longer texts are not repeated after each move.
const LONGEST_SHOWN: usize = 1000;

pub(super) fn run(args: &Relabel, out: &mut Out) -> Ran {
    let limits = args.search.limits.begin();
    let (from, to) = (input::value(&args.from, &limits)?, input::value(&args.to, &limits)?);
    let alphabet = match &args.alphabet {
        Some(letters) => Alphabet::parse(&input::value(letters, &limits)?).map_err(failure)?,
        None => Alphabet::infer(&from, &to),
    };
    let limits = limits.clone().max_memory(limits.memory().saturating_sub((from.len() + to.len()) as u64));
    let relabelling = relabel::solve(&from, &to, &alphabet, &limits).map_err(failure)?;

    let mut answer = args.search.answer();
    answer.fields.push(("alphabet", String::from_iter(alphabet.letters()).into()));
    answer.notes.push(format!("alphabet: {alphabet}"));
    let subject = Texts { from: &from, to: &to, alphabet: &alphabet };
    if args.search.engine != EngineName::Auto {
        return search(args, &subject, &limits, answer, out);
    }
    let outcome = Outcome::Found(Solution::new(relabelling.cost(), from.as_str(), Vec::new()));
    let status = answer.print(&outcome, &Script(|| relabelling.moves()), out)?;
    args.search.draw(status, out, || subject.picture(relabelling.moves(), relabelling.cost()))
}

/// The same question on a general engine, over whole texts, for comparing them.
fn search(args: &Relabel, texts: &Texts, limits: &Limits, mut answer: Answer, out: &mut Out) -> Ran {
    const LONGEST: usize = 16;
    let fixed = |text: &str| std::array::from_fn::<_, LONGEST, _>(|place| text.chars().nth(place).unwrap_or_default());
    let length = texts.from.chars().count();
    if length > LONGEST || texts.alphabet.letters().len() > 64 {
        return Err(Failure::Bad(format!(
            "a search over whole texts takes at most {LONGEST} letters of 64 kinds; use --engine auto"
        )));
    }
    let moves = |text: &[char; LONGEST]| {
        let after = |step: Move| {
            let mut next = *text;
            step.apply(&mut next[..length]);
            (step, next)
        };
        Vec::from_iter(texts.possible(&text[..length]).map(after))
    };
    let report = Problem::new([fixed(texts.from)], moves).solve_to([fixed(texts.to)], &args.search.options(limits));
    let report = report.map_err(|refusal| Failure::Bad(format!("that choice is refused: {refusal}")))?;
    answer.describe_run(&report, "");
    let outcome = report.answer.map_states(|_| texts.from);
    let steps = || outcome.solution().into_iter().flat_map(|solution| solution.steps.iter().map(|step| step.0));
    let status = answer.print(&outcome, &Script(steps), out)?;
    args.search.draw(status, out, || texts.picture(steps(), steps().count() as u64))
}

fn failure(error: Error) -> Failure {
    match error {
        Error::Stopped(reason) => Failure::Stopped(reason),
        other => Failure::bad(other),
    }
}

/// Makes the moves anew each time, since there may be millions.
struct Script<F>(F);

#[derive(Serialize)]
#[serde(untagged)]
enum Arguments {
    Edit(usize, char),
    Replace(char, char),
}

impl<F: Fn() -> I, I: Iterator<Item = Move>> Script<F> {
    /// Each move, with the text after it if that is short enough to show.
    fn play(&self, start: &str) -> impl Iterator<Item = (Move, Option<String>)> {
        let mut text = is_shown(start).then(|| Vec::from_iter(start.chars()));
        (self.0)().map(move |step| {
            let after = text.as_mut().map(|text| {
                step.apply(text);
                String::from_iter(&*text)
            });
            (step, after)
        })
    }
}

impl<F: Fn() -> I, I: Iterator<Item = Move>> Steps<&str, Move> for Script<F> {
    fn json(&self, solution: &Solution<&str, Move>, with_steps: bool, object: &mut Object) -> io::Result<()> {
        object.field("start", json!({ "text": solution.start }))?;
        if with_steps {
            let steps = self.play(solution.start).map(|(step, text)| {
                let (name, args) = match step {
                    Move::Edit(position, letter) => ("edit", Arguments::Edit(position, letter)),
                    Move::Replace(old, new) => ("replace", Arguments::Replace(old, new)),
                };
                JsonStep { name, args, state: text.map(|text| json!({ "text": text })) }
            });
            object.list("steps", steps)?;
        }
        Ok(())
    }

    fn text(&self, solution: &Solution<&str, Move>, out: &mut Out) -> io::Result<()> {
        let columns = Columns::fitting((self.0)().take(LONGEST_SHOWN).map(|step| step.to_string()));
        if is_shown(solution.start) && !solution.start.is_empty() {
            columns.row(out, "", solution.start)?;
        }
        self.play(solution.start)
            .try_for_each(|(step, text)| columns.row(out, &step.to_string(), &text.unwrap_or_default()))
    }
}

fn is_shown(text: &str) -> bool {
    text.chars().nth(LONGEST_SHOWN).is_none()
}
