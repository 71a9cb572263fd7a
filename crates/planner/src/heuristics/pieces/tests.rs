//! The special methods against true distances, on random small groups and boards, and on every level.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use fewest_search::parts::{Cpu, Deepening, ThreadPool};
use fewest_search::{Limits, Options};

use super::cosets::Cosets;
use super::group::Verdict;
use super::method::{Method, Passing};
use super::puzzle::Pieces;
use super::sliding::Sliding;
use crate::groups::permutation::{identity, inverse};
use crate::heuristics::{Cache, Context, Ending, Hooks};
use crate::task::{Condition, Field, Operator, Set, Source, Task, Variables};
use crate::tests::seeds;

/// Larger puzzles are passed over.
const MOST_STATES: usize = 25_000;

/// A permutation, perhaps with the value that a variable must have.
type Move = (Vec<u8>, Option<(usize, u8)>);

/// A task whose variables have these values in the goal, where it cares.
fn task(goal: &[Option<u8>], moves: &[Move], cost: u64) -> Task {
    let (count, pinned) = (goal.len(), |(variable, value)| (variable, Set::of(value)));
    let operators = moves.iter().map(|(order, needed)| {
        let moved = order.iter().enumerate().filter(|(to, from)| *to != usize::from(**from));
        let effect = moved.map(|(to, &from)| (to, Source::Of(from.into(), identity(count).into()))).collect();
        Operator {
            rule: 0,
            precondition: Condition(needed.map(pinned).into_iter().collect()),
            effect,
            cost,
            extras: Vec::new(),
        }
    });
    let goal = Condition(
        goal.iter().enumerate().filter_map(|(variable, value)| Some(pinned((variable, (*value)?)))).collect(),
    );
    let field = Field::of("a".into(), (0..count).map(|value| value.to_string()).collect(), 0..count);
    let variables = Variables { fields: vec![field], ..Variables::packed(&vec![count; count]) };
    Task {
        variables,
        operators: operators.collect(),
        goals: vec![goal],
        mishaps: Vec::new(),
        lease: Limits::default().budget().lease(),
    }
}

fn then(state: &[u8], order: &[u8]) -> Vec<u8> {
    order.iter().map(|&from| state[usize::from(from)]).collect()
}

/// A twisty puzzle of facelets and its start. Its pieces lie on one or two rings, and its moves are mostly the same all
/// round those, and perhaps in a mirror.
fn twisty(random: &mut Rng) -> (Task, Vec<u8>) {
    let ring = random.usize(2..=4);
    let orbits = Vec::from_iter(
        (0..random.usize(1..=2)).map(|_| (ring * random.usize(1..=2), [1, 1, 2, 3, 4][random.usize(..5)])),
    );
    // A permutation from what it does to the place and the twist in each orbit.
    let by = |each: &dyn Fn(usize, usize, usize) -> (usize, usize)| {
        let mut order = Vec::new();
        for (orbit, &(places, twists)) in orbits.iter().enumerate() {
            let (first, images) =
                (order.len(), (0..places * twists).map(|point| each(orbit, point / twists, point % twists)));
            order.extend(images.map(|(place, twist)| (first + place % places * twists + twist % twists) as u8));
        }
        order
    };
    let turn = by(&|orbit, place, twist| (place + orbits[orbit].0 / ring, twist));
    let mirror = by(&|orbit, place, twist| (orbits[orbit].0 - 1 - place, orbits[orbit].1 - twist));
    let local = |random: &mut Rng, length: usize| {
        let cycles = Vec::from_iter(
            orbits
                .iter()
                .map(|orbit| Vec::from_iter((0..length).map(|_| [random.usize(..orbit.0), random.usize(..6) / 3]))),
        );
        (0..length).fold(identity(turn.len()), |order, step| {
            let swap = |orbit: usize, place, twist| {
                let ([a, gain], [b, _]) = (cycles[orbit][step], cycles[orbit][(step + 1) % length]);
                if place == a {
                    (b, twist + gain)
                } else if place == b {
                    (a, twist + 12 - gain)
                } else {
                    (place, twist)
                }
            };
            then(&order, &by(&swap))
        })
    };
    let mut moves = Vec::from_iter((0..random.usize(1..=2)).map(|index| local(random, 3 - index)));
    let (symmetries, has_inverses, mut done) = (&[&turn, &mirror][..random.usize(..5).min(2)], random.u8(..5) > 0, 0);
    while let Some(order) = moves.get(done).cloned() {
        let images = symmetries.iter().map(|symmetry| then(&then(symmetry, &order), &inverse(symmetry)));
        for image in images.chain(has_inverses.then(|| inverse(&order))) {
            moves.extend((!moves.contains(&image)).then_some(image));
        }
        done += 1;
    }
    // Pieces may be alike in twos or have no twist to be seen, and the goal may care for only half of them.
    let style = random.u8(..6);
    let colours = by(&|orbit, place, twist| match style {
        0 if orbit == 0 => (place % ring, twist),
        1 if orbit == 0 => (place, 0),
        _ => (place, twist),
    });
    let even = by(&|orbit, place, twist| (if style == 2 && orbit == 0 { place / 2 * 2 } else { place }, twist));
    let goal = Vec::from_iter(
        colours.iter().zip(&even).zip(0..).map(|((&colour, &even), point)| (even == point).then_some(colour)),
    );
    let mut start = (0..random.usize(..40)).fold(colours, |state, _| then(&state, random.choice(&moves).unwrap()));
    if random.u8(..5) == 0 {
        start = then(&start, &local(random, 2));
    }
    (task(&goal, &Vec::from_iter(moves.into_iter().map(|order| (order, None))), random.u64(1..=2)), start)
}

