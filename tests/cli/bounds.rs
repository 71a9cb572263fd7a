//! Derived bounds, their tables, and symmetry, as the command offers them.

use serde_json::{Value, json};

use crate::{Folder, run};

/// A 15-puzzle that A* does not solve within the blind beginning.
const FIFTEEN: &str =
    "fewest solve sliding --set width=4 --set height=4 --set 'tiles=2 3 4 13 9 1 6 7 0 15 10 14 12 5 11 8'";

/// So many turns that a table of cosets leads.
const CUBE: &str = "fewest solve cube --set 'scramble=R U2 F L D B2 R F U L2 D B R2'";

/// An answer but for what depends on timing.
fn settled(mut answer: Value) -> Value {
    answer["backend"].take();
    answer
}

#[test]
fn a_hard_puzzle_is_solved_alike_on_any_threads_and_its_moves_replay() {
    let hanoi = "fewest solve hanoi --set pegs=4 --set 'from_pegs=2 2 0 2 0 3 2 0 0 0 0' --derive always";
    let pancakes = "fewest solve pancake --set 'stack=16 13 15 6 7 3 10 2 14 8 11 5 9 12 4 1'";
    for (line, engine, bound) in [
        (FIFTEEN, "ida", "the sum of tables of board {1, "),
        (CUBE, "ida", "a table of a colouring of "),
        ("fewest solve lights-out --set n=7", "ida", "linear algebra on on, modulo 2"),
        (hanoi, "astar", "towards each end"),
        (pancakes, "ida", "neighbours in pile"),
    ] {
        let [one, three] =
            [1, 3].map(|threads| settled(run(&format!("{line} --json --threads {threads}")).says(0, bound).json(0)));
        assert!(one == three && one["engine"] == engine, "{one}");
        let replay = line.replace("solve", "replay").replace(" --derive always", "");
        assert_eq!(run(&format!("{line} | {replay} - --json")).json(0)["cost"], one["cost"]);
    }
    run(pancakes).says(0, "16 moves").says(0, "\nbounds: neighbours in pile\nengine: IDA*");
    assert_ne!(run(&format!("{pancakes} --count --json")).json(0)["paths"], "0");
}

#[test]
fn a_blank_that_is_kept_in_variables_is_a_blank_all_the_same() {
    let model = "state g: [[0..16; 4]; 4] = [[2, 3, 4, 13], [9, 1, 6, 7], [0, 15, 10, 14], [12, 5, 11, 8]]
        state r: 0..4 = 2
        state c: 0..4 = 0
        move go([dr, dc] in [[-1, 0], [1, 0], [0, -1], [0, 1]]) { require inside(g, r + dr, c + dc); STEP; r += dr; c += dc }
        goal g == [[(4 * i + j + 1) % 16 for j in 0..4] for i in 0..4]";
    for step in ["swap(g[r][c], g[r + dr][c + dc])", "g[r][c] = g[r + dr][c + dc]; g[r + dr][c + dc] = 0"] {
        let folder = Folder::new().with("m.few", model.replace("STEP", step));
        folder.run("fewest solve m.few --timeout 60s").says(0, "44 moves").says(0, "the sum of tables of g {1, ");
    }
}

#[test]
fn small_questions_and_forced_choices_derive_nothing() {
    for flags in ["", "--derive never", "--derive always --engine bfs", "--derive always --store dense"] {
        assert_eq!(run(&format!("fewest solve top-spin {flags} --json")).json(0)["derived"], json!([]), "{flags}");
    }
    assert_eq!(run("fewest explore top-spin --json").json(0).get("derived"), None);
    run("fewest solve top-spin --engine astar").says(2, "A* needs an estimate");
    run("fewest solve sliding --engine ida --derive never").says(0, "engine: IDA* (path store)");
    run("fewest solve sliding --engine ida --store hash").says(2, "takes no store");
}

#[test]
fn the_wrong_parity_and_a_twisted_corner_are_unreachable() {
    run(&FIFTEEN.replace("2 3 4", "3 2 4")).says(1, "unreachable");
    for (old, new) in [("= first_twist\n", "= [1] + [0; 7]\n"), ("= first_flip\n", "= [0; 11] + [1]\n")] {
        let model = run("fewest models cube").out.replace(old, new);
        Folder::new().with("cube.few", model).run("fewest solve cube.few --timeout 60s").says(1, "unreachable");
    }
}

