//! Tests a model's promises, `reversible` and `estimate`, on as many states as it may visit.
//!
//! A counterexample is certain even when only part of the space is covered: a move is faulted only if the state that
//! it leads to was expanded, and an estimate only against a route that was found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fewest_search::{Direction, Reason, Space, Successors};
use foldhash::HashMap;

use crate::lang::diagnostic::{Error, Fallible, Trouble};
use crate::lang::interpret::sort;
use crate::lang::literal::Move;
use crate::model::State;
use crate::solver::Solver;

/// Moves that are kept for each state that may be visited. A model with more has fewer of its states covered.
const MOVES_PER_STATE: u64 = 16;

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counterexample {
    /// No move of the same cost undoes this one.
    Irreversible {
        /// The state before the move.
        from: State,
        /// The move.
        by: Move,
        /// Its cost.
        cost: u64,
        /// The state after it.
        to: State,
    },
    /// The estimate exceeds the cost of a route to a goal.
    Overestimate {
        /// Where it does.
        state: State,
        /// What it says there.
        estimate: u64,
        /// The moves of the route.
        route: Vec<Move>,
        /// What they cost.
        cost: u64,
    },
}

/// What testing a model's promises found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// The promises that the model makes, by their keywords.
    pub promises: Vec<&'static str>,
    /// How many states had their moves tried.
    pub states: u64,
    /// Whether those are all the reachable states.
    pub is_complete: bool,
    /// At most one for each promise.
    pub counterexamples: Vec<Counterexample>,
}

/// To, from and cost, so that sorting gathers the moves into each state.
type Edge = (u32, u32, u64);

#[derive(Default)]
struct Graph {
    width: usize,
    ids: HashMap<Box<[u64]>, u32>,
    words: Vec<u64>,
    edges: Vec<Edge>,
    /// States below this have been expanded.
    expanded: usize,
}

impl Graph {
    fn id(&mut self, state: &[u64]) -> u32 {
        if let Some(&id) = self.ids.get(state) {
            return id;
        }
        self.words.extend_from_slice(state);
        self.ids.insert(state.into(), self.ids.len() as u32);
        self.ids.len() as u32 - 1
    }

    fn state(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// With room for its tables to double, and for the tests.
    fn bytes(&self) -> u64 {
        (self.ids.len() * (160 + 32 * self.width) + self.edges.len() * 48) as u64
    }
}

impl Solver<'_> {
    /// Visits about `most_states` states around the starts, and around the goal state if a search could begin there,
    /// or as many as fit the memory limit. A fault on the way is an error.
    ///
    /// ```
    /// use fewest_rules::{Backend, Model, Solver};
    ///
    /// let text = "state n: 0..=9 = 0\nmove up { n += 1 }\nreversible";
    /// let model = Model::load("up.few", text, &[], &Default::default())?;
    /// let audit = Solver::new(&model, Backend::Auto, &Default::default())?.audit(1000)?;
    /// assert_eq!((audit.states, audit.is_complete, audit.counterexamples.len()), (10, true, 1));
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn audit(&self, most_states: u64) -> Result<Audit, Error> {
        let program = self.rules.program;
        let audit = || {
            let mut graph = self.survey(most_states.min(u64::from(u32::MAX) / 2 / MOVES_PER_STATE))?;
            let goals = self.goals_of(&graph)?;
            sort(&mut graph.edges, &self.rules.limits)?;
            let irreversible = if program.is_reversible { self.irreversible(&graph)? } else { None };
            let overestimate = if program.estimate.is_some() { self.overestimate(&graph, goals)? } else { None };
            let promises = [("reversible", program.is_reversible), ("estimate", program.estimate.is_some())];
            Ok(Audit {
                promises: promises.into_iter().filter_map(|(keyword, is_made)| is_made.then_some(keyword)).collect(),
                states: graph.expanded as u64,
                is_complete: graph.expanded == graph.ids.len(),
                counterexamples: irreversible.into_iter().chain(overestimate).collect(),
            })
        };
        audit().map_err(|trouble| self.model.error(trouble))
    }

