//! Small random puzzles of the kinds that bounds are derived for, and a naive search of them.

use std::collections::HashMap;

use fastrand::Rng;
use fewest_search::{Limits, Space, Successors};

use crate::{Backend, Model, Solver};

/// Larger puzzles are passed over.
const MOST_STATES: usize = 6000;

fn pick(random: &mut Rng, choices: &[String]) -> String {
    choices[random.usize(..choices.len())].clone()
}

/// One of some texts, in `percent` of all calls.
fn maybe(random: &mut Rng, percent: u32, choices: &[String]) -> String {
    if random.u32(..100) < percent { pick(random, choices) } else { String::new() }
}

/// Makes the costs of a model: none, fixed ones, some of them free, large ones, or ones that read the state.
fn costs(random: &mut Rng) -> impl Fn(&mut Rng, String) -> String + use<> {
    let style = random.u32(..8);
    move |random, scalar| match style {
        0 => format!("; cost {}", random.u32(1..5)),
        1 => format!("; cost {}", random.u32(0..3)),
        2 => format!("; cost {}", random.u32(1..400)),
        3 => format!("; cost {} + {scalar} * {}", random.u32(0..3), random.u32(0..3)),
        4 => format!("; cost 1 + {scalar}"),
        _ => String::new(),
    }
}

/// Pieces that are swapped, reversed and rotated, perhaps with a rider, a blank or a dial.
fn pieces(random: &mut Rng) -> String {
    let (twists, has_dial, has_blank) =
        ([1, 1, 1, 2, 2, 3][random.usize(..6)], random.u8(..4) == 0, random.u8(..3) == 0);
    let (n, has_repeats) = (random.usize(3..=[6, 5, 4][twists - 1]), random.u8(..4) == 0);
    let home = Vec::from_iter((0..n).map(|piece| if has_repeats { piece.div_ceil(2) } else { piece }));
    let (mut start, cost, guards) = (home.clone(), costs(random), [0, 0, 30, 70][random.usize(..4)]);
    random.shuffle(&mut start);
    let domain = if random.u8(..4) == 0 { format!("[0..{n}; {n}]") } else { format!("arrangement({home:?})") };
    let sides = Vec::from_iter((0..n).map(|_| random.usize(..twists)));
    let mut text = format!(
        "state a: {domain} = {start:?}\nstate r: [0..{twists}; {n}] = {sides:?}\nstate d: 0..{} = 0\n",
        if has_dial { 3 } else { 1 }
    );
    let turn = if twists == 3 && random.u8(..3) == 0 { "2 * r[k]" } else { "r[k]" };
    for index in 0..random.usize(2..=6) {
        let (i, by) = (random.usize(..n - 1), random.usize(..twists));
        let j = random.usize(i + 1..n);
        let moved = pick(
            random,
            &[
                format!("swap(X[{i}], X[{j}])"),
                format!("reverse(X[{i}..={j}])"),
                format!("reverse(X[0..={j}])"),
                format!("rotate(X[{i}..={j}], 1)"),
                "rotate(X, -1)".into(),
            ],
        );
        let blank = format!("let b = find(a, 0); let t = (b + {j}) % {n}; swap(X[b], X[t])");
        let moved = if has_blank && random.u8(..5) > 0 {
            blank.replace('X', "a") + "; swap(r[b], r[t])"
        } else {
            moved.replace('X', "a") + "; " + &moved.replace('X', "r")
        };
        let mut tests = vec![
            format!("a[{i}] < a[{j}]"),
            format!("a[{j}] != {i}"),
            format!("a[{i}] % 2 == 0"),
            format!("r[{i}] == 0"),
            format!("r[{j}] != 1"),
        ];
        tests.extend((0..if has_dial { 6 } else { 0 }).map(|k| format!("d {} {}", ["==", "!="][k % 2], k % 3)));
        let guard = Some(maybe(random, guards, &tests))
            .filter(|test| !test.is_empty())
            .map_or(String::new(), |test| format!("require {test}; "));
        let dial = maybe(
            random,
            if has_dial { 70 } else { 0 },
            &["; d = (d + 1) % 3".into(), "; d = 0".into(), "; d += 1".into(), "; d = 2 - d".into()],
        );
        let priced = pick(random, &[format!("a[{i}]"), format!("a[{j}]"), format!("r[{i}]"), "d".into()]);
        let paid = cost(random, priced);
        text += &format!(
            "move m{index} {{ {guard}{moved}; for k in {i}..={j} {{ r[k] = ({turn} + {by}) % {twists} }}{dial}{paid} }}\n"
        );
    }
    let (whole, last) = (format!("a == {home:?} and r == [0; {n}]"), home[n - 1]);
    let goals = [
        format!("a == {home:?}"),
        format!("a[0..2] == {:?} and r[1] == 0", &home[..2]),
        format!("a == {home:?} or a == reversed({home:?})"),
        format!("a[0] == {last} and a[1] < 2 and d == 0"),
        format!("{whole} and d == 0"),
    ];
    text += &format!("goal {}\n", if random.bool() { whole } else { pick(random, &goals) });
    text += &maybe(
        random,
        15,
        &[format!("avoid a[1] == {last} and a[2] == 0\n"), "avoid r[0] == 1 and a[0] == 1\n".into()],
    );
    text + &maybe(random, 10, &["start(k in 0..2) { rotate(a, k) }\n".into()])
}