#[test]
fn a_stop_reports_the_bound_that_was_proved() {
    let stopped = run(&format!("{FIFTEEN} --max-cost 43 --derive always --json")).json(3);
    assert_eq!((&stopped["reason"], &stopped["lower_bound"]), (&json!("max-cost"), &json!(44)));
    let deep = "R U2 F' L D B2 R' F U' L2 D' B R2 U F2 L' D2 B' R U' F L2 D";
    let stopped =
        run(&format!("fewest solve cube --set \"scramble={deep}\" --derive always --engine ida --timeout 2s --json"))
            .json(3);
    assert!(stopped["reason"] == "timeout" && stopped["lower_bound"].as_u64() > Some(5), "{stopped}");
}

#[test]
fn depth_first_search_makes_do_with_little_memory() {
    let line = format!("{FIFTEEN} --max-memory 6M --threads 2 --timeout 60s --json");
    assert_eq!(run(&format!("{line} --derive never")).json(3)["reason"], "memory");
    assert_eq!(run(&line).json(0)["cost"], 44);
}

fn table_files(folder: &Folder) -> Vec<std::path::PathBuf> {
    let files = folder.path("t").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|kind| kind == "table")).collect()
}

#[test]
fn tables_of_cosets_and_of_tiles_are_kept_and_a_damaged_one_is_not_believed() {
    for (line, cost, bits) in [(CUBE, 13, 2), (FIFTEEN, 44, 1)] {
        let (folder, line) = (Folder::new(), format!("{line} --derive always --tables t --json"));
        assert_eq!(folder.run(&line).json(0)["cost"], cost);
        let (mut files, before) = (table_files(&folder), folder.run("ls -i t/*.table").out);
        assert_eq!(folder.run(&line).json(0)["cost"], cost);
        let after = folder.run("ls -i t/*.table").out;
        assert!(before.lines().all(|file| after.contains(file)), "{before}{after}");
        files.retain(|file| std::fs::read(file).unwrap()[32] == bits);
        let whole = Vec::from_iter(files.iter().map(|file| std::fs::read(file).unwrap()));
        for (file, bytes) in files.iter().zip(&whole) {
            let (kept, end) = (56 + (bytes.len() - 64) / 2, bytes.len() - 8);
            std::fs::write(file, [&bytes[..kept], &vec![0; end - kept], &bytes[end..]].concat()).unwrap();
        }
        assert_eq!(folder.run(&line).json(0)["cost"], cost);
        assert!(files.iter().zip(&whole).any(|(file, bytes)| std::fs::read(file).unwrap() == *bytes));
    }
}

#[test]
fn a_long_search_says_what_keeping_its_tables_would_save() {
    let tiles = "tiles=24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0";
    let line = format!("fewest solve sliding --set width=5 --set height=5 --set '{tiles}' --threads 1 --no-steps");
    // A slower machine takes longer to get as far, and a faster one to fill for as long.
    let is_noted = |seconds| run(&format!("{line} --timeout {seconds}s")).says(3, "").err.contains("with --tables DIR");
    assert!([10, 30, 90].into_iter().any(is_noted));
    assert_eq!(run(FIFTEEN).says(0, "44 moves").err, "");
}

#[test]
fn kept_tables_are_read_and_damaged_or_foreign_ones_are_rebuilt() {
    let (folder, line) =
        (Folder::new(), "fewest solve hanoi --set discs=7 --set pegs=4 --derive always --tables t --json");
    let (first, files) = (settled(folder.run(line).json(0)), table_files(&folder));
    let whole = Vec::from_iter(files.iter().map(|file| std::fs::read(file).unwrap()));
    let listing = || folder.run("ls -i t").out;
    let before = listing();
    assert!(files.len() > 2 && settled(folder.run(line).json(0)) == first && listing() == before);
    type Harm = fn(&[u8], &[u8]) -> Vec<u8>;
    let harms: [Harm; 5] = [
        |_, _| Vec::new(),
        |own, _| own[..own.len() - 1].to_vec(),
        |own, _| [&own[..56], &vec![99; own.len() - 64], &own[own.len() - 8..]].concat(),
        |own, _| [&own[..8], &[2], &own[9..]].concat(),
        |_, other| other.to_vec(),
    ];
    for harm in harms {
        (0..files.len()).for_each(|place| {
            std::fs::write(&files[place], harm(&whole[place], &whole[(place + 1) % files.len()])).unwrap()
        });
        assert_eq!(settled(folder.run(line).json(0)), first);
        assert!(files.iter().map(|file| std::fs::read(file).unwrap()).eq(whole.iter().cloned()));
    }
    Folder::new().with("t", "mine").run(line).says(0, "the tables could not be kept in t").says(0, "\"cost\":25");
}

