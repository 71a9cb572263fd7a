//! Iterative deepening: passes through a [`Tree`] under a rising bound, on all threads.
//!
//! The top of the tree is written out, and threads take its subtrees. Of the cheapest solutions the first in the order
//! of the tree wins, so the moves depend neither on the threads nor on the estimate.
//!
//! Where costs differ, the least bound that was cut off would add only a few nodes to each pass. So the bound rises by
//! as much as triples the work, and a solution then only lowers it, until the rest of the pass has found no cheaper
//! one.
//!
//! A tree whose order means nothing may have its subtrees taken by *promise*: those that went deepest in the last pass
//! are the likeliest to have a solution in this one.
//!
//! A forecast can be wrong by any factor, so a pass may be given up after so many nodes. Only the nodes that one thread
//! alone would have made count, so whether that happens does not depend on the threads either.

use std::convert::Infallible;
use std::ops::{Range, RangeInclusive};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::tree::{Cut, Level, Trail, Tree};
use crate::memory::List;
use crate::pool::{PerThread, ThreadPool, lock};

/// The top of the tree ends at a level of so many nodes, which is cut into at most so many subtrees.
const SUBTREES: usize = 1024;

/// For their promise to tell much, subtrees must be small. So a pass of so many nodes has up to so many.
const REORDERED: (f64, usize) = (500_000.0, 1 << 12);

/// A pass aims at this many times the nodes of the last.
const GROWTH: f64 = 3.0;

/// One that goes past the proved bound is a gamble. It is given up after this many times those nodes, and so many more.
const STAKE: (f64, u64) = (32.0, 1 << 16);

/// Batches between two looks at the limits.
const UNCHECKED: u32 = 64;

/// How a pass ended.
pub enum Pass<C> {
    /// The cost of a cheapest solution, and the cells of its nodes, from the goal back to the root.
    Found(u64, List<C>),
    /// The whole tree has no goal.
    Exhausted,
    /// Another pass is needed.
    Deeper,
}

/// What the passes so far have shown.
#[derive(Default)]
pub struct Deepening {
    /// No solution costs less.
    proved: u64,
    /// The bound of the last pass, and the nodes that it made, or would make with today's estimate.
    last: Option<(u64, f64)>,
    /// Whether that is only a guess.
    is_guess: bool,
    /// The logarithm of the growth for each unit of the bound.
    rate: f64,
    /// By how much the next bound is to exceed the last, at least.
    stride: u64,
    /// The next pass makes more nodes than this, since one like it has been given up.
    given_up: f64,
    /// That of each subtree of the last pass, if they may be reordered.
    promises: Option<List<Promise>>,
}

/// How deep a subtree has gone, and how many nodes it has branched there.
type Promise = (u32, u32);

impl Deepening {
    /// One whose first pass is all that it needs: a solution of this cost is known, in a tree of so many nodes.
    pub fn within(cost: u64, nodes: f64) -> Self {
        Self { last: Some((cost, nodes)), ..Self::default() }
    }

    /// The bound of the next pass.
    pub fn bound(&self) -> u64 {
        self.proved.max(self.last.map_or(0, |(most, _)| most.saturating_add(self.stride)))
    }

    /// About how many nodes that will make.
    pub fn forecast(&self) -> f64 {
        let grown = |(most, nodes): (u64, f64)| nodes * (self.rate * (self.bound() - most) as f64).exp().min(1000.0);
        self.last.map_or(0.0, grown).max(GROWTH * self.given_up)
    }

    /// Notes that the estimate has risen by about this much.
    pub fn improve(&mut self, rise: f64) {
        let gain = (self.rate * rise).exp().clamp(1.0, 1000.0);
        (self.last, self.is_guess) = (self.last.map(|(most, nodes)| (most, nodes / gain)), true);
        self.given_up /= gain;
    }

