//! Beam search: breadth-first, but only the best states of each layer are kept. Each attempt is as wide as its work
//! allows.
//!
//! Threads expand and rank pieces of a layer. Some pieces go first, and show how good a state must be to stand a
//! chance, so that the others keep few more than are wanted. One thread then takes the best, in order.

use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::{PerThread, lock};

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::seen::Seen;
use super::stride::{Brood, Stride};
use super::terrain::{Before, DEAD_END, Guide};
use super::trail::{Link, Trail};
use crate::heuristics::Work;
use crate::interned::fingerprint;

/// A piece is about this much work.
const PIECE_WORK: Work = 40_000;

/// About so many pieces go first.
const SAMPLED: usize = 24;

/// What a successor takes besides making and ranking it, and what one that is kept takes more.
const CANDIDATE_WORK: [Work; 2] = [10, 40];

/// The slots for states that have been seen, for each of the width and at least.
const SEEN: [usize; 2] = [16, 1 << 14];

/// A search has stalled after so many layers of moves, or of macros, without a better rank, or as many as it took to
/// get that.
const STALLED: [u64; 2] = [150, 50];

/// An attempt is given up at this many times its work, and is at most this many times as wide as the last.
const OVERDRAFT: Work = 3;
const MOST_GROWTH: usize = 8;

/// The low bits of a key, which break ties at random.
const TIES: u64 = (1 << 24) - 1;

/// How a beam orders the states of a layer.
#[derive(Clone, Copy)]
pub(super) struct Taste {
    /// How many times its worth in cost a rank counts, where steps differ in cost.
    pub(super) greed: f64,
    /// What it is worth, in steps, that a state has come from one with twice the moves.
    pub(super) mobility: f64,
}

pub(super) struct Beam {
    guide: usize,
    taste: Taste,
    doubt: Work,
    /// The width and the work of the last attempt.
    last: (usize, Work),
}

impl Beam {
    pub(super) fn new(guide: usize, taste: Taste, doubt: Work) -> Self {
        Self { guide, taste, doubt, last: (1, Work::MAX) }
    }
}

impl<'a> Method<'a> for Beam {
    fn role(&self) -> Role {
        Role::Fine
    }

    fn doubt(&self) -> Work {
        self.doubt
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let refining = scene.refine(self.guide, brief)?;
        let guide = &*scene.guides[self.guide];
        let (worth, weighing) = scene.worth(guide, brief.pool)?;
        let width = (self.last.0 as f64 * brief.work as f64 / self.last.1 as f64) as usize;
        let width = width.clamp(self.last.0, self.last.0.saturating_mul(MOST_GROWTH));
        let quest = Quest { stride: &scene.stride, guide, worth, taste: self.taste, width, brief };
        let searched = quest.search(scene.starts, scene.survey.branching, attempt);
        // A search that was given up does not show what its width takes.
        self.last = (width, if attempt.work / OVERDRAFT > brief.work { Work::MAX } else { attempt.work.max(1) });
        attempt.work += refining + weighing;
        searched
    }
}

/// The states of a layer.
struct Layer {
    states: List<u64>,
    costs: List<u64>,
    ranks: List<u64>,
}

impl Layer {
    fn new(budget: &Budget) -> Self {
        Self { states: List::new(budget), costs: List::new(budget), ranks: List::new(budget) }
    }

    fn len(&self) -> usize {
        self.costs.len()
    }

    #[inline]
    fn push(&mut self, state: &[u64], cost: u64, rank: u64) -> Result<(), Reason> {
        self.states.extend_from(state.iter().copied())?;
        self.costs.push(cost)?;
        self.ranks.push(rank)
    }

    fn clear(&mut self) {
        [&mut self.states, &mut self.costs, &mut self.ranks].into_iter().for_each(|list| list.truncate(0));
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    /// The less, the better.
    key: u64,
    print: u64,
    cost: u64,
    rank: u64,
    link: Link,
}

/// What has come of a piece of a layer.
struct Piece {
    candidates: List<Candidate>,
    /// The state of each.
    states: List<u64>,
    /// The cheapest step into a goal, with the cost after it.
    goal: Option<(u64, Link)>,
    has_cut: bool,
    work: Work,
    made: u64,
    dead_ends: u64,
}

/// One thread's buffers.
struct Worker {
    brood: Brood,
    ranks: List<u64>,
    images: List<u64>,
    prints: List<u64>,
    /// For each state of the piece, how much its number of moves is worth.
    bonuses: Vec<f64>,
}

/// One search.
struct Quest<'q> {
    stride: &'q Stride<'q>,
    guide: &'q dyn Guide,
    worth: f64,
    taste: Taste,
    width: usize,
    brief: Brief<'q>,
}

/// What the pieces of a layer read.
#[derive(Clone, Copy)]
struct Round<'r> {
    layer: &'r Layer,
    seen: &'r Seen,
    /// Ranks count from this, since they may be large and close.
    base: u64,
    below: u64,
    /// No greater key is kept.
    cutoff: u64,
}

