//! One table of traps, and seeded random graphs, against every engine, store and thread count.

mod common;

use common::{Graph, summary};
use fewest_search::Options;

/// `S>A 3` is a one-way move of cost 3, `S-A` a two-way move of cost 1, and `A=6` an estimate.
fn parse(text: &str, starts: &str, goals: &str) -> Graph {
    let nodes = |letters: &str| letters.bytes().map(u64::from).collect();
    let mut graph = Graph { starts: nodes(starts), goals: nodes(goals), ..Graph::default() };
    for item in text.split(", ").filter(|item| !item.is_empty()) {
        let (from, to) = (u64::from(item.as_bytes()[0]), u64::from(item.as_bytes()[2]));
        let cost = item.get(4..).map_or(1, |cost| cost.parse().unwrap_or(u64::MAX));
        match &item[1..2] {
            "=" => graph.estimates.push((from, item[2..].parse().unwrap())),
            ">" => graph.edges.push((from, to, cost)),
            _ => graph.edges.extend([(from, to, cost), (to, from, cost)]),
        }
    }
    graph
}

/// Edges, starts, goals, and the cost with the number of sequences.
const CASES: &[(&str, &str, &str, &str)] = &[
    ("S-A", "S", "S", "0, 1"),
    ("S-A 0", "S", "S", "0, 1"),
    ("S-a, S-b, G-c, G-d, a-x, x-c, b-d", "S", "G", "3, 1"),
    ("S>A 1, S>B 4, A>B 1, B>G 5, A=6", "S", "G", "7, 1"),
    ("S>A 2, A>B 0, B>A 0, A>G 3", "S", "G", "5, infinite"),
    ("S>A 2, A>B 0, B>A 0, S>G 3", "S", "G", "3, 1"),
    ("S>G 4, S>A 4, A>B 0, B>G 0", "S", "G", "4, 2"),
    ("S>G 1, G>H 0, H>G 0", "S", "GH", "1, 1"),
    ("S>S 0, S>G 1", "S", "G", "1, infinite"),
    ("S>G 2, S>G 2, S>G 3", "S", "G", "2, 2"),
    ("S>A 1, A>G MAX, S>G 5", "S", "G", "5, 1"),
    ("S>A 1, A>G MAX", "S", "G", "CostOverflow"),
    ("S>A 1, A>B MAX, B>G 0", "S", "G", "CostOverflow"),
    ("S>A 1, A>B MAX", "S", "G", "unreachable"),
    ("G>S", "S", "G", "unreachable"),
    ("S>G", "", "G", "unreachable"),
    ("S>G", "S", "", "unreachable"),
    ("S>A, A>G, T>B, B>H, T>A", "SST", "GH", "2, 3"),
    ("S>T 0, T>G 1", "ST", "G", "1, 2"),
];

fn assert_answers(graph: &Graph, expected: &str) {
    let uncounted = expected.split(',').next().unwrap();
    for (counts, expected) in [(true, expected), (false, uncounted)] {
        for (name, answer) in graph.answers(&Options::default(), counts) {
            assert_eq!(summary(&answer), expected, "{name}");
        }
    }
}

#[test]
fn every_trap_is_avoided() {
    CASES.iter().for_each(|&(text, starts, goals, expected)| assert_answers(&parse(text, starts, goals), expected));
}

#[test]
fn a_cost_bound_admits_its_own_cost_and_no_more() {
    for (text, cost) in [("S-A, A-G, G-B", 2), ("S>A 3, A>G 4", 7)] {
        for (bound, expected) in [(cost, cost.to_string()), (cost - 1, format!("MaxCost at {cost}"))] {
            for (name, answer) in parse(text, "S", "G").answers(&Options::default().max_cost(bound), false) {
                assert_eq!(summary(&answer), expected, "{name}");
            }
        }
    }
}

/// Each node's least cost to a goal, by relaxing every edge until nothing changes.
fn remaining(graph: &Graph, nodes: u64) -> Vec<Option<u64>> {
    let mut costs: Vec<_> = (0..nodes).map(|node| graph.goals.contains(&node).then_some(0)).collect();
    for &(from, to, cost) in (0..nodes).flat_map(|_| &graph.edges) {
        costs[from as usize] = costs[from as usize].into_iter().chain(costs[to as usize].map(|rest| rest + cost)).min();
    }
    costs
}

/// Lists every cheapest sequence. One with more moves than there are nodes has gone round a free cycle.
fn sequences(graph: &Graph, remaining: &[Option<u64>], node: u64, moves: usize) -> Option<u64> {
    if graph.goals.contains(&node) {
        return Some(1);
    }
    let is_tight =
        |edge: &&(u64, u64, u64)| remaining[edge.1 as usize].map(|rest| rest + edge.2) == remaining[node as usize];
    let edges = graph.edges.iter().filter(|edge| edge.0 == node).filter(is_tight);
    edges
        .map(|edge| sequences(graph, remaining, edge.1, Some(moves + 1).filter(|&moves| moves <= remaining.len())?))
        .sum()
}

#[test]
fn random_graphs_agree_with_a_naive_search_and_with_pathfinding() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (nodes, costs) = (random.u64(2..24), [1..=1, 0..=2, 1..=9][seed as usize % 3].clone());
        let edge = |_| (random.u64(..nodes), random.u64(..nodes), random.u64(costs.clone()));
        let edges = (0..nodes * (1 + seed % 4)).map(edge).collect();
        let mut graph =
            Graph { edges, starts: vec![0], goals: vec![nodes - 1, random.u64(1..nodes)], ..Graph::default() };
        let remaining = remaining(&graph, nodes);
        graph.estimates = (0..).zip(&remaining).map(|(node, rest)| (node, random.u64(..=rest.unwrap_or(50)))).collect();

        let leaving = |&node: &u64| graph.edges.iter().filter(move |edge| edge.0 == node).map(|edge| (edge.1, edge.2));
        let rival = pathfinding::prelude::dijkstra(&0, leaving, |node| graph.goals.contains(node));
        assert_eq!(rival.map(|(_, cost)| cost), remaining[0], "seed {seed}");
        let count = || sequences(&graph, &remaining, 0, 0).map_or("infinite".into(), |count| count.to_string());
        assert_answers(&graph, &remaining[0].map_or("unreachable".into(), |cost| format!("{cost}, {}", count())));
    }
}
