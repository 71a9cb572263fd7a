//! The heuristic from the cycles of the breakpoint graph (Bafna and Pevzner 1996), for rows that are cut in several places
//! at once, as genes are by reversals.
//!
//! Black edges join the neighbours of a state, and grey ones those of the goal, with a fixed piece beyond each end. The
//! edges fall into cycles that alternate, at most one for each black edge, as at the goal. A move that parts `k`
//! neighbours makes at most `k - 1` more cycles.

use crate::groups::permutation::identity;
use crate::heuristics::pieces::puzzle::{Family, Pieces};

/// A row with its two fixed ends is numbered in bytes.
const MOST_ENDS: usize = 254;

/// What the edges join.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// Pieces, either way round. The most cycles are then hard to find, and are only bounded.
    Unsigned,
    /// The back of a piece and the front of the next, where pieces never turn.
    Directed,
    /// The same where a rider says which way each lies.
    Signed,
}

pub(super) struct Breakpoints {
    reading: Reading,
    spots: std::ops::Range<usize>,
    /// For each sticker, the spot of the row that it belongs on, from 1.
    homes: [u8; 256],
    /// No move makes cycles more cheaply than so many for so much.
    made: u64,
    cost: u64,
    pub(super) family: usize,
}

impl Breakpoints {
    /// Each way to read each family that the goal puts in one order.
    pub(super) fn candidates(pieces: &Pieces) -> Vec<Self> {
        let [goal] = &pieces.loose_goals[..] else { return Vec::new() };
        let ((is_named, goal), mut all) = (pieces.named_by(goal), Vec::new());
        for (index, family) in pieces.families.iter().enumerate().filter(|entry| is_named[entry.0]) {
            let readings: &[_] = match (family.twists, family.sides) {
                _ if !(3..=MOST_ENDS / 2).contains(&family.variables.len()) => &[],
                (1, _) => &[Reading::Unsigned, Reading::Directed],
                (2, 2) => &[Reading::Signed],
                _ => &[],
            };
            all.extend(
                readings
                    .iter()
                    .filter_map(|&reading| Self::new(pieces, (family, family.host.unwrap_or(index)), &goal, reading)),
            );
        }
        all
    }

    fn new(pieces: &Pieces, (own, family): (&Family, usize), goal: &[u8], reading: Reading) -> Option<Self> {
        let homes = |stickers: &[u8]| {
            let mut homes = [0; 256];
            stickers[own.spots()]
                .iter()
                .zip(1..=u8::MAX)
                .for_each(|(&sticker, home)| homes[usize::from(sticker)] = home);
            homes
        };
        let on_spots =
            Self { reading, spots: own.spots(), homes: homes(&identity(pieces.width)), made: 1, cost: 0, family };
        let rates =
            pieces.moves.iter().map(|shuffle| (on_spots.breakpoints(&shuffle.order).saturating_sub(1), shuffle.cost));
        let (made, cost) = rates.filter(|rate| rate.0 > 0).min_by(|a, b| (a.1 * b.0).cmp(&(b.1 * a.0)))?;
        Some(Self { homes: homes(goal), made, cost, ..on_spots })
    }

    /// The homes of what a state has along the row, with the fixed ends, and how many those are.
    #[inline]
    fn row(&self, sticker: impl Fn(usize) -> u8) -> ([u8; 256], usize) {
        let (mut row, mut length) = ([0; 256], 1);
        for home in self.spots.clone().map(|spot| self.homes[usize::from(sticker(spot))]) {
            if self.reading == Reading::Directed {
                (row[length], row[length + 1], length) = (2 * home - 1, 2 * home, length + 2);
            } else {
                (row[length], length) = (home, length + 1);
            }
        }
        row[length] = length as u8;
        (row, length + 1)
    }

    fn breakpoints(&self, state: &[u8]) -> u64 {
        let (row, length) = self.row(|spot| state[spot]);
        let edges = row[..length].windows(2).step_by(if self.reading == Reading::Unsigned { 1 } else { 2 });
        let is_grey = |edge: &[u8]| {
            if self.reading == Reading::Unsigned { edge[0].abs_diff(edge[1]) == 1 } else { edge[0] ^ edge[1] == 1 }
        };
        edges.filter(|edge| !is_grey(edge)).count() as u64
    }

    /// The least cost from a state that has a sticker on each spot.
    #[inline]
    pub(super) fn estimate(&self, sticker: impl Fn(usize) -> u8) -> u64 {
        let (row, length) = self.row(sticker);
        let lacking =
            if self.reading == Reading::Unsigned { lacking_at_least(&row[..length]) } else { lacking(&row[..length]) };
        (lacking * self.cost).div_ceil(self.made)
    }
}

/// How many more cycles the goal has, where each end has one edge of each colour.
fn lacking(row: &[u8]) -> u64 {
    let (mut black, mut lacking) = ([0; 256], 0);
    row.as_chunks().0.iter().for_each(|&[a, b]| (black[usize::from(a)], black[usize::from(b)]) = (b, a));
    // Each step mends one grey edge, by exchanging the ends of the two black ones at it.
    for first in (0..row.len()).step_by(2) {
        let (a, b) = (black[first], black[first + 1]);
        lacking += u64::from(usize::from(a) != first + 1);
        (black[usize::from(a)], black[usize::from(b)]) = (b, a);
    }
    lacking
}

/// The same where each piece has two. A cycle of breakpoints has three or more, but for those that can have two.
fn lacking_at_least(row: &[u8]) -> u64 {
    // Places are 2 apart at least from those of the pieces that do not exist, before the first and after the last.
    let (mut places, mut breakpoints, mut paired) = ([[-4, -8]; 130], 0, 0);
    let places = places.as_flattened_mut();
    row.iter().zip(0i16..).for_each(|(&home, place)| places[usize::from(home) + 1] = place);
    for (edge, place) in row.windows(2).zip(0i16..) {
        let [a, b] = [edge[0], edge[1]].map(|home| usize::from(home) + 1);
        let mut is_paired = false;
        for (c, d) in [(a - 1, b - 1), (a - 1, b + 1), (a + 1, b - 1), (a + 1, b + 1)] {
            let is_open = (places[c].abs_diff(place) != 1) & (places[d].abs_diff(place + 1) != 1);
            is_paired |= is_open & (places[c].abs_diff(places[d]) == 1) & (c.abs_diff(d) != 1);
        }
        let is_breakpoint = a.abs_diff(b) != 1;
        (breakpoints, paired) = (breakpoints + u64::from(is_breakpoint), paired + u64::from(is_breakpoint & is_paired));
    }
    breakpoints - paired / 2 - (breakpoints - paired / 2 * 2) / 3
}
