//! What translating finds in tasks of known shapes, and that it keeps to its limits.

use std::time::Duration;

use fewest_planner::{Aim, Derive};
use fewest_search::{Limits, Options, Outcome, Reason};

use super::{cost, load};
use crate::{Solver, Task};

fn each(count: usize, write: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(write)).join(" ")
}

/// A hand carries balls, one at a time, along a row of rooms.
fn carrying(balls: usize, rooms: usize) -> Task {
    let text = format!(
        "(define (domain d) (:types ball room) (:predicates (here ?r) (at ?b ?r) (held ?b) (free) (next ?r ?s) (seen ?r))
           (:action go :parameters (?r ?s - room) :precondition (and (here ?r) (or (next ?r ?s) (next ?s ?r)))
             :effect (and (not (here ?r)) (here ?s) (seen ?s)))
           (:action take :parameters (?b - ball ?r - room) :precondition (and (here ?r) (at ?b ?r) (free))
             :effect (and (not (at ?b ?r)) (not (free)) (held ?b)))
           (:action drop :parameters (?b - ball ?r - room) :precondition (and (here ?r) (held ?b))
             :effect (and (at ?b ?r) (free) (not (held ?b)))))
         (define (problem p) (:domain d) (:objects {} - ball {} - room) (:init (here r0) (free) {} {}) (:goal (and {})))",
        each(balls, |it| format!("b{it}")),
        each(rooms, |it| format!("r{it}")),
        each(balls, |it| format!("(at b{it} r0)")),
        each(rooms - 1, |it| format!("(next r{it} r{})", it + 1)),
        each(balls, |it| format!("(at b{it} r{})", rooms - 1)),
    );
    load(&text, &text).unwrap()
}

#[test]
fn a_group_is_one_variable_of_any_number_of_values_and_what_cannot_matter_is_none() {
    let task = carrying(1, 300);
    let summary = Solver::new(&task, &Limits::default()).unwrap().summary();
    assert_eq!(summary, ["a task of 3 variables, 603 values and 1,198 operators"]);
    assert_eq!(cost(&task), Some(301));
}

#[test]
fn alike_objects_are_searched_once() {
    let task = carrying(40, 2);
    let solved = Solver::new(&task, &Limits::default()).unwrap().solve(&Options::default()).unwrap();
    assert_eq!(
        (solved.report.answer.solution().unwrap().cost, &solved.derived[..]),
        (159, &["39 symmetries".into()][..])
    );
    assert!(solved.report.states < 200, "{}", solved.report.states);
}

#[test]
fn a_state_may_have_thousands_of_bits_and_any_plan_is_soon_found() {
    let text = format!(
        "(define (domain d) (:predicates (lit ?l) (next ?l ?m))
           (:action light :parameters (?l ?m) :precondition (and (lit ?l) (next ?l ?m) (not (lit ?m))) :effect (lit ?m)))
         (define (problem p) (:domain d) (:objects {}) (:init (lit l0) {}) (:goal (lit l4200)))",
        each(4201, |it| format!("l{it}")),
        each(4200, |it| format!("(next l{it} l{})", it + 1)),
    );
    assert_eq!(cost(&load(&text, &text).unwrap()), Some(4200));
    let task = carrying(12, 12);
    let mut solver = Solver::new(&task, &Limits::default()).unwrap();
    (solver.aim, solver.derive) = (Aim::Any, Derive::Never);
    let Outcome::Stopped(stop) = solver.solve(&Options::default()).unwrap().report.answer else {
        panic!("it is proved")
    };
    assert!(stop.reason == Reason::Aim && stop.best.unwrap().cost >= 277);
}

#[test]
fn a_condition_too_wide_to_multiply_out_is_still_exact() {
    let text = format!(
        "(define (domain d) (:predicates (red ?x) (blue ?x) (next ?x ?y) (turn ?x) (won))
           (:action paint :parameters (?x ?y) :precondition (and (turn ?x) (next ?x ?y))
             :effect (and (not (turn ?x)) (turn ?y) (when (red ?x) (blue ?y)) (when (blue ?x) (red ?y))))
           (:action dab :parameters (?x) :precondition (turn ?x) :effect (and (red ?x) (blue ?x)))
           (:action win :precondition (forall (?x) (or (red ?x) (blue ?x))) :effect (won)))
         (define (problem p) (:domain d) (:objects {}) (:init (turn x0) {}) (:goal (won)))",
        each(40, |it| format!("x{it}")),
        each(39, |it| format!("(next x{it} x{})", it + 1)),
    );
    assert_eq!(cost(&load(&text, &text).unwrap()), Some(41));
}

