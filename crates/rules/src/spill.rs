//! Asks a model the questions that can go on in a folder when memory is outgrown.

use fewest_cluster::parts::{Remarks, explore_remarking};
use fewest_cluster::{self as cluster, FileError, Receipt, Spill, SpillError, Unsuited};
use fewest_planner::{Aim, Derive, Planned, Portfolio};
use fewest_search::{self as search, Exploration, Options, Outcome, Report};

use crate::Error;
use crate::lang;
use crate::lang::literal::Move;
use crate::model::Model;
use crate::posed::Posed;
use crate::promises::Planning;
use crate::solver::Solver;
use crate::space::Rules;
use crate::state::State;

/// The outer error is the model's, and the inner one the folder's or the hosts'.
type Spilled<T> = Result<Result<Report<T>, SpillError>, Error>;

type Failure = cluster::Error<lang::Error>;

fn apart<T>(result: Result<T, Failure>) -> Result<Result<T, SpillError>, search::Error<lang::Error>> {
    match result {
        Ok(report) => Ok(Ok(report)),
        Err(cluster::Error::Search(error)) => Err(error),
        Err(cluster::Error::Spill(error)) => Ok(Err(error)),
    }
}

impl Remarks for Rules<'_> {
    /// The domains that have dropped a move, with an example if there is one.
    fn remarks(&self) -> Vec<(u64, String)> {
        let dropping = (0..self.dropped_moves.len()).filter(|&variable| self.has_dropped(variable));
        dropping
            .map(|variable| (variable as u64, self.dropped_moves[variable].get().cloned().unwrap_or_default()))
            .collect()
    }

    fn recall(&self, variable: u64, example: &str) {
        if let Some(kept) = self.dropped_moves.get(variable as usize) {
            if !example.is_empty() {
                kept.get_or_init(|| example.into());
            }
            self.may_drop(variable as usize);
        }
    }
}

impl Model {
    /// The same model for journals that know it by another text, which must have the same states and moves.
    #[doc(hidden)]
    #[must_use]
    pub fn known_by(self, text: &str) -> Self {
        Self { digest: self.digest.with_last(text.as_bytes()), ..self }
    }
}

impl Solver<'_> {
    /// As [`Self::solve`], for moves that cost 1. Derived bounds take their turns only while memory suffices. A promise
    /// that is neither proved nor trusted is not used, unless the engine or the folder's journal needs it.
    pub fn solve_spilling(&self, spill: &Spill, options: &Options) -> Spilled<Outcome<State, Move>> {
        self.need_a_goal()?;
        if self.derive == Derive::Always {
            return Ok(Err(SpillError::Refused(Unsuited::Bounds)));
        } else if self.aim != Aim::Least {
            return Ok(Err(SpillError::Refused(Unsuited::Aim)));
        }
        let (delivered, mut is_finished) = (Receipt::default(), false);
        let spill = self.named(spill).or_receipt(&delivered);
        let solved = self.pursue(options, |planning| {
            let planned = plan_spilling(planning, &spill);
            is_finished = planned.as_ref().is_ok_and(|planned| !matches!(planned.report.answer, Outcome::Stopped(_)));
            apart(planned)
        })?;
        if is_finished {
            delivered.confirm();
        }
        Ok(solved)
    }

    /// As [`Self::explore`].
    pub fn explore_spilling(
        &self,
        depth: Option<u64>,
        spill: &Spill,
        options: &Options,
    ) -> Spilled<Exploration<State>> {
        let explored = self.search(options, |options| {
            apart(explore_remarking(&Posed::plain(&self.rules), &self.rules, depth, &self.named(spill), options))
        })?;
        Ok(explored.map(|report| report.map(|explored| explored.map_states(|words| self.state(words)))))
    }

    fn named(&self, spill: &Spill) -> Spill {
        spill.clone().question(self.model.digest.value.to_le_bytes())
    }
}

fn plan_spilling(planning: &mut Planning, spill: &Spill) -> Result<Planned<Move>, Failure> {
    let Planning { portfolio, options, .. } = *planning;
    planning.ledger.prove_all().map_err(search::Error::Space)?;
    if !planning.ledger.needs_a_promise() {
        match on_disk(portfolio, planning.ledger.sure(), spill, options) {
            Err(Failure::Spill(SpillError::File(_, FileError::OtherQuestion)))
                if !planning.ledger.doubts().is_empty() => {}
            planned => return planned,
        }
    }
    let (portfolio, options) =
        (Portfolio { is_doubtful: true, ..portfolio }, planning.trusting_options().count(options.count));
    let trusted = on_disk(portfolio, planning.ledger.trusting(), spill, &options)?;
    Ok(planning.confirm(trusted.report, Default::default())?)
}

fn on_disk(portfolio: Portfolio, posed: Posed, spill: &Spill, options: &Options) -> Result<Planned<Move>, Failure> {
    portfolio.solve_spilling(
        &posed,
        posed.rules,
        &spill.clone().question([u8::from(posed.symmetry.is_some())]),
        options,
    )
}
