//! A puzzle of pieces as a board: a graph of cells, along whose edges the blank trades places with a tile.

use std::ops::Range;

use crate::groups::automorphisms::{Bounds, Generator, automorphisms};
use crate::groups::permutation::identity;
use crate::heuristics::pieces::puzzle::{Pieces, Shuffle};
use crate::sas::bits::ones;
use crate::task::Set;

/// A set of cells is a word.
pub(super) const MOST_CELLS: usize = 64;

/// A cell and one of its neighbours, as two digits, are a byte.
pub(super) const MOST_EDGES: usize = 256;

const MOST_SYMMETRIES: Bounds = Bounds { found: 48, steps: 1 << 20 };

/// A tile, and the blank, is known by its home.
pub(super) struct Board {
    pub(super) family: usize,
    pub(super) cost: u64,
    /// For each cell, those that the blank can go to, in the order of the moves.
    pub(super) neighbours: Vec<Vec<u8>>,
    /// The moves of the pieces for each of those. Each may be for only some tiles.
    pub(super) shuffles: Vec<Vec<Vec<usize>>>,
    /// The same as sets.
    pub(super) adjacent: Vec<u64>,
    /// The most neighbours of a cell.
    pub(super) degree: usize,
    /// The cells an odd number of steps from the blank's home. Every edge has just one of them.
    pub(super) odd: u64,
    pub(super) blank: u8,
    /// The sticker that belongs in each cell.
    pub(super) goal: Vec<u8>,
    /// What each symmetry of the graph makes of each cell. The identity is the first.
    pub(super) symmetries: Vec<Vec<u8>>,
}

/// The members of a set of cells.
pub(super) fn cells(set: u64) -> impl Iterator<Item = u8> + Clone {
    ones(set).map(|cell| cell as u8)
}

/// The image of a set of cells.
pub(super) fn image(set: u64, symmetry: &[u8]) -> u64 {
    cells(set).fold(0, |image, cell| image | 1 << symmetry[usize::from(cell)])
}

/// The sticker that the goal wants on each spot of a family, if it wants all that differ.
fn goal(pieces: &Pieces, family: usize) -> Option<Vec<u8>> {
    let (family, [goal]) = (&pieces.families[family], &pieces.goals[..]) else { return None };
    let wanted = |spot| goal.0.iter().filter(|demand| usize::from(demand.0) == spot).find_map(|demand| demand.1.only());
    let spare = family.all_leads() - family.spots().filter_map(wanted).collect();
    let goal = family.spots().map(|spot| wanted(spot).or(spare.only())).collect::<Option<Vec<_>>>()?;
    (Set::from_iter(goal.iter().copied()).len() == goal.len() && goal.len() <= MOST_CELLS).then_some(goal)
}

/// What the blank can do, as far as that has been followed from the first start.
struct Survey<'p> {
    pieces: &'p Pieces<'p>,
    spots: Range<usize>,
    blank: u8,
    tiles: Set,
    /// For each cell of the blank, a state with it there.
    states: Vec<Option<Vec<u8>>>,
    /// For each of those, the cells that it can go to, each with the tiles that may lie there, and the moves for that.
    exits: Vec<Vec<(u8, Set, Vec<usize>)>>,
    odd: u64,
}

impl Survey<'_> {
    fn cell_of(&self, state: &[u8]) -> Option<usize> {
        state[self.spots.clone()].iter().position(|&sticker| sticker == self.blank)
    }

    /// All else that a state has, such as the blank's row, must follow from the blank's cell.
    fn is_known(&self, state: &[u8]) -> bool {
        let (Range { start, end }, known) =
            (self.spots.clone(), self.cell_of(state).and_then(|cell| self.states[cell].as_ref()));
        known.is_some_and(|known| known[..start] == state[..start] && known[end..] == state[end..])
    }

    /// Follows a move from a cell, and returns any new cell that it leads to. It fails unless the move is a slide there,
    /// or is none.
    fn follow(&mut self, cell: usize, index: usize) -> Option<Option<usize>> {
        let (Shuffle { demands, order, .. }, state) = (&self.pieces.moves[index], self.states[cell].as_ref()?);
        let is_on_tile = |spot: u8| self.spots.contains(&spot.into()) && usize::from(spot) != self.spots.start + cell;
        let may_hold = |&(spot, stickers): &(u8, Set)| {
            if is_on_tile(spot) { !(stickers & self.tiles).is_empty() } else { stickers.has(state[usize::from(spot)]) }
        };
        let Some(after) =
            demands.0.iter().all(may_hold).then(|| self.pieces.shuffled(state, order)).filter(|it| it != state)
        else {
            return Some(None);
        };
        let (to, moved) =
            (self.cell_of(&after)?, self.spots.clone().filter(|&spot| after[spot] != state[spot]).count());
        let (mut movers, is_odd, is_new) = (self.tiles, self.odd >> cell & 1 == 0, self.states[to].is_none());
        for &(spot, stickers) in demands.0.iter().filter(|demand| is_on_tile(demand.0)) {
            let is_moved = usize::from(spot) == self.spots.start + to;
            (is_moved || (self.tiles - stickers).is_empty()).then(|| movers = movers & stickers)?;
        }
        self.odd |= u64::from(is_new && is_odd) << to;
        self.states[to].get_or_insert_with(|| after.clone());
        (to != cell && moved == 2 && self.is_known(&after) && (self.odd >> to & 1 == 1) == is_odd).then_some(())?;
        match self.exits[cell].iter_mut().find(|exit| usize::from(exit.0) == to) {
            Some((_, known, shuffles)) => (*known, _) = (*known | movers, shuffles.push(index)),
            None => self.exits[cell].push((to as u8, movers, vec![index])),
        }
        Some(is_new.then_some(to))
    }
}