/// Pieces of two sides, each with a colour. A turn moves three of them round, and may flip two.
#[test]
fn operators_that_only_permute_are_seen_as_pieces_with_twists() {
    let carry = |from: usize, to: usize, flips: bool| {
        let sides = if flips { "?b ?a" } else { "?a ?b" };
        format!("(forall (?a ?b) (when (s{from} ?a ?b) (and (not (s{from} ?a ?b)) (s{to} {sides}))))")
    };
    let turn = |[a, b, c]: [usize; 3], flips| {
        format!("(and {} {} {})", carry(a, b, flips), carry(b, c, flips), carry(c, a, false))
    };
    for (first, least) in [("(s0 y0 x0) (s1 y1 x1)", Some(3)), ("(s0 y0 x0) (s1 x1 y1)", None)] {
        let text = format!(
            "(define (domain d) (:predicates {}) (:action a :effect {}) (:action b :effect {}) (:action c :effect {}))
             (define (problem p) (:domain d) (:objects {}) (:init {first} (s2 x2 y2) (s3 x3 y3) (s4 x4 y4)) (:goal (and {})))",
            each(5, |it| format!("(s{it} ?a ?b)")),
            turn([0, 1, 2], false),
            turn([0, 1, 2], true),
            turn([2, 3, 4], true),
            each(5, |it| format!("x{it} y{it}")),
            each(5, |it| format!("(s{it} x{it} y{it})")),
        );
        let task = load(&text, &text).unwrap();
        let mut solver = Solver::new(&task, &Limits::default()).unwrap();
        solver.derive = Derive::Always;
        let solved = solver.solve(&Options::default()).unwrap();
        assert_eq!((solved.report.answer.solution().map(|plan| plan.cost), cost(&task)), (least, least));
        assert!(least.is_none() || solved.derived.concat().contains("with twists1"), "{:?}", solved.derived);
    }
}

#[test]
fn tiles_that_slide_are_seen_as_a_board() {
    let is_near = |a: usize, b: usize| (a / 3).abs_diff(b / 3) + (a % 3).abs_diff(b % 3) == 1;
    let near = each(6, |a| each(6, |b| if is_near(a, b) { format!("(near p{a} p{b})") } else { String::new() }));
    for (tiles, least) in [([3, 4, 5, 0, 1, 2], Some(21)), ([1, 0, 2, 3, 4, 5], None)] {
        let text = format!(
            "(define (domain d) (:predicates (at ?t ?p) (near ?p ?q) (empty ?p))
               (:action slide :parameters (?t ?p ?q) :precondition (and (near ?p ?q) (at ?t ?p) (empty ?q))
                 :effect (and (at ?t ?q) (empty ?p) (not (at ?t ?p)) (not (empty ?q)))))
             (define (problem p) (:domain d) (:objects {} {}) (:init {near} {}) (:goal (and {})))",
            each(6, |it| format!("p{it}")),
            each(5, |it| format!("t{it}")),
            each(6, |it| if tiles[it] == 5 { format!("(empty p{it})") } else { format!("(at t{} p{it})", tiles[it]) }),
            each(5, |it| format!("(at t{it} p{it})")),
        );
        let task = load(&text, &text).unwrap();
        let mut solver = Solver::new(&task, &Limits::default()).unwrap();
        solver.derive = Derive::Always;
        let solved = solver.solve(&Options::default()).unwrap();
        assert_eq!((solved.report.answer.solution().map(|plan| plan.cost), cost(&task)), (least, least));
        assert!(least.is_none() || solved.derived.concat().contains("of tiles {"), "{:?}", solved.derived);
    }
}

