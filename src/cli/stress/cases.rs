//! Inputs within each contest's limits: the edges first, then random ones aimed at where solutions go wrong.

use fastrand::Rng;
use fewest_puzzles::relabel::{self, Alphabet};
use fewest_puzzles::{factors, prime_path};
use fewest_search::Limits;

use crate::cli::args::ProblemName;

const DIGITS: [u8; 6] = *b"123456";
const LONGEST_TEXT: usize = 110;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Case {
    /// For each position, its digit in the source and in the target.
    Texts(Vec<(u8, u8)>),
    Numbers(u64, u64),
    Primes(u64, u64),
}

fn lines(pairs: &[(u8, u8)]) -> (String, String) {
    pairs.iter().map(|&(from, to)| (char::from(from), char::from(to))).unzip()
}

fn primes() -> impl Iterator<Item = u64> {
    (1000..10_000).filter(|&number| factors::moves(number).next().is_none())
}

pub(super) fn file(problem: ProblemName, cases: &[Case]) -> String {
    let written = |case: &Case| match case {
        Case::Texts(pairs) => {
            let (from, to) = lines(pairs);
            format!("{to}\n{from}\n")
        }
        Case::Numbers(from, to) | Case::Primes(from, to) => format!("{from} {to}\n"),
    };
    let body: String = cases.iter().map(written).collect();
    match problem {
        ProblemName::RainyDay => body,
        ProblemName::Uva11730 => body + "0 0\n",
        ProblemName::NumberTransformation | ProblemName::PrimePath => format!("{}\n{body}", cases.len()),
    }
}

impl Case {
    /// Our shortest solution: the start, then each move with what it leads to. `None` if there is no way.
    pub(crate) fn solution(&self) -> Option<(String, Vec<(String, String)>)> {
        let limits = Limits::default();
        Some(match *self {
            Self::Texts(ref pairs) => {
                let ((from, to), alphabet) = (lines(pairs), Alphabet::parse("1-6").ok()?);
                let mut text: Vec<char> = from.chars().collect();
                let step = |by: relabel::Move| {
                    by.apply(&mut text);
                    (by.to_string(), text.iter().collect())
                };
                let steps = relabel::solve(&from, &to, &alphabet, &limits).ok()?.moves().map(step).collect();
                (from, steps)
            }
            Self::Numbers(from, to) => {
                let outcome = factors::Question::new(from, to).ok()?.solve(&limits);
                (
                    from.to_string(),
                    outcome
                        .solution()?
                        .steps
                        .iter()
                        .map(|(prime, sum)| (format!("+{prime}"), sum.to_string()))
                        .collect(),
                )
            }
            Self::Primes(from, to) => {
                let outcome = prime_path::solve(from, to, &limits).ok()?;
                (
                    from.to_string(),
                    outcome.solution()?.steps.iter().map(|((), prime)| ("change".into(), prime.to_string())).collect(),
                )
            }
        })
    }

    /// Cases that are smaller than this one, the boldest first.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let lower = |number: u64| {
            (0..10).map(move |halvings| number - ((number - 1) >> halvings)).filter(move |&less| less < number)
        };
        let mut simpler: Vec<Self> = match *self {
            Self::Texts(ref pairs) => super::shrink::with_less(pairs).map(Self::Texts).collect(),
            Self::Numbers(from, to) => {
                let both = lower(from.min(to)).map(|less| from.min(to) - less).map(|drop| (from - drop, to - drop));
                let pairs = both.chain(lower(to).map(|to| (from, to))).chain(lower(from).map(|from| (from, to)));
                pairs.map(|(from, to)| Self::Numbers(from, to)).collect()
            }
            // A prime path is simpler if it is a part of this one.
            Self::Primes(from, to) => {
                let outcome = prime_path::solve(from, to, &Limits::default()).ok();
                let steps = outcome
                    .as_ref()
                    .and_then(|outcome| outcome.solution())
                    .into_iter()
                    .flat_map(|solution| &solution.steps);
                steps
                    .filter(|step| step.1 != to)
                    .flat_map(|&((), middle)| [Self::Primes(from, middle), Self::Primes(middle, to)])
                    .collect()
            }
        };
        simpler.dedup();
        simpler
    }
}

