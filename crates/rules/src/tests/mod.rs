//! Native code against the interpreter, state by state and then in batches.
//! `FEWEST_SEEDS=0..100000` tries other models than the usual.

mod anytime;
mod bounds;
#[cfg(target_family = "wasm")]
mod browser;
mod cliffs;
mod deep;
mod generator;
mod ground;
mod promises;
mod puzzles;
mod symmetry;
mod values;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fewest_search::{Limits, Options, Space, Store, Successors};

use crate::compile::referee::{FUEL_PER_STEP, HEAVY};
use crate::compile::{Compiler, Condition, Native, Scratch};
use crate::space::Rules;
use crate::{Backend, Model, Solver};

/// Models that have shown faults in speculated code and in the placing of values.
const ONCE_WRONG: [u64; 5] = [279, 952, 1907, 5422, 6072];

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let seeds = std::env::var("FEWEST_SEEDS").ok();
    #[cfg(target_family = "wasm")]
    let seeds = seeds.or_else(browser::seeds);
    let seeds = seeds.unwrap_or(format!("0..{usual}"));
    seeds.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}

#[derive(Debug, Default)]
struct Tally {
    models: u32,
    states: u32,
    successors: usize,
    faults: u32,
    /// States without a fault that native code left to the interpreter.
    detours: u32,
    /// States that were not the first of their call.
    batched: u32,
    /// States on which native code did more work than the interpreter, and enough to matter.
    slower: u32,
}

fn compare(model: &Model, text: &str, most_states: usize, tally: &mut Tally) {
    // Now and then a random loop has a huge bound.
    let (program, limits) = (&model.program, Limits::default().timeout(Duration::from_secs(5)));
    let compiled = std::panic::catch_unwind(|| {
        Native::compile(Arc::clone(program), &Limits::default(), &mut Limits::default().budget().lease())
    });
    let native = compiled.ok().flatten().unwrap_or_else(|| panic!("not compiled:\n{text}"));
    let interpreter = || {
        Rules::new(
            program,
            limits.clone(),
            Compiler::new(program, &model.native, Backend::Interpreter, &limits).unwrap(),
        )
    };
    let (scratch, mut batch) = (Scratch::new(&Limits::default()), Batch::default());
    let width = program.layout.words();
    let mut states: Vec<Vec<u64>> =
        interpreter().starts().unwrap_or_default().chunks(width).map(<[u64]>::to_vec).collect();
    let mut random = fastrand::Rng::with_seed(1);
    tally.models += 1;
    for _ in 0..most_states {
        let Some(state) = states.get(random.usize(states.len() / 2..=states.len().max(1) - 1)).cloned() else { break };
        let place = || format!("in {} of\n{text}", program.layout.describe(program.layout.unpack(&state)));
        let (rules, mut expected, mut found) = (interpreter(), Successors::default(), Successors::default());
        let is_sound = rules.interpret_expand(&state, &mut expected).is_ok();
        if limits.check().is_err() {
            break;
        }
        if (0..program.layout.fields.len()).any(|field| rules.has_dropped(field)) {
            native.expand(&state, &interpreter().dropped, &mut found, &scratch).unwrap();
            assert!(found.ends.is_empty(), "a drop went unnoted {}", place());
        }
        found.cells.reserve(expected.cells.len() + Successors::<u64>::BATCH + 2 * width);
        let fuel = native.expand(&state, &rules.dropped, &mut found, &scratch).unwrap().fuel;
        tally.slower += u32::from(is_sound && fuel > HEAVY.max(FUEL_PER_STEP * cliffs::steps(program, &state)));
        if !found.ends.is_empty() {
            assert!(is_sound, "a fault was missed {}", place());
            assert_eq!((&found.cells, &found.costs), (&expected.cells, &expected.costs), "{}", place());
        }
        if let Some(toggles) = native.toggles() {
            assert!(is_sound && toggles.iter().map(|bits| state[0] ^ bits).eq(expected.cells.clone()), "{}", place());
        }
        batch.add(&state, &found, &rules);
        tally.states += 1;
        tally.successors += found.cells.len() / width;
        tally.faults += u32::from(!is_sound);
        tally.detours += u32::from(is_sound && found.ends.is_empty());
        for condition in [Condition::Goal, Condition::Estimate] {
            let (mut expected, mut found) = ([0], [0]);
            let is_sound = rules.evaluate(condition, &state, &mut expected).is_ok();
            if rules.limits.check().is_err() {
                return;
            } else if native.evaluate(condition, &state, &mut found, &scratch).unwrap().states == 1 {
                assert!(is_sound && found == expected, "a condition differs {}", place());
            } else {
                tally.detours += u32::from(is_sound && condition.of(program).is_some());
            }
        }
        states.extend(expected.cells.chunks(width).map(<[u64]>::to_vec));
    }
    tally.batched += batch.compare(&native, &interpreter(), &scratch, text);
}

/// The states that native code has expanded rightly one at a time, to be tried again all at once.
#[derive(Default)]
struct Batch {
    states: Vec<u64>,
    successors: Vec<Successors<u64>>,
    dropped: u64,
}

