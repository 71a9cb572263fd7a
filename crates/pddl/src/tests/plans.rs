//! Files of plans, and what playing them says.

use fewest_search::Limits;

use super::load;
use crate::{Replay, Task};

fn river() -> Task {
    let text = "(define (domain river) (:types thing bank) (:predicates (boat ?b - bank) (on ?t - thing ?b - bank))
                  (:action row :parameters (?from ?to - bank) :precondition (and (boat ?from) (not (= ?from ?to)))
                    :effect (and (not (boat ?from)) (boat ?to)
                                 (forall (?t - thing) (when (on ?t ?from) (and (not (on ?t ?from)) (on ?t ?to)))))))
                (define (problem p) (:domain river) (:objects goat - thing near mid far - bank)
                  (:init (boat near) (on goat mid)) (:goal (or (on goat far) (on goat near))))";
    load(text, text).unwrap()
}

fn play(text: &str) -> Result<Replay, String> {
    let (task, limits) = (river(), Limits::default());
    let steps = task.read_plan("x.plan", text, &limits).map_err(|error| error.to_string())?;
    Ok(task.replay(&Vec::from_iter(steps.into_iter().map(|listed| listed.step)), &limits).unwrap())
}

#[test]
fn every_planners_form_is_the_same_plan() {
    let state = vec!["(boat far)".into(), "(on goat far)".into()];
    for text in [
        "(row near mid)\n(row mid far)\n; cost = 2 (unit cost)\n",
        "\u{feff}; 2 moves\r\n\r\n  ( ROW Near mid ) ; first\r\n(row\tmid far)",
        "(row near mid) (row mid far)",
        "0: (row near mid) [1]\n1: (row mid far) [1]",
        "0.00100: (row near mid)  [1.00000]\n0.00100: (row mid far)",
        "step    0: ROW NEAR MID\n        1: ROW MID FAR",
        "row(near, mid)\nrow(mid,far)",
    ] {
        assert_eq!(
            play(text),
            Ok(Replay { played: 2, cost: 2, illegal: None, unmet: None, state: state.clone() }),
            "{text}"
        );
    }
}

#[test]
fn a_step_that_cannot_be_made_says_why() {
    for (text, played, words) in [
        ("(row near mid) (row near far)", 1, "it needs (boat near), which does not hold"),
        ("(row near near)", 0, "(not (= near near))"),
        ("(row near goat)", 0, "goat is no bank"),
    ] {
        let replay = play(text).unwrap();
        assert!(replay.played == played && replay.illegal.as_ref().unwrap().contains(words), "{replay:?}");
    }
    assert_eq!(play("").unwrap().unmet.as_deref(), Some("(or (on goat far) (on goat near))"));
}

#[test]
fn what_is_no_step_is_an_error_at_its_place() {
    for (text, place, words) in [
        ("(row near mid)\n(rwo mid far)", "x.plan:2:2", "did you mean `row`"),
        ("(row near mdi)", "x.plan:1:11", "did you mean `mid`"),
        ("(row near)", "x.plan:1:2", "takes 2 arguments, but has 1"),
        ("(row near mid", "x.plan:1:1", "expected a step"),
        ("(row near mid) and so on", "x.plan:1:16", "expected a step"),
        ("Plan found", "x.plan:1:1", "there is no action `Plan`"),
        ("1: (row mid far)\n0: (row near mid)", "x.plan:2:1", "earlier than"),
        ("(,)", "x.plan:1:2", "expected the name of an action"),
    ] {
        let message = play(text).unwrap_err();
        assert!(message.contains(place) && message.contains(words), "{message}");
    }
}
