//! Which of several methods goes on. No sample tells which kind of table suits a puzzle as well as the search does.
//!
//! Each has its own passes. The *leader* is the one that took least work to prove the highest cost that all have proved.
//! The others get a share of its work, which falls as that grows.

use fewest_search::parts::Deepening;

use super::method::Method;
use crate::heuristics::refinable::Work;

/// The leader may have this many times the work of another, and that plus 1 for each square of the second in its own.
const HANDICAP: (Work, Work) = (3, 4_000_000);

/// A pass of another is given up after this many times its forecast.
const OVERDRAFT: Work = 4;

pub(super) struct Entrant<'t> {
    pub(super) method: Box<dyn Method + 't>,
    pub(super) deepening: Deepening,
    pub(super) spent: Work,
    /// The mean estimate that the forecast is for.
    mean: f64,
    /// Each bound that it has come to, and what it had spent by then.
    marks: Vec<(u64, Work)>,
}

impl Entrant<'_> {
    /// What its next pass will take.
    pub(super) fn forecast(&self) -> Work {
        (self.deepening.forecast() * self.method.node_work() as f64) as Work
    }

    /// What it will have spent after its next level or pass.
    fn outlook(&self) -> Work {
        self.spent.saturating_add(self.forecast().min(self.method.price().map_or(Work::MAX, |price| price.work)))
    }
}

pub(super) struct Contest<'t> {
    pub(super) entrants: Vec<Entrant<'t>>,
    leader: usize,
    /// Whose turn it is.
    due: usize,
}

impl<'t> Contest<'t> {
    /// The first method begins.
    pub(super) fn new(methods: Vec<Box<dyn Method + 't>>) -> Self {
        let entrant =
            |method| Entrant { method, deepening: Deepening::default(), spent: 0, mean: 0.0, marks: Vec::new() };
        Self { entrants: methods.into_iter().map(entrant).collect(), leader: 0, due: 0 }
    }

    pub(super) fn due(&self) -> &Entrant<'t> {
        &self.entrants[self.due]
    }

    pub(super) fn due_mut(&mut self) -> &mut Entrant<'t> {
        &mut self.entrants[self.due]
    }

    pub(super) fn is_leader_due(&self) -> bool {
        self.due == self.leader
    }

    /// The one that has proved most.
    pub(super) fn foremost(&self) -> &Entrant<'t> {
        let all = self.entrants.iter().chain([&self.entrants[self.leader]]);
        all.max_by_key(|entrant| entrant.deepening.bound()).expect("there is a leader")
    }

    /// The most work that the due one may take for a pass.
    pub(super) fn most(&self) -> Work {
        let Entrant { spent, .. } = self.entrants[self.leader];
        let own = self.due().forecast().saturating_mul(OVERDRAFT).max(spent / handicap(spent));
        if self.is_leader_due() { Work::MAX } else { own.max(HANDICAP.1 / 64) }
    }

    /// Ends a turn that has taken so much work.
    pub(super) fn charge(&mut self, work: Work) {
        let own = self.due_mut();
        let (mean, bound) = (own.method.mean(), own.deepening.bound());
        if mean != own.mean {
            own.deepening.improve(mean - std::mem::replace(&mut own.mean, mean));
        }
        own.spent = own.spent.saturating_add(work);
        if own.marks.last().is_none_or(|mark| mark.0 < bound) {
            own.marks.push((bound, own.spent));
        }
        let places = || 0..self.entrants.len();
        let shared = self.entrants.iter().map(|entrant| entrant.deepening.bound()).min().unwrap_or(0);
        let spent_on = |place: &usize| {
            self.entrants[*place].marks.iter().find(|mark| mark.0 >= shared).map_or(Work::MAX, |mark| mark.1)
        };
        self.leader = places().min_by_key(spent_on).unwrap_or(0);
        let times = handicap(self.entrants[self.leader].spent);
        let weighed = |place: &usize| {
            self.entrants[*place].outlook().saturating_mul(if *place == self.leader { 1 } else { times })
        };
        self.due = places().min_by_key(weighed).unwrap_or(0);
    }
}

fn handicap(spent: Work) -> Work {
    HANDICAP.0 + (spent / HANDICAP.1).isqrt()
}
