//! Every aim and engine against Dijkstra's search of the task as it was written.

use std::collections::{BTreeMap, BTreeSet};

use fewest_planner::{Aim, Derive};
use fewest_search::{Engine, Limits, Options, Outcome, Reason};

use super::{generator, load};
use crate::play::Game;
use crate::{Plan, Solver, Step, Task};

/// Larger tasks are passed over.
const MOST_STATES: usize = 1500;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let seeds = std::env::var("FEWEST_SEEDS").unwrap_or(format!("0..{usual}"));
    seeds.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}

/// The least cost and the steps of some plan, which is seldom the cheapest; `None` if there are too many states.
fn naive(task: &Task) -> Option<Option<(u64, Vec<Step>)>> {
    let (lifted, limits, mut calls) = (&*task.lifted, Limits::default(), Vec::new());
    for (number, action) in (0..).zip(&lifted.actions) {
        let longer = |calls: Vec<Vec<u32>>, &kind: &u32| {
            calls.iter().flat_map(|call| lifted.members[kind].iter().map(|&it| [&call[..], &[it]].concat())).collect()
        };
        calls.extend(action.kinds.iter().fold(vec![vec![number]], longer));
    }
    let (mut open, mut seen) = (BTreeSet::from([(0, BTreeMap::new(), Vec::new())]), BTreeSet::new());
    let (mut game, mut found) = (Game::new(lifted, &limits), None);
    while let Some((cost, state, path)) = open.pop_first() {
        if !seen.insert(state.clone()) {
            continue;
        } else if seen.len() > MOST_STATES {
            return found.map(Some);
        }
        game.changed = state.clone();
        if game.unmet().unwrap().is_none() {
            let steps = path.iter().map(|&place: &usize| Step::of(lifted, &calls[place])).collect();
            match found.replace((found.as_ref().map_or(cost, |first: &(u64, _)| first.0), steps)) {
                Some((least, _)) if least < cost => break,
                _ => {}
            }
        }
        for (place, call) in calls.iter().enumerate() {
            if let Ok((paid, _)) = game.step(call).unwrap() {
                let mut after = std::mem::replace(&mut game.changed, state.clone());
                after.retain(|row, holds| lifted.init.find(row).is_some() != *holds);
                open.extend(
                    (!seen.contains(&after)).then(|| (cost + u64::from(paid), after, [&path[..], &[place]].concat())),
                );
            }
        }
    }
    Some(found)
}

fn is_valid(task: &Task, plan: &Plan) -> bool {
    let replay =
        task.replay(&Vec::from_iter(plan.steps.iter().map(|step| step.0.clone())), &Limits::default()).unwrap();
    replay.illegal.is_none() && replay.unmet.is_none() && replay.cost == plan.cost
}

#[test]
fn random_tasks_have_the_cost_that_a_naive_search_finds() {
    let mut tally = BTreeMap::<_, u32>::new();
    for seed in seeds(600) {
        let text = generator::task(seed);
        let task = load(&text, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let Some(found) = naive(&task) else { continue };
        let (least, mut solver) =
            (found.as_ref().map(|found| found.0), Solver::new(&task, &Limits::default()).unwrap());
        let ways = [(Derive::Never, Engine::Auto), (Derive::Never, Engine::Dijkstra), (Derive::Always, Engine::Auto)];
        for (derive, engine) in ways {
            solver.derive = derive;
            let [one, two] = [1, 2].map(|threads| {
                let solved = solver.solve(&Options::default().engine(engine).threads(threads));
                solved.unwrap_or_else(|error| panic!("{error}\n{text}"))
            });
            assert!(one.report == two.report, "{text}");
            match &one.report.answer {
                Outcome::Found(plan) => {
                    assert!(Some(plan.cost) == least && is_valid(&task, plan), "{least:?} {plan:?}\n{text}")
                }
                other => assert!(least.is_none() && *other == Outcome::Unreachable, "{least:?}\n{text}"),
            }
            let kinds =
                ["saturated", "stubborn", "symmetr"].into_iter().filter(|kind| one.derived.concat().contains(kind));
            kinds.filter(|_| least > Some(1)).for_each(|kind| *tally.entry(kind).or_default() += 1);
        }
        *tally.entry(if least.is_some() { "plan" } else { "none" }).or_default() += 1;
        let Some((least, given)) = &found else { continue };
        for aim in [Aim::Any, Aim::Short] {
            (solver.aim, solver.derive, solver.given) = (aim, Derive::Auto, Some(&given[..]));
            match solver.solve(&Options::default()).unwrap().report.answer {
                Outcome::Found(plan) => assert!(plan.cost == *least && is_valid(&task, &plan), "{text}"),
                Outcome::Stopped(stop) if aim == Aim::Any && stop.reason == Reason::Aim => {
                    assert!(stop.lower_bound <= *least && is_valid(&task, &stop.best.unwrap()), "{text}");
                    *tally.entry("given").or_default() += 1;
                }
                other => panic!("{other:?}\n{text}"),
            }
        }
    }
    assert!(tally.len() == 6 && tally.values().all(|&count| count >= 15), "{tally:?}");
}

/// The fuzzer goes further. This keeps its kind of test among the usual ones.
#[test]
fn damaged_texts_are_refused_or_solved_and_never_panic() {
    let mut read = 0;
    for seed in seeds(3000) {
        let (text, mut random) =
            (generator::task(seed / 10).replace('(', " ( ").replace(')', " ) "), fastrand::Rng::with_seed(seed));
        let mut words = Vec::from_iter(text.lines().skip(1).flat_map(str::split_whitespace));
        for _ in 0..random.usize(1..3) {
            let (place, other) = (random.usize(..words.len()), random.usize(..words.len()));
            match random.u8(..4) {
                0 => words[place] = "",
                1 => words.swap(place, other),
                2 => words[place] = words[other],
                _ => {
                    words[place] =
                        ["()", "-", "?", "1.5", "-1", "either", "é", "\u{1b}", ":x", "(at?t)", "1e99"][other % 11]
                }
            }
        }
        let (text, limits) = (words.join(" "), Limits::default().max_memory(8 << 20));
        match load(&text, &text) {
            Ok(task) => {
                let solved =
                    Solver::new(&task, &limits).and_then(|solver| solver.solve(&Options::default().limits(limits)));
                assert!(solved.err().is_none_or(|error| !error.to_string().contains("has a fault")), "{text}");
                read += 1;
            }
            Err(message) => assert!(message.contains(".pddl:1:") && !message.contains('\u{1b}'), "{message}"),
        }
    }
    assert!(read > 50, "{read}");
}
