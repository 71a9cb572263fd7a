//! The heuristic from the members of a bag, its *tokens*: each must get to a place that the goal allows.
//!
//! A PDB follows one token, or a few, with the small fields beside the bag. It pays only for the moves of its own,
//! so the tokens' entries add up. A place from which one cannot get home is dead, and so may a few be together.

use fewest_search::memory::List;
use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use super::assignment::{Assignment, MOST_HOMES};
use super::pdb::factor::{Factor, MOST_IDS, classes};
use super::pdb::{Abstraction, DEAD, Pdb, Scale};
use super::projection::Projection;
use super::refinable::{Context, Price, Refinable, Setting, Work};
use crate::task::{Condition, Operator, Task};

const MOST_CORE: u64 = 1 << 12;

/// The most tokens that one PDB follows, and that one operator may move.
const MOST_TOGETHER: usize = 3;

/// A larger PDB is used only while a state has at most so many entries in it.
const MOST_LOOKUPS: usize = 256;

/// In each variant of the rank, how many times a token counts the mean of what it needs more beside each other one.
const CROWDING: [u32; 2] = [4, 2];

const NOWHERE: usize = usize::MAX;

/// What an operator does to the bag. Places are the numbers of its possible members.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shift {
    /// The places whose condition leaves room for fewer tokens than usual, and for how many.
    room: Vec<(usize, usize)>,
    /// From where to where. Tokens are alike, so it does not matter which goes to which place.
    steps: Vec<(usize, usize)>,
    cost: u64,
}

struct Tokens<'c> {
    task: &'c Task,
    bag: usize,
    count: usize,
    /// No place ever holds more.
    crowd: usize,
    core: Projection,
    scale: Scale,
    shifts: Vec<Shift>,
    /// The places that a token can have, but for those known to be dead, and the rank of each place among them.
    places: Vec<usize>,
    ranks: Vec<usize>,
    /// For one token, by its place; then for two and more, by their ranks.
    pdbs: Vec<Pdb>,
    /// By ranks. It only serves as a guide.
    assignment: Option<Assignment>,
}

/// In how many ways `count` alike tokens can lie on so many places.
fn ways(places: usize, count: usize) -> usize {
    (0..count).fold(1, |ways, more| ways * (places + more) / (more + 1))
}

/// The number of one such way, whose places rise.
#[inline]
fn number(ranks: &[usize]) -> usize {
    ranks.iter().enumerate().map(|(before, &rank)| ways(rank, before + 1)).sum()
}

fn count_of(places: &[usize], place: usize) -> usize {
    places.iter().filter(|&&other| other == place).count()
}

/// Shows `visit` each way, in the order of their numbers.
fn each_way(places: usize, count: usize, mut visit: impl FnMut(&[usize]) -> Result<(), Reason>) -> Result<(), Reason> {
    let mut ranks = vec![0; count];
    (0..ways(places, count)).try_for_each(|_| {
        visit(&ranks)?;
        let carry = (1..count).take_while(|&next| ranks[next - 1] == ranks[next]).count();
        ranks[carry] += 1;
        ranks[..carry].fill(0);
        Ok(())
    })
}

/// `None` unless the task has a bag, of which each operator shifts only a few tokens.
pub(super) fn heuristic<'t>(setting: Setting<'t>, _: &ThreadPool) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    Ok(setting.task.and_then(|task| Tokens::new(task, setting.starts)).map(|tokens| Box::new(tokens) as _))
}

impl<'c> Tokens<'c> {
    /// Follows the first bag.
    fn new(task: &'c Task, starts: &[u64]) -> Option<Self> {
        let variables = &task.variables;
        let bag = variables.fields.iter().position(|field| field.bag.is_some())?;
        let (counts, starts) = (variables.fields[bag].leaves.clone(), starts.chunks(variables.words));
        let (count, mut crowd, mut is_used) = (variables.all[counts.start].values - 1, 1, vec![false; counts.len()]);
        for members in starts.map(|start| Vec::from_iter(variables.members(bag, start))) {
            crowd = members.chunk_by(usize::eq).map(<[_]>::len).fold(crowd, usize::max);
            members.into_iter().for_each(|place| is_used[place] = true);
        }
        let mut shifts = Vec::new();
        for operator in &task.operators {
            let (shift, most) = shift(task, operator, bag)?;
            shift.steps.iter().for_each(|&(_, to)| is_used[to] = true);
            crowd = crowd.max(most);
            shifts.push(shift);
        }
        let core = (0..variables.all.len()).filter(|&variable| variables.all[variable].bits.is_some());
        let core = Projection::new(variables, variables.fitting(core, MOST_CORE));
        let scale = Scale::new(&task.operators, shifts.iter().map(|shift| shift.steps.len()));
        let (places, ranks, pdbs, assignment) = Default::default();
        let mut tokens = Self { task, bag, count, crowd, core, scale, shifts, places, ranks, pdbs, assignment };
        tokens.ranks = vec![NOWHERE; counts.len()];
        tokens.keep_places((0..counts.len()).filter(|&place| is_used[place]).collect());
        Some(tokens)
    }

