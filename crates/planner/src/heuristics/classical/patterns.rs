//! Looks for patterns. Each is tried under the costs that those before it have left, and is kept only if it then still
//! tells something of a sample of states.
//!
//! Small ones are listed systematically (Seipp 2019). Large ones grow by counterexamples: an abstract solution is
//! played on the real state, and the pattern gets a variable on which that fails (Rovner, Sievers and Helmert 2019).

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::ThreadPool;
use foldhash::HashSet;

use super::causal::{Causal, with};
use super::distances::DEAD;
use super::projection::{Edge, Projection};
use crate::heuristics::refinable::Work;

/// No systematic pattern takes more than this part of the work.
const SYSTEMATIC_SHARE: Work = 16;

/// What listing a pattern takes, and the least that trying it does.
const LISTING_WORK: Work = 200;
const TRYING_WORK: Work = 5000;
const LISTED_BYTES: usize = 256;

/// A pattern stops growing once so many variables have made it too large.
const MOST_REFUSED: usize = 3;

/// One search for patterns, on one thread.
pub(super) struct Prospector<'a> {
    causal: &'a Causal<'a>,
    /// The values of some states, the latest last.
    sample: &'a [Vec<u32>],
    /// Which of them are known to be dead ends.
    is_dead: Vec<bool>,
    /// Those that are in use already.
    known: &'a HashSet<&'a [usize]>,
    /// What is left of each operator's cost.
    costs: List<u32>,
    random: fastrand::Rng,
    spent: Work,
    most: Work,
    pool: &'a ThreadPool<'a>,
    pub(super) found: Vec<Projection>,
    lease: Lease,
}

/// What a pattern says of the sample: how many dead ends are news, and the sum of the other distances.
type Merit = (usize, u64);

