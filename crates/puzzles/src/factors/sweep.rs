//! The distance from a start to every number of a window, in one pass and without factorising anything.
//!
//! The moves that add a prime p join its consecutive multiples. Put a fence at every multiple of b, the power of two
//! with b <= p < 2b: each such move crosses a fence. So at each fence, in order, it is enough to relax the one move of
//! each such prime that crosses it. Its source lies before the fence, and every move into that source crossed an
//! earlier fence, so the source's distance is final.
//!
//! The start must be composite. Every number reached is then composite too, so no prime ever adds itself.

use std::hint::select_unpredictable;

use bytemuck::Pod;
use fewest_search::{Limits, Reason};
use prefetch_index::prefetch_index;

use super::bytes::Bytes;
use super::pattern::{BLOCK, Pattern};
use super::primes::{Cursor, OddPrimes};

/// Primes below this keep their next multiple in a list; larger ones find it by a division, and take no memory.
const LISTED: usize = 1 << 15;

/// Listed primes whose multiples are advanced together, in one vector.
const GROUP: usize = 8;

/// The cells that a `u16` can reach, so that indexing them needs no check.
pub(super) type Near<C> = [C; 1 << 16];

/// Numbers between two reports of progress.
const WATCHED: usize = 1 << 23;

type Watch<'a> = &'a dyn Fn(u64, u64);

/// A distance. `FAR` means "not reached, or too far to tell", and leaves room to add 1 without a test.
pub(super) trait Cell: Pod + Ord + Into<u64> {
    const FAR: Self;
    fn next(self) -> Self;
}

macro_rules! cells {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            const FAR: Self = Self::MAX - 1;
            fn next(self) -> Self {
                self + 1
            }
        }
    )*};
}
cells!(u8, u64);

pub(super) struct Distances {
    from: u64,
    to: u64,
    cells: Bytes,
    /// Distances grow like the logarithm of the window, but no proof keeps them under 254.
    is_wide: bool,
}

impl Distances {
    /// The memory of a sweep over `window` numbers past the start.
    pub(super) fn bytes(window: u64) -> u64 {
        window.saturating_add(OddPrimes::bytes(window))
    }

    pub(super) fn sweep(from: u64, to: u64, limits: &Limits, watch: Watch) -> Result<Self, Reason> {
        Self::sweep_trusting(from, to, u8::FAR - 1, limits, watch)
    }

    /// Sweeps again with wide cells if some distance reaches `suspect`.
    fn sweep_trusting(from: u64, to: u64, suspect: u8, limits: &Limits, watch: Watch) -> Result<Self, Reason> {
        let narrow = sweep::<u8>(from, to - from, limits, watch)?;
        let mut is_suspect = false;
        for stretch in narrow.view::<u8>().chunks(1 << 24) {
            limits.check()?;
            is_suspect |= stretch.contains(&suspect);
        }
        let cells = if is_suspect {
            drop(narrow);
            sweep::<u64>(from, to - from, limits, watch)?
        } else {
            narrow
        };
        Ok(Self { from, to, cells, is_wide: is_suspect })
    }

    pub(super) fn end(&self) -> u64 {
        self.to
    }

    pub(super) fn size(&self) -> u64 {
        self.cells.view::<u8>().len() as u64
    }

    /// The fewest moves to `number`, which must not lie past the window.
    pub(super) fn to(&self, number: u64) -> Option<u64> {
        fn read<C: Cell>(cell: C) -> Option<u64> {
            (cell != C::FAR).then(|| cell.into())
        }
        let offset = number.checked_sub(self.from)? as usize;
        if self.is_wide { read(self.cells.view::<u64>()[offset]) } else { read(self.cells.view::<u8>()[offset]) }
    }
}

/// Primes that share their fences, each with its first multiple since the fence before.
struct Group {
    primes: [u16; GROUP],
    sources: [u16; GROUP],
    count: usize,
}

impl Group {
    fn new(primes: &[u64], from: u64) -> Self {
        let padded: [u64; GROUP] = std::array::from_fn(|place| primes[place.min(primes.len() - 1)]);
        let sources = padded.map(|prime| ((prime - from % prime) % prime) as u16);
        Self { primes: padded.map(|prime| prime as u16), sources, count: primes.len() }
    }

    /// `near` begins at the fence before. A source past the fence is not final, but is relaxed again later; that is
    /// cheaper than a branch.
    #[inline]
    fn relax<C: Cell>(&mut self, near: &mut Near<C>, spacing: u16) {
        let Self { primes, sources, count } = *self;
        for (&source, &prime) in self.sources.iter().zip(&self.primes).take(count) {
            let target = usize::from(source.wrapping_add(prime));
            near[target] = near[target].min(near[usize::from(source)].next());
        }
        let advanced = |place: usize| sources[place] + if sources[place] < spacing { primes[place] } else { 0 };
        self.sources = std::array::from_fn(|place| advanced(place) - spacing);
    }
}

