//! The moves of the smallest primes, which repeat with the product of those primes.

use super::sweep::{Cell, Near};

/// Primes below this are in the pattern, which is applied to this many numbers at a time.
pub(super) const BLOCK: usize = 16;

const PRIMES: [u8; 6] = [2, 3, 5, 7, 11, 13];

/// Blocks until the pattern repeats.
const PERIOD: usize = 3 * 5 * 7 * 11 * 13;

/// A block holds at most 8 + 6 + 4 + 3 + 2 + 2 multiples.
const MOST_MOVES: usize = 25;

/// The moves out of a block, in order of source, as offsets of source and target. Unused places lead from a number
/// to itself, which changes nothing, and a fixed count leaves no branch to mispredict.
type Moves = [[u8; 2]; MOST_MOVES + 1];

pub(super) struct Pattern(Vec<Moves>);

impl Pattern {
    pub(super) fn new(from: u64, length: usize) -> Self {
        let mut residues = PRIMES.map(|prime| (from % u64::from(prime)) as u8);
        let block = |_| {
            let (mut moves, mut count) = (Moves::default(), 0);
            for offset in 0..BLOCK as u8 {
                for (residue, prime) in residues.iter_mut().zip(PRIMES) {
                    moves[count] = [offset, offset + prime];
                    count += usize::from(*residue == 0);
                    *residue = if *residue + 1 == prime { 0 } else { *residue + 1 };
                }
            }
            moves[count] = [0, 0];
            moves
        };
        Self((0..length.div_ceil(BLOCK).min(PERIOD)).map(block).collect())
    }

    /// Makes the block at offset `begin`, which heads `near`, final, and relaxes its moves into the next.
    #[inline(never)]
    pub(super) fn relax<C: Cell>(&self, begin: usize, near: &mut Near<C>) {
        for &[source, target] in &self.0[begin / BLOCK % PERIOD][..MOST_MOVES] {
            near[usize::from(target)] = near[usize::from(target)].min(near[usize::from(source)].next());
        }
    }
}
