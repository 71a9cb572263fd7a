//! Asks a model questions.

use std::sync::Mutex;

use fewest_planner::heuristics::Work;
use fewest_planner::{Aim, Derive, Planned, Portfolio, Tables};
use fewest_search::memory::{Lease, List};
use fewest_search::parts::lock;
use fewest_search::{self as search, Engine, Exploration, Limits, Options, Outcome, Refusal, Report, Solution};

use crate::Error;
use crate::anytime::Route;
use crate::compile::{Backend, Compiler, Condition};
use crate::lang;
use crate::lang::budget::with_stack;
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::literal::Move;
use crate::model::Model;
use crate::posed::Posed;
use crate::promises::{Diligence, FIRST_STEPS, Ledger, SINGLE_STEPS, lost_way_back};
use crate::space::Rules;
use crate::state::State;

/// What the allocator adds to a small block, such as the words of a state.
const BLOCK_BYTES: usize = 24;

/// The stack that an engine takes above the interpreter, in levels of a program.
const ENGINE_LEVELS: u32 = 16;

/// A model with a back end and limits. The crate's front page has an example.
///
/// The model, and all that the solver is doing at one time, count against the memory limit together.
pub struct Solver<'m> {
    pub(crate) model: &'m Model,
    pub(crate) rules: Rules<'m>,
    pub(crate) backend: Backend,
    pub(crate) aim: Aim,
    /// The work that the exact searches are taken to have done before they begin. Tests raise it.
    pub(crate) opening: Work,
    /// A solution to begin from.
    pub(crate) given: Option<(Route, Lease)>,
    pub(crate) listener: Option<Listener<'m>>,
    pub(crate) derive: Derive,
    tables: Option<Tables>,
    is_trusting: bool,
    pub(crate) diligence: Diligence,
    pub(crate) learnt: Mutex<Learnt>,
}

type Listener<'m> = Box<dyn Fn(Solution<State, Move>, u64) + Send + Sync + 'm>;

/// What went into the last answer, which counting its routes takes again.
#[derive(Default)]
pub(crate) struct Learnt {
    /// The derived heuristics in words, and their work.
    derived: Vec<String>,
    pub(crate) work: Work,
    /// The steps of the proofs.
    pub(crate) steps: u64,
    /// What has stopped it, if that was a fault.
    pub(crate) fault: Option<Error>,
}

impl<'m> Solver<'m> {
    /// With [`Backend::Native`] this waits for the compiler, and fails only if a limit acts first.
    pub fn new(model: &'m Model, backend: Backend, limits: &Limits) -> Result<Self, Error> {
        let limits = limits.clone().max_memory(limits.memory().saturating_sub(model.bytes)).shared();
        let compiler = Compiler::new(&model.program, &model.native, backend, &limits)
            .map_err(|reason| model.error(reason.into()))?;
        let (rules, (derive, tables, is_trusting, diligence, learnt)) =
            (Rules::new(&model.program, limits, compiler), Default::default());
        let (aim, opening, given, listener) = Default::default();
        Ok(Self {
            model,
            rules,
            backend,
            aim,
            opening,
            given,
            listener,
            derive,
            tables,
            is_trusting,
            diligence,
            learnt,
        })
    }

    /// Says when [`Self::solve`] works out lower bounds from the rules, and where their tables are kept, if anywhere.
    #[must_use]
    pub fn derive(self, derive: Derive, tables: Option<Tables>) -> Self {
        Self { derive, tables, ..self }
    }

    /// Whether answers may rest on the model's `reversible`, `estimate` and `symmetry` where those cannot be proved. A
    /// false one can then give a wrong answer.
    #[must_use]
    pub fn trust(self, is_trusting: bool) -> Self {
        Self { is_trusting, ..self }
    }

