//! The greatest of several saturated cost partitionings over pattern databases, and how it gets better.
//!
//! A level looks for more patterns, makes orders for states that the search has met (Seipp 2021), and keeps the few
//! that do most for all of its sample. The patterns that those do not use are forgotten.

use std::sync::{Arc, Mutex};

use fewest_search::Reason;
use fewest_search::parts::{Cpu, ThreadPool, lock};
use foldhash::HashSet;

use super::causal::Causal;
use super::lookup::{LANES, Lookup};
use super::partition::{Member, Partition, Partitioner};
use super::patterns::Prospector;
use super::projection::Projection;
use crate::heuristics::refinable::Work;

/// The searches for patterns of one level. Half are systematic.
const PROSPECTORS: usize = 4;

/// The most orders that are kept, and that a level makes.
const MOST_KEPT: usize = 2 * LANES;
const MOST_MADE: usize = 8 * LANES;

/// What estimating a sampled state takes for each table.
const ESTIMATE_WORK: Work = 8;

pub(super) struct Saturated<'t> {
    causal: Causal<'t>,
    members: Vec<Arc<Member>>,
    partitions: Vec<Partition>,
    lookup: Option<Lookup>,
    pub(super) cpu: Cpu,
    seed: u64,
}

/// Does some jobs on all threads, and returns what they make in order.
fn on_all<T: Send>(
    count: usize,
    pool: &ThreadPool,
    job: impl Fn(usize) -> Result<T, Reason> + Sync,
) -> Result<Vec<T>, Reason> {
    let made = Vec::from_iter((0..count).map(|_| Mutex::new(None)));
    pool.share_out(count, &|_, place| job(place).map(|value| *lock(&made[place]) = Some(value)))?;
    Ok(made.iter().filter_map(|slot| lock(slot).take()).collect())
}

impl<'t> Saturated<'t> {
    pub(super) fn new(causal: Causal<'t>) -> Self {
        Self { causal, members: Vec::new(), partitions: Vec::new(), lookup: None, cpu: Cpu::best(), seed: 0 }
    }

    pub(super) fn raise(&self, states: &[u64], estimates: &mut [u64]) {
        self.lookup.iter().for_each(|lookup| lookup.raise(self.cpu, states, estimates));
    }

    /// About what it takes to estimate one state.
    pub(super) fn work(&self) -> Work {
        self.lookup.as_ref().map_or(0, Lookup::work)
    }

    pub(super) fn describe(&self) -> Option<String> {
        let most = self.members.iter().map(|member| member.projection.pattern.len()).max()?;
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (tables, orders) = (counted(self.members.len(), "table"), counted(self.partitions.len(), "order"));
        Some(format!("saturated costs of {tables} of up to {}, in {orders}", counted(most, "variable")))
    }

