//! A task whose operators only permute, written so that the group methods see its pieces.
//!
//! Each variable is a place, and a value says which piece is there and how it is turned. A piece is an orbit of facts.
//! If all pieces of a family of places turn alike, each variable parts into one for its piece and one for its twist.

use fewest_search::Reason;
use fewest_search::memory::Budget;

use super::sliding::as_board;
use super::task::{Change, Fact, NewValue, Sas, UNUSED};
use crate::task::{Condition, Field, Operator, Set, Source, Task, Variables};

/// The most facts of all operators together.
const MOST_ENTRIES: usize = 1 << 20;
const ENTRY_BYTES: usize = 16;

/// The piece and the twist of each fact.
type Parts = Vec<Option<[u8; 2]>>;

/// Some variables that trade their values, and how many pieces and twists they have.
struct Family {
    places: Vec<usize>,
    counts: [usize; 2],
}

/// What an operator makes of each fact, if it can always be applied and that is a permutation.
fn permutation(sas: &Sas, operator: u32) -> Option<Vec<Fact>> {
    sas.preconditions[operator].is_empty().then_some(())?;
    let mut images = Vec::from_iter(0..sas.facts() as Fact);
    for Change { variable, to } in sas.effects[operator].iter().map(|&id| sas.change(id)) {
        let NewValue::Of(source, table) = to else { return None };
        (sas.change_of(operator, *source).is_some() && !table.contains(&UNUSED)).then_some(())?;
        sas.facts_of(*source).zip(table).for_each(|(old, &new)| images[old as usize] = sas.fact(*variable, new));
    }
    let mut sorted = images.clone();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..sas.facts() as Fact).then_some(images)
}

/// The pairs that moves make of a pair of facts, if no first fact is in two of them.
fn orbit(moves: &[Vec<Fact>], pair: [Fact; 2]) -> Option<Vec<[Fact; 2]>> {
    let (mut pairs, mut partners, mut done) = (vec![pair], vec![UNUSED; moves[0].len()], 0);
    partners[pair[0] as usize] = pair[1];
    while let Some(&pair) = pairs.get(done) {
        for [first, second] in moves.iter().map(|images| pair.map(|fact| images[fact as usize])) {
            match std::mem::replace(&mut partners[first as usize], second) {
                UNUSED => pairs.push([first, second]),
                known => (known == second).then_some(())?,
            }
        }
        done += 1;
    }
    Some(pairs)
}

/// Gives the facts of a variable's family their parts. The first piece is the pattern for the twists of the others.
fn family(sas: &Sas, moves: &[Vec<Fact>], variable: usize, parts: &mut Parts) -> Option<Family> {
    let (first, mut places) = (sas.fact(variable, 0), Vec::new());
    let mut pattern = Vec::from_iter(orbit(moves, [first, first])?.into_iter().map(|pair| pair[0]));
    pattern.sort_unstable();
    for own in pattern.chunk_by(|&a, &b| sas.parts(a).0 == sas.parts(b).0) {
        places.push(sas.parts(own[0]).0);
        own.iter().zip(0..=u8::MAX).for_each(|(&fact, twist)| parts[fact as usize] = Some([0, twist]));
    }
    let (twists, mut pieces) = (pattern.len() / places.len(), 1);
    while let Some(fact) = sas.facts_of(variable).find(|&fact| parts[fact as usize].is_none()) {
        let mut candidates = pattern[..twists].iter().filter_map(|&like| orbit(moves, [fact, like]));
        for [fact, like] in candidates.find(|pairs| pairs.len() == pattern.len())? {
            parts[fact as usize] = Some([pieces as u8, parts[like as usize]?[1]]);
        }
        pieces += 1;
    }
    Some(Family { places, counts: [pieces, twists] })
}

