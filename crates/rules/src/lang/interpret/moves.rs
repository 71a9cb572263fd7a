//! Runs moves, `start`, and the conditions on a state.

use super::{Flow, Machine};
use crate::lang::bounds;
use crate::lang::budget::with_stack;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::ir::{Expr, Program, Rule};
use crate::lang::layout::Misfit;
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::value::{Value, View};

/// What came of one choice of a move's arguments.
#[derive(Clone, Copy)]
pub(crate) enum Attempt<'a> {
    Made {
        words: &'a [u64],
        cost: u64,
        /// What it has said with `spell`, if the machine was [asked for that](Machine::spelling).
        spelling: &'a str,
    },
    /// This `require` failed.
    Refused(Span),
    /// This variable left its domain, for this value.
    Outside(usize, &'a Value),
    Unchanged,
    /// This `avoid` holds.
    Avoided(Span),
}

/// Sees the values of a move's arguments, and what came of them.
type Observe<'v> = dyn FnMut(&[Value], Attempt) -> Result<()> + 'v;

/// One rule being tried on one state.
struct Trial<'a> {
    program: &'a Program,
    rule: &'a Rule,
    is_start: bool,
    words: &'a [u64],
    values: &'a [Value],
    /// If set, the only arguments that are tried.
    only: Option<&'a [Value]>,
}

