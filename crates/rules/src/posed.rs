//! A model as one search sees it: with the promises that this search relies on, and no others.
//!
//! Every engine is run on this one type, so that each is compiled once.

use std::sync::Arc;

use fewest_planner::heuristics::Work;
use fewest_planner::task::{self, NoTask, Task};
use fewest_planner::{Outline, Question, Route};
use fewest_search::parts::lock;
use fewest_search::{Direction, Features, Reason, Space, Successors};

use crate::ground::{self, Obstacle};
use crate::lang::literal::Move;
use crate::lang::{Error, Result};
use crate::space::Rules;
use crate::symmetry::Canonical;

/// A state of more scalars than this is seldom made in registers, and each further one adds so much to its work.
const FEW_SCALARS: Work = 128;
const SCALAR_WORK: Work = 2;

#[derive(Clone, Copy)]
pub(crate) struct Posed<'a> {
    pub(crate) rules: &'a Rules<'a>,
    pub(crate) is_reversible: bool,
    pub(crate) is_estimated: bool,
    pub(crate) symmetry: Option<&'a Canonical<'a>>,
    /// Further states to begin in, end to end.
    pub(crate) more_starts: &'a [u64],
}

impl<'a> Posed<'a> {
    /// Relies on no promise.
    pub(crate) fn plain(rules: &'a Rules<'a>) -> Self {
        Self { rules, is_reversible: false, is_estimated: false, symmetry: None, more_starts: &[] }
    }

    fn reduce(&self, states: &mut [u64]) -> Result<()> {
        self.symmetry.map_or(Ok(()), |symmetry| symmetry.reduce(states))
    }
}

impl Space for Posed<'_> {
    type Move = Move;
    type Error = Error;

    fn features(&self) -> Features<u64> {
        let mut features = self.rules.features();
        features.estimated = self.is_estimated;
        // A goal that names one state is its own image.
        if self.is_reversible && self.symmetry.is_none_or(Canonical::is_exact) {
            features.ends = self.rules.ends();
        }
        features
    }

    fn starts(&self) -> Result<Vec<u64>> {
        let mut starts = self.rules.starts()?;
        starts.reserve_exact(self.more_starts.len());
        starts.extend(self.more_starts);
        self.reduce(&mut starts).map(|()| starts)
    }

    fn expand(&self, states: &[u64], direction: Direction, out: &mut Successors<u64>) -> Result<()> {
        self.rules.expand(states, direction, out)?;
        self.reduce(&mut out.cells)
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<()> {
        self.rules.goals(states, found)
    }

    fn estimate(&self, states: &[u64], estimates: &mut [u64]) -> Result<()> {
        if self.is_estimated { self.rules.estimate(states, estimates) } else { Ok(()) }
    }

    fn cheapest_move(&self, from: &[u64], to: &[u64]) -> Result<Option<(Move, u64)>> {
        let Some(symmetry) = self.symmetry else { return self.rules.cheapest_move(from, to) };
        Ok(symmetry.step(from, to)?.map(|(by, cost, _)| (by, cost)))
    }

    fn toggles(&self) -> Option<&[u64]> {
        self.rules.toggles().filter(|_| self.symmetry.is_none())
    }

    fn stopped_by(&self, error: &Error) -> Option<Reason> {
        error.stopped()
    }
}

impl Question for Posed<'_> {
    fn ground(&self, starts: &[u64], steps: u64) -> Result<Task, NoTask> {
        let Rules { program, limits, obstacle, .. } = self.rules;
        let grounded = ground::task_avoiding(program, &program.avoids, starts, steps, limits);
        match (&grounded, &mut *lock(obstacle)) {
            (Err((NoTask::Stopped(_), _)), _) | (_, Obstacle::None) => {}
            (Err((_, met)), obstacle) => *obstacle = *met,
            (Ok(_), obstacle) => *obstacle = Obstacle::None,
        }
        let mut task = grounded.map_err(|failure| failure.0)?;
        // The image of a state need not be one that can be reached.
        if self.symmetry.is_none() {
            task::tighten(&mut task, starts);
        }
        Ok(task)
    }

    fn outline(&self, _: &[u64], steps: u64) -> Result<Outline, NoTask> {
        let sas = ground::outline(self.rules.program, steps, &self.rules.limits)?;
        Ok(Outline { sas: Arc::new(sas), is_exact: false })
    }

    fn state_work(&self) -> Work {
        let scalars = self.rules.program.layout.fields.iter().map(|field| field.lanes.count() as Work).sum::<Work>();
        SCALAR_WORK * scalars.saturating_sub(FEW_SCALARS)
    }

    fn unreduced(&self) -> Option<Self> {
        self.symmetry.map(|_| Self { symmetry: None, ..*self })
    }

    fn play(&self, route: &Route<Self>) -> Result<Route<Self>> {
        self.symmetry.map_or_else(|| Ok(route.clone()), |symmetry| symmetry.play(route))
    }

    fn has_dropped(&self, field: usize) -> bool {
        self.rules.has_dropped(field)
    }

    fn may_drop(&self, field: usize) {
        self.rules.may_drop(field);
    }
}
