//! Tests the promise of `symmetry` on one state: its image must be a state, be a goal if it is, and have its moves.

use fewest_search::{Direction, Space, Successors};

use crate::lang::diagnostic::brief;
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::ir::{Program, Rule};
use crate::lang::{Error, Result};
use crate::space::Rules;

/// A state in which a symmetry is false.
pub(crate) struct Breach<'m> {
    pub(crate) rule: &'m Rule,
    pub(crate) state: Vec<u64>,
    /// In words, which go on from the state.
    pub(crate) cause: String,
}

impl Breach<'_> {
    pub(super) fn error(&self, program: &Program) -> Error {
        Error::at(self.rule.span, format!("the symmetry `{}` is false", brief(&self.rule.name)))
            .note(format!("in the state {}", describe(program, &self.state)))
            .note(&self.cause)
            .help("a symmetry must take moves to moves of the same cost, and keep `goal` and `avoid`")
    }
}

fn describe(program: &Program, state: &[u64]) -> String {
    program.layout.describe(program.layout.unpack(state))
}

/// The image of a state, or why it has none.
fn image(rules: &Rules, rule: &Rule, state: &[u64]) -> Result<Result<Vec<u64>, String>> {
    let (symmetries, mut image) = (rules.program.symmetries.as_ref().expect("the rule is one"), Ok(state.to_vec()));
    Machine::new(&rules.limits).one_move(symmetries, state, rule, &[], &mut |_, attempt| {
        match attempt {
            Attempt::Made { words, .. } => image = Ok(words.to_vec()),
            Attempt::Outside(variable, _) => {
                image = Err(format!("leaves the domain of {}", symmetries.layout.fields[variable].name))
            }
            Attempt::Refused(_) | Attempt::Avoided(_) => image = Err("is refused by a `require`".into()),
            Attempt::Unchanged => {}
        }
        Ok(())
    })?;
    Ok(image)
}

/// Each state after a move, with the least cost of such a move, in order.
fn successors(rules: &Rules, state: &[u64]) -> Result<Vec<(Vec<u64>, u64)>> {
    let mut out = Successors::default();
    rules.expand(state, Direction::Forward, &mut out)?;
    let costs = out.costs.iter().copied().chain(std::iter::repeat(1));
    let mut successors = Vec::from_iter(out.cells.chunks(state.len()).map(<[u64]>::to_vec).zip(costs));
    successors.sort_unstable();
    successors.dedup_by(|dearer, cheaper| dearer.0 == cheaper.0);
    Ok(successors)
}

fn is_goal(rules: &Rules, state: &[u64]) -> Result<bool> {
    let mut found = Vec::new();
    rules.goals(state, &mut found).map(|()| !found.is_empty())
}

/// What is wrong with the image of a state, if anything.
fn cause(rules: &Rules, rule: &Rule, state: &[u64]) -> Result<Option<String>> {
    let twin = match image(rules, rule, state)? {
        Ok(twin) => twin,
        Err(why) => return Ok(Some(format!("its image {why}"))),
    };
    let its_image = |why: &str| Ok(Some(format!("its image is {}, {why}", describe(rules.program, &twin))));
    if Machine::new(&rules.limits).avoided(rules.program, &twin)?.is_some() {
        return its_image("which is avoided");
    } else if is_goal(rules, state)? != is_goal(rules, &twin)? {
        return its_image("and only one of the two is a goal");
    }
    let name = |from: &[u64], to: &[u64]| {
        rules.find_move(from, to, None).map(|found| found.map(|(by, _)| brief(by)).unwrap_or_default())
    };
    let mut theirs = successors(rules, &twin)?;
    for (after, cost) in successors(rules, state)? {
        match image(rules, rule, &after)?.ok().and_then(|image| theirs.binary_search(&(image, cost)).ok()) {
            Some(place) => drop(theirs.remove(place)),
            None => {
                return its_image(&format!("where no move does what {} does here, at that cost", name(state, &after)?));
            }
        }
    }
    theirs
        .first()
        .map_or(Ok(None), |(after, _)| its_image(&format!("where {} does what no move does here", name(&twin, after)?)))
}

/// The first symmetry that is false in a state which is not avoided.
pub(crate) fn breach<'m>(rules: &Rules<'m>, state: &[u64]) -> Result<Option<Breach<'m>>> {
    for rule in rules.program.symmetries.iter().flat_map(|symmetries| &symmetries.moves) {
        rules.limits.check()?;
        if let Some(cause) = cause(rules, rule, state)? {
            return Ok(Some(Breach { rule, state: state.to_vec(), cause }));
        }
    }
    Ok(None)
}

/// Tests so many states, breadth-first. A fault in a move may lie past the answer, so it is left to the search.
pub(super) fn near_the_starts<'m>(rules: &Rules<'m>, most: usize) -> Result<Option<Breach<'m>>> {
    let (rules, width) = (&rules.apart(), rules.program.layout.words());
    let mut states = Vec::from_iter(rules.starts()?.chunks(width).take(most).map(<[u64]>::to_vec));
    for done in 0..most {
        let Some(state) = states.get(done) else { break };
        for rule in rules.program.symmetries.iter().flat_map(|symmetries| &symmetries.moves) {
            image(rules, rule, state).map(drop)?;
        }
        match breach(rules, state).and_then(|breach| Ok((breach, successors(rules, state)?))) {
            Ok((Some(breach), _)) => return Ok(Some(breach)),
            Ok((None, successors)) => {
                for (after, _) in successors {
                    states.extend((states.len() < most && !states.contains(&after)).then_some(after));
                }
            }
            Err(error) if error.is_fault() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
