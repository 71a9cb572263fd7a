//! A cheap solution of a system, with no promise: random members of the kernel are added while that lowers the cost.

use fastrand::Rng;
use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::system::System;

/// The cheapest solution that about so many nanoseconds find: its cost, the place of its end, and its unknowns.
pub(crate) fn descend(
    system: &System,
    (work, seed): (u64, u64),
    pool: &ThreadPool,
) -> Result<Option<(u64, usize, Vec<u8>)>, Reason> {
    let (mut random, rows) = (Rng::with_seed(seed), system.multiples.len());
    let each = (1 + rows as u64) * (10 + 2 * system.unknowns.len() as u64);
    let mut best = (0..system.ends.len())
        .map(|place| (system.cost(system.solution(place)), place, system.solution(place).to_vec()))
        .min();
    let Some((mut cost, mut place, mut solution)) = best.clone() else { return Ok(None) };
    for _ in 0..if rows > 0 { 1 + work / each } else { 0 } {
        pool.check()?;
        let before = cost;
        for row in 0..rows {
            let mut other = solution.clone();
            system.modulo.add_times(
                &mut other,
                random.u32(1..system.multiples[row] as u32) as usize,
                system.kernel_row(row),
            );
            (cost, solution) =
                Some((system.cost(&other), other)).filter(|other| other.0 < cost).unwrap_or((cost, solution));
        }
        best = best.min(Some((cost, place, solution.clone())));
        if cost == before {
            // At a local least it begins again, anywhere.
            place = random.u32(..system.ends.len() as u32) as usize;
            solution = system.solution(place).to_vec();
            (0..rows)
                .for_each(|row| system.modulo.add_times(&mut solution, random.u8(..).into(), system.kernel_row(row)));
            cost = system.cost(&solution);
        }
    }
    Ok(best)
}
