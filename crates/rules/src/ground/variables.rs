//! The variables of a model's task: one for each scalar of the state. A bag instead has a count for each possible
//! element.

use fewest_planner::task::{self, Arrangement, Bag, Bits, Set, Variable, Variables};

use crate::lang::domain::{Coding, Domain};
use crate::lang::layout::{Field, Layout};
use crate::lang::literal::Literal;
use crate::lang::value::{Value, View};

/// The most variables of a state, the counts of its bags among them.
const MOST_VARIABLES: usize = 8192;

/// Where the scalars of a field lie in a packed state.
pub(crate) fn bits_of(field: &Field) -> impl Iterator<Item = Bits> + use<> {
    let mask = field.mask();
    field.places().map(move |(word, shift)| Bits { word, shift: shift as u32, mask })
}

/// The domain of a member, if a field could be a bag.
pub(super) fn member_of(field: &Field) -> Option<&Domain> {
    let Domain::Array { element, length: 1..Set::MOST } = &field.domain else { return None };
    (field.lengths.is_empty() && element.counts().is_none() && element.leaves() > 0).then_some(element)
}

/// How many codes each scalar of a domain has. They are the values of its variables.
fn codes_of(domain: &Domain) -> usize {
    usize::try_from(domain.coding().largest_code()).map_or(usize::MAX, |largest| largest.saturating_add(1))
}

/// Adds the variables of a field that has too many values for one each. A scalar of a range becomes two, for the high
/// and the low byte of its code, if that will do. Any other field has none, and is never known.
fn add_wide(all: &mut Vec<Variable>, place: usize, field: &Field) -> task::Field {
    let (first, codes) = (all.len(), codes_of(&field.domain));
    let is_small = matches!(field.domain.coding(), Coding::Range(low, _) if low.unsigned_abs() < 1 << 32);
    let is_halved = is_small && (Set::MOST + 1..=Set::MOST * Set::MOST).contains(&codes) && field.lengths.is_empty();
    for bits in bits_of(field).filter(|_| is_halved) {
        let (high, low) = (Bits { shift: bits.shift + 8, mask: bits.mask >> 8, ..bits }, Bits { mask: 0xff, ..bits });
        all.push(Variable { field: place, values: codes.div_ceil(Set::MOST), bits: Some(high) });
        all.push(Variable { field: place, values: Set::MOST, bits: Some(low) });
    }
    task::Field::of(field.name.clone(), Vec::new(), first..all.len())
}

/// `None` if there are too many, or a scalar has too many values and this `is_exact`.
pub(super) fn variables(layout: &Layout, bags: &[usize], is_exact: bool) -> Option<Variables> {
    let (mut all, mut fields) = (Vec::new(), Vec::new());
    for (place, field) in layout.fields.iter().enumerate() {
        let is_wide = |part: &Field| codes_of(&part.domain) > Set::MOST;
        if !is_exact && field.domain.leaves() > 0 && [field].into_iter().chain(&field.lengths).any(is_wide) {
            fields.push(add_wide(&mut all, place, field));
            continue;
        }
        let mut add = |count: usize, values: usize, bits: &mut dyn Iterator<Item = Bits>| {
            let variables = all.len()..all.len().saturating_add(count);
            (variables.end <= MOST_VARIABLES && values <= Set::MOST).then_some(())?;
            all.extend(variables.clone().map(|_| Variable { field: place, values, bits: bits.next() }));
            Some(variables)
        };
        let (domain, name, radix) = (&field.domain, field.name.clone(), codes_of(&field.domain));
        fields.push(if let Some(member) = member_of(field).filter(|_| bags.contains(&place)) {
            let elements = radix.checked_pow(member.leaves().try_into().ok()?)?;
            let leaves = add(elements, domain.lengths()[0] + 1, &mut std::iter::empty())?;
            let bag = Some(Bag { bits: bits_of(field).collect(), leaves: member.leaves(), radix });
            task::Field { name, value_names: Vec::new(), leaves, lengths: Vec::new(), arrangement: None, bag }
        } else {
            let mut add = |part: &Field| add(part.domain.leaves(), codes_of(&part.domain), &mut bits_of(part));
            let (leaves, lengths) = (add(field)?, field.lengths.iter().map(add).collect::<Option<_>>()?);
            let written =
                |code| Literal::new(&Value::Int(domain.coding().decode(code)), domain.ty().leaf()).to_string();
            let value_names = (0..radix as u64).filter(|_| !leaves.is_empty()).map(written).collect();
            let arrangement = domain.counts().map(|counts| Arrangement { row: domain.row(), counts: counts.to_vec() });
            task::Field { name, value_names, leaves, lengths, arrangement, bag: None }
        });
    }
    Some(Variables { words: layout.words(), all, fields })
}

/// The place among a bag's counts of the one for a value, if that can be a member.
pub(super) fn count_of(bag: &Field, value: View) -> Option<usize> {
    let (domain, mut number) = (member_of(bag).filter(|domain| domain.has_lengths_of(value))?, Some(0));
    value.for_each_leaf(&mut |leaf| {
        number = number.zip(domain.coding().encode(leaf)).map(|(high, code)| high * codes_of(domain) + code as usize);
    });
    number
}

/// The value that has this place among a bag's counts.
pub(super) fn counted_at(bag: &Field, number: usize) -> Value {
    let domain = member_of(bag).expect("only a bag has counts");
    let radix = codes_of(domain);
    let codes = (0..domain.leaves() as u32).rev().map(|place| (number / radix.pow(place) % radix) as u64);
    domain.assemble(&mut codes.map(|code| domain.coding().decode(code)))
}
