//! The passes of translating, in order.

use fewest_planner::Instance;
use fewest_planner::sas::Fact;
use fewest_search::{Limits, Reason};

use super::encode::{Encoded, encode};
use super::relevance::Relevance;
use super::{invariants, symmetry};
use crate::bounds::Meter;
use crate::ground::Strips;
use crate::lifted::Lifted;

/// The facts that a renaming of the objects moves, if each has an image.
fn moved_facts(strips: &Strips, facts: &[Option<Fact>], images: &[u32]) -> Option<Vec<(Fact, Fact)>> {
    let is_moved = |row: &[u32]| row[1..].iter().any(|&object| images[object as usize] != object);
    let moved = strips.atoms.iter().zip(facts).filter_map(|(row, fact)| Some((row, fact.filter(|_| is_moved(row))?)));
    let pair = |(row, fact): (&[u32], Fact)| {
        let image = Vec::from_iter([row[0]].into_iter().chain(row[1..].iter().map(|&object| images[object as usize])));
        Some((fact, facts[strips.atoms.find(&image)? as usize]?))
    };
    moved.map(pair).collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty())
}

/// The moves of the instance are the numbers of the ground operators.
pub(crate) fn translate(lifted: &Lifted, strips: &Strips, limits: &Limits) -> Result<Instance, Reason> {
    let (meter, mut lease, mut symmetries) = (&mut Meter::new(limits), limits.budget().lease(), Vec::new());
    let (groups, relevance) =
        (invariants::groups(strips, lifted.predicates.len(), meter)?, Relevance::new(strips, meter)?);
    let Encoded { sas, start, facts } = encode(strips, &groups, &relevance, meter)?;
    drop((groups, relevance));
    for images in symmetry::renamings(lifted, meter)? {
        let pairs = meter.spend(facts.len()).map(|()| moved_facts(strips, &facts, &images))?;
        lease.grow(pairs.as_ref().map_or(0, |pairs| 3 * size_of_val(&pairs[..]))).map(|()| symmetries.extend(pairs))?;
    }
    Instance::new(sas, start, &symmetries, limits)
}
