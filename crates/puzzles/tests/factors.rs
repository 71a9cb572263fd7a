//! The sweep against a plain breadth-first search, with every answer replayed.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use fewest_puzzles::factors::Question;
use fewest_search::{Limits, Outcome, Reason};
use num_prime::nt_funcs::{factorize64, is_prime64};

/// The distance to each reachable number up to `end`, and the number of shortest sequences.
fn by_queue(from: u64, end: u64) -> BTreeMap<u64, (u64, u128)> {
    let mut known = BTreeMap::from([(from, (0, 1))]);
    let mut queue = VecDeque::from([from]);
    while let Some(number) = queue.pop_front() {
        let (distance, ways) = known[&number];
        for prime in factorize64(number).into_keys().filter(|&prime| prime != number && prime <= end - number) {
            let entry = known.entry(number + prime).or_insert_with(|| {
                queue.push_back(number + prime);
                (distance + 1, 0)
            });
            entry.1 += if entry.0 == distance + 1 { ways } else { 0 };
        }
    }
    known
}

fn replayed(from: u64, to: u64) -> Option<(u64, u128)> {
    let outcome = Question::new(from, to).unwrap().count(true).solve(&Limits::default());
    assert!(!matches!(outcome, Outcome::Stopped(_)));
    let solution = outcome.solution()?;
    let mut number = from;
    for &(prime, after) in &solution.steps {
        assert!(is_prime64(prime) && number.is_multiple_of(prime) && prime != number, "{prime} added to {number}");
        number += prime;
        assert_eq!(number, after);
    }
    assert_eq!((number, solution.steps.len() as u64), (to, solution.cost));
    Some((solution.cost, solution.paths.as_ref().unwrap().to_string().parse().unwrap()))
}

#[test]
fn agrees_on_every_small_pair() {
    for from in 1..=60 {
        let known = by_queue(from, 300);
        (0..=300).for_each(|to| assert_eq!(replayed(from, to), known.get(&to).copied(), "{from} to {to}"));
    }
}

#[test]
fn agrees_on_seeded_windows_up_to_the_top_of_the_range() {
    let windows = [(4, 600_000), (1 << 20, 400_000), (30_030 << 18, 300_000), (1 << 60, 3000), (u64::MAX - 2000, 2000)];
    for (seed, (from, window)) in (0..).zip(windows) {
        let mut random = fastrand::Rng::with_seed(seed);
        let known = by_queue(from, from + window);
        for to in (0..40).map(|_| from + random.u64(..=window)).chain([from + window]) {
            assert_eq!(replayed(from, to), known.get(&to).copied(), "{from} to {to}");
        }
    }
}

#[test]
fn questions_that_need_no_search_need_no_memory() {
    let largest_prime = u64::MAX - 58;
    for (from, to) in [(u64::MAX, 4), (1, u64::MAX), (7, u64::MAX), (4, largest_prime)] {
        assert_eq!(Question::new(from, to).unwrap().solve(&Limits::default().max_memory(0)), Outcome::Unreachable);
    }
}

#[test]
fn limits_stop_a_sweep_with_a_true_lower_bound() {
    let stop = |to, limits| match Question::new(6, to).unwrap().solve(&limits) {
        Outcome::Stopped(stop) => (stop.reason, stop.lower_bound),
        other => panic!("{other:?}"),
    };
    assert_eq!(stop(12, Limits::default().timeout(Duration::ZERO)), (Reason::Timeout, 2));
    assert_eq!(stop(1_000_000, Limits::default().max_memory(1000)), (Reason::Memory, 30));
    assert_eq!(stop(u64::MAX, Limits::default()).0, Reason::Memory);
}
