//! One phase: depth-first search, on small PDBs, for the words that take a state from one subgroup into the next.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::colouring::{Colouring, Painter};
use super::puzzle::GroupPuzzle;
use super::subgroups::Subgroup;
use crate::groups::permutation::{identity, product};
use crate::groups::schreier_sims::Group;
use crate::heuristics::{Abstraction, Cache, Factor, Pdb, Work};

/// The most patterns of a colouring, and the most colourings that a state is followed in.
const MOST_PATTERNS: usize = 1 << 16;
const MOST_COLOURINGS: usize = 8;

/// So many PDBs are of two colourings, if there are as many that fit.
const PAIRS: usize = 3;

/// The pattern of each colouring.
pub(super) type Ids = [u32; MOST_COLOURINGS];

struct Table {
    /// The colouring of its rows, and that of its columns, if any.
    row: usize,
    column: Option<usize>,
    entries: Pdb,
}

pub(super) struct Phase {
    /// The moves of the upper subgroup, which all else here has by their places.
    pub(super) moves: Vec<u16>,
    /// For each, those that need be tried after it.
    follows: Vec<Vec<u16>>,
    /// For each, whether the lower subgroup has it too.
    is_inner: Vec<bool>,
    /// Its colours may be at home in other states too.
    pub(super) lower: Group,
    colourings: Vec<Colouring>,
    tables: Vec<Table>,
}

impl Phase {
    /// Its PDBs have at most so many entries. It adds its work to `spent`.
    pub(super) fn new(
        puzzle: &GroupPuzzle,
        [upper, lower]: [&Subgroup; 2],
        entries: usize,
        spent: &mut Work,
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let mut painter = Painter { puzzle, upper, most: MOST_PATTERNS.min(entries / 32), work: 0, pool };
        let mut colourings = painter.colourings(lower)?;
        colourings.sort_by_key(|colouring| std::cmp::Reverse(colouring.size()));
        colourings.truncate(3 * MOST_COLOURINGS);
        let (cache, mut used, mut tables) = (Cache::new(None, &pool.options.limits), Vec::new(), Vec::new());
        let mut home = List::new(&pool.budget);
        home.push(0)?;
        for (row, column) in choose(&colourings, entries) {
            let factors = [colourings[row].factor(1, pool)?, factor_of(column.map(|it| &colourings[it]), upper, pool)?];
            let (classes, goals) = (upper.moves.len(), vec![[&home, &home]]);
            let entries =
                cache.make(&Abstraction { row: &factors[0], column: &factors[1], classes, goals, live: None }, pool)?;
            used.extend(std::iter::once(row).chain(column));
            tables.push(Table { row, column, entries });
        }
        used.sort_unstable();
        used.dedup();
        let place = |colouring: usize| used.partition_point(|&other| other < colouring);
        tables.iter_mut().for_each(|table| (table.row, table.column) = (place(table.row), table.column.map(place)));
        let colourings = colourings.into_iter().enumerate().filter(|(own, _)| used.contains(own)).map(|entry| entry.1);
        let (is_inner, lower) =
            (upper.moves.iter().map(|by| lower.moves.contains(by)).collect(), lower.group(puzzle, pool)?);
        *spent += painter.work
            + cache.take_work()
            + lower.work()
            + 3 * (upper.moves.len().pow(2) as Work) * puzzle.product_work();
        let (moves, follows) = (upper.moves.clone(), follows(puzzle, &upper.moves));
        Ok(Self { moves, follows, is_inner, lower, colourings: colourings.collect(), tables })
    }

    /// `None` if the state is not of the upper subgroup.
    pub(super) fn ids(&self, state: &[u8]) -> Option<Ids> {
        let mut ids = Ids::default();
        for (id, colouring) in ids.iter_mut().zip(&self.colourings) {
            *id = colouring.id(state)?;
        }
        Some(ids)
    }

    #[inline]
    fn entries(&self, ids: &Ids) -> impl Iterator<Item = u32> {
        self.tables
            .iter()
            .map(|table| table.entries.view().at(ids[table.row], table.column.map_or(0, |column| ids[column])))
    }

