//! Saturated cost partitioning: each projection in turn takes only the costs that its distances need, and leaves the
//! rest. No operator is paid for more than it costs, so the sum of the distances is admissible.
//!
//! The order matters. For a given state, those go first that tell most for the least that others would want (Seipp,
//! Keller and Helmert 2020). A first pass serves that state alone, and a second all others with what is left.

use std::sync::Arc;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::distances::{DEAD, tell};
use super::projection::{NO_STATE, Projection};
use crate::heuristics::refinable::Work;

/// A projection that orders may use.
pub(super) struct Member {
    pub(super) projection: Projection,
    /// Under the full costs.
    pub(super) distances: List<u32>,
}

/// The distances of one order, for each member that has any.
pub(super) struct Partition(pub(super) Vec<(Arc<Member>, List<u32>)>);

/// Makes partitions among some members.
pub(super) struct Partitioner<'a> {
    members: &'a [Arc<Member>],
    costs: &'a [u32],
    /// For each member, the costs that it would take from the others.
    stolen: Vec<f64>,
}

impl Member {
    /// The ranks that have no way to a goal lose their states.
    pub(super) fn new(mut projection: Projection, costs: &[u32], pool: &ThreadPool) -> Result<Self, Reason> {
        let distances = projection.distances(&projection.class_costs(costs), None, |_, _| {}, pool)?;
        projection
            .states
            .iter_mut()
            .filter(|state| distances[**state as usize] == DEAD)
            .for_each(|state| *state = NO_STATE);
        Ok(Self { projection, distances })
    }

    pub(super) fn is_dead(&self, values: &[u32]) -> bool {
        self.projection.state(values) == NO_STATE
    }

    /// Each operator that it needs any cost of, with that.
    fn needs(&self) -> impl Iterator<Item = (usize, i64)> {
        let classes = self.projection.operators.iter().zip(self.projection.saturated(&self.distances));
        classes.flat_map(|(operators, cost)| operators.iter().map(move |&operator| (operator as usize, cost.into())))
    }
}

impl Partition {
    /// Its estimate of a state that is no dead end.
    pub(super) fn estimate(&self, values: &[u32]) -> u64 {
        self.0.iter().map(|(member, distances)| u64::from(distances[member.projection.state(values) as usize])).sum()
    }
}

impl<'a> Partitioner<'a> {
    pub(super) fn new(members: &'a [Arc<Member>], costs: &'a [u32], pool: &ThreadPool) -> Result<Self, Reason> {
        let mut surplus = List::new(&pool.budget);
        surplus.extend_from(costs.iter().map(|&cost| i64::from(cost)))?;
        for member in members {
            pool.check().map(|()| member.needs().for_each(|(operator, needed)| surplus[operator] -= needed))?;
        }
        let steal = |(operator, needed): (usize, i64)| match surplus[operator] + needed {
            free @ 0.. => (needed - free).max(0),
            lacking => needed.max(lacking),
        };
        let stolen =
            members.iter().map(|member| pool.check().map(|()| member.needs().map(steal).sum::<i64>().max(1) as f64));
        Ok(Self { members, costs, stolen: stolen.collect::<Result<_, _>>()? })
    }

    /// About what one partition takes.
    pub(super) fn work(&self) -> Work {
        2 * self.members.iter().map(|member| member.projection.work()).sum::<Work>() + self.costs.len() as Work
    }

    /// The partition for a state that is no dead end. The `seed` breaks ties, and blurs the order a little.
    pub(super) fn partition(&self, values: &[u32], seed: u64, pool: &ThreadPool) -> Result<Partition, Reason> {
        let mut random = fastrand::Rng::with_seed(seed);
        let blur = [0.001, 0.5][(seed % 2) as usize];
        let mut order = Vec::from_iter(self.members.iter().zip(&self.stolen).map(|(member, stolen)| {
            let told = f64::from(member.distances[member.projection.state(values) as usize]);
            ((told + 0.001) / stolen * (1.0 + blur * random.f64()), member, None::<List<u32>>)
        }));
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut costs = List::new(&pool.budget);
        costs.extend(self.costs)?;
        for is_first in [true, false] {
            for (_, member, total) in &mut order {
                let (projection, state) = (&member.projection, member.projection.state(values));
                if is_first && member.distances[state as usize] == 0 {
                    continue;
                }
                let class_costs = projection.class_costs(&costs);
                if class_costs.iter().all(|&cost| cost == 0) {
                    continue;
                }
                let distances = projection.distances(&class_costs, is_first.then_some(state), |_, _| {}, pool)?;
                if tell(&distances) {
                    projection.take(&distances, &mut costs);
                    match total {
                        Some(total) => {
                            total.iter_mut().zip(&*distances).for_each(|(sum, &more)| *sum = sum.saturating_add(more))
                        }
                        None => *total = Some(distances),
                    }
                }
            }
            pool.check()?;
        }
        Ok(Partition(order.into_iter().filter_map(|(_, member, total)| Some((Arc::clone(member), total?))).collect()))
    }
}
