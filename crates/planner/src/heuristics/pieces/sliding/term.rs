//! A *term*: the sum of the tables of one partition.
//!
//! Groups that a symmetry of the board takes to one another, with the region of the blank's home, read one table.

use std::sync::Arc;

use super::board::{Board, MOST_CELLS, MOST_EDGES, cells, image};
use super::frame::{Frame, MOST_TILES, order};
use crate::heuristics::pdb::Held;

/// The goal of a table: the cells of its tiles, and the region of the blank.
pub(super) type Goal = [u64; 2];

/// The least image of a group's goal, and a symmetry that makes it.
pub(super) fn goal(board: &Board, group: u64) -> (Goal, &[u8]) {
    let own = [group, board.region(group, board.blank)];
    let images = board.symmetries.iter().map(|symmetry| (own.map(|set| image(set, symmetry)), &symmetry[..]));
    images.min().expect("the identity is a symmetry")
}

pub(super) struct GroupTable {
    pub(super) goal: Goal,
    pub(super) frame: Arc<Frame>,
    pub(super) entries: Arc<Held>,
}

/// An abstract state and its distance.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) row: u32,
    pub(super) order: u16,
    pub(super) distance: u16,
}

impl Reading {
    #[inline(always)]
    pub(super) fn to_cells(self) -> [u32; 2] {
        [self.row, u32::from(self.order) | u32::from(self.distance) << 16]
    }

    #[inline(always)]
    pub(super) fn of_cells([row, rest]: [u32; 2]) -> Self {
        Self { row, order: rest as u16, distance: (rest >> 16) as u16 }
    }
}

/// One group's use of a table.
pub(super) struct Lookup {
    table: Arc<GroupTable>,
    pub(super) group: u64,
    symmetry: Vec<u8>,
    /// For each cell of the blank and each of its moves, which neighbour the tile goes to in the table's terms.
    directions: [u8; MOST_EDGES],
}

impl Lookup {
    pub(super) fn new(board: &Board, group: u64, table: Arc<GroupTable>) -> Self {
        let (symmetry, mut directions) = (goal(board, group).1.to_vec(), [0; MOST_EDGES]);
        for ((blank, neighbours), directions) in
            symmetry.iter().zip(&board.neighbours).zip(directions.chunks_mut(board.degree))
        {
            for (&from, direction) in neighbours.iter().zip(directions) {
                let others = &board.neighbours[usize::from(symmetry[usize::from(from)])];
                *direction = others.iter().position(|to| to == blank).expect("a symmetry keeps the edges") as u8;
            }
        }
        Self { table, group, symmetry, directions }
    }

    /// The number of one of its tiles in the table.
    fn number(&self, tile: u8) -> u8 {
        (self.table.goal[0] & ((1 << self.symmetry[usize::from(tile)]) - 1)).count_ones() as u8
    }

    fn reader(&self, lookup: usize, tile: u8) -> Reader<'_> {
        let (GroupTable { frame, entries, .. }, number) = (&*self.table, self.number(tile).into());
        let Frame { moves, shifted, places, orders, degree, .. } = &**frame;
        let (stride, line, directions) = (frame.stride(), frame.line, &self.directions);
        Reader {
            lookup,
            number,
            directions,
            moves,
            shifted,
            places,
            entries: &entries.words,
            stride,
            degree: *degree,
            orders: *orders,
            line,
        }
    }

    /// Finds the distance by going down to the goal. `None` if there is no way.
    fn read(&self, board: &Board, tiles: &[u8]) -> Option<Reading> {
        let (GroupTable { goal, frame, entries }, mut numbers) = (&*self.table, [0; MOST_CELLS]);
        let own = tiles.iter().zip(&self.symmetry).filter(|entry| self.group >> entry.0 & 1 == 1);
        let taken = own.fold(0, |taken, (&tile, &cell)| {
            numbers[usize::from(cell)] = self.number(tile);
            taken | 1 << cell
        });
        let row = frame.row(taken, self.symmetry[board.blank_in(tiles)]);
        let first = (row, order(&Vec::from_iter(cells(taken).map(|cell| numbers[usize::from(cell)]))));
        let bit = |(row, order): (usize, usize)| entries.words[row * frame.line + order / 64] >> (order % 64) & 1;
        let is_odd = |row: usize| {
            u64::from((frame.rows[row][0] & board.odd).count_ones() + (goal[0] & board.odd).count_ones()) % 2
        };
        let down = |&(row, order): &(usize, usize)| {
            let moves = frame.moves[row * frame.stride()..][..frame.stride()].iter().map(|&made| Frame::parts(made));
            let moves = moves.filter(|made| made.0 < frame.rows.len());
            let lower = bit((row, order)) ^ is_odd(row) ^ 1;
            moves
                .map(|(to, shift)| (to, frame.shifted[shift * frame.orders + order].into()))
                .find(|&to| bit(to) == lower)
        };
        let mut path = std::iter::successors(Some(first), down).take(1 + entries.base as usize);
        let distance = path.position(|(row, order)| order == 0 && frame.rows[row] == *goal)?;
        Some(Reading { row: row as u32, order: first.1 as u16, distance: distance as u16 })
    }
}

