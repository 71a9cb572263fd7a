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

#[derive(Clone, Copy)]
struct Lookup<'a> {
    table: Entries<'a>,
    rows: &'a [u32],
    columns: &'a [u32],
    slots: &'a [usize],
}

/// What a node knows of a look-up: its row, its column and its entry.
type Reading = [u32; 3];

impl Lookup<'_> {
    /// The row and the column after a move, and whether the table is charged for it.
    #[inline(always)]
    fn after(self, &[row, column, _]: &Reading, shuffle: u32) -> (u32, u32, bool) {
        let (count, slot) = (self.slots.len(), self.slots[shuffle as usize]);
        let (row, column) = (self.rows[row as usize * count + slot], self.columns[column as usize * count + slot]);
        (row & !CHARGED, column & !CHARGED, (row | column) & CHARGED != 0)
    }
}

struct Scratch {
    children: List<Child>,
    /// For each look-up, a reading for each child that was listed.
    readings: List<Reading>,
    listed: usize,
    /// For each look-up of a term, the index of each child that is left.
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
    /// Of the term that is being read.
    sum: u32,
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
    lookups: Vec<Lookup<'a>>,
    terms: Vec<(Range<usize>, Scale)>,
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
        let (mut lookups, mut terms) = (Vec::new(), Vec::new());
        for term in &ladder.estimator.choice.terms {
            terms.push((lookups.len()..lookups.len() + term.tables.len(), term.scale));
            lookups.extend(term.tables.iter().map(|table| Lookup {
                table: table.entries.view(),
                rows: &table.digits[0].orbit.next,
                columns: &table.digits[1].orbit.next,
                slots: &ladder.estimator.images[term.image].slots,
            }));
        }
        Self {
            ladder,
            sequences,
            crew,
            mishaps,
            inspect,
            lookups,
            terms,
            stickers: ladder.pieces.width / 4,
            scratch: PerThread::default(),
        }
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
                        sum: 0,
                        may_be_goal: bad == 0,
                    })?;
                }
            }
        }
        Ok(cut)
    }

    /// Drops the children that a term cuts off, and returns the least of their bounds.
    fn sift(&self, (lookups, scale): &(Range<usize>, Scale), cells: &[u32], most: u64, scratch: &mut Scratch) -> u64 {
        let (Scratch { children, readings, listed, indexes }, width) = (scratch, self.width());
        let (children_now, count) = (&mut **children, *listed);
        for (place, indexes) in lookups.clone().zip(indexes.chunks_exact_mut(count)) {
            let (lookup, cells) = (self.lookups[place], &cells[self.stickers + READINGS + 3 * place..]);
            let readings = &mut readings[place * count..][..count];
            for (child, index) in children_now.iter().zip(indexes) {
                let before = cells[child.parent as usize * width..].first_chunk().expect("a node has all its readings");
                let (row, column, is_charged) = lookup.after(before, child.shuffle);
                readings[child.place as usize] = [row, column, before[2]];
                *index = select_unpredictable(is_charged, lookup.table.index(row, column), UNCHANGED);
            }
        }
        for (lookup, indexes) in self.lookups[lookups.clone()].iter().zip(indexes.chunks_exact(count)) {
            indexes[..children_now.len()].iter().for_each(|&index| lookup.table.prefetch(index & !UNCHANGED));
        }
        for (place, indexes) in lookups.clone().zip(indexes.chunks_exact(count)) {
            let (table, readings) = (self.lookups[place].table, &mut readings[place * count..][..count]);
            for (child, &index) in children_now.iter_mut().zip(indexes) {
                let entry = &mut readings[child.place as usize][2];
                *entry = select_unpredictable(index == UNCHANGED, *entry, table.get(index & !UNCHANGED));
                child.sum += *entry;
            }
        }
        let (children_left, mut kept, mut least) = (&mut **children, 0, u64::MAX);
        for place in 0..children_left.len() {
            let child = children_left[place];
            let bound = child.cost.saturating_add(scale.cost(child.sum));
            children_left[kept] = Child { sum: 0, may_be_goal: child.may_be_goal & (child.sum == 0), ..child };
            kept += usize::from(bound <= most);
            least = least.min(if bound <= most { u64::MAX } else { bound });
        }
        children.truncate(kept);
        least
    }

    fn make(
        &self,
        cells: &[u32],
        Scratch { children, readings, listed, .. }: &Scratch,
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
            out.nodes.push(Node {
                parent: child.parent,
                is_goal: child.may_be_goal && self.is_goal(state),
                cost: child.cost,
            })?;
        }
        for (child, made) in children.iter().zip(made.chunks_exact_mut(width)) {
            let own = made[self.stickers + READINGS..].as_chunks_mut().0;
            own.iter_mut().enumerate().for_each(|(place, own)| *own = readings[place * listed + child.place as usize]);
        }
        Ok(())
    }
}

impl Tree<u32> for PieceTree<'_> {
    type Error = lang::Error;

    #[inline]
    fn width(&self) -> usize {
        self.stickers + READINGS + 3 * self.lookups.len()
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
        let make = || Scratch {
            children: List::new(budget),
            readings: List::new(budget),
            listed: 0,
            indexes: List::new(budget),
        };
        self.scratch.with(self.crew, thread, make, |scratch| {
            scratch.children.truncate(0);
            let mut cut = self.list(level, parents, most, &mut scratch.children)?;
            scratch.listed = scratch.children.len();
            let more = (scratch.listed * self.lookups.len()).saturating_sub(scratch.readings.len());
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
