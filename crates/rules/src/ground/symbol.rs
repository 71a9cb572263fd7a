//! Values that may depend on the state before a move.

use std::rc::Rc;

use fewest_planner::task::{Set, Variables};

use crate::lang::domain::Domain;
use crate::lang::value::Value;

/// A number for each code of a variable. Only those of the codes that the path has left mean anything.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) variable: usize,
    pub(super) table: Rc<[i64]>,
}

impl Term {
    pub(super) fn at(&self, code: u8) -> i64 {
        self.table[usize::from(code)]
    }
}

pub(super) type Items = Rc<Vec<Symbol>>;

#[derive(Clone)]
pub(super) enum Symbol {
    Known(Value),
    Of(Term),
    /// The sum of small terms of different variables.
    Sum(Rc<[Term]>),
    Array(Items),
    /// A list of the state, whose length has not been needed yet, with its unused elements.
    List(Term, Items),
    /// A bag, as it was after so many writes to bags.
    Bag(usize, usize),
    /// The index that `find` has given for a member of a bag, by its place among those that have been taken.
    Found(usize),
    /// Any value at all. Only an outline has this, and whatever needs to know more of it is not supported.
    Unknown,
}

impl From<i64> for Symbol {
    fn from(number: i64) -> Self {
        Self::Known(Value::Int(number))
    }
}

impl From<bool> for Symbol {
    fn from(truth: bool) -> Self {
        i64::from(truth).into()
    }
}

impl From<Vec<Self>> for Symbol {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items.into())
    }
}

impl Symbol {
    /// A field, of which nothing is known.
    pub(super) fn unknown(domain: &Domain, variables: &Variables, field: usize) -> Self {
        let own = &variables.fields[field];
        if own.bag.is_some() {
            return Self::Bag(field, 0);
        } else if own.leaves.len() < domain.leaves() {
            return Self::Unknown;
        } else if own.leaves.len() > domain.leaves() {
            let (coding, base) = (domain.coding(), Set::MOST as u64);
            let high: Rc<[i64]> = (0..=coding.largest_code() / base).map(|code| coding.decode(code * base)).collect();
            let low: Rc<[i64]> = (0..base as i64).collect();
            let term = |variable, table: &Rc<[i64]>| Term { variable, table: Rc::clone(table) };
            let mut sums =
                own.leaves.clone().step_by(2).map(|it| Self::Sum([term(it, &high), term(it + 1, &low)].into()));
            return Self::assemble(domain, &mut sums, &mut []);
        }
        let values = (0..=domain.coding().largest_code()).take_while(|_| !own.leaves.is_empty());
        let table: Rc<[i64]> = values.map(|code| domain.coding().decode(code)).collect();
        let mut leaves = own.leaves.clone().map(|variable| Self::Of(Term { variable, table: Rc::clone(&table) }));
        Self::assemble(domain, &mut leaves, &mut own.lengths.clone())
    }

    fn assemble(
        domain: &Domain,
        leaves: &mut impl Iterator<Item = Self>,
        lengths: &mut [std::ops::Range<usize>],
    ) -> Self {
        match *domain {
            Domain::Scalar { .. } => leaves.next().expect("each scalar has a lane"),
            Domain::Arrangement { length, .. } => Vec::from_iter(leaves.take(length)).into(),
            Domain::Array { ref element, length } => {
                Vec::from_iter((0..length).map(|_| Self::assemble(element, leaves, lengths))).into()
            }
            Domain::List { ref element, capacity } => {
                let variable = lengths[0].next().expect("each list has a length");
                let items = Vec::from_iter((0..capacity).map(|_| Self::assemble(element, leaves, &mut lengths[1..])));
                Self::List(Term { variable, table: (0..=capacity as i64).collect() }, items.into())
            }
        }
    }

    pub(super) fn is_array(&self) -> bool {
        match self {
            Self::Known(value) => value.view().is_array(),
            Self::Array(_) | Self::List(..) | Self::Bag(..) => true,
            Self::Of(_) | Self::Sum(_) | Self::Found(_) | Self::Unknown => false,
        }
    }

    /// Whether it is plainly the same as another.
    pub(super) fn is(&self, other: &Self) -> bool {
        let is_same = |a: &Term, b: &Term| a.variable == b.variable && Rc::ptr_eq(&a.table, &b.table);
        match (self, other) {
            (Self::Of(ours), Self::Of(theirs)) | (Self::List(ours, _), Self::List(theirs, _)) => is_same(ours, theirs),
            (Self::Sum(ours), Self::Sum(theirs)) => Rc::ptr_eq(ours, theirs),
            (Self::Array(ours), Self::Array(theirs)) => Rc::ptr_eq(ours, theirs),
            _ => false,
        }
    }
}
