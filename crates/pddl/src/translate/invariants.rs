//! Groups of atoms of which at most one ever holds (Helmert 2009).
//!
//! A *candidate* is some predicates, each with the places of its arguments that say which group an atom is in. It is an
//! invariant if no operator adds two atoms of a group, and each that adds one ends whichever held. Candidates are
//! lifted, but are tried on the ground operators, which is exact and needs no reasoning about equality. One that fails
//! is extended by the predicate of each atom that the operator does delete.

use std::collections::VecDeque;

use fewest_planner::Rows;
use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use foldhash::{HashMap, HashSet};

use crate::atoms::Atoms;
use crate::bounds::Meter;
use crate::ground::{Conjunct, Effect, Literal, Strips};

/// The search ends after so many steps for each effect and atom of the task, and the second many more.
const STEPS: [u64; 2] = [100, 3_000_000];

/// Any of a predicate's arguments may say the group if it has at most so many. Else all but one do, or at most one.
const FEW_ARGUMENTS: usize = 4;

/// The most ways in which one deleted atom extends a candidate.
const MOST_WAYS: usize = 8;

const PART_BYTES: usize = 160;

/// The places in a row of the objects that say its group.
type Places = Vec<usize>;

/// By rising predicate. The places of the first rise too, so that equal candidates are written alike.
type Candidate = Vec<(u32, Places)>;

enum Verdict {
    Holds,
    Fails,
    /// This operator adds this atom, and may leave another of its group.
    Unbalanced(u32, Effect),
}

struct Synthesis<'a, 'l> {
    strips: &'a Strips,
    /// Of each predicate: its atoms, and the operators that add any.
    atoms: Rows<u32>,
    adders: Rows<u32>,
    /// For each predicate, the invariants of it alone that others may rely on.
    assumed: Vec<Vec<Places>>,
    meter: &'a mut Meter<'l>,
    most_steps: u64,
    lease: Lease,
}

fn literals(condition: &[Conjunct]) -> impl Iterator<Item = Literal> + Clone {
    condition.iter().map_while(|conjunct| if let Conjunct::Literal(literal) = conjunct { Some(*literal) } else { None })
}

fn has(condition: &[Conjunct], literal: Literal) -> bool {
    condition.binary_search(&Conjunct::Literal(literal)).is_ok()
}

impl Synthesis<'_, '_> {
    /// The objects that say which of a candidate's groups an atom is in, if it is in any.
    fn key<'c>(&'c self, candidate: &'c Candidate, atom: u32) -> Option<impl Iterator<Item = u32> + 'c> {
        let row = self.strips.atoms.row(atom);
        let part = candidate.binary_search_by_key(&row[0], |part| part.0).ok()?;
        Some(candidate[part].1.iter().map(|&place| row[place]))
    }

    fn are_together(&self, candidate: &Candidate, a: u32, b: u32) -> bool {
        self.key(candidate, a).zip(self.key(candidate, b)).is_some_and(|(a, b)| a.eq(b))
    }

    /// Whether some literals cannot all hold, if at most one atom in the group of `added` does.
    fn clash(&mut self, candidate: &Candidate, added: u32, all: impl Iterator<Item = Literal> + Clone) -> bool {
        let are_exclusive = |a: u32, b: u32| {
            let (row, other) = (self.strips.atoms.row(a), self.strips.atoms.row(b));
            let mut assumed = self.assumed[row[0] as usize].iter().filter(|_| row[0] == other[0]);
            assumed.any(|places| places.iter().all(|&place| row[place] == other[place]))
                || self.are_together(candidate, a, added) && self.are_together(candidate, b, added)
        };
        let clashes = |a: Literal, b: Literal| {
            a == b.negated() || a < b && a.holds() && b.holds() && are_exclusive(a.atom(), b.atom())
        };
        let found = all.clone().any(|a| all.clone().any(|b| clashes(a, b)));
        self.meter.steps += (all.count() as u64).pow(2);
        found
    }

