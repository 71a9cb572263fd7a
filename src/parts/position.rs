//! Moves that are made by hand.

use fewest_rules::{Backend, Move};
use fewest_search::Limits;
use serde::Serialize;

use super::story::Frame;
use crate::{Error, Solver};

/// No more moves than this are offered in one state.
const MOST_MOVES: usize = 200;

/// Where some moves have led.
#[derive(Clone, Debug, Serialize)]
pub struct Position {
    /// Where they began, in JSON.
    pub start: String,
    /// The last of them, and the state after it.
    pub frame: Frame,
    /// What they cost, in digits, since it may pass what a reader of JSON holds exactly.
    pub cost: String,
    /// Whether the state is a goal.
    pub is_goal: bool,
    /// The first moves that can be made in it.
    pub moves: Vec<String>,
    /// How many more there are.
    pub omitted: usize,
    /// Asks questions from here on.
    #[serde(skip)]
    pub solver: Solver,
}

impl Position {
    /// Makes `moves` from the start that is written as `start`, or else from the first.
    pub fn new(solver: &Solver, start: Option<&str>, moves: &[String], limits: &Limits) -> Result<Self, Error> {
        let (rules, mut first) = (solver.on(Backend::Interpreter, limits)?, None);
        let written = |state: &_| serde_json::to_string(state).expect("a state is plain data");
        rules.each_start(|state| {
            first = first.take().or_else(|| start.is_none_or(|start| start == written(&state)).then_some(state));
            Ok(())
        })?;
        let first = first.ok_or_else(|| Error::input("the model has no start state to play from"))?;
        let made = moves.iter().map(|label| label.parse()).collect::<Result<Vec<Move>, _>>()?;
        let replay = rules.replay(&first, &made)?;
        if let Some(reason) = replay.illegal {
            return Err(Error::input(format!("{} cannot be made: {reason}", made[replay.played])));
        }
        let (mut offered, mut omitted) = (Vec::new(), 0);
        rules.each_move(&replay.state, |by, _, _| match offered.len() {
            ..MOST_MOVES => offered.push(by.to_string()),
            _ => omitted += 1,
        })?;
        Ok(Self {
            start: written(&first),
            frame: Frame::of_model(moves.last().cloned().unwrap_or_default(), &replay.state, limits),
            cost: replay.cost.to_string(),
            is_goal: replay.is_goal,
            moves: offered,
            omitted,
            solver: solver.starting_at(replay.state),
        })
    }
}
