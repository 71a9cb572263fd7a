//! Solves a model: blind at first, and if that goes on for long, by turns with a search on derived bounds.
//!
//! The blind search waits during a turn, and whichever ends first has the answer. Turns follow counts of states, never the
//! clock, so which that is depends neither on the threads nor on the machine's speed.

mod effort;
mod informed;
mod space;

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use fewest_search::parts::{Crew, lock};
use fewest_search::{self as search, Engine, Graph, Options, Outcome, Paths, Reason, Report, Stop, Store};

use crate::compile::Backend;
use crate::derive::bound::{Bound, Work, Workshop};
use crate::derive::table::{Shelf, Tables};
use crate::lang;
use crate::lang::literal::Move;
use crate::space::Rules;
use crate::symmetry::Symmetry;
use effort::Effort;
use informed::{Groundwork, Informed};
use space::Guided;

type Solved = Report<Outcome<Vec<u64>, Move>>;
type Failure = search::Error<lang::Error>;

/// Without a blind beginning, derived bounds may take this much before the blind search gets its first turn.
const GRACE: Work = 200_000_000;

/// The entries of the first tables: after a blind beginning, and without one, when even small models are to need several.
const FIRST_ENTRIES: [u64; 2] = [1 << 9, 1 << 4];

/// When lower bounds are worked out from a model's rules. The cost of an answer does not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Derive {
    /// Once a blind search has grown large, and for as long as they repay their work. Not if a store is forced.
    #[default]
    Auto,
    /// From the first state.
    Always,
    /// Not at all.
    Never,
}

impl Derive {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Auto, Self::Always, Self::Never];

    /// A word for programs and people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Always => "always",
            Self::Never => "never",
        }
    }
}

/// A solver's choices for its searches, and what the last of them has derived.
#[derive(Default)]
pub(crate) struct Guide {
    pub(crate) derive: Derive,
    pub(crate) tables: Option<Tables>,
    pub(crate) backend: Backend,
    /// The bounds behind the last answer, in words, and the work that went into it.
    pub(crate) derived: Mutex<(Vec<String>, Work)>,
}

/// One search, whose route is played on the real states.
fn solve_in(space: Guided, options: &Options) -> Result<Solved, Failure> {
    let Some(symmetry) = space.symmetry else { return search::solve(&space, options) };
    let mut solved = search::solve(&space, &options.clone().steps(true))?;
    if let Outcome::Found(found) = &solved.answer {
        solved.answer = match symmetry.play(found) {
            Ok(mut real) => {
                real.steps.retain(|_| !options.no_steps);
                Outcome::Found(real)
            }
            Err(error) => Outcome::Stopped(Stop::new(error.stopped().ok_or(Failure::Space(error))?, found.cost)),
        };
    }
    Ok(solved)
}

impl Guide {
    fn informed<T>(&self, blind: Guided, options: &Options, work: impl FnOnce(Informed, &Crew) -> T) -> T {
        let (crew, shelf, groundwork) =
            (Crew::new(options), Shelf::new(self.tables.as_ref(), &blind.rules.limits), Groundwork::default());
        let entries = FIRST_ENTRIES[usize::from(self.derive == Derive::Always)];
        work(Informed::new(blind, Workshop { crew: &crew, shelf: &shelf }, &groundwork, entries), &crew)
    }

    fn may_derive(&self, rules: &Rules, options: &Options) -> bool {
        let is_asked = match self.derive {
            Derive::Auto => {
                options.store == Store::Auto && (options.engine != Engine::AStar || rules.program.estimate.is_some())
            }
            Derive::Always => {
                options.store == Store::Auto || options.store == Store::Hash && options.engine != Engine::Ida
            }
            Derive::Never => false,
        };
        is_asked && !options.count && matches!(options.engine, Engine::Auto | Engine::AStar | Engine::Ida)
    }

    pub(crate) fn solve(&self, rules: &Rules, options: &Options) -> Result<Solved, Failure> {
        *lock(&self.derived) = Default::default();
        let symmetry = match (!options.count).then(|| Symmetry::new(rules, self.backend)).transpose() {
            Ok(symmetry) => symmetry.flatten(),
            // The search will stop in the same way, or else do without.
            Err(error) if error.stopped().is_some() => None,
            Err(error) => return Err(Failure::Space(error)),
        };
        let blind = Guided { rules, symmetry: symmetry.as_ref(), bound: None, may_go_on: &|_| true };
        if !self.may_derive(rules, options) {
            return solve_in(blind, options);
        }
        self.informed(blind, options, |informed, crew| self.by_turns(blind, informed, crew))
    }

