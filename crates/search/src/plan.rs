//! The front door: chooses an engine and a store, runs them, and reports.

use std::sync::atomic::Ordering::Relaxed;

use crate::engine::{self, Route, best_first, bidirectional, breadth_first};
use crate::memory::Budget;
use crate::run::{Run, RunError, RunResult, lock};
use crate::space::Packing;
use crate::store::StoreChoice;
use crate::{
    End, Engine, Error, Exploration, Features, Options, Outcome, Reason, Refusal, Report, Space, State, Stop, Store,
};

/// What [`solve`] returns for a space of cells `C`.
type Solved<C, S> = Result<Report<Outcome<Vec<C>, <S as Space<C>>::Move>>, Error<<S as Space<C>>::Error>>;

/// Finds a cheapest route from any start to any goal of a [`Space`], whose documentation has an example.
pub fn solve<S: Space>(space: &S, options: &Options) -> Solved<u64, S> {
    solve_cells(space, Some(Packing::WORDS), options)
}

/// Counts the states of a [`Space`] at each least number of moves from its starts, up to `depth` if one is given.
/// Costs, goals and estimates play no part.
pub fn explore<S: Space>(
    space: &S,
    depth: Option<u64>,
    options: &Options,
) -> Result<Report<Exploration<Vec<u64>>>, Error<S::Error>> {
    explore_cells(space, Some(Packing::WORDS), depth, options)
}

struct Plan {
    engine: Engine,
    store: Store,
    /// If the hash store outgrows this many bytes, the search starts again on the dense store.
    dense_after: Option<u64>,
}

/// Chooses engine and store.
fn choose<C>(features: &Features<C>, engine: Engine, count: bool, options: &Options) -> Result<Plan, Refusal> {
    let engine = match engine {
        // An estimate is the caller's own knowledge of the space, and usually beats every general method.
        Engine::Auto if features.estimated && options.store != Store::Dense => Engine::AStar,
        Engine::Auto if features.weighted => Engine::Dijkstra,
        // Two searches of half the depth visit about the square root of the states.
        Engine::Auto if features.ends.is_some() => Engine::Bidirectional,
        Engine::Auto => Engine::BreadthFirst,
        Engine::BreadthFirst | Engine::Bidirectional if features.weighted => return Err(Refusal::Weighted),
        Engine::Bidirectional if features.ends.is_none() => return Err(Refusal::OneWay),
        Engine::AStar if !features.estimated => return Err(Refusal::NoEstimate),
        forced => forced,
    };
    let has_layers = matches!(engine, Engine::BreadthFirst | Engine::Bidirectional);
    let domain = features.numbering.as_ref().map(crate::Numbering::size);
    let plan = |store, dense_after| Ok(Plan { engine, store, dense_after });
    match (options.store, domain) {
        (Store::Dense, None) => Err(Refusal::NotNumbered),
        (Store::Dense, _) if !has_layers || count => Err(Refusal::DenseIsBreadthFirst),
        (Store::Dense, _) => plan(Store::Dense, None),
        // Each walk needs three bitmaps and some lists: half a byte a state.
        (Store::Auto, Some(domain))
            if has_layers
                && domain / 2 * (1 + u64::from(engine == Engine::Bidirectional)) < options.limits.memory() =>
        {
            // Up to here a bitmap is at most 4 MiB, which is mapped sooner than a table grows. Past it, hashing gets
            // the memory of half a bitmap: a search that ends within that never pays for the domain, and one that
            // does not has lost the work of one state in 400.
            if domain <= 1 << 25 { plan(Store::Dense, None) } else { plan(Store::Hash, Some(domain / 16)) }
        }
        _ => plan(Store::Hash, None),
    }
}

impl Plan {
    /// Runs a layered search, a second time if the hash store is outgrown.
    fn layered<T, E>(&mut self, budget: &Budget, search: impl Fn(&StoreChoice) -> RunResult<T, E>) -> RunResult<T, E> {
        let choice = |store, budget| StoreChoice { dense: store == Store::Dense, budget };
        let first = search(&choice(self.store, budget.capped(self.dense_after.unwrap_or(u64::MAX))));
        if !matches!((&first, self.dense_after), (Err(RunError::Stopped(Reason::Memory)), Some(_))) {
            return first;
        }
        self.store = Store::Dense;
        search(&choice(Store::Dense, budget.clone()))
    }

    fn report<T, C: State, S: Space<C>>(&self, answer: T, run: &Run<C, S>) -> Report<T> {
        Report { answer, engine: self.engine, store: self.store, states: run.states.load(Relaxed) }
    }
}

pub(crate) fn solve_cells<C: State, S: Space<C>>(
    space: &S,
    packing: Option<Packing<C>>,
    options: &Options,
) -> Solved<C, S> {
    let run = Run::new(space, packing, options)?;
    let mut plan = choose(&run.features, options.engine, options.count, options).map_err(Error::Refused)?;
    let mut search = || {
        let route: Option<Route<C>> = match plan.engine {
            Engine::BreadthFirst => plan.layered(&run.budget, |choice| breadth_first::solve(&run, choice))?,
            Engine::Bidirectional => plan.layered(&run.budget, |choice| bidirectional::solve(&run, choice))?,
            engine => best_first::solve(&run, engine == Engine::AStar, None)?,
        };
        let Some(mut route) = route else { return Ok(Outcome::Unreachable) };
        // Layers hold no counts, so a second search makes them.
        if options.count && route.paths.is_none() {
            route.paths =
                best_first::solve(&run, run.features.estimated, Some(route.cost))?.and_then(|counted| counted.paths);
        }
        engine::label(&run, route).map(Outcome::Found)
    };
    let answer = match search() {
        Ok(outcome) => outcome,
        Err(RunError::Failed(error)) => return Err(error),
        Err(RunError::Stopped(reason)) => Outcome::Stopped(Stop {
            reason,
            lower_bound: run.lower_bound.load(Relaxed),
            layers: lock(&run.layers).take(),
        }),
    };
    Ok(plan.report(answer, &run))
}

pub(crate) fn explore_cells<C: State, S: Space<C>>(
    space: &S,
    packing: Option<Packing<C>>,
    depth: Option<u64>,
    options: &Options,
) -> Result<Report<Exploration<Vec<C>>>, Error<S::Error>> {
    if !matches!(options.engine, Engine::Auto | Engine::BreadthFirst) {
        return Err(Error::Refused(Refusal::ExploreIsBreadthFirst));
    }
    let run = Run::new(space, packing, options)?;
    let by_moves = Features::<C> { numbering: run.features.numbering.clone(), ..Features::new(run.width()) };
    let mut plan = choose(&by_moves, Engine::BreadthFirst, false, options).map_err(Error::Refused)?;
    let (end, farthest) = match plan.layered(&run.budget, |choice| breadth_first::explore(&run, choice, depth)) {
        Ok(explored) => explored,
        Err(RunError::Stopped(reason)) => (End::Stopped(reason), None),
        Err(RunError::Failed(error)) => return Err(error),
    };
    let layers = lock(&run.layers).take();
    Ok(plan.report(Exploration { layers, farthest, end }, &run))
}