/// Puzzles whose moves are the same all round a ring or across a board, so that their cases have symmetries.
fn regular(random: &mut Rng) -> String {
    let (twists, cost) = ([1, 1, 2, 3][random.usize(..4)], ["", "", "; cost 3", "; cost 1 + k % 2"][random.usize(..4)]);
    let n = random.usize(4..=[6, 5, 4][twists - 1]);
    let mut start = Vec::from_iter(0..n);
    random.shuffle(&mut start);
    let sides = Vec::from_iter((0..n).map(|_| random.usize(..twists)));
    let mut text = format!("state a: arrangement(0..{n}) = {start:?}\nstate r: [0..{twists}; {n}] = {sides:?}\n");
    if twists == 1 && random.u8(..3) == 0 {
        // The blank is known only by a variable, which may also be wrong.
        let blank = if random.u8(..4) == 0 { 0 } else { start.iter().position(|&piece| piece == 0).unwrap() };
        let step = pick(random, &["swap(a[z], a[t])".into(), "a[z] = a[t]; a[t] = 0".into()]);
        text = text.replace(&format!("arrangement(0..{n})"), &format!("[0..{n}; {n}]"))
            + &format!("state z: 0..{n} = {blank}\n");
        return text
            + &format!(
                "move m(k in [1, 2, -2]) {{ let t = (z + k) % {n}; {step}; z = t{cost} }}\ngoal a == [k for k in 0..{n}]\n"
            );
    }
    for index in 0..random.usize(1..=2) {
        let (reach, by, both) = (random.usize(1..n), random.usize(..twists), |step: &str| {
            step.replace('X', "a") + "; " + &step.replace('X', "r")
        });
        let twisted = format!("r[k] = (r[k] + {by}) % {twists}; r[j] = (r[j] - {by}) % {twists}");
        let bodies = [
            format!("let j = (k + {reach}) % {n}; {}; {twisted}", both("swap(X[k], X[j])")),
            format!("let j = k; {}", both(&format!("rotate(X, k); reverse(X[0..={reach}]); rotate(X, -k)"))),
            format!("let j = k; {}", both("rotate(X, k); rotate(X[0..3], 1); rotate(X, -k)")),
            format!(
                "let j = find(a, 0); require (k - j) % {n} in [1, {n} - 1, {reach}, {n} - {reach}]; {}; {twisted}",
                both("swap(X[k], X[j])")
            ),
        ];
        text += &format!("move m{index}(k in 0..{n}) {{ {}{cost} }}\n", pick(random, &bodies));
    }
    text + &format!("goal a == [k for k in 0..{n}] and r == [0; {n}]\n")
}

