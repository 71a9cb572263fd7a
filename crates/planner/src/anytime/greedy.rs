//! Greedy best-first search with novelty. It forgets no state, so it finds a way where every beam runs into dead ends.
//!
//! Two queues take turns. One goes by the guide alone. The other prefers a state that has a value which few states of
//! its rank have had (Lipovetzky and Geffner 2017, counted as by Rosa and Lipovetzky 2024), and so gets off plateaus.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Budget, List, Zeroed};
use fewest_search::parts::lock;

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::seen::{Seen, fingerprint};
use super::stride::Brood;
use super::terrain::{Before, DEAD_END};
use crate::heuristics::Work;
use crate::task::Bits;

/// A round expands one state for each so many that have been, and at most the second many, in so many pieces.
const ROUND: [usize; 2] = [128, 256];
const PIECES: usize = 8;

/// What a new state takes, and a place in both queues while those double.
const NODE_WORK: Work = 120;
const QUEUED_BYTES: u64 = 2 * 2 * size_of::<Entry>() as u64;

/// Novelty, rank, and the place of a node. The earliest of equals goes first, which keeps solutions short.
type Entry = Reverse<(u8, u64, u32)>;

pub(super) struct Greedy {
    pub(super) guide: usize,
}

#[derive(Clone, Copy)]
struct Node {
    /// Its own place, for a start.
    parent: u32,
    is_expanded: bool,
    cost: u64,
    rank: u64,
}

/// How often each value of each scalar has been new to a state of each rank. Counts may share a slot.
struct Novelty {
    scalars: Vec<Bits>,
    counts: Zeroed<u16>,
}

impl Novelty {
    /// About the logarithm of the least count among the values that a step has given.
    fn measure(&mut self, from: &[u64], to: &[u64], rank: u64) -> u8 {
        let mut least = u16::MAX;
        for (place, bits) in self.scalars.iter().enumerate().filter(|(_, bits)| bits.read(from) != bits.read(to)) {
            let slot = fingerprint(&[place as u64, bits.read(to)], rank) as usize & (self.counts.len() - 1);
            least = least.min(self.counts[slot]);
            self.counts[slot] = self.counts[slot].saturating_add(1);
        }
        (u16::BITS - least.leading_zeros()) as u8
    }
}

struct Piece {
    brood: Brood,
    ranks: List<u64>,
    images: List<u64>,
    prints: List<u64>,
}

impl Piece {
    fn new(budget: &Budget) -> Self {
        Self {
            brood: Brood::new(budget),
            ranks: List::new(budget),
            images: List::new(budget),
            prints: List::new(budget),
        }
    }
}

impl<'a> Method<'a> for Greedy {
    fn role(&self) -> Role {
        Role::Rough
    }

    fn name(&self) -> String {
        format!("greedy g{}", self.guide)
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let (pool, budget) = (brief.pool, &brief.pool.budget);
        attempt.work += scene.guides[self.guide].refine(brief.work / 2, pool)?;
        let (stride, guide, words) = (&scene.stride, &*scene.guides[self.guide], scene.stride.width);
        let slots = usize::try_from(brief.work / NODE_WORK).unwrap_or(usize::MAX).clamp(1 << 12, 1 << 28);
        let scalars = Vec::from_iter(scene.survey.fields.iter().flat_map(|(field, _)| field.scalars.iter().copied()));
        let mut novelty = Novelty { scalars, counts: Zeroed::new(slots.next_power_of_two().min(1 << 20), budget)? };
        let (mut seen, mut lease) = (Seen::new(slots, budget)?, budget.lease());
        let (mut nodes, mut states, mut queues) =
            (List::new(budget), List::new(budget), [(); 2].map(|()| BinaryHeap::<Entry>::new()));

        let mut ranks = List::filled(budget, 0, scene.starts.len() / words, || Ok(()))?;
        guide.rank(scene.starts, None, &mut ranks)?;
        states.extend(scene.starts)?;
        lease.resize(ranks.len() as u64 * QUEUED_BYTES)?;
        for (parent, &rank) in (0..).zip(&*ranks) {
            nodes.push(Node { parent, is_expanded: rank == DEAD_END, cost: 0, rank })?;
            queues.iter_mut().for_each(|queue| queue.push(Reverse((0, rank, parent))));
        }

        let (pieces, mut expanded) = (Vec::from_iter((0..PIECES).map(|_| Mutex::new(Piece::new(budget)))), 0);
        while attempt.work < brief.work {
            let mut round = Vec::new();
            while round.len() <= (expanded / ROUND[0]).min(ROUND[1])
                && let Some(Reverse((.., place))) = queues[(expanded + round.len()) % 2].pop()
            {
                round.extend((!std::mem::replace(&mut nodes[place as usize].is_expanded, true)).then_some(place));
            }
            if round.is_empty() {
                attempt.is_last = true;
                break;
            }
            expanded += round.len();
            let parts = Vec::from_iter(round.chunks(round.len().div_ceil(PIECES)));
            pool.share_out(parts.len(), &|_, part| {
                let Piece { brood, ranks, images, prints } = &mut *lock(&pieces[part]);
                let own = || parts[part].iter().map(|&place| place as usize);
                let parents = Vec::from_iter(own().flat_map(|place| &states[place * words..][..words]).copied());
                stride.expand(&parents, brood, pool)?;
                ranks.truncate(0);
                ranks.extend_from(std::iter::repeat_n(0, brood.len()))?;
                let known = Vec::from_iter(own().map(|place| nodes[place].rank));
                guide.rank(
                    &brood.states,
                    Some(Before { states: &parents, ranks: &known, origins: &brood.origins }),
                    ranks,
                )?;
                brood.work += stride.fingerprints(&brood.states, images, prints)? + brood.len() as Work * guide.work();
                Ok(())
            })?;

            for (part, piece) in parts.into_iter().zip(pieces.iter().map(lock)) {
                let Piece { brood, ranks, prints, .. } = &*piece;
                (attempt.work, attempt.states) = (attempt.work + brood.work, attempt.states + brood.len() as u64);
                lease.resize((nodes.len() + brood.len()) as u64 * QUEUED_BYTES)?;
                prints.iter().for_each(|&print| seen.prefetch(print));
                for (step, state) in brood.states.chunks(words).enumerate() {
                    let (parent, rank, is_goal) =
                        (part[brood.origins[step] as usize], ranks[step], brood.goals.contains(&step));
                    let cost = nodes[parent as usize].cost.saturating_add(brood.costs[step]);
                    if cost >= brief.below || !is_goal && (rank == DEAD_END || !seen.add(prints[step], 0)) {
                        continue;
                    }
                    let place = u32::try_from(nodes.len()).or(Err(Reason::Memory))?;
                    let novelty_of = novelty.measure(&states[parent as usize * words..], state, rank);
                    nodes.push(Node { parent, is_expanded: false, cost, rank })?;
                    states.extend(state)?;
                    if is_goal {
                        let back = |&place: &u32| Some(nodes[place as usize].parent).filter(|&parent| parent != place);
                        let places = Vec::from_iter(std::iter::successors(Some(place), back));
                        let stops = places.iter().rev().map(|&place| &states[place as usize * words..][..words]);
                        attempt.path = Some(Path { cost, states: stride.through(stops, pool)? });
                        return Ok(());
                    }
                    queues[0].push(Reverse((0, rank, place)));
                    queues[1].push(Reverse((novelty_of, rank, place)));
                    attempt.work += NODE_WORK + novelty.scalars.len() as Work;
                }
            }
        }
        Ok(())
    }
}
