//! Reads the terms of an estimate for a batch of children.
//!
//! A node carries its row and column in each PDB, so a child's are two more look-ups, and nothing is ever ranked.
//! Each term prefetches its entries, reads them, and drops the children that it cuts off. A move that a PDB is not
//! charged for cannot lower its entry, so the parent's is kept.
//!
//! Where each move carries one piece, as in a sliding puzzle, only the PDB of a sum that follows that piece is
//! charged. It *alone* is then read, and the others are brought along only for the children that are left.

use std::hint::select_unpredictable;

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::Cut;

use super::estimator::Term;
use super::levels::Levels;
use crate::heuristics::pdb::{Entries, Scale};
use crate::heuristics::pieces::pattern::{Next, Pattern, WEIGHTED};
use crate::heuristics::pieces::puzzle::EMPTY;

/// Stands for the index of an entry that need not be read. The first entry is read in its place, as a branch would cost
/// more.
const UNCHANGED: usize = 1 << (usize::BITS - 1);

struct Lookup<'a> {
    pdb: Entries<'a>,
    rows: Next<'a>,
    columns: Next<'a>,
}

/// A term, as a loop reads it.
struct Sum<'a> {
    lookups: Vec<Lookup<'a>>,
    /// The place of its first reading among a node's.
    first: usize,
    slots: &'a [usize],
    scale: Scale,
    /// For each sticker, a look-up that follows it, and whether in its rows.
    owners: [(u8, bool); 256],
}

/// What a node knows of a look-up: its row, its column and its entry.
type Reading = [u32; 3];

/// What a child has changed of a term that reads one PDB alone.
#[derive(Clone, Copy, Default)]
struct Change {
    lookup: u32,
    reading: Reading,
    sum: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Child {
    pub(super) parent: u32,
    pub(super) shuffle: u32,
    pub(super) sequence: u32,
    pub(super) gaps: u32,
    /// Its place as it was listed.
    pub(super) place: u32,
    pub(super) cost: u64,
    /// The sticker that its move carries, if that is the only one.
    pub(super) carried: u8,
    pub(super) may_be_goal: bool,
}

pub(super) struct Batch {
    pub(super) children: List<Child>,
    /// For each child that was listed, either its readings or its changes.
    readings: List<Reading>,
    changes: List<Change>,
    /// For each child that is left, the index of each look-up of a term.
    indexes: List<usize>,
}

impl Batch {
    pub(super) fn new(budget: &Budget) -> Self {
        let (readings, changes) = (List::new(budget), List::new(budget));
        Self { children: List::new(budget), readings, changes, indexes: List::new(budget) }
    }
}

fn lengthen<T: Clone + Default>(list: &mut List<T>, length: usize) -> Result<(), Reason> {
    list.extend_from(std::iter::repeat_n(T::default(), length.saturating_sub(list.len())))
}

/// Keeps the children whose estimate is at most `most`, and returns the least estimate of the others. `sum` gives that
/// of a child's entries, by its place among those that are left.
#[inline(always)]
fn keep(children: &mut List<Child>, scale: Scale, most: u64, mut sum: impl FnMut(usize, &Child) -> u32) -> u64 {
    let (listed, mut kept, mut least) = (&mut **children, 0, u64::MAX);
    for place in 0..listed.len() {
        let child = listed[place];
        let sum = sum(place, &child);
        let bound = child.cost.saturating_add(scale.cost(sum));
        listed[kept] = Child { may_be_goal: child.may_be_goal & (sum == 0), ..child };
        kept += usize::from(bound <= most);
        least = least.min(select_unpredictable(bound <= most, u64::MAX, bound));
    }
    children.truncate(kept);
    least
}

/// The cells that they have in a node are a reading for each look-up, and then, if one PDB is read alone, each sum.
pub(super) struct Terms<'a> {
    heuristic: &'a Levels<'a>,
    sums: Vec<Sum<'a>>,
    /// How many those have in all.
    lookups: usize,
    /// If one PDB is read alone, the spot whose sticker each move carries.
    pub(super) carried: Option<&'a [u8]>,
}

