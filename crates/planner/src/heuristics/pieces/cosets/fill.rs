//! Fills a table of cosets, a level at a time, on all threads.
//!
//! An entry is near if a move takes its representative to a near entry. So no row is special, not even one that is its
//! own image. For one move and one symmetry the columns are mapped alike in all rows, and that map stays in the cache.
//!
//! While it is filled, a row has its low words and then its high ones. Each level reads one of those *planes* and writes
//! the other.

use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::lock;
use prefetch_index::prefetch_index;

use super::colouring::Colouring;
use super::coordinate::{Classes, Columns};
use super::layout::{DEEPEST, ENTRIES, Layout, block, depth};
use super::perfect::Perfect;
use super::scheme::{Scheme, exp2};
use super::twisty::Twisty;
use crate::Rows;
use crate::heuristics::pdb::{Filling, Ones, Table};
use crate::heuristics::refinable::Work;

/// The base is the level after which two more are expected to reach this part of the cosets. A later one would take
/// several times as long, and tell only a few more entries apart.
const REACHED: f64 = 0.25;

/// About what filling takes for an entry.
pub(super) const ENTRY_WORK: Work = 2;

/// The rows are cut into at least so many pieces.
const PIECES: usize = 4;

/// So many words of the next rows are fetched ahead. The processor sees to the rest.
const AHEAD: usize = 256;

struct Fill<'a> {
    twisty: &'a Twisty,
    filling: &'a Filling<'a>,
    columns: Columns,
    /// For each move and symmetry, the classes from which it leads to an image of a class, each with that.
    links: Rows<[u32; 2]>,
    /// The words of a plane of a row.
    line: usize,
    /// How many entries each row has in the plane that is read next.
    counts: List<u32>,
}

pub(super) fn fill(
    twisty: &Twisty,
    scheme: &Scheme,
    symmetries: &[&[u8]],
    filling: &Filling,
    lease: &mut Lease,
) -> Result<Table, Reason> {
    let (Scheme { row, column, .. }, pool, moves) = (scheme, filling.pool, twisty.moves.len());
    let (classes, columns) =
        (Classes::new(twisty, row, symmetries, pool)?, Columns::new(twisty, column, symmetries, pool)?);
    let (count, rows) = (classes.after.len() / moves, &classes.rows);
    let layout = Layout {
        colourings: [&row.0, &column.0],
        symmetries: &symmetries.concat(),
        hashes: [
            Perfect { pilots: &classes.pilots, slots: rows.len() },
            Perfect { pilots: &columns.pilots, slots: columns.slots },
        ],
        rows,
        blocks: &[],
        base: 0,
    };
    let ((mut table, first), entries) = (layout.write(count, lease)?, count as u64 * columns.count as u64);
    let links = classes.after.iter().enumerate().map(|(index, to)| {
        ((index % moves * symmetries.len() + to.symmetry()) as u32, [(index / moves) as u32, to.class() as u32])
    });
    let (links, line) = (Rows::grouped(moves * symmetries.len(), links, &pool.budget)?, columns.slots / 64);
    let mut fill =
        Fill { twisty, filling, columns, links, line, counts: List::filled(&pool.budget, 0, count, || Ok(()))? };
    filling.expect(entries, entries * ENTRY_WORK);
    // Where rows and columns share pieces, only some of their pairs are states.
    let bits = |colouring: &Colouring| colouring.bits(twisty);
    let mut live = entries as f64 / exp2((bits(row) + bits(column) - bits(&row.meet(column))).max(0.0));
    let blocks = &mut table.words[first..];
    let base = loop {
        match fill.reach_base(blocks, live)? {
            Ok(base) => break base,
            Err(reached) => live = reached,
        }
        blocks.fill(0);
    };
    fill.past_base(blocks)?;
    table.base = base;
    Ok(table)
}

