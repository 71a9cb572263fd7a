//! Counts the cheapest sequences of moves that commute. Each is a cheapest solution of the system, with a cheapest
//! sequence for each unknown, shuffled together in any way.

use fewest_search::Reason;
use fewest_search::parts::{Level, ThreadPool, Tree};
use num_bigint::BigUint;

use super::kernel::Kernel;
use super::system::{System, Unknown};

/// How many sequences there are of each length.
type ByLength = Vec<BigUint>;

/// How many sequences have the least cost, which is given.
pub(crate) fn count(system: &System, cost: u64, pool: &ThreadPool) -> Result<BigUint, Reason> {
    let (kernel, mut total) = (Kernel::new(system, &|| {}, pool)?, BigUint::ZERO);
    let mut levels = vec![(Level::new(&pool.budget), 0)];
    kernel.roots(cost, &mut levels[0].0)?;
    while let Some((level, next)) = levels.last_mut() {
        pool.check()?;
        let (first, mut below) = (*next, Level::new(&pool.budget));
        match level.nodes.get(first) {
            None => drop(levels.pop()),
            Some(leaf) if leaf.is_goal => {
                let (_, solution) = kernel.solution(&level.cells[first * kernel.width()..]);
                total += sequences(system, &solution, pool)?;
                *next += 1;
            }
            Some(_) => {
                *next = level.nodes.len().min(first + kernel.batch());
                kernel.expand(level, first..*next, cost, &mut below)?;
                levels.push((below, 0));
            }
        }
    }
    Ok(total)
}

fn sequences(system: &System, solution: &[u8], pool: &ThreadPool) -> Result<BigUint, Reason> {
    let mut all = vec![BigUint::from(1u8)];
    for (unknown, &value) in system.unknowns.iter().zip(solution).filter(|entry| *entry.1 > 0) {
        pool.check()?;
        all = shuffled(&all, &own_sequences(system, unknown, value.into()));
    }
    Ok(all.into_iter().sum())
}

/// The cheapest sequences that give one unknown a value.
fn own_sequences(system: &System, Unknown { shifts, cheapest, .. }: &Unknown, value: usize) -> ByLength {
    // For each value, those of the latest length.
    let (mut ways, mut all) = (Vec::from_iter((0..cheapest.len()).map(|it| BigUint::from(it == 0))), Vec::new());
    while ways.iter().any(|count| *count != BigUint::ZERO) {
        all.push(std::mem::take(&mut ways[value]));
        let mut longer = vec![BigUint::ZERO; ways.len()];
        for (from, count) in ways.iter().enumerate().filter(|entry| *entry.1 != BigUint::ZERO) {
            for (shift, added) in shifts.iter().map(|&(shift, added)| (&system.counters.shifts[shift], added)) {
                let to = (from + added) % ways.len();
                if cheapest[from].0 + shift.cost == cheapest[to].0 {
                    longer[to] += count * shift.ways;
                }
            }
        }
        ways = longer;
    }
    all.truncate(all.iter().rposition(|count| *count != BigUint::ZERO).map_or(0, |last| last + 1));
    all
}

/// The ways to shuffle one of each of two kinds of sequence together.
fn shuffled(ours: &ByLength, theirs: &ByLength) -> ByLength {
    let mut both = vec![BigUint::ZERO; ours.len() + theirs.len() - 1];
    for (long, count) in ours.iter().enumerate().filter(|entry| *entry.1 != BigUint::ZERO) {
        let mut placings = count.clone();
        for (short, other) in theirs.iter().enumerate() {
            both[long + short] += &placings * other;
            placings = placings * (long + short + 1) / (short + 1);
        }
    }
    both
}
