//! A digit that follows a few pieces. Its values are *patterns*: states in which those have labels, and the rest are blank.

use std::hash::BuildHasher;

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::Crew;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{EMPTY, Pieces, Shuffle, identity, inverse};
use crate::derive::case::Guard;
use crate::derive::set::Set;
use crate::derive::table::Scale;
use crate::derive::table::digit::{Digit, edge};

/// Marks a value after a move that may change the entry of a table.
pub(super) const CHARGED: u32 = 1 << 31;

/// Something to follow. Pieces are given by their family and their code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Track {
    Place(usize, u8),
    /// Its place, and its rider's twist.
    Sided(usize, u8),
    /// All the codes of a twisted family, whoever has them.
    Twists(usize),
}

impl Track {
    pub(super) fn family(self) -> usize {
        let (Self::Place(family, _) | Self::Sided(family, _) | Self::Twists(family)) = self;
        family
    }
}

/// What a digit pays for.
#[derive(Clone, Copy)]
pub(super) struct Pay<'a> {
    pub(super) scale: Scale,
    /// For each move, among how many changed lanes its cost is shared. Without this it is not shared.
    pub(super) shares: Option<&'a [usize]>,
    /// Whether it pays the costs that are not shared.
    pub(super) pays_whole: bool,
    /// Its first so many tracks are in other tables of a sum too, and pay for nothing.
    pub(super) free_tracks: usize,
}

pub(super) struct Pattern {
    /// The spots of the families that it looks at, and the label of each sticker.
    spots: Vec<u8>,
    labels: [u8; 256],
    width: usize,
    patterns: List<u8>,
    index: HashTable<u32>,
    lease: Lease,
    /// It has only patterns that lead to a goal, and then one value that stands for all others.
    pub(super) digit: Digit,
    /// The values that each of the loose goals allows.
    pub(super) goals: Vec<List<u32>>,
    /// For each value, the value after each move, by its slot.
    pub(super) next: List<u32>,
}

/// A move on the spots of a pattern, followed backward.
struct Undo {
    order: Vec<u8>,
    /// These look at the pattern after the move.
    demands: Vec<(usize, Set)>,
    extras: Vec<(usize, Vec<u64>)>,
    /// The spots of the lanes that it changes.
    changes: Vec<usize>,
}

/// One way to fill a lane: the stock that it takes from, and the labels that it puts on spots.
type Choice = (usize, Vec<(usize, u8)>);

/// Patterns are too short for a call to pay.
#[inline]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(&a, &b)| u128::from_ne_bytes(a) == u128::from_ne_bytes(b))
}

impl Pattern {
    /// It fails as if memory were short if there are more than `most` patterns.
    pub(super) fn new(pieces: &Pieces, tracks: &[Track], pay: Pay, most: usize, crew: &Crew) -> Result<Self, Reason> {
        let (mut labels, mut spots) = ([EMPTY; 256], Set::default());
        for (label, &track) in (1..=u8::MAX).zip(tracks) {
            let rider = pieces.families[track.family()].rider.filter(|_| matches!(track, Track::Sided(..)));
            for family in std::iter::once(track.family()).chain(rider).map(|family| &pieces.families[family]) {
                spots = spots | family.spots().map(|spot| spot as u8).collect();
                match track {
                    Track::Place(_, code) | Track::Sided(_, code) => {
                        labels[usize::from(family.leads[usize::from(code)])] = label
                    }
                    Track::Twists(_) => family.all_leads().iter().for_each(|lead| labels[usize::from(lead)] = label),
                }
            }
        }
        let (budget, width) = (&crew.budget, spots.len().max(1).next_multiple_of(16));
        let (patterns, digit, next, lease) =
            (List::new(budget), Digit::new(budget)?, List::new(budget), budget.lease());
        let (spots, index, goals) = (spots.iter().collect(), HashTable::new(), Vec::new());
        let mut pattern = Self { spots, labels, width, patterns, index, lease, digit, goals, next };
        for goal in &pieces.loose_goals {
            let homes = pattern.homes(pieces, tracks, goal, most, crew)?;
            pattern.goals.push(homes);
        }
        pattern.explore(pieces, pay, most, crew).map(|()| pattern)
    }

    /// The value that stands for the patterns which lead to no goal.
    pub(super) fn dead(&self) -> u32 {
        self.index.len() as u32
    }

    /// The value of a state whose sticker on each spot is given.
    pub(super) fn value(&self, sticker: impl Fn(usize) -> u8) -> u32 {
        let mut pattern = [EMPTY; 256];
        pattern
            .iter_mut()
            .zip(&self.spots)
            .for_each(|(label, &spot)| *label = self.labels[usize::from(sticker(spot.into()))]);
        self.find(&pattern[..self.width]).unwrap_or(self.dead())
    }

