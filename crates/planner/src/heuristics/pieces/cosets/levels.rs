//! The levels of the method: each is one table, four times as large as the last.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::ThreadPool;
use xxhash_rust::xxh3::Xxh3;

use super::fill::{self, ENTRY_WORK};
use super::scheme::{self, Size};
use super::symmetries::Symmetries;
use super::tree::{CosetTree, End};
use super::twisty::Twisty;
use super::views::Views;
use crate::groups::permutation::product;
use crate::groups::schreier_sims::Group;
use crate::heuristics::pdb::factor::classes;
use crate::heuristics::pdb::{Cache, Filling, Held};
use crate::heuristics::pieces::automaton::{Duplicates, Exit};
use crate::heuristics::pieces::group::Verdict;
use crate::heuristics::pieces::method::{Method, Passing};
use crate::heuristics::pieces::puzzle::Pieces;
use crate::heuristics::refinable::{Context, Ending, Halt, Price, Work, room};

/// Changes whenever the words of a table come to mean something else.
const FORMAT: &str = "cosets 1";

/// A level is the logarithm of the most entries of its table. The first has this many times those of other PDBs.
const FIRST_TIMES: u64 = 1 << 10;
const STEP: u32 = 2;
const LAST: u32 = 38;

/// What any level takes.
const LEVEL_WORK: Work = 2_000_000;

/// A table is not filled unless it is worth so many bits more than the last.
const LEAST_GAIN: f64 = 0.75;

/// What a node takes, and what each look-up of a state adds to that.
const NODE_WORK: [Work; 2] = [20, 4];

/// Move pruning takes about this part of the work of a pass.
const PRUNING_SHARE: Work = 100;

/// The sample is taken along a random walk, so many moves apart.
const SAMPLES: usize = 128;
const STRIDE: usize = 15;

pub(in crate::heuristics::pieces) struct Cosets<'t> {
    pieces: Arc<Pieces<'t>>,
    twisty: Twisty,
    symmetries: OnceLock<Symmetries>,
    starts: List<u8>,
    budget: Budget,
    /// Has hashed all that decides a table but its level.
    hasher: Box<Xxh3>,
    /// The next level to fill.
    level: u32,
    views: Option<Views>,
    mean: f64,
    duplicates: Duplicates,
    ends: Option<[End; 2]>,
}

impl<'t> Cosets<'t> {
    /// `None` unless the pieces are a twisty puzzle.
    pub(in crate::heuristics::pieces) fn new(pieces: &Arc<Pieces<'t>>, entries: u64, budget: &Budget) -> Option<Self> {
        let (twisty, mut starts, mut hasher) = (Twisty::new(pieces)?, List::new(budget), Box::new(Xxh3::new()));
        pieces.starts.chunks(pieces.width).try_for_each(|start| starts.extend(&twisty.read(start))).ok()?;
        let twists = Vec::from_iter(twisty.orbits.iter().map(|orbit| &orbit.twists));
        (FORMAT, &twisty.moves, &twisty.goal, twists).hash(&mut *hasher);
        let exits = twisty.moves.iter().map(|order| Exit { order: order.clone(), to: 0 }).collect();
        Some(Self {
            pieces: Arc::clone(pieces),
            duplicates: Duplicates::new(twisty.cpu, vec![exits]),
            twisty,
            symmetries: OnceLock::new(),
            starts,
            budget: budget.clone(),
            hasher,
            level: (entries * FIRST_TIMES).ilog2() / STEP * STEP,
            views: None,
            mean: 0.0,
            ends: None,
        })
    }

    fn symmetries(&self) -> &Symmetries {
        self.symmetries.get_or_init(|| Symmetries::new(&self.twisty))
    }

    fn digest(&self, level: u32) -> u128 {
        let mut hasher = self.hasher.clone();
        hasher.update(&level.to_le_bytes());
        hasher.digest128()
    }

    /// What the next table may take, unless there can be no better one.
    fn size(&self) -> Option<Size> {
        let (entries, own) = (1 << self.level, self.views.as_ref());
        // In eighths, so that a little more or less in use does not change the choice.
        let (room, eighth) = (room(&self.budget, true), entries / 32 + (1 << 14));
        let bytes = room.min(16 * eighth) / eighth * eighth;
        let is_last = self.level > LAST || own.is_some_and(|views| views.colouring.0 == self.twisty.goal);
        let size = Size { entries: entries.min(4 * bytes), bytes, work: LEVEL_WORK + entries.min(4 * bytes) / 4 };
        (!is_last && 2 * bytes > 3 * own.map_or(0, |views| views.table().bytes())).then_some(size)
    }

    /// The kept level to go to: the highest that is in memory, or else the next that is cheaper than filling.
    fn kept(&self, cache: &Cache) -> Option<(u32, Price)> {
        let levels = (self.level..=LAST).step_by(STEP as usize);
        let kept = Vec::from_iter(
            levels.filter_map(|level| Some((level, Price::of_reading(cache.unread(self.digest(level))?)))),
        );
        let is_cheaper = |price: Price| {
            price.bytes <= room(&self.budget, true) && self.price().is_none_or(|it| price.work <= it.work)
        };
        kept.iter().rfind(|it| it.1.bytes == 0).or(kept.first().filter(|it| is_cheaper(it.1))).copied()
    }

