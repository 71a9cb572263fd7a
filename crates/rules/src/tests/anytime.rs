//! The searches that promise nothing, on random models whose true costs are known.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use fewest_planner::heuristics::Work;
use fewest_search::{Limits, Options, Outcome, Reason, Solution, Space};

use super::puzzles::Puzzle;
use super::{generator, promises, seeds};
use crate::lang::distance::{self, Metric};
use crate::lang::interpret::Machine;
use crate::{Aim, Backend, Model, Move, Solver, State};

/// Under this aim the race has had about 40 ms before any exact search begins.
fn eager(model: &Model, aim: Aim, backend: Backend) -> Solver<'_> {
    let opening: Work = if aim == Aim::Least { 450_000_000 } else { 2_500_000 };
    let mut solver = Solver::new(model, backend, &Limits::default()).unwrap().aim(aim);
    solver.opening = opening;
    solver
}

fn moves_of(solution: &Solution<State, Move>) -> Vec<Move> {
    solution.steps.iter().map(|step| step.0.clone()).collect()
}

fn assert_replays(model: &Model, solution: &Solution<State, Move>) {
    let solver = Solver::new(model, Backend::Interpreter, &Limits::default()).unwrap();
    let replay = solver.replay(&solution.start, &moves_of(solution)).unwrap();
    let is_start = solver.starts().unwrap().contains(&solution.start);
    assert!(is_start && replay.is_goal && replay.cost == solution.cost, "{solution:?}\n{}", model.text());
}

#[test]
fn every_best_replays_no_bound_is_too_high_and_short_ends_with_the_least() {
    let mut tally = BTreeMap::<&str, u32>::new();
    for seed in seeds(120) {
        let Some(puzzle) = (if seed % 3 == 2 { promises::promising(seed) } else { Puzzle::random(seed) }) else {
            continue;
        };
        let (Puzzle { text, model, .. }, least) = (&puzzle, *puzzle.to_goal[..puzzle.starts].iter().min().unwrap());
        let (options, heard) = (Options::default().threads(1), Mutex::new(Vec::new()));
        // A promise that is seen to be false is an error.
        let Ok(plain) = Solver::new(model, Backend::Interpreter, &Limits::default()).unwrap().solve(&options) else {
            continue;
        };
        let listener = |best: Solution<State, Move>, bound: u64| {
            assert_replays(model, &best);
            assert!(bound <= least, "{bound} passes {least} in\n{text}");
            heard.lock().unwrap().push(best.cost);
        };
        let solve = |aim| eager(model, aim, Backend::Auto).on_best(listener).solve(&options).unwrap().answer;
        assert_eq!(solve(Aim::Least), plain.answer, "{text}");
        heard.lock().unwrap().clear();

        let short = solve(Aim::Short);
        assert_eq!(short.solution().map_or(u64::MAX, |found| found.cost), least, "{short:?}\n{text}");
        short.solution().into_iter().for_each(|found| assert_replays(model, found));
        let costs = std::mem::take(&mut *heard.lock().unwrap());
        assert!(costs.is_sorted_by(|a, b| a > b), "{costs:?}\n{text}");
        *tally.entry("improved").or_default() += u32::from(costs.len() > 1);

        let kind = match solve(Aim::Any) {
            Outcome::Stopped(stop) => {
                let best = stop.best.unwrap();
                assert!(stop.reason == Reason::Aim && stop.lower_bound < best.cost && stop.lower_bound <= least);
                let solver = eager(model, Aim::Short, Backend::Interpreter).improving(&best.start, &moves_of(&best));
                assert_eq!(solver.unwrap().solve(&options).unwrap().answer.solution().unwrap().cost, least, "{text}");
                "bounded"
            }
            answer => {
                assert_eq!(answer.solution().map_or(u64::MAX, |found| found.cost), least, "{text}");
                if least == u64::MAX { "unreachable" } else { "found" }
            }
        };
        *tally.entry(kind).or_default() += 1;
    }
    assert!(tally["bounded"] > 25 && tally["improved"] > 3 && tally["unreachable"] > 3, "{tally:?}");
}

