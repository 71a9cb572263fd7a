//! The estimate of a state of pieces: the largest of the gap heuristic and of some *terms*, each one PDB or a sum, read
//! at one image. Those terms are kept that raise the mean estimate of a sample of states.

use std::sync::Arc;

use super::breakpoints::Breakpoints;
use super::gap::Gap;
use super::images::Image;
use crate::heuristics::pdb::Join;
use crate::heuristics::pdb::factor::classes;
use crate::heuristics::pdb::{Pdb, Scale};
use crate::heuristics::pieces::labelling::Track;
use crate::heuristics::pieces::pattern::Pattern;
use crate::heuristics::pieces::plan::Shape;
use crate::heuristics::pieces::puzzle::Pieces;

/// The sample is taken along a random walk, so many moves apart.
pub(super) const SAMPLES: usize = 128;
const STRIDE: usize = 15;

/// Further terms are taken while a state has at most so many entries.
const MOST_LOOKUPS: usize = 16;

pub(super) struct PiecePdb {
    pub(super) shape: Shape,
    pub(super) join: Join,
    pub(super) factors: [Pattern; 2],
    pub(super) entries: Pdb,
}

impl PiecePdb {
    /// The row, the column and the entry of the image of a state.
    pub(super) fn reading(&self, image: &Image, state: &[u8]) -> [u32; 3] {
        let [row, column] = self.factors.each_ref().map(|factor| factor.id(|spot| image.sticker(state, spot)));
        [row, column, self.entries.view().at(row, column)]
    }
}

#[derive(Clone)]
pub(super) struct Term {
    pub(super) pdbs: Vec<Arc<PiecePdb>>,
    pub(super) image: usize,
    pub(super) scale: Scale,
}

/// Some terms, the best first, and the mean estimate of the sample with them.
#[derive(Default)]
pub(super) struct Choice {
    pub(super) terms: Vec<Term>,
    pub(super) mean: f64,
}

pub(super) struct Estimator<'p> {
    pieces: Arc<Pieces<'p>>,
    pub(super) images: Vec<Image>,
    pub(super) gap: Option<Gap>,
    pub(super) breakpoints: Option<Breakpoints>,
    pub(super) choice: Choice,
    samples: Vec<Vec<u8>>,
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

impl<'p> Estimator<'p> {
    /// An estimator with the best gap heuristic, and no terms yet.
    pub(super) fn new(pieces: &Arc<Pieces<'p>>, images: Vec<Image>) -> Self {
        let samples = samples(pieces);
        let total = |gap: &Gap| samples.iter().map(|state| gap.cost(gap.gaps(state))).sum::<u64>();
        let gap = Gap::candidates(pieces).into_iter().rev().max_by_key(total).filter(|gap| total(gap) > 0);
        // Cycles take longer to count than gaps, so they must tell more.
        let cycles = |it: &Breakpoints| samples.iter().map(|state| it.estimate(|spot| state[spot])).sum::<u64>();
        let breakpoints = Breakpoints::candidates(pieces).into_iter().max_by_key(cycles);
        let breakpoints = breakpoints.filter(|it| cycles(it) > gap.as_ref().map_or(0, total) + SAMPLES as u64 / 4);
        Self { pieces: Arc::clone(pieces), images, gap, breakpoints, choice: Choice::default(), samples }
    }

    fn by_term(&self, term: &Term, state: &[u8]) -> u64 {
        term.scale.cost(term.pdbs.iter().map(|pdb| pdb.reading(&self.images[term.image], state)[2]).sum())
    }

    fn by_gap(&self, state: &[u8]) -> u64 {
        let cycles = self.breakpoints.as_ref().map_or(0, |it| it.estimate(|spot| state[spot]));
        self.gap.as_ref().map_or(0, |gap| gap.cost(gap.gaps(state))).max(cycles)
    }

    pub(super) fn estimate(&self, state: &[u8]) -> u64 {
        self.choice.terms.iter().map(|term| self.by_term(term, state)).fold(self.by_gap(state), u64::max)
    }

    /// The sum of what it takes the largest of.
    pub(super) fn total(&self, state: &[u8]) -> u64 {
        let gaps = self.gap.as_ref().map_or(0, |gap| gap.gaps(state).into());
        self.choice.terms.iter().map(|term| self.by_term(term, state)).fold(gaps, u64::saturating_add)
    }

