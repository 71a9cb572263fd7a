//! The tree of a depth-first search over pieces.
//!
//! A node carries its row and column in each table, so a child's are two more look-ups, and nothing is ever ranked. All the
//! children of a batch are listed first. Each term then prefetches its entries, reads them, and drops the children that it
//! cuts off; only those that are left get a state.

use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Crew, Cut, Level, Node, PerThread, Trail, Tree};

use super::Demands;
use super::ladder::Ladder;
use super::sequences::Sequences;
use crate::derive::table::{Scale, Table};
use crate::lang;

/// A batch aims at so many children.
const CHILDREN: usize = 512;

/// After its stickers, a node has its node of the automaton, its bad links, and then two values for each look-up.
const SEQUENCE: usize = 0;
const BAD: usize = 1;
const VALUES: usize = 2;

struct Lookup<'a> {
    table: &'a Table,
    next: [&'a [u32]; 2],
    moves: &'a [usize],
}

impl Lookup<'_> {
    #[inline]
    fn after(&self, values: &[u32], shuffle: u32) -> [u32; 2] {
        let shuffle = self.moves[shuffle as usize];
        [0, 1].map(|digit| self.next[digit][values[digit] as usize * self.moves.len() + shuffle])
    }
}

#[derive(Clone, Copy)]
struct Child {
    parent: u32,
    shuffle: u32,
    sequence: u32,
    bad: u32,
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
    scratch: PerThread<(List<Child>, List<usize>)>,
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
        for term in &ladder.terms {
            terms.push((lookups.len()..lookups.len() + term.tables.len(), term.scale));
            lookups.extend(term.tables.iter().map(|table| Lookup {
                table: &table.entries,
                next: table.digits.each_ref().map(|digit| &*digit.next),
                moves: &ladder.images[term.image].moves,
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
            for &(index, sequence) in self.sequences.steps(own[SEQUENCE]) {
                let shuffle = &pieces.moves[index as usize];
                // After a first move, the automaton mostly knows that the guard holds; but that takes only one test.
                if !shuffle.demands.hold(state) {
                    continue;
                }
                let extras = shuffle
                    .extras
                    .iter()
                    .map(|&(spot, prices)| pieces.prices[prices][usize::from(state[usize::from(spot)])]);
                let cost = paid + shuffle.cost + extras.sum::<u64>();
                let (bad, rest) = self.ladder.links.as_ref().map_or((0, 0), |links| {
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
    fn sift(
        &self,
        (lookups, scale): &(Range<usize>, Scale),
        cells: &[u32],
        most: u64,
        (children, indexes): &mut (List<Child>, List<usize>),
    ) -> Result<u64, Reason> {
        let width = self.width();
        indexes.truncate(0);
        for place in lookups.clone() {
            let (lookup, first) = (&self.lookups[place], self.stickers + VALUES + 2 * place);
            indexes.extend_from(children.iter().map(|child| {
                let [row, column] = lookup.after(&cells[child.parent as usize * width + first..][..2], child.shuffle);
                let index = lookup.table.index(row, column);
                lookup.table.prefetch(index);
                index
            }))?;
        }
        for (lookup, indexes) in self.lookups[lookups.clone()].iter().zip(indexes.chunks(children.len())) {
            children.iter_mut().zip(indexes).for_each(|(child, &index)| child.sum += lookup.table.get(index));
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
        Ok(least)
    }

    fn make(&self, cells: &[u32], children: &[Child], out: &mut Level<u32>) -> Result<(), Reason> {
        let (pieces, width, first) = (self.ladder.pieces, self.width(), out.cells.len());
        out.cells.extend_from(std::iter::repeat_n(0, children.len() * width))?;
        let made = children.iter().zip(out.cells[first..].chunks_exact_mut(width)).map(|(child, made)| {
            let parent = &cells[child.parent as usize * width..][..width];
            let (state, own) = made.split_at_mut(self.stickers);
            let state = bytemuck::cast_slice_mut(state);
            pieces.cpu.shuffle(self.state(parent), &pieces.moves[child.shuffle as usize].order, state);
            (own[SEQUENCE], own[BAD]) = (child.sequence, child.bad);
            let values = own[VALUES..]
                .as_chunks_mut::<2>()
                .0
                .iter_mut()
                .zip(parent[self.stickers + VALUES..].as_chunks::<2>().0);
            values
                .zip(&self.lookups)
                .for_each(|((after, before), lookup)| *after = lookup.after(before, child.shuffle));
            Node { parent: child.parent, is_goal: child.may_be_goal && self.is_goal(state), cost: child.cost }
        });
        out.nodes.extend_from(made)
    }
}

impl Tree<u32> for PieceTree<'_> {
    type Error = lang::Error;

    #[inline]
    fn width(&self) -> usize {
        self.stickers + VALUES + 2 * self.lookups.len()
    }

    fn batch(&self) -> usize {
        let context = &self.ladder.plan.context.digit;
        (CHILDREN / context.edges(0).len().max(1)).max(8)
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> lang::Result<Cut> {
        let (ladder, mut cut) = (self.ladder, Cut::default());
        for (round, start) in ladder.pieces.starts.chunks(ladder.pieces.width).enumerate() {
            self.crew.check_at(round)?;
            cut.nodes += 1;
            match ladder.estimate(start) {
                u64::MAX => {}
                bound if bound > most => cut.lower(bound),
                _ => {
                    out.cells.extend_from(start.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)))?;
                    out.cells.extend(&[0, ladder.links.as_ref().map_or(0, |links| links.bad(start))])?;
                    for term in &ladder.terms {
                        term.tables
                            .iter()
                            .try_for_each(|table| out.cells.extend(&table.values(&ladder.images[term.image], start)))?;
                    }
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
        self.scratch.with(
            self.crew,
            thread,
            || (List::new(budget), List::new(budget)),
            |scratch| {
                scratch.0.truncate(0);
                let mut cut = self.list(level, parents, most, &mut scratch.0)?;
                for term in &self.terms {
                    let least =
                        (!scratch.0.is_empty()).then(|| self.sift(term, &level.cells, most, scratch)).transpose()?;
                    least.into_iter().filter(|&least| least < u64::MAX).for_each(|least| cut.lower(least));
                }
                Ok(self.make(&level.cells, &scratch.0, out).map(|()| cut)?)
            },
        )
    }
}
