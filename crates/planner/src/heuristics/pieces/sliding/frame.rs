//! The abstract states of any group of so many tiles, and the moves between them.
//!
//! A *row* is the cells that the tiles take and the region that the blank is in. An *order* says which tile is in the
//! first of those cells, and so on. A move takes a row to a row, and one tile past some others in the order.

use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{List, Zeroed};
use fewest_search::parts::{ThreadPool, lock};

use super::board::{Board, MOST_CELLS, cells};
use crate::heuristics::refinable::{Price, Work};

/// An order is two bytes.
pub(super) const MOST_TILES: usize = 8;

/// A move is its row above a byte, which is the shift of its tile.
pub(super) const SHIFT_BITS: u32 = 8;
const MOST_ROWS: u64 = (1 << (32 - SHIFT_BITS)) - 1;

/// A choice of cells is taken to have so many regions.
const REGIONS: u64 = 2;

/// What a row takes for each of its tiles, and an order for each two.
const ROW_WORK: Work = 70;
const ORDER_WORK: Work = 20;

/// Rows that a thread takes at a time.
const PIECE: usize = 1 << 10;

pub(super) struct Frame {
    pub(super) tiles: usize,
    pub(super) orders: usize,
    /// The words that have a bit for each order.
    pub(super) line: usize,
    /// For each row, the cells of the tiles and the region. Those come first whose tiles take an even number of odd
    /// cells, so every move changes the half.
    pub(super) rows: List<[u64; 2]>,
    pub(super) even: usize,
    /// For each choice of cells, by its rank, its first row.
    first: List<u32>,
    binomials: Vec<[usize; MOST_TILES]>,
    /// For each row, tile by its place in the order, and neighbour of its cell: the move, or one to a row past the last.
    pub(super) moves: Zeroed<u32>,
    pub(super) degree: usize,
    /// For each shift and order, the order after it. A shift is from one place to another, as two digits; or 0.
    pub(super) shifted: List<u16>,
    /// For each order, the place of each tile.
    pub(super) places: List<[u8; MOST_TILES]>,
}

fn binomial(all: usize, chosen: usize) -> u64 {
    (0..chosen).fold(1, |ways, taken| ways * all.saturating_sub(taken) as u64 / (taken as u64 + 1))
}

/// The number of an order, which is 0 if the tiles rise.
pub(super) fn order(tiles: &[u8]) -> usize {
    let later = |place: usize| tiles[place..].iter().filter(|&&other| other < tiles[place]).count();
    (0..tiles.len()).fold(0, |order, place| order * (tiles.len() - place) + later(place))
}

/// The tiles of an order.
fn tiles(count: usize, mut order: usize) -> Vec<u8> {
    let mut tiles = Vec::new();
    for radix in 1..=count {
        let first = (order % radix) as u8;
        tiles.iter_mut().for_each(|tile| *tile += u8::from(*tile >= first));
        tiles.insert(0, first);
        order /= radix;
    }
    tiles
}

impl Frame {
    /// About how many rows there are for so many tiles, and their orders. `None` if those are too many.
    pub(super) fn size(board: &Board, tiles: usize) -> Option<[u64; 2]> {
        let rows = (tiles <= MOST_TILES).then(|| binomial(board.len(), tiles) * (2 + tiles as u64 / 3) / REGIONS)?;
        (2 * rows <= MOST_ROWS).then(|| [rows, (1..=tiles as u64).product()])
    }

    pub(super) fn price(board: &Board, tiles: usize) -> Option<Price> {
        let ([rows, orders], tiles) = (Self::size(board, tiles)?, tiles as u64);
        let bytes = rows * (20 + 4 * tiles * board.degree as u64) + orders * (8 + 2 * tiles * tiles);
        Some(Price { work: rows * tiles * ROW_WORK + orders * tiles * tiles * ORDER_WORK, bytes })
    }