impl Batch {
    fn add(&mut self, state: &[u64], successors: &Successors<u64>, rules: &Rules) {
        if !successors.ends.is_empty() {
            self.states.extend(state);
            self.successors.push(successors.clone());
            self.dropped |= rules.dropped.first().map_or(0, |bits| bits.load(Relaxed));
        }
    }

    /// Returns how many states were expanded by a call that had already expanded another.
    fn compare(&self, native: &Native, rules: &Rules, scratch: &Scratch, text: &str) -> u32 {
        let (width, mut done, mut batched) = (rules.program.layout.words(), 0, 0);
        while done < self.successors.len() {
            let (mut found, mut expected) = (Successors::default(), Successors::default());
            found.cells.reserve(self.successors[done].cells.len() + Successors::<u64>::BATCH + 2 * width);
            native.expand(&self.states[done * width..], &[self.dropped.into()], &mut found, scratch).unwrap();
            for one in &self.successors[done..][..found.ends.len().max(1)] {
                expected.cells.extend(&one.cells);
                expected.costs.extend(&one.costs);
                expected.ends.push(expected.cells.len() / width);
            }
            assert_eq!(
                (&found.cells, &found.costs, &found.ends),
                (&expected.cells, &expected.costs, &expected.ends),
                "{text}"
            );
            (done, batched) = (done + found.ends.len(), batched + found.ends.len() as u32 - 1);
        }
        for condition in [Condition::Goal, Condition::Estimate] {
            let [mut found, mut expected] = [(); 2].map(|()| vec![0; self.successors.len()]);
            let done = native.evaluate(condition, &self.states, &mut found, scratch).unwrap().states;
            let is_sound = rules.evaluate(condition, &self.states[..done * width], &mut expected[..done]).is_ok();
            assert!(
                is_sound && found == expected || rules.limits.check().is_err(),
                "a batch of conditions differs in {text}"
            );
        }
        batched
    }
}

#[test]
fn random_models_have_the_same_successors_costs_and_faults() {
    compare_random_models(false, &ONCE_WRONG);
}

#[test]
fn so_do_random_models_with_lists_enums_and_procs() {
    compare_random_models(true, &[]);
}

fn compare_random_models(is_rich: bool, once_wrong: &[u64]) {
    let mut tally = Tally::default();
    for seed in seeds(600).chain(once_wrong.iter().copied()) {
        let text = format!("# seed {seed}\n{}", generator::model(seed, is_rich));
        let model = match Model::load("random.few", &text, &[], &Limits::default()) {
            Ok(model) => model,
            // A huge bound may fall in a constant.
            Err(error) if error.to_string().contains("too many steps") => continue,
            Err(error) => panic!("{error}\n{text}"),
        };
        compare(&model, &text, 40, &mut tally);
    }
    // The comparison means something only if models both run and fault, and native code does its own work.
    let Tally { states, successors, faults, detours, batched, slower, .. } = tally;
    println!("{tally:?}");
    // Native code copies a long list that the interpreter shares; the referee is there for that.
    let most_slower = if is_rich { states / 500 } else { 0 };
    // With 32 bits the seeds make other models, and a few more of those need it.
    let most_slower = if cfg!(target_family = "wasm") { states / 200 } else { most_slower };
    assert!(batched > states / 2 && slower <= most_slower, "{tally:?}");
    assert!(
        successors > states as usize && faults > states / 50 && faults < states / 2 && detours < states / 50,
        "{tally:?}"
    );
}

#[test]
fn the_language_tests_agree_too() {
    let mut tally = Tally::default();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        if let Ok(model) = Model::load("test.few", &text, &[], &Limits::default()) {
            compare(&model, &text, 10, &mut tally);
        }
    }
    assert!(tally.models > 50 && tally.detours < tally.states / 10, "{tally:?}");
}

#[test]
fn toggles_are_made_a_word_at_a_time_only_where_nothing_else_happens() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let buttons = Vec::from_iter((0..19).map(|_| [(); 3].map(|()| random.u8(..17))));
        let extra = ["", "", "", "; require on[0] or a > 3", "; on[16] = true", "; cost 2"][seed as usize % 6];
        let text = format!(
            "state on: [bool; 17] = [false; 17]\ngoal all(on)\n\
             move press([a, b, c] in {buttons:?}) {{ for i in [a, b, c] {{ on[i] = not on[i] }}{extra} }}"
        );
        let model = Model::load("toggles.few", &text, &[], &Limits::default()).unwrap();
        let solver = |backend| Solver::new(&model, backend, &Limits::default()).unwrap();
        let native = solver(Backend::Native);
        assert_eq!(native.rules.toggles().is_some(), extra.is_empty(), "{text}");
        compare(&model, &text, 10, &mut Tally::default());
        let [dense, hashed] = [Store::Dense, Store::Hash].map(|store| Options::default().store(store));
        assert_eq!(native.explore(None, &dense).unwrap().answer, native.explore(None, &hashed).unwrap().answer);
        assert_eq!(native.solve(&Options::default()).unwrap().answer, native.solve(&hashed).unwrap().answer);
    }
}
