//! Plays given moves, and says why one cannot be made.

use fewest_search::Solution;

use crate::Error;
use crate::anytime::STEP_BYTES;
use crate::lang;
use crate::lang::diagnostic::{brief, closest};
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::literal::Move;
use crate::lang::source::Span;
use crate::solver::Solver;
use crate::state::State;

/// What came of playing a list of moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// How many moves were legal. If not all, this is also the place of the first that is not.
    pub played: usize,
    /// Why that move cannot be made.
    pub illegal: Option<String>,
    /// The cost of the legal moves.
    pub cost: u64,
    /// The state after them.
    pub state: State,
    /// Whether every move was legal and that state is a goal.
    pub is_goal: bool,
}

impl Solver<'_> {
    /// Plays `moves` from `start`, as far as they are legal.
    ///
    /// ```
    /// use fewest_rules::{Backend, Model, Solver};
    ///
    /// let text = "state n: 0..=9 = 1\nmove add(k in 1..=3) { n += k }\ngoal n == 6";
    /// let model = Model::load("add.few", text, &[], &Default::default())?;
    /// let solver = Solver::new(&model, Backend::Auto, &Default::default())?;
    /// let replay = solver.replay(&solver.starts()?[0], &["add(3)".parse()?, "add(2)".parse()?])?;
    /// assert_eq!((replay.cost, replay.is_goal), (2, true));
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn replay(&self, start: &State, moves: &[Move]) -> Result<Replay, Error> {
        let mut replay =
            Replay { played: 0, illegal: None, cost: 0, state: self.state(self.words(start)?), is_goal: false };
        let mut machine = Machine::new(&self.rules.limits);
        for step in moves {
            match self.play(&mut machine, &self.words(&replay.state)?, step).map_err(|error| self.model.error(error))? {
                Ok((state, cost)) => {
                    replay = Replay { played: replay.played + 1, cost: self.total(replay.cost, cost)?, state, ..replay }
                }
                Err(why) => return Ok(Replay { illegal: Some(why), ..replay }),
            }
        }
        Ok(Replay { is_goal: self.is_goal(&replay.state)?, ..replay })
    }

    /// Has [`Self::solve`] begin with these moves as its best solution. They must lead from a start to a goal.
    pub fn improving(mut self, start: &State, moves: &[Move]) -> Result<Self, Error> {
        let (mut route, mut state) = (Solution::new(0, self.words(start)?.into_owned(), Vec::new()), start.clone());
        let (mut is_start, mut lease) = (false, self.rules.limits.budget().lease());
        self.each_start(|own| {
            is_start |= self.words(&own)? == route.start;
            Ok(())
        })?;
        let refuse = |problem: String| Err(self.model.error(lang::Error::plain(problem)));
        let mut machine = Machine::new(&self.rules.limits);
        for (number, step) in (1..).zip(moves) {
            let played = self.play(&mut machine, &self.words(&state)?, step);
            let (next, cost) = match played.map_err(|error| self.model.error(error))? {
                Ok(made) => made,
                Err(why) => return refuse(format!("move {number}, {}, is illegal: {why}", brief(step))),
            };
            let (by, words) = (self.own_label(step), self.words(&next)?.into_owned());
            // The search has a copy.
            lease.grow(2 * (size_of_val(&*words) + STEP_BYTES)).map_err(|reason| self.model.error(reason.into()))?;
            route.steps.push((by, words));
            (route.cost, state) = (self.total(route.cost, cost)?, next);
        }
        if !is_start || !self.is_goal(&state)? {
            return refuse("these moves do not lead from a start to a goal".into());
        }
        self.given = Some((route, lease));
        Ok(self)
    }

    /// The cost of the moves so far and one more.
    fn total(&self, so_far: u64, cost: u64) -> Result<u64, Error> {
        let overflow = || self.model.error(lang::Error::plain("overflow: these moves cost more than 64 bits can hold"));
        Some(so_far + cost).filter(|&total| i64::try_from(total).is_ok()).ok_or_else(overflow)
    }

    /// A legal move as the model would name it: a file may give a letter, or the value of an `enum`, as a text.
    fn own_label(&self, step: &Move) -> Move {
        let rule = self.rules.program.moves.iter().find(|rule| rule.name == step.name);
        rule.and_then(|rule| Some(rule.label(&rule.values_of(step)?))).expect("it has been played")
    }

    /// Shows `visit` how each move that has a `spell` spells itself in a state, what makes its name, and the state
    /// after it with its cost.
    #[doc(hidden)]
    pub fn each_spelt_move(
        &self,
        state: &State,
        mut visit: impl FnMut(&str, &dyn Fn() -> Move, State, u64),
    ) -> Result<(), Error> {
        let mut machine = Machine::new(&self.rules.limits).spelling();
        let tried = machine.moves(self.rules.program, &self.words(state)?, |rule, arguments, attempt| {
            if let (Attempt::Made { words, cost, spelling }, true) = (attempt, rule.effects.has_spelling) {
                visit(spelling, &|| rule.label(arguments), self.state(words), cost);
            }
            Ok(())
        });
        tried.map_err(|error| self.model.error(error))
    }

    /// The state after a move and its cost, or why it is illegal.
    fn play(&self, machine: &mut Machine, words: &[u64], step: &Move) -> lang::Result<Result<(State, u64), String>> {
        self.rules.limits.check()?;
        let (program, name) = (self.rules.program, brief(&step.name));
        let Some(rule) = program.moves.iter().find(|rule| rule.name == step.name) else {
            let similar = closest(&step.name, program.moves.iter().map(|rule| rule.name.as_str()));
            let hint = similar.map(|similar| format!("; did you mean `{similar}`?")).unwrap_or_default();
            return Ok(Err(format!("the model has no move `{name}`{hint}")));
        };
        let Some(arguments) = rule.values_of(step) else {
            let types = Vec::from_iter(rule.types.iter().map(ToString::to_string)).join(", then ");
            return Ok(Err(format!("`{name}` takes {}", if types.is_empty() { "no arguments" } else { &types })));
        };
        let quote = |keyword, span: Span| {
            let sources = &self.model.origin.sources;
            let ((line, text), is_own) = (sources.quote(span), sources.find(span).0.first == 0);
            let place = if is_own { format!(" on line {line} of the model") } else { String::new() };
            format!("`{keyword} {}`{place}", brief(text))
        };
        let mut result = Err(format!("these arguments are not among the choices of `{name}` in this state"));
        machine.one_move(program, words, rule, &arguments, &mut |_, attempt| {
            result = match attempt {
                Attempt::Made { words, cost, .. } => Ok((self.state(words), cost)),
                Attempt::Refused(span) => Err(format!("{} does not hold", quote("require", span))),
                Attempt::Avoided(span) => Err(format!("it leads to a state that {} rules out", quote("avoid", span))),
                Attempt::Unchanged => Err("it changes nothing".into()),
                Attempt::Outside(index, _) => {
                    let field = &program.layout.fields[index];
                    Err(format!("it takes `{}` out of its domain, {}", brief(&field.name), field.domain.describe()))
                }
            };
            Ok(())
        })?;
        Ok(result)
    }
}
