//! The end of a move: its domains, whether it changed anything, and `avoid`. What is left is an operator.

use std::ops::Range;

use fewest_planner::task::{Operator, Source};

use super::path::Site;
use super::symbol::{Symbol, Term};
use super::{Halt, Result, Splitter, UNSUPPORTED};
use crate::lang::domain::Domain;

/// No move of a model that has operators costs as much, so no sum of their costs overflows.
const DEAR: u64 = 1 << 31;

/// The scalars of a field as they are stored, and the lengths of its lists.
struct Flat {
    field: usize,
    blank: Vec<i64>,
    leaves: Vec<Symbol>,
    lengths: Vec<Vec<Symbol>>,
}

impl Splitter<'_> {
    /// The operator, and the variables that it may give any value.
    pub(super) fn finish(&mut self, rule: usize) -> Result<(Operator, Vec<usize>)> {
        let (mut written, is_exact) = (Vec::new(), self.blurred.is_none());
        for field in 0..self.state.len() {
            let own = &self.variables.fields[field];
            if own.bag.is_some() {
                written.extend(self.finish_bag(field)?);
            } else if !self.state[field].is(&self.unknown[field]) && !matches!(self.unknown[field], Symbol::Unknown) {
                let all =
                    || own.leaves.clone().chain(own.lengths.iter().cloned().flatten()).map(|it| (it, Symbol::Unknown));
                written.extend(
                    self.at_site(Site::Field(field), |splitter| splitter.codes_of(field))?
                        .unwrap_or_else(|| all().collect()),
                );
            }
        }
        let unknown =
            Vec::from_iter(written.extract_if(.., |entry| matches!(entry.1, Symbol::Unknown)).map(|entry| entry.0));
        let changing =
            |effect: Vec<_>| if effect.is_empty() && unknown.is_empty() { Err(Halt::Nothing) } else { Ok(effect) };
        let effect = self.effect(&written).and_then(changing)?;
        for row in effect.chunk_by(|a, b| self.variables.arrangement(a.0).is_some_and(|(row, _)| row.contains(&b.0))) {
            is_exact.then(|| self.keep_arrangement(row)).transpose()?;
        }
        self.base = self.locals.len();
        for avoid in self.avoids {
            if self.guard(avoid)? == Some(true) {
                return Err(Halt::Nothing);
            }
        }
        let (number, terms) = self.path.terms(&self.cost).or((!is_exact).then(Default::default)).ok_or(UNSUPPORTED)?;
        let (mut cost, mut extras) = (number, Vec::new());
        for term in terms {
            let ((least, most), set) = (self.path.range(&term), self.path.set(term.variable));
            let extra = |code| if set.has(code as u8) { (term.table[code] - least) as u64 } else { 0 };
            cost += least;
            extras.extend((least < most).then(|| (term.variable, (0..term.table.len()).map(extra).collect())));
        }
        // The sets may have narrowed since, and so may the effect.
        let operator = Operator {
            rule,
            effect: self.effect(&written).and_then(changing)?,
            precondition: self.path.condition(),
            cost: cost as u64,
            extras,
        };
        if !is_exact || operator.dearest() < DEAR { Ok((operator, unknown)) } else { Err(UNSUPPORTED) }
    }

    /// The variables that may differ from what they were.
    fn effect(&mut self, written: &[(usize, Symbol)]) -> Result<Vec<(usize, Source)>> {
        let mut effect = Vec::new();
        for (variable, code) in written {
            let source = match self.path.single(code.clone())? {
                Err(code) if self.path.set(*variable).only() == Some(code as u8) => continue,
                Err(code) => Source::Value(code as u8),
                Ok(term) => {
                    let set = self.path.set(term.variable);
                    if term.variable == *variable && set.iter().all(|code| term.at(code) == i64::from(code)) {
                        continue;
                    }
                    let entry = |code| if set.has(code as u8) { term.table[code] as u8 } else { 0 };
                    Source::Of(term.variable, (0..term.table.len()).map(entry).collect())
                }
            };
            effect.push((*variable, source));
        }
        Ok(effect)
    }

    /// The code of each variable of a field, unless it is plainly what it was.
    fn codes_of(&mut self, field: usize) -> Result<Vec<(usize, Symbol)>> {
        let (variables, domain) = (&self.variables.fields[field], &self.program.layout.fields[field].domain);
        let flatten = |splitter: &mut Self, value: Symbol| {
            let lengths = vec![Vec::new(); variables.lengths.len()];
            let mut flat = Flat { field, blank: domain.blank(), leaves: Vec::new(), lengths };
            splitter.flatten(domain, Some(value), &mut flat, 0).map(|()| flat)
        };
        let (old, new) = (flatten(self, self.unknown[field].clone())?, flatten(self, self.state[field].clone())?);
        let misfit = if domain.counts().is_some() { Halt::Fault } else { Halt::Outside(field) };
        // What is not known may have stood for a whole row.
        let (mut codes, count) =
            (Vec::new(), Some(old.leaves.len()).filter(|&count| count == new.leaves.len()).ok_or(UNSUPPORTED)?);
        let parts = variables.leaves.len() / count.max(1);
        for ((first, old), new) in variables.leaves.clone().step_by(parts.max(1)).zip(old.leaves).zip(new.leaves) {
            if matches!(new, Symbol::Unknown) {
                codes.extend((first..first + parts).map(|variable| (variable, Symbol::Unknown)));
            } else if !new.is(&old) {
                let code = self.path.map(new, |leaf| Ok(domain.coding().encode(leaf).ok_or(misfit)? as i64))?;
                if parts == 1 {
                    codes.push((first, code));
                } else {
                    codes.push((first, self.path.map(code.clone(), |code| Ok(code >> 8))?));
                    codes.push((first + 1, self.path.map(code, |code| Ok(code & 0xff))?));
                }
            }
        }
        codes.extend(variables.lengths.iter().flat_map(Range::clone).zip(new.lengths.into_iter().flatten()));
        Ok(codes)
    }

    /// Appends a value, or an unused element, that lies within so many lists.
    fn flatten(&mut self, domain: &Domain, value: Option<Symbol>, flat: &mut Flat, lists: usize) -> Result<()> {
        self.path.spend(1)?;
        let (&Domain::Array { ref element, length } | &Domain::List { ref element, capacity: length }) = domain else {
            match value {
                Some(row) if row.is_array() => flat.leaves.extend(self.path.items(row)?.iter().cloned()),
                Some(scalar) => flat.leaves.push(scalar),
                None => flat.leaves.extend(flat.blank.iter().map(|&leaf| Symbol::from(leaf))),
            }
            return Ok(());
        };
        let is_list = matches!(domain, Domain::List { .. });
        let (used, items) = match value {
            // Its unused elements are blank already.
            Some(Symbol::List(used @ Term { variable, .. }, items))
                if is_list && self.variables.all[variable].field == flat.field =>
            {
                (Symbol::Of(used), items)
            }
            _ => {
                let items = value.map(|value| self.path.items(value)).transpose()?.unwrap_or_default();
                ((items.len() as i64).into(), items)
            }
        };
        if items.len() > length {
            return Err(Halt::Outside(flat.field));
        } else if is_list {
            flat.lengths[lists].push(used);
        }
        (0..length)
            .try_for_each(|place| self.flatten(element, items.get(place).cloned(), flat, lists + usize::from(is_list)))
    }

    /// Faults unless the changed variables of one arrangement hold what they held. Plain copies among them need no
    /// split.
    fn keep_arrangement(&mut self, changed: &[(usize, Source)]) -> Result<()> {
        let mut unused = Vec::from_iter(
            changed.iter().map(|entry| entry.0).filter(|&variable| self.variables.arrangement(variable).is_some()),
        );
        if unused.is_empty() {
            return Ok(());
        }
        let mut new = Vec::new();
        for (_, source) in changed {
            match source {
                Source::Value(code) => new.push(*code),
                Source::Of(variable, table) => match unused.iter().position(|unused| unused == variable) {
                    Some(place) if self.path.set(*variable).iter().all(|code| table[usize::from(code)] == code) => {
                        _ = unused.swap_remove(place)
                    }
                    _ => new.push(self.path.split(*variable, |code| table[usize::from(code)])?),
                },
            }
        }
        for variable in unused {
            let old = self.path.split(variable, |code| new.contains(&code).then_some(code))?;
            new.swap_remove(new.iter().position(|&code| Some(code) == old).ok_or(Halt::Fault)?);
        }
        Ok(())
    }
}