    /// Makes the next pass, unless it takes more than `most_nodes`.
    pub fn pass<C, T>(&mut self, pool: &ThreadPool, tree: &T, most_nodes: u64) -> Result<Pass<C>, T::Error>
    where
        C: Clone + Send + Sync,
        T: Tree<C>,
    {
        pool.reach_cost(self.proved)?;
        let most = self.bound().min(pool.options.max_cost.unwrap_or(u64::MAX));
        let promises = (!tree.is_ordered() && self.forecast() >= REORDERED.0).then_some(&mut self.promises);
        let gamble = self.last.filter(|_| self.stride > 0 && most > self.proved);
        let stake = gamble.map_or(u64::MAX, |(_, nodes)| ((STAKE.0 * nodes) as u64).saturating_add(STAKE.1));
        let (best, cut) = match search(pool, tree, (self.proved..=most, most_nodes.min(stake)), promises) {
            // The failure may lie past the cheapest solution, where a search in turn would not come.
            Err(_) if most > self.proved => {
                (self.stride, self.last) = (0, self.last.filter(|last| last.0 <= self.proved));
                return Ok(pool.check().map(|()| Pass::Deeper)?);
            }
            Err(error) => return Err(error),
            Ok(Some(searched)) => searched,
            Ok(None) => {
                (self.given_up, self.stride) =
                    (if stake < most_nodes { 0.0 } else { most_nodes as f64 }, self.stride / 2);
                return Ok(Pass::Deeper);
            }
        };
        match (best, cut.least) {
            (Some(best), _) => return Ok(Pass::Found(best.cost, best.path)),
            (None, None) => return Ok(Pass::Exhausted),
            (None, Some(least)) => self.proved = least,
        }
        pool.prove(self.proved);
        let nodes = cut.nodes.max(1) as f64;
        if let Some((before, fewer)) = self.last.filter(|last| !std::mem::take(&mut self.is_guess) && last.0 < most) {
            self.rate = (nodes / fewer).ln().max(0.0) / (most - before) as f64;
            self.stride = ((GROWTH.ln() / self.rate) as u64).min((most - before).saturating_mul(2));
        }
        (self.last, self.given_up) = (Some((most, nodes)), 0.0);
        Ok(Pass::Deeper)
    }
}

struct Best<C> {
    cost: u64,
    path: List<C>,
}

/// What a pass, or a part of one, has found and cut off.
type Searched<C> = (Option<Best<C>>, Cut);

/// Finds the first of the cheapest solutions within `costs`, below which there are none. `None` if it is given up.
fn search<C, T>(
    pool: &ThreadPool,
    tree: &T,
    (costs, most_nodes): (RangeInclusive<u64>, u64),
    promises: Option<&mut Option<List<Promise>>>,
) -> Result<Option<Searched<C>>, T::Error>
where
    C: Clone + Send + Sync,
    T: Tree<C>,
{
    let ((proved, mut most), before) = (costs.into_inner(), pool.states.load(Relaxed));
    let (mut top, mut level) = (List::new(&pool.budget), Level::new(&pool.budget));
    let mut cut = tree.roots(most, &mut level)?;
    let width = loop {
        let (width, has_goal) = (level.nodes.len(), level.nodes.iter().any(|node| node.is_goal));
        top.push(std::mem::replace(&mut level, Level::new(&pool.budget)))?;
        if width == 0 || width >= SUBTREES || has_goal || cut.nodes > most_nodes {
            break width;
        }
        for first in (0..width).step_by(tree.batch()) {
            pool.check()?;
            let parents = first..width.min(first + tree.batch());
            cut.add(tree.branch(0, &Trail { shared: &top, own: &[] }, parents, most, &mut level)?);
        }
    };
    let count = width.min(if promises.is_some() { REORDERED.1 } else { SUBTREES });
    let (mut order, mut reached) = (Vec::from_iter(0..count), vec![Promise::default(); count]);
    if let Some(Some(known)) =
        promises.as_deref().filter(|known| known.as_ref().is_some_and(|known| known.len() == count))
    {
        order.sort_by_key(|&subtree| std::cmp::Reverse(known[subtree]));
    }
    let (levels, mut best, mut first) = (PerThread::default(), None, 0);
    // Each sweep ends at the first subtree that has a solution, and the next looks beyond that for a cheaper one.
    while first < count && cut.nodes <= most_nodes {
        pool.states.store(before + cut.nodes, Relaxed);
        let (made, ended) = (first..count).map(|_| Default::default()).unzip::<_, _, Vec<_>, Vec<Mutex<Option<_>>>>();
        let (most_nodes, last) = (most_nodes - cut.nodes, AtomicUsize::new(usize::MAX));
        let sweep = Sweep { pool, tree, top: &top, proved, most, most_nodes, made, all: 0.into(), last };
        let Ok(()) = pool.share_out(count - first, &|thread, part| {
            let roots = [0, 1].map(|end| ((order[first + part] + end) as u64 * width as u64 / count as u64) as usize);
            let roots = roots[0]..roots[1];
            let work = |levels: &mut _| sweep.subtree(thread, part, roots, levels);
            let searched = levels.with(pool, thread, || List::new(&pool.budget), work);
            if searched.is_err() {
                sweep.last.fetch_min(part, Relaxed);
            }
            *lock(&ended[part]) = Some(searched);
            Ok::<(), Infallible>(())
        });
        let mut left = most_nodes;
        for (made, ended) in sweep.made.iter().zip(&ended) {
            let Some(rest) = left.checked_sub(made.load(Relaxed)) else {
                pool.states.store(before + cut.nodes + left, Relaxed);
                return Ok(None);
            };
            let ((found, part), promise) = lock(ended).take().expect("every subtree has been taken")?;
            cut.add(part);
            reached[order[first]] = promise;
            (first, left) = (first + 1, rest);
            if let Some(found) = found {
                (first, most) = if found.cost > proved { (first, found.cost - 1) } else { (count, most) };
                best = Some(found);
                break;
            }
        }
    }
    if let Some(promises) = promises {
        *promises = List::adopt(reached, &pool.budget).ok();
    }
    pool.states.store(before + cut.nodes, Relaxed);
    Ok((cut.nodes <= most_nodes).then_some((best, cut)))
}

