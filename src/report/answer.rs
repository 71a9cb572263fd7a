//! The answer to "how many moves, and which", in the one shape that every question gives it.

use fewest_puzzles::relabel::Alphabet;
use fewest_rules::parts::GRACE;
use fewest_search::{Limits, Reason};
use serde::{Serialize, Serializer};

use super::search::Search;
use super::solution::{Solution, Solutions};
use super::step::{State, Steps};

/// What solving found, and how.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// What was found.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The cheapest sequences themselves, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solutions: Option<Solutions>,
    /// Whether moves have costs of their own. If not, a cost is a number of moves.
    #[serde(skip)]
    pub weighted: bool,
    /// Whether it answers a task in PDDL, and so its text is a plan file.
    #[serde(skip)]
    pub is_plan: bool,
    /// The letters that Rainy Day could use.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "letters")]
    pub alphabet: Option<Alphabet>,
    /// The bytes that a window of Number Transformation needs, if it was refused for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_needed: Option<u64>,
    /// After a stop of a model's search: why no better lower bound was derived, in the model's terms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    /// The search, unless the problem has a method of its own or a limit acted before it began.
    #[serde(flatten)]
    pub search: Option<Search>,
}

/// How solving ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A cheapest solution.
    Found(Solution),
    /// It is proved that no goal can be reached.
    Unreachable,
    /// A limit acted first. Unless one was found by then, there may or may not be a solution.
    #[non_exhaustive]
    Stopped {
        /// The limit. With [`Reason::Aim`] the `best` is all that was asked for, and the status is "bounded".
        reason: Reason,
        /// No solution costs less than this.
        lower_bound: u64,
        /// A cheapest solution, if only counting or listing was stopped.
        found: Option<Solution>,
        /// The cheapest solution that is known, which is not proved least.
        best: Option<Box<Solution>>,
        /// The model's promises under which `best` is least, or without that, under which no solution was found.
        least_if: Vec<&'static str>,
    },
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Default, Serialize)]
        struct Fields<'a> {
            status: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            reason: Option<&'static str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            lower_bound: Option<u64>,
            #[serde(flatten)]
            found: Option<&'a Solution>,
            #[serde(skip_serializing_if = "Option::is_none")]
            best: Option<&'a Solution>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            least_if: &'a [&'static str],
        }
        let (status, reason) = (self.status(), self.limit().map(Reason::name));
        let mut fields = Fields { status, reason, found: self.found(), ..Fields::default() };
        if let Self::Stopped { lower_bound, best, least_if, .. } = self {
            (fields.lower_bound, fields.best, fields.least_if) = (Some(*lower_bound), best.as_deref(), least_if);
        }
        fields.serialize(serializer)
    }
}

impl Answer {
    pub(crate) fn of_plan(answer: impl Into<Self>) -> Self {
        Self { is_plan: true, ..answer.into() }
    }

    /// The solution, if one was found and nothing was stopped.
    pub fn solution(&self) -> Option<&Solution> {
        if let Outcome::Found(solution) = &self.outcome { Some(solution) } else { None }
    }
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            solutions: None,
            weighted: false,
            is_plan: false,
            alphabet: None,
            memory_needed: None,
            obstacle: None,
            search: None,
        }
    }
}

/// A stop before anything was known, such as while a model was loaded.
impl From<Reason> for Answer {
    fn from(reason: Reason) -> Self {
        Outcome::Stopped { reason, lower_bound: 0, found: None, best: None, least_if: Vec::new() }.into()
    }
}

impl Outcome {
    /// A word for programs, as JSON has it: "found", "unreachable", "bounded" or "stopped".
    pub fn status(&self) -> &'static str {
        match self {
            Self::Found(_) => "found",
            Self::Unreachable => "unreachable",
            Self::Stopped { reason: Reason::Aim, .. } => "bounded",
            Self::Stopped { .. } => "stopped",
        }
    }

    /// What has kept it from being the answer that was asked for, if anything.
    pub(crate) fn limit(&self) -> Option<Reason> {
        if let &Self::Stopped { reason, .. } = self { Some(reason).filter(|&it| it != Reason::Aim) } else { None }
    }

    /// The limits for showing, spelling or drawing its solution. A best one is there because they have acted.
    pub(crate) fn limits_to_finish(&self, limits: &Limits) -> Limits {
        if let Self::Stopped { best: Some(_), .. } = self { limits.clone().with_grace(GRACE) } else { limits.clone() }
    }

    /// The solution, also if counting or listing was then stopped.
    pub(crate) fn found(&self) -> Option<&Solution> {
        match self {
            Self::Found(solution) => Some(solution),
            Self::Unreachable => None,
            Self::Stopped { found, .. } => found.as_ref(),
        }
    }

    /// The solution, or else the best one of a stop.
    pub fn moves(&self) -> Option<&Solution> {
        if let Self::Stopped { best: Some(best), .. } = self { Some(best) } else { self.found() }
    }

    pub(crate) fn moves_mut(&mut self) -> Option<&mut Solution> {
        match self {
            Self::Found(solution) => Some(solution),
            Self::Unreachable => None,
            Self::Stopped { found, best, .. } => found.as_mut().or(best.as_deref_mut()),
        }
    }

    /// The same with a stop that came afterwards.
    pub(crate) fn then_stopped(self, reason: Reason) -> Self {
        let Self::Found(solution) = self else { return self };
        Self::Stopped { reason, lower_bound: solution.cost, found: Some(solution), best: None, least_if: Vec::new() }
    }

    /// Without `list` it has no steps.
    pub(crate) fn of<S, M>(
        outcome: fewest_search::Outcome<S, M>,
        state: impl Fn(S) -> State,
        list: Option<impl FnOnce(Vec<(M, S)>) -> Steps>,
    ) -> Self {
        let solution = |fewest_search::Solution { cost, start, steps, paths, .. }| Solution {
            paths,
            ..Solution::new(cost, state(start), list.map(|list| list(steps)))
        };
        match outcome {
            fewest_search::Outcome::Found(found) => Self::Found(solution(found)),
            fewest_search::Outcome::Unreachable => Self::Unreachable,
            fewest_search::Outcome::Stopped(fewest_search::Stop { reason, lower_bound, best, least_if, .. }) => {
                Self::Stopped { reason, lower_bound, found: None, best: best.map(solution).map(Box::new), least_if }
            }
        }
    }
}

fn letters<S: Serializer>(alphabet: &Option<Alphabet>, serializer: S) -> Result<S::Ok, S::Error> {
    alphabet.as_ref().map(|alphabet| String::from_iter(alphabet.letters())).serialize(serializer)
}
