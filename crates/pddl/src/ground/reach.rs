//! Reaches all that the rules do. Each new atom is joined with those before it, in every rule that has its predicate.
//!
//! A join is a search that always goes on with the atom that has the fewest candidates, and tests whatever is bound.

use fewest_search::Reason;
use foldhash::HashMap;

use super::index::{Chain, Index};
use super::rules::Rule;
use crate::atoms::Atoms;
use crate::bounds::Meter;
use crate::lifted::{Atom, Formula, Lifted, Term, UNBOUND};

/// A rule, and the place of an atom in its body.
type Trigger = (usize, usize);

struct Reach<'a, 'l> {
    lifted: &'a Lifted,
    atoms: Atoms,
    index: Index,
    /// The atoms before this one are in the index, and so are all static ones.
    done: u32,
    row: Vec<u32>,
    meter: &'a mut Meter<'l>,
}

/// One join of a rule.
struct Join<'a> {
    rule: &'a Rule<'a>,
    binding: Vec<u32>,
    /// The places of the atoms and of the filters. Those that are yet to be met come first.
    atoms: Vec<usize>,
    filters: Vec<usize>,
    /// The variables in the order of their binding.
    trail: Vec<u32>,
}

impl<'a> Join<'a> {
    fn new(rule: &'a Rule<'a>) -> Self {
        let (atoms, filters) = ((0..rule.body.len()).collect(), (0..rule.filters.len()).collect());
        Self { rule, binding: vec![UNBOUND; rule.kinds.len()], atoms, filters, trail: Vec::new() }
    }

    /// Binds variables so that an atom is a row, if it can be.
    #[inline]
    fn unify(&mut self, atom: &Atom, row: &[u32], lifted: &Lifted) -> bool {
        atom.terms.iter().zip(&row[1..]).all(|(&term, &object)| match (term, term.value(&self.binding)) {
            (Term::Variable(place), UNBOUND) => {
                self.binding[*self.trail.push_mut(place) as usize] = object;
                lifted.is_of_kind(object, self.rule.kinds[place as usize])
            }
            (_, known) => known == object,
        })
    }

    #[inline]
    fn undo(&mut self, kept: usize) {
        self.trail.drain(kept..).for_each(|place| self.binding[place as usize] = UNBOUND);
    }
}

impl Reach<'_, '_> {
    fn is_static(&self, predicate: u32) -> bool {
        self.lifted.is_fluent.get(predicate as usize) == Some(&false)
    }

    /// Whether a condition holds if all its atoms that can change are as it wants them.
    fn may_hold(&mut self, formula: &Formula, binding: &mut Vec<u32>) -> Result<bool, Reason> {
        self.meter.spend(1)?;
        let is_all = matches!(formula, Formula::All(_) | Formula::ForAll(..));
        let mut parts: Box<dyn Iterator<Item = (&Formula, Option<u32>)>> = match formula {
            Formula::Atom(_, atom) if !self.is_static(atom.head) => return Ok(true),
            Formula::Atom(holds, atom) => {
                return Ok(self.atoms.find(atom.ground(binding, &mut self.row)).is_some() == *holds);
            }
            Formula::Equal(holds, [a, b]) => return Ok((a.value(binding) == b.value(binding)) == *holds),
            Formula::All(parts) | Formula::Any(parts) => Box::new(parts.iter().map(|part| (part, None))),
            Formula::ForAll(kind, body) | Formula::Exists(kind, body) => {
                Box::new(self.lifted.members[*kind].iter().map(|&object| (&**body, Some(object))))
            }
        };
        let scope = binding.len();
        let decides = |(part, object): (_, Option<u32>)| {
            binding.extend(object);
            let holds = self.may_hold(part, binding).inspect(|_| binding.truncate(scope));
            Some(holds).filter(|holds| *holds != Ok(is_all))
        };
        parts.find_map(decides).unwrap_or(Ok(is_all))
    }

    /// The shortest chain that has every match of an atom; `None` if it is ground.
    #[inline]
    fn candidates(&self, atom: &Atom, binding: &[u32]) -> Option<Chain> {
        let objects = (1..).zip(&atom.terms).map(|(place, term)| (place, term.value(binding)));
        objects.clone().find(|entry| entry.1 == UNBOUND)?;
        let chains = objects
            .filter(|entry| entry.1 != UNBOUND)
            .map(|(place, object)| self.index.chain(atom.head, place, object));
        Some(chains.min_by_key(|chain| chain.length).unwrap_or_else(|| self.index.chain(atom.head, 0, atom.head)))
    }

