//! `states` and the list of all solutions, against a naive search of random graphs.

use std::collections::BTreeSet;

use fewest::report::{Only, Outcome, Solution};
use fewest::{Backend, Derive, Limits, Literal, Model, Options, Paths, Reason, Solver, View};

/// Each edge is from, to and cost. There are parallel edges, free cycles, several starts and several goals.
struct Graph {
    edges: Vec<[u64; 3]>,
    starts: Vec<u64>,
    goals: Vec<u64>,
    is_weighted: bool,
}

const NODES: u64 = 9;

impl Graph {
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (is_weighted, dearest) = (!seed.is_multiple_of(3), random.u64(1..4));
        let mut edge =
            |_| [random.u64(..NODES), random.u64(..NODES), if is_weighted { random.u64(..=dearest) } else { 1 }];
        let edges = Vec::from_iter((0..8 + seed % 20).map(&mut edge).filter(|[from, to, _]| from != to));
        let [starts, goals] =
            [(); 2].map(|()| Vec::from_iter(BTreeSet::from_iter([(); 2].map(|()| random.u64(..NODES)))));
        Self { edges, starts, goals, is_weighted }
    }

    /// A move is named by the number of its edge.
    fn solver(&self, backend: Backend) -> Solver {
        let Self { edges, starts, goals, is_weighted } = self;
        let cost = if *is_weighted { "cost edges[i][2]" } else { "" };
        let text = format!(
            "const edges = {edges:?}\nstate at: 0..{NODES} = 0\nstart(s in {starts:?}) {{ at = s }}\n\
             move go(i in 0..len(edges)) {{ require edges[i][0] == at; at = edges[i][1]; {cost} }}\n\
             goal at in {goals:?}"
        );
        Solver::new(Model::load("graph.few", &text, &[], &Limits::default()).unwrap(), backend)
    }

    /// By relaxing every edge, from its end `near` to its other end, until nothing can change.
    fn costs(&self, sources: &[u64], near: usize) -> Vec<Option<u64>> {
        let mut costs = Vec::from_iter((0..NODES).map(|node| sources.contains(&node).then_some(0)));
        for edge in self.edges.iter().cycle().take(self.edges.len() * NODES as usize) {
            let (by_it, far) = (costs[edge[near] as usize].map(|cost| cost + edge[2]), edge[1 - near] as usize);
            costs[far] = costs[far].into_iter().chain(by_it).min();
        }
        costs
    }

    /// The start and the edges of every path that repeats no node, and ends at its first goal for just this cost.
    fn paths(&self, cost: u64) -> Vec<(u64, Vec<usize>)> {
        let (mut found, mut open) =
            (Vec::new(), Vec::from_iter(self.starts.iter().map(|&start| (vec![start], vec![]))));
        while let Some((nodes, edges)) = open.pop() {
            let (at, spent) =
                (nodes[nodes.len() - 1], edges.iter().map(|&edge: &usize| self.edges[edge][2]).sum::<u64>());
            if self.goals.contains(&at) || spent > cost {
                found.extend((spent == cost).then_some((nodes[0], edges)));
                continue;
            }
            for (edge, &[_, to, _]) in
                self.edges.iter().enumerate().filter(|(_, edge)| edge[0] == at && !nodes.contains(&edge[1]))
            {
                open.push(([&nodes[..], &[to]].concat(), [&edges[..], &[edge]].concat()));
            }
        }
        found.sort();
        found
    }
}

fn node(state: &impl serde::Serialize) -> u64 {
    serde_json::json!(state)["at"].as_u64().unwrap()
}

