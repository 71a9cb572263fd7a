//! Reads a task as counters, and its operators as vectors that are added to those.

use std::collections::BTreeMap;

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;
use num_integer::Integer;

use crate::task::{Condition, Operator, Set, Source, Task};

/// The most that a counter, or any sum of moves, may go round by. All are multiples of one unit, in a byte.
const MOST_MODULUS: usize = 256;

/// The most pairs of a start and a state of the goal.
const MOST_ENDS: usize = 1 << 10;

/// The steps that showing a move to have no precondition may take, for each of its operators.
const COVER_STEPS: usize = 1 << 8;

/// What is added to some variables, which rise.
pub(super) type Vector = Vec<(usize, u8)>;

/// Some moves that do the same.
pub(super) struct Shift {
    pub(super) vector: Vector,
    pub(super) cost: u64,
    /// How many they are.
    pub(super) ways: usize,
}

pub(crate) struct Counters<'t> {
    pub(super) task: &'t Task,
    /// For each variable, its values in the order of counting.
    cycles: Vec<Vec<u8>>,
    pub(super) shifts: Vec<Shift>,
    /// The variables that the goal cares for, and a multiple of the values of each.
    pub(super) cared_for: Vec<usize>,
    pub(super) modulus: usize,
    /// Each start as its counts, with how far those variables are past some state of the goal.
    pub(super) ends: Vec<(Vec<u8>, Vec<u8>)>,
}

/// The values of a variable as an operator goes through them all, or else as they rise.
fn cycles(task: &Task) -> Vec<Vec<u8>> {
    let mut cycles = vec![None; task.variables.all.len()];
    for operator in &task.operators {
        for (variable, source) in &operator.effect {
            if let (Source::Of(from, table), None, None) =
                (source, &cycles[*variable], operator.precondition.on(*variable))
                && from == variable
            {
                let cycle = Vec::from_iter(
                    std::iter::successors(Some(0), |&value| Some(table[usize::from(value)])).take(table.len()),
                );
                cycles[*variable] = (Set::from_iter(cycle.iter().copied()).len() == table.len()).then_some(cycle);
            }
        }
    }
    cycles
        .into_iter()
        .enumerate()
        .map(|(variable, cycle)| cycle.unwrap_or_else(|| task.variables.full(variable).iter().collect()))
        .collect()
}

/// What an operator adds, if that is the same in all its states.
fn vector(task: &Task, cycles: &[Vec<u8>], operator: &Operator) -> Option<Vector> {
    let mut vector = Vec::new();
    for (variable, source) in &operator.effect {
        let (cycle, allowed) = (&cycles[*variable], task.allowed(&operator.precondition, *variable));
        let added = |(count, &old): (usize, &u8)| match source {
            Source::Of(from, _) if from != variable => None,
            Source::Of(_, table) => Some((count, table[usize::from(old)])),
            Source::Value(new) => Some((count, *new)),
        };
        let mut pairs = cycle.iter().enumerate().filter(|entry| allowed.has(*entry.1)).map(added);
        let (count, new) = pairs.next()??;
        let by = (cycle.iter().position(|&value| value == new)? + cycle.len() - count) % cycle.len();
        pairs.all(|pair| pair.is_some_and(|(count, new)| cycle[(count + by) % cycle.len()] == new)).then_some(())?;
        vector.extend((by > 0).then_some((*variable, by as u8)));
    }
    Some(vector)
}

/// How many of some conditions hold, if that is the same in every state.
fn coverage(task: &Task, conditions: &[&[(usize, Set)]], steps: &mut usize) -> Option<usize> {
    *steps = steps.checked_sub(conditions.len())?;
    let Some(variable) = conditions.iter().filter_map(|left| Some(left.first()?.0)).min() else {
        return Some(conditions.len());
    };
    let mut counts = task.variables.full(variable).iter().map(|value| {
        let holding = conditions.iter().filter_map(|&left| match left {
            [(first, values), rest @ ..] if *first == variable => values.has(value).then_some(rest),
            _ => Some(left),
        });
        coverage(task, &Vec::from_iter(holding), steps)
    });
    counts.next()?.filter(|&first| counts.all(|count| count == Some(first)))
}

