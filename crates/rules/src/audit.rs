//! Tests a model's promises, `reversible`, `estimate` and `symmetry`, on as many states as it may visit.
//!
//! A counterexample is certain even when only part of the space is covered: a move is faulted only if the state that
//! it leads to was expanded, and an estimate only against a route that was found.

use fewest_planner::proofs::Proof;
use fewest_search::{self as search, End, Graph, Options, Reversed, Space};
use serde::Serialize;

use crate::Error;
use crate::lang::interpret::Machine;
use crate::lang::literal::Move;
use crate::lang::{self, Result};
use crate::posed::Posed;
use crate::promises::{self, Breach};
use crate::solver::Solver;
use crate::state::State;

/// Moves that are kept for each state that may be visited. A model with more has fewer of its states covered.
const MOVES_PER_STATE: u64 = 16;

/// Testing a symmetry or a hint on one state takes as long as visiting hundreds.
const TRIED_STATES: usize = 10_000;

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "promise")]
#[non_exhaustive]
pub enum Counterexample {
    /// No move of the same cost undoes this one.
    #[serde(rename = "reversible")]
    Irreversible {
        /// The state before the move.
        #[serde(rename = "state")]
        from: State,
        /// The move.
        #[serde(rename = "step")]
        by: Move,
        /// Its cost.
        cost: u64,
        /// The state after it.
        #[serde(rename = "after")]
        to: State,
    },
    /// The estimate exceeds the cost of a route to a goal.
    #[serde(rename = "estimate")]
    Overestimate {
        /// Where it does.
        state: State,
        /// What it says there.
        estimate: u64,
        /// What the moves of the route cost.
        cost: u64,
        /// Those moves.
        #[serde(rename = "steps")]
        route: Vec<Move>,
    },
    /// The image of a state under a symmetry differs from it in its moves, or in being a goal.
    #[serde(rename = "symmetry")]
    Asymmetric {
        /// The symmetry.
        name: String,
        /// The state, which need not be reachable.
        state: State,
        /// What differs, in words.
        cause: String,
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

/// The nearest states, and as many again that are spread over the rest.
fn spread(graph: &Graph) -> impl Iterator<Item = usize> {
    let (all, nearest) = (graph.expanded(), graph.expanded().min(TRIED_STATES));
    (0..nearest).chain((nearest..all).step_by((all - nearest).div_ceil(TRIED_STATES).max(1)))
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
        self.audit_with(most_states, &Options::default().threads(1))
    }

    /// The same with the threads and the watcher of `options`, which do not change what is found.
    pub fn audit_with(&self, most_states: u64, options: &Options) -> Result<Audit, Error> {
        let (program, limits) = (self.rules.program, &self.rules.limits);
        let [most_states, most_moves] = [most_states, most_states.saturating_mul(MOVES_PER_STATE)]
            .map(|most| most.try_into().unwrap_or(usize::MAX));
        let promises = [
            ("reversible", program.is_reversible),
            ("estimate", program.estimate.is_some()),
            ("symmetry", program.symmetries.is_some()),
        ];
        let promises = Vec::from_iter(promises.into_iter().filter_map(|(keyword, is_made)| is_made.then_some(keyword)));
        let surveyed = self.search(options, |options| {
            // Reversing the graph, and then finding each state's cost to a goal, take up to twice as much again.
            let budget = limits.budget();
            let share =
                limits.clone().max_memory(budget.used() + budget.free() / if promises.is_empty() { 1 } else { 3 });
            // A search could begin at the goal state too.
            let ends = program.is_reversible.then(|| self.rules.ends()).flatten().unwrap_or_default();
            let posed = Posed { more_starts: &ends, ..Posed::plain(&self.rules) };
            search::survey(&posed, most_states, most_moves, &options.clone().limits(share))
        })?;
        let audit = || {
            let (graph, end) = surveyed?;
            let mut counterexamples = Vec::new();
            self.try_hint(&graph)?;
            if !promises.is_empty() {
                let reversed = graph.reversed(limits)?;
                counterexamples
                    .extend(program.is_reversible.then(|| self.irreversible(&graph, &reversed)).transpose()?.flatten());
                counterexamples.extend(
                    program.estimate.is_some().then(|| self.overestimate(&graph, &reversed)).transpose()?.flatten(),
                );
            }
            counterexamples
                .extend(program.symmetries.is_some().then(|| self.asymmetric(&graph)).transpose()?.flatten());
            Ok(Audit { promises, states: graph.expanded() as u64, is_complete: end == End::Complete, counterexamples })
        };
        audit().map_err(|error| self.model.error(error))
    }

    /// A search passes over a fault in the hint, so only this reports one.
    fn try_hint(&self, graph: &Graph) -> Result<()> {
        let Some(hint) = &self.rules.program.hint else { return Ok(()) };
        spread(graph).try_for_each(|id| {
            self.rules.limits.check()?;
            Machine::new(&self.rules.limits).condition(self.rules.program, hint, graph.state(id)).map(drop)
        })
    }

    /// The first move into an expanded state that is not also a move out of it.
    fn irreversible(&self, graph: &Graph, reversed: &Reversed) -> Result<Option<Counterexample>> {
        let (limits, mut lease) = (&self.rules.limits, self.rules.limits.budget().lease());
        for to in 0..graph.expanded() {
            limits.check()?;
            lease.resize((graph.moves(to).len() * size_of::<(usize, u64)>()) as u64)?;
            let mut leaving = Vec::from_iter(graph.moves(to));
            lang::budget::sort(&mut leaving, limits)?;
            if let Some((from, cost)) = reversed.moves(to).find(|arriving| leaving.binary_search(arriving).is_err()) {
                let by = self.rules.find_move(graph.state(from), graph.state(to), Some(cost))?;
                let (from, to) = (self.state(graph.state(from)), self.state(graph.state(to)));
                return Ok(by.map(|(by, _)| Counterexample::Irreversible { from, by, cost, to }));
            }
        }
        Ok(None)
    }

    /// Unless the promise is proved, it tries some states.
    fn asymmetric(&self, graph: &Graph) -> Result<Option<Counterexample>> {
        let shown = match promises::prove_symmetry(&self.rules, promises::SINGLE_STEPS)? {
            Some(Proof::Holds) => return Ok(None),
            Some(Proof::Fails(breach)) => Some(breach),
            Some(Proof::Open) | None => None,
        };
        let mut breaches = spread(graph).filter_map(|id| promises::asymmetry(&self.rules, graph.state(id)).transpose());
        let breach = breaches.next().transpose()?.or(shown);
        Ok(breach.map(|Breach { rule, state, cause }| Counterexample::Asymmetric {
            name: rule.name.clone(),
            state: self.state(state),
            cause,
        }))
    }

    /// Goes back from the goals by cost, so that the counterexample is one nearest a goal.
    fn overestimate(&self, graph: &Graph, reversed: &Reversed) -> Result<Option<Counterexample>> {
        let options = Options::default().threads(1).limits(self.rules.limits.clone());
        let to_goals = search::distances(reversed, &options).expect("a graph keeps the contract of a space")?;
        for row in to_goals.iter() {
            self.rules.limits.check()?;
            let (state, mut estimate) = (graph.state(row.state()[0] as usize), [0]);
            self.rules.estimate(state, &mut estimate)?;
            if estimate[0] > row.cost() {
                let states = || row.route_back().map(|id| graph.state(id[0] as usize));
                let steps = states()
                    .zip(states().skip(1))
                    .filter_map(|(from, to)| self.rules.cheapest_move(from, to).transpose());
                let route = steps.map(|step| step.map(|(by, _)| by)).collect::<Result<_>>()?;
                return Ok(Some(Counterexample::Overestimate {
                    state: self.state(state),
                    estimate: estimate[0],
                    cost: row.cost(),
                    route,
                }));
            }
        }
        if let End::Stopped(reason) = to_goals.end() { Err(reason.into()) } else { Ok(None) }
    }
}