impl<'a> Prospector<'a> {
    pub(super) fn new(
        (causal, known): (&'a Causal<'a>, &'a HashSet<&'a [usize]>),
        (sample, is_dead): (&'a [Vec<u32>], Vec<bool>),
        (most, seed): (Work, u64),
        pool: &'a ThreadPool<'a>,
    ) -> Result<Self, Reason> {
        let (mut costs, random, lease) = (List::new(&pool.budget), fastrand::Rng::with_seed(seed), pool.budget.lease());
        costs.extend(&causal.sas.costs)?;
        Ok(Self { causal, sample, is_dead, known, costs, random, spent: 0, most, pool, found: Vec::new(), lease })
    }

    fn left(&self) -> Work {
        self.most.saturating_sub(self.spent)
    }

    fn project(&mut self, pattern: &[usize], most: Work) -> Result<Option<Projection>, Reason> {
        Projection::new(self.causal, pattern, most, &mut self.spent, self.pool)
    }

    fn rate(&mut self, projection: &Projection) -> Result<(List<u32>, Merit), Reason> {
        let distances = projection.distances(&projection.class_costs(&self.costs), None, |_, _| {}, self.pool)?;
        self.spent += projection.work() + (self.sample.len() * (2 + projection.pattern.len())) as Work;
        let alive = self.sample.iter().zip(&self.is_dead).filter(|entry| !entry.1);
        let merit = alive.fold((0, 0), |(dead, sum), (values, _)| match distances[projection.state(values) as usize] {
            DEAD => (dead + 1, sum),
            distance => (dead, sum + u64::from(distance)),
        });
        Ok((distances, merit))
    }

    fn keep(&mut self, projection: Projection, distances: &[u32]) {
        projection.take(distances, &mut self.costs);
        self.spent += projection.work();
        for (values, is_dead) in self.sample.iter().zip(&mut self.is_dead) {
            *is_dead |= distances[projection.state(values) as usize] == DEAD;
        }
        self.found.push(projection);
    }

    /// Tries the patterns that are not in use, by rising size.
    pub(super) fn list(&mut self) -> Result<(), Reason> {
        let mut patterns = Vec::from_iter(self.causal.goals.iter().map(|&variable| vec![variable]));
        while !patterns.is_empty() {
            self.random.shuffle(&mut patterns);
            let mut fitting = Vec::new();
            for pattern in patterns {
                if self.left() == 0 {
                    return Ok(());
                } else if !self.known.contains(&pattern[..]) {
                    let Some(projection) = self.project(&pattern, self.most / SYSTEMATIC_SHARE)? else { continue };
                    let (distances, merit) = self.rate(&projection)?;
                    if merit > (0, 0) {
                        self.keep(projection, &distances);
                    }
                }
                fitting.push(pattern);
            }
            patterns = self.extend(&fitting)?;
        }
        Ok(())
    }

    /// The patterns with one more variable than these, or a few times as many as can be tried.
    fn extend(&mut self, patterns: &[Vec<usize>]) -> Result<Vec<Vec<usize>>, Reason> {
        let (mut seen, mut larger, causal) = (HashSet::default(), Vec::new(), self.causal);
        let most = (4 * self.left() / TRYING_WORK) as usize;
        for pattern in patterns.iter().flat_map(|pattern| causal.extensions(pattern)).take(most) {
            self.spent += LISTING_WORK;
            if seen.insert(pattern.clone()) {
                self.pool.check_at(larger.len()).and_then(|()| self.lease.grow(LISTED_BYTES))?;
                larger.push(pattern);
            }
        }
        Ok(larger)
    }

    /// Grows a pattern from each variable of the goal, and begins again with the full costs while work is left.
    pub(super) fn refine(&mut self) -> Result<(), Reason> {
        let mut goals = self.causal.goals.clone();
        while self.left() > 0 && !goals.is_empty() {
            self.random.shuffle(&mut goals);
            self.costs.copy_from_slice(&self.causal.sas.costs);
            let values = &self.sample[self.random.usize(self.sample.len() / 2..self.sample.len())];
            // A few large patterns, or many small ones.
            let share = self.most / (2 << self.random.u32(..=goals.len().ilog2() + 1));
            let (first, before) = (self.found.len(), self.spent);
            for &goal in &goals {
                if self.left() > 0 && !self.found[first..].iter().any(|found| found.pattern.contains(&goal)) {
                    self.grow(goal, values, share.min(self.left()))?;
                }
            }
            self.spent = self.spent.max(before + self.most / 8);
        }
        Ok(())
    }

    /// Grows one pattern while the work lasts, and keeps the first that has done best.
    fn grow(&mut self, goal: usize, values: &[u32], work: Work) -> Result<(), Reason> {
        let (end, mut refused, mut best) = (self.spent + work, Vec::new(), (None, (0, 0)));
        let (mut pattern, mut flaws) = (Vec::new(), vec![goal]);
        while let Some(variable) = flaws.pop().filter(|_| refused.len() < MOST_REFUSED && self.spent < end) {
            let Some(larger) = with(&pattern, variable).filter(|_| !refused.contains(&variable)) else { continue };
            let Some(projection) = self.project(&larger, (end - self.spent).max(work / 2))? else {
                refused.push(variable);
                continue;
            };
            (pattern, flaws) = (larger, self.flaws(&projection, values)?);
            let (distances, merit) = self.rate(&projection)?;
            if merit > best.1 {
                best = (Some((projection, distances)), merit);
            }
        }
        best.0.into_iter().for_each(|(projection, distances)| self.keep(projection, &distances));
        Ok(())
    }

    /// The variables outside a pattern on which a cheapest abstract solution fails, the first to do so last.
    fn flaws(&mut self, projection: &Projection, values: &[u32]) -> Result<Vec<usize>, Reason> {
        let (sas, class_costs) = (self.causal.sas, projection.class_costs(&self.costs));
        // Of the cheapest solutions, a short one.
        let weights = Vec::from_iter(class_costs.iter().map(|&cost| cost.min(1 << 20) * 16 + 1));
        let mut leads = List::filled(&self.pool.budget, None, projection.edges.len(), || Ok(()))?;
        let (mut state, mut values, mut flaws) = (projection.state(values), values.to_vec(), Vec::new());
        let lead = |edge: Edge, to| leads[edge.from as usize] = Some((edge.class, to));
        projection.distances(&weights, Some(state), lead, self.pool)?;
        self.spent += projection.work();
        let failing = |condition: &[u32], values: &[u32]| {
            let mut variables = Vec::new();
            for &id in condition.iter().filter(|&&id| !sas.holds(&[id], &|variable| values[variable])) {
                sas.each_read(&[id], &mut |variable| variables.push(variable));
            }
            variables
        };
        while let Some((class, to)) = leads[state as usize] {
            let operators = &projection.operators[class];
            let (first, cost) = (self.random.usize(..operators.len()), class_costs[class as usize]);
            let cheapest =
                operators[first..].iter().chain(&operators[..first]).filter(|&&it| self.costs[it as usize] == cost);
            let ways = cheapest.map(|&operator| (operator, failing(&sas.preconditions[operator], &values)));
            let (operator, mut variables) = ways.min_by_key(|way| way.1.len()).expect("one is the cheapest");
            self.spent += 30 * operators.len() as Work + values.len() as Work;
            values = sas.after(operator, &values);
            if projection.state(&values) != to {
                let own = projection.pattern.iter().filter_map(|&variable| sas.change_of(operator, variable));
                own.for_each(|change| sas.each_source(change, &mut |variable| variables.push(variable)));
            }
            self.random.shuffle(&mut variables);
            flaws.extend(variables);
            state = to;
        }
        let mut unmet = sas.goals.iter().map(|goal| failing(goal, &values)).min_by_key(Vec::len).unwrap_or_default();
        self.random.shuffle(&mut unmet);
        flaws.extend(unmet);
        flaws.retain(|&variable| sas.variables.all[variable].bits.is_some());
        flaws.reverse();
        Ok(flaws)
    }
}
