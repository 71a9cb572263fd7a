//! Counts the cheapest sequences without listing them.
//!
//! A move is *tight* if it adds exactly its cost to the least cost of a state. The cheapest sequences are the paths of
//! tight moves from a start to a goal. Going back from the goals finds the states on them; the counts then add up in
//! topological order, and a state that never gets its turn lies on or before a cycle of free moves.

use num_bigint::BigUint;

use super::best_first::{Search, Status};
use crate::memory::List;
use crate::run::RunResult;
use crate::store::{Expander, Id};
use crate::{Direction, Paths, Reason, Space, State};

/// What the allocator adds to a big number.
const NUMBER_BYTES: usize = 32;

/// The tight moves into each state, as linked lists.
struct Arrivals {
    /// Each state's latest move, counted from 1.
    latest: List<Id>,
    /// The state that a move leaves, and the move before it in the list.
    moves: List<(Id, Id)>,
}

impl Arrivals {
    fn sources(&self, id: Id) -> impl Iterator<Item = Id> {
        let entry = |link: Id| link.checked_sub(1).map(|place| self.moves[place as usize]);
        std::iter::successors(entry(self.latest[id as usize]), move |&(_, link)| entry(link)).map(|(source, _)| source)
    }
}

pub(super) fn cheapest_sequences<C: State, S: Space<C>>(
    search: &Search<C, S>,
    cost: u64,
) -> RunResult<Paths, S::Error> {
    let Search { run, nodes, .. } = search;
    let arrivals = tight_moves(search)?;
    let mut goals = List::new(&run.budget);
    for (id, node) in (0..).zip(nodes.iter()) {
        run.check_at(id as usize)?;
        if node.status == Status::Goal && node.cost == cost {
            goals.push(id)?;
        }
    }

    // For each state on a cheapest sequence, how many of its moves stay on one.
    let mut waiting = List::filled(&run.budget, 0 as Id, nodes.len(), || run.check())?;
    let mut ready = List::new(&run.budget);
    ready.extend(&goals)?;
    let mut unfinished = 0;
    while let Some(id) = ready.pop() {
        run.check_at(unfinished)?;
        unfinished += 1;
        for source in arrivals.sources(id) {
            waiting[source as usize] += 1;
            if waiting[source as usize] == 1 {
                ready.push(source)?;
            }
        }
    }

    let mut slots = List::filled(&run.budget, None, nodes.len(), || run.check())?;
    let mut counts =
        Counts { numbers: List::new(&run.budget), unused: List::new(&run.budget), lease: run.budget.lease() };
    for &goal in goals.iter() {
        counts.add(&mut slots[goal as usize], &BigUint::from(1u8))?;
    }
    let (mut ready, mut total) = (goals, BigUint::ZERO);
    while let Some(id) = ready.pop() {
        run.check_at(unfinished)?;
        unfinished -= 1;
        let ways = counts.take(slots[id as usize])?;
        for source in arrivals.sources(id) {
            counts.add(&mut slots[source as usize], &ways)?;
            waiting[source as usize] -= 1;
            if waiting[source as usize] == 0 {
                ready.push(source)?;
            }
        }
        if (id as usize) < search.starts {
            total += ways;
        }
    }
    Ok(if unfinished == 0 { Paths::Finite(total) } else { Paths::Infinite })
}

fn tight_moves<C: State, S: Space<C>>(search: &Search<C, S>) -> RunResult<Arrivals, S::Error> {
    let Search { run, nodes, index, .. } = search;
    let latest = List::filled(&run.budget, 0, nodes.len(), || run.check())?;
    let mut arrivals = Arrivals { latest, moves: List::new(&run.budget) };
    let mut expanded = (0..).zip(nodes.iter()).filter(|(_, node)| node.status == Status::Expanded).map(|(id, _)| id);
    let mut expander = Expander::new(&run.budget);
    loop {
        let ids: Vec<Id> = expanded.by_ref().take(expander.round_size()).collect();
        if ids.is_empty() {
            return Ok(arrivals);
        }
        // An offer's cost carries the id of its state.
        expander.expand(run, index, &ids, Direction::Forward, false, |parent, price, known| {
            known
                .filter(|&id| nodes[parent as usize].cost.checked_add(price) == Some(nodes[id as usize].cost))
                .map(u64::from)
        })?;
        expander.for_each(|offer| {
            let link = Id::try_from(arrivals.moves.len() + 1).map_err(|_| Reason::Memory)?;
            arrivals.moves.push((offer.parent, std::mem::replace(&mut arrivals.latest[offer.cost as usize], link)))
        })?;
    }
}

/// The counts of the states that are under way, which are few beside the states visited.
struct Counts {
    numbers: List<BigUint>,
    unused: List<Id>,
    lease: crate::memory::Lease,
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