    /// Tries one effect that adds an atom, among those of its operator that are in the same group.
    fn try_effect(
        &mut self,
        candidate: &Candidate,
        operator: u32,
        add: Effect,
        together: &[Effect],
        size: &mut impl FnMut(&Self, u32) -> usize,
    ) -> Verdict {
        let (strips, added) = (self.strips, add.literal.atom());
        let (precondition, own) = (strips.precondition(operator), &strips.conditions[add.condition]);
        let (known, is_known) =
            (literals(precondition).chain(literals(own)), |literal| has(precondition, literal) || has(own, literal));
        for other in together.iter().filter(|other| other.literal.holds() && other.literal != add.literal) {
            if !self.clash(candidate, added, known.clone().chain(literals(&strips.conditions[other.condition]))) {
                return Verdict::Fails;
            }
        }
        // The atoms that are sure to be deleted if they hold.
        let ends = |effect: &&Effect| {
            let is_given = |literal| literal == effect.literal.negated() || is_known(literal);
            let follows = |part: &Conjunct| matches!(*part, Conjunct::Literal(literal) if is_given(literal));
            !effect.literal.holds()
                && (effect.condition == add.condition || strips.conditions[effect.condition].iter().all(follows))
        };
        let mut ended = Vec::from_iter(together.iter().filter(ends).map(|effect| effect.literal.negated()));
        ended.retain(|&literal| literal != add.literal);
        ended.dedup();
        let is_balanced = is_known(add.literal)
            || ended.iter().any(|&literal| is_known(literal))
            || !ended.is_empty() && ended.len() + 1 == size(self, added)
            || self.clash(candidate, added, known);
        if is_balanced { Verdict::Holds } else { Verdict::Unbalanced(operator, add) }
    }

    fn try_candidate(&mut self, candidate: &Candidate) -> Result<Verdict, Reason> {
        let (strips, mut sizes, mut own, mut together) = (self.strips, HashMap::default(), Vec::new(), Vec::new());
        let mut size = |synthesis: &Self, atom| {
            let key = |atom| Vec::from_iter(synthesis.key(candidate, atom).into_iter().flatten());
            let atoms = candidate.iter().flat_map(|part| &synthesis.atoms[part.0]).take(if sizes.is_empty() {
                usize::MAX
            } else {
                0
            });
            atoms.for_each(|&atom| *sizes.entry(key(atom)).or_insert(0) += 1);
            sizes[&key(atom)]
        };
        for (predicate, _) in candidate {
            for place in 0..self.adders[*predicate].len() {
                let operator = self.adders[*predicate][place];
                own.clear();
                own.extend(
                    strips.effects[operator]
                        .iter()
                        .filter(|effect| self.key(candidate, effect.literal.atom()).is_some()),
                );
                self.meter.spend(strips.effects[operator].len())?;
                for &add in own
                    .iter()
                    .filter(|it: &&Effect| it.literal.holds() && strips.predicate(it.literal.atom()) == *predicate)
                {
                    together.clear();
                    together.extend(
                        own.iter()
                            .filter(|other| self.are_together(candidate, add.literal.atom(), other.literal.atom())),
                    );
                    self.meter.spend(2 * own.len())?;
                    match self.try_effect(candidate, operator, add, &together, &mut size) {
                        Verdict::Holds if self.meter.steps > self.most_steps => return Ok(Verdict::Fails),
                        Verdict::Holds => {}
                        failure => return Ok(failure),
                    }
                }
            }
        }
        Ok(Verdict::Holds)
    }

    /// The candidates with one more predicate, under which an operator might balance an effect.
    fn extensions(&self, candidate: &Candidate, operator: u32, add: Effect) -> Vec<Candidate> {
        let (strips, mut all) = (self.strips, Vec::new());
        let is_known =
            |literal| has(strips.precondition(operator), literal) || has(&strips.conditions[add.condition], literal);
        for effect in strips.effects[operator].iter().filter(|it| !it.literal.holds() && is_known(it.literal.negated()))
        {
            let (row, mut ways) = (strips.atoms.row(effect.literal.atom()), vec![Places::new()]);
            let Err(part) = candidate.binary_search_by_key(&row[0], |part| part.0) else { continue };
            for object in self.key(candidate, add.literal.atom()).into_iter().flatten() {
                let longer = |way: &Places| {
                    let places = (1..row.len()).filter(|place| row[*place] == object && !way.contains(place));
                    Vec::from_iter(places.map(|place| [&way[..], &[place]].concat()))
                };
                ways = ways.iter().flat_map(longer).take(MOST_WAYS).collect();
            }
            for way in ways {
                let mut larger = [&candidate[..part], &[(row[0], way)], &candidate[part..]].concat();
                let mut order = Vec::from_iter(0..larger[0].1.len());
                order.sort_by_key(|&place| larger[0].1[place]);
                larger.iter_mut().for_each(|part| part.1 = order.iter().map(|&place| part.1[place]).collect());
                all.push(larger);
            }
        }
        all
    }

    /// The candidates of one predicate.
    fn seeds(&self) -> Vec<Candidate> {
        let of_predicate = |(predicate, atoms): (u32, &[u32])| {
            let arity = self.strips.atoms.row(*atoms.first()?).len() - 1;
            let with = |is_kept: &dyn Fn(usize) -> bool| {
                vec![(predicate, (1..=arity).filter(|&place| is_kept(place)).collect())]
            };
            Some(match arity <= FEW_ARGUMENTS {
                true => Vec::from_iter((0..1 << arity).map(|set| with(&|place| set >> (place - 1) & 1 == 1))),
                false => {
                    (0..=arity).flat_map(|odd| [with(&|place| place == odd), with(&|place| place != odd)]).collect()
                }
            })
        };
        (0..).zip(self.atoms.iter()).filter_map(of_predicate).flatten().collect()
    }

