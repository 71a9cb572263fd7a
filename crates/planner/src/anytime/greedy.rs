//! Greedy best-first search with novelty. It forgets no state, so it finds a way where every beam runs into dead ends.
//!
//! Queues take turns (Röger and Helmert 2010), two for each guide. One goes by the guide alone. The other prefers a
//! state that has a value which few states of its rank have had (Lipovetzky and Geffner 2017, counted as by Rosa and
//! Lipovetzky 2024), and so gets off plateaus. One more queue prefers a state whose rank and depth few have had (the
//! types of Xie and others 2014), in case every guide misleads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List, Zeroed};
use fewest_search::parts::{ThreadPool, lock};

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::seen::Seen;
use super::stride::{Brood, Stride};
use super::terrain::{Before, DEAD_END, Guide};
use crate::heuristics::Work;
use crate::interned::fingerprint;
use crate::task::Bits;

/// A round expands one state for each so many that have been, and at most the second many, in so many pieces.
const ROUND: [usize; 2] = [64, 256];
const PIECES: usize = 8;

/// What a new state takes for each guide, and its place in a queue while that doubles.
const NODE_WORK: Work = 200;
const QUEUED_BYTES: u64 = 2 * size_of::<Entry>() as u64;

const MOST_COUNTS: usize = 1 << 20;

/// Novelty, rank, and the place of a node. The earliest of equals goes first, which keeps solutions short.
type Entry = Reverse<(u8, u64, u32)>;

pub(super) struct Greedy {
    /// Their places in the scene.
    guides: Vec<usize>,
    doubt: Work,
    /// Where the last attempt has left off, if that could be kept, and the scene's refinements then.
    kept: Option<(Tree, u32)>,
}

#[derive(Clone, Copy)]
struct Node {
    /// Its own place, for a start.
    parent: u32,
    is_expanded: bool,
    /// In steps.
    depth: u32,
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

/// One attempt.
struct Quest<'q> {
    stride: &'q Stride<'q>,
    guides: Vec<&'q dyn Guide>,
    scalars: Vec<Bits>,
    pool: &'q ThreadPool<'q>,
    tree: Tree,
}

/// All that a search has reached.
struct Tree {
    expanded: usize,
    nodes: List<Node>,
    states: List<u64>,
    /// For each node, its rank by each guide.
    ranks: List<u64>,
    queues: Vec<BinaryHeap<Entry>>,
    seen: Seen,
    /// How often each value of each scalar, and each depth, has been new to a state of each rank. Counts may share a
    /// slot.
    counts: Zeroed<u16>,
    lease: Lease,
}

impl Greedy {
    pub(super) fn new(guides: impl Iterator<Item = usize>, doubt: Work) -> Self {
        Self { guides: guides.collect(), doubt, kept: None }
    }
}

impl Tree {
    fn new(guides: usize, budget: &Budget) -> Result<Self, Reason> {
        let (nodes, states, ranks) = (List::new(budget), List::new(budget), List::new(budget));
        let (queues, seen, counts) =
            (vec![BinaryHeap::new(); 2 * guides + 1], Seen::new(1, budget)?, Zeroed::new(1, budget)?);
        Ok(Self { expanded: 0, nodes, states, ranks, queues, seen, counts, lease: budget.lease() })
    }
}

impl<'a> Method<'a> for Greedy {
    fn role(&self) -> Role {
        Role::Rough
    }