#[test]
fn models_that_fault_and_drop_moves_keep_their_answers() {
    let (options, mut kept) = (Options::default().threads(1).max_cost(6), 0);
    for seed in seeds(80) {
        let Ok(model) = Model::load("random.few", &generator::model(seed, seed % 2 == 0), &[], &Limits::default())
        else {
            continue;
        };
        let limits = Limits::default().timeout(Duration::from_millis(50));
        let plain = Solver::new(&model, Backend::Auto, &limits).unwrap();
        let Ok(Outcome::Found(found)) = plain.solve(&options).map(|report| report.answer) else { continue };
        let solver = eager(&model, Aim::Least, Backend::Auto).on_best(|best, _| assert_replays(&model, &best));
        assert_eq!(solver.solve(&options).unwrap().answer, Outcome::Found(found), "{}", model.text());
        assert_eq!(solver.binding_domains(), plain.binding_domains(), "{}", model.text());
        kept += 1;
    }
    assert!(kept > 15, "{kept}");
}

#[test]
fn a_distance_is_0_just_where_the_goal_holds() {
    let (limits, mut tally) = (Limits::default(), [0; 3]);
    for seed in seeds(400) {
        let Ok(model) = Model::load("random.few", &generator::model(seed, seed % 2 == 0), &[], &limits) else {
            continue;
        };
        let program = &*model.program;
        let rules = Solver::new(&model, Backend::Interpreter, &limits).unwrap().rules.within(100_000);
        let (mut states, mut out) = (rules.starts().unwrap_or_default(), Default::default());
        let _ = states.get(..program.layout.words()).map(|start| rules.interpret_expand(start, &mut out));
        states.extend(out.cells);
        for (metric, is_bold) in [(Metric::Numeric, true), (Metric::Discrete, false), (Metric::Hamming, true)] {
            let Ok(distance) = distance::of_goal(program, metric, is_bold, &limits) else { continue };
            let measuring = program.only(None, Some(distance.clone()));
            for state in states.chunks(program.layout.words()).take(8) {
                let value = |expr| Machine::new(&limits).within(100_000).condition(&measuring, expr, state);
                if let (Ok(holds), Ok(distance)) = (value(program.goal.as_ref().unwrap()), value(&distance)) {
                    assert!(distance >= 0 && (distance == 0) == (holds == 1), "{distance} in\n{}", model.text());
                    tally[distance.min(2) as usize] += 1;
                }
            }
        }
    }
    assert!(tally.iter().all(|&count| count > 100), "{tally:?}");
}

#[test]
fn a_distance_goes_through_connectives_arrays_and_functions() {
    let head = "state a: [0..99; 4] = [9, 2, 7, 1]\nstate s: list(0..9, 4) = [3, 5]\nstate on: [bool; 3] = [true, false, false]
        fn rises() { for i in 1..4 { let drop = a[i - 1] - a[i]; if drop > 0 { return false } }; return a[0] == 5 }
        fn is_either(x) { if x > 50 { return true }; while x > 99 { }; return x == 4 }";
    for (goal, metric, distance) in [
        ("a[0] == 2 and a[1] > 4", Metric::Numeric, 10),
        ("a[0] == 2 and a[1] > 4", Metric::Discrete, 2),
        ("a[0] == 2 or not a[1] <= 4", Metric::Numeric, 3),
        ("a == [1, 2, 3, 4]", Metric::Numeric, 15),
        ("a == [1, 2, 3, 4]", Metric::Hamming, 4),
        ("a == [1, 2, 7, 10]", Metric::Unordered, 2),
        ("s == [3, 6, 0, 0]", Metric::Numeric, 3),
        ("all(on)", Metric::Numeric, 2),
        ("all(x in [0, 10] for x in a)", Metric::Numeric, 7),
        ("any(x in 20..30 for x in a)", Metric::Numeric, 11),
        ("any(x == 0 for x in s if x > 7)", Metric::Numeric, 1),
        ("rises()", Metric::Numeric, 17),
        ("is_either(a[0])", Metric::Numeric, 5),
    ] {
        let limits = Limits::default();
        let model = Model::load("goal.few", &format!("{head}\ngoal {goal}"), &[], &limits).unwrap();
        let start = Solver::new(&model, Backend::Interpreter, &limits).unwrap().rules.starts().unwrap();
        let expr = distance::of_goal(&model.program, metric, true, &limits).unwrap();
        assert_eq!(Machine::new(&limits).condition(&model.program, &expr, &start).unwrap(), distance, "{goal}");
    }
}

