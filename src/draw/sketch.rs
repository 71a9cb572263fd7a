//! A picture in the making: the states and moves that have been taken in, and a count of those that have not.
//!
//! Where every move costs 1, a state's column is its number of moves, so no arrow skips one. With costs, a route that
//! loses may skip many moves of the one that wins. Then every move is drawn that closes no cycle, and at the end each
//! state goes one column past all that lead to it.

use std::collections::HashMap;

use fewest_search::Limits;

use super::caption::{self, fitted};
use super::picture::{Arrow, Block, Node, Picture};
use crate::Error;
use crate::report::{Move, Row, Solution, State, Steps};
use crate::words::{counted, grouped};

/// A search is drawn whole up to this many states, and where moves have costs this many arrows.
pub(super) const MOST_STATES: usize = 60;
const MOST_ARROWS: usize = 300;

/// Past that, this many neighbours are drawn for each state of the solution.
const NEIGHBOURS: usize = 2;

/// Of a longer solution, this many moves are drawn at each end.
const MOVES_AT_AN_END: usize = 40;

/// The most arrows from one state to another, if they differ in cost.
const PARALLEL: usize = 3;

/// A space that can be drawn. It shows its starts and moves one at a time, since there may be millions.
pub(crate) trait Subject {
    fn each_start(&self, visit: &mut dyn FnMut(State)) -> Result<(), Error>;
    fn each_move(&self, state: &State, visit: &mut dyn FnMut(Move, State, u64)) -> Result<(), Error>;
    fn is_goal(&self, state: &State) -> bool;

    /// Rows of text that stand for a state, if it has any.
    fn show(&self, _: &State) -> Option<Vec<String>> {
        None
    }

    /// What [`Move::spelt`] gives.
    fn spell(&self, by: &Move, from: &State) -> String {
        by.spelt(Some(from), &Limits::default())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Everything,
    /// Only the moves that leave the solution.
    Neighbours,
}

#[derive(Clone)]
pub(super) struct Sketch<'s> {
    subject: &'s dyn Subject,
    weighted: bool,
    places: HashMap<State, usize>,
    /// The state of each node that has one.
    states: Vec<Option<State>>,
    picture: Picture,
    /// How many moves of the solution its gap stands for.
    skipped: usize,
    /// Starts and moves for which there was no room.
    pub(super) omitted: u64,
    /// Moves that lead back, or repeat an arrow.
    redundant: u64,
}

/// The search need not have come to every state that is drawn, so a fault there is none of its.
fn pass_over_fault(error: Error) -> Result<(), Error> {
    if let Error::Model(_) = error { Ok(()) } else { Err(error) }
}

impl<'s> Sketch<'s> {
    pub(super) fn new(subject: &'s dyn Subject, weighted: bool) -> Self {
        let (places, states, picture) = Default::default();
        Self { subject, weighted, places, states, picture, skipped: 0, omitted: 0, redundant: 0 }
    }

    /// A solution alone, or both ends of a long one.
    pub(super) fn along(
        subject: &'s dyn Subject,
        solution: &Solution,
        steps: &Steps,
        weighted: bool,
    ) -> Result<Self, Error> {
        // A gap stands for three moves or more, or else it would save nothing.
        let skipped = Some(steps.len().saturating_sub(2 * MOVES_AT_AN_END)).filter(|&skipped| skipped > 2).unwrap_or(0);
        let mut sketch = Self { skipped, ..Self::new(subject, weighted) };
        let hidden = MOVES_AT_AN_END..MOVES_AT_AN_END + skipped;
        let mut before = solution.start.clone();
        sketch.add(before.clone(), 0);
        for (place, step) in
            steps.iter().enumerate().filter(|(place, _)| !hidden.contains(place) || place + 1 == hidden.end)
        {
            let state = step.state.ok_or_else(|| Error::input("steps without their states cannot be drawn"))?;
            let (mut label, mut cost) = (String::new(), 0);
            if hidden.contains(&place) {
                let caption = vec![Block::Line(counted(grouped(skipped as u64), "move"))];
                sketch.states.push(None);
                sketch.picture.nodes.push(Node { caption, column: hidden.start + 1, is_gap: true, ..Node::default() });
                sketch.extend_solution(String::new(), 0);
            } else {
                cost = if weighted { sketch.cost_of(&before, &step.by, &state)? } else { 1 };
                label = sketch.label(&before, &step.by, cost);
            }
            sketch.add(state.clone(), sketch.states.len());
            sketch.extend_solution(label, cost);
            before = state;
        }
        let Picture { nodes, arrows, .. } = &mut sketch.picture;
        let (drawn, mut so_far) = (arrows.iter().map(|arrow| arrow.cost).sum(), 0);
        for (place, node) in nodes.iter_mut().enumerate() {
            (node.is_on_solution, node.cost) = (true, (weighted && !node.is_gap).then_some(so_far));
            so_far += if node.is_gap {
                solution.cost.saturating_sub(drawn)
            } else {
                arrows.get(place).map_or(0, |arrow| arrow.cost)
            };
        }
        Ok(sketch)
    }

