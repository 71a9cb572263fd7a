//! The heuristic from pieces, and its IDA*: the methods that apply, and a group test that grows with their work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use super::contest::Contest;
use super::cosets::Cosets;
use super::general::General;
use super::group::{self, Verdict};
use super::method::{Method, Passing};
use super::plan::Plan;
use super::puzzle::Pieces;
use super::sliding::Sliding;
use crate::heuristics::pdb::Cache;
use crate::heuristics::refinable::{
    Context, DepthFirst, Ending, Halt, Hooks, Outlook, Price, Refinable, Setting, Work,
};

/// The group test may take this much at first, and this part of the work of a pass.
const GROUP_WORK: Work = 4_000_000;
const GROUP_SHARE: Work = 4;

/// What a pass takes besides its nodes, in nodes.
const PASS_NODES: u64 = 100;

struct PieceHeuristic<'t> {
    pieces: Arc<Pieces<'t>>,
    plan: Arc<Plan>,
    /// Whether the core alone says where moves can go.
    is_decided: bool,
    contest: Contest<'t>,
    /// With the work that it was allowed.
    verdict: Option<(Work, Verdict)>,
}

/// `None` unless the task's operators only permute.
pub(in crate::heuristics) fn heuristic<'t>(
    setting: Setting<'t>,
    pool: &ThreadPool,
) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    let Some(pieces) = setting.task.and_then(|task| Pieces::new(task, setting.starts, &pool.budget)) else {
        return Ok(None);
    };
    let (plan, pieces) = (Arc::new(Plan::new(&pieces, pool)?), Arc::new(pieces));
    // The special tables are quick to read only from move to move.
    let special = Some(&pieces).filter(|pieces| setting.may_go_depth_first && pieces.has_no_free_moves());
    let sliding = special.and_then(|pieces| Sliding::new(pieces, setting.entries, pool));
    let is_decided = sliding.is_some() || plan.decides_all_preconditions(&pieces);
    let mut methods = Vec::from_iter(sliding.map(|it| Box::new(it) as Box<dyn Method>));
    if methods.is_empty() {
        methods.push(Box::new(General::new(&pieces, &plan, setting.entries)));
        methods.extend(
            special.and_then(|pieces| Cosets::new(pieces, setting.entries, &pool.budget)).map(|it| Box::new(it) as _),
        );
    }
    Ok(Some(Box::new(PieceHeuristic { pieces, plan, is_decided, contest: Contest::new(methods), verdict: None })))
}

impl PieceHeuristic<'_> {
    fn methods(&self) -> impl Iterator<Item = &dyn Method> {
        self.contest.entrants.iter().map(|entrant| &*entrant.method as _)
    }

    /// The stickers of each packed state.
    fn stickers(&self, states: &[u64]) -> impl Iterator<Item = Vec<u8>> {
        let variables = &self.pieces.task.variables;
        states.chunks(variables.words).map(|state| self.pieces.stickers(&variables.read(state)))
    }
}

impl Heuristic for PieceHeuristic<'_> {
    fn raise(&self, _: Direction, states: &[u64], estimates: &mut [u64]) {
        for (state, estimate) in self.stickers(states).zip(estimates) {
            *estimate = self.methods().map(|method| method.estimate(&state)).fold(*estimate, u64::max);
        }
    }
}

impl Refinable for PieceHeuristic<'_> {
    fn price(&self) -> Option<Price> {
        self.contest.due().method.price()
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Price> {
        self.contest.due().method.price_if_kept(cache)
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let price = self.price_if_kept(context.cache).or_else(|| self.price()).unwrap_or_default();
        match self.contest.due_mut().method.refine(context) {
            // A method that trails must not end the levels of the others.
            Err(Reason::Memory) if !self.contest.is_leader_due() => self.contest.charge(price.work.saturating_mul(4)),
            refined => refined.map(|()| self.contest.charge(price.work))?,
        }
        Ok(())
    }

    fn work(&self) -> Work {
        self.methods().map(Method::work).sum()
    }

    fn rank_work(&self) -> Work {
        self.work() + 12 * self.pieces.width as Work
    }

    fn add_ranks(&self, _: usize, states: &[u64], ranks: &mut [u64]) {
        for (state, rank) in self.stickers(states).zip(ranks) {
            *rank = self.methods().map(|method| method.total(&state)).fold(*rank, u64::saturating_add);
        }
    }

    fn describe(&self) -> Vec<String> {
        let mut descriptions =
            [&*self.contest.foremost().method].into_iter().chain(self.methods()).map(Method::describe);
        descriptions.find(|parts| !parts.is_empty()).unwrap_or_default()
    }

    fn depth_first(&mut self) -> Option<&mut dyn DepthFirst> {
        Some(self)
    }
}

impl DepthFirst for PieceHeuristic<'_> {
    fn is_allowed(&self) -> bool {
        self.pieces.has_no_free_moves()
    }

    /// Where other preconditions matter, move pruning leaves too many paths to each state.
    fn is_preferred(&self) -> bool {
        self.is_allowed() && self.is_decided
    }

    fn outlook(&mut self) -> Outlook {
        let (will_end, bound) =
            (matches!(self.verdict, Some((_, Verdict::Reachable))), self.contest.foremost().deepening.bound());
        Outlook { bound, will_end, work: self.contest.due().forecast() }
    }

    fn rules_out(&mut self, work: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        let most = GROUP_WORK.max(work / GROUP_SHARE);
        if self.verdict.is_none_or(|(before, verdict)| verdict == Verdict::OutOfWork && most / 4 >= before) {
            let mut verdict = group::test(&self.pieces, &self.plan, most, pool)?;
            if verdict == Verdict::Reachable && !self.is_decided {
                verdict = Verdict::Unknown;
            }
            for method in self.methods() {
                verdict = if verdict == Verdict::Unknown { method.verdict(most, pool)? } else { verdict };
            }
            self.verdict = Some((most, verdict));
        }
        Ok(matches!(self.verdict, Some((_, Verdict::Unreachable))))
    }

    fn mishaps(&self) -> Vec<Option<usize>> {
        self.pieces.mishaps.iter().map(|mishap| mishap.1).collect()
    }

    fn pass(&mut self, hooks: Hooks, most: Work, spent: &mut Work, pool: &ThreadPool) -> Result<Option<Ending>, Halt> {
        let (forecast, most) = (self.contest.due().forecast(), most.min(self.contest.most()));
        if self.rules_out(forecast, pool)? {
            return Ok(Some(Ending::Unreachable));
        }
        let own = self.contest.due_mut();
        if own.method.prepare(own.deepening.bound(), forecast, pool)? {
            own.deepening.improve(0.0);
        }
        let (before, node_work) = (pool.states.load(Relaxed), own.method.node_work());
        let tick = &|| (hooks.has_done)(node_work * pool.states.load(Relaxed).saturating_sub(before));
        let passing = Passing { deepening: &mut own.deepening, most_nodes: most / node_work, hooks, tick, pool };
        let ending = own.method.pass(passing)?;
        let work = node_work * (pool.states.load(Relaxed) - before + PASS_NODES);
        *spent += work;
        self.contest.charge(work);
        Ok(ending)
    }
}
