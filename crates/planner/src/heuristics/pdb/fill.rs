//! Fills a PDB backward from its goals, a level of weight at a time, on all threads.
//!
//! The entries of a level are a bitmap, in which each column is a line of bits. A column gathers its next line from the
//! earlier lines of the columns that it leads to. Most moves leave most rows as they are, and those are gathered a
//! vector at a time. No two threads write one column, so nothing is atomic but the marks of which columns are due.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;
use fewest_search::memory::{Lease, Zeroed};
use fewest_search::parts::{Cpu, lock};
use prefetch_index::prefetch_index;

use super::bits::each_bit;
use super::database::{Abstraction, DEAD, widen};
use super::factor::{DEAREST, edge};
use super::filling::Filling;
use super::moves::Moves;
use super::table::Table;

/// Entries whose columns a thread takes at a time.
const PIECE: usize = 1 << 19;

/// The work between two looks at the limits, since a column may have any number of edges.
const UNCHECKED: usize = 1 << 20;

/// What gathering a line takes, besides a little for each word.
const LINE_WORK: usize = 6;

/// Some entries. A line counts only if it has the right stamp, so none is ever cleared.
struct Layer {
    lines: Zeroed<u64>,
    stamps: Zeroed<u32>,
}

/// What a round of a level gathers from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Goals,
    /// The layers of the last levels, the latest first.
    Earlier(&'a [Layer]),
    /// What the last round has added, by free moves.
    Added(&'a Layer),
}

/// The part of all that is written which belongs to some columns.
struct Piece<'a> {
    first: usize,
    entries: &'a mut [u8],
    seen: &'a mut [u64],
    /// The lines and the stamps of this level, and then perhaps of this round.
    layers: Vec<(&'a mut [u64], &'a mut [u32])>,
}

struct Fill<'a> {
    abstraction: &'a Abstraction<'a>,
    moves: Moves,
    filling: &'a Filling<'a>,
    cpu: Cpu,
    /// The words of a line.
    words: usize,
    /// For each condition of the goal, a line of its rows.
    goal_rows: Vec<Zeroed<u64>>,
    /// For each column, a bit for each condition of the goal that allows it.
    goals: Zeroed<u64>,
    /// For each column, the levels at which it may gain entries, modulo 64.
    due: Zeroed<AtomicU64>,
    level: u32,
    round: u32,
}

pub(super) fn fill(abstraction: &Abstraction, cpu: Cpu, filling: &Filling, lease: &mut Lease) -> Result<Table, Reason> {
    let mut table = Table::blank(8, abstraction.entries() / 8, lease)?;
    filling.expect(abstraction.entries(), 0);
    table.base = Fill::new(abstraction, cpu, filling)?.levels(&mut table, lease)?;
    Ok(table)
}

impl<'a> Fill<'a> {
    fn new(abstraction: &'a Abstraction, cpu: Cpu, filling: &'a Filling) -> Result<Self, Reason> {
        let (words, columns, pool) = (abstraction.stride() / 64, abstraction.column.size(), filling.pool);
        let (mut goal_rows, mut goals) = (Vec::new(), Zeroed::<u64>::new(columns, &pool.budget)?);
        let mut due = Zeroed::<AtomicU64>::new(columns, &pool.budget)?;
        for (condition, [rows, columns]) in abstraction.goals.iter().enumerate() {
            let line = goal_rows.push_mut(Zeroed::<u64>::new(words, &pool.budget)?);
            rows.iter().for_each(|&row| line[row as usize / 64] |= 1 << (row % 64));
            for &column in columns.iter() {
                goals[column as usize] |= 1 << condition;
                due[column as usize] = 1.into();
            }
        }
        Ok(Self {
            abstraction,
            moves: Moves::new(abstraction, pool)?,
            filling,
            cpu,
            words,
            goal_rows,
            goals,
            due,
            level: 0,
            round: 0,
        })
    }

