//! What the Python package and the playground rest on. Their own tests need more than Rust.

use std::collections::HashMap;

use fewest::parts::{self, Description, Given, Position};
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
            moves.extend(random.choice(position.moves).map(|offer| offer.by.label));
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
    let text = "# A game.\n# Its rules.\n\n# The level,\n# in rows.\nparam map = \"a\\n#b\"\nparam on = true # or not\n\
                param n = (oops + 1) * (2)";
    let Description { about, parameters } = parts::describe(text).unwrap();
    assert_eq!(about, ["A game.", "Its rules."]);
    let listed = Vec::from_iter(parameters.iter().map(|it| (it.kind, &*it.default, &*it.help, it.is_main)));
    let map = ("text", "a\n#b", "The level, in rows.", true);
    assert_eq!(listed, [map, ("boolean", "true", "or not", false), ("expression", "(oops + 1) * (2)", "", false)]);
    assert_eq!(parts::describe("param n ="), None);
    let Description { about, parameters } = parts::describe("# A game.\nparam n = 1").unwrap();
    assert_eq!((about.len(), &*parameters[0].help, parameters[0].is_main), (1, "", true));
}
