//! Proves the promise of `symmetry` on a model's cases, or finds a state in which it is false.
//!
//! The image of each case must be covered by cases that do the same, however the text has split them. The image of each
//! guard of the goal must be covered by the goal's likewise. A map has finite order, so the converse follows.

use super::map::{self, STEPS};
use super::promise::{Breach, breach};
use crate::derive::case::{Case, Cases, Guard, Source};
use crate::derive::set::Set;
use crate::derive::split::{self, NoCases};
use crate::lang::Result;
use crate::lang::interpret::Machine;
use crate::space::Rules;

/// After comparing so many cases, the proof is given up.
const MOST_COMPARED: usize = 4_000_000;

pub(crate) enum Proof<'m> {
    Holds,
    /// Its state need not be reachable.
    Fails(Breach<'m>),
    /// There are no cases, or too many.
    Open,
}

pub(crate) fn prove<'m>(rules: &Rules<'m>) -> Result<Proof<'m>> {
    let maps =
        rules.program.symmetries.as_ref().map(|symmetries| map::maps(symmetries, &rules.limits)).transpose()?.flatten();
    let (cases, maps) = match maps.map(|(_, maps)| (split::cases(rules.program, &[], STEPS, &rules.limits), maps)) {
        Some((Ok(cases), maps)) => (cases, maps),
        Some((Err(NoCases::Stopped(reason)), _)) => return Err(reason.into()),
        _ => return Ok(Proof::Open),
    };
    let (rules, mut work) = (rules.apart(), 0);
    let goals = Vec::from_iter(cases.goals.iter().map(|guard| Case {
        rule: 0,
        guard: guard.clone(),
        effect: Vec::new(),
        cost: 0,
        extras: Vec::new(),
    }));
    for (map, known) in maps.iter().flat_map(|map| [(map, &goals), (map, &cases.moves)]) {
        for image in known.iter().map(|case| map.case(case)) {
            let mut regions = vec![image.guard.clone()];
            while let Some(region) = regions.pop() {
                rules.limits.check()?;
                work += known.len() + 8 * cases.lanes.all.len();
                if work > MOST_COMPARED {
                    return Ok(Proof::Open);
                }
                let Some(codes) = witness(&cases, &region) else { continue };
                let (after, cost) = (image.after(&codes), image.cost_in(&codes));
                let twin = known.iter().find(|case| {
                    case.guard.holds(&codes) && case.cost_in(&codes) == cost && case.after(&codes) == after
                });
                if let Some(twin) = twin {
                    regions.extend(left_over(&cases, &region, &image, twin));
                    continue;
                }
                // The interpreter has the last word: this may be no move, or no real state.
                if let Some(breach) = confirmed(&rules, &cases.lanes.pack(&map.undo(&codes)))? {
                    return Ok(Proof::Fails(breach));
                }
                work += 10_000;
                regions.extend(
                    region
                        .0
                        .iter()
                        .map(|entry| entry.0)
                        .chain(0..codes.len())
                        .find_map(|lane| halves(&cases, &region, lane))
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }
    Ok(Proof::Holds)
}

fn confirmed<'m>(rules: &Rules<'m>, packed: &[u64]) -> Result<Option<Breach<'m>>> {
    let (layout, mut state) = (&rules.program.layout, vec![0; packed.len()]);
    let is_state =
        layout.fields.iter().zip(layout.unpack(packed)).all(|(field, value)| field.pack(&value, &mut state).is_ok());
    let avoided = || Machine::new(&rules.limits).avoided(rules.program, &state);
    match is_state.then(|| avoided().and_then(|avoid| if avoid.is_some() { Ok(None) } else { breach(rules, &state) })) {
        Some(Err(error)) if !error.is_fault() => Err(error),
        found => Ok(found.and_then(Result::ok).flatten()),
    }
}

/// Some codes of a region, which keep its arrangements if a first guess does. `None` if it plainly has no state.
fn witness(cases: &Cases, region: &Guard) -> Option<Vec<u8>> {
    let mut sets = Vec::from_iter((0..cases.lanes.all.len()).map(|lane| cases.lanes.full(lane)));
    for &(lane, codes) in &region.0 {
        let both = sets[lane] & codes;
        cases.lanes.narrow(&mut sets, lane, both, &mut |_| ()).then_some(())?;
    }
    for lane in 0..sets.len() {
        let first = sets[lane].iter().take(1).collect();
        cases.lanes.narrow(&mut sets, lane, first, &mut |_| ());
    }
    sets.iter().enumerate().map(|(lane, codes)| codes.iter().chain(cases.allowed(region, lane).iter()).next()).collect()
}

fn halves(cases: &Cases, region: &Guard, lane: usize) -> Option<[Guard; 2]> {
    let codes = Some(cases.allowed(region, lane)).filter(|codes| codes.len() > 1)?;
    let lower = Set::from_iter(codes.iter().take(codes.len() / 2));
    Some([lower, codes - lower].map(|half| region.with(lane, half)))
}

/// The parts of a region in which a twin is not yet known to do what the image of a case does.
fn left_over(cases: &Cases, region: &Guard, image: &Case, twin: &Case) -> Vec<Guard> {
    let (mut both, mut rest) = (region.clone(), Vec::new());
    for &(lane, codes) in &twin.guard.0 {
        let ours = cases.allowed(&both, lane);
        rest.extend((!(ours - codes).is_empty()).then(|| both.with(lane, ours - codes)));
        both = both.with(lane, ours & codes);
    }
    // What a lane becomes there: the lane that it hangs on, if any, and its codes in turn.
    let value = |case: &Case, lane: usize| {
        let (from, table) = match case.source(lane) {
            Some(&Source::Code(code)) => return (None, vec![code]),
            Some(Source::Of(from, table)) => (*from, Some(table)),
            None => (lane, None),
        };
        let codes = Vec::from_iter(
            cases.allowed(&both, from).iter().map(|code| table.map_or(code, |table| table[usize::from(code)])),
        );
        if codes.iter().all(|&code| code == codes[0]) { (None, codes[..1].to_vec()) } else { (Some(from), codes) }
    };
    let values = image.effect.iter().chain(&twin.effect).map(|entry| [image, twin].map(|case| value(case, entry.0)));
    let differing = values.filter(|[ours, theirs]| ours != theirs).flat_map(|[ours, theirs]| ours.0.or(theirs.0));
    let priced = image
        .extras
        .iter()
        .chain(&twin.extras)
        .filter(|extra| !(image.extras.contains(extra) && twin.extras.contains(extra)));
    rest.extend(
        differing.chain(priced.map(|extra| extra.0)).find_map(|lane| halves(cases, &both, lane)).into_iter().flatten(),
    );
    rest
}
