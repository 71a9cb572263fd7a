//! A task in spots and stickers.

use fewest_search::memory::Lease;
use fewest_search::parts::Cpu;

use crate::groups::permutation::product;
use crate::task::{Condition, Set, Task};

/// What a spot without a sticker holds.
pub(super) const EMPTY: u8 = 0;

pub(super) struct Family {
    pub(super) variables: Vec<usize>,
    pub(super) first_spot: usize,
    /// The spots of a variable: 1 if it is plain.
    pub(super) twists: usize,
    /// How many of them have a sticker. That is all, if twists only ever add to a rider; else only the variable's own
    /// value.
    pub(super) sides: usize,
    pub(super) host: Option<usize>,
    pub(super) rider: Option<usize>,
    /// For a plain family, the sticker of each value. For a rider, the *lead* of each value of its host: the sticker on
    /// the spot of the rider's value, which the other sides follow. For any other family, its one lead.
    pub(super) leads: Vec<u8>,
}

impl Family {
    pub(super) fn spots(&self) -> std::ops::Range<usize> {
        self.first_spot..self.spot(self.variables.len(), 0)
    }

    pub(super) fn spots_of(&self, place: usize) -> std::ops::Range<usize> {
        self.spot(place, 0)..self.spot(place + 1, 0)
    }

    pub(super) fn spot(&self, place: usize, twist: u8) -> usize {
        self.first_spot + place * self.twists + usize::from(twist)
    }

    pub(super) fn is_plain(&self) -> bool {
        self.twists == 1
    }

    pub(super) fn all_leads(&self) -> Set {
        self.leads.iter().copied().filter(|&lead| lead != EMPTY).collect()
    }
}

/// The stickers that some spots must have, the strictest first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Demands(pub(super) Vec<(u8, Set)>);

impl Demands {
    #[inline]
    pub(super) fn hold(&self, state: &[u8]) -> bool {
        self.0.iter().all(|(spot, stickers)| stickers.has(state[usize::from(*spot)]))
    }
}

#[derive(Hash)]
pub(super) struct Shuffle {
    pub(super) demands: Demands,
    /// The spot that each spot gets its sticker from.
    pub(super) order: Vec<u8>,
    pub(super) cost: u64,
    /// What the sticker on a spot costs besides, by a place among the puzzle's `prices`.
    pub(super) extras: Vec<(u8, usize)>,
    /// The variables that it changes, as a family and a place. A rider counts as its host.
    pub(super) changes: Vec<(usize, usize)>,
}

pub(super) struct Pieces<'c> {
    pub(super) task: &'c Task,
    pub(super) cpu: Cpu,
    /// The bytes of a state: its spots, and empty ones up to a multiple of 16.
    pub(super) width: usize,
    pub(super) families: Vec<Family>,
    /// How often each sticker occurs.
    pub(super) counts: [usize; 256],
    pub(super) moves: Vec<Shuffle>,
    /// Each move's place in the rows of a table of moves. Those with the same precondition are neighbours there, as
    /// they are looked up together.
    pub(super) slots: Vec<usize>,
    pub(super) prices: Vec<Vec<u64>>,
    pub(super) goals: Vec<Demands>,
    pub(super) loose_goals: Vec<Condition>,
    /// With the field whose domain drops a move, or `None` for a fault.
    pub(super) mishaps: Vec<(Demands, Option<usize>)>,
    /// End to end.
    pub(super) starts: Vec<u8>,
    pub(super) _lease: Lease,
}