/// In a row of five, the light at one end cannot be put out alone.
#[test]
fn effects_that_toggle_are_seen_as_counters() {
    for (lights, lit, least) in [(6, 6, Some(2)), (7, 1, Some(5)), (5, 1, None)] {
        let near = |a: usize, b| if a.abs_diff(b) < 2 { format!("(near p{a} p{b})") } else { String::new() };
        let text = format!(
            "(define (domain d) (:predicates (on ?p) (near ?p ?q))
               (:action press :parameters (?p) :effect (forall (?q) (and
                 (when (and (near ?p ?q) (on ?q)) (not (on ?q))) (when (and (near ?p ?q) (not (on ?q))) (on ?q))))))
             (define (problem p) (:domain d) (:objects {}) (:init {} {}) (:goal (and {})))",
            each(lights, |it| format!("p{it}")),
            each(lights, |a| each(lights, |b| near(a, b))),
            each(lit, |it| format!("(on p{it})")),
            each(lights, |it| format!("(not (on p{it}))")),
        );
        let task = load(&text, &text).unwrap();
        let mut solver = Solver::new(&task, &Limits::default()).unwrap();
        solver.derive = Derive::Always;
        let solved = solver.solve(&Options::default()).unwrap();
        assert_eq!((solved.report.answer.solution().map(|plan| plan.cost), cost(&task)), (least, least));
        assert_eq!(solved.derived, [format!("linear algebra on {lights} counters, modulo 2")]);
    }
}

/// Sending takes the line and gives it back. That must not make every message matter to the goal.
#[test]
fn an_operator_that_gives_only_what_it_needs_is_of_no_use() {
    let text = "(define (domain d) (:predicates (line) (written ?m) (sent ?m))
                  (:action write :parameters (?m) :effect (written ?m))
                  (:action send :parameters (?m) :precondition (and (line) (written ?m))
                    :effect (and (not (line)) (line) (sent ?m))))
                (define (problem p) (:domain d) (:objects a b c) (:init (line)) (:goal (sent b)))";
    let task = load(text, text).unwrap();
    let summary = Solver::new(&task, &Limits::default()).unwrap().summary();
    assert_eq!((&*summary[0], cost(&task)), ("a task of 2 variables, 4 values and 2 operators", Some(2)));
}

/// The estimate of the start is exact, but nearly all states that tie with it have shut some patch of the lawn in.
#[test]
fn a_plan_that_meets_the_bound_ends_a_search_among_ties() {
    let beside = |cell: usize| {
        let others =
            (0..100usize).filter(|other| (other / 10).abs_diff(cell / 10) + (other % 10).abs_diff(cell % 10) == 1);
        String::from_iter(others.map(|other| format!("(beside c{cell} c{other})")))
    };
    let text = format!(
        "(define (domain d) (:predicates (at ?a) (mown ?a) (beside ?a ?b))
           (:action mow :parameters (?a ?b) :precondition (and (at ?a) (beside ?a ?b))
             :effect (and (not (at ?a)) (at ?b) (mown ?b))))
         (define (problem p) (:domain d) (:objects {}) (:init (at c55) (mown c55) {}) (:goal (forall (?a) (mown ?a))))",
        each(100, |cell| format!("c{cell}")),
        each(100, beside),
    );
    let (task, limits) = (load(&text, &text).unwrap(), Limits::default().max_memory(256 << 20));
    let solver = Solver::new(&task, &limits).unwrap();
    let [one, two] =
        [1, 2].map(|threads| solver.solve(&Options::default().limits(limits.clone()).threads(threads)).unwrap().report);
    assert!(one == two && one.states < 2_000_000, "{} and {} states", one.states, two.states);
    assert_eq!(one.answer.solution().unwrap().cost, 99);
}

#[test]
fn grounding_stops_at_either_limit() {
    let wide = "(:action a :parameters (?a ?b ?c ?d ?e) :effect (p ?a ?b ?c ?d ?e))";
    let fruitless = "(:action a :parameters (?a ?b ?c ?d ?e) :precondition (or (q ?a ?b ?c) (q ?c ?d ?e)) :effect (r))";
    let deep = "(:action a :precondition (forall (?a ?b ?c ?d ?e) (or (r) (not (q ?a ?b ?c)))) :effect (r))";
    let [timed, small] = [Limits::default().timeout(Duration::ZERO), Limits::default().max_memory(4 << 20)];
    for (action, limits, reason) in
        [(wide, &small, Reason::Memory), (fruitless, &timed, Reason::Timeout), (deep, &timed, Reason::Timeout)]
    {
        let text = format!(
            "(define (domain d) (:predicates (p ?a ?b ?c ?d ?e) (q ?a ?b ?c) (r)) {action})
             (define (problem p) (:domain d) (:objects {}) (:init) (:goal (r)))",
            each(500, |it| format!("x{it}"))
        );
        assert_eq!(
            Solver::new(&load(&text, &text).unwrap(), limits).err().and_then(|error| error.stopped()),
            Some(reason)
        );
    }
}
