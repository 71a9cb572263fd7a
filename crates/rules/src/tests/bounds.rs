//! Derived heuristics against true distances, and the searches that use them against a naive one.

use std::collections::BTreeMap;

use fewest_planner::heuristics::{self, Cache, Context, Experience, Maximum, Setting};
use fewest_planner::sas::Sas;
use fewest_planner::task::{self, Task};
use fewest_search::parts::ThreadPool;
use fewest_search::{Direction, Engine, Limits, Options, Outcome};

use super::puzzles::Puzzle;
use super::seeds;
use crate::{Backend, Derive, Model, Solver, ground};

/// The words by which the parts of a heuristic are known.
const KINDS: [&str; 9] = [
    "neighbours",
    "the sum",
    "the largest",
    "with r",
    "views",
    "each end",
    "twos and threes",
    "dead places",
    "saturated",
];

/// For each kind, on how many levels it was exact for some state that is no goal.
type Tally = BTreeMap<&'static str, u32>;

fn task(puzzle: &Puzzle) -> Task {
    let mut task = ground::task(&puzzle.model.program, puzzle.start_cells(), u64::MAX, &Limits::default()).unwrap();
    task::tighten(&mut task, puzzle.start_cells());
    task
}

/// Tries every heuristic that the operators allow, on every level and in every state, and describes the first that is
/// too high.
fn overestimate(puzzle: &Puzzle, task: &Task, tally: &mut Tally) -> Option<String> {
    let sas = Sas::of(task, |_| &[], &Limits::default()).unwrap();
    overestimate_by(puzzle, Some(task), &sas, tally)
}

fn overestimate_by(puzzle: &Puzzle, task: Option<&Task>, sas: &Sas, tally: &mut Tally) -> Option<String> {
    let (options, starts) = (Options::default().threads(1), puzzle.start_cells());
    let (pool, cache) = (ThreadPool::new(&options), Cache::new(None, &Limits::default()));
    let is_two_ended = task.is_some() && puzzle.model.program.is_reversible;
    let setting = Setting {
        task,
        sas: Some(sas),
        starts,
        entries: 4,
        is_two_ended,
        has_images: false,
        may_go_depth_first: false,
    };
    // So steep a growth has LM-cut join wherever it adds to most of the sample.
    let sample = puzzle.states.chunks(sas.variables.words).rev().step_by(7).take(40).flatten();
    let experience = Experience { states: sample.copied().collect(), bound: 0, growth: 100.0 };
    let all = || heuristics::all(setting, &pool).unwrap();
    let mut kinds = all();
    kinds.extend(Maximum::new(setting, all()).filter(|_| all().len() > 1).map(|joined| Box::new(joined) as _));
    for heuristic in &mut kinds {
        while heuristic.price().is_some_and(|price| price.bytes < 1 << 18) {
            heuristic.refine(Context { experience: Some(&experience), ..Context::new(&pool, &cache) }).unwrap();
            let (name, ends) = (
                heuristic.describe().join("; "),
                [(Direction::Forward, &puzzle.to_goal), (Direction::Backward, &puzzle.from_start)],
            );
            for (direction, distances) in ends.into_iter().take(1 + usize::from(heuristic.is_two_ended())) {
                let mut estimates = vec![0; distances.len()];
                heuristic.raise(direction, &puzzle.states, &mut estimates);
                if let Some(id) = (0..distances.len()).find(|&id| estimates[id] > distances[id]) {
                    return Some(format!(
                        "{name} says {} in state {id}, for {}, in\n{}",
                        estimates[id], distances[id], puzzle.text
                    ));
                } else if estimates
                    .iter()
                    .zip(distances)
                    .any(|(estimate, distance)| estimate == distance && *distance > 1)
                {
                    KINDS
                        .iter()
                        .filter(|kind| name.contains(**kind))
                        .for_each(|kind| *tally.entry(kind).or_default() += 1);
                }
            }
        }
    }
    None
}