    /// Some rows of a table, by rising cost, and the moves between them.
    pub(super) fn among(
        subject: &'s dyn Subject,
        rows: Vec<Row>,
        weighted: bool,
        has_goal: bool,
    ) -> Result<Self, Error> {
        let (mut sketch, mut costs) = (Self::new(subject, weighted), Vec::new());
        for Row { state, cost, to_goal, .. } in rows {
            costs.extend((costs.last() != Some(&cost)).then_some(cost));
            let place = sketch.add(State::Model(state), costs.len() - 1);
            let node = &mut sketch.picture.nodes[place];
            (node.is_start, node.cost) = (false, weighted.then_some(cost));
            let outlook = to_goal.map_or("dead end".into(), |cost| format!("{cost} to go"));
            node.outlook = Some(outlook).filter(|_| has_goal && !node.is_goal);
        }
        subject.each_start(&mut |start| {
            sketch.places.get(&start).into_iter().for_each(|&known| sketch.picture.nodes[known].is_start = true)
        })?;
        for (from, state) in sketch.states.clone().into_iter().flatten().enumerate() {
            let visited = subject.each_move(&state, &mut |by, state, cost| {
                sketch.places.get(&state).copied().into_iter().for_each(|to| sketch.connect(from, to, &by, cost))
            });
            visited.or_else(pass_over_fault)?;
        }
        sketch.picture.headings = costs.into_iter().filter(|_| !weighted).map(|cost| counted(cost, "move")).collect();
        Ok(sketch)
    }

    /// Whether all of the solution is in it.
    pub(super) fn is_whole(&self) -> bool {
        self.skipped == 0
    }

    /// Joins the last two nodes.
    fn extend_solution(&mut self, label: String, cost: u64) {
        let to = self.states.len() - 1;
        self.picture.arrows.push(Arrow { from: to - 1, to, label, cost, is_on_solution: true });
    }

    fn cost_of(&self, from: &State, step: &Move, to: &State) -> Result<u64, Error> {
        let mut found = None;
        self.subject.each_move(from, &mut |by, state, cost| {
            found = found.or((by == *step && state == *to).then_some(cost));
        })?;
        found.ok_or_else(Error::another_question)
    }

    fn label(&self, from: &State, by: &Move, cost: u64) -> String {
        let name = fitted(&by.alone(&self.subject.spell(by, from)));
        if self.weighted { format!("{name} (+{cost})") } else { name }
    }

    fn add(&mut self, state: State, column: usize) -> usize {
        let caption =
            self.subject.show(&state).map_or_else(|| caption::of(&state), |rows| caption::of_shown(&state, &rows));
        let is_goal = self.subject.is_goal(&state);
        self.picture.nodes.push(Node { caption, column, is_start: column == 0, is_goal, ..Node::default() });
        self.places.insert(state.clone(), self.states.len());
        self.states.push(Some(state));
        self.states.len() - 1
    }

    pub(super) fn add_starts(&mut self) -> Result<(), Error> {
        self.subject.each_start(&mut |start| match self.places.get(&start) {
            Some(&known) => self.picture.nodes[known].is_start = true,
            None if self.states.len() < MOST_STATES => drop(self.add(start, 0)),
            None => self.omitted += 1,
        })
    }

    /// Adds the moves of each column, and the states that they lead to up to column `depth`. Returns whether nothing
    /// had to be left out.
    pub(super) fn spread(&mut self, depth: usize, reach: Reach) -> Result<bool, Error> {
        let has_solution = self.picture.nodes.first().is_some_and(|node| node.is_on_solution);
        for column in 0..=depth.min(MOST_STATES + 2 * MOVES_AT_AN_END) {
            for from in 0..self.states.len() {
                let node = &self.picture.nodes[from];
                let is_before_gap = self.skipped > 0 && column == MOVES_AT_AN_END;
                let is_wanted =
                    node.column == column && (reach == Reach::Everything || node.is_on_solution && !is_before_gap);
                if !is_wanted || has_solution && node.is_goal {
                    continue;
                }
                let Some(state) = self.states[from].clone() else { continue };
                // With a solution to draw instead, there is no point in counting on.
                if has_solution && reach == Reach::Everything && self.omitted > 0 {
                    return Ok(false);
                }
                let room = if reach == Reach::Neighbours { self.states.len() + NEIGHBOURS } else { MOST_STATES };
                let visited = self.subject.each_move(&state, &mut |by, state, cost| match self.places.get(&state) {
                    Some(&to) => self.connect(from, to, &by, cost),
                    None if column == depth => {}
                    None if self.states.len() < room && self.has_room_for_an_arrow() => {
                        let to = self.add(state, column + 1);
                        self.connect(from, to, &by, cost);
                    }
                    None => self.omitted += 1,
                });
                visited.or_else(pass_over_fault)?;
            }
        }
        Ok(self.omitted == 0)
    }

