//! Makes a variable of each group of atoms, the largest first, and writes the operators in those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fewest_planner::Rows;
use fewest_planner::sas::{ALWAYS, Builder, ChangeId, Fact, NEVER, Sas, TestId};
use fewest_planner::task::Variables;
use fewest_search::Reason;
use fewest_search::memory::List;

use super::relevance::Relevance;
use crate::bounds::Meter;
use crate::ground::{Conjunct, Effect, Literal, Strips};

/// What a variable takes, and a group in the queue.
const VARIABLE_BYTES: usize = 128;

/// A variable, and a value of it.
type Place = (usize, u32);

pub(super) struct Encoded {
    pub(super) sas: Sas,
    pub(super) start: Vec<u32>,
    /// The fact of each atom that is in a variable.
    pub(super) facts: Vec<Option<Fact>>,
}

struct Encoder<'a, 'l> {
    strips: &'a Strips,
    /// The atoms of each variable. It may have one more value, for none of them.
    variables: &'a Rows<u32>,
    places: &'a [Option<Place>],
    builder: Builder,
    /// The tests that have been made, of literals by their numbers and of disjunctions.
    literals: List<Option<TestId>>,
    disjunctions: List<Option<TestId>>,
    meter: &'a mut Meter<'l>,
}

/// The atoms of each variable. Those that do not matter, or never change, are in none.
fn variables(
    strips: &Strips,
    groups: &Rows<u32>,
    relevance: &Relevance,
    meter: &mut Meter,
) -> Result<Rows<u32>, Reason> {
    let (budget, mut variables) = (meter.limits.budget(), Rows::new(&meter.limits.budget())?);
    let mut is_left = List::filled(&budget, false, strips.atoms.len(), || Ok(()))?;
    for (_, Effect { literal, .. }) in strips.effects.pairs().filter(|pair| relevance.is_useful[pair.0 as usize]) {
        is_left[literal.atom() as usize] |=
            literal.holds() != strips.is_initial(literal.atom()) && relevance.has(literal.atom());
    }
    let mut lease = budget.lease();
    lease.grow(VARIABLE_BYTES * groups.len())?;
    let mut queue = BinaryHeap::from_iter(groups.iter().zip(0..).map(|(group, id)| (group.len(), Reverse(id))));
    while let Some((size, Reverse(id))) = queue.pop() {
        let mut left = Vec::from_iter(groups[id].iter().copied().filter(|&atom| is_left[atom as usize]));
        meter.spend(groups[id].len())?;
        if left.len() == size {
            left.sort_unstable_by_key(|&atom| strips.atoms.row(atom));
            variables.push(&left).map(|_| left.iter().for_each(|&atom| is_left[atom as usize] = false))?;
        } else if left.len() > 1 {
            queue.push((left.len(), Reverse(id)));
        }
    }
    let mut single = (0..strips.atoms.len() as u32).filter(|&atom| is_left[atom as usize]);
    single.try_for_each(|atom| variables.push(&[atom]).map(drop)).map(|()| variables)
}

/// The effects of an operator by their variables, and of each variable the deletes first.
fn placed(effects: &[Effect], places: &[Option<Place>]) -> Vec<(Place, Effect)> {
    let mut placed =
        Vec::from_iter(effects.iter().filter_map(|&effect| Some((places[effect.literal.atom() as usize]?, effect))));
    placed.sort_by_key(|((variable, _), effect)| (*variable, effect.literal.holds()));
    placed
}

/// The atom that some effects on one variable always leave it with, if there is one.
fn sure_value(effects: &[(Place, Effect)]) -> Option<u32> {
    effects.iter().find(|(_, effect)| effect.literal.holds() && !effect.is_conditional()).map(|((_, value), _)| *value)
}

impl Encoder<'_, '_> {
    fn literal(&mut self, literal: Literal) -> Result<TestId, Reason> {
        match self.places[literal.atom() as usize] {
            None => Ok(if self.strips.is_initial(literal.atom()) == literal.holds() { ALWAYS } else { NEVER }),
            Some((variable, value)) if literal.holds() => Ok(self.builder.sas().fact(variable, value)),
            Some((variable, value)) => {
                let others = (0..self.builder.sas().values(variable)).filter(|&other| other != value);
                let test = self.literals[literal.number() as usize]
                    .map_or_else(|| self.builder.among(variable, others), Ok)?;
                Ok(*self.literals[literal.number() as usize].insert(test))
            }
        }
    }

