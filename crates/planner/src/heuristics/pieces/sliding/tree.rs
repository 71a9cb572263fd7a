//! The tree of a depth-first search on a board.
//!
//! All the children of a batch are listed first. Each term then moves the one reading that a child changes, prefetches
//! its entry, and drops the children that it cuts off. Only those that are left get a board.

use std::ops::Range;

use fewest_search::Reason;
use fewest_search::parts::{Cut, Level, Node, PerThread, ThreadPool, Trail, Tree};
use prefetch_index::prefetch_index;

use super::board::{Board, MOST_CELLS, MOST_EDGES};
use super::term::{Readers, Reading, Term, sum};
use crate::heuristics::pieces::automaton::{Automaton, BARRED};
use crate::heuristics::refinable::Halt;

/// A batch has at most so many children.
const CHILDREN: usize = 512;

/// A node has its node of the automaton, the blank's cell, its move or else its start, each term's sum and readings,
/// and its tiles as bytes.
const SEQUENCE: usize = 0;
const BLANK: usize = 1;
const MOVE: usize = 2;
const TERMS: usize = 3;

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Child {
    /// Where the cells of its parent begin, among those of the batch.
    parent: u32,
    /// Its place as it was listed.
    place: u16,
    /// The blank's old cell and its letter, as two digits.
    edge: u8,
    tile: u8,
}

/// What a child has changed of a term.
#[derive(Clone, Copy, Default)]
struct Change {
    /// While it is under way, its row is the slot of the move.
    reading: Reading,
    sum: u32,
    /// Where the reading lies in a node.
    cell: u32,
}

struct Batch {
    children: [Child; CHILDREN],
    /// For each child that was listed, its parent and its node of the automaton.
    origins: [[u32; 2]; CHILDREN],
    /// The same for each term.
    changes: Vec<[Change; CHILDREN]>,
}

pub(super) struct BoardTree<'a> {
    board: &'a Board,
    starts: &'a [u8],
    automaton: &'a Automaton,
    /// For each cell and letter, the neighbour, or any cell if there is none.
    neighbours: [u8; MOST_EDGES],
    /// Each with the cell of its sum, and its readers.
    terms: Vec<(&'a Term, usize, Readers<'a>)>,
    /// The cell at which the tiles begin.
    tiles: usize,
    pool: &'a ThreadPool<'a>,
    tick: &'a (dyn Fn() + Sync),
    batches: PerThread<Batch>,
}

impl<'a> BoardTree<'a> {
    pub(super) fn new(
        (board, starts): (&'a Board, &'a [u8]),
        terms: impl Iterator<Item = &'a Term>,
        automaton: &'a Automaton,
        tick: &'a (dyn Fn() + Sync),
        pool: &'a ThreadPool,
    ) -> Self {
        let neighbour = |edge: usize| board.neighbours.get(edge / board.degree)?.get(edge % board.degree).copied();
        let (neighbours, mut tiles) = (std::array::from_fn(|edge| neighbour(edge).unwrap_or(0)), TERMS);
        let placed = |term: &'a Term| {
            tiles += 1 + 2 * term.0.len();
            (term, tiles - 1 - 2 * term.0.len(), term.readers(board))
        };
        let terms = terms.map(placed).collect();
        Self { board, starts, automaton, neighbours, terms, tiles, pool, tick, batches: PerThread::default() }
    }

    /// The start of a solution, and its moves of the pieces.
    pub(super) fn solution(&self, path: &[&[u32]]) -> (usize, Vec<&'a [usize]>) {
        let shuffle = |edge: usize| &self.board.shuffles[edge / self.board.degree][edge % self.board.degree][..];
        (path[0][MOVE] as usize, path[1..].iter().map(|cells| shuffle(cells[MOVE] as usize)).collect())
    }

    #[inline(always)]
    fn is_goal(&self, cells: &[u32]) -> bool {
        (self.terms.is_empty() || cells[TERMS] == 0)
            && bytemuck::cast_slice::<_, u8>(&cells[self.tiles..])[..self.board.len()].is_sorted()
    }

    /// Lists the children that the automaton allows, and returns how many they are.
    #[inline(never)]
    fn list(&self, level: &[u32], first: usize, Batch { children, origins, .. }: &mut Batch) -> usize {
        let (width, degree, mut count) = (self.width(), self.board.degree, 0);
        for (parent, cells) in level.chunks_exact(width).enumerate() {
            let (tiles, edges) = (bytemuck::cast_slice::<_, u8>(&cells[self.tiles..]), cells[BLANK] as usize * degree);
            for (&sequence, edge) in self.automaton.next(cells[SEQUENCE]).iter().zip(edges..) {
                let tile = tiles[usize::from(self.neighbours[edge % MOST_EDGES])];
                children[count % CHILDREN] =
                    Child { parent: (parent * width) as u32, place: count as u16, edge: edge as u8, tile };
                origins[count % CHILDREN] = [(first + parent) as u32, sequence];
                count += usize::from(sequence != BARRED);
            }
        }
        count
    }

    /// Keeps the children whose sum in a term is at most `left`, and returns how many they are.
    #[inline(never)]
    fn sift(
        &self,
        level: &[u32],
        term: usize,
        left: u32,
        children: &mut [Child],
        changes: &mut [Change; CHILDREN],
    ) -> usize {
        let ((_, first, readers), mut kept) = (&self.terms[term], 0);
        let (level, reader) = (&level[*first..], |child: &Child| &readers[usize::from(child.tile) % MOST_CELLS]);
        for child in &*children {
            let (reader, parent) = (reader(child), child.parent as usize);
            let cell = 1 + 2 * reader.lookup;
            let before = Reading::of_cells([level[parent + cell], level[parent + cell + 1]]);
            let slot = reader.slot(before, child.edge);
            prefetch_index(reader.moves, slot);
            changes[usize::from(child.place) % CHILDREN] =
                Change { reading: Reading { row: slot as u32, ..before }, sum: level[parent], cell: cell as u32 };
        }
        for child in &*children {
            let (reader, Change { reading, .. }) = (reader(child), &mut changes[usize::from(child.place) % CHILDREN]);
            *reading = reader.moved(*reading, reading.row as usize);
            prefetch_index(reader.entries, reader.word(*reading));
        }
        for place in 0..children.len() {
            let child = children[place];
            let change = &mut changes[usize::from(child.place) % CHILDREN];
            let rise = 2 * u16::from(reader(&child).has_risen(change.reading));
            (change.reading.distance, change.sum) =
                (change.reading.distance + rise - 1, change.sum + u32::from(rise) - 1);
            children[kept] = child;
            kept += usize::from(change.sum <= left);
        }
        kept
    }

    /// Makes the first so many children, which have this cost.
    #[inline(never)]
    fn make(
        &self,
        level: &[u32],
        batch: &Batch,
        (count, cost): (usize, u64),
        out: &mut Level<u32>,
    ) -> Result<(), Reason> {
        for child in &batch.children[..count] {
            let (first, place) = (out.cells.len(), usize::from(child.place) % CHILDREN);
            out.cells.extend(&level[child.parent as usize..][..self.width()])?;
            let (cells, [parent, sequence], to) =
                (&mut out.cells[first..], batch.origins[place], self.neighbours[usize::from(child.edge)]);
            let from = level[child.parent as usize + BLANK] as usize;
            self.automaton.prefetch(sequence);
            cells[..TERMS].copy_from_slice(&[sequence, to.into(), child.edge.into()]);
            for ((_, first, _), changes) in self.terms.iter().zip(&batch.changes) {
                let Change { reading, sum, cell } = changes[place];
                cells[first + cell as usize..][..2].copy_from_slice(&reading.to_cells());
                cells[*first] = sum;
            }
            let tiles = bytemuck::cast_slice_mut(&mut cells[self.tiles..]);
            (tiles[from], tiles[usize::from(to)]) = (child.tile, self.board.blank);
            let is_goal = self.is_goal(cells);
            out.nodes.push(Node { parent, is_goal, cost })?;
        }
        Ok(())
    }
}

