//! Groups, boards and moves that commute, by the default path with its turns, against a blind search.

use fastrand::Rng;
use fewest_search::{Limits, Options, Outcome};

use super::puzzles::Puzzle;
use super::seeds;
use crate::{Backend, Derive, Model, Solver};

fn load(text: &str) -> Model {
    Model::load("deep.few", text, &[], &Limits::default()).unwrap()
}

/// Solves a model on one thread and on two, and replays the moves. Returns their cost, and the bounds that they took.
fn solve(text: &str) -> (u64, String) {
    let model = load(text);
    let solver = Solver::new(&model, Backend::Auto, &Limits::default()).unwrap();
    let [one, two] = [1, 2].map(|threads| solver.solve(&Options::default().threads(threads)).unwrap());
    let found = one.answer.solution().expect("it was scrambled");
    let replay = solver.replay(&found.start, &Vec::from_iter(found.steps.iter().map(|step| step.0.clone()))).unwrap();
    assert!(replay.is_goal && replay.cost == found.cost && one == two, "{text}");
    (found.cost, solver.derived().concat())
}

/// The moves of a scramble of rings.
const SCRAMBLE: u64 = 11;

/// Two rings of twisted pieces. A move turns some of each, and is the same all round.
fn rings(random: &mut Rng) -> String {
    let (n, mut text, mut turn) = (random.usize(7..=8), String::new(), String::new());
    for (name, twists) in [("a", 3), ("b", 2)] {
        let mut cycle = Vec::from_iter(0..n);
        random.shuffle(&mut cycle);
        let gains = [random.usize(..twists), 1];
        text += &format!(
            "state {name}: arrangement(0..{n}) = [i for i in 0..{n}]\nstate {name}t: [0..{twists}; {n}] = [0; {n}]\n"
        );
        for step in 0..3 {
            let [i, j] = [step, step + 1].map(|place| format!("(k + {}) % {n}", cycle[place]));
            let gain = gains.get(step).unwrap_or(&0);
            turn += &format!("swap({name}[{i}], {name}[{j}]); swap({name}t[{i}], {name}t[{j}]); ");
            turn += &format!(
                "{name}t[{i}] = ({name}t[{i}] + {gain}) % {twists}; {name}t[{j}] = ({name}t[{j}] - {gain}) % {twists}\n"
            );
        }
    }
    let mut next = 0;
    let scramble = Vec::from_iter((0..SCRAMBLE).map(|_| {
        next = (next + random.usize(1..n)) % n;
        [next, random.usize(1..4)]
    }));
    text + &format!(
        "start {{ for [k, times] in {scramble:?} {{ for time in 0..times {{ {turn} }} }} }}
         move m(k in 0..{n}, times in 1..4) {{ for time in 0..times {{ {turn} }} }}
         goal a == [i for i in 0..{n}] and b == [i for i in 0..{n}] and at == [0; {n}] and bt == [0; {n}]\nreversible"
    )
}

/// A board of three rows that may lack corners. A move is named by its way or by its tile, and ends in `COST`.
fn board(random: &mut Rng) -> String {
    let holes = Vec::from_iter([0, 3, 11].into_iter().filter(|_| random.u8(..4) == 0));
    let cells = Vec::from_iter((0..12i32).filter(|cell| !holes.contains(cell)));
    let is_near = |a: i32, b: i32| (a / 4 - b / 4).abs() + (a % 4 - b % 4).abs() == 1;
    let near =
        Vec::from_iter(cells.iter().map(|&a| Vec::from_iter((0..cells.len()).filter(|&b| is_near(a, cells[b])))));
    let (n, mut goal) = (cells.len(), Vec::from_iter(0..cells.len()));
    random.shuffle(&mut goal);
    let (mut start, mut blank) = (goal.clone(), goal.iter().position(|&tile| tile == 0).unwrap());
    for _ in 0..1000 {
        let to = *random.choice(&near[blank]).unwrap();
        start.swap(std::mem::replace(&mut blank, to), to);
    }
    let slide = if random.bool() {
        format!("m(to in 0..{n}) {{")
    } else {
        format!("m(tile in 1..{n}) {{ let to = find(a, tile);")
    };
    format!(
        "const near = {near:?}\nstate a: arrangement(0..{n}) = {start:?}
         move {slide} let b = find(a, 0); require to in near[b]; swap(a[b], a[to])\nCOST }}\ngoal a == {goal:?}\nreversible"
    )
}

/// In so large a group a scramble is nearly always as short as can be, so a bound that is too high would show.
#[test]
fn the_turns_come_to_tables_of_cosets() {
    let (mut reached, mut all) = (0, Vec::new());
    for text in seeds(10).map(|seed| rings(&mut Rng::with_seed(seed))) {
        let (cost, bounds) = solve(&text);
        assert!(cost <= SCRAMBLE, "{text}");
        reached += u32::from(cost == SCRAMBLE && bounds.contains("colouring"));
        all.push((cost, bounds));
    }
    assert!(reached >= 4, "{all:?}");
}

