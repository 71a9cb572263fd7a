//! Cheapest sequences of moves: one, or all of them.

use std::sync::Arc;

use fewest_rules::Routes;
use fewest_search::{Limits, Paths};
use serde::{Serialize, Serializer};

use super::step::{Move, State, Steps};
use crate::Error;

/// The states of a longer solution are not shown: nobody reads so many boards, and they would take longer than the
/// search.
const MOST_SHOWN: usize = 10_000;

/// What a row of text takes besides its letters.
const ROW_BYTES: usize = 48;

/// A sequence of moves from a start to a goal.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The total cost of the moves.
    pub cost: u64,
    /// How many sequences are as cheap, or within the slack, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "decimal")]
    pub paths: Option<Paths>,
    /// With a slack, how many of those have each cost, from the least on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths_by_cost: Option<Vec<Tally>>,
    /// Where the moves begin.
    pub start: State,
    /// The start as its model's `show` has it, if the steps are shown too: there are at most 10,000, and neither a
    /// limit nor a fault came between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_shown: Option<Vec<String>>,
    /// The moves, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Steps>,
    /// A fault in `show`, or one that the search for a cheaper solution has met. The solution stands.
    #[serde(skip)]
    pub fault: Option<Error>,
}

/// How many sequences have one cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The cost.
    pub cost: u64,
    /// How many have it.
    #[serde(serialize_with = "in_digits")]
    pub paths: Paths,
}

impl Solution {
    pub(crate) fn new(cost: u64, start: State, steps: Option<Steps>) -> Self {
        Self { cost, paths: None, paths_by_cost: None, start, start_shown: None, steps, fault: None }
    }

    /// Has its model show each state.
    pub(crate) fn show(&mut self, limits: &Limits) {
        let Some(steps) = self.steps.as_mut().filter(|steps| steps.len() <= MOST_SHOWN) else { return };
        let mut lease = limits.budget().lease();
        let show = |state: State| {
            let rows = state.show(limits)?;
            lease.grow(rows.iter().flatten().map(|row| row.len() + ROW_BYTES).sum())?;
            Ok(rows)
        };
        let states = [self.start.clone()].into_iter().chain(steps.iter().filter_map(|step| step.state));
        match states.map(show).collect::<Result<Option<Vec<_>>, Error>>() {
            Ok(Some(mut shown)) => {
                self.start_shown = Some(shown.remove(0));
                steps.show(shown);
            }
            Ok(None) | Err(Error::Stopped(_)) => {}
            Err(fault) => self.fault = Some(fault),
        }
    }

    /// Its moves in one line, each as it says with `spell`, or else by its name between spaces.
    pub fn spelling(&self, limits: &Limits) -> Result<String, Error> {
        let (mut line, mut lease, mut before) = (String::new(), limits.budget().lease(), Some(self.start.clone()));
        for step in self.steps.iter().flat_map(Steps::iter) {
            let spelt = match (&before, &step.by) {
                (Some(State::Model(state)), Move::Model(by)) => state.spell(by, limits)?,
                _ => None,
            };
            let spelt = spelt.unwrap_or_else(|| format!("{}{} ", if line.ends_with(' ') { "" } else { " " }, step.by));
            lease.grow(2 * spelt.len())?;
            (line, before) = (line + &spelt, step.state);
        }
        Ok(line.trim().into())
    }
}

/// The first so many cheapest sequences of a model, in an order that never varies. Where free moves make them endless,
/// or with a slack, they are those that repeat no state. Each is made as it is read.
#[derive(Clone, Debug)]
pub struct Solutions {
    pub(crate) routes: Arc<Routes>,
    pub(crate) most: u64,
}

impl Solutions {
    /// Each in turn, until a limit acts.
    pub fn iter<'s>(&'s self, limits: &'s Limits) -> impl Iterator<Item = Result<Solution, Error>> {
        (0..self.most).zip(self.routes.iter(limits)).map(|(_, listed)| {
            let fewest_search::Solution { cost, start, steps, .. } = listed?;
            let mut solution = Solution::new(cost, State::Model(start), Some(Steps::of_model(steps)));
            solution.show(limits);
            Ok(solution)
        })
    }
}

impl Serialize for Solutions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        super::step::serialize_each(self.iter(&Limits::default()), serializer)
    }
}

/// A count may pass any number that a reader of JSON holds exactly.
pub(super) fn decimal<S: Serializer>(paths: &Option<Paths>, serializer: S) -> Result<S::Ok, S::Error> {
    paths.as_ref().map(Paths::to_string).serialize(serializer)
}

fn in_digits<S: Serializer>(paths: &Paths, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(paths)
}