    /// No word is shorter.
    pub(super) fn estimate(&self, ids: &Ids) -> u32 {
        self.entries(ids).max().unwrap_or(0)
    }

    /// Tries a move, and then all words of `left` more. It shows `visit` each word after which the colours may be at
    /// home, and ends once that says so, or after `nodes` nodes. Returns whether it has tried them all.
    pub(super) fn search(
        &self,
        (ids, by): (&Ids, u16),
        left: u32,
        word: &mut Vec<u16>,
        nodes: &mut impl FnMut() -> bool,
        visit: &mut impl FnMut(&[u16]) -> bool,
    ) -> bool {
        let mut after = Ids::default();
        for ((after, &id), colouring) in after.iter_mut().zip(ids).zip(&self.colourings) {
            *after = colouring.next[id as usize * self.moves.len() + usize::from(by)];
        }
        // A word that ends in a move of the lower subgroup has been there before.
        if left == 0 && self.is_inner[usize::from(by)] || self.entries(&after).any(|entry| entry > left) {
            return nodes();
        }
        word.push(self.moves[usize::from(by)]);
        let goes_on = match left {
            0 => visit(word),
            _ => self.follows[usize::from(by)]
                .iter()
                .all(|&next| self.search((&after, next), left - 1, word, nodes, visit)),
        };
        word.pop();
        goes_on && nodes()
    }
}

/// A colouring as the columns of a PDB, or else one column that no move leaves.
fn factor_of(colouring: Option<&Colouring>, upper: &Subgroup, pool: &ThreadPool) -> Result<Factor, Reason> {
    let Some(colouring) = colouring else {
        let mut factor = Factor::new(&pool.budget)?;
        (0..upper.moves.len()).try_for_each(|by| factor.add(by, 0, 0))?;
        return factor.close().map(|()| factor);
    };
    colouring.factor(0, pool)
}

/// The largest pairs that fit, and then whatever those do not tell, of colourings that fall in size.
fn choose(colourings: &[Colouring], entries: usize) -> Vec<(usize, Option<usize>)> {
    let size = |&(a, b): &(usize, usize)| colourings[a].size() as u64 * colourings[b].size() as u64;
    let mut pairs = Vec::from_iter((0..colourings.len()).flat_map(|b| (0..b).map(move |a| (a, b))));
    pairs.retain(|pair| size(pair) <= entries as u64);
    pairs.sort_by_key(|pair| std::cmp::Reverse(size(pair)));
    let (mut chosen, mut used) = (Vec::new(), Vec::<usize>::new());
    let is_told =
        |used: &[usize], own: usize| used.iter().any(|&it| it == own || colourings[it].decides(&colourings[own]));
    let pairs = pairs.into_iter().map(|(a, b)| (a, Some(b)));
    for (row, column) in pairs.chain((0..colourings.len()).map(|row| (row, None))) {
        let own = Vec::from_iter(std::iter::once(row).chain(column).filter(|own| !used.contains(own)));
        let is_wanted = column.is_some() && chosen.len() < PAIRS || own.iter().any(|&own| !is_told(&used, own));
        if used.len() + own.len() <= MOST_COLOURINGS
            && is_wanted
            && column.is_none_or(|column| !is_told(&[row], column))
        {
            chosen.push((row, column));
            used.extend(own);
        }
    }
    chosen
}

/// For each move, those after which the two are neither a shorter word nor the same as in the other order.
fn follows(puzzle: &GroupPuzzle, moves: &[u16]) -> Vec<Vec<u16>> {
    let orders = Vec::from_iter(moves.iter().map(|&by| &puzzle.moves[usize::from(by)]));
    let nothing = identity(puzzle.points());
    let shorter = foldhash::HashSet::from_iter(orders.iter().copied().chain([&nothing]));
    let is_needed = |a: usize, b: usize| {
        let both = product(puzzle.cpu, orders[a], orders[b]);
        !shorter.contains(&both) && (a <= b || both != product(puzzle.cpu, orders[b], orders[a]))
    };
    (0..moves.len()).map(|a| (0..moves.len()).filter(|&b| is_needed(a, b)).map(|b| b as u16).collect()).collect()
}
