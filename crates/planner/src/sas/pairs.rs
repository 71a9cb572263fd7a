//! Which pairs of facts can hold together on a way from the start to a goal: h², forward and backward by turns (Alcázar
//! and Torralba 2015).
//!
//! A pass reaches pairs from one end, among those that the passes before have left. An operator is followed once the
//! facts that it needs are reached in pairs. It then pairs what it gives with whatever could hold beside those.

use fewest_search::memory::{List, Zeroed};
use fewest_search::{Direction, Limits, Reason};

use super::bits;
use super::task::{Change, Fact, NewValue, Sas, Test, TestId, UNUSED};
use crate::rows::Rows;

/// A test of at most so many values narrows what can hold beside it.
const FEW_VALUES: usize = 4;

/// The steps of looking at an operator, and of following it. A word of a set is one step.
const VISIT_STEPS: [usize; 2] = [30, 200];

/// A set of facts for each fact. A fact that is possible at all is in its own.
pub(super) struct Pairs {
    words: usize,
    bits: Zeroed<u64>,
}

/// What the passes have left.
pub(super) struct Findings {
    pub(super) pairs: Pairs,
    /// The facts that can be reached from the start, even in dead ends.
    pub(super) reachable: Vec<u64>,
    /// For each operator, whether a solution may have it.
    pub(super) is_live: List<bool>,
}

struct Pass<'a> {
    sas: &'a Sas,
    postconditions: &'a Rows<TestId>,
    direction: Direction,
    known: &'a Pairs,
    reached: Pairs,
    /// The facts that are in their own sets.
    single: Vec<u64>,
    /// The number of the visit in which each fact's set has last grown, and in which any has.
    grown_at: List<u64>,
    last_growth: u64,
    visits: u64,
    steps: u64,
}

impl Pairs {
    fn new(sas: &Sas, limits: &Limits) -> Result<Self, Reason> {
        let words = bits::words_for(sas.facts());
        Ok(Self { words, bits: Zeroed::new(words.checked_mul(sas.facts()).ok_or(Reason::Memory)?, &limits.budget())? })
    }

    /// All but two values of one variable.
    fn all(sas: &Sas, limits: &Limits) -> Result<Self, Reason> {
        let (mut pairs, facts) = (Self::new(sas, limits)?, 0..sas.facts() as Fact);
        for fact in facts.clone() {
            let row = pairs.row_mut(fact);
            bits::spanning(facts.clone()).for_each(|(place, mask)| row[place] = mask);
            bits::spanning(sas.facts_of(sas.parts(fact).0)).for_each(|(place, mask)| row[place] &= !mask);
            bits::add(row, fact);
        }
        Ok(pairs)
    }

    #[inline]
    pub(super) fn row(&self, fact: Fact) -> &[u64] {
        &self.bits[fact as usize * self.words..][..self.words]
    }

    #[inline]
    fn row_mut(&mut self, fact: Fact) -> &mut [u64] {
        &mut self.bits[fact as usize * self.words..][..self.words]
    }

    /// Takes from a set of facts those that cannot hold where a test passes.
    #[inline]
    fn narrow(&self, set: &mut [u64], sas: &Sas, id: TestId) {
        match sas.test(id) {
            Test::Is(..) => bits::intersect(set, self.row(id)),
            Test::Among(variable, values) if bits::count(values) <= FEW_VALUES => {
                let rows = Vec::from_iter(bits::members(values).map(|value| self.row(sas.fact(*variable, value))));
                (0..self.words).for_each(|place| set[place] &= rows.iter().fold(0, |union, row| union | row[place]));
            }
            Test::Among(variable, values) => {
                let failing = values.iter().enumerate().flat_map(|(place, word)| bits::in_word(place, !word));
                let failing = failing.take_while(|&value| value < sas.values(*variable));
                failing.for_each(|value| bits::remove(set, sas.fact(*variable, value)));
            }
            Test::Any(_) => {}
        }
    }
}

fn has_value(sas: &Sas, set: &[u64], variable: usize) -> bool {
    bits::spanning(sas.facts_of(variable)).any(|(place, mask)| set[place] & mask != 0)
}

/// Whether a state that has only these facts may meet a condition.
fn may_hold(sas: &Sas, set: &[u64], condition: &[TestId]) -> bool {
    condition.iter().all(|&id| match sas.test(id) {
        Test::Is(..) => bits::has(set, id),
        Test::Among(variable, values) => bits::members(values).any(|value| bits::has(set, sas.fact(*variable, value))),
        Test::Any(ways) => ways.iter().any(|way| may_hold(sas, set, way)),
    })
}

impl<'a> Pass<'a> {
    fn new(
        (sas, postconditions): (&'a Sas, &'a Rows<TestId>),
        direction: Direction,
        known: &'a Pairs,
        limits: &Limits,
    ) -> Result<Self, Reason> {
        let (reached, single) = (Pairs::new(sas, limits)?, vec![0; known.words]);
        let grown_at = List::filled(&limits.budget(), 0, sas.facts(), || Ok(()))?;
        Ok(Self {
            sas,
            postconditions,
            direction,
            known,
            reached,
            single,
            grown_at,
            last_growth: 1,
            visits: 1,
            steps: 0,
        })
    }

    fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Pairs a fact with those of a set, as far as the passes before allow.
    #[inline]
    fn reach(&mut self, fact: Fact, set: &[u64]) {
        let (known, reached) = (self.known.row(fact), self.reached.row(fact));
        let news = set.iter().zip(known).zip(reached).fold(0, |news, ((set, known), old)| news | set & known & !old);
        self.spend(set.len());
        if news == 0 {
            return;
        }
        for place in 0..set.len() {
            let new = set[place] & known[place] & !self.reached.row(fact)[place];
            self.reached.row_mut(fact)[place] |= new;
            for other in bits::in_word(place, new) {
                bits::add(self.reached.row_mut(other), fact);
                self.grown_at[other as usize] = self.visits;
            }
            self.spend(2 + 6 * new.count_ones() as usize);
        }
        bits::add(&mut self.single, fact);
        (self.grown_at[fact as usize], self.last_growth) = (self.visits, self.visits);
    }

    /// Reaches all pairs of the states that meet a condition.
    fn begin(&mut self, condition: &[TestId], possible: &[u64]) {
        let mut set = possible.to_vec();
        condition.iter().for_each(|&id| self.known.narrow(&mut set, self.sas, id));
        // A variable that is left with one value is as good as named.
        for variable in 0..self.sas.variables.all.len() {
            let mut left = self.sas.facts_of(variable).filter(|&fact| bits::has(&set, fact));
            match (left.next(), left.next()) {
                (None, _) => return,
                (Some(only), None) => bits::intersect(&mut set, self.known.row(only)),
                (Some(_), Some(_)) => {}
            }
        }
        bits::members(&set).for_each(|fact| self.reach(fact, &set));
    }

    /// Puts in `given` the facts that a change may give, and takes from `kept` those that it is sure to end.
    fn make(&self, Change { variable, to }: &Change, before: &[u64], kept: &mut [u64], given: &mut Vec<Fact>) {
        let (sas, facts) = (self.sas, self.sas.facts_of(*variable));
        let mut may_stay = false;
        match to {
            _ if self.direction == Direction::Backward => given.extend(facts.clone()),
            NewValue::Is(value) => given.push(facts.start + value),
            NewValue::Of(source, table) => {
                may_stay = source == variable;
                for (old, &new) in sas.facts_of(*source).zip(table) {
                    if new != UNUSED && old != facts.start + new && bits::has(before, old) {
                        given.push(facts.start + new);
                        if may_stay {
                            bits::remove(kept, old);
                        }
                    }
                }
            }
            NewValue::Cases(cases) => {
                may_stay = !cases[0].0.is_empty();
                let possible = cases.iter().filter(|case| may_hold(sas, before, &case.0));
                given.extend(possible.map(|case| facts.start + case.1));
            }
            NewValue::Unknown => given.extend(facts.clone()),
        }
        if !may_stay {
            bits::spanning(facts).for_each(|(place, mask)| kept[place] &= !mask);
        }
    }

    /// Follows an operator from the states that pass the tests `near` to those that pass `far`, and says whether it
    /// can be. Unless it `has_been`, each variable must be left a value.
    fn follow(&mut self, operator: u32, [near, far]: [&[TestId]; 2], has_been: bool, scratch: &mut Scratch) -> bool {
        let (sas, Scratch { before, after, fitting, given }) = (self.sas, scratch);
        self.spend(VISIT_STEPS[1] + (near.len() + far.len() + 3) * self.known.words);
        before.copy_from_slice(&self.single);
        near.iter().for_each(|&id| self.reached.narrow(before, sas, id));
        if !may_hold(sas, before, near) {
            return false;
        }
        fitting.fill(u64::MAX);
        far.iter().for_each(|&id| self.known.narrow(fitting, sas, id));
        after.copy_from_slice(before);
        given.clear();
        for change in sas.effects[operator].iter().map(|&id| sas.change(id)) {
            match sas.test_on(far, change.variable).filter(|&id| sas.is_fact(id)) {
                Some(fact) => {
                    bits::spanning(sas.facts_of(change.variable)).for_each(|(place, mask)| after[place] &= !mask);
                    given.push(fact);
                }
                None => self.make(change, before, after, given),
            }
        }
        self.spend(3 * given.len());
        given.retain(|&fact| bits::has(fitting, fact) && bits::has(self.known.row(fact), fact));
        given.iter().for_each(|&fact| bits::add(after, fact));
        bits::intersect(after, fitting);
        let mut variables = 0..if has_been { 0 } else { sas.variables.all.len() };
        self.spend(6 * variables.len());
        let is_possible = variables.all(|variable| has_value(sas, after, variable));
        given.iter().filter(|_| is_possible).for_each(|&fact| self.reach(fact, after));
        is_possible
    }

