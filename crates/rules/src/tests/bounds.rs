//! Derived bounds against true distances, and the searches that use them against a naive one.

use std::collections::BTreeMap;

use fewest_search::parts::Crew;
use fewest_search::{Direction, Engine, Limits, Options};

use super::puzzles::Puzzle;
use super::seeds;
use crate::derive::bound::{Bound, Workshop};
use crate::derive::case::Cases;
use crate::derive::pieces::{Ladder, Pieces};
use crate::derive::runs::Runs;
use crate::derive::table::Shelf;
use crate::derive::tokens::Tokens;
use crate::derive::{invariant, split};
use crate::{Backend, Derive, Solver};

/// The words by which the parts of a bound are known.
const KINDS: [&str; 8] =
    ["neighbours", "the sum", "the largest", "with r", "views", "each end", "twos and threes", "dead places"];

/// For each kind, on how many rungs it was exact for some state that is no goal.
type Tally = BTreeMap<&'static str, u32>;

fn cases(puzzle: &Puzzle) -> Cases {
    let mut cases = split::cases(&puzzle.model.program, puzzle.start_cells(), u64::MAX, &Limits::default()).unwrap();
    invariant::tighten(&mut cases, puzzle.start_cells());
    cases
}

/// Tries every bound that the cases allow, on every rung and in every state, and describes the first that is too high.
fn overestimate(puzzle: &Puzzle, cases: &Cases, tally: &mut Tally) -> Option<String> {
    let (options, starts) = (Options::default().threads(1), puzzle.start_cells());
    let (crew, shelf) = (Crew::new(&options), Shelf::new(None, &Limits::default()));
    let (pieces, mut bounds) = (Pieces::new(cases, starts, &crew.budget), Vec::<Box<dyn Bound>>::new());
    bounds.extend(pieces.iter().map(|pieces| Box::new(Ladder::new(pieces, 4, &crew).unwrap()) as _));
    bounds.extend(Runs::new(cases, starts, 4, puzzle.model.program.is_reversible).map(|runs| Box::new(runs) as _));
    bounds.extend(Tokens::new(cases, starts).map(|tokens| Box::new(tokens) as _));
    for bound in &mut bounds {
        while bound.price().is_some_and(|price| price.bytes < 1 << 18) {
            bound.climb(Workshop { crew: &crew, shelf: &shelf }).unwrap();
            let (name, ends) = (
                bound.describe().join("; "),
                [(Direction::Forward, &puzzle.to_goal), (Direction::Backward, &puzzle.from_start)],
            );
            for (direction, distances) in ends.into_iter().take(1 + usize::from(bound.is_two_ended())) {
                let mut estimates = vec![0; distances.len()];
                bound.raise(direction, &puzzle.states, &mut estimates);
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
        if let Some(found) = overestimate(&puzzle, &cases(&puzzle), &mut tally) {
            panic!("{found}");
        }
    }
    assert!(KINDS.iter().all(|kind| tally.get(kind).is_some_and(|&count| count >= 3)), "{tally:?}");
}

#[test]
fn a_bound_that_is_broken_on_purpose_is_caught() {
    let faults: [fn(&mut Cases); 3] = [
        |cases| cases.moves.iter_mut().take(1).for_each(|case| case.cost += 1),
        |cases| drop(cases.moves.pop()),
        |cases| drop(cases.goals.pop()),
    ];
    for (fault, kind) in faults.into_iter().flat_map(|fault| (1..5).map(move |kind| (fault, kind))) {
        let is_caught = |puzzle: Puzzle| {
            let mut cases = cases(&puzzle);
            fault(&mut cases);
            overestimate(&puzzle, &cases, &mut Tally::new()).is_some()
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
        // Counting takes the same bounds.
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
