//! The solutions of a system as a tree: each depth adds a multiple of one row of the kernel.
//!
//! An unknown is *settled* once no later row changes it. The cost of a node is that of its settled unknowns, so the tree
//! can be searched by branch and bound.

use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Cut, Level, Node, ThreadPool, Trail, Tree};

use super::system::System;

/// The children of a batch have about so many bytes.
const BATCH_BYTES: usize = 1 << 15;

/// A node has its depth and its end's place, and then its unknowns as bytes, those first that settle last.
const DEPTH: usize = 0;
const END: usize = 1;
const UNKNOWNS: usize = 2;

pub(crate) struct Kernel<'a> {
    system: &'a System<'a>,
    /// The unknowns in the order of a node.
    order: Vec<usize>,
    /// For each depth, how many are not yet settled.
    open: Vec<usize>,
    /// The rows in that order, end to end.
    rows: List<u8>,
    /// The cost of every value but 0 of every unknown, if that is one and the same.
    only_cost: Option<u64>,
    /// Is called for each batch.
    tick: &'a (dyn Fn() + Sync),
}

impl<'a> Kernel<'a> {
    pub(crate) fn new(system: &'a System, tick: &'a (dyn Fn() + Sync), pool: &ThreadPool) -> Result<Self, Reason> {
        let (count, depths) = (system.unknowns.len(), system.multiples.len());
        let settled_at =
            |unknown: usize| (0..depths).rfind(|&row| system.kernel_row(row)[unknown] > 0).map_or(0, |row| row + 1);
        let settled_at = Vec::from_iter((0..count).map(settled_at));
        let (mut order, mut rows) = (Vec::from_iter(0..count), List::new(&pool.budget));
        order.sort_by_key(|&unknown| std::cmp::Reverse(settled_at[unknown]));
        (0..depths)
            .try_for_each(|row| rows.extend_from(order.iter().map(|&unknown| system.kernel_row(row)[unknown])))?;
        let open = (0..=depths).map(|depth| order.partition_point(|&unknown| settled_at[unknown] > depth)).collect();
        let mut costs =
            system.unknowns.iter().flat_map(|it| &it.cheapest[1..]).map(|it| it.0).filter(|&cost| cost < u64::MAX);
        let only_cost = costs.next().filter(|&first| costs.all(|cost| cost == first));
        Ok(Self { system, order, open, rows, only_cost, tick })
    }

    /// About what a node takes, in nanoseconds.
    pub(crate) fn node_work(system: &System) -> u64 {
        20 + system.unknowns.len() as u64 / if system.modulo.modulus == 2 { 16 } else { 4 }
    }

    /// The place of a leaf's end, and its solution.
    pub(crate) fn solution(&self, cells: &[u32]) -> (usize, Vec<u8>) {
        let mut solution = vec![0; self.order.len()];
        let values = bytemuck::cast_slice::<_, u8>(&cells[UNKNOWNS..]);
        self.order.iter().zip(values).for_each(|(&unknown, &value)| solution[unknown] = value);
        (cells[END] as usize, solution)
    }

    /// The cost of some unknowns of a node.
    #[inline(always)]
    fn cost(&self, cells: &[u32], places: Range<usize>) -> u64 {
        let values = &bytemuck::cast_slice::<_, u8>(&cells[UNKNOWNS..])[places.clone()];
        let cheapest = |(&unknown, &value): (&usize, &u8)| self.system.unknowns[unknown].cheapest[usize::from(value)].0;
        match self.only_cost {
            Some(cost) => cost * u64::from(values.iter().map(|&value| u32::from(value > 0)).sum::<u32>()),
            None => self.order[places].iter().zip(values).map(cheapest).sum(),
        }
    }

    /// Appends a node, unless it costs more than `most`.
    #[inline(always)]
    fn offer(&self, cells: &[u32], node: Node, most: u64, cut: &mut Cut, out: &mut Level<u32>) -> Result<(), Reason> {
        cut.nodes += 1;
        if node.cost > most {
            cut.lower(node.cost);
            return Ok(());
        }
        out.cells.extend(cells)?;
        out.nodes.push(Node { is_goal: cells[DEPTH] as usize == self.system.multiples.len(), ..node })
    }

    /// Appends the children of some nodes of a level that cost at most `most`.
    pub(super) fn expand(
        &self,
        level: &Level<u32>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<u32>,
    ) -> Result<Cut, Reason> {
        let (mut cut, mut cells, modulo) = (Cut::default(), vec![0; self.width()], self.system.modulo);
        modulo.cpu.run(
            #[inline(always)]
            || {
                for parent in parents {
                    cells.copy_from_slice(&level.cells[parent * self.width()..][..self.width()]);
                    let depth = cells[DEPTH] as usize;
                    cells[DEPTH] += 1;
                    let row = &self.rows[depth * self.order.len()..][..self.open[depth]];
                    for times in 0..self.system.multiples[depth] {
                        if times > 0 {
                            modulo.add(bytemuck::cast_slice_mut(&mut cells[UNKNOWNS..]), row);
                        }
                        let cost = level.nodes[parent].cost + self.cost(&cells, self.open[depth + 1]..self.open[depth]);
                        self.offer(&cells, Node { parent: parent as u32, is_goal: false, cost }, most, &mut cut, out)?;
                    }
                }
                Ok(cut)
            },
        )
    }
}

impl Tree<u32> for Kernel<'_> {
    type Error = Reason;

    #[inline]
    fn width(&self) -> usize {
        UNKNOWNS + self.order.len().div_ceil(4)
    }

    fn batch(&self) -> usize {
        (BATCH_BYTES / 4 / self.width() / self.system.modulo.modulus).max(1)
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> Result<Cut, Reason> {
        let (mut cut, mut cells) = (Cut::default(), vec![0; self.width()]);
        for place in 0..self.system.ends.len() {
            let (solution, values) = (self.system.solution(place), bytemuck::cast_slice_mut(&mut cells[UNKNOWNS..]));
            values.iter_mut().zip(&self.order).for_each(|(value, &unknown): (&mut u8, _)| *value = solution[unknown]);
            cells[END] = place as u32;
            let cost = self.cost(&cells, self.open[0]..self.order.len());
            self.offer(&cells, Node { parent: 0, is_goal: false, cost }, most, &mut cut, out)?;
        }
        Ok(cut)
    }

    fn branch(
        &self,
        _: usize,
        trail: &Trail<u32>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<u32>,
    ) -> Result<Cut, Reason> {
        (self.tick)();
        self.expand(trail.last(), parents, most, out)
    }
}
