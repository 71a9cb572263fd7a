//! The heuristic from variables: cuts them into patterns, and has a PDB for each pattern.
//!
//! Variables that nearly every move reads and many change, such as where a walker stands, are the *core*, and are in
//! every PDB. In a sum, the cost of a move is shared among the other variables that it changes.

use fewest_search::memory::List;
use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use super::pdb::Join;
use super::pdb::factor::{MOST_IDS, classes};
use super::pdb::{Abstraction, DEAD, MOST_ADDED, MOST_ENTRIES, Pdb, Scale};
use super::projection::Projection;
use super::refinable::{Context, Price, Refinable, Setting, Work};
use crate::task::{Operator, Task};

/// Each level multiplies the entries of a PDB by this.
const GROWTH: u64 = 4;

/// Both joins are tried until PDBs have so many.
const TRIED: u64 = 1 << 12;

const MOST_CORE: u64 = 1 << 14;

/// The most PDBs of which the largest is taken.
const MOST_COMPARED: usize = 6;

/// What the first patterns weigh in the second variant of the rank, so that a search gets the most hindered variables
/// home and keeps them there.
const HINDERED_FIRST: [u64; 3] = [512, 64, 8];

const ENTRY_WORK: Work = 5;

struct Projections<'c> {
    task: &'c Task,
    starts: &'c [u64],
    is_two_ended: bool,
    core: Vec<usize>,
    others: Vec<usize>,
    /// How many operators have a condition on each variable.
    conditioned: Vec<usize>,
    /// Those that are still in the running. The PDBs are for the first.
    joins: Vec<Join>,
    entries: u64,
    level: Option<Level>,
}

struct Level {
    join: Join,
    scale: Scale,
    pdbs: Vec<Pattern>,
}

struct Pattern {
    row: Projection,
    column: Projection,
    /// To the goal, and then perhaps to the starts.
    towards: Vec<Pdb>,
}

/// `None` if no variable changes, the counts of bags aside.
pub(super) fn heuristic<'t>(setting: Setting<'t>, _: &ThreadPool) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    Ok(Projections::new(setting).map(|projections| Box::new(projections) as _))
}

impl<'c> Projections<'c> {
    fn new(Setting { task, starts, entries, is_two_ended, .. }: Setting<'c>) -> Option<Self> {
        let task = task?;
        let variables = &task.variables.all;
        let [mut conditioned, mut read, mut changed, mut conditions] = [(); 4].map(|()| vec![0; variables.len()]);
        for operator in &task.operators {
            operator.precondition.0.iter().for_each(|&(variable, _)| conditioned[variable] += 1);
            operator.extras.iter().for_each(|&(variable, _)| read[variable] += 1);
            for &(variable, _) in &operator.effect {
                (changed[variable], conditions[variable]) =
                    (changed[variable] + 1, conditions[variable] + operator.precondition.0.len());
            }
        }
        let count = task.operators.len();
        let is_central = |&variable: &usize| {
            4 * (conditioned[variable] + read[variable]) >= 3 * count && 3 * changed[variable] >= count
        };
        let changing =
            (0..variables.len()).filter(|&variable| changed[variable] > 0 && variables[variable].bits.is_some());
        let core = task.variables.fitting(changing.clone().filter(is_central), MOST_CORE);
        let mut others = Vec::from_iter(changing.filter(|variable| !core.contains(variable)));
        // The first pattern is whole. It gains most where moves are most hindered.
        if let [first, .., last] = others[..]
            && conditions[last] * changed[first] > conditions[first] * changed[last]
        {
            others.reverse();
        }
        let (joins, entries) = (vec![Join::Sum, Join::Max], entries.div_ceil(GROWTH));
        (!core.is_empty() || !others.is_empty()).then_some(Self {
            task,
            starts,
            is_two_ended,
            core,
            others,
            conditioned,
            joins,
            entries,
            level: None,
        })
    }

    fn size(&self, variables: &[usize]) -> u64 {
        variables.iter().fold(1, |size, &variable| size.saturating_mul(self.task.variables.all[variable].values as u64))
    }

