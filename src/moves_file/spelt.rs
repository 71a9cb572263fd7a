//! Moves that run on in a line, as they spell themselves or by name, maybe after their cost: what `--brief` prints.
//!
//! Only the model knows where one spelling ends, and that may depend on the state. So reading is a search over places
//! in the text and states, in which a move is made if it spells what comes next. Of several readings, the cheapest that
//! ends at a goal is taken.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use fewest_rules::{self as rules, Model, Move, State};
use fewest_search::{Limits, Reason};

use super::listed::{label_length, no_move};
use super::script::{Played, Script, no_start};
use super::trail::{Link, Trail};
use crate::Error;
use crate::report::{Illegal, Replay};
use crate::text::brief::{AT_MOST, UNKNOWN, UNREACHABLE};
use crate::words::printable;

/// What a state takes while it waits or is remembered, if it is as large as any.
const READING_BYTES: usize = 640;

/// So many of the moves that could have been meant are named.
const NAMED: usize = 20;

/// Some moves that have been read and made.
#[derive(Clone)]
struct Reading {
    /// Where the next would begin in the text.
    at: usize,
    played: usize,
    cost: u64,
    state: State,
    is_goal: bool,
    /// The place of its last move in the trail, if one is kept.
    link: usize,
}

impl Reading {
    /// The better is the less.
    fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.at), !self.is_goal, self.cost)
    }
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter == ',' || letter == ';'
}

/// What follows a spelling at the start of a text.
fn after_spelling<'t>(spelling: &str, mut text: &'t str) -> Option<&'t str> {
    let word = spelling.trim_matches(is_gap);
    for (place, part) in word.split_whitespace().enumerate() {
        text = if place == 0 { text } else { text.strip_prefix(char::is_whitespace)?.trim_start() };
        for wanted in part.chars() {
            text = text.strip_prefix(|letter| letter == wanted || wanted == '\'' && "’′".contains(letter))?;
        }
    }
    // Turns such as `R2U'` may do without their spaces.
    let is_turn =
        word.chars().filter(|letter| letter.is_alphabetic()).count() == 1 && text.starts_with(char::is_uppercase);
    let needs_gap = spelling.ends_with(is_gap) && !word.is_empty() && !is_turn;
    (!needs_gap || text.is_empty() || text.starts_with(is_gap)).then_some(text)
}

/// Some lines of a file, and the model whose moves they are.
#[derive(Clone, Copy)]
struct Passage<'p> {
    name: &'p str,
    /// The file up to their end.
    text: &'p str,
    model: &'p Model,
    solver: &'p rules::Solver<'p>,
    limits: &'p Limits,
    /// Only if the moves themselves are wanted.
    trail: Option<&'p RefCell<Trail>>,
}