    fn doubt(&self) -> Work {
        self.doubt
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        for &guide in &self.guides {
            attempt.work += scene.refine(guide, brief)?;
        }
        let mut guides = Vec::from_iter(self.guides.iter().map(|&guide| &*scene.guides[guide] as &dyn Guide));
        guides.extend(guides.is_empty().then_some(&Flat as &dyn Guide));
        // Old ranks cannot be compared with those of a guide that has been refined.
        let kept = self.kept.take().filter(|kept| kept.1 == scene.refinements).map(|kept| Ok(kept.0));
        let tree = kept.unwrap_or_else(|| Tree::new(guides.len(), &brief.pool.budget))?;
        let scalars = scene.survey.fields.iter().flat_map(|(field, _)| field.scalars.iter().copied()).collect();
        let mut quest = Quest { stride: &scene.stride, guides, scalars, pool: brief.pool, tree };
        quest.begin(scene.starts, brief.work)?;
        quest.search(Brief { work: attempt.work.saturating_add(brief.work), ..brief }, attempt)?;
        let is_small = brief.pool.budget.used() < brief.pool.budget.free();
        self.kept =
            (attempt.path.is_none() && brief.room == u64::MAX && is_small).then_some((quest.tree, scene.refinements));
        Ok(())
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
        &self.tree.states[node as usize * self.stride.width..][..self.stride.width]
    }

    /// Makes room for the states of so much more work, and queues the starts unless it has nodes.
    fn begin(&mut self, starts: &[u64], work: Work) -> Result<(), Reason> {
        let (tree, budget) = (&mut self.tree, &self.pool.budget);
        let slots = (2 * tree.nodes.len() as Work + work / NODE_WORK).clamp(1 << 12, 1 << 28) as usize;
        tree.seen = Seen::new(slots, budget)?;
        if tree.counts.len() < slots.min(MOST_COUNTS) {
            tree.counts = Zeroed::new((8 * slots.min(MOST_COUNTS)).next_power_of_two().min(MOST_COUNTS), budget)?;
        }
        let (mut images, mut prints) = (List::new(budget), List::new(budget));
        for states in tree.states.chunks(1024 * self.stride.width) {
            self.pool.check().and_then(|()| self.stride.fingerprints(states, &mut images, &mut prints))?;
            prints.iter().for_each(|&print| _ = tree.seen.add(print, 0));
        }
        let starts = if tree.nodes.is_empty() { starts } else { &[] };
        for (place, start) in (0..).zip(starts.chunks(self.stride.width)) {
            let mut ranks = vec![0; self.guides.len()];
            self.guides.iter().zip(ranks.chunks_mut(1)).try_for_each(|(guide, rank)| guide.rank(start, None, rank))?;
            self.add(Node { parent: place, is_expanded: false, depth: 0, cost: 0 }, start, &ranks)?;
        }
        Ok(())
    }

    fn search(&mut self, brief: Brief, attempt: &mut Attempt) -> Result<(), Reason> {
        let pieces = Vec::from_iter((0..PIECES).map(|_| Mutex::new(Piece::new(self.guides.len(), &self.pool.budget))));
        let mut ranks = Vec::new();
        while attempt.work < brief.work {
            let round = self.next_round();
            if round.is_empty() {
                attempt.is_last = true;
                break;
            }
            self.tree.expanded += round.len();
            let parts = Vec::from_iter(round.chunks(round.len().div_ceil(PIECES)));
            self.pool.share_out(parts.len(), &|_, part| self.expand(parts[part], &mut lock(&pieces[part])))?;
            for (part, piece) in parts.into_iter().zip(pieces.iter().map(lock)) {
                let Piece { brood, prints, .. } = &*piece;
                (attempt.work, attempt.states) = (attempt.work + brood.work, attempt.states + brood.len() as u64);
                for (step, state) in brood.states.chunks(self.stride.width).enumerate() {
                    let parent = part[brood.origins[step] as usize];
                    let cost = self.tree.nodes[parent as usize].cost.saturating_add(brood.costs[step]);
                    if cost < brief.below && brood.goals.contains(&step) {
                        attempt.path = Some(Path { cost, states: self.path(parent, state)? });
                        return Ok(());
                    } else if cost < brief.below && self.tree.seen.add(prints[step], 0) {
                        ranks.clear();
                        ranks.extend(piece.ranks.iter().map(|own| own[step]));
                        attempt.dead_ends += u64::from(ranks.contains(&DEAD_END));
                        let depth = self.tree.nodes[parent as usize].depth + 1;
                        self.add(Node { parent, is_expanded: false, depth, cost }, state, &ranks)?;
                        attempt.work += NODE_WORK * ranks.len() as Work + self.scalars.len() as Work;
                    }
                }
            }
        }
        Ok(())
    }