/// Digits that are tested, set, counted up and copied, perhaps by a walker.
fn digits(random: &mut Rng) -> String {
    let (radix, cost, has_walker) = (random.usize(2..=4), costs(random), random.bool());
    let n = random.usize(2..=[8, 6, 5][radix - 2]);
    let mut values = || Vec::from_iter((0..n).map(|_| random.usize(..radix)));
    let (start, end) = (values(), values());
    let mut text = format!("state x: [0..{radix}; {n}] = {start:?}\nstate w: 0..3 = 0\n");
    if random.u8(..3) == 0 {
        let cost = pick(random, &["".into(), "; cost 1 + disc".into(), "; cost (from + to) % 3".into()]);
        let lift = "let disc = find(x, from); require disc >= 0 and to not in x[0..disc]; x[disc] = to";
        return text
            + &format!(
                "move lift(from in 0..{radix}, to in 0..{radix}) {{ {lift}{cost} }}\ngoal x == {end:?} and w == 0\nreversible\n"
            );
    }
    for index in 0..random.usize(n..=3 * n) {
        let (i, j, value) = (index % n, random.usize(..n), random.usize(..radix));
        let up = |i| format!("x[{i}] = (x[{i}] + 1) % {radix}");
        let effects = [
            up(i),
            up(i),
            format!("{}; {}", up(i), up(j)),
            format!("x[{i}] = {value}"),
            format!("x[{i}] = x[{j}]"),
            format!("x[{i}] += 1"),
            format!("x[{i}] = (x[{i}] + x[{j}]) % {radix}"),
        ];
        let guard = maybe(random, 50, &[format!("require x[{j}] != {value}; "), format!("require x[{i}] <= x[{j}]; ")]);
        let walk = if has_walker {
            format!("require w == {}; w = {}; ", random.usize(..3), random.usize(..3))
        } else {
            String::new()
        };
        let priced = pick(random, &[format!("x[{j}]"), "w".into()]);
        text += &format!("move m{index} {{ {guard}{walk}{}{} }}\n", pick(random, &effects), cost(random, priced));
    }
    text += &if has_walker {
        format!("move walk {{ require w >= 0; w = [1, 2, 0][w]{} }}\n", cost(random, "w".into()))
    } else {
        String::new()
    };
    let goals = [
        format!("x == {end:?}"),
        format!("x == {end:?} and w == 1"),
        format!("x[1..] == {:?}", &end[1..]),
        format!("sum(x) == {}", n / 2),
    ];
    text + &format!("goal {}\n", pick(random, &goals)) + &maybe(random, 20, &["avoid x[0] == 1 and x[1] == 0\n".into()])
}

/// Tokens on a small graph, which move by themselves or are pushed.
fn tokens(random: &mut Rng) -> String {
    let (n, count, cost) = (random.usize(5..=9), random.usize(1..=4), costs(random));
    let may_share = random.u8(..4) == 0;
    let mut places = |count: usize| {
        let mut places = if may_share {
            Vec::from_iter((0..count).map(|_| random.usize(1..n)))
        } else {
            random.choose_multiple(1..n, count)
        };
        places.sort_unstable();
        places
    };
    let (start, end, wide) = (places(count), places(count), places(count + 1));
    let mut text = format!("state t: [0..{n}; {count}] = {start:?}\nstate p: 0..{n} = 0\n");
    let (is_pushed, is_free) = (random.bool(), if may_share { "true" } else { "to not in t" });
    for index in 0..random.usize(2..=3) {
        let next = Vec::from_iter(
            (0..n)
                .map(|place| if random.u8(..4) == 0 { random.usize(..n) } else { (place + [1, n - 1, 2][index]) % n }),
        );
        let (paid, shift) = (
            cost(random, "p".into()),
            format!("let i = find(t, from); let to = {next:?}[from]; require i >= 0 and {is_free}"),
        );
        text += &match random.u8(..5) {
            _ if is_pushed => format!(
                "move w{index} {{ p = {next:?}[p]; require p not in t{paid} }}\nmove m{index} {{ p = {next:?}[p]; let from = p; {shift}; t[i] = to; sort(t){paid} }}\n"
            ),
            0 => format!(
                "move m{index}(from in 1..{n}) {{ {shift}; let k = find(t, from - 1); require k >= 0; t[i] = to; t[k] = from; sort(t){paid} }}\n"
            ),
            _ => format!("move m{index}(from in 0..{n}) {{ {shift}; t[i] = to; sort(t){paid} }}\n"),
        };
    }
    text + &format!(
        "goal {}\n",
        pick(
            random,
            &[format!("t == {end:?}"), format!("all(x in {wide:?} for x in t)"), format!("{} in t and p == 0", end[0])]
        )
    )
}

