//! Fills a table backward from its goals, a level of charge at a time, on all threads.
//!
//! There is no queue: a row is scanned for the entries of the level, if it is marked as having any. The entries of one
//! row lead into the same few rows, so most of the table is not touched at random.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;
use fewest_search::memory::{Lease, List, Zeroed};
use fewest_search::parts::{Crew, PerThread};

use super::digit::{DEAREST, edge};
use super::{Abstraction, DEAD, Table};

/// Entries whose rows a thread takes at a time.
const PIECE: usize = 1 << 15;

/// Entries that are prefetched before the first of them is read.
const BATCH: usize = 256;

/// With a charge of this much, levels are likely to outgrow a byte.
const WIDE_FROM: u32 = 12;

const NO_EDGE: u64 = u64::MAX;

struct Fill<'a> {
    small: &'a Abstraction<'a>,
    table: &'a Table,
    /// For each row, the levels at which it has entries to expand, modulo 64.
    due: Zeroed<AtomicU64>,
}

/// One thread's buffers.
struct Scratch {
    /// The row's first edge of each class, then its second, and so on. Each is laid out like an edge, with the row that
    /// it comes from for its class, and that row's first entry for its value; so a column's edge is simply added.
    above: List<u64>,
    counts: Vec<usize>,
    columns: List<u32>,
    targets: Vec<u64>,
}

pub(super) fn fill(small: &Abstraction, digest: u128, crew: &Crew, lease: &mut Lease) -> Result<Table, Reason> {
    let digits = [small.row, small.column];
    let mut is_wide = digits.iter().filter_map(|digit| digit.charges().max()).sum::<u32>() >= WIDE_FROM;
    let least_charge = digits.iter().filter_map(|digit| digit.charges().min()).sum::<u32>().min(DEAREST as u32);
    loop {
        let mut table = Table::blank(small, digest, is_wide, lease)?;
        crew.filling.store(table.index(small.row.size() as u32, 0) as u64, Relaxed);
        let due = Zeroed::new(small.row.size(), &crew.budget);
        let rest = due.and_then(|due| Fill { small, table: &table, due }.levels(least_charge, crew));
        crew.filling.store(0, Relaxed);
        table.rest = rest?;
        if is_wide || table.rest != table.top - 1 || crew.budget.free() < 2 * table.bytes() {
            return Ok(table);
        }
        is_wide = true;
    }
}

