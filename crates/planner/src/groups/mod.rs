//! Permutations and the groups that they generate; and symmetries of a task.

pub(crate) mod permutation;

pub(crate) mod automorphisms;
pub(crate) mod schreier_sims;
mod symmetry;

/// The same on every machine, which the library's is not.
pub(crate) fn log2(number: f64) -> f64 {
    let (exponent, mantissa) =
        ((number.to_bits() >> 52) as f64 - 1023.0, f64::from_bits(number.to_bits() << 12 >> 12 | 1023 << 52));
    exponent + (mantissa - 1.0) * (1.0 + 0.345 * (2.0 - mantissa))
}

pub use symmetry::Symmetry;
