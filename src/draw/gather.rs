//! Chooses what a picture shows: every state as near as the goal if those are few, else the solution and its neighbours.

use std::collections::HashMap;
use std::hash::Hash;

use fewest_search::Outcome;

use super::{Arrow, Block, Node, Picture};
use crate::cli::exit::Failure;
use crate::cli::output::{counted, grouped, harmless};

/// A search is drawn whole up to this many states.
const MOST_STATES: usize = 60;

/// Past that, this many neighbours are drawn for each state of the solution,
const NEIGHBOURS: usize = 2;
/// and this many of its moves.
pub(super) const MOST_MOVES: usize = 60;

/// Longer lines and labels are cut, and larger grids are left out.
const LONGEST_LINE: usize = 48;
const LARGEST_GRID: usize = 24;

/// States that can be drawn.
pub(crate) trait Subject {
    type State: Clone + Eq + Hash;
    type Move;

    fn starts(&self) -> Result<Vec<Self::State>, Failure>;
    fn moves(&self, state: &Self::State) -> Result<impl Iterator<Item = (Self::Move, Self::State)>, Failure>;
    fn is_goal(&self, state: &Self::State) -> bool;
    fn caption(&self, state: &Self::State) -> Vec<Block>;
    fn label(&self, by: &Self::Move) -> String;
}

pub(super) type Route<'r, S> = (&'r <S as Subject>::State, &'r [(<S as Subject>::Move, <S as Subject>::State)]);

pub(crate) fn of_outcome<S: Subject>(
    subject: &S,
    outcome: &Outcome<S::State, S::Move>,
    visited: Option<u64>,
) -> Result<Picture, Failure> {
    let Some(solution) = outcome.solution() else {
        return from_starts(subject, "unreachable".into(), usize::MAX, visited);
    };
    let moves = counted(solution.steps.len(), "move");
    let title =
        if solution.cost == solution.steps.len() as u64 { moves } else { format!("cost {} in {moves}", solution.cost) };
    of_route(subject, title, (&solution.start, &solution.steps), solution.steps.len() as u64, visited)
}

pub(crate) fn of_layers<S: Subject>(subject: &S, layers: &[u64]) -> Result<Picture, Failure> {
    let (states, depth) = (layers.iter().sum(), layers.len().saturating_sub(1));
    from_starts(
        subject,
        format!("{} within {}", counted(grouped(states), "state"), counted(depth, "move")),
        depth,
        Some(states),
    )
}

/// A solution of `length` moves, of which `route` holds at least as many as are drawn.
pub(super) fn of_route<S: Subject>(
    subject: &S,
    title: String,
    (start, steps): Route<S>,
    length: u64,
    visited: Option<u64>,
) -> Result<Picture, Failure> {
    let steps = &steps[..steps.len().min(MOST_MOVES)];
    let mut sketch = Sketch::along(subject, (start, steps));
    sketch.add_starts()?;
    if !sketch.spread(steps.len(), usize::MAX, false)? || length > steps.len() as u64 {
        sketch = Sketch::along(subject, (start, steps));
        sketch.spread(steps.len(), NEIGHBOURS, true)?;
        let searched = visited.map(|visited| format!("; the search visited {}", counted(grouped(visited), "state")));
        let left_out = counted(grouped(sketch.omitted), "more move");
        sketch.notes.push(format!(
            "Only the solution and its neighbours are drawn, leaving out {left_out} from it{}.",
            searched.unwrap_or_default()
        ));
        if length > steps.len() as u64 {
            sketch.notes.push(format!(
                "The solution's last {} are left out.",
                counted(grouped(length - steps.len() as u64), "move")
            ));
        }
    }
    Ok(sketch.finish(title))
}

fn from_starts<S: Subject>(subject: &S, title: String, depth: usize, total: Option<u64>) -> Result<Picture, Failure> {
    let mut sketch = Sketch::new(subject);
    sketch.add_starts()?;
    if !sketch.spread(depth, usize::MAX, false)? {
        let rest = total.map(|total| total.saturating_sub(sketch.states.len() as u64)).filter(|&rest| rest > 0);
        let rest = rest.map_or("the rest".into(), |rest| format!("{} more", grouped(rest)));
        sketch
            .notes
            .push(format!("Only the nearest {} are drawn, leaving out {rest}.", counted(sketch.states.len(), "state")));
    }
    Ok(sketch.finish(title))
}

struct Sketch<'s, S: Subject> {
    subject: &'s S,
    places: HashMap<S::State, usize>,
    states: Vec<S::State>,
    nodes: Vec<Node>,
    arrows: Vec<Arrow>,
    notes: Vec<String>,
    /// Moves to states that are not drawn, and moves that lead back or repeat an arrow.
    omitted: u64,
    redundant: u64,
}

