//! The bound from pieces: the largest of the links and of some *terms*, each one table or a sum, read at one image.
//!
//! A rung fills larger tables, and then keeps those terms that raise the mean estimate of a sample of states.

use std::sync::Arc;

use fewest_search::parts::Crew;
use fewest_search::{Direction, Reason};

use super::Pieces;
use super::images::{Image, images};
use super::links::Links;
use super::pattern::{Pattern, Pay, Track};
use super::plan::{Plan, Shape};
use crate::derive::bound::{Bound, Join, Price, Work, Workshop};
use crate::derive::table::digit::MOST_VALUES;
use crate::derive::table::{Abstraction, Held, MOST_ENTRIES, Scale};

/// Both joins are tried until tables have so many entries for each context.
const TRIED: u64 = 1 << 14;

/// The sample is taken along a random walk, so many moves apart.
const SAMPLES: usize = 128;
const STRIDE: usize = 15;

/// Further terms are taken while a state has at most so many entries.
const MOST_LOOKUPS: usize = 16;

/// After a rung that has gained nothing, the next must be worth this many times its price.
const RELUCTANCE: u64 = 8;

pub(super) struct PieceTable {
    shape: Shape,
    join: Join,
    pub(super) digits: [Pattern; 2],
    pub(super) entries: Arc<Held>,
}

impl PieceTable {
    /// The row and the column of the image of a state.
    pub(super) fn values(&self, image: &Image, state: &[u8]) -> [u32; 2] {
        self.digits.each_ref().map(|digit| digit.value(|spot| image.sticker(state, spot)))
    }
}

