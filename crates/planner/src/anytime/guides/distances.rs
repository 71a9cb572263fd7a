//! The sum of how far each part of a state is from home, in the graph of the changes that moves have been seen to make.
//!
//! In a field that moves only rearrange, each value is a piece, and the graph is of its places. In any other, the graph
//! is of the values of a scalar, so that the number of a cell becomes a distance through the maze.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::sync::{Arc, OnceLock};

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::conflicts::Conflicts;
use super::potential::Potential;
use crate::anytime::survey::{Changes, Edges, Survey};
use crate::anytime::terrain::{Before, Field, Guide};
use crate::heuristics::Work;

/// The weight of one edge of the mean cost.
const UNIT: f64 = 32.0;

/// A field has at most so many weights, and a state at most so many scalars that have them.
const MOST_WEIGHTS: u64 = 1 << 20;

/// How distances become weights.
#[derive(Clone, Copy)]
struct Weighting {
    /// A distance is raised to this many quarters. A far piece then goes first, and is not left for last.
    quarters: i32,
    /// How much more it weighs if its home is the farthest from that of a blank, so that the puzzle shrinks towards it.
    slope: f64,
    /// What a move of a conflict weighs.
    conflict: f64,
}

const WITH_BLANK: [Weighting; 2] =
    [Weighting { quarters: 6, slope: 2.0, conflict: 3.0 }, Weighting { quarters: 5, slope: 1.0, conflict: 1.5 }];
const WITHOUT: [Weighting; 2] =
    [Weighting { quarters: 4, slope: 0.0, conflict: 0.0 }, Weighting { quarters: 8, slope: 0.0, conflict: 0.0 }];

/// The distances of one field.
#[derive(Clone)]
struct Part {
    scalars: Vec<crate::task::Bits>,
    /// For each scalar and each of its values, in edges of the mean cost.
    distances: Vec<Vec<f32>>,
    /// For each value, from 0 to 1.
    remoteness: Vec<f64>,
    changing: usize,
    /// If pieces only move into a blank: the graph, and the one home of each other piece.
    crowd: Option<(Edges, Vec<Option<usize>>)>,
    /// Those of the crowd, once any guide has found them.
    conflicts: Arc<OnceLock<Option<Conflicts>>>,
}

struct Distances {
    width: usize,
    parts: Vec<Part>,
    weighting: Weighting,
    potential: Potential,
    /// What finding the conflicts takes, until that is done.
    price: Option<Work>,
    _lease: fewest_search::memory::Lease,
}

/// The guides of this kind, if the goal gives anything a home.
pub(in crate::anytime) fn distances(
    survey: &Survey,
    width: usize,
    pool: &ThreadPool,
) -> Result<Vec<Box<dyn Guide>>, Reason> {
    let (mut parts, mut weights) = (Vec::new(), 0);
    for (field, changes) in survey.fields.iter().filter(|entry| entry.1.most > 0) {
        let own = field.largest.saturating_add(1).saturating_mul(field.scalars.len() as u64);
        if own <= (MOST_WEIGHTS - weights).min(pool.budget.free() / 64)
            && field.homes.iter().any(|homes| !homes.is_empty())
        {
            pool.check()?;
            parts.extend(Part::new(field, changes));
            weights += own;
        }
    }
    let crowds = parts.iter().filter_map(|part| Some(Conflicts::price(&part.crowd.as_ref()?.0, part.scalars.len())));
    let price = crowds.reduce(Work::saturating_add);
    let guide = |&weighting: &Weighting| {
        let (mut lease, potential) = (pool.budget.lease(), Potential::new(width, &pool.budget));
        lease.resize(4 * weights)?;
        let mut guide = Distances { width, parts: parts.clone(), weighting, potential, price, _lease: lease };
        guide.weigh(false, pool).map(|()| Box::new(guide) as _)
    };
    if price.is_some() { WITH_BLANK } else { WITHOUT }.iter().filter(|_| !parts.is_empty()).map(guide).collect()
}

/// The least cost from each node to any of some, in edges of the mean cost. One that has no way is a little farther
/// than all others.
fn towards(edges: &Edges, nodes: usize, homes: &[usize]) -> Vec<f32> {
    let backward = BTreeMap::from_iter(edges.iter().map(|(&(from, to), &cost)| ((to as usize, from as usize), cost)));
    let (mut costs, mut queue) =
        (vec![None; nodes], BinaryHeap::from_iter(homes.iter().map(|&home| Reverse((0, home)))));
    while let Some(Reverse((cost, node))) = queue.pop() {
        if costs[node].is_none() {
            costs[node] = Some(cost);
            let into = backward.range((node, 0)..(node + 1, 0));
            queue.extend(into.map(|(&(_, from), &paid)| Reverse((paid.max(1).saturating_add(cost), from))));
        }
    }
    let mean = edges.values().map(|&cost| cost.max(1) as f64).sum::<f64>().max(1.0) / edges.len().max(1) as f64;
    let beyond = costs.iter().flatten().max().map_or(0.0, |&most| most as f64 / mean + 1.0);
    costs.into_iter().map(|cost| cost.map_or(beyond, |cost| cost as f64 / mean) as f32).collect()
}