    /// Returns what the entries that it has not reached stand for.
    fn levels(&mut self, pdb: &mut Table, lease: &mut Lease) -> Result<u32, Reason> {
        let (budget, columns, words) = (&self.filling.pool.budget, self.due.len(), self.words);
        let layers = |count| {
            (0..count).map(|_| {
                Ok(Layer { lines: Zeroed::new(columns * words, budget)?, stamps: Zeroed::new(columns, budget)? })
            })
        };
        let mut recent = layers(1 + (self.moves.all_weights | 1).ilog2()).collect::<Result<Vec<_>, Reason>>()?;
        let mut added = layers(2 * (self.moves.all_weights & 1) as u32).collect::<Result<Vec<_>, Reason>>()?;
        let (mut seen, mut total) = (Zeroed::new(columns * words, budget)?, 0);
        while let Some(wait) = self
            .due
            .iter()
            .map(|due| due.load(Relaxed).rotate_right(self.level).trailing_zeros())
            .min()
            .filter(|&wait| wait < 64)
        {
            self.level += wait;
            let turn = wait as usize % recent.len();
            recent.rotate_right(turn);
            if self.level + 1 >= 1 << pdb.bits && !widen(pdb, lease, self.filling.pool)? {
                return Ok(self.level);
            }
            let (this, earlier) = recent.split_first_mut().expect("there is a layer");
            let source = if self.level == 0 { Source::Goals } else { Source::Earlier(earlier) };
            let mut last = self.round(source, pdb, &mut seen, [this].into_iter().chain(added.first_mut()))?;
            let mut found = last;
            while let ([before, now], 1..) = (&mut added[..], last) {
                last = self.round(Source::Added(before), pdb, &mut seen, [&mut recent[0], now].into_iter())?;
                found += last;
                added.swap(0, 1);
            }
            total += found;
            self.filling.reach(total, self.abstraction.live.unwrap_or(self.abstraction.entries()));
            // After so large a level, nearly all that are left belong to the next.
            if self
                .abstraction
                .live
                .is_some_and(|live| found >= live / 4 && total + found / 2 >= live && live > PIECE as u64)
            {
                return Ok(self.level + 1);
            }
        }
        Ok(DEAD)
    }

