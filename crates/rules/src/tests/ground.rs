//! Operators against the interpreter, state by state.

use std::time::Duration;

use fewest_planner::sas::Sas;
use fewest_search::{Limits, Space, Successors};

use super::puzzles::Puzzle;
use super::{generator, seeds};
use crate::{Backend, Model, Solver, ground};

#[derive(Debug, Default)]
struct Tally {
    models: u32,
    with_task: u32,
    with_bags: u32,
    successors: usize,
    mishaps: u32,
}

fn compare(model: &Model, text: &str, tally: &mut Tally) {
    let limits = Limits::default().timeout(Duration::from_secs(5));
    let (fresh, width) =
        (|| Solver::new(model, Backend::Interpreter, &limits).unwrap().rules, model.program.layout.words());
    let (starts, mut random) = (fresh().starts().unwrap_or_default(), fastrand::Rng::with_seed(1));
    tally.models += 1;
    let Ok(task) = ground::task(&model.program, &starts, 300_000, &limits) else { return };
    tally.with_task += 1;
    tally.with_bags += u32::from(task.variables.all.iter().any(|variable| variable.bits.is_none()));
    let mut states = Vec::from_iter(starts.chunks(width).map(<[u64]>::to_vec));
    for _ in 0..if states.is_empty() { 0 } else { 40 } {
        let (state, rules, mut out, mut goals) =
            (states[random.usize(states.len() / 2..states.len())].clone(), fresh(), Successors::default(), Vec::new());
        let (codes, place) = (
            task.variables.read(&state),
            format!("in {} of\n{text}", model.program.layout.describe(model.program.layout.unpack(&state))),
        );
        let result = rules.interpret_expand(&state, &mut out).and_then(|()| rules.goals(&state, &mut goals));
        let mishaps = Vec::from_iter(
            task.mishaps.iter().filter(|mishap| mishap.condition.holds(&codes)).map(|mishap| mishap.dropped),
        );
        tally.mishaps += u32::from(!mishaps.is_empty());
        if let Err(error) = result {
            assert!(!error.is_fault() || !mishaps.is_empty(), "a fault is no mishap {place}");
            continue;
        }
        let drops = (0..model.program.layout.fields.len()).any(|field| rules.has_dropped(field));
        assert_ne!(drops, mishaps.is_empty(), "{mishaps:?} {place}");
        assert_eq!(task.goals.iter().any(|goal| goal.holds(&codes)), !goals.is_empty(), "{place}");
        let costs = out.costs.iter().copied().chain(std::iter::repeat(1));
        let expected = Vec::from_iter(out.cells.chunks(width).map(|after| task.variables.read(after)).zip(costs));
        let found = task
            .operators
            .iter()
            .filter(|operator| operator.precondition.holds(&codes))
            .map(|operator| (operator.after(&codes), operator.cost_in(&codes)));
        assert_eq!(Vec::from_iter(found.filter(|(after, _)| *after != codes)), expected, "{place}");
        tally.successors += expected.len();
        states.extend(out.cells.chunks(width).map(<[u64]>::to_vec));
    }
}

#[test]
fn the_task_of_random_programs_are_exactly_their_moves() {
    let mut tally = Tally::default();
    for seed in seeds(1000) {
        let text = format!("# seed {seed}\n{}", generator::model(seed / 2, seed % 2 == 1));
        Model::load("random.few", &text, &[], &Limits::default())
            .into_iter()
            .for_each(|model| compare(&model, &text, &mut tally));
    }
    println!("{tally:?}");
    assert!(
        tally.with_task > tally.models / 10 && tally.successors > tally.models as usize && tally.mishaps > 0,
        "{tally:?}"
    );
}

#[test]
fn so_are_those_of_random_puzzles_and_of_the_language_tests() {
    let mut tally = Tally::default();
    seeds(300).filter_map(Puzzle::random).for_each(|puzzle| compare(&puzzle.model, &puzzle.text, &mut tally));
    assert!(tally.with_task == tally.models && tally.with_bags > tally.models / 6, "{tally:?}");
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        Model::load("test.few", &text, &[], &Limits::default())
            .into_iter()
            .for_each(|model| compare(&model, &text, &mut tally));
    }
}

/// Holds an outline to the interpreter along a random walk, and returns how many moves it has had to explain.
fn compare_outline(model: &Model, sas: &Sas, text: &str) -> usize {
    let limits = Limits::default().timeout(Duration::from_secs(5));
    let (rules, width) =
        (Solver::new(model, Backend::Interpreter, &limits).unwrap().rules, model.program.layout.words());
    let (mut states, mut random, mut moves) = (rules.starts().unwrap_or_default(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..if states.is_empty() { 0 } else { 25 } {
        let count = states.len() / width;
        let (state, mut out, mut goals) =
            (&states[random.usize(count / 2..count) * width..][..width], Successors::default(), Vec::new());
        if rules.interpret_expand(state, &mut out).and_then(|()| rules.goals(state, &mut goals)).is_err() {
            continue;
        }
        let before = sas.variables.read_wide(state);
        let holds = |condition: &[u32]| sas.holds(condition, &|variable| before[variable]);
        assert!(goals.is_empty() || sas.goals.iter().any(holds), "a goal is lost in {before:?} of\n{text}");
        let applicable = Vec::from_iter(sas.operators().filter(|&operator| holds(&sas.preconditions[operator])));
        for (after, cost) in out.cells.chunks(width).zip(out.costs.iter().copied().chain(std::iter::repeat(1))) {
            let after = sas.variables.read_wide(after);
            let explains = |&operator: &u32| {
                let mut differing =
                    sas.after(operator, &before).into_iter().zip(&after).enumerate().filter(|it| it.1.0 != *it.1.1);
                u64::from(sas.costs[operator as usize]) <= cost
                    && differing.all(|(variable, _)| sas.may_give_any(operator, variable))
            };
            assert!(after == before || applicable.iter().any(explains), "{before:?} to {after:?} is lost in\n{text}");
            moves += usize::from(after != before);
        }
        states.extend(out.cells);
    }
    moves
}

#[test]
fn an_outline_has_every_move_and_every_goal_however_much_is_blurred() {
    let (mut moves, mut blurred) = (0, 0);
    for seed in seeds(1000) {
        let text = format!("# seed {seed}\n{}", generator::model(seed / 2, seed % 2 == 1));
        let Ok(model) = Model::load("random.few", &text, &[], &Limits::default()) else { continue };
        let steps = [300_000, [20, 200, 2000][seed as usize % 3]];
        if let Ok(sas) = ground::outline_from(&model.program, steps, &Limits::default()) {
            moves += compare_outline(&model, &sas, &text);
            blurred +=
                u32::from(sas.operators().any(|it| (0..sas.variables.all.len()).any(|own| sas.may_give_any(it, own))));
        }
    }
    assert!(moves > 2000 && blurred > 30, "{moves} and {blurred}");
}