#[test]
fn tables_are_those_of_a_naive_search() {
    let (limits, mut beyond_goals) = (Limits::default(), 0);
    for seed in 0..300 {
        let graph = Graph::random(seed);
        let (costs, to_goals) = (graph.costs(&graph.starts, 0), graph.costs(&graph.goals, 1));
        let all = Vec::from_iter((0..NODES).filter_map(|at| Some((costs[at as usize]?, at, to_goals[at as usize]))));
        let hardest = all.iter().filter_map(|row| row.2).max();
        let least = all.iter().filter_map(|&(cost, _, to_goal)| Some(cost + to_goal?)).min();
        let solver = graph.solver(if seed % 10 == 0 { Backend::Native } else { Backend::Interpreter });
        for only in Only::ALL.iter().copied().filter(|&only| only != Only::Starts).map(Some).chain([None]) {
            let is_kept = |&(cost, at, to_goal): &(u64, u64, Option<u64>)| match only {
                Some(Only::Best) => to_goal.is_some_and(|rest| Some(cost + rest) == least),
                Some(Only::Goal) => graph.goals.contains(&at),
                Some(Only::Dead) => to_goal.is_none(),
                Some(_) => to_goal.is_some() && to_goal == hardest,
                None => true,
            };
            let table = solver.states(only, &Options::default(), &limits).unwrap();
            let mut written = Vec::new();
            table.write_json(&mut written).unwrap();
            assert_eq!(serde_json::from_slice::<serde_json::Value>(&written).unwrap(), serde_json::json!(table));
            let rows = table.rows.as_ref().unwrap().iter(&limits).map(Result::unwrap);
            let rows = Vec::from_iter(rows.map(|row| (row.cost, node(&row.state), row.to_goal)));
            assert!(rows.is_sorted_by_key(|row| row.0), "seed {seed}");
            let expected = BTreeSet::from_iter(all.iter().copied().filter(is_kept));
            assert_eq!(
                (rows.len(), BTreeSet::from_iter(rows)),
                (expected.len(), expected.clone()),
                "seed {seed}, {only:?}"
            );
            let totals = (all.len() as u64, all.iter().filter(|row| row.2.is_none()).count() as u64, hardest);
            let told = table.totals.map(|totals| (totals.states, totals.dead, totals.hardest));
            assert_eq!(told, (only != Some(Only::Best)).then_some(totals), "seed {seed}");
            if let (Some(Only::Best), Some(least)) = (only, least) {
                let on_paths = graph
                    .paths(least)
                    .into_iter()
                    .flat_map(|(start, edges)| edges.into_iter().map(|edge| graph.edges[edge][1]).chain([start]));
                beyond_goals += expected.len() - BTreeSet::from_iter(on_paths).len();
            }
        }
    }
    assert!(beyond_goals > 20, "too few best states lie on free moves past a goal: {beyond_goals}");
}

#[test]
fn each_start_is_ranked_by_what_solving_and_counting_from_it_gives() {
    let (limits, mut options, mut seen) = (Limits::default(), Options::default(), BTreeSet::new());
    options.count = true;
    for seed in 0..200 {
        let starts = Vec::from_iter((0..NODES).rev().filter(|node| !(node + seed).is_multiple_of(4)));
        let graph = Graph { starts: starts.clone(), ..Graph::random(seed) };
        let table = graph.solver(Backend::Interpreter).states(Some(Only::Starts), &options, &limits).unwrap();
        let rows = table.rows.as_ref().unwrap().iter(&limits).map(Result::unwrap);
        let rows = Vec::from_iter(rows.map(|row| (node(&row.state), row.to_goal, row.paths.unwrap().to_string())));
        let alone = |start: u64| {
            let solver = Graph { starts: vec![start], ..Graph::random(seed) }.solver(Backend::Interpreter);
            let found = solver.solve(&options, &limits).unwrap().solution().cloned();
            let paths = found.as_ref().map_or("0".into(), |found| found.paths.as_ref().unwrap().to_string());
            (start, found.map(|found| found.cost), paths)
        };
        let mut expected = Vec::from_iter(starts.into_iter().map(alone));
        expected.sort_by_key(|row| std::cmp::Reverse(row.1));
        assert_eq!((&rows, table.totals.unwrap().hardest), (&expected, expected[0].1), "seed {seed}");
        seen.extend(rows.into_iter().map(|row| row.2));
    }
    assert!(["0", "1", "3", "infinite"].iter().all(|&paths| seen.contains(paths)), "{seen:?}");
}