impl Part {
    fn new(field: &Field, changes: &Changes) -> Option<Self> {
        let (values, places, mut known) = (field.largest as usize + 1, field.scalars.len(), HashMap::new());
        let (scalars, changing, remoteness) = (field.scalars.clone(), changes.most, vec![0.0; values]);
        let Some(edges) = &changes.places else {
            let own = |homes: &Vec<u64>| {
                let homes = Vec::from_iter(homes.iter().map(|&home| home as usize));
                known.entry(homes).or_insert_with_key(|homes| towards(&changes.values, values, homes)).clone()
            };
            let distances = (!changes.values.is_empty()).then(|| field.homes.iter().map(own).collect())?;
            return Some(Self { scalars, distances, remoteness, changing, crowd: None, conflicts: Arc::default() });
        };
        // Of several places that want a piece, any will do. A place that takes others too does not want it.
        let homes_of = |piece: usize| Vec::from_iter((0..places).filter(|&place| field.homes[place] == [piece as u64]));
        let homes = Vec::from_iter((0..values).map(homes_of));
        let by_piece =
            |homes: &Vec<usize>| known.entry(homes.clone()).or_insert_with(|| towards(edges, places, homes)).clone();
        let mut by_piece = Vec::from_iter(homes.iter().map(by_piece));
        let mut part =
            Self { scalars, distances: Vec::new(), remoteness, changing, crowd: None, conflicts: Arc::default() };
        if let Some(&[blank]) = changes.core.as_deref() {
            let from_blank = std::mem::replace(&mut by_piece[blank as usize], vec![0.0; places]);
            let farthest = from_blank.iter().copied().fold(1.0, f32::max);
            let remoteness = |homes: &Vec<usize>| homes.first().map_or(0.0, |&home| from_blank[home] / farthest).into();
            let only =
                |(piece, homes): (usize, &Vec<usize>)| (homes.len() == 1 && piece as u64 != blank).then(|| homes[0]);
            part.remoteness = homes.iter().map(remoteness).collect();
            part.crowd = (changing == 2).then(|| (edges.clone(), homes.iter().enumerate().map(only).collect()));
        }
        part.distances = (0..places).map(|place| by_piece.iter().map(|own| own[place]).collect()).collect();
        Some(part)
    }
}

impl Distances {
    fn weigh(&mut self, has_conflicts: bool, pool: &ThreadPool) -> Result<(), Reason> {
        let (mut potential, Weighting { quarters, slope, conflict }) =
            (Potential::new(self.width, &pool.budget), self.weighting);
        for part in &self.parts {
            if let Some((edges, homes)) =
                part.crowd.as_ref().filter(|_| has_conflicts && part.conflicts.get().is_none())
            {
                let conflicts = Conflicts::find(edges, part.scalars.len(), homes, pool)?;
                part.conflicts.get_or_init(|| conflicts);
            }
            let (mut pairs, mut rows) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
            for (&(place, piece, other), row) in
                part.conflicts.get().into_iter().flatten().flat_map(|found| &found.rows)
            {
                if !rows.contains_key(row) {
                    let weights = row.iter().map(|&more| (f64::from(more) * conflict * UNIT) as u16);
                    rows.insert(row.clone(), potential.add_row(&Vec::from_iter(weights))?);
                }
                pairs.entry((place, piece)).or_default().push((part.scalars[other], rows[row]));
            }
            for (place, (&bits, distances)) in part.scalars.iter().zip(&part.distances).enumerate() {
                potential.add_scalar(bits, distances.len(), |value| {
                    let root = f64::from(distances[value]).sqrt().sqrt();
                    let weight =
                        (0..quarters).fold(UNIT * (1.0 + slope * part.remoteness[value]), |weight, _| weight * root);
                    (weight.round() as u32, pairs.remove(&(place, value)).unwrap_or_default())
                })?;
            }
            potential.expect_changes(part.changing);
        }
        self.potential = potential;
        Ok(())
    }
}

impl Guide for Distances {
    fn rank(&self, states: &[u64], before: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        self.potential.rank(states, before, ranks)
    }

    fn work(&self) -> Work {
        self.potential.work()
    }

    fn refine(&mut self, most: Work, pool: &ThreadPool) -> Result<Work, Reason> {
        // They repay their price many times over.
        let is_paid = self.parts.iter().any(|part| part.conflicts.get().is_some());
        let Some(price) = self.price.take_if(|price| is_paid || *price / 32 <= most) else { return Ok(0) };
        self.weigh(true, pool).map(|()| if is_paid { price / 8 } else { price })
    }
}