impl<'s, S: Subject> Sketch<'s, S> {
    fn new(subject: &'s S) -> Self {
        let (places, states, nodes, arrows, notes) = Default::default();
        Self { subject, places, states, nodes, arrows, notes, omitted: 0, redundant: 0 }
    }

    fn along(subject: &'s S, (start, steps): Route<S>) -> Self {
        let mut sketch = Self::new(subject);
        sketch.add(start.clone(), 0);
        for (from, (by, state)) in steps.iter().enumerate() {
            let to = sketch.add(state.clone(), from + 1);
            sketch.arrows.push(Arrow { from, to, label: fitted(&subject.label(by)), is_on_solution: true });
        }
        sketch.nodes.iter_mut().for_each(|node| node.is_on_solution = true);
        sketch
    }

    fn add(&mut self, state: S::State, column: usize) -> usize {
        let fit = |block| match block {
            Block::Line(line) => Block::Line(fitted(&line)),
            Block::Grid(rows) if rows.len().max(rows[0].len()) > LARGEST_GRID => {
                Block::Line(format!("({} by {} cells)", rows.len(), rows[0].len()))
            }
            Block::Grid(rows) => {
                Block::Grid(rows.iter().map(|row| row.iter().map(|cell| fitted(cell)).collect()).collect())
            }
        };
        let caption = self.subject.caption(&state).into_iter().map(fit).collect();
        self.nodes.push(Node {
            caption,
            column,
            is_start: column == 0,
            is_goal: self.subject.is_goal(&state),
            is_on_solution: false,
        });
        self.places.insert(state.clone(), self.states.len());
        self.states.push(state);
        self.states.len() - 1
    }

    fn add_starts(&mut self) -> Result<(), Failure> {
        for start in self.subject.starts()? {
            if self.states.len() >= MOST_STATES {
                self.omitted += 1;
            } else if !self.places.contains_key(&start) {
                self.add(start, 0);
            }
        }
        Ok(())
    }

    /// Adds the moves of each column up to `depth`, with at most `fresh` new states for each old one. Returns whether
    /// nothing had to be left out.
    fn spread(&mut self, depth: usize, fresh: usize, only_solution: bool) -> Result<bool, Failure> {
        let has_solution = self.nodes.first().is_some_and(|node| node.is_on_solution);
        for column in 0..=depth.min(MOST_MOVES.max(MOST_STATES)) {
            for from in 0..self.nodes.len() {
                let node = &self.nodes[from];
                if node.column != column || only_solution && !node.is_on_solution || has_solution && node.is_goal {
                    continue;
                }
                // The search need not have come here, so a fault here is none of its.
                let (subject, state) = (self.subject, self.states[from].clone());
                let moves = match subject.moves(&state) {
                    Err(Failure::Model(_)) => continue,
                    moves => moves?,
                };
                let room = if only_solution { self.states.len() + fresh } else { MOST_STATES };
                for (by, state) in moves {
                    match self.places.get(&state).copied() {
                        Some(to) => self.connect(from, to, &by),
                        None if column == depth => {}
                        None if self.states.len() < room => {
                            let to = self.add(state, column + 1);
                            self.connect(from, to, &by);
                        }
                        None => self.omitted += 1,
                    }
                }
                // With a solution to draw instead, there is no point in counting on.
                if has_solution && !only_solution && self.omitted > 0 {
                    return Ok(false);
                }
            }
        }
        Ok(self.omitted == 0)
    }

    fn connect(&mut self, from: usize, to: usize, by: &S::Move) {
        let (label, distance) =
            (fitted(&self.subject.label(by)), self.nodes[to].column.checked_sub(self.nodes[from].column));
        match self
            .arrows
            .iter()
            .find(|arrow| (arrow.from, arrow.to) == (from, to) || (arrow.from, arrow.to) == (to, from))
        {
            Some(drawn) if drawn.from == from && drawn.label == label => {}
            None if matches!(distance, Some(0 | 1)) && from != to => {
                self.arrows.push(Arrow { from, to, label, is_on_solution: false })
            }
            _ => self.redundant += 1,
        }
    }

    fn finish(mut self, title: String) -> Picture {
        if self.redundant > 0 {
            self.notes.push(format!(
                "Not drawn: {} that would lead back, or repeat an arrow.",
                counted(grouped(self.redundant), "move")
            ));
        }
        Picture { title, nodes: self.nodes, arrows: self.arrows, notes: self.notes }
    }
}

fn fitted(text: &str) -> String {
    let text = harmless(text);
    text.char_indices().nth(LONGEST_LINE).map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}
