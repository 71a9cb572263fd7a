//! The derived heuristics as guides. Their PDBs grow with the searches that read them, and prove dead ends.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use crate::anytime::terrain::{Before, Guide};
use crate::heuristics::{self, Cache, Context, Maximum, Refinable, Setting, Work};
use crate::task::Task;

/// The entries of the first PDBs.
const FIRST_ENTRIES: u64 = 1 << 9;

/// PDBs take at most this part of the free memory.
const MEMORY_SHARE: u64 = 8;

/// One way to rank by the heuristics.
pub(in crate::anytime) struct Derived<'t> {
    task: &'t Task,
    variant: usize,
    shared: Arc<RwLock<Levels<'t>>>,
}

struct Levels<'t> {
    heuristic: Maximum<'t>,
    is_begun: bool,
    is_at_top: bool,
}

impl<'t> Derived<'t> {
    pub(in crate::anytime) fn all(task: &'t Task, starts: &'t [u64], pool: &ThreadPool) -> Result<Vec<Self>, Reason> {
        let setting = Setting {
            task: Some(task),
            sas: None,
            starts,
            entries: FIRST_ENTRIES,
            is_two_ended: false,
            has_images: false,
            may_go_depth_first: false,
        };
        let Some(heuristic) = Maximum::new(setting, heuristics::all(setting, pool)?) else { return Ok(Vec::new()) };
        let variants = 0..heuristic.variants();
        let shared = Arc::new(RwLock::new(Levels { heuristic, is_begun: false, is_at_top: false }));
        Ok(variants.map(|variant| Self { task, variant, shared: Arc::clone(&shared) }).collect())
    }

    fn levels(&self) -> RwLockReadGuard<'_, Levels<'t>> {
        self.shared.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Guide for Derived<'_> {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        ranks.fill(0);
        self.levels().heuristic.add_ranks(self.variant, states, ranks);
        Ok(())
    }

    fn work(&self) -> Work {
        self.levels().heuristic.rank_work()
    }

    fn refine(&mut self, most: Work, pool: &ThreadPool) -> Result<Work, Reason> {
        let Levels { heuristic, is_begun, is_at_top } =
            &mut *self.shared.write().unwrap_or_else(PoisonError::into_inner);
        let (cache, mut spent) = (Cache::new(None, &pool.options.limits), 0);
        while let Some(price) = heuristic.price().filter(|_| !*is_at_top)
            && price.work.saturating_add(spent) <= most.saturating_mul(if *is_begun { 1 } else { 4 })
            && price.bytes <= pool.budget.free() / MEMORY_SHARE
        {
            cache.allow(most.saturating_mul(4));
            match heuristic.refine(Context::new(pool, &cache)) {
                Err(Reason::Memory) => *is_at_top = true,
                refined => refined?,
            }
            (spent, *is_begun) = (spent + price.work.max(cache.take_work()), true);
        }
        Ok(spent)
    }

    fn bound(&self, starts: &[u64]) -> u64 {
        // Where a move may fault or leave a domain, only an exact search says what its bound rests on.
        if self.variant > 0 || !self.task.mishaps.is_empty() {
            return 0;
        }
        let bound = |start: &[u64]| {
            let mut estimate = [0];
            self.levels().heuristic.raise(Direction::Forward, start, &mut estimate);
            estimate[0]
        };
        // That there is no way at all is for that to say too.
        starts.chunks(self.task.variables.words).map(bound).min().filter(|&bound| bound < u64::MAX).unwrap_or(0)
    }
}
