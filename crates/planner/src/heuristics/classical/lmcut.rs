//! The landmark-cut heuristic (Helmert and Domshlak 2009), with the quick cuts of Lauer and Fickert (2020).
//!
//! Each action of the relaxation is *supported* by the dearest node that it needs. The *goal zone* is the nodes from
//! which free actions lead to the goal by way of their supporters. Every solution has an action that enters that zone,
//! so the cheapest of those is counted, and taken off them all. That goes on until the goal is free.

use fewest_search::Reason;
use fewest_search::memory::Lease;
use fewest_search::parts::ThreadPool;

use crate::heuristics::refinable::Work;
use crate::rows::Rows;
use crate::sas::{QUEUED_BYTES, Queue, Relaxation, Sas};

const UNREACHED: u32 = u32::MAX;

/// What following an arc takes.
const ARC_WORK: Work = 3;

#[derive(Clone, Copy)]
struct Action {
    /// What is left of its cost.
    cost: u32,
    /// How many of its needs are unreached.
    unmet: u32,
    supporter: u32,
}

pub(super) struct LandmarkCut<'t> {
    sas: &'t Sas,
    relaxation: Relaxation,
    achievers: Rows<u32>,
    /// The actions before any state.
    fresh: Vec<Action>,
    _lease: Lease,
}

/// One thread's estimates.
pub(super) struct Cutter<'a> {
    of: &'a LandmarkCut<'a>,
    actions: Vec<Action>,
    /// The h^max of each node.
    costs: Vec<u32>,
    is_in_zone: Vec<bool>,
    zone: Vec<u32>,
    cut: Vec<u32>,
    queue: Queue,
    /// What it has taken so far.
    pub(super) work: Work,
}

impl<'t> LandmarkCut<'t> {
    /// `None` if costs are so large that their sums may overflow.
    pub(super) fn new(sas: &'t Sas, pool: &ThreadPool) -> Result<Option<Self>, Reason> {
        let (relaxation, mut lease) = (Relaxation::new(sas, &pool.options.limits)?, pool.budget.lease());
        let dearest = sas.costs.iter().copied().max().unwrap_or(0);
        if u64::from(dearest) * (relaxation.nodes() as u64 + 1) >= UNREACHED.into() {
            return Ok(None);
        }
        let scratch = 2 * size_of::<Action>() * relaxation.costs.len() + 2 * QUEUED_BYTES * relaxation.nodes();
        lease.grow(scratch.saturating_mul(1 + pool.most_threads()))?;
        let fresh = relaxation.needs.iter().zip(&*relaxation.costs);
        let fresh =
            fresh.map(|(needs, &cost)| Action { cost, unmet: needs.len() as u32, supporter: UNREACHED }).collect();
        Ok(Some(Self { sas, achievers: relaxation.achievers(&pool.budget)?, relaxation, fresh, _lease: lease }))
    }

    pub(super) fn cutter(&self) -> Cutter<'_> {
        let (nodes, (zone, cut, queue)) = (self.relaxation.nodes(), Default::default());
        let (actions, costs, is_in_zone) = (self.fresh.clone(), vec![UNREACHED; nodes], vec![false; nodes]);
        Cutter { of: self, actions, costs, is_in_zone, zone, cut, queue, work: 0 }
    }
}

impl Cutter<'_> {
    #[inline]
    fn offer(&mut self, nodes: &[u32], cost: u32) {
        for &node in nodes {
            if cost < self.costs[node as usize] {
                self.costs[node as usize] = cost;
                self.queue.push(cost, node);
            }
        }
        self.work += ARC_WORK * nodes.len() as Work;
    }

    /// The next node whose cost is settled, after that cost.
    #[inline]
    fn next(&mut self) -> Option<(u32, u32)> {
        std::iter::from_fn(|| self.queue.pop()).find(|&(cost, node)| cost == self.costs[node as usize])
    }

    fn explore(&mut self, values: &[u32]) {
        let LandmarkCut { sas, relaxation, fresh, .. } = self.of;
        self.actions.copy_from_slice(fresh);
        self.costs.fill(UNREACHED);
        self.work += (fresh.len() + self.costs.len()) as Work;
        values.iter().enumerate().for_each(|(variable, &value)| self.offer(&[sas.fact(variable, value)], 0));
        self.offer(&[relaxation.always], 0);
        while let Some((cost, node)) = self.next() {
            for &user in &relaxation.users[node] {
                let action = &mut self.actions[user as usize];
                action.unmet -= 1;
                if action.unmet == 0 {
                    action.supporter = node;
                    let through = cost + action.cost;
                    self.offer(&relaxation.gives[user], through);
                }
            }
            self.work += ARC_WORK * (3 + relaxation.users[node].len()) as Work;
        }
    }

    /// Finds the actions that enter the goal zone.
    fn find_cut(&mut self) {
        self.zone.push(self.of.relaxation.goal);
        self.is_in_zone[self.of.relaxation.goal as usize] = true;
        let mut done = 0;
        while let Some(&node) = self.zone.get(done) {
            for &achiever in &self.of.achievers[node] {
                match self.actions[achiever as usize] {
                    Action { supporter: UNREACHED, .. } => {}
                    Action { cost: 1.., .. } => self.cut.push(achiever),
                    Action { supporter, .. } if self.is_in_zone[supporter as usize] => {}
                    Action { supporter, .. } => self.is_in_zone[*self.zone.push_mut(supporter) as usize] = true,
                }
            }
            self.work += ARC_WORK * (2 + self.of.achievers[node].len()) as Work;
            done += 1;
        }
        self.cut.retain(|&action| !self.is_in_zone[self.actions[action as usize].supporter as usize]);
        self.cut.sort_unstable();
        self.cut.dedup();
        self.zone.drain(..).for_each(|node| self.is_in_zone[node as usize] = false);
    }

    /// Gives an action the dearest of its needs as its supporter, and offers what it gives.
    #[inline]
    fn support(&mut self, action: u32) {
        let (relaxation, own) = (&self.of.relaxation, &mut self.actions[action as usize]);
        for &need in &relaxation.needs[action] {
            if self.costs[need as usize] > self.costs[own.supporter as usize] {
                own.supporter = need;
            }
        }
        let through = self.costs[own.supporter as usize] + own.cost;
        self.work += ARC_WORK * (2 + relaxation.needs[action].len()) as Work;
        self.offer(&relaxation.gives[action], through);
    }

    /// Takes the least cost of the cut off all its actions, and lowers h^max to match. Returns that cost.
    fn pay(&mut self) -> u32 {
        let least =
            self.cut.iter().map(|&action| self.actions[action as usize].cost).min().expect("the goal is reached");
        while let Some(action) = self.cut.pop() {
            self.actions[action as usize].cost -= least;
            self.support(action);
        }
        while let Some((_, node)) = self.next() {
            let users = &self.of.relaxation.users[node];
            for &user in users {
                if self.actions[user as usize].supporter == node {
                    self.support(user);
                }
            }
            self.work += ARC_WORK * (3 + users.len()) as Work;
        }
        least
    }

    /// The estimate of a state, given by its values; `u64::MAX` for a dead end. Past `most` work it stops counting.
    pub(super) fn estimate(&mut self, values: &[u32], most: Work) -> u64 {
        let (goal, most, mut total) = (self.of.relaxation.goal as usize, self.work.saturating_add(most), 0);
        self.explore(values);
        if self.costs[goal] == UNREACHED {
            return u64::MAX;
        }
        while self.costs[goal] > 0 && self.work < most {
            self.find_cut();
            total += u64::from(self.pay());
        }
        total + u64::from(self.costs[goal])
    }
}