impl Fill<'_> {
    /// Returns what the entries that it has not finished stand for.
    fn levels(&self, least_charge: u32, crew: &Crew) -> Result<u32, Reason> {
        let (mut seen, highest) = (self.seed(crew)?, self.table.top - 1);
        let (scratch, mut rows) = (PerThread::default(), List::new(&crew.budget));
        let (mut level, per_piece) = (0, PIECE.div_ceil(self.table.stride.max(self.small.classes)));
        while level < highest {
            let mut later = 0;
            rows.truncate(0);
            for (row, due) in self.due.iter().enumerate() {
                let levels = due.load(Relaxed).rotate_right(level);
                later |= levels;
                if levels & 1 == 1 {
                    due.store((levels - 1).rotate_left(level), Relaxed);
                    rows.push(row)?;
                }
            }
            if later == 0 {
                return Ok(DEAD);
            }
            // A free move into another row makes that due again, so a level ends only once no row is.
            level += later.trailing_zeros();
            let found = AtomicU64::new(0);
            crew.share_out(rows.len().div_ceil(per_piece), &|thread, piece| {
                crew.check()?;
                let expand = |own: &mut _| -> Result<u64, Reason> {
                    rows.iter().skip(piece * per_piece).take(per_piece).map(|&row| self.expand(row, level, own)).sum()
                };
                found.fetch_add(scratch.with(crew, thread, || Scratch::new(crew), expand)?, Relaxed);
                Ok::<_, Reason>(())
            })?;
            let found = found.into_inner();
            seen += found;
            // An entry that is still too high can be lowered only from one of a later level.
            if least_charge > 0 && found > 0 && self.small.live.is_some_and(|live| live <= seen + found / 2) {
                return Ok(highest.min(level + 1 + least_charge));
            }
        }
        Ok(highest)
    }

    fn seed(&self, crew: &Crew) -> Result<u64, Reason> {
        let mut seen = 0;
        for [rows, columns] in &self.small.goals {
            for (round, &row) in rows.iter().enumerate() {
                crew.check_at(if columns.len() > 64 { 1023 } else { round })?;
                self.due[row as usize].store(1, Relaxed);
                seen += columns.iter().filter(|&&column| self.lower(self.table.index(row, column), 0)).count() as u64;
            }
        }
        Ok(seen)
    }

    /// Says whether an entry was higher.
    #[inline]
    fn lower(&self, index: usize, level: u32) -> bool {
        let ((word, shift), top) = (self.table.place(index), u64::from(self.table.top));
        let stored = top - u64::from(level);
        let lowered = |word: u64| (word >> shift & top < stored).then_some(word & !(top << shift) | stored << shift);
        self.table.words[word].fetch_update(Relaxed, Relaxed, lowered).is_ok()
    }

    /// Lists the columns of a row that are at a level, by testing a word of entries at a time.
    fn scan(&self, row: usize, level: u32, columns: &mut List<u32>) -> Result<(), Reason> {
        let Table { words, width, top, stride, .. } = self.table;
        let (ones, per_row) = (u64::MAX / u64::from(*top), stride << width >> 6);
        let (wanted, low) = (ones * u64::from(top - level), ones * u64::from(top >> 1));
        columns.truncate(0);
        for (place, word) in words[row * per_row..][..per_row].iter().enumerate() {
            let difference = word.load(Relaxed) ^ wanted;
            let mut equal = !(((difference & low) + low) | difference | low);
            while equal != 0 {
                columns.push((64 * place as u32 + equal.trailing_zeros()) >> width)?;
                equal &= equal - 1;
            }
        }
        Ok(())
    }

    /// Follows the moves into the entries of a row that are at a level, and returns how many entries that lowered.
    fn expand(&self, row: usize, level: u32, own: &mut Scratch) -> Result<u64, Reason> {
        self.scan(row, level, &mut own.columns)?;
        own.lay_out(self.small, row)?;
        let (Scratch { above, columns, targets, .. }, mut done, mut found) = (own, 0, 0);
        while done < columns.len() {
            targets.clear();
            while done < columns.len() && targets.len() < BATCH {
                let edges = self.small.column.edges(columns[done] as usize);
                for above in above.chunks_exact(self.small.classes.max(1)) {
                    for &edge in edges {
                        if above[edge::class(edge)] != NO_EDGE {
                            let target = above[edge::class(edge)] + (edge & ((1 << edge::CLASS) - 1));
                            self.table.prefetch(edge::from(target));
                            targets.push(target);
                        }
                    }
                }
                done += 1;
            }
            for &target in &*targets {
                let next = (level + edge::charge(target).min(DEAREST as u32)).min(self.table.top - 1);
                if self.lower(edge::from(target), next) {
                    let (due, mark) = (&self.due[edge::class(target)], 1 << (next % 64));
                    found += 1;
                    if next == level && edge::class(target) == row {
                        columns.push((edge::from(target) - row * self.table.stride) as u32)?;
                    } else if due.load(Relaxed) & mark == 0 {
                        due.fetch_or(mark, Relaxed);
                    }
                }
            }
        }
        Ok(found)
    }
}

impl Scratch {
    fn new(crew: &Crew) -> Self {
        Self {
            above: List::new(&crew.budget),
            counts: Vec::new(),
            columns: List::new(&crew.budget),
            targets: Vec::new(),
        }
    }

    fn lay_out(&mut self, small: &Abstraction, row: usize) -> Result<(), Reason> {
        self.above.truncate(0);
        self.counts.clear();
        self.counts.resize(small.classes, 0);
        for &edge in small.row.edges(row) {
            let (class, from) = (edge::class(edge), edge::from(edge) as u64);
            let place = self.counts[class] * small.classes + class;
            if place >= self.above.len() {
                self.above.extend_from(std::iter::repeat_n(NO_EDGE, small.classes))?;
            }
            self.above[place] =
                from << edge::CLASS | u64::from(edge::charge(edge)) << edge::CHARGE | from * small.stride() as u64;
            self.counts[class] += 1;
        }
        Ok(())
    }
}
