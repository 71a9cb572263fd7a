//! Solves an instance with an aim.

use fewest_search::memory::List;
use fewest_search::{Error, Limits, Options, Outcome, Reason, Solution};

use super::prepared::Instance;
use super::space::Posed;
use crate::heuristics::Tables;
use crate::portfolio::{Anytime, Arena, GRACE, Incumbent, Keeper, Listener, Planned, Portfolio};
use crate::strategy::{Aim, Derive};

/// What a step of a solution takes besides its state.
const STEP_BYTES: usize = 64;

/// What is wanted of an instance, beside the options of its searches.
#[derive(Clone, Copy, Default)]
pub struct Pursuit<'a> {
    /// What is wanted of a solution.
    pub aim: Aim,
    /// When heuristics are derived.
    pub derive: Derive,
    /// Where the tables of pieces are kept for other questions, if anywhere.
    pub tables: Option<&'a Tables>,
    /// The labels of a solution to begin from. Those of operators that have been left out are passed over.
    pub given: Option<&'a [u32]>,
    /// Hears of each better solution.
    pub listener: Option<Listener<'a, u32>>,
}

impl Instance {
    /// Finds the cheapest moves, or as cheap as the aim asks for.
    pub fn solve(&self, pursuit: Pursuit, options: &Options) -> Result<Planned<u32>, Error<Reason>> {
        self.pursue(pursuit, options, |portfolio, posed, options| portfolio.solve(posed, None, options))
    }

    /// The same, going on in a folder once memory is outgrown. Every operator must cost 1.
    #[cfg(feature = "spill")]
    pub fn solve_spilling(
        &self,
        pursuit: Pursuit,
        spill: &fewest_cluster::Spill,
        options: &Options,
    ) -> Result<Planned<u32>, fewest_cluster::Error<Reason>> {
        let spill = spill.clone().question(self.digest().to_le_bytes());
        self.pursue(pursuit, options, |portfolio, posed, options| portfolio.solve_spilling(posed, &(), &spill, options))
    }

    /// A hash of all that the layers of a search depend on.
    #[cfg(feature = "spill")]
    fn digest(&self) -> u128 {
        let mut digest = xxhash_rust::xxh3::Xxh3::new();
        let mut write = |number: u64| digest.update(&number.to_le_bytes());
        self.sas.write_out(&mut write);
        self.start.iter().for_each(|&word| write(word));
        write(self.stubborn.is_some().into());
        self.orbits.iter().flat_map(|orbits| orbits.images()).for_each(|fact| write(fact.into()));
        digest.digest128()
    }

    /// The states of a solution that is given by its labels.
    fn follow(&self, labels: &[u32], limits: &Limits) -> Result<List<u64>, Reason> {
        let (Self { sas, generator, start, .. }, mut states) = (self, List::new(&limits.budget()));
        let (mut state, mut applicable) = (start.clone(), Vec::new());
        states.extend(start)?;
        for &label in labels {
            limits.check()?;
            generator.applicable(sas, &state, &mut Vec::new(), &mut applicable);
            if let Some(&operator) = applicable.iter().find(|&&operator| sas.labels[operator as usize] == label) {
                generator.apply(sas, operator, &state.clone(), &mut state);
                states.extend(&state)?;
            }
        }
        Ok(states)
    }

    fn pursue<E: From<Error<Reason>>>(
        &self,
        Pursuit { aim, derive, tables, given, listener }: Pursuit,
        options: &Options,
        exact: impl FnOnce(Portfolio, &Posed, &Options) -> Result<Planned<u32>, E>,
    ) -> Result<Planned<u32>, E> {
        let (limits, words) = (&options.limits, self.start.len());
        let plain = Posed { instance: self, limits, is_pruned: false, orbits: None };
        let play = |states: &[u64]| {
            let (limits, mut lease) = (&limits.clone().with_grace(GRACE), limits.budget().lease());
            lease.grow(size_of_val(states) + states.len() / words * STEP_BYTES)?;
            let is_goal = self.generator.is_goal(&self.sas, &states[states.len() - words..]);
            let route: Option<Solution<_, _>> = Posed { limits, ..plain }.through(states.chunks(words))?;
            Ok(route.filter(|_| is_goal).map(|route| (route, lease)))
        };
        let incumbent = Incumbent::new(&play, options.max_cost, listener.unwrap_or(&|_, _| {}));
        let (options, arena) = (&incumbent.watched(options), Arena::default());
        let mut anytime = Anytime::new((&plain, &incumbent), (aim, derive), &arena, options);
        // The work of a pass over pieces is announced by whichever thread comes first.
        if self.permuting.is_none() {
            anytime.make_decisive();
        }
        if let Some(labels) = given {
            let states = self.follow(labels, limits).map_err(Error::Space)?;
            incumbent
                .judge(&states)
                .map_err(Error::Space)?
                .into_iter()
                .zip([states])
                .for_each(|(cost, states)| anytime.offer(cost, states));
        }
        let portfolio = Portfolio { derive, tables, pace: Some(&anytime), ..Portfolio::default() };
        let mut planned = exact(portfolio, &Posed { is_pruned: true, orbits: self.orbits.as_ref(), ..plain }, options)?;
        if let Outcome::Stopped(stop) = &mut planned.report.answer {
            anytime.go_on_after(stop);
        }
        planned.report.states += anytime.states();
        Ok(Planned {
            report: planned.report.map(|outcome| incumbent.conclude(outcome, aim, options.no_steps)),
            ..planned
        })
    }
}
