//! `solve`, `explore`, `check`, `replay` and `models`.

use serde_json::json;

use crate::{Folder, ROOT, run};

#[test]
fn every_built_in_model_is_worth_solving_keeps_its_promises_and_replays() {
    let listed = run("fewest models --json").json(0);
    let names =
        Vec::from_iter(listed["models"].as_array().unwrap().iter().map(|model| model["name"].as_str().unwrap()));
    let files =
        std::fs::read_dir(format!("{ROOT}/models")).unwrap().filter(|file| file.as_ref().unwrap().path().is_file());
    assert_eq!(names.len(), files.count());
    for name in names {
        let folder = Folder::new();
        let found = folder.run(&format!("fewest solve {name} --json --native --threads 3 | tee moves")).json(0);
        assert!(found["cost"].as_u64().unwrap() > 0 && found["backend"] == "native", "{name}");
        // Its 10^16 solutions take gigabytes to count, and one takes a minute on the interpreter.
        if name == "peg-solitaire" {
            assert_eq!(folder.run("fewest replay peg-solitaire moves --json").json(0)["cost"], 31);
            folder.run("fewest check peg-solitaire --max-states 3000").says(0, "passed");
            continue;
        }
        let plain = folder.run(&format!("fewest solve {name} --json --interpret --threads 1 --store hash")).json(0);
        assert_eq!((&plain["steps"], &plain["backend"]), (&found["steps"], &json!("interpreter")), "{name}");
        for replay in [
            format!("fewest replay {name} moves --json"),
            format!("fewest solve {name} --count | fewest replay {name} - --json"),
            format!("fewest solve {name} --brief | fewest replay {name} - --json"),
        ] {
            assert_eq!(folder.run(&replay).json(0)["cost"], found["cost"], "{name}");
        }
        folder
            .run(&format!("fewest models {name} > copy.few && fewest check copy.few --max-states 3000"))
            .says(0, "passed");
    }
}

#[test]
fn the_contest_models_agree_with_the_contest_solvers() {
    let mut random = fastrand::Rng::with_seed(7);
    let answer = |line: String| {
        let found: serde_json::Value = serde_json::from_str(&run(&format!("{line} --json")).out).unwrap();
        ["status", "cost", "paths"].map(|field| found[field].clone())
    };
    for _ in 0..30 {
        let (s, t) = (random.u32(1..100), random.u32(1..3000));
        assert_eq!(
            answer(format!("fewest solve number-transformation --set s={s} --set t={t} --count")),
            answer(format!("fewest factors {s} {t} --count"))
        );
        for (model, length) in [("relabel", random.usize(1..7)), ("relabel-by-map", random.usize(1..40))] {
            let [from, to] = [(); 2].map(|()| String::from_iter((0..length).map(|_| random.char('1'..='4'))));
            let expected = answer(format!("fewest relabel {from} {to} --alphabet 1234"));
            assert_eq!(
                answer(format!("fewest solve {model} --set from={from} --set to={to} --set alphabet=1234")),
                expected,
                "{from} {to}"
            );
        }
    }
}

#[test]
fn the_engine_follows_the_model_and_a_doubtful_choice_is_refused() {
    for (model, engine) in
        [("peg-solitaire", "astar"), ("crucible", "dijkstra"), ("hanoi", "bidirectional"), ("water-jugs", "bfs")]
    {
        assert_eq!(run(&format!("fewest solve {model} --json")).json(0)["engine"], engine);
    }
    for flags in [
        "crucible --engine bfs",
        "water-jugs --engine bidirectional",
        "hanoi --engine astar",
        "switches --set n=99 --store dense",
    ] {
        run(&format!("fewest solve {flags}")).says(2, "that choice is refused");
    }
}

#[test]
fn an_answer_says_what_it_depends_on() {
    assert_eq!(run("fewest solve add-or-double --set from=9 --set to=5 --json").json(1)["bounded_by"], json!(["n"]));
    run("fewest solve add-or-double").says(0, "within the domain of n, 0..=250");
    let wide = "state on: [bool; 100] = [false; 100]\nmove toggle(i in 0..3) { on[i] = true }\ngoal all(on[..3])";
    Folder::new().with("m.few", wide).run("fewest solve m.few").says(0, "toggle(2)  on[2] = true\n");
    run("fewest solve lights-out").says(0, "| 1 # # #\n");
    let stopped = run("fewest solve hanoi --max-cost 30 --json").json(3);
    assert_eq!([&stopped["reason"], &stopped["lower_bound"]], [&json!("max-cost"), &json!(31)]);
    let explored = run("fewest explore switches --set n=5 --depth 2 --json").json(0);
    assert_eq!([&explored["layers"], &explored["complete"]], [&json!([1, 5, 10]), &json!(false)]);
}

#[test]
fn check_finds_broken_promises_and_says_what_it_covered() {
    let line = "state n: 0..=9 = 0\nmove go(d in [1, -1]) { n += d; cost 2 + d }\ngoal n == 9\n";
    let folder = Folder::new()
        .with("back.few", format!("{line}reversible"))
        .with("far.few", format!("{line}estimate 4 * (9 - n)"));
    folder.run("fewest check back.few").says(1, "no move of cost 1 leads back").says(1, "covered 10 states: all");
    let expected = json!([{"promise": "estimate", "state": {"n": 8}, "estimate": 4, "cost": 3, "steps": [{"move": "go", "args": [1]}]}]);
    assert_eq!(folder.run("fewest check far.few --json").json(1)["counterexamples"], expected);
    run("fewest check hanoi --max-states 10").says(0, "covered only the nearest 10 states");
}

