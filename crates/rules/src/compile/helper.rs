//! What native code asks Rust to do, because it is long or rare. Regions are places in the scratch memory.

use std::sync::Arc;

use fewest_search::Limits;

use super::header;
use crate::lang::interpret::{numbers, orderings};
use crate::lang::ir::Program;
use crate::lang::layout::Misfit;
use crate::lang::operator::Arithmetic;
use crate::lang::value::{self, Column, Key, View};

/// The result that sends the state to the interpreter. As a true result it only costs that detour.
pub(super) const FAULT: i64 = i64::MIN;

/// Rounds of loops between two looks at the limits.
pub(super) const FUEL: i64 = 1 << 12;

/// How native code calls one: with the context that it was given, the helper's place, and three arguments.
pub(super) type CallHelper = unsafe extern "C" fn(*const (), usize, i64, i64, i64) -> i64;

/// Each comment names the arguments.
#[derive(Clone, Debug)]
pub(super) enum Helper {
    /// Not 0 if a limit has acted.
    Poll,
    /// Base and exponent.
    Power,
    /// Two numbers.
    Gcd,
    /// A number.
    Isqrt,
    /// A number.
    IsPrime,
    /// A number of 1 or more. Lists them in the region, and returns how many there are.
    PrimeFactors(usize),
    /// As for `PrimeFactors`.
    Divisors(usize),
    /// From, to, and how many words.
    Copy,
    /// The first word, and how many rows of this length.
    Reverse(usize),
    /// As for `Reverse`, and a region of as many words and rows together, unless a row is one word.
    Sort(usize),
    /// As for `Reverse`, and by how many rows to the left.
    Rotate(usize),
    /// As for `Reverse`. Lists all their orderings from there on, and returns how many there are.
    Orderings(usize),
    /// The first word of a scalar or an array, its length, and a range of this column as its start times 2^32 plus its
    /// length. Returns its place in the range, or -1. An array has rows of these lengths.
    Find(Arc<Column>, Option<Vec<usize>>),
    /// The word of a scalar. Returns its place, or -1, among the values that this variable may hold.
    Encode(usize),
    /// The region of this variable's leaves, and of a state. Returns 0, or 1 if it is outside, or 2 if it is broken.
    Pack(usize),
    /// The region of a state, and of this variable's leaves.
    Unpack(usize),
}