impl<'a> Terms<'a> {
    pub(super) fn new(heuristic: &'a Levels) -> Self {
        let (mut lookups, mut sums) = (0, Vec::new());
        for Term { pdbs, image, scale } in &heuristic.estimator.choice.terms {
            let image = &heuristic.estimator.images[*image];
            let own = pdbs.iter().map(|pdb| Lookup {
                pdb: pdb.entries.view(),
                rows: pdb.factors[0].orbit.next(),
                columns: pdb.factors[1].orbit.next(),
            });
            let owners = std::array::from_fn(|sticker| {
                let follows = |factor: &Pattern| factor.labelling.label(image.renamed(sticker as u8)) != EMPTY;
                let owner = pdbs.iter().position(|pdb| pdb.factors.iter().any(follows)).unwrap_or(0);
                (owner as u8, follows(&pdbs[owner].factors[0]))
            });
            sums.push(Sum { lookups: own.collect(), first: lookups, slots: &image.slots, scale: *scale, owners });
            lookups += pdbs.len();
        }
        Self { carried: heuristic.plan.carried.as_deref().filter(|_| lookups > sums.len()), heuristic, sums, lookups }
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        3 * self.lookups + if self.carried.is_some() { self.sums.len() } else { 0 }
    }

    /// The cells of a root.
    pub(super) fn read(&self, state: &[u8]) -> Vec<u32> {
        let estimator = &self.heuristic.estimator;
        let readings =
            Vec::from_iter(estimator.choice.terms.iter().map(|term| {
                Vec::from_iter(term.pdbs.iter().map(|pdb| pdb.reading(&estimator.images[term.image], state)))
            }));
        let sums = readings.iter().map(|own| own.iter().map(|[.., entry]| entry).sum());
        readings.concat().into_flattened().into_iter().chain(sums).take(self.width()).collect()
    }

    /// Drops the children that a term cuts off. The cells of their parents begin `stride` apart.
    pub(super) fn sift(
        &self,
        (cells, stride): (&[u32], usize),
        most: u64,
        batch: &mut Batch,
        cut: &mut Cut,
    ) -> Result<(), Reason> {
        if self.carried.is_some() {
            lengthen(&mut batch.changes, batch.children.len() * self.sums.len())?;
        } else {
            lengthen(&mut batch.readings, batch.children.len() * self.lookups)?;
            lengthen(&mut batch.indexes, batch.children.len() * self.lookups)?;
        }
        for (place, term) in self.sums.iter().enumerate() {
            let parents = (cells, stride);
            let least = match term.lookups.len() {
                _ if batch.children.is_empty() => break,
                _ if self.carried.is_some() => self.sift_by_one(place, parents, most, batch),
                // With the length known, the loops over look-ups are unrolled.
                1 => self.sift_by_all(term, 1, parents, most, batch),
                2 => self.sift_by_all(term, 2, parents, most, batch),
                3 => self.sift_by_all(term, 3, parents, most, batch),
                length => self.sift_by_all(term, length, parents, most, batch),
            };
            (least < u64::MAX).then(|| cut.lower(least));
        }
        Ok(())
    }

