//! Plays a plan on the task as it was written. Nothing here is grounded, so it also checks all that the planner finds.

use std::collections::BTreeMap;
use std::fmt;

use fewest_diagnostics::diagnostic::Result;
use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason};

use crate::bounds::Meter;
use crate::lifted::{Effect, Formula, Lifted};

/// What an atom that has changed takes, besides its objects.
const ATOM_BYTES: usize = 128;

/// An action with its arguments, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The action.
    pub name: String,
    /// Its objects.
    pub arguments: Vec<String>,
}

/// The atoms that a step has changed, as PDDL writes them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that held before, and do no longer.
    pub deleted: Vec<String>,
    /// Those that hold now, and did not.
    pub added: Vec<String>,
}

/// What came of playing a plan, as far as it is legal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// How many steps were legal.
    pub played: usize,
    /// What those cost.
    pub cost: u64,
    /// Why the next step is not, if there is one.
    pub illegal: Option<String>,
    /// If all were legal and the goal is not met: a part of it that does not hold.
    pub unmet: Option<String>,
    /// The atoms that hold after the legal steps, of the predicates that actions change.
    pub state: Vec<String>,
}

pub(crate) struct Game<'a> {
    lifted: &'a Lifted,
    /// The atoms that steps have added or deleted, with whether each holds.
    pub(crate) changed: BTreeMap<Vec<u32>, bool>,
    row: Vec<u32>,
    meter: Meter<'a>,
    lease: Lease,
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "({}", self.name)?;
        self.arguments.iter().try_for_each(|argument| write!(out, " {argument}"))?;
        out.write_str(")")
    }
}

impl Step {
    /// The step of a row: an action, and then its objects.
    pub(crate) fn of(lifted: &Lifted, call: &[u32]) -> Self {
        let arguments = call[1..].iter().map(|&object| lifted.objects.name(object).into()).collect();
        Self { name: lifted.action_names.name(call[0]).into(), arguments }
    }
}

impl<'a> Game<'a> {
    pub(crate) fn new(lifted: &'a Lifted, limits: &'a Limits) -> Self {
        Self {
            lifted,
            changed: BTreeMap::new(),
            row: Vec::new(),
            meter: Meter::new(limits),
            lease: limits.budget().lease(),
        }
    }

    fn has(&self, row: &[u32]) -> bool {
        self.changed.get(row).copied().unwrap_or_else(|| self.lifted.init.find(row).is_some())
    }

    fn holds(&mut self, formula: &Formula, binding: &mut Vec<u32>) -> Result<bool, Reason> {
        self.meter.spend(4)?;
        let is_all = matches!(formula, Formula::All(_) | Formula::ForAll(..));
        match formula {
            Formula::Atom(holds, atom) => {
                atom.ground(binding, &mut self.row);
                return Ok(self.has(&self.row) == *holds);
            }
            Formula::Equal(holds, [a, b]) => return Ok((a.value(binding) == b.value(binding)) == *holds),
            Formula::All(parts) | Formula::Any(parts) => {
                for part in parts {
                    if self.holds(part, binding)? != is_all {
                        return Ok(!is_all);
                    }
                }
            }
            Formula::ForAll(kind, body) | Formula::Exists(kind, body) => {
                for &object in &self.lifted.members[*kind] {
                    binding.push(object);
                    if self.holds(body, binding).inspect(|_| _ = binding.pop())? != is_all {
                        return Ok(!is_all);
                    }
                }
            }
        }
        Ok(is_all)
    }

    /// The smallest part of a condition that must hold and does not, in words.
    fn failing(&mut self, formula: &Formula, binding: &mut Vec<u32>) -> Result<Option<String>, Reason> {
        let (lifted, signed) = (self.lifted, |holds: bool, atom| if holds { atom } else { format!("(not {atom})") });
        Ok(match formula {
            _ if self.holds(formula, binding)? => None,
            Formula::Atom(holds, atom) => {
                Some(signed(*holds, lifted.written_atom(atom.ground(binding, &mut self.row))))
            }
            Formula::Equal(holds, terms) => {
                Some(signed(*holds, lifted.written("=", &terms.map(|it| it.value(binding)))))
            }
            Formula::All(parts) => parts.iter().find_map(|part| self.failing(part, binding).transpose()).transpose()?,
            Formula::Any(parts) => {
                let mut first =
                    parts.iter().take(3).map(|part| self.failing(part, binding)).collect::<Result<Vec<_>, _>>()?;
                first.extend(parts.get(3).map(|_| Some("...".into())));
                Some(format!("(or{})", String::from_iter(first.iter().flatten().map(|part| format!(" {part}")))))
            }
            Formula::ForAll(kind, body) => {
                let with = |&object| self.failing(body, &mut [binding, &[object][..]].concat()).transpose();
                lifted.members[*kind].iter().find_map(with).transpose()?
            }
            Formula::Exists(kind, _) => Some(format!("(exists (?x - {}) ...)", lifted.kind_names[*kind as usize])),
        })
    }

