//! What a caller of the library may do: mix up models, run on a small stack, and read errors as data.

use std::panic::{RefUnwindSafe, UnwindSafe};

use fewest_rules::{Backend, Error, Model, Move, Solver, State};
use fewest_search::{Limits, Options};

fn load(text: &str, settings: &[(&str, &str)]) -> Result<Model, Error> {
    Model::load("test.few", text, settings, &Limits::default())
}

fn solver(model: &Model, backend: Backend) -> Solver<'_> {
    Solver::new(model, backend, &Limits::default()).unwrap()
}

#[test]
fn public_types_can_cross_threads_and_unwinding() {
    fn is_shareable<T: Send + Sync + UnwindSafe + RefUnwindSafe>(_: &T) {}
    let model = load("state n: 0..=9 = 0", &[]).unwrap();
    let start = &solver(&model, Backend::Native).starts().unwrap()[0];
    is_shareable(&(&model, start, load("?", &[]).unwrap_err()));
    assert_eq!(format!("{start:?}"), r#"{"n": Int(0)}"#);
}

#[test]
fn another_models_state_is_taken_by_its_values_or_refused() {
    let text = "param low = 0\nparam high = 3\nparam n = 1\nparam first = high
        state a: [low..=high; n] = [first; n]
        move down { a[0] -= 1 }
        goal [i for i in low..=high][a[0] - low] == 3";
    let start_of = |settings: &[(&str, &str)]| -> State {
        solver(&load(text, settings).unwrap(), Backend::Interpreter).starts().unwrap().remove(0)
    };
    let model = load(text, &[]).unwrap();
    for backend in [Backend::Interpreter, Backend::Native] {
        let solver = solver(&model, backend);
        for settings in
            [&[("high", "4000000000")][..], &[("n", "100")], &[("n", "0")], &[("low", "-1"), ("first", "-1")]]
        {
            let text = text.replace("goal", "# goal");
            let other = load(&text, settings).unwrap();
            let state = &self::solver(&other, Backend::Interpreter).starts().unwrap()[0];
            for error in [solver.is_goal(state).err(), solver.moves(state).err(), solver.replay(state, &[]).err()] {
                assert!(error.unwrap().to_string().contains("another model's"), "{settings:?}");
            }
            assert_eq!(model.values(state), state.values());
        }
        assert_eq!(solver.is_goal(&start_of(&[("low", "-5"), ("high", "9"), ("first", "3")])).ok(), Some(true));
        assert_eq!(solver.starts().unwrap(), [start_of(&[])]);
        assert_ne!(solver.starts().unwrap(), [start_of(&[("low", "1"), ("high", "4")])]);
    }
}

#[test]
fn the_deepest_models_run_on_a_small_stack() {
    let calls = String::from_iter((1..300).map(|k| format!("fn f{k}(x) {{ return f{}(x) }}\n", k - 1)));
    let arguments = Vec::from_iter((0..500).map(|k| format!("a{k} in 0..1"))).join(", ");
    let bodies = [
        format!("move go {{ n = {}1 - 980 * n + n }}", "n + ".repeat(980)),
        format!("move go {{ n = 1 + {}n{} }}", "abs(".repeat(980), ")".repeat(980)),
        format!("move go {{ n = 1 + {}n{} }}", "max(0, ".repeat(480), ")".repeat(480)),
        format!("move go {{ {} n += 1 {} }}", "for _ in 0..1 { ".repeat(980), "}".repeat(980)),
        format!("move go {{ n += sum(1 + n - n {}) }}", "for _ in 0..1 ".repeat(980)),
        format!(
            "const a = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\nmove go {{ n = 1 + {}n{} }}",
            "a[".repeat(980),
            "]".repeat(980)
        ),
        format!("move go {{ n = 1 + {}[n]{}[0] }}", "sorted(".repeat(980), ")".repeat(980)),
        format!("move go {{ n += {}1 }}", "if n < 0 then 0 else ".repeat(980)),
        format!("move go {{ n += {}1{} }}", "abs(".repeat(980), ")".repeat(980)),
        format!("fn f0(x) = x + 1\n{calls}move go {{ n = f299(n) }}"),
        format!("move go({arguments}) {{ n += 1 }}\navoid {}n < 0", "not not ".repeat(490)),
    ];
    let ask_everything = move || {
        for (body, backend) in bodies.iter().flat_map(|body| [(body, Backend::Interpreter), (body, Backend::Native)]) {
            let model =
                load(&format!("state n: 0..=9 = 0\n{body}\ngoal {}n == 2", "n == 2 and ".repeat(980)), &[]).unwrap();
            let solver = solver(&model, backend);
            let solution = solver.solve(&Options::default()).unwrap().answer.solution().unwrap().clone();
            let moves = Vec::from_iter(solution.steps.iter().map(|step| step.0.clone()));
            assert!(solver.replay(&solution.start, &moves).unwrap().is_goal);
            assert_eq!((solver.moves(&solution.start).unwrap().len(), solver.audit(5).unwrap().states), (1, 5));
            assert!(format!("{model:?}").contains("go"));
        }
        for depth in [30, 60, 990] {
            assert_eq!(format!("go({}{})", "[".repeat(depth), "]".repeat(depth)).parse::<Move>().is_ok(), depth == 30);
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(ask_everything).unwrap().join().unwrap();
}

fn places(text: &str, settings: &[(&str, &str)]) -> Vec<(usize, usize)> {
    let mistakes = load(text, settings).unwrap_err().mistakes();
    mistakes.into_iter().map(|mistake| mistake.place.map_or((0, 0), |place| (place.line, place.column))).collect()
}

#[test]
fn independent_mistakes_come_together_and_their_consequences_do_not() {
    let cases: [(&str, &[(usize, usize)]); 9] = [
        ("const a = 1 +* 2\nconst b = (3\nconst c = 4\n  goal ?", &[(1, 14), (3, 1), (4, 8)]),
        ("move go {\n  n = $\n  goal = 'ab'\n}\nstate n 0..9", &[(2, 7), (5, 9)]),
        ("move go {\n  n = 1\ngoal n ==", &[(2, 8), (3, 10)]),
        ("const a = b\nconst c = a + 1\nconst d = 1 / 0\ngoal c == d and e", &[(1, 11), (3, 11)]),
        ("state n: 0..9 = 9\nstate m: 0..9 = 0\nmove go { n += 1; m = true }", &[(1, 17), (3, 23)]),
        ("move go {\nlet a = x\nrequire a\nif true { break } else { y = 1 }\n}", &[(2, 9), (4, 11), (4, 26)]),
        ("fn f(x) = x + é\nconst a = f(1)\nconst b = f(2) + z", &[(1, 15)]),
        ("fn f(x) = x + 1\nconst a = f(true)\nconst b = f(false)\ngoal 1", &[(1, 11), (4, 6)]),
        ("const é = 1\nconst b = é + \"x\"", &[(2, 15)]),
    ];
    for (text, expected) in cases {
        assert_eq!(places(text, &[]), expected, "{text}");
    }
    assert_eq!(places("param a = 1", &[("b", "1"), ("c", "1")]), [(0, 0); 2]);
    assert_eq!(places(&"avoid x\n".repeat(100), &[]).len(), 20);
}

#[test]
fn errors_name_no_flag_or_command() {
    let model = load("state n: 0..=9 = 0\nmove up { n += 1 }", &[]).unwrap();
    let no_goal = solver(&model, Backend::Auto).solve(&Options::default()).unwrap_err();
    let bad_value = load("param n = 1", &[("n", "1 +")]).unwrap_err();
    assert_eq!(bad_value.mistakes()[0].place.as_ref().unwrap().source, "the value of n");
    for message in [no_goal, bad_value].map(|error| error.to_string().replace("-->", "").replace("---", "")) {
        assert!(!message.contains("--s") && !message.contains("`explore`") && !message.contains("fewest"), "{message}");
    }
}
