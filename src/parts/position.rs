//! Moves that are made by hand.

use fewest_rules::{Backend, Move, Replay, State};
use fewest_search::Limits;
use serde::Serialize;

use super::frame::{Frame, Spelling, Sprites};
use crate::{Error, Literal, Solver, report};

/// No more moves than this are offered in one state.
const MOST_MOVES: usize = 200;

/// The ways on a board: each by its word and its letter, as rows down and columns to the right.
const WAYS: [(&str, char, [i64; 2]); 4] =
    [("up", 'U', [-1, 0]), ("down", 'D', [1, 0]), ("left", 'L', [0, -1]), ("right", 'R', [0, 1])];

/// A move that can be made.
#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    /// How it is written.
    #[serde(flatten)]
    pub by: Spelling,
    /// The rows down and the columns to the right that it goes, if it has a direction.
    pub heading: Option<[i64; 2]>,
    /// The first of several arguments, which is taken to be the piece that moves.
    pub piece: Option<String>,
}

/// Where some moves have led.
#[derive(Clone, Debug, Serialize)]
pub struct Position {
    /// Where they began, in JSON.
    pub start: String,
    /// The last of them, and the state after it.
    pub frame: Frame,
    /// What the board of that is made of.
    pub sprites: Sprites,
    /// What they cost, in digits, since it may pass what a reader of JSON holds exactly.
    pub cost: String,
    /// Whether the state is a goal.
    pub is_goal: bool,
    /// The first moves that can be made in it.
    pub moves: Vec<Offer>,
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
        // The last is played apart, since it spells itself in the state before it.
        let (earlier, last) = made.split_at(made.len().saturating_sub(1));
        let play = |from: &State, moves: &[Move]| match rules.replay(from, moves)? {
            Replay { illegal: Some(reason), played, .. } => {
                Err(Error::input(format!("{} cannot be made: {reason}", moves[played])))
            }
            replay => Ok(replay),
        };
        let before = play(&first, earlier)?;
        let replay = play(&before.state, last)?;
        let (mut offered, mut omitted, mut sprites) = (Vec::new(), 0, Sprites::default());
        rules.each_move(&replay.state, |by, _, _| match offered.len() {
            ..MOST_MOVES => offered.push(Offer::new(&replay.state, by, limits)),
            _ => omitted += 1,
        })?;
        let by = last.first().map(|by| spelling(&before.state, by.clone(), limits)).unwrap_or_default();
        Ok(Self {
            start: written(&first),
            frame: sprites.frame_of_model(by, &replay.state, limits),
            sprites,
            cost: (before.cost + replay.cost).to_string(),
            is_goal: replay.is_goal,
            moves: offered,
            omitted,
            solver: solver.starting_at(replay.state),
        })
    }
}

fn spelling(from: &State, by: Move, limits: &Limits) -> Spelling {
    Spelling::new(&report::Move::Model(by), Some(&report::State::Model(from.clone())), limits)
}

impl Offer {
    fn new(from: &State, by: Move, limits: &Limits) -> Self {
        // Without a `heading`, a move may still be named for its way, or have that as its one argument.
        let is_called = |&(word, letter, _): &(&str, char, _)| match &by.arguments[..] {
            [] => by.name.eq_ignore_ascii_case(word),
            [Literal::Char(own)] => own.eq_ignore_ascii_case(&letter),
            [Literal::Name(own) | Literal::Text(own)] => own.eq_ignore_ascii_case(word),
            _ => false,
        };
        let heading = from.heading(&by, limits).ok().flatten().or_else(|| Some(WAYS.into_iter().find(is_called)?.2));
        let piece = if let [piece, _, ..] = &by.arguments[..] {
            Some(piece.to_string().trim_matches(['\'', '"']).into())
        } else {
            None
        };
        Self { by: spelling(from, by, limits), heading, piece }
    }
}
