//! The cost of a relaxed plan (Hoffmann and Nebel's FF).
//!
//! Each node of the relaxation gets its additive cost, and the plan is the operators that the goal then rests on.

use std::sync::Arc;

use fewest_search::memory::Lease;
use fewest_search::parts::ThreadPool;
use fewest_search::{Limits, Reason};

use crate::anytime::terrain::{Before, DEAD_END, Guide};
use crate::heuristics::Work;
use crate::sas::{QUEUED_BYTES, Queue, Relaxation, Sas};

/// What each part of the relaxation takes at most.
const PART_WORK: Work = 3;

const UNREACHED: u32 = u32::MAX;
const NO_ACTION: u32 = u32::MAX;

/// The cost of an action with those of its needs, and how many of those are unreached.
#[derive(Clone, Copy)]
struct Tally {
    cost: u32,
    unmet: u32,
}

pub(in crate::anytime) struct RelaxedPlan {
    sas: Arc<Sas>,
    pub(in crate::anytime) relaxation: Arc<Relaxation>,
    /// The actions before any state.
    fresh: Vec<Tally>,
    limits: Limits,
    _lease: Lease,
}

/// One thread's plans.
pub(in crate::anytime) struct Planner<'a> {
    of: &'a RelaxedPlan,
    actions: Vec<Tally>,
    /// For each node, its cost and the action that has given it that.
    nodes: Vec<(u32, u32)>,
    queue: Queue,
    /// The actions of the last plan.
    pub(in crate::anytime) plan: Vec<u32>,
    /// What it has taken so far.
    pub(in crate::anytime) work: Work,
}

impl RelaxedPlan {
    /// Each operator counts 1, and its cost too if it `has_costs`.
    pub(in crate::anytime) fn new(
        (sas, relaxation): (Arc<Sas>, Arc<Relaxation>),
        has_costs: bool,
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let (mut lease, operators) = (pool.budget.lease(), relaxation.operators);
        let scratch = size_of::<Tally>() * relaxation.costs.len() + 2 * QUEUED_BYTES * relaxation.nodes();
        lease.grow(scratch.saturating_mul(1 + pool.most_threads()))?;
        let tally = |(action, (needs, &cost)): (usize, (&[u32], &u32))| Tally {
            cost: u32::from(action < operators) + if has_costs { cost } else { 0 },
            unmet: needs.len() as u32,
        };
        let fresh = relaxation.needs.iter().zip(&*relaxation.costs).enumerate().map(tally).collect();
        Ok(Self { sas, relaxation, fresh, limits: pool.options.limits.clone(), _lease: lease })
    }

    pub(in crate::anytime) fn planner(&self) -> Planner<'_> {
        let (nodes, (actions, queue, plan, work)) = (vec![(0, 0); self.relaxation.nodes()], Default::default());
        Planner { of: self, actions, nodes, queue, plan, work }
    }
}

impl Planner<'_> {
    #[inline]
    fn offer(&mut self, node: u32, cost: u32, by: u32) {
        if cost < self.nodes[node as usize].0 {
            self.nodes[node as usize] = (cost, by);
            self.queue.push(cost, node);
        }
    }

    /// Whether the goal can be reached from a state, given by its values, with no help from a `barred` node.
    pub(in crate::anytime) fn explore(&mut self, values: &[u32], barred: Option<u32>) -> bool {
        let RelaxedPlan { sas, relaxation, fresh, .. } = self.of;
        self.actions.clone_from(fresh);
        self.nodes.fill((UNREACHED, NO_ACTION));
        self.queue.clear();
        self.work += (fresh.len() / 2 + self.nodes.len()) as Work;
        values.iter().enumerate().for_each(|(variable, &value)| self.offer(sas.fact(variable, value), 0, NO_ACTION));
        self.offer(relaxation.always, 0, NO_ACTION);
        while let Some((cost, node)) = self.queue.pop().filter(|entry| entry.1 != relaxation.goal) {
            if cost > self.nodes[node as usize].0 || barred == Some(node) {
                continue;
            }
            for &user in &relaxation.users[node] {
                let action = &mut self.actions[user as usize];
                *action = Tally { cost: action.cost.saturating_add(cost), unmet: action.unmet - 1 };
                if let Tally { cost, unmet: 0 } = *action {
                    relaxation.gives[user].iter().for_each(|&given| self.offer(given, cost.min(UNREACHED - 1), user));
                    self.work += 3 * PART_WORK;
                }
            }
            self.work += PART_WORK * (4 + relaxation.users[node].len()) as Work;
        }
        self.nodes[relaxation.goal as usize].0 != UNREACHED
    }

    /// Makes the plan of a state, and returns its cost, or [`DEAD_END`].
    pub(in crate::anytime) fn make(&mut self, values: &[u32]) -> u64 {
        self.plan.clear();
        if !self.explore(values, None) {
            return DEAD_END;
        }
        let (relaxation, mut left) = (&self.of.relaxation, vec![self.of.relaxation.goal]);
        while let Some(node) = left.pop() {
            let action = std::mem::replace(&mut self.nodes[node as usize].1, NO_ACTION);
            // An action of the plan is marked by having an unmet need again.
            if action != NO_ACTION && std::mem::replace(&mut self.actions[action as usize].unmet, 1) == 0 {
                self.plan.push(action);
                left.extend(&relaxation.needs[action]);
            }
        }
        self.plan.iter().map(|&action| u64::from(self.of.fresh[action as usize].cost)).sum()
    }
}

impl Guide for RelaxedPlan {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        let (variables, mut planner) = (&self.sas.variables, self.planner());
        for (state, rank) in states.chunks(variables.words).zip(ranks) {
            self.limits.check()?;
            *rank = planner.make(&variables.read_wide(state));
        }
        Ok(())
    }

    fn work(&self) -> Work {
        PART_WORK * self.relaxation.size()
    }
}
