//! A model's states, each with its least cost from a start and to a goal.

use std::fmt;
use std::sync::Arc;

use fewest_search::{self as search, Costs, Options, Paths};

use crate::Error;
use crate::lang;
use crate::origin::Origin;
use crate::posed::Posed;
use crate::solver::Solver;
use crate::state::State;

/// States by rising cost. They stay packed until they are read.
pub struct Table {
    origin: Arc<Origin>,
    table: search::Table,
}

impl Solver<'_> {
    /// Every state that can be reached, going on past goals. A stop is an error here.
    pub fn table(&self, options: &Options) -> Result<Table, Error> {
        self.tabled(self.search(options, |options| search::table(&Posed::plain(&self.rules), options))?)
    }

    /// The same with a [ranking](Table::ranking) of the starts.
    pub fn ranked_starts(&self, options: &Options) -> Result<Table, Error> {
        self.need_a_goal()?;
        self.tabled(self.search(options, |options| search::ranked_starts(&Posed::plain(&self.rules), options))?)
    }

    /// Only the states whose two costs add up to the least, which takes no more search than counting does.
    pub fn best_states(&self, options: &Options) -> Result<Table, Error> {
        self.need_a_goal()?;
        self.tabled(self.search(options, |options| search::best_states(&self.counting(options)?.sure(), options))?)
    }

    fn tabled(&self, table: Result<search::Table, search::Reason>) -> Result<Table, Error> {
        let table = table.map_err(|reason| self.model.error(reason.into()))?;
        if table.rows().any(|(_, costs)| i64::try_from(costs.cost.max(costs.to_goal.unwrap_or(0))).is_err()) {
            return Err(self.model.error(lang::Error::plain("overflow: a state's cost is more than 64 bits can hold")));
        }
        Ok(Table { origin: Arc::clone(&self.model.origin), table })
    }
}

impl Table {
    /// Those of each state.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = Costs> {
        self.table.rows().map(|(_, costs)| costs)
    }

    /// The states whose costs are wanted, each with those.
    pub fn rows(&self, is_wanted: impl Fn(Costs) -> bool) -> impl Iterator<Item = (State, Costs)> {
        let rows = self.table.rows().filter(move |&(_, costs)| is_wanted(costs));
        rows.map(|(words, costs)| (State::new(&self.origin, words), costs))
    }

    /// How many of its states are starts.
    pub fn starts(&self) -> usize {
        self.table.starts()
    }

    /// If the starts have been ranked, their costs and their numbers of cheapest sequences, the hardest first.
    pub fn ranking(&self) -> impl Iterator<Item = (Costs, &Paths)> {
        self.table.ranking().map(|(_, costs, paths)| (costs, paths))
    }

    /// Those starts themselves.
    pub fn ranked(&self) -> impl Iterator<Item = State> {
        self.table.ranking().map(|(words, ..)| State::new(&self.origin, words))
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Table").field("states", &self.costs().len()).finish_non_exhaustive()
    }
}
