//! Counts the neighbours in a row that are none in the goal, where moves carry whole stretches of it.

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::potential::Potential;
use crate::anytime::survey::Survey;
use crate::anytime::terrain::{Field, Guide};

/// What a gap weighs.
const GAP: u16 = 4;

const MOST_VALUES: u64 = 1 << 10;

/// How the ends of a row count.
#[derive(Clone, Copy)]
enum Ends {
    /// Each has a wall beside it, or has not.
    Walls([bool; 2]),
    Ring,
}

/// The guide, if moves rearrange a row whose order the goal gives, and part fewer neighbours than they move.
pub(in crate::anytime) fn gaps(
    survey: &Survey,
    width: usize,
    pool: &ThreadPool,
) -> Result<Option<Box<dyn Guide>>, Reason> {
    for (field, changes) in &survey.fields {
        let is_named = field.largest < MOST_VALUES && field.homes.iter().all(|homes| homes.len() == 1);
        if !is_named || changes.places.is_none() || changes.most < 3 || field.scalars.len() < 4 {
            continue;
        }
        let mut best = None::<(u64, Potential)>;
        for ends in [Ends::Walls([true; 2]), Ends::Ring, Ends::Walls([false, true]), Ends::Walls([true, false])] {
            let potential = count(field, ends, width, pool)?;
            // The ends that suit the moves are those for which a move from the goal makes the fewest gaps.
            let moves = survey.sample[0].chunks(width).zip(survey.sample[1].chunks(width));
            let mut ranks = vec![0; moves.len()];
            potential.rank(
                &Vec::from_iter(moves.flat_map(|(from, to)| from_goal(field, from, to))),
                None,
                &mut ranks,
            )?;
            let most = ranks.into_iter().max().unwrap_or(0) / u64::from(GAP);
            best = best.filter(|best| best.0 <= most).or(Some((most, potential)));
        }
        if let Some((_, potential)) = best.filter(|best| best.0 < changes.most as u64) {
            return Ok(Some(Box::new(potential)));
        }
    }
    Ok(None)
}

/// What the rearrangement between two states would make of the goal's row.
fn from_goal(field: &Field, from: &[u64], to: &[u64]) -> Vec<u64> {
    let (mut state, mut origins) = (to.to_vec(), vec![0; field.largest as usize + 1]);
    field.scalars.iter().enumerate().for_each(|(place, bits)| origins[bits.read(from) as usize] = place);
    for (place, bits) in field.scalars.iter().enumerate() {
        let origin = if bits.read(from) == bits.read(to) { place } else { origins[bits.read(to) as usize] };
        bits.write(field.homes[origin][0], &mut state);
    }
    state
}

fn count(field: &Field, ends: Ends, width: usize, pool: &ThreadPool) -> Result<Potential, Reason> {
    let (values, last, mut potential) =
        (field.largest as usize + 1, field.scalars.len() - 1, Potential::new(width, &pool.budget));
    let beside = |place: usize| {
        let across = matches!(ends, Ends::Ring).then_some(last - place).filter(|_| place.is_multiple_of(last));
        place.checked_sub(1).into_iter().chain((place < last).then_some(place + 1)).chain(across)
    };
    let (home, mut rows) = (|place: usize| field.homes[place][0] as usize, Vec::new());
    for value in 0..values {
        let mut row = vec![GAP; values];
        (0..=last).filter(|&place| home(place) == value).flat_map(beside).for_each(|other| row[home(other)] = 0);
        rows.push(potential.add_row(&row)?);
    }
    for (place, &bits) in field.scalars.iter().enumerate() {
        // An end without a wall weighs a little, since a ring or a row may be whole and yet lie the wrong way.
        let misplaced = match ends {
            _ if !place.is_multiple_of(last) => 0,
            Ends::Walls(walls) if walls[place / last] => GAP.into(),
            Ends::Walls(_) => 0,
            Ends::Ring => 1,
        };
        potential.add_scalar(bits, values, |value| {
            let pairs = beside(place).map(|other| (field.scalars[other], rows[value]));
            (if value == home(place) { 0 } else { misplaced }, pairs.collect())
        })?;
    }
    potential.expect_changes(field.scalars.len());
    Ok(potential)
}