/// Orders as its number does, and leaves the bits of the ties free.
#[inline]
fn key_of(priority: f64) -> u64 {
    let bits = priority.to_bits();
    (bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) & !TIES
}

impl Quest<'_> {
    fn search(&self, starts: &[u64], branching: usize, attempt: &mut Attempt) -> Result<(), Reason> {
        let (Brief { pool, mut below, .. }, words) = (self.brief, self.stride.width);
        let budget = &pool.budget;
        let mut seen = Seen::new(self.width.saturating_mul(SEEN[0]).max(SEEN[1]), budget)?;
        let (mut layer, mut next, mut trail) = (Layer::new(budget), Layer::new(budget), Trail::new(budget));
        self.begin(starts, &mut layer, &mut trail)?;
        let (workers, mut pieces, mut keys) = (PerThread::default(), Vec::new(), List::new(budget));
        let (mut state_work, mut wanted) = (branching as Work * (50 + self.guide.work()), self.width);
        let (mut lowest, mut lowest_at, mut has_cut) = (DEAD_END, 0, false);
        for depth in 0.. {
            let Some(&base) = layer.ranks.iter().min() else { break };
            (lowest, lowest_at) = if base < lowest { (base, depth) } else { (lowest, lowest_at) };
            if depth > lowest_at + lowest_at.max(STALLED[usize::from(self.stride.has_macros())])
                || attempt.work / OVERDRAFT > self.brief.work
            {
                return Ok(());
            }
            let size = (PIECE_WORK / state_work).max(1) as usize;
            let count = layer.len().div_ceil(size);
            pieces.resize_with(count.max(pieces.len()), || Mutex::new(Piece::new(budget)));
            let (pieces, every) = (&mut pieces[..count], (count / SAMPLED).max(1));
            let mut round = Round { layer: &layer, seen: &seen, base, below, cutoff: u64::MAX };
            for is_sample in [true, false] {
                let own = Vec::from_iter((0..count).filter(|piece| (piece % every == 0) == is_sample));
                pool.share_out(own.len(), &|thread, place| {
                    let (first, piece) = (own[place] * size, &mut *lock(&pieces[own[place]]));
                    let parents = first..layer.len().min(first + size);
                    workers.with(pool, thread, || Worker::new(budget), |it| self.expand(round, parents, it, piece))
                })?;
                // The sample errs, so it lets a third too many through.
                let (step, share) =
                    if is_sample { (every, (wanted + wanted / 3).div_ceil(every)) } else { (1, wanted) };
                if !is_sample || every > 1 {
                    round.cutoff = cutoff(pieces.iter().step_by(step), share, &mut keys)?;
                }
            }
            let (cutoff, before, mut tried) = (round.cutoff, attempt.work, 0);
            next.clear();
            trail.begin_layer(layer.len())?;
            for piece in pieces.iter().map(lock) {
                (attempt.work, attempt.states) = (attempt.work + piece.work, attempt.states + piece.made);
                attempt.dead_ends += piece.dead_ends;
                if let Some((cost, link)) = piece.goal.filter(|goal| goal.0 < below) {
                    let (states, work) = trail.path(link, starts, self.stride, pool)?;
                    (below, attempt.path, attempt.work) = (cost, Some(Path { cost, states }), attempt.work + work);
                }
                has_cut |= piece.has_cut || cutoff < u64::MAX;
                piece.candidates.iter().filter(|it| it.key <= cutoff).for_each(|it| seen.prefetch(it.print));
                for (candidate, state) in piece.candidates.iter().zip(piece.states.chunks_exact(words)) {
                    tried += usize::from(candidate.key <= cutoff);
                    if candidate.key <= cutoff && candidate.cost < below && seen.add(candidate.print, candidate.cost) {
                        next.push(state, candidate.cost, candidate.rank)?;
                        trail.push(candidate.link)?;
                    }
                }
            }
            state_work = ((attempt.work - before) / layer.len() as Work).max(1);
            attempt.work += CANDIDATE_WORK[1] * (tried as Work + 20);
            // Duplicates within a layer show only now, so the next takes as many more.
            wanted = (self.width as f64 * ((1 + tried) as f64 / (1 + next.len()) as f64).min(8.0)) as usize;
            std::mem::swap(&mut layer, &mut next);
        }
        attempt.is_last = !has_cut;
        Ok(())
    }

    fn begin(&self, starts: &[u64], layer: &mut Layer, trail: &mut Trail) -> Result<(), Reason> {
        let words = self.stride.width;
        let mut ranks = List::filled(&self.brief.pool.budget, 0, starts.len() / words, || Ok(()))?;
        self.guide.rank(starts, None, &mut ranks)?;
        for (place, (start, &rank)) in starts.chunks(words).zip(&*ranks).enumerate().filter(|it| *it.1.1 != DEAD_END) {
            layer.push(start, 0, rank)?;
            trail.push(Link::start(place))?;
        }
        Ok(())
    }

    /// Lists those successors of some states of a layer that stand a chance.
    fn expand(
        &self,
        Round { layer, seen, base, below, cutoff }: Round,
        parents: std::ops::Range<usize>,
        Worker { brood, ranks, images, prints, bonuses }: &mut Worker,
        piece: &mut Piece,
    ) -> Result<(), Reason> {
        let (words, first, Brief { pool, seed, .. }) = (self.stride.width, parents.start, self.brief);
        let states = &layer.states[first * words..parents.end * words];
        self.stride.expand(states, brood, pool)?;
        ranks.truncate(0);
        ranks.extend_from(std::iter::repeat_n(0, brood.len()))?;
        let before = Before { states, ranks: &layer.ranks[parents.clone()], origins: &brood.origins };
        self.guide.rank(&brood.states, Some(before), ranks)?;
        bonuses.clear();
        bonuses.resize(parents.len(), 0.0);
        if self.taste.mobility > 0.0 {
            brood.origins.iter().for_each(|&origin| bonuses[origin as usize] += 1.0);
            bonuses.iter_mut().for_each(|moves| *moves = self.taste.mobility * moves.sqrt());
        }

        let after = |step: usize| {
            let (parent, state) = (first + brood.origins[step] as usize, &brood.states[step * words..][..words]);
            (parent, state, layer.costs[parent].saturating_add(brood.costs[step]))
        };
        let goals = brood.goals.iter().map(|&step| after(step));
        piece.goal = goals.map(|(parent, state, cost)| (cost, Link::new(parent, state))).min_by_key(|goal| goal.0);
        piece.candidates.truncate(0);
        piece.states.truncate(0);
        piece.has_cut = false;
        let (worth, least) = (self.worth * self.taste.greed, layer.costs[0]);
        for (step, &rank) in ranks.iter().enumerate() {
            let (parent, state, cost) = after(step);
            let ahead = cost.wrapping_sub(least) as i64 as f64 + worth * (rank as f64 - base as f64);
            let key = key_of(ahead - bonuses[parent - first]);
            if rank == DEAD_END || cost >= below || key > cutoff {
                piece.has_cut |= rank != DEAD_END && cost < below;
                continue;
            }
            let key = key | fingerprint(state, seed) & TIES;
            piece.has_cut |= key > cutoff;
            if key <= cutoff {
                piece.candidates.push(Candidate { key, print: 0, cost, rank, link: Link::new(parent, state) })?;
                piece.states.extend_from(state.iter().copied())?;
            }
        }
        piece.work = self.stride.fingerprints(&piece.states, images, prints)?;
        piece.work += brood.work + brood.len() as Work * (CANDIDATE_WORK[0] + self.guide.work());
        piece.made = brood.len() as u64;
        piece.dead_ends = ranks.iter().filter(|&&rank| rank == DEAD_END).count() as u64;
        piece.keep_new(prints, seen, words);
        Ok(())
    }
}

