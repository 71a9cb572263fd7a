//! Solves a group puzzle through a chain of subgroups (Thistlethwaite; Kociemba).
//!
//! Each phase hands the next its shortest ways in, as many as the work allows, counted from the start. So with two
//! phases, ever longer first ones are tried, in case the second is then short.

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{ThreadPool, lock};

use super::phase::{Ids, Phase};
use super::puzzle::GroupPuzzle;
use super::subgroups::{Subgroup, chain};
use crate::anytime::method::{Attempt, Brief, Method, Role, Scene};
use crate::heuristics::Work;

/// A phase may have so many bits of cosets at first, and so many fewer whenever much work has been in vain.
const BITS: [f64; 2] = [36.0, 6.0];
const MUCH: Work = 1_500_000_000;

/// No chain is sought in a larger group.
const MOST_BITS: f64 = 400.0;

/// PDBs have an entry for each so much work of an attempt, within these bounds, and are made again at this many times
/// the size.
const ENTRY_WORK: Work = 12;
const ENTRIES: [usize; 2] = [1 << 21, 1 << 25];
const GROWTH: usize = 8;

const NODE_WORK: Work = 25;

/// A phase hands on a way for each so much of its work.
const WAY_WORK: Work = 8_000;

/// Threads share out so many subtrees at a time, and add up their nodes after the second many.
const SUBTREES: usize = 512;
const UNCOUNTED: u64 = 1 << 12;

pub(in crate::anytime) struct Phases<'t> {
    puzzle: Arc<GroupPuzzle<'t>>,
    most_bits: f64,
    chain: Vec<Subgroup>,
    /// With the entries that their PDBs were allowed.
    phases: (usize, Vec<Phase>),
    has_solved: bool,
}

/// Some moves from the start, and the state after them.
struct Way {
    word: Vec<u16>,
    state: Vec<u8>,
}

impl<'t> Phases<'t> {
    pub(in crate::anytime) fn new(puzzle: Arc<GroupPuzzle<'t>>) -> Self {
        Self { puzzle, most_bits: BITS[0], chain: Vec::new(), phases: (0, Vec::new()), has_solved: false }
    }

    /// Finds the chain and fills the PDBs that this much work deserves, and says whether there are any.
    fn prepare(&mut self, brief: Brief, attempt: &mut Attempt) -> Result<bool, Reason> {
        if self.chain.is_empty() {
            let most = brief.work.saturating_mul(2);
            let chain = chain(&self.puzzle, self.most_bits, (most, brief.seed), &mut attempt.work, brief.pool)?;
            attempt.is_last = chain.is_none() && attempt.work <= most;
            self.chain = chain.unwrap_or_default();
        }
        let affordable = (brief.work / ENTRY_WORK).min(brief.pool.budget.free() / 16 / self.chain.len().max(1) as u64);
        let entries = affordable.min(ENTRIES[1] as u64) as usize;
        if entries >= ENTRIES[0].max(GROWTH * self.phases.0).min(ENTRIES[1]) && entries > self.phases.0 {
            let phase =
                |pair: &[_]| Phase::new(&self.puzzle, [&pair[0], &pair[1]], entries, &mut attempt.work, brief.pool);
            self.phases = (entries, self.chain.windows(2).map(phase).collect::<Result<_, _>>()?);
        }
        Ok(!self.phases.1.is_empty())
    }
}

impl<'t> Method<'t> for Phases<'t> {
    fn role(&self) -> Role {
        Role::Special
    }

    fn attempt(&mut self, _: &mut Scene<'t>, brief: Brief, attempt: &mut Attempt<'t>) -> Result<(), Reason> {
        attempt.is_last = self.puzzle.bits > MOST_BITS;
        if attempt.is_last || !self.prepare(brief, attempt)? {
            return Ok(());
        }
        let (phases, mut lease) = (&self.phases.1, brief.pool.budget.lease());
        let (mut ways, share) =
            (vec![Way { word: Vec::new(), state: self.puzzle.start.clone() }], brief.work / phases.len() as Work);
        let wanted = (share / WAY_WORK).clamp(1, 1 << 24) as usize;
        lease.resize(wanted as u64 * 8 * (self.puzzle.points() as u64 + 200))?;
        for (place, phase) in phases.iter().enumerate() {
            let wanted = if place + 1 < phases.len() { wanted } else { 1 };
            let search = Search { puzzle: &self.puzzle, phase, wanted, nodes: 0.into(), pool: brief.pool };
            ways = search.extend(&ways, share / NODE_WORK)?;
            let nodes = search.nodes.into_inner().min(2 * share / NODE_WORK);
            (attempt.work, attempt.states) = (attempt.work + nodes * NODE_WORK, attempt.states + nodes);
        }
        attempt.path = ways.first().map(|way| self.puzzle.path(&way.word, brief.pool)).transpose()?;
        self.has_solved |= attempt.path.is_some();
        // One phase is an exact search.
        attempt.is_last = self.has_solved && phases.len() == 1;
        if !self.has_solved && brief.work >= MUCH {
            (self.most_bits, self.chain, self.phases) = (self.most_bits - BITS[1], Vec::new(), (0, Vec::new()));
        }
        Ok(())
    }
}

