//! Iterative deepening: passes through a [`Tree`] under a rising bound, on all threads.
//!
//! The top of the tree is written out, and threads take its subtrees. Of the cheapest solutions the first in the order
//! of the tree wins, so the moves depend neither on the threads nor on the estimate.
//!
//! Where costs differ, the least bound that was cut off would add only a few nodes to each pass. So the bound rises by
//! as much as triples the work, and a solution then only lowers it, until the rest of the pass has found no cheaper
//! one.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::tree::{Cut, Level, Trail, Tree};
use crate::Reason;
use crate::crew::{Crew, PerThread, lock};
use crate::memory::List;

/// The top of the tree ends at a level of so many nodes, which is cut into at most so many subtrees.
const SUBTREES: usize = 1024;

/// A pass aims at this many times the nodes of the last.
const GROWTH: f64 = 3.0;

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
}

impl Deepening {
    /// The bound of the next pass.
    pub fn bound(&self) -> u64 {
        self.proved.max(self.last.map_or(0, |(most, _)| most.saturating_add(self.stride)))
    }

    /// About how many nodes that will make.
    pub fn forecast(&self) -> f64 {
        self.last.map_or(0.0, |(most, nodes)| nodes * (self.rate * (self.bound() - most) as f64).exp().min(1000.0))
    }

    /// Notes that the estimate has risen by about this much.
    pub fn improve(&mut self, rise: f64) {
        let gain = (self.rate * rise).exp().clamp(1.0, 1000.0);
        (self.last, self.is_guess) = (self.last.map(|(most, nodes)| (most, nodes / gain)), true);
    }

    /// Makes the next pass.
    pub fn pass<C, T>(&mut self, crew: &Crew, tree: &T) -> Result<Pass<C>, T::Error>
    where
        C: Clone + Send + Sync,
        T: Tree<C>,
    {
        crew.reach_cost(self.proved)?;
        let most = self.bound().min(crew.options.max_cost.unwrap_or(u64::MAX));
        let (best, cut) = match search(crew, tree, self.proved, most) {
            // The failure may lie past the cheapest solution, where a search in turn would not come.
            Err(_) if most > self.proved => {
                self.stride = 0;
                return Ok(crew.check().map(|()| Pass::Deeper)?);
            }
            searched => searched?,
        };
        match (best, cut.least) {
            (Some(best), _) => return Ok(Pass::Found(best.cost, best.path)),
            (None, None) => return Ok(Pass::Exhausted),
            (None, Some(least)) => self.proved = least,
        }
        crew.prove(self.proved);
        let nodes = cut.nodes.max(1) as f64;
        if let Some((before, fewer)) = self.last.filter(|_| !std::mem::take(&mut self.is_guess)) {
            self.rate = (nodes / fewer).ln().max(0.0) / (most - before) as f64;
            self.stride = ((GROWTH.ln() / self.rate) as u64).min((most - before).saturating_mul(2));
        }
        self.last = Some((most, nodes));
        Ok(Pass::Deeper)
    }
}

struct Best<C> {
    cost: u64,
    subtree: usize,
    path: List<C>,
}

/// One pass.
struct Search<'a, C, T> {
    crew: &'a Crew<'a>,
    tree: &'a T,
    top: &'a [Level<C>],
    proved: u64,
    most: u64,
    best: Mutex<Option<Best<C>>>,
    has_best: AtomicBool,
}