/// Tiles on a grid that lacks some cells or edges, and their start.
fn board(random: &mut Rng) -> (Task, Vec<u8>) {
    let [width, count] = [[2, 6], [3, 6], [3, 7], [2, 7], [2, 8], [4, 8], [3, 8]][random.usize(..7)];
    let is_edge = |a: usize, b: usize| b == a + width || b == a + 1 && !b.is_multiple_of(width);
    let mut edges =
        Vec::from_iter((0..count).flat_map(|a| (a..count).map(move |b| [a, b])).filter(|&[a, b]| is_edge(a, b)));
    match random.u8(..4) {
        0 => drop(edges.remove(random.usize(..edges.len()))),
        1 if width == 4 => edges.extend([[0, 3], [4, 7]]),
        _ => {}
    }
    let (blank, mut start, mut moves) = (random.usize(..count) as u8, identity(count), Vec::new());
    for [from, to] in edges.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        let mut order = identity(count);
        order.swap(from, to);
        moves.push((order, Some((from, blank))));
    }
    random.shuffle(&mut moves);
    random.shuffle(&mut start);
    (task(&Vec::from_iter(identity(count).into_iter().map(Some)), &moves, random.u64(1..=2)), start)
}

/// Each state that the start leads to, that first, with its least cost to a goal or `u64::MAX`.
fn distances(pieces: &Pieces) -> Option<Vec<(Vec<u8>, u64)>> {
    let (mut states, mut ids, mut before) =
        (vec![(pieces.starts.clone(), u64::MAX)], HashMap::from([(pieces.starts.clone(), 0)]), vec![Vec::new()]);
    for id in 0.. {
        let Some((state, _)) = states.get(id).cloned() else { break };
        (id < MOST_STATES).then_some(())?;
        for after in pieces.moves.iter().filter(|it| it.demands.hold(&state)).map(|it| then(&state, &it.order)) {
            let to = *ids.entry(after.clone()).or_insert(states.len());
            if to == states.len() {
                states.push((after, u64::MAX));
                before.push(Vec::new());
            }
            before[to].push(id);
        }
    }
    let mut level = Vec::from_iter((0..states.len()).filter(|&id| pieces.goals[0].hold(&states[id].0)));
    for cost in (0..).step_by(pieces.moves[0].cost as usize).take(states.len()) {
        level.retain(|&id| states[id].1 == u64::MAX && std::mem::replace(&mut states[id].1, cost) == u64::MAX);
        level = level.iter().flat_map(|&id| before[id].clone()).collect();
    }
    Some(states)
}

