//! Filling against Dijkstra's search, on random factors and every set of processor features.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use fewest_search::Options;
use fewest_search::memory::List;
use fewest_search::parts::{Cpu, ThreadPool};

use super::database::{Abstraction, DEAD, Pdb};
use super::factor::{DEAREST, Factor, edge};
use super::{Cache, Filling, fill};

const CLASSES: usize = 4;

/// Each class has `edges` into an abstract state, which mostly come from nearby if it `is_long`.
fn factor(random: &mut Rng, size: usize, edges: &[usize], weights: &[u64], is_long: bool, pool: &ThreadPool) -> Factor {
    let mut factor = Factor::new(&pool.budget).unwrap();
    for id in 0..size {
        for class in 0..CLASSES {
            for _ in 0..*random.choice(edges).unwrap() {
                let from = if is_long { (id + random.usize(..2)) % size } else { random.usize(..size) };
                factor.add(class, from, *random.choice(weights).unwrap()).unwrap();
            }
        }
        factor.close().unwrap();
    }
    factor
}

/// The distances from the first entry, a column after another.
fn naive(abstraction: &Abstraction) -> Vec<u32> {
    let (rows, mut open) = (abstraction.row.size(), BinaryHeap::from([Reverse((0, 0, 0))]));
    let mut distances = vec![DEAD; rows * abstraction.column.size()];
    while let Some(Reverse((distance, row, column))) = open.pop() {
        if distances[column * rows + row] == DEAD {
            distances[column * rows + row] = distance;
            let pairs = abstraction
                .row
                .edges(row)
                .iter()
                .flat_map(|&a| abstraction.column.edges(column).iter().map(move |&b| (a, b)));
            for (a, b) in pairs.filter(|&(a, b)| {
                edge::class(a) == edge::class(b) && distances[edge::from(b) * rows + edge::from(a)] == DEAD
            }) {
                open.push(Reverse((
                    distance + (edge::weight(a) + edge::weight(b)).min(DEAREST as u32),
                    edge::from(a),
                    edge::from(b),
                )));
            }
        }
    }
    distances
}

#[test]
fn a_pdb_holds_the_least_weights() {
    let (mut wide, mut dead, mut cut_short) = (0, 0, 0);
    for seed in 0..90 {
        let (mut random, options) = (Rng::with_seed(seed), Options::default().threads(3));
        // The first is large enough to be shared among threads, and to be cut short.
        let sizes = if seed == 0 { [65, 20_000] } else { [random.usize(1..200), random.usize(1..40)] };
        let weights: [[&[u64]; 2]; 4] =
            [[&[0], &[1]], [&[0, 0, 1], &[0, 1]], [&[0, 3], &[0, 2, 9]], [&[0, 40], &[7, 50]]];
        let (pool, edges) = (ThreadPool::new(&options), if seed == 0 { &[2][..] } else { &[0, 1, 1, 2] });
        let [row, column] = [0, 1].map(|side| {
            factor(&mut random, sizes[side], edges, weights[seed as usize % 4][side], seed % 3 == 1, &pool)
        });
        let (first, live) =
            (List::filled(&pool.budget, 0, 1, || Ok(())).unwrap(), (seed == 0).then_some(65 * 20_000 / 10 * 9));
        let abstraction = Abstraction { row: &row, column: &column, classes: CLASSES, goals: vec![[&first; 2]], live };
        let expected = naive(&abstraction);
        for cpu in Cpu::available() {
            let fill = |filling: &Filling, lease: &mut _| fill::fill(&abstraction, cpu, filling, lease);
            let table = Cache::new(None, &options.limits).fill(0, &pool, fill).unwrap();
            let (rest, is_wide, pdb) = (table.base, table.bits == 16, Pdb { table, stride: abstraction.stride() });
            let found =
                (0..expected.len()).map(|index| pdb.view().at((index % sizes[0]) as u32, (index / sizes[0]) as u32));
            assert!(found.eq(expected.iter().map(|&distance| distance.min(rest))), "seed {seed} on {cpu:?}");
            assert!(rest == DEAD || live.is_some(), "seed {seed}");
            (wide, cut_short) = (wide + u32::from(is_wide), cut_short + u32::from(rest < DEAD));
        }
        dead += u32::from(expected.contains(&DEAD));
    }
    assert!(wide > 0 && dead > 0 && cut_short > 0, "{wide}, {dead}, {cut_short}");
}
