//! Gathers flat rows by their first element, in a counting sort.

use std::ops::Range;

use fewest_search::memory::Zeroed;
use fewest_search::{Limits, Reason};
use prefetch_index::prefetch_index;

use super::Value;
use super::build::Rows;
use super::column::{Column, Elements, Starts};
use super::integers::{Growing, Integers, Narrow, each_width};

/// Keys come in any order, so the place of a row is fetched so many rows before its turn.
const AHEAD: usize = 16;

pub(crate) enum Ungrouped {
    EmptyRow,
    /// A row begins with this, which is no group's.
    Key(i64),
    Stopped(Reason),
}

impl From<Reason> for Ungrouped {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

/// For each key below `keys`, the rest of each of some rows of integers that begins with it.
pub(crate) fn group(column: &Column, rows: Range<usize>, keys: usize, limits: &Limits) -> Result<Value, Ungrouped> {
    // A column of no rows has no level below it.
    let starts = if let Elements::Rows(starts, _) = &column.elements { starts } else { &Starts::Even(0) };
    // Rows of one length get their own copy of the loops, which need not ask how each row is kept.
    each_width!(column.leaves(0..0).0, leaves => match *starts {
        Starts::Even(length) => {
            sort(leaves, Some(length), |row| Starts::Even(length).span(row..row + 1), rows, keys, limits)
        }
        Starts::Listed(_) => sort(leaves, None, |row| starts.span(row..row + 1), rows, keys, limits),
    })
}

/// `span` gives the leaves of a row, and `length` is that of every row, if they have one.
fn sort<T: Narrow>(
    leaves: &[T],
    length: Option<usize>,
    span: impl Fn(usize) -> Range<usize>,
    rows: Range<usize>,
    keys: usize,
    limits: &Limits,
) -> Result<Value, Ungrouped> {
    let check = |round: usize| if round.is_multiple_of(1 << 14) { limits.check() } else { Ok(()) };
    let (mut ends, mut order) =
        (Zeroed::<u32>::new(keys, &limits.budget())?, Zeroed::new(rows.len(), &limits.budget())?);
    let (ends, order): (&mut [u32], &mut [u32]) = (&mut ends, &mut order);
    for row in rows.clone() {
        check(row)?;
        let key = leaves[span(row)].first().ok_or(Ungrouped::EmptyRow)?.wide();
        *usize::try_from(key).ok().and_then(|key| ends.get_mut(key)).ok_or(Ungrouped::Key(key))? += 1;
    }
    // Each begins as the start of its group, and is its end once the group is filled.
    ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
    let key = |row: usize| leaves[span(row).start].wide() as usize;
    for row in rows.clone() {
        check(row)?;
        if row + 2 * AHEAD < rows.end {
            prefetch_index(&*ends, key(row + 2 * AHEAD));
            prefetch_index(&*order, ends[key(row + AHEAD)] as usize);
        }
        let end = &mut ends[key(row)];
        order[*end as usize] = row as u32;
        *end += 1;
    }

    let (mut groups, mut rests, mut rest_leaves) = (Rows::new(limits), Rows::new(limits), Growing::new(limits));
    let (mut gathered, even) = (Vec::new(), length.and_then(|length| length.checked_sub(1)));
    if let Some(length) = even {
        rests.push_even(0, length, order.len())?;
    }
    for stretch in order.chunks(256) {
        stretch.iter().for_each(|&row| prefetch_index(leaves, span(row as usize).start));
        // Rows are short, and are appended sooner many at a time.
        for &row in stretch {
            let rest = &leaves[span(row as usize)][1..];
            if rest.len() > 256 {
                rest_leaves.extend(&gathered).and_then(|()| rest_leaves.extend(rest))?;
                gathered.clear();
            } else {
                rest.iter().for_each(|&leaf| gathered.push(leaf));
            }
            if even.is_none() {
                rests.push(rest_leaves.len() + gathered.len())?;
            }
        }
        rest_leaves.extend(&gathered).and_then(|()| limits.check())?;
        gathered.clear();
    }
    ends.iter().try_for_each(|&end| groups.push(end as usize))?;
    Ok(groups.column(rests.column(Column::of_leaves(rest_leaves.finish()))).into())
}
