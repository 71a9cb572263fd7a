//! The hash store for one-word states: the table holds the states themselves, scrambled one to one.
//!
//! All threads insert into one table, which takes 13 to 26 bytes a state. A batch's slots are prefetched ahead of
//! their use, so that its cache misses overlap.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::layers::Layers;
use super::table::Table;
use super::{History, Layered};
use crate::memory::{Budget, List};
use crate::platform::cpu::Cpu;
use crate::run::{Run, RunResult, Worker, lock};
use crate::space::Packing;
use crate::{Direction, Reason, Space, State};

/// How many entries ahead a slot is prefetched.
const AHEAD: usize = 32;

/// SplitMix64's finaliser. Every step can be undone, so different states stay different, and only 0 becomes 0.
#[inline(always)]
pub fn scramble(key: u64) -> u64 {
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb)
}

pub(super) struct Hashed<'r, C, S> {
    run: &'r Run<'r, C, S>,
    packing: Packing<C>,
    direction: Direction,
    budget: Budget,
    cpu: Cpu,
    table: RwLock<Table>,
    /// The entries, and those that threads have claimed room for.
    claimed: AtomicUsize,
    /// An empty slot is 0, so that state is kept here.
    has_zero: AtomicBool,
    layers: Layers,
    next: Mutex<List<u64>>,
    /// The size of the last layer, and of the one before.
    sizes: [usize; 2],
}

impl<'r, C: State, S: Space<C>> Hashed<'r, C, S> {
    pub(super) fn new(
        run: &'r Run<'r, C, S>,
        packing: Packing<C>,
        starts: &[C],
        direction: Direction,
        history: History,
        budget: &Budget,
    ) -> RunResult<(Self, u64), S::Error> {
        let mut store = Self {
            run,
            packing,
            direction,
            budget: budget.clone(),
            cpu: Cpu::best(),
            table: RwLock::new(Table::new(budget)?),
            claimed: AtomicUsize::new(0),
            has_zero: AtomicBool::new(false),
            layers: Layers::new(history, budget),
            next: Mutex::new(List::new(budget)),
            sizes: [1; 2],
        };
        for keys in (packing.words)(starts).chunks(1 << 12) {
            run.check()?;
            store.admit(&mut keys.to_vec(), &mut Vec::new())?;
        }
        let size = lock(&store.next).len() as u64;
        store.layers.push(&mut lock(&store.next), None, || run.check())?;
        Ok((store, size))
    }

    fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The table, with room for `more` entries, which are claimed.
    fn claim(&self, more: usize) -> Result<RwLockReadGuard<'_, Table>, Reason> {
        loop {
            let table = self.table();
            if table.has_room_for(self.claimed.fetch_add(more, Relaxed) + more) {
                return Ok(table);
            }
            self.claimed.fetch_sub(more, Relaxed);
            drop(table);
            let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
            table.reserve(self.claimed.load(Relaxed) + more, &self.budget, |pieces, move_piece| {
                (0..pieces).try_for_each(|piece| self.run.check().map(|()| move_piece(piece)))
            })?;
        }
    }

    /// Inside a layer only one thread can grow the table, while the others wait. So if the last two layers suggest
    /// that the next will not fit, all threads grow it now.
    fn grow_ahead(&mut self) -> RunResult<(), S::Error> {
        let [last, before] = self.sizes;
        let expected = *self.claimed.get_mut() + (last as f64 * (last as f64 / before as f64).min(4.0) * 0.9) as usize;
        let table = self.table.get_mut().unwrap_or_else(PoisonError::into_inner);
        // A guess must not take memory that the search might need for something certain.
        if (expected as u64) < self.budget.free() / 128 {
            table.reserve(expected, &self.budget, |pieces, move_piece| self.run.share_checked(pieces, move_piece))?;
        }
        Ok(())
    }

    /// Adds the new ones among `keys` to the table and to the next layer.
    fn admit(&self, keys: &mut [u64], entries: &mut Vec<u64>) -> Result<(), Reason> {
        let table = self.claim(keys.len())?;
        let slots = table.slots();
        let (count, mut fresh) = (keys.len(), 0);
        self.cpu.run(
            #[inline(always)]
            || {
                entries.clear();
                entries.extend(keys.iter().map(|&key| scramble(key)));
                entries.extend([0; AHEAD]);
                entries[..AHEAD].iter().for_each(|&entry| slots.prefetch(entry));
                // Most successors are old. Setting those aside without a branch keeps the prefetches flowing.
                let mut unmatched = 0;
                for place in 0..count {
                    slots.prefetch(entries[place + AHEAD]);
                    keys[unmatched] = keys[place];
                    unmatched += usize::from(!slots.is_at_home(entries[place]) | (entries[place] == 0));
                }
                for place in 0..unmatched {
                    let key = keys[place];
                    keys[fresh] = key;
                    fresh += usize::from(if key == 0 {
                        !self.has_zero.swap(true, Relaxed)
                    } else {
                        slots.insert(scramble(key))
                    });
                }
            },
        );
        self.claimed.fetch_sub(count - fresh, Relaxed);
        drop(table);
        lock(&self.next).extend(&keys[..fresh])
    }
}

impl<C: State, S: Space<C>> Layered<C, S::Error> for Hashed<'_, C, S> {
    fn advance(&mut self) -> RunResult<u64, S::Error> {
        self.grow_ahead()?;
        let last = self.layers.last();
        self.run.share(self.pieces(last), |worker, piece| {
            self.load(last, piece, worker);
            let Worker { batch, states, keys, .. } = worker;
            self.run.expand(batch, states, self.direction, |_, out| {
                Ok(self.admit((self.packing.words_mut)(&mut out.cells), keys)?)
            })
        })?;
        let size = lock(&self.next).len();
        if size > 0 {
            self.sizes = [size, self.sizes[0]];
            self.layers.push(&mut lock(&self.next), None, || self.run.check())?;
        }
        Ok(size as u64)
    }

    fn pieces(&self, depth: usize) -> usize {
        self.layers.pieces(depth)
    }

    fn load(&self, depth: usize, piece: usize, worker: &mut Worker<C>) {
        self.layers.load(depth, piece, (self.packing.words_mut)(&mut worker.states));
    }

    fn find_visited(&self, states: &[C], found: &mut Vec<usize>) -> RunResult<(), S::Error> {
        let (keys, table) = ((self.packing.words)(states), self.table());
        let slots = table.slots();
        keys.iter().for_each(|&key| slots.prefetch(scramble(key)));
        let is_visited = |entry| {
            if entry == 0 { self.has_zero.load(Relaxed) } else { slots.probe(entry, |held| held == entry).1 != 0 }
        };
        found.extend((0..keys.len()).filter(|&place| is_visited(scramble(keys[place]))));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regularly_spaced_keys_take_few_probes() {
        const KEYS: u64 = 80_000;
        for shift in 0..=46 {
            let budget = Budget::default();
            let mut table = Table::new(&budget).unwrap();
            table.reserve(KEYS as usize, &budget, |_, _| Ok::<_, Reason>(())).unwrap();
            let mut probes = 0;
            for entry in (1..=KEYS).map(|key| scramble(key << shift)) {
                table.slots().insert(entry);
                table.slots().probe(entry, |held| {
                    probes += 1;
                    held == entry
                });
            }
            // Random keys take 1.8 at this load.
            assert!(probes < 2 * KEYS, "{probes} probes for keys {shift} bits apart");
        }
    }
}
