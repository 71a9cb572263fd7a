//! Random models with random promises, most of them false, against a naive search.

use std::collections::BTreeMap;

use fastrand::Rng;
use fewest_search::{Engine, Limits, Options, Outcome, Reason};

use super::puzzles::Puzzle;
use super::{seeds, symmetry};
use crate::promises::Diligence;
use crate::{Backend, Counterexample, Derive, Model, Solver};

/// A puzzle with up to three promises. Half have a variable too wide for a task, so that nothing is proved on one.
pub(super) fn promising(seed: u64) -> Option<Puzzle> {
    let mut random = Rng::with_seed(seed);
    let text = if seed % 6 == 5 { symmetry::symmetric(seed + 2) } else { Puzzle::random(seed)?.text };
    let mut text = text.split("symmetry").next()?.replace("reversible\n", "");
    let array = text.split_once("state ")?.1.split_once(':')?.0.to_string();
    if random.bool() {
        text = text.replace("goal ", "state wide: 0..1000 = 0\ngoal wide == 0 and ");
    }
    let estimates = [
        format!("count({array}[k] != k for k in 0..len({array})) / {}", random.u32(1..8)),
        format!("count({array}[k] != k for k in 0..len({array})) - {}", random.u32(0..5)),
        format!("{array}[0] * {}", random.u32(0..4)),
        format!("if {array}[0] == 1 then {} else 0", random.u32(1..9)),
    ];
    let symmetries =
        [format!("alike({array})"), format!("turn {{ rotate({array}, 1) }}"), format!("flip {{ reverse({array}) }}")];
    let promises = [
        "reversible".into(),
        format!("estimate {}", estimates[random.usize(..4)]),
        format!("symmetry {}", symmetries[random.usize(..3)]),
    ];
    let made = [1, 1, 2, 2, 4, 3, 5, 7][random.usize(..8)];
    let made = (0..3).filter(|place| made >> place & 1 == 1).map(|place| format!("{}\n", promises[place]));
    let text = text + &String::from_iter(made);
    Model::load("promising.few", &text, &[], &Limits::default()).ok().and_then(|_| Puzzle::new(text))
}

fn solver(puzzle: &Puzzle) -> Solver<'_> {
    Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap()
}

#[test]
pub(super) fn no_answer_rests_on_a_false_promise() {
    let mut tally = BTreeMap::<&str, u32>::new();
    for (seed, puzzle) in seeds(1300).filter_map(|seed| Some((seed, promising(seed)?))) {
        let (text, least) = (&puzzle.text, puzzle.to_goal[..puzzle.starts].iter().copied().min().unwrap());
        let cost = |outcome: &Outcome<_, _>| outcome.solution().map_or(u64::MAX, |found| found.cost);
        let trusted = solver(&puzzle).trust(true).solve(&Options::default());
        *tally.entry("misled").or_default() += u32::from(trusted.is_ok_and(|report| cost(&report.answer) != least));

        // With derived bounds from the first state, few answers need a promise at all.
        let mut solver = solver(&puzzle).derive(if seed / 7 % 4 == 1 { Derive::Always } else { Derive::Auto }, None);
        solver.diligence = Diligence { small: [1, 8, 64][seed as usize / 5 % 3], small_space: 0, confirming: 1 };
        let forced = if text.contains("estimate") { Engine::AStar } else { Engine::Auto };
        let options = Options::default().engine([Engine::Auto, forced][seed as usize / 11 % 2]).steps(seed % 4 > 0);
        let answer = solver.solve(&options).map(|report| report.answer);
        let kind = match solver.fault().map_or(answer, Err) {
            Err(error) => {
                let message = error.mistakes().remove(0).message;
                let named = ["reversible", "estimate", "symmetry"].into_iter().find(|it| message.contains(it));
                named.filter(|promise| text.contains(promise)).unwrap_or_else(|| panic!("{error}\n{text}"))
            }
            Ok(Outcome::Stopped(stop)) => {
                assert!(stop.reason == Reason::Promise && stop.lower_bound <= least, "{stop:?}\n{text}");
                assert!(!stop.least_if.is_empty() && stop.least_if.iter().all(|it| text.contains(it)), "{text}");
                if let Some(best) = stop.best.as_ref().filter(|_| !options.no_steps) {
                    let moves = Vec::from_iter(best.steps.iter().map(|step| step.0.clone()));
                    let replay = solver.replay(&best.start, &moves).unwrap();
                    assert!(replay.is_goal && replay.played == moves.len() && replay.cost == best.cost, "{text}");
                }
                if stop.best.is_some() { "best" } else { "stopped" }
            }
            Ok(answer) => {
                assert_eq!(cost(&answer), least, "{text}");
                "right"
            }
        };
        *tally.entry(kind).or_default() += 1;
    }
    let kinds = ["misled", "right", "best", "stopped", "reversible", "estimate", "symmetry"];
    assert!(kinds.iter().all(|kind| tally.get(kind).is_some_and(|&count| count >= 3)), "{tally:?}");
}

