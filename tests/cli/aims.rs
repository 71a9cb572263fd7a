//! Solutions that are not proved least: the aims, the best of a stop, and improving.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{Folder, Ran, run};

/// No exact search ends on this, and any guide solves it at once.
const WIDE: &str = "param far = 300
state at: [0..10 ** 6; 6] = [0; 6]
move go(i in 0..6, by in [1, 20]) { at[i] += by; spell(i, if by == 1 then 'a' else 'b') }
goal at == [far; 6]
show text(at)";

const CUBE: &str = r#"cube --set "scramble=F2 L' U B2 R D' F L2 B' U2 R' D F' R2 U' B L D2 F U R' B2 D L' F' U2""#;

fn wide() -> Folder {
    Folder::new().with("wide.few", WIDE)
}

/// The cost of the best solution of an answer, once that has been replayed.
#[track_caller]
fn replayed(folder: Folder, model: &str, answer: &Value) -> u64 {
    let cost = answer["best"]["cost"].as_u64().unwrap_or_else(|| panic!("{answer}"));
    let replay = folder.with("best.json", answer.to_string()).run(&format!("fewest replay {model} best.json --json"));
    assert_eq!(replay.json(0)["cost"], cost);
    assert!(answer["lower_bound"].as_u64().unwrap() < cost && answer.get("cost").is_none(), "{answer}");
    cost
}

#[test]
fn any_and_short_are_bounded_in_every_view() {
    let answer = wide().run("fewest solve wide.few --aim any --json").json(0);
    assert_eq!((&answer["status"], answer.get("reason")), (&json!("bounded"), None));
    assert!(replayed(wide(), "wide.few", &answer) >= 90);
    let folder = wide();
    let short = "fewest solve wide.few --aim short --timeout 2s";
    let text = folder.run(&format!("{short} --draw g.svg")).says(0, "90 moves; none has fewer than ");
    assert!(text.out.contains("[300, 300, 300, 300, 300, 300]") && folder.read("g.svg").contains("not proved least"));
    text.says(0, "no better bound was derived, since `at` takes more than 256 values").says(0, "`hint`");
    assert!(folder.run(&format!("{short} --brief")).says(0, "<=90 ").out.ends_with("b\n"));
    folder.run("fewest solve wide.few --aim any --each 'far=[1, 300]'").says(0, "far=1: 6 moves").says(0, "; none has");
    run("fewest solve pancake --aim short --count").says(0, "shortest sequence");
    run("fewest solve sliding --set 'tiles=[2, 1, 3, 4, 5, 6, 7, 8, 0]' --aim any").says(1, "unreachable");
    folder.run("fewest solve wide.few --aim short --spill s").says(2, "--aim least");
    let capped = folder.run("fewest solve wide.few --aim any --max-cost 89 --timeout 1s --json").json(3);
    assert_eq!(capped.get("best"), None);
}

#[test]
fn a_random_cube_takes_two_phases() {
    let answer = run(&format!("fewest solve {CUBE} --max-cost 24 --aim any --json"));
    assert!(replayed(Folder::new(), CUBE, &answer.json(0)) <= 24);
}

#[test]
fn every_stop_has_the_best_solution() {
    for (flags, reason) in [("--max-memory 24M", "memory"), ("--timeout 4s --max-memory 8G", "timeout")] {
        let answer = wide().run(&format!("fewest solve wide.few {flags} --json")).json(3);
        assert_eq!(answer["reason"], reason);
        replayed(wide(), "wide.few", &answer);
    }
    let folder = wide();
    let mut command = folder.command("exec fewest solve wide.few --aim short --timeout 100s --json");
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(Duration::from_secs(3));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let answer = Ran::from(child.wait_with_output().unwrap()).json(130);
    assert!(answer["reason"] == "interrupted" && answer["best"]["steps"][0]["shown"].is_array(), "{answer}");
    replayed(folder, "wide.few", &answer);
}

const COUNT: &str = "state n: 0..=99 = 0
move one { n += 1; spell('a') }
move ten { n += 10; spell('b') }
goal n == 21";

#[test]
fn a_fault_in_a_later_state_costs_no_solution() {
    let folder = Folder::new()
        .with("m.few", COUNT.replace("n += 10;", "n += 10 + 0 / (n - 10);"))
        .with("long", "one\n".repeat(21));
    folder.run("fewest solve m.few").says(2, "division");
    let answer = folder.run("fewest solve m.few --improve long --aim least --json").says(2, "division").json(2);
    assert_eq!((&answer["reason"], &answer["best"]["cost"]), (&json!("fault"), &json!(21)));
}

#[test]
fn moves_to_improve_are_held_to_the_goal_only_where_they_end() {
    let folder = Folder::new().with("m.few", format!("{COUNT} + 0 / (n - 15)")).with("long", "one\n".repeat(21));
    folder.run("fewest replay m.few long").says(0, "");
    folder.run("fewest solve m.few --improve long --aim any --brief").says(0, "21 ");
}

#[test]
fn moves_are_improved_from_any_form_and_refused_as_by_replay() {
    let folder =
        Folder::new().with("m.few", COUNT).with("named", "one\n".repeat(21)).with("spelt", "<=12 aaaaabaaaaaa");
    folder.run("fewest solve m.few --improve spelt --aim any --brief").says(0, "<=12 aaaaabaaaaaa");
    folder.run("fewest solve m.few --improve named --aim any --json > json; fewest solve m.few --improve json --aim any > text");
    for file in ["named", "spelt", "json", "text", "- < spelt"] {
        assert!(folder.run(&format!("fewest solve m.few --improve {file}")).says(0, "").out.starts_with("3 moves\n"));
    }
    folder.run("fewest solve m.few --improve named --max-cost 2").says(3, "--max-cost");
    for (moves, words) in [
        ("one\ntwo\n", "move 2, two, is illegal (bad, line 2)"),
        ("one\none(1)\n", "`one` takes no arguments"),
        ("aab", "3 legal moves, cost 3: the goal is not met"),
        ("aaxb", "no move that can be made here is spelt so"),
    ] {
        let folder = Folder::new().with("m.few", COUNT).with("bad", moves);
        folder.run("fewest replay m.few bad").says(1, words);
        folder.run("fewest solve m.few --improve bad").says(2, words);
    }
    folder.run("fewest solve m.few --improve missing").says(2, "missing");
}

#[test]
fn a_known_solution_shows_that_a_trusted_promise_is_false() {
    let model = format!("{}\nestimate if n == 10 then 50 else 0", COUNT.replace("21", "20"));
    let folder = Folder::new().with("m.few", model).with("best", "bb");
    folder.run("fewest solve m.few --trust --brief").says(0, "11 ");
    let answer = folder.run("fewest solve m.few --trust --improve best --aim least --json").json(3);
    assert_eq!((&answer["reason"], &answer["best"]["cost"]), (&json!("promise"), &json!(2)));
}

#[test]
fn check_reports_a_fault_in_a_hint() {
    let folder = Folder::new().with("m.few", format!("{COUNT}\nhint 1 / (n - 5)"));
    folder.run("fewest check m.few").says(2, "division");
    folder.run("fewest solve m.few --aim short").says(0, "3 moves");
}
