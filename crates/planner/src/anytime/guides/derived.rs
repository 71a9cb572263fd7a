//! The derived heuristics as a guide. Their PDBs grow with the searches that read them, and prove dead ends.

use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use crate::anytime::terrain::{Before, Guide};
use crate::heuristics::{self, Cache, Context, Maximum, Refinable, Setting, Work};
use crate::task::Task;

/// The entries of the first PDBs.
const FIRST_ENTRIES: u64 = 1 << 9;

/// PDBs take at most this part of the free memory.
const MEMORY_SHARE: u64 = 8;

pub(in crate::anytime) struct Derived<'t> {
    heuristic: Maximum<'t>,
    width: usize,
    /// What it takes to read the scalars of a state.
    reading: Work,
    /// Whether no move faults or leaves a domain, which only an exact search would report.
    is_sound: bool,
    is_begun: bool,
    is_at_top: bool,
}

impl<'t> Derived<'t> {
    pub(in crate::anytime) fn new(
        task: &'t Task,
        starts: &'t [u64],
        pool: &ThreadPool,
    ) -> Result<Option<Self>, Reason> {
        let setting = Setting { task, starts, entries: FIRST_ENTRIES, is_two_ended: false };
        let heuristic = Maximum::new(setting, heuristics::all(setting, pool)?);
        Ok(heuristic.map(|heuristic| Self {
            heuristic,
            width: task.variables.words,
            reading: 12 * task.variables.all.iter().filter(|variable| variable.bits.is_some()).count() as Work,
            is_sound: task.mishaps.is_empty(),
            is_begun: false,
            is_at_top: false,
        }))
    }
}

impl Guide for Derived<'_> {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        ranks.fill(0);
        self.heuristic.add_ranks(states, ranks);
        Ok(())
    }

    fn work(&self) -> Work {
        self.heuristic.work() + self.reading
    }

    fn refine(&mut self, most: Work, pool: &ThreadPool) -> Result<Work, Reason> {
        let (cache, mut spent) = (Cache::new(None, &pool.options.limits), 0);
        while let Some(price) = self.heuristic.price().filter(|_| !self.is_at_top)
            && price.work.saturating_add(spent) <= most.saturating_mul(if self.is_begun { 1 } else { 4 })
            && price.bytes <= pool.budget.free() / MEMORY_SHARE
        {
            cache.allow(most.saturating_mul(4));
            match self.heuristic.refine(Context { pool, cache: &cache }) {
                Err(Reason::Memory) => self.is_at_top = true,
                refined => refined?,
            }
            (spent, self.is_begun) = (spent + price.work.max(cache.take_work()), true);
        }
        Ok(spent)
    }

    fn bound(&self, starts: &[u64]) -> u64 {
        let bound = |start: &[u64]| {
            let mut estimate = [0];
            self.heuristic.raise(Direction::Forward, start, &mut estimate);
            estimate[0]
        };
        // That there is no way at all is for the exact search to say.
        starts.chunks(self.width).map(bound).min().filter(|&bound| bound < u64::MAX && self.is_sound).unwrap_or(0)
    }
}
