//! `--all`, `--each`, `--brief`, `states` and `--print`, and what models say with `show` and `spell`.

use serde_json::{Value, json};

use crate::{Folder, run};

const ROAD: &str = "enum pace { slow, fast }\nstate at: 0..=3 = 0\n\
    move step(how in pace) { at += 1 + int(how); if how == fast { spell('<', at, '>') } }\n\
    move rest { require false }\nshow [if i == at then '@' else '.' for i in 0..=3]\ngoal at == 3\n";

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn shown_steps_replay_as_text_and_as_json() {
    let folder = Folder::new().with("m.few", ROAD);
    folder.run("fewest solve m.few").says(0, "| @...\n  step(slow)  | .@..\n  step(fast)  | ...@\n");
    let answer = folder.run("fewest solve m.few --json").json(0);
    assert_eq!((&answer["start_shown"], &answer["steps"][0]["args"]), (&json!(["@..."]), &json!(["slow"])));
    for model in ["m.few", "sokoban", "hanoi", "pocket-cube"] {
        for flag in ["", "--json"] {
            folder.run(&format!("fewest solve {model} {flag} | fewest replay {model} -")).says(0, "the goal is met");
        }
    }
    folder.run("fewest solve m.few --draw m.svg && cat m.svg").says(0, ">...@</text>");
    folder.run("fewest models sokoban | grep -v ^draw | fewest solve - --draw s.svg && cat s.svg").says(0, ">•</text>");
    run("echo 'flip(three)' | fewest replay pancake -").says(1, "`flip` takes an integer");
}

#[test]
fn brief_answers_are_spelt_or_named() {
    let folder = Folder::new().with("m.few", ROAD).with("mixed.few", ROAD.replace("require false", "at = 2"));
    assert_eq!(folder.run("fewest solve m.few --brief --all").out, "2 <3>\n2 <2>\n");
    assert_eq!(folder.run("fewest solve mixed.few --brief --all").out, "2 <3>\n2 <2>\n2 rest\n");
    assert_eq!(run("fewest solve number-transformation --set t=11 --brief").says(1, "").out, "-1\n");
    assert_eq!(run("fewest solve hanoi --brief --max-cost 2").says(3, "--max-cost").out, "?\n");
}

#[test]
fn what_a_model_says_stays_text_and_a_fault_in_it_loses_no_answer() {
    let model = |message: &str| {
        format!("state n: 0..=1 = 0\nmove up {{ n = 1; spell({message}) }}\nshow text({message})\ngoal n == 1")
    };
    let folder = Folder::new().with("steers.few", model("\"\\u{1b}[2J<b>\"")).with("faults.few", model("1 / (n - 1)"));
    for line in ["solve steers.few", "solve steers.few --brief", "states steers.few --draw s.svg && cat s.svg"] {
        let out = folder.run(&format!("fewest {line}")).says(0, "\\u{1b}[2J").out;
        assert!(!out.contains('\x1b'), "{out}");
    }
    let error = run("fewest solve knight --set \"from=$(printf '\\033[2J\\302\\233')\"").says(2, "is no square").err;
    assert!(!error.contains(['\x1b', '\u{9b}']), "{error}");
    assert!(!folder.read("s.svg").contains("<b>"));
    folder.run("fewest solve faults.few").says(2, "division by zero").says(2, "up  n = 1");
    folder.run("fewest solve faults.few --brief").says(2, "division by zero").says(2, "1 up\n");
    assert_eq!(
        lines(&folder.run("fewest states faults.few --json").says(2, "division by zero").out)[0]["rows"][1]["cost"],
        1
    );
}

#[test]
fn each_case_has_a_line_and_the_worst_decides_the_status() {
    let folder = Folder::new().with("f", "5\n\n \r\n-1\n40\n2\n");
    let solve = |flags| folder.run(&format!("fewest solve hanoi --timeout 500ms --no-steps {flags}"));
    assert_eq!(solve("--each discs=@f --brief").says(2, "case 2, discs=-1").out, "31\n?\n?\n3\n");
    assert_eq!(solve("--each 'discs=[40, 1]' --brief").says(3, "").out, "?\n1\n");
    let cases = lines(&solve("--each discs=@f --json").out);
    let said = Vec::from_iter(cases.iter().map(|case| format!("{} {}", case["case"], case["status"])));
    assert_eq!(said, ["1 \"found\"", "2 \"error\"", "3 \"stopped\"", "4 \"found\""]);
    solve("--each 'pegs=2..=discs - 2' --count")
        .says(0, "pegs=2: unreachable\npegs=3: 31 moves; 1 shortest sequence\n");
    solve("--each disks=@f").says(2, "did you mean `discs`?");
    solve("--each 'discs=[true]'").says(2, "takes an integer");
    run("fewest solve hanoi --each 'discs=[1; 3]' --brief --all").says(2, "needs --json");
}

