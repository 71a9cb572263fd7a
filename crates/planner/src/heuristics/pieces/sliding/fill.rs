//! Fills the table of a group of tiles, a level at a time, on all threads.
//!
//! Every move changes the half that a row is in, and so the parity of the distance. An entry is the distance's second
//! bit, which tells whether a move has led up or down. For the same reason the entries of a level are the neighbours of
//! the last that were not in the one before, and one bitmap holds both of those.

use std::sync::Mutex;

use fewest_search::Reason;
use fewest_search::memory::{Lease, Zeroed};
use fewest_search::parts::{Cpu, lock};
use prefetch_index::prefetch_index;

use super::board::Board;
use super::frame::Frame;
use crate::heuristics::pdb::{Filling, Ones, Table};
use crate::heuristics::refinable::{Price, Work};

/// What an entry takes, and a row for each of its tiles, over all levels.
const ENTRY_WORK: Work = 5;
const ROW_WORK: Work = 300;

/// The words that a thread takes at a time.
const PIECE: usize = 1 << 13;

pub(super) fn price(board: &Board, tiles: usize) -> Option<Price> {
    let [rows, orders] = Frame::size(board, tiles)?;
    Some(Price { work: rows * (orders * ENTRY_WORK + tiles as Work * ROW_WORK), bytes: 8 * rows * orders.div_ceil(64) })
}

/// The last level, in the rows of one half.
struct Level<'a> {
    frame: &'a Frame,
    /// The first of those rows.
    first: usize,
    lines: &'a [u64],
    /// Whether each of all rows, and one past those, has entries in it.
    is_reached: &'a [bool],
}

/// The table for a goal in some row, in which the tiles rise. Its base is the greatest distance.
pub(super) fn fill(
    frame: &Frame,
    goal: usize,
    cpu: Cpu,
    filling: &Filling,
    lease: &mut Lease,
) -> Result<Table, Reason> {
    let (rows, line, budget) = (frame.rows.len(), frame.line, &filling.pool.budget);
    let (mut table, mut lines) =
        (Table::blank(1, rows as u64 * line as u64, lease)?, Zeroed::<u64>::new(rows * line, budget)?);
    let (mut is_reached, mut was_reached) = (Zeroed::<bool>::new(rows + 1, budget)?, Zeroed::new(rows + 1, budget)?);
    let entries = rows as u64 * frame.orders as u64;
    filling.expect(entries, entries * ENTRY_WORK + (rows * frame.tiles) as Work * ROW_WORK);
    (lines[goal * line], was_reached[goal]) = (1, true);
    for level in 1.. {
        let (even, odd) = lines.split_at_mut(frame.even * line);
        let (first, own, other) =
            if (goal < frame.even) == (level % 2 == 0) { (0, even, odd) } else { (frame.even, odd, even) };
        let last = Level { frame, first: frame.even - first, lines: other, is_reached: &was_reached };
        let count = PIECE.div_ceil(line.max(8));
        let parts = own.chunks_mut(count * line).zip(table.words[first * line..].chunks_mut(count * line));
        let pieces = Vec::from_iter(parts.zip(is_reached[first..].chunks_mut(count)).map(Mutex::new));
        filling.pool.share_out(pieces.len(), &|_, piece| {
            let ((lines, entries), is_reached) = &mut *lock(&pieces[piece]);
            let work = cpu.run(
                #[inline(always)]
                || last.spread(first + piece * count, lines, is_reached, (level & 2 != 0).then_some(entries)),
            );
            filling.spend(work)
        })?;
        if !is_reached[first..].contains(&true) {
            break;
        }
        table.base = level;
        std::mem::swap(&mut is_reached, &mut was_reached);
    }
    Ok(table)
}

impl Level<'_> {
    /// Replaces the level before this one, in some rows from `first` on, by the next, and returns the work of that. The
    /// new entries are also set in `entries`.
    #[inline(always)]
    fn spread(
        &self,
        first: usize,
        lines: &mut [u64],
        is_reached: &mut [bool],
        mut entries: Option<&mut [u64]>,
    ) -> Work {
        let Frame { line, orders, tiles, moves, shifted, .. } = self.frame;
        let (line, stride, mut work, mut ones) = (*line, self.frame.stride(), 0, Ones::new());
        // The moves into the level are listed first, so that their lines can be fetched ahead.
        let (mut live, mut ends, mut count) = (vec![0; lines.len() / line * stride + AHEAD], Vec::new(), 0);
        for moves in moves[first * stride..].chunks(stride).take(lines.len() / line) {
            for &made in moves {
                live[count] = made;
                count += usize::from(self.is_reached[Frame::parts(made).0]);
            }
            ends.push(count);
        }
        let (mut new, mut done) = (vec![0; line], 0);
        for (row, ((old, is_reached), end)) in lines.chunks_mut(line).zip(is_reached).zip(ends).enumerate() {
            if done == end && !*is_reached {
                continue;
            }
            new.fill(0);
            for place in std::mem::replace(&mut done, end)..end {
                let ahead = Frame::parts(live[place + AHEAD]).0.wrapping_sub(self.first).wrapping_mul(line);
                [ahead, ahead.wrapping_add(8)].into_iter().for_each(|word| prefetch_index(self.lines, word));
                let (to, shift) = Frame::parts(live[place]);
                let source = &self.lines[(to - self.first) * line..][..line];
                work += 12 + line / 4;
                if shift == 0 {
                    new.iter_mut().zip(source).for_each(|(word, source)| *word |= source);
                    continue;
                }
                let undone = &shifted[(shift % tiles * tiles + shift / tiles) * orders..][..*orders];
                for (source, undone) in source.chunks(Ones::WORDS).zip(undone.chunks(64 * Ones::WORDS)) {
                    for order in ones.of(source, u64::MAX).iter().map(|&one| usize::from(undone[usize::from(one)])) {
                        new[order / 64] |= 1 << (order % 64);
                        work += 2;
                    }
                }
            }
            old.iter_mut().zip(&new).for_each(|(old, new)| *old = new & !*old);
            *is_reached = old.iter().fold(0, |any, word| any | word) != 0;
            if let Some(entries) = &mut entries {
                entries[row * line..].iter_mut().zip(&*old).for_each(|(entry, new)| *entry |= new);
            }
        }
        (work + live.len()) as Work
    }
}

/// Lines are fetched so many moves ahead.
const AHEAD: usize = 6;
