//! The words of a table of cosets. They hold all that a look-up needs, so a kept table is used as it is read.
//!
//! A row has a *block* of two words for each 62 columns. An entry has a bit in each word, and says that its distance is
//! at most the base, one more, two more, or at least three more. The four bits that are left say how far below the base
//! the least entry of the block lies.

use bytemuck::{cast_slice, cast_slice_mut};
use fewest_search::Reason;
use fewest_search::memory::Lease;

use super::perfect::Perfect;
use super::symmetries::MOST_SYMMETRIES;
use crate::heuristics::pdb::Table;

/// The columns of a block.
pub(super) const BLOCK: usize = 62;
pub(super) const ENTRIES: u64 = (1 << BLOCK) - 1;

/// Stands for any greater depth below the base.
pub(super) const DEEPEST: u64 = 15;

/// The header has the bytes of so many parts, and the blocks of a row.
const PARTS: usize = 6;
const HEADER: usize = 8;

/// The class of a coset, and a symmetry that makes it of the representative.
#[derive(Clone, Copy, Default)]
pub(super) struct Row(pub(super) u32);

impl Row {
    pub(super) fn new(class: usize, symmetry: usize) -> Self {
        Self((class * MOST_SYMMETRIES + symmetry) as u32)
    }

    #[inline(always)]
    pub(super) fn class(self) -> usize {
        self.0 as usize / MOST_SYMMETRIES
    }

    #[inline(always)]
    pub(super) fn symmetry(self) -> usize {
        self.0 as usize % MOST_SYMMETRIES
    }
}

/// How far below the base the least entry of a block lies.
#[inline(always)]
pub(super) fn depth([low, high]: [u64; 2]) -> u64 {
    low >> BLOCK | high >> BLOCK << 2
}

/// A block whose entries are at most the base where `reached` has them.
#[inline(always)]
pub(super) fn block(reached: u64, depth: u64) -> [u64; 2] {
    [reached | depth << BLOCK, reached | depth >> 2 << BLOCK]
}

#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    /// Those of the rows and of the columns.
    pub(super) colourings: [&'a [u8]; 2],
    /// Those that keep both, end to end.
    pub(super) symmetries: &'a [u8],
    pub(super) hashes: [Perfect<'a>; 2],
    pub(super) rows: &'a [u32],
    pub(super) blocks: &'a [[u64; 2]],
    pub(super) base: u32,
}

impl<'a> Layout<'a> {
    /// A table with these parts and empty blocks for so many classes, and the word at which those begin.
    pub(super) fn write(&self, classes: usize, lease: &mut Lease) -> Result<(Table, usize), Reason> {
        let Self { colourings: [row, column], symmetries, hashes, rows, .. } = *self;
        let parts =
            [row, column, symmetries, cast_slice(hashes[0].pilots), cast_slice(hashes[1].pilots), cast_slice(rows)];
        let (line, mut next) = (hashes[1].slots as u64 / 64, HEADER);
        let words = parts.iter().map(|part| words(part.len())).sum::<usize>();
        let mut table = Table::blank(2, (HEADER + words) as u64 + 2 * line * classes as u64, lease)?;
        table.words[PARTS] = line;
        for (index, part) in parts.into_iter().enumerate() {
            table.words[index] = part.len() as u64;
            cast_slice_mut(&mut table.words[next..])[..part.len()].copy_from_slice(part);
            next += self::words(part.len());
        }
        Ok((table, next))
    }

    pub(super) fn of(table: &'a Table) -> Self {
        let mut rest = &table.words[HEADER..];
        let [row, column, symmetries, row_pilots, column_pilots, rows] = std::array::from_fn(|index| {
            let (bytes, own);
            bytes = table.words[index] as usize;
            (own, rest) = rest.split_at(words(bytes));
            &cast_slice::<_, u8>(own)[..bytes]
        });
        let hashes = [(row_pilots, rows.len() / size_of::<u32>()), (column_pilots, 64 * table.words[PARTS] as usize)];
        Self {
            colourings: [row, column],
            symmetries,
            hashes: hashes.map(|(pilots, slots)| Perfect { pilots: cast_slice(pilots), slots }),
            rows: cast_slice(rows),
            blocks: rest.as_chunks().0,
            base: table.base,
        }
    }

    /// The index of an entry, as 64 times its block and its bit there.
    #[inline(always)]
    pub(super) fn index(&self, class: usize, key: u64) -> u64 {
        class as u64 * self.hashes[1].slots as u64 + self.hashes[1].slot(key) as u64
    }

    /// The entry's coset is at least so far from the goal's. Unless it `is_fine`, that is 0 up to the base.
    #[inline(always)]
    pub(super) fn distance(&self, index: u64, is_fine: bool) -> u32 {
        let block = self.blocks[(index / 64) as usize];
        let bit = |word: u64| (word >> (index % 64)) as u32 & 1;
        let (above, depth) = (3 - 2 * bit(block[1]) - bit(block[0]), depth(block));
        let least = if !is_fine || depth == DEEPEST { 0 } else { self.base.saturating_sub(depth as u32) };
        std::hint::select_unpredictable(above == 0, least, self.base + above)
    }
}

/// The words of a part. They are even, so that no block lies in two cache lines.
fn words(bytes: usize) -> usize {
    2 * bytes.div_ceil(16)
}
