//! Shortens the best solution: it searches a little way round every state of that at once, and takes the cheapest route
//! through all that it has seen (Nakhost and Müller 2010).
//!
//! Where moves can be undone, a radius of `r` solves every stretch of up to `2r + 1` steps optimally.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{ThreadPool, lock};

use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::stride::{Brood, Stride};
use crate::heuristics::Work;
use crate::interned::Interned;

/// States are expanded in so many pieces at a time, each of about the second many steps.
const PIECES: usize = 32;
const PIECE_STEPS: usize = 512;

/// What looking a step up takes, and what keeping its state takes more.
const STEP_WORK: [Work; 2] = [50, 100];

/// What a place in the queue takes while that doubles.
const QUEUED_BYTES: u64 = 32;

const UNKNOWN: u32 = u32::MAX;

pub(super) struct Neighbourhood;

/// The states near a path, and the steps between them.
struct Graph {
    states: Interned,
    /// From where to where, and at what cost, by rising origin.
    edges: List<(u32, u32, u64)>,
    /// For each state. Nothing leads on from a goal.
    is_goal: List<bool>,
}

impl<'a> Method<'a> for Neighbourhood {
    fn role(&self) -> Role {
        Role::Shortening
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let (Some(best), stride, pool) = (brief.best, &scene.stride, brief.pool) else { return Ok(()) };
        let (words, budget) = (stride.width, &pool.budget);
        let mut graph =
            Graph { states: Interned::new(words, budget), edges: List::new(budget), is_goal: List::new(budget) };
        graph.states.add(&best.states[..words])?;
        for (from, to) in best.states.chunks(words).zip(best.states.chunks(words).skip(1)) {
            if !stride.is_quiet(from, to) {
                graph.states.add(to)?;
            }
        }
        graph.is_goal.extend_from(std::iter::repeat_n(false, graph.states.len()))?;
        graph.explore(stride, scene.survey.branching, brief, attempt)?;
        if let Some((cost, ids)) = graph.cheapest(pool)?.filter(|route| route.0 < best.cost) {
            let states = stride.through(ids.iter().rev().map(|&id| graph.states.row(id)), pool)?;
            attempt.path = Some(Path { cost, states });
        }
        Ok(())
    }
}

impl Graph {
    /// Expands every state, breadth-first, and adds new ones for as long as the work allows.
    fn explore(
        &mut self,
        stride: &Stride,
        branching: usize,
        brief: Brief,
        attempt: &mut Attempt,
    ) -> Result<(), Reason> {
        let (pool, words, size) = (brief.pool, stride.width, PIECE_STEPS.div_ceil(branching));
        let pieces =
            Vec::from_iter((0..PIECES).map(|_| Mutex::new((Brood::new(&pool.budget), List::new(&pool.budget)))));
        let (mut done, mut is_whole) = (0, true);
        while done < self.states.len() {
            let round = &self.states.rows()[done * words..self.states.len().min(done + PIECES * size) * words];
            let (parts, count) = (Vec::from_iter(round.chunks(size * words)), round.len() / words);
            pool.share_out(parts.len(), &|_, part| {
                let (brood, ids) = &mut *lock(&pieces[part]);
                stride.expand(parts[part], brood, pool)?;
                ids.truncate(0);
                ids.extend_from(
                    brood.states.chunks_exact(words).map(|state| self.states.find(state).unwrap_or(UNKNOWN)),
                )
            })?;
            for (first, piece) in (done..done + count).step_by(size).zip(pieces.iter().map(lock)) {
                let ((brood, ids), from) = (&*piece, self.edges.len());
                attempt.work += brood.work + STEP_WORK[0] * brood.len() as Work;
                attempt.states += brood.len() as u64;
                let state_work = attempt.work / (first + size).min(done + count) as Work;
                let (most, mut goals) = (brief.work / state_work.max(1), brood.goals.iter().peekable());
                for (step, state) in brood.states.chunks_exact(words).enumerate() {
                    let is_goal = goals.next_if_eq(&&step).is_some();
                    let origin = first + brood.origins[step] as usize;
                    let to = match ids[step] {
                        _ if self.is_goal[origin] => continue,
                        UNKNOWN if is_goal || (self.states.len() as u64) < most => {
                            attempt.work += STEP_WORK[1];
                            self.states.add(state)?
                        }
                        UNKNOWN => {
                            is_whole = false;
                            continue;
                        }
                        id => id,
                    };
                    self.edges.push((origin as u32, to, brood.costs[step]))?;
                    if to as usize == self.is_goal.len() {
                        self.is_goal.push(false)?;
                    }
                    self.is_goal[to as usize] = is_goal;
                }
                self.edges[from..].sort_unstable();
            }
            done += count;
        }
        attempt.is_last = is_whole;
        Ok(())
    }

    /// Dijkstra's search from the first state: the least cost of a goal, and the states from that back.
    fn cheapest(&self, pool: &ThreadPool) -> Result<Option<(u64, Vec<u32>)>, Reason> {
        let (count, budget) = (self.states.len(), &pool.budget);
        let mut firsts = List::filled(budget, self.edges.len(), count, || pool.check())?;
        self.edges.iter().enumerate().rev().for_each(|(place, edge)| firsts[edge.0 as usize] = place);
        let (mut known, mut lease) =
            (List::filled(budget, (u64::MAX, UNKNOWN), count, || pool.check())?, budget.lease());
        let (mut queue, mut rounds) = (BinaryHeap::from([Reverse((0, 0))]), 0..);
        known[0].0 = 0;
        while let Some(Reverse((cost, id))) = queue.pop() {
            pool.check_at(rounds.next().unwrap_or(0))?;
            if self.is_goal[id as usize] {
                let back = |&id: &u32| Some(known[id as usize].1).filter(|&parent| parent != UNKNOWN);
                return Ok(Some((cost, std::iter::successors(Some(id), back).collect())));
            } else if cost > known[id as usize].0 {
                continue;
            }
            for &(_, to, paid) in self.edges[firsts[id as usize]..].iter().take_while(|edge| edge.0 == id) {
                if cost.saturating_add(paid) < known[to as usize].0 {
                    known[to as usize] = (cost + paid, id);
                    if queue.len() == queue.capacity() {
                        lease.resize(queue.len() as u64 * QUEUED_BYTES)?;
                    }
                    queue.push(Reverse((cost + paid, to)));
                }
            }
        }
        Ok(None)
    }
}
