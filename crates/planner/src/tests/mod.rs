//! Random classical tasks, written out whole, and each way of pruning them against that.
//! `FEWEST_SEEDS=0..100000` tries other tasks than the usual.

mod pruning;

use std::collections::HashMap;

use fastrand::Rng;
use fewest_search::memory::Budget;

use crate::sas::{Builder, Sas, TestId};
use crate::task::Variables;

/// The distance of a state that has no way to a goal.
pub(crate) const NO_WAY: u64 = u64::MAX;

pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    let seeds = std::env::var("FEWEST_SEEDS").unwrap_or(format!("0..{usual}"));
    seeds.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}

/// A test, which is one of several values or a disjunction in `odd` of a hundred calls.
fn test(builder: &mut Builder, random: &mut Rng, variable: usize, odd: u32) -> TestId {
    let (count, variables) = (builder.sas().values(variable), builder.sas().variables.all.len());
    let part = |builder: &mut Builder, random: &mut Rng| {
        let variable = random.usize(..variables);
        test(builder, random, variable, odd / 2)
    };
    match random.u32(..200) {
        roll if roll < odd => {
            builder.among(variable, Vec::from_iter((0..count).filter(|_| random.u8(..3) > 0))).unwrap()
        }
        roll if roll < 2 * odd => {
            let ways = (0..random.usize(2..7)).map(|_| vec![part(builder, random), part(builder, random)]).collect();
            builder.any(ways).unwrap()
        }
        _ => builder.sas().fact(variable, random.u32(..count)),
    }
}

/// A task, whose start has 0 in every variable.
pub(crate) fn task(seed: u64) -> (Sas, Vec<u32>) {
    let random = &mut Rng::with_seed(seed);
    let sizes = Vec::from_iter((0..random.usize(3..7)).map(|_| random.usize(2..6)));
    let (odd, dearest) = ([0, 0, 15, 30][random.usize(..4)], [1, 1, 3, 1000, Sas::DEAREST][random.usize(..5)]);
    let mut whole = Builder::new(Variables::packed(&sizes), &Budget::default()).unwrap();
    let builder = &mut whole;
    for label in 0..random.u32(10..45) {
        let mut variables = Vec::from_iter(0..sizes.len());
        random.shuffle(&mut variables);
        let read = &variables[random.usize(..2)..random.usize(2..4)];
        let tests = read.iter().map(|&variable| test(builder, random, variable, odd)).collect();
        let (cost, changed) = (if dearest == 1 { 1 } else { random.u32(..=dearest) }, &variables[..random.usize(1..3)]);
        for precondition in builder.ways(tests).unwrap() {
            let mut effect = Vec::new();
            for &variable in changed {
                let count = if random.u32(..100) < odd { 3 } else { 1 };
                let mut case = |_| {
                    let read = Vec::from_iter((0..count / 2 * random.usize(1..3)).map(|_| random.usize(..sizes.len())));
                    (
                        read.into_iter().map(|other| test(builder, random, other, odd)).collect(),
                        random.u32(..sizes[variable] as u32),
                    )
                };
                let cases = Vec::from_iter((0..count).map(&mut case));
                effect.extend(builder.cases(variable, &precondition, cases.into_iter()).unwrap());
            }
            builder.operator((label, cost), &precondition, effect).unwrap();
        }
    }
    let goal = (0..random.usize(2..=sizes.len())).map(|variable| test(builder, random, variable, odd)).collect();
    builder.goal(goal).unwrap();
    (whole.finish(), vec![0; sizes.len()])
}

pub(crate) fn applicable(sas: &Sas, values: &[u32]) -> Vec<u32> {
    sas.operators().filter(|&operator| sas.holds(&sas.preconditions[operator], &|variable| values[variable])).collect()
}

/// The states that some `moves` reach, the start first, and the least cost from each to a goal.
pub(crate) fn distances(sas: &Sas, start: &[u32], moves: impl Fn(&[u32]) -> Vec<u32>) -> (Vec<Vec<u32>>, Vec<u64>) {
    let (mut states, mut ids, mut edges, mut from) =
        (vec![start.to_vec()], HashMap::from([(start.to_vec(), 0)]), Vec::new(), 0);
    while let Some(values) = states.get(from).cloned() {
        for operator in moves(&values) {
            let to = *ids.entry(sas.after(operator, &values)).or_insert_with_key(|after| {
                states.push(after.clone());
                states.len() - 1
            });
            edges.push((from, to, u64::from(sas.costs[operator as usize])));
        }
        from += 1;
    }
    let is_goal = |values: &[u32]| sas.goals.iter().any(|goal| sas.holds(goal, &|variable| values[variable]));
    let mut distances = Vec::from_iter(states.iter().map(|values| if is_goal(values) { 0 } else { NO_WAY }));
    loop {
        let before = distances.clone();
        edges
            .iter()
            .rev()
            .for_each(|&(from, to, cost)| distances[from] = distances[from].min(distances[to].saturating_add(cost)));
        if distances == before {
            return (states, distances);
        }
    }
}
