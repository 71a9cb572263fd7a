//! A puzzle of pieces as a permutation group, whether its model has pieces with twists or only coloured facelets.
//!
//! Two spots belong to one *place* if every move keeps them together. A sticker is known by all that lies on its place,
//! so an orbit of spots that only follows another is left out. What is left are *points*. The ways to take the points of
//! each place to one another, which commute with all moves, are the *twists* of an orbit.

use std::ops::Range;

use fewest_search::parts::Cpu;

use crate::groups::permutation::{identity, inverse};
use crate::heuristics::pdb::factor::classes;
use crate::heuristics::pieces::puzzle::Pieces;
use crate::task::Set;

/// A set of moves is a word.
pub(super) const MOST_MOVES: usize = 64;

pub(super) struct Orbit {
    pub(super) points: Vec<u8>,
    /// One point of each of its places.
    pub(super) places: Range<usize>,
    /// Permutations of all points.
    pub(super) twists: Vec<Vec<u8>>,
    /// Whether the twists that a move gives its pieces add up to none.
    pub(super) is_balanced: bool,
    pub(super) family: usize,
}

/// A state has a *label* on each point: the least point that the sticker there may end on.
pub(super) struct Twisty {
    pub(super) cpu: Cpu,
    /// The first points stand for the places.
    pub(super) points: usize,
    /// The bytes of a state or a permutation. Those past the points stay where they are.
    pub(super) width: usize,
    pub(super) orbits: Vec<Orbit>,
    /// They all differ, and change something.
    pub(super) moves: Vec<Vec<u8>>,
    /// Which move of the pieces each is.
    pub(super) shuffles: Vec<usize>,
    pub(super) cost: u64,
    pub(super) goal: Vec<u8>,
    /// Whether a state is a permutation, so that moves can also be made at the end of a solution.
    pub(super) is_distinct: bool,
    /// Whether the inverse of a state is as far from the goal.
    pub(super) is_invertible: bool,
    /// For each point, its orbit and the spots of its place; and the label for each orbit and stickers on those.
    spots: Vec<(usize, Vec<u8>)>,
    labels: foldhash::HashMap<(usize, Vec<u8>), u8>,
}

/// An orbit of spots, and each map of it that commutes with the moves, as a list of images.
struct Cover {
    spots: Vec<u8>,
    maps: Vec<Vec<u8>>,
}

/// The spots that the moves make of `from`, and the same of `to`, unless a spot would have two images.
fn equivariant(pieces: &Pieces, from: u8, to: u8) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut spots, mut images, mut known, mut done) = (vec![from], vec![to], [None; 256], 0);
    known[usize::from(from)] = Some(to);
    while done < spots.len() {
        for shuffle in &pieces.moves {
            let [spot, image] = [spots[done], images[done]].map(|spot| shuffle.order[usize::from(spot)]);
            match known[usize::from(spot)].replace(image) {
                None => _ = (spots.push(spot), images.push(image)),
                Some(known) => (known == image).then_some(())?,
            }
        }
        done += 1;
    }
    Some((spots, images))
}

/// The orbits that follow no other.
fn covers(pieces: &Pieces) -> Vec<Cover> {
    let (all, mut orbits, mut seen) = (|| (0..=u8::MAX).take(pieces.width), Vec::new(), Set::default());
    for spot in all() {
        if !seen.has(spot) {
            let (spots, _) = equivariant(pieces, spot, spot).expect("the identity is a map");
            seen = seen | spots.iter().copied().collect();
            orbits.push(spots);
        }
    }
    orbits.sort_by_key(|spots| std::cmp::Reverse(spots.len()));
    let (mut covers, mut covered) = (Vec::new(), Set::default());
    for spots in orbits {
        if !covered.has(spots[0]) {
            let maps = Vec::from_iter(all().filter_map(|to| Some(equivariant(pieces, spots[0], to)?.1)));
            covered = covered | maps.iter().flatten().copied().collect();
            covers.push(Cover { spots, maps });
        }
    }
    covers
}

