//! The heuristic from neighbours, which needs no PDB. For pancakes it is the gap heuristic (Helmert 2010).
//!
//! An *adjacency* is a pair of spots, and is a *gap* if its stickers are on no adjacency of any goal. A move that parts
//! at most `k` adjacencies mends at most `k`.

use crate::groups::permutation::inverse;
use crate::heuristics::pieces::puzzle::Pieces;
use crate::task::Set;

type Adjacency = [u8; 2];

pub(super) struct Gap {
    adjacencies: Vec<Adjacency>,
    /// For each sticker, those that may follow it.
    good: Vec<Set>,
    /// For each move, the adjacencies that it parts and the pairs of spots that it joins.
    changes: Vec<[Vec<Adjacency>; 2]>,
    /// No move mends gaps more cheaply than so many for so much.
    mended: u64,
    cost: u64,
    pub(super) family: usize,
}

/// For each number, those that follow it in some pair.
fn relation(pairs: impl Iterator<Item = (Set, Set)>, is_directed: bool) -> Vec<Set> {
    let mut relation = vec![Set::default(); Set::MOST];
    for (a, b) in pairs.flat_map(|(a, b)| [(a, b), (b, a)].into_iter().take(if is_directed { 1 } else { 2 })) {
        a.iter().for_each(|a| relation[usize::from(a)] = relation[usize::from(a)] | b);
    }
    relation
}

impl Gap {
    /// Each family as a ring, and as a row with either end fixed; with and without direction, or by the sides of a
    /// rider.
    pub(super) fn candidates(pieces: &Pieces) -> Vec<Self> {
        let (goals, mut all) =
            (Vec::from_iter(pieces.loose_goals.iter().map(|goal| pieces.possible(goal))), Vec::new());
        for (index, family) in pieces.families.iter().enumerate().filter(|(_, family)| family.variables.len() > 2) {
            let ways: &[_] = match (family.twists, family.sides) {
                (1, _) => &[([0, 0], false), ([0, 0], true)],
                (2, 2) => &[([0, 1], false)],
                _ => &[],
            };
            for &([front, back], is_directed) in ways {
                let (last, spot) = (family.variables.len() - 1, |place, side| family.spot(place, side) as u8);
                let row = Vec::from_iter((0..last).map(|place| [spot(place, back), spot(place + 1, front)]));
                // A fixed end is an adjacency of a spot with itself.
                let (head, tail) = (spot(0, front), spot(last, back));
                for ends in [&[][..], &[[tail, head]], &[[head; 2]], &[[tail; 2]], &[[head; 2], [tail; 2]]] {
                    all.extend(Self::new(
                        pieces,
                        &goals,
                        [&row, ends].concat(),
                        is_directed,
                        family.host.unwrap_or(index),
                    ));
                }
            }
        }
        all
    }

    fn new(
        pieces: &Pieces,
        goals: &[Vec<Set>],
        adjacencies: Vec<Adjacency>,
        is_directed: bool,
        family: usize,
    ) -> Option<Self> {
        let adjacent = relation(adjacencies.iter().map(|&[a, b]| (Set::of(a), Set::of(b))), is_directed);
        let at_goals = goals
            .iter()
            .flat_map(|goal| adjacencies.iter().map(|adjacency| adjacency.map(|spot| goal[usize::from(spot)]).into()));
        let is_new = |&[a, b]: &Adjacency| !adjacent[usize::from(a)].has(b);
        let change = |order: &[u8]| {
            let (after, moved) =
                (inverse(order), |adjacency: &Adjacency, order: &[u8]| adjacency.map(|spot| order[usize::from(spot)]));
            let parted = adjacencies.iter().filter(|adjacency| is_new(&moved(adjacency, &after))).copied().collect();
            [parted, adjacencies.iter().map(|adjacency| moved(adjacency, order)).filter(is_new).collect()]
        };
        let changes = Vec::<[Vec<Adjacency>; 2]>::from_iter(pieces.moves.iter().map(|shuffle| change(&shuffle.order)));
        let rates = changes.iter().zip(&pieces.moves).map(|(change, shuffle)| (change[0].len() as u64, shuffle.cost));
        let (mended, cost) = rates.filter(|rate| rate.0 > 0).min_by(|a, b| (a.1 * b.0).cmp(&(b.1 * a.0)))?;
        Some(Self { good: relation(at_goals, is_directed), adjacencies, changes, mended, cost, family })
    }

    #[inline]
    fn gaps_among(&self, adjacencies: &[Adjacency], state: &[u8]) -> u32 {
        adjacencies
            .iter()
            .map(|&[a, b]| u32::from(!self.good[usize::from(state[usize::from(a)])].has(state[usize::from(b)])))
            .sum()
    }

    pub(super) fn gaps(&self, state: &[u8]) -> u32 {
        self.gaps_among(&self.adjacencies, state)
    }

    /// The same after a move, from a state that has so many.
    #[inline]
    pub(super) fn gaps_after(&self, state: &[u8], gaps: u32, shuffle: usize) -> u32 {
        let [parted, adjacent] = &self.changes[shuffle];
        gaps + self.gaps_among(adjacent, state) - self.gaps_among(parted, state)
    }

    /// The least cost of mending so many.
    #[inline]
    pub(super) fn cost(&self, gaps: u32) -> u64 {
        let cost = u64::from(gaps) * self.cost;
        if self.mended == 1 { cost } else { cost.div_ceil(self.mended) }
    }
}
