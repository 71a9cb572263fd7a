//! Prime Path (POJ 3126): go from one four-digit prime to another, changing one digit at a time, through four-digit
//! primes only. There are 1,061 of them, so this is a plain search from both ends.

use std::sync::LazyLock;

use fewest_search::{Lanes, Limits, Numbering, Options, Outcome, Problem};
use num_prime::nt_funcs::is_prime64;

static IS_PRIME: LazyLock<Vec<bool>> = LazyLock::new(|| (0..10_000).map(|n| n >= 1000 && is_prime64(n)).collect());

/// A number that cannot lie on a prime path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a four-digit prime")]
pub struct NotFourDigitPrime(pub u64);

fn is_allowed(number: u64) -> bool {
    number < 10_000 && IS_PRIME[number as usize]
}

/// Finds a shortest path. Each step is the new prime.
///
/// ```
/// let outcome = fewest_puzzles::prime_path::solve(1033, 8179, &Default::default())?;
/// assert_eq!(outcome.solution().unwrap().cost, 6);
/// # Ok::<(), fewest_puzzles::prime_path::NotFourDigitPrime>(())
/// ```
pub fn solve(from: u64, to: u64, limits: &Limits) -> Result<Outcome<u64, ()>, NotFourDigitPrime> {
    if let Some(bad) = [from, to].into_iter().find(|&number| !is_allowed(number)) {
        return Err(NotFourDigitPrime(bad));
    }
    let changes = |&prime: &u64| {
        let at_place = move |place: u64| (0..10).map(move |digit| prime - prime / place % 10 * place + digit * place);
        [1000, 100, 10, 1].into_iter().flat_map(at_place).filter(|&next| is_allowed(next)).map(|next| ((), next))
    };
    let numbering = Numbering::default().digits(Lanes::new(0, 14, 1), 10_000).expect("14 bits hold four digits");
    let problem = Problem::new([from], changes).reversible().numbered(numbering);
    let report = problem.solve_to([to], &Options::default().threads(1).limits(limits.clone()));
    Ok(report.expect("every move is reversible, and stays in the numbering").answer)
}
