//! The sums of some rows of numbers modulo one number, in Howell's form.
//!
//! Each column has at most one row that begins there, with a divisor of the modulus. A sum whose first columns are 0 is
//! a sum of the rows that begin later, so there is nothing to search for, though the modulus need not be prime.

use fewest_search::Reason;
use fewest_search::memory::{Budget, Zeroed};
use fewest_search::parts::Cpu;
use num_integer::Integer;

/// Arithmetic on rows of bytes, in loops that are vectorised.
#[derive(Clone, Copy)]
pub(super) struct Modulo {
    pub(super) modulus: usize,
    pub(super) cpu: Cpu,
}

impl Modulo {
    /// Adds a row.
    #[inline(always)]
    pub(super) fn add(self, row: &mut [u8], other: &[u8]) {
        let modulus = self.modulus as u8;
        for (own, &other) in row.iter_mut().zip(other) {
            let gap = modulus.wrapping_sub(other);
            *own = if *own >= gap { *own - gap } else { own.wrapping_add(other) };
        }
    }

    /// Adds a multiple of a row.
    pub(super) fn add_times(self, row: &mut [u8], times: usize, other: &[u8]) {
        let (modulus, times) = (self.modulus as u32, (times % self.modulus) as u32);
        // No product passes 2^16, so this quotient is exact.
        let reciprocal = (1u32 << 24).div_ceil(modulus);
        self.cpu.run(
            #[inline(always)]
            || {
                for (own, &other) in row.iter_mut().zip(other) {
                    let sum = u32::from(*own) + times * u32::from(other);
                    *own = (sum - modulus * (sum.wrapping_mul(reciprocal) >> 24)) as u8;
                }
            },
        );
    }
}

pub(super) struct Lattice {
    pub(super) modulo: Modulo,
    width: usize,
    /// For each column, the row that begins there, or zeros.
    rows: Zeroed<u8>,
}

impl Lattice {
    pub(super) fn new(modulo: Modulo, width: usize, budget: &Budget) -> Result<Self, Reason> {
        Ok(Self { modulo, width, rows: Zeroed::new(width.saturating_mul(width), budget)? })
    }

    pub(super) fn row(&self, column: usize) -> &[u8] {
        &self.rows[column * self.width..][..self.width]
    }

    /// What the row of a column begins with; the modulus if there is none.
    pub(super) fn pivot(&self, column: usize) -> usize {
        Some(usize::from(self.row(column)[column])).filter(|&pivot| pivot > 0).unwrap_or(self.modulo.modulus)
    }

    pub(super) fn insert(&mut self, mut row: Vec<u8>) {
        let (modulo, modulus) = (self.modulo, self.modulo.modulus);
        for column in 0..self.width {
            if self.clear(&mut row, column) {
                continue;
            }
            // One step of Euclid's that can be undone leaves the greatest common divisor here, and 0 in the new row.
            let (own, pivot) = (usize::from(row[column]), self.pivot(column));
            let euclid = (own as i64).extended_gcd(&(pivot as i64));
            let [x, y] = [euclid.x, euclid.y].map(|factor| factor.rem_euclid(modulus as i64) as usize);
            let (known, divisor) = (&mut self.rows[column * self.width..][..self.width], euclid.gcd as usize);
            let [upper, lower] = [[x, y], [pivot / divisor, modulus - own / divisor]].map(|[ours, theirs]| {
                let mut sum = vec![0; row.len()];
                modulo.add_times(&mut sum, ours, &row);
                modulo.add_times(&mut sum, theirs, known);
                sum
            });
            known.copy_from_slice(&upper);
            row = lower;
        }
    }

    /// Takes a multiple of a column's row from another, so that it has 0 there, if that can be done.
    pub(super) fn clear(&self, row: &mut [u8], column: usize) -> bool {
        let own = usize::from(row[column]);
        if own > 0 && own % self.pivot(column) == 0 {
            self.modulo.add_times(
                &mut row[column..],
                self.modulo.modulus - own / self.pivot(column),
                &self.row(column)[column..],
            );
        }
        row[column] == 0
    }
}
