//! States and moves, of a model, a task or a contest problem.

use std::fmt;
use std::sync::Arc;

use fewest_pddl::Changes;
use fewest_puzzles::relabel::{self, Relabelling};
use fewest_rules::parts::Legend;
use fewest_search::Limits;
use serde::ser::{self, Serialize, SerializeMap, SerializeSeq, Serializer};

use crate::Error;

/// A longer text is not repeated after each move.
const LONGEST_REPEATED: usize = 1000;

/// A state. In JSON it is an object of named values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// Of a model.
    Model(fewest_rules::State),
    /// Of Number Transformation, named `n`.
    Number(u64),
    /// Of Rainy Day, named `text`.
    Text(String),
    /// Of a task in PDDL, named `atoms`: those that hold, of the predicates that actions change.
    Atoms(Vec<String>),
}

/// A move. In JSON it has its name as `move`, and a list of `args`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Move {
    /// Of a model.
    Model(fewest_rules::Move),
    /// Of Number Transformation: the prime that it adds.
    Add(u64),
    /// Of Rainy Day.
    Relabel(relabel::Move),
    /// Of a task in PDDL.
    Action(fewest_pddl::Step),
}

/// A move, and the state after it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The move.
    #[serde(flatten)]
    pub by: Move,
    /// The state after it, unless that is a text of more than 1,000 letters, or of a task in PDDL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    /// That state as its model's `show` has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<Vec<String>>,
}

/// The steps of a solution. Rainy Day may have millions, so its steps are made as they are read.
#[derive(Clone, Debug)]
pub struct Steps(Source);

#[derive(Clone, Debug)]
enum Source {
    /// As the solver returns them, since a copy could pass the memory limit, and each state as it is shown.
    Model(Vec<(fewest_rules::Move, fewest_rules::State)>, Vec<Vec<String>>),
    Plan(Vec<(fewest_pddl::Step, Changes)>),
    Listed(Vec<Step>),
    Relabelling {
        start: Option<Vec<char>>,
        answer: Arc<Relabelling<'static>>,
    },
}

impl State {
    pub(crate) fn show(&self, limits: &Limits) -> Result<Option<Vec<String>>, Error> {
        if let Self::Model(state) = self { Ok(state.show(limits)?) } else { Ok(None) }
    }

    pub(crate) fn legend(&self) -> Option<&Legend> {
        if let Self::Model(state) = self { state.legend() } else { None }
    }
}

impl Move {
    /// Its part of a line for people, with any gap after it: as it spells itself in the state `from`, or else by name.
    /// Places count from 1, as they do in messages.
    pub(crate) fn spelt(&self, from: Option<&State>, limits: &Limits) -> String {
        match (self, from) {
            (Self::Model(by), Some(State::Model(state))) if let Ok(Some(spelt)) = state.spell(by, limits) => spelt,
            (Self::Relabel(relabel::Move::Edit(place, letter)), _) => format!("place {} to {letter}, ", place + 1),
            (Self::Relabel(relabel::Move::Replace(old, new)), _) => format!("every {old} to {new}, "),
            _ => format!(" {self} "),
        }
    }

    /// The same without its gaps. One that says nothing has its name.
    pub(crate) fn alone(&self, spelt: &str) -> String {
        let word = spelt.trim();
        let word = if word.len() < spelt.len() { word.strip_suffix([',', ';']).unwrap_or(word) } else { word };
        if word.is_empty() { self.to_string() } else { word.into() }
    }
}

impl Steps {
    pub(crate) fn of_model(steps: Vec<(fewest_rules::Move, fewest_rules::State)>) -> Self {
        Self(Source::Model(steps, Vec::new()))
    }

    pub(crate) fn of_plan(steps: Vec<(fewest_pddl::Step, Changes)>) -> Self {
        Self(Source::Plan(steps))
    }

    /// What a step of a plan changes, by its place.
    pub(crate) fn changes(&self, place: usize) -> Option<&Changes> {
        if let Source::Plan(steps) = &self.0 { steps.get(place).map(|step| &step.1) } else { None }
    }

    pub(super) fn show(&mut self, states: Vec<Vec<String>>) {
        if let Source::Model(_, shown) = &mut self.0 {
            *shown = states;
        }
    }

    pub(crate) fn listed(steps: impl Iterator<Item = (Move, State)>) -> Self {
        Self(Source::Listed(steps.map(|(by, state)| Step { by, state: Some(state), shown: None }).collect()))
    }

    pub(crate) fn relabelling(start: &str, answer: Relabelling<'static>) -> Self {
        let start = start.chars().nth(LONGEST_REPEATED).is_none().then(|| start.chars().collect());
        Self(Source::Relabelling { start, answer: Arc::new(answer) })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        match &self.0 {
            Source::Model(steps, _) => steps.len(),
            Source::Plan(steps) => steps.len(),
            Source::Listed(steps) => steps.len(),
            Source::Relabelling { answer, .. } => answer.cost() as usize,
        }
    }

    /// Whether the start is a goal.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = Step> {
        let steps: Box<dyn Iterator<Item = Step>> = match &self.0 {
            Source::Model(steps, shown) => Box::new(steps.iter().cloned().enumerate().map(|(place, (by, state))| {
                Step { by: Move::Model(by), state: Some(State::Model(state)), shown: shown.get(place).cloned() }
            })),
            Source::Plan(steps) => {
                Box::new(steps.iter().map(|(by, _)| Step { by: Move::Action(by.clone()), state: None, shown: None }))
            }
            Source::Listed(steps) => Box::new(steps.iter().cloned()),
            Source::Relabelling { start, answer } => {
                let mut text = start.clone();
                Box::new(answer.moves().map(move |by| {
                    text.iter_mut().for_each(|text| by.apply(text));
                    Step {
                        by: Move::Relabel(by),
                        state: text.as_ref().map(|text| State::Text(text.iter().collect())),
                        shown: None,
                    }
                }))
            }
        };
        steps
    }
}

impl fmt::Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model(by) => by.fmt(out),
            Self::Add(prime) => write!(out, "+{prime}"),
            Self::Relabel(by) => by.fmt(out),
            Self::Action(by) => by.fmt(out),
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Model(state) => state.serialize(serializer),
            Self::Number(number) => serializer.collect_map([("n", number)]),
            Self::Text(text) => serializer.collect_map([("text", text)]),
            Self::Atoms(atoms) => serializer.collect_map([("atoms", atoms)]),
        }
    }
}

impl Serialize for Move {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn call<S: Serializer>(serializer: S, name: &str, arguments: impl Serialize) -> Result<S::Ok, S::Error> {
            let mut fields = serializer.serialize_map(Some(2))?;
            fields.serialize_entry("move", name)?;
            fields.serialize_entry("args", &arguments)?;
            fields.end()
        }
        match self {
            Self::Model(by) => by.serialize(serializer),
            Self::Add(prime) => call(serializer, "add", [prime]),
            Self::Relabel(relabel::Move::Edit(position, letter)) => call(serializer, "edit", (position, letter)),
            Self::Relabel(relabel::Move::Replace(old, new)) => call(serializer, "replace", (old, new)),
            Self::Action(by) => call(serializer, &by.name, &by.arguments),
        }
    }
}

impl Serialize for Steps {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// A list whose items are made as they are written.
pub(super) fn serialize_each<S: Serializer>(
    items: impl Iterator<Item = Result<impl Serialize, Error>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    for item in items {
        list.serialize_element(&item.map_err(ser::Error::custom)?)?;
    }
    list.end()
}
