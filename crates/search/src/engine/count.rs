//! Counts the cheapest sequences without listing them.
//!
//! In the graph of cheapest routes, the ways to reach a state add up in topological order. A state that never gets its
//! turn lies on or after a cycle, which can only be of free moves.

use num_bigint::BigUint;

use super::Graph;
use crate::memory::{Lease, List};
use crate::run::Run;
use crate::store::Id;
use crate::{Paths, Reason, Space, State};

/// What the allocator adds to a big number.
const NUMBER_BYTES: usize = 32;

pub(crate) fn sequences<C: State, S: Space<C>>(run: &Run<C, S>, routes: &Graph<C>) -> Result<Paths, Reason> {
    let (budget, states) = (&run.budget, routes.states());
    // For each state, the moves into it that have not been counted yet.
    let mut waiting = List::filled(budget, 0 as Id, states, || run.check())?;
    for id in 0..states {
        run.check_at(id)?;
        routes.moves(id).for_each(|(to, _)| waiting[to] += 1);
    }
    let mut slots = List::filled(budget, None, states, || run.check())?;
    let mut counts = Counts { numbers: List::new(budget), unused: List::new(budget), lease: budget.lease() };
    let mut ready = List::new(budget);
    for start in routes.starts() {
        counts.add(&mut slots[start], &BigUint::from(1u8))?;
        if waiting[start] == 0 {
            ready.push(start as Id)?;
        }
    }
    let (mut finished, mut total) = (0, BigUint::ZERO);
    while let Some(id) = ready.pop().map(|id| id as usize) {
        run.check_at(finished)?;
        finished += 1;
        let ways = counts.take(slots[id])?;
        for (to, _) in routes.moves(id) {
            counts.add(&mut slots[to], &ways)?;
            waiting[to] -= 1;
            if waiting[to] == 0 {
                ready.push(to as Id)?;
            }
        }
        // Every state leads on to a goal, and a route ends at its first.
        if routes.moves(id).len() == 0 {
            total += ways;
        }
    }
    Ok(if finished == states { Paths::Finite(total) } else { Paths::Infinite })
}

/// The counts of the states that are under way, which are few beside the states visited.
struct Counts {
    numbers: List<BigUint>,
    unused: List<Id>,
    lease: Lease,
}

impl Counts {
    fn bytes(number: &BigUint) -> usize {
        // Its digits lie in a vector, which may have doubled.
        if number.bits() == 0 { 0 } else { NUMBER_BYTES + number.bits() as usize / 4 }
    }

    fn add(&mut self, slot: &mut Option<Id>, ways: &BigUint) -> Result<(), Reason> {
        let place = match slot.or_else(|| self.unused.pop()) {
            Some(place) => place,
            None => self.numbers.push(BigUint::ZERO).map(|()| self.numbers.len() as Id - 1)?,
        };
        let number = &mut self.numbers[*slot.insert(place) as usize];
        let before = Self::bytes(number);
        *number += ways;
        self.lease.grow(Self::bytes(number) - before)
    }

    fn take(&mut self, slot: Option<Id>) -> Result<BigUint, Reason> {
        let Some(place) = slot else { return Ok(BigUint::ZERO) };
        self.unused.push(place)?;
        let number = std::mem::take(&mut self.numbers[place as usize]);
        self.lease.shrink(Self::bytes(&number));
        Ok(number)
    }
}