#[test]
fn replay_names_the_first_illegal_move_and_why() {
    let cases = [
        (
            "hanoi",
            "lift(0, 1)\n# comment\nlift(0, 1)",
            1,
            "move 2, lift(0, 1), is illegal (moves, line 3)\n`require to not in peg[0..disc]`",
        ),
        ("hanoi", "lift(0, 7)", 1, "not among the choices"),
        ("hanoi", "lift(0, 0)", 1, "it changes nothing"),
        ("hanoi", "lfit(0, 1)", 1, "did you mean `lift`?"),
        ("hanoi", "lift('a')", 1, "takes an integer, then an integer"),
        ("hanoi", "lift(0, 1)", 1, "1 legal move, cost 1: the goal is not met"),
        ("hanoi", "lift(0, 1) lift(0, 2", 2, "moves, line 1"),
        ("hanoi", "31 moves\n", 2, "announces 31 moves, but 0 follow"),
        ("hanoi", "{\"status\": \"unreachable\"}", 2, "holds no moves"),
        ("hanoi", "{\"start\": {\"peg\": [0]}, \"steps\": []}", 2, "is no start of this model"),
        ("sokoban", "push(‘U’)", 2, "curly"),
        ("knight", "jump(-2, 1)", 1, "takes `file` out of its domain, 0..=7"),
        ("combination-lock", "turn(0, 1)", 1, "`avoid wheels in dead_ends`"),
    ];
    for (model, moves, status, words) in cases {
        Folder::new().with("moves", moves).run(&format!("fewest replay {model} moves")).says(status, words);
    }
}

#[test]
fn replay_takes_moves_as_the_model_spells_them() {
    let level = "sokoban --set 'map=7#|#@ $ .#|7#'";
    for (model, moves, status, words) in [
        (level, "rRR", 0, "3 legal moves, cost 3: the goal is met"),
        (level, "3 rRR", 0, "the goal is met"),
        (level, "r\nR R\n", 0, "the goal is met"),
        (level, "rR", 1, "the goal is not met"),
        (level, "4 rRR", 2, "4"),
        (level, "rRRR", 1, "R"),
        ("cube --set \"scramble=U2 R'\"", "R U2", 0, "2 legal moves, cost 2: the goal is met"),
        ("cube --set \"scramble=U2 R'\"", "R U U", 0, "3 legal moves"),
        ("cube --set \"scramble=U2 R'\"", "R' U2", 1, "the goal is not met"),
        ("pancake --set 'stack=[3, 1, 2]'", "2 flip(3) flip(2)", 0, "the goal is met"),
    ] {
        Folder::new().with("moves", moves).run(&format!("fewest replay {model} moves")).says(status, words);
    }
}

#[test]
fn replay_passes_over_any_prose_round_a_printed_solution_but_over_no_move() {
    let printed = run("fewest solve pancake --set 'stack=[3, 1, 4, 2]' --count").out;
    let replay =
        |text: String| Folder::new().with("moves", text).run("fewest replay pancake --set 'stack=[3, 1, 4, 2]' moves");
    for prose in ["bounds: two (of three) were used", "verified", "took 3 ms", "see flip(3) above"] {
        replay(format!("{prose}\n{printed}{prose}\n")).says(0, "4 legal moves, cost 4: the goal is met");
    }
    replay(printed.split_once('\n').unwrap().1.into()).says(0, "the goal is met");
    replay(format!("{printed}flip(2)\n")).says(2, "announces 4 moves, but 5 follow");
    replay(format!("{printed}flip\n")).says(2, "announces 4 moves, but 5 follow");
    replay(printed.replacen("flip(4)", "flip(4", 1)).says(2, "expected one move");
    replay("flip(3)\nthen the rest\n".into()).says(1, "move 2, then, is illegal (moves, line 2)");
    let unspelt = Folder::new().with("m.few", "state n: 0..9 = 0\nmove up { n += 1 }\ngoal n == 1");
    unspelt.run("printf 'up\\nthen the rest' | fewest replay m.few -").says(2, "line 2: expected one move");
}

#[test]
fn pasted_data_works_at_real_sizes() {
    let rows = |side: usize, cell: &dyn Fn(usize, usize) -> char| {
        String::from_iter((0..side).flat_map(|r| (0..side).map(move |c| cell(r, c)).chain(['\n'])))
    };
    let maze = rows(141, &|r, c| match (r, c) {
        (1, 1) => 'S',
        (139, 139) => 'E',
        _ => {
            if r % 140 == 0 || c % 140 == 0 {
                '#'
            } else {
                '.'
            }
        }
    });
    let words = String::from_iter((0..5000).map(|n| format!("w{n:04}\n")));
    let edges = String::from_iter((0..100_000).map(|n| format!("{n} {} 2\n", n + 1)));
    let folder =
        Folder::new().with("maze", maze).with("grid", rows(100, &|_, _| '1')).with("words", words).with("edges", edges);
    let cases = [
        ("turning-maze --set map=@maze", 1276),
        ("weighted-grid --set map=@grid --set copies=5", 4598),
        ("word-ladder --set dictionary=@words --set from=w0000 --set to=w4999", 4),
        ("weighted-graph --set edges=@edges --set target=100000", 200_000),
    ];
    for (question, cost) in cases {
        assert_eq!(
            folder.run(&format!("fewest solve {question} --no-steps --json")).json(0)["cost"],
            cost,
            "{question}"
        );
    }
}
