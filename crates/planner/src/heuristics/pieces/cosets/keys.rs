//! The key of a coset: a hash of the colours that a state has on the places that its colouring looks at.
//!
//! The colours of an image of a product of two states are three picks of bytes, so neither is ever made.

use fewest_search::parts::Cpu;

use super::colouring::Colouring;
use super::twisty::Twisty;
use crate::groups::permutation::inverse;

/// Bytes that are found by 16 bits, with room to pick from any of them, so that no index needs a check.
pub(super) struct Arena(Box<[u8; (1 << 16) + 256]>);

impl Arena {
    pub(super) fn new() -> Self {
        Self(vec![0; (1 << 16) + 256].try_into().expect("it has that length"))
    }

    #[inline(always)]
    pub(super) fn at(&self, offset: u16) -> &[u8; 256] {
        self.0[usize::from(offset)..].first_chunk().expect("there is room")
    }

    #[inline(always)]
    pub(super) fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// Mixes sixteen colours into a key. This is part of the format of kept tables.
#[inline(always)]
pub(super) fn mix(key: u64, colours: [u8; 16]) -> u64 {
    let colours = u128::from_le_bytes(colours);
    let (low, high) = (colours as u64 ^ key ^ 0x243f_6a88_85a3_08d3, (colours >> 64) as u64 ^ 0x9e37_79b9_7f4a_7c15);
    let product = u128::from(low) * u128::from(high);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// How the colours of an image of a state are read.
pub(super) struct Lens {
    /// The points whose labels count, the first again and again up to a multiple of 16.
    pub(super) points: Vec<u8>,
    /// For each label.
    pub(super) colours: Vec<u8>,
}

impl Lens {
    /// That of the image under a symmetry.
    pub(super) fn new(twisty: &Twisty, colouring: &Colouring, renaming: &[u8]) -> Self {
        let (origins, orbits) = (inverse(renaming), twisty.orbits.iter().filter(|orbit| !colouring.ignores(orbit)));
        let mut points = Vec::from_iter(orbits.flat_map(|orbit| orbit.places.clone()).map(|place| origins[place]));
        points.resize(points.len().max(1).next_multiple_of(16), points.first().copied().unwrap_or(origins[0]));
        Self { points, colours: renaming.iter().map(|&image| colouring.of(image)).collect() }
    }

    #[inline]
    pub(super) fn read(&self, state: &[u8], colours: &mut [u8]) {
        let label = |point: u8| usize::from(state[usize::from(point)]);
        colours.iter_mut().zip(&self.points).for_each(|(colour, &point)| *colour = self.colours[label(point)]);
    }
}

/// Lenses of one colouring, each its colours and then its points, among those of others.
#[derive(Clone, Copy)]
pub(super) struct Lenses<'a> {
    pub(super) arena: &'a Arena,
    pub(super) width: u16,
    pub(super) points: u16,
}

impl Lenses<'_> {
    /// The key of the product of two states, through the lens at an offset.
    #[inline(always)]
    pub(super) fn key<const BLOCKS: usize>(self, cpu: Cpu, lens: u16, [from, order]: [&[u8; 256]; 2]) -> u64 {
        let (mut key, mut done) = (0, 0);
        loop {
            let points = self.arena.at(lens + self.width + done).as_chunks().0[0];
            let labels = cpu.pick::<BLOCKS>(from, cpu.pick::<BLOCKS>(order, points));
            (key, done) = (mix(key, cpu.pick::<BLOCKS>(self.arena.at(lens), labels)), done + 16);
            if done == self.points {
                return key;
            }
        }
    }
}