#[test]
fn a_limit_on_files_costs_only_the_tables() {
    let ran =
        run("ulimit -f 1; fewest solve hanoi --set discs=9 --set pegs=4 --derive always --tables t --no-steps; ls t");
    assert!(!ran.says(0, "41 moves").says(0, "the tables could not be kept in t").out.contains("draft"));
}

#[test]
fn the_drafts_of_killed_runs_are_swept_and_no_other_files() {
    let draft = |process: u32| format!("{:032x}.{process}-0.draft", 7);
    let folder = Folder::new().with(&draft(1), "left").with(&draft(2), "in use").with("novel.1-0.draft", "mine");
    let in_use = std::fs::File::open(folder.path(&draft(2))).unwrap();
    in_use.lock().unwrap();
    folder.run("fewest solve pancake --tables .").says(0, "moves");
    assert_eq!(folder.run("ls *.draft").out, format!("{}\nnovel.1-0.draft\n", draft(2)));
}

#[test]
fn each_case_gets_its_own_answer_from_shared_tables() {
    let line = "fewest solve top-spin --set n=8 --each 'tokens=[[2, 1, 3, 4, 5, 6, 7, 8], [5, 3, 8, 1, 7, 2, 6, 4], [1, 1, 2, 2, 4, 3, 3, 4]]' --brief --no-steps";
    assert_eq!(run(&format!("{line} --derive always")).says(0, "").out, run(&format!("{line} --derive never")).out);
}

#[test]
fn a_symmetry_keeps_the_real_moves_and_a_false_one_is_named() {
    assert_eq!(run("fewest solve water-sort | fewest replay water-sort - --json").json(0)["goal"], true);
    let folder = Folder::new()
        .with("m.few", "state x: 0..6 = 0\nmove up { x += 1 }\ngoal x == 5\nsymmetry mirror { x = 5 - x }\n");
    folder.run("fewest solve m.few").says(2, "the symmetry `mirror` is false").says(2, "m.few:4:10");
    folder.run("fewest check m.few").says(1, "its image is x = 5, and only one of the two is a goal");
    assert_eq!(folder.run("fewest check m.few --json").json(1)["counterexamples"][0]["name"], "mirror");
    folder.run("fewest explore m.few").says(0, "6 states");
}

/// Its values are copied between variables, so each entry of a table has thousands of edges.
#[test]
fn a_table_that_overruns_its_price_gives_way_and_obeys_the_timeout() {
    let order = |order| format!("a = [a[i] for i in {order}]; cost 1 + a[0] * 10");
    let orders = ["[3, 2, 9, 1, 4, 0, 6, 5, 8, 7]", "[5, 3, 1, 0, 4, 7, 6, 9, 8, 2]", "[0, 6, 3, 1, 4, 5, 2, 7, 8, 9]"];
    let moves = String::from_iter((0..3).map(|k| format!("move m{k} {{ {} }}\n", order(orders[k]))));
    let state = "state a: arrangement(0..10) = [6, 3, 4, 8, 1, 2, 0, 7, 9, 5]\nstart(k in 0..10) { swap(a[0], a[k]) }";
    let folder = Folder::new().with("m.few", format!("{state}\n{moves}goal a == [k for k in 0..10]\n"));
    let solve = |flags| folder.run(&format!("timeout 60 fewest solve m.few --no-steps --json {flags}"));
    let blind = solve("--derive never");
    let status = blind.status;
    assert_eq!(solve("--derive always").json(status).get("cost"), blind.json(status).get("cost"));
    let stopped = solve("--derive always --engine astar --timeout 300ms");
    assert!(stopped.status <= 1 || stopped.json(3)["reason"] == "timeout");
}

/// A narrow dive takes 11 million states to get past these dead ends.
#[test]
fn a_short_dive_keeps_its_width() {
    let solved = run("fewest solve peg-solitaire --set 'last=[3, 6]' --json").json(0);
    assert!(solved["cost"] == 31 && solved["states"].as_u64().unwrap() < 3_000_000, "{}", solved["states"]);
}
