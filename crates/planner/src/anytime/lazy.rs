//! Greedy best-first search on a classical task, in the manner of LAMA (Richter and Westphal 2010) with a queue by
//! novelty beside (Corrêa and Seipp 2025).
//!
//! It is *lazy*: a move waits under the ranks of the state before it, so only the states that are taken get a relaxed
//! plan. The moves of that plan are *preferred*, and have queues of their own, which go first after any progress. A
//! move is *novel* if it gives a fact, or else a pair, that no state with as many landmarks left has had.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List, Zeroed};
use fewest_search::parts::{PerThread, ThreadPool, lock};

use super::guides::{Planner, RelaxedPlan};
use super::landmarks::Landmarks;
use super::method::{Attempt, Brief, Method, Path, Role, Scene};
use super::terrain::{Classical, DEAD_END};
use crate::heuristics::Work;
use crate::interned::Interned;
use crate::sas::{Sas, bits};

/// By the relaxed plan and by landmarks, each for all moves and for preferred ones; and by novelty.
const QUEUES: usize = 5;
const PREFERRED: [usize; 2] = [1, 3];

/// Progress gives the preferred queues so many turns.
const BOOST: i64 = 1000;

/// A round takes one state for each so many since the last progress, and at most the second many.
const ROUND: [usize; 2] = [32, 64];

/// Pairs count as novel only where there are at most so many facts.
const MOST_PAIRED: usize = 4096;

/// What a state and a move take besides the relaxed plan, and what a move and a rank take in a queue.
const STATE_WORK: Work = 400;
const MOVE_WORK: Work = 60;
const QUEUED_BYTES: [usize; 2] = [16, 200];

/// Landmarks may take the work of so many relaxed plans.
const LANDMARK_PLANS: Work = 300;

const NO_PARENT: u32 = u32::MAX;

/// A state, and an operator that applies there.
type Move = (u32, u32);

/// The earliest of equals goes first.
#[derive(Default)]
struct Queue {
    moves: BTreeMap<[u32; 3], VecDeque<Move>>,
    turns: i64,
}

/// What is learnt of a state that is taken.
#[derive(Default)]
struct Findings {
    /// By the relaxed plan and by landmarks; `None` for a dead end.
    ranks: Option<[u32; 2]>,
    /// Each with whether it is preferred.
    moves: Vec<(u32, bool)>,
    has_had: Vec<u64>,
    facts: Vec<u64>,
    work: Work,
}

/// All that the search has reached.
struct Tree {
    landmarks: Landmarks,
    states: Interned,
    /// For each state: its parent and its cost, and the landmarks that its path has had.
    nodes: List<(u32, u64)>,
    has_had: List<u64>,
    queues: [Queue; QUEUES],
    /// For each count of landmarks: for each fact, those that it has been had with, and last the facts themselves.
    met: BTreeMap<u32, Zeroed<u64>>,
    lowest: [u32; 2],
    /// The states that there were at the last progress.
    progressed: usize,
    lease: Lease,
}

pub(super) struct Lazy<'a> {
    task: Classical<'a>,
    relaxed: RelaxedPlan,
    /// Where the last attempt has left off, if that could be kept.
    kept: Option<Tree>,
}

impl<'a> Lazy<'a> {
    pub(super) fn new(task: Classical<'a>, relaxed: RelaxedPlan) -> Self {
        Self { task, relaxed, kept: None }
    }

    fn plant(&self, start: &[u64], spent: &mut Work, pool: &ThreadPool) -> Result<Tree, Reason> {
        let (sas, budget, most) = (&**self.task.sas, &pool.budget, LANDMARK_PLANS * 3 * self.relaxed.relaxation.size());
        let landmarks = Landmarks::new((sas, &self.relaxed), &sas.variables.read_wide(start), (most, spent), pool)?;
        let (states, nodes, has_had) = (Interned::new(start.len(), budget), List::new(budget), List::new(budget));
        let (lowest, (queues, met, progressed)) = ([u32::MAX; 2], Default::default());
        let mut tree =
            Tree { landmarks, states, nodes, has_had, queues, met, lowest, progressed, lease: budget.lease() };
        tree.states.add(start).and_then(|_| tree.nodes.push((NO_PARENT, 0))).map(|()| tree)
    }

