//! What is taken as competitions have taken it, and what is refused, where and why.

use fewest_search::Limits;

use super::{cost, load};
use crate::Solver;

const DOMAIN: &str = "(define (domain walk) (:requirements :typing)
(:types room key)
(:predicates (at ?r - room) (door ?a ?b - room) (has ?k - key))
(:functions (far ?a ?b - room) (total-cost) - number)
(:action go :parameters (?a ?b - room)
:precondition (and (at ?a) (door ?a ?b))
:effect (and (not (at ?a)) (at ?b) (increase (total-cost) (far ?a ?b)))))";

const PROBLEM: &str = "(define (problem three) (:domain walk)
(:objects a b c - room k - key)
(:init (at a) (door a b) (door b c) (door a c)
(= (far a b) 2) (= (far b c) 3) (= (far a c) 9) (= (total-cost) 0))
(:goal (at c))
(:metric minimize (total-cost)))";

/// The two texts, with the first place that has `old` changed.
fn changed(old: &str, new: &str) -> [String; 2] {
    let whole = format!("{DOMAIN}\0{PROBLEM}");
    assert!(whole.contains(old), "{old}");
    <[&str; 2]>::from(whole.replacen(old, new, 1).split_once('\0').unwrap()).map(String::from)
}

#[test]
fn files_as_people_write_them_mean_what_a_clean_one_does() {
    for (old, new, least) in [
        ("walk", "WALK", 5),
        ("(:requirements :typing)", "", 5),
        (":typing", ":typing :numeric-fluents :durative-actions", 5),
        ("(at ?a) (door ?a ?b)", "(AT?a)(Door?A?b)", 5),
        ("(define", "\u{feff}; caf\u{fffd} (\r(in-package \"PDDL\")\r\n(define", 5),
        ("a b c - room", "a b c a - room c -room", 5),
        ("room k - key", "room k Ünter - key", 5),
        ("(:types room key)", "(:types room - place key) (:constants a - room)", 5),
        ("(:types room key)", "(:types room - key key - room)", 5),
        ("(?a ?b - room)\n", "(?a ?b - (either room key))\n", 5),
        ("(at ?a) (door", "(at ?a) (not (= ?b b)) () (door", 9),
        ("(at a)", "(at a) (at a) (not (at b))", 5),
        ("(far a b) 2)", "(far a b) 2.0) (= (far a b) 2) (= (far c a) 0.5)", 5),
        ("(= (far b c) 3)", "", 9),
        ("(= (total-cost) 0)", "", 5),
        (" (total-cost) - number", "", 5),
        ("(at ?b) (inc", "(at ?b) (increase (total-cost) 10) (inc", 19),
        ("(:metric minimize (total-cost))", "", 1),
        ("(:goal (at c))", "(:goal (and))", 0),
        ("(:domain walk)", "", 5),
    ] {
        let [domain, problem] = changed(old, new);
        assert_eq!(load(&domain, &problem).map(|task| cost(&task)), Ok(Some(least)), "{new}");
    }
    let both = format!("{PROBLEM}\n{DOMAIN}");
    assert_eq!(cost(&load(&both, &both).unwrap()), Some(5));
}

#[test]
fn an_atom_that_is_deleted_and_added_is_added() {
    for effect in
        ["(p) (not (p))", "(not (p)) (when (q) (p))", "(p) (when (q) (not (p)))", "(when (q) (and (p) (not (p))))"]
    {
        let domain =
            format!("(define (domain d) (:predicates (p) (q) (r)) (:action a :effect (and (r) (not (q)) {effect})))");
        let problem = "(define (problem p) (:domain d) (:init (p) (q)) (:goal (and (p) (r))))";
        assert_eq!(cost(&load(&domain, problem).unwrap()), Some(1), "{effect}");
    }
}

