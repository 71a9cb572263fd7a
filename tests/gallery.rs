//! The built-in models read data as people keep it, or say what is wrong with it.

use fewest::report::Answer;
use fewest::{Backend, Error, Limits, Options, Solver, gallery};

fn solve(name: &str, settings: &[(&str, &str)]) -> Result<Answer, Error> {
    let model = gallery::find(name)?.load(settings, &Limits::default())?;
    Solver::new(model, Backend::Interpreter).solve(&Options::default(), &Limits::default())
}

/// Each value of the first parameter comes with a cost, `unreachable`, or the beginning of an error.
#[track_caller]
fn reads(name: &str, parameter: &str, others: &[(&str, &str)], cases: &[(&str, &str)]) {
    for &(value, expected) in cases {
        let found = match solve(name, &[others, &[(parameter, value)]].concat()) {
            Ok(answer) => answer.solution().map_or("unreachable".into(), |solution| solution.cost.to_string()),
            Err(error) => error.to_string(),
        };
        let is_quoting_the_model = found.contains(".few");
        let is_right =
            found == expected || found.strip_prefix("error: ").is_some_and(|found| found.starts_with(expected));
        assert!(is_right && !is_quoting_the_model, "{name} of {value:?}: expected {expected}, found {found}");
    }
}

#[test]
fn sokoban() {
    let two = "; Mine. By me@home\n\n#####\n#@$.#\n#####\nTitle: $1\n\n-----\n\n######\n#@ $.#\n######\n\n";
    reads(
        "sokoban",
        "map",
        &[],
        &[
            (two, "1"),
            ("#######\n\n#@ $ .#  ; go right.\n \n#######", "3"),
            ("#######\r\n#p_b-.#\r\n#######\r\n", "3"),
            ("10#|#@$2(2-)-.#|10#", "6"),
            ("## Level one\n# A small one.\n#####\n#@$.#\n#####", "1"),
            ("@$ .", "2"),
            ("# 12\n#####\n#@$.#\n#####", "1"),
            ("#@$.99999999999#", "line 1: a level may have at most"),
            ("#######\n#@$ ..#\n#######", "2"),
            ("\n#####\n#@$$.#\n#####", "level 1 has more boxes"),
            ("#####\n#@$.@#\n#####", "level 1 has 2 players"),
            ("#####\n#@o.#\n#####", "line 2: `o` is no part"),
            ("Nothing here.", "there is no level"),
        ],
    );
    reads(
        "sokoban",
        "level",
        &[("map", two)],
        &[("2", "2"), ("3", "there is no level 3: the map has 2"), ("0", "there is no level 0")],
    );
}

#[test]
fn every_model_shows_its_state_and_spells_moves_that_replay() {
    let limits = Limits::default();
    for entry in gallery::all() {
        let solver = Solver::new(entry.load(&[], &limits).unwrap(), Backend::Interpreter);
        let answer = solver.solve(&Options::default(), &limits).unwrap();
        let solution = answer.solution().unwrap();
        let spelt = solution.spelling(&limits).unwrap();
        assert!(solution.start_shown.is_some() && solution.fault.is_none() && !spelt.contains('('), "{spelt}");
        let replay = solver.replay("moves", &format!("{} {spelt}", solution.cost), &limits).unwrap();
        assert_eq!((replay.goal, replay.cost), (true, solution.cost), "{}: {spelt}", entry.name);
    }
}

#[test]
fn the_cube_turns_only_some_faces_and_minds_only_some_pieces() {
    let cross = [("pieces", "df, RD DB dl")];
    reads("cube", "scramble", &cross, &[("U", "0"), ("R U R' U'", "0"), ("R U F'", "2"), ("F R D L B", "5")]);
    reads("cube", "scramble", &[("pieces", "corners")], &[("R2 L2 U2 D2 F2 B2", "0"), ("R U", "2")]);
    reads("cube", "scramble", &[("faces", "r, u")], &[("R U2 R'", "3"), ("F", "unreachable")]);
    reads("cube", "faces", &[("scramble", "U D'"), ("pieces", "UF")], &[("U", "1"), ("RD", "unreachable")]);
    reads("cube", "faces", &[], &[("RX", "faces must be some of")]);
    reads("cube", "pieces", &[], &[("UD", "`UD` is no piece"), ("", "pieces must name")]);
}

