//! Chooses the terms for a pass, by a sample of the nodes that it would make.
//!
//! The sample goes down the tree a depth at a time. Each of its nodes stands for some number of real ones, and knows
//! which terms would have cut off its path (Chen 1992). A term is added while it cuts off more than it costs.

use fewest_search::Reason;
use fewest_search::parts::ThreadPool;

use super::board::{Board, cells};
use super::term::{Readers, Reading, Term, sum};
use crate::heuristics::pieces::automaton::{Automaton, BARRED};
use crate::heuristics::refinable::Work;

/// A set of terms is a word.
pub(super) const MOST_TERMS: usize = 64;

/// What a node of the search takes, and what each term adds.
const NODE_WORK: [Work; 2] = [8, 5];

/// What a node of the sample takes for each term and depth, over all samples.
const SAMPLE_WORK: Work = 120;
const WIDTHS: std::ops::RangeInclusive<Work> = 48..=4096;

/// A node with two more moves to spare has about this many times the nodes below it.
const GROWTH: f64 = 5.0;

/// A sample serves until the terms that are taken have cut off all but this part of it.
const LEFT: f64 = 0.25;

pub(super) fn node_work(terms: usize) -> Work {
    NODE_WORK[0] + NODE_WORK[1] * terms as Work
}

#[derive(Clone)]
struct Node {
    tiles: Vec<u8>,
    blank: usize,
    sequence: u32,
    /// Those of all terms, end to end, each after its sum.
    readings: Vec<Reading>,
    /// The terms that have not cut it off.
    open: u64,
    weight: f64,
}

struct Sampler<'a> {
    board: &'a Board,
    automaton: &'a Automaton,
    /// For each term, where its sum lies in a node, and its readers.
    terms: Vec<(usize, Readers<'a>)>,
    roots: Vec<Node>,
    most: u32,
    width: usize,
}

/// The best terms for a pass of so many moves, unless `work` is too little for a sample.
pub(super) fn choose(
    (board, starts): (&Board, &[u8]),
    (terms, automaton): (&[Term], &Automaton),
    (most, work): (u32, Work),
    pool: &ThreadPool,
) -> Result<Option<Vec<usize>>, Reason> {
    let width = (work / SAMPLE_WORK / (terms.len() as Work * Work::from(most)).max(1)).min(*WIDTHS.end()) as usize;
    let (readings, mut lease) = (terms.iter().map(|term| 1 + term.0.len()), pool.budget.lease());
    let bytes = (1 + board.degree) * width * (200 + 8 * readings.clone().sum::<usize>()) + 16 * width * most as usize;
    if (width as Work) < *WIDTHS.start() || lease.grow(bytes).is_err() {
        return Ok(None);
    }
    let root = |tiles: &[u8]| {
        let own = terms.iter().map(|term| term.read(board, tiles)).collect::<Option<Vec<_>>>()?;
        let open = own.iter().rfold(0, |open, own| open << 1 | u64::from(sum(own) <= most));
        let with_sum = |own: Vec<Reading>| [Reading { row: sum(&own), ..Reading::default() }].into_iter().chain(own);
        let (blank, readings) = (board.blank_in(tiles), own.into_iter().flat_map(with_sum).collect());
        Some(Node { tiles: tiles.to_vec(), blank, sequence: blank as u32, readings, open, weight: 1.0 })
    };
    let firsts = readings.scan(0, |next, count| Some(std::mem::replace(next, *next + count)));
    let roots = starts.chunks(board.len()).take(width).filter_map(root).collect();
    let sampler = Sampler {
        board,
        automaton,
        terms: firsts.zip(terms.iter().map(|it| it.readers(board))).collect(),
        roots,
        most,
        width,
    };
    let (mut chosen, mut set) = (Vec::new(), 0);
    loop {
        let sample = sampler.sample(set, pool)?;
        let nodes = |set: u64| sample.iter().filter(|node| node.0 & set == set).map(|node| node.1).sum::<f64>();
        let all = nodes(set);
        while nodes(set) > LEFT * all || chosen.is_empty() {
            let left = (0..terms.len()).filter(|term| set >> term & 1 == 0).map(|term| (nodes(set | 1 << term), term));
            let pays = |best: &(f64, usize)| {
                chosen.is_empty()
                    || best.0 * (node_work(chosen.len() + 1) as f64) < nodes(set) * node_work(chosen.len()) as f64
            };
            let Some((_, term)) = left.min_by(|a, b| a.0.total_cmp(&b.0)).filter(pays) else { return Ok(Some(chosen)) };
            set |= 1 << term;
            chosen.push(term);
        }
        if all == 0.0 {
            return Ok(Some(chosen));
        }
    }
}

impl Sampler<'_> {
    /// Some nodes that no `chosen` term cuts off, and not all of the others do. Each is its open terms and its weight.
    fn sample(&self, chosen: u64, pool: &ThreadPool) -> Result<Vec<(u64, f64)>, Reason> {
        let is_open = |node: &Node| node.open != 0 && node.open & chosen == chosen;
        let (mut level, mut sample) =
            (Vec::from_iter(self.roots.iter().filter(|root| is_open(root)).cloned()), Vec::new());
        let mut random = fastrand::Rng::with_seed(chosen);
        for left in (0..self.most).rev() {
            pool.check()?;
            sample.extend(level.iter().map(|node| (node.open, node.weight)));
            let children = level
                .iter()
                .flat_map(|node| (0..self.board.degree).filter_map(move |letter| self.child(node, letter, left)));
            level = children.filter(is_open).collect();
            // Each is kept with a chance in proportion to the nodes below it, and then stands for those that are not.
            let size = |node: &Node| {
                let sums = cells(if chosen == 0 { node.open } else { chosen })
                    .map(|term| node.readings[self.terms[usize::from(term)].0].row);
                let sum = if chosen == 0 { sums.min() } else { sums.max() }.unwrap_or(0);
                (0..((left - sum) / 2).min(16)).fold(node.weight, |size, _| size * GROWTH)
            };
            let (step, mut passed) = (level.iter().map(size).sum::<f64>() / self.width as f64, random.f64());
            level.retain_mut(|node| {
                let chance = (size(node) / step).min(1.0);
                (node.weight, passed) = (node.weight / chance, passed.fract() + chance);
                passed >= 1.0
            });
        }
        Ok(sample)
    }

    fn child(&self, parent: &Node, letter: usize, left: u32) -> Option<Node> {
        let sequence = Some(self.automaton.next(parent.sequence)[letter]).filter(|&next| next != BARRED)?;
        let blank = usize::from(self.board.neighbours[parent.blank][letter]);
        let mut child = Node { blank, sequence, ..parent.clone() };
        child.tiles.swap(parent.blank, blank);
        for term in cells(parent.open) {
            let (first, readers) = &self.terms[usize::from(term)];
            let reader = &readers[usize::from(parent.tiles[blank])];
            let before = parent.readings[first + 1 + reader.lookup];
            let moved = reader.moved(before, reader.slot(before, (parent.blank * self.board.degree + letter) as u8));
            let step = if reader.has_risen(moved) { 1 } else { -1 };
            child.readings[first + 1 + reader.lookup] =
                Reading { distance: moved.distance.wrapping_add_signed(step), ..moved };
            let sum = &mut child.readings[*first].row;
            *sum = sum.wrapping_add_signed(step.into());
            child.open &= !(u64::from(*sum > left) << term);
        }
        Some(child)
    }
}
