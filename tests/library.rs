//! The library as a program of someone else's uses it.

use std::time::Duration;

use fewest::report::{Answer, Outcome};
use fewest::{Backend, Error, Factors, Limits, Options, Reason, Relabel, Solver, Style, View, gallery};

/// Nothing that it was made from outlives this call.
fn pancakes(stack: String, backend: Backend) -> Solver {
    let model = gallery::find("pancake").unwrap().load(&[("stack", &stack)], &Limits::default());
    Solver::new(model.unwrap(), backend)
}

fn text(report: &impl View, style: Style) -> String {
    let mut written = Vec::new();
    report.write_text(&mut written, style).unwrap();
    String::from_utf8(written).unwrap()
}

#[test]
fn a_solver_owns_its_model_and_each_question_has_its_own_limits() {
    let solver = pancakes("[3, 1, 4, 2]".into(), Backend::Native);
    let ask = move |limits: Limits| solver.solve(&Options::default(), &limits).unwrap();
    let answers = std::thread::spawn(move || [Limits::default().timeout(Duration::ZERO), Limits::default()].map(ask));
    let [stopped, found] = answers.join().unwrap();
    assert!(matches!(stopped.outcome, Outcome::Stopped { reason: Reason::Timeout, .. }));
    assert!(text(&stopped, Style::PLAIN).starts_with("stopped at the time limit\n"));
    assert_eq!(found.solution().unwrap().cost, 4);
    assert_eq!(found.search.unwrap().model.unwrap().backend, Backend::Native);
}

#[test]
fn text_json_and_pictures_are_views_of_one_report() {
    let (solver, options, limits) = (pancakes("[2, 1]".into(), Backend::Auto), Options::default(), Limits::default());
    let answer = solver.solve(&options, &limits).unwrap();
    let (mut json, mut svg) = (Vec::new(), Vec::new());
    answer.write_json(&mut json).unwrap();
    assert_eq!(json, (serde_json::to_string(&answer).unwrap() + "\n").as_bytes());
    assert_eq!(
        serde_json::json!(answer)["steps"],
        serde_json::json!([{"move": "flip", "args": [2], "state": {"pile": [1, 2]}, "shown": [" 1", "222"]}])
    );
    for written in [text(&answer, Style::PLAIN), String::from_utf8(json).unwrap()] {
        assert!(solver.replay("moves", &written, &limits).unwrap().goal);
    }
    assert!(text(&answer, Style::COLOURED).contains('\x1b') && !text(&answer, Style::PLAIN).contains('\x1b'));
    let mut brief = Vec::new();
    answer.write_brief(&mut brief).unwrap();
    assert_eq!(brief, b"1 flip2\n");
    solver.draw(&answer, &limits).unwrap().write_svg(&mut svg).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains(">flip2<"));
    assert!(answer.write_text(&mut [0; 4][..], Style::PLAIN).is_err());
}

#[test]
fn a_picture_of_another_questions_answer_is_refused() {
    let (options, limits) = (Options::default(), Limits::default());
    let (numbers, texts) = (Factors::new(6, 12).unwrap(), Relabel::new("ab", "ba", None).unwrap());
    let (short, tall) = (pancakes("[2, 1]".into(), Backend::Auto), pancakes("[3, 2, 1]".into(), Backend::Auto));
    let [of_numbers, of_texts, of_tall]: [Answer; 3] =
        [numbers.solve(&options, &limits), texts.solve(&options, &limits), tall.solve(&options, &limits)]
            .map(Result::unwrap);
    for picture in
        [numbers.draw(&of_texts), texts.draw(&of_tall), short.draw(&of_numbers, &limits), short.draw(&of_tall, &limits)]
    {
        assert!(picture.unwrap_err().to_string().contains("another"));
    }
}

#[test]
fn errors_have_their_places_and_are_safe_to_print() {
    let solver = pancakes("[2, 1]".into(), Backend::Auto);
    let error = solver.replay("mo\x1bves", "flip(2)\nflip(", &Limits::default()).unwrap_err();
    assert!(matches!(error, Error::Input { line: Some(2), .. }));
    assert!(error.to_string().starts_with("mo\\u{1b}ves, line 2: expected one move"));
    assert!(gallery::find("pankake").unwrap_err().to_string().ends_with("`pancake`?"));
}
