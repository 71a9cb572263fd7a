//! Chooses the colouring of a table, and parts it into one for the rows and one for the columns.
//!
//! A candidate takes a subgroup of the symmetries, and begins with the orbits of some moves. Its colours are then merged
//! at random, as far as the subgroup forces, until its table would fit. The best has the most cosets, and many views and
//! moves that keep it.

use fastrand::Rng;
use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::colouring::Colouring;
use super::symmetries::{Subgroup, Symmetries};
use super::twisty::Twisty;
use crate::groups::log2;
use crate::heuristics::refinable::Work;

/// What a candidate takes for each point.
const CANDIDATE_WORK: Work = 600;
const CANDIDATES: std::ops::RangeInclusive<Work> = 24..=20_000;

/// A candidate gives up after so many merges, and takes none that leaves it this many bits below its aim.
const MERGES: usize = 48;
const UNDERSHOOT: f64 = 2.0;

/// The bits that rows and columns may waste where they share an orbit.
const SLACKS: [f64; 4] = [0.0, 1.5, 3.0, 5.0];

/// The logarithm of the most rows, and of the most columns.
const MOST_BITS: f64 = 21.5;

/// What a row takes while a table is made, and what a column takes for each move and symmetry.
const ROW_WORK: f64 = 150.0;
const COLUMN_WORK: f64 = 35.0;

/// What a byte of their hashes is taken to cost a search, for each entry of the table.
const CACHE_WORK: f64 = 4e-7;

/// No table is read in more views, each for a state and its inverse.
pub(super) const MOST_VIEWS: usize = 8;

/// About the bits that a single look-up is worse than ever so many, and what it is worth that all moves keep some view.
const VIEW_BITS: f64 = 4.5;
const KEEPING_BITS: f64 = 1.5;

/// What a table may take.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) entries: u64,
    /// With all that is needed while it is made.
    pub(super) bytes: u64,
    /// For its rows and its columns, and for choosing them.
    pub(super) work: Work,
}

pub(super) struct Scheme {
    pub(super) row: Colouring,
    pub(super) column: Colouring,
    /// About how many bits it is worth to a search.
    pub(super) value: f64,
}

/// The logarithm of the cosets of a colouring, and what its views and the moves that keep it are worth besides.
pub(super) fn value(twisty: &Twisty, symmetries: &Symmetries, colouring: &Colouring) -> f64 {
    let views = (symmetries.renamings.len() / symmetries.keeping(&[colouring]).len()).min(MOST_VIEWS) as f64;
    let keeping = twisty.moves.iter().filter(|order| colouring.is_kept_by(order)).count() as f64;
    colouring.bits(twisty) - VIEW_BITS / (views * (1.0 + f64::from(twisty.is_invertible)))
        + KEEPING_BITS * (views * keeping / twisty.moves.len() as f64).min(1.0)
}

struct Chooser<'a> {
    twisty: &'a Twisty,
    symmetries: &'a Symmetries,
    size: Size,
    random: Rng,
}

