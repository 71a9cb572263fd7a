//! An abstraction, and its pattern database.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::ThreadPool;
use prefetch_index::prefetch_index;
use xxhash_rust::xxh3::Xxh3;

use super::factor::Factor;
use super::table::{Held, Table};

/// The entry of an abstract state that leads to no goal. No sum of other entries comes near it.
pub(crate) const DEAD: u32 = 1 << 24;

/// A heuristic adds at most so many PDBs, so even dead entries do not overflow.
pub(crate) const MOST_ADDED: usize = 128;

/// No PDB has more.
pub(crate) const MOST_ENTRIES: u64 = 1 << 31;

/// All that decides what a PDB holds.
pub(crate) struct Abstraction<'a> {
    pub(crate) row: &'a Factor,
    pub(crate) column: &'a Factor,
    pub(crate) classes: usize,
    /// For each of at most 64 conditions of the goal, the rows and the columns that it allows.
    pub(crate) goals: Vec<[&'a List<u32>; 2]>,
    /// About how many entries lead to a goal, if all that matter do. The last few then need not be told apart.
    pub(crate) live: Option<u64>,
}

impl Abstraction<'_> {
    /// The entries of a column, which are whole words as bits.
    pub(super) fn stride(&self) -> usize {
        self.row.size().max(1).next_multiple_of(64)
    }

    pub(super) fn entries(&self) -> u64 {
        self.column.size() as u64 * self.stride() as u64
    }

    pub(super) fn digest(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(&self.live.unwrap_or(0).to_le_bytes());
        self.row.digest(&mut hasher);
        self.column.digest(&mut hasher);
        for ids in self.goals.iter().flatten() {
            hasher.update(&(ids.len() as u64).to_le_bytes());
            hasher.update(bytemuck::cast_slice(ids));
        }
        hasher.digest128()
    }
}

/// Gives the entries of a table a second byte, and says whether it could.
pub(super) fn widen(table: &mut Table, lease: &mut Lease, pool: &ThreadPool) -> Result<bool, Reason> {
    let mut both = pool.budget.lease();
    let Some(Ok(mut wider)) = (table.bits == 8).then(|| Table::blank(16, table.bytes() / 4, &mut both)) else {
        return Ok(false);
    };
    for (wide, narrow) in
        wider.as_bytes_mut().as_chunks_mut().0.chunks_mut(1 << 20).zip(table.as_bytes().chunks(1 << 20))
    {
        pool.check()?;
        wide.iter_mut().zip(narrow).for_each(|(wide, &narrow)| *wide = [narrow, 0]);
    }
    (*table, *lease) = (wider, both);
    Ok(true)
}

/// Entries of one or two bytes, a column after another. Each is stored plus 1, so 0 is one that has not been reached,
/// and stands for the table's `base`.
pub(crate) struct Pdb {
    pub(super) table: Arc<Held>,
    pub(super) stride: usize,
}

impl Pdb {
    pub(crate) fn bytes(&self) -> u64 {
        self.table.bytes()
    }

    /// The same as plain numbers, for a loop.
    #[inline]
    pub(crate) fn view(&self) -> Entries<'_> {
        let Self { table, stride } = self;
        Entries { bytes: table.as_bytes(), is_wide: table.bits == 16, stride: *stride, rest: table.base }
    }
}

/// Reads a PDB.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'t> {
    bytes: &'t [u8],
    is_wide: bool,
    stride: usize,
    rest: u32,
}

impl Entries<'_> {
    /// The first byte of an entry.
    #[inline]
    pub(crate) fn index(self, row: u32, column: u32) -> usize {
        (column as usize * self.stride + row as usize) << u8::from(self.is_wide)
    }

    #[inline]
    pub(crate) fn prefetch(self, index: usize) {
        prefetch_index(self.bytes, index);
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> u32 {
        let stored = u16::from_le_bytes([self.bytes[index], if self.is_wide { self.bytes[index + 1] } else { 0 }]);
        if stored == 0 { self.rest } else { u32::from(stored) - 1 }
    }

    #[inline]
    pub(crate) fn at(self, row: u32, column: u32) -> u32 {
        self.get(self.index(row, column))
    }
}