    /// Of the terms that some PDBs of one join can make, takes that which adds most, again and again.
    pub(super) fn choose(&self, pdbs: &[Arc<PiecePdb>], join: Join, scale: Scale) -> Choice {
        let length = if join == Join::Sum { pdbs.len().max(1) } else { 1 };
        // A sum is too long to be read at many images.
        let images = if length > 1 { self.images.len().min(1 + 2 * MOST_LOOKUPS / length) } else { self.images.len() };
        let terms = pdbs
            .chunks(length)
            .flat_map(|added| (0..images).map(move |image| Term { pdbs: added.to_vec(), image, scale }));
        let estimates = |term: &Term| Vec::from_iter(self.samples.iter().map(|state| self.by_term(term, state)));
        let candidates = Vec::from_iter(terms.map(|term| (estimates(&term), term)));
        let (mut best, mut terms) = (Vec::from_iter(self.samples.iter().map(|state| self.by_gap(state))), Vec::new());
        // A dead end is worth a little more than any cost that the sample has.
        let costs = candidates.iter().flat_map(|known| &known.0).chain(&best).filter(|&&estimate| estimate < u64::MAX);
        let dead = 1 + costs.max().unwrap_or(&0);
        let gain = |best: &[u64], estimates: &[u64]| {
            best.iter().zip(estimates).map(|(&best, &estimate)| estimate.min(dead).saturating_sub(best)).sum::<u64>()
        };
        while let Some((estimates, term)) = candidates.iter().rev().max_by_key(|known| gain(&best, &known.0))
            && gain(&best, estimates) > 0
            && (terms.is_empty() || (terms.len() + 1) * length <= MOST_LOOKUPS)
        {
            best.iter_mut().zip(estimates).for_each(|(best, &estimate)| *best = estimate.min(dead).max(*best));
            terms.push(term.clone());
        }
        Choice { terms, mean: best.iter().sum::<u64>() as f64 / SAMPLES as f64 }
    }

    /// A gap heuristic that the terms have overtaken is not worth counting.
    pub(super) fn adopt(&mut self, choice: Choice) {
        self.choice = choice;
        if self.samples.iter().all(|state| self.estimate(state) > self.by_gap(state)) {
            (self.gap, self.breakpoints) = (None, None);
        }
    }

    pub(super) fn lookups(&self) -> usize {
        self.choice.terms.iter().map(|term| term.pdbs.len()).sum()
    }

    fn name(&self, shape: &Shape) -> String {
        let (variables, mut tracks) = (&self.pieces.task.variables, [&shape.row[..], &shape.column].concat());
        if tracks.is_empty() {
            return "what no move changes".into();
        }
        tracks.sort_by_key(|track| (track.family(), track.value()));
        let parts = tracks.chunk_by(|a, b| a.family() == b.family()).map(|tracks| {
            let (family, name) = (&self.pieces.families[tracks[0].family()], self.pieces.name(tracks[0].family()));
            let literal = |value| &*variables.field(family.variables[0]).value_names[usize::from(value)];
            let values = Vec::from_iter(tracks.iter().filter_map(|track| track.value().map(literal))).join(", ");
            match family.rider.filter(|_| tracks.iter().any(|track| matches!(track, Track::Sided(..)))) {
                _ if values.is_empty() => variables.describe(&family.variables),
                Some(rider) => format!("{name} {{{values}}} with {}", self.pieces.name(rider)),
                None => format!("{name} {{{values}}}"),
            }
        });
        Vec::from_iter(parts).join(" and ")
    }

    pub(super) fn describe(&self) -> Vec<String> {
        let terms = &self.choice.terms;
        let names = classes(terms.iter().flat_map(|term| &term.pdbs).map(|pdb| self.name(&pdb.shape))).0;
        let views = match classes(terms.iter().map(|term| term.image)).0.len() {
            ..2 => String::new(),
            count => format!(", in {count} symmetric views"),
        };
        let gap = self.gap.iter().map(|gap| format!("neighbours in {}", self.pieces.name(gap.family)));
        let cycles =
            self.breakpoints.iter().map(|it| format!("cycles of breakpoints in {}", self.pieces.name(it.family)));
        gap.chain(cycles).chain(terms.first().map(|term| term.pdbs[0].join.describe(&names) + &views)).collect()
    }
}