    /// Notes what an effect does for all values of its variables that are not bound yet, given that its first `checked`
    /// conditions hold. An atom that is deleted and added is added.
    fn gather(
        &mut self,
        effect: &Effect,
        (first, checked): (usize, usize),
        binding: &mut Vec<u32>,
        news: &mut BTreeMap<Vec<u32>, bool>,
    ) -> Result<(), Reason> {
        let due = effect.conditions.partition_point(|condition| condition.0 <= binding.len());
        for (_, condition) in &effect.conditions[checked..due] {
            if !self.holds(condition, binding)? {
                return Ok(());
            }
        }
        let Some(&kind) = effect.kinds.get(binding.len() - first) else {
            for (is_added, atom) in &effect.literals {
                self.meter.spend(8).and_then(|()| self.lease.grow(ATOM_BYTES + size_of_val(&atom.terms[..])))?;
                *news.entry(atom.ground(binding, &mut self.row).into()).or_default() |= is_added;
            }
            return Ok(());
        };
        self.lifted.members[kind].iter().try_for_each(|&object| {
            binding.push(object);
            self.meter
                .spend(1)
                .and_then(|()| self.gather(effect, (first, due), binding, news))
                .map(|()| _ = binding.pop())
        })
    }

    /// Makes a step, which is an action and then its objects. Returns its cost and its changes, or why it is illegal.
    pub(crate) fn step(&mut self, call: &[u32]) -> Result<Result<(u32, Changes), String>> {
        let (lifted, mut binding, mut news) = (self.lifted, call[1..].to_vec(), BTreeMap::new());
        let action = &lifted.actions[call[0] as usize];
        if let Some((&object, &kind)) = binding.iter().zip(&action.kinds).find(|it| !lifted.is_of_kind(*it.0, *it.1)) {
            return Ok(Err(format!("{} is no {}", lifted.objects.name(object), lifted.kind_names[kind as usize])));
        } else if let Some(part) = self.failing(&action.precondition, &mut binding)? {
            return Ok(Err(format!("it needs {part}, which does not hold")));
        }
        let cost = match lifted.cost(action, &binding)? {
            Ok(cost) => cost,
            Err(function) => return Ok(Err(format!("its cost, {function}, has no value"))),
        };
        let (kept, mut changes) = (self.lease.bytes(), Changes::default());
        action
            .effects
            .iter()
            .try_for_each(|effect| self.gather(effect, (binding.len(), 0), &mut binding, &mut news))?;
        news.retain(|row, holds| self.has(row) != *holds);
        self.lease.resize(kept)?;
        for (row, holds) in news {
            let written = lifted.written_atom(&row);
            self.lease.grow(ATOM_BYTES + 2 * written.len())?;
            if holds { &mut changes.added } else { &mut changes.deleted }.push(written);
            self.changed.insert(row, holds);
        }
        Ok(Ok((cost, changes)))
    }

    /// A part of the goal that does not hold, if there is one.
    pub(crate) fn unmet(&mut self) -> Result<Option<String>, Reason> {
        self.failing(&self.lifted.goal, &mut Vec::new())
    }

    /// The atoms that hold, of the predicates that actions change, in the order of the declarations.
    pub(crate) fn state(&mut self) -> Result<Vec<String>, Reason> {
        let lifted = self.lifted;
        let first =
            lifted.init.iter().filter(|row| lifted.is_fluent[row[0] as usize] && !self.changed.contains_key(*row));
        let mut rows =
            Vec::from_iter(first.chain(self.changed.iter().filter(|entry| *entry.1).map(|entry| &entry.0[..])));
        rows.sort_unstable();
        let write =
            |row| Some(lifted.written_atom(row)).map(|atom| self.lease.grow(ATOM_BYTES + atom.len()).map(|()| atom));
        rows.into_iter().filter_map(write).collect()
    }
}
