//! The tree of a depth-first search over pieces.
//!
//! A node carries its row and column in each table, so a child's are two more look-ups, and nothing is ever ranked. All
//! the children of a batch are listed first. Each term then prefetches its entries, reads them, and drops the children
//! that it cuts off; only those that are left get a state. A move that a table is not charged for cannot lower its
//! entry, so the parent's is kept.

use std::hint::select_unpredictable;
use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Crew, Cut, Level, Node, PerThread, Trail, Tree};

use super::Demands;
use super::estimator::{PieceTable, Term};
use super::ladder::Ladder;
use super::pattern::CHARGED;
use super::sequences::{Sequences, Step};
use crate::derive::table::{Entries, Scale};
use crate::lang;

/// A batch aims at so many children.
const CHILDREN: usize = 512;

/// After its stickers, a node has its node of the automaton, its bad links, and then a reading for each look-up.
const SEQUENCE: usize = 0;
const BAD: usize = 1;
const READINGS: usize = 2;

/// Stands for the index of an entry that need not be read. The first entry is read in its place, as a branch would cost
/// more.
const UNCHANGED: usize = 1 << (usize::BITS - 1);

struct Lookup<'a> {
    table: Entries<'a>,
    rows: &'a [u32],
    columns: &'a [u32],
}

/// A term, as a loop reads it.
struct Sum<'a> {
    lookups: Vec<Lookup<'a>>,
    /// The place of its first reading among a node's.
    first: usize,
    slots: &'a [usize],
    scale: Scale,
}

/// What a node knows of a look-up: its row, its column and its entry.
type Reading = [u32; 3];

struct Scratch {
    children: List<Child>,
    /// Those of each child that was listed.
    readings: List<Reading>,
    /// For each child that is left, the index of each look-up of a term.
    indexes: List<usize>,
}

#[derive(Clone, Copy)]
struct Child {
    parent: u32,
    shuffle: u32,
    sequence: u32,
    bad: u32,
    /// Its place as it was listed.
    place: u32,
    cost: u64,
    may_be_goal: bool,
}

/// Sees a packed state in which something may have to be reported.
pub(super) type Inspect<'a> = dyn Fn(&[u64]) -> lang::Result<()> + Sync + 'a;

pub(super) struct PieceTree<'a> {
    ladder: &'a Ladder<'a>,
    sequences: &'a Sequences,
    crew: &'a Crew<'a>,
    mishaps: Vec<&'a Demands>,
    inspect: &'a Inspect<'a>,
    terms: Vec<Sum<'a>>,
    /// How many those have in all.
    lookups: usize,
    /// The cells that the stickers of a node take.
    stickers: usize,
    scratch: PerThread<Scratch>,
}

impl<'a> PieceTree<'a> {
    pub(super) fn new(
        ladder: &'a Ladder,
        sequences: &'a Sequences,
        mishaps: Vec<&'a Demands>,
        inspect: &'a Inspect,
        crew: &'a Crew,
    ) -> Self {
        let (mut lookups, mut terms) = (0, Vec::new());
        for Term { tables, image, scale } in &ladder.estimator.choice.terms {
            let own = tables.iter().map(|table| Lookup {
                table: table.entries.view(),
                rows: &table.digits[0].orbit.next,
                columns: &table.digits[1].orbit.next,
            });
            let slots = &ladder.estimator.images[*image].slots;
            terms.push(Sum { lookups: own.collect(), first: lookups, slots, scale: *scale });
            lookups += tables.len();
        }
        let (stickers, scratch) = (ladder.pieces.width / 4, PerThread::default());
        Self { ladder, sequences, crew, mishaps, inspect, terms, lookups, stickers, scratch }
    }

