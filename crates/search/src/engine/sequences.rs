//! Lists the paths of a graph from its starts to its goals, depth-first.
//!
//! A path repeats no state, and where free moves make cycles that can leave whole regions with no way on. A state found
//! so stays closed until one that leads to a goal leaves the path, so no region is searched twice in vain.

use super::Graph;
use crate::memory::{List, Zeroed};
use crate::{Limits, Reason};

/// A move of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hop {
    /// The number of the state before it.
    pub from: usize,
    /// The number of the state after it.
    pub to: usize,
    /// Its cost.
    pub cost: u64,
    /// How many earlier moves join the same states at the same cost.
    pub parallel: usize,
}

/// A state of the path at hand.
struct Fork {
    state: usize,
    /// The places of the moves that it has not tried.
    untried: std::ops::Range<usize>,
    has_led_to_a_goal: bool,
}

struct Walk<'g, C> {
    graph: &'g Graph<C>,
    starts: std::ops::Range<usize>,
    path: List<Fork>,
    /// The states on the path, and those in `stuck`.
    is_closed: Zeroed<bool>,
    stuck: List<usize>,
}

impl<C> Graph<C> {
    pub(super) fn is_goal(&self, state: usize) -> bool {
        self.goals.binary_search(&(state as _)).is_ok()
    }

    /// The last move of a state before those at the places that are `untried`.
    pub(super) fn hop(&self, from: usize, untried: &std::ops::Range<usize>) -> Hop {
        let (moves, place) = (&self.moves, untried.start - 1);
        let ((to, cost), earlier) = (moves.at(place), moves.span(from).start..place);
        Hop { from, to, cost, parallel: earlier.filter(|&place| moves.at(place) == (to, cost)).count() }
    }

    /// The start and the moves of each path that repeats no state and ends at its first goal, in the order of the
    /// starts and then of the moves. A stop is the last.
    pub fn sequences<'g>(&'g self, limits: &'g Limits) -> impl Iterator<Item = Result<(usize, Vec<Hop>), Reason>> {
        let budget = limits.budget();
        let walk = Zeroed::new(self.states(), &budget).map(|is_closed| Walk {
            graph: self,
            starts: self.starts(),
            path: List::new(&budget),
            is_closed,
            stuck: List::new(&budget),
        });
        let mut walk = Some(walk);
        std::iter::from_fn(move || {
            let next = walk.as_mut()?.as_mut().map_err(|reason| *reason).and_then(|walk| walk.next(limits));
            walk.take_if(|_| next.is_err());
            next.transpose()
        })
    }
}

impl<C> Walk<'_, C> {
    fn next(&mut self, limits: &Limits) -> Result<Option<(usize, Vec<Hop>)>, Reason> {
        for round in 0usize.. {
            if round % 1024 == 0 {
                limits.check()?;
            }
            let state = match self.path.last_mut().map(|fork| fork.untried.next()) {
                Some(Some(place)) => self.graph.moves.at(place).0,
                Some(None) => {
                    self.back_up()?;
                    continue;
                }
                None if let Some(start) = self.starts.next() => start,
                None => break,
            };
            if std::mem::replace(&mut self.is_closed[state], true) {
                continue;
            }
            let is_goal = self.graph.is_goal(state);
            let untried = if is_goal { 0..0 } else { self.graph.moves.span(state) };
            self.path.push(Fork { state, untried, has_led_to_a_goal: is_goal })?;
            if is_goal {
                let forks = &self.path[..self.path.len() - 1];
                return Ok(Some((
                    self.path[0].state,
                    forks.iter().map(|fork| self.graph.hop(fork.state, &fork.untried)).collect(),
                )));
            }
        }
        Ok(None)
    }

    fn back_up(&mut self) -> Result<(), Reason> {
        let Some(fork) = self.path.pop() else { return Ok(()) };
        self.stuck.push(fork.state)?;
        if fork.has_led_to_a_goal {
            self.path.last_mut().into_iter().for_each(|parent| parent.has_led_to_a_goal = true);
            while let Some(state) = self.stuck.pop() {
                self.is_closed[state] = false;
            }
        }
        Ok(())
    }
}