/// One phase of one attempt.
struct Search<'s> {
    puzzle: &'s GroupPuzzle<'s>,
    phase: &'s Phase,
    wanted: usize,
    nodes: AtomicU64,
    pool: &'s ThreadPool<'s>,
}

impl Search<'_> {
    /// The shortest ways through the phase that begin with any of these, by iterative deepening on their whole length.
    /// It ends after `most` nodes if it has one, and else after twice as many.
    fn extend(&self, ways: &[Way], most: u64) -> Result<Vec<Way>, Reason> {
        let mut roots = List::new(&self.pool.budget);
        for (round, way) in ways.iter().enumerate() {
            self.pool.check_at(round)?;
            if let Some(ids) = self.phase.ids(&way.state) {
                roots.push((way, ids, way.word.len() + self.phase.estimate(&ids) as usize))?;
            }
        }
        let mut found = Vec::new();
        for length in roots.iter().map(|root| root.2).min().into_iter().flat_map(|least| least..) {
            let own = roots.iter().filter(|root| root.2 <= length);
            let there = own.clone().filter(|root| root.0.word.len() == length);
            found.extend(there.filter_map(|root| self.arrival(root.0, &[])).take(self.wanted));
            let firsts = 0..self.phase.moves.len() as u16;
            let mut subtrees =
                own.filter(|root| root.0.word.len() < length).flat_map(|root| firsts.clone().map(move |by| (root, by)));
            loop {
                let most = if found.is_empty() { 2 * most } else { most };
                if found.len() >= self.wanted || self.nodes.fetch_add(1, Relaxed) > most {
                    found.truncate(self.wanted);
                    return Ok(found);
                }
                let some = Vec::from_iter(subtrees.by_ref().take(SUBTREES));
                let (own, room) =
                    (Vec::from_iter(some.iter().map(|_| Mutex::new(Vec::new()))), self.wanted - found.len());
                self.pool.share_out(some.len(), &|_, place| {
                    let ((way, ids, _), by) = some[place];
                    let room = room.div_ceil(some.len().div_ceil(2));
                    *lock(&own[place]) =
                        self.subtree((way, ids, by), (length - way.word.len() - 1) as u32, room, 2 * most);
                    self.pool.check_at(place)
                })?;
                self.pool.check()?;
                // Which subtrees were cut short depends on the threads, but not whether any was.
                if self.nodes.load(Relaxed) > 2 * most {
                    self.nodes.store(2 * most, Relaxed);
                    return Ok(found);
                }
                found.extend(own.iter().flat_map(|own| std::mem::take(&mut *lock(own))));
                if some.len() < SUBTREES {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Up to `room` ways that go on by one move and then `left` more.
    fn subtree(&self, (way, ids, by): (&Way, &Ids, u16), left: u32, room: usize, most: u64) -> Vec<Way> {
        let (mut found, uncounted) = (Vec::new(), std::cell::Cell::new(0));
        let count = |nodes: u64| {
            uncounted.set(uncounted.get() + nodes);
            uncounted.get() < UNCOUNTED
                || self.nodes.fetch_add(uncounted.take(), Relaxed) <= most && self.pool.check().is_ok()
        };
        self.phase.search((ids, by), left, &mut Vec::new(), &mut || count(1), &mut |word| {
            found.extend(self.arrival(way, word));
            count((word.len() + 20) as u64 * self.puzzle.product_work() / NODE_WORK) && found.len() < room
        });
        self.nodes.fetch_add(uncounted.get(), Relaxed);
        found
    }

    /// A way with some more moves, if it then ends in the lower subgroup.
    fn arrival(&self, way: &Way, word: &[u16]) -> Option<Way> {
        let state = self.puzzle.after(&way.state, word);
        self.phase.lower.contains(&state).then(|| Way { word: [&way.word, word].concat(), state })
    }
}
