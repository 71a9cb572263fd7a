//! What the Python package and the playground rest on. Their own tests need more than Rust.

use std::collections::HashMap;

use fewest::parts::{self, Given, Position};
use fewest::{Backend, Derive, Limits, Literal, Model, Options, Solver, gallery};

#[test]
fn the_distance_from_any_position_is_that_of_the_table_of_states() {
    let (limits, mut dead_ends, mut random) = (Limits::default(), 0, fastrand::Rng::with_seed(1));
    for name in ["sokoban", "hanoi", "pancake", "hill-climb", "triangle-solitaire", "generators-and-chips", "klotski"] {
        let solver = Solver::new(gallery::find(name).unwrap().load(&[], &limits).unwrap(), Backend::Auto);
        let rows = solver.states(None, &Options::default(), &limits).unwrap().rows.unwrap();
        let rows = rows.iter(&limits).map(Result::unwrap);
        let to_goal: HashMap<_, _> = rows.map(|row| (serde_json::json!(row.state).to_string(), row.to_goal)).collect();
        let mut moves = Vec::new();
        for round in 0..24 {
            let position = Position::new(&solver, None, &moves, &limits).unwrap();
            let here = position.solver.replay("", "", &limits).unwrap().state;
            let mut options = Options::default();
            options.derive = if round % 3 == 0 { Derive::Always } else { Derive::Never };
            let cost = position.solver.solve(&options, &limits).unwrap().solution().map(|solution| solution.cost);
            assert_eq!(cost, to_goal[&serde_json::json!(here).to_string()], "{name} after {moves:?}");
            dead_ends += u32::from(cost.is_none());
            moves.extend(random.choice(position.moves));
        }
    }
    assert!(dead_ends > 0);
}

#[test]
fn a_value_is_never_read_as_an_expression() {
    let value = |value: Literal| {
        Model::evaluate_given("n.few", "param n = 1", &[("n", Given::Value(&value))], "n", &Limits::default())
    };
    assert_eq!(value(Literal::Int(2)).unwrap(), Literal::Int(2));
    let refusal = value(Literal::Text("1 + 1".into())).unwrap_err().to_string();
    assert!(refusal.contains(r#"`n` takes an integer, but its value is "1 + 1""#), "{refusal}");
}

#[test]
fn parameters_are_listed_despite_any_mistake_but_one_of_syntax() {
    let text = "param map = \"a\\nb\"\nparam on = true # or not\nparam n = (oops + 1) * (2)";
    let listed = parts::parameters(text).unwrap();
    let listed = Vec::from_iter(listed.iter().map(|parameter| (parameter.kind, &*parameter.default)));
    assert_eq!(listed, [("text", "a\nb"), ("boolean", "true"), ("expression", "(oops + 1) * (2)")]);
    assert_eq!(parts::parameters("param n ="), None);
}
