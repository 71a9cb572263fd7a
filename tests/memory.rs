//! Every question keeps to its memory limit on every path. The allocator of this test counts what is really taken, so
//! memory that is taken without a lease shows here. Mapped pages are not seen, but cannot be had without one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use fewest::report::Only;
use fewest::{Aim, Backend, Derive, Engine, Error, Limits, Model, Options, Planner, Solver, Tables};
use fewest_rules::parts::Family;

const MB: usize = 1 << 20;

/// What a question may take beside its limit: small buffers, and the compiler's work on a small model.
const UNCOUNTED: usize = 4 * MB;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(taken: usize, freed: usize) {
    let change = taken.wrapping_sub(freed);
    PEAK.fetch_max(LIVE.fetch_add(change, Relaxed).wrapping_add(change), Relaxed);
}

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // SAFETY: as the caller has promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: as the caller has promised.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: as the caller has promised.
        unsafe { System.realloc(block, layout, size) }
    }
}

/// Each takes several times its limit, in megabytes, on some path unless that is leased.
const MODELS: [(&str, usize, &str); 28] = [
    ("many starts", 4, "state x: 0..600_000 = 0\nstart(y in 0..600_000) { x = y }\nmove go { x += 1 }\ngoal x == 5"),
    ("wide starts", 4, "state x: [0..2 ** 40; 30] = [0; 30]\nstart(y in 0..60_000) { x[0] = y }\ngoal x[0] == 5"),
    (
        "a wide fan",
        4,
        "state x: 0..700_000 = 0\nmove go(y in 0..700_000) { require x == 0; x = y; cost 2 }\ngoal x == 7\nreversible",
    ),
    (
        "many moves",
        4,
        "state x: 0..2 ** 40 = 1\nmove go(k in 0..9) { x = x * 9 + k }\ngoal x == 0\nestimate 0\nreversible",
    ),
    (
        "large arguments",
        4,
        "const rows = [[1; 2000]]\nstate x: 0..=999 = 0\nmove go(row in rows) { x += row[0] }\ngoal x == 999",
    ),
    (
        "scratch arrays",
        8,
        "state x: 0..9999 = 0\nstart(y in 0..5000) { x = y }\nmove go { let b = [x; 200_000]; b[x] = 1; x = b[x + 1] + 1 }\ngoal x == 9998",
    ),
    (
        "sorted rows",
        8,
        "state x: 0..9 = 0\nmove go { let b = [[x, -i] for i in 0..450_000]; sort(b); x = b[0][0] + 1 }\ngoal x == 2",
    ),
    (
        "an index",
        24,
        "const a = [i * 7919 for i in 0..1_000_000]\nstate x: 0..999 = 0\nmove go { x += 1; require x not in a }\ngoal x == 998",
    ),
    (
        "an index of rows",
        40,
        "const a = [[i, -i] for i in 0..200_000]\nstate x: 0..999 = 0\nmove go { x += 1; require [x, x] not in a }\ngoal x == 998",
    ),
    (
        "copies of a constant",
        20,
        "const a = [0; 1_000_000]\nfn f() { let b = a; let c = a; b[0] = 1; c[0] = 2; return b[1] + c[1] }\nconst z = f()",
    ),
    ("appending", 8, "fn f() { let a = [0; 0]; for i in 0..3_000_000 { a += [i] }; return a }\nconst a = f()"),
    ("a wide domain", 20, "state x: one_of([i * 3 for i in 0..1_000_000]) = 0\nmove go { x += 3 }\ngoal x == 300"),
    (
        "a choice between constants",
        24,
        "const a = [i << 33 for i in 0..1_000_000]\nconst b = [i for i in 0..1_000_000]\nstate x: 0..99 = 0\n\
         move go { let c = if x % 2 == 0 then a else b; x += 1; require c[x] > 0 }\ngoal x == 98",
    ),
    (
        "rows written out",
        4,
        "const a = [[i for i in 0..3000]; 3000]\nstate x: 0..9 = 0\nmove go { x = a[x][x] + 1 }\ngoal x == 8",
    ),
    ("groups", 16, "const a = group([[i % 7, i << 33] for i in 0..700_000], 900_000)"),
    (
        "a long queue",
        12,
        "state x: 0..2 ** 20 = 0\nmove go(k in 1..40) { x = (x * 41 + k) % 2 ** 20; cost x * k % 9973 }\ngoal false",
    ),
    ("a long text", 4, "param text = \"\"\nconst rows = lines(text)"),
    ("a long map", 24, "param text = \"\"\nconst rows = read_grid(text, \"a\")"),
    ("texts cut and sorted", 16, "param text = \"\"\nconst rows = distinct(split(upper(text), \"\\n\"))"),
    ("large pictures", 8, "state x: 0..=999 = 0\nmove go { x += 1 }\nshow [pad(x, 999); 99]\ngoal x == 999"),
    (
        "tables of pieces",
        6,
        "state a: arrangement(0..20) = [i * 7 % 20 for i in 0..20]\nmove go(k in 0..17) { reverse(a[k..k + 4]) }\ngoal a == [i for i in 0..20]",
    ),
    (
        "tables of tiles",
        6,
        "state a: arrangement(0..25) = [24 - i for i in 0..25]\nmove go(d in [1, -1, 5, -5]) { let b = find(a, 0)\n\
         require 0 <= b + d < 25 and abs((b + d) % 5 - b % 5) < 2; swap(a[b], a[b + d]) }\ngoal a == [i for i in 0..25]",
    ),
    (
        "a linear system",
        4,
        "state x: [bool; 1500] = [true; 1500]\nmove go(k in 0..1500) { x[k] = not x[k] }\ngoal x == [false; 1500]",
    ),
    (
        "tables of lanes",
        6,
        "state p: [0..4; 20] = [0; 20]\nmove go(a in 0..4, b in 0..4) { let d = find(p, a); require d >= 0 and b not in p[..d]; p[d] = b }\n\
         goal p == [3; 20]\nreversible",
    ),
    (
        "many cases",
        6,
        "state a: [0..250; 5] = [0; 5]\nmove go(k in 0..4) { a[k] = (a[k] + a[k + 1] + 1) % 250 }\nmove up { a[4] += 1 }\ngoal a == [99; 5]",
    ),
    (
        "tables of tokens",
        6,
        "state t: [0..200; 6] = [0, 1, 2, 3, 4, 5]\nmove go(a in 0..190, by in 1..9) { let i = find(t, a); require i >= 0; t[i] = a + by; sort(t) }\n\
         goal t == [190; 6]",
    ),
    (
        "an outline",
        6,
        "state a: [0..900; 6] = [0, 9, 19, 29, 39, 49]\nmove go(k in 0..6, by in 1..9) { let q = a[k] + by; require q not in a; a[k] = q }\n\
         goal a == [899, 880, 860, 840, 820, 800]",
    ),
    ("a long list", 64, "state s: list(0..1, 500_000) = [0]\nmove go { s = s + s }\ngoal false"),
];

