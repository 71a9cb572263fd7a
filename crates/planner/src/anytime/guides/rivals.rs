//! Tries guides on a sample of moves, so that none is followed that is flat, or that ranks as an earlier one does.

use fewest_search::Reason;

use crate::anytime::terrain::Guide;

/// Of the forms of one guide, so many are kept.
const KEPT: usize = 2;

type Rival<'a> = Box<dyn Guide + 'a>;
type Guides<'a> = Vec<Rival<'a>>;

pub(in crate::anytime) struct Rivals<'s> {
    /// The states before some moves, and then those after them.
    sample: &'s [u64],
    width: usize,
    /// For each guide so far, the sample's places by rising rank.
    orders: Vec<Vec<usize>>,
}

impl<'s> Rivals<'s> {
    pub(in crate::anytime) fn new(sample: &'s [u64], width: usize) -> Self {
        Self { sample, width, orders: Vec::new() }
    }

    /// Those that tell some states apart.
    pub(in crate::anytime) fn varying<'a>(&mut self, guides: Guides<'a>) -> Result<Guides<'a>, Reason> {
        let scored = self.score(guides)?.into_iter();
        Ok(scored.filter_map(|(roughness, guide)| roughness.is_finite().then_some(guide)).collect())
    }

    /// Those whose rank a move changes least, beside how much ranks differ. One that is flat on the sample is kept only
    /// if all are, since it may not be so nearer the goal.
    pub(in crate::anytime) fn smoothest<'a>(&mut self, guides: Guides<'a>) -> Result<Guides<'a>, Reason> {
        let mut scored = self.score(guides)?;
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let varying = scored.iter().filter(|entry| entry.0.is_finite()).count();
        Ok(scored.into_iter().take(varying.clamp(1, KEPT)).map(|entry| entry.1).collect())
    }

    /// Those that are new, each with its roughness.
    fn score<'a>(&mut self, guides: Guides<'a>) -> Result<Vec<(f64, Rival<'a>)>, Reason> {
        let (mut scored, mut has_flat) = (Vec::new(), false);
        for guide in guides {
            let mut ranks = vec![0; self.sample.len() / self.width];
            guide.rank(self.sample, None, &mut ranks)?;
            let (before, after) = ranks.split_at(ranks.len() / 2);
            let change = |shift: usize| {
                let pairs = before.iter().zip(after.iter().cycle().skip(shift));
                pairs.map(|(&from, &to)| from.abs_diff(to) as f64).sum::<f64>()
            };
            let spread = (1..=4).map(|fifths| change(fifths * before.len() / 5)).sum::<f64>();
            let mut order = Vec::from_iter(0..ranks.len());
            order.sort_by_key(|&place| ranks[place]);
            if spread == 0.0 && !std::mem::replace(&mut has_flat, true) {
                scored.push((f64::INFINITY, guide));
            } else if spread > 0.0 && !self.orders.contains(&order) {
                scored.push((change(0) / spread, guide));
                self.orders.push(order);
            }
        }
        Ok(scored)
    }
}