    fn keep_places(&mut self, places: Vec<usize>) {
        self.ranks.fill(NOWHERE);
        places.iter().enumerate().for_each(|(rank, &place)| self.ranks[place] = rank);
        self.places = places;
    }

    /// The rows of a PDB of so many tokens.
    fn factor(&self, together: usize, shifts: &[Shift], context: Context) -> Result<Factor, Reason> {
        let (mut factor, mut before) = (Factor::new(&context.pool.budget)?, Vec::new());
        each_way(self.places.len(), together, |ranks| {
            context.pool.check()?;
            let after = Vec::from_iter(ranks.iter().map(|&rank| self.places[rank]));
            let is_possible = after.iter().all(|&place| count_of(&after, place) <= self.crowd);
            for (class, shift) in shifts.iter().enumerate().filter(|_| is_possible) {
                // Each step is taken by one of ours, or by another token.
                for ours in 0..1usize << shift.steps.len() {
                    if self.undo(shift, ours, &after, &mut before) {
                        before.iter_mut().for_each(|place| *place = self.ranks[*place]);
                        before.sort_unstable();
                        factor.add(
                            class,
                            number(&before),
                            self.scale.weight(shift.cost, ours.count_ones() as usize, shift.steps.len(), 0),
                        )?;
                    }
                }
            }
            factor.close()
        })?;
        Ok(factor)
    }

    /// Finds where our tokens were, if those steps can have been theirs whose bits are set.
    fn undo(&self, shift: &Shift, ours: usize, after: &[usize], before: &mut Vec<usize>) -> bool {
        after.clone_into(before);
        for (step, &(from, to)) in shift.steps.iter().enumerate() {
            if ours >> step & 1 == 0 {
                before.push(from);
            } else if let Some(token) = before[..after.len()].iter().position(|&place| place == to) {
                before[token] = from;
            } else {
                return false;
            }
        }
        let fits = before.iter().all(|&place| count_of(before, place) <= self.crowd)
            && shift.room.iter().all(|&(place, room)| count_of(before, place) <= room);
        before.truncate(after.len());
        fits
    }

    /// How many tokens a condition of the goal allows on each place.
    fn room(&self, goal: &Condition) -> Vec<usize> {
        let counts = self.task.variables.fields[self.bag].leaves.clone();
        let allowed = |place: usize| self.task.allowed(goal, counts.start + place).iter().map(usize::from);
        let needed = Vec::from_iter((0..counts.len()).map(|place| allowed(place).next().unwrap_or(0)));
        let spare = self.count.saturating_sub(needed.iter().sum());
        (0..counts.len()).map(|place| allowed(place).last().unwrap_or(0).min(needed[place] + spare)).collect()
    }

    /// `None` unless the goals have a home for each token between them, and not too many.
    fn assignment(&self) -> Option<Assignment> {
        let rooms = Vec::from_iter(self.task.loose_goals().iter().map(|goal| self.room(goal)));
        let room = |place: usize| rooms.iter().map(|room| room[place]).max().unwrap_or(0).min(self.crowd);
        let homes = self.places.iter().enumerate().flat_map(|(rank, &place)| std::iter::repeat_n(rank, room(place)));
        let homes = Some(Vec::from_iter(homes)).filter(|homes| (self.count..=MOST_HOMES).contains(&homes.len()))?;
        let steps = self
            .shifts
            .iter()
            .flat_map(|shift| shift.steps.iter().map(|&(from, to)| (self.ranks[from], self.ranks[to], shift.cost)));
        Some(Assignment::new(self.places.len(), steps.filter(|step| step.0.max(step.1) != NOWHERE), &homes))
    }

    /// The rows that a condition of the goal allows.
    fn homes(&self, together: usize, goal: &Condition, context: Context) -> Result<List<u32>, Reason> {
        let (room, mut rows) = (self.room(goal), List::new(&context.pool.budget));
        each_way(self.places.len(), together, |ranks| {
            let fits = ranks.iter().all(|&rank| count_of(ranks, rank) <= room[self.places[rank]]);
            if fits { rows.push(number(ranks) as u32) } else { Ok(()) }
        })?;
        Ok(rows)
    }