fn near<C>(cells: &mut [C], begin: usize) -> &mut Near<C> {
    cells[begin..].first_chunk_mut().expect("the cells are padded")
}

fn sweep<C: Cell>(from: u64, window: u64, limits: &Limits, watch: Watch) -> Result<Bytes, Reason> {
    let needed = Distances::bytes(window).saturating_add(window.saturating_mul(size_of::<C>() as u64 - 1));
    if needed > limits.memory() || needed > isize::MAX as u64 / 2 {
        return Err(Reason::Memory);
    }
    let length = window as usize + 1;
    // Moves of small primes may end past the window, which saves a test on each.
    let mut bytes = Bytes::zeroed(length * size_of::<C>() + size_of::<Near<C>>())?;
    let cells = bytes.view_mut::<C>();
    for stretch in cells[1..length].chunks_mut(1 << 24) {
        limits.check()?;
        stretch.fill(C::FAR);
    }

    // A prime that matters fits in the window, and twice in its last number.
    let useful = window.min((from + window) / 2) + 1;
    let mut primes = OddPrimes::with_room(useful)?;
    primes.sieve_below(useful.min(LISTED as u64), limits)?;
    let mut unlisted = Cursor::FIRST;
    let mut groups_at = |spacing| {
        primes.take(&mut unlisted, spacing..2 * spacing).chunks(GROUP).map(|group| Group::new(group, from)).collect()
    };
    let mut levels: Vec<Vec<Group>> = (BLOCK.ilog2()..LISTED.ilog2()).map(|level| groups_at(1 << level)).collect();
    let pattern = Pattern::new(from, length);

    for begin in (0..length).step_by(BLOCK) {
        pattern.relax(begin, near(cells, begin));
        let fence = begin + BLOCK;
        let widest = 1 << fence.trailing_zeros();
        let mut spacing = BLOCK;
        for level in levels.iter_mut().take((widest / BLOCK).ilog2() as usize + 1) {
            let near = near(cells, fence - spacing);
            level.iter_mut().for_each(|group| group.relax(near, spacing as u16));
            spacing *= 2;
        }
        if widest >= LISTED && fence < length {
            primes.sieve_below(useful.min(2 * widest as u64), limits)?;
            relax_large(&mut cells[..length], &primes, unlisted, from, fence, limits)?;
            if fence.is_multiple_of(WATCHED) {
                watch(fence as u64, cells[begin..fence].iter().copied().fold(C::FAR, C::min).into());
            }
        }
    }
    bytes.shrunk(length * size_of::<C>())
}

/// Relaxes the moves across `fence` of the primes from `cursor` on that have it among their fences.
fn relax_large<C: Cell>(
    cells: &mut [C],
    primes: &OddPrimes,
    mut cursor: Cursor,
    from: u64,
    fence: usize,
    limits: &Limits,
) -> Result<(), Reason> {
    const BATCH: usize = 512;
    let last = from + (fence as u64 - 1);
    // A source is composite, so at least twice its prime.
    let high = (2 << fence.trailing_zeros()).min(last / 2 + 1);
    // The moves are listed first, so that their cells arrive in the cache meanwhile.
    let mut moves = [(0, 0); BATCH];
    loop {
        limits.check()?;
        let (mut count, mut seen, mut largest) = (0, 0, 0);
        for prime in primes.after(cursor, BATCH).take_while(|&prime| prime < high) {
            let behind = last % prime;
            let source = (fence - 1).wrapping_sub(behind as usize);
            let target = source.wrapping_add(prime as usize);
            // A move may cross two fences. It is relaxed at the first.
            let is_due = (behind ^ prime > behind) & (target < cells.len());
            prefetch_index(&*cells, select_unpredictable(is_due, source, 0));
            prefetch_index(&*cells, select_unpredictable(is_due, target, 0));
            moves[count % BATCH] = (source, target);
            count += usize::from(is_due);
            (seen, largest) = (seen + 1, prime);
        }
        for &(source, target) in &moves[..count] {
            cells[target] = cells[target].min(cells[source].next());
        }
        if seen < BATCH {
            return Ok(());
        }
        cursor.advance(seen, largest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_cells_take_over_when_a_byte_might_overflow() {
        let narrow = Distances::sweep(4, 200_000, &Limits::default(), &|_, _| ()).unwrap();
        let wide = Distances::sweep_trusting(4, 200_000, 20, &Limits::default(), &|_, _| ()).unwrap();
        assert!(!narrow.is_wide && wide.is_wide);
        assert!((4..=200_000).all(|number| narrow.to(number) == wide.to(number)));
    }
}
