//! Permutations of at most 256 points, each as the point that every point gets its contents from.

use fewest_search::parts::Cpu;

pub(crate) fn identity(points: usize) -> Vec<u8> {
    (0..points).map(|point| point as u8).collect()
}

pub(crate) fn inverse(order: &[u8]) -> Vec<u8> {
    let mut inverse = vec![0; order.len()];
    order.iter().enumerate().for_each(|(to, &from)| inverse[usize::from(from)] = to as u8);
    inverse
}

/// About how many nanoseconds a product takes.
pub(crate) fn product_work(points: usize) -> u64 {
    20 + (points * points / 256) as u64
}

/// A state, or another permutation, after `order`. Their length must be a multiple of 16.
pub(crate) fn product(cpu: Cpu, state: &[u8], order: &[u8]) -> Vec<u8> {
    let mut after = vec![0; state.len()];
    cpu.shuffle(state, order, &mut after);
    after
}