    fn tests(&mut self, condition: u32) -> Result<Vec<TestId>, Reason> {
        let strips = self.strips;
        self.meter.spend(8)?;
        let test = |&conjunct: &Conjunct| match conjunct {
            Conjunct::Literal(literal) => self.literal(literal),
            Conjunct::Disjunction(id) if let Some(test) = self.disjunctions[id as usize] => Ok(test),
            Conjunct::Disjunction(id) => {
                let ways = strips.disjunctions[id].iter().map(|&way| self.tests(way)).collect::<Result<_, _>>()?;
                Ok(*self.disjunctions[id as usize].insert(self.builder.any(ways)?))
            }
        };
        strips.conditions[condition].iter().map(test).collect()
    }

    /// What some effects on one variable come to.
    fn change(&mut self, effects: &[(Place, Effect)], precondition: &[TestId]) -> Result<Option<ChangeId>, Reason> {
        let variable = effects[0].0.0;
        if let Some(value) = sure_value(effects) {
            return Ok(Some(self.builder.sas().fact(variable, value)));
        }
        let (none, mut cases) = (self.variables[variable as u32].len() as u32, Vec::new());
        for &((_, value), Effect { literal, condition }) in effects {
            let mut tests = self.tests(condition)?;
            // Deleting an atom does nothing to a variable that has another.
            tests.extend((!literal.holds() && none > 1).then(|| self.builder.sas().fact(variable, value)));
            cases.push((tests, if literal.holds() { value } else { none }));
        }
        self.builder.cases(variable, precondition, cases.into_iter())
    }

    fn operator(&mut self, operator: u32) -> Result<(), Reason> {
        let (tests, effects) = (
            self.tests(self.strips.preconditions[operator as usize])?,
            placed(&self.strips.effects[operator], self.places),
        );
        for precondition in self.builder.ways(tests)? {
            let changes = effects.chunk_by(|a, b| a.0.0 == b.0.0).map(|own| self.change(own, &precondition));
            let effect = changes.filter_map(Result::transpose).collect::<Result<_, _>>()?;
            self.builder.operator((operator, self.strips.costs[operator as usize]), &precondition, effect)?;
        }
        Ok(())
    }
}

/// The label of an operator is its number among the ground ones.
pub(super) fn encode(
    strips: &Strips,
    groups: &Rows<u32>,
    relevance: &Relevance,
    meter: &mut Meter,
) -> Result<Encoded, Reason> {
    let (budget, variables) = (&meter.limits.budget(), variables(strips, groups, relevance, meter)?);
    let (mut places, mut lease) = (List::filled(budget, None, strips.atoms.len(), || Ok(()))?, budget.lease());
    lease.grow(VARIABLE_BYTES * variables.len() + 8 * places.len())?;
    for (variable, atoms) in variables.iter().enumerate() {
        atoms.iter().zip(0..).for_each(|(&atom, value)| places[atom as usize] = Some((variable, value)));
    }
    let first = |atoms: &[u32]| atoms.iter().position(|&atom| strips.is_initial(atom)).unwrap_or(atoms.len());
    let start = Vec::from_iter(variables.iter().map(|atoms| first(atoms) as u32));
    let mut sizes = Vec::from_iter(variables.iter().map(|atoms| atoms.len().max(first(atoms) + 1)));
    let useful = || (0..strips.costs.len() as u32).filter(|&operator| relevance.is_useful[operator as usize]);
    for operator in useful() {
        meter.spend(strips.effects[operator].len())?;
        for own in placed(&strips.effects[operator], &places).chunk_by(|a, b| a.0.0 == b.0.0) {
            if !own[0].1.literal.holds() && sure_value(own).is_none() {
                sizes[own[0].0.0] = variables[own[0].0.0 as u32].len() + 1;
            }
        }
    }
    let unmade = |count| List::filled(budget, None, count, || Ok(()));
    let (literals, disjunctions) = (unmade(2 * strips.atoms.len())?, unmade(strips.disjunctions.len())?);
    let builder = Builder::new(Variables::packed(&sizes), budget)?;
    let mut encoder =
        Encoder { strips, variables: &variables, places: &places, builder, literals, disjunctions, meter };
    useful().try_for_each(|operator| encoder.meter.spend(64).and_then(|()| encoder.operator(operator)))?;
    if let Some(goal) = strips.goal {
        encoder.tests(goal).and_then(|tests| encoder.builder.goal(tests))?;
    }
    let sas = encoder.builder.finish();
    let facts = places.iter().map(|place| place.map(|(variable, value)| sas.fact(variable, value))).collect();
    Ok(Encoded { sas, start, facts })
}