#[derive(Clone)]
pub(super) struct Term {
    pub(super) tables: Vec<Arc<PieceTable>>,
    pub(super) image: usize,
    pub(super) scale: Scale,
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
    /// The next rung: the most entries for each context, and the tables of each join.
    next: Option<(u64, Vec<(Join, Vec<Shape>)>)>,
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
        let (images, joins) = (images(pieces, Self::suits_depth_first(pieces, &plan)), vec![Join::Sum, Join::Max]);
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
        let rungs = rungs.take_while(|entries| entries * u64::from(self.plan.context.dead().max(1)) <= MOST_ENTRIES);
        let shapes = |entries| {
            Vec::from_iter(
                self.joins
                    .iter()
                    .map(|&join| (join, self.plan.shapes(self.pieces, join, entries, self.images.len() > 2))),
            )
        };
        self.next =
            rungs.map(|entries| (entries, shapes(entries))).find(|(_, rung)| self.missing(rung).next().is_some());
    }

    /// A table is made anew if it has become, or ceased to be, the first of a sum; but the first changes first.
    fn known(&self, join: Join, shapes: &[Shape], place: usize) -> Option<&Arc<PieceTable>> {
        let mut own = self.tables.iter().filter(|table| table.join == join).enumerate();
        own.find(|(was, table)| table.shape == shapes[place] && (join == Join::Max || (*was == 0) == (place == 0)))
            .map(|entry| entry.1)
    }

    fn missing<'s>(&self, rung: &'s [(Join, Vec<Shape>)]) -> impl Iterator<Item = &'s Shape> {
        let all = rung.iter().flat_map(|(join, shapes)| (0..shapes.len()).map(move |place| (*join, shapes, place)));
        all.filter(|&(join, shapes, place)| self.known(join, shapes, place).is_none())
            .map(|(_, shapes, place)| &shapes[place])
    }

    fn scale(&self, join: Join) -> Scale {
        Scale::new(&self.pieces.cases.moves, self.plan.shares.iter().copied().filter(|_| join == Join::Sum))
    }

    /// About how many entries of a table stand for a state; in the others, two pieces share a place.
    fn real_entries(&self, shape: &Shape) -> f64 {
        self.plan.ways(self.pieces, &[&shape.column[..], &shape.row].concat())
    }

    /// In a sum, the first table pays for the moves that change only the context.
    fn table(&self, join: Join, shape: &Shape, is_first: bool, workshop: Workshop) -> Result<PieceTable, Reason> {
        let (pieces, is_sum) = (self.pieces, join == Join::Sum);
        let pay = Pay {
            scale: self.scale(join),
            shares: is_sum.then_some(&self.plan.shares),
            pays_whole: false,
            free_tracks: 0,
        };
        let column =
            Pay { pays_whole: is_first || !is_sum, free_tracks: if is_sum { self.plan.named.len() } else { 0 }, ..pay };
        let digit = |tracks, pay| Pattern::new(pieces, tracks, pay, MOST_VALUES, workshop.crew);
        let [row, column] = [digit(&shape.row, pay)?, digit(&shape.column, column)?];
        let goals = row.goals.iter().zip(&column.goals).map(<[_; 2]>::from).collect();
        let has_guards = pieces.moves.iter().any(|shuffle| !shuffle.demands.0.is_empty());
        let live = (!has_guards).then(|| self.real_entries(shape) as u64);
        let small = Abstraction { row: &row.digit, column: &column.digit, classes: pieces.moves.len(), goals, live };
        Ok(PieceTable {
            entries: workshop.shelf.get(&small, workshop.crew)?,
            shape: shape.clone(),
            join,
            digits: [row, column],
        })
    }

    fn value(&self, term: &Term, state: &[u8]) -> u64 {
        let entry = |table: &Arc<PieceTable>| {
            let [row, column] = table.values(&self.images[term.image], state);
            table.entries.get(table.entries.index(row, column))
        };
        term.scale.cost(term.tables.iter().map(entry).sum())
    }

    fn by_links(&self, state: &[u8]) -> u64 {
        self.links.as_ref().map_or(0, |links| links.cost(links.bad(state)))
    }

    pub(super) fn estimate(&self, state: &[u8]) -> u64 {
        self.terms.iter().map(|term| self.value(term, state)).fold(self.by_links(state), u64::max)
    }

    /// Takes the term that adds most, again and again.
    fn choose(&mut self, candidates: Vec<Term>) {
        // A dead end is worth a little more than any cost that the sample has.
        let values = Vec::from_iter(
            candidates.iter().map(|term| Vec::from_iter(self.samples.iter().map(|state| self.value(term, state)))),
        );
        let by_links = Vec::from_iter(self.samples.iter().map(|state| self.by_links(state)));
        let dead = 1 + values.iter().flatten().chain(&by_links).filter(|&&value| value < u64::MAX).max().unwrap_or(&0);
        let raised = |best: &[u64], values: &[u64]| {
            Vec::from_iter(best.iter().zip(values).map(|(&best, &value)| best.max(value.min(dead))))
        };
        let (total, mut best) = (|values: &[u64]| values.iter().sum::<u64>(), by_links.clone());
        self.terms.clear();
        while let Some(place) = (0..candidates.len()).rev().max_by_key(|&place| total(&raised(&best, &values[place])))
            && total(&raised(&best, &values[place])) > total(&best)
            && (self.terms.is_empty() || self.lookups() + candidates[place].tables.len() <= MOST_LOOKUPS)
        {
            best = raised(&best, &values[place]);
            self.terms.push(candidates[place].clone());
        }
        // Links that tables have overtaken are not worth counting.
        self.links.take_if(|_| by_links.iter().zip(&best).all(|(links, best)| links < best));
        self.mean = total(&best) as f64 / SAMPLES as f64;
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
        let moves = self.pieces.moves.len() as f64;
        let edges =
            (0..self.plan.context.digit.size()).map(|value| self.plan.context.digit.edges(value).len()).sum::<usize>();
        let per_entry = 10.0 + 1.5 * edges as f64 / f64::from(self.plan.context.dead().max(1));
        let price = |shape: &Shape| {
            let [rows, columns] = self.plan.sizes(self.pieces, shape);
            let sampling = (SAMPLES * self.images.len() * 100) as f64;
            let work =
                self.real_entries(shape) * per_entry + (rows + columns) * moves * 20.0 + rows * columns + sampling;
            Price {
                work: (work as Work).saturating_mul(self.reluctance),
                bytes: (rows * columns + (rows + columns) * moves * 12.0) as u64,
            }
        };
        self.next.as_ref().map(|(_, rung)| self.missing(rung).map(price).sum())
    }

    fn climb(&mut self, workshop: Workshop) -> Result<(), Reason> {
        let ((entries, rung), mut tables, mut candidates) =
            (self.next.clone().ok_or(Reason::Memory)?, Vec::new(), Vec::new());
        for (join, shapes) in &rung {
            let table = |place: usize| match self.known(*join, shapes, place) {
                Some(known) => Ok(Arc::clone(known)),
                None => self.table(*join, &shapes[place], place == 0, workshop).map(Arc::new),
            };
            let (own, scale) = ((0..shapes.len()).map(table).collect::<Result<Vec<_>, _>>()?, self.scale(*join));
            for added in own.chunks(if *join == Join::Sum { own.len() } else { 1 }) {
                candidates.extend((0..self.images.len()).map(|image| Term { tables: added.to_vec(), image, scale }));
            }
            tables.extend(own);
        }
        self.choose(candidates);
        let best = self.terms.first().map(|term| term.tables[0].join);
        self.joins.retain(|&join| entries < TRIED || join == best.unwrap_or(Join::Max));
        self.reluctance = if best.is_none() { self.reluctance.saturating_mul(RELUCTANCE) } else { 1 };
        tables.retain(|table| self.joins.contains(&table.join));
        self.tables = tables;
        self.look_ahead(4 * entries);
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
        for join in [Join::Sum, Join::Max] {
            let terms = Vec::from_iter(self.terms.iter().filter(|term| term.tables[0].join == join));
            let names = terms.iter().flat_map(|term| &term.tables).map(|table| self.name(&table.shape));
            let (names, images) = (crate::derive::table::digit::classes(names).0, terms.iter().map(|term| term.image));
            let images = match std::collections::BTreeSet::from_iter(images).len() {
                0 => continue,
                1 => String::new(),
                count => format!(", in {count} symmetric views"),
            };
            parts.push(join.describe(&names) + &images);
        }
        parts
    }
}
