//! The bound from pieces: the largest of the links and of some *terms*, each one table or a sum, read at one image.
//!
//! A rung fills larger tables, and then keeps those terms that raise the mean estimate of a sample of states.

use std::hash::Hash;
use std::sync::Arc;

use fewest_search::parts::Crew;
use fewest_search::{Direction, Reason};
use xxhash_rust::xxh3::Xxh3;

use super::Pieces;
use super::images::{Image, images};
use super::labelling::Track;
use super::links::Links;
use super::pattern::{Pattern, Pay};
use super::plan::{Plan, Shape};
use crate::derive::bound::{Bound, Join, Price, Work, Workshop};
use crate::derive::table::digit::{MOST_VALUES, classes};
use crate::derive::table::{Abstraction, Held, MOST_ENTRIES, Scale, Shelf};

/// Both joins are tried until tables have so many entries for each context, or if they are close, the second many.
const TRIED: [u64; 2] = [1 << 11, 1 << 19];

const CLOSE: f64 = 0.85;

/// The sample is taken along a random walk, so many moves apart.
const SAMPLES: usize = 128;
const STRIDE: usize = 15;

/// Further terms are taken while a state has at most so many entries.
const MOST_LOOKUPS: usize = 16;

/// What a digit takes for each value and move.
const DIGIT_WORK: f64 = 8.0;

/// After a rung that has gained nothing, the next must be worth this many times its price.
const RELUCTANCE: u64 = 8;

pub(super) struct PieceTable {
    shape: Shape,
    join: Join,
    pub(super) digits: [Pattern; 2],
    pub(super) entries: Arc<Held>,
}

impl PieceTable {
    /// The row, the column and the entry of the image of a state.
    pub(super) fn reading(&self, image: &Image, state: &[u8]) -> [u32; 3] {
        let [row, column] = self.digits.each_ref().map(|digit| digit.value(|spot| image.sticker(state, spot)));
        [row, column, self.entries.view().at(row, column)]
    }
}

#[derive(Clone)]
pub(super) struct Term {
    pub(super) tables: Vec<Arc<PieceTable>>,
    pub(super) image: usize,
    pub(super) scale: Scale,
}

/// A table that a rung needs, and whether it is the first of its join.
type Wanted<'r> = (Join, &'r Shape, bool);

#[derive(Clone, Hash)]
struct Rung {
    /// The most entries of a table, for each context.
    entries: u64,
    shapes: Vec<(Join, Vec<Shape>)>,
}

impl Rung {
    fn wanted(&self) -> impl Iterator<Item = Wanted<'_>> {
        self.shapes
            .iter()
            .flat_map(|(join, shapes)| shapes.iter().enumerate().map(|(place, shape)| (*join, shape, place == 0)))
    }
}

pub(crate) struct Ladder<'p> {
    pub(super) pieces: &'p Pieces<'p>,
    pub(super) plan: Plan,
    pub(super) images: Vec<Image>,
    pub(super) links: Option<Links>,
    /// The best first.
    pub(super) terms: Vec<Term>,
    /// The mean estimate of the sample.
    pub(super) mean: f64,
    samples: Vec<Vec<u8>>,
    tables: Vec<Arc<PieceTable>>,
    joins: Vec<Join>,
    next: Option<Rung>,
    reluctance: u64,
}

fn samples(pieces: &Pieces) -> Vec<Vec<u8>> {
    let (mut random, mut state) = (fastrand::Rng::with_seed(0), pieces.starts[..pieces.width].to_vec());
    let mut sample = || {
        for _ in 0..STRIDE {
            let moves = Vec::from_iter(pieces.moves.iter().filter(|shuffle| shuffle.demands.hold(&state)));
            state = match moves.len() as u32 {
                0 => pieces.starts[..pieces.width].to_vec(),
                count => pieces.shuffled(&state, &moves[random.u32(..count) as usize].order),
            };
        }
        state.clone()
    };
    (0..SAMPLES).map(|_| sample()).collect()
}