fn search<C, T>(crew: &Crew, tree: &T, proved: u64, most: u64) -> Result<(Option<Best<C>>, Cut), T::Error>
where
    C: Clone + Send + Sync,
    T: Tree<C>,
{
    let (mut top, mut level) = (List::new(&crew.budget), Level::new(&crew.budget));
    let mut cut = tree.roots(most, &mut level)?;
    let width = loop {
        let (width, has_goal) = (level.nodes.len(), level.nodes.iter().any(|node| node.is_goal));
        top.push(std::mem::replace(&mut level, Level::new(&crew.budget)))?;
        if width == 0 || width >= SUBTREES || has_goal {
            break width;
        }
        for first in (0..width).step_by(tree.batch()) {
            crew.check()?;
            let parents = first..width.min(first + tree.batch());
            cut.add(tree.branch(0, &Trail { shared: &top, own: &[] }, parents, most, &mut level)?);
        }
    };
    let before = crew.states.fetch_add(cut.nodes, Relaxed) + cut.nodes;
    let search = Search { crew, tree, top: &top, proved, most, best: Mutex::new(None), has_best: false.into() };
    let (count, levels) = (width.min(SUBTREES), PerThread::default());
    let cuts = Mutex::new(vec![Cut::default(); count]);
    let searched = crew.share_out(count, &|thread, subtree| {
        let roots = subtree * width / count..(subtree + 1) * width / count;
        let work = |levels: &mut _| search.subtree(thread, subtree, roots, levels);
        let cut = levels.with(crew, thread, || List::new(&crew.budget), work).map_err(|error| (subtree, error))?;
        lock(&cuts)[subtree] = cut;
        Ok(())
    });
    let (best, cuts) = (lock(&search.best).take(), lock(&cuts));
    // What a thread met past the winner does not count, since one thread alone would not have come there.
    let winner = best.as_ref().filter(|best| best.cost <= proved).map(|best| best.subtree);
    searched
        .or_else(|(subtree, error)| if winner.is_some_and(|winner| winner < subtree) { Ok(()) } else { Err(error) })?;
    if best.is_some() {
        let in_turn = winner.map_or(&[][..], |winner| if most == proved { &cuts[..=winner] } else { &[] });
        crew.states.store(before + in_turn.iter().map(|cut| cut.nodes).sum::<u64>(), Relaxed);
    }
    cuts.iter().for_each(|&part| cut.add(part));
    Ok((best, cut))
}

impl<C: Clone + Send + Sync, T: Tree<C>> Search<'_, C, T> {
    /// The most that a solution in a subtree may cost, and still win.
    fn most(&self, subtree: usize) -> Option<u64> {
        match self.has_best.load(Relaxed).then(|| lock(&self.best)).as_deref() {
            Some(Some(best)) if subtree < best.subtree => Some(best.cost),
            Some(Some(best)) => (best.cost > self.proved).then(|| best.cost - 1),
            _ => Some(self.most),
        }
    }

    fn subtree(
        &self,
        thread: usize,
        subtree: usize,
        roots: Range<usize>,
        levels: &mut List<Level<C>>,
    ) -> Result<Cut, T::Error> {
        // For each depth, the nodes that are left.
        let (mut left, mut cut, mut counted, mut batches) = (List::new(&self.crew.budget), Cut::default(), 0, 0);
        left.push(roots)?;
        while let (Some(depth), Some(most)) = (left.len().checked_sub(1), self.most(subtree)) {
            if left[depth].is_empty() {
                left.pop();
                continue;
            } else if levels.len() == depth {
                levels.push(Level::new(&self.crew.budget))?;
            }
            let (own, below) = levels.split_at_mut(depth);
            let (trail, out, first) = (Trail { shared: self.top, own }, &mut below[0], left[depth].start);
            let nodes = &trail.last().nodes[left[depth].clone()];
            // A goal ends a batch, and counts only once all that comes before it has been searched.
            let count = nodes.iter().take(self.tree.batch()).take_while(|node| !node.is_goal).count();
            left[depth].start += count.max(1);
            if count == 0 {
                self.offer(&trail, first, subtree)?;
                continue;
            }
            out.nodes.truncate(0);
            out.cells.truncate(0);
            cut.add(self.tree.branch(thread, &trail, first..first + count, most, out)?);
            left.push(0..out.nodes.len())?;
            batches += 1;
            if batches % UNCHECKED == 0 {
                self.crew.states.fetch_add(cut.nodes - std::mem::replace(&mut counted, cut.nodes), Relaxed);
                self.crew.check()?;
            }
        }
        self.crew.states.fetch_add(cut.nodes - counted, Relaxed);
        Ok(cut)
    }

    fn offer(&self, trail: &Trail<C>, place: usize, subtree: usize) -> Result<(), Reason> {
        let (cost, mut best) = (trail.last().nodes[place].cost, lock(&self.best));
        if best.as_ref().is_none_or(|best| (cost, subtree) < (best.cost, best.subtree)) {
            let mut path = List::new(&self.crew.budget);
            trail.upward(place, self.tree.width()).try_for_each(|cells| path.extend(cells))?;
            *best = Some(Best { cost, subtree, path });
            self.has_best.store(true, Relaxed);
        }
        Ok(())
    }
}
