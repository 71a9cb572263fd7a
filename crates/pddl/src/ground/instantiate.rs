//! Writes out the actions that have been reached, with all that is known of their conditions left out.

use fewest_diagnostics::diagnostic::Result;
use fewest_planner::Rows;
use fewest_search::memory::List;
use fewest_search::{Limits, Reason};

use super::reach::reach;
use super::rules::rules;
use super::strips::{Conjunct, Effect, Literal, Strips};
use crate::atoms::Atoms;
use crate::bounds::Meter;
use crate::lifted::{self, Formula, Lifted};

struct Writer<'a> {
    lifted: &'a Lifted,
    strips: Strips,
    /// The parts of the conditions that are being written, the innermost last.
    parts: List<Conjunct>,
    row: Vec<u32>,
    meter: Meter<'a>,
}

impl<'a> Writer<'a> {
    /// Appends the parts of a condition, unless it can never hold. Says whether it can.
    fn write(&mut self, formula: &'a Formula, binding: &mut Vec<u32>) -> Result<bool, Reason> {
        self.meter.spend(2)?;
        let (scope, lifted) = (binding.len(), self.lifted);
        let (parts, objects) = match formula {
            Formula::Atom(holds, atom) => {
                let row = atom.ground(binding, &mut self.row);
                return match lifted.is_fluent[atom.head as usize].then(|| self.strips.atoms.find(row)) {
                    Some(Some(id)) => self.parts.push(Conjunct::Literal(Literal::new(id, *holds))).map(|()| true),
                    Some(None) => Ok(!holds),
                    None => Ok(lifted.init.find(row).is_some() == *holds),
                };
            }
            Formula::Equal(holds, [a, b]) => return Ok((a.value(binding) == b.value(binding)) == *holds),
            Formula::All(parts) | Formula::Any(parts) => (&parts[..], None),
            Formula::ForAll(kind, body) | Formula::Exists(kind, body) => {
                (std::slice::from_ref(&**body), Some(&lifted.members[*kind]))
            }
        };
        let (is_all, first) = (matches!(formula, Formula::All(_) | Formula::ForAll(..)), self.parts.len());
        let mut ways = List::new(&self.meter.limits.budget());
        for place in 0..objects.map_or(parts.len(), <[u32]>::len) {
            binding.extend(objects.map(|objects| objects[place]));
            let may_hold = self.write(&parts[if objects.is_some() { 0 } else { place }], binding)?;
            binding.truncate(scope);
            match (is_all, may_hold) {
                (true, true) => {}
                (true, false) => return Ok(false),
                (false, true) if self.parts.len() == first => return Ok(true),
                (false, true) => ways.push(self.close(first)?)?,
                (false, false) => self.parts.truncate(first),
            }
        }
        match ways[..] {
            [] => return Ok(is_all),
            [only] => self.parts.extend(&self.strips.conditions[only])?,
            _ => self.parts.push(Conjunct::Disjunction(self.strips.disjunctions.push(&ways)?))?,
        }
        Ok(true)
    }

    /// Makes a condition of the parts from `first` on.
    fn close(&mut self, first: usize) -> Result<u32, Reason> {
        self.parts[first..].sort_unstable();
        let condition =
            if self.parts.len() == first { Ok(0) } else { self.strips.conditions.push(&self.parts[first..]) };
        self.parts.truncate(first);
        condition
    }