impl Fill<'_> {
    /// Fills the levels up to the base, if the table has about so many `live` entries. Else it returns their number.
    fn reach_base(&mut self, blocks: &mut [u64], live: f64) -> Result<Result<u32, f64>, Reason> {
        let (goal, line) = (self.columns.goal, self.line);
        [goal / 64, line + goal / 64].into_iter().for_each(|word| blocks[word] = 1 << (goal % 64));
        self.counts.fill(0);
        self.counts[0] = 1;
        let (mut level, mut reached, mut growth) = (0, 1.0, 1.0);
        while reached * growth * growth < REACHED * live {
            self.spread(blocks, false)?;
            let now = self.each_row(blocks, |row| {
                let (low, high) = row.split_at_mut(line);
                let settle = |(low, high): (&mut u64, &mut u64)| {
                    let depth = depth([*low, *high]) + u64::from(*low & ENTRIES != 0);
                    [*low, *high] = block(*high & ENTRIES, depth.min(DEEPEST));
                    (*high & ENTRIES).count_ones()
                };
                low.iter_mut().zip(high).map(settle).sum()
            })? as f64;
            if now == reached {
                return Ok(Err(reached));
            }
            (level, reached, growth) = (level + 1, now, now / reached);
        }
        let spread = reached * (1.0 + growth) * self.twisty.moves.len() as f64;
        self.filling.expect(
            self.counts.len() as u64 * self.columns.count as u64,
            self.work(2 * self.links.items().len(), spread as u64),
        );
        Ok(Ok(level))
    }

    /// Fills the two levels above the base, and makes the planes blocks.
    fn past_base(&mut self, blocks: &mut [u64]) -> Result<(), Reason> {
        let line = self.line;
        self.spread(blocks, false)?;
        self.each_row(blocks, |row| row[line..].iter().map(|word| (word & ENTRIES).count_ones()).sum())?;
        self.spread(blocks, true)?;
        self.each_row(blocks, |row| {
            let planes = row.to_vec();
            let pairs = planes[..line].iter().zip(&planes[line..]);
            row.as_chunks_mut().0.iter_mut().zip(pairs).for_each(|(block, (&low, &high))| *block = [low, high]);
            0
        })?;
        Ok(())
    }

    /// What so many links with so many entries take.
    fn work(&self, links: usize, entries: u64) -> Work {
        links as Work * (20 + self.line as Work / 2) + entries * 3 / 2
    }

    /// Lets `visit` change each row and count its entries, and returns their sum.
    fn each_row(&mut self, blocks: &mut [u64], visit: impl Fn(&mut [u64]) -> u32 + Sync) -> Result<u64, Reason> {
        let (rows, Self { twisty, filling, line, .. }) = ((1usize << 16).div_ceil(self.line), &*self);
        let (twisty, filling, line) = (*twisty, *filling, *line);
        let pieces =
            Vec::from_iter(blocks.chunks_mut(rows * 2 * line).zip(self.counts.chunks_mut(rows)).map(Mutex::new));
        filling.pool.share_out(pieces.len(), &|_, piece| {
            let (blocks, counts) = &mut *lock(&pieces[piece]);
            twisty.cpu.run(
                #[inline(always)]
                || blocks.chunks_mut(2 * line).zip(counts.iter_mut()).for_each(|(row, count)| *count = visit(row)),
            );
            filling.spend(blocks.len() as Work)
        })?;
        drop(pieces);
        Ok(self.counts.iter().map(|&count| u64::from(count)).sum())
    }

    /// Sets the entries of one plane that a move takes into the other, unless they are in that already.
    fn spread(&self, blocks: &mut [u64], is_from_high: bool) -> Result<(), Reason> {
        let (pool, mut lease) = (self.filling.pool, self.filling.pool.budget.lease());
        lease.grow(2 * self.counts.len() * size_of::<&[u64]>())?;
        let planes = blocks.chunks_mut(2 * self.line).map(|row| row.split_at_mut(self.line));
        let (sources, mut targets): (Vec<&[u64]>, Vec<_>) =
            planes.map(|(low, high)| if is_from_high { (&*high, low) } else { (&*low, high) }).unzip();
        let is_large = self.counts.len() * self.line > 1 << 12;
        let rows = self.counts.len().div_ceil(if is_large { PIECES.max(pool.threads()) } else { 1 });
        let pieces = Vec::from_iter(targets.chunks_mut(rows).map(Mutex::new));
        pool.share_out(pieces.len(), &|_, piece| {
            self.twisty.cpu.run(
                #[inline(always)]
                || self.spread_into(piece * rows, &mut lock(&pieces[piece]), &sources),
            )
        })
    }

    /// The same for the rows from `first` on.
    #[inline(always)]
    fn spread_into(&self, first: usize, targets: &mut [&mut [u64]], sources: &[&[u64]]) -> Result<(), Reason> {
        let Columns { before, images, slots, .. } = &self.columns;
        let (mut ones, mut composed, mut unspent) = (Ones::new(), List::new(&self.filling.pool.budget), 0);
        let mut scratch = List::filled(&self.filling.pool.budget, 0u64, self.line, || Ok(()))?;
        for (group, links) in self.links.iter().enumerate() {
            let [start, end] =
                [first, first + targets.len()].map(|row| links.partition_point(|link| (link[0] as usize) < row));
            let (links, before, image) =
                (&links[start..end], &before[group / images.len()][..], &images[group % images.len()][..]);
            let is_composed =
                links.iter().map(|link| u64::from(self.counts[link[1] as usize])).sum::<u64>() > *slots as u64;
            if is_composed {
                composed.truncate(0);
                composed.extend_from(image.iter().map(|&column| before[column as usize]))?;
            }
            let mut links = links
                .iter()
                .map(|link| link.map(|row| row as usize))
                .filter(|link| self.counts[link[1]] > 0)
                .peekable();
            while let Some([target, source]) = links.next() {
                let (known, count) = (sources[target], self.counts[source] as usize);
                // Many entries are gathered in a line that is in the cache, and a few are set where they belong.
                let is_dense = count > self.line / 8;
                if let Some(&[target, source]) = links.peek() {
                    for word in (0..self.line.min(AHEAD)).step_by(8) {
                        prefetch_index(sources[source], word);
                        if is_dense {
                            prefetch_index(sources[target], word);
                            prefetch_index(&*targets[target - first], word);
                        }
                    }
                }
                let (line, scratch) = (&mut *targets[target - first], &mut *scratch);
                for (start, words) in (0..).step_by(64 * Ones::WORDS).zip(sources[source].chunks(Ones::WORDS)) {
                    let (ones, map) =
                        (ones.of(words, ENTRIES), if is_composed { &composed[start..] } else { &image[start..] });
                    if is_dense && is_composed {
                        for &one in ones {
                            let column = map[usize::from(one)] as usize;
                            scratch[column / 64] |= 1 << (column % 64);
                        }
                        continue;
                    }
                    for &one in ones {
                        let column = map[usize::from(one)] as usize;
                        let column = if is_composed { column } else { before[column] as usize };
                        line[column / 64] |= 1 << (column % 64) & !known[column / 64];
                    }
                }
                if is_dense && is_composed {
                    line.iter_mut()
                        .zip(known)
                        .zip(scratch)
                        .for_each(|((word, known), new)| *word |= std::mem::take(new) & !known);
                }
                unspent += self.work(1, count as u64);
                if unspent > 1 << 20 {
                    self.filling.spend(std::mem::take(&mut unspent))?;
                }
            }
        }
        self.filling.spend(unspent)
    }
}