#[test]
fn all_solutions_are_those_of_a_naive_search_in_its_order_and_replay() {
    let (limits, mut endless, mut listed) = (Limits::default(), 0, 0);
    for seed in 0..600 {
        let graph = Graph::random(seed);
        let solver = graph.solver(if seed % 20 == 0 { Backend::Native } else { Backend::Interpreter });
        let mut options = Options::default();
        (options.all, options.threads) = (Some(if seed % 7 == 0 { 2 } else { u64::MAX }), 1 + seed as usize % 2);
        let answer = solver.solve(&options, &limits).unwrap();
        let costs = graph.costs(&graph.starts, 0);
        let least = graph.goals.iter().filter_map(|&goal| costs[goal as usize]).min();
        assert_eq!(answer.solution().map(|solution| solution.cost), least, "seed {seed}");
        let Some((least, solutions)) = least.zip(answer.solutions.as_ref()) else { continue };
        let path = |solution: Solution| {
            let replay = solver.replay("moves", &serde_json::to_string(&solution).unwrap(), &limits).unwrap();
            assert_eq!((replay.goal, replay.cost), (true, least), "seed {seed}");
            let edge = |step| serde_json::json!(step)["args"][0].as_u64().unwrap() as usize;
            (node(&solution.start), Vec::from_iter(solution.steps.unwrap().iter().map(edge)))
        };
        let (found, mut expected) =
            (Vec::from_iter(solutions.iter(&limits).map(Result::unwrap).map(path)), graph.paths(least));
        match answer.solution().unwrap().paths.as_ref().unwrap() {
            Paths::Finite(count) => assert_eq!(*count, expected.len().into(), "seed {seed}"),
            Paths::Infinite => endless += 1,
        }
        expected.truncate(options.all.unwrap() as usize);
        assert_eq!(found, expected, "seed {seed}");
        listed += found.len();
    }
    assert!(endless > 10 && listed > 600, "{endless} endless, {listed} listed");
}

#[test]
fn solutions_within_a_slack_are_those_of_a_naive_search_by_rising_cost() {
    let (limits, mut dearer) = (Limits::default(), 0);
    for seed in 0..600 {
        let (graph, mut options) = (Graph::random(seed), Options::default());
        let slack = if seed % 11 == 0 { u64::MAX } else { seed % 5 };
        (options.all, options.slack, options.max_cost) = (Some(u64::MAX), Some(slack), (seed % 13 == 0).then_some(3));
        options.derive = if seed % 4 == 0 { Derive::Always } else { Derive::Auto };
        let answer = graph.solver(Backend::Interpreter).solve(&options, &limits).unwrap();
        let Some((found, solutions)) = answer.solution().zip(answer.solutions.as_ref()) else { continue };
        let costs = found.cost..=found.cost.saturating_add(slack).min(options.max_cost.unwrap_or(3 * NODES));
        let expected = Vec::from_iter(costs.map(|cost| (cost, graph.paths(cost))).filter(|it| !it.1.is_empty()));
        let tallies = found.paths_by_cost.iter().flatten().map(|tally| (tally.cost, tally.paths.clone()));
        assert!(tallies.eq(expected.iter().map(|it| (it.0, Paths::Finite(it.1.len().into())))), "seed {seed}");
        let edge = |step| serde_json::json!(step)["args"][0].as_u64().unwrap() as usize;
        let path = |it: Solution| (it.cost, (node(&it.start), Vec::from_iter(it.steps.unwrap().iter().map(edge))));
        let listed = Vec::from_iter(solutions.iter(&limits).map(Result::unwrap).map(path));
        let expected = expected.into_iter().flat_map(|(cost, paths)| paths.into_iter().map(move |path| (cost, path)));
        assert_eq!(listed, Vec::from_iter(expected), "seed {seed}");
        assert_eq!(found.paths, Some(Paths::Finite(listed.len().into())), "seed {seed}");
        dearer += listed.iter().filter(|it| it.0 > found.cost).count();
    }
    assert!(dearer > 900, "{dearer}");
}