#[test]
fn megaminx() {
    reads(
        "megaminx",
        "scramble",
        &[],
        &[
            ("R U2\nBL2'  DR'", "4"),
            ("R R R R R", "0"),
            ("R L R' L'", "0"),
            ("R++ R-- D++ U2' F", "1"),
            // All but the left face turns, and then all but the top, so the first face is no longer on the left.
            ("R++ D-- L2'", "3"),
            ("R u", "`u` is no turn"),
        ],
    );
}

#[test]
fn graphs() {
    for name in ["weighted-graph", "two-way-graph"] {
        reads(
            name,
            "edges",
            &[("source", "1"), ("target", "3")],
            &[
                ("# 1 3 1\n1 2 7 # or 2\n \n// 1 3 2\n2 3 4", "11"),
                ("c 1 3 1\np sp 3 2\na 1 2 7\na 2 3 4\n", "11"),
                ("node1;node2;km\r\n\"1\";\"2\";7.0\r\n;;\r\n2;3;4\r\n", "11"),
                ("1 -> 2: 7\n2 -> 3: 4", "11"),
                ("% two\n1\t900000000000\n900000000000\t3", "2"),
                ("1 2 7\n3 4 1", "unreachable"),
                ("1 2 7", "the graph has no node `3`"),
                ("", "the graph has no node `1`"),
                ("1 3 2\n\n2 4 −10", "line 3: the cost -10 is negative"),
                ("1;3;2.000", "line 1: `2.000` may mean thousands"),
                ("cost,to,from\n2,3,1", "2"),
                ("from,to,cost\n1,3,", "line 2: expected a number, found an empty cell"),
                ("1 3 2.5", "line 1: `2.5` is not written as a whole number"),
                ("1 3 1e3", "line 1: `1e3` is not written as a whole number"),
                ("1 2 7\n2 3", "line 2: this row has 2 cells"),
                ("1 3 7 1999", "line 1: an edge is two nodes"),
                ("A B 7", "the graph has no node `1`: its nodes have names"),
                ("3 2\n3 1\n2 1", "line 1: `3 2` may be an edge"),
            ],
        );
    }
}

#[test]
fn boards() {
    reads(
        "rush-hour",
        "map",
        &[],
        &[
            ("09 BBoCxooooCoDAAoCoDEoFFFDEoGoooooGHHo 2090", "9"),
            ("Card 1\nA A . C . .\n. . . C . D\nX X . C . D\nE . F F F D\nE . G . . .\n. . G H H .", "9"),
            ("XX..\nAA..\n....\n....", "1"),
            ("BB..\n....\n....\n....", "the map has no red car"),
            ("AA.B\nB...\n....\n....", "the car B must be"),
            ("A...\nA...\n....\n....", "the red car, A, must lie along a row"),
            ("AA..\n....\n....", "the board must be square"),
            (&"oooooooooooooAAooooooooooooooooooooo\n".repeat(2), "line 2: this is the second of 2 boards"),
        ],
    );
    reads(
        "klotski",
        "map",
        &[],
        &[
            ("AAL.\nAALL\n....", "the block L is no rectangle"),
            ("AA.\nB..", "the map has no 2x2"),
            ("AA.\nAA", "line 2: this row"),
        ],
    );
    reads(
        "lights-out",
        "map",
        &[],
        &[
            ("0,1,0\n1,1,1\n0,1,0", "1"),
            (" # \n###\n # ", "1"),
            (". # .\n# # #\n. # .", "1"),
            ("o#\n##", "line 1: `o` is not"),
        ],
    );
    reads(
        "sliding",
        "solved",
        &[("tiles", "[1, 2, 0, 3, 4, 5, 6, 7, 8]")],
        &[("[i for i in 0..9]", "2"), ("[1, 2]", "solved must have")],
    );
    reads(
        "sliding",
        "tiles",
        &[],
        &[("1 2 3\n4 5 6\n0,7,8", "2"), ("[i for i in 0..16]", "tiles must have each of 0 to 8 once")],
    );
    reads(
        "knight",
        "from",
        &[],
        &[("E6 ", "1"), ("b9", "`b9` is no square"), ("b1c3", "`b1c3` is no square"), ("", "`` is no square")],
    );
    reads("triangle-solitaire", "empty", &[], &[("10", "empty must be one of the holes")]);
    reads(
        "amphipods",
        "map",
        &[],
        &[
            ("  #######\n  #.....#  \n  ##B#A##  \n   #####", "46"),
            ("#######\n#.....#\n##B#B##\n #####", "the rooms take 1 each of AB"),
        ],
    );
}

