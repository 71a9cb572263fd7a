//! The states of a model, each with its cost from a start and to a goal.

use std::sync::Arc;

use fewest_rules::State;
use fewest_search::{Costs, Limits, Paths, Reason};
use serde::{Serialize, Serializer};

use super::search::{Bound, by_name};
use super::solution::decimal;
use crate::Error;
use crate::words::{amount, counted, grouped};

/// Which states a table keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Only {
    /// Those on a cheapest route: their two costs add up to the least. The search goes only that far.
    Best,
    /// The goals.
    Goal,
    /// The dead ends, from which no goal can be reached.
    Dead,
    /// Those farthest from a goal, without being dead ends.
    Hardest,
    /// The starts, the hardest first, each with its number of cheapest sequences.
    Starts,
}

impl Only {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Best, Self::Goal, Self::Dead, Self::Hardest, Self::Starts];

    /// A word for programs and people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Goal => "goal",
            Self::Dead => "dead",
            Self::Hardest => "hardest",
            Self::Starts => "starts",
        }
    }
}

/// What tabling a model's states found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// Whether a limit acted.
    #[serde(flatten)]
    pub ending: Tabling,
    /// The states that are kept. A stopped search has none, since it cannot tell a dead end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
    /// Of the whole space, unless only the best states were searched for.
    #[serde(flatten)]
    pub totals: Option<Totals>,
    /// The domains that dropped a move. The table holds within them.
    pub bounded_by: Vec<Bound>,
    /// What the texts that were given for parameters have been read as, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
    /// Whether moves have costs of their own. If not, a cost is a number of moves.
    #[serde(skip)]
    pub weighted: bool,
    /// Whether the model has a goal at all. If not, every state is a dead end.
    #[serde(skip)]
    pub has_goal: bool,
}

/// How tabling ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Tabling {
    /// It has every row.
    Tabled,
    /// A limit acted.
    #[non_exhaustive]
    Stopped {
        /// The limit.
        #[serde(serialize_with = "by_name")]
        reason: Reason,
    },
}

/// What holds of all the states that can be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// How many there are.
    pub states: u64,
    /// How many are dead ends.
    pub dead: u64,
    /// The greatest cost to a goal, unless all are dead ends. Under [`Only::Starts`] it is that of a start.
    pub hardest: Option<u64>,
}

/// States by rising cost, or starts by falling cost to a goal. Each is unpacked as it is read.
#[derive(Clone, Debug)]
pub struct Rows {
    pub(crate) table: Arc<fewest_rules::Table>,
    pub(crate) only: Option<Only>,
    pub(crate) hardest: Option<u64>,
}

/// A state, with its least costs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The state.
    pub state: State,
    /// The same as its model's `show` has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<Vec<String>>,
    /// From a start.
    pub cost: u64,
    /// To a goal, unless it is a dead end.
    pub to_goal: Option<u64>,
    /// Under [`Only::Starts`], how many cheapest sequences lead from it to a goal.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "decimal")]
    pub paths: Option<Paths>,
    /// A fault in `show`. The row stands without it.
    #[serde(skip)]
    pub fault: Option<Error>,
}

impl Rows {
    fn keeps(&self, Costs { to_goal, is_goal, .. }: Costs) -> bool {
        match self.only {
            None | Some(Only::Best) => true,
            // Those come from the table's ranking, which is empty otherwise.
            Some(Only::Starts) => false,
            Some(Only::Goal) => is_goal,
            Some(Only::Dead) => to_goal.is_none(),
            Some(Only::Hardest) => to_goal.is_some() && to_goal == self.hardest,
        }
    }

    /// The two costs of each.
    pub fn costs(&self) -> impl Iterator<Item = (u64, Option<u64>)> {
        let kept = self.table.costs().filter(|&costs| self.keeps(costs));
        self.table.ranking().map(|(costs, _)| costs).chain(kept).map(|costs| (costs.cost, costs.to_goal))
    }

    /// Each in turn, until a limit acts.
    pub fn iter<'r>(&'r self, limits: &'r Limits) -> impl Iterator<Item = Result<Row, Error>> {
        let mut has_stopped = false;
        let ranked = self.table.ranked().zip(self.table.ranking());
        let ranked = ranked.map(|(state, (costs, paths))| (state, costs, Some(paths.clone())));
        let kept = self.table.rows(|costs| self.keeps(costs)).map(|(state, costs)| (state, costs, None));
        ranked.chain(kept).map_while(move |(state, Costs { cost, to_goal, .. }, paths)| {
            let shown = limits.check().map_err(Error::from).and_then(|()| Ok(state.show(limits)?));
            let (shown, fault) = match shown {
                _ if has_stopped => return None,
                Err(stop @ Error::Stopped(_)) => {
                    has_stopped = true;
                    return Some(Err(stop));
                }
                Err(fault) => (None, Some(fault)),
                Ok(shown) => (shown, None),
            };
            Some(Ok(Row { state, shown, cost, to_goal, paths, fault }))
        })
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        super::step::serialize_each(self.iter(&Limits::default()), serializer)
    }
}

impl Table {
    /// `639 states, with 481 dead ends`.
    pub(crate) fn summary(&self) -> String {
        let count = |number: u64, noun| counted(grouped(number), noun);
        if let Some(rows) = self.rows.as_ref().filter(|rows| rows.only == Some(Only::Starts)) {
            let starts = count(rows.costs().count() as u64, "start");
            return match rows.costs().filter(|(_, to_goal)| to_goal.is_none()).count() {
                0 => format!("{starts}, and none without a solution"),
                dead => format!("{starts}, and {} without a solution", grouped(dead as u64)),
            };
        }
        match (self.totals, self.rows.iter().flat_map(Rows::costs).next()) {
            (Some(Totals { states, .. }), _) if !self.has_goal => {
                format!("{}, and no goal in the model", count(states, "state"))
            }
            (Some(Totals { states, dead: 0, .. }), _) => format!("{}, and no dead ends", count(states, "state")),
            (Some(Totals { states, dead, .. }), _) => {
                format!("{}, with {}", count(states, "state"), count(dead, "dead end"))
            }
            (None, Some((cost, to_goal))) => {
                let states = count(self.rows.iter().flat_map(Rows::costs).count() as u64, "state");
                format!("{states} on the best routes, of {}", self.amount(cost + to_goal.unwrap_or(0)))
            }
            (None, None) => "no goal can be reached, so there are no best routes".into(),
        }
    }

    /// `38 moves`, or `cost 38`.
    pub(crate) fn amount(&self, cost: u64) -> String {
        amount(cost, self.weighted)
    }
}

/// A stop before there was a table.
impl From<Reason> for Table {
    fn from(reason: Reason) -> Self {
        let ending = Tabling::Stopped { reason };
        Self {
            ending,
            rows: None,
            totals: None,
            bounded_by: Vec::new(),
            read: Vec::new(),
            weighted: false,
            has_goal: true,
        }
    }
}