    /// Gets better for a sample of states, the latest last, with about so much work. If that fails it stays admissible.
    pub(super) fn refine(&mut self, sample: &[Vec<u32>], work: Work, pool: &ThreadPool) -> Result<(), Reason> {
        self.seed += (PROSPECTORS + MOST_MADE) as u64;
        let costs = &self.causal.sas.costs;
        let found =
            self.prospect(sample, work / 2, pool)?.into_iter().map(|it| Mutex::new(Some(it))).collect::<Vec<_>>();
        let admit = |place: usize| {
            Member::new(lock(&found[place]).take().expect("each is taken once"), costs, pool).map(Arc::new)
        };
        let members = [self.members.clone(), on_all(found.len(), pool, admit)?].concat();

        // A member that proves a dead end which none before it does is needed, whatever its distances.
        let (mut alive, mut needed) = (Vec::from_iter(sample), Vec::new());
        for member in &members {
            let before = alive.len();
            alive.retain(|values| !member.is_dead(values));
            needed.push(alive.len() < before);
        }
        let partitioner = Partitioner::new(&members, costs, pool)?;
        let each = partitioner.work() + ESTIMATE_WORK * (alive.len() * members.len().min(100)) as Work;
        let count = ((work / 2 / each.max(1)) as usize).clamp(2, MOST_MADE).min(4 * alive.len());
        let made = on_all(count, pool, |turn| {
            // The start is first, and then states from all over the later half.
            let place =
                if turn == 0 { 0 } else { alive.len() - 1 - (turn - 1) * alive.len().div_ceil(2) / (count - 1) };
            partitioner.partition(alive[place], self.seed + turn as u64, pool)
        })?;
        let chosen = choose(&Vec::from_iter(self.partitions.iter().chain(&made)), &alive, pool)?;
        let is_chosen = |&(place, _): &(usize, Partition)| chosen.contains(&place);
        let partitions =
            Vec::from_iter(self.partitions.drain(..).chain(made).enumerate().filter(is_chosen).map(|it| it.1));
        let used = HashSet::from_iter(partitions.iter().flat_map(|it| &it.0).map(|entry| Arc::as_ptr(&entry.0)));
        let kept =
            members.iter().zip(needed).filter(|(member, is_needed)| *is_needed || used.contains(&Arc::as_ptr(member)));
        let members = Vec::from_iter(kept.map(|entry| Arc::clone(entry.0)));
        self.lookup = Some(Lookup::new(self.causal.sas, &members, &partitions, pool)?);
        (self.members, self.partitions) = (members, partitions);
        Ok(())
    }

    /// Projections that it does not have. The first level has one for each variable of the goal.
    fn prospect(&self, sample: &[Vec<u32>], work: Work, pool: &ThreadPool) -> Result<Vec<Projection>, Reason> {
        let (causal, is_first) = (&self.causal, self.lookup.is_none());
        let singles = Vec::from_iter(causal.goals.iter().filter(|_| is_first).map(std::slice::from_ref));
        let mut found =
            on_all(singles.len(), pool, |place| Projection::new(causal, singles[place], work, &mut 0, pool))?;
        let known = HashSet::from_iter(self.members.iter().map(|it| &it.projection.pattern[..]).chain(singles));
        let is_dead =
            Vec::from_iter(sample.iter().map(|values| self.members.iter().any(|member| member.is_dead(values))));
        let prospected = on_all(PROSPECTORS, pool, |turn| {
            let means = (work / PROSPECTORS as Work, self.seed + turn as u64);
            let mut prospector = Prospector::new((causal, &known), (sample, is_dead.clone()), means, pool)?;
            if turn % 2 == 0 { prospector.list() } else { prospector.refine() }.map(|()| prospector.found)
        })?;
        let mut seen = HashSet::default();
        let is_new = |it: &Projection| !known.contains(&it.pattern[..]) && seen.insert(it.pattern.clone());
        found.extend(prospected.into_iter().flatten().filter(is_new).map(Some));
        Ok(found.into_iter().flatten().collect())
    }
}

/// The places of some partitions, each of which adds most to the estimates of those before it.
fn choose(partitions: &[&Partition], sample: &[&Vec<u32>], pool: &ThreadPool) -> Result<Vec<usize>, Reason> {
    let of_sample =
        |place: usize| pool.check().map(|()| Vec::from_iter(sample.iter().map(|it| partitions[place].estimate(it))));
    let (estimates, mut best, mut chosen) =
        (on_all(partitions.len(), pool, of_sample)?, vec![0; sample.len()], Vec::new());
    while chosen.len() < MOST_KEPT {
        let gain = |own: &Vec<u64>| own.iter().zip(&best).map(|(own, best)| own.saturating_sub(*best)).sum::<u64>();
        let Some((1.., place)) = estimates.iter().map(gain).zip(0..).max() else { break };
        best.iter_mut().zip(&estimates[place]).for_each(|(best, &own)| *best = own.max(*best));
        chosen.push(place);
    }
    Ok(chosen)
}