impl<'p> Ladder<'p> {
    /// The first tables have about `entries` for each context.
    pub(crate) fn new(pieces: &'p Pieces<'p>, entries: u64, crew: &Crew) -> Result<Self, Reason> {
        let (plan, samples) = (Plan::new(pieces, crew)?, samples(pieces));
        let total = |links: &Links| samples.iter().map(|state| links.cost(links.bad(state))).sum::<u64>();
        let links = Links::candidates(pieces).into_iter().rev().max_by_key(total).filter(|links| total(links) > 0);
        let (images, joins) = (
            images(pieces, &plan.context.labelling, Self::suits_depth_first(pieces, &plan)),
            vec![Join::Sum, Join::Max],
        );
        let (terms, mean, tables, next) = Default::default();
        let mut ladder = Self { pieces, plan, images, links, terms, mean, samples, tables, joins, next, reluctance: 1 };
        ladder.look_ahead(entries);
        Ok(ladder)
    }

    /// Where other guards matter, the automaton leaves too many paths to each state.
    fn suits_depth_first(pieces: &Pieces, plan: &Plan) -> bool {
        pieces.has_no_free_moves() && plan.decides_all_guards(pieces)
    }

    pub(crate) fn prefers_depth_first(&self) -> bool {
        Self::suits_depth_first(self.pieces, &self.plan)
    }

    pub(crate) fn allows_depth_first(&self) -> bool {
        self.pieces.has_no_free_moves()
    }

    /// Finds the first rung from `entries` up that has a new table.
    fn look_ahead(&mut self, entries: u64) {
        let rungs = std::iter::successors(Some(entries), |entries| Some(2 * entries));
        let rungs =
            rungs.take_while(|entries| entries * u64::from(self.plan.context.orbit.dead().max(1)) <= MOST_ENTRIES);
        let shapes = |entries, join| (join, self.plan.shapes(self.pieces, join, entries, self.images.len() > 2));
        let rung = |entries| Rung { entries, shapes: self.joins.iter().map(|&join| shapes(entries, join)).collect() };
        self.next = rungs.map(rung).find(|rung| !self.missing(rung).is_empty());
    }

    /// The first table of a sum differs from the others of its shape.
    fn known(&self, (join, shape, is_first): Wanted) -> Option<&Arc<PieceTable>> {
        let mut own = self.tables.iter().filter(|table| table.join == join).enumerate();
        own.find(|(place, table)| table.shape == *shape && (join == Join::Max || (*place == 0) == is_first))
            .map(|entry| entry.1)
    }

