//! Maximum matching in a general graph, by Edmonds' blossoms.
//!
//! `petgraph` has one, but it recurses along augmenting paths and resets every vertex for each search, which is
//! quadratic on the tens of thousands of vertices that a large alphabet brings. Here a search resets only what it
//! touched, and a search that fails retires its whole tree, since no later augmenting path can pass through it.

use std::collections::VecDeque;

use fewest_search::{Limits, Reason};

const NONE: u32 = u32::MAX;

/// Disjoint sets.
pub(super) struct Groups(Vec<u32>);

impl Groups {
    pub(super) fn new(size: usize) -> Self {
        Self((0..size as u32).collect())
    }

    pub(super) fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            let above = self.0[self.0[item as usize] as usize];
            self.0[item as usize] = above;
            item = above;
        }
        item
    }

    /// Joins two groups under the name of the second.
    pub(super) fn join(&mut self, item: u32, into: u32) {
        let root = self.find(item);
        self.0[root as usize] = self.find(into);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Unseen,
    Even,
    Odd,
    Retired,
}

#[derive(Clone)]
struct Vertex {
    neighbours: Vec<u32>,
    mate: u32,
    /// Where an augmenting path goes on when it has come in over the matched edge.
    link: u32,
    side: Side,
    stamp: u64,
}

struct Matcher {
    vertices: Vec<Vertex>,
    blossoms: Groups,
    queue: VecDeque<u32>,
    touched: Vec<u32>,
    stamp: u64,
}

/// The indexes of the edges in one maximum matching.
pub(super) fn maximum(vertices: usize, edges: &[(u32, u32)], limits: &Limits) -> Result<Vec<usize>, Reason> {
    if edges.is_empty() {
        return Ok(Vec::new());
    }
    let blank = Vertex { neighbours: Vec::new(), mate: NONE, link: NONE, side: Side::Unseen, stamp: 0 };
    let mut matcher = Matcher {
        vertices: vec![blank; vertices],
        blossoms: Groups::new(vertices),
        queue: VecDeque::new(),
        touched: Vec::new(),
        stamp: 0,
    };
    for &(a, b) in edges {
        matcher.at(a).neighbours.push(b);
        matcher.at(b).neighbours.push(a);
    }
    for root in 0..vertices as u32 {
        if matcher.at(root).mate == NONE {
            limits.check()?;
            matcher.grow_from(root);
        }
    }
    let mut chosen = Vec::new();
    for (index, &(a, b)) in edges.iter().enumerate() {
        if matcher.at(a).mate == b {
            // Forget the pair, so that a parallel edge is not chosen too.
            (matcher.at(a).mate, matcher.at(b).mate) = (NONE, NONE);
            chosen.push(index);
        }
    }
    Ok(chosen)
}

impl Matcher {
    fn at(&mut self, vertex: u32) -> &mut Vertex {
        &mut self.vertices[vertex as usize]
    }

    fn grow_from(&mut self, root: u32) {
        let side = if self.augment(root) { Side::Unseen } else { Side::Retired };
        self.queue.clear();
        while let Some(vertex) = self.touched.pop() {
            self.at(vertex).side = side;
            self.blossoms.0[vertex as usize] = vertex;
        }
    }

    fn mark(&mut self, vertex: u32, side: Side) {
        self.at(vertex).side = side;
        self.touched.push(vertex);
        if side == Side::Even {
            self.queue.push_back(vertex);
        }
    }

    fn augment(&mut self, root: u32) -> bool {
        self.mark(root, Side::Even);
        while let Some(even) = self.queue.pop_front() {
            for index in 0..self.at(even).neighbours.len() {
                let next = self.at(even).neighbours[index];
                let Vertex { side, mate, .. } = *self.at(next);
                if side == Side::Unseen {
                    self.at(next).link = even;
                    if mate == NONE {
                        self.flip_path(next);
                        return true;
                    }
                    self.mark(next, Side::Odd);
                    self.mark(mate, Side::Even);
                } else if side == Side::Even && self.blossoms.find(even) != self.blossoms.find(next) {
                    self.contract(even, next);
                }
            }
        }
        false
    }

    fn flip_path(&mut self, mut end: u32) {
        while end != NONE {
            let even = self.at(end).link;
            self.at(end).mate = even;
            end = std::mem::replace(&mut self.at(even).mate, end);
        }
    }

    /// Shrinks the odd cycle that the edge from `a` to `b` closes.
    fn contract(&mut self, a: u32, b: u32) {
        let base = self.common_base(a, b);
        let mut members = Vec::new();
        for (mut even, mut across) in [(a, b), (b, a)] {
            while self.blossoms.find(even) != base {
                self.at(even).link = across;
                across = self.at(even).mate;
                if self.at(across).side == Side::Odd {
                    self.mark(across, Side::Even);
                }
                members.extend([even, across]);
                even = self.at(across).link;
            }
        }
        members.into_iter().for_each(|member| self.blossoms.join(member, base));
    }

    /// Climbs from both ends in turn, so that the time follows the blossom's size and not the tree's depth.
    fn common_base(&mut self, mut a: u32, mut b: u32) -> u32 {
        self.stamp += 1;
        loop {
            if a != NONE {
                let (base, stamp) = (self.blossoms.find(a), self.stamp);
                if std::mem::replace(&mut self.at(base).stamp, stamp) == stamp {
                    return base;
                }
                let mate = self.at(base).mate;
                a = if mate == NONE { NONE } else { self.at(mate).link };
            }
            std::mem::swap(&mut a, &mut b);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trying_all(edges: &[(u32, u32)], used: u32) -> usize {
        let Some((&(a, b), rest)) = edges.split_first() else { return 0 };
        let ends = 1 << a | 1 << b;
        let with = if used & ends == 0 { 1 + by_trying_all(rest, used | ends) } else { 0 };
        with.max(by_trying_all(rest, used))
    }

    #[test]
    fn agrees_with_trying_every_set_of_edges() {
        for seed in 0..20_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let size = random.u32(2..16);
            let edges: Vec<_> = (0..random.usize(..22)).map(|_| (random.u32(..size), random.u32(..size))).collect();
            let edges: Vec<_> = edges.into_iter().filter(|(a, b)| a != b).collect();
            let chosen = maximum(size as usize, &edges, &Limits::default()).unwrap();
            let ends = chosen.iter().fold(0u32, |ends, &edge| ends | 1 << edges[edge].0 | 1 << edges[edge].1);
            assert_eq!(ends.count_ones() as usize, 2 * chosen.len(), "seed {seed}: edges share a vertex");
            assert_eq!(chosen.len(), by_trying_all(&edges, 0), "seed {seed}");
        }
    }
}