impl Helper {
    pub(super) fn run(&self, [a, b, c]: [i64; 3], scratch: &mut [i64], program: &Program, limits: &Limits) -> i64 {
        let (first, count) = (a as usize, b as usize);
        // Work is charged to the fuel, so that a loop of slow helpers still looks at the limits in time.
        let mut burn = |words: usize| scratch[header::FUEL] -= words as i64 / 16;
        burn(256);
        match *self {
            Self::Poll => {
                scratch[header::BURNT] += FUEL - std::mem::replace(&mut scratch[header::FUEL], FUEL);
                return limits.check().is_err().into();
            }
            Self::Power => return numbers::arithmetic(Arithmetic::Power, a, b).unwrap_or(FAULT),
            Self::Gcd => return numbers::gcd(a, b).unwrap_or(FAULT),
            Self::Isqrt => return a.checked_isqrt().unwrap_or(FAULT),
            Self::IsPrime => return numbers::is_prime(a).into(),
            Self::PrimeFactors(region) | Self::Divisors(region) => {
                let list = if let Self::Divisors(_) = self {
                    numbers::divisors(a)
                } else {
                    numbers::prime_factors(a).collect()
                };
                burn(1024 + 16 * list.len());
                scratch[region..][..list.len()].copy_from_slice(&list);
                return list.len() as i64;
            }
            Self::Find(ref column, ref rows) => {
                let (start, leaves) = ((c >> 32) as usize, count * rows.iter().flatten().product::<usize>());
                let key =
                    Held { leaves: &scratch[first..][..leaves], shape: rows.as_deref().map(|rows| (count, rows)) };
                let Ok((place, work)) = value::find(column, start..start + c as u32 as usize, &key, limits) else {
                    return FAULT;
                };
                scratch[header::FUEL] -= (leaves as u64 + work / 4) as i64;
                return place.map_or(-1, |place| place as i64);
            }
            Self::Encode(field) => {
                return program
                    .layout
                    .part(field)
                    .domain
                    .coding()
                    .encode(scratch[first])
                    .map_or(-1, |code| code as i64);
            }
            Self::Copy => {
                burn(c as usize);
                scratch.copy_within(first..first + c as usize, b as usize);
            }
            Self::Reverse(row) => {
                burn(count * row);
                let words = &mut scratch[first..][..count * row];
                words.reverse();
                if row > 1 {
                    words.chunks_mut(row).for_each(<[i64]>::reverse);
                }
            }
            Self::Rotate(row) => {
                burn(count * row);
                scratch[first..][..count * row].rotate_left(c.rem_euclid(b.max(1)) as usize * row);
            }
            Self::Sort(row) => {
                burn(16 * count * row);
                sort_rows(scratch, first..first + count * row, row, c as usize);
            }
            Self::Orderings(row) => {
                let words = scratch[first..][..count * row].to_vec();
                let (mut rows, mut listed) = (Vec::from_iter((0..count).map(|place| &words[place * row..][..row])), 0);
                rows.sort_unstable();
                while listed == 0 || orderings::advance(&mut rows) {
                    let slots = scratch[first + listed * words.len()..].iter_mut();
                    slots.zip(rows.iter().copied().flatten()).for_each(|(slot, &word)| *slot = word);
                    listed += 1;
                }
                scratch[header::FUEL] -= (listed * words.len()) as i64 / 16;
                return listed as i64;
            }
            Self::Pack(field) => {
                let field = program.layout.part(field);
                burn(4 * field.lanes.count());
                let (leaves, words) = apart(scratch, (a, field.lanes.count()), (b, program.layout.words()));
                let packed = field.pack_leaves(leaves, bytemuck::cast_slice_mut(words));
                return packed.map_or_else(|misfit| if misfit == Misfit::Outside { 1 } else { 2 }, |()| 0);
            }
            Self::Unpack(field) => {
                let field = program.layout.part(field);
                burn(4 * field.lanes.count());
                let (words, leaves) = apart(scratch, (a, program.layout.words()), (b, field.lanes.count()));
                leaves.iter_mut().zip(field.leaves(bytemuck::cast_slice(words))).for_each(|(slot, leaf)| *slot = leaf);
            }
        }
        0
    }
}

/// A region to read and one to write, each given by its first word and its length.
fn apart(scratch: &mut [i64], from: (i64, usize), to: (i64, usize)) -> (&[i64], &mut [i64]) {
    let ranges = [from, to].map(|(first, length)| first as usize..first as usize + length);
    let [from, to] = scratch.get_disjoint_mut(ranges).expect("regions do not overlap");
    (from, to)
}

/// A value in the scratch memory.
struct Held<'s> {
    leaves: &'s [i64],
    /// For an array, its length and those of its rows.
    shape: Option<(usize, &'s [usize])>,
}

impl Key for Held<'_> {
    fn for_each_leaf(&self, visit: &mut impl FnMut(i64)) {
        self.leaves.iter().copied().for_each(visit);
    }

    fn matches(&self, element: View) -> bool {
        let Some((length, rows)) = self.shape else { return element == View::Int(self.leaves[0]) };
        let (stride, shape) =
            (rows.iter().product::<usize>(), rows.split_first().map(|(&length, rows)| (length, rows)));
        let matches = |(place, item)| Held { leaves: &self.leaves[place * stride..][..stride], shape }.matches(item);
        element.len() == length && element.items().enumerate().all(matches)
    }

    fn scalar(&self) -> Option<i64> {
        self.shape.is_none().then(|| self.leaves[0])
    }
}

/// Rows of several words are sorted by their places, which go in the region `spare` beside a copy of the words.
fn sort_rows(scratch: &mut [i64], words: std::ops::Range<usize>, row: usize, spare: usize) {
    if row == 1 {
        return scratch[words].sort_unstable();
    }
    let spare = spare..spare + words.len() + words.len() / row;
    let [words, spare] = scratch.get_disjoint_mut([words, spare]).expect("regions do not overlap");
    let (copy, places) = spare.split_at_mut(words.len());
    copy.copy_from_slice(words);
    places.iter_mut().zip((0..).step_by(row)).for_each(|(place, first)| *place = first);
    places.sort_unstable_by_key(|&place| &copy[place as usize..][..row]);
    words
        .chunks_mut(row)
        .zip(places)
        .for_each(|(sorted, place)| sorted.copy_from_slice(&copy[*place as usize..][..row]));
}
