//! The distances of a projection under some costs of the operators, and the least costs that keep those distances: the
//! saturated ones (Seipp, Keller and Helmert 2020).

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::projection::{Edge, Projection};
use crate::heuristics::refinable::Work;
use crate::sas::{QUEUED_BYTES, Queue, Sas};

/// The distance of a state that has no way to a goal.
pub(super) const DEAD: u32 = u32::MAX;

/// Greater distances and costs count as this. That keeps them admissible.
const FAR: u32 = Sas::DEAREST;

impl Projection {
    /// About what one search of it takes.
    pub(super) fn work(&self) -> Work {
        (200 + 12 * self.edges.len() + 3 * self.edges.items().len() + 2 * self.operators.items().len()) as Work
    }

    /// The cost of each class: that of its cheapest operator.
    pub(super) fn class_costs(&self, costs: &[u32]) -> Vec<u32> {
        let cheapest = |operators: &[u32]| operators.iter().map(|&operator| costs[operator as usize]).min();
        self.operators.iter().map(|operators| cheapest(operators).unwrap_or(0)).collect()
    }

    /// The cost of each state to a goal. With a `perimeter`, no state counts as farther than that one, which leaves
    /// more of the costs to others. `lead` sees each edge that lowers a distance, with the state that it leads to.
    pub(super) fn distances(
        &self,
        class_costs: &[u32],
        perimeter: Option<u32>,
        mut lead: impl FnMut(Edge, u32),
        pool: &ThreadPool,
    ) -> Result<List<u32>, Reason> {
        let (mut queue, mut lease, mut round) = (Queue::default(), pool.budget.lease(), 0);
        let mut distances = List::filled(&pool.budget, DEAD, self.edges.len(), || pool.check())?;
        lease.grow(QUEUED_BYTES * distances.len())?;
        for &goal in &*self.goals {
            distances[goal as usize] = 0;
            queue.push(0, goal);
        }
        while let Some((distance, to)) = queue.pop() {
            if distance > distances[to as usize] {
                continue;
            } else if perimeter == Some(to) {
                distances.iter_mut().for_each(|other| *other = distance.min(*other));
                break;
            }
            round += 1;
            pool.check_at(round)?;
            for &edge in &self.edges[to] {
                let through = (distance + class_costs[edge.class as usize]).min(FAR);
                if through < distances[edge.from as usize] {
                    distances[edge.from as usize] = through;
                    queue.push(through, edge.from);
                    lead(edge, to);
                }
            }
        }
        Ok(distances)
    }

    /// For each class, the most that it lowers a distance. That is negative if it always leads away from the goal, and
    /// then adds to what is left for others.
    pub(super) fn saturated(&self, distances: &[u32]) -> Vec<i32> {
        let mut saturated = Vec::from_iter(self.loops.iter().map(|&loops| if loops { 0 } else { i32::MIN }));
        for (edges, &to) in self.edges.iter().zip(distances).filter(|entry| *entry.1 != DEAD) {
            for &Edge { from, class } in edges {
                let most = &mut saturated[class as usize];
                *most = (distances[from as usize] as i32 - to as i32).max(*most);
            }
        }
        saturated.iter_mut().filter(|cost| **cost == i32::MIN).for_each(|cost| *cost = 0);
        saturated
    }

    /// Takes from the costs what some distances need of them.
    pub(super) fn take(&self, distances: &[u32], costs: &mut [u32]) {
        for (operators, needed) in self.operators.iter().zip(self.saturated(distances)).filter(|entry| entry.1 != 0) {
            for &operator in operators {
                let cost = &mut costs[operator as usize];
                *cost = cost.checked_sub_signed(needed).expect("no edge saves more than it costs").min(FAR);
            }
        }
    }
}

/// Whether some distances say anything of a state that is no dead end.
pub(super) fn tell(distances: &[u32]) -> bool {
    distances.iter().any(|&distance| distance != 0 && distance != DEAD)
}
