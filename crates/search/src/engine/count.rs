//! Counts the cheapest sequences without listing them.
//!
//! In the graph of cheapest routes, the ways to reach a state add up in topological order. A state that never gets its
//! turn lies on or after a cycle, which can only be of free moves.

use num_bigint::BigUint;

use super::Graph;
use crate::memory::{Budget, Lease, List};
use crate::run::Run;
use crate::store::{Id, Moves};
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
    let mut counts = Counts::new(budget);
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

/// For each of the first so many states, the cheapest sequences from there to a goal, with the lease of their digits.
/// They are counted back from the goals along the moves that lower the cost to a goal by just what they cost.
pub(super) fn from_each<S: Space>(
    run: &Run<u64, S>,
    first: usize,
    (arrivals, goals): (&Moves, &[Id]),
    to_goal: impl Fn(usize) -> Option<u64>,
) -> Result<(List<Paths>, Lease), Reason> {
    let (budget, states, to_goal) = (&run.budget, arrivals.states(), &to_goal);
    let is_goal = |id: usize| to_goal(id) == Some(0) && goals.binary_search(&(id as Id)).is_ok();
    let tight = |to: usize| {
        let is_tight = move |from, price| to_goal(to).is_some_and(|rest| rest.checked_add(price) == to_goal(from));
        arrivals.of(to).filter(move |&(from, price)| is_tight(from, price) && !is_goal(from)).map(|(from, _)| from)
    };
    let mut waiting = List::filled(budget, 0 as Id, states, || run.check())?;
    for id in 0..states {
        run.check_at(id)?;
        tight(id).for_each(|from| waiting[from] += 1);
    }
    let (mut paths, mut lease) = (List::new(budget), budget.lease());
    let uncounted = |id| to_goal(id).map_or(Paths::Finite(BigUint::ZERO), |_| Paths::Infinite);
    paths.extend_from((0..first).map(uncounted))?;
    let (mut slots, mut counts) = (List::filled(budget, None, states, || run.check())?, Counts::new(budget));
    goals.iter().try_for_each(|&goal| counts.add(&mut slots[goal as usize], &BigUint::from(1u8)))?;
    let (mut ready, mut finished) = (List::new(budget), 0);
    ready.extend(goals)?;
    while let Some(id) = ready.pop().map(|id| id as usize) {
        run.check_at(finished)?;
        finished += 1;
        let ways = counts.take(slots[id])?;
        for from in tight(id) {
            counts.add(&mut slots[from], &ways)?;
            waiting[from] -= 1;
            ready.extend((waiting[from] == 0).then_some(from as Id).as_slice())?;
        }
        if id < first {
            lease.grow(bytes(&ways))?;
            paths[id] = Paths::Finite(ways);
        }
    }
    Ok((paths, lease))
}

/// What a number takes on the heap. Its digits lie in a vector, which may have doubled.
pub(super) fn bytes(number: &BigUint) -> usize {
    if number.bits() == 0 { 0 } else { NUMBER_BYTES + number.bits() as usize / 4 }
}

/// The counts of the states that are under way, which are few beside the states visited.
struct Counts {
    numbers: List<BigUint>,
    unused: List<Id>,
    lease: Lease,
}

impl Counts {
    fn new(budget: &Budget) -> Self {
        Self { numbers: List::new(budget), unused: List::new(budget), lease: budget.lease() }
    }

    fn add(&mut self, slot: &mut Option<Id>, ways: &BigUint) -> Result<(), Reason> {
        let place = match slot.or_else(|| self.unused.pop()) {
            Some(place) => place,
            None => self.numbers.push(BigUint::ZERO).map(|()| self.numbers.len() as Id - 1)?,
        };
        let number = &mut self.numbers[*slot.insert(place) as usize];
        let before = bytes(number);
        *number += ways;
        self.lease.grow(bytes(number) - before)
    }

    fn take(&mut self, slot: Option<Id>) -> Result<BigUint, Reason> {
        let Some(place) = slot else { return Ok(BigUint::ZERO) };
        self.unused.push(place)?;
        let number = std::mem::take(&mut self.numbers[place as usize]);
        self.lease.shrink(bytes(&number));
        Ok(number)
    }
}