type Question = fn(&Solver, &Options, &Limits) -> Result<(), Error>;

const QUESTIONS: &[(&str, Question)] = &[
    #[cfg(feature = "spill")]
    ("spill", |solver, options, limits| {
        let (mut options, folder) = (options.clone(), tempfile::tempdir().unwrap());
        options.spill = Some(fewest::Spill::in_folder(folder.path()).at_once());
        solver.explore(None, &options, limits).map(drop)
    }),
    ("derive", |solver, options, limits| {
        let mut options = options.clone();
        (options.derive, options.tables) = (Derive::Always, Some(Tables::default()));
        solver.solve(&options, limits).map(drop)
    }),
    ("short", |solver, options, limits| {
        let mut options = options.clone();
        options.aim = Aim::Short;
        solver.solve(&options, limits).map(drop)
    }),
    ("solve and draw", |solver, options, limits| solver.draw(&solver.solve(options, limits)?, limits).map(drop)),
    ("count", |solver, options, limits| {
        let mut options = options.clone();
        (options.count, options.engine) = (true, Engine::Dijkstra);
        solver.solve(&options, limits).map(drop)
    }),
    ("all", |solver, options, limits| {
        let mut options = options.clone();
        options.all = Some(100);
        let solutions = solver.solve(&options, limits)?.solutions;
        solutions.iter().flat_map(|all| all.iter(limits)).try_for_each(|solution| solution?.spelling(limits).map(drop))
    }),
    ("slack", |solver, options, limits| {
        let mut options = options.clone();
        (options.count, options.slack) = (true, Some(u64::MAX));
        solver.solve(&options, limits).map(drop)
    }),
    ("starts", |solver, options, limits| solver.states(Some(Only::Starts), options, limits).map(drop)),
    ("states and draw", |solver, options, limits| {
        solver.draw_states(&solver.states(None, options, limits)?, limits).map(drop)
    }),
    ("best states", |solver, options, limits| solver.states(Some(Only::Best), options, limits).map(drop)),
    ("explore and draw", |solver, options, limits| {
        solver.draw_layers(&solver.explore(Some(0), options, limits)?, limits).map(drop)
    }),
    ("check", |solver, options, limits| solver.check(1_000_000, options, limits).map(drop)),
    ("replay", |solver, _, limits| solver.replay("moves", "go", limits).map(drop)),
    ("replay of large moves", |solver, _, limits| {
        solver.replay("moves", &format!("go([{}])\n", "1,".repeat(2000)).repeat(250), limits).map(drop)
    }),
];