impl Tree<u32> for BoardTree<'_> {
    type Error = Halt;

    #[inline]
    fn width(&self) -> usize {
        self.tiles + self.board.len().div_ceil(4)
    }

    fn batch(&self) -> usize {
        (CHILDREN - 1) / self.board.degree
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> Result<Cut, Halt> {
        let (board, mut cut) = (self.board, Cut::default());
        for (index, tiles) in self.starts.chunks(board.len()).enumerate() {
            self.pool.check_at(64 * index + 63)?;
            cut.nodes += 1;
            let Some(readings) = self.terms.iter().map(|term| term.0.read(board, tiles)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let (blank, least) =
                (board.blank_in(tiles), readings.iter().map(|own| u64::from(sum(own))).max().unwrap_or(0));
            // Every solution has the parity of the blank's way home.
            let at_least = |moves: u64| (moves + (moves + (board.odd >> blank & 1)) % 2) * board.cost;
            cut.lower(at_least(least.max(most / board.cost + 1)));
            if at_least(least) <= most {
                let (first, own) = (out.cells.len(), |own: Vec<Reading>| {
                    [sum(&own)].into_iter().chain(own.into_iter().flat_map(Reading::to_cells))
                });
                let mut cells = Vec::from_iter(
                    [blank as u32, blank as u32, index as u32].into_iter().chain(readings.into_iter().flat_map(own)),
                );
                cells.resize(self.width(), 0);
                bytemuck::cast_slice_mut(&mut cells[self.tiles..])[..tiles.len()].copy_from_slice(tiles);
                out.cells.extend(&cells)?;
                out.nodes.push(Node { parent: 0, is_goal: self.is_goal(&out.cells[first..]), cost: 0 })?;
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
        let (level, width) = (trail.last(), self.width());
        let (cells, cost) = (
            &level.cells[parents.start * width..parents.end * width],
            level.nodes[parents.start].cost + self.board.cost,
        );
        let Some(left) = most.checked_sub(cost).map(|left| (left / self.board.cost).min(u32::MAX.into()) as u32) else {
            return Ok(Cut::default());
        };
        let make = || Batch {
            children: [Child::default(); _],
            origins: [[0; 2]; _],
            changes: vec![[Change::default(); _]; self.terms.len()],
        };
        self.batches.with(self.pool, thread, make, |batch| {
            let listed = self.list(cells, parents.start, batch);
            let sift = |count, (term, changes)| self.sift(cells, term, left, &mut batch.children[..count], changes);
            let count = batch.changes.iter_mut().enumerate().fold(listed, sift);
            self.make(cells, batch, (count, cost), out)?;
            Ok(Cut { nodes: listed as u64, least: None })
        })
    }
}