    /// The stickers among the cells of a node.
    #[inline]
    pub(super) fn state<'c>(&self, cells: &'c [u32]) -> &'c [u8] {
        bytemuck::cast_slice(&cells[..self.stickers])
    }

    fn is_goal(&self, state: &[u8]) -> bool {
        self.ladder.pieces.goals.iter().any(|goal| goal.hold(state))
    }

    /// Lists the children that the automaton, the guards and the links allow.
    fn list(
        &self,
        level: &Level<u32>,
        parents: Range<usize>,
        most: u64,
        children: &mut List<Child>,
    ) -> lang::Result<Cut> {
        let (pieces, width, mut cut) = (self.ladder.pieces, self.width(), Cut::default());
        for parent in parents {
            let (cells, paid) = (&level.cells[parent * width..][..width], level.nodes[parent].cost);
            let (state, own) = (self.state(cells), &cells[self.stickers..]);
            if self.mishaps.iter().any(|mishap| mishap.hold(state)) {
                (self.inspect)(&pieces.pack(state))?;
            }
            for &Step { shuffle: index, next: sequence, sure_cost } in self.sequences.steps(own[SEQUENCE]) {
                let cost = match sure_cost {
                    1.. => paid + u64::from(sure_cost),
                    0 if let Some(cost) = pieces.cost(index as usize, state) => paid + cost,
                    0 => continue,
                };
                let (bad, rest) = self.ladder.estimator.links.as_ref().map_or((0, 0), |links| {
                    let bad = links.bad_after(state, own[BAD], index as usize);
                    (bad, links.cost(bad))
                });
                cut.nodes += 1;
                if cost + rest > most {
                    cut.lower(cost + rest);
                } else {
                    children.push(Child {
                        parent: parent as u32,
                        shuffle: index,
                        sequence,
                        bad,
                        place: children.len() as u32,
                        cost,
                        may_be_goal: bad == 0,
                    })?;
                }
            }
        }
        Ok(cut)
    }

    /// Drops the children that a term cuts off, and returns the least of their bounds.
    fn sift(&self, term: &Sum, cells: &[u32], most: u64, scratch: &mut Scratch) -> u64 {
        // With the length known, the loops over look-ups are unrolled.
        match term.lookups.len() {
            1 => self.sift_by(term, 1, cells, most, scratch),
            2 => self.sift_by(term, 2, cells, most, scratch),
            3 => self.sift_by(term, 3, cells, most, scratch),
            4 => self.sift_by(term, 4, cells, most, scratch),
            length => self.sift_by(term, length, cells, most, scratch),
        }
    }

    #[inline(always)]
    fn sift_by(&self, term: &Sum, length: usize, cells: &[u32], most: u64, scratch: &mut Scratch) -> u64 {
        let (lookups, width, moves) = (&term.lookups[..length], self.width(), term.slots.len());
        let cells = &cells[self.stickers + READINGS + 3 * term.first..];
        let (children, readings) = (&mut *scratch.children, &mut scratch.readings[term.first..]);
        for (child, indexes) in children.iter().zip(scratch.indexes.chunks_exact_mut(length)) {
            let (before, _) = cells[child.parent as usize * width..][..3 * length].as_chunks();
            let after = &mut readings[child.place as usize * self.lookups..][..length];
            let slot = term.slots[child.shuffle as usize];
            for (place, lookup) in lookups.iter().enumerate() {
                let [row, column, entry] = before[place];
                let (row, column) =
                    (lookup.rows[row as usize * moves + slot], lookup.columns[column as usize * moves + slot]);
                let (is_charged, row, column) = ((row | column) & CHARGED != 0, row & !CHARGED, column & !CHARGED);
                indexes[place] = select_unpredictable(is_charged, lookup.table.index(row, column), UNCHANGED);
                after[place] = [row, column, entry];
                lookup.table.prefetch(indexes[place] & !UNCHANGED);
            }
        }
        let (mut kept, mut least) = (0, u64::MAX);
        for (listed, indexes) in (0..children.len()).zip(scratch.indexes.chunks_exact(length)) {
            let (child, mut sum) = (children[listed], 0);
            let after = &mut readings[child.place as usize * self.lookups..][..length];
            for ((lookup, &index), [.., entry]) in lookups.iter().zip(indexes).zip(after) {
                *entry = select_unpredictable(index == UNCHANGED, *entry, lookup.table.get(index & !UNCHANGED));
                sum += *entry;
            }
            let bound = child.cost.saturating_add(term.scale.cost(sum));
            children[kept] = Child { may_be_goal: child.may_be_goal & (sum == 0), ..child };
            kept += usize::from(bound <= most);
            least = least.min(select_unpredictable(bound <= most, u64::MAX, bound));
        }
        scratch.children.truncate(kept);
        least
    }

    fn make(
        &self,
        cells: &[u32],
        Scratch { children, readings, .. }: &Scratch,
        out: &mut Level<u32>,
    ) -> Result<(), Reason> {
        let (pieces, width, first) = (self.ladder.pieces, self.width(), out.cells.len());
        out.cells.extend_from(std::iter::repeat_n(0, children.len() * width))?;
        let made = &mut out.cells[first..];
        out.nodes.reserve(children.len())?;
        for (child, made) in children.iter().zip(made.chunks_exact_mut(width)) {
            let (state, own) = made.split_at_mut(self.stickers);
            let (before, state) =
                (self.state(&cells[child.parent as usize * width..]), bytemuck::cast_slice_mut(state));
            pieces.cpu.shuffle(before, &pieces.moves[child.shuffle as usize].order, state);
            (own[SEQUENCE], own[BAD]) = (child.sequence, child.bad);
            own[READINGS..]
                .copy_from_slice(readings[child.place as usize * self.lookups..][..self.lookups].as_flattened());
            out.nodes.push(Node {
                parent: child.parent,
                is_goal: child.may_be_goal && self.is_goal(state),
                cost: child.cost,
            })?;
        }
        Ok(())
    }
}

