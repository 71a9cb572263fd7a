//! The actions as rules: where some atoms have been reached, so has an action, or one of its conditional effects.
//!
//! A reached action is an atom too, whose predicate follows the real ones. So an effect's rule can ask for it.

use fewest_search::Reason;
use fewest_search::memory::Lease;

use crate::lifted::{Atom, Effect, Formula, Lifted, Term};

/// What a part of a rule takes, with its trigger, besides its terms.
const PART_BYTES: usize = 200;

/// A condition that is no atom to join on. It is tested, as far as it is static, once its variables are bound.
pub(super) struct Filter<'a> {
    pub(super) formula: &'a Formula,
    /// How many variables are in its scope, and those that it names.
    pub(super) scope: usize,
    pub(super) variables: Vec<u32>,
}

pub(super) struct Rule<'a> {
    /// What is reached: a predicate of its own, with all its variables.
    pub(super) head: u32,
    pub(super) action: usize,
    /// The place of the effect, unless it is the action's own rule.
    pub(super) effect: Option<usize>,
    /// Of its variables.
    pub(super) kinds: Vec<u32>,
    pub(super) body: Vec<Atom>,
    pub(super) filters: Vec<Filter<'a>>,
}

impl Effect {
    /// Whether it happens whenever its action does.
    pub(super) fn is_plain(&self) -> bool {
        self.kinds.is_empty() && self.conditions.is_empty()
    }
}

impl<'a> Rule<'a> {
    fn require(
        &mut self,
        condition: &'a Formula,
        scope: usize,
        lifted: &Lifted,
        lease: &mut Lease,
    ) -> Result<(), Reason> {
        for formula in condition.conjuncts() {
            let mut variables = Vec::new();
            formula.each_term(&mut |term| match term {
                Term::Variable(place) if (place as usize) < scope && !variables.contains(&place) => {
                    variables.push(place)
                }
                Term::Variable(_) | Term::Object(_) => {}
            });
            match formula {
                Formula::Atom(true, atom) => {
                    lease.grow(2 * size_of_val(&atom.terms[..])).map(|()| self.body.push(atom.clone()))?
                }
                Formula::Atom(false, atom) if lifted.is_fluent[atom.head as usize] => {}
                _ => lease
                    .grow(size_of_val(&variables[..]))
                    .map(|()| self.filters.push(Filter { formula, scope, variables }))?,
            }
            lease.grow(PART_BYTES)?;
        }
        Ok(())
    }
}

/// The rule of each action, and after it those of its effects that are not plain.
pub(super) fn rules<'a>(lifted: &'a Lifted, lease: &mut Lease) -> Result<Vec<Rule<'a>>, Reason> {
    let mut rules = Vec::new();
    for (place, action) in lifted.actions.iter().enumerate() {
        let (head, count) = ((lifted.predicates.len() + rules.len()) as u32, action.kinds.len());
        let bare =
            |head, effect, kinds| Rule { head, action: place, effect, kinds, body: Vec::new(), filters: Vec::new() };
        rules.push_mut(bare(head, None, action.kinds.clone())).require(&action.precondition, count, lifted, lease)?;
        for (number, effect) in action.effects.iter().enumerate().filter(|entry| !entry.1.is_plain()) {
            let kinds = [&action.kinds[..], &effect.kinds].concat();
            lease.grow(2 * PART_BYTES + 16 * kinds.len())?;
            let rule = rules.push_mut(bare((lifted.predicates.len() + rules.len()) as u32, Some(number), kinds));
            rule.body.push(Atom { head, terms: (0..count as u32).map(Term::Variable).collect() });
            effect
                .conditions
                .iter()
                .try_for_each(|(scope, condition)| rule.require(condition, *scope, lifted, lease))?;
        }
    }
    Ok(rules)
}
