//! Counts the neighbours in a row that are none in the goal, where moves carry whole stretches of it.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use crate::anytime::survey::Survey;
use crate::anytime::terrain::{Before, Field, Guide};
use crate::heuristics::Work;
use crate::task::Bits;

/// What a gap weighs.
const GAP: u8 = 4;

const MOST_VALUES: u64 = 1 << 10;

struct Gaps {
    width: usize,
    row: Vec<Bits>,
    ends: Ends,
    /// The values that the goal has at the ends.
    homes: [u64; 2],
    /// For two values, the first shifted by `shift`: what they weigh as neighbours.
    weights: List<u8>,
    shift: u32,
}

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
        let mut best = None::<(u64, Gaps)>;
        for ends in [Ends::Walls([true; 2]), Ends::Ring, Ends::Walls([false, true]), Ends::Walls([true, false])] {
            let gaps = Gaps::new(field, ends, width, pool)?;
            // The ends that suit the moves are those for which a move from the goal makes the fewest gaps.
            let moves = survey.sample[0].chunks(width).zip(survey.sample[1].chunks(width));
            let mut ranks = vec![0; moves.len()];
            gaps.rank(&Vec::from_iter(moves.flat_map(|(from, to)| from_goal(field, from, to))), None, &mut ranks)?;
            let most = ranks.into_iter().max().unwrap_or(0) / u64::from(GAP);
            best = best.filter(|best| best.0 <= most).or(Some((most, gaps)));
        }
        if let Some((_, gaps)) = best.filter(|best| best.0 < changes.most as u64) {
            return Ok(Some(Box::new(gaps)));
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

impl Gaps {
    fn new(field: &Field, ends: Ends, width: usize, pool: &ThreadPool) -> Result<Self, Reason> {
        let (goal, shift) = (field.homes.concat(), field.scalars[0].mask.count_ones());
        let (homes, mut weights) =
            ([goal[0], goal[goal.len() - 1]], List::filled(&pool.budget, GAP, 1 << (2 * shift), || Ok(()))?);
        for pair in goal.windows(2).chain(matches!(ends, Ends::Ring).then_some(&homes[..])) {
            weights[(pair[0] << shift | pair[1]) as usize] = 0;
            weights[(pair[1] << shift | pair[0]) as usize] = 0;
        }
        Ok(Self { width, row: field.scalars.clone(), ends, homes, weights, shift })
    }

    #[inline]
    fn count(&self, state: &[u64]) -> u64 {
        let weigh = |a: u64, b: u64| u64::from(self.weights[(a << self.shift | b) as usize]);
        let (first, mut inner) = (self.row[0].read(state), 0);
        let last = self.row[1..].iter().fold(first, |before, bits| {
            let value = bits.read(state);
            inner += weigh(before, value);
            value
        });
        let is_away = [first != self.homes[0], last != self.homes[1]];
        match self.ends {
            Ends::Walls(walls) => {
                inner + u64::from(GAP) * (0..2).filter(|&end| walls[end] && is_away[end]).count() as u64
            }
            // A ring may be whole, and yet lie the wrong way.
            Ends::Ring => inner + weigh(last, first) + u64::from(is_away[0]) + u64::from(is_away[1]),
        }
    }
}

impl Guide for Gaps {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        states.chunks_exact(self.width).zip(ranks).for_each(|(state, rank)| *rank = self.count(state));
        Ok(())
    }

    fn work(&self) -> Work {
        4 + self.row.len() as Work
    }
}
