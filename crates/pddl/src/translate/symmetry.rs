//! Renamings of the objects that seem to keep the start and the goal. The planner proves each before it uses it.
//!
//! Objects get colours that tell apart whatever the atoms that they are in do (colour refinement). To take one object
//! to another of its colour, each is marked in a colouring of its own, and so on until the two colourings match.

use std::hash::BuildHasher;

use fewest_planner::Rows;
use fewest_search::Reason;
use foldhash::quality::FixedState;

use crate::bounds::Meter;
use crate::lifted::{Formula, Lifted, Term};

/// The search ends after so many steps, or with so many renamings.
const MOST_STEPS: u64 = 2_000_000;
const MOST_RENAMINGS: usize = 128;

/// What an object takes in all the colourings at once.
const OBJECT_BYTES: usize = 128;

type Colours = Vec<u64>;

struct Structure<'a, 'l> {
    /// What is said of objects: each row has a sort, a predicate or function, a value, and then the objects.
    tuples: Rows<u32>,
    meter: &'a mut Meter<'l>,
    most_steps: u64,
}

const OBJECTS_FROM: usize = 3;

fn mix(a: u64, b: u64) -> u64 {
    FixedState::default().hash_one((a, b))
}

/// The objects, by colour and then rising.
fn sorted(colours: &Colours) -> Vec<(u64, u32)> {
    let mut sorted = Vec::from_iter(colours.iter().copied().zip(0..));
    sorted.sort_unstable();
    sorted
}

impl Structure<'_, '_> {
    fn is_spent(&self) -> bool {
        self.meter.steps > self.most_steps
    }

    /// Splits colours until no tuple tells more.
    fn refine(&mut self, colours: &mut Colours) -> Result<(), Reason> {
        let mut count = 0;
        while !self.is_spent() {
            let mut next = colours.clone();
            for tuple in self.tuples.iter() {
                let (title, objects) = tuple.split_at(OBJECTS_FROM);
                let parts =
                    title.iter().map(|&part| part.into()).chain(objects.iter().map(|&object| colours[object as usize]));
                let whole = parts.fold(0, mix);
                for (place, &object) in (0..).zip(objects) {
                    next[object as usize] = next[object as usize].wrapping_add(mix(whole, place));
                }
            }
            *colours = next;
            self.meter.spend(self.tuples.items().len() + 4 * colours.len())?;
            let cells = sorted(colours).chunk_by(|a, b| a.0 == b.0).count();
            if std::mem::replace(&mut count, cells) == cells {
                break;
            }
        }
        Ok(())
    }

    /// What each object becomes in a renaming that takes one to another, and leaves as many as it can.
    fn renaming(&mut self, colours: &Colours, mut pair: [u32; 2]) -> Result<Option<Vec<u32>>, Reason> {
        let mut both = [colours.clone(), colours.clone()];
        while !self.is_spent() {
            for (colours, object) in both.iter_mut().zip(pair) {
                colours[object as usize] = mix(colours[object as usize], 1);
                self.refine(colours)?;
            }
            let [ours, theirs] = both.each_ref().map(sorted);
            if !ours.iter().map(|entry| entry.0).eq(theirs.iter().map(|entry| entry.0)) {
                break;
            }
            let mut cells = ours.chunk_by(|a, b| a.0 == b.0).zip(theirs.chunk_by(|a, b| a.0 == b.0));
            let Some((own, other)) = cells.find(|(own, other)| own.len() > 1 && own != other) else {
                let mut images = vec![0; colours.len()];
                ours.iter().zip(&theirs).for_each(|(from, to)| images[from.1 as usize] = to.1);
                return Ok(Some(images));
            };
            pair = [(own, other), (other, own)]
                .map(|(own, other)| own.iter().find(|it| other.binary_search(it).is_err()).expect("they differ").1);
        }
        Ok(None)
    }
}

/// The objects by their kinds. One that the domain or a deep part of the goal names has a colour of its own.
fn first_colours(lifted: &Lifted) -> Colours {
    let mut colours = vec![0; lifted.objects.len()];
    lifted
        .members
        .pairs()
        .for_each(|(kind, object)| colours[object as usize] = mix(colours[object as usize], kind.into()));
    let mut name = |term| {
        if let Term::Object(object) = term {
            colours[object as usize] = mix(u64::MAX, object.into());
        }
    };
    let effects = lifted.actions.iter().flat_map(|action| &action.effects);
    let conditions = effects.clone().flat_map(|effect| &effect.conditions).map(|condition| &*condition.1);
    let deep = lifted.goal.conjuncts().iter().filter(|part| !matches!(part, Formula::Atom(..)));
    lifted
        .actions
        .iter()
        .map(|action| &action.precondition)
        .chain(conditions)
        .chain(deep)
        .for_each(|it| it.each_term(&mut name));
    effects.flat_map(|effect| &effect.literals).flat_map(|literal| &literal.1.terms).copied().for_each(name);
    colours
}

/// Each is what every object becomes.
pub(super) fn renamings(lifted: &Lifted, meter: &mut Meter) -> Result<Vec<Vec<u32>>, Reason> {
    let (budget, size) = (meter.limits.budget(), lifted.init.len() + lifted.valued.len() + lifted.objects.len());
    let (mut tuples, mut lease, mut found) = (Rows::new(&budget)?, budget.lease(), Vec::new());
    if size as u64 > MOST_STEPS / 64 {
        return Ok(found);
    }
    lease.grow((OBJECT_BYTES + 4 * MOST_RENAMINGS) * lifted.objects.len())?;
    let mut add = |sort, value, row: &[u32]| tuples.push(&[&[sort, row[0], value], &row[1..]].concat()).map(drop);
    lifted.init.iter().try_for_each(|row| add(0, 0, row))?;
    lifted.valued.iter().zip(&lifted.values).try_for_each(|(row, value)| add(1, value.unwrap_or(0), row))?;
    for part in lifted.goal.conjuncts() {
        if let Formula::Atom(holds, atom) = part {
            add(2, (*holds).into(), atom.ground(&[], &mut Vec::new()))?;
        }
    }
    let (mut structure, mut colours) =
        (Structure { tuples, most_steps: meter.steps + MOST_STEPS, meter }, first_colours(lifted));
    structure.refine(&mut colours)?;
    for cell in sorted(&colours).chunk_by(|a, b| a.0 == b.0) {
        for pair in cell.windows(2).map(|pair| [pair[0].1, pair[1].1]) {
            let is_known = found.iter().any(|images| images[pair[0] as usize] == pair[1]);
            if !is_known && found.len() < MOST_RENAMINGS {
                found.extend(structure.renaming(&colours, pair)?);
            }
        }
    }
    Ok(found)
}
