//! `plan`, and `replay` for plans.

use serde_json::json;

use crate::{Folder, ROOT};

const RIVER: &str = "samples/river.pddl samples/river-three.pddl";
const COURIERS: &str = "samples/couriers.pddl samples/couriers-monday.pddl";
const RINGS: &str = "samples/rings.pddl samples/rings-two.pddl";

fn samples() -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(format!("{ROOT}/samples"), folder.path("samples")).unwrap();
    folder
}

/// Three couriers and so many parcels among twelve depots.
fn busy(parcels: usize) -> String {
    let each = |count, write: &dyn Fn(usize) -> String| String::from_iter((0..count).map(write));
    let road = |a: usize, b: usize| format!("(road d{a} d{b}) (= (minutes d{a} d{b}) {}) ", 3 + a * b % 7);
    format!(
        "(define (problem busy) (:domain couriers) (:objects a b c - courier {} - parcel {} - depot)
           (:init (at a d0) (at b d4) (at c d9) (free a) (free b) (free c) {} {}) (:goal (and {})) (:metric minimize (total-cost)))",
        each(parcels, &|k| format!("p{k} ")),
        each(12, &|k| format!("d{k} ")),
        each(12, &|k| road(k, (k + 1) % 12) + &road((k + 1) % 12, k) + &road(k, (k + 5) % 12)),
        each(parcels, &|k| format!("(at p{k} d{}) ", k % 12)),
        each(parcels, &|k| format!("(at p{k} d{}) ", (5 * k + 3) % 12)),
    )
}

fn is_plan_file(text: &str) -> bool {
    text.lines().all(|line| line.starts_with("; ") || line.starts_with('(') && line.ends_with(')'))
}

#[test]
fn what_it_prints_is_a_plan_file_that_replays_as_text_and_as_json() {
    for (task, cost) in [(RIVER, 7), (COURIERS, 22), (RINGS, 15)] {
        let folder = samples();
        assert!(is_plan_file(&folder.run(&format!("fewest plan {task}")).says(0, "; read a task of").out));
        for form in ["", "--json", "--derive always", "--threads 1 --engine dijkstra"] {
            let played = folder.run(&format!("fewest plan {task} {form} | fewest replay {task} - --json")).json(0);
            assert_eq!(
                [&played["status"], &played["cost"], &played["goal"]],
                [&json!("replayed"), &json!(cost), &json!(true)]
            );
        }
    }
    let answer = samples().run(&format!("fewest plan {RIVER} --json")).json(0);
    assert_eq!(answer["steps"][0], json!({"move": "ferry", "args": ["goat", "near", "far"]}));
    assert_eq!(answer["start"]["atoms"][0], "(boat near)");
    assert!(samples().run(&format!("fewest plan {RIVER} --json --no-steps")).json(0).get("steps").is_none());
}

#[test]
fn no_plan_a_stop_and_a_plan_that_is_not_proved_are_different_answers() {
    let folder = samples().with("busy.pddl", busy(14));
    folder.run("sed 's/(eats wolf goat)/& (eats wolf cabbage)/' samples/river-three.pddl > hungry.pddl");
    let busy = "samples/couriers.pddl busy.pddl";
    for (arguments, status, words) in [
        ("samples/river.pddl hungry.pddl".into(), 1, "; unreachable\n"),
        (format!("{RIVER} --max-cost 6"), 3, "; no solution has fewer than 7 moves\n"),
        (format!("{busy} --max-memory 1K"), 3, "; stopped at the memory limit (--max-memory)\n"),
        (format!("{busy} --aim any"), 0, "; none costs less than"),
        (format!("{busy} --aim short --timeout 1s"), 0, "; none costs less than"),
        (format!("{busy} --max-memory 12M"), 3, "; none costs less than"),
    ] {
        let printed = folder.run(&format!("fewest plan {arguments}")).says(status, words).out;
        assert!(is_plan_file(&printed), "{printed}");
    }
    let first = folder.run(&format!("fewest plan {busy} --aim any --json | tee first.json")).json(0);
    // The walks of three couriers must not be multiplied into macros.
    assert!(first["states"].as_u64().unwrap() < 50_000, "{}", first["states"]);
    let better =
        folder.run(&format!("fewest plan {busy} --improve first.json --timeout 2s --json | tee better.json")).json(0);
    assert!(better["status"] == "bounded" && better["best"]["cost"].as_u64() < first["best"]["cost"].as_u64());
    assert_eq!(folder.run(&format!("fewest replay {busy} better.json --json")).json(0)["cost"], better["best"]["cost"]);
}