    fn missing<'r>(&self, rung: &'r Rung) -> Vec<Wanted<'r>> {
        rung.wanted().filter(|&wanted| self.known(wanted).is_none()).collect()
    }

    /// Stands for a rung of this puzzle among those that have been kept.
    fn key(&self, rung: &Rung) -> u64 {
        let mut hasher = Xxh3::new();
        (&self.pieces.moves, &self.pieces.prices, &self.pieces.goals, rung).hash(&mut hasher);
        hasher.digest()
    }

    /// What the next rung takes if its tables have only to be fetched, as they seem to be.
    pub(crate) fn price_if_kept(&self, shelf: &Shelf) -> Option<Work> {
        let rung = self.next.as_ref().filter(|rung| shelf.has_kept(|| self.key(rung)))?;
        let price = |wanted: Wanted| {
            let [rows, columns] = self.plan.sizes(self.pieces, wanted.1);
            ((rows + columns) * self.pieces.moves.len() as f64 * DIGIT_WORK + rows * columns) as Work
        };
        Some(self.missing(rung).into_iter().map(price).sum::<Work>().saturating_mul(self.reluctance))
    }

    fn scale(&self, join: Join) -> Scale {
        Scale::new(&self.pieces.cases.moves, self.plan.shares.iter().copied().filter(|_| join == Join::Sum))
    }

    /// About how many entries of a table stand for a state; in the others, two pieces share a place.
    fn real_entries(&self, shape: &Shape) -> f64 {
        self.plan.ways(self.pieces, &[&shape.column[..], &shape.row].concat())
    }

    /// What the row or the column of a table pays. In a sum, the first pays for the moves that change only the context.
    fn pay(&self, (join, _, is_first): Wanted, is_column: bool) -> Pay<'_> {
        let is_sum = join == Join::Sum;
        Pay {
            scale: self.scale(join),
            shares: is_sum.then_some(&self.plan.shares),
            pays_whole: is_column && (is_first || !is_sum),
            free_tracks: if is_column && is_sum { self.plan.named.len() } else { 0 },
        }
    }

    fn fill(&self, wanted: &[Wanted], Workshop { crew, shelf }: Workshop) -> Result<Vec<PieceTable>, Reason> {
        let digits = wanted
            .iter()
            .flat_map(|&own| [(&own.1.row[..], self.pay(own, false)), (&own.1.column, self.pay(own, true))]);
        let mut digits = Pattern::several(self.pieces, &Vec::from_iter(digits), MOST_VALUES, crew)?.into_iter();
        let has_guards = self.pieces.moves.iter().any(|shuffle| !shuffle.demands.0.is_empty());
        let table = |&(join, shape, _): &Wanted| {
            let [row, column] = [(); 2].map(|()| digits.next().expect("each table has two"));
            let goals = row.goals.iter().zip(&column.goals).map(<[_; 2]>::from).collect();
            let (classes, live) = (self.pieces.moves.len(), (!has_guards).then(|| self.real_entries(shape) as u64));
            let entries = shelf
                .get(&Abstraction { row: &row.orbit.digit, column: &column.orbit.digit, classes, goals, live }, crew)?;
            Ok(PieceTable { shape: shape.clone(), join, digits: [row, column], entries })
        };
        wanted.iter().map(table).collect()
    }

    /// The terms that the tables of a join can make. A sum is too long to be read at many images.
    fn candidates(&self, join: Join, tables: &[Arc<PieceTable>]) -> Vec<Term> {
        let (own, scale) =
            (Vec::from_iter(tables.iter().filter(|table| table.join == join).cloned()), self.scale(join));
        let (length, images) = match join {
            Join::Sum => (own.len().max(1), self.images.len().min(1 + 2 * MOST_LOOKUPS / own.len().max(1))),
            Join::Max => (1, self.images.len()),
        };
        own.chunks(length)
            .flat_map(|added| (0..images).map(move |image| Term { tables: added.to_vec(), image, scale }))
            .collect()
    }

    fn value(&self, term: &Term, state: &[u8]) -> u64 {
        term.scale.cost(term.tables.iter().map(|table| table.reading(&self.images[term.image], state)[2]).sum())
    }

    fn by_links(&self, state: &[u8]) -> u64 {
        self.links.as_ref().map_or(0, |links| links.cost(links.bad(state)))
    }

    pub(super) fn estimate(&self, state: &[u8]) -> u64 {
        self.terms.iter().map(|term| self.value(term, state)).fold(self.by_links(state), u64::max)
    }

    /// Takes the term that adds most, again and again. Also returns the mean estimate with those.
    fn choose(&self, candidates: &[Term]) -> (Vec<Term>, f64) {
        let values = |term| Vec::from_iter(self.samples.iter().map(|state| self.value(term, state)));
        let candidates = Vec::from_iter(candidates.iter().map(|term| (term, values(term))));
        let (mut best, mut terms) =
            (Vec::from_iter(self.samples.iter().map(|state| self.by_links(state))), Vec::<Term>::new());
        // A dead end is worth a little more than any cost that the sample has.
        let dead = 1 + candidates
            .iter()
            .flat_map(|known| &known.1)
            .chain(&best)
            .filter(|&&value| value < u64::MAX)
            .max()
            .unwrap_or(&0);
        let gain = |best: &[u64], values: &[u64]| {
            best.iter().zip(values).map(|(&best, &value)| value.min(dead).saturating_sub(best)).sum::<u64>()
        };
        while let Some((term, values)) = candidates.iter().rev().max_by_key(|known| gain(&best, &known.1))
            && gain(&best, values) > 0
            && (terms.is_empty() || (terms.len() + 1) * term.tables.len() <= MOST_LOOKUPS)
        {
            best.iter_mut().zip(values).for_each(|(best, &value)| *best = value.min(dead).max(*best));
            terms.push((*term).clone());
        }
        (terms, best.iter().sum::<u64>() as f64 / SAMPLES as f64)
    }

    pub(super) fn lookups(&self) -> usize {
        self.terms.iter().map(|term| term.tables.len()).sum()
    }

    fn name(&self, shape: &Shape) -> String {
        let (lanes, mut parts) = (&self.pieces.cases.lanes, Vec::new());
        let mut tracks = [&shape.row[..], &shape.column].concat();
        tracks.sort_by_key(|&track| {
            (track.family(), if let Track::Place(_, code) | Track::Sided(_, code) = track { code } else { 0 })
        });
        for tracks in tracks.chunk_by(|a, b| a.family() == b.family()) {
            let family = &self.pieces.families[tracks[0].family()];
            let literal = |&track| match track {
                Track::Place(_, code) | Track::Sided(_, code) => {
                    Some(lanes.literal(lanes.all[family.lanes[0]].variable, code).to_string())
                }
                Track::Twists(_) => None,
            };
            let rider = family.rider.filter(|_| tracks.iter().any(|track| matches!(track, Track::Sided(..))));
            let with = rider.map(|rider| format!(" with {}", self.pieces.name(rider))).unwrap_or_default();
            parts.push(match tracks.iter().map(literal).collect::<Option<Vec<_>>>() {
                Some(codes) => format!("{} {{{}}}{with}", self.pieces.name(tracks[0].family()), codes.join(", ")),
                None => lanes.describe(&family.lanes),
            });
        }
        parts.join(" and ")
    }
}