    fn examine(&self, tree: &Tree, node: u32, planner: &mut Planner, findings: &mut Findings) {
        let (Classical { sas, generator }, state, before) = (self.task, tree.states.row(node), planner.work);
        let (values, words) = (sas.variables.read_wide(state), tree.landmarks.words());
        match tree.nodes[node as usize].0 {
            NO_PARENT => findings.has_had = vec![0; words],
            parent => tree.has_had[parent as usize * words..][..words].clone_into(&mut findings.has_had),
        }
        let (cost, left) = (planner.make(&values), tree.landmarks.count(sas, &values, &mut findings.has_had));
        let mut applicable = Vec::new();
        generator.applicable(sas, state, &mut Vec::new(), &mut applicable);
        planner.plan.sort_unstable();
        findings.moves = applicable.into_iter().map(|it| (it, planner.plan.binary_search(&it).is_ok())).collect();
        findings.moves.sort_by_key(|&(_, is_preferred)| !is_preferred);
        findings.facts = vec![0; bits::words_for(sas.facts())];
        values
            .iter()
            .enumerate()
            .for_each(|(variable, &value)| bits::add(&mut findings.facts, sas.fact(variable, value)));
        findings.ranks = (cost != DEAD_END).then_some([cost as u32, left]);
        findings.work = planner.work - before + STATE_WORK + 10 * values.len() as Work;
        findings.work += findings.moves.len() as Work * (MOVE_WORK + 2 * findings.facts.len() as Work);
    }

    fn search(&self, tree: &mut Tree, brief: Brief, attempt: &mut Attempt) -> Result<(), Reason> {
        let (Classical { sas, generator }, pool, planners) = (self.task, brief.pool, PerThread::default());
        let findings = Vec::from_iter((0..ROUND[1]).map(|_| Mutex::new(Findings::default())));
        loop {
            let new = tree.has_had.len() / tree.landmarks.words()..tree.nodes.len();
            if let Some(goal) = new.clone().find(|&node| generator.is_goal(sas, tree.states.row(node as u32))) {
                attempt.path = Some(tree.path(goal as u32, &pool.budget)?);
            }
            attempt.is_last = new.is_empty() || attempt.path.is_some();
            if attempt.is_last || attempt.work >= brief.work {
                return Ok(());
            }
            pool.share_out(new.len(), &|thread, place| {
                let examine = |planner: &mut _| {
                    self.examine(tree, (new.start + place) as u32, planner, &mut lock(&findings[place]))
                };
                pool.check().map(|()| planners.with(pool, thread, || self.relaxed.planner(), examine))
            })?;
            for (node, findings) in new.zip(findings.iter().map(lock)) {
                (attempt.work, attempt.states) = (attempt.work + findings.work, attempt.states + 1);
                tree.queue(sas, node as u32, &findings, &pool.budget)?;
            }
            let wanted = tree.nodes.len() + ((tree.nodes.len() - tree.progressed) / ROUND[0]).clamp(1, ROUND[1]);
            while let Some((parent, operator)) = (tree.nodes.len() < wanted).then(|| tree.pop()).flatten() {
                let cost = tree.nodes[parent as usize].1 + u64::from(sas.costs[operator as usize]);
                let mut state = tree.states.row(parent).to_vec();
                generator.apply(sas, operator, tree.states.row(parent), &mut state);
                attempt.work += MOVE_WORK;
                pool.check_at((attempt.work / MOVE_WORK) as usize)?;
                if cost < brief.below && tree.states.add(&state)? as usize == tree.nodes.len() {
                    tree.nodes.push((parent, cost))?;
                }
            }
        }
    }
}