#[test]
fn derived_bounds_give_the_cost_of_a_blind_search_and_the_same_plan_on_any_threads() {
    let folder = samples().with("busy.pddl", busy(4));
    let [blind, one, two] = ["--derive never", "--threads 1", "--threads 2"]
        .map(|flags| folder.run(&format!("fewest plan samples/couriers.pddl busy.pddl --json {flags}")).json(0));
    assert!(one == two && one["cost"] == blind["cost"] && one["derived"].to_string().contains("saturated"), "{one}");
}

#[test]
fn a_bad_plan_says_where_and_why() {
    let folder =
        samples().with("bad.plan", "; mine\n(ferry goat near far)\n(ferry wolf near far)\n").with("none.plan", "");
    let words =
        "move 2, (ferry wolf near far), is illegal (bad.plan, line 3)\nit needs (boat near), which does not hold\n";
    folder.run(&format!("fewest replay {RIVER} bad.plan")).says(1, words);
    let played = folder.run(&format!("fewest replay {RIVER} bad.plan --json")).json(1);
    assert_eq!(
        [&played["status"], &played["step"], &played["line"], &played["move"]],
        [&json!("illegal"), &json!(2), &json!(3), &json!("ferry")]
    );
    folder.run(&format!("fewest replay {RIVER} none.plan")).says(1, "the goal is not met\nit needs (on wolf far)");
    folder.run(&format!("fewest plan {RIVER} --improve bad.plan")).says(2, "(bad.plan, line 3): it needs (boat near)");
    folder.run(&format!("fewest plan {RIVER} --improve none.plan")).says(2, "so there is no plan to improve");
    folder.run(&format!("echo '(fery goat near far)' | fewest replay {RIVER} -")).says(2, "did you mean `ferry`");
}

#[test]
fn the_wrong_command_or_the_wrong_order_says_what_is_right() {
    let folder = samples().with("empty.pddl", "");
    folder.run("fewest solve samples/river.pddl").says(2, "`fewest plan DOMAIN PROBLEM` solves it");
    folder.run(&format!("fewest replay {RIVER}")).says(2, "`fewest replay DOMAIN PROBLEM PLAN`");
    folder.run("fewest plan samples/river-three.pddl samples/river.pddl").says(2, "give the domain first");
    folder.run("fewest plan samples/river.pddl empty.pddl").says(2, "empty.pddl is empty");
    folder.run(&format!("fewest replay {RIVER} x --set n=1")).says(2, "cannot be used with");
}

#[test]
fn it_goes_on_disk_where_every_action_costs_1() {
    let folder = samples();
    let spilled =
        folder.run(&format!("fewest plan {RINGS} --spill disk --spill-after 0s --json | tee disk.json")).json(0);
    assert_eq!([&spilled["store"], &spilled["cost"]], [&json!("disk"), &json!(15)]);
    folder.run(&format!("fewest replay {RINGS} disk.json")).says(0, "the goal is met");
    folder.run(&format!("fewest plan {RINGS} --spill disk --spill-after 0s --max-cost 5")).says(3, "cost limit");
    folder.run(&format!("fewest plan {RIVER} --spill disk")).says(2, "another question");
    assert_eq!(folder.run(&format!("fewest plan {RINGS} --spill disk --json")).json(0)["resumed_from"], 5);
    folder.run(&format!("fewest plan {COURIERS} --spill disk")).says(2, "drop --spill, or the problem's `:metric`");
}

/// Its task has groups, pruned operators, symmetries and conditional effects, all of which a journal depends on.
#[test]
fn a_journal_of_format_1_resumes() {
    let folder = Folder::new().with("trays.pddl", include_str!("stored/trays.pddl"));
    folder.run("mkdir disk");
    let folder = folder.with("disk/fewest.journal", include_bytes!("stored/trays.journal"));
    let resumed = folder.run("fewest plan trays.pddl trays.pddl --json --spill disk").json(0);
    assert_eq!([&resumed["resumed_from"], &resumed["cost"]], [6, 13]);
}
