//! A tree that is searched depth-first, in batches.
//!
//! The search holds a *level* of nodes for each depth. It takes the next few nodes of the deepest, and all their
//! children become a new level. So a batch is large enough to prefetch for, the leaves are still met in order, and
//! memory grows only with the depth.

use std::ops::Range;

use crate::Reason;
use crate::memory::{Budget, List};

/// What every node has, beside its cells.
#[derive(Clone, Copy)]
pub struct Node {
    /// Its parent's place in the level above.
    pub parent: u32,
    /// A goal has no children.
    pub is_goal: bool,
    /// The cost of its path.
    pub cost: u64,
}

/// Some nodes of one depth, in order.
pub struct Level<C> {
    /// The nodes.
    pub nodes: List<Node>,
    /// Their cells, end to end.
    pub cells: List<C>,
}

impl<C> Level<C> {
    /// One without nodes.
    pub fn new(budget: &Budget) -> Self {
        Self { nodes: List::new(budget), cells: List::new(budget) }
    }
}

/// The levels from the roots down: those that all threads share, and then one thread's own.
pub struct Trail<'a, C> {
    pub(super) shared: &'a [Level<C>],
    pub(super) own: &'a [Level<C>],
}

impl<'a, C> Trail<'a, C> {
    /// The deepest level.
    pub fn last(&self) -> &'a Level<C> {
        self.own.last().or(self.shared.last()).expect("the roots are a level")
    }

    /// How many levels lie above that.
    pub(super) fn depth(&self) -> usize {
        self.shared.len() + self.own.len() - 1
    }

    /// The cells of a node of that level, and of each of its ancestors.
    pub(super) fn upward(&self, mut place: usize, width: usize) -> impl Iterator<Item = &'a [C]> + use<'a, C> {
        self.own.iter().rev().chain(self.shared.iter().rev()).map(move |level| {
            let cells = &level.cells[place * width..][..width];
            place = level.nodes[place].parent as usize;
            cells
        })
    }
}

/// What came of making some nodes.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    /// How many were made, kept or not.
    pub nodes: u64,
    /// No solution through one that was cut off costs less. `None` if there were none, or only dead ends.
    pub least: Option<u64>,
}

impl Cut {
    /// Notes a node that is cut off, with this bound.
    #[inline]
    pub fn lower(&mut self, bound: u64) {
        self.least = Some(self.least.map_or(bound, |least| least.min(bound)));
    }

    pub(super) fn add(&mut self, other: Self) {
        self.nodes += other.nodes;
        other.least.into_iter().for_each(|least| self.lower(least));
    }
}

/// The paths from some starts, as a tree whose nodes have cells `C`.
pub trait Tree<C>: Sync {
    /// What its functions may fail with.
    type Error: From<Reason> + Send;

    /// The cells of a node.
    fn width(&self) -> usize;

    /// How many nodes are best branched at a time.
    fn batch(&self) -> usize;

    /// Whether the first of the cheapest solutions in its order is wanted, rather than any.
    fn is_ordered(&self) -> bool {
        true
    }

    /// Appends the roots through which a solution may cost at most `most`.
    fn roots(&self, most: u64, out: &mut Level<C>) -> Result<Cut, Self::Error>;

    /// The same for the children of some nodes of the trail's last level, in order.
    fn branch(
        &self,
        thread: usize,
        trail: &Trail<C>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<C>,
    ) -> Result<Cut, Self::Error>;
}
