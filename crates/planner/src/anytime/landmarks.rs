//! Facts that every solution must have at some time, and how many of them a path has yet to have (Richter and Westphal
//! 2010).

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::guides::RelaxedPlan;
use crate::heuristics::Work;
use crate::sas::{Fact, Sas, bits};

struct Landmark {
    fact: Fact,
    is_goal: bool,
    /// The places of those that cannot be given unless this holds.
    enables: Vec<u32>,
}

pub(super) struct Landmarks(Vec<Landmark>);

impl Landmarks {
    /// Those without which the relaxation has no plan, as far as `most` work finds them. It is added to `spent`.
    pub(super) fn new(
        (sas, relaxed): (&Sas, &RelaxedPlan),
        start: &[u32],
        (most, spent): (Work, &mut Work),
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let (mut planner, relaxation) = (relaxed.planner(), &relaxed.relaxation);
        planner.make(start);
        let needs = planner.plan.iter().flat_map(|&action| &relaxation.needs[action]);
        let mut facts = Vec::from_iter(needs.copied().filter(|&node| sas.is_fact(node)));
        facts.sort_unstable();
        facts.dedup();
        let is_goal = |fact: &Fact| sas.goals.iter().all(|goal| goal.contains(fact));
        facts.retain(|fact| {
            is_goal(fact) || pool.check().is_ok() && planner.work < most && !planner.explore(start, Some(*fact))
        });
        *spent += planner.work + 4 * relaxation.size();
        let mut all =
            Vec::from_iter(facts.iter().map(|&fact| Landmark { fact, is_goal: is_goal(&fact), enables: Vec::new() }));
        let achievers = pool.check().and_then(|()| relaxation.achievers(&pool.budget))?;
        for (place, &fact) in (0..).zip(&facts) {
            let Some((&first, others)) = achievers[fact].split_first() else { continue };
            let is_shared = |need: &&u32| others.iter().all(|&other| relaxation.needs[other].contains(need));
            let shared =
                relaxation.needs[first].iter().filter(is_shared).filter_map(|need| facts.binary_search(need).ok());
            shared.for_each(|before| all[before].enables.push(place));
        }
        Ok(Self(all))
    }

    /// The words of a set of them.
    pub(super) fn words(&self) -> usize {
        bits::words_for(self.0.len()).max(1)
    }

    /// Adds those of a state to the ones that its path `has_had`, and counts those that are still needed, or again.
    pub(super) fn count(&self, sas: &Sas, values: &[u32], has_had: &mut [u64]) -> u32 {
        let holds = |landmark: &Landmark| {
            let (variable, value) = sas.parts(landmark.fact);
            values[variable] == value
        };
        (0..).zip(&self.0).filter(|entry| holds(entry.1)).for_each(|(place, _)| bits::add(has_had, place));
        let is_needed = |(place, landmark): &(u32, &Landmark)| {
            let mut places = landmark.enables.iter().chain([place]);
            !holds(landmark) && (landmark.is_goal || places.any(|&place| !bits::has(has_had, place)))
        };
        (0..).zip(&self.0).filter(is_needed).count() as u32
    }
}