    /// The condition that all of some formulas are, each among so many variables; `None` if it can never hold.
    fn condition(
        &mut self,
        formulas: impl IntoIterator<Item = (usize, &'a Formula)>,
        binding: &[u32],
    ) -> Result<Option<u32>, Reason> {
        self.parts.truncate(0);
        for (scope, formula) in formulas {
            if !self.write(formula, &mut binding[..scope].to_vec())? {
                return Ok(None);
            }
        }
        self.close(0).map(Some)
    }

    fn effect(&mut self, effect: &'a lifted::Effect, binding: &[u32], all: &mut List<Effect>) -> Result<(), Reason> {
        let conditions = effect.conditions.iter().map(|(scope, formula)| (*scope, &**formula));
        let Some(condition) = self.condition(conditions, binding)? else { return Ok(()) };
        for (is_added, atom) in &effect.literals {
            self.meter.spend(2)?;
            if let Some(id) = self.strips.atoms.find(atom.ground(binding, &mut self.row)) {
                all.push(Effect { literal: Literal::new(id, *is_added), condition })?;
            }
        }
        Ok(())
    }

    /// Adds an action with some arguments, and with the conditional effects that have been reached for it.
    fn operator<'r>(
        &mut self,
        place: usize,
        binding: &[u32],
        conditional: impl Iterator<Item = (usize, &'r [u32])>,
    ) -> Result<()> {
        let (action, mut effects) = (&self.lifted.actions[place], List::new(&self.meter.limits.budget()));
        let Some(precondition) = self.condition([(binding.len(), &action.precondition)], binding)? else {
            return Ok(());
        };
        let cost = match self.lifted.cost(action, binding)? {
            Ok(cost) => cost,
            Err(function) => {
                self.strips.unpriced.get_or_insert((0, function)).0 += 1;
                return Ok(());
            }
        };
        action
            .effects
            .iter()
            .filter(|effect| effect.is_plain())
            .try_for_each(|effect| self.effect(effect, binding, &mut effects))?;
        conditional
            .into_iter()
            .try_for_each(|(number, binding)| self.effect(&action.effects[number], binding, &mut effects))?;
        effects.sort_unstable();
        // An atom that is deleted and added is added.
        let is_undone = |effect: &Effect| {
            !effect.literal.holds()
                && effects.binary_search(&Effect { literal: effect.literal.negated(), condition: 0 }).is_ok()
        };
        let mut kept = Vec::from_iter(effects.iter().copied().filter(|effect| !is_undone(effect)));
        kept.dedup();
        self.strips.calls.push(&[&[place as u32], binding].concat()).and_then(|_| self.strips.effects.push(&kept))?;
        Ok(self.strips.preconditions.push(precondition).and_then(|()| self.strips.costs.push(cost))?)
    }
}

/// For each atom that is an action, those that are its conditional effects.
fn conditional_effects(
    reached: &Atoms,
    rule_of: impl Fn(&[u32]) -> Option<(u32, usize)>,
    meter: &mut Meter,
) -> Result<Rows<u32>, Reason> {
    let mut pairs = List::new(&meter.limits.budget());
    for (id, row) in (0..).zip(reached.iter()) {
        if let Some((head, count)) = rule_of(row) {
            let action = reached.find(&[&[head], &row[1..=count]].concat()).expect("its rule has asked for that");
            meter.spend(4).and_then(|()| pairs.push((action, id)))?;
        }
    }
    Rows::grouped(reached.len(), pairs.iter().copied(), &meter.limits.budget())
}

/// Some atoms, by their heads and then their objects. Ties among operators then go the same way in every state, which
/// suits a task with a regular structure. A radix sort can be stopped.
fn in_order(reached: &Atoms, is_wanted: impl Fn(&[u32]) -> bool, meter: &mut Meter) -> Result<List<u32>, Reason> {
    let budget = meter.limits.budget();
    let mut ids = List::new(&budget);
    (0..).zip(reached.iter()).filter(|entry| is_wanted(entry.1)).try_for_each(|entry| ids.push(entry.0))?;
    for place in (0..ids.iter().map(|&id| reached.row(id).len()).max().unwrap_or(0)).rev() {
        meter.spend(ids.len())?;
        let digits = ids.iter().map(|&id| (reached.row(id).get(place).copied().unwrap_or(0), id));
        let count = digits.clone().map(|digit| digit.0 as usize + 1).max().unwrap_or(0);
        let sorted = Rows::grouped(count, digits, &budget)?;
        ids.copy_from_slice(sorted.items());
    }
    Ok(ids)
}

pub(crate) fn ground(lifted: &Lifted, limits: &Limits) -> Result<Strips> {
    let (budget, mut meter) = (&limits.budget(), Meter::new(limits));
    let mut lease = budget.lease();
    let rules = rules(lifted, &mut lease)?;
    let reached = reach(lifted, &rules, &mut meter)?;
    let rule_of = |row: &[u32]| (row[0] as usize).checked_sub(lifted.predicates.len()).map(|place| &rules[place]);
    let heads =
        Vec::from_iter(rules.iter().filter(|rule| rule.effect.is_none()).map(|rule| (rule.head, rule.kinds.len())));
    let owner = |row: &[u32]| rule_of(row).filter(|rule| rule.effect.is_some()).map(|rule| heads[rule.action]);
    let conditional = conditional_effects(&reached, owner, &mut meter)?;

    let (mut atoms, is_fluent) =
        (Atoms::new(budget)?, |row: &&[u32]| lifted.is_fluent.get(row[0] as usize) == Some(&true));
    reached.iter().filter(is_fluent).try_for_each(|row| meter.spend(2).and_then(|()| atoms.add(row)).map(drop))?;
    let mut strips = Strips {
        atoms,
        initial: lifted.init.iter().filter(is_fluent).count(),
        conditions: Rows::new(budget)?,
        disjunctions: Rows::new(budget)?,
        calls: Rows::new(budget)?,
        preconditions: List::new(budget),
        effects: Rows::new(budget)?,
        costs: List::new(budget),
        goal: None,
        unpriced: None,
    };
    strips.conditions.push(&[])?;
    let mut writer = Writer { lifted, strips, parts: List::new(budget), row: Vec::new(), meter };
    let action_of = |row: &[u32]| rule_of(row).filter(|rule| rule.effect.is_none()).map(|rule| rule.action);
    for &id in &*in_order(&reached, |row| action_of(row).is_some(), &mut writer.meter)? {
        let (row, effects) = (reached.row(id), conditional[id].iter().map(|&id| reached.row(id)));
        let effects = effects.filter_map(|row| Some((rule_of(row)?.effect?, &row[1..])));
        writer.operator(action_of(row).expect("only actions are listed"), &row[1..], effects)?;
    }
    writer.strips.goal = writer.condition([(0, &lifted.goal)], &[])?;
    Ok(writer.strips)
}