/// The allocator counts for the whole process.
static ALONE: Mutex<()> = Mutex::new(());

/// The most bytes that `work` has at once.
fn peak_of<T>(work: impl FnOnce() -> T) -> (usize, T) {
    let before = LIVE.load(Relaxed);
    PEAK.store(before, Relaxed);
    let done = work();
    (PEAK.load(Relaxed).saturating_sub(before), done)
}

#[test]
fn no_reader_takes_more_than_its_limit() {
    let (_alone, lines) = (ALONE.lock(), |line: fn(usize) -> String| String::from_iter((0..400_000).map(line)));
    for (reader, text) in [
        ("read_edges", lines(|i| format!("{i} {} 5\n", i + 1))),
        ("read_two_way_edges", lines(|i| format!("n{i},n{}\n", i + 1))),
        ("read_edges", format!("0:{}", lines(|i| format!(" {i}")))),
        ("table", lines(|i| format!("{i} 1 2 3\n"))),
        ("numbers", lines(|_| "1 2 3 4 ".into())),
        ("read_number_grid", lines(|_| "1234\n".into())),
        ("read_sokoban", lines(|_| "99#|#@$.94-2#|99#\n\n".into())),
        ("read_words", lines(|i| format!("{}\n", ["cat", "dog"][i % 2]))),
    ] {
        let model = format!("param text = \"\"\nconst data = {reader}(text)");
        let limit = 6 * text.len() + MB;
        let limits = Limits::default().max_memory(limit as u64);
        let (peak, loaded) = peak_of(|| Model::load(reader, &model, &[("text", &text)], &limits).map_err(Error::from));
        assert!(matches!(loaded, Ok(_) | Err(Error::Stopped(_))), "{reader}: {}", loaded.unwrap_err());
        assert!(peak <= limit + UNCOUNTED, "{reader}: {} MB under a limit of {}", peak / MB, limit / MB);
    }
}

#[test]
fn no_task_in_pddl_takes_more_than_its_limit() {
    let (_alone, mut excesses) = (ALONE.lock(), Vec::new());
    let each = |count: usize, write: fn(usize) -> String| String::from_iter((0..count).map(write));
    let task = |objects: usize, actions: &str, init: &str, goal: &str| {
        format!(
            "(define (domain d) (:predicates (p ?a) (q ?a ?b) (r ?a ?b ?c) (next ?a ?b) (done)) {actions})
             (define (problem p) (:domain d) (:objects {}) (:init {init}) (:goal {goal}))",
            each(objects, |k| format!("o{k} "))
        )
    };
    let (mark, all) = ("(:action mark :parameters (?a) :effect (p ?a))", "(forall (?a) (p ?a))");
    let triples = "(:action a :parameters (?a ?b ?c) :effect (r ?a ?b ?c))";
    let spread = "(:action a :parameters (?a) :effect (forall (?b ?c) (when (q ?b ?c) (q ?a ?b))))";
    let swap = "(:action swap :parameters (?a ?b ?x ?y) :precondition (and (next ?a ?b) (q ?a ?x) (q ?b ?y))
                  :effect (and (not (q ?a ?x)) (not (q ?b ?y)) (q ?a ?y) (q ?b ?x)))";
    let row = each(16, |k| format!("(q o{k} o{}) (next o{k} o{})", 15 - k, (k + 1) % 16));
    let tasks = [
        ("many words", 12, task(600_000, mark, "", "(p o1)")),
        ("many atoms", 16, task(1000, mark, &each(200_000, |k| format!("(q o{} o{})", k / 1000, k % 1000)), "(done)")),
        ("many operators", 12, task(90, triples, "", "(forall (?a) (r ?a ?a ?a))")),
        ("many effects", 12, task(80, spread, "(q o0 o1)", "(q o2 o3)")),
        ("a large goal", 12, task(90, mark, "", "(forall (?a ?b ?c) (or (p ?a) (p ?b) (not (p ?c))))")),
        ("wide states", 12, task(5000, mark, "", all)),
        ("many tables", 8, task(16, swap, &row, "(forall (?a) (q ?a ?a))")),
    ];
    for (name, megabytes, text) in tasks {
        for (aim, derive) in [(Aim::Least, Derive::Auto), (Aim::Least, Derive::Always), (Aim::Short, Derive::Auto)] {
            let limits = Limits::default().max_memory((megabytes * MB) as u64).timeout(Duration::from_millis(700));
            let (mut options, limits) = (Options::default(), limits.shared());
            (options.threads, options.aim, options.derive) = (8, aim, derive);
            let solve = || Planner::load((name, &text), (name, &text), &limits)?.solve(&options, &limits).map(drop);
            let (peak, solved) = peak_of(solve);
            assert!(matches!(solved, Ok(()) | Err(Error::Stopped(_))), "{name}: {}", solved.unwrap_err());
            if peak > megabytes * MB + UNCOUNTED {
                excesses.push(format!("{name}, {aim:?}, {derive:?}: {} MB under a limit of {megabytes}", peak / MB));
            }
        }
    }
    assert!(excesses.is_empty(), "{}", excesses.join("\n"));
}