impl Passage<'_> {
    /// Where the next move may begin, if `rest` is left of the text.
    fn place_of(self, rest: &str) -> usize {
        self.text.len() - rest.trim_start_matches(is_gap).len()
    }

    fn link(self, link: impl FnOnce() -> Link) -> Result<usize, Reason> {
        self.trail.map_or(Ok(0), |trail| trail.borrow_mut().add(link()))
    }

    fn line_of(self, at: usize) -> usize {
        1 + self.text[..at].matches('\n').count()
    }

    /// The move that is written by name at a place, and what follows it.
    fn named(&self, at: usize) -> Result<Option<(Move, &str)>, Error> {
        let rest = &self.text[at..];
        let name = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
        if !self.model.has_move(name) {
            return Ok(None);
        }
        let (label, rest) =
            rest.split_at(if rest[name.len()..].starts_with('(') { label_length(rest) } else { name.len() });
        let step = Script::new(self.limits).parsing(label, self.limits, |label| label.parse().ok())?;
        Ok(step.map(|step| (step, rest)))
    }

    /// Each reading that is a move longer, or past a comment.
    fn next(self, from: &Reading) -> Result<Vec<Reading>, Error> {
        let (rest, mut found) = (&self.text[from.at..], Vec::new());
        let mut add = |rest: &str, by: &dyn Fn() -> Move, state: State, cost: u64| {
            let (at, played, cost) = (self.place_of(rest), from.played + 1, from.cost.saturating_add(cost));
            let link = self.link(|| Link::After(from.link, by()));
            found.push(link.map(|link| Reading { at, played, cost, state, is_goal: false, link }));
        };
        if self.model.spells_moves() {
            self.solver.each_spelt_move(&from.state, |spelling, by, state, cost| {
                if let Some(rest) =
                    after_spelling(spelling, rest).or_else(|| after_spelling(&printable(spelling), rest))
                {
                    add(rest, by, state, cost);
                }
            })?;
        }
        if let Some((step, rest)) = self.named(from.at)?
            && let rules::Replay { illegal: None, state, cost, .. } =
                self.solver.replay(&from.state, std::slice::from_ref(&step))?
        {
            add(rest, &|| step.clone(), state, cost);
        }
        let mut found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
        if found.iter().all(|next| next.at == from.at) && (rest.starts_with('#') || rest.starts_with("//")) {
            found.push(Reading {
                at: self.place_of(rest.split_once('\n').map_or("", |(_, rest)| rest)),
                ..from.clone()
            });
        }
        Ok(found)
    }

    /// The best reading from a place and a state. They are taken by place and then by cost, so only the states at one
    /// place have to be remembered, and more than one only where moves spell nothing, or alike.
    fn read_from(self, at: usize, start: State) -> Result<Reading, Error> {
        let link = self.link(|| Link::Start(start.clone()))?;
        let mut best = Reading { at, played: 0, cost: 0, state: start, is_goal: false, link };
        let (mut open, mut seen, mut count) = (BTreeMap::from([((at, 0, 0), best.clone())]), HashSet::new(), 0u64);
        let mut lease = self.limits.budget().lease();
        while let Some((_, mut reading)) = open.pop_first().filter(|_| !best.is_goal) {
            self.limits.check()?;
            if reading.at > best.at {
                seen = HashSet::new();
            }
            if !seen.insert(reading.state.clone()) {
                continue;
            }
            reading.is_goal = reading.at == self.text.len() && self.solver.is_goal(&reading.state)?;
            for next in if reading.is_goal { Vec::new() } else { self.next(&reading)? } {
                count += 1;
                open.insert((next.at, next.cost, count), next);
            }
            lease.resize(((open.len() + seen.len()) * READING_BYTES) as u64)?;
            best = std::cmp::min_by_key(best, reading, Reading::rank);
        }
        Ok(best)
    }

    /// The same from the start that suits it best.
    fn read(self, at: usize) -> Result<Reading, Error> {
        let mut best = None::<Result<Reading, Error>>;
        self.solver.each_start(|start| {
            let better = |best: Option<Reading>| {
                Ok(best.into_iter().chain([self.read_from(at, start)?]).min_by_key(Reading::rank))
            };
            best = best.take().transpose().and_then(better).transpose();
            Ok(())
        })?;
        best.unwrap_or_else(|| Err(no_start()))
    }

    /// Why the moves that could be spelt in a state are not what the text has there.
    fn misspelling(self, state: &State) -> Result<String, Error> {
        let mut spellings = Vec::new();
        self.solver.each_spelt_move(state, |spelling, _, _, _| {
            let spelling = String::from_iter(spelling.trim_matches(is_gap).chars().take(60));
            if spellings.len() <= NAMED && !spelling.is_empty() && !spellings.contains(&spelling) {
                spellings.push(spelling);
            }
        })?;
        spellings.get_mut(NAMED).into_iter().for_each(|last| *last = "...".into());
        let known =
            if spellings.is_empty() { String::new() } else { format!("; those that can are {}", spellings.join(", ")) };
        Ok(format!("no move that can be made here is spelt so{known}"))
    }

    fn report(self, Reading { at, played, cost, state, is_goal, link }: Reading) -> Result<Outcome, Error> {
        let (rest, line) = (&self.text[at..], self.line_of(at));
        let word = rest.split(is_gap).next().unwrap_or_default();
        let illegal = match self.named(at)? {
            _ if rest.is_empty() => None,
            Some((step, _)) => {
                self.solver.replay(&state, std::slice::from_ref(&step))?.illegal.map(|reason| (step, reason))
            }
            None if self.model.spells_moves() && !word.contains('(') => {
                Some((Move { name: word.chars().take(60).collect(), arguments: Vec::new() }, self.misspelling(&state)?))
            }
            None => return Ok(Err(no_move(self.name, line, rest.lines().next().unwrap_or_default()))),
        };
        let illegal = illegal.map(|(by, reason)| Illegal {
            step: played + 1,
            file: self.name.into(),
            line: Some(line),
            by,
            reason,
        });
        let (legal, has_goal) = (illegal.is_none(), self.model.has_goal());
        let route = self.trail.map(|trail| trail.borrow().route(link, self.limits)).transpose()?;
        Ok(Ok((Replay { legal, played, cost, goal: is_goal, has_goal, illegal, state }, route)))
    }

    /// Plays the moves from a place on. A first number is their cost, unless the moves can only be read with it.
    fn replay(self, at: usize) -> Result<Outcome, Error> {
        let (rest, whole) = (&self.text[at..], self.read(at)?);
        let refuse = |problem: String| Err(Error::at_line(self.name, self.line_of(at), problem));
        let (first, moves) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let is_whole = whole.at == self.text.len();
        let Ok(announced) = first.strip_prefix(AT_MOST).unwrap_or(first).parse::<u64>() else {
            let has_no_moves = !is_whole && [UNKNOWN, UNREACHABLE].contains(&first);
            return if has_no_moves {
                refuse(format!("`{first}` says that no moves were found"))
            } else {
                self.report(whole)
            };
        };
        let priced = self.read(self.place_of(moves))?;
        match (priced.at == self.text.len(), priced.cost == announced) {
            (true, true) if priced.is_goal || !whole.is_goal => self.report(priced),
            (true, false) if !is_whole => {
                refuse(format!("it announces a cost of {announced}, but its moves cost {}", priced.cost))
            }
            _ => self.report(if whole.at >= priced.at && whole.played > 0 { whole } else { priced }),
        }
    }
}

