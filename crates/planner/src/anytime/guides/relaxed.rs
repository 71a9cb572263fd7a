//! The cost of a relaxed plan, in which a variable keeps every value that it has had (Hoffmann and Nebel's FF).
//!
//! The task is a graph. A value, or a set of them, is reached by any of its inputs; an operator, a conditional effect
//! or a condition of the goal by all. Each node gets its additive cost, and the plan is what the cheapest goal rests
//! on.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use fewest_search::Reason;
use fewest_search::memory::Lease;
use fewest_search::parts::ThreadPool;

use crate::anytime::terrain::{Before, DEAD_END, Guide};
use crate::heuristics::Work;
use crate::task::{Condition, Set, Source, Task};

/// A larger graph takes too long for each state.
const MOST_EDGES: usize = 1 << 16;

const EDGE_WORK: Work = 10;
const EDGE_BYTES: usize = 128;

#[derive(Clone, Default)]
struct Node {
    /// All that it needs. If there are none, any one input reaches it.
    needs: Vec<u32>,
    outputs: Vec<u32>,
    cost: u64,
}

pub(in crate::anytime) struct RelaxedPlan<'t> {
    task: &'t Task,
    /// One that always holds, the goal, and then the values of each variable.
    nodes: Vec<Node>,
    firsts: Vec<u32>,
    edges: usize,
    _lease: Lease,
}

const ALWAYS: u32 = 0;
const GOAL: u32 = 1;

impl<'t> RelaxedPlan<'t> {
    /// `None` if the graph would be too large.
    pub(in crate::anytime) fn new(task: &'t Task, pool: &ThreadPool) -> Option<Self> {
        let (mut firsts, mut count, mut lease) = (Vec::new(), GOAL as usize + 1, pool.budget.lease());
        for variable in &task.variables.all {
            firsts.push(count as u32);
            count += variable.values;
        }
        (count <= MOST_EDGES && lease.grow(MOST_EDGES * EDGE_BYTES).is_ok()).then_some(())?;
        let mut graph = Self { task, nodes: vec![Node::default(); count], firsts, edges: count, _lease: lease };
        let mut sets = HashMap::new();
        for goal in &task.goals {
            let node = graph.condition(goal, 0, &mut sets)?;
            graph.link(node, GOAL);
        }
        for operator in &task.operators {
            let node = graph.condition(&operator.precondition, operator.cost + 1, &mut sets)?;
            for (to, source) in &operator.effect {
                let Source::Of(from, table) = source else {
                    graph.link(node, graph.value(*to, source.after(&[])));
                    continue;
                };
                for old in task.allowed(&operator.precondition, *from).iter() {
                    let effect = graph.all(vec![node, graph.value(*from, old)], 0)?;
                    graph.link(effect, graph.value(*to, table[usize::from(old)]));
                }
            }
        }
        graph._lease.resize((graph.edges * EDGE_BYTES) as u64).ok().map(|()| graph)
    }

    fn value(&self, variable: usize, value: u8) -> u32 {
        self.firsts[variable] + u32::from(value).min(self.task.variables.all[variable].values as u32 - 1)
    }

    fn link(&mut self, from: u32, to: u32) {
        self.nodes[from as usize].outputs.push(to);
        self.edges += 1;
    }

    fn all(&mut self, needs: Vec<u32>, cost: u64) -> Option<u32> {
        let node = self.nodes.len() as u32;
        needs.iter().for_each(|&need| self.link(need, node));
        self.nodes.push(Node { needs, cost, ..Node::default() });
        (self.edges <= MOST_EDGES).then_some(node)
    }

    fn condition(&mut self, condition: &Condition, cost: u64, sets: &mut HashMap<(usize, Set), u32>) -> Option<u32> {
        let mut needs = vec![ALWAYS];
        for &(variable, values) in &condition.0 {
            let any = *sets.entry((variable, values)).or_insert_with(|| {
                let node = self.nodes.len() as u32;
                self.nodes.push(Node::default());
                values.iter().for_each(|value| self.link(self.value(variable, value), node));
                node
            });
            needs.push(any);
        }
        self.all(needs, cost)
    }

    /// `marks` is for the cost of each node, and how many of its needs are unmet or else the input that has reached it.
    fn plan(&self, values: &[u8], marks: &mut Vec<(u64, u32)>) -> u64 {
        marks.clear();
        marks.extend(
            self.nodes
                .iter()
                .map(|node| (if node.needs.is_empty() { DEAD_END } else { node.cost }, node.needs.len() as u32)),
        );
        let holding = values.iter().enumerate().map(|(variable, &value)| self.value(variable, value));
        let mut queue = BinaryHeap::from_iter(holding.chain([ALWAYS]).map(|node| Reverse((0, node))));
        queue.iter().for_each(|&Reverse((_, node))| marks[node as usize] = (0, ALWAYS));
        while let Some(Reverse((cost, node))) = queue.pop().filter(|entry| entry.0.1 != GOAL) {
            if cost != marks[node as usize].0 {
                continue;
            }
            for &output in &self.nodes[node as usize].outputs {
                let mark = &mut marks[output as usize];
                if !self.nodes[output as usize].needs.is_empty() {
                    *mark = (mark.0.saturating_add(cost).min(DEAD_END - 1), mark.1 - 1);
                    queue.extend((mark.1 == 0).then_some(Reverse((mark.0, output))));
                } else if cost < mark.0 {
                    *mark = (cost, node);
                    queue.push(Reverse((cost, output)));
                }
            }
        }
        if marks[GOAL as usize].0 == DEAD_END {
            return DEAD_END;
        }
        let (mut left, mut total) = (vec![GOAL], 0u64);
        while let Some(place) = left.pop() {
            let (node, (cost, input)) = (&self.nodes[place as usize], std::mem::take(&mut marks[place as usize]));
            if cost > 0 {
                total = total.saturating_add(node.cost);
                left.extend(node.needs.iter().copied().chain(node.needs.is_empty().then_some(input)));
            }
        }
        total.min(DEAD_END - 1)
    }
}

impl Guide for RelaxedPlan<'_> {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        let (variables, mut marks) = (&self.task.variables, Vec::new());
        for (state, rank) in states.chunks(variables.words).zip(ranks) {
            *rank = self.plan(&variables.read(state), &mut marks);
        }
        Ok(())
    }

    fn work(&self) -> Work {
        EDGE_WORK * self.edges as Work
    }
}
