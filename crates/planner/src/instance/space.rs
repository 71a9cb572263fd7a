//! An instance as a state space, and as a question.

use std::sync::Arc;

use fewest_search::{Direction, Features, Limits, Reason, Solution, Space, Successors};

use super::prepared::Instance;
use crate::heuristics::Work;
use crate::question::{Outline, Question, Route};
use crate::sas::{self, Fact, Orbits};
use crate::task::{NoTask, Task};

/// The successors of one state are counted against the limit once they take more words.
const LARGE: usize = 1 << 15;

/// An instance as one search sees it. Its only errors are limits.
#[derive(Clone, Copy)]
pub(super) struct Posed<'a> {
    pub(super) instance: &'a Instance,
    pub(super) limits: &'a Limits,
    /// Whether only the moves of stubborn sets are made.
    pub(super) is_pruned: bool,
    pub(super) orbits: Option<&'a Orbits>,
}

impl Posed<'_> {
    /// The cheapest operator from one state to another, or to one whose representative that is.
    fn cheapest(&self, from: &[u64], to: &[u64]) -> Option<u32> {
        let (Instance { sas, generator, .. }, mut applicable) = (self.instance, Vec::new());
        generator.applicable(sas, from, &mut Vec::new(), &mut applicable);
        let leads_there = |&operator: &u32| {
            let mut after = from.to_vec();
            generator.apply(sas, operator, from, &mut after);
            self.orbits.inspect(|orbits| orbits.reduce(&mut after, &mut Vec::new(), |_| {}));
            after == to
        };
        applicable.into_iter().filter(leads_there).min_by_key(|&operator| (sas.costs[operator as usize], operator))
    }

    /// The solution through some states, if moves lead through them.
    pub(super) fn through<'s>(
        &self,
        mut states: impl Iterator<Item = &'s [u64]>,
    ) -> Result<Option<Route<Self>>, Reason> {
        let Some(mut before) = states.next() else { return Ok(None) };
        let mut route = Solution::new(0, before.to_vec(), Vec::new());
        for state in states {
            let Some((label, cost)) = self.limits.check().and_then(|()| self.cheapest_move(before, state))? else {
                return Ok(None);
            };
            route.steps.push((label, state.to_vec()));
            (route.cost, before) = (route.cost + cost, state);
        }
        Ok(Some(route))
    }
}

impl Space for Posed<'_> {
    type Move = u32;
    type Error = Reason;

    fn features(&self) -> Features<u64> {
        let mut features = Features::new(self.instance.start.len());
        features.weighted = self.instance.is_weighted;
        features
    }

    fn starts(&self) -> Result<Vec<u64>, Reason> {
        // Where pruning has left no goal, no search is needed.
        Ok(if self.instance.sas.goals.is_empty() { Vec::new() } else { self.instance.start.clone() })
    }

    fn expand(&self, states: &[u64], _: Direction, out: &mut Successors<u64>) -> Result<(), Reason> {
        let (Instance { sas, generator, stubborn, is_weighted, .. }, words) =
            (self.instance, self.instance.start.len());
        let (mut open, mut applicable, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        for state in states.chunks_exact(words) {
            generator.applicable(sas, state, &mut open, &mut applicable);
            if let Some(stubborn) = stubborn.as_ref().filter(|_| self.is_pruned) {
                stubborn.prune(sas, state, &mut applicable);
            }
            if applicable.len() * words > LARGE {
                self.limits.budget().lease().grow(applicable.len().saturating_mul(16 * words))?;
            }
            let first = out.cells.len();
            out.cells.resize(first + applicable.len() * words, 0);
            for (&operator, after) in applicable.iter().zip(out.cells[first..].chunks_exact_mut(words)) {
                if let [only] = after {
                    *only = state[0]
                } else {
                    after.copy_from_slice(state)
                }
                generator.apply(sas, operator, state, after);
                self.orbits.inspect(|orbits| orbits.reduce(after, &mut scratch, |_| {}));
            }
            if *is_weighted {
                out.costs.extend(applicable.iter().map(|&operator| u64::from(sas.costs[operator as usize])));
            }
            out.ends.push(out.ends.last().unwrap_or(&0) + applicable.len());
            if out.is_full() {
                break;
            }
        }
        Ok(())
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<(), Reason> {
        let Instance { sas, generator, start, .. } = self.instance;
        let states = states.chunks_exact(start.len()).enumerate();
        found.extend(states.filter(|(_, state)| generator.is_goal(sas, state)).map(|entry| entry.0));
        Ok(())
    }

    fn cheapest_move(&self, from: &[u64], to: &[u64]) -> Result<Option<(u32, u64)>, Reason> {
        let sas = &self.instance.sas;
        Ok(self.cheapest(from, to).map(|operator| (sas.labels[operator as usize], sas.costs[operator as usize].into())))
    }

    fn stopped_by(&self, error: &Reason) -> Option<Reason> {
        Some(*error)
    }
}

impl Question for Posed<'_> {
    fn ground(&self, _: &[u64], _: u64) -> Result<Task, NoTask> {
        let (sas, start) = self.instance.permuting.as_ref().ok_or(NoTask::Never)?;
        let written = sas::as_pieces(sas, start, &self.limits.budget()).map_err(NoTask::Stopped)?;
        written.map(|(task, _)| task).ok_or(NoTask::Never)
    }

    fn outline(&self, _: &[u64], _: u64) -> Result<Outline, NoTask> {
        Ok(Outline { sas: Arc::clone(&self.instance.sas), is_exact: true })
    }

    fn state_work(&self) -> Work {
        self.instance.state_work
    }

    fn unreduced(&self) -> Option<Self> {
        self.orbits.map(|_| Self { orbits: None, ..*self })
    }

    fn play(&self, route: &Route<Self>) -> Result<Route<Self>, Reason> {
        let (Instance { sas, generator, .. }, Some(orbits)) = (self.instance, self.orbits) else {
            return Ok(route.clone());
        };
        // For each fact of a representative, the one that it stands for.
        let (mut real, mut states) = (Vec::from_iter(0..sas.facts() as Fact), vec![route.start.clone()]);
        for (from, (_, to)) in
            std::iter::once(&route.start).chain(route.steps.iter().map(|step| &step.1)).zip(&route.steps)
        {
            self.limits.check()?;
            let (mut after, mut values) = (from.clone(), vec![0; sas.variables.all.len()]);
            generator.apply(sas, self.cheapest(from, to).expect("the search has made this move"), from, &mut after);
            for (variable, value) in sas.variables.read_wide(&after).into_iter().enumerate() {
                let (variable, value) = sas.parts(real[sas.fact(variable, value) as usize]);
                values[variable] = value;
            }
            states.push(sas.variables.pack(&values));
            orbits.reduce(&mut after, &mut Vec::new(), |images| {
                images.iter().zip(real.clone()).for_each(|(&image, meant)| real[image as usize] = meant);
            });
        }
        let played = Self { orbits: None, ..*self }.through(states.iter().map(Vec::as_slice))?;
        Ok(played.expect("a symmetry takes moves to moves"))
    }

    fn has_dropped(&self, _: usize) -> bool {
        false
    }

    fn may_drop(&self, _: usize) {}
}
