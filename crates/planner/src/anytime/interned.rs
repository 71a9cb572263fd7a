//! Rows of words, each kept once, and numbered in the order of their arrival.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List};
use hashbrown::HashTable;

use super::seen::fingerprint;

/// What a row takes in the index while that doubles.
const INDEX_BYTES: u64 = 20;

pub(super) struct Interned {
    width: usize,
    rows: List<u64>,
    index: HashTable<u32>,
    lease: Lease,
}

impl Interned {
    pub(super) fn new(width: usize, budget: &Budget) -> Self {
        Self { width, rows: List::new(budget), index: HashTable::new(), lease: budget.lease() }
    }

    pub(super) fn len(&self) -> usize {
        self.index.len()
    }

    /// All of them, end to end.
    pub(super) fn rows(&self) -> &[u64] {
        &self.rows
    }

    #[inline]
    pub(super) fn row(&self, id: u32) -> &[u64] {
        &self.rows[id as usize * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn find(&self, row: &[u64]) -> Option<u32> {
        self.index.find(fingerprint(row, 0), |&id| self.row(id).iter().zip(row).all(|(a, b)| a == b)).copied()
    }

    /// The number of a row, which is added if it is new.
    #[inline]
    pub(super) fn add(&mut self, row: &[u64]) -> Result<u32, Reason> {
        if let Some(id) = self.find(row) {
            return Ok(id);
        }
        let id = u32::try_from(self.len()).ok().filter(|&id| id < u32::MAX).ok_or(Reason::Memory)?;
        if self.len() == self.index.capacity() {
            self.lease.resize(INDEX_BYTES * u64::from(id))?;
        }
        self.rows.extend(row)?;
        let rehash = |&id: &u32| fingerprint(&self.rows[id as usize * self.width..][..self.width], 0);
        self.index.insert_unique(fingerprint(row, 0), id, rehash);
        Ok(id)
    }
}
