//! The moves of all the readings of a text, each after the one before it, so that those of one can be listed.

use fewest_rules::{Move, State};
use fewest_search::memory::{Lease, List};
use fewest_search::{Limits, Reason};

use super::script::Route;

/// What a move takes on the heap, or a start, if it is as large as most.
const LINK_BYTES: usize = 192;

pub(super) enum Link {
    Start(State),
    /// A move after the link in this place.
    After(usize, Move),
}

pub(super) struct Trail {
    links: List<Link>,
    lease: Lease,
}

impl Trail {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { links: List::new(&limits.budget()), lease: limits.budget().lease() }
    }

    /// Returns its place.
    pub(super) fn add(&mut self, link: Link) -> Result<usize, Reason> {
        self.lease.grow(LINK_BYTES)?;
        self.links.push(link).map(|()| self.links.len() - 1)
    }

    /// The moves up to the link in a place.
    pub(super) fn route(&self, mut place: usize, limits: &Limits) -> Result<Route, Reason> {
        let (mut moves, mut lease) = (List::new(&limits.budget()), limits.budget().lease());
        loop {
            match &self.links[place] {
                Link::After(before, step) => {
                    lease.grow(LINK_BYTES).and_then(|()| moves.push(step.clone()))?;
                    place = *before;
                }
                Link::Start(start) => {
                    moves.reverse();
                    return Ok(Route { start: start.clone(), moves, _lease: lease });
                }
            }
        }
    }
}
