//! Number Transformation: reach one number from another by adding to the current number one of its own prime
//! factors, other than the number itself.
//!
//! Numbers only grow, so one sweep over the window between the two finds every distance. It takes about
//! W log log W steps and 1.2 W bytes for a window of W numbers, wherever in 64 bits it lies. `tests/factors.rs`
//! holds it to a plain breadth-first search.

mod cell;
mod leaps;
mod primes;
mod shared;
mod steps;
mod strides;
mod sweep;

use std::collections::BTreeMap;

use fewest_search::{Limits, Outcome, Paths, Reason, Solution, Stop};
use num_bigint::BigUint;
use num_prime::nt_funcs::{factorize64, is_prime64};

pub(crate) use shared::SharedWork;
use sweep::Distances;

/// Zero has no prime factors to speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the start must be 1 or more")]
#[non_exhaustive]
pub struct ZeroStart;

/// A start and a target.
///
/// ```
/// use fewest_puzzles::factors::Question;
///
/// let outcome = Question::new(10, 91)?.count(true).solve(&Default::default());
/// let solution = outcome.solution().unwrap();
/// assert_eq!(solution.cost, 10);
/// assert_eq!(solution.paths.as_ref().unwrap().to_string(), "7");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Question {
    from: u64,
    to: u64,
    count: bool,
    threads: usize,
}

impl Question {
    /// The question of how to get from `from` to `to`.
    pub fn new(from: u64, to: u64) -> Result<Self, ZeroStart> {
        if from == 0 { Err(ZeroStart) } else { Ok(Self { from, to, count: false, threads: 0 }) }
    }

    /// Whether to count the shortest sequences too.
    #[must_use]
    pub fn count(self, count: bool) -> Self {
        Self { count, ..self }
    }

    /// Uses at most this many threads; 0, the default, is one for each core. A large window has work for two.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The bytes that [`Question::solve`] needs; 0 if the answer takes no search.
    pub fn memory(&self) -> u64 {
        if self.needs_search() { Distances::bytes(self.to - self.from) } else { 0 }
    }

    /// The moves from `number` that do not pass the target: each prime, with the sum.
    pub fn moves(&self, number: u64) -> impl Iterator<Item = (u64, u64)> + use<> {
        let room = self.to.saturating_sub(number);
        moves(number).filter(move |&prime| prime <= room).map(move |prime| (prime, number + prime))
    }

    /// Finds a shortest sequence. Each move is the prime that it adds.
    pub fn solve(&self, limits: &Limits) -> Outcome<u64, u64> {
        self.solve_watched(limits, |_, _| ())
    }

    /// The same, telling `watch` every few million numbers how many are swept, and how many moves the latest take.
    pub fn solve_watched(&self, limits: &Limits, watch: impl Fn(u64, u64)) -> Outcome<u64, u64> {
        if self.from != self.to && !self.needs_search() {
            return Outcome::Unreachable;
        }
        let mut lower_bound = least_moves(self.from, self.to);
        let mut search = || {
            if self.from == self.to {
                return Ok(Some((Vec::new(), self.count.then(|| BigUint::from(1u8)))));
            }
            let distances = Distances::sweep(self.from, self.to, self.threads, limits, &watch)?;
            let Some(cost) = distances.to(self.to) else { return Ok(None) };
            lower_bound = cost;
            let count = self.count.then(|| count_sequences(&distances, self.to, cost, limits)).transpose()?;
            Ok(Some((steps(&distances, self.to), count)))
        };
        match search() {
            Ok(Some((steps, count))) => {
                let mut solution = Solution::new(steps.len() as u64, self.from, steps);
                solution.paths = count.map(Paths::Finite);
                Outcome::Found(solution)
            }
            Ok(None) => Outcome::Unreachable,
            Err(reason) => Outcome::Stopped(Stop::new(reason, lower_bound)),
        }
    }

    /// Only a composite number has a move, and a move always ends on a composite number.
    fn needs_search(&self) -> bool {
        self.from < self.to && self.from > 1 && !is_prime64(self.from) && !is_prime64(self.to)
    }
}

/// The primes that may be added to `number`, ascending.
pub fn moves(number: u64) -> impl Iterator<Item = u64> {
    factorize64(number.max(1)).into_keys().filter(move |&prime| prime != number && prime > 1)
}

/// A lower bound on the moves from one number to another: a move adds at most half of the number.
pub fn least_moves(from: u64, to: u64) -> u64 {
    std::iter::successors(Some(from), |&n| Some(n.saturating_add(n.div_ceil(2).max(1)))).take_while(|&n| n < to).count()
        as u64
}

/// The last moves of the shortest sequences to `number`. A prime divides a number after it is added, as before.
fn last_moves(distances: &Distances, number: u64) -> impl Iterator<Item = u64> {
    let before = distances.to(number).and_then(|distance| distance.checked_sub(1));
    moves(number).filter(move |prime| before.is_some() && distances.to(number - prime) == before)
}

fn steps(distances: &Distances, mut number: u64) -> Vec<(u64, u64)> {
    let mut steps = Vec::new();
    while let Some(prime) = last_moves(distances, number).next() {
        steps.push((prime, number));
        number -= prime;
    }
    steps.reverse();
    steps
}

/// Walks back from the target a layer at a time, so only numbers on shortest sequences are ever held.
fn count_sequences(distances: &Distances, to: u64, cost: u64, limits: &Limits) -> Result<BigUint, Reason> {
    const BYTES_PER_NUMBER: u64 = 128;
    let mut layer = BTreeMap::from([(to, BigUint::from(1u8))]);
    for _ in 0..cost {
        let mut before = BTreeMap::<u64, BigUint>::new();
        for (&number, ways) in &layer {
            limits.check()?;
            if distances.size() + (layer.len() + before.len()) as u64 * BYTES_PER_NUMBER > limits.memory() {
                return Err(Reason::Memory);
            }
            last_moves(distances, number).for_each(|prime| *before.entry(number - prime).or_default() += ways);
        }
        layer = before;
    }
    Ok(layer.into_values().sum())
}
