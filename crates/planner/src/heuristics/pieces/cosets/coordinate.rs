//! Numbers the cosets of a colouring, by a perfect hash of their keys.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::colouring::Colouring;
use super::keys::{Lens, mix};
use super::layout::{BLOCK, Row};
use super::perfect::{self, Perfect};
use super::twisty::Twisty;
use crate::groups::permutation::{identity, inverse};
use crate::interned::Interned;

/// The cosets that have been met, as the colours of their places. The first is the goal's.
struct Cosets<'a> {
    twisty: &'a Twisty,
    all: Interned,
    /// For each move, and then for each symmetry.
    lenses: Vec<Lens>,
    scratch: Vec<u64>,
    /// The colours of all points, for those cosets that moves are made from.
    patterns: List<u8>,
}

impl<'a> Cosets<'a> {
    fn new(
        (twisty, colouring): (&'a Twisty, &Colouring),
        (moves, symmetries): (&[Vec<u8>], &[&[u8]]),
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let Lens { points, colours } = Lens::new(twisty, colouring, &identity(twisty.width));
        let after = |order: &Vec<u8>| Lens {
            points: points.iter().map(|&point| order[usize::from(point)]).collect(),
            colours: colours.clone(),
        };
        let lenses =
            moves.iter().map(after).chain(symmetries.iter().map(|it| Lens::new(twisty, colouring, it))).collect();
        let (all, patterns) = (Interned::new(points.len() / 8, &pool.budget), List::adopt(colours, &pool.budget)?);
        let mut cosets = Self { twisty, all, lenses, scratch: vec![0; points.len() / 8], patterns };
        // The first symmetry is the identity.
        cosets.through(0, moves.len()).map(|_| cosets)
    }

    /// The number of the coset that a pattern has through a lens.
    fn through(&mut self, pattern: usize, lens: usize) -> Result<usize, Reason> {
        self.lenses[lens]
            .read(&self.patterns[pattern * self.twisty.width..], bytemuck::cast_slice_mut(&mut self.scratch));
        self.all.add(&self.scratch).map(|id| id as usize)
    }

    fn add_pattern(&mut self, before: usize, order: &[u8]) -> Result<(), Reason> {
        let (width, mut after) = (self.twisty.width, [0; 256]);
        self.twisty.cpu.shuffle(&self.patterns[before * width..][..width], order, &mut after[..width]);
        self.patterns.extend(&after[..width])
    }

    fn patterns(&self) -> usize {
        self.patterns.len() / self.twisty.width
    }

    /// The pilots of a perfect hash of their keys, and the slot of each.
    fn hashed(
        self,
        slots: usize,
        is_reserved: impl Fn(usize) -> bool,
        pool: &ThreadPool,
    ) -> Result<(List<u16>, List<u32>), Reason> {
        let key = |colours: &[u64]| bytemuck::cast_slice(colours).as_chunks().0.iter().copied().fold(0, mix);
        let (mut keys, mut landed) = (List::new(&pool.budget), List::new(&pool.budget));
        keys.extend_from(self.all.rows().chunks(self.scratch.len()).map(key))?;
        drop(self);
        let pilots = perfect::pilots(&keys, slots, is_reserved, pool)?;
        landed.extend_from(keys.iter().map(|&key| Perfect { pilots: &pilots, slots }.slot(key) as u32))?;
        Ok((pilots, landed))
    }
}

/// The cosets of the rows' colouring, in classes of symmetric ones. That of the goal is the first.
pub(super) struct Classes {
    pub(super) pilots: List<u16>,
    /// By slot.
    pub(super) rows: List<u32>,
    /// Where each move leads from the representative of each class.
    pub(super) after: List<Row>,
}

impl Classes {
    pub(super) fn new(
        twisty: &Twisty,
        colouring: &Colouring,
        symmetries: &[&[u8]],
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let (mut cosets, moves) =
            (Cosets::new((twisty, colouring), (&twisty.moves, symmetries), pool)?, twisty.moves.len());
        let (mut rows, mut after) = (List::adopt(vec![Row::new(0, 0)], &pool.budget)?, List::new(&pool.budget));
        while let (from, by) = (after.len() / moves, after.len() % moves)
            && from < cosets.patterns()
        {
            pool.check_at(after.len())?;
            let (to, class) = (cosets.through(from, by)?, cosets.patterns());
            if to == rows.len() {
                cosets.add_pattern(from, &twisty.moves[by])?;
                for symmetry in 0..symmetries.len() {
                    if cosets.through(class, moves + symmetry)? == rows.len() {
                        rows.push(Row::new(class, symmetry))?;
                    }
                }
            }
            after.push(rows[to])?;
        }
        let slots = perfect::slots(rows.len());
        let (pilots, landed) = cosets.hashed(slots, |_| false, pool)?;
        let mut by_slot = List::filled(&pool.budget, 0, slots, || Ok(()))?;
        landed.iter().zip(&*rows).for_each(|(&slot, row)| by_slot[slot as usize] = row.0);
        Ok(Self { pilots, rows: by_slot, after })
    }
}

/// The cosets of the columns' colouring, by their slots.
pub(super) struct Columns {
    pub(super) pilots: List<u16>,
    pub(super) slots: usize,
    pub(super) count: usize,
    pub(super) goal: usize,
    /// For each move, the column from which it leads to each.
    pub(super) before: Vec<List<u32>>,
    /// For each symmetry, the image of each.
    pub(super) images: Vec<List<u32>>,
}

impl Columns {
    pub(super) fn new(
        twisty: &Twisty,
        colouring: &Colouring,
        symmetries: &[&[u8]],
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let undoing = Vec::from_iter(twisty.moves.iter().map(|order| inverse(order)));
        let mut cosets = Cosets::new((twisty, colouring), (&undoing, symmetries), pool)?;
        let mut maps = Vec::from_iter(cosets.lenses.iter().map(|_| List::new(&pool.budget)));
        while let from = maps[0].len()
            && from < cosets.patterns()
        {
            pool.check_at(from)?;
            for (by, (map, order)) in maps.iter_mut().zip(&undoing).enumerate() {
                let to = cosets.through(from, by)?;
                if to == cosets.patterns() {
                    cosets.add_pattern(from, order)?;
                }
                map.push(to as u32)?;
            }
        }
        let count = cosets.patterns();
        for (lens, map) in maps.iter_mut().enumerate().skip(undoing.len()) {
            (0..count)
                .try_for_each(|from| pool.check_at(from).and_then(|()| map.push(cosets.through(from, lens)? as u32)))?;
        }
        let slots = 64 * perfect::slots(count).div_ceil(BLOCK);
        let (pilots, landed) = cosets.hashed(slots, |slot| slot % 64 >= BLOCK, pool)?;
        for map in &mut maps {
            let mut by_slot = List::filled(&pool.budget, 0, slots, || pool.check())?;
            landed.iter().zip(&**map).for_each(|(&slot, &to)| by_slot[slot as usize] = landed[to as usize]);
            *map = by_slot;
        }
        let images = maps.split_off(undoing.len());
        Ok(Self { pilots, slots, count, goal: landed[0] as usize, before: maps, images })
    }
}