    fn fill(&self, Context { pool, cache, .. }: Context) -> Result<Option<Arc<Held>>, Reason> {
        let (twisty, symmetries) = (&self.twisty, self.symmetries());
        let least = self.views.as_ref().map_or(0.0, |views| scheme::value(twisty, symmetries, &views.colouring));
        let chosen = scheme::choose(twisty, symmetries, self.size().ok_or(Reason::Memory)?, pool)?;
        let Some(scheme) = chosen.filter(|scheme| scheme.value >= least + LEAST_GAIN) else { return Ok(None) };
        let keeping = symmetries.keeping(&[&scheme.row, &scheme.column]);
        let fill = |filling: &Filling, lease: &mut _| fill::fill(twisty, &scheme, &keeping, filling, lease);
        cache.fill(self.digest(self.level), pool, fill).map(Some)
    }

    /// The mean estimate along a random walk.
    fn sample(&self, views: &Views) -> f64 {
        let (mut random, Twisty { cpu, moves, goal, cost, .. }) = (fastrand::Rng::with_seed(0), &self.twisty);
        let (mut state, mut total) = (goal.clone(), 0);
        for step in 1..=SAMPLES * STRIDE {
            state = product(*cpu, &state, &moves[random.u32(..moves.len() as u32) as usize]);
            total += if step % STRIDE == 0 { views.distances(&self.twisty, &state).iter().sum() } else { 0 };
        }
        (u64::from(total) * cost) as f64 / (SAMPLES * views.lookups()) as f64
    }
}

impl Method for Cosets<'_> {
    fn price(&self) -> Option<Price> {
        self.size().map(|size| Price { work: size.work + size.entries * ENTRY_WORK, bytes: size.bytes })
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Price> {
        self.kept(cache).map(|(_, price)| Price { work: price.work + LEVEL_WORK / 8, ..price })
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let (level, table) = match self.kept(context.cache) {
            // If it is damaged, it is no longer taken for kept.
            Some((level, _)) => match context.cache.find(self.digest(level), context.pool)? {
                None => return Ok(()),
                table => (level, table),
            },
            None => (self.level, self.fill(context)?),
        };
        if let Some(table) = table {
            let views = Views::new(&self.twisty, self.symmetries(), table);
            (self.mean, self.views) = (self.sample(&views), Some(views));
        }
        self.level = level + STEP;
        Ok(())
    }

    fn estimate(&self, state: &[u8]) -> u64 {
        let distances = self.views.iter().flat_map(|views| views.distances(&self.twisty, &self.twisty.read(state)));
        distances.max().map_or(0, u64::from) * self.twisty.cost
    }

    fn mean(&self) -> f64 {
        self.mean
    }

    fn work(&self) -> Work {
        self.views.as_ref().map_or(0, |views| (50 * self.twisty.points + 100 * views.lookups()) as Work)
    }

    fn node_work(&self) -> Work {
        NODE_WORK[0] + NODE_WORK[1] * self.views.as_ref().map_or(0, |views| views.lookups() as Work)
    }

    fn describe(&self) -> Vec<String> {
        let describe = |views: &Views| {
            let orbits = self.twisty.orbits.iter().filter(|orbit| !views.colouring.ignores(orbit));
            let mut families = Vec::from_iter(orbits.map(|orbit| orbit.family));
            families.sort_unstable();
            let names = classes(families.into_iter().map(|family| self.pieces.name(family))).0.join(" and ");
            match views.lookups() {
                1 => format!("a table of a colouring of {names}"),
                count => format!("a table of a colouring of {names}, in {count} views"),
            }
        };
        self.views.iter().map(describe).collect()
    }

    /// This one knows the pieces of a model that has only colours.
    fn verdict(&self, most: Work, pool: &ThreadPool) -> Result<Verdict, Reason> {
        let (Twisty { cpu, width, moves, goal, .. }, mut lease) = (&self.twisty, pool.budget.lease());
        if lease.grow(Group::bytes(*width, 0)).is_err() {
            return Ok(Verdict::Unknown);
        }
        let mut group = Group::new(*cpu, *width);
        for order in moves {
            if !group.add(order.clone(), most, pool)? {
                return Ok(Verdict::OutOfWork);
            }
        }
        let mut is_solvable =
            |start: &[u8]| group.find(|point, from| start[usize::from(from)] == goal[point], most).is_some();
        Ok(match self.starts.chunks(*width).any(&mut is_solvable) {
            true => Verdict::Reachable,
            false if group.work() / 2 > most => Verdict::OutOfWork,
            false => Verdict::Unreachable,
        })
    }

    fn prepare(&mut self, _: u64, forecast: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        if self.duplicates.lengthen(forecast / PRUNING_SHARE, pool)? || self.ends.is_none() {
            let end = |is_backward| End::new(self.duplicates.automaton(is_backward, pool)?, &pool.budget);
            self.ends = Some([end(false)?, end(true)?]);
        }
        Ok(false)
    }

    fn pass(&self, passing: Passing) -> Result<Option<Ending>, Halt> {
        let ends = self.ends.as_ref().expect("it has been prepared");
        let tree = CosetTree::new((&self.twisty, &self.starts), self.views.as_ref(), ends, passing.tick, passing.pool);
        passing.through(&tree, |path| {
            let (start, moves) = CosetTree::solution(path);
            self.pieces.solution(start, moves.into_iter().map(|by| &self.twisty.shuffles[by..=by]))
        })
    }
}