    /// Says what [`Self::solve`] wants of a solution. Unless that is the least, an answer may be a stop for
    /// [`Reason::Aim`](fewest_search::Reason::Aim), which has a best solution. [`Aim::Short`] goes on until a limit
    /// acts.
    #[must_use]
    pub fn aim(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    /// Shows `listener` each solution that is the best so far and not yet proved least, with the lower bound.
    #[must_use]
    pub fn on_best(self, listener: impl Fn(Solution<State, Move>, u64) + Send + Sync + 'm) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Begins every search in this state instead. It must be reachable, since a model promises nothing of others.
    #[doc(hidden)]
    pub fn starting_at(mut self, state: &State) -> Result<Self, Error> {
        self.rules.start = Some(self.words(state)?.into_owned());
        Ok(self)
    }

    /// The derived bounds that the last answer rests on, in the model's own terms.
    pub fn derived(&self) -> Vec<String> {
        lock(&self.learnt).derived.clone()
    }

    /// Why no better lower bound has been derived for the last answer, in the model's own terms.
    pub fn obstacle(&self) -> String {
        if self.derive == Derive::Never {
            return "none was asked for".into();
        }
        lock(&self.rules.obstacle).describe(self.rules.program, !lock(&self.learnt).derived.is_empty())
    }

    /// The fault in the model, if that was the [`Reason`](fewest_search::Reason) for which the last answer stopped.
    pub fn fault(&self) -> Option<Error> {
        lock(&self.learnt).fault.take()
    }

    pub(crate) fn portfolio(&self) -> Portfolio<'_> {
        Portfolio { derive: self.derive, tables: self.tables.as_ref(), ..Portfolio::default() }
    }

    /// Tries the proofs with so many steps.
    fn ledger(&self, options: &Options, steps: u64) -> Result<Ledger<'_>, search::Error<lang::Error>> {
        Ledger::new(&self.rules, self.backend, options, self.is_trusting, steps).map_err(search::Error::Space)
    }