    fn has_room_for_an_arrow(&self) -> bool {
        !self.weighted || self.picture.arrows.len() < MOST_ARROWS
    }

    fn connect(&mut self, from: usize, to: usize, by: &Move, cost: u64) {
        let Some(state) = &self.states[from] else { return };
        let (label, Picture { nodes, arrows, .. }) = (self.label(state, by, cost), &self.picture);
        let parallel = || arrows.iter().filter(|arrow| (arrow.from, arrow.to) == (from, to));
        if parallel().any(|arrow| arrow.label == label) {
            return;
        }
        let is_drawn = if self.weighted {
            let is_new = parallel().count() < PARALLEL && parallel().all(|arrow| arrow.cost != cost);
            is_new && !nodes[to].is_start && !self.leads(to, from)
        } else {
            let is_new = parallel().count() == 0 && arrows.iter().all(|arrow| (arrow.from, arrow.to) != (to, from));
            is_new && from != to && matches!(nodes[to].column.checked_sub(nodes[from].column), Some(0 | 1))
        };
        if !is_drawn {
            self.redundant += 1;
        } else if self.has_room_for_an_arrow() {
            self.picture.arrows.push(Arrow { from, to, label, cost, is_on_solution: false });
        } else {
            self.omitted += 1;
        }
    }

    /// Whether arrows lead from one node to another.
    fn leads(&self, from: usize, to: usize) -> bool {
        let (mut is_reached, mut stack) = (vec![false; self.states.len()], vec![from]);
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                stack.extend(self.picture.arrows.iter().filter(|arrow| arrow.from == node).map(|arrow| arrow.to));
            }
        }
        is_reached[to]
    }

    /// Puts each node one column past all that lead to it.
    fn order_by_arrows(&mut self) {
        let Picture { nodes, arrows, .. } = &mut self.picture;
        nodes.iter_mut().for_each(|node| node.column = 0);
        while let Some(arrow) = arrows.iter().find(|arrow| nodes[arrow.to].column <= nodes[arrow.from].column) {
            nodes[arrow.to].column = nodes[arrow.from].column + 1;
        }
    }

    /// The moves and the cost of the shortest route to a goal that is drawn, if it is shorter than the solution.
    fn shortcut(&self) -> Option<(usize, u64)> {
        let Picture { nodes, arrows, .. } = &self.picture;
        let mut best = Vec::from_iter(nodes.iter().map(|node| node.is_start.then_some((0, 0u64))));
        let mut arrows = Vec::from_iter(arrows.iter().filter(|arrow| !nodes[arrow.to].is_gap));
        arrows.sort_by_key(|arrow| nodes[arrow.from].column);
        for arrow in arrows {
            let by_it = best[arrow.from].map(|(moves, cost)| (moves + 1, cost.saturating_add(arrow.cost)));
            best[arrow.to] = best[arrow.to].into_iter().chain(by_it).min();
        }
        let length = nodes.iter().filter(|node| node.is_on_solution && !node.is_gap).count().checked_sub(1)?;
        nodes
            .iter()
            .zip(best)
            .filter(|(node, _)| node.is_goal)
            .filter_map(|(_, best)| best)
            .min()
            .filter(|best| best.0 < length)
    }

    pub(super) fn finish(mut self, title: String, note: Option<String>) -> Picture {
        let mut notes = Vec::from_iter(note);
        if self.weighted {
            self.order_by_arrows();
            let shortcut = self.shortcut().map(|(moves, cost)| (counted(moves, "move"), cost));
            notes.extend(shortcut.map(|(moves, cost)| format!("A route of only {moves} costs {cost}.")));
        } else if self.picture.headings.is_empty() {
            let heading = |column: usize| match column.saturating_sub(MOVES_AT_AN_END).min(self.skipped) {
                0 => counted(column, "move"),
                1 => "…".into(),
                _ => counted(grouped((column - 2 + self.skipped) as u64), "move"),
            };
            self.picture.headings = (0..self.picture.columns()).map(heading).collect();
        }
        if self.skipped > 0 {
            notes.push(format!("The solution's middle {} moves are left out.", grouped(self.skipped as u64)));
        }
        if self.redundant > 0 {
            notes.push(format!(
                "Not drawn: {} that would lead back, or repeat an arrow.",
                counted(grouped(self.redundant), "move")
            ));
        }
        Picture { title, notes, ..self.picture }
    }
}