    /// Goes on with a join that has so many atoms and filters yet to meet.
    fn extend(&mut self, join: &mut Join, [mut atoms, mut filters]: [usize; 2]) -> Result<(), Reason> {
        let (rule, mut best) = (join.rule, None::<(Chain, usize)>);
        for place in (0..filters).rev() {
            let filter = &rule.filters[join.filters[place]];
            if filter.variables.iter().all(|&variable| join.binding[variable as usize] != UNBOUND) {
                if !self.may_hold(filter.formula, &mut join.binding[..filter.scope].to_vec())? {
                    return Ok(());
                }
                filters -= 1;
                join.filters.swap(place, filters);
            }
        }
        for place in (0..atoms).rev() {
            let atom = &rule.body[join.atoms[place]];
            self.meter.spend(1)?;
            match self.candidates(atom, &join.binding) {
                Some(Chain { length: 0, .. }) => return Ok(()),
                Some(chain) if best.is_some_and(|best| best.0.length <= chain.length) => {}
                Some(chain) => best = Some((chain, join.atoms[place])),
                None => {
                    let found = self.atoms.find(atom.ground(&join.binding, &mut self.row));
                    if found.is_none_or(|id| id >= self.done && !self.is_static(atom.head)) {
                        return Ok(());
                    }
                    atoms -= 1;
                    join.atoms.swap(place, atoms);
                }
            }
        }
        let kept = join.trail.len();
        if let Some((mut chain, chosen)) = best {
            let place = join.atoms.iter().position(|&own| own == chosen).expect("it is yet to be met");
            join.atoms.swap(place, atoms - 1);
            while let Some(id) = self.index.next(&mut chain) {
                self.meter.spend(1)?;
                if join.unify(&rule.body[chosen], self.atoms.row(id), self.lifted) {
                    self.extend(join, [atoms - 1, filters])?;
                }
                join.undo(kept);
            }
        } else if let Some(free) = join.binding.iter().position(|&object| object == UNBOUND) {
            for &object in &self.lifted.members[rule.kinds[free]] {
                join.binding[free] = object;
                self.meter.spend(1).and_then(|()| self.extend(join, [0, filters]))?;
            }
            join.binding[free] = UNBOUND;
        } else {
            self.fire(rule, &join.binding)?;
        }
        Ok(())
    }

    /// Reaches the head of a rule, and what that adds.
    fn fire(&mut self, rule: &Rule, binding: &[u32]) -> Result<(), Reason> {
        self.row.clear();
        self.row.extend([rule.head].iter().chain(binding));
        if self.atoms.add(&self.row)?.1 {
            let effects = self.lifted.actions[rule.action].effects.iter().enumerate();
            let own = effects.filter(|&(place, effect)| rule.effect.map_or(effect.is_plain(), |own| own == place));
            for (_, atom) in own.flat_map(|entry| &entry.1.literals).filter(|literal| literal.0) {
                self.meter.spend(1).and_then(|()| self.atoms.add(atom.ground(binding, &mut self.row)))?;
            }
        }
        Ok(())
    }
}

/// The initial atoms, and then all others that the rules reach.
pub(super) fn reach(lifted: &Lifted, rules: &[Rule], meter: &mut Meter) -> Result<Atoms, Reason> {
    let budget = meter.limits.budget();
    let mut reach =
        Reach { lifted, atoms: Atoms::new(&budget)?, index: Index::new(&budget), done: 0, row: Vec::new(), meter };
    // A domain that has been grounded already has many triggers for a predicate, but few for an atom.
    let mut by_predicate = vec![Vec::<Trigger>::new(); lifted.predicates.len() + rules.len()];
    let mut by_atom = HashMap::<Vec<u32>, Vec<Trigger>>::default();
    for (number, rule) in rules.iter().enumerate() {
        for (place, atom) in rule.body.iter().enumerate() {
            match atom.terms.iter().all(|term| matches!(term, Term::Object(_))) {
                true => by_atom.entry(atom.ground(&[], &mut Vec::new()).into()).or_default().push((number, place)),
                false => by_predicate[atom.head as usize].push((number, place)),
            }
        }
    }
    for row in lifted.init.iter() {
        let (id, _) = reach.meter.spend(row.len()).and_then(|()| reach.atoms.add(row))?;
        if reach.is_static(row[0]) && !by_predicate[row[0] as usize].is_empty() {
            reach.index.add(id, row)?;
        }
    }
    let mut joins = Vec::from_iter(rules.iter().map(Join::new));
    for join in joins
        .iter_mut()
        .filter(|join| join.rule.body.iter().all(|atom| lifted.is_fluent.get(atom.head as usize) == Some(&false)))
    {
        reach.extend(join, [join.atoms.len(), join.filters.len()])?;
    }
    let mut row = Vec::new();
    while (reach.done as usize) < reach.atoms.len() {
        reach.atoms.row(reach.done).clone_into(&mut row);
        reach.done += 1;
        reach.meter.spend(1)?;
        if reach.is_static(row[0]) {
            continue;
        } else if !by_predicate[row[0] as usize].is_empty() {
            reach.index.add(reach.done - 1, &row)?;
        }
        for &(number, place) in by_predicate[row[0] as usize].iter().chain(by_atom.get(&row).into_iter().flatten()) {
            let join = &mut joins[number];
            if join.unify(&rules[number].body[place], &row, lifted) {
                reach.extend(join, [join.atoms.len(), join.filters.len()])?;
            }
            join.undo(0);
            reach.meter.spend(1)?;
        }
    }
    Ok(reach.atoms)
}
