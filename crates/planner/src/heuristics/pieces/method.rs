//! A method for pieces: some kind of table, and the tree that reads it.

use fewest_search::Reason;
use fewest_search::parts::{Deepening, Pass, ThreadPool, Tree};

use super::group::Verdict;
use crate::heuristics::pdb::Cache;
use crate::heuristics::refinable::{Context, Ending, Halt, Hooks, Price, Work};

/// Its functions are those of a `Refinable`, but a state is its stickers. It can search before its first level.
pub(super) trait Method: Send + Sync {
    fn price(&self) -> Option<Price>;

    fn price_if_kept(&self, cache: &Cache) -> Option<Price>;

    fn refine(&mut self, context: Context) -> Result<(), Reason>;

    fn estimate(&self, state: &[u8]) -> u64;

    /// Its rank for a search that promises nothing.
    fn total(&self, state: &[u8]) -> u64 {
        self.estimate(state)
    }

    /// The mean estimate of some random states.
    fn mean(&self) -> f64;

    /// About what an estimate takes.
    fn work(&self) -> Work;

    /// About what a node of its tree takes.
    fn node_work(&self) -> Work;

    fn describe(&self) -> Vec<String>;

    /// A group test of its own, for where the general one does not apply.
    fn verdict(&self, _most: Work, _: &ThreadPool) -> Result<Verdict, Reason> {
        Ok(Verdict::Unknown)
    }

    /// Gets ready for a pass under `bound` that is to take `forecast`, with a small share of that. Says whether its
    /// estimate has changed.
    fn prepare(&mut self, bound: u64, forecast: Work, pool: &ThreadPool) -> Result<bool, Reason>;

    /// Makes the pass that it has been prepared for.
    fn pass(&self, passing: Passing) -> Result<Option<Ending>, Halt>;
}

/// What a pass is given.
pub(super) struct Passing<'a> {
    pub(super) deepening: &'a mut Deepening,
    pub(super) most_nodes: u64,
    pub(super) hooks: Hooks<'a>,
    /// Is to be called for each batch.
    pub(super) tick: &'a (dyn Fn() + Sync),
    pub(super) pool: &'a ThreadPool<'a>,
}

impl Passing<'_> {
    /// `states` gives the packed states of a solution, for the cells of its nodes from the root on.
    pub(super) fn through<T: Tree<u32, Error = Halt>>(
        self,
        tree: &T,
        states: impl FnOnce(&[&[u32]]) -> Vec<Vec<u64>>,
    ) -> Result<Option<Ending>, Halt> {
        Ok(match self.deepening.pass(self.pool, tree, self.most_nodes)? {
            Pass::Found(cost, path) => Some(Ending::Found(cost, states(&Vec::from_iter(path.rchunks(tree.width()))))),
            Pass::Exhausted => Some(Ending::Unreachable),
            Pass::Deeper => None,
        })
    }
}
