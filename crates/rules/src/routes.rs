//! All the cheapest sequences of a model, and those a little dearer: how many, and which.

use std::fmt;
use std::sync::Arc;

use fewest_search::parts::{Run, count_routes, lock, near_routes};
use fewest_search::{self as search, Graph, Hop, Limits, NearRoutes, Options, Paths, Reason, Solution};

use crate::Error;
use crate::lang;
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::literal::Move;
use crate::origin::Origin;
use crate::posed::Posed;
use crate::solver::Solver;
use crate::state::State;

/// Every move that lies on a cheapest route, or on one within a slack. Sequences are made from them as they are read.
pub struct Routes {
    origin: Arc<Origin>,
    kind: Kind,
    paths: Paths,
}

enum Kind {
    Cheapest(Graph, u64),
    Near(NearRoutes),
}

type Gathered<T> = Result<Result<T, Reason>, search::Error<lang::Error>>;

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
        let (found, origin) = (self.gather(options, |run| count_routes(run, cost))?, Arc::clone(&self.model.origin));
        Ok(found.map(|(graph, paths)| Routes { origin, kind: Kind::Cheapest(graph, cost), paths }))
    }

    /// The routes that cost at most `ceiling`, and repeat no state. A stop is an error here.
    pub fn routes_within(&self, ceiling: u64, options: &Options) -> Result<Routes, Error> {
        let routes = self.gather(options, |run| near_routes(run, ceiling.min(i64::MAX as u64)))?;
        Ok(Routes { origin: Arc::clone(&self.model.origin), paths: routes.paths(), kind: Kind::Near(routes) })
    }

    fn gather<T>(&self, options: &Options, gather: impl FnOnce(&Run<u64, Posed>) -> Gathered<T>) -> Result<T, Error> {
        self.need_a_goal()?;
        let found = self.search(options, |options| {
            let work = lock(&self.learnt).work;
            self.portfolio().routes(&self.counting(options)?.sure(), work, options, gather)
        })?;
        found.map_err(|reason| self.model.error(reason.into()))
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

    /// For [routes within a cost](Solver::routes_within): each cost that they have, rising, and how many have it.
    pub fn paths_by_cost(&self) -> Option<Vec<(u64, Paths)>> {
        if let Kind::Near(routes) = &self.kind { Some(routes.paths_by_cost().collect()) } else { None }
    }

    /// Each sequence that repeats no state, by rising cost and then in the order of the starts and of the moves. An
    /// error is the last.
    pub fn iter<'r>(&'r self, limits: &'r Limits) -> impl Iterator<Item = Result<Solution<State, Move>, Error>> {
        let sequences: Box<dyn Iterator<Item = _> + Send> = match &self.kind {
            &Kind::Cheapest(ref graph, cost) => {
                Box::new(graph.sequences(limits).map(move |found| found.map(|(start, hops)| (cost, start, hops))))
            }
            Kind::Near(routes) => Box::new(routes.sequences(limits)),
        };
        let mut sequences = Some(sequences);
        // A sequence mostly begins as the last one did, and those moves need not be named again.
        let (mut known, mut steps) = (Vec::<Hop>::new(), Vec::new());
        let mut lease = limits.budget().lease();
        std::iter::from_fn(move || {
            let solution = sequences.as_mut()?.next()?.map_err(lang::Error::from).and_then(|(cost, start, hops)| {
                let shared = known.iter().zip(&hops).take_while(|(old, new)| old == new).count();
                steps.truncate(shared);
                for &hop in &hops[shared..] {
                    let (by, bytes) = self.name(hop, limits)?;
                    // It is copied for the caller, and the latest stands for all.
                    lease.resize((2 * (bytes + size_of::<(Move, State)>()) * (steps.len() + 1)) as u64)?;
                    steps.push((by, self.state(hop.to)));
                }
                known = hops;
                Ok(Solution::new(cost, self.state(start), steps.clone()))
            });
            sequences.take_if(|_| solution.is_err());
            Some(solution.map_err(|error| self.origin.error(error)))
        })
    }

    fn graph(&self) -> &Graph {
        match &self.kind {
            Kind::Cheapest(graph, _) => graph,
            Kind::Near(routes) => routes.graph(),
        }
    }

    fn state(&self, id: usize) -> State {
        State::new(&self.origin, self.graph().state(id))
    }

    /// The move, and what it and its state take on the heap.
    fn name(&self, hop: Hop, limits: &Limits) -> lang::Result<(Move, usize)> {
        limits.check()?;
        let (to, mut parallel, mut named) = (self.graph().state(hop.to), 0, None);
        Machine::new(limits).moves(
            &self.origin.program,
            self.graph().state(hop.from),
            |rule, arguments, attempt| {
                if matches!(attempt, Attempt::Made { words, cost, .. } if (words, cost) == (to, hop.cost)) {
                    if parallel == hop.parallel {
                        named = Some((rule.label(arguments), rule.label_bytes(arguments) + size_of_val(to)));
                    }
                    parallel += 1;
                }
                Ok(())
            },
        )?;
        Ok(named.expect("both back ends make the same moves"))
    }
}

impl fmt::Debug for Routes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Routes").field("paths", &self.paths).finish_non_exhaustive()
    }
}
