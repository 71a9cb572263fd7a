//! The group test, which proves that a goal cannot be reached, such as a 15-puzzle of the wrong parity.
//!
//! The sequences that lead from a goal's core back to it generate a group of permutations. A start can reach that goal
//! only if, once its core is brought home, one of them sorts it.

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::labelling::Track;
use super::pattern::WEIGHTED;
use super::plan::Plan;
use super::puzzle::{Family, Pieces};
use crate::groups::permutation::{identity, inverse};
use crate::groups::schreier_sims::Group;
use crate::heuristics::pdb::factor::edge;
use crate::heuristics::refinable::Work;
use crate::task::Condition;

/// Of several goals, the greatest verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Unreachable,
    OutOfWork,
    /// The test does not apply.
    Unknown,
    /// Unless preconditions that the core does not decide bar the way.
    Reachable,
}

pub(super) fn test(pieces: &Pieces, plan: &Plan, most: Work, pool: &ThreadPool) -> Result<Verdict, Reason> {
    let (width, mut lease) = (pieces.width, pool.budget.lease());
    if lease.grow(Group::bytes(width, plan.core.orbit.factor.size() + pieces.starts.len() / width)).is_err() {
        return Ok(Verdict::Unknown);
    }
    let (mut verdict, share) = (Verdict::Unreachable, most / pieces.loose_goals.len().max(1) as Work);
    for (goal, cores) in pieces.loose_goals.iter().zip(&plan.core.goals) {
        verdict = verdict.max(match cores[..] {
            [] => Verdict::Unreachable,
            [core] => towards(pieces, plan, (goal, core), share, pool)?,
            _ => Verdict::Unknown,
        });
    }
    Ok(verdict)
}

/// Tests one condition of the goal, which has one abstract state of the core.
fn towards(
    pieces: &Pieces,
    plan: &Plan,
    (goal, goal_core): (&Condition, u32),
    most: Work,
    pool: &ThreadPool,
) -> Result<Verdict, Reason> {
    let (core, width, (is_named, goal)) = (&plan.core, pieces.width, pieces.named_by(goal));
    // The other families are left out, by letting their spots stand still.
    let spots = Vec::from_iter(
        pieces.families.iter().zip(&is_named).filter(|entry| *entry.1).flat_map(|entry| entry.0.spots()),
    );
    let on_spots = |from: &dyn Fn(usize) -> u8| {
        let mut order = identity(width);
        spots.iter().for_each(|&spot| order[spot] = from(spot));
        order
    };
    let moves = Vec::from_iter(pieces.moves.iter().map(|shuffle| on_spots(&|spot| shuffle.order[spot])));
    // For each abstract state of the core that leads to the goal's, what one such sequence does.
    let (mut home, mut found) = (vec![None; core.orbit.factor.size()], vec![goal_core as usize]);
    home[goal_core as usize] = Some(identity(width));
    let (mut group, mut done) = (Group::new(pieces.cpu, width), 0);
    while let Some(&to) = found.get(done) {
        let onward: Vec<u8> = home[to].clone().expect("it has been found");
        for &edge in core.orbit.factor.edges(to) {
            let through = group.product(&moves[edge::class(edge)], &onward);
            let Some(direct) = &home[edge::from(edge)] else {
                home[edge::from(edge)] = Some(through);
                found.push(edge::from(edge));
                continue;
            };
            let generator = group.product(&inverse(direct), &through);
            if !group.add(generator, most, pool)? {
                return Ok(Verdict::OutOfWork);
            }
        }
        done += 1;
    }
    let sorting = |start: &[u8]| {
        let start = pieces.shuffled(start, home[core.id(|spot| start[spot]) as usize].as_ref()?);
        Some(on_spots(&|spot| {
            start.iter().position(|&sticker| sticker == goal[spot]).expect("the goal has the same pieces") as u8
        }))
    };
    Ok(match pieces.starts.chunks(width).filter_map(sorting).any(|sorting| group.has(sorting, 0)) {
        false => Verdict::Unreachable,
        true if is_whole(pieces, plan, goal_core, &is_named) => Verdict::Reachable,
        true => Verdict::Unknown,
    })
}

/// Whether every member of the group can be played, and is all that the goal asks.
fn is_whole(pieces: &Pieces, plan: &Plan, goal_core: u32, is_named: &[bool]) -> bool {
    let (core, moves) = (&plan.core, pieces.moves.len());
    let (mut is_reached, mut left) = (vec![false; core.orbit.factor.size()], vec![goal_core]);
    while let Some(id) = left.pop() {
        if !std::mem::replace(&mut is_reached[id as usize], true) {
            left.extend((0..moves).map(|slot| core.orbit.next().after(id, slot) & !WEIGHTED));
        }
    }
    let is_covered = |(index, family): (usize, &Family)| {
        is_named[index] || plan.named.contains(&Track::Twists(index)) || family.spots().len() == 1
    };
    !is_reached[..core.orbit.dead() as usize].contains(&false)
        && pieces.task.goals == pieces.loose_goals
        && pieces.families.iter().enumerate().all(is_covered)
}
