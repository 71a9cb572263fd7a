//! The greatest of the sums of several partitions, for a batch of states.
//!
//! A projection's distances in all orders lie side by side, so one look-up and one vector addition serve sixteen
//! orders. Equal rows are kept once, which keeps most of them in the cache.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::{Cpu, ThreadPool};

use super::partition::{Member, Partition};
use super::projection::NO_STATE;
use crate::heuristics::refinable::Work;
use crate::interned::Interned;
use crate::sas::Sas;
use crate::task::Bits;

/// The orders of one vector, and the states of one batch.
pub(super) const LANES: usize = 16;
const BATCH: usize = 32;

type Block = [u32; LANES];

/// The row of a dead end.
const DEAD_ROW: u32 = 0;

struct Table {
    /// The place among the variables that are read, and the multiplier, of each of its own.
    parts: Vec<(usize, u32)>,
    /// For each rank, its row.
    rows: List<u32>,
}

pub(super) struct Lookup {
    words: usize,
    /// The variables that any table reads.
    read: Vec<Bits>,
    tables: Vec<Table>,
    /// The rows of all tables, of so many blocks each.
    blocks: List<Block>,
    width: usize,
    /// The entries have lost so many bits, so that no sum of them overflows.
    shift: u32,
}

impl Lookup {
    pub(super) fn new(
        sas: &Sas,
        members: &[Arc<Member>],
        partitions: &[Partition],
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let greatest = |(member, distances): &(Arc<Member>, List<u32>)| {
            let alive = distances.iter().zip(&*member.distances).filter(|entry| *entry.1 != u32::MAX);
            alive.map(|entry| u64::from(*entry.0)).max().unwrap_or(0)
        };
        let most = partitions.iter().map(|partition| partition.0.iter().map(greatest).sum::<u64>()).max();
        let shift = u32::BITS.saturating_sub(most.unwrap_or(0).leading_zeros());
        let (width, mut variables, mut tables) = (partitions.len().div_ceil(LANES).max(1), Vec::new(), Vec::new());
        let (mut interned, mut row) =
            (Interned::new(width * LANES / 2, &pool.budget), vec![u64::MAX; width * LANES / 2]);
        interned.add(&row)?;
        for member in members {
            let of_member = |partition: &Partition| partition.0.iter().position(|entry| Arc::ptr_eq(&entry.0, member));
            let columns = partitions.iter().enumerate().filter_map(|(lane, it)| Some((lane, &it.0[of_member(it)?].1)));
            let (columns, mut rows) = (Vec::from_iter(columns), List::new(&pool.budget));
            rows.reserve(member.projection.states.len())?;
            row.fill(0);
            for (rank, &state) in member.projection.states.iter().enumerate() {
                pool.check_at(rank)?;
                if state != NO_STATE {
                    let lanes = bytemuck::cast_slice_mut::<u64, u32>(&mut row);
                    columns.iter().for_each(|(lane, distances)| lanes[*lane] = distances[state as usize] >> shift);
                }
                rows.push(if state == NO_STATE { DEAD_ROW } else { interned.add(&row)? })?;
            }
            let mut place = |variable| {
                variables.iter().position(|&known| known == variable).unwrap_or_else(|| {
                    variables.push(variable);
                    variables.len() - 1
                })
            };
            let parts = member.projection.pattern.iter().zip(&member.projection.multipliers);
            tables.push(Table {
                parts: parts.map(|(&variable, &multiplier)| (place(variable), multiplier)).collect(),
                rows,
            });
        }
        let mut blocks = List::new(&pool.budget);
        blocks.extend(bytemuck::cast_slice(interned.rows()))?;
        let read = variables.into_iter().map(|variable| sas.bits(variable)).collect();
        Ok(Self { words: sas.variables.words, read, tables, blocks, width, shift })
    }

    /// About what one state takes.
    pub(super) fn work(&self) -> Work {
        let of_table = |table: &Table| 1 + self.width + if table.rows.len() > 1 << 16 { 6 } else { 0 };
        (10 + self.read.len() + self.tables.iter().map(of_table).sum::<usize>()) as Work
    }

    pub(super) fn raise(&self, cpu: Cpu, states: &[u64], estimates: &mut [u64]) {
        let (mut values, mut sums) = (vec![[0; BATCH]; self.read.len()], vec![[0; LANES]; BATCH * self.width]);
        for (states, estimates) in states.chunks(BATCH * self.words).zip(estimates.chunks_mut(BATCH)) {
            cpu.run(
                #[inline(always)]
                || self.raise_batch(states, (&mut values, &mut sums), estimates),
            );
        }
    }

    #[inline(always)]
    fn raise_batch(&self, states: &[u64], (values, sums): (&mut [[u32; BATCH]], &mut [Block]), estimates: &mut [u64]) {
        for (bits, values) in self.read.iter().zip(&mut *values) {
            values
                .iter_mut()
                .zip(states.chunks_exact(self.words))
                .for_each(|(value, state)| *value = bits.read(state) as u32);
        }
        let (mut least_rows, count) = ([u32::MAX; BATCH], estimates.len());
        sums.fill([0; LANES]);
        for Table { parts, rows } in &self.tables {
            let mut found = [0; BATCH];
            for &(place, multiplier) in parts {
                (0..BATCH).for_each(|state| found[state] += values[place][state] * multiplier);
            }
            found[..count].iter_mut().for_each(|found| *found = rows[*found as usize]);
            (0..BATCH).for_each(|state| least_rows[state] = least_rows[state].min(found[state]));
            for (block, sums) in sums.chunks_exact_mut(BATCH).enumerate() {
                for (sum, &row) in sums.iter_mut().zip(&found[..count]) {
                    let entries = self.blocks[row as usize * self.width + block];
                    *sum = std::array::from_fn(|lane| sum[lane].wrapping_add(entries[lane]));
                }
            }
        }
        for (state, estimate) in estimates.iter_mut().enumerate() {
            let greatest =
                sums.chunks_exact(BATCH).map(|sums| sums[state].into_iter().fold(0, u32::max)).fold(0, u32::max);
            let own = if least_rows[state] == DEAD_ROW { u64::MAX } else { u64::from(greatest) << self.shift };
            *estimate = own.max(*estimate);
        }
    }
}