impl Tree<u32> for PieceTree<'_> {
    type Error = lang::Error;

    #[inline]
    fn width(&self) -> usize {
        self.stickers + READINGS + 3 * self.lookups
    }

    fn batch(&self) -> usize {
        let context = &self.ladder.plan.context.orbit.digit;
        (CHILDREN / context.edges(0).len().max(1)).max(8)
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> lang::Result<Cut> {
        let (ladder, mut cut) = (self.ladder, Cut::default());
        for (round, start) in ladder.pieces.starts.chunks(ladder.pieces.width).enumerate() {
            self.crew.check_at(round)?;
            cut.nodes += 1;
            match ladder.estimator.estimate(start) {
                u64::MAX => {}
                bound if bound > most => cut.lower(bound),
                _ => {
                    out.cells.extend_from(start.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)))?;
                    out.cells.extend(&[0, ladder.estimator.links.as_ref().map_or(0, |links| links.bad(start))])?;
                    let reading =
                        |term: &Term, table: &PieceTable| table.reading(&ladder.estimator.images[term.image], start);
                    let mut readings = ladder
                        .estimator
                        .choice
                        .terms
                        .iter()
                        .flat_map(|term| term.tables.iter().map(move |table| reading(term, table)));
                    readings.try_for_each(|reading| out.cells.extend(&reading))?;
                    out.nodes.push(Node { parent: 0, is_goal: self.is_goal(start), cost: 0 })?;
                }
            }
        }
        Ok(cut)
    }

    fn branch(
        &self,
        thread: usize,
        trail: &Trail<u32>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<u32>,
    ) -> lang::Result<Cut> {
        let (level, budget) = (trail.last(), &self.crew.budget);
        let make = || Scratch { children: List::new(budget), readings: List::new(budget), indexes: List::new(budget) };
        self.scratch.with(self.crew, thread, make, |scratch| {
            scratch.children.truncate(0);
            let mut cut = self.list(level, parents, most, &mut scratch.children)?;
            let more = (scratch.children.len() * self.lookups).saturating_sub(scratch.readings.len());
            scratch.readings.extend_from(std::iter::repeat_n([0; 3], more))?;
            scratch.indexes.extend_from(std::iter::repeat_n(0, more))?;
            for term in &self.terms {
                let least = (!scratch.children.is_empty()).then(|| self.sift(term, &level.cells, most, scratch));
                least.into_iter().filter(|&least| least < u64::MAX).for_each(|least| cut.lower(least));
            }
            Ok(self.make(&level.cells, scratch, out).map(|()| cut)?)
        })
    }
}