impl<'a> Method<'a> for Lazy<'a> {
    fn role(&self) -> Role {
        Role::Opening
    }

    fn attempt(&mut self, scene: &mut Scene<'a>, brief: Brief, attempt: &mut Attempt<'a>) -> Result<(), Reason> {
        let mut tree = self.kept.take().map_or_else(|| self.plant(scene.starts, &mut attempt.work, brief.pool), Ok)?;
        self.search(&mut tree, Brief { work: attempt.work.saturating_add(brief.work), ..brief }, attempt)?;
        self.kept = (tree.lease.bytes() < brief.room).then_some(tree);
        Ok(())
    }
}

impl Tree {
    /// 0 if an operator gives a new fact in a state, 1 if it gives a new pair, and else 2. Those are noted.
    fn novelty(met: &mut [u64], sas: &Sas, operator: u32, facts: &[u64]) -> u32 {
        let (pairs, singles) = met.split_at_mut(met.len() - facts.len());
        let mut novelty = 2;
        for &fact in sas.effects[operator].iter().filter(|&&id| sas.is_fact(id)) {
            if let Some(row) = pairs.get_mut(fact as usize * facts.len()..(fact as usize + 1) * facts.len()) {
                let news = row.iter().zip(facts).fold(0, |news, (old, new)| news | new & !old);
                bits::unite(row, facts);
                novelty = novelty.min(1 + u32::from(news == 0));
            }
            novelty *= u32::from(bits::has(singles, fact));
            bits::add(singles, fact);
        }
        novelty
    }

    /// Queues the moves of a state.
    fn queue(&mut self, sas: &Sas, node: u32, findings: &Findings, budget: &Budget) -> Result<(), Reason> {
        self.has_had.extend(&findings.has_had)?;
        let Some(ranks @ [plan, left]) = findings.ranks else { return Ok(()) };
        if ranks.iter().zip(self.lowest).any(|(&rank, lowest)| rank < lowest) {
            PREFERRED.iter().for_each(|&place| self.queues[place].turns -= BOOST);
            (self.lowest, self.progressed) = ([plan.min(self.lowest[0]), left.min(self.lowest[1])], self.nodes.len());
        }
        let rows = 1 + if sas.facts() <= MOST_PAIRED { sas.facts() } else { 0 };
        let met = match self.met.entry(left) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Zeroed::new(rows * findings.facts.len(), budget)?),
        };
        self.lease.grow(QUEUES * findings.moves.len() * QUEUED_BYTES[0])?;
        for &(operator, is_preferred) in &findings.moves {
            let novelty = Self::novelty(met, sas, operator, &findings.facts);
            let keys = [[plan, 0, 0], [plan, 0, 0], [left, 0, 0], [left, 0, 0], [novelty, left, plan]];
            for (place, (queue, key)) in self.queues.iter_mut().zip(keys).enumerate() {
                if is_preferred || !PREFERRED.contains(&place) {
                    let moves = queue.moves.entry(key).or_default();
                    self.lease.grow(if moves.is_empty() { QUEUED_BYTES[1] } else { 0 })?;
                    moves.push_back((node, operator));
                }
            }
        }
        Ok(())
    }

    /// The best move of the queue that has had the fewest turns.
    fn pop(&mut self) -> Option<Move> {
        let queue = self.queues.iter_mut().filter(|queue| !queue.moves.is_empty()).min_by_key(|queue| queue.turns)?;
        let mut best = queue.moves.first_entry()?;
        let taken = best.get_mut().pop_front();
        if best.get().is_empty() {
            best.remove();
        }
        queue.turns += 1;
        taken
    }

    fn path(&self, last: u32, budget: &Budget) -> Result<Path, Reason> {
        let back = |&node: &u32| Some(self.nodes[node as usize].0).filter(|&parent| parent != NO_PARENT);
        let (nodes, mut states) = (Vec::from_iter(std::iter::successors(Some(last), back)), List::new(budget));
        nodes.iter().rev().try_for_each(|&node| states.extend(self.states.row(node)))?;
        Ok(Path { cost: self.nodes[last as usize].1, states })
    }
}