    /// The label that a value has on a spot.
    pub(super) fn label(&self, value: usize, spot: usize) -> u8 {
        self.place(spot).map_or(EMPTY, |place| self.patterns[value * self.width + place])
    }

    /// Whether it knows enough to tell if a demand holds.
    pub(super) fn decides(&self, pieces: &Pieces, &(spot, stickers): &(u8, Set)) -> bool {
        let family = pieces.families.iter().find(|family| family.spots().contains(&spot.into())).expect("it is a spot");
        let all = family.all_leads() | if family.is_plain() { Set::default() } else { Set::of(EMPTY) };
        self.place(spot.into()).is_some()
            && (self.labels_of(all & stickers) & self.labels_of(all - stickers)).is_empty()
    }

    fn labels_of(&self, stickers: Set) -> Set {
        stickers.iter().map(|sticker| self.labels[usize::from(sticker)]).collect()
    }

    fn place(&self, spot: usize) -> Option<usize> {
        self.spots.binary_search(&(spot as u8)).ok()
    }

    #[inline]
    fn find(&self, pattern: &[u8]) -> Option<u32> {
        let is_it = |&value: &u32| is_same(&self.patterns[value as usize * self.width..], pattern);
        self.index.find(FixedState::default().hash_one(pattern), is_it).copied()
    }

    fn intern(&mut self, pattern: &[u8], most: usize) -> Result<u32, Reason> {
        if let Some(value) = self.find(pattern) {
            return Ok(value);
        }
        let (value, hash) = (self.index.len(), |pattern: &[u8]| FixedState::default().hash_one(pattern));
        (value < most).then_some(()).ok_or(Reason::Memory)?;
        if value == self.index.capacity() {
            self.lease.resize(20 * value as u64)?;
        }
        self.patterns.extend(pattern)?;
        self.index.insert_unique(hash(pattern), value as u32, |&value| {
            hash(&self.patterns[value as usize * self.width..][..self.width])
        });
        Ok(value as u32)
    }

    /// The ways to fill each lane that it looks at under a guard, and the stocks that they take from.
    fn choices(&self, pieces: &Pieces, tracks: &[Track], goal: &Guard) -> (Vec<Vec<Choice>>, Vec<usize>) {
        let (mut lanes, mut stocks) = (Vec::new(), Vec::new());
        for (index, family) in
            pieces.families.iter().enumerate().filter(|(index, _)| tracks.iter().any(|track| track.family() == *index))
        {
            let label = |lead: u8| self.labels[usize::from(lead)];
            // There is a stock for each label, the blank among them.
            let first = stocks.len();
            stocks.resize(first + 1 + tracks.len(), 0);
            family
                .all_leads()
                .iter()
                .for_each(|lead| stocks[first + usize::from(label(lead))] += pieces.counts[usize::from(lead)]);
            for (place, &lane) in family.lanes.iter().enumerate() {
                let (codes, mut choices) = (pieces.cases.allowed(goal, lane).iter(), Vec::new());
                let put = |family: &super::Family, twist, label| {
                    (self.place(family.spot(place, twist)).expect("it is looked at"), label)
                };
                for code in codes.filter(|&code| !family.is_plain() || family.leads[usize::from(code)] != EMPTY) {
                    let (lead, twist) = if family.is_plain() {
                        (family.leads[usize::from(code)], 0)
                    } else {
                        (family.all_leads().iter().next().unwrap_or(EMPTY), code)
                    };
                    let (stock, own) = (first + usize::from(label(lead)), put(family, twist, label(lead)));
                    match family
                        .rider
                        .map(|rider| &pieces.families[rider])
                        .filter(|_| tracks.contains(&Track::Sided(index, code)))
                    {
                        Some(rider) => choices.extend(
                            pieces
                                .cases
                                .allowed(goal, rider.lanes[place])
                                .iter()
                                .map(|twist| (stock, vec![own, put(rider, twist, own.1)])),
                        ),
                        None if own.1 == EMPTY && choices.iter().any(|choice: &Choice| choice.0 == stock) => {}
                        None => choices.push((stock, vec![own])),
                    }
                }
                lanes.push(choices);
            }
        }
        (lanes, stocks)
    }

