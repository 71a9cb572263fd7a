//! Greedy best-first search with novelty. It forgets no state, so it finds a way where every beam runs into dead ends.
//!
//! Queues take turns (Röger and Helmert 2010), two for each guide. One goes by the guide alone. The other prefers a state
//! that has a value which few states of its rank have had (Lipovetzky and Geffner 2017, counted as by Rosa and
//! Lipovetzky 2024), and so gets off plateaus.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List, Zeroed};
use fewest_search::parts::{ThreadPool, lock};

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::seen::{Seen, fingerprint};
use super::stride::{Brood, Stride};
use super::terrain::{Before, DEAD_END, Guide};
use crate::heuristics::Work;
use crate::task::Bits;

/// A round expands one state for each so many that have been, and at most the second many, in so many pieces.
const ROUND: [usize; 2] = [64, 256];
const PIECES: usize = 8;

/// What a new state takes for each guide, and its places in the queues while those double.
const NODE_WORK: Work = 100;
const QUEUED_BYTES: u64 = 2 * 2 * size_of::<Entry>() as u64;

/// Novelty, rank, and the place of a node. The earliest of equals goes first, which keeps solutions short.
type Entry = Reverse<(u8, u64, u32)>;

pub(super) struct Greedy {
    /// Their places in the scene.
    pub(super) guides: Vec<usize>,
    pub(super) doubt: Work,
}

#[derive(Clone, Copy)]
struct Node {
    /// Its own place, for a start.
    parent: u32,
    is_expanded: bool,
    cost: u64,
}

/// The steps from some nodes to states that no earlier round has had.
struct Piece {
    brood: Brood,
    images: List<u64>,
    prints: List<u64>,
    /// For each guide.
    ranks: Vec<List<u64>>,
}

/// One search.
struct Quest<'q> {
    stride: &'q Stride<'q>,
    guides: Vec<&'q dyn Guide>,
    pool: &'q ThreadPool<'q>,
    nodes: List<Node>,
    states: List<u64>,
    /// For each node, its rank by each guide.
    ranks: List<u64>,
    queues: Vec<BinaryHeap<Entry>>,
    seen: Seen,
    scalars: Vec<Bits>,
    /// How often each value of each scalar has been new to a state of each rank. Counts may share a slot.
    counts: Zeroed<u16>,
    lease: Lease,
}

impl<'a> Method<'a> for Greedy {
    fn role(&self) -> Role {
        Role::Rough
    }

    fn doubt(&self) -> Work {
        self.doubt
    }

    fn name(&self) -> String {
        format!("greedy g{:?}", self.guides)
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let (pool, budget) = (brief.pool, &brief.pool.budget);
        for &guide in &self.guides {
            attempt.work += scene.guides[guide].refine(brief.work / 2, pool)?;
        }
        let mut guides = Vec::from_iter(self.guides.iter().map(|&guide| &*scene.guides[guide] as &dyn Guide));
        guides.extend(guides.is_empty().then_some(&Flat as &dyn Guide));
        let slots = usize::try_from(brief.work / NODE_WORK).unwrap_or(usize::MAX).clamp(1 << 12, 1 << 28);
        let mut quest = Quest {
            stride: &scene.stride,
            pool,
            nodes: List::new(budget),
            states: List::new(budget),
            ranks: List::new(budget),
            queues: vec![BinaryHeap::new(); 2 * guides.len()],
            guides,
            seen: Seen::new(slots, budget)?,
            scalars: scene.survey.fields.iter().flat_map(|(field, _)| field.scalars.iter().copied()).collect(),
            counts: Zeroed::new(slots.next_power_of_two().min(1 << 20), budget)?,
            lease: budget.lease(),
        };
        quest.begin(scene.starts)?;
        quest.search(Brief { work: attempt.work.saturating_add(brief.work), ..brief }, attempt)
    }
}

/// Stands in where there is no guide, and leaves all to novelty.
struct Flat;

impl Guide for Flat {
    fn rank(&self, _: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        ranks.fill(0);
        Ok(())
    }

    fn work(&self) -> Work {
        0
    }
}