#[test]
fn a_mistake_has_its_place_and_its_cause() {
    for (old, new, place, words) in [
        ("(door ?a ?b))", "(dor ?a ?b))", "d.pddl:6:29", "did you mean `door`"),
        ("(at ?b)", "(at ?c)", "d.pddl:7:32", "there is no variable `?c`"),
        ("(at ?b)", "(at ?b ?a)", "d.pddl:7:28", "`at` takes 1 argument, but has 2"),
        ("(at ?b)", "(has ?b)", "d.pddl:7:33", "`?b` is no `key`"),
        ("(at ?b)", "(or (at ?b))", "d.pddl:7:29", "`or` cannot stand here"),
        ("(?a ?b - room)\n", "(?a ?b - rom)\n", "d.pddl:5:34", "did you mean `room`"),
        ("(?a ?b - room)\n", "(?a ?a - room)\n", "d.pddl:5:29", "in this list twice"),
        ("(?a ?b - room)\n", "(?a, ?b - room)\n", "d.pddl:5:26", "expected a variable"),
        (":precondition", ":preconditions", "d.pddl:6:1", "did you mean `:precondition`"),
        (":typing", ":typin", "d.pddl:1:38", "did you mean `:typing`"),
        ("(:types room key)", "(:types room key", "d.pddl:2:1", "not closed in time"),
        ("(:types room key)", "(:types room key))", "d.pddl:7:73", "closes nothing"),
        ("(:action go", "(:action go) (:action GO", "d.pddl:5:23", "another action of this name"),
        ("(has ?k - key)", "(has ?k - key) (has)", "d.pddl:3:65", "declared twice"),
        ("(:domain walk)", "(:domain run)", "p.pddl:1:34", "is for the domain `run`"),
        ("(at a)", "(at d)", "p.pddl:3:12", "there is no object `d`"),
        ("(at a)", "(at k)", "p.pddl:3:12", "`k` is no `room`"),
        ("(at a)", "(at a) (not (at a))", "p.pddl:3:15", "also said to hold"),
        ("(at a)", "(at a\u{fffd})", "p.pddl:3:12", "not UTF-8"),
        ("(at a)", "(at a\u{200b})", "p.pddl:3:12", "U+200B"),
        ("a b c - room", "a, b, c - room", "p.pddl:2:11", "comma"),
        ("(far b c) 3", "(far a b) 3", "p.pddl:4:30", "another value"),
        ("(total-cost) 0", "(total-cost) 7", "p.pddl:4:65", "must begin at 0"),
        ("(:goal (at c))", "", "p.pddl:1:18", "has no `:goal`"),
        ("(:goal (at c))", "(:goal (at c) (at b))", "p.pddl:5:15", "joined by `(and ...)`"),
        ("(:goal (at c))", "(:goal (at c)) (:goal (at b))", "p.pddl:5:17", "a second `:goal`"),
        ("(:goal", "(:goals", "p.pddl:5:2", "did you mean `:goal`"),
        ("(:action", "(:derived (has ?k) (at a)) (:action", "d.pddl:5:2", "derived predicates are not supported"),
        ("(:action", "(:durative-action", "d.pddl:5:2", "durative actions are not supported"),
        ("(at ?a) (door", "(> (far ?a ?b) 1) (door", "d.pddl:6:21", "numeric fluents are not supported: `>`"),
        ("(at ?a) (door", "(= (far ?a ?b) 1) (door", "d.pddl:6:24", "numeric fluents are not supported: `far`"),
        ("increase (total-cost)", "increase (far ?a ?a)", "d.pddl:7:47", "numeric fluents"),
        ("increase (total-cost)", "decrease (total-cost)", "d.pddl:7:37", "numeric fluents"),
        ("(far ?a ?b))))", "(* 2 (far ?a ?b)))))", "d.pddl:7:60", "numeric fluents are not supported: `*`"),
        ("(far ?a ?b))))", "1.5)))", "d.pddl:7:59", "a whole number"),
        ("(far ?a ?b))))", "-1)))", "d.pddl:7:59", "a whole number"),
        ("(at ?b)", "(when (at ?b) (increase (total-cost) 1))", "d.pddl:7:43", "costs under `when`"),
        ("- number", "- room", "d.pddl:4:47", "values are no numbers"),
        ("(at a)", "(at 10 (at a))", "p.pddl:3:9", "timed initial literals"),
        ("(at c))", "(preference home (at c)))", "p.pddl:5:9", "preferences are not supported"),
        ("(:goal", "(:constraints (always (at a))) (:goal", "p.pddl:5:2", "constraints"),
        ("minimize (total-cost)", "minimize (total-time)", "p.pddl:6:20", "`total-time`"),
        ("minimize", "maximize", "p.pddl:6:10", "to maximize"),
    ] {
        let [domain, problem] = changed(old, new);
        let message = load(&domain, &problem).expect_err(new);
        assert!(message.contains(&format!("{place}\n")) && message.contains(words), "{new}: {message}");
    }
    assert!(load(PROBLEM, DOMAIN).unwrap_err().contains("give the domain first"));
    assert!(load("; nothing\n", PROBLEM).unwrap_err().contains("the file has nothing"));
}

#[test]
fn one_run_reports_several_mistakes() {
    let [domain, problem] = changed("(at ?b)", "(on ?b)");
    let message = load(&domain, &problem.replace("(door a", "(door z")).unwrap_err();
    assert_eq!(message.matches("error: ").count(), 3, "{message}");
}

#[test]
fn a_cost_that_is_none_is_refused_where_it_is_used() {
    for (value, place, words) in
        [("2.5", "p.pddl:4:14", "whole number"), ("2147483648", "p.pddl:4:14", "to 2,147,483,647")]
    {
        let [domain, problem] = changed("(far a b) 2", &format!("(far a b) {value}"));
        let message = Solver::new(&load(&domain, &problem).unwrap(), &Limits::default()).err().unwrap().to_string();
        assert!(message.contains(place) && message.contains(words), "{message}");
    }
    let [domain, problem] = changed("(= (far b c) 3)", "");
    let task = load(&domain, &problem).unwrap();
    assert!(Solver::new(&task, &Limits::default()).unwrap().summary()[1].contains("such as (far b c)"));
}

#[test]
fn the_deepest_and_the_widest_text_need_no_stack_of_the_caller() {
    let nested =
        |levels: usize| format!("(:goal {}(at c){})", "(not (and (at b) ".repeat(levels / 2), ")".repeat(levels));
    let wide = |count| {
        format!("(:goal (exists ({} - key) (at c)))", String::from_iter((0..count).map(|it| format!(" ?k{it}"))))
    };
    let work = move || {
        for (goal, fits) in [(nested(96), true), (nested(98), false), (wide(100), true), (wide(101), false)] {
            let [domain, problem] = changed("(:goal (at c))", &goal);
            match load(&domain, &problem) {
                Ok(task) => assert!(fits && cost(&task).is_some()),
                Err(message) => assert!(!fits && message.contains("the limit is 100"), "{message}"),
            }
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