/// The error is for a text that has something other than moves.
type Outcome = Result<Played, Error>;

pub(super) fn replay(
    (name, text): (&str, &str),
    wants_route: bool,
    model: &Model,
    solver: &rules::Solver,
    limits: &Limits,
) -> Result<Outcome, Error> {
    let trail = wants_route.then(|| RefCell::new(Trail::new(limits)));
    let file = Passage { name, text: text.trim_end(), model, solver, limits, trail: trail.as_ref() };
    let lines = || {
        file.text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line.trim_end()))
        })
    };
    let mut lines = lines().filter(|(_, line)| !line.is_empty() && !line.trim_start().starts_with("# "));
    let play = |(at, line): (usize, &str)| {
        let passage = Passage { text: &file.text[..at + line.len()], ..file };
        passage.replay(passage.place_of(line))
    };
    let is_solved = |outcome: &Outcome| outcome.as_ref().is_ok_and(|(replay, _)| replay.goal);
    let Some(first) = lines.next() else { return file.replay(file.text.len()) };
    // With `--all`, each line is a solution after its cost, which never falls. The first that fails is the one to hear of.
    let costs =
        [first].into_iter().chain(lines.clone()).map(|(_, line)| line.split_whitespace().next()?.parse::<u64>().ok());
    if lines.clone().next().is_some()
        && costs.clone().all(|cost| cost.is_some())
        && costs.is_sorted()
        && let Some(solved) = play(first).ok().filter(is_solved)
    {
        return lines.map(play).find(|outcome| !outcome.as_ref().is_ok_and(is_solved)).unwrap_or(Ok(solved));
    }
    file.replay(file.place_of(&file.text[first.0..]))
}