/// A model, with all its states and their distances by the interpreter and Bellman and Ford's method.
pub(super) struct Puzzle {
    pub(super) text: String,
    pub(super) model: Model,
    /// End to end, the starts first.
    pub(super) states: Vec<u64>,
    pub(super) starts: usize,
    pub(super) to_goal: Vec<u64>,
    pub(super) from_start: Vec<u64>,
}

impl Puzzle {
    pub(super) fn random(seed: u64) -> Option<Self> {
        let kind = [pieces, pieces, regular, digits, tokens][seed as usize % 5];
        Self::new(format!("# seed {seed}\n{}", kind(&mut Rng::with_seed(seed))))
    }

    /// `None` if it faults, has no start, or is large.
    pub(super) fn new(text: String) -> Option<Self> {
        let model =
            Model::load("puzzle.few", &text, &[], &Limits::default()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let rules = Solver::new(&model, Backend::Interpreter, &Limits::default()).unwrap().rules;
        let (width, mut states, mut ids, mut edges) =
            (model.program.layout.words(), Vec::new(), HashMap::new(), Vec::new());
        let mut id_of = |state: &[u64], states: &mut Vec<u64>| {
            *ids.entry(state.to_vec()).or_insert_with(|| {
                states.extend(state);
                states.len() / width - 1
            })
        };
        rules.starts().ok()?.chunks(width).for_each(|start| _ = id_of(start, &mut states));
        let (starts, mut done, mut goals) = (states.len() / width, 0, Vec::new());
        while done * width < states.len() {
            let mut out = Successors::default();
            rules.interpret_expand(&states[done * width..][..width], &mut out).ok().filter(|()| done < MOST_STATES)?;
            let costs = out.costs.iter().copied().chain(std::iter::repeat(1));
            edges.extend(
                out.cells.chunks(width).zip(costs).map(|(after, cost)| (done, id_of(after, &mut states), cost)),
            );
            done += 1;
        }
        rules.goals(&states, &mut goals).ok()?;
        let distances = |ends: Vec<usize>, edges: Vec<(usize, usize, u64)>| {
            let (mut distances, mut before) = (vec![u64::MAX; done], Vec::new());
            ends.into_iter().for_each(|end| distances[end] = 0);
            while distances != before {
                before.clone_from(&distances);
                edges.iter().for_each(|&(from, to, cost)| {
                    distances[to] = distances[to].min(distances[from].saturating_add(cost))
                });
            }
            distances
        };
        let to_goal = distances(goals, edges.iter().map(|&(from, to, cost)| (to, from, cost)).collect());
        let from_start = distances((0..starts).collect(), edges);
        drop(rules);
        (starts > 0).then_some(Self { text, model, states, starts, to_goal, from_start })
    }

    pub(super) fn start_cells(&self) -> &[u64] {
        &self.states[..self.starts * self.model.program.layout.words()]
    }

    /// Solves it, compares the cost with the naive one, and replays the moves.
    pub(super) fn check(
        &self,
        solver: &Solver,
        options: &fewest_search::Options,
    ) -> fewest_search::Report<Option<Vec<crate::Move>>> {
        let (text, least) =
            (&self.text, self.to_goal[..self.starts].iter().copied().min().filter(|&cost| cost < u64::MAX));
        let report = solver.solve(options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(!matches!(report.answer, fewest_search::Outcome::Stopped(_)), "{options:?} stopped on\n{text}");
        assert_eq!(
            report.answer.solution().map(|found| found.cost),
            least,
            "{options:?} with {:?} on\n{text}",
            solver.derived()
        );
        report.map(|answer| {
            let (found, starts) = (answer.solution()?, solver.starts().unwrap());
            let moves = Vec::from_iter(found.steps.iter().map(|step| step.0.clone()));
            let replay = solver.replay(&found.start, &moves).unwrap();
            assert!(
                starts.contains(&found.start)
                    && replay.is_goal
                    && replay.played == moves.len()
                    && replay.cost == found.cost,
                "{text}"
            );
            assert_eq!(&replay.state, found.steps.last().map_or(&found.start, |last| &last.1), "{text}");
            Some(moves)
        })
    }
}
