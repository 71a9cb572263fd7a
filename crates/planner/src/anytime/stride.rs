//! The steps that a search takes: single moves, or else macros.
//!
//! Where most moves only change a few bits, such as where a walker stands, those are *quiet*. A step is then any walk
//! of quiet moves and one other move, so that a search spends its width on what else changes.

use fewest_search::memory::{Budget, Lease, List};
use fewest_search::parts::ThreadPool;
use fewest_search::{Reason, Successors};

use super::terrain::{Terrain, Weight};
use crate::heuristics::Work;
use crate::interned::fingerprint;
use crate::task::Bits;

/// What making a successor takes, and what each of its words adds.
const SUCCESSOR_WORK: [Work; 2] = [12, 4];

/// The steps from some states, and the buffers for making them.
pub(super) struct Brood {
    /// The state after each step.
    pub(super) states: List<u64>,
    /// The place of the state before it.
    pub(super) origins: List<u32>,
    pub(super) costs: List<u64>,
    /// The places of those that end in a goal, rising.
    pub(super) goals: Vec<usize>,
    pub(super) work: Work,
    /// For each macro, the place among `walked` at which its walk ends.
    ends: List<u32>,
    walked: List<Walked>,
    walked_states: List<u64>,
    /// A bit for each origin and each value of the quiet bits.
    is_walked: List<u64>,
    out: Successors<u64>,
    lease: Lease,
}

#[derive(Clone, Copy)]
struct Walked {
    origin: u32,
    /// The place of the one before it, or its own.
    from: u32,
    cost: u64,
}

impl Brood {
    pub(super) fn new(budget: &Budget) -> Self {
        let [states, costs, walked_states, is_walked] = [(); 4].map(|()| List::new(budget));
        let ([origins, ends], walked) = ([(); 2].map(|()| List::new(budget)), List::new(budget));
        let (goals, work, out) = Default::default();
        Self { states, origins, costs, goals, work, ends, walked, walked_states, is_walked, out, lease: budget.lease() }
    }

    pub(super) fn len(&self) -> usize {
        self.origins.len()
    }

    /// Drops the steps that are not wanted, unless they end in a goal, and returns the old places of the others. They
    /// can no longer be [followed](Stride::follow).
    pub(super) fn retain(&mut self, width: usize, is_wanted: &[bool]) -> Vec<usize> {
        let kept = Vec::from_iter((0..self.len()).filter(|step| is_wanted[*step] || self.goals.contains(step)));
        for (place, &step) in kept.iter().enumerate() {
            self.states.copy_within(step * width..(step + 1) * width, place * width);
            (self.origins[place], self.costs[place]) = (self.origins[step], self.costs[step]);
        }
        self.goals.iter_mut().for_each(|goal| *goal = kept.partition_point(|step| step < goal));
        self.states.truncate(kept.len() * width);
        self.origins.truncate(kept.len());
        self.costs.truncate(kept.len());
        kept
    }
}

#[derive(Clone)]
pub(super) struct Stride<'a> {
    pub(super) terrain: &'a dyn Terrain,
    /// The words of a state.
    pub(super) width: usize,
    pub(super) is_weighted: bool,
    pub(super) weight: Weight,
    /// Where the quiet bits lie, if steps are macros.
    quiet: Vec<Bits>,
    /// The other bits of each word.
    loud: Vec<u64>,
}

impl<'a> Stride<'a> {
    pub(super) fn new(terrain: &'a dyn Terrain, quiet: Vec<Bits>) -> Self {
        let features = terrain.features();
        let mut loud = vec![u64::MAX; features.width];
        quiet.iter().for_each(|bits| bits.write(0, &mut loud));
        Self { terrain, width: features.width, is_weighted: features.weighted, weight: terrain.weight(), quiet, loud }
    }

    pub(super) fn has_macros(&self) -> bool {
        !self.quiet.is_empty()
    }

    /// Whether every step costs 1.
    pub(super) fn is_uniform(&self) -> bool {
        !self.is_weighted && !self.has_macros()
    }

    /// Whether the move between two states is a part of a step's walk.
    #[inline]
    pub(super) fn is_quiet(&self, from: &[u64], to: &[u64]) -> bool {
        from.iter().zip(to).zip(&self.loud).all(|((from, to), loud)| (from ^ to) & loud == 0)
    }

    /// Replaces a brood by the steps from `states`.
    pub(super) fn expand(&self, states: &[u64], brood: &mut Brood, pool: &ThreadPool) -> Result<(), Reason> {
        brood.states.truncate(0);
        brood.origins.truncate(0);
        brood.costs.truncate(0);
        brood.goals.clear();
        brood.work = 0;
        if self.has_macros() { self.macros(states, brood, pool) } else { self.single(states, brood, pool) }?;
        self.terrain.goals(&brood.states, &mut brood.goals)
    }

    /// Fills `out` with the moves of the first of some states, and says what that has taken.
    fn batch(
        &self,
        states: &[u64],
        (out, lease): (&mut Successors<u64>, &mut Lease),
        pool: &ThreadPool,
    ) -> Result<Work, Reason> {
        pool.check()?;
        out.clear();
        self.terrain.expand(states, out)?;
        lease.resize(8 * (out.cells.capacity() + out.costs.capacity() + out.ends.capacity()) as u64)?;
        let count = out.cells.len() / self.width;
        if !self.is_weighted {
            out.costs.resize(count, 1);
        }
        let each = SUCCESSOR_WORK[0] + SUCCESSOR_WORK[1] * self.width as Work;
        Ok(count as Work * each + out.ends.len() as Work * (each + self.weight.expanding))
    }