/// The new variables, and for each old one those of its piece and its twist, where these vary.
fn variables(families: &[Family], count: usize) -> (Variables, Vec<[Option<usize>; 2]>) {
    let (mut sizes, mut fields, mut news) = (Vec::new(), Vec::new(), vec![[None; 2]; count]);
    for (number, Family { places, counts }) in (1..).zip(families) {
        for (part, name) in ["pieces", "twists"].into_iter().enumerate().filter(|entry| counts[entry.0] > 1) {
            let (leaves, names) = (sizes.len()..sizes.len() + places.len(), (0..counts[part]).map(|it| it.to_string()));
            places.iter().zip(leaves.clone()).for_each(|(&old, new)| news[old][part] = Some(new));
            sizes.resize(leaves.end, counts[part]);
            fields.push(Field::of(format!("{name}{number}"), names.collect(), leaves));
        }
    }
    let mut variables = Variables { fields, ..Variables::packed(&sizes) };
    for (place, field) in variables.fields.iter().enumerate() {
        variables.all[field.leaves.clone()].iter_mut().for_each(|variable| variable.field = place);
    }
    (variables, news)
}

/// The same task in pieces and twists, with its start, if it can be written so. An operator's rule is its label.
pub(crate) fn as_pieces(sas: &Sas, start: &[u32], budget: &Budget) -> Result<Option<(Task, Vec<u8>)>, Reason> {
    if !sas.preconditions.items().is_empty() {
        return as_board(sas, start, budget);
    }
    let (entries, mut lease) = (sas.facts().saturating_mul(sas.costs.len()), budget.lease());
    let is_small = (1..=MOST_ENTRIES).contains(&entries) && sas.variables.all.iter().all(|it| it.values <= Set::MOST);
    if !is_small || !sas.goals.items().iter().all(|&id| sas.is_fact(id)) {
        return Ok(None);
    }
    lease.grow(ENTRY_BYTES * entries)?;
    let written = || {
        let moves = sas.operators().map(|operator| permutation(sas, operator)).collect::<Option<Vec<_>>>()?;
        let (mut parts, mut families) = (vec![None; sas.facts()], Vec::new());
        for variable in 0..start.len() {
            if parts[sas.fact(variable, 0) as usize].is_none() {
                families.push(family(sas, &moves, variable, &mut parts)?);
            }
        }
        let (parts, (variables, news)) =
            (parts.into_iter().collect::<Option<Vec<_>>>()?, variables(&families, start.len()));
        let values = |facts: &mut dyn Iterator<Item = Fact>| {
            let pairs = facts.flat_map(|fact| news[sas.parts(fact).0].into_iter().zip(parts[fact as usize]));
            let mut values = Vec::from_iter(pairs.filter_map(|(variable, value)| Some((variable?, value))));
            values.sort_unstable();
            values.into_iter()
        };
        let condition = |goal: &[Fact]| {
            Condition(values(&mut goal.iter().copied()).map(|(variable, value)| (variable, Set::of(value))).collect())
        };
        let operators = sas.operators().map(|operator| Operator {
            rule: sas.labels[operator as usize] as usize,
            precondition: Condition::default(),
            effect: effect(sas, &moves[operator as usize], (&parts, &news), &variables),
            cost: sas.costs[operator as usize].into(),
            extras: Vec::new(),
        });
        let (operators, goals) = (operators.collect(), sas.goals.iter().map(condition).collect());
        let start = values(&mut start.iter().enumerate().map(|(variable, &value)| sas.fact(variable, value)));
        Some((Task { variables, operators, goals, mishaps: Vec::new(), lease }, start.map(|entry| entry.1).collect()))
    };
    Ok(written())
}

/// What a permutation of the facts does to the new variables.
fn effect(
    sas: &Sas,
    images: &[Fact],
    (parts, news): (&[[u8; 2]], &[[Option<usize>; 2]]),
    variables: &Variables,
) -> Vec<(usize, Source)> {
    let mut effect = Vec::new();
    for (old, part) in (0..news.len()).flat_map(|old| [(old, 0), (old, 1)]) {
        let target = sas.parts(images[sas.fact(old, 0) as usize]).0;
        let (Some(from), Some(to)) = (news[old][part], news[target][part]) else { continue };
        let mut table = vec![0; variables.all[from].values];
        for fact in sas.facts_of(old).map(|fact| fact as usize) {
            table[usize::from(parts[fact][part])] = parts[images[fact] as usize][part];
        }
        if from != to || table.iter().enumerate().any(|(old, &new)| old != usize::from(new)) {
            effect.push((to, Source::Of(from, table.into())));
        }
    }
    effect.sort_by_key(|entry| entry.0);
    effect
}