impl Machine<'_> {
    /// Tries every choice of every move on a state, in the order of the text.
    pub(crate) fn moves<'p>(
        &mut self,
        program: &'p Program,
        words: &[u64],
        mut observe: impl FnMut(&'p Rule, &[Value], Attempt) -> Result<()>,
    ) -> Result<()> {
        let (values, mut made) = (Vec::from_iter(program.layout.unpack(words)), 0);
        self.choices = 0;
        program.moves.iter().try_for_each(|rule| {
            let trial = Trial { program, rule, is_start: false, words, values: &values, only: None };
            self.try_rule(&trial, &mut |arguments, attempt| {
                count_successor(&mut made, attempt, rule.span)?;
                observe(rule, arguments, attempt)
            })
        })
    }

    /// Tries one move with given arguments, as often as they are among its choices.
    pub(crate) fn one_move(
        &mut self,
        program: &Program,
        words: &[u64],
        rule: &Rule,
        arguments: &[Value],
        observe: &mut Observe,
    ) -> Result<()> {
        let values = Vec::from_iter(program.layout.unpack(words));
        self.choices = 0;
        self.try_rule(&Trial { program, rule, is_start: false, words, values: &values, only: Some(arguments) }, observe)
    }

    /// Tries every choice of `start`, or else the declared values.
    pub(crate) fn starts(&mut self, program: &Program, mut observe: impl FnMut(Attempt) -> Result<()>) -> Result<()> {
        let (values, words) = (&program.initial[..], program.declared_state());
        let Some(rule) = &program.start else {
            return observe(
                self.avoided(program, &words)?
                    .map_or(Attempt::Made { words: &words, cost: 0, spelling: "" }, Attempt::Avoided),
            );
        };
        let mut made = 0;
        self.try_rule(&Trial { program, rule, is_start: true, words: &words, values, only: None }, &mut |_, attempt| {
            count_successor(&mut made, attempt, rule.span).and_then(|()| observe(attempt))
        })
    }

    /// The goal or the estimate, on a state.
    pub(crate) fn condition(&mut self, program: &Program, expr: &Expr, words: &[u64]) -> Result<i64> {
        self.in_state(program, words, |machine| machine.int(expr))
    }

    /// The first `avoid` that holds in a state.
    pub(crate) fn avoided(&mut self, program: &Program, words: &[u64]) -> Result<Option<Span>> {
        self.in_state(program, words, |machine| machine.first_avoid(program))
    }

    pub(super) fn in_state<T>(
        &mut self,
        program: &Program,
        words: &[u64],
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.state.clear();
        self.state.extend(program.layout.unpack(words));
        with_stack(program.depth, || run(self)).map_err(|error| in_state(error, program, &self.state))
    }

    fn first_avoid(&mut self, program: &Program) -> Result<Option<Span>> {
        // These have slots of their own, above those of the move's arguments.
        let outer = std::mem::replace(&mut self.base, self.locals.len());
        let mut verdicts =
            program.avoids.iter().map(|avoid| self.truth(avoid).map(|holds| holds.then_some(avoid.span)));
        let first = verdicts.find_map(Result::transpose).transpose();
        self.base = outer;
        first
    }

    fn try_rule(&mut self, trial: &Trial, observe: &mut Observe) -> Result<()> {
        self.state.clear();
        self.state.extend_from_slice(trial.values);
        with_stack(trial.program.depth, || self.choose(trial, 0, &mut Vec::new(), observe))
            .map_err(|error| in_state(error, trial.program, trial.values))
    }

    /// Loops over the arguments from `level` on.
    fn choose(&mut self, trial: &Trial, level: usize, next: &mut Vec<u64>, observe: &mut Observe) -> Result<()> {
        let rule = trial.rule;
        let Some((pattern, sequence)) = rule.arguments.get(level) else {
            let mut outside = Value::Int(0);
            let mut attempt = self.attempt(trial, next, &mut outside);
            self.state.clone_from_slice(trial.values);
            if let (Ok(Attempt::Made { spelling, .. }), Some(spelt)) = (&mut attempt, &self.spelling) {
                *spelling = spelt;
            }
            let arguments = &self.locals[..rule.types.len()];
            let in_move = |error: Error| error.note(format!("in the move {}", brief(rule.label(arguments))));
            return observe(arguments, attempt.map_err(in_move)?);
        };
        let in_arguments = |error: Error| error.note(format!("in the arguments of the move {}", brief(&rule.name)));
        let items = self.sequence(sequence).map_err(in_arguments)?;
        self.choices = self.choices.saturating_add(items.length());
        if self.choices > bounds::CHOICES {
            return Err(Error::limit(sequence.span(), "one state has too many moves to try", bounds::CHOICES));
        }
        let visit = |machine: &mut Self, item: View| {
            machine.bind(*pattern, item).map_err(in_arguments)?;
            if trial.only.is_none_or(|only| only.starts_with(&machine.locals)) {
                machine.choose(trial, level + 1, next, observe)?;
            }
            Ok(true)
        };
        self.each_of(items, visit).map(drop)
    }

    /// Runs the body, then checks the domains, then whether anything changed, then `avoid`.
    fn attempt<'n>(&mut self, trial: &Trial, next: &'n mut Vec<u64>, outside: &'n mut Value) -> Result<Attempt<'n>> {
        self.tick(1 + trial.values.len() as u64)?;
        self.cost = (!trial.rule.effects.has_cost).into();
        self.spelling.iter_mut().for_each(String::clear);
        if let Flow::Refuse(span) = self.block(&trial.rule.body)? {
            return Ok(Attempt::Refused(span));
        }
        next.clear();
        next.extend_from_slice(trial.words);
        let mut broken = None;
        for (index, field) in trial.program.layout.fields.iter().enumerate() {
            let value = &self.state[index];
            self.steps += value.weight();
            match (*value != trial.values[index]).then(|| field.repack(&trial.values[index], value, next)) {
                Some(Err(Misfit::Outside)) => {
                    outside.clone_from(value);
                    return Ok(Attempt::Outside(index, outside));
                }
                Some(Err(Misfit::Broken)) => broken = broken.or(Some((field, value))),
                _ => {}
            }
        }
        if let Some((field, value)) = broken {
            return Err(Error::at(
                trial.rule.span,
                format!("this move breaks the arrangement of `{}`", brief(&field.name)),
            )
            .note(format!("it would become {}", brief(Literal::new(value, &field.domain.ty()))))
            .related(field.span, "its elements may only change places"));
        }
        if next == trial.words && !trial.is_start {
            return Ok(Attempt::Unchanged);
        }
        Ok(self
            .first_avoid(trial.program)?
            .map_or(Attempt::Made { words: next, cost: self.cost as u64, spelling: "" }, Attempt::Avoided))
    }
}

fn count_successor(made: &mut usize, attempt: Attempt, span: Span) -> Result<()> {
    if let Attempt::Made { words, .. } = attempt {
        *made += words.len();
    }
    if *made > bounds::SUCCESSOR_WORDS {
        return Err(Error::limit(
            span,
            "the successors of one state take too many 64-bit words",
            bounds::SUCCESSOR_WORDS,
        ));
    }
    Ok(())
}

fn in_state(error: Error, program: &Program, values: &[Value]) -> Error {
    error.note(format!("in the state {}", program.layout.describe(values.iter().cloned())))
}
