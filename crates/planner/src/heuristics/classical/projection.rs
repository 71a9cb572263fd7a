//! The projection of a task to a pattern, as a graph that is written out, so that it can be searched under many costs.
//!
//! It has only the abstract states that can be reached. Every move on a way from a start to a goal is one of its edges,
//! or a loop, or an operator that changes none of the pattern.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::causal::Causal;
use super::classes::Classes;
use crate::heuristics::refinable::Work;
use crate::rows::Rows;
use crate::sas::{Change, NewValue, Sas, Test, TestId, UNUSED, bits};

/// The most combinations of a pattern's values.
const MOST_RANKS: u64 = 1 << 26;

/// What making one takes: itself, each state, and each edge.
const MAKING_WORK: [Work; 3] = [3000, 40, 22];

/// The state of the ranks that are on no way to a goal. It has no edges.
pub(super) const NO_STATE: u32 = 0;
const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) class: u32,
}

pub(super) struct Projection {
    /// Rising.
    pub(super) pattern: Vec<usize>,
    /// The rank of some values is the sum of each times its multiplier.
    pub(super) multipliers: Vec<u32>,
    /// The abstract state of each rank.
    pub(super) states: List<u32>,
    /// Those into each state.
    pub(super) edges: Rows<Edge>,
    pub(super) goals: List<u32>,
    /// Of each class.
    pub(super) operators: Rows<u32>,
    /// Whether each class may leave a state as it is.
    pub(super) loops: List<bool>,
}

/// Writes out the graph, breadth-first.
struct Explorer<'a> {
    sas: &'a Sas,
    pattern: &'a [usize],
    multipliers: &'a [u32],
    classes: &'a Classes,
    states: List<u32>,
    /// Of each state.
    ranks: List<u32>,
}

impl Explorer<'_> {
    fn values(&self, mut rank: u32, values: &mut [u32]) {
        for (value, count) in values.iter_mut().zip(self.pattern.iter().map(|&variable| self.sas.values(variable))) {
            (*value, rank) = (rank % count, rank / count);
        }
    }

    #[inline]
    fn state(&mut self, rank: u32) -> Result<u32, Reason> {
        match self.states[rank as usize] {
            UNSEEN => self.discover(rank),
            state => Ok(state),
        }
    }

    fn discover(&mut self, rank: u32) -> Result<u32, Reason> {
        let mut facts = [0; u32::BITS as usize];
        let facts = &mut facts[..self.pattern.len()];
        self.values(rank, facts);
        facts.iter_mut().zip(self.pattern).for_each(|(fact, &variable)| *fact = self.sas.fact(variable, *fact));
        let fits = |rows: &Rows<u64>| {
            (0..facts.len()).all(|last| facts[..=last].iter().all(|&other| bits::has(&rows[facts[last]], other)))
        };
        self.states[rank as usize] = match self.sas.companions.as_ref().is_none_or(fits) {
            true => self.ranks.push(rank).map(|()| self.ranks.len() as u32 - 1)?,
            false => NO_STATE,
        };
        Ok(self.states[rank as usize])
    }

    /// Whether a condition may hold in an abstract state, and whether it must.
    fn truth(&self, condition: &[TestId], values: &[u32]) -> (bool, bool) {
        let of_test = |test: &Test| match (test, test.variable().and_then(|variable| self.classes.place(variable))) {
            (Test::Any(ways), _) => {
                ways.iter().map(|way| self.truth(way, values)).fold((false, false), |a, b| (a.0 | b.0, a.1 | b.1))
            }
            (_, Some(place)) => (test.allows(values[place]), test.allows(values[place])),
            (_, None) => (true, false),
        };
        condition.iter().map(|&id| of_test(self.sas.test(id))).fold((true, true), |a, b| (a.0 & b.0, a.1 & b.1))
    }

    /// Replaces `news` by the values that a change may give.
    fn outcomes(&self, Change { variable, to }: &Change, old: u32, values: &[u32], news: &mut Vec<u32>) {
        news.clear();
        match to {
            NewValue::Is(value) => news.push(*value),
            NewValue::Of(source, table) => match self.classes.place(*source) {
                Some(place) => news.push(table[values[place] as usize]),
                None => news.extend(table),
            },
            NewValue::Cases(cases) => {
                let is_settled = cases.iter().rev().any(|(condition, value)| {
                    let (may, must) = self.truth(condition, values);
                    news.extend(may.then_some(value));
                    must
                });
                news.extend((!is_settled).then_some(old));
            }
            NewValue::Unknown => news.extend(0..self.sas.values(*variable)),
        }
        news.sort_unstable();
        news.dedup();
        news.pop_if(|value| *value == UNUSED);
    }

    /// Replaces `ranks` by those that a class leads to, or by more than `most` of them.
    #[inline]
    fn targets(&self, class: u32, (rank, values): (u32, &[u32]), most: usize, [ranks, news]: &mut [Vec<u32>; 2]) {
        ranks.clear();
        ranks.push(rank);
        for (place, id) in self.classes.changes(class) {
            let (old, multiplier, change) = (values[place], self.multipliers[place], self.sas.change(id));
            let changed = |rank: u32, new: u32| rank - old * multiplier + new * multiplier;
            if let NewValue::Is(new) = change.to {
                ranks.iter_mut().for_each(|rank| *rank = changed(*rank, new));
            } else if ranks.len() <= most {
                self.outcomes(change, old, values, news);
                let before = ranks.len();
                (0..before).for_each(|place| news.iter().for_each(|&new| ranks.push(changed(ranks[place], new))));
                ranks.drain(..before);
            }
        }
    }
}