/// One search of some subtrees, which threads take in order.
struct Sweep<'a, C, T> {
    pool: &'a ThreadPool<'a>,
    tree: &'a T,
    top: &'a [Level<C>],
    proved: u64,
    most: u64,
    most_nodes: u64,
    /// The nodes that each subtree has made so far, and their sum.
    made: Vec<AtomicU64>,
    all: AtomicU64,
    /// No subtree after this one matters: it has a solution, has failed, or has passed the nodes.
    last: AtomicUsize,
}

impl<C: Clone + Send + Sync, T: Tree<C>> Sweep<'_, C, T> {
    /// Records the nodes of a subtree, and says whether those up to it are still within the limit.
    fn count(&self, part: usize, nodes: u64) -> bool {
        let more = nodes - self.made[part].swap(nodes, Relaxed);
        self.pool.states.fetch_add(more, Relaxed);
        let is_within = self.all.fetch_add(more, Relaxed) + more <= self.most_nodes
            || self.made[..=part].iter().map(|made| made.load(Relaxed)).sum::<u64>() <= self.most_nodes;
        if !is_within {
            self.last.fetch_min(part, Relaxed);
        }
        is_within
    }

    fn subtree(
        &self,
        thread: usize,
        part: usize,
        roots: Range<usize>,
        levels: &mut List<Level<C>>,
    ) -> Result<(Searched<C>, Promise), T::Error> {
        // For each depth, the nodes that are left.
        let (mut left, mut cut, mut batches) = (List::new(&self.pool.budget), Cut::default(), 0);
        let (mut most, mut best, mut promise) = (self.most, None, Promise::default());
        left.push(roots)?;
        while let Some(depth) = left.len().checked_sub(1).filter(|_| part <= self.last.load(Relaxed)) {
            if left[depth].is_empty() {
                left.pop();
                continue;
            } else if levels.len() == depth {
                levels.push(Level::new(&self.pool.budget))?;
            }
            let (own, below) = levels.split_at_mut(depth);
            let (trail, out, first) = (Trail { shared: self.top, own }, &mut below[0], left[depth].start);
            let nodes = &trail.last().nodes[left[depth].clone()];
            // A goal ends a batch, and counts only once all that comes before it has been searched.
            let count = nodes.iter().take(self.tree.batch()).take_while(|node| !node.is_goal).count();
            left[depth].start += count.max(1);
            if count > 0 {
                out.nodes.truncate(0);
                out.cells.truncate(0);
                let branched = self.tree.branch(thread, &trail, first..first + count, most, out);
                cut.add(branched.inspect_err(|_| _ = self.count(part, cut.nodes))?);
                left.push(0..out.nodes.len())?;
                let known = if promise.0 == depth as u32 { promise.1 } else { 0 };
                (batches, promise) = (batches + 1, promise.max((depth as u32, known.saturating_add(count as u32))));
                if batches % UNCHECKED == 1 && !self.pool.check().map(|()| self.count(part, cut.nodes))? {
                    break;
                }
            } else if nodes[0].cost <= most {
                let mut path = List::new(&self.pool.budget);
                trail.upward(first, self.tree.width()).try_for_each(|cells| path.extend(cells))?;
                best = Some(Best { cost: nodes[0].cost, path });
                self.last.fetch_min(part, Relaxed);
                if nodes[0].cost <= self.proved {
                    break;
                }
                most = nodes[0].cost - 1;
            }
        }
        self.count(part, cut.nodes);
        Ok(((best, cut), promise))
    }
}