    fn pdb(&self, together: usize, context: Context) -> Result<Pdb, Reason> {
        let (task, pool) = (self.task, context.pool);
        let is_live =
            |shift: &Shift| shift.steps.iter().all(|&(from, to)| self.ranks[from].max(self.ranks[to]) != NOWHERE);
        let moves = task.operators.iter().zip(&self.shifts).filter(|(_, shift)| is_live(shift));
        let (shifts, class_of) = classes(moves.clone().map(|(_, shift)| Shift {
            room: shift.room.iter().copied().filter(|room| self.ranks[room.0] != NOWHERE).collect(),
            ..shift.clone()
        }));
        let seen = moves.map(|(operator, _)| self.core.see(task, operator, 0, self.scale, |_| false));
        let column = self.core.factor(&Vec::from_iter(class_of.into_iter().zip(seen)), pool)?;
        let goal = |goal: Condition| Ok([self.homes(together, &goal, context)?, self.core.allowed(&goal, pool)?]);
        let goals = task.loose_goals().into_iter().map(goal).collect::<Result<Vec<_>, Reason>>()?;
        let (row, goals) = (self.factor(together, &shifts, context)?, goals.iter().map(<[_; 2]>::each_ref).collect());
        context.cache.get(&Abstraction { row: &row, column: &column, classes: shifts.len(), goals, live: None }, pool)
    }

    /// The sum for single tokens, and the most that any few of them need beyond their part of it.
    fn total(&self, core: u32, ranks: &[usize], alone: &mut Vec<u32>) -> u32 {
        let entry = |ranks: &[usize]| self.pdbs[ranks.len() - 1].view().at(number(ranks) as u32, core);
        alone.clear();
        alone.extend(ranks.iter().map(|&rank| entry(&[rank])));
        let (sum, mut more) = (alone.iter().sum::<u32>(), 0);
        for c in (0..ranks.len()).filter(|_| self.pdbs.len() > 1 && sum < DEAD) {
            for b in 0..c {
                more = more.max(entry(&[ranks[b], ranks[c]]).saturating_sub(alone[b] + alone[c]));
                for a in (0..b).filter(|_| self.pdbs.len() > 2) {
                    more =
                        more.max(entry(&[ranks[a], ranks[b], ranks[c]]).saturating_sub(alone[a] + alone[b] + alone[c]));
                }
            }
            if sum + more >= DEAD {
                break;
            }
        }
        sum + more
    }

    /// The same with what each two need beyond their part, so that every token in the way of another counts. The second
    /// variant also gives each a home of its own, which misleads where homes must be filled in some order.
    fn rank(&self, variant: usize, core: u32, ranks: &[usize], alone: &mut Vec<u32>) -> u64 {
        let total = self.total(core, ranks, alone);
        if total >= DEAD {
            return u64::MAX;
        }
        let surplus = |(b, c): (usize, usize)| {
            self.pdbs[1].view().at(number(&[ranks[b], ranks[c]]) as u32, core).saturating_sub(alone[b] + alone[c])
        };
        let pairs = (0..ranks.len()).filter(|_| self.pdbs.len() > 1).flat_map(|c| (0..c).map(move |b| (b, c)));
        let crowding = CROWDING[variant] * pairs.map(surplus).sum::<u32>() / ranks.len() as u32;
        let assignment = self.assignment.as_ref().filter(|_| variant == 1);
        self.scale.cost((total + crowding).min(DEAD - 1)) + assignment.map_or(0, |it| it.surplus(ranks))
    }

    /// Shows `visit` the place of each state, its core, and the ranks of its tokens unless one lies on a dead place.
    fn each(&self, states: &[u64], mut visit: impl FnMut(usize, u32, Option<&[usize]>)) {
        let (variables, mut ranks) = (&self.task.variables, Vec::new());
        for (place, state) in states.chunks(variables.words).enumerate().filter(|_| !self.pdbs.is_empty()) {
            ranks.clear();
            ranks.extend(variables.members(self.bag, state).map(|place| self.ranks[place]));
            visit(place, self.core.id(state), Some(&ranks[..]).filter(|ranks| !ranks.contains(&NOWHERE)));
        }
    }

    /// How many entries a state has in a PDB of so many tokens.
    fn lookups(&self, together: usize) -> usize {
        ways((self.count + 1).saturating_sub(together), together)
    }
}