impl Pieces<'_> {
    /// A state, or another order, after a move.
    pub(super) fn shuffled(&self, state: &[u8], order: &[u8]) -> Vec<u8> {
        product(self.cpu, state, order)
    }

    /// What a move costs in a state, if it can be made.
    pub(super) fn cost(&self, shuffle: usize, state: &[u8]) -> Option<u64> {
        let Shuffle { demands, cost, extras, .. } = &self.moves[shuffle];
        let extras = extras.iter().map(|&(spot, prices)| self.prices[prices][usize::from(state[usize::from(spot)])]);
        demands.hold(state).then(|| cost + extras.sum::<u64>())
    }

    /// The stickers of a state that is given by its values.
    pub(super) fn stickers(&self, values: &[u8]) -> Vec<u8> {
        let mut state = vec![EMPTY; self.width];
        for family in &self.families {
            for (place, &variable) in family.variables.iter().enumerate() {
                let (piece, twist) = match family.host {
                    _ if family.is_plain() => (values[variable], 0),
                    Some(host) => (values[self.families[host].variables[place]], values[variable]),
                    None => (0, values[variable]),
                };
                for side in 0..family.sides {
                    let twist = (usize::from(twist) + side) % family.twists;
                    state[family.spot(place, twist as u8)] = family.leads[usize::from(piece)] + side as u8;
                }
            }
        }
        state
    }

    /// The packed state of some stickers.
    pub(super) fn pack(&self, state: &[u8]) -> Vec<u64> {
        let mut values = vec![0; self.task.variables.all.len()];
        for family in &self.families {
            let leads = family.all_leads();
            for (&variable, spots) in family.variables.iter().zip(state[family.spots()].chunks(family.twists)) {
                let value = match spots {
                    [sticker] => family.leads.iter().position(|lead| lead == sticker),
                    _ => spots.iter().position(|&sticker| leads.has(sticker)),
                };
                values[variable] = value.expect("each lane has a lead") as u8;
            }
        }
        self.task.variables.pack(&values)
    }

    /// For each spot, the stickers that a condition leaves possible, but for empty ones.
    pub(super) fn possible(&self, condition: &Condition) -> Vec<Set> {
        let mut possible = vec![Set::default(); self.width];
        for family in &self.families {
            for (place, &variable) in family.variables.iter().enumerate() {
                let (pieces, twists) = match family.host {
                    _ if family.is_plain() => (self.task.allowed(condition, variable), Set::of(0)),
                    Some(host) => (
                        self.task.allowed(condition, self.families[host].variables[place]),
                        self.task.allowed(condition, variable),
                    ),
                    None => (Set::of(0), self.task.allowed(condition, variable)),
                };
                for lead in pieces.iter().map(|piece| family.leads[usize::from(piece)]).filter(|&lead| lead != EMPTY) {
                    for (twist, side) in
                        twists.iter().flat_map(|twist| (0..family.sides).map(move |side| (twist, side)))
                    {
                        possible[family.spot(place, ((usize::from(twist) + side) % family.twists) as u8)]
                            .add(lead + side as u8);
                    }
                }
            }
        }
        possible
    }

    /// The families for which a condition names one state that tells all their spots apart, and that state.
    pub(super) fn named_by(&self, goal: &Condition) -> (Vec<bool>, Vec<u8>) {
        let only = Vec::from_iter(self.possible(goal).into_iter().map(|stickers| stickers.only().unwrap_or(EMPTY)));
        let is_named = |family: &Family| {
            let stickers = Set::from_iter(only[family.spots()].iter().copied());
            stickers.len() == family.spots().len()
                && stickers.iter().all(|sticker| self.counts[usize::from(sticker)] == 1)
        };
        (self.families.iter().map(is_named).collect(), only)
    }

    /// Depth-first search needs this to end.
    pub(super) fn has_no_free_moves(&self) -> bool {
        self.moves.iter().all(|shuffle| shuffle.cost > 0)
    }

    /// The cost of every move, if that is one and the same, and nothing can go wrong.
    pub(super) fn plain_cost(&self) -> Option<u64> {
        let cost = self.moves.first().filter(|_| self.mishaps.is_empty())?.cost;
        self.moves.iter().all(|shuffle| shuffle.cost == cost && shuffle.extras.is_empty()).then_some(cost)
    }

    /// The packed states of a solution that has been found in other terms, from one of the starts on. Each step is the
    /// first of some moves that can be made.
    pub(super) fn solution<'m>(&self, start: usize, steps: impl Iterator<Item = &'m [usize]>) -> Vec<Vec<u64>> {
        let mut state = self.starts[start * self.width..][..self.width].to_vec();
        let mut states = vec![self.pack(&state)];
        for moves in steps {
            let made = moves.iter().map(|&index| &self.moves[index]).find(|shuffle| shuffle.demands.hold(&state));
            state = self.shuffled(&state, &made.expect("each step of a solution can be made").order);
            states.push(self.pack(&state));
        }
        assert!(self.goals.iter().any(|goal| goal.hold(&state)), "a solution ends in a goal");
        states
    }

    /// The field of a family.
    pub(super) fn name(&self, family: usize) -> &str {
        &self.task.variables.field(self.families[family].variables[0]).name
    }
}