/// With a cost of 2 the blind search goes from one end, and so loses. With none, it soon knows the answer from both.
#[test]
fn and_to_those_of_tiles() {
    let mut reached = 0;
    for text in seeds(12).map(|seed| board(&mut Rng::with_seed(seed))) {
        let (plain, (cost, bounds)) = (load(&text.replace("COST", "")), solve(&text.replace("COST", "cost 2")));
        let blind =
            Solver::new(&plain, Backend::Auto, &Limits::default()).unwrap().derive(Derive::Never, None).trust(true);
        assert_eq!(
            blind.solve(&Options::default()).unwrap().answer.solution().map(|found| 2 * found.cost),
            Some(cost),
            "{text}"
        );
        reached += u32::from(bounds.contains("the sum"));
    }
    assert!(reached >= 6, "{reached}");
}

/// Counters of one or two moduli. A move adds to some, perhaps by a branch, and some moves are alike.
fn counters(random: &mut Rng) -> String {
    let moduli = Vec::from_iter((0..random.usize(2..=4)).map(|_| [2, 2, 3, 4, 6, 8][random.usize(..6)]));
    let (mut text, mut last, is_weighted) = (String::new(), String::new(), random.bool());
    for (index, modulus) in moduli.iter().enumerate() {
        text += &format!("state x{index}: 0..{modulus} = {}\n", random.usize(..*modulus));
    }
    for index in 0..random.usize(2..=7) {
        let add = |(place, &modulus): (usize, &usize)| match random.u8(..5) {
            0 | 1 => String::new(),
            2 => format!("if x{place} == {} {{ x{place} = 0 }} else {{ x{place} += 1 }}\n", modulus - 1),
            _ => format!("x{place} = (x{place} + {}) % {modulus}\n", random.usize(1..modulus)),
        };
        let own = String::from_iter(moduli.iter().enumerate().map(add));
        last = if random.u8(..6) == 0 { last.repeat(random.usize(1..=2)) } else { own };
        let (twice, cost) =
            (if random.u8(..8) == 0 { "(k in 0..2)" } else { "" }, if is_weighted { random.usize(1..4) } else { 1 });
        text += &format!("move m{index}{twice} {{ {last}cost {cost} }}\n");
    }
    let all = Vec::from_iter((0..moduli.len()).map(|place| format!("x{place} == 1"))).join(" and ");
    let goals = [all.clone(), all.clone(), "x0 == 0 and x1 > 0".into(), format!("{all} or x0 + x1 == 0")];
    text + &format!(
        "goal {}\n{}",
        goals[random.usize(..4)],
        if random.u8(..6) == 0 { "start(k in 0..3) { x0 = k % 2 }" } else { "" }
    )
}

#[test]
fn linear_algebra_agrees_with_a_naive_search_and_its_count() {
    let (mut solved, mut unreachable, options) = (0, 0, Options::default());
    for puzzle in seeds(300).filter_map(|seed| Puzzle::new(counters(&mut Rng::with_seed(seed)))) {
        let [solver, blind] = [Derive::Always, Derive::Never].map(|derive| {
            Solver::new(&puzzle.model, Backend::Interpreter, &Limits::default()).unwrap().derive(derive, None)
        });
        let is_found = puzzle.check(&solver, &options).answer.is_some();
        if let Some(&cost) = puzzle.to_goal[..puzzle.starts].iter().min().filter(|_| is_found) {
            assert_eq!(solver.count(cost, &options).unwrap(), blind.count(cost, &options).unwrap(), "{}", puzzle.text);
        }
        *if is_found { &mut solved } else { &mut unreachable } +=
            u32::from(solver.derived().concat().contains("linear"));
    }
    assert!(solved >= 100 && unreachable >= 30, "{solved} and {unreachable}");
}

/// The least presses are those of OEIS A075464. The 5 by 5 has four solutions of 15, each in any order.
#[test]
fn lights_out_needs_no_search_of_its_states() {
    let text =
        "param n = 5\nparam first = true\nstate on: [[bool; n]; n] = [[first or r + c > 0 for c in 0..n] for r in 0..n]
                move press(r in 0..n, c in 0..n) {
                  for [y, x] in [[r, c], [r - 1, c], [r + 1, c], [r, c - 1], [r, c + 1]] {
                    if inside(on, y, x) { on[y][x] = not on[y][x] }
                  }
                }
                goal on == [[false; n]; n]";
    for (n, first, least) in
        [("5", "true", Some(15)), ("9", "true", Some(25)), ("11", "true", Some(55)), ("9", "false", None)]
    {
        let model = Model::load("lights.few", text, &[("n", n), ("first", first)], &Limits::default()).unwrap();
        let solver = Solver::new(&model, Backend::Auto, &Limits::default()).unwrap();
        let answer = solver.solve(&Options::default()).unwrap().answer;
        assert_eq!(
            (answer.solution().map(|found| found.cost), answer == Outcome::Unreachable),
            (least, least.is_none())
        );
        assert_eq!(solver.derived(), ["linear algebra on on, modulo 2"]);
        if n == "5" {
            assert_eq!(
                solver.count(15, &Options::default()).unwrap().unwrap().to_string(),
                (4 * (1..=15).product::<u64>()).to_string()
            );
        }
    }
}
