//! The levels of the method. Each adds partitions to the catalogue, until one with larger groups is the better buy.

use std::hash::Hash;
use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;
use xxhash_rust::xxh3::Xxh3;

use super::board::{Board, cells};
use super::choice::{self, MOST_TERMS};
use super::fill;
use super::frame::Frame;
use super::partitions::{Partition, Partitions, images};
use super::term::{self, Goal, GroupTable, Lookup, Term};
use super::tree::BoardTree;
use crate::heuristics::pdb::{Cache, Filling, Join, Table};
use crate::heuristics::pieces::automaton::{Automaton, Duplicates, Exit};
use crate::heuristics::pieces::method::{Method, Passing};
use crate::heuristics::pieces::puzzle::Pieces;
use crate::heuristics::refinable::{Context, Ending, Halt, Price, Work};

/// Changes whenever the words of a table come to mean something else.
const FORMAT: &str = "sliding 1";

/// The first groups have as many tiles as keep a table to this work, or else two.
const FIRST_WORK: Work = 3_000_000;

/// A size has more than one partition only if a table takes this much work, and at most so many.
const CATALOGUE_WORK: Work = 200_000_000;
const MOST_PARTITIONS: usize = 4;

/// A level that has no fewer groups than the last gains little, and must be worth this many times its price.
const RELUCTANCE: Work = 2;

/// So many local searches are made for a partition: one for each so much work of a table, within these bounds.
const TRY_WORK: Work = 1_000_000;
const TRIES: std::ops::RangeInclusive<Work> = 8..=200;

/// Move pruning takes about this part of the work of a pass, and so does the choice of terms.
const PRUNING_SHARE: Work = 50;
const CHOICE_SHARE: Work = 40;

/// The terms are chosen again once a pass is this many times as long.
const STALE: Work = 30;

/// The sample is taken along a random walk, so many moves apart.
const SAMPLES: usize = 24;
const STRIDE: usize = 60;

pub(in crate::heuristics::pieces) struct Sliding<'t> {
    pieces: Arc<Pieces<'t>>,
    board: Board,
    starts: List<u8>,
    partitions: Partitions,
    /// Those of the next level.
    next: Vec<Partition>,
    tables: Vec<Arc<GroupTable>>,
    /// The catalogue. Larger groups come first, and then better partitions.
    terms: Vec<Term>,
    /// Which of them a pass reads, and the work of the pass that they were chosen for.
    chosen: (Vec<usize>, Work),
    mean: f64,
    duplicates: Duplicates,
    automaton: Option<Automaton>,
}

impl<'t> Sliding<'t> {
    /// `None` unless the pieces are tiles on a board.
    pub(in crate::heuristics::pieces) fn new(
        pieces: &Arc<Pieces<'t>>,
        entries: u64,
        pool: &ThreadPool,
    ) -> Option<Self> {
        let (board, mut starts) = (Board::new(pieces)?, List::new(&pool.budget));
        pieces.starts.chunks(pieces.width).try_for_each(|start| starts.extend(&board.read(pieces, start))).ok()?;
        let exits = board.neighbours.iter().enumerate().map(|(from, own)| {
            let exit =
                |&to: &u8| Exit { order: Board::swap(board.len().next_multiple_of(16), from, to), to: to.into() };
            own.iter().map(exit).collect()
        });
        let is_quick =
            |&size: &usize| fill::price(&board, size).is_some_and(|price| price.work <= FIRST_WORK / 512 * entries);
        let size = (3..board.len()).take_while(is_quick).last().unwrap_or(2);
        let (next, tables, terms, chosen, mean, automaton) = Default::default();
        let (duplicates, partitions) = (Duplicates::new(pieces.cpu, exits.collect()), Partitions::new(&board, size));
        let pieces = Arc::clone(pieces);
        let mut sliding =
            Self { pieces, board, starts, partitions, next, tables, terms, chosen, mean, duplicates, automaton };
        sliding.look_ahead();
        Some(sliding)
    }

    /// Finds the partitions of the next level.
    fn look_ahead(&mut self) {
        let work = |size| fill::price(&self.board, size).filter(|_| size < self.board.len()).map(|price| price.work);
        self.next.clear();
        while let Some(own) = work(self.partitions.size) {
            let made = self.partitions.made.len();
            let wanted =
                if own >= CATALOGUE_WORK && made < MOST_PARTITIONS { made.max(1) } else { usize::from(made == 0) };
            let tries = (own / TRY_WORK).clamp(*TRIES.start(), *TRIES.end()) as usize;
            self.next.extend((0..wanted).filter_map(|_| self.partitions.next(&self.board, tries)));
            if !self.next.is_empty() {
                return;
            }
            self.partitions = Partitions::new(&self.board, self.partitions.size + 1);
        }
    }

