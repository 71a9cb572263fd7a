//! The levels of the heuristic from pieces: which PDBs each level has, what they will take, and filling them.

use std::hash::Hash;
use std::sync::Arc;

use fewest_search::Reason;
use xxhash_rust::xxh3::Xxh3;

use super::estimator::{Estimator, PiecePdb, SAMPLES};
use super::images::images;
use crate::heuristics::pdb::Join;
use crate::heuristics::pdb::factor::MOST_IDS;
use crate::heuristics::pdb::{Abstraction, Cache, MOST_ENTRIES, Scale};
use crate::heuristics::pieces::pattern::{Partition, Pattern};
use crate::heuristics::pieces::plan::{Plan, Shape};
use crate::heuristics::pieces::puzzle::Pieces;
use crate::heuristics::refinable::{Context, Price, Work};

/// Both joins are tried until PDBs have so many entries for each core, or if they are close, the second many.
const TRIED: [u64; 2] = [1 << 11, 1 << 19];
const CLOSE: f64 = 0.85;

/// What a factor takes for each abstract state and move.
const FACTOR_WORK: f64 = 8.0;

/// After a level that has gained nothing, the next must be worth this many times its price.
const RELUCTANCE: u64 = 8;

/// A PDB that a level needs, and whether it is the first of its join.
type Wanted<'r> = (Join, &'r Shape, bool);

#[derive(Clone, Hash)]
struct Level {
    /// The most entries of a PDB, for each core.
    entries: u64,
    shapes: Vec<(Join, Vec<Shape>)>,
}

impl Level {
    fn wanted(&self) -> impl Iterator<Item = Wanted<'_>> {
        self.shapes
            .iter()
            .flat_map(|(join, shapes)| shapes.iter().enumerate().map(|(place, shape)| (*join, shape, place == 0)))
    }
}

pub(super) struct Levels<'p> {
    pub(super) pieces: Arc<Pieces<'p>>,
    pub(super) plan: Arc<Plan>,
    pub(super) estimator: Estimator<'p>,
    pdbs: Vec<Arc<PiecePdb>>,
    joins: Vec<Join>,
    next: Option<Level>,
    reluctance: u64,
}

impl<'p> Levels<'p> {
    /// The first PDBs have about `entries` for each core.
    pub(super) fn new(pieces: Arc<Pieces<'p>>, plan: Arc<Plan>, entries: u64) -> Self {
        // Best-first search finds each row and column afresh, so further images would cost it more than they save.
        let is_depth_first = pieces.has_no_free_moves() && plan.decides_all_preconditions(&pieces);
        let estimator = Estimator::new(&pieces, images(&pieces, &plan.core.labelling, is_depth_first));
        let joins = vec![Join::Sum, Join::Max];
        let mut heuristic = Self { pieces, plan, estimator, pdbs: Vec::new(), joins, next: None, reluctance: 1 };
        heuristic.look_ahead(entries);
        heuristic
    }

    /// Finds the first level from `entries` up that has a new PDB.
    fn look_ahead(&mut self, entries: u64) {
        let levels = std::iter::successors(Some(entries), |entries| Some(2 * entries));
        let levels =
            levels.take_while(|entries| entries * u64::from(self.plan.core.orbit.dead().max(1)) <= MOST_ENTRIES);
        let shapes =
            |entries, join| (join, self.plan.shapes(&self.pieces, join, entries, self.estimator.images.len() > 2));
        let level = |entries| Level { entries, shapes: self.joins.iter().map(|&join| shapes(entries, join)).collect() };
        self.next = levels.map(level).find(|level| !self.missing(level).is_empty());
    }

    /// The first PDB of a sum differs from the others of its shape.
    fn known(&self, (join, shape, is_first): Wanted) -> Option<&Arc<PiecePdb>> {
        let mut own = self.pdbs.iter().filter(|pdb| pdb.join == join).enumerate();
        own.find(|(place, pdb)| pdb.shape == *shape && (join == Join::Max || (*place == 0) == is_first))
            .map(|entry| entry.1)
    }