/// The best that has been found, if any fits. It does not depend on the starts.
pub(super) fn choose(
    twisty: &Twisty,
    symmetries: &Symmetries,
    size: Size,
    pool: &ThreadPool,
) -> Result<Option<Scheme>, Reason> {
    let mut chooser = Chooser { twisty, symmetries, size, random: Rng::with_seed(0) };
    let count = (size.work / 2 / CANDIDATE_WORK / twisty.points as Work).clamp(*CANDIDATES.start(), *CANDIDATES.end());
    let mut best = None::<Scheme>;
    for slack in SLACKS {
        let (mut candidates, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for _ in 0..if slack == 0.0 { count } else { count / 2 } {
            pool.check()?;
            let subgroup = chooser.subgroup();
            let bits = log2(size.entries as f64 * f64::from(subgroup.members.count_ones())) - slack;
            let candidate = chooser.candidate(subgroup, bits).filter(|colouring| seen.insert(colouring.clone()));
            candidates.extend(candidate.map(|colouring| (value(twisty, symmetries, &colouring), colouring, subgroup)));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut tried = candidates.into_iter().take(2 + count.isqrt() as usize / 2).enumerate();
        while let Some((rank, (value, colouring, subgroup))) =
            tried.next().filter(|it| best.as_ref().is_none_or(|best| best.value < it.1.0))
        {
            pool.check()?;
            if let Some([row, column]) = chooser.parted(&colouring, subgroup, 2 + count.ilog2() as usize) {
                best = Some(Scheme { row, column, value });
                if rank == 0 {
                    return Ok(best);
                }
            }
        }
    }
    Ok(best)
}

impl<'a> Chooser<'a> {
    fn pick<'t, T>(&mut self, items: &'t [T]) -> &'t T {
        &items[self.random.u32(..items.len() as u32) as usize]
    }

    /// A subgroup, the more likely the larger it is.
    fn subgroup(&mut self) -> &'a Subgroup {
        let all = &self.symmetries.subgroups;
        let mut left = self.random.u32(..all.iter().map(|it| it.members.count_ones()).sum::<u32>());
        all.iter()
            .find(|it| left.checked_sub(it.members.count_ones()).map(|rest| left = rest).is_none())
            .unwrap_or(&all[0])
    }

    /// What must take a colouring to itself.
    fn kept(&self, subgroup: &Subgroup) -> Vec<&'a [u8]> {
        let twists = self.twisty.orbits.iter().flat_map(|orbit| &orbit.twists);
        let all = subgroup.generators.iter().map(|&index| &self.symmetries.renamings[index]).chain(twists);
        all.map(Vec::as_slice).filter(|order| !order.is_sorted()).collect()
    }

    /// Two points of an orbit, which are often of one place.
    fn pair(&mut self) -> [u8; 2] {
        let orbit = self.pick(&self.twisty.orbits);
        let point = *self.pick(&orbit.points);
        let is_twist = orbit.twists.len() > 1 && self.random.u8(..4) == 0;
        [point, if is_twist { self.pick(&orbit.twists)[usize::from(point)] } else { *self.pick(&orbit.points) }]
    }

    /// Merges colours until there are at most about so many bits.
    fn coarsened(&mut self, mut colouring: Colouring, kept: &[&[u8]], most: f64, moves: usize) -> Option<Colouring> {
        let mut bits = colouring.bits(self.twisty);
        for round in 0..MERGES {
            if bits <= most {
                break;
            }
            let merged = if round < moves {
                colouring.merged((0..=u8::MAX).zip(self.pick(&self.twisty.moves)).map(|(to, &from)| [to, from]), kept)
            } else {
                colouring.merged([self.pair()], kept)
            };
            let fewer = if merged == colouring { bits } else { merged.bits(self.twisty) };
            if fewer >= most - UNDERSHOOT * (1 + 4 * round / MERGES) as f64 {
                (colouring, bits) = (merged, fewer);
            }
        }
        (bits <= most).then_some(colouring)
    }

    fn candidate(&mut self, subgroup: &Subgroup, bits: f64) -> Option<Colouring> {
        let moves = self.random.u32(..8) as usize;
        self.coarsened(Colouring(self.twisty.goal.clone()), &self.kept(subgroup), bits, moves)
    }

    /// The coarsest colouring that a greedy search finds which, with `row`, tells all that `whole` does.
    fn complement(&mut self, whole: &Colouring, row: &Colouring, kept: &[&[u8]]) -> Colouring {
        let mut column = whole.clone();
        let try_with = |column: &mut Colouring, pairs: Vec<[u8; 2]>| {
            let may_merge = |&[a, b]: &[u8; 2]| whole.of(a) == whole.of(b) || row.of(a) != row.of(b);
            if pairs.iter().all(may_merge) && pairs.iter().any(|&[a, b]| column.of(a) != column.of(b)) {
                *column =
                    Some(column.merged(pairs, kept)).filter(|it| it.meet(row) == *whole).unwrap_or(column.clone());
            }
        };
        for orbit in &self.twisty.orbits {
            try_with(&mut column, orbit.points.iter().map(|&point| [point, orbit.points[0]]).collect());
        }
        for orbit in &self.twisty.orbits {
            // The largest colours first, as one that takes up all others leaves the fewest cosets.
            let mut colours = Vec::from_iter(orbit.points.iter().copied().filter(|&point| column.of(point) == point));
            colours.sort_by_key(|&colour| std::cmp::Reverse(column.0.iter().filter(|&&other| other == colour).count()));
            for (index, &a) in colours.iter().enumerate() {
                colours[index + 1..].iter().for_each(|&b| try_with(&mut column, vec![[a, b]]));
            }
        }
        column
    }

    /// The cheapest rows and columns of so many tries that fit.
    fn parted(&mut self, whole: &Colouring, subgroup: &Subgroup, tries: usize) -> Option<[Colouring; 2]> {
        let (kept, bits, mut best) = (self.kept(subgroup), whole.bits(self.twisty), None::<(f64, _)>);
        for round in 0..2 * tries {
            let row = if round < tries {
                let ignored = self.twisty.orbits.iter().filter(|_| self.random.bool());
                Some(whole.merged(ignored.flat_map(|it| it.points.iter().map(|&point| [point, it.points[0]])), &kept))
            } else if best.is_none() {
                let most = (bits / 2.0 + 4.0 * self.random.f64()).min(MOST_BITS);
                self.coarsened(whole.clone(), &kept, most, 0)
            } else {
                break;
            };
            let Some(row) = row.filter(|row| row.bits(self.twisty) <= MOST_BITS) else { continue };
            let column = self.complement(whole, &row, &kept);
            let row = self.complement(whole, &column, &kept);
            for parts in [[row.clone(), column.clone()], [column, row]] {
                if let Some(work) = self.work(&parts).filter(|&work| best.as_ref().is_none_or(|best| work < best.0)) {
                    best = Some((work, parts));
                }
            }
        }
        best.map(|best| best.1)
    }

    /// What some rows and columns take to make and in the caches of a search, if they fit.
    fn work(&self, [row, column]: &[Colouring; 2]) -> Option<f64> {
        let (bits, width) = ([row, column].map(|it| it.bits(self.twisty)), self.twisty.width as f64);
        let ([rows, columns], symmetries) = (bits.map(exp2), self.symmetries.keeping(&[row, column]).len() as f64);
        let maps = self.twisty.moves.len() as f64 + symmetries;
        let entries = (rows / symmetries * 1.04 + 1.0) * (columns * 1.06 + 64.0);
        let bytes = entries / 4.0 + (rows + columns) * (width + 40.0) + 4.0 * maps * (columns + rows / symmetries);
        let work = rows * ROW_WORK + columns * maps * COLUMN_WORK;
        let fits = entries <= self.size.entries as f64 + 1024.0 && bytes <= self.size.bytes as f64;
        (fits && bits.iter().all(|&bits| bits <= MOST_BITS) && work <= self.size.work as f64)
            .then_some(work + (5.0 * rows + columns / 2.0) * entries * CACHE_WORK)
    }
}

/// Undoes `log2`, about.
pub(super) fn exp2(bits: f64) -> f64 {
    let (whole, part) = (bits.min(1000.0) as u64, bits.fract());
    f64::from_bits((1023 + whole) << 52) * (1.0 + part * (0.6565 + 0.3435 * part))
}