/// That keeps `--each` linear.
#[test]
fn a_level_is_loaded_without_reading_its_collection_again() {
    let (_alone, limits, text) = (ALONE.lock(), Limits::default(), fewest::gallery::find("sokoban").unwrap().text);
    let [few, many] = [10, 20_000].map(|count| {
        let map = "#####\n#@$.#\n#####\n\n".repeat(count);
        let (amendments, case) = (Default::default(), |level: &str, walking: &str| [level.into(), walking.into()]);
        let mut family = Family::new("sokoban", text, &[("map", &map)], &amendments, &["level", "walking"]);
        assert_eq!(family.values(&[], "1..=len(levels)", &limits).unwrap().count(), count);
        assert_eq!(family.values(&["1".into()], "0..2", &limits).unwrap().count(), 2);
        ["0", "1"].into_iter().for_each(|walking| drop(family.load(&case("1", walking), &limits).unwrap()));
        peak_of(|| family.load(&case("9", "0"), &limits).unwrap()).0
    });
    assert!(many < few + 50_000, "{few} bytes for one of few, and {many} for one of many");
}

#[test]
fn no_question_takes_more_than_its_limit() {
    let _alone = ALONE.lock();
    let (mut options, long_text, mut excesses) = (Options::default(), "a\n".repeat(1_000_000), Vec::new());
    options.threads = 8;
    for ((name, megabytes, text), (question, ask)) in
        MODELS.into_iter().flat_map(|model| QUESTIONS.iter().map(move |&question| (model, question)))
    {
        let settings = Vec::from_iter(text.starts_with("param").then_some(("text", &*long_text)));
        for backend in [Backend::Interpreter, Backend::Native] {
            let limits = Limits::default().max_memory((megabytes * MB) as u64).timeout(Duration::from_millis(700));
            let before = LIVE.load(Relaxed);
            PEAK.store(before, Relaxed);
            let model = Model::load(name, text, &settings, &limits).map_err(Error::from);
            let asked = model.and_then(|model| ask(&Solver::new(model, backend), &options, &limits));
            assert!(
                !matches!(asked, Err(Error::Model(_))) || !text.contains("goal"),
                "{name}, {question}: {}",
                asked.unwrap_err()
            );
            let peak = PEAK.load(Relaxed).saturating_sub(before);
            // A compiler that a limit has left behind must not count against the next question.
            let patience = Limits::default().timeout(Duration::from_secs(60));
            while LIVE.load(Relaxed) > before + MB {
                assert!(patience.check().is_ok(), "{name}, {question}: its memory was never given back");
                std::thread::sleep(Duration::from_millis(1));
            }
            if peak > megabytes * MB + UNCOUNTED {
                excesses
                    .push(format!("{name}, {question}, {backend:?}: {} MB under a limit of {megabytes}", peak / MB));
            }
        }
    }
    assert!(excesses.is_empty(), "{}", excesses.join("\n"));
}
