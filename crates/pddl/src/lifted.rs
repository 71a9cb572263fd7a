//! A domain and a problem as they were written, with every name resolved to a number.

use std::borrow::Cow;
use std::sync::Arc;

use fewest_diagnostics::diagnostic::{Error, Result, brief};
use fewest_diagnostics::source::Span;
use fewest_planner::Rows;
use fewest_search::memory::Lease;
use foldhash::HashMap;

use crate::atoms::Atoms;

/// The value of a variable that has none yet.
pub(crate) const UNBOUND: u32 = u32::MAX;

/// Names of one sort, numbered in the order of their declarations. They ignore letter case.
pub(crate) struct Names {
    /// What messages call one.
    sort: &'static str,
    names: Vec<String>,
    ids: HashMap<String, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Term {
    /// By its place among the variables that are in scope.
    Variable(u32),
    Object(u32),
}

/// A predicate or a function, with its arguments.
#[derive(Clone)]
pub(crate) struct Atom {
    pub(crate) head: u32,
    pub(crate) terms: Vec<Term>,
}

/// A condition, with every `not` moved down to the atoms.
pub(crate) enum Formula {
    /// With whether it must hold, or must not.
    Atom(bool, Atom),
    Equal(bool, [Term; 2]),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// With the kind of the next variable.
    ForAll(u32, Box<Self>),
    Exists(u32, Box<Self>),
}

/// Some atoms that an action adds or deletes, for all values of some variables that meet some conditions.
pub(crate) struct Effect {
    /// The kinds of those variables, which follow the parameters.
    pub(crate) kinds: Vec<u32>,
    /// Each with how many of the variables are in its scope.
    pub(crate) conditions: Vec<(usize, Arc<Formula>)>,
    /// Each with whether it is added.
    pub(crate) literals: Vec<(bool, Atom)>,
}

pub(crate) enum Cost {
    Number(u32),
    Function(Atom),
}

pub(crate) struct Action {
    pub(crate) span: Span,
    /// Of its parameters.
    pub(crate) kinds: Vec<u32>,
    pub(crate) precondition: Formula,
    pub(crate) effects: Vec<Effect>,
    pub(crate) costs: Vec<Cost>,
}

pub(crate) struct Lifted {
    pub(crate) objects: Names,
    pub(crate) predicates: Names,
    pub(crate) functions: Names,
    pub(crate) action_names: Names,
    /// The objects of each *kind*, which is a type or an `either`, rising; and how the kind is written.
    pub(crate) members: Rows<u32>,
    pub(crate) kind_names: Vec<String>,
    /// For each predicate, whether any action changes it.
    pub(crate) is_fluent: Vec<bool>,
    pub(crate) actions: Vec<Action>,
    pub(crate) init: Atoms,
    /// The functions with arguments that have values, and those values or else where they stand, if they are no costs.
    pub(crate) valued: Atoms,
    pub(crate) values: Vec<Result<u32, Span>>,
    pub(crate) goal: Formula,
    /// If not, every action costs 1.
    pub(crate) has_metric: bool,
    pub(crate) _lease: Lease,
}

fn folded(name: &str) -> Cow<'_, str> {
    if name.chars().any(char::is_uppercase) { name.to_lowercase().into() } else { name.into() }
}

/// A step that is not from a text has no place.
fn mistake(span: Option<Span>, message: &str) -> Error {
    span.map_or_else(|| Error::plain(message), |span| Error::at(span, message))
}

/// Refuses a predicate, a function or an action that is given another number of arguments than it takes.
pub(crate) fn check_arity(name: &str, takes: usize, given: usize, span: Option<Span>) -> Result<()> {
    if given == takes {
        return Ok(());
    }
    let noun = if takes == 1 { "argument" } else { "arguments" };
    Err(mistake(span, &format!("`{}` takes {takes} {noun}, but has {given} here", brief(name))))
}