    /// The variables of the row and of the column of each PDB.
    fn cut(&self, entries: u64, join: Join) -> Vec<[Vec<usize>; 2]> {
        let (mut pdbs, mut left) = (Vec::new(), &self.others[..]);
        while pdbs.is_empty()
            || !left.is_empty() && pdbs.len() < if join == Join::Sum { MOST_ADDED } else { MOST_COMPARED }
        {
            let length =
                (1..=left.len()).take_while(|&length| length == 1 || self.size(&left[..length]) <= entries).count();
            let (mut row, mut column) = (left.split_off(..length).unwrap_or_default().to_vec(), self.core.clone());
            // Filling follows the edges of a column, which are fewest if it has the variables with most conditions.
            row.sort_by_key(|&variable| self.conditioned[variable]);
            while let Some(&variable) = row.last()
                && self.size(&column) * self.size(&[variable]) <= self.size(&row).max(1 << 10)
            {
                column.extend(row.pop());
            }
            pdbs.push([row, column]);
        }
        pdbs
    }

    /// The entries of the next level: the first on which the first pattern is longer.
    fn next_entries(&self) -> Option<u64> {
        let first = |entries| self.cut(entries, Join::Max)[0].each_ref().map(|variables| self.size(variables));
        let now = self.level.as_ref().map(|_| first(self.entries));
        let levels = std::iter::successors(Some(self.entries * GROWTH), |entries| Some(entries * GROWTH));
        let mut levels = levels.take_while(|entries| entries * self.size(&self.core) <= MOST_ENTRIES);
        levels.find(|&entries| Some(first(entries)) != now).filter(|&entries| {
            self.cut(entries, Join::Sum).iter().flatten().all(|variables| self.size(variables) <= MOST_IDS as u64)
        })
    }

    /// The variables that share the cost of an operator.
    fn movers(&self, operator: &'c Operator) -> impl Iterator<Item = usize> {
        operator.effect.iter().map(|entry| entry.0).filter(|variable| !self.core.contains(variable))
    }

    fn build(&self, entries: u64, join: Join, context: Context) -> Result<Level, Reason> {
        let shares =
            self.task.operators.iter().map(|operator| self.movers(operator).count()).filter(|_| join == Join::Sum);
        let scale = Scale::new(&self.task.operators, shares);
        let pdb = |(place, variables): (usize, [Vec<usize>; 2])| {
            self.pdb(
                variables.map(|variables| Projection::new(&self.task.variables, variables)),
                join,
                scale,
                place == 0,
                context,
            )
        };
        Ok(Level {
            join,
            scale,
            pdbs: self.cut(entries, join).into_iter().enumerate().map(pdb).collect::<Result<_, _>>()?,
        })
    }

    /// In a sum, the first PDB pays for what concerns the core alone.
    fn pdb(
        &self,
        [row, column]: [Projection; 2],
        join: Join,
        scale: Scale,
        is_first: bool,
        context: Context,
    ) -> Result<Pattern, Reason> {
        let (task, pool) = (self.task, context.pool);
        let is_kept = |variable: &usize| row.variables.contains(variable) || column.variables.contains(variable);
        let pays = |variable: usize| join == Join::Max || is_first || !self.core.contains(&variable);
        let moves = task.operators.iter().filter(|operator| operator.effect.iter().any(|entry| is_kept(&entry.0)));
        let (rows, class_of) = classes(moves.clone().map(|operator| row.see(task, operator, 0, scale, pays)));
        let columns = moves.zip(class_of).map(|(operator, class)| {
            let (own, shares) = match (join, self.movers(operator).count()) {
                (Join::Max, _) => (1, 1),
                (Join::Sum, 0) => (is_first.into(), 1),
                (Join::Sum, shares) => (self.movers(operator).filter(is_kept).count(), shares),
            };
            (class, column.see(task, operator, scale.weight(operator.cost, own, shares, 0), scale, pays))
        });
        let (columns, rows) = (classes(columns).0, Vec::from_iter(rows.into_iter().enumerate()));
        let factors = [row.factor(&rows, pool)?, column.factor(&columns, pool)?];
        let abstraction =
            |goals| Abstraction { row: &factors[0], column: &factors[1], classes: rows.len(), goals, live: None };
        let goals =
            task.loose_goals().into_iter().map(|goal| Ok([row.allowed(&goal, pool)?, column.allowed(&goal, pool)?]));
        let goals = goals.collect::<Result<Vec<_>, Reason>>()?;
        let mut towards = vec![context.cache.get(&abstraction(goals.iter().map(<[_; 2]>::each_ref).collect()), pool)?];
        let mut starts = [(); 2].map(|()| List::new(&pool.budget));
        if self.is_two_ended {
            for (ids, factor) in starts.iter_mut().zip([&row, &column]) {
                ids.extend_from(self.starts.chunks(task.variables.words).map(|start| factor.id(start)))?;
            }
            towards.push(context.cache.make(&abstraction(vec![starts.each_ref()]), pool)?);
        }
        Ok(Pattern { row, column, towards })
    }
}