#[test]
fn what_is_proved_has_no_counterexample() {
    let (options, mut tally) = (Options::default(), BTreeMap::<_, u32>::new());
    for puzzle in seeds(1500).filter_map(promising) {
        let solver = solver(&puzzle);
        let (Ok(ledger), Ok(audit)) = (solver.ledger_to_solve(&options), solver.audit(10_000)) else { continue };
        let sure = ledger.sure();
        for counterexample in &audit.counterexamples {
            let is_proved = match counterexample {
                Counterexample::Irreversible { .. } => sure.is_reversible,
                Counterexample::Overestimate { .. } => sure.is_estimated,
                Counterexample::Asymmetric { .. } => sure.symmetry.is_some(),
            };
            assert!(!is_proved, "{counterexample:?}\n{}", puzzle.text);
        }
        for (kind, is_proved) in
            [sure.is_reversible, sure.is_estimated, sure.symmetry.is_some()].into_iter().enumerate()
        {
            *tally.entry(kind).or_default() += u32::from(is_proved);
        }
    }
    assert!(tally.values().all(|&count| count >= 5), "{tally:?}");
}

#[test]
fn rows_are_alike_only_if_the_text_cannot_tell_them_apart() {
    let is_proved = |more: &str, goal: &str| {
        let text = format!(
            "state t: [list(0..1000, 3); 3] = [[1, 2], [3], []]\nstate n: 0..3 = 0\nfn top(k) = t[k][len(t[k]) - 1]\n\
             move pour(a in 0..3, b in 0..=2) {{ require a != b and t[a] != []; let c = b; push(t[c], top(a)); pop(t[a]) }}\n\
             {more}\ngoal {goal}\nsymmetry alike(t)"
        );
        let model = Model::load("alike.few", &text, &[], &Limits::default()).unwrap();
        let solver = Solver::new(&model, Backend::Interpreter, &Limits::default()).unwrap();
        solver.ledger_to_solve(&Options::default()).is_ok_and(|ledger| ledger.sure().symmetry.is_some())
    };
    // Each flaw is guarded, so that no test near the start can find it.
    let far = |flaw: &str| format!("move odd(a in 0..3, b in 0..3) {{ require [999] in t; {flaw} }}");
    for fine in ["n = b; t[a] = []", "swap(t[a], t[b])", "n = count(len(x) > 1 for x in t)", "spell(a + 1); n = 1"] {
        assert!(is_proved(&far(fine), "any(top(k) == 1 and len(t[k]) == 3 for k in 0..3 if t[k] != [])"), "{fine}");
    }
    for flaw in [
        "t[0] = []",
        "n = a; t[a] = []",
        "require a < b; t[a] = t[b]",
        "t[(a + 1) % 3] = t[a]",
        "t[n] = []",
        "require top(2) == 1; n = 1",
        "let c = a; c = 0; t[c] = []",
        "for k in 0..3 { n = len(t[k]) % 3 }",
        "for x in t { n = len(x) % 3 }",
        "n = [len(x) for x in t][0] % 3",
        "n = find(t, [999])",
        "reverse(t[0..2])",
        "t[a] = [a]",
        "t[a] = []; cost a",
        "n = sum(k * len(t[k]) for k in 0..3) % 3",
        "n = count(t[k] == [] for k in 0..2)",
    ] {
        assert!(!is_proved(&far(flaw), "n == 2"), "{flaw}");
    }
    assert!(!is_proved("", "t[1] == [999]") && !is_proved("avoid t[0] == [999]", "n == 2"));
}