    /// The groups of a candidate.
    fn groups(&mut self, candidate: &Candidate) -> Result<Rows<u32>, Reason> {
        let budget = self.meter.limits.budget();
        let (mut keys, mut members) = (Atoms::new(&budget)?, List::new(&budget));
        for &atom in candidate.iter().flat_map(|part| &self.atoms[part.0]) {
            members.push((keys.add(&Vec::from_iter(self.key(candidate, atom).into_iter().flatten()))?.0, atom))?;
        }
        self.meter.spend(4 * members.len())?;
        Rows::grouped(keys.len(), members.iter().copied(), &budget)
    }

    fn holds_at_first(&self, group: &[u32]) -> bool {
        group.iter().filter(|&&atom| self.strips.is_initial(atom)).count() <= 1
    }

    /// Whether a candidate says no more than something that is assumed.
    fn follows(&self, candidate: &Candidate) -> bool {
        let [(predicate, places)] = &candidate[..] else { return false };
        self.assumed[*predicate as usize].iter().any(|fewer| fewer.iter().all(|place| places.contains(place)))
    }

    /// Conditional effects may keep one invariant only because of another, and the other way round. So all seeds that
    /// hold at the start are assumed, and those that then fail are dropped until none does.
    fn assume(&mut self, seeds: &[Candidate]) -> Result<(), Reason> {
        for seed in seeds {
            if !self.follows(seed) && self.groups(seed)?.iter().all(|group| self.holds_at_first(group)) {
                self.assumed[seed[0].0 as usize].push(seed[0].1.clone());
            }
        }
        let mut has_dropped = true;
        while std::mem::take(&mut has_dropped) {
            for seed in seeds {
                let (predicate, places) = (seed[0].0 as usize, &seed[0].1);
                if self.assumed[predicate].contains(places) && !matches!(self.try_candidate(seed)?, Verdict::Holds) {
                    self.assumed[predicate].retain(|other| other != places);
                    has_dropped = true;
                }
            }
        }
        Ok(())
    }
}

/// Groups of two or more atoms, of a task with so many predicates.
pub(super) fn groups(strips: &Strips, predicates: usize, meter: &mut Meter) -> Result<Rows<u32>, Reason> {
    let (budget, size) = (&meter.limits.budget(), strips.effects.items().len() + strips.atoms.len());
    let atoms = Rows::grouped(predicates, (0..).zip(strips.atoms.iter()).map(|(atom, row)| (row[0], atom)), budget)?;
    let (mut adds, mut last_adder) = (List::new(budget), vec![None; predicates]);
    for (operator, effect) in strips.effects.pairs().filter(|pair| pair.1.literal.holds()) {
        let predicate = strips.predicate(effect.literal.atom());
        if last_adder[predicate as usize].replace(operator) != Some(operator) {
            meter.spend(1).and_then(|()| adds.push((predicate, operator)))?;
        }
    }
    let (adders, assumed) = (Rows::grouped(predicates, adds.iter().copied(), budget)?, vec![Vec::new(); predicates]);
    let most_steps = meter.steps + STEPS[0] * size as u64 + STEPS[1];
    let mut synthesis = Synthesis { strips, atoms, adders, assumed, meter, most_steps, lease: budget.lease() };
    let seeds = synthesis.seeds();
    if strips.effects.items().iter().any(|effect| effect.is_conditional()) {
        synthesis.assume(&seeds)?;
    }
    let (mut seen, mut open, mut groups) = (HashSet::default(), VecDeque::from(seeds), Rows::new(budget)?);
    while let Some(candidate) = open.pop_front().filter(|_| synthesis.meter.steps <= most_steps) {
        match if synthesis.follows(&candidate) { Verdict::Holds } else { synthesis.try_candidate(&candidate)? } {
            Verdict::Fails => {}
            Verdict::Holds => {
                let found = synthesis.groups(&candidate)?;
                let mut found = found.iter().filter(|group| group.len() > 1 && synthesis.holds_at_first(group));
                found.try_for_each(|group| groups.push(group).map(drop))?;
            }
            Verdict::Unbalanced(operator, add) => {
                for larger in synthesis.extensions(&candidate, operator, add) {
                    synthesis.meter.spend(12 * larger.len())?;
                    if seen.insert(larger.clone()) {
                        synthesis.lease.grow(PART_BYTES * larger.len()).map(|()| open.push_back(larger))?;
                    }
                }
            }
        }
    }
    Ok(groups)
}