impl Names {
    pub(crate) fn new(sort: &'static str) -> Self {
        Self { sort, names: Vec::new(), ids: HashMap::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn name(&self, id: u32) -> &str {
        &self.names[id as usize]
    }

    pub(crate) fn get(&self, name: &str) -> Option<u32> {
        self.ids.get(&*folded(name)).copied()
    }

    /// The number of a name, and whether it is new.
    pub(crate) fn add(&mut self, name: &str) -> (u32, bool) {
        let known = self.get(name);
        if known.is_none() {
            self.ids.insert(folded(name).into(), self.names.len() as u32);
            self.names.push(folded(name).into());
        }
        (known.unwrap_or(self.names.len() as u32 - 1), known.is_none())
    }

    /// The number of a name that must have been declared.
    pub(crate) fn find(&self, name: &str, span: Option<Span>) -> Result<u32> {
        self.get(name).ok_or_else(|| {
            let message = format!("there is no {} `{}`", self.sort, brief(name));
            mistake(span, &message).suggest(name, self.names.iter().map(String::as_str))
        })
    }
}

impl Term {
    #[inline]
    pub(crate) fn value(self, binding: &[u32]) -> u32 {
        match self {
            Self::Variable(place) => binding[place as usize],
            Self::Object(object) => object,
        }
    }
}

impl Atom {
    /// Replaces `row` by the ground atom.
    #[inline]
    pub(crate) fn ground<'r>(&self, binding: &[u32], row: &'r mut Vec<u32>) -> &'r [u32] {
        row.clear();
        row.push(self.head);
        row.extend(self.terms.iter().map(|term| term.value(binding)));
        row
    }
}

impl Formula {
    /// The parts that must all hold.
    pub(crate) fn conjuncts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// Shows `visit` each of its terms.
    pub(crate) fn each_term(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Self::Atom(_, atom) => atom.terms.iter().copied().for_each(visit),
            Self::Equal(_, terms) => terms.iter().copied().for_each(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.each_term(visit)),
            Self::ForAll(_, body) | Self::Exists(_, body) => body.each_term(visit),
        }
    }
}

impl Lifted {
    #[inline]
    pub(crate) fn is_of_kind(&self, object: u32, kind: u32) -> bool {
        let members = &self.members[kind];
        members.len() == self.objects.len() || members.binary_search(&object).is_ok()
    }

    /// A name with some objects, as PDDL writes it.
    pub(crate) fn written(&self, name: &str, objects: &[u32]) -> String {
        let words = Vec::from_iter([name].into_iter().chain(objects.iter().map(|&object| self.objects.name(object))));
        format!("({})", words.join(" "))
    }

    /// A ground atom, as PDDL writes it.
    pub(crate) fn written_atom(&self, row: &[u32]) -> String {
        self.written(self.predicates.name(row[0]), &row[1..])
    }

    /// What an action costs with some arguments, or else a function that has no value there, which bars the action.
    pub(crate) fn cost(&self, action: &Action, binding: &[u32]) -> Result<Result<u32, String>> {
        let (mut total, mut row) = (0u64, Vec::new());
        for cost in &action.costs {
            total += u64::from(match cost {
                Cost::Number(number) => *number,
                Cost::Function(function) => match self.valued.find(function.ground(binding, &mut row)) {
                    None => return Ok(Err(self.written(self.functions.name(row[0]), &row[1..]))),
                    Some(_) if !self.has_metric => 0,
                    Some(id) => self.values[id as usize].map_err(no_cost)?,
                },
            });
        }
        let total = u32::try_from(if self.has_metric { total } else { 1 }).ok().filter(|&total| total <= DEAREST);
        total.map(Ok).ok_or_else(|| Error::limit(action.span, "this action costs too much", DEAREST))
    }
}

pub(crate) const DEAREST: u32 = fewest_planner::sas::Sas::DEAREST;

/// The error for a number that is used as a cost, and cannot be one.
pub(crate) fn no_cost(span: Span) -> Error {
    let most = fewest_diagnostics::diagnostic::grouped(DEAREST);
    Error::at(span, format!("a cost must be a whole number from 0 to {most}"))
        .help("scale all costs alike to make them so")
}
