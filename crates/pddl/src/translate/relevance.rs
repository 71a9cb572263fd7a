//! What can matter to the goal. A literal is *needed* if the goal has it, or an operator that gives a needed one. An
//! operator that gives none can be left out of any plan.

use fewest_planner::Rows;
use fewest_search::Reason;
use fewest_search::memory::List;

use crate::bounds::Meter;
use crate::ground::{Conjunct, Literal, Strips};

pub(super) struct Relevance {
    /// By the number of a literal.
    is_needed: List<bool>,
    /// For each operator.
    pub(super) is_useful: List<bool>,
}

impl Relevance {
    pub(super) fn new(strips: &Strips, meter: &mut Meter) -> Result<Self, Reason> {
        let (budget, count) = (&meter.limits.budget(), 2 * strips.atoms.len());
        let unmarked = |count| List::filled(budget, false, count, || Ok(()));
        let (mut is_needed, mut is_useful) = (unmarked(count)?, unmarked(strips.costs.len())?);
        let givers =
            strips.effects.pairs().map(|(operator, effect)| (effect.literal.number(), (operator, effect.condition)));
        let (givers, mut is_seen) = (Rows::grouped(count, givers, budget)?, unmarked(2 * strips.conditions.len())?);
        // Conditions, each with whether it matters too that it may fail.
        let (mut open, mut done) = (List::adopt(Vec::from_iter(strips.goal.map(|goal| (goal, false))), budget)?, 0);
        while let Some(&(condition, is_both)) = open.get(done) {
            done += 1;
            if std::mem::replace(&mut is_seen[2 * condition as usize + usize::from(is_both)], true) {
                continue;
            }
            for &conjunct in &strips.conditions[condition] {
                meter.spend(1)?;
                let literal = match conjunct {
                    Conjunct::Literal(literal) => literal,
                    Conjunct::Disjunction(id) => {
                        open.extend_from(strips.disjunctions[id].iter().map(|&way| (way, is_both)))?;
                        continue;
                    }
                };
                for literal in [literal].into_iter().chain(is_both.then_some(literal.negated())) {
                    if std::mem::replace(&mut is_needed[literal.number() as usize], true) {
                        continue;
                    }
                    for &(operator, _) in &givers[literal.number()] {
                        // An operator that asks for a literal is no way to get it.
                        let asks = strips.precondition(operator).binary_search(&Conjunct::Literal(literal)).is_ok();
                        if !asks && !std::mem::replace(&mut is_useful[operator as usize], true) {
                            open.push((strips.preconditions[operator as usize], false))?;
                        }
                    }
                    let effects = givers[literal.number()].iter().chain(&givers[literal.negated().number()]);
                    effects.filter(|giver| giver.1 != 0).try_for_each(|giver| open.push((giver.1, true)))?;
                }
            }
        }
        Ok(Self { is_needed, is_useful })
    }

    /// Whether an atom or its negation is needed.
    pub(super) fn has(&self, atom: u32) -> bool {
        [true, false].into_iter().any(|holds| self.is_needed[Literal::new(atom, holds).number() as usize])
    }
}