#[test]
fn mazes() {
    reads(
        "keys-and-doors",
        "map",
        &[],
        &[
            ("# my maze\n#######\n#bA@.a#\n#######\nMaze", "6"),
            ("#######\n#a@#@b#\n#######", "the maze must have one start, @, but has 2"),
            ("#####\n#a@a#\n#####", "each key may lie in the maze only once"),
        ],
    );
    reads(
        "turning-maze",
        "map",
        &[],
        &[
            ("Example\n####\n#SE#\n####", "1"),
            ("####\n#S E\n###", "2"),
            ("#SES#", "the maze must have one start"),
            ("#S.#", "the maze has no end"),
        ],
    );
    reads(
        "hill-climb",
        "map",
        &[],
        &[
            ("Day 12\nSbcdefghijklmnopqrstuvwxyE \n", "25"),
            ("Sbc\nab\nabE", "line 2: this row"),
            ("SbCD\nabcE", "line 1: `C` is not"),
        ],
    );
    reads(
        "blizzards",
        "map",
        &[],
        &[("Valley\n#.##\n#..#\n##.#\n ", "3"), ("#..#\n#..#\n##.#", "the top row and the bottom row")],
    );
    for name in ["weighted-grid", "crucible"] {
        reads(
            name,
            "map",
            &[],
            &[("# risks\n1,2\n\n3,4\n", "6"), ("1 20\n3 40", "43"), ("12\n345\n67", "line 2: this row")],
        );
    }
}

#[test]
fn lists_and_words() {
    reads(
        "word-ladder",
        "dictionary",
        &[("from", "cat"), ("to", "Dog")],
        &[("cot, Cog;DOG/SM", "3"), ("cot # cog\ndog", "unreachable")],
    );
    reads(
        "bridge-and-torch",
        "times",
        &[],
        &[
            ("# 4 people\nAl,1\nBo,2\nCy,5\nDi,10", "17"),
            ("1 2.5", "line 1: `2.5` is not"),
            ("1 2\n5 1,000", "line 2: `1,000` may be one number"),
            ("Al 1\nBo 1,500", "line 1: expected a whole number"),
            ("", "times must list"),
        ],
    );
    reads(
        "water-jugs",
        "sizes",
        &[("want", "4")],
        &[("3, 5", "6"), ("3l, 5l", "line 1: expected a whole number"), ("3 -5", "sizes must list")],
    );
    reads(
        "combination-lock",
        "dead",
        &[("to", "001")],
        &[("[\"100\",\"001\"]", "unreachable"), ("100 # 001", "1"), ("01", "each code must be 3 digits")],
    );
    reads(
        "relabel-by-map",
        "to",
        &[("from", "ab")],
        &[("abc", "the strings must be equally long"), ("az", "the alphabet, abcd, lacks z")],
    );
    reads(
        "generators-and-chips",
        "floors",
        &[],
        &[
            (
                "My input\nThe first floor contains a Tin generator and a tin-compatible microchip.\n \n\
                 The second floor is empty.",
                "1",
            ),
            ("a tin generator, a zinc-compatible microchip\nbare", "each element needs one generator"),
            ("My input\na tin generator, a tin-compatible microchip\nbare", "the first line must be the lowest floor"),
        ],
    );
    reads("switches", "wanted", &[], &[("9", "wanted must lie between")]);
    reads(
        "pocket-cube",
        "scramble",
        &[],
        &[
            ("RUR’U'", "4"),
            ("L2' D, B", "3"),
            ("R L'", "0"),
            ("R r", "line 1: `r` at place 3 turns a middle layer"),
            ("R 2", "line 1: `2` at place 3 is no turn"),
        ],
    );
}

