//! Chooses among rival guides. One suits the moves if a move changes its rank little, beside how much ranks differ.

use fewest_search::Reason;

use crate::anytime::terrain::Guide;

/// So many are kept, unless one is this many times as rough as the best.
const KEPT: usize = 2;
const ROUGHER: f64 = 1.5;

/// The smoothest of some guides, none of which ranks as another does. `sample` has the states before some moves, and
/// then those after them.
pub(in crate::anytime) fn smoothest<'a>(
    rivals: Vec<Box<dyn Guide + 'a>>,
    sample: &[u64],
    width: usize,
) -> Result<Vec<Box<dyn Guide + 'a>>, Reason> {
    let mut scored = Vec::<(f64, Vec<u64>, _)>::new();
    for guide in rivals {
        let mut ranks = vec![0; sample.len() / width];
        guide.rank(sample, None, &mut ranks)?;
        let (before, after) = ranks.split_at(ranks.len() / 2);
        let change = |shift: usize| {
            let pairs = before.iter().zip(after.iter().cycle().skip(shift));
            pairs.map(|(&from, &to)| from.abs_diff(to) as f64).sum::<f64>()
        };
        let spread = (1..=4).map(|fifths| change(fifths * before.len() / 5)).sum::<f64>();
        // A guide that is flat on the sample may not be so nearer the goal.
        let roughness = if spread > 0.0 { change(0) / spread } else { f64::INFINITY };
        if scored.iter().all(|known| known.1 != ranks) {
            scored.push((roughness, ranks, guide));
        }
    }
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    let most = scored.first().map_or(0.0, |best| best.0 * ROUGHER);
    Ok(scored.into_iter().take(KEPT).filter(|entry| entry.0 <= most).map(|entry| entry.2).collect())
}