    fn missing<'r>(&self, level: &'r Level) -> Vec<Wanted<'r>> {
        level.wanted().filter(|&wanted| self.known(wanted).is_none()).collect()
    }

    /// Stands for a level of this puzzle among those that have been kept.
    fn key(&self, level: &Level) -> u64 {
        let mut hasher = Xxh3::new();
        (&self.pieces.moves, &self.pieces.prices, &self.pieces.goals, level).hash(&mut hasher);
        hasher.digest()
    }

    /// What the next level takes if its PDBs have only to be fetched, as they seem to be.
    pub(super) fn price_if_kept(&self, cache: &Cache) -> Option<Work> {
        let level = self.next.as_ref().filter(|level| cache.has_kept(|| self.key(level)))?;
        let price = |wanted: Wanted| {
            let [rows, columns] = self.plan.sizes(&self.pieces, wanted.1);
            ((rows + columns) * self.pieces.moves.len() as f64 * FACTOR_WORK + rows * columns) as Work
        };
        Some(self.missing(level).into_iter().map(price).sum::<Work>().saturating_mul(self.reluctance))
    }

    fn scale(&self, join: Join) -> Scale {
        Scale::new(&self.pieces.task.operators, self.plan.shares.iter().copied().filter(|_| join == Join::Sum))
    }

    /// About how many entries of a PDB stand for a state; in the others, two pieces share a place.
    fn real_entries(&self, shape: &Shape) -> f64 {
        self.plan.ways(&self.pieces, &[&shape.column[..], &shape.row].concat())
    }

    /// What the row or the column of a PDB pays. In a sum, the first pays for the moves that change only the core.
    fn partition(&self, (join, _, is_first): Wanted, is_column: bool) -> Partition<'_> {
        let is_sum = join == Join::Sum;
        Partition {
            scale: self.scale(join),
            shares: is_sum.then_some(&self.plan.shares),
            pays_whole: is_column && (is_first || !is_sum),
            free_tracks: if is_column && is_sum { self.plan.named.len() } else { 0 },
        }
    }

    fn fill(&self, wanted: &[Wanted], Context { pool, cache, .. }: Context) -> Result<Vec<PiecePdb>, Reason> {
        let factors = wanted.iter().flat_map(|&own| {
            [(&own.1.row[..], self.partition(own, false)), (&own.1.column, self.partition(own, true))]
        });
        let mut factors = Pattern::several(&self.pieces, &Vec::from_iter(factors), MOST_IDS, pool)?.into_iter();
        let has_preconditions = self.pieces.moves.iter().any(|shuffle| !shuffle.demands.0.is_empty());
        let pdb = |&(join, shape, _): &Wanted| {
            let [row, column] = [(); 2].map(|()| factors.next().expect("each table has two"));
            let goals = row.goals.iter().zip(&column.goals).map(<[_; 2]>::from).collect();
            let (classes, live) =
                (self.pieces.moves.len(), (!has_preconditions).then(|| self.real_entries(shape) as u64));
            let entries = cache.get(
                &Abstraction { row: &row.orbit.factor, column: &column.orbit.factor, classes, goals, live },
                pool,
            )?;
            Ok(PiecePdb { shape: shape.clone(), join, factors: [row, column], entries })
        };
        wanted.iter().map(pdb).collect()
    }

    pub(super) fn price(&self) -> Option<Price> {
        let (core, missing) = (&self.plan.core.orbit, self.missing(self.next.as_ref()?));
        let edges = core.factor.all_edges().count() as f64 / f64::from(core.dead().max(1));
        // Moves of the core alone are free in a sum, and each level then takes several rounds.
        let per_entry = (3.0 + edges / 2.0) * if self.plan.named.is_empty() { 1.0 } else { 5.0 };
        let (mut work, mut entries, mut most_edges) = (0.0, 0.0, 0.0);
        for (_, shape, _) in missing {
            let [rows, columns] = self.plan.sizes(&self.pieces, shape);
            let (edges, sampling) =
                ((rows + columns) * self.pieces.moves.len() as f64, SAMPLES * self.estimator.images.len() * 100);
            work += self.real_entries(shape) * per_entry + edges * FACTOR_WORK + rows * columns + sampling as f64;
            (entries, most_edges) = (entries + rows * columns, edges.max(most_edges));
        }
        // Most PDBs share their factors.
        Some(Price {
            work: (work as Work).saturating_mul(self.reluctance),
            bytes: (entries + 12.0 * most_edges) as u64,
        })
    }

    pub(super) fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let level = self.next.clone().ok_or(Reason::Memory)?;
        let mut filled = self.fill(&self.missing(&level), context)?.into_iter().map(Arc::new);
        let mut pdbs =
            Vec::from_iter(level.wanted().filter_map(|wanted| self.known(wanted).cloned().or_else(|| filled.next())));
        context.cache.note_kept(|| self.key(&level), pdbs.iter().map(|pdb| pdb.entries.bytes()).sum());
        let [sum, max] = [Join::Sum, Join::Max].map(|join| {
            let own = Vec::from_iter(pdbs.iter().filter(|pdb| pdb.join == join).cloned());
            self.estimator.choose(&own, join, self.scale(join))
        });
        let is_open = level.entries < TRIED[usize::from(sum.mean.min(max.mean) > CLOSE * sum.mean.max(max.mean))];
        let (best, choice) =
            if sum.mean > max.mean || self.joins == [Join::Sum] { (Join::Sum, sum) } else { (Join::Max, max) };
        self.joins.retain(|&join| is_open || join == best);
        self.reluctance = if choice.terms.is_empty() { self.reluctance.saturating_mul(RELUCTANCE) } else { 1 };
        self.estimator.adopt(choice);
        pdbs.retain(|pdb| self.joins.contains(&pdb.join));
        self.pdbs = pdbs;
        self.look_ahead(4 * level.entries);
        Ok(())
    }
}
