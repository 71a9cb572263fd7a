//! What every kind of heuristic offers to a search: estimates now, and better ones at a price.

use fewest_search::memory::Budget;
use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use super::pdb::Cache;
use crate::sas::Sas;
use crate::task::Task;

/// Work is counted in about nanoseconds of one thread, but from counts alone, never from a clock.
pub type Work = u64;

/// What a step of grounding, or of a proof, takes.
pub const STEP_WORK: Work = 20;

/// What the next level of a heuristic would take.
#[derive(Clone, Copy, Default)]
pub struct Price {
    /// To fill its PDBs.
    pub work: Work,
    /// To hold them.
    pub bytes: u64,
}

impl Price {
    /// That of reading a kept table.
    pub(super) fn of_reading(bytes: u64) -> Self {
        Self { work: bytes / 2, bytes }
    }
}

impl std::iter::Sum for Price {
    fn sum<I: Iterator<Item = Self>>(prices: I) -> Self {
        let add =
            |a: Self, b: Self| Self { work: a.work.saturating_add(b.work), bytes: a.bytes.saturating_add(b.bytes) };
        prices.fold(Self::default(), add)
    }
}

/// The most bytes that the next level may take. Depth-first search itself needs next to none.
pub(crate) fn room(budget: &Budget, is_depth_first: bool) -> u64 {
    budget.free() / 4 * if is_depth_first { 3 } else { 2 }
}

/// What a heuristic is derived from.
#[derive(Clone, Copy)]
pub struct Setting<'t> {
    /// The exact operators and goal, if they have been found.
    pub task: Option<&'t Task>,
    /// The same in the classical form, or else an outline of them.
    pub sas: Option<&'t Sas>,
    /// The packed starts. A heuristic need hold only in the states that they lead to.
    pub starts: &'t [u64],
    /// About how many entries the first PDBs are to have.
    pub entries: u64,
    /// Whether costs from the starts are wanted too. The task must then be reversible.
    pub is_two_ended: bool,
    /// Whether a search may meet images of states under a symmetry, which the starts need not lead to.
    pub has_images: bool,
    /// Whether a heuristic's own search will be used, if it prefers that.
    pub may_go_depth_first: bool,
}

/// What the last search with a heuristic has shown.
pub struct Experience {
    /// Some packed states that it has expanded, end to end, the latest last.
    pub states: Vec<u64>,
    /// The cost that it has proved.
    pub bound: u64,
    /// The logarithm of the factor by which each unit of its bound has multiplied its states.
    pub growth: f64,
}

/// What filling a PDB needs.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The threads, the memory and the limits.
    pub pool: &'a ThreadPool<'a>,
    /// The PDBs that have been filled before.
    pub cache: &'a Cache<'a>,
    /// Where the heuristic has been found wanting, if it has been searched with.
    pub experience: Option<&'a Experience>,
}

impl<'a> Context<'a> {
    /// Without experience.
    pub fn new(pool: &'a ThreadPool<'a>, cache: &'a Cache<'a>) -> Self {
        Self { pool, cache, experience: None }
    }
}

/// A heuristic with ever better levels. It begins below the first, where it may know nothing.
pub trait Refinable: Heuristic + Send {
    /// The price of the next level, if there is one.
    fn price(&self) -> Option<Price>;

    /// The price of that level or a later one, if its PDBs seem to have been kept. That is then the next.
    fn price_if_kept(&self, _: &Cache) -> Option<Price> {
        None
    }

    /// Goes up to that level. If that fails, the heuristic stays admissible.
    fn refine(&mut self, context: Context) -> Result<(), Reason>;

    /// About what it takes to estimate one state.
    fn work(&self) -> Work;

    /// In how many ways it can rank states.
    fn variants(&self) -> usize {
        1
    }

    /// About what it takes to rank one.
    fn rank_work(&self) -> Work {
        self.work()
    }

    /// Adds to the rank of each state, for a search that promises nothing. A sum tells more states apart than a maximum
    /// does, so this may pass the true cost. Only a dead end gets `u64::MAX`.
    fn add_ranks(&self, _variant: usize, states: &[u64], ranks: &mut [u64]) {
        let mut estimates = vec![0; ranks.len()];
        self.raise(Direction::Forward, states, &mut estimates);
        ranks.iter_mut().zip(estimates).for_each(|(rank, estimate)| *rank = rank.saturating_add(estimate));
    }

    /// Its parts, in the front end's own terms.
    fn describe(&self) -> Vec<String>;

    /// Whether it holds too for the images of reachable states under a symmetry, which may have other pieces.
    fn holds_for_images(&self) -> bool {
        false
    }

    /// Whether it estimates costs from the starts too, where those are wanted.
    fn may_be_two_ended(&self) -> bool {
        false
    }

    /// Its own search, if it has one.
    fn depth_first(&mut self) -> Option<&mut dyn DepthFirst> {
        None
    }
}

/// IDA* that keeps a heuristic up to date from move to move, and so is many times as fast as the general engines.
pub trait DepthFirst {
    /// Whether it ends, which it need not where moves are free.
    fn is_allowed(&self) -> bool;

    /// Whether few enough paths lead to each state for it to beat A*.
    fn is_preferred(&self) -> bool;

    /// What the next pass is for, and what it will take.
    fn outlook(&mut self) -> Outlook;

    /// Whether no goal can be reached, as far as a share of `work` can show without a search.
    fn rules_out(&mut self, work: Work, pool: &ThreadPool) -> Result<bool, Reason>;

    /// For each of the task's mishaps that a search may meet: the field that drops a move, or `None` for a fault.
    fn mishaps(&self) -> Vec<Option<usize>>;

    /// Makes a pass, which is given up after about `most` work, and adds its work to `spent`.
    fn pass(&mut self, hooks: Hooks, most: Work, spent: &mut Work, pool: &ThreadPool) -> Result<Option<Ending>, Halt>;
}

/// What a pass asks of its caller.
#[derive(Clone, Copy)]
pub struct Hooks<'a> {
    /// Whether a field's dropped moves are yet to be noted.
    pub is_news: &'a dyn Fn(usize) -> bool,
    /// Is shown each packed state in which that or a fault may happen, and says whether the search may go on.
    pub is_sound: &'a IsSound<'a>,
    /// Hears often, on any thread, of about how much work the pass has done.
    pub has_done: &'a (dyn Fn(Work) + Sync),
}

pub(crate) type IsSound<'a> = dyn Fn(&[u64]) -> bool + Sync + 'a;

/// The next step of a search.
pub struct Outlook {
    /// The cost that it looks for.
    pub bound: u64,
    /// Whether the search is sure to end.
    pub will_end: bool,
    /// About what the step will take.
    pub work: Work,
}

/// How a depth-first search has ended.
pub enum Ending {
    /// The cost, and the packed states from a start on.
    Found(u64, Vec<Vec<u64>>),
    /// No goal can be reached.
    Unreachable,
}

/// Why a depth-first search does not go on.
pub enum Halt {
    /// A limit has acted.
    Stopped(Reason),
    /// This packed state is not sound.
    At(Vec<u64>),
}

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}