impl Bound for Ladder<'_> {
    fn price(&self) -> Option<Price> {
        let (context, missing) = (&self.plan.context.orbit, self.missing(self.next.as_ref()?));
        let edges = context.digit.all_edges().count() as f64 / f64::from(context.dead().max(1));
        // Moves of the context alone are free in a sum, and each level then takes several rounds.
        let per_entry = (3.0 + edges / 2.0) * if self.plan.named.is_empty() { 1.0 } else { 5.0 };
        let (mut work, mut entries, mut most_edges) = (0.0, 0.0, 0.0);
        for (_, shape, _) in missing {
            let [rows, columns] = self.plan.sizes(self.pieces, shape);
            let (edges, sampling) =
                ((rows + columns) * self.pieces.moves.len() as f64, SAMPLES * self.images.len() * 100);
            work += self.real_entries(shape) * per_entry + edges * DIGIT_WORK + rows * columns + sampling as f64;
            (entries, most_edges) = (entries + rows * columns, edges.max(most_edges));
        }
        // Most tables share their digits.
        Some(Price {
            work: (work as Work).saturating_mul(self.reluctance),
            bytes: (entries + 12.0 * most_edges) as u64,
        })
    }

    fn climb(&mut self, workshop: Workshop) -> Result<(), Reason> {
        let rung = self.next.clone().ok_or(Reason::Memory)?;
        let mut filled = self.fill(&self.missing(&rung), workshop)?.into_iter().map(Arc::new);
        let mut tables =
            Vec::from_iter(rung.wanted().filter_map(|wanted| self.known(wanted).cloned().or_else(|| filled.next())));
        workshop.shelf.note_kept(|| self.key(&rung), tables.iter().map(|table| table.entries.bytes()).sum());
        let [sum, max] = [Join::Sum, Join::Max].map(|join| self.choose(&self.candidates(join, &tables)));
        let best = if sum.1 > max.1 || self.joins == [Join::Sum] { Join::Sum } else { Join::Max };
        let is_open = rung.entries < TRIED[usize::from(sum.1.min(max.1) > CLOSE * sum.1.max(max.1))];
        (self.terms, self.mean) = if best == Join::Sum { sum } else { max };
        self.joins.retain(|&join| is_open || join == best);
        self.reluctance = if self.terms.is_empty() { self.reluctance.saturating_mul(RELUCTANCE) } else { 1 };
        // Links that tables have overtaken are not worth counting.
        if self.samples.iter().all(|state| self.terms.iter().any(|term| self.value(term, state) > self.by_links(state)))
        {
            self.links = None;
        }
        tables.retain(|table| self.joins.contains(&table.join));
        self.tables = tables;
        self.look_ahead(4 * rung.entries);
        Ok(())
    }

    fn raise(&self, _: Direction, states: &[u64], estimates: &mut [u64]) {
        let lanes = &self.pieces.cases.lanes;
        for (state, estimate) in states.chunks(lanes.layout.words()).zip(estimates) {
            *estimate = self.estimate(&self.pieces.stickers(&lanes.read(state))).max(*estimate);
        }
    }

    fn work(&self) -> Work {
        (100 + 100 * self.lookups()) as Work
    }

    fn describe(&self) -> Vec<String> {
        let mut parts =
            Vec::from_iter(self.links.iter().map(|links| format!("neighbours in {}", self.pieces.name(links.family))));
        let names = classes(self.terms.iter().flat_map(|term| &term.tables).map(|table| self.name(&table.shape))).0;
        let views = match classes(self.terms.iter().map(|term| term.image)).0.len() {
            ..2 => String::new(),
            count => format!(", in {count} symmetric views"),
        };
        parts.extend(self.terms.first().map(|term| term.tables[0].join.describe(&names) + &views));
        parts
    }
}