/// What a move of one tile needs of its look-up, as plain numbers.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    /// Its place among those of the term.
    pub(super) lookup: usize,
    number: usize,
    directions: &'a [u8; MOST_EDGES],
    pub(super) moves: &'a [u32],
    shifted: &'a [u16],
    places: &'a [[u8; MOST_TILES]],
    pub(super) entries: &'a [u64],
    stride: usize,
    degree: usize,
    orders: usize,
    line: usize,
}

impl Reader<'_> {
    /// Where a move from an abstract state lies. It is given by the blank's cell and its letter, as two digits.
    #[inline(always)]
    pub(super) fn slot(&self, before: Reading, edge: u8) -> usize {
        let place = usize::from(self.places[usize::from(before.order)][self.number % MOST_TILES]);
        before.row as usize * self.stride + place * self.degree + usize::from(self.directions[usize::from(edge)])
    }

    /// The abstract state after the move in a slot. The distance is still the old one.
    #[inline(always)]
    pub(super) fn moved(&self, before: Reading, slot: usize) -> Reading {
        let (row, shift) = Frame::parts(self.moves[slot]);
        Reading { row: row as u32, order: self.shifted[shift * self.orders + usize::from(before.order)], ..before }
    }

    /// Where the entry of an abstract state lies.
    #[inline(always)]
    pub(super) fn word(&self, reading: Reading) -> usize {
        reading.row as usize * self.line + usize::from(reading.order) / 64
    }

    /// Whether the distance of an abstract state, which a move has just led to, is higher than before that.
    #[inline(always)]
    pub(super) fn has_risen(&self, moved: Reading) -> bool {
        (self.entries[self.word(moved)] >> (moved.order % 64) ^ (u64::from(moved.distance) + 1) >> 1) & 1 == 0
    }
}

pub(super) type Readers<'a> = Box<[Reader<'a>; MOST_CELLS]>;

pub(super) struct Term(pub(super) Vec<Lookup>);

impl Term {
    /// The reading of each look-up, unless one shows that the goal cannot be reached.
    pub(super) fn read(&self, board: &Board, tiles: &[u8]) -> Option<Vec<Reading>> {
        self.0.iter().map(|lookup| lookup.read(board, tiles)).collect()
    }

    /// For each tile. The blank has that of any.
    pub(super) fn readers(&self, board: &Board) -> Readers<'_> {
        let reader = |tile: u8| {
            let lookup = self.0.iter().position(|lookup| lookup.group >> tile & 1 == 1).unwrap_or(0);
            self.0[lookup].reader(lookup, tile)
        };
        Box::new(std::array::from_fn(|tile| reader(tile.min(board.len() - 1) as u8)))
    }
}

pub(super) fn sum(readings: &[Reading]) -> u32 {
    readings.iter().map(|reading| u32::from(reading.distance)).sum()
}
