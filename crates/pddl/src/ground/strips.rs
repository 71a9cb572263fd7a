//! A ground task over atoms.

use fewest_planner::Rows;
use fewest_search::memory::List;

use crate::atoms::Atoms;

/// An atom, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Literal(u32);

/// A part of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conjunct {
    Literal(Literal),
    /// By its number.
    Disjunction(u32),
}

/// A literal that an operator gives where a condition holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Effect {
    pub(crate) literal: Literal,
    pub(crate) condition: u32,
}

pub(crate) struct Strips {
    /// Those that can change, and can be reached. The first so many hold at the start.
    pub(crate) atoms: Atoms,
    pub(crate) initial: usize,
    /// Each is sorted. The first is empty.
    pub(crate) conditions: Rows<Conjunct>,
    /// The conditions of each, which come before any that it is a part of.
    pub(crate) disjunctions: Rows<u32>,
    /// Of each operator: its action and objects, its condition, its effects and its cost.
    pub(crate) calls: Rows<u32>,
    pub(crate) preconditions: List<u32>,
    pub(crate) effects: Rows<Effect>,
    pub(crate) costs: List<u32>,
    /// Its condition, unless that can never hold.
    pub(crate) goal: Option<u32>,
    /// How many operators are left out because a function has no value, and one such function.
    pub(crate) unpriced: Option<(u64, String)>,
}

impl Literal {
    pub(crate) fn new(atom: u32, holds: bool) -> Self {
        Self(2 * atom + u32::from(holds))
    }

    pub(crate) fn atom(self) -> u32 {
        self.0 / 2
    }

    pub(crate) fn holds(self) -> bool {
        self.0 % 2 == 1
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// A number below twice the count of atoms.
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

impl Effect {
    pub(crate) fn is_conditional(self) -> bool {
        self.condition != 0
    }
}

impl Strips {
    pub(crate) fn is_initial(&self, atom: u32) -> bool {
        (atom as usize) < self.initial
    }

    pub(crate) fn precondition(&self, operator: u32) -> &[Conjunct] {
        &self.conditions[self.preconditions[operator as usize]]
    }

    pub(crate) fn predicate(&self, atom: u32) -> u32 {
        self.atoms.row(atom)[0]
    }
}