/// What an operator does to a bag, and the most tokens that it can leave on a place where it adds some.
fn shift(task: &Task, operator: &Operator, bag: usize) -> Option<(Shift, usize)> {
    let (counts, mut values) = (&task.variables.fields[bag].leaves, vec![0; task.variables.all.len()]);
    let (mut left, mut entered, mut crowd) = (Vec::new(), Vec::new(), 0);
    for (variable, source) in operator.effect.iter().filter(|entry| counts.contains(&entry.0)) {
        let mut after = |count| {
            values[*variable] = count;
            source.after(&values)
        };
        // A count that would pass the length of the bag is no real one, and stays at that.
        let before = task.allowed(&operator.precondition, *variable);
        let (least, place) = (before.iter().next()?, variable - counts.start);
        left.extend((after(least)..least).map(|_| place));
        entered.extend((least..after(least)).map(|_| place));
        crowd = crowd.max(if after(least) > least { after(before.iter().last()?).into() } else { 0 });
    }
    let room = operator.precondition.0.iter().filter(|entry| counts.contains(&entry.0));
    let room = room.filter_map(|&(variable, set)| Some((variable - counts.start, set.iter().last()?.into())));
    let room = room.filter(|&(_, room)| room + 1 < task.variables.all[counts.start].values).collect();
    let is_small = left.len() == entered.len() && left.len() <= MOST_TOGETHER;
    let cost = if left.is_empty() { 0 } else { operator.cost };
    is_small.then(|| (Shift { room, steps: left.into_iter().zip(entered).collect(), cost }, crowd))
}

impl Heuristic for Tokens<'_> {
    fn raise(&self, _: Direction, states: &[u64], estimates: &mut [u64]) {
        let mut alone = Vec::new();
        self.each(states, |place, core, ranks| {
            let total = ranks.map_or(DEAD, |ranks| self.total(core, ranks, &mut alone));
            estimates[place] = self.scale.cost(total).max(estimates[place]);
        });
    }
}

impl Refinable for Tokens<'_> {
    fn price(&self) -> Option<Price> {
        let together = Some(self.pdbs.len() + 1).filter(|&together| together <= MOST_TOGETHER.min(self.count))?;
        let (rows, columns) = (ways(self.places.len(), together) as u64, self.core.size() as u64);
        let work = rows * columns * 4 + self.shifts.len() as u64 * (1000 + 20 * rows + 4 * columns);
        (rows <= MOST_IDS as u64 && self.lookups(together) <= MOST_LOOKUPS)
            .then_some(Price { work, bytes: rows * columns })
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let mut pdb = self.pdb(self.pdbs.len() + 1, context)?;
        while self.pdbs.is_empty() {
            let is_live = |row: u32| (0..self.core.size() as u32).any(|column| pdb.view().at(row, column) < DEAD);
            let live =
                Vec::from_iter((0..).zip(&self.places).filter_map(|(row, &place)| is_live(row).then_some(place)));
            if live.len() == self.places.len() {
                break;
            }
            // Without the moves of other tokens onto dead places, more may be dead.
            self.keep_places(live);
            pdb = self.pdb(1, context)?;
        }
        self.assignment = self.assignment.take().or_else(|| self.assignment());
        self.pdbs.push(pdb);
        Ok(())
    }

    fn work(&self) -> Work {
        (1..=self.pdbs.len()).map(|together| 3 * self.lookups(together) as Work).sum()
    }

    fn variants(&self) -> usize {
        CROWDING.len()
    }

    fn rank_work(&self) -> Work {
        self.work() + 3 * (self.count * self.count) as Work
    }

    fn add_ranks(&self, variant: usize, states: &[u64], sums: &mut [u64]) {
        let mut alone = Vec::new();
        self.each(states, |place, core, ranks| {
            let rank = ranks.map_or(u64::MAX, |ranks| self.rank(variant, core, ranks, &mut alone));
            sums[place] = sums[place].saturating_add(rank);
        });
    }

    fn describe(&self) -> Vec<String> {
        let (variables, together) = (&self.task.variables, ["", ", and in twos", ", and in twos and threes"]);
        let with = if self.core.variables.is_empty() {
            String::new()
        } else {
            format!(", with {}", variables.describe(&self.core.variables))
        };
        let name = &variables.fields[self.bag].name;
        let describe = |largest: usize| {
            format!("the ways home and dead places of each of {name} alone{}{with}", together[largest])
        };
        self.pdbs.len().checked_sub(1).map(describe).into_iter().collect()
    }
}