impl Cover {
    /// The spots of the place of one of its own.
    fn place(&self, index: usize) -> Vec<u8> {
        self.maps.iter().map(|images| images[index]).collect()
    }

    /// What a state has on each of its spots' places.
    fn read(&self, state: &[u8]) -> Vec<Vec<u8>> {
        let stickers = |index| self.place(index).into_iter().map(|spot| state[usize::from(spot)]).collect();
        (0..self.spots.len()).map(stickers).collect()
    }

    /// The kinds of sticker that the starts have, and for each spot those that the goal allows. `None` unless those
    /// sets part the kinds and just fill their spots, so that the goal is a colouring.
    fn goal(&self, pieces: &Pieces) -> Option<(Vec<Vec<u8>>, Vec<Set>)> {
        let mut starts = pieces.starts.chunks(pieces.width).map(|start| {
            let mut own = self.read(start);
            own.sort_unstable();
            own
        });
        let first = starts.next()?;
        starts.all(|start| start == first).then_some(())?;
        let (kinds, kind_of) = classes(first.into_iter());
        let allowed = |index| {
            let (place, demands) = (self.place(index), &pieces.goals[0].0);
            let meets = |stickers: &[u8]| {
                place
                    .iter()
                    .zip(stickers)
                    .all(|(spot, &sticker)| demands.iter().all(|it| it.0 != *spot || it.1.has(sticker)))
            };
            Set::below(kinds.len()).filter(|kind| meets(&kinds[usize::from(kind)]))
        };
        let mut sets = Vec::from_iter((0..self.spots.len()).map(allowed));
        let is_full = |sets: &[Set], set: Set| {
            sets.iter().filter(|&&other| other == set).count()
                == kind_of.iter().filter(|&&kind| set.has(kind as u8)).count()
        };
        let meets = |a: Set, b: Set| a != b && !(a & b).is_empty();
        while let Some(&full) =
            sets.iter().find(|&&set| sets.iter().any(|&other| meets(set, other)) && is_full(&sets, set))
        {
            sets.iter_mut().filter(|set| **set != full).for_each(|set| *set = *set - full);
        }
        sets.iter().all(|&set| is_full(&sets, set)).then_some((kinds, sets))
    }
}