#[test]
pub(super) fn no_bound_exceeds_the_true_distance_in_any_state() {
    let mut tally = Tally::new();
    for puzzle in seeds(500).filter_map(Puzzle::random) {
        if let Some(found) = overestimate(&puzzle, &task(&puzzle), &mut tally) {
            panic!("{found}");
        }
    }
    assert!(KINDS.iter().all(|kind| tally.get(kind).is_some_and(|&count| count >= 3)), "{tally:?}");
}

#[test]
pub(super) fn nor_does_that_of_an_outline_however_much_is_blurred() {
    let mut tally = Tally::new();
    for (puzzle, first_steps) in seeds(150).filter_map(Puzzle::random).zip([30, 300, 3000].into_iter().cycle()) {
        if let Ok(sas) = ground::outline_from(&puzzle.model.program, [u64::MAX, first_steps], &Limits::default()) {
            overestimate_by(&puzzle, None, &sas, &mut tally).inspect(|found| panic!("{found}"));
        }
    }
    assert!(tally.get("saturated").is_some_and(|&count| count >= 30), "{tally:?}");
}

/// Choosing the step splits about as often as the guard does, but without it nothing would be known.
#[test]
fn an_outline_blurs_a_guard_before_an_argument() {
    let text = "const near = [[(p + by) % 99 for by in [0, 1, 98, 9, 90]] for p in 0..99]
                state at: [0..99; 4] = [0, 20, 40, 60]
                state was: [0..99; 4] = [0, 20, 40, 60]
                state turn: 0..4 = 0
                move step(q in near[at[turn]]) {
                  require all(at[j] != q and not (was[j] == q and at[j] == at[turn]) for j in 0..turn)
                  cost int(q != at[turn])
                  at[turn] = q
                  turn = (turn + 1) % 4
                  if turn == 0 { was = at }
                }
                goal at == [40, 60, 80, 1]";
    let model = Model::load("turns.few", text, &[], &Limits::default()).unwrap();
    let solver = Solver::new(&model, Backend::Auto, &Limits::default()).unwrap();
    let report = solver.solve(&Options::default().limits(Limits::default().max_memory(1 << 30))).unwrap();
    assert_eq!(report.answer.solution().unwrap().cost, 32);
    assert!(solver.derived().concat().contains("saturated"), "{:?}", solver.derived());
}

/// Robots on a ring, which may not meet. Each move reads all of them, and a place has more values than a byte.
#[test]
fn a_model_without_exact_operators_is_solved_by_its_outline() {
    let text = "const to = [40, 91, 139, 190, 243, 290]
                state at: [0..300; 6] = [10, 60, 110, 160, 210, 260]
                move step(k in 0..6, by in [1, -1]) {
                  let q = (at[k] + by) % 300
                  require all(abs(at[j] - q) > 1 for j in 0..6 if j != k)
                  at[k] = q
                }
                goal at == to";
    let model = Model::load("ring.few", text, &[], &Limits::default()).unwrap();
    let solver = Solver::new(&model, Backend::Auto, &Limits::default()).unwrap().derive(Derive::Always, None);
    assert_eq!(solver.solve(&Options::default()).unwrap().answer.solution().unwrap().cost, 183);
    assert!(solver.derived().concat().contains("saturated"), "{:?}", solver.derived());
}

#[test]
fn a_bound_that_is_broken_on_purpose_is_caught() {
    let faults: [fn(&mut Task); 3] = [
        |task| task.operators.iter_mut().take(1).for_each(|operator| operator.cost += 1),
        |task| drop(task.operators.pop()),
        |task| drop(task.goals.pop()),
    ];
    for (fault, kind) in faults.into_iter().flat_map(|fault| (1..5).map(move |kind| (fault, kind))) {
        let is_caught = |puzzle: Puzzle| {
            let mut task = task(&puzzle);
            fault(&mut task);
            overestimate(&puzzle, &task, &mut Tally::new()).is_some()
        };
        assert!((0..100).filter_map(|seed| Puzzle::random(5 * seed + kind)).any(is_caught), "kind {kind}");
    }
}