#[test]
fn a_slack_is_counted_without_listing_and_a_fault_within_it_loses_no_solution() {
    let count = |text: &str, slack: u64| {
        let mut options = Options::default();
        (options.count, options.slack) = (true, Some(slack));
        solver(text).solve(&options, &Limits::default().max_memory(64 << 20)).unwrap()
    };
    let paths = |text, slack| count(text, slack).solution().unwrap().paths.as_ref().unwrap().to_string();
    // The 101st Fibonacci number, and the self-avoiding walks between the corners of 5 by 5 points (OEIS A007764).
    let stairs = "state n: 0..=100 = 0\nmove climb(k in 1..=2) { n += k }\ngoal n == 100";
    let grid = |side: u32| {
        format!(
            "state at: [0..{side}; 2] = [0, 0]\nmove go(i in 0..2, d in [-1, 1]) {{ at[i] += d }}\ngoal at == [{side} - 1; 2]"
        )
    };
    let (small, large) = (grid(5), grid(40));
    assert_eq!([paths(stairs, 1000), paths(&small, 1000)], ["573147844013817084101", "8512"]);
    assert!(paths(&large, 4).len() > 25);
    let faulty = count("state n: 0..9 = 0\nmove add(k in [1, 4]) { n += k + 0 / (n - 2) }\ngoal n == 4", 3).outcome;
    assert!(
        matches!(faulty, Outcome::Stopped { reason: Reason::Fault, found: Some(found), .. } if found.fault.is_some())
    );
}

fn solver(text: &str) -> Solver {
    Solver::new(Model::load("test.few", text, &[], &Limits::default()).unwrap(), Backend::Auto)
}

#[test]
fn free_moves_that_lead_nowhere_new_are_not_tried_in_every_order() {
    let solver = solver(
        "state at: 0..=41 = 0\nmove roam(to in 0..=40) { require at <= 40; at = to; cost 0 }\n\
         move leave { require at == 0; at = 41 }\ngoal at == 41",
    );
    let mut options = Options::default();
    options.all = Some(5);
    let limits = Limits::default().timeout(std::time::Duration::from_secs(60));
    let solutions = solver.solve(&options, &limits).unwrap().solutions.unwrap();
    assert_eq!(
        Vec::from_iter(solutions.iter(&limits).map(|solution| solution.unwrap().spelling(&limits).unwrap())),
        ["leave"]
    );
}

#[test]
fn a_solution_outlives_a_stop_while_counting() {
    // Both ends meet after a few thousand states, and counting needs a million.
    let solver = solver(
        "state on: [bool; 44] = [false; 44]\nmove flip(i in 0..44) { on[i] = not on[i] }\n\
         goal on == [i < 6 for i in 0..44]\nreversible",
    );
    let mut options = Options::default();
    options.count = true;
    let answer = solver.solve(&options, &Limits::default().max_memory(12 << 20)).unwrap();
    let Outcome::Stopped { reason: Reason::Memory, lower_bound: 6, found: Some(found), .. } = &answer.outcome else {
        panic!("{answer:?}")
    };
    assert_eq!((found.cost, found.steps.as_ref().unwrap().len(), &found.paths), (6, 6, &None));
    assert!(solver.replay("moves", &serde_json::to_string(&answer).unwrap(), &Limits::default()).unwrap().goal);
}

#[test]
fn expressions_are_asked_along_with_a_model() {
    let text = "enum side { near, far }\nconst names = words(\"a b\")\nparam name = \"\"\nassert(name != \"\")\n\
                state at: side = near\nstart(s in [far, near]) { at = s }";
    let limits = Limits::default();
    let cases = Model::cases("m.few", text, &[], "name", "names + [\"c\"]", &limits).unwrap();
    assert_eq!(Vec::from_iter(cases), ["a", "b", "c"]);
    let wrong = Model::cases("m.few", text, &[], "name", "[true]", &limits).err().unwrap();
    assert!(wrong.to_string().contains("takes a text, but each of these is a boolean"));
    let value = Model::evaluate("m.few", text, &[("name", "x")], "[at; len(name)]", &limits).unwrap();
    assert_eq!(value, Literal::Array(vec![Literal::Name("far".into())]));
}
