//! What a picture holds, before it is laid out.

use super::board::Board;

/// One part of what a state shows.
#[derive(Clone, Debug)]
pub(super) enum Block {
    Line(String),
    Grid(Vec<Vec<String>>),
    Board(Board),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub(super) caption: Vec<Block>,
    pub(super) column: usize,
    pub(super) is_start: bool,
    pub(super) is_goal: bool,
    pub(super) is_on_solution: bool,
    /// Whether it is no state, but stands for the middle of a long solution.
    pub(super) is_gap: bool,
    /// What the solution has cost so far, where moves have costs.
    pub(super) cost: Option<u64>,
    /// How far it is from a goal, in words.
    pub(super) outlook: Option<String>,
}

impl Node {
    pub(super) fn roles(&self) -> impl Iterator<Item = &'static str> {
        [("start", self.is_start), ("goal", self.is_goal)].into_iter().filter_map(|(role, has)| has.then_some(role))
    }

    /// What is written above it.
    pub(super) fn remark(&self) -> String {
        let cost = self.cost.filter(|_| !self.is_start).map(|cost| format!("cost {cost}"));
        Vec::from_iter(self.roles().map(String::from).chain(cost).chain(self.outlook.clone())).join(", ")
    }
}

#[derive(Clone, Debug)]
pub(super) struct Arrow {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) label: String,
    pub(super) cost: u64,
    pub(super) is_on_solution: bool,
}

/// A drawing of a search: states in columns, moves as labelled arrows, and the solution marked.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub(super) title: String,
    /// The head of each column; there may be none.
    pub(super) headings: Vec<String>,
    pub(super) nodes: Vec<Node>,
    /// Each leads to a later column, or stays in its own.
    pub(super) arrows: Vec<Arrow>,
    /// What was left out, and what is worth seeing.
    pub(super) notes: Vec<String>,
}

impl Picture {
    pub(super) fn columns(&self) -> usize {
        self.nodes.iter().map(|node| node.column + 1).max().unwrap_or(0)
    }
}