#[test]
pub(super) fn every_engine_agrees_with_a_naive_search() {
    let mut tally = BTreeMap::<_, u32>::new();
    for puzzle in seeds(500).filter_map(Puzzle::random) {
        let solver =
            Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap().derive(Derive::Always, None);
        // Depth-first search tries every path, and those are many if there is no solution, or moves are free.
        let is_short = puzzle.to_goal[0] < u64::MAX && !puzzle.text.contains("cost") && puzzle.to_goal[0] < 9;
        for engine in [Engine::Auto, Engine::AStar, Engine::Ida].into_iter().take(2 + usize::from(is_short)) {
            let [one, two] =
                [1, 2].map(|threads| puzzle.check(&solver, &Options::default().engine(engine).threads(threads)));
            assert_eq!(one, two, "{}", puzzle.text);
            *tally.entry((engine.name(), one.engine.name(), one.answer.is_some())).or_default() +=
                u32::from(!solver.derived().is_empty());
        }
        // Counting takes the same heuristics.
        if let Some(cost) = puzzle.to_goal[..puzzle.starts].iter().copied().min().filter(|&cost| cost < u64::MAX) {
            let blind = Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap();
            let [ours, theirs] = [&solver, &blind]
                .map(|solver| solver.routes(cost, &Options::default()).unwrap().unwrap().paths().clone());
            assert_eq!(ours, theirs, "{}", puzzle.text);
        }
    }
    let needed = [
        ("auto", "ida", true),
        ("auto", "ida", false),
        ("auto", "astar", true),
        ("auto", "astar", false),
        ("ida", "ida", true),
    ];
    assert!(needed.iter().all(|kind| tally.get(kind).is_some_and(|&count| count >= 10)), "{tally:?}");
}

/// Each move here carries one piece, so that one table of a sum is read alone.
#[test]
pub(super) fn sliding_on_any_graph_agrees_with_a_naive_search() {
    let mut summed = 0;
    for seed in seeds(60) {
        let (mut random, mut start) = (fastrand::Rng::with_seed(seed), Vec::from_iter(0..6));
        random.shuffle(&mut start);
        // A ring with a chord, or two that go one way.
        let (chord, [from, to]) = (random.usize(2..5), [(); 2].map(|()| random.usize(..6)));
        let chords = if random.bool() { [[0, chord], [chord, 0]] } else { [[0, chord], [from, to]] };
        let cost = ["", "", "cost a[t]", "cost 1 + t % 2", "cost 1 + a[1]"][random.usize(..5)];
        let text = format!(
            "state a: arrangement(0..6) = {start:?}
             move m(t in 0..6) {{
               let b = find(a, 0)
               require (t - b) % 6 in [1, 5] or t != b and [b, t] in {chords:?}
               {cost}
               swap(a[b], a[t])
             }}
             goal a == [k for k in 0..6]"
        );
        let puzzle = Puzzle::new(text).unwrap();
        let solver =
            Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap().derive(Derive::Always, None);
        let is_depth_first = puzzle.check(&solver, &Options::default()).engine == Engine::Ida;
        summed += u32::from(is_depth_first && solver.derived().iter().any(|words| words.contains("the sum")));
    }
    assert!(summed >= 10, "{summed}");
}