    /// The goals of the tables that the next level lacks, the smallest first.
    fn missing(&self) -> Vec<Goal> {
        let mut goals = Vec::from_iter(self.next.iter().flatten().map(|&group| term::goal(&self.board, group).0));
        goals.retain(|goal| self.tables.iter().all(|table| table.goal != *goal));
        goals.sort_unstable_by_key(|goal| (size(goal), *goal));
        goals.dedup();
        goals
    }

    fn frame(&self, tiles: usize) -> Option<&Arc<Frame>> {
        self.tables.iter().map(|table| &table.frame).find(|frame| frame.tiles == tiles)
    }

    fn digest(&self, goal: Goal) -> u128 {
        let mut hasher = Xxh3::new();
        (FORMAT, &self.board.adjacent, self.board.odd & self.board.all(), goal).hash(&mut hasher);
        hasher.digest128()
    }

    /// The price of the next level, given that of each table.
    fn price_by(&self, table: impl Fn(&Goal) -> Option<Price>) -> Option<Price> {
        let missing = self.missing();
        let sizes = missing.chunk_by(|a, b| size(a) == size(b)).map(|alike| size(&alike[0]));
        let frames = sizes.filter(|&size| self.frame(size).is_none()).map(|size| Frame::price(&self.board, size));
        frames.chain(missing.iter().map(table)).sum::<Option<Price>>().filter(|_| !self.next.is_empty())
    }

    fn fetch(&mut self, goal: Goal, Context { pool, cache, .. }: Context) -> Result<(), Reason> {
        let frame = match self.frame(size(&goal)) {
            Some(frame) => Arc::clone(frame),
            None => Arc::new(Frame::new(&self.board, size(&goal), pool)?),
        };
        let (row, digest) = (frame.row(goal[0], goal[1].trailing_zeros() as u8), self.digest(goal));
        let fits = |table: &Table| table.words.len() == frame.rows.len() * frame.line;
        let fill = |filling: &Filling, lease: &mut _| fill::fill(&frame, row, self.pieces.cpu, filling, lease);
        let entries = cache.fetch(digest, pool, fits, fill)?;
        self.tables.push(Arc::new(GroupTable { goal, frame, entries }));
        Ok(())
    }

    fn term(&self, partition: &[u64]) -> Term {
        let lookup = |&group: &u64| {
            let goal = term::goal(&self.board, group).0;
            Lookup::new(
                &self.board,
                group,
                Arc::clone(self.tables.iter().find(|it| it.goal == goal).expect("it has been fetched")),
            )
        };
        Term(partition.iter().map(lookup).collect())
    }

    /// The greatest sum of some terms, in moves; `None` for a dead end.
    fn moves<'a>(&self, tiles: &[u8], mut terms: impl Iterator<Item = &'a Term>) -> Option<u32> {
        terms.try_fold(0, |most, term| Some(term::sum(&term.read(&self.board, tiles)?).max(most)))
    }

    /// The mean estimate along a random walk from the first start.
    fn sample(&self) -> f64 {
        let (mut random, mut tiles, mut total) =
            (fastrand::Rng::with_seed(0), self.starts[..self.board.len()].to_vec(), 0);
        let mut blank = self.board.blank_in(&tiles);
        for step in 1..=SAMPLES * STRIDE {
            let neighbours = &self.board.neighbours[blank];
            let to = usize::from(neighbours[random.u32(..neighbours.len() as u32) as usize]);
            tiles.swap(std::mem::replace(&mut blank, to), to);
            total += if step % STRIDE == 0 { self.moves(&tiles, self.terms.iter()).unwrap_or(0) } else { 0 };
        }
        f64::from(total) * self.board.cost as f64 / SAMPLES as f64
    }

    fn chosen(&self) -> impl Iterator<Item = &Term> {
        self.chosen.0.iter().map(|&term| &self.terms[term])
    }
}

fn size(goal: &Goal) -> usize {
    goal[0].count_ones() as usize
}