/// An endless supply of files.
pub(crate) struct Generator {
    problem: ProblemName,
    random: Rng,
    primes: Vec<u64>,
    files: u64,
}

impl Generator {
    pub(crate) fn new(problem: ProblemName, seed: u64) -> Self {
        Self { problem, random: Rng::with_seed(seed), primes: primes().collect(), files: 0 }
    }

    pub(crate) fn next_file(&mut self) -> Vec<Case> {
        self.files += 1;
        let most = if matches!(self.problem, ProblemName::RainyDay | ProblemName::PrimePath) { 100 } else { 500 };
        match self.files {
            1 => self.edges(),
            // Now and then as many cases as the contest allows.
            files if files % 20 == 0 => (0..most).map(|_| self.case()).collect(),
            _ => (0..self.random.usize(2..=most / 5)).map(|_| self.case()).collect(),
        }
    }

    fn edges(&self) -> Vec<Case> {
        match self.problem {
            ProblemName::RainyDay => {
                let edges = [
                    ("1", "1", 1),
                    ("1", "6", 1),
                    ("12", "11", 2),
                    ("11", "12", 2),
                    ("12", "21", 4),
                    ("123", "231", 3),
                    ("12345", "66666", 2),
                ];
                let long = [
                    ("123456", "123456", 18),
                    ("123456", "234561", 5),
                    ("123456", "214365", 18),
                    ("1", "2", LONGEST_TEXT),
                    ("12345", "21453", 22),
                ];
                let case = |(from, to, copies): (&str, &str, usize)| {
                    Case::Texts(Vec::from_iter(from.bytes().zip(to.bytes())).repeat(copies))
                };
                edges.into_iter().chain(long).map(case).collect()
            }
            ProblemName::NumberTransformation | ProblemName::Uva11730 => {
                let edges =
                    [(6, 12), (6, 13), (1, 1), (1, 2), (2, 4), (7, 7), (7, 14), (4, 4), (12, 6), (8, 15), (6, 12)];
                let far = [(4, 746), (97, 194), (100, 1), (100, 100), (1, 1000), (4, 1000), (100, 997), (100, 1000)];
                edges.into_iter().chain(far).map(|(from, to)| Case::Numbers(from, to)).collect()
            }
            ProblemName::PrimePath => {
                let edges =
                    [(1033, 1033), (1033, 8179), (1373, 8017), (1009, 9973), (9973, 1009), (1009, 1019), (1033, 8179)];
                edges.into_iter().map(|(from, to)| Case::Primes(from, to)).collect()
            }
        }
    }

    fn case(&mut self) -> Case {
        let random = &mut self.random;
        match self.problem {
            ProblemName::RainyDay => Case::Texts(texts(random)),
            ProblemName::PrimePath => {
                let mut prime = || self.primes[random.usize(..self.primes.len())];
                Case::Primes(prime(), prime())
            }
            ProblemName::NumberTransformation | ProblemName::Uva11730 => {
                let from = random.u64(1..=100);
                Case::Numbers(from, if random.u8(..3) == 0 { from + random.u64(..30) } else { random.u64(1..=1000) })
            }
        }
    }
}

/// Uniformly random texts seldom call for a replacement, so the target is a map of the source, with some noise.
fn texts(random: &mut Rng) -> Vec<(u8, u8)> {
    let (mut sources, mut map) = (DIGITS, DIGITS);
    random.shuffle(&mut sources);
    random.shuffle(&mut map);
    for _ in 0..random.usize(..3) {
        map[random.usize(..6)] = DIGITS[random.usize(..6)];
    }
    let (letters, noise) = (random.usize(2..=8).min(6), [0.0, 0.05, 0.3, 1.0][random.usize(..4)]);
    let length = [random.usize(1..=12), random.usize(1..=LONGEST_TEXT), LONGEST_TEXT][random.usize(..3)];
    let pair = |_| {
        let letter = random.usize(..letters);
        (sources[letter], if random.f64() < noise { DIGITS[random.usize(..6)] } else { map[letter] })
    };
    (0..length).map(pair).collect()
}