/// The values that the states of the goal give some variables.
fn targets(task: &Task, variables: &[usize]) -> Option<Vec<Vec<u8>>> {
    let mut all = Vec::new();
    for goal in &task.goals {
        let mut own = vec![Vec::new()];
        for values in variables.iter().map(|&variable| task.allowed(goal, variable)) {
            (all.len() + own.len() * values.len() <= MOST_ENDS).then_some(())?;
            match values.only() {
                Some(value) => own.iter_mut().for_each(|target| target.push(value)),
                None => {
                    own = own
                        .iter()
                        .flat_map(|target| values.iter().map(|value| [&target[..], &[value]].concat()))
                        .collect()
                }
            }
        }
        all.extend(own);
    }
    all.sort_unstable();
    all.dedup();
    Some(all)
}

impl<'t> Counters<'t> {
    /// `None` unless every move can always be made, has a cost that is fixed and not 0, and only adds.
    pub(crate) fn new(task: &'t Task, starts: &[u64]) -> Option<Self> {
        let (all, is_plain) = (&task.variables.all, |it: &Operator| it.cost > 0 && it.extras.is_empty());
        (task.mishaps.is_empty() && all.iter().all(|it| it.bits.is_some()) && task.operators.iter().all(is_plain))
            .then_some(())?;
        let (cycles, mut alike) = (cycles(task), BTreeMap::<_, Vec<&[(usize, Set)]>>::new());
        for operator in &task.operators {
            let Condition(condition) = &operator.precondition;
            (condition.len() <= 32).then_some(())?;
            alike.entry((vector(task, &cycles, operator)?, operator.cost)).or_default().push(condition);
        }
        let shift = |((vector, cost), conditions): ((Vector, u64), Vec<_>)| {
            Some(Shift { vector, cost, ways: coverage(task, &conditions, &mut (COVER_STEPS * conditions.len()))? })
        };
        let shifts = alike.into_iter().filter(|entry| !entry.0.0.is_empty()).map(shift).collect::<Option<Vec<_>>>()?;
        let cared_for = Vec::from_iter(
            (0..all.len()).filter(|&it| task.goals.iter().any(|goal| task.allowed(goal, it).len() < all[it].values)),
        );
        let modulus = cared_for
            .iter()
            .try_fold(1, |modulus, &it| Some(all[it].values.lcm(&modulus)).filter(|&it| it <= MOST_MODULUS))?;
        let (targets, mut starts) =
            (targets(task, &cared_for)?, Vec::from_iter(starts.chunks(task.variables.words).take(MOST_ENDS + 1)));
        (starts.len() * targets.len().max(1) <= MOST_ENDS).then_some(())?;
        starts.sort_unstable();
        starts.dedup();
        let count = |variable: usize, value: u8| cycles[variable].iter().position(|&it| it == value).unwrap_or(0);
        let mut ends = Vec::new();
        for start in starts.into_iter().map(|start| task.variables.read(start)) {
            let counts =
                Vec::from_iter(start.iter().enumerate().map(|(variable, &value)| count(variable, value) as u8));
            let surplus = |(&variable, &value): (&usize, &u8)| {
                ((usize::from(counts[variable]) + all[variable].values - count(variable, value)) % all[variable].values)
                    as u8
            };
            ends.extend(
                targets.iter().map(|target| (counts.clone(), cared_for.iter().zip(target).map(surplus).collect())),
            );
        }
        Some(Self { task, cycles, shifts, cared_for, modulus, ends })
    }

    /// The cost of some moves from the start of an end, and the packed states from that on, end to end.
    pub(super) fn play(
        &self,
        end: usize,
        shifts: impl Iterator<Item = usize>,
        pool: &ThreadPool,
    ) -> Result<(u64, List<u64>), Reason> {
        let pack = |counts: &[u8]| {
            let values = counts.iter().zip(&self.cycles).map(|(&count, cycle)| cycle[usize::from(count)]);
            self.task.variables.pack(&Vec::from_iter(values))
        };
        let (mut counts, mut total) = (self.ends[end].0.clone(), 0);
        let mut states = List::adopt(pack(&counts), &pool.budget)?;
        for (round, Shift { vector, cost, .. }) in shifts.map(|shift| &self.shifts[shift]).enumerate() {
            for &(variable, by) in vector {
                counts[variable] =
                    ((usize::from(counts[variable]) + usize::from(by)) % self.cycles[variable].len()) as u8;
            }
            total += cost;
            pool.check_at(round).and_then(|()| states.extend(&pack(&counts)))?;
        }
        Ok((total, states))
    }
}
