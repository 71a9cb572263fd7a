//! Rows of words, each kept once, and numbered in the order of their arrival.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List};
use hashbrown::HashTable;

/// What a row takes in the index while that doubles.
const INDEX_BYTES: u64 = 20;

/// A hash of some words, which is the same on every machine.
#[inline]
pub(crate) fn fingerprint(state: &[u64], seed: u64) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(state.iter().fold(seed ^ 0x243f_6a88_85a3_08d3, |hash, &word| mix(hash, word)), 0x1319_8a2e_0370_7344)
}

/// The rows all have one width.
pub(crate) struct Interned {
    width: usize,
    rows: List<u64>,
    index: HashTable<u32>,
    lease: Lease,
}

impl Interned {
    pub(crate) fn new(width: usize, budget: &Budget) -> Self {
        Self { width, rows: List::new(budget), index: HashTable::new(), lease: budget.lease() }
    }

    pub(crate) fn len(&self) -> usize {
        self.index.len()
    }

    /// All of them, end to end.
    pub(crate) fn rows(&self) -> &[u64] {
        &self.rows
    }

    #[inline]
    pub(crate) fn row(&self, id: u32) -> &[u64] {
        &self.rows[id as usize * self.width..][..self.width]
    }

    #[inline]
    pub(crate) fn find(&self, row: &[u64]) -> Option<u32> {
        self.index.find(fingerprint(row, 0), |&id| self.row(id).iter().zip(row).all(|(a, b)| a == b)).copied()
    }

    /// The number of a row, which is added if it is new.
    #[inline]
    pub(crate) fn add(&mut self, row: &[u64]) -> Result<u32, Reason> {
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