    pub(super) fn new(board: &Board, count: usize, pool: &ThreadPool) -> Result<Self, Reason> {
        let (budget, orders) = (&pool.budget, (1..=count).product::<usize>());
        let (mut halves, mut first) = ([(); 2].map(|()| List::new(budget)), List::new(budget));
        // Gosper's method lists the choices in the order of their ranks.
        let next = |&taken: &u64| {
            let carried = taken.checked_add(taken & taken.wrapping_neg())?;
            Some(carried | (taken ^ carried) >> 2 >> taken.trailing_zeros()).filter(|&next| next <= board.all())
        };
        let choices = || std::iter::successors(Some((1 << count) - 1), next);
        let half = |taken: u64| (taken & board.odd).count_ones() as usize % 2;
        for taken in choices() {
            let (own, mut free) = (&mut halves[half(taken)], board.all() & !taken);
            pool.check_at(first.len()).and_then(|()| first.push(own.len() as u32))?;
            while let Some(region) = cells(free).next().map(|cell| board.region(taken, cell)) {
                own.push([taken, region])?;
                free &= !region;
            }
        }
        let (even, [mut rows, odd]) = (halves[0].len(), halves);
        rows.extend(&odd)?;
        (rows.len() as u64 <= MOST_ROWS).then_some(()).ok_or(Reason::Memory)?;
        first.iter_mut().zip(choices()).for_each(|(first, taken)| *first += (half(taken) * even) as u32);
        let (mut shifted, mut places) =
            (List::filled(budget, 0, count * count * orders, || pool.check())?, List::new(budget));
        for number in 0..orders {
            pool.check_at(number)?;
            let tiles = tiles(count, number);
            places.push(std::array::from_fn(|tile| {
                tiles.iter().position(|&it| usize::from(it) == tile).unwrap_or(0) as u8
            }))?;
            for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
                let mut after = [0; MOST_TILES];
                after[..count].copy_from_slice(&tiles);
                if from < to {
                    after[from..=to].rotate_left(1)
                } else {
                    after[to..=from].rotate_right(1)
                }
                shifted[(from * count + to) * orders + number] = order(&after[..count]) as u16;
            }
        }
        let binomials =
            (0..MOST_CELLS).map(|cell| std::array::from_fn(|place| binomial(cell, place + 1) as usize)).collect();
        let (moves, line, degree) = (Zeroed::new(0, budget)?, orders.div_ceil(64), board.degree);
        let frame = Self { tiles: count, orders, line, rows, even, first, binomials, moves, degree, shifted, places };
        Ok(Self { moves: frame.find_moves(board, pool)?, ..frame })
    }

    fn find_moves(&self, board: &Board, pool: &ThreadPool) -> Result<Zeroed<u32>, Reason> {
        let mut moves = Zeroed::new(self.rows.len() * self.stride(), &pool.budget)?;
        let pieces = Vec::from_iter(moves.chunks_mut(PIECE * self.stride()).map(Mutex::new));
        pool.share_out(pieces.len(), &|_, piece| {
            let own = &mut *lock(&pieces[piece]);
            own.fill((self.rows.len() as u32) << SHIFT_BITS);
            for (moves, &[taken, region]) in own.chunks_mut(self.stride()).zip(&self.rows[piece * PIECE..]) {
                for ((place, from), moves) in cells(taken).enumerate().zip(moves.chunks_mut(self.degree)) {
                    for (made, &to) in
                        moves.iter_mut().zip(&board.neighbours[usize::from(from)]).filter(|it| region >> it.1 & 1 == 1)
                    {
                        let after = taken ^ 1 << from ^ 1 << to;
                        let passed = (after & ((1 << to) - 1)).count_ones() as usize;
                        let shift = if passed == place { 0 } else { place * self.tiles + passed };
                        *made = (self.row(after, from) << SHIFT_BITS | shift) as u32;
                    }
                }
            }
            pool.check()
        })?;
        drop(pieces);
        Ok(moves)
    }

    /// The moves of a row.
    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.tiles * self.degree
    }

    /// The row in which the tiles have taken some cells, and the blank is in another.
    pub(super) fn row(&self, taken: u64, blank: u8) -> usize {
        let rank =
            cells(taken).enumerate().map(|(place, cell)| self.binomials[usize::from(cell)][place]).sum::<usize>();
        let first = self.first[rank] as usize;
        first
            + self.rows[first..].iter().position(|row| row[1] >> blank & 1 == 1).expect("every free cell has a region")
    }

    /// The row that a move leads to, and its shift.
    #[inline(always)]
    pub(super) fn parts(made: u32) -> (usize, usize) {
        ((made >> SHIFT_BITS) as usize, made as u8 as usize)
    }
}