    /// Gives the columns that are due their new entries, and returns how many those are.
    fn round<'l>(
        &mut self,
        source: Source,
        pdb: &mut Table,
        seen: &mut [u64],
        layers: impl Iterator<Item = &'l mut Layer>,
    ) -> Result<u64, Reason> {
        let (count, words, is_wide) = (PIECE.div_ceil(64 * self.words), self.words, pdb.bits == 16);
        let mut layers = Vec::from_iter(
            layers.map(|layer| layer.lines.chunks_mut(count * words).zip(layer.stamps.chunks_mut(count))),
        );
        let parts = pdb
            .as_bytes_mut()
            .chunks_mut((count * 64 * words) << u8::from(is_wide))
            .zip(seen.chunks_mut(count * words));
        let (mark, mut pieces) = (1 << (self.level % 64), Vec::new());
        for ((first, due), (entries, seen)) in (0..).step_by(count).zip(self.due.chunks_mut(count)).zip(parts) {
            let (mut columns, layers) = (Vec::new(), layers.iter_mut().flat_map(Iterator::next).collect());
            for (column, due) in due.iter_mut().map(AtomicU64::get_mut).enumerate().filter(|(_, due)| **due & mark != 0)
            {
                *due -= mark;
                columns.push(column as u32);
            }
            pieces.extend((!columns.is_empty()).then(|| (columns, Mutex::new(Piece { first, entries, seen, layers }))));
        }
        self.round += 1;
        self.filling.spend(2 * self.due.len() as u64)?;
        let found = AtomicU64::new(0);
        let filled = self.filling.pool.share_out(pieces.len(), &|_, place| {
            let ((columns, piece), mut line, mut moved) = (&pieces[place], vec![0; words], vec![0; words]);
            let (piece, mut count, mut steps, mut gainers) = (&mut *lock(piece), 0, 0, Vec::new());
            self.cpu.run(
                #[inline(always)]
                || {
                    for (place, &column) in columns.iter().enumerate() {
                        if let Some(&next) = columns.get(place + 1) {
                            self.prefetch(source, piece.first + next as usize);
                        }
                        steps += self.gather(source, piece.first + column as usize, &mut line, &mut moved);
                        let new = self.settle(piece, column as usize, is_wide, &mut line);
                        count += new;
                        gainers.extend((new > 0).then_some(piece.first + column as usize));
                        if steps > UNCHECKED {
                            self.filling.spend(std::mem::take(&mut steps) as u64)?;
                        }
                    }
                    // An atomic mark waits for all the stores before it, which are mostly cache misses.
                    gainers.iter().for_each(|&column| self.make_due(column));
                    found.fetch_add(count, Relaxed);
                    self.filling.spend(steps as u64 + 2 * count)
                },
            )
        });
        filled.map(|()| found.into_inner())
    }

    /// Begins to fetch the lines that a column is likely to gather from.
    #[inline(always)]
    fn prefetch(&self, source: Source, column: usize) {
        let (Source::Earlier([layer, ..]) | Source::Added(layer)) = source else { return };
        for &edge in self.moves.leaving(column).iter().filter(|&&edge| edge::from(edge) != column) {
            (0..self.words.min(32))
                .step_by(8)
                .for_each(|word| prefetch_index(&*layer.lines, edge::from(edge) * self.words + word));
        }
    }

    /// Finds the rows of a column from which a move leads into the source, and returns about the work of that.
    #[inline(always)]
    fn gather(&self, source: Source, column: usize, line: &mut [u64], moved: &mut [u64]) -> usize {
        let mut work = LINE_WORK + self.words / 4;
        line.fill(0);
        if let Source::Goals = source {
            let rows =
                self.goal_rows.iter().enumerate().filter(|(condition, _)| self.goals[column] >> condition & 1 == 1);
            rows.for_each(|(_, rows)| line.iter_mut().zip(&**rows).for_each(|(word, rows)| *word |= rows));
            return work;
        }
        for &edge in self.moves.leaving(column) {
            for action in &self.moves.actions[edge::class(edge)] {
                let (layer, stamp) = match (source, (edge::weight(edge) + action.weight).min(DEAREST as u32)) {
                    (Source::Earlier(layers), weight @ 1..) if weight <= self.level => {
                        (&layers[weight as usize - 1], 1 + self.level - weight)
                    }
                    (Source::Added(layer), 0) => (layer, self.round - 1),
                    _ => continue,
                };
                if layer.stamps[edge::from(edge)] == stamp {
                    let reached = layer.lines[edge::from(edge) * self.words..][..self.words]
                        .iter()
                        .zip(&*action.rows)
                        .map(|(word, rows)| word & rows);
                    work += LINE_WORK + if action.origin.is_some() { self.words / 2 } else { self.words / 8 };
                    match action.origin.map(|origin| &*self.moves.origins[origin]) {
                        None => line.iter_mut().zip(reached).for_each(|(word, reached)| *word |= reached),
                        Some(origins) => {
                            moved.iter_mut().zip(reached).for_each(|(word, reached)| *word = reached);
                            each_bit(moved, |row| {
                                line[origins[row] as usize / 64] |= 1 << (origins[row] % 64);
                                work += 1;
                            })
                        }
                    }
                }
            }
        }
        work
    }

    /// Enters those of a column's rows that are new, and returns how many they are.
    #[inline(always)]
    fn settle(&self, piece: &mut Piece, column: usize, is_wide: bool, line: &mut [u64]) -> u64 {
        let (own, mut any, mut count) = (column * self.words..(column + 1) * self.words, 0, 0);
        for (word, seen) in line.iter_mut().zip(&mut piece.seen[own.clone()]) {
            (*word, *seen) = (*word & !*seen, *word | *seen);
            any |= *word;
        }
        if any == 0 {
            return 0;
        }
        for ((lines, stamps), stamp) in piece.layers.iter_mut().zip([1 + self.level, self.round]) {
            let kept = if std::mem::replace(&mut stamps[column], stamp) == stamp { u64::MAX } else { 0 };
            lines[own.clone()].iter_mut().zip(&*line).for_each(|(word, new)| *word = *word & kept | new);
        }
        let (entries, stored) =
            (&mut piece.entries[(64 * own.start) << u8::from(is_wide)..], (1 + self.level as u16).to_le_bytes());
        each_bit(line, |row| {
            count += 1;
            if is_wide { entries.as_chunks_mut().0[row] = stored } else { entries[row] = stored[0] }
        });
        count
    }

    /// Marks the columns that lead to one which has gained entries.
    #[inline(always)]
    fn make_due(&self, column: usize) {
        for &edge in self.abstraction.column.edges(column) {
            let (due, marks) = (&self.due[edge::from(edge)], self.moves.weights(edge).rotate_left(self.level));
            if due.load(Relaxed) & marks != marks {
                due.fetch_or(marks, Relaxed);
            }
        }
    }
}