/// The greatest of the `wanted` least keys of some pieces, or no limit if they have no more than that.
fn cutoff<'p>(
    pieces: impl Iterator<Item = &'p Mutex<Piece>>,
    wanted: usize,
    keys: &mut List<u64>,
) -> Result<u64, Reason> {
    keys.truncate(0);
    for piece in pieces {
        keys.extend_from(lock(piece).candidates.iter().map(|candidate| candidate.key))?;
    }
    Ok(if keys.len() > wanted { *keys.select_nth_unstable(wanted - 1).1 } else { u64::MAX })
}

impl Piece {
    fn new(budget: &Budget) -> Self {
        Self {
            candidates: List::new(budget),
            states: List::new(budget),
            goal: None,
            has_cut: false,
            work: 0,
            made: 0,
            dead_ends: 0,
        }
    }

    /// Drops the candidates that an earlier layer has had.
    fn keep_new(&mut self, prints: &[u64], seen: &Seen, words: usize) {
        prints.iter().for_each(|&print| seen.prefetch(print));
        let mut kept = 0;
        for (place, &print) in prints.iter().enumerate() {
            if seen.is_new(print, self.candidates[place].cost) {
                self.candidates[kept] = Candidate { print, ..self.candidates[place] };
                (0..words).for_each(|word| self.states[kept * words + word] = self.states[place * words + word]);
                kept += 1;
            }
        }
        self.candidates.truncate(kept);
        self.states.truncate(kept * words);
    }
}

impl Worker {
    fn new(budget: &Budget) -> Self {
        let [ranks, images, prints] = [(); 3].map(|()| List::new(budget));
        Self { brood: Brood::new(budget), ranks, images, prints, bonuses: Vec::new() }
    }
}