impl Board {
    /// `None` unless the moves have one cost, can be undone, and slide any tile into a blank; the graph has no odd
    /// circle; and the goal is one state.
    pub(super) fn new(pieces: &Pieces) -> Option<Self> {
        let (cost, mut named) =
            (pieces.plain_cost()?, pieces.moves[0].demands.0.iter().filter_map(|demand| demand.1.only()));
        let is_named =
            |sticker, shuffle: &Shuffle| shuffle.demands.0.iter().any(|demand| demand.1.only() == Some(sticker));
        let sticker = named.find(|&sticker| {
            let family = pieces.families.iter().find(|family| family.all_leads().has(sticker));
            family.is_some_and(|it| it.is_plain() && it.variables.len() > 2)
                && pieces.moves.iter().all(|it| is_named(sticker, it))
        })?;
        let family = pieces.families.iter().position(|family| family.all_leads().has(sticker))?;
        let (goal, own, first) = (goal(pieces, family)?, &pieces.families[family], &pieces.starts[..pieces.width]);
        let (states, exits, tiles) =
            (vec![None; goal.len()], vec![Vec::new(); goal.len()], own.all_leads() - Set::of(sticker));
        let mut survey = Survey { pieces, spots: own.spots(), blank: sticker, tiles, states, exits, odd: 0 };
        let mut left = vec![survey.cell_of(first)?];
        survey.states[left[0]] = Some(first.to_vec());
        while let Some(cell) = left.pop() {
            (0..pieces.moves.len()).try_for_each(|index| survey.follow(cell, index).map(|new| left.extend(new)))?;
        }
        let blank = goal.iter().position(|&it| it == sticker)?;
        let mut solved = survey.states[blank].clone()?;
        solved[own.spots()].copy_from_slice(&goal);
        let is_plain =
            survey.states.iter().all(Option::is_some) && survey.exits.iter().flatten().all(|exit| exit.1 == tiles);
        (is_plain && pieces.goals[0].hold(&solved) && pieces.starts.chunks(pieces.width).all(|it| survey.is_known(it)))
            .then_some(())?;
        let parts =
            |exits: Vec<(u8, Set, Vec<usize>)>| exits.into_iter().map(|(to, _, shuffles)| (to, shuffles)).unzip();
        let (neighbours, shuffles): (Vec<Vec<u8>>, _) = survey.exits.into_iter().map(parts).unzip();
        let adjacent = Vec::from_iter(neighbours.iter().map(|own| own.iter().fold(0u64, |set, cell| set | 1 << cell)));
        (0..goal.len())
            .all(|cell| cells(adjacent[cell]).all(|to| adjacent[usize::from(to)] >> cell & 1 == 1))
            .then_some(())?;
        let degree = neighbours.iter().map(Vec::len).max().filter(|degree| degree * goal.len() <= MOST_EDGES)?;
        let (symmetries, odd) =
            (symmetries(&neighbours), if survey.odd >> blank & 1 == 1 { !survey.odd } else { survey.odd });
        Some(Self { family, cost, neighbours, shuffles, adjacent, degree, odd, blank: blank as u8, goal, symmetries })
    }

    pub(super) fn len(&self) -> usize {
        self.goal.len()
    }

    pub(super) fn all(&self) -> u64 {
        u64::MAX >> (MOST_CELLS - self.len())
    }

    /// What a state has in each cell.
    pub(super) fn read(&self, pieces: &Pieces, state: &[u8]) -> Vec<u8> {
        let home =
            |sticker| self.goal.iter().position(|wanted| wanted == sticker).expect("the goal has every piece") as u8;
        state[pieces.families[self.family].spots()].iter().map(home).collect()
    }

    /// The cell of the blank.
    pub(super) fn blank_in(&self, tiles: &[u8]) -> usize {
        tiles.iter().position(|&tile| tile == self.blank).expect("there is a blank")
    }

    /// The cells that the blank can reach from one without moving a tile of those that are `taken`.
    pub(super) fn region(&self, taken: u64, cell: u8) -> u64 {
        let (mut region, mut new) = (0, 1 << cell);
        while new != 0 {
            region |= new;
            new = cells(new).fold(0, |all, cell| all | self.adjacent[usize::from(cell)]) & !taken & !region;
        }
        region
    }

    /// The permutation of so many cells that a move is.
    pub(super) fn swap(width: usize, from: usize, to: u8) -> Vec<u8> {
        let mut order = identity(width);
        order.swap(from, to.into());
        order
    }
}

fn symmetries(neighbours: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let edges = neighbours.iter().enumerate().flat_map(|(from, own)| own.iter().map(move |&to| (from, to)));
    let swaps = Vec::from_iter(
        edges.filter(|edge| edge.0 < edge.1.into()).map(|(from, to)| Board::swap(neighbours.len(), from, to)),
    );
    let generators = Vec::from_iter(swaps.iter().map(|order| Generator::new(order, 1, Vec::new())));
    let found = automorphisms(&generators, neighbours.iter().map(|_| false), MOST_SYMMETRIES, &|_| true);
    found.into_iter().map(|it| it.points).collect()
}
