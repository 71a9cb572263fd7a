//! Its levels and its passes, as a `Method`.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::levels::Levels;
use super::pruning::MovePruning;
use super::tree::PieceTree;
use crate::heuristics::pdb::Cache;
use crate::heuristics::pieces::method::{Method, Passing};
use crate::heuristics::pieces::plan::Plan;
use crate::heuristics::pieces::puzzle::Pieces;
use crate::heuristics::refinable::{Context, Ending, Halt, Price, Work};

/// What a node takes, and what each PDB of a sum adds to that.
const NODE_WORK: [Work; 2] = [15, 7];

/// Move pruning takes about this part of the work of a pass, at so much for each of at most so many sequences.
const PRUNING_SHARE: Work = 30;
const SEQUENCE_WORK: Work = 1000;
const SEQUENCES: std::ops::RangeInclusive<Work> = 256..=1 << 19;

pub(in crate::heuristics::pieces) struct General<'t> {
    levels: Levels<'t>,
    /// With the number of sequences that it was allowed.
    pruning: Option<(Work, MovePruning)>,
}

impl<'t> General<'t> {
    /// The first PDBs have about `entries` for each core.
    pub(in crate::heuristics::pieces) fn new(pieces: &Arc<Pieces<'t>>, plan: &Arc<Plan>, entries: u64) -> Self {
        Self { levels: Levels::new(Arc::clone(pieces), Arc::clone(plan), entries), pruning: None }
    }
}

impl Method for General<'_> {
    fn price(&self) -> Option<Price> {
        self.levels.price()
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Price> {
        Some(Price { work: self.levels.price_if_kept(cache)?, ..self.price()? })
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        self.levels.refine(context)
    }

    fn estimate(&self, state: &[u8]) -> u64 {
        self.levels.estimator.estimate(state)
    }

    fn total(&self, state: &[u8]) -> u64 {
        self.levels.estimator.total(state)
    }

    fn mean(&self) -> f64 {
        self.levels.estimator.choice.mean
    }

    fn work(&self) -> Work {
        (100 + 100 * self.levels.estimator.lookups()) as Work
    }

    fn node_work(&self) -> Work {
        let first = self.levels.estimator.choice.terms.first();
        NODE_WORK[0]
            + NODE_WORK[1] * first.map_or(0, |term| term.pdbs.len() as Work)
            + self.levels.estimator.breakpoints.as_ref().map_or(0, |_| 2 * self.levels.pieces.width as Work)
    }

    fn describe(&self) -> Vec<String> {
        self.levels.estimator.describe()
    }

    fn prepare(&mut self, _: u64, forecast: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        let sequences = (forecast / PRUNING_SHARE / SEQUENCE_WORK).clamp(*SEQUENCES.start(), *SEQUENCES.end());
        self.pruning.take_if(|known| sequences / 4 >= known.0);
        if self.pruning.is_none() {
            self.pruning = Some((sequences, MovePruning::new(&self.levels.pieces, sequences as usize, pool)?));
        }
        Ok(false)
    }

    fn pass(&self, passing: Passing) -> Result<Option<Ending>, Halt> {
        let (pieces, Passing { hooks, tick, pool, .. }) = (&self.levels.pieces, &passing);
        let mishaps = pieces.mishaps.iter().filter(|mishap| mishap.1.is_none_or(hooks.is_news)).map(|mishap| &mishap.0);
        let (_, pruning) = self.pruning.as_ref().expect("it has been prepared");
        let tree = PieceTree::new(&self.levels, pruning, mishaps.collect(), (hooks.is_sound, *tick), pool);
        passing.through(&tree, |path| path.iter().map(|cells| pieces.pack(tree.state(cells))).collect())
    }
}