/// For each value of the pattern, the classes that allow it.
fn allowing(classes: &Classes, pool: &ThreadPool) -> Result<List<u64>, Reason> {
    let (words, values) = (bits::words_for(classes.len()), classes.firsts[classes.firsts.len() - 1] as usize);
    let mut sets = List::filled(&pool.budget, 0, words.saturating_mul(values), || pool.check())?;
    for class in 0..classes.len() as u32 {
        pool.check_at(class as usize)?;
        bits::members(classes.allowed(class)).for_each(|value| bits::add(&mut sets[value as usize * words..], class));
    }
    Ok(sets)
}

impl Projection {
    /// `None` if making it takes more than `most`. What it has taken is added to `spent`.
    pub(super) fn new(
        causal: &Causal,
        pattern: &[usize],
        most: Work,
        spent: &mut Work,
        pool: &ThreadPool,
    ) -> Result<Option<Self>, Reason> {
        let (sas, budget, most) = (causal.sas, &pool.budget, spent.saturating_add(most));
        let (mut multipliers, mut size) = (Vec::new(), 1u64);
        for &variable in pattern {
            multipliers.push(size as u32);
            size = size.saturating_mul(sas.values(variable).into());
        }
        *spent += MAKING_WORK[0] / 16;
        if size > MOST_RANKS || *spent + 4 * size + Classes::least_work(causal, pattern) > most {
            return Ok(None);
        }
        let classes = Classes::new(causal, pattern, pool)?;
        let (allowing, words) = (allowing(&classes, pool)?, bits::words_for(classes.len()));
        let allowed = (0..classes.len() as u32).map(|class| bits::count(classes.allowed(class)) as Work);
        *spent += MAKING_WORK[0] + classes.work + size + allowed.sum::<Work>();

        let (states, ranks) =
            (List::filled(budget, UNSEEN, size as usize, || pool.check())?, List::adopt(vec![0], budget)?);
        let mut explorer = Explorer { sas, pattern, multipliers: &multipliers, classes: &classes, states, ranks };
        for start in causal.starts.chunks(sas.variables.words) {
            let parts = pattern.iter().zip(&multipliers);
            explorer
                .state(parts.map(|(&variable, multiplier)| sas.bits(variable).read(start) as u32 * multiplier).sum())?;
        }
        (0..if causal.starts.is_empty() { size as u32 } else { 0 })
            .try_for_each(|rank| explorer.state(rank).map(drop))?;
        let (mut edges, mut goals) = (List::new(budget), List::new(budget));
        let mut loops = List::filled(budget, false, classes.len(), || Ok(()))?;
        let (mut values, mut applicable, mut scratch) = (vec![0; pattern.len()], vec![0; words], Default::default());
        let mut from = NO_STATE + 1;
        while let Some(&rank) = explorer.ranks.get(from as usize) {
            pool.check_at(from as usize * 33)?;
            explorer.values(rank, &mut values);
            applicable.fill(u64::MAX);
            for (value, first) in values.iter().zip(&classes.firsts) {
                bits::intersect(&mut applicable, &allowing[(first + value) as usize * words..][..words]);
            }
            *spent += MAKING_WORK[1] + (pattern.len() * (8 + words / 2)) as Work;
            for class in bits::members(&applicable) {
                if classes.operators[class].is_empty() {
                    goals.extend((goals.last() != Some(&from)).then_some(from).as_slice())?;
                    continue;
                }
                let room = (most.saturating_sub(*spent) / MAKING_WORK[2]).min(1 << 16) as usize;
                explorer.targets(class, (rank, &values), room, &mut scratch);
                *spent += MAKING_WORK[2] * scratch[0].len() as Work;
                if scratch[0].len() > room {
                    return Ok(None);
                }
                for &target in &scratch[0] {
                    match explorer.state(target)? {
                        NO_STATE => {}
                        to if to == from => loops[class as usize] = true,
                        to => edges.push((to, Edge { from, class }))?,
                    }
                }
            }
            from += 1;
        }
        let Explorer { mut states, ranks, .. } = explorer;
        states.iter_mut().filter(|state| **state == UNSEEN).for_each(|state| *state = NO_STATE);
        let edges = Rows::grouped(ranks.len(), edges.iter().copied(), budget)?;
        Ok(Some(Self {
            pattern: pattern.into(),
            multipliers,
            states,
            edges,
            goals,
            operators: classes.operators,
            loops,
        }))
    }

    /// The abstract state of the values of all variables.
    #[inline]
    pub(super) fn state(&self, values: &[u32]) -> u32 {
        let parts = self.pattern.iter().zip(&self.multipliers);
        self.states[parts.map(|(&variable, multiplier)| values[variable] * multiplier).sum::<u32>() as usize]
    }
}
