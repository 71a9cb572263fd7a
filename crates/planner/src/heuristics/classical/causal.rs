//! Which operators change each variable, and which variables bear on one another: the causal graph.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use crate::rows::Rows;
use crate::sas::Sas;

/// What patterns are chosen and projected from.
pub(super) struct Causal<'t> {
    pub(super) sas: &'t Sas,
    /// The packed states that all others come from; none if any state may be met.
    pub(super) starts: &'t [u64],
    /// The operators that change each variable.
    pub(super) affecting: Rows<u32>,
    /// For each variable, those that may make a pattern with it tell more: what its operators read, and the variables
    /// of the goal whose operators read or change it (Pommerening, Röger and Helmert 2013).
    pub(super) related: Rows<u32>,
    /// The variables of the goal.
    pub(super) goals: Vec<usize>,
}

impl<'t> Causal<'t> {
    pub(super) fn new(sas: &'t Sas, starts: &'t [u64], pool: &ThreadPool) -> Result<Self, Reason> {
        let (count, budget) = (sas.variables.all.len(), &pool.budget);
        let changed = sas.effects.pairs().map(|(operator, id)| (sas.change(id).variable as u32, operator));
        let (affecting, mut is_goal) = (Rows::grouped(count, changed, budget)?, vec![false; count]);
        let fits = |variable: usize| sas.variables.all[variable].bits.is_some();
        sas.goals.iter().for_each(|goal| sas.each_read(goal, &mut |variable| is_goal[variable] = fits(variable)));
        let (mut arcs, mut marks) = (List::new(budget), vec![[usize::MAX; 2]; count]);
        for variable in (0..count).filter(|&variable| fits(variable)) {
            let mut found = Vec::new();
            let mut note = |other: usize, is_read: bool| {
                for (mark, arc) in marks[other].iter_mut().zip([(variable, other), (other, variable)]) {
                    let is_arc = if arc.0 == variable { is_read } else { is_goal[variable] };
                    if is_arc && other != variable && fits(other) && std::mem::replace(mark, variable) != variable {
                        found.push((arc.0 as u32, arc.1 as u32));
                    }
                }
            };
            for (round, &operator) in affecting[variable as u32].iter().enumerate() {
                pool.check_at(round)?;
                sas.each_read(&sas.preconditions[operator], &mut |other| note(other, true));
                for &id in &sas.effects[operator] {
                    match sas.change(id).variable {
                        own if own == variable => sas.each_source(id, &mut |other| note(other, true)),
                        other => note(other, false),
                    }
                }
            }
            pool.check().and_then(|()| arcs.extend(&found))?;
        }
        let related = Rows::grouped(count, arcs.iter().copied(), budget)?;
        Ok(Self { sas, starts, affecting, related, goals: (0..count).filter(|&variable| is_goal[variable]).collect() })
    }

    /// The patterns that have one related variable more, some of them twice.
    pub(super) fn extensions(&self, pattern: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        let related = pattern.iter().flat_map(|&variable| &self.related[variable as u32]);
        related.filter_map(|&other| with(pattern, other as usize))
    }
}

/// A pattern with one more variable, unless it has that. Its variables rise.
pub(super) fn with(pattern: &[usize], variable: usize) -> Option<Vec<usize>> {
    let place = pattern.binary_search(&variable).err()?;
    Some([&pattern[..place], &[variable], &pattern[place..]].concat())
}
