//! The symmetries of a twisty puzzle: the renamings of its points that take moves to moves, and keep its goal.
//!
//! Two that differ only by twists do the same to every state, and count as one.

use super::colouring::Colouring;
use super::twisty::Twisty;
use crate::groups::automorphisms::{Automorphism, Bounds, Generator, automorphisms};
use crate::groups::permutation::product;

/// A set of symmetries is two words.
pub(super) const MOST_SYMMETRIES: usize = 128;
const MOST: Bounds = Bounds { found: MOST_SYMMETRIES, steps: 1 << 23 };

/// No more subgroups are listed.
const MOST_SUBGROUPS: usize = 64;

#[derive(Clone)]
pub(super) struct Subgroup {
    pub(super) members: u128,
    pub(super) generators: Vec<usize>,
}

pub(super) struct Symmetries {
    /// What each makes of each point. The identity is the first.
    pub(super) renamings: Vec<Vec<u8>>,
    /// One of each class of conjugate ones.
    pub(super) subgroups: Vec<Subgroup>,
}

fn members(set: u128) -> impl Iterator<Item = usize> {
    (0..MOST_SYMMETRIES).filter(move |member| set >> member & 1 == 1)
}

/// The group of some automorphisms, unless it is too large.
fn generated(twisty: &Twisty, generators: &[&Automorphism]) -> Option<Vec<Automorphism>> {
    let (mut group, mut done) = (vec![generators[0].clone()], 0);
    while let Some(member) = group.get(done).cloned() {
        for other in generators {
            let generators = Vec::from_iter(member.generators.iter().map(|&index| other.generators[index]));
            if group.iter().all(|known| known.generators != generators) {
                group.push(Automorphism { points: product(twisty.cpu, &other.points, &member.points), generators });
            }
        }
        done += 1;
        (group.len() <= MOST_SYMMETRIES).then_some(())?;
    }
    Some(group)
}

impl Symmetries {
    pub(super) fn new(twisty: &Twisty) -> Self {
        let generators = Vec::from_iter(twisty.moves.iter().map(|order| Generator::new(order, 1, Vec::new())));
        let (goal, is_fixed) = (Colouring(twisty.goal.clone()), (0..twisty.width).map(|point| point >= twisty.points));
        let found = automorphisms(&generators, is_fixed, MOST, &|found| goal.is_symmetric(&found.points));
        // The search may have been cut short, and what it has found need not be a group.
        let (mut chosen, mut group) = (vec![&found[0]], found[..1].to_vec());
        for candidate in &found {
            if group.iter().all(|known| known.generators != candidate.generators)
                && let Some(larger) = generated(twisty, &[&chosen[..], &[candidate]].concat())
            {
                chosen.push(candidate);
                group = larger;
            }
        }
        let index = foldhash::HashMap::from_iter(group.iter().enumerate().map(|(index, it)| (&it.generators, index)));
        let times = |a: &Automorphism, b: &Automorphism| {
            index[&Vec::from_iter(b.generators.iter().map(|&generator| a.generators[generator]))]
        };
        let products = Vec::from_iter(group.iter().map(|a| Vec::from_iter(group.iter().map(|b| times(a, b)))));
        Self { subgroups: subgroups(&products), renamings: group.into_iter().map(|it| it.points).collect() }
    }

    /// Those that take each of some colourings to itself.
    pub(super) fn keeping(&self, colourings: &[&Colouring]) -> Vec<&[u8]> {
        let keeps = |renaming: &&[u8]| colourings.iter().all(|colouring| colouring.is_symmetric(renaming));
        self.renamings.iter().map(Vec::as_slice).filter(keeps).collect()
    }
}

/// The whole group, and the others from the smallest up, by the table of products.
fn subgroups(products: &[Vec<usize>]) -> Vec<Subgroup> {
    let extended = |subgroup: &Subgroup, generator: usize| {
        let generators = [&subgroup.generators[..], &[generator]].concat();
        let (mut set, mut left) = (subgroup.members, Vec::from_iter(members(subgroup.members)));
        while let Some(member) = left.pop() {
            for product in generators.iter().map(|&generator| products[member][generator]) {
                left.extend((set >> product & 1 == 0).then_some(product));
                set |= 1 << product;
            }
        }
        Subgroup { members: set, generators }
    };
    let inverses = Vec::from_iter(products.iter().map(|row| row.iter().position(|&product| product == 0).unwrap_or(0)));
    let conjugates = |set: u128| {
        let by = move |(row, &back): (&Vec<usize>, &usize)| {
            members(set).fold(0, |all, it| all | 1 << products[row[it]][back])
        };
        products.iter().zip(&inverses).map(by)
    };
    let (trivial, mut seen) = (Subgroup { members: 1, generators: Vec::new() }, foldhash::HashSet::default());
    let whole = (0..products.len())
        .fold(trivial.clone(), |it, more| if it.members >> more & 1 == 1 { it } else { extended(&it, more) });
    let (mut found, mut done) = (vec![whole, trivial], 1);
    seen.extend(found.iter().map(|subgroup| subgroup.members));
    while done < found.len() && found.len() < MOST_SUBGROUPS {
        for generator in 1..products.len() {
            let larger = extended(&found[done], generator);
            if !seen.contains(&larger.members) {
                seen.extend(conjugates(larger.members));
                found.push(larger);
            }
        }
        done += 1;
    }
    found
}