    fn single(&self, states: &[u64], brood: &mut Brood, pool: &ThreadPool) -> Result<(), Reason> {
        let mut done = 0;
        while done * self.width < states.len() {
            brood.work += self.batch(&states[done * self.width..], (&mut brood.out, &mut brood.lease), pool)?;
            let first = brood.len();
            brood.states.extend(&brood.out.cells)?;
            brood.costs.extend(&brood.out.costs)?;
            for &end in &brood.out.ends {
                brood.origins.extend_from(std::iter::repeat_n(done as u32, first + end - brood.origins.len()))?;
                done += 1;
            }
        }
        Ok(())
    }

    /// The word and the bit of `is_walked` for a state.
    #[inline]
    fn mark(&self, origin: u32, state: &[u64]) -> (usize, u64) {
        let place = self
            .quiet
            .iter()
            .fold(origin as usize, |place, bits| place * (bits.mask as usize + 1) + bits.read(state) as usize);
        (place / 64, 1 << (place % 64))
    }

    /// Walks breadth-first from all the states at once, so that the batches are full.
    fn macros(&self, states: &[u64], brood: &mut Brood, pool: &ThreadPool) -> Result<(), Reason> {
        let Brood { walked, walked_states, is_walked, out, lease, .. } = brood;
        let (width, count) = (self.width, states.len() / self.width);
        for (step, state) in walked.iter().zip(walked_states.chunks(width)) {
            is_walked[self.mark(step.origin, state).0] = 0;
        }
        let words = self.quiet.iter().fold(count, |values, bits| values * (bits.mask as usize + 1)).div_ceil(64);
        is_walked.extend_from(std::iter::repeat_n(0, words.saturating_sub(is_walked.len())))?;
        walked.truncate(0);
        walked_states.truncate(0);
        brood.ends.truncate(0);
        let mut walk = |step: Walked, state: &[u64], walked: &mut List<Walked>, walked_states: &mut List<u64>| {
            let (word, bit) = self.mark(step.origin, state);
            if is_walked[word] & bit == 0 {
                walked_states.extend(state).and_then(|()| walked.push(step))?;
                is_walked[word] |= bit;
            }
            Ok(())
        };
        for (origin, state) in (0..).zip(states.chunks(width)) {
            walk(Walked { origin, from: origin, cost: 0 }, state, walked, walked_states)?;
        }
        let mut add = |step: Walked, state: &[u64]| {
            brood.states.extend(state)?;
            brood.origins.push(step.origin)?;
            brood.costs.push(step.cost)?;
            brood.ends.push(step.from)
        };
        let mut done = 0;
        while done < walked.len() {
            brood.work += self.batch(&walked_states[done * width..], (out, lease), pool)?;
            for ((origin, state), cost) in out.origins().zip(out.cells.chunks(width)).zip(&out.costs) {
                let before = walked[done + origin];
                let step = Walked { from: (done + origin) as u32, cost: before.cost.saturating_add(*cost), ..before };
                if self.is_quiet(&states[step.origin as usize * width..], state) {
                    walk(step, state, walked, walked_states)
                } else {
                    add(step, state)
                }?;
            }
            done += out.ends.len();
        }
        // A walk that ends in a goal is a step too.
        let mut goals = Vec::new();
        self.terrain.goals(&walked_states[states.len()..], &mut goals)?;
        goals
            .into_iter()
            .try_for_each(|goal| add(walked[count + goal], &walked_states[(count + goal) * width..][..width]))
    }

    /// Appends to a path the states of the cheapest step from its end to a state that `is_wanted`.
    pub(super) fn follow(
        &self,
        path: &mut List<u64>,
        is_wanted: impl Fn(&[u64]) -> bool,
        brood: &mut Brood,
        pool: &ThreadPool,
    ) -> Result<(), Reason> {
        let width = self.width;
        self.expand(&path[path.len() - width..], brood, pool)?;
        let after = |step: usize| &brood.states[step * width..][..width];
        let step = (0..brood.len()).filter(|&step| is_wanted(after(step))).min_by_key(|&step| brood.costs[step]);
        // Only a lack of memory can hide a move that has been made before.
        let step = step.ok_or(Reason::Memory)?;
        let back =
            std::iter::successors(brood.ends.get(step).copied(), |&place| Some(brood.walked[place as usize].from));
        for place in Vec::from_iter(back.take_while(|&place| place > 0)).into_iter().rev() {
            path.extend(&brood.walked_states[place as usize * width..][..width])?;
        }
        path.extend(after(step))
    }

    /// The path through some states, each a step from the one before.
    pub(super) fn through<'s>(
        &self,
        mut stops: impl Iterator<Item = &'s [u64]>,
        pool: &ThreadPool,
    ) -> Result<List<u64>, Reason> {
        let (mut path, mut brood) = (List::new(&pool.budget), Brood::new(&pool.budget));
        path.extend(stops.next().unwrap_or_default())?;
        stops.try_for_each(|stop| self.follow(&mut path, |state| state == stop, &mut brood, pool))?;
        Ok(path)
    }

    /// Replaces `prints` by what tells each state from those that are not its images, and says what that has taken.
    pub(super) fn fingerprints(
        &self,
        states: &[u64],
        images: &mut List<u64>,
        prints: &mut List<u64>,
    ) -> Result<Work, Reason> {
        images.truncate(0);
        prints.truncate(0);
        if self.terrain.is_symmetric() {
            images.extend(states)?;
            self.terrain.reduce(images)?;
        }
        let states = if images.is_empty() { states } else { &**images };
        prints.extend_from(states.chunks_exact(self.width).map(|state| fingerprint(state, 0)))?;
        Ok(states.len() as Work + prints.len() as Work * self.weight.reducing)
    }
}
