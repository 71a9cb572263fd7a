//! A colouring of the homes, which twists take to itself: two pieces have either the same colours or none in common.

use num_integer::Integer;

use super::twisty::{Orbit, Twisty};
use crate::groups::log2;
use crate::task::Set;

/// For each point, the least one of its colour. No colour is in two orbits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Colouring(pub(super) Vec<u8>);

impl Colouring {
    #[inline]
    pub(super) fn of(&self, point: u8) -> u8 {
        self.0[usize::from(point)]
    }

    /// The finest coarser one in which some pairs of points have one colour, and which `kept` still take to itself.
    pub(super) fn merged(&self, pairs: impl IntoIterator<Item = [u8; 2]>, kept: &[&[u8]]) -> Self {
        let (mut merged, mut left) = (self.clone(), Vec::from_iter(pairs));
        while let Some(pair) = left.pop() {
            let [a, b] = pair.map(|point| merged.of(point));
            if a != b {
                merged.0.iter_mut().for_each(|colour| *colour = if *colour == a.max(b) { a.min(b) } else { *colour });
                left.extend(kept.iter().map(|order| pair.map(|point| order[usize::from(point)])));
            }
        }
        merged
    }

    /// Whether a renaming of the points takes each colour to one colour.
    pub(super) fn is_symmetric(&self, renaming: &[u8]) -> bool {
        renaming.iter().zip(&self.0).all(|(&image, &least)| self.of(image) == self.of(renaming[usize::from(least)]))
    }

    /// Whether a move leaves every colour where it is.
    pub(super) fn is_kept_by(&self, order: &[u8]) -> bool {
        order.iter().zip(&self.0).all(|(&from, &colour)| self.of(from) == colour)
    }

    /// The one that gives each point the colour of its image.
    pub(super) fn through(&self, renaming: &[u8]) -> Self {
        Self::by(renaming.iter().map(|&image| self.of(image)))
    }

    /// The one that tells apart all that either of two does.
    pub(super) fn meet(&self, other: &Self) -> Self {
        Self::by(self.0.iter().zip(&other.0))
    }

    fn by<K: PartialEq>(keys: impl Iterator<Item = K>) -> Self {
        let keys = Vec::from_iter(keys);
        Self(keys.iter().map(|key| keys.iter().position(|other| other == key).unwrap_or(0) as u8).collect())
    }

    pub(super) fn ignores(&self, orbit: &Orbit) -> bool {
        orbit.points.iter().all(|&point| self.of(point) == self.of(orbit.points[0]))
    }

    /// The logarithm of its cosets. That takes the pieces to move freely, so it may be too high.
    pub(super) fn bits(&self, twisty: &Twisty) -> f64 {
        let cosets = |orbit: &Orbit| {
            let (mut alike, mut cosets, mut shared) = ([0u8; 256], 1.0, 0);
            for (count, place) in (1..).zip(orbit.places.clone()) {
                let colours = Set::from_iter(orbit.twists.iter().map(|twist| self.of(twist[place])));
                let alike = &mut alike[usize::from(colours.iter().next().unwrap_or(0))];
                *alike = alike.saturating_add(1);
                cosets *= f64::from(count) / f64::from(*alike) * colours.len() as f64;
                shared = colours.len().gcd(&shared);
            }
            if orbit.is_balanced { cosets / shared as f64 } else { cosets }
        };
        log2(twisty.orbits.iter().map(cosets).product::<f64>().min(f64::MAX))
    }
}
