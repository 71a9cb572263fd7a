//! States and the moves between them, written out.

use std::convert::Infallible;

use crate::Reason;
use crate::memory::List;
use crate::store::{Id, Moves};
use crate::{Direction, Features, Limits, Space, Successors};

/// A part of a state space, with its states numbered from 0: what [`survey`](crate::survey) and
/// [`cheapest_routes`](crate::cheapest_routes) return. The numbers do not depend on threads.
///
/// A method that takes a number panics unless it is below [`Graph::states`].
pub struct Graph<C = u64> {
    pub(super) width: usize,
    pub(super) cells: List<C>,
    pub(super) starts: usize,
    pub(super) goals: List<Id>,
    pub(super) moves: Moves,
}

impl<C> Graph<C> {
    /// How many states it has.
    pub fn states(&self) -> usize {
        self.cells.len() / self.width
    }

    /// The states below this number have their moves listed. The others were reached, but not expanded.
    pub fn expanded(&self) -> usize {
        self.moves.states()
    }

    /// The cells of a state.
    pub fn state(&self, id: usize) -> &[C] {
        &self.cells[id * self.width..][..self.width]
    }

    /// The starts, which come first.
    pub fn starts(&self) -> std::ops::Range<usize> {
        0..self.starts
    }

    /// The goals, ascending.
    pub fn goals(&self) -> impl ExactSizeIterator<Item = usize> {
        self.goals.iter().map(|&goal| goal as usize)
    }

    /// The target and the cost of each move of a state, in the order that the space makes them.
    pub fn moves(&self, id: usize) -> impl ExactSizeIterator<Item = (usize, u64)> {
        assert!(id < self.states(), "the graph has no state {id}");
        self.moves.of(id)
    }

    /// The same graph with every move turned round. Its [`distances`](crate::distances) are the costs to a goal.
    pub fn reversed(&self, limits: &Limits) -> Result<Reversed<'_>, Reason> {
        let moves = self.moves.reversed(self.states(), &limits.budget(), &|| limits.check())?;
        Ok(Reversed { goals: &self.goals, moves })
    }
}

/// A [`Graph`] read backward, as a space: its states are the graph's numbers, and it starts at the graph's goals.
pub struct Reversed<'g> {
    goals: &'g [Id],
    moves: Moves,
}

impl Reversed<'_> {
    /// The source and the cost of each move into a state, by rising source.
    pub fn moves(&self, id: usize) -> impl ExactSizeIterator<Item = (usize, u64)> {
        self.moves.of(id)
    }
}

impl Space for Reversed<'_> {
    type Move = ();
    type Error = Infallible;

    fn features(&self) -> Features<u64> {
        Features { weighted: true, ..Features::new(1) }
    }

    fn starts(&self) -> Result<Vec<u64>, Infallible> {
        Ok(self.goals.iter().map(|&goal| goal.into()).collect())
    }

    fn expand(&self, states: &[u64], _: Direction, out: &mut Successors<u64>) -> Result<(), Infallible> {
        for &id in states {
            out.cells.extend(self.moves(id as usize).map(|(source, _)| source as u64));
            out.costs.extend(self.moves(id as usize).map(|(_, cost)| cost));
            out.ends.push(out.cells.len());
            if out.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn goals(&self, _: &[u64], _: &mut Vec<usize>) -> Result<(), Infallible> {
        Ok(())
    }

    fn cheapest_move(&self, from: &[u64], to: &[u64]) -> Result<Option<((), u64)>, Infallible> {
        let parallel = self.moves(from[0] as usize).filter(|&(source, _)| source as u64 == to[0]);
        Ok(parallel.map(|(_, cost)| ((), cost)).min())
    }
}
