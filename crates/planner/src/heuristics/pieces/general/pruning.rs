//! The sequences of moves that depth-first search need try, as an automaton.
//!
//! A sequence is *pruned* if one that comes earlier, by cost and then by the order of the moves, has the same effect,
//! no stricter a condition and no further extra costs. That order survives adding moves on both sides, so the first of
//! the cheapest solutions has no pruned part. Without a fixed order, pruning can lose them all (Burch and Holte 2012).

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use crate::groups::permutation::identity;
use crate::heuristics::pdb::factor::classes;
use crate::heuristics::pieces::puzzle::Pieces;
use crate::task::Set;

const MOST_PAIRS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Step {
    pub(super) shuffle: u32,
    /// The node after it.
    pub(super) next: u32,
    /// Its cost, if the moves before it have shown that its condition holds, and it has no extra costs; else 0.
    pub(super) sure_cost: u32,
}

pub(super) struct MovePruning {
    /// Where the steps of each node begin. The first node is for the empty sequence.
    bounds: List<u32>,
    steps: List<Step>,
}

/// What a sequence asks and costs, in terms of the state before it.
#[derive(Default)]
struct Sequence {
    cost: u64,
    moves: Vec<u32>,
    order: Vec<u8>,
    demands: Vec<(u8, Set)>,
    extras: Vec<(u8, usize)>,
    /// The same without its first move.
    suffix: usize,
    /// The longer ones that are not pruned.
    steps: Vec<Step>,
}

impl Sequence {
    /// `None` if no state allows it.
    fn then(&self, pieces: &Pieces, index: u32, suffix: usize) -> Option<Self> {
        let (shuffle, mut demands) = (&pieces.moves[index as usize], self.demands.clone());
        for &(spot, stickers) in &shuffle.demands.0 {
            let spot = self.order[usize::from(spot)];
            let stickers = demands.extract_if(.., |known| known.0 == spot).fold(stickers, |both, known| both & known.1);
            let pinned = demands.iter().filter(|known| known.1 == stickers).count();
            (!stickers.is_empty() && stickers.only().is_none_or(|only| pinned < pieces.counts[usize::from(only)]))
                .then_some(())?;
            demands.push((spot, stickers));
        }
        let extras = shuffle.extras.iter().map(|&(spot, prices)| (self.order[usize::from(spot)], prices));
        let (extras, moves) =
            (self.extras.iter().copied().chain(extras).collect(), [&self.moves[..], &[index]].concat());
        let order = pieces.shuffled(&self.order, &shuffle.order);
        Some(Self { cost: self.cost + shuffle.cost, moves, order, demands, extras, suffix, steps: Vec::new() })
    }

    /// Both must have the same effect.
    fn bars(&self, other: &Self) -> bool {
        let count = |extras: &[(u8, usize)], extra| extras.iter().filter(|&known| known == extra).count();
        (self.cost, &self.moves) < (other.cost, &other.moves)
            && self
                .demands
                .iter()
                .all(|ours| other.demands.iter().any(|theirs| ours.0 == theirs.0 && (theirs.1 - ours.1).is_empty()))
            && self.extras.iter().all(|extra| count(&self.extras, extra) <= count(&other.extras, extra))
    }
}

impl MovePruning {
    /// Compares all sequences of as many moves as keeps them to about `most`. No move may be free.
    pub(super) fn new(pieces: &Pieces, most: usize, pool: &ThreadPool) -> Result<Self, Reason> {
        let mut all = vec![Sequence { order: identity(pieces.width), ..Sequence::default() }];
        let mut by_effect = foldhash::HashMap::from_iter([(identity(pieces.width), vec![0])]);
        let (mut longest, mut lease) = (0, pool.budget.lease());
        let every_move =
            Vec::from_iter((0..pieces.moves.len() as u32).map(|shuffle| Step { shuffle, next: 0, sure_cost: 0 }));
        loop {
            // A sequence is pruned already if its suffix is.
            let steps = |known: usize| if known == 0 { &every_move } else { &all[all[known].suffix].steps };
            let count = all.len() + (longest..all.len()).map(|known| steps(known).len()).sum::<usize>();
            let bytes =
                all.last().map_or(0, |last| 400 + 2 * pieces.width + 64 * (last.demands.len() + last.extras.len()));
            // Without pairs, a move could be undone at once.
            let most = if longest == 1 { most.max(MOST_PAIRS) } else { most };
            if longest > 0 && (count > most || count == all.len() || lease.resize((count * bytes) as u64).is_err()) {
                break;
            }
            let mut longer = Vec::new();
            for (known, sequence) in all.iter().enumerate().skip(longest) {
                pool.check()?;
                let then = |step: &Step| Some((known, sequence.then(pieces, step.shuffle, step.next as usize)?));
                longer.extend(steps(known).iter().filter_map(then));
            }
            longer.sort_by(|a, b| (a.1.cost, &a.1.moves).cmp(&(b.1.cost, &b.1.moves)));
            longest = all.len();
            for (round, (known, sequence)) in longer.into_iter().enumerate() {
                pool.check_at(round)?;
                let rivals = by_effect.entry(sequence.order.clone()).or_default();
                if !rivals.iter().take(64).any(|&rival| all[rival].bars(&sequence)) {
                    let (shuffle, before) = (sequence.moves[sequence.moves.len() - 1], &all[known]);
                    let is_sure = sequence.extras.len() == before.extras.len()
                        && sequence.demands.iter().all(|demand| before.demands.contains(demand));
                    let sure_cost = if is_sure { pieces.moves[shuffle as usize].cost as u32 } else { 0 };
                    let step = Step { shuffle, next: all.len() as u32, sure_cost };
                    rivals.push(all.len());
                    all[known].steps.push(step);
                    all.push(sequence);
                }
            }
        }
        // Of the longest, all that is known is what may follow their suffixes.
        let onward = |&step: &Step| Step {
            next: if (step.next as usize) < longest { step.next } else { all[step.next as usize].suffix as u32 },
            ..step
        };
        let mut nodes =
            Vec::from_iter(all[..longest].iter().map(|sequence| Box::from_iter(sequence.steps.iter().map(onward))));
        nodes.iter_mut().for_each(|steps| steps.sort_unstable());
        let (mut bounds, mut steps) = (List::new(&pool.budget), List::new(&pool.budget));
        for node in merged(&nodes, pool)? {
            bounds.push(steps.len() as u32).and_then(|()| steps.extend(&node))?;
        }
        bounds.push(steps.len() as u32).map(|()| Self { bounds, steps })
    }

    #[inline]
    pub(super) fn steps(&self, node: u32) -> &[Step] {
        &self.steps[self.bounds[node as usize] as usize..self.bounds[node as usize + 1] as usize]
    }
}

/// The same automaton with one node for all that allow the same sequences, so that it stays in the cache.
fn merged(nodes: &[Box<[Step]>], pool: &ThreadPool) -> Result<Vec<Box<[Step]>>, Reason> {
    let (mut class_of, mut count) = (vec![0; nodes.len()], 0);
    loop {
        pool.check()?;
        let renamed = nodes.iter().map(|steps| {
            Box::from_iter(steps.iter().map(|&step| Step { next: class_of[step.next as usize] as u32, ..step }))
        });
        let (distinct, finer) = classes(renamed);
        if distinct.len() == count {
            return Ok(distinct);
        }
        (class_of, count) = (finer, distinct.len());
    }
}
