//! The heuristic from pieces, and its IDA*, whose move pruning and group test grow with its work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use fewest_search::parts::{Deepening, Heuristic, Pass, ThreadPool, Tree};
use fewest_search::{Direction, Reason};

use super::group::{self, Verdict};
use super::levels::Levels;
use super::pruning::MovePruning;
use super::puzzle::Pieces;
use super::tree::PieceTree;
use crate::heuristics::pdb::Cache;
use crate::heuristics::refinable::{
    Context, DepthFirst, Ending, Halt, Hooks, Outlook, Price, Refinable, Setting, Work,
};

/// What a node takes, and what each PDB of a sum adds to that.
const NODE_WORK: [Work; 2] = [15, 7];

/// Move pruning takes about this part of the work of a pass, at so much for each of at most so many sequences.
const PRUNING_SHARE: Work = 30;
const SEQUENCE_WORK: Work = 1000;
const SEQUENCES: std::ops::RangeInclusive<Work> = 256..=1 << 19;

/// The group test may take this much at first, and this part of the work of a pass.
const GROUP_WORK: Work = 4_000_000;
const GROUP_SHARE: Work = 4;

struct PieceHeuristic<'t> {
    levels: Levels<'t>,
    deepening: Deepening,
    /// With the number of sequences that it was allowed.
    pruning: Option<(Work, MovePruning)>,
    /// With the work that it was allowed.
    verdict: Option<(Work, Verdict)>,
    /// The mean estimate that the forecast is for.
    mean: f64,
}

/// `None` unless the task's operators only permute.
pub(in crate::heuristics) fn heuristic<'t>(
    setting: Setting<'t>,
    pool: &ThreadPool,
) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    let Some(pieces) = setting.task.and_then(|task| Pieces::new(task, setting.starts, &pool.budget)) else {
        return Ok(None);
    };
    let (levels, (deepening, pruning, verdict, mean)) =
        (Levels::new(Arc::new(pieces), setting.entries, pool)?, Default::default());
    Ok(Some(Box::new(PieceHeuristic { levels, deepening, pruning, verdict, mean })))
}

impl PieceHeuristic<'_> {
    fn node_work(&self) -> Work {
        let first = self.levels.estimator.choice.terms.first();
        NODE_WORK[0] + NODE_WORK[1] * first.map_or(0, |term| term.pdbs.len() as Work)
    }
}

impl Heuristic for PieceHeuristic<'_> {
    fn raise(&self, _: Direction, states: &[u64], estimates: &mut [u64]) {
        let Levels { pieces, estimator, .. } = &self.levels;
        for (state, estimate) in states.chunks(pieces.task.variables.words).zip(estimates) {
            *estimate = estimator.estimate(&pieces.stickers(&pieces.task.variables.read(state))).max(*estimate);
        }
    }
}

impl Refinable for PieceHeuristic<'_> {
    fn price(&self) -> Option<Price> {
        self.levels.price()
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Work> {
        self.levels.price_if_kept(cache)
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        self.levels.refine(context)
    }

    fn work(&self) -> Work {
        (100 + 100 * self.levels.estimator.lookups()) as Work
    }

    fn rank_work(&self) -> Work {
        self.work() + 12 * self.levels.pieces.width as Work
    }

    fn add_ranks(&self, _: usize, states: &[u64], ranks: &mut [u64]) {
        let Levels { pieces, estimator, .. } = &self.levels;
        for (state, rank) in states.chunks(pieces.task.variables.words).zip(ranks) {
            *rank = rank.saturating_add(estimator.total(&pieces.stickers(&pieces.task.variables.read(state))));
        }
    }

    fn describe(&self) -> Vec<String> {
        self.levels.estimator.describe()
    }

    fn depth_first(&mut self) -> Option<&mut dyn DepthFirst> {
        Some(self)
    }
}

impl DepthFirst for PieceHeuristic<'_> {
    fn is_allowed(&self) -> bool {
        self.levels.pieces.has_no_free_moves()
    }

    fn is_preferred(&self) -> bool {
        self.levels.prefers_depth_first()
    }

    fn outlook(&mut self) -> Outlook {
        let mean = self.levels.estimator.choice.mean;
        if mean != self.mean {
            self.deepening.improve(mean - std::mem::replace(&mut self.mean, mean));
        }
        let (will_end, nodes) = (matches!(self.verdict, Some((_, Verdict::Reachable))), self.deepening.forecast());
        Outlook { bound: self.deepening.bound(), will_end, work: (nodes * self.node_work() as f64) as Work }
    }

    fn rules_out(&mut self, work: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        let most = GROUP_WORK.max(work / GROUP_SHARE);
        if self.verdict.is_none_or(|(before, verdict)| verdict == Verdict::OutOfWork && most / 4 >= before) {
            self.verdict = Some((most, group::test(&self.levels.pieces, &self.levels.plan, most, pool)?));
        }
        Ok(matches!(self.verdict, Some((_, Verdict::Unreachable))))
    }

    fn mishaps(&self) -> Vec<Option<usize>> {
        self.levels.pieces.mishaps.iter().map(|mishap| mishap.1).collect()
    }

    fn pass(&mut self, hooks: Hooks, most: Work, spent: &mut Work, pool: &ThreadPool) -> Result<Option<Ending>, Halt> {
        let (forecast, node_work) = (self.outlook().work, self.node_work());
        if self.rules_out(forecast, pool)? {
            return Ok(Some(Ending::Unreachable));
        }
        let pieces = &self.levels.pieces;
        let sequences = (forecast / PRUNING_SHARE / SEQUENCE_WORK).clamp(*SEQUENCES.start(), *SEQUENCES.end());
        let pruning = match self.pruning.take().filter(|known| sequences / 4 < known.0) {
            Some(known) => known,
            None => (sequences, MovePruning::new(pieces, sequences as usize, pool)?),
        };
        let mishaps = pieces.mishaps.iter().filter(|mishap| mishap.1.is_none_or(hooks.is_news)).map(|mishap| &mishap.0);
        let before = pool.states.load(Relaxed);
        let tick = || (hooks.has_done)(node_work * pool.states.load(Relaxed).saturating_sub(before));
        let pruning = &self.pruning.insert(pruning).1;
        let tree = PieceTree::new(&self.levels, pruning, mishaps.collect(), (hooks.is_sound, &tick), pool);
        let pass = self.deepening.pass(pool, &tree, most / node_work)?;
        *spent += node_work * (pool.states.load(Relaxed) - before + 100);
        Ok(match pass {
            Pass::Found(cost, path) => {
                let states = path.rchunks(tree.width()).map(|cells| pieces.pack(tree.state(cells)));
                Some(Ending::Found(cost, states.collect()))
            }
            Pass::Exhausted => Some(Ending::Unreachable),
            Pass::Deeper => None,
        })
    }
}