    fn by_turns(&self, blind: Guided, informed: Informed, crew: &Crew) -> Result<Solved, Failure> {
        let (options, effort) =
            (crew.options, Effort::new(blind.rules.program.layout.numbering().map(|numbering| numbering.size())));
        let shared = Mutex::new((informed, effort, Ok(None)));
        let take_turn = |allowance: informed::Allowance| {
            let (informed, _, ending) = &mut *lock(&shared);
            *ending = informed.advance(allowance);
            matches!(ending, Ok(None))
        };
        let is_blind_first = match (options.engine, self.derive) {
            (Engine::Ida, _) | (Engine::AStar, Derive::Always) => take_turn(&|_, _| Work::MAX),
            (_, derive) => derive == Derive::Auto || take_turn(&|_, _| GRACE),
        };
        let may_go_on = |now: search::Milestone| {
            let (informed, effort, ending) = &mut *lock(&shared);
            if effort.is_due(now) {
                *ending = informed.advance(&|bound, will_end| effort.allowance(bound, will_end));
            }
            matches!(ending, Ok(None))
        };
        // If no bound has been found for A* after all, it has an estimate of 0.
        let has_no_estimate = options.engine == Engine::AStar && blind.rules.program.estimate.is_none();
        let options = &options.clone().engine(if has_no_estimate { Engine::Dijkstra } else { options.engine });
        let first = is_blind_first.then(|| solve_in(Guided { may_go_on: &may_go_on, ..blind }, options)).transpose()?;
        let stop = match first.as_ref().map(|solved| &solved.answer) {
            Some(Outcome::Found(_) | Outcome::Unreachable) => return Ok(first.expect("it has an answer")),
            Some(Outcome::Stopped(stop)) => Some(stop.clone()),
            None => None,
        };
        if stop.as_ref().is_some_and(|stop| stop.reason == Reason::Memory) {
            take_turn(&|_, _| Work::MAX);
        }
        let (informed, _, ending) = shared.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        let (proved, states) = (crew.lower_bound.load(Relaxed), first.as_ref().map_or(0, |solved| solved.states));
        let reason = match ending {
            Ok(Some(mut solved)) => {
                *lock(&self.derived) = (informed.bound().map(Bound::describe).unwrap_or_default(), informed.spent());
                solved.states += states;
                return Ok(solved);
            }
            Ok(None) => stop.as_ref().expect("one of the searches has ended").reason,
            Err(Failure::Space(error)) if let Some(reason) = error.stopped() => reason,
            Err(failure) => return Err(failure),
        };
        let mut stop = stop.unwrap_or(Stop::new(reason, 0));
        let mut how = first.map(|solved| (solved.engine, solved.store)).filter(|_| proved <= stop.lower_bound);
        if how.is_none() {
            lock(&self.derived).0 = informed.bound().map(Bound::describe).unwrap_or_default();
        }
        let (engine, store) = *how.get_or_insert(if informed.is_depth_first() {
            (Engine::Ida, Store::Path)
        } else {
            (Engine::AStar, Store::Hash)
        });
        (stop.reason, stop.lower_bound) = (reason, stop.lower_bound.max(proved));
        Ok(Report::new(Outcome::Stopped(stop), engine, store, states + crew.states.load(Relaxed)))
    }

    /// All the routes of a cost, with such bounds as the last answer needed.
    pub(crate) fn routes(
        &self,
        rules: &Rules,
        cost: u64,
        options: &Options,
    ) -> Result<Result<Option<(Graph, Paths)>, Reason>, Failure> {
        let (blind, work) =
            (Guided { rules, symmetry: None, bound: None, may_go_on: &|_| true }, lock(&self.derived).1);
        if work == 0 {
            return search::routes_of_cost(&blind, cost, options);
        }
        self.informed(blind, options, |mut informed, _| match informed.prepare(work) {
            Ok(()) => search::routes_of_cost(&Guided { bound: informed.bound(), ..blind }, cost, options),
            Err(error) => error.stopped().map(Err).ok_or(Failure::Space(error)),
        })
    }
}