impl Quest<'_> {
    fn state(&self, node: u32) -> &[u64] {
        &self.states[node as usize * self.stride.width..][..self.stride.width]
    }

    fn begin(&mut self, starts: &[u64]) -> Result<(), Reason> {
        for (place, start) in (0..).zip(starts.chunks(self.stride.width)) {
            let mut ranks = vec![0; self.guides.len()];
            self.guides.iter().zip(ranks.chunks_mut(1)).try_for_each(|(guide, rank)| guide.rank(start, None, rank))?;
            self.add(Node { parent: place, is_expanded: false, cost: 0 }, start, &ranks)?;
        }
        Ok(())
    }

    fn search(&mut self, brief: Brief, attempt: &mut Attempt) -> Result<(), Reason> {
        let pieces = Vec::from_iter((0..PIECES).map(|_| Mutex::new(Piece::new(self.guides.len(), &self.pool.budget))));
        let (mut expanded, mut ranks) = (0, Vec::new());
        while attempt.work < brief.work {
            let round = self.next_round(expanded);
            if round.is_empty() {
                attempt.is_last = true;
                break;
            }
            expanded += round.len();
            let parts = Vec::from_iter(round.chunks(round.len().div_ceil(PIECES)));
            self.pool.share_out(parts.len(), &|_, part| self.expand(parts[part], &mut lock(&pieces[part])))?;
            for (part, piece) in parts.into_iter().zip(pieces.iter().map(lock)) {
                let Piece { brood, prints, .. } = &*piece;
                (attempt.work, attempt.states) = (attempt.work + brood.work, attempt.states + brood.len() as u64);
                for (step, state) in brood.states.chunks(self.stride.width).enumerate() {
                    let parent = part[brood.origins[step] as usize];
                    let cost = self.nodes[parent as usize].cost.saturating_add(brood.costs[step]);
                    if cost < brief.below && brood.goals.contains(&step) {
                        attempt.path = Some(Path { cost, states: self.path(parent, state)? });
                        return Ok(());
                    } else if cost < brief.below && self.seen.add(prints[step], 0) {
                        ranks.clear();
                        ranks.extend(piece.ranks.iter().map(|own| own[step]));
                        self.add(Node { parent, is_expanded: false, cost }, state, &ranks)?;
                        attempt.work += NODE_WORK * ranks.len() as Work + self.scalars.len() as Work;
                    }
                }
            }
        }
        Ok(())
    }

    /// The nodes that are next to be expanded. Every queue has every node, so one that is empty says that none is left.
    fn next_round(&mut self, expanded: usize) -> Vec<u32> {
        let (mut round, queues) = (Vec::new(), self.queues.len());
        while round.len() <= (expanded / ROUND[0]).min(ROUND[1])
            && let Some(Reverse((.., place))) = self.queues[(expanded + round.len()) % queues].pop()
        {
            round.extend((!std::mem::replace(&mut self.nodes[place as usize].is_expanded, true)).then_some(place));
        }
        round
    }

    fn expand(&self, nodes: &[u32], Piece { brood, images, prints, ranks }: &mut Piece) -> Result<(), Reason> {
        let parents = Vec::from_iter(nodes.iter().flat_map(|&node| self.state(node)).copied());
        self.stride.expand(&parents, brood, self.pool)?;
        brood.work += self.stride.fingerprints(&brood.states, images, prints)?;
        prints.iter().for_each(|&print| self.seen.prefetch(print));
        let is_wanted = Vec::from_iter(prints.iter().map(|&print| self.seen.is_new(print, 0)));
        let kept = brood.retain(self.stride.width, &is_wanted);
        kept.iter().enumerate().for_each(|(place, &step)| prints[place] = prints[step]);
        for (place, (guide, ranks)) in self.guides.iter().zip(ranks).enumerate() {
            let known = Vec::from_iter(nodes.iter().map(|&node| self.ranks[node as usize * self.guides.len() + place]));
            ranks.truncate(0);
            ranks.extend_from(std::iter::repeat_n(0, brood.len()))?;
            guide.rank(
                &brood.states,
                Some(Before { states: &parents, ranks: &known, origins: &brood.origins }),
                ranks,
            )?;
            brood.work += brood.len() as Work * guide.work();
        }
        Ok(())
    }

    /// Queues a state, unless it is a dead end.
    fn add(&mut self, node: Node, state: &[u64], ranks: &[u64]) -> Result<(), Reason> {
        let place = u32::try_from(self.nodes.len()).or(Err(Reason::Memory))?;
        let is_dead = ranks.contains(&DEAD_END);
        if is_dead && node.parent != place {
            return Ok(());
        }
        self.nodes.push(Node { is_expanded: is_dead, ..node })?;
        self.states.extend(state).and_then(|()| self.ranks.extend(ranks))?;
        if place.is_multiple_of(1024) {
            self.lease.resize((u64::from(place) + 1024) * ranks.len() as u64 * QUEUED_BYTES)?;
        }
        let before = &self.states[node.parent as usize * state.len()..];
        let changed = self.scalars.iter().enumerate().filter(|(_, bits)| bits.read(before) != bits.read(state));
        let mut rarest = [u16::MAX; 8];
        for (scalar, bits) in changed {
            for (guide, (&rank, rarest)) in ranks.iter().zip(&mut rarest).enumerate() {
                let slot = fingerprint(&[(8 * scalar + guide) as u64, bits.read(state)], rank) as usize;
                let mask = self.counts.len() - 1;
                let count = &mut self.counts[slot & mask];
                (*rarest, *count) = (*count.min(rarest), count.saturating_add(1));
            }
        }
        for ((&rank, rarest), queues) in ranks.iter().zip(rarest).zip(self.queues.chunks_mut(2)) {
            queues[0].push(Reverse((0, rank, place)));
            queues[1].push(Reverse(((u16::BITS - rarest.leading_zeros()) as u8, rank, place)));
        }
        Ok(())
    }

    /// The states from a start through a node to a goal.
    fn path(&self, last: u32, goal: &[u64]) -> Result<List<u64>, Reason> {
        let back = |&node: &u32| Some(self.nodes[node as usize].parent).filter(|&parent| parent != node);
        let nodes = Vec::from_iter(std::iter::successors(Some(last), back));
        self.stride.through(nodes.iter().rev().map(|&node| self.state(node)).chain([goal]), self.pool)
    }
}

impl Piece {
    fn new(guides: usize, budget: &Budget) -> Self {
        let ranks = (0..guides).map(|_| List::new(budget)).collect();
        Self { brood: Brood::new(budget), images: List::new(budget), prints: List::new(budget), ranks }
    }
}
