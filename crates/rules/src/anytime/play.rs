//! Has the interpreter play a path that a search has found, before that counts as a solution.

use fewest_planner::GRACE;
use fewest_search::memory::Lease;
use fewest_search::{Reason, Solution, Space};

use super::fault::unless_faulty;
use crate::lang;
use crate::lang::literal::Move;
use crate::space::Rules;

pub(crate) type Route = Solution<Vec<u64>, Move>;

/// What a step takes besides its state and its label's arguments.
pub(crate) const STEP_BYTES: usize = 160;

/// `None` unless moves lead through these states to a goal, without a fault.
pub(crate) fn play(rules: &Rules, states: &[u64]) -> Result<Option<(Route, Lease)>, Reason> {
    unless_faulty(interpret(rules, states)).map(Option::flatten)
}

fn interpret(exact: &Rules, states: &[u64]) -> lang::Result<Option<(Route, Lease)>> {
    let limits = exact.limits.clone().with_grace(GRACE);
    let (rules, mut lease) = (exact.apart_with(limits, exact.compiler.idle()), exact.limits.budget().lease());
    let (width, mut goals) = (rules.program.layout.words(), Vec::new());
    lease.grow(size_of_val(states) + states.len() / width * STEP_BYTES)?;
    let mut route = Solution::new(0, states[..width].to_vec(), Vec::with_capacity(states.len() / width));
    for (from, to) in states.chunks(width).zip(states.chunks(width).skip(1)) {
        rules.limits.check()?;
        let Some((by, cost)) = rules.cheapest_move(from, to)? else { return Ok(None) };
        route.cost = route.cost.saturating_add(cost);
        route.steps.push((by, to.to_vec()));
    }
    rules.goals(&states[states.len() - width..], &mut goals)?;
    let labels = rules.label_bytes();
    drop(rules);
    lease.grow(labels)?;
    Ok(goals.first().map(|_| (route, lease)))
}
