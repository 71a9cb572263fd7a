//! All the cheapest sequences of a model: how many, and which.

use std::fmt;
use std::sync::Arc;

use fewest_search::parts::lock;
use fewest_search::{Graph, Hop, Limits, Options, Paths, Solution};

use crate::Error;
use crate::lang;
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::literal::Move;
use crate::origin::Origin;
use crate::posed::Posed;
use crate::solver::Solver;
use crate::state::State;

/// Every move that lies on a cheapest route. Sequences are made from them as they are read.
pub struct Routes {
    origin: Arc<Origin>,
    graph: Graph,
    paths: Paths,
    cost: u64,
}

impl Solver<'_> {
    /// The routes of a model whose least cost is known to be `cost`. `None` if there are none of just that cost, as
    /// under a false estimate that is trusted. A stop is an error here.
    ///
    /// ```
    /// use fewest_rules::{Backend, Model, Solver};
    ///
    /// let (options, limits) = Default::default();
    /// let text = "state n: 0..9 = 0\nmove add(k in 1..=2) { n += k }\ngoal n == 3";
    /// let model = Model::load("add.few", text, &[], &limits)?;
    /// let routes = Solver::new(&model, Backend::Auto, &limits)?.routes(2, &options)?.unwrap();
    /// assert_eq!((routes.paths().to_string(), routes.iter(&limits).count()), ("2".into(), 2));
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn routes(&self, cost: u64, options: &Options) -> Result<Option<Routes>, Error> {
        self.need_a_goal()?;
        let found = self.search(options, |options| {
            let work = lock(&self.learnt).work;
            self.portfolio().routes(&self.counting(options)?.sure(), (cost, work), options)
        })?;
        let found = found.map_err(|reason| self.model.error(reason.into()))?;
        Ok(found.map(|(graph, paths)| Routes { origin: Arc::clone(&self.model.origin), graph, paths, cost }))
    }

    /// Only how many those [routes](Self::routes) are. Where moves commute, that needs no search of their states.
    pub fn count(&self, cost: u64, options: &Options) -> Result<Option<Paths>, Error> {
        // A question that has needed no derived bound is not worth grounding.
        if lock(&self.learnt).work > 0 {
            let counted =
                self.search(options, |options| fewest_planner::count(&Posed::plain(&self.rules), cost, options))?;
            if let Some(paths) = counted.map_err(|reason| self.model.error(reason.into()))? {
                return Ok(Some(paths));
            }
        }
        Ok(self.routes(cost, options)?.map(|routes| routes.paths))
    }
}

impl Routes {
    /// How many sequences there are.
    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    /// Each sequence that repeats no state, in the order of the starts and then of the moves. An error is the last.
    pub fn iter<'r>(&'r self, limits: &'r Limits) -> impl Iterator<Item = Result<Solution<State, Move>, Error>> {
        let mut sequences = Some(self.graph.sequences(limits));
        // A sequence mostly begins as the last one did, and those moves need not be named again.
        let (mut known, mut steps) = (Vec::<Hop>::new(), Vec::new());
        let mut lease = limits.budget().lease();
        std::iter::from_fn(move || {
            let solution = sequences.as_mut()?.next()?.map_err(lang::Error::from).and_then(|(start, hops)| {
                let shared = known.iter().zip(&hops).take_while(|(old, new)| old == new).count();
                steps.truncate(shared);
                for &hop in &hops[shared..] {
                    let (by, bytes) = self.name(hop, limits)?;
                    // It is copied for the caller, and the latest stands for all.
                    lease.resize((2 * (bytes + size_of::<(Move, State)>()) * (steps.len() + 1)) as u64)?;
                    steps.push((by, self.state(hop.to)));
                }
                known = hops;
                Ok(Solution::new(self.cost, self.state(start), steps.clone()))
            });
            sequences.take_if(|_| solution.is_err());
            Some(solution.map_err(|error| self.origin.error(error)))
        })
    }

    fn state(&self, id: usize) -> State {
        State::new(&self.origin, self.graph.state(id))
    }

    /// The move, and what it and its state take on the heap.
    fn name(&self, hop: Hop, limits: &Limits) -> lang::Result<(Move, usize)> {
        limits.check()?;
        let (to, mut parallel, mut named) = (self.graph.state(hop.to), 0, None);
        Machine::new(limits).moves(&self.origin.program, self.graph.state(hop.from), |rule, arguments, attempt| {
            if matches!(attempt, Attempt::Made { words, cost, .. } if (words, cost) == (to, hop.cost)) {
                if parallel == hop.parallel {
                    named = Some((rule.label(arguments), rule.label_bytes(arguments) + size_of_val(to)));
                }
                parallel += 1;
            }
            Ok(())
        })?;
        Ok(named.expect("both back ends make the same moves"))
    }
}

impl fmt::Debug for Routes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Routes").field("cost", &self.cost).field("paths", &self.paths).finish_non_exhaustive()
    }
}
