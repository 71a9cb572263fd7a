//! A table of any kind, as words.

use std::ops::Deref;
use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, Zeroed};

/// What is kept of a PDB. Only its own kind knows what the words mean.
pub(crate) struct Table {
    pub(crate) words: Zeroed<u64>,
    /// The bits of an entry.
    pub(crate) bits: u32,
    /// A distance that helps to read the entries.
    pub(crate) base: u32,
    /// About how many nanoseconds filling it took, by counts.
    pub(super) work: u64,
    /// A hash of all that decides its entries.
    pub(super) digest: u128,
}

impl Table {
    /// Its memory is on `lease`, not its own, since it may outlive the question that makes it.
    pub(crate) fn blank(bits: u32, words: u64, lease: &mut Lease) -> Result<Self, Reason> {
        lease.resize(words.saturating_mul(8))?;
        let words = Zeroed::new(words.try_into().or(Err(Reason::Memory))?, &Budget::default())?;
        Ok(Self { words, bits, base: 0, work: 0, digest: 0 })
    }

    pub(crate) fn bytes(&self) -> u64 {
        8 * self.words.len() as u64
    }

    #[inline]
    pub(super) fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub(super) fn as_bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words)
    }
}

/// A table, counted against one question's memory.
pub(crate) struct Held {
    pub(super) table: Arc<Table>,
    pub(super) _lease: Lease,
}

impl Deref for Held {
    type Target = Table;

    #[inline]
    fn deref(&self) -> &Table {
        &self.table
    }
}