#[test]
fn hard_puzzles() {
    reads(
        "cube",
        "scramble",
        &[],
        &[("RUR’U'", "4"), ("L2' D, B", "3"), ("R L'", "2"), ("R r", "2"), ("R Q", "line 1: `Q` at place 3")],
    );
    reads("hanoi", "from_pegs", &[], &[("[2, 2]", "0"), ("0 2 1", "7"), ("1 2 3", "from_pegs must give each disc")]);
    reads(
        "peg-solitaire",
        "empty",
        &[],
        &[("[0, 0]", "empty and last must each"), ("[3]", "empty and last must each")],
    );
    reads(
        "water-sort",
        "tubes",
        &[],
        &[
            ("AB BA -", "3"),
            ("# level 1\r\n\"ab\",\r\n\r\nbA;..\r\n", "3"),
            ("A B\nB A\n-", "3"),
            ("AB BA", "every tube is full"),
            ("red blue -", "line 1: `R` has 1 layer"),
            ("AB -B A -", "line 1: a tube has water above air"),
            ("A? ?A -", "line 1: `?` is no colour"),
            ("", "the tubes have no water"),
        ],
    );
}

/// Turns the stickers of a cube, each a piece's place and the way that it faces.
fn turn(stickers: &mut [[[i8; 3]; 2]], face: char, quarters: usize) {
    let side = "RUFLDB".find(face).unwrap();
    let (axis, sign) = (side % 3, if side < 3 { 1 } else { -1 });
    for vector in stickers.iter_mut().filter(|sticker| sticker[0][axis] == sign).flatten() {
        for _ in 0..quarters {
            let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
            (vector[a], vector[b]) = (sign * vector[b], -sign * vector[a]);
        }
    }
}

#[test]
fn the_cubes_solution_solves_a_cube_that_is_held_as_the_scramble_leaves_it() {
    let corners = (0..8).map(|bits: i8| [0, 1, 2].map(|axis| (bits >> axis & 1) * 2 - 1));
    let facing = |corner: [i8; 3], axis| std::array::from_fn(|other| if other == axis { corner[axis] } else { 0 });
    let solved = Vec::from_iter(corners.flat_map(|corner| [0, 1, 2].map(|axis| [corner, facing(corner, axis)])));
    for seed in 0..40 {
        let (mut random, mut stickers) = (fastrand::Rng::with_seed(seed), solved.clone());
        let word = |_| {
            format!(
                "{}{} ",
                random.choice("RUFLDB".as_bytes()).map(|&face| face as char).unwrap(),
                ["", "2", "'"][random.usize(..3)]
            )
        };
        let scramble = String::from_iter((0..5).map(word));
        let answer = solve("pocket-cube", &[("scramble", &scramble)]).unwrap();
        let moves = scramble + &answer.solution().unwrap().spelling(&Limits::default()).unwrap();
        for word in moves.split_whitespace() {
            turn(
                &mut stickers,
                word.chars().next().unwrap(),
                1 + ["", "2", "'"].iter().position(|&end| end == &word[1..]).unwrap(),
            );
        }
        let sides = || solved.iter().zip(&stickers).map(|(home, now)| (home[1], now[1]));
        assert!(sides().all(|(home, now)| sides().all(|other| (other.0 == home) == (other.1 == now))), "{moves}");
    }
}