#[test]
fn endless_lists_stream_and_end_at_the_timeout() {
    run("fewest solve lattice-paths --each 'width=0..2 ** 62' --brief --no-steps | head -n 2").says(0, "4\n5\n");
    let all = "fewest solve lattice-paths --set width=40 --set height=40 --all=1000000000000";
    run(&format!("{all} --brief | head -n 1")).says(0, "80 RRR");
    let answer = &lines(&run(&format!("{all} --json --timeout 1s")).says(3, "").out)[0];
    assert_eq!((&answer["status"], &answer["cost"]), (&json!("stopped"), &json!(80)));
    assert!(!answer["solutions"].as_array().unwrap().is_empty());
    let slow = "state n: 0..9999 = 0\nmove up { n += 1 }\nshow text(sum(i % (n + 1) for i in 0..1000000))";
    let table =
        &lines(&Folder::new().with("m.few", slow).run("fewest states m.few --json --timeout 1s").says(3, "").out)[0];
    assert_eq!((&table["status"], &table["states"]), (&json!("stopped"), &json!(9999)));
}

#[test]
fn a_table_says_what_it_shows_and_is_drawn() {
    let folder = Folder::new();
    let table = folder.run("fewest states sokoban --set 'map=#@$. #' --only dead --draw t.svg");
    table.says(0, "6 states, with 3 dead ends\nthe hardest start has a best route of cost 1\n    | #@$. #\n");
    assert_eq!(folder.read("t.svg").matches(", dead end<").count(), 3);
    run("fewest states pancake --set n=30 --timeout 100ms --json")
        .says(3, "{\"status\":\"stopped\",\"reason\":\"timeout\"");
    run("fewest states number-transformation --set t=11 --only best").says(0, "no goal can be reached");
}

#[test]
fn values_are_printed() {
    assert_eq!(run("fewest check sokoban --print '[len(levels), -player[0]]'").says(0, "").out, "[1, -4]\n");
    assert_eq!(run("fewest check hanoi --print 'discs' --json").json(0), json!({ "status": "printed", "value": 5 }));
    run("fewest check hanoi --print 'disks'").says(2, "did you mean `discs`?");
}

#[test]
fn a_strict_uva_11730_takes_any_number_of_cases() {
    run("(yes '6 12' | head -n 600; echo 0 0) | fewest judge uva-11730 --strict").says(0, "Case 600: 2\n");
}

#[test]
fn another_goal_or_more_to_avoid_sets_the_promises_about_them_aside() {
    let heaps = "state heap: [0..=9; 3] = [5, 0, 0]\n\
                 move carry(from in 0..3, to in 0..3) { heap[from] -= 1; heap[to] += 1 }\n\
                 goal 0 not in heap\nestimate 9 * count(x == 0 for x in heap)\nhint 1 / 0\nsymmetry alike(heap)";
    let folder = Folder::new().with("heaps.few", heaps).with("moves", "carry(0, 2)");
    let solve = |flags: &str| folder.run(&format!("fewest solve heaps.few --trust --brief {flags}"));
    assert_eq!(solve("--goal 'heap == [3, 0, 2]'").says(0, "").out, "2 carry(0, 2) carry(0, 2)\n");
    solve("--goal '-heap[2] < -1' --avoid 'heap == [4, 0, 1]' --avoid 'heap == [3, 1, 1]' --no-steps").says(0, "4\n");
    solve("--avoid 'heap[2] > 0'").says(1, "-1");
    solve("--goal 'haep == []'").says(2, "the new goal:1:1").says(2, "did you mean `heap`");
    solve("--avoid 3").says(2, "what to avoid:1:1");
    folder.run("fewest explore heaps.few --avoid 'heap[1] > 0'").says(0, "6 states");
    folder.run("fewest replay heaps.few moves --goal 'heap[2] == 1'").says(0, "the goal is met");
    folder.run("fewest replay heaps.few moves --avoid 'heap[2] == 1'").says(1, "`avoid heap[2] == 1` rules out");
}

#[test]
fn solutions_within_a_slack_are_listed_with_their_costs_and_replay() {
    let folder =
        Folder::new().with("m.few", "state n: 0..=4 = 0\nmove add(k in 1..=3) { n += k; spell(k, ' ') }\ngoal n == 4");
    let listed = folder.run("fewest solve m.few --all --slack 1 --brief | tee all.txt").says(0, "").out;
    assert_eq!(listed, "2 1 3\n2 2 2\n2 3 1\n3 1 1 2\n3 1 2 1\n3 2 1 1\n");
    folder.run("fewest replay m.few all.txt").says(0, "the goal is met");
    let said = "7 sequences with no state twice: 3 of 2 moves, 3 of 3 moves, 1 of 4 moves; these are the first 4";
    folder.run("fewest solve m.few --all=4 --slack 9").says(0, said).says(0, "solution 4, of 3 moves:");
    folder.run("fewest solve m.few --slack 1").says(2, "--slack needs --all or --count");
}

