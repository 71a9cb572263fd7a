//! Finds the atoms of a predicate that have a given object in a given place.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Lease, List};
use foldhash::HashMap;

/// What a chain takes in the table while that doubles.
const CHAIN_BYTES: u64 = 80;

/// The end of a chain.
const NO_LINK: u32 = u32::MAX;

/// Some atoms, the latest first.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    link: u32,
    pub(super) length: u32,
}

impl Chain {
    const EMPTY: Self = Self { link: NO_LINK, length: 0 };
}

pub(super) struct Index {
    /// By predicate, place in the row, and what stands there. So place 0 has all atoms of a predicate.
    chains: HashMap<(u64, u32), Chain>,
    /// An atom, and the next link.
    links: List<[u32; 2]>,
    lease: Lease,
}

fn key(predicate: u32, place: usize, object: u32) -> (u64, u32) {
    (u64::from(predicate) << 32 | u64::from(object), place as u32)
}

impl Index {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { chains: HashMap::default(), links: List::new(budget), lease: budget.lease() }
    }

    pub(super) fn add(&mut self, atom: u32, row: &[u32]) -> Result<(), Reason> {
        for (place, &object) in row.iter().enumerate() {
            if self.chains.len() == self.chains.capacity() {
                self.lease.resize(CHAIN_BYTES * self.chains.len() as u64)?;
            }
            let chain = self.chains.entry(key(row[0], place, object)).or_insert(Chain::EMPTY);
            let link = u32::try_from(self.links.len()).ok().filter(|&link| link < NO_LINK).ok_or(Reason::Memory)?;
            self.links.push([atom, chain.link])?;
            *chain = Chain { link, length: chain.length + 1 };
        }
        Ok(())
    }

    #[inline]
    pub(super) fn chain(&self, predicate: u32, place: usize, object: u32) -> Chain {
        self.chains.get(&key(predicate, place, object)).copied().unwrap_or(Chain::EMPTY)
    }

    /// Takes the first atom off a chain.
    #[inline]
    pub(super) fn next(&self, chain: &mut Chain) -> Option<u32> {
        let &[atom, link] = self.links.get(chain.link as usize)?;
        chain.link = link;
        Some(atom)
    }
}
