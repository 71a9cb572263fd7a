//! Ground atoms, each kept once and numbered in the order of its arrival. An atom is a row: its predicate, and then its
//! objects.

use std::hash::BuildHasher;

use fewest_planner::Rows;
use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// What an atom takes in the index while that doubles.
const INDEX_BYTES: u64 = 20;

pub(crate) struct Atoms {
    rows: Rows<u32>,
    index: HashTable<u32>,
    lease: Lease,
}

fn hash(row: &[u32]) -> u64 {
    FixedState::default().hash_one(row)
}

impl Atoms {
    pub(crate) fn new(budget: &Budget) -> Result<Self, Reason> {
        Ok(Self { rows: Rows::new(budget)?, index: HashTable::new(), lease: budget.lease() })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn row(&self, id: u32) -> &[u32] {
        &self.rows[id]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.rows.iter()
    }

    #[inline]
    pub(crate) fn find(&self, row: &[u32]) -> Option<u32> {
        self.index.find(hash(row), |&id| self.rows[id].iter().eq(row)).copied()
    }

    /// The number of an atom, and whether it is new.
    pub(crate) fn add(&mut self, row: &[u32]) -> Result<(u32, bool), Reason> {
        if let Some(id) = self.find(row) {
            return Ok((id, false));
        } else if self.len() == self.index.capacity() {
            self.lease.resize(INDEX_BYTES * self.len() as u64)?;
        }
        let id = self.rows.push(row)?;
        self.index.insert_unique(hash(row), id, |&id| hash(&self.rows[id]));
        Ok((id, true))
    }
}