    /// Numbers the patterns that a guard allows.
    fn homes(
        &mut self,
        pieces: &Pieces,
        tracks: &[Track],
        goal: &Guard,
        most: usize,
        crew: &Crew,
    ) -> Result<List<u32>, Reason> {
        let (mut lanes, mut stocks) = self.choices(pieces, tracks, goal);
        lanes.sort_by_key(Vec::len);
        let (mut homes, mut pattern, mut taken, mut next) =
            (List::new(&crew.budget), vec![EMPTY; self.width], Vec::new(), 0);
        for round in 0..4 * (most + 1) * (lanes.len() + 1) {
            crew.check_at(round)?;
            if taken.len() == lanes.len() {
                homes.push(self.intern(&pattern, most)?)?;
            }
            let choices = lanes.get(taken.len()).map_or(&[][..], Vec::as_slice);
            if let Some(choice) = (next..choices.len()).find(|&choice| stocks[choices[choice].0] > 0) {
                stocks[choices[choice].0] -= 1;
                choices[choice].1.iter().for_each(|&(place, label)| pattern[place] = label);
                taken.push(choice);
                next = 0;
            } else {
                let Some(last) = taken.pop() else { return Ok(homes) };
                let (stock, labels) = &lanes[taken.len()][last];
                stocks[*stock] += 1;
                labels.iter().for_each(|&(place, _)| pattern[place] = EMPTY);
                next = last + 1;
            }
        }
        Err(Reason::Memory)
    }

    fn undo(&self, pieces: &Pieces, shuffle: &Shuffle, free_tracks: usize) -> Undo {
        let (mut order, after) = (identity(self.width), inverse(&shuffle.order));
        let place_after = |spot: u8| self.place(after[usize::from(spot)].into());
        order
            .iter_mut()
            .zip(&self.spots)
            .for_each(|(from, &spot)| *from = place_after(spot).expect("families are closed") as u8);
        let demands = shuffle
            .demands
            .0
            .iter()
            .filter_map(|&(spot, stickers)| Some((place_after(spot)?, self.labels_of(stickers))));
        let by_label = |prices: &[u64]| {
            let mut least = vec![u64::MAX; 256];
            self.labels
                .iter()
                .zip(prices)
                .for_each(|(&label, &price)| least[usize::from(label)] = price.min(least[usize::from(label)]));
            least[..=free_tracks].fill(0);
            least
        };
        let extras = shuffle
            .extras
            .iter()
            .filter_map(|&(spot, prices)| Some((place_after(spot)?, by_label(&pieces.prices[prices]))));
        let changes = shuffle.changes.iter().flat_map(|&(family, place)| {
            pieces.families[family].spot(place, 0)..pieces.families[family].spot(place + 1, 0)
        });
        Undo {
            order,
            demands: demands.collect(),
            extras: extras.collect(),
            changes: changes.filter_map(|spot| self.place(spot)).collect(),
        }
    }

    /// Goes backward from the goals.
    fn explore(&mut self, pieces: &Pieces, pay: Pay, most: usize, crew: &Crew) -> Result<(), Reason> {
        let moves = Vec::from_iter(pieces.moves.iter().map(|shuffle| self.undo(pieces, shuffle, pay.free_tracks)));
        let (mut after, mut before) = (vec![EMPTY; self.width], vec![EMPTY; self.width]);
        while let value = self.digit.size()
            && value < self.index.len()
        {
            crew.check_at(value | (1023 - 15))?;
            after.copy_from_slice(&self.patterns[value * self.width..][..self.width]);
            for (class, undo) in moves
                .iter()
                .enumerate()
                .filter(|(_, undo)| undo.demands.iter().all(|(place, labels)| labels.has(after[*place])))
            {
                pieces.cpu.shuffle(&after, &undo.order, &mut before);
                let from = if is_same(&before, &after) { value } else { self.intern(&before, most)? as usize };
                let (own, shares) = match pay.shares.map_or(0, |shares| shares[class]) {
                    0 => (pay.pays_whole.into(), 1),
                    shares => (
                        undo.changes.iter().filter(|&&place| usize::from(after[place]) > pay.free_tracks).count(),
                        shares,
                    ),
                };
                let extra = undo.extras.iter().map(|(place, prices)| prices[usize::from(after[*place])]).sum();
                let charge = if own == 0 && extra == 0 {
                    0
                } else {
                    pay.scale.charge(pieces.moves[class].cost, own, shares, extra)
                };
                self.digit.add(class, from, charge)?;
            }
            self.digit.close()?;
        }
        self.digit.close()?;
        self.next =
            List::filled(&crew.budget, self.dead() | CHARGED, self.digit.size() * moves.len(), || crew.check())?;
        for (value, &edge) in
            (0..self.dead()).flat_map(|value| self.digit.edges(value as usize).iter().map(move |edge| (value, edge)))
        {
            self.next[edge::from(edge) * moves.len() + pieces.slots[edge::class(edge)]] =
                value | if edge::charge(edge) > 0 { CHARGED } else { 0 };
        }
        Ok(())
    }
}