impl Twisty {
    /// `None` unless the moves have no preconditions and one cost, and the goal is a colouring.
    pub(super) fn new(pieces: &Pieces) -> Option<Self> {
        let cost = pieces.plain_cost().filter(|_| pieces.goals.len() == 1)?;
        pieces.moves.iter().all(|shuffle| shuffle.demands.0.is_empty()).then_some(())?;
        let goals = covers(pieces).into_iter().map(|cover| Some((cover.goal(pieces)?, cover)));
        let mut covers = goals.collect::<Option<Vec<_>>>()?;
        covers.retain(|((_, sets), _)| sets.iter().any(|&set| set != sets[0]));
        // Each point as its orbit and its index there, those that stand for places first.
        let stands = |&(orbit, index): &(usize, usize)| {
            let cover = &covers[orbit].1;
            cover.place(index).iter().all(|spot| *spot >= cover.spots[index] || !cover.spots.contains(spot))
        };
        let all = covers
            .iter()
            .enumerate()
            .flat_map(|(orbit, (_, cover))| (0..cover.spots.len()).map(move |index| (orbit, index)));
        let (mut all, others): (Vec<_>, Vec<_>) = all.partition(stands);
        let places = all.len();
        all.extend(others);
        let (points, width, mut point_of) = (all.len(), all.len().next_multiple_of(16), [0; 256]);
        all.iter()
            .zip(0..=u8::MAX)
            .for_each(|(&(orbit, index), point)| point_of[usize::from(covers[orbit].1.spots[index])] = point);
        let on_points = |spot: &dyn Fn(usize, usize) -> u8| {
            let mut order = identity(width);
            order
                .iter_mut()
                .zip(&all)
                .for_each(|(to, &(orbit, index))| *to = point_of[usize::from(spot(orbit, index))]);
            order
        };
        let (mut moves, mut shuffles) = (Vec::new(), Vec::new());
        for (index, shuffle) in pieces.moves.iter().enumerate() {
            let order = on_points(&|orbit, index| shuffle.order[usize::from(covers[orbit].1.spots[index])]);
            if order != identity(width) && !moves.contains(&order) {
                (moves.len() < MOST_MOVES).then(|| (moves.push(order), shuffles.push(index)))?;
            }
        }
        let (mut goal, mut labels) = (identity(width), foldhash::HashMap::default());
        for (&(orbit, index), point) in all.iter().zip(0..=u8::MAX) {
            let (kinds, sets) = &covers[orbit].0;
            for kind in sets[index].iter() {
                goal[usize::from(point)] = *labels.entry((orbit, kinds[usize::from(kind)].clone())).or_insert(point);
            }
        }
        let orbits = covers.iter().enumerate().map(|(own, (_, cover))| {
            let maps = cover.maps.iter().filter(|images| cover.spots.contains(&images[0]));
            let twist = |images: &Vec<u8>| {
                on_points(&|orbit, index| if orbit == own { images[index] } else { covers[orbit].1.spots[index] })
            };
            let (twists, end) =
                (Vec::from_iter(maps.map(twist)), |orbit| all[..places].partition_point(|it| it.0 < orbit));
            let family = pieces.families.iter().position(|family| family.spots().contains(&cover.spots[0].into()));
            let family = family.map_or(0, |family| pieces.families[family].host.unwrap_or(family));
            let points = cover.spots.iter().map(|&spot| point_of[usize::from(spot)]).collect();
            let orbit = Orbit { points, places: end(own)..end(own + 1), twists, is_balanced: false, family };
            Orbit { is_balanced: moves.iter().all(|order| orbit.is_kept_balanced(order)), ..orbit }
        });
        let spots = all.iter().map(|&(orbit, index)| (orbit, covers[orbit].1.place(index))).collect();
        let (orbits, cpu, is_distinct) = (orbits.collect(), pieces.cpu, goal == identity(width));
        let is_invertible = is_distinct && moves.iter().all(|order| moves.contains(&inverse(order)));
        (!moves.is_empty()).then_some(Self {
            cpu,
            points,
            width,
            orbits,
            moves,
            shuffles,
            cost,
            goal,
            is_distinct,
            is_invertible,
            spots,
            labels,
        })
    }

    /// The labels of a state that a start leads to.
    pub(super) fn read(&self, state: &[u8]) -> Vec<u8> {
        let mut labels = identity(self.width);
        for (label, (orbit, spots)) in labels.iter_mut().zip(&self.spots) {
            *label = self.labels[&(*orbit, spots.iter().map(|&spot| state[usize::from(spot)]).collect())];
        }
        labels
    }

    /// The parity of the moves that solve a state, if every move is odd on the places of some orbit.
    pub(super) fn parity(&self, state: &[u8]) -> Option<u64> {
        let mut orbits = self.orbits.iter().filter(|_| self.is_distinct);
        orbits.find(|orbit| self.moves.iter().all(|order| orbit.parity(order) == 1)).map(|orbit| orbit.parity(state))
    }
}

impl Orbit {
    /// The twist that takes one of its points to the one that stands for their place.
    pub(super) fn untwist(&self, point: u8) -> &[u8] {
        let untwists = |twist: &&Vec<u8>| self.places.contains(&twist[usize::from(point)].into());
        self.twists.iter().find(untwists).expect("every place has a point that stands for it")
    }

    fn is_kept_balanced(&self, order: &[u8]) -> bool {
        let twists = order[self.places.clone()].iter().map(|&from| self.untwist(from));
        twists.fold(self.points[0], |point, twist| twist[usize::from(point)]) == self.points[0]
    }

    /// That of what a permutation does to its places.
    fn parity(&self, order: &[u8]) -> u64 {
        let places =
            Vec::from_iter(order[self.places.clone()].iter().map(|&from| self.untwist(from)[usize::from(from)]));
        let inversions = places.iter().enumerate().map(|(index, a)| places[..index].iter().filter(|&b| b > a).count());
        inversions.sum::<usize>() as u64 % 2
    }
}