    /// For a search of all cheapest routes, which has no use for any promise but the estimate.
    pub(crate) fn counting(&self, options: &Options) -> Result<Ledger<'_>, search::Error<lang::Error>> {
        let engine = if options.engine == Engine::Dijkstra { Engine::Dijkstra } else { Engine::AStar };
        self.ledger(&options.clone().engine(engine).count(true), lock(&self.learnt).steps.max(SINGLE_STEPS))
    }

    pub(crate) fn ledger_to_solve(&self, options: &Options) -> Result<Ledger<'_>, search::Error<lang::Error>> {
        // Neither a trusting search nor a derived bound that goes first stops for the proofs to be tried again.
        let is_single = self.is_trusting || self.derive == Derive::Always;
        self.ledger(options, if is_single { SINGLE_STEPS } else { FIRST_STEPS })
    }

    pub(crate) fn answer(&self, planned: Planned<Move>) -> Result<Report<Outcome<State, Move>>, Error> {
        let (Planned { report, derived, work }, learnt) = (planned, &mut *lock(&self.learnt));
        (learnt.derived, learnt.work) = (derived, work);
        if report.answer.solution().is_some_and(|solution| i64::try_from(solution.cost).is_err()) {
            return Err(self.explain(search::Error::CostOverflow));
        }
        Ok(report.map(|outcome| outcome.map_states(|words| self.state(words))))
    }

    /// Counts the states at each least number of moves from the starts, up to `depth` if one is given.
    pub fn explore(&self, depth: Option<u64>, options: &Options) -> Result<Report<Exploration<State>>, Error> {
        let report = self.search(options, |options| search::explore(&Posed::plain(&self.rules), depth, options))?;
        Ok(report.map(|explored| explored.map_states(|words| self.state(words))))
    }

    /// The distinct start states, in the order that `start` makes them.
    pub fn starts(&self) -> Result<Vec<State>, Error> {
        let (mut starts, mut seen) = (List::new(&self.rules.limits.budget()), foldhash::HashSet::default());
        let mut lease = self.rules.limits.budget().lease();
        let listed = self.rules.each_start(|words| {
            if !seen.contains(words) {
                // Its words twice over, and its share of the set while that doubles.
                lease.grow(2 * (size_of_val(words) + BLOCK_BYTES) + 4 * size_of::<Box<[u64]>>())?;
                seen.insert(Box::<[u64]>::from(words));
                starts.push(self.state(words))?;
            }
            Ok(())
        });
        listed.map(|()| starts.take()).map_err(|error| self.model.error(error))
    }

    /// Shows `visit` the start states one at a time, with any repeats, and keeps none. Its first error ends the visit.
    pub fn each_start(&self, mut visit: impl FnMut(State) -> Result<(), Error>) -> Result<(), Error> {
        let mut visited = Ok(());
        let made = self.rules.each_start(|words| {
            visited = visit(self.state(words));
            if visited.is_ok() { Ok(()) } else { Err(lang::Error::already_reported()) }
        });
        visited.and(made.map_err(|error| self.model.error(error)))
    }

    /// Each move that can be made in a state, with the state after it and its cost.
    pub fn moves(&self, state: &State) -> Result<Vec<(Move, State, u64)>, Error> {
        let (mut moves, mut lease) = (List::new(&self.rules.limits.budget()), self.rules.limits.budget().lease());
        self.visit_moves(state, |by, to, cost, bytes| {
            lease.grow(bytes)?;
            Ok(moves.push((by, to, cost))?)
        })?;
        Ok(moves.take())
    }

    /// Shows `visit` the same one at a time, and keeps none.
    pub fn each_move(&self, state: &State, mut visit: impl FnMut(Move, State, u64)) -> Result<(), Error> {
        self.visit_moves(state, |by, to, cost, _| {
            visit(by, to, cost);
            Ok(())
        })
    }

    /// `visit` also gets what the move and the state take on the heap.
    fn visit_moves(
        &self,
        state: &State,
        mut visit: impl FnMut(Move, State, u64, usize) -> lang::Result<()>,
    ) -> Result<(), Error> {
        let (words, mut lease) = (self.words(state)?, self.rules.limits.budget().lease());
        let tried = Machine::new(&self.rules.limits).moves(self.rules.program, &words, |rule, arguments, attempt| {
            let Attempt::Made { words, cost, .. } = attempt else { return Ok(()) };
            let bytes = rule.label_bytes(arguments) + size_of_val(words) + 3 * BLOCK_BYTES;
            lease.resize(bytes as u64)?;
            self.rules.limits.check()?;
            visit(rule.label(arguments), self.state(words), cost, bytes)
        });
        tried.map_err(|error| self.model.error(error))
    }

    /// Whether a state is a goal. In a model without a goal, none is.
    pub fn is_goal(&self, state: &State) -> Result<bool, Error> {
        let mut verdict = [0];
        self.rules
            .evaluate(Condition::Goal, &self.words(state)?, &mut verdict)
            .map_err(|error| self.model.error(error))?;
        Ok(verdict == [1])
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

    /// The first move that a variable's domain has dropped, in words.
    pub fn dropped_move(&self, variable: &str) -> Option<String> {
        let index = self.model.program.layout.fields.iter().position(|field| field.name == variable)?;
        self.rules.dropped_moves[index].get().cloned()
    }

    pub(crate) fn need_a_goal(&self) -> Result<(), Error> {
        if self.model.has_goal() {
            return Ok(());
        }
        let error = lang::Error::plain("the model has no goal to solve for");
        Err(self.model.error(error.help("add a line such as `goal n == 12`; exploring needs none")))
    }

    pub(crate) fn state(&self, words: impl Into<Box<[u64]>>) -> State {
        State::new(&self.model.origin, words)
    }

    pub(crate) fn words<'s>(&self, state: &'s State) -> Result<std::borrow::Cow<'s, [u64]>, Error> {
        state.words_in(&self.model.program.layout).map_err(|error| self.model.error(error))
    }

    /// Runs a search under the solver's limits, on a stack that the interpreter need not leave for each state.
    pub(crate) fn search<T>(
        &self,
        options: &Options,
        search: impl FnOnce(&Options) -> Result<T, search::Error<lang::Error>>,
    ) -> Result<T, Error> {
        self.rules.begin_question();
        let options = options.clone().limits(self.rules.limits.clone());
        with_stack(self.model.program.depth + ENGINE_LEVELS, || search(&options)).map_err(|error| self.explain(error))
    }

    pub(crate) fn explain(&self, error: search::Error<lang::Error>) -> Error {
        self.model.error(match error {
            search::Error::Space(error) => error,
            search::Error::CostOverflow => {
                let message = "overflow: the cheapest route to this goal costs more than 64 bits can hold";
                self.model
                    .program
                    .goal
                    .as_ref()
                    .map_or(lang::Error::plain(message), |goal| lang::Error::at(goal.span, message))
            }
            search::Error::Irreversible => lost_way_back(&self.rules),
            search::Error::Refused(refusal) => {
                let error = lang::Error::plain(format!("that choice is refused: {refusal}"));
                match refusal {
                    Refusal::OneWay => {
                        error.help("it takes `reversible`, and a goal that gives every variable a constant value")
                    }
                    _ => error,
                }
            }
            other => unreachable!("a model keeps the contract of a space, but: {other:?}"),
        })
    }
}