#[test]
fn only_a_ranking_calls_a_state_the_hardest_of_several_starts() {
    let text = "state n: 0..=9 = 0\nstart(k in [8, 7]) { n = k }\nmove up { n += 1 }\nmove fall { n = 0 }\ngoal n == 9";
    let folder = Folder::new().with("m.few", text);
    let all = folder.run("fewest states m.few").says(0, "need not be a start, has a best route of 9 moves");
    all.says(0, "--only starts ranks the 2 starts");
    let rows = "  paths  to goal  state\n      1        2  n = 7\n      1        1  n = 8\n";
    let starts = folder.run("fewest states m.few --only starts --draw s.svg").says(0, rows);
    starts.says(0, "2 starts, and none without a solution\nthe hardest start has a best route of 2 moves\n    n = 7");
}

#[test]
fn each_may_be_repeated_and_a_later_one_may_depend_on_an_earlier() {
    let folder = Folder::new().with("n.txt", "2\n\n3\n");
    let each = |flags: &str| folder.run(&format!("fewest solve switches --no-steps --each {flags}"));
    let said = "n=1 wanted=0: 0 moves\nn=1 wanted=1: 1 move\nn=2 wanted=0: 0 moves\nn=2 wanted=1: 1 move\n";
    assert_eq!(each("n=1..=2 --each wanted=0..=n").says(0, "").out, format!("{said}n=2 wanted=2: 2 moves\n"));
    assert_eq!(
        each("wanted=1..=3 --each n=@- --brief < n.txt").says(2, "case 5, wanted=3 n=2").out,
        "1\n1\n2\n2\n?\n3\n"
    );
    let last = lines(&each("wanted=[2] --each n=3..5 --json").says(0, "").out).pop().unwrap();
    assert_eq!((&last["case"], last["values"].to_string()), (&2.into(), r#"{"wanted":"2","n":"4"}"#.into()));
    each("wanted=0..=n --each n=1..=2").says(2, "these depend on `n`, which varies faster");
    each("n=1..2 --each n=2..3").says(2, "--each has `n` twice");
    assert_eq!(each("n=1..9 --each wnated=0..1").says(2, "did you mean `wanted`").out, "");
    each("n=0..=1 --each wanted=1/n..2").says(2, "n=0: error: division by zero").says(2, "n=1 wanted=1: 1 move");
    folder
        .run("fewest solve pancake --each 'stack=[[2, 1]]' --each n=[5] --goal 'pile[0] == 2' --brief")
        .says(0, "0\n");
}

#[test]
fn top_and_unique_keep_what_sorting_and_counting_every_case_would() {
    let each =
        |flags: &str| run(&format!("fewest solve add-or-double --each from=1..=3 --each to=0..=40 --json {flags}"));
    let brief = |case: &serde_json::Value| (case["case"].as_u64(), case["cost"].as_u64(), case["steps"].clone());
    let mut all = lines(&each("--count").says(0, "unreachable").out);
    all.retain(|case| case["status"] == "found");
    for (flags, is_unique, top) in
        [("--top 7", false, 7), ("--unique", true, 0), ("--unique --top 7", true, 7), ("--top 999", false, 999)]
    {
        let mut wanted = Vec::from_iter(all.iter().filter(|case| !is_unique || case["paths"] == "1").map(brief));
        if top > 0 {
            wanted.sort_by_key(|case| std::cmp::Reverse(case.1));
            wanted.truncate(top);
        }
        assert_eq!(Vec::from_iter(lines(&each(flags).says(0, "").out).iter().map(brief)), wanted, "{flags}");
    }
    let sifted = run("fewest solve hanoi --each 'discs=[2, -1, 9, 3]' --top 3 --max-cost 99 --no-steps");
    let sifted = sifted.says(2, "case 2, discs=-1, has no answer").says(2, "case 3, discs=9, is left out");
    assert_eq!(sifted.out, "discs=3: 7 moves\ndiscs=2: 3 moves\n");
    run("fewest solve switches --each wanted=2..4 --unique").says(0, "no case has exactly one");
    run("fewest solve switches --each wanted=2..4 --top 1 --aim any").says(2, "--aim least");
    run("fewest solve switches --top 1").says(2, "--each");
}