impl Method for Sliding<'_> {
    fn price(&self) -> Option<Price> {
        // While a table is filled, it takes twice its bytes.
        let spare = fill::price(&self.board, self.partitions.size)?.bytes;
        let Price { work, bytes } = self.price_by(|goal| fill::price(&self.board, size(goal)))?;
        let has_fewer_groups = self.terms.first().is_none_or(|term| self.next[0].len() < term.0.len());
        Some(Price { work: work * if has_fewer_groups { 1 } else { RELUCTANCE }, bytes: bytes + spare })
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Price> {
        self.price_by(|&goal| cache.unread(self.digest(goal)).map(Price::of_reading))
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        self.missing().into_iter().try_for_each(|goal| self.fetch(goal, context))?;
        let (board, size) = (&self.board, self.partitions.size);
        let new = Vec::from_iter(self.next.iter().flat_map(|it| images(board, it)).map(|it| self.term(&it)));
        // The last size stays in the catalogue only if it had one of its own.
        let largest = |term: &Term| term.0.iter().map(|lookup| lookup.group.count_ones() as usize).max().unwrap_or(0);
        let is_kept = fill::price(board, size - 1).is_some_and(|price| price.work >= CATALOGUE_WORK);
        let mut terms = std::mem::take(&mut self.terms);
        terms.retain(|term| largest(term) + usize::from(is_kept) >= size);
        terms.extend(new);
        terms.sort_by_key(|term| std::cmp::Reverse(largest(term)));
        terms.truncate(MOST_TERMS);
        self.tables.retain(|table| Arc::strong_count(table) > 1);
        let first = images(board, &self.partitions.made[0]).len().min(terms.len()).min(4);
        (self.terms, self.chosen) = (terms, ((0..first).collect(), 0));
        self.mean = self.sample();
        self.look_ahead();
        Ok(())
    }

    fn estimate(&self, state: &[u8]) -> u64 {
        let moves = self.moves(&self.board.read(&self.pieces, state), self.terms.iter());
        moves.map_or(u64::MAX, |moves| u64::from(moves) * self.board.cost)
    }

    fn mean(&self) -> f64 {
        self.mean
    }

    fn work(&self) -> Work {
        200 * (self.terms.len() * self.board.len()) as Work
    }

    fn node_work(&self) -> Work {
        choice::node_work(self.chosen.0.len())
    }

    fn describe(&self) -> Vec<String> {
        let (family, name) = (&self.pieces.families[self.board.family], self.pieces.name(self.board.family));
        let names = &self.pieces.task.variables.field(family.variables[0]).value_names;
        let group = |lookup: &Lookup| {
            let own = |lead: &u8| cells(lookup.group).any(|cell| self.board.goal[usize::from(cell)] == *lead);
            let values = family.leads.iter().zip(names).filter(|entry| own(entry.0)).map(|entry| &**entry.1);
            format!("{name} {{{}}}", Vec::from_iter(values).join(", "))
        };
        let others = match self.chosen.0.len() {
            ..2 => String::new(),
            2 => ", and 1 other partition".into(),
            count => format!(", and {} other partitions", count - 1),
        };
        self.chosen()
            .take(1)
            .map(|term| Join::Sum.describe(&Vec::from_iter(term.0.iter().map(group))) + &others)
            .collect()
    }

    fn prepare(&mut self, bound: u64, forecast: Work, pool: &ThreadPool) -> Result<bool, Reason> {
        if self.duplicates.lengthen(forecast / PRUNING_SHARE, pool)? || self.automaton.is_none() {
            self.automaton = Some(self.duplicates.automaton(false, pool)?);
        }
        let (automaton, most) =
            (self.automaton.as_ref().expect("it has been made"), (bound / self.board.cost).min(1 << 16) as u32);
        if self.terms.len() < 2 || forecast / STALE < self.chosen.1 {
            return Ok(false);
        }
        let chosen = choice::choose(
            (&self.board, &self.starts),
            (&self.terms, automaton),
            (most, forecast / CHOICE_SHARE),
            pool,
        )?;
        Ok(chosen.is_some_and(|chosen| std::mem::replace(&mut self.chosen, (chosen, forecast)).0 != self.chosen.0))
    }

    fn pass(&self, passing: Passing) -> Result<Option<Ending>, Halt> {
        let automaton = self.automaton.as_ref().expect("it has been prepared");
        let tree = BoardTree::new((&self.board, &self.starts), self.chosen(), automaton, passing.tick, passing.pool);
        passing.through(&tree, |path| {
            let (start, moves) = tree.solution(path);
            self.pieces.solution(start, moves.into_iter())
        })
    }
}