    /// Goes through the live operators until nothing more is reached, and returns which it has followed; `None` if that
    /// takes more than `most` steps.
    fn run(&mut self, is_live: &[bool], most: u64, limits: &Limits) -> Result<Option<List<bool>>, Reason> {
        let (budget, count, is_forward) = (limits.budget(), is_live.len(), self.direction == Direction::Forward);
        let mut is_followed = List::filled(&budget, false, count, || Ok(()))?;
        let mut visited_at = List::filled(&budget, 0, count, || Ok(()))?;
        let [before, after, fitting] = [(); 3].map(|()| vec![0; self.known.words]);
        let (mut scratch, mut swept_at) = (Scratch { before, after, fitting, given: Vec::new() }, 0);
        while self.last_growth > std::mem::replace(&mut swept_at, self.visits) {
            // People tend to write actions in the order in which a plan has them.
            let order = (0..count).map(|turn| if is_forward { turn } else { count - 1 - turn });
            for place in order.filter(|&place| is_live[place]) {
                self.visits += 1;
                self.visits.is_multiple_of(256).then(|| limits.check()).transpose()?;
                if self.steps > most {
                    return Ok(None);
                }
                let [pre, post] = [&self.sas.preconditions, self.postconditions].map(|rows| &rows[place as u32]);
                let ends = if is_forward { [pre, post] } else { [post, pre] };
                let grown_at = |&id: &TestId| self.grown_at.get(id as usize).copied().unwrap_or(self.last_growth);
                if ends[0].iter().map(grown_at).max().unwrap_or(self.last_growth) >= visited_at[place] {
                    visited_at[place] = self.visits;
                    is_followed[place] |= self.follow(place as u32, ends, is_followed[place], &mut scratch);
                }
                self.spend(VISIT_STEPS[0]);
            }
        }
        Ok(Some(is_followed))
    }
}

/// For each operator, the tests that the state after it is sure to pass.
fn postconditions(sas: &Sas, limits: &Limits) -> Result<Rows<TestId>, Reason> {
    let (mut rows, mut row) = (Rows::new(&limits.budget())?, Vec::new());
    for operator in sas.operators() {
        operator.is_multiple_of(1024).then(|| limits.check()).transpose()?;
        let is_kept = |&id: &TestId| sas.test(id).variable().is_some_and(|it| sas.change_of(operator, it).is_none());
        row.clear();
        row.extend(sas.effects[operator].iter().filter(|&&id| sas.is_fact(id)));
        row.extend(sas.preconditions[operator].iter().copied().filter(is_kept));
        row.sort_unstable_by_key(|&id| sas.test(id).variable());
        rows.push(&row)?;
    }
    Ok(rows)
}

struct Scratch {
    /// What may hold at the near end of an operator, at the far end, and with the tests of the far end.
    before: Vec<u64>,
    after: Vec<u64>,
    fitting: Vec<u64>,
    given: Vec<Fact>,
}

/// Makes passes while they find more, and `steps` last. `None` if those do not suffice for one.
pub(super) fn find(sas: &Sas, start: &[u32], mut steps: u64, limits: &Limits) -> Result<Option<Findings>, Reason> {
    let bytes = sas.facts() as u64 * sas.facts() as u64 / 8;
    if sas.facts() == 0 || 24 * bytes > steps || 4 * bytes > limits.budget().free() {
        return Ok(None);
    }
    let start = Vec::from_iter(start.iter().enumerate().map(|(variable, &value)| sas.fact(variable, value)));
    let (mut pairs, mut possible) = (Pairs::all(sas, limits)?, vec![0; bits::words_for(sas.facts())]);
    bits::spanning(0..sas.facts() as Fact).for_each(|(place, mask)| possible[place] = mask);
    let (mut is_live, mut reachable) = (List::filled(&limits.budget(), true, sas.costs.len(), || Ok(()))?, None);
    let postconditions = postconditions(sas, limits)?;
    for direction in [Direction::Forward, Direction::Backward].into_iter().cycle() {
        let mut pass = Pass::new((sas, &postconditions), direction, &pairs, limits)?;
        match direction {
            Direction::Forward => pass.begin(&start, &possible),
            Direction::Backward => sas.goals.iter().for_each(|goal| pass.begin(goal, &possible)),
        }
        let Some(is_followed) = pass.run(&is_live, steps, limits)? else { break };
        let is_same = reachable.is_some() && *pass.reached.bits == *pairs.bits && *is_followed == *is_live;
        (steps, possible, is_live) = (steps.saturating_sub(pass.steps), pass.single, is_followed);
        pairs = pass.reached;
        reachable.get_or_insert_with(|| possible.clone());
        if is_same {
            break;
        }
    }
    Ok(reachable.map(|reachable| Findings { pairs, reachable, is_live }))
}