    fn survey(&self, most_states: u64) -> Fallible<Graph> {
        let (rules, width) = (&self.rules, self.rules.program.layout.words());
        let mut graph = Graph { width, ..Graph::default() };
        for state in rules.starts()?.chunks(width).chain(rules.ends().unwrap_or_default().chunks(width)) {
            rules.limits.check()?;
            graph.id(state);
        }
        let mut out = Successors::default();
        let has_room = |graph: &Graph| {
            graph.bytes() < rules.limits.memory() && (graph.edges.len() as u64) < most_states * MOVES_PER_STATE
        };
        while graph.expanded < graph.ids.len().min(most_states as usize) && has_room(&graph) {
            rules.limits.check()?;
            out.clear();
            rules.expand(graph.state(graph.expanded as u32), Direction::Forward, &mut out)?;
            for (place, state) in out.cells.chunks(width).enumerate() {
                let edge = (graph.id(state), graph.expanded as u32, out.costs.get(place).copied().unwrap_or(1));
                graph.edges.push(edge);
            }
            graph.expanded += 1;
        }
        if graph.expanded == 0 && !graph.ids.is_empty() && most_states > 0 {
            Err(Reason::Memory.into())
        } else {
            Ok(graph)
        }
    }

    fn goals_of(&self, graph: &Graph) -> Fallible<Vec<u32>> {
        let (mut goals, mut found) = (Vec::new(), Vec::new());
        for (states, first) in graph.words.chunks(16 * graph.width).zip((0..).step_by(16)) {
            self.rules.limits.check()?;
            self.rules.goals(states, &mut found)?;
            goals.extend(found.drain(..).map(|place| first + place as u32));
        }
        Ok(goals)
    }

    fn irreversible(&self, graph: &Graph) -> Fallible<Option<Counterexample>> {
        for edges in graph.edges.chunks(4096) {
            self.rules.limits.check()?;
            let is_one_way = |&&(to, from, cost): &&Edge| {
                (to as usize) < graph.expanded && graph.edges.binary_search(&(from, to, cost)).is_err()
            };
            if let Some(&(to, from, cost)) = edges.iter().find(is_one_way) {
                let (from, to) = (State(graph.state(from).to_vec()), State(graph.state(to).to_vec()));
                let by = self.rules.find_move(&from.0, &to.0, Some(cost))?.map(|(by, _)| by);
                return Ok(by.map(|by| Counterexample::Irreversible { from, by, cost, to }));
            }
        }
        Ok(None)
    }

    /// Goes back from the goals by cost, so that the counterexample is one nearest a goal.
    fn overestimate(&self, graph: &Graph, goals: Vec<u32>) -> Fallible<Option<Counterexample>> {
        let mut onward = vec![None; graph.ids.len()];
        let mut queue: BinaryHeap<_> = goals.into_iter().map(|goal| Reverse((0u64, goal, goal))).collect();
        while let Some(Reverse((cost, id, next))) = queue.pop() {
            self.rules.limits.check()?;
            if onward[id as usize].is_some() {
                continue;
            }
            onward[id as usize] = Some(next);
            let mut estimate = [0];
            self.rules.estimate(graph.state(id), &mut estimate)?;
            if estimate[0] > cost {
                let ids: Vec<u32> =
                    std::iter::successors(Some(id), |&at| onward[at as usize].filter(|&next| next != at)).collect();
                let moves =
                    ids.windows(2).map(|pair| self.rules.cheapest_move(graph.state(pair[0]), graph.state(pair[1])));
                let route = moves
                    .filter_map(Result::transpose)
                    .map(|step| step.map(|(by, _)| by))
                    .collect::<Result<_, Trouble>>()?;
                return Ok(Some(Counterexample::Overestimate {
                    state: State(graph.state(id).to_vec()),
                    estimate: estimate[0],
                    route,
                    cost,
                }));
            }
            let arrivals =
                graph.edges[graph.edges.partition_point(|edge| edge.0 < id)..].iter().take_while(|edge| edge.0 == id);
            let open = arrivals.filter(|edge| onward[edge.1 as usize].is_none());
            queue.extend(open.map(|&(_, from, price)| Reverse((cost.saturating_add(price), from, id))));
        }
        Ok(None)
    }
}