/// The first solution, which no exact search has had the time for.
fn first(text: &str, backend: Backend, threads: usize) -> Solution<State, Move> {
    let model = Model::load("hard.few", text, &[], &Limits::default()).unwrap();
    let solver = Solver::new(&model, backend, &Limits::default().max_memory(1 << 28)).unwrap().aim(Aim::Any);
    let Outcome::Stopped(stop) = solver.solve(&Options::default().threads(threads)).unwrap().answer else {
        panic!("an exact search has ended on\n{text}")
    };
    stop.best.inspect(|best| assert_replays(&model, best)).expect(text)
}

#[test]
fn each_kind_of_model_gets_a_solution_that_no_threads_change() {
    for text in [
        // Too wide to be grounded.
        "state at: [0..10 ** 6; 6] = [0; 6]\nmove go(i in 0..6, by in [-7, 1, 40]) { at[i] += by }\ngoal at == [999; 6]",
        // A group.
        "state a: arrangement(0..18) = [i * 7 % 18 for i in 0..18]\nmove turn { rotate(a, 1) }\n\
         move trade { swap(a[0], a[1]) }\ngoal a == [i for i in 0..18]",
        // Lists, whose goal is a function.
        "state s: [list(0..24, 7); 6] = [[(6 * k + r) * 7 % 24 for k in 0..4] for r in 0..6]\n\
         move carry(a in 0..6, b in 0..6) { require a != b and s[a] != []; push(s[b], s[a][len(s[a]) - 1]); pop(s[a]) }\n\
         fn falls(t) { for i in 1..len(t) { if t[i] > t[i - 1] { return false } }; return true }\n\
         goal all(falls(t) for t in s)",
        // A bag, with costs.
        "state t: [0..120; 9] = [i for i in 0..9]\nmove go(a in 0..117, by in 1..4) {\n\
         let i = find(t, a); require i >= 0 and a + by not in t; t[i] = a + by; sort(t); cost 1 + a * by % 5 }\n\
         goal t == [i for i in 108..117]",
        // Nothing but its hint says which way to go.
        "state a: [0..2; 60] = [0; 60]\nmove flip(i in 0..60) { a[i] = 1 - a[i] }\n\
         goal [false, true][int(sum(a) == 60)]\nhint -sum(a)",
    ] {
        assert_eq!(first(text, Backend::Auto, 1), first(text, Backend::Native, 4), "{text}");
    }
}

#[test]
fn an_endless_loop_where_no_exact_search_goes_costs_no_answer() {
    let far =
        "state a: [0..10 ** 6; 2] = [0; 2]\nmove go(i in 0..2) { a[i] += 1; while a[i] > 9 { } }\ngoal a == [3, 3]";
    let guarded = "state n: 0..99 = 0\nmove go { n += 1 }\nfn halves(x) { let k = x; while k % 2 == 0 { k /= 2 }; return k }\n\
                   goal n > 0 and halves(n) == 7";
    for (text, cost) in [(far, 6), (guarded, 7)] {
        let model = Model::load("loop.few", text, &[], &Limits::default()).unwrap();
        let report = eager(&model, Aim::Least, Backend::Native).solve(&Options::default()).unwrap();
        assert_eq!(report.answer.solution().unwrap().cost, cost);
    }
}