    /// The nodes that are next to be expanded. Every queue has every node, so one that is empty says that none is left.
    fn next_round(&mut self) -> Vec<u32> {
        let (mut round, queues, expanded) = (Vec::new(), self.tree.queues.len(), self.tree.expanded);
        while round.len() <= (expanded / ROUND[0]).min(ROUND[1])
            && let Some(Reverse((.., place))) = self.tree.queues[(expanded + round.len()) % queues].pop()
        {
            round.extend((!std::mem::replace(&mut self.tree.nodes[place as usize].is_expanded, true)).then_some(place));
        }
        round
    }

    fn expand(&self, nodes: &[u32], Piece { brood, images, prints, ranks }: &mut Piece) -> Result<(), Reason> {
        let parents = Vec::from_iter(nodes.iter().flat_map(|&node| self.state(node)).copied());
        self.stride.expand(&parents, brood, self.pool)?;
        brood.work += self.stride.fingerprints(&brood.states, images, prints)?;
        prints.iter().for_each(|&print| self.tree.seen.prefetch(print));
        let is_wanted = Vec::from_iter(prints.iter().map(|&print| self.tree.seen.is_new(print, 0)));
        let kept = brood.retain(self.stride.width, &is_wanted);
        kept.iter().enumerate().for_each(|(place, &step)| prints[place] = prints[step]);
        for (place, (guide, ranks)) in self.guides.iter().zip(ranks).enumerate() {
            let known =
                Vec::from_iter(nodes.iter().map(|&node| self.tree.ranks[node as usize * self.guides.len() + place]));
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
        let place = u32::try_from(self.tree.nodes.len()).or(Err(Reason::Memory))?;
        let is_dead = ranks.contains(&DEAD_END);
        if is_dead && node.parent != place {
            return Ok(());
        }
        self.tree.nodes.push(Node { is_expanded: is_dead, ..node })?;
        self.tree.states.extend(state).and_then(|()| self.tree.ranks.extend(ranks))?;
        if place.is_multiple_of(1024) {
            self.tree.lease.resize((u64::from(place) + 1024) * self.tree.queues.len() as u64 * QUEUED_BYTES)?;
        }
        let before = &self.tree.states[node.parent as usize * state.len()..];
        let changed = self.scalars.iter().enumerate().filter(|(_, bits)| bits.read(before) != bits.read(state));
        let mut rarest = [u16::MAX; 8];
        for (scalar, bits) in changed {
            for (guide, (&rank, rarest)) in ranks.iter().zip(&mut rarest).enumerate() {
                let slot = fingerprint(&[(8 * scalar + guide) as u64, bits.read(state)], rank) as usize;
                let mask = self.tree.counts.len() - 1;
                let count = &mut self.tree.counts[slot & mask];
                (*rarest, *count) = (*count.min(rarest), count.saturating_add(1));
            }
        }
        for ((&rank, rarest), queues) in ranks.iter().zip(rarest).zip(self.tree.queues.chunks_mut(2)) {
            queues[0].push(Reverse((0, rank, place)));
            queues[1].push(Reverse(((u16::BITS - rarest.leading_zeros()) as u8, rank, place)));
        }
        let kind = [ranks[0], node.depth.into()];
        let slot = fingerprint(&kind, 0) as usize & (self.tree.counts.len() - 1);
        self.tree.counts[slot] = self.tree.counts[slot].saturating_add(1);
        self.tree.queues[2 * ranks.len()].push(Reverse((0, self.tree.counts[slot].into(), place)));
        Ok(())
    }

    /// The states from a start through a node to a goal.
    fn path(&self, last: u32, goal: &[u64]) -> Result<List<u64>, Reason> {
        let back = |&node: &u32| Some(self.tree.nodes[node as usize].parent).filter(|&parent| parent != node);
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