/// Searches until a solution is found, and replays it.
fn solve(method: &mut dyn Method, pieces: &Pieces, effort: u64, pool: &ThreadPool) -> u64 {
    let (mut deepening, hooks) =
        (Deepening::default(), Hooks { is_news: &|_| false, is_sound: &|_| true, has_done: &|_| {} });
    loop {
        method.prepare(deepening.bound(), effort, pool).unwrap();
        match method.pass(Passing { deepening: &mut deepening, most_nodes: u64::MAX, hooks, tick: &|| {}, pool }) {
            Ok(Some(Ending::Found(cost, states))) => {
                let (task, values) =
                    (pieces.task, Vec::from_iter(states.iter().map(|it| pieces.task.variables.read(it))));
                let is_move = |pair: &[Vec<u8>]| {
                    task.operators.iter().any(|it| it.precondition.holds(&pair[0]) && it.after(&pair[0]) == pair[1])
                };
                assert!(values.windows(2).all(is_move) && task.goals[0].holds(&values[values.len() - 1]));
                assert_eq!(
                    (pieces.stickers(&values[0]), cost),
                    (pieces.starts.clone(), (values.len() as u64 - 1) * task.operators[0].cost)
                );
                return cost;
            }
            Ok(None) => {}
            _ => panic!("there is a solution"),
        }
    }
}

/// What the puzzles have covered.
#[derive(Debug, Default)]
struct Tally {
    /// The levels that were right for some states and too low for others, and those of them with several views or terms.
    coarse: u32,
    several: u32,
    unreachable: u32,
}

type Make = for<'t> fn(&Arc<Pieces<'t>>, &ThreadPool) -> Option<Box<dyn Method + 't>>;

fn check(seed: u64, (task, start): (Task, Vec<u8>), make: Make, tally: &mut Tally) -> Option<()> {
    let options = Options::default().threads(1 + seed as usize % 2);
    let (pool, cache, cpus) =
        (ThreadPool::new(&options), Cache::new(None, &options.limits), Vec::from_iter(Cpu::available()));
    let pieces = Pieces::new(&task, &task.variables.pack(&start), &pool.budget).filter(|it| !it.goals.is_empty())?;
    let pieces = Arc::new(Pieces { cpu: cpus[seed as usize / 2 % cpus.len()], ..pieces });
    let (mut method, states) = (make(&pieces, &pool)?, distances(&pieces)?);
    let (least, verdict) = (states[0].1, method.verdict(u64::MAX / 2, &pool).unwrap());
    assert!(
        [Verdict::Unknown, if least < u64::MAX { Verdict::Reachable } else { Verdict::Unreachable }].contains(&verdict),
        "seed {seed}"
    );
    tally.unreachable += u32::from(least == u64::MAX);
    while method.price().is_some_and(|price| price.bytes < 1 << 22) {
        method.refine(Context::new(&pool, &cache)).unwrap();
        let (mut is_exact, mut is_low) = (false, false);
        for (state, distance) in &states {
            let estimate = method.estimate(state);
            assert!(estimate <= *distance, "seed {seed}: {:?} says {estimate} for {distance}", method.describe());
            (is_exact, is_low) = (is_exact || estimate == *distance && estimate > 2, is_low || estimate < *distance);
        }
        if least < u64::MAX && method.mean() > 0.0 {
            assert_eq!(
                solve(&mut *method, &pieces, [0, 50_000_000][seed as usize / 8 % 2], &pool),
                least,
                "seed {seed}"
            );
        }
        let words = method.describe().concat();
        tally.coarse += u32::from(is_exact && is_low);
        tally.several += u32::from(
            is_exact && is_low && (words.contains("other") || words.contains("views") && !words.contains(" 2 views")),
        );
    }
    Some(())
}

#[test]
fn tables_of_cosets_never_exceed_the_true_distance_and_lead_to_it() {
    let mut tally = Tally::default();
    for seed in seeds(300) {
        check(
            seed,
            twisty(&mut Rng::with_seed(seed)),
            |pieces, pool| Some(Box::new(Cosets::new(pieces, 1, &pool.budget)?)),
            &mut tally,
        );
    }
    assert!(tally.coarse >= 60 && tally.several >= 15 && tally.unreachable >= 3, "{tally:?}");
}

#[test]
fn so_do_those_of_tiles() {
    let mut tally = Tally::default();
    for seed in seeds(30) {
        check(
            seed,
            board(&mut Rng::with_seed(seed)),
            |pieces, pool| Some(Box::new(Sliding::new(pieces, 1, pool)?)),
            &mut tally,
        );
    }
    assert!(tally.coarse >= 25 && tally.several >= 2 && tally.unreachable >= 3, "{tally:?}");
}