#[test]
fn cycles_of_breakpoints_never_exceed_the_true_distance() {
    let reverse = "move m(i in 0..N, j in i..N) { reverse(a[i..=j])";
    let signed = format!("{reverse}; reverse(r[i..=j]); for k in i..=j {{ r[k] = 1 - r[k] }}");
    let shift = "move t(i in 0..N, j in i + 1..N, k in 1..=j - i) { rotate(a[i..=j], k)";
    let both = format!("{reverse}; cost 2 }}\n{shift}; cost 5");
    for (n, twists, moves) in [(7, 1, reverse), (5, 2, &signed), (7, 1, &format!("{shift}; cost 4")), (6, 1, &both)] {
        let (home, moves) = (Vec::from_iter((0..n).map(|piece| (piece + 2) % n)), moves.replace('N', &n.to_string()));
        let text = format!(
            "state a: arrangement(0..{n}) = reversed({home:?})\nstate r: [0..{twists}; {n}] = [0; {n}]\n{moves} }}
             goal a == {home:?} and r == [0; {n}]"
        );
        let (puzzle, options) = (Puzzle::new(text).unwrap(), Options::default());
        let (task, pool, starts) = (task(&puzzle), ThreadPool::new(&options), puzzle.start_cells());
        let setting = Setting {
            task: Some(&task),
            sas: None,
            starts,
            entries: 4,
            is_two_ended: false,
            has_images: false,
            may_go_depth_first: false,
        };
        let (heuristic, mut estimates) =
            (heuristics::all(setting, &pool).unwrap().remove(0), vec![0; puzzle.to_goal.len()]);
        heuristic.raise(Direction::Forward, &puzzle.states, &mut estimates);
        assert!(
            estimates.iter().zip(&puzzle.to_goal).all(|(estimate, distance)| estimate <= distance),
            "{}",
            puzzle.text
        );
        assert!(n == 6 || heuristic.describe().concat().contains("cycles"), "{}", puzzle.text);
        let solver =
            Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap().derive(Derive::Always, None);
        puzzle.check(&solver, &options);
    }
}

#[test]
fn the_group_test_takes_each_goal_in_turn() {
    // Turns of three keep the parity, and the start is odd.
    for (other, cost) in [("[1, 2, 0]", None), ("[2, 1, 0]", Some(1))] {
        let text = format!(
            "state a: arrangement(0..13) = [1, 0] + [i for i in 2..13]
             move turn(i in 0..11, k in [1, -1]) {{ rotate(a[i..i + 3], k) }}
             goal a == [i for i in 0..13] or a == {other} + [i for i in 3..13]"
        );
        let model = Model::load("turns.few", &text, &[], &Limits::default()).unwrap();
        let solver = Solver::new(&model, Backend::Auto, &Limits::default()).unwrap().derive(Derive::Always, None);
        let report = solver.solve(&Options::default().max_cost(3)).unwrap();
        assert_eq!(
            (report.answer.solution().map(|found| found.cost), report.answer == Outcome::Unreachable),
            (cost, cost.is_none())
        );
    }
}

#[test]
fn a_pass_that_overruns_its_forecast_gives_way_on_any_threads() {
    let text = "state a: arrangement(0..8) = [7, 5, 3, 1, 6, 4, 2, 0]
                state b: arrangement(0..2) = [0, 1]
                move shift(by in [1, -1]) { rotate(a, by); cost 1 }
                move spin { reverse(a[0..2]); cost 1000 }
                move toggle { swap(b[0], b[1]); cost 1000 }
                goal a == [0, 1, 2, 3, 4, 5, 6, 7]";
    let model = Model::load("dear.few", text, &[], &Limits::default()).unwrap();
    let solve = |derive, threads| {
        let solver = Solver::new(&model, Backend::Interpreter, &Limits::default()).unwrap().derive(derive, None);
        solver.solve(&Options::default().threads(threads)).unwrap()
    };
    let (blind, one, two) = (solve(Derive::Never, 1), solve(Derive::Always, 1), solve(Derive::Always, 2));
    assert_eq!(one.answer.solution().unwrap().cost, blind.answer.solution().unwrap().cost);
    assert!(one == two && one.states < 30_000_000, "{} and {}", one.states, two.states);
}
