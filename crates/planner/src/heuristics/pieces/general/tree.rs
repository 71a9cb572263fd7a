//! The tree of a depth-first search over pieces.
//!
//! All the children of a batch are listed first, and only those that no term cuts off get a state.

use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Cut, Level, Node, PerThread, ThreadPool, Trail, Tree};

use super::levels::Levels;
use super::pruning::{MovePruning, Step};
use super::terms::{Batch, Child, Terms};
use crate::heuristics::pieces::puzzle::Demands;
use crate::heuristics::refinable::{Halt, IsSound};

/// A batch aims at so many children.
const CHILDREN: usize = 512;

/// After its stickers, a node has its node of the automaton, its gaps, and then the cells of the terms.
const SEQUENCE: usize = 0;
const GAPS: usize = 1;
const TERMS: usize = 2;

pub(super) struct PieceTree<'a> {
    heuristic: &'a Levels<'a>,
    pruning: &'a MovePruning,
    pool: &'a ThreadPool<'a>,
    mishaps: Vec<&'a Demands>,
    is_sound: &'a IsSound<'a>,
    /// Is called for each batch.
    tick: &'a (dyn Fn() + Sync),
    terms: Terms<'a>,
    /// The cells that the stickers of a node take.
    stickers: usize,
    batches: PerThread<Batch>,
}

impl<'a> PieceTree<'a> {
    pub(super) fn new(
        heuristic: &'a Levels,
        pruning: &'a MovePruning,
        mishaps: Vec<&'a Demands>,
        (is_sound, tick): (&'a IsSound, &'a (dyn Fn() + Sync)),
        pool: &'a ThreadPool,
    ) -> Self {
        let (terms, stickers) = (Terms::new(heuristic), heuristic.pieces.width / 4);
        Self { heuristic, pruning, pool, mishaps, is_sound, tick, terms, stickers, batches: PerThread::default() }
    }

    /// The stickers among the cells of a node.
    #[inline]
    pub(super) fn state<'c>(&self, cells: &'c [u32]) -> &'c [u8] {
        bytemuck::cast_slice(&cells[..self.stickers])
    }

    fn is_goal(&self, state: &[u8]) -> bool {
        self.heuristic.pieces.goals.iter().any(|goal| goal.hold(state))
    }

    /// Lists the children that the automaton, the preconditions and the gap heuristic allow.
    fn list(
        &self,
        level: &Level<u32>,
        parents: Range<usize>,
        most: u64,
        children: &mut List<Child>,
    ) -> Result<Cut, Halt> {
        let (pieces, width, mut cut) = (&*self.heuristic.pieces, self.width(), Cut::default());
        for parent in parents {
            let (cells, paid) = (&level.cells[parent * width..][..width], level.nodes[parent].cost);
            let (state, own) = (self.state(cells), &cells[self.stickers..]);
            if self.mishaps.iter().any(|mishap| mishap.hold(state)) && !(self.is_sound)(&pieces.pack(state)) {
                return Err(Halt::At(pieces.pack(state)));
            }
            for &Step { shuffle: index, next: sequence, sure_cost } in self.pruning.steps(own[SEQUENCE]) {
                let cost = match sure_cost {
                    1.. => paid + u64::from(sure_cost),
                    0 if let Some(cost) = pieces.cost(index as usize, state) => paid + cost,
                    0 => continue,
                };
                let (gaps, rest) = self.heuristic.estimator.gap.as_ref().map_or((0, 0), |gap| {
                    let gaps = gap.gaps_after(state, own[GAPS], index as usize);
                    (gaps, gap.cost(gaps))
                });
                let rest = match &self.heuristic.estimator.breakpoints {
                    Some(breakpoints) if cost + rest <= most => {
                        let order = &pieces.moves[index as usize].order;
                        breakpoints.estimate(|spot| state[usize::from(order[spot])])
                    }
                    _ => rest,
                };
                cut.nodes += 1;
                if cost + rest > most {
                    cut.lower(cost + rest);
                } else {
                    children.push(Child {
                        parent: parent as u32,
                        shuffle: index,
                        sequence,
                        gaps,
                        place: children.len() as u32,
                        cost,
                        carried: self.terms.carried.map_or(0, |spots| state[usize::from(spots[index as usize])]),
                        may_be_goal: gaps == 0,
                    })?;
                }
            }
        }
        Ok(cut)
    }

    fn make(&self, cells: &[u32], batch: &Batch, out: &mut Level<u32>) -> Result<(), Reason> {
        let (pieces, width, first) = (&*self.heuristic.pieces, self.width(), out.cells.len());
        out.cells.extend_from(std::iter::repeat_n(0, batch.children.len() * width))?;
        let made = &mut out.cells[first..];
        out.nodes.reserve(batch.children.len())?;
        for (child, made) in batch.children.iter().zip(made.chunks_exact_mut(width)) {
            let (before, (state, own)) = (&cells[child.parent as usize * width..], made.split_at_mut(self.stickers));
            let state = bytemuck::cast_slice_mut(state);
            pieces.cpu.shuffle(self.state(before), &pieces.moves[child.shuffle as usize].order, state);
            (own[SEQUENCE], own[GAPS]) = (child.sequence, child.gaps);
            self.terms.write(child, batch, &before[self.stickers + TERMS..], &mut own[TERMS..]);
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
    type Error = Halt;

    #[inline]
    fn width(&self) -> usize {
        self.stickers + TERMS + self.terms.width()
    }

    fn batch(&self) -> usize {
        let core = &self.heuristic.plan.core.orbit.factor;
        (CHILDREN / core.edges(0).len().max(1)).max(8)
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> Result<Cut, Halt> {
        let (heuristic, mut cut) = (self.heuristic, Cut::default());
        for (round, start) in heuristic.pieces.starts.chunks(heuristic.pieces.width).enumerate() {
            self.pool.check_at(round)?;
            cut.nodes += 1;
            match heuristic.estimator.estimate(start) {
                u64::MAX => {}
                bound if bound > most => cut.lower(bound),
                _ => {
                    out.cells.extend_from(start.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)))?;
                    out.cells.extend(&[0, heuristic.estimator.gap.as_ref().map_or(0, |gap| gap.gaps(start))])?;
                    out.cells.extend(&self.terms.read(start))?;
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
    ) -> Result<Cut, Halt> {
        (self.tick)();
        let (level, make) = (trail.last(), || Batch::new(&self.pool.budget));
        self.batches.with(self.pool, thread, make, |batch| {
            batch.children.truncate(0);
            let mut cut = self.list(level, parents, most, &mut batch.children)?;
            self.terms.sift((&level.cells[self.stickers + TERMS..], self.width()), most, batch, &mut cut)?;
            Ok(self.make(&level.cells, batch, out).map(|()| cut)?)
        })
    }
}
