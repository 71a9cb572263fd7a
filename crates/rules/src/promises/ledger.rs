//! What is known of the promises that bear on one question, and so which of them a search relies on.

use std::sync::Arc;

use fewest_planner::Route;
use fewest_search::{Engine, Options, Store};

use super::breach;
use super::proofs::{self, FIRST_STEPS, Standing};
use crate::compile::Backend;
use crate::lang::Result;
use crate::posed::Posed;
use crate::space::Rules;
use crate::symmetry::Canonical;

/// The proofs get this many times the steps in each round, up to so many.
const GROWTH: u64 = 10;
const MOST_STEPS: u64 = 1000 * FIRST_STEPS;

#[derive(Clone, Copy, PartialEq)]
enum Promise {
    Reversible,
    Estimate,
    Symmetry,
}

use Promise::{Estimate, Reversible, Symmetry};

pub(crate) struct Ledger<'a> {
    pub(super) rules: &'a Rules<'a>,
    engine: Engine,
    pub(crate) canonical: Option<Arc<Canonical<'a>>>,
    /// By [`Promise`].
    standings: [Standing; 3],
    /// The steps that the proofs have last been given.
    pub(crate) steps: u64,
}

/// A limit that acts on a proof or a test leaves its promise unproved. The search will stop in the same way, or else do
/// without.
fn unless_stopped<T>(result: Result<T>, otherwise: T) -> Result<T> {
    result.or_else(|error| if error.stopped().is_some() { Ok(otherwise) } else { Err(error) })
}

impl<'a> Ledger<'a> {
    /// Tries the proofs with so many steps, unless it `is_trusting`. A symmetry that is seen to be false is an error.
    pub(crate) fn new(
        rules: &'a Rules<'a>,
        backend: Backend,
        options: &Options,
        is_trusting: bool,
        steps: u64,
    ) -> Result<Self> {
        let (program, engine) = (rules.program, options.engine);
        let reads_estimate = match engine {
            Engine::Auto => program.is_weighted || options.store != Store::Dense,
            _ => matches!(engine, Engine::AStar | Engine::Ida),
        };
        let may_meet = matches!(engine, Engine::Auto | Engine::Bidirectional);
        let made = if is_trusting { Standing::Sure } else { Standing::Open };
        let standings = [
            program.is_reversible && may_meet && rules.ends().is_some(),
            program.estimate.is_some() && reads_estimate,
            false,
        ]
        .map(|bears| if bears { made } else { Standing::Unused });
        let mut ledger = Self { rules, engine, canonical: None, standings, steps };
        if program.symmetries.is_some() && !options.count {
            unless_stopped(ledger.take_up_symmetry(backend, is_trusting), ())?;
        }
        ledger.prove_moves().map(|()| ledger)
    }

    fn standing(&self, promise: Promise) -> Standing {
        self.standings[promise as usize]
    }

    fn take_up_symmetry(&mut self, backend: Backend, is_trusting: bool) -> Result<()> {
        let standing = proofs::of_symmetry(self.rules, self.steps)?;
        if standing != Standing::Sure {
            breach::test_symmetry(self.rules)?;
        }
        if standing != Standing::Unused {
            self.canonical = Canonical::new(self.rules, backend)?.map(Arc::new);
            self.standings[Symmetry as usize] = if is_trusting { Standing::Sure } else { standing };
        }
        Ok(())
    }

    fn prove(&mut self, promise: Promise, proof: fn(&Rules, u64) -> Result<Standing>) -> Result<()> {
        if self.standing(promise) == Standing::Open {
            self.standings[promise as usize] = unless_stopped(proof(self.rules, self.steps), Standing::Doubtful)?;
        }
        Ok(())
    }

    fn prove_moves(&mut self) -> Result<()> {
        self.prove(Estimate, proofs::estimate)?;
        // A search that follows an estimate goes one way.
        if self.standing(Estimate) == Standing::Sure { Ok(()) } else { self.prove(Reversible, proofs::reversible) }
    }

    /// Whether more steps may yet prove a promise that a trusting search would rely on.
    pub(super) fn may_prove_more(&self) -> bool {
        self.steps < MOST_STEPS && self.doubtful().any(|promise| self.standing(promise) == Standing::Open)
    }

    pub(super) fn next_steps(&self) -> u64 {
        self.steps * GROWTH
    }

    pub(super) fn prove_more(&mut self) -> Result<()> {
        self.steps = self.next_steps();
        self.prove(Symmetry, proofs::of_symmetry).and_then(|()| self.prove_moves())
    }

    /// Gives the proofs all their steps, before a search that cannot begin again.
    pub(crate) fn prove_all(&mut self) -> Result<()> {
        while self.may_prove_more() {
            self.prove_more()?;
        }
        Ok(())
    }

    /// The unproved promises that a trusting search relies on.
    fn doubtful(&self) -> impl Iterator<Item = Promise> {
        // With costs only BAE* goes from both ends, and A* on the same heuristics does nearly as well.
        let goes_both_ways = self.engine == Engine::Bidirectional
            || self.standing(Estimate) == Standing::Unused && !self.rules.program.is_weighted;
        let is_used = move |&promise: &Promise| promise != Reversible || goes_both_ways;
        [Reversible, Estimate, Symmetry]
            .into_iter()
            .filter(is_used)
            .filter(|&promise| self.standing(promise).is_unproved())
    }

    /// Their keywords.
    pub(crate) fn doubts(&self) -> Vec<&'static str> {
        self.doubtful().map(|promise| ["reversible", "estimate", "symmetry"][promise as usize]).collect()
    }

    /// Whether the engine that is forced has no use without a promise that is not proved.
    pub(crate) fn needs_a_promise(&self) -> bool {
        match self.engine {
            Engine::Bidirectional => self.standing(Reversible).is_unproved(),
            Engine::AStar | Engine::Ida => self.standing(Estimate).is_unproved(),
            _ => false,
        }
    }

    fn relying_on(&self, is_relied_on: impl Fn(Promise) -> bool) -> Posed<'_> {
        Posed {
            is_reversible: is_relied_on(Reversible),
            is_estimated: is_relied_on(Estimate),
            symmetry: self.canonical.as_deref().filter(|_| is_relied_on(Symmetry)),
            ..Posed::plain(self.rules)
        }
    }

    /// The question with only the promises that are sure.
    pub(crate) fn sure(&self) -> Posed<'_> {
        self.relying_on(|promise| self.standing(promise) == Standing::Sure)
    }

    /// The question with the doubtful ones too.
    pub(crate) fn trusting(&self) -> Posed<'_> {
        self.relying_on(|promise| self.standing(promise) == Standing::Sure || self.doubtful().any(|it| it == promise))
    }

    /// Fails if a route shows that one of the doubtful promises is false.
    pub(super) fn test_along(&self, route: &Route<Posed>) -> Result<()> {
        let rules = &self.rules.apart();
        let test = |promise| match promise {
            Reversible => breach::test_reversible_along(rules, route),
            Estimate => breach::test_estimate_along(rules, route),
            Symmetry => breach::test_symmetry_along(rules, route),
        };
        unless_stopped(self.doubtful().try_for_each(test), ())
    }
}
