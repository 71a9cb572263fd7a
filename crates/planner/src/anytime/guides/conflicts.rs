//! What two pieces need beyond their own distances, if they move one at a time and cannot pass through each other. On a
//! grid those are the linear conflicts (Hansson, Mayer and Yung 1992).

use std::collections::BTreeMap;

use fewest_search::Reason;
use fewest_search::memory::Lease;
use fewest_search::parts::ThreadPool;

use crate::anytime::survey::Edges;
use crate::heuristics::Work;

/// What following an edge takes.
const EDGE_WORK: Work = 2;

/// In a graph so narrow that a piece is in the way of more than so many places, on average, they are not worth reading.
const MOST_PAIRS: usize = 24;

const UNREACHED: u16 = u16::MAX;

pub(super) struct Conflicts {
    /// By a place, the piece on it and another place: the further moves for each piece there.
    pub(super) rows: BTreeMap<(usize, usize, usize), Vec<u16>>,
    _lease: Lease,
}

impl Conflicts {
    pub(super) fn price(edges: &Edges, places: usize) -> Work {
        (places as Work).pow(3) * (edges.len() + places) as Work * EDGE_WORK
    }

    /// `homes` has the place of each piece that has one. `None` if there are too many conflicts.
    pub(super) fn find(
        edges: &Edges,
        places: usize,
        homes: &[Option<usize>],
        pool: &ThreadPool,
    ) -> Result<Option<Self>, Reason> {
        let (mut into, mut rows, mut lease) = (vec![Vec::new(); places], BTreeMap::new(), pool.budget.lease());
        edges.keys().for_each(|&(from, to)| into[to as usize].push(from as usize));
        lease.grow(24 * places * places)?;
        let pieces = homes.iter().enumerate().filter_map(|(piece, &home)| Some((piece, home?)));
        let alone = |home| breadth_first(places, home, |place, visit| into[place].iter().for_each(|&from| visit(from)));
        let pieces = Vec::from_iter(pieces.map(|(piece, home)| (piece, home, alone(home))));
        for (place, (a, home_a, alone_a)) in pieces.iter().enumerate() {
            for (b, home_b, alone_b) in &pieces[..place] {
                pool.check()?;
                let together = breadth_first(places * places, home_a * places + home_b, |both, visit| {
                    let (p, q) = (both / places, both % places);
                    into[p].iter().filter(|&&from| from != q).for_each(|from| visit(from * places + q));
                    into[q].iter().filter(|&&from| from != p).for_each(|from| visit(p * places + from));
                });
                let known = rows.len();
                for (p, row) in together.chunks(places).enumerate() {
                    for (q, &moves) in row.iter().enumerate().filter(|entry| *entry.1 != UNREACHED) {
                        let more = moves - alone_a[p] - alone_b[q];
                        for (key, other) in [((p, *a, q), *b), ((q, *b, p), *a)].into_iter().filter(|_| more > 0) {
                            rows.entry(key).or_insert_with(|| vec![0; homes.len()])[other] = more;
                        }
                    }
                }
                lease.grow((rows.len() - known) * (80 + 2 * homes.len()))?;
                if rows.len() > MOST_PAIRS * places * pieces.len() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Self { rows, _lease: lease }))
    }
}

/// The fewest edges from a node to each.
fn breadth_first(nodes: usize, first: usize, neighbours: impl Fn(usize, &mut dyn FnMut(usize))) -> Vec<u16> {
    let (mut distances, mut queue, mut done) = (vec![UNREACHED; nodes], vec![first], 0);
    distances[first] = 0;
    while let Some(&node) = queue.get(done) {
        let next = distances[node].saturating_add(1).min(UNREACHED - 1);
        neighbours(node, &mut |other| {
            if distances[other] == UNREACHED {
                distances[other] = next;
                queue.push(other);
            }
        });
        done += 1;
    }
    distances
}
