//! Asks a model questions.

use fewest_search::{self as search, Exploration, Limits, Options, Outcome, Refusal, Report, Space};

use crate::compile::Compiler;
use crate::lang::diagnostic::{Error, Trouble};
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::literal::Move;
use crate::model::{Model, State};
use crate::space::Rules;

/// What runs a model's moves. All give the same answers and the same faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The interpreter at first; if there turns out to be much to do, native code is compiled meanwhile and takes over.
    #[default]
    Auto,
    /// Only the interpreter.
    Interpreter,
    /// Native code from the first state, where it is available.
    Native,
}

/// A model with a back end and limits. The crate's front page has an example.
pub struct Solver<'m> {
    pub(crate) model: &'m Model,
    pub(crate) rules: Rules<'m>,
}

impl<'m> Solver<'m> {
    /// With [`Backend::Native`] this waits for the compiler, and fails only if a limit acts first.
    pub fn new(model: &'m Model, backend: Backend, limits: &Limits) -> Result<Self, Error> {
        let limits = limits.clone().max_memory(limits.memory().saturating_sub(model.bytes));
        let compiler = Compiler::new(&model.program, backend, &limits).map_err(|reason| model.error(reason.into()))?;
        Ok(Self { model, rules: Rules::new(&model.program, limits, compiler) })
    }

    /// Finds the cheapest moves from any start to any goal. The solver's limits replace those of `options`.
    pub fn solve(&self, options: &Options) -> Result<Report<Outcome<State, Move>>, Error> {
        if !self.model.has_goal() {
            let trouble = Trouble::plain("the model has no goal to solve for");
            return Err(self.model.error(trouble.help("add a line such as `goal n == 12`, or use `explore`")));
        }
        let report = search::solve(&self.rules, &self.limited(options)).map_err(|error| self.explain(error))?;
        if report.answer.solution().is_some_and(|solution| i64::try_from(solution.cost).is_err()) {
            return Err(self.explain(search::Error::CostOverflow));
        }
        Ok(report.map(|outcome| outcome.map_states(State)))
    }

    /// Counts the states at each least number of moves from the starts, up to `depth` if one is given.
    pub fn explore(&self, depth: Option<u64>, options: &Options) -> Result<Report<Exploration<State>>, Error> {
        let report =
            search::explore(&self.rules, depth, &self.limited(options)).map_err(|error| self.explain(error))?;
        Ok(report.map(|explored| explored.map_states(State)))
    }

    /// The distinct start states, in the order that `start` makes them.
    pub fn starts(&self) -> Result<Vec<State>, Error> {
        let words = self.rules.starts().map_err(|trouble| self.model.error(trouble))?;
        let mut seen = foldhash::HashSet::default();
        Ok(words
            .chunks(self.model.program.layout.words())
            .filter(|&state| seen.insert(state))
            .map(|state| State(state.to_vec()))
            .collect())
    }

    /// Each move that can be made in a state, with the state after it and its cost.
    pub fn moves(&self, state: &State) -> Result<Vec<(Move, State, u64)>, Error> {
        let mut moves = Vec::new();
        let tried = Machine::new(&self.rules.limits).moves(self.rules.program, &state.0, |rule, arguments, attempt| {
            if let Attempt::Made { words, cost } = attempt {
                moves.push((rule.label(arguments), State(words.to_vec()), cost));
            }
            Ok(())
        });
        tried.map(|()| moves).map_err(|trouble| self.model.error(trouble))
    }

    /// Whether a state is a goal. In a model without a goal, none is.
    pub fn is_goal(&self, state: &State) -> Result<bool, Error> {
        let mut found = Vec::new();
        self.rules.goals(&state.0, &mut found).map_err(|trouble| self.model.error(trouble))?;
        Ok(!found.is_empty())
    }

    /// What has run: [`Backend::Native`] if native code has taken over, else [`Backend::Interpreter`].
    pub fn backend(&self) -> Backend {
        if self.rules.compiler.has_run() { Backend::Native } else { Backend::Interpreter }
    }

    /// The name and domain of each variable that has dropped a move, or that rules the goal out. An answer holds only
    /// within these domains.
    pub fn binding_domains(&self) -> Vec<(&'m str, String)> {
        let fields = self.model.program.layout.fields.iter().enumerate();
        fields
            .filter(|&(index, _)| self.rules.has_dropped(index))
            .map(|(_, field)| (field.name.as_str(), field.domain.describe()))
            .collect()
    }

    fn limited(&self, options: &Options) -> Options {
        options.clone().limits(self.rules.limits.clone())
    }

    fn explain(&self, error: search::Error<Trouble>) -> Error {
        self.model.error(match error {
            search::Error::Space(trouble) => trouble,
            search::Error::CostOverflow => {
                let message = "overflow: the cheapest route to this goal costs more than 64 bits can hold";
                self.model.program.goal.as_ref().map_or(Trouble::plain(message), |goal| Trouble::at(goal.span, message))
            }
            search::Error::Irreversible => Trouble::plain(
                "the model says `reversible`, but a move on the route cannot be undone",
            )
            .help("`fewest check` looks for a counterexample; without `reversible` the model is solved from its start"),
            search::Error::Refused(refusal) => {
                let trouble = Trouble::plain(format!("that choice is refused: {refusal}"));
                match refusal {
                    Refusal::OneWay => {
                        trouble.help("it takes `reversible`, and a goal that gives every variable a constant value")
                    }
                    _ => trouble,
                }
            }
            other => unreachable!("a model keeps the contract of a space, but: {other:?}"),
        })
    }
}
