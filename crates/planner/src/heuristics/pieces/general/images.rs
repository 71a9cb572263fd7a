//! Finds symmetries that the operators confirm: ways to rename the spots that take moves to moves of the same cost.
//!
//! With its pieces renamed as their homes are, the image of a state is exactly as far from the goal. So one PDB
//! serves for several look-ups. This needs a goal that names one state, and tells all spots apart.

use std::collections::BTreeSet;

use crate::groups::automorphisms::{Automorphism, Bounds, Generator, automorphisms};
use crate::groups::permutation::{identity, inverse};
use crate::heuristics::pieces::labelling::Labelling;
use crate::heuristics::pieces::puzzle::{Demands, EMPTY, Pieces};
use crate::task::Set;

const MOST: Bounds = Bounds { found: 48, steps: 1 << 20 };

pub(super) struct Image {
    /// The spot that each spot gets its sticker from, and what each sticker is renamed to.
    spots: Vec<u8>,
    stickers: Vec<u8>,
    /// For each move of the state, the slot of the move that the image makes.
    pub(super) slots: Vec<usize>,
}

impl Image {
    /// The sticker that the image of a state has on a spot.
    #[inline]
    pub(super) fn sticker(&self, state: &[u8], spot: usize) -> u8 {
        self.renamed(state[usize::from(self.spots[spot])])
    }

    #[inline]
    pub(super) fn renamed(&self, sticker: u8) -> u8 {
        self.stickers[usize::from(sticker)]
    }
}

/// The identity first, and then any others if they are wanted.
pub(super) fn images(pieces: &Pieces, core: &Labelling, are_wanted: bool) -> Vec<Image> {
    let same = Image { spots: identity(pieces.width), stickers: identity(256), slots: pieces.slots.clone() };
    let goal = match &pieces.loose_goals[..] {
        [goal]
            if are_wanted
                && pieces.prices.is_empty()
                && let (named, goal) = pieces.named_by(goal)
                && !named.contains(&false) =>
        {
            goal
        }
        _ => return vec![same],
    };
    let stickers = |spots: &[u8]| {
        let mut stickers = identity(256);
        goal.iter().zip(spots).for_each(|(&sticker, &to)| stickers[usize::from(sticker)] = goal[usize::from(to)]);
        stickers
    };
    let (all, unchanged) = (Set::from_iter(goal.iter().copied()), identity(256));
    let renamed = |demands: &Demands, spots: &[u8], stickers: &[u8]| {
        let rename = |&(spot, set): &(u8, Set)| {
            (spots[usize::from(spot)], (set & all).iter().map(|old| stickers[usize::from(old)]).collect())
        };
        BTreeSet::<(u8, Set)>::from_iter(demands.0.iter().map(rename))
    };
    let keeps_preconditions = |Automorphism { points, generators }: &Automorphism| {
        let stickers = stickers(points);
        pieces.moves.iter().zip(generators).all(|(ours, &theirs)| {
            renamed(&ours.demands, points, &stickers) == renamed(&pieces.moves[theirs].demands, &unchanged, &unchanged)
        })
    };
    let generators = Vec::from_iter(pieces.moves.iter().map(|shuffle| {
        Generator::new(&shuffle.order, shuffle.cost, shuffle.demands.0.iter().map(|demand| demand.0).collect())
    }));
    // The homes of the core stay where they are, and so does the padding.
    let is_fixed = goal.iter().map(|&sticker| sticker == EMPTY || core.label(sticker) != EMPTY);
    let image = |Automorphism { points, generators }| Image {
        spots: inverse(&points),
        stickers: stickers(&points),
        slots: generators.iter().map(|&index| pieces.slots[index]).collect(),
    };
    automorphisms(&generators, is_fixed, MOST, &keeps_preconditions).into_iter().map(image).collect()
}
