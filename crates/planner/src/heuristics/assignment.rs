//! The cheapest way to give each token a home of its own, by the Hungarian method (Kuhn 1955) with shortest augmenting
//! paths. It takes time of the order of the tokens squared times the homes, and mostly far less.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// There may be so many homes.
pub(super) const MOST_HOMES: usize = 63;

/// What it costs a token to go to a home that it cannot reach.
const NO_WAY: i32 = 1 << 20;

/// How far each place is from each home.
pub(super) struct Assignment {
    homes: usize,
    costs: Vec<i32>,
}

impl Assignment {
    /// `steps` go from one place to another at a cost. A place may be among the `homes` more than once.
    pub(super) fn new(places: usize, steps: impl Iterator<Item = (usize, usize, u64)>, homes: &[usize]) -> Self {
        let (mut into, mut costs) = (vec![Vec::new(); places], vec![NO_WAY; places * homes.len()]);
        steps.for_each(|(from, to, cost)| into[to].push((from, cost.min(NO_WAY as u64) as i32)));
        for (column, &home) in homes.iter().enumerate() {
            let mut queue = BinaryHeap::from([Reverse((0, home))]);
            while let Some(Reverse((cost, place))) = queue.pop() {
                if cost < costs[place * homes.len() + column] {
                    costs[place * homes.len() + column] = cost;
                    queue.extend(into[place].iter().map(|&(from, paid)| Reverse((cost + paid, from))));
                }
            }
        }
        Self { homes: homes.len(), costs }
    }

    /// How much more the tokens on some places need than if each could have its nearest home. There must be a home for
    /// each.
    pub(super) fn surplus(&self, places: &[usize]) -> u64 {
        let row = |token: usize| &self.costs[places[token] * self.homes..][..self.homes];
        // The column past the last stands for the token that is being placed.
        let (mut owners, mut prices, spare) = ([usize::MAX; MOST_HOMES + 1], [0; MOST_HOMES + 1], self.homes);
        let (mut duals, mut surplus) = ([0; MOST_HOMES], 0);
        for token in 0..places.len() {
            let (mut slack, mut before) = ([i32::MAX; MOST_HOMES], [spare; MOST_HOMES]);
            let (mut column, mut visited) = (spare, 0u64);
            owners[spare] = token;
            while owners[column] != usize::MAX {
                let owner = owners[column];
                visited |= 1 << column;
                let mut next = (i32::MAX, true, spare);
                for (home, cost) in row(owner).iter().enumerate().filter(|(home, _)| visited >> home & 1 == 0) {
                    if cost - duals[owner] - prices[home] < slack[home] {
                        (slack[home], before[home]) = (cost - duals[owner] - prices[home], column);
                    }
                    next = next.min((slack[home], owners[home] != usize::MAX, home));
                }
                for home in 0..=spare {
                    if visited >> home & 1 == 1 {
                        (duals[owners[home]], prices[home]) = (duals[owners[home]] + next.0, prices[home] - next.0);
                    } else {
                        slack[home] -= next.0;
                    }
                }
                (column, surplus) = (next.2, surplus + next.0);
            }
            while column != spare {
                (owners[column], column) = (owners[before[column]], before[column]);
            }
            surplus -= row(token).iter().min().unwrap_or(&0);
        }
        surplus as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_every_order(costs: &[&[i32]], taken: u32) -> i32 {
        let Some((row, rest)) = costs.split_first() else { return 0 };
        let free = (0..row.len()).filter(|home| taken >> home & 1 == 0);
        free.map(|home| row[home] + by_every_order(rest, taken | 1 << home)).min().unwrap()
    }

    #[test]
    fn it_is_the_cheapest_of_all_orders() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let homes = Vec::from_iter((0..random.usize(1..7)).map(|_| random.usize(..9)));
            let steps = Vec::from_iter((0..25).map(|_| (random.usize(..9), random.usize(..9), random.u64(..5))));
            let assignment = Assignment::new(9, steps.into_iter(), &homes);
            let places = Vec::from_iter((0..random.usize(..=homes.len())).map(|_| random.usize(..9)));
            let rows =
                Vec::from_iter(places.iter().map(|place| &assignment.costs[place * homes.len()..][..homes.len()]));
            let nearest: i32 = rows.iter().map(|row| row.iter().min().unwrap()).sum();
            assert_eq!(assignment.surplus(&places), (by_every_order(&rows, 0) - nearest) as u64);
        }
    }
}