impl Level {
    /// Shows `visit` the place of each PDB, that of each state, and its entry.
    #[inline]
    fn read(&self, end: usize, states: std::slice::Chunks<u64>, mut visit: impl FnMut(usize, usize, u32)) {
        let mut indexes = Vec::with_capacity(states.len());
        for (pattern, Pattern { row, column, towards }) in self.pdbs.iter().enumerate() {
            let pdb = towards[end].view();
            indexes.clear();
            indexes.extend(states.clone().map(|state| pdb.index(row.id(state), column.id(state))));
            indexes.iter().for_each(|&index| pdb.prefetch(index));
            indexes.iter().enumerate().for_each(|(state, &index)| visit(pattern, state, pdb.get(index)));
        }
    }

    fn raise(&self, end: usize, states: std::slice::Chunks<u64>, estimates: &mut [u64]) {
        let mut totals = vec![0; estimates.len()];
        self.read(end, states, |_, state, entry| {
            totals[state] = if self.join == Join::Sum { totals[state] + entry } else { entry.max(totals[state]) };
        });
        for (estimate, total) in estimates.iter_mut().zip(totals) {
            // A search from both ends needs small estimates.
            *estimate = (*estimate).max(if total < DEAD { self.scale.cost(total).min(1 << 29) } else { u64::MAX });
        }
    }
}

impl Heuristic for Projections<'_> {
    fn raise(&self, direction: Direction, states: &[u64], estimates: &mut [u64]) {
        if let Some(level) = &self.level {
            level.raise((direction == Direction::Backward).into(), states.chunks(self.task.variables.words), estimates);
        }
    }

    fn is_two_ended(&self) -> bool {
        self.is_two_ended && self.level.is_some()
    }
}

impl Refinable for Projections<'_> {
    fn price(&self) -> Option<Price> {
        let (entries, ends) = (self.next_entries()?, 1 + u64::from(self.is_two_ended));
        let price = |[row, column]: [Vec<usize>; 2]| {
            let (rows, columns, task) = (self.size(&row), self.size(&column), self.task.operators.len() as u64);
            let work = ends * rows * columns * ENTRY_WORK + task * (500 + 4 * columns + 2 * rows);
            Price { work, bytes: ends * rows * columns }
        };
        Some(self.joins.iter().flat_map(|&join| self.cut(entries, join)).map(price).sum())
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let (entries, width) = (self.next_entries().ok_or(Reason::Memory)?, self.task.variables.words);
        let levels =
            self.joins.iter().map(|&join| self.build(entries, join, context)).collect::<Result<Vec<_>, _>>()?;
        let at_the_starts = |level: &Level| {
            let mut estimates = vec![0; (self.starts.len() / width).min(1 << 10)];
            level.raise(0, self.starts[..estimates.len() * width].chunks(width), &mut estimates);
            estimates.into_iter().fold(0, u64::saturating_add)
        };
        (self.entries, self.level) = (entries, levels.into_iter().rev().max_by_key(at_the_starts));
        self.joins.retain(|&join| entries < TRIED || self.level.as_ref().is_some_and(|level| level.join == join));
        Ok(())
    }

    fn work(&self) -> Work {
        self.level.iter().flat_map(|level| &level.pdbs).map(|pdb| 12 * pdb.towards.len() as Work).sum()
    }

    fn variants(&self) -> usize {
        2
    }

    fn add_ranks(&self, variant: usize, states: &[u64], ranks: &mut [u64]) {
        let Some(level) = &self.level else { return };
        level.read(0, states.chunks(self.task.variables.words), |pattern, state, entry| {
            let weight = HINDERED_FIRST.get(pattern).filter(|_| variant == 1).unwrap_or(&1);
            ranks[state] = ranks[state].saturating_add(if entry < DEAD { weight * u64::from(entry) } else { u64::MAX });
        });
    }

    fn holds_for_images(&self) -> bool {
        true
    }

    fn may_be_two_ended(&self) -> bool {
        true
    }

    fn describe(&self) -> Vec<String> {
        let name = |pdb: &Pattern| {
            let mut variables = [&pdb.row.variables[..], &pdb.column.variables].concat();
            variables.sort_unstable();
            self.task.variables.describe(&variables)
        };
        let ends = if self.is_two_ended { ", towards each end" } else { "" };
        self.level
            .iter()
            .map(|level| level.join.describe(&Vec::from_iter(level.pdbs.iter().map(name))) + ends)
            .collect()
    }
}
