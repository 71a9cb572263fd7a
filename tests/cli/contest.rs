//! `judge`, `relabel` and `factors`, and what every command offers.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::{Folder, run};

#[test]
fn every_alias_reaches_its_judge() {
    for alias in ["rainy-day", "uvalive-7263", "hihocoder-1251"] {
        assert_eq!(run(&format!("printf '111111\\n123123\\n' | fewest judge {alias}")).out, "2\n");
    }
    assert_eq!(run("echo 1 6 12 | fewest judge lightoj-1141").out, "Case 1: 2\n");
    assert_eq!(run("echo 1 1033 8179 | fewest judge poj-3126").out, "6\n");
    run("echo 6 12 | fewest judge uva-11730").says(0, "warning: standard input, line 1: the input ends without");
}

#[test]
fn answers_before_a_bad_case_or_a_stop_are_kept() {
    let folder = Folder::new().with("in", "3\n6 12\n6 2000000000000\n6 x\n");
    assert_eq!(
        folder
            .run("fewest judge lightoj-1141 in --strict")
            .says(2, "in, line 3: expected a target t from 1 to 1000")
            .out,
        "Case 1: 2\n"
    );
    assert_eq!(
        folder.run("fewest judge lightoj-1141 in --max-memory 1M").says(3, "line 3: stopped at the memory limit").out,
        "Case 1: 2\n"
    );
}

#[test]
fn each_answer_comes_before_the_next_case_is_typed() {
    let folder = Folder::new();
    let mut child =
        folder.command("fewest judge rainy-day").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (case, answer) in [("12\n11\n", "1"), ("1\r1\r", "0")] {
        child.stdin.as_ref().unwrap().write_all(case.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn factors_has_its_fields_and_statuses() {
    let steps =
        json!([{"move": "add", "args": [3], "state": {"n": 9}}, {"move": "add", "args": [3], "state": {"n": 12}}]);
    assert_eq!(
        run("fewest factors 6 12 --count --json").json(0),
        json!({"status": "found", "cost": 2, "paths": "1", "start": {"n": 6}, "steps": steps})
    );
    assert_eq!(run("fewest factors 6 12 --no-steps").out, "2 moves\n");
    assert_eq!(run("fewest factors 6 18446744073709551557 --json").json(1), json!({"status": "unreachable"}));
    assert_eq!(
        run("fewest factors 6 10000000000 --max-memory 1G --json").says(3, "needs 10.4 GiB").json(3)["reason"],
        "memory"
    );
    run("fewest factors 0 5").says(2, "the start must be 1 or more");
    run("fewest factors -6 12").says(2, "expected a whole number");
    for engine in ["bfs", "bidirectional", "dijkstra", "astar"] {
        let found = run(&format!("fewest factors 10 91 --count --json --engine {engine}")).json(0);
        assert_eq!([&found["cost"], &found["paths"], &found["engine"]], [&json!(10), &json!("7"), &json!(engine)]);
    }
}

#[test]
fn relabel_names_its_alphabet_and_drops_long_states() {
    let found = run("fewest relabel @@b b@ --json").json(0);
    assert_eq!(
        [&found["alphabet"], &found["start"], &found["steps"][1]["state"]],
        [&json!("@b"), &json!({"text": "@b"}), &json!({"text": "b@"})]
    );
    let folder = Folder::new().with("a", "a".repeat(1001)).with("b", "b".repeat(1001) + "\n");
    assert_eq!(
        folder.run("fewest relabel @a @b --json").json(0)["steps"],
        json!([{"move": "replace", "args": ["a", "b"]}])
    );
    assert_eq!(run("fewest relabel abab baba --alphabet ab --engine bfs --json").json(0)["cost"], 3);
    run("fewest relabel ab ba --engine bidirectional").says(2, "refused");
    run("fewest relabel ab abc").says(2, "equally long");
    assert!(!run("fewest relabel \"$(printf 'a\\033[m')\" bcde").says(0, "\\u{1b}").out.contains('\x1b'));
}

#[test]
fn every_command_has_an_example_completions_and_a_manual_entry() {
    let (manual, completions) = (run("fewest man").says(0, ".TH fewest 1").out, run("fewest completions bash").out);
    for command in "judge relabel factors solve plan explore check replay models stress completions man".split(' ') {
        let help = run(&format!("fewest {command} --help")).out;
        let (_, example) = help.split_once("Example:\n").unwrap();
        assert!(example.contains(&format!("fewest {command}")), "{example}");
        assert!(manual.contains(&format!("FEWEST {}", command.to_uppercase())) && completions.contains(command));
    }
    let plain = ["\\fB", "\\fI", "\\fR", "\\"].into_iter().fold(manual, |page, markup| page.replace(markup, ""));
    for synopsis in [
        "fewest stress [--seed N] [--runs N] [--time-limit TIME] [--json] PROBLEM -- COMMAND...\n",
        "fewest check [--set NAME=VALUE]... [--print EXPR]",
        "[--threads N] PROBLEM [FILE]\n",
    ] {
        assert!(plain.contains(synopsis), "{synopsis}");
    }
}

#[test]
fn errors_about_arguments_cannot_steer_the_terminal() {
    for line in [
        "factors 6 X",
        "X",
        "judge X",
        "solve hanoi --X",
        "solve hanoi --engine X",
        "solve hanoi X",
        "solve --json=X",
        "solve X",
    ] {
        let line = line.replace('X', "\"$(printf 'a\\033]0;b\\007\\r')\"");
        let ran = run(&format!("CLICOLOR_FORCE=1 fewest {line}")).says(2, "a\\u{1b}]0;b\\u{7}\\r");
        assert!(!ran.err.contains(['\x07', '\r']) && !ran.err.contains("\x1b]"), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_program_can_be_loaded_at_a_random_address() {
    const POSITION_INDEPENDENT: u16 = 3;
    assert_eq!(std::fs::read(crate::FEWEST).unwrap()[16..18], POSITION_INDEPENDENT.to_ne_bytes());
}