    #[inline(always)]
    fn sift_by_all(
        &self,
        term: &Sum,
        length: usize,
        (cells, stride): (&[u32], usize),
        most: u64,
        batch: &mut Batch,
    ) -> u64 {
        let (lookups, cells) = (&term.lookups[..length], &cells[3 * term.first..]);
        let (readings, indexes) = (&mut batch.readings[term.first..], &mut *batch.indexes);
        for (child, indexes) in batch.children.iter().zip(indexes.chunks_exact_mut(length)) {
            let (before, _) = cells[child.parent as usize * stride..][..3 * length].as_chunks();
            let after = &mut readings[child.place as usize * self.lookups..][..length];
            let slot = term.slots[child.shuffle as usize];
            for (place, lookup) in lookups.iter().enumerate() {
                let [row, column, entry] = before[place];
                let (row, column) = (lookup.rows.after(row, slot), lookup.columns.after(column, slot));
                let (is_weighted, row, column) = ((row | column) & WEIGHTED != 0, row & !WEIGHTED, column & !WEIGHTED);
                indexes[place] = select_unpredictable(is_weighted, lookup.pdb.index(row, column), UNCHANGED);
                after[place] = [row, column, entry];
                lookup.pdb.prefetch(indexes[place] & !UNCHANGED);
            }
        }
        keep(&mut batch.children, term.scale, most, |place, child| {
            let (after, mut sum) = (&mut readings[child.place as usize * self.lookups..][..length], 0);
            for ((lookup, &index), [.., entry]) in lookups.iter().zip(&indexes[place * length..][..length]).zip(after) {
                *entry = select_unpredictable(index == UNCHANGED, *entry, lookup.pdb.get(index & !UNCHANGED));
                sum += *entry;
            }
            sum
        })
    }

    #[inline(never)]
    fn sift_by_one(&self, place: usize, (cells, stride): (&[u32], usize), most: u64, batch: &mut Batch) -> u64 {
        let (term, terms) = (&self.sums[place], self.sums.len());
        let (lookups, changes) = (&*term.lookups, &mut batch.changes[place..]);
        let (readings, sums) = (&cells[3 * term.first..], &cells[3 * self.lookups + place..]);
        for child in batch.children.iter() {
            let (owner, is_in_row) = term.owners[usize::from(child.carried)];
            let (owner, parent) = (usize::from(owner), child.parent as usize * stride);
            let (lookup, slot) = (&lookups[owner], term.slots[child.shuffle as usize]);
            let [row, column, entry] = readings[parent + 3 * owner..][..3].as_chunks().0[0];
            // A row that stays is not worth a cache miss, so the first is read in its place.
            let moved = lookup.rows.after(select_unpredictable(is_in_row, row, 0), slot) & !WEIGHTED;
            let (row, column) =
                (select_unpredictable(is_in_row, moved, row), lookup.columns.after(column, slot) & !WEIGHTED);
            lookup.pdb.prefetch(lookup.pdb.index(row, column));
            changes[child.place as usize * terms] =
                Change { lookup: owner as u32, reading: [row, column, 0], sum: sums[parent] - entry };
        }
        keep(&mut batch.children, term.scale, most, |_, child| {
            let Change { lookup, reading: [row, column, entry], sum } = &mut changes[child.place as usize * terms];
            *entry = lookups[*lookup as usize].pdb.at(*row, *column);
            *sum += *entry;
            *sum
        })
    }

    /// Writes the cells of a child that is left, given its parent's.
    #[inline]
    pub(super) fn write(&self, child: &Child, batch: &Batch, before: &[u32], after: &mut [u32]) {
        let (readings, sums) = after.split_at_mut(3 * self.lookups);
        if self.carried.is_none() {
            let own = &batch.readings[child.place as usize * self.lookups..][..self.lookups];
            return readings.copy_from_slice(own.as_flattened());
        }
        let (before, readings) = (before.as_chunks().0, readings.as_chunks_mut().0);
        for ((term, change), sum) in self.sums.iter().zip(&batch.changes[child.place as usize * sums.len()..]).zip(sums)
        {
            let (slot, after) = (term.slots[child.shuffle as usize], &mut readings[term.first..]);
            // The core moves in every column, but a row has only pieces that stay.
            for ((lookup, &[row, column, entry]), after) in
                term.lookups.iter().zip(&before[term.first..]).zip(&mut *after)
            {
                *after = [row, lookup.columns.after(column, slot) & !WEIGHTED, entry];
            }
            (after[change.lookup as usize], *sum) = (change.reading, change.sum);
        }
    }
}