#[test]
fn the_large_cube_is_shown_and_solved_as_its_stickers_turn() {
    let pieces = (0..27).map(|number: i8| [1, 3, 9].map(|weight| number / weight % 3 - 1));
    let facing = |piece: [i8; 3], axis| std::array::from_fn(|other| if other == axis { piece[axis] } else { 0 });
    let solved =
        Vec::from_iter(pieces.flat_map(|piece| {
            (0..3).filter(move |&axis| piece[axis] != 0).map(move |axis| [piece, facing(piece, axis)])
        }));
    for seed in 0..10 {
        let (mut random, mut stickers) = (fastrand::Rng::with_seed(seed), solved.clone());
        let play = |moves: &str, stickers: &mut [_]| {
            let quarters = |word: &str| 1 + ["", "2", "'"].iter().position(|&end| end == &word[1..]).unwrap();
            moves.split_whitespace().for_each(|word| turn(stickers, word.chars().next().unwrap(), quarters(word)));
        };
        let scramble = String::from_iter(
            (0..5).map(|_| format!("{}{} ", &"RUFLDB"[random.usize(..6)..][..1], ["", "2", "'"][random.usize(..3)])),
        );
        let answer = solve("cube", &[("scramble", &scramble)]).unwrap();
        play(&scramble, &mut stickers);
        for (row, column) in (0..3).flat_map(|row| (0..3).map(move |column| (row, column))) {
            let on_front =
                stickers.iter().position(|&sticker| sticker == [[column - 1, 1 - row, 1], [0, 0, 1]]).unwrap();
            let (axis, sign) = solved[on_front][1].into_iter().enumerate().find(|side| side.1 != 0).unwrap();
            let shown = &answer.solution().unwrap().start_shown.as_ref().unwrap()[3 + row as usize];
            assert_eq!(
                shown.as_bytes()[4 + column as usize],
                b"RUFLDB"[axis + if sign > 0 { 0 } else { 3 }],
                "{scramble}"
            );
        }
        play(&answer.solution().unwrap().spelling(&Limits::default()).unwrap(), &mut stickers);
        assert_eq!(stickers, solved, "{scramble}");
    }
}

#[test]
fn the_cube_is_shown_as_it_unfolds() {
    let answer = solve("pocket-cube", &[("scramble", "R")]).unwrap();
    let net = ["   UF", "   UF", "LL FD RR UB", "LL FD RR UB", "   DB", "   DB"];
    assert_eq!(answer.solution().unwrap().start_shown.as_ref().unwrap(), &net);
}

/// A search that is given a receipt leaves its whole journal, which the model of today must take for its own.
#[test]
#[cfg(feature = "spill")]
fn a_reworded_model_resumes_the_journals_of_its_first_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut turn = |_| format!("{}{} ", &"RUFLDB"[random.usize(..6)..][..1], ["", "2", "'"][random.usize(..3)]);
    let scrambles = [0; 4].map(|_| String::from_iter((0..12).map(&mut turn)));
    let mut settings = vec![
        ("sokoban", ("map", "; one\n  ####\n###  #\n#@$ .#\n# *  #\n######")),
        ("weighted-graph", ("edges", "0 7 2\n7 3 1\n3 4 1\n0 90 4\n90 4 1")),
        ("two-way-graph", ("edges", "7 0 2\n7 3 1\n4 3 1\n0 2 4")),
        ("water-sort", ("tubes", "ZAB BZA ABZ - -")),
        ("sliding", ("tiles", "8 1 3 4 0 2 7 6 5")),
    ];
    settings
        .extend(scrambles.iter().flat_map(|turns| ["cube", "pocket-cube"].map(|name| (name, ("scramble", &**turns)))));

    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models/in-journals")).unwrap() {
        let path = file.unwrap().path();
        let (name, text) = (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let given = settings.iter().filter(|(model, _)| *model == name).map(|&(_, setting)| vec![setting]);
        for settings in given.chain([Vec::new()]) {
            let (folder, limits) = (tempfile::tempdir().unwrap(), Limits::default());
            let spill = fewest::Spill::in_folder(folder.path()).at_once();
            let explore = |text: &str, spill: Option<fewest::Spill>| {
                let (model, mut options) = (fewest::Model::load(name, text, &settings, &limits), Options::default());
                options.spill = spill;
                let explored = Solver::new(model.unwrap(), Backend::Interpreter).explore(Some(3), &options, &limits);
                serde_json::json!(explored.unwrap_or_else(|error| panic!("{name} with {settings:?}: {error}")))
            };
            explore(&text, Some(spill.clone().receipt(&fewest::Receipt::default())));
            let [resumed, fresh] = [Some(spill), None].map(|spill| explore(gallery::find(name).unwrap().text, spill));
            assert!(resumed["resumed_from"].as_u64() > Some(0), "{name} with {settings:?}");
            assert_eq!([&resumed["layers"], &resumed["farthest"]], [&fresh["layers"], &fresh["farthest"]], "{name}");
        }
    }
}
