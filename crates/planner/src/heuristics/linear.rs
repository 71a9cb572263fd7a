//! The heuristic for moves that commute. It estimates nothing, but its one level solves their linear system, and its own
//! search is that of the kernel.

use std::sync::atomic::Ordering::Relaxed;

use fewest_search::parts::{Deepening, Heuristic, Pass, ThreadPool, Tree};
use fewest_search::{Direction, Reason};

use super::refinable::{Context, DepthFirst, Ending, Halt, Hooks, Outlook, Price, Refinable, Setting, Work};
use crate::commuting::{Counters, Kernel, System, descend};

/// A kernel of up to so many members is searched in one pass, below a cost that takes this much work to find.
const AT_ONCE: f64 = 4e9;
const DESCENT_WORK: Work = 200_000;

struct Linear<'t> {
    /// Until they have become the system.
    counters: Option<Counters<'t>>,
    system: Option<System<'t>>,
    is_preferred: bool,
    deepening: Deepening,
}

/// `None` unless the task's operators only add to counters.
pub(super) fn heuristic<'t>(
    setting: Setting<'t>,
    pool: &ThreadPool,
) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    let task = setting.task.filter(|_| setting.may_go_depth_first);
    let Some(counters) = task.and_then(|task| Counters::new(task, setting.starts)) else { return Ok(None) };
    let is_preferred = counters.may_be_searched(pool)?;
    Ok(Some(Box::new(Linear { counters: Some(counters), system: None, is_preferred, deepening: Deepening::default() })))
}

impl Heuristic for Linear<'_> {
    fn raise(&self, _: Direction, _: &[u64], _: &mut [u64]) {}

    fn is_two_ended(&self) -> bool {
        true
    }
}

impl Refinable for Linear<'_> {
    fn price(&self) -> Option<Price> {
        self.counters.as_ref().map(Counters::price).map(|(work, bytes)| Price { work, bytes })
    }

    fn refine(&mut self, Context { pool, .. }: Context) -> Result<(), Reason> {
        let system = self.system.insert(System::new(self.counters.take().ok_or(Reason::Memory)?, pool)?);
        if let Some((cost, ..)) = descend(system, (DESCENT_WORK, 0), pool)?.filter(|_| system.size() <= AT_ONCE) {
            self.deepening = Deepening::within(cost, system.size());
        }
        Ok(())
    }

    fn work(&self) -> Work {
        0
    }

    fn describe(&self) -> Vec<String> {
        self.system.iter().filter(|system| self.is_preferred || !system.is_solvable()).map(System::describe).collect()
    }

    fn may_be_two_ended(&self) -> bool {
        true
    }

    fn depth_first(&mut self) -> Option<&mut dyn DepthFirst> {
        Some(self)
    }
}

impl DepthFirst for Linear<'_> {
    fn is_allowed(&self) -> bool {
        self.counters.is_some() || self.system.is_some()
    }

    fn is_preferred(&self) -> bool {
        self.is_preferred
    }

    fn outlook(&mut self) -> Outlook {
        // A cost that is known is worth as much as one that is proved, as the blind search must come that far too.
        let work = (self.deepening.forecast() * self.system.as_ref().map_or(0, Kernel::node_work) as f64) as Work;
        Outlook { bound: self.deepening.bound(), will_end: true, work }
    }

    fn rules_out(&mut self, _: Work, _: &ThreadPool) -> Result<bool, Reason> {
        Ok(self.system.as_ref().is_some_and(|system| !system.is_solvable()))
    }

    fn mishaps(&self) -> Vec<Option<usize>> {
        Vec::new()
    }

    fn pass(&mut self, hooks: Hooks, most: Work, spent: &mut Work, pool: &ThreadPool) -> Result<Option<Ending>, Halt> {
        let (system, before) = (self.system.as_ref().ok_or(Reason::Memory)?, pool.states.load(Relaxed));
        let work = || Kernel::node_work(system) * (pool.states.load(Relaxed).saturating_sub(before) + 100);
        let tick = || (hooks.has_done)(work());
        let kernel = Kernel::new(system, &tick, pool)?;
        let pass = self.deepening.pass(pool, &kernel, most / Kernel::node_work(system))?;
        *spent += work();
        Ok(match pass {
            Pass::Found(_, path) => {
                let (place, solution) = kernel.solution(&path[..kernel.width()]);
                let (cost, states) = system.play(place, &solution, pool)?;
                Some(Ending::Found(cost, states.chunks(system.words()).map(<[_]>::to_vec).collect()))
            }
            Pass::Exhausted => Some(Ending::Unreachable),
            Pass::Deeper => None,
        })
    }
}
