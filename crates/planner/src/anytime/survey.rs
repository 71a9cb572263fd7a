//! What random walks show of a space: how the moves change each field, which bits are quiet, and a sample of states.

use std::collections::BTreeMap;

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::ThreadPool;

use super::stride::{Brood, Stride};
use super::terrain::{Field, Terrain};
use crate::heuristics::Work;
use crate::task::Bits;

/// So many walkers go side by side. Now and then each begins again where another has seen something new.
const WALKERS: usize = 16;
const WALK: u32 = 48;

/// The walks end once they have shown nothing new for half their work, but take at least the first of these and at most
/// the second.
const WORK: [Work; 2] = [1_500_000, 20_000_000];

/// What looking at a scalar takes.
const SCALAR_WORK: Work = 3;

/// So many moves are kept as a sample.
const SAMPLES: usize = 192;

/// The changes of a field are noted if it has at most so many values.
const MOST_VALUES: u64 = 1 << 12;
const CHANGE_BYTES: usize = 48;

const MOST_QUIET_BITS: u32 = 14;

/// Macros are tried on so many states. None may have more than the second many for each single move.
const TRIED: usize = 4;
const MOST_MACROS: usize = 32;

/// A directed graph, as the least cost of each edge.
pub(super) type Edges = BTreeMap<(u32, u32), u64>;

/// What moves have been seen to do to a field.
#[derive(Default)]
pub(super) struct Changes {
    /// Which value of a scalar has become which, if values are few.
    pub(super) values: Edges,
    /// From which scalar a value has gone to which. `None` once a move has done more than rearrange the values.
    pub(super) places: Option<Edges>,
    /// The values that have taken part in every change, such as a blank.
    pub(super) core: Option<Vec<u64>>,
    /// The most scalars that one move has changed.
    pub(super) most: usize,
}

pub(super) struct Survey {
    pub(super) fields: Vec<(Field, Changes)>,
    /// Some moves: the states before them, and those after.
    pub(super) sample: [List<u64>; 2],
    /// How many moves a state has, rounded up.
    pub(super) branching: usize,
    /// Whether some states have far fewer moves than others.
    pub(super) may_jam: bool,
    pub(super) work: Work,
    /// How often just these fields have changed.
    changed: BTreeMap<Vec<usize>, u64>,
    moves: u64,
    lease: Lease,
}

/// Notes an edge, and says whether it is new.
fn note(edges: &mut Edges, from: usize, to: usize, cost: u64) -> bool {
    let before = edges.len();
    edges.entry((from as u32, to as u32)).and_modify(|least| *least = cost.min(*least)).or_insert(cost);
    edges.len() > before
}

impl Changes {
    /// Notes a move that has changed these scalars, each given by its place and its values before and after. Returns
    /// how many edges are new.
    fn note(&mut self, field: &Field, changed: &[(usize, u64, u64)], cost: u64) -> usize {
        let [mut before, mut after] = [(); 2].map(|()| Vec::with_capacity(changed.len()));
        for &(place, old, new) in changed {
            before.push((old, place));
            after.push((new, place));
        }
        before.sort_unstable();
        after.sort_unstable();
        self.most = self.most.max(changed.len());
        let is_moved = |value: &u64| before.binary_search_by_key(value, |entry| entry.0).is_ok();
        self.core.get_or_insert_with(|| before.iter().map(|entry| entry.0).collect()).retain(is_moved);
        let mut news = 0;
        if before.iter().zip(&after).any(|(old, new)| old.0 != new.0) {
            self.places = None;
        }
        if let Some(places) = &mut self.places {
            // Of alike values, it is not known which has gone where.
            let pairs = before.chunk_by(|a, b| a.0 == b.0).zip(after.chunk_by(|a, b| a.0 == b.0));
            for (old, new) in pairs.filter(|pair| pair.0.len() == 1) {
                news += usize::from(note(places, old[0].1, new[0].1, cost));
            }
        } else if field.largest < MOST_VALUES {
            for &(_, old, new) in changed {
                news += usize::from(note(&mut self.values, old as usize, new as usize, cost));
            }
        }
        news
    }
}

impl Survey {
    pub(super) fn new(stride: &Stride, starts: &[u64], pool: &ThreadPool) -> Result<Self, Reason> {
        let (width, budget, mut random) = (stride.width, &pool.budget, fastrand::Rng::with_seed(0));
        let unseen = |field| (field, Changes { places: Some(Edges::new()), ..Changes::default() });
        let fields = stride.terrain.fields()?.into_iter().map(unseen).collect();
        let (sample, lease, (work, changed, moves)) =
            ([(); 2].map(|()| List::new(budget)), budget.lease(), Default::default());
        let mut survey = Self { fields, sample, branching: 1, may_jam: false, work, changed, moves, lease };
        let (mut brood, mut frontier) = (Brood::new(budget), List::new(budget));
        frontier.extend(&starts[..starts.len().min(WALKERS * width)])?;
        let mut counts = (usize::MAX, 0);
        let (mut walkers, mut last_news, mut steps, mut made) = (Vec::new(), 0, 0, 0);
        while !frontier.is_empty() && survey.work < (2 * last_news).clamp(WORK[0], WORK[1]) {
            if steps % WALK == 0 {
                walkers.clear();
            }
            while walkers.len() < WALKERS * width {
                let count = (frontier.len() / width) as u32;
                walkers.extend(&frontier[random.u32(count / 2..count) as usize * width..][..width]);
            }
            stride.expand(&walkers, &mut brood, pool)?;
            survey.work += brood.work;
            (steps, made) = (steps + 1, made + brood.len());
            let (mut next, mut first) = (Vec::new(), 0);
            for own in brood.origins.chunk_by(u32::eq) {
                let (from, taken) = (&walkers[own[0] as usize * width..][..width], random.u32(..own.len() as u32));
                // A few of each state's moves show as much as all of them would.
                for step in (0..own.len().min(4)).map(|more| first + (taken as usize + more) % own.len()) {
                    let to = &brood.states[step * width..][..width];
                    if survey.observe(from, to, brood.costs[step], &mut random)? {
                        last_news = survey.work;
                        frontier.extend(to)?;
                    }
                }
                next.extend(&brood.states[(first + taken as usize) * width..][..width]);
                (first, counts) = (first + own.len(), (own.len().min(counts.0), own.len().max(counts.1)));
            }
            walkers = next;
        }
        survey.branching = made.div_ceil(WALKERS * steps.max(1) as usize).max(1);
        survey.may_jam = counts.1 / 3 >= counts.0;
        Ok(survey)
    }

    /// Notes a move, and says whether it has shown something new.
    fn observe(&mut self, from: &[u64], to: &[u64], cost: u64, random: &mut fastrand::Rng) -> Result<bool, Reason> {
        let (mut news, mut fields) = (0, Vec::new());
        for (index, (field, changes)) in self.fields.iter_mut().enumerate() {
            let values = field.scalars.iter().enumerate().map(|(place, bits)| (place, bits.read(from), bits.read(to)));
            let changed = Vec::from_iter(values.filter(|(_, old, new)| old != new));
            self.work += SCALAR_WORK * (field.scalars.len() + 30 * changed.len()) as Work;
            if !changed.is_empty() {
                news += changes.note(field, &changed, cost);
                fields.push(index);
            }
        }
        news += usize::from(!self.changed.contains_key(&fields));
        self.lease.grow(news * CHANGE_BYTES)?;
        *self.changed.entry(fields).or_default() += 1;
        self.moves += 1;
        // Each move is as likely as any other to be in the sample.
        let place = if self.moves <= SAMPLES as u64 { None } else { Some(random.u64(..self.moves) as usize) };
        for (states, state) in self.sample.iter_mut().zip([from, to]) {
            match place {
                None => states.extend(state)?,
                Some(place @ ..SAMPLES) => states[place * state.len()..][..state.len()].copy_from_slice(state),
                Some(_) => {}
            }
        }
        Ok(news > 0)
    }

    /// Macros, unless there are none or too many. Where several walkers are quiet, their walks multiply.
    pub(super) fn stride<'a>(&self, terrain: &'a dyn Terrain, pool: &ThreadPool) -> Result<Stride<'a>, Reason> {
        let (stride, mut brood) = (Stride::new(terrain, self.quiet()), Brood::new(&pool.budget));
        for state in self.sample[0].chunks(stride.width).take(if stride.has_macros() { TRIED } else { 0 }) {
            stride.expand(state, &mut brood, pool)?;
            if brood.len() > MOST_MACROS * self.branching {
                return Ok(Stride::new(terrain, Vec::new()));
            }
        }
        Ok(stride)
    }

    /// The bits of a few small fields, if most moves but not all change only those.
    fn quiet(&self) -> Vec<Bits> {
        let scalars =
            |fields: &[usize]| Vec::from_iter(fields.iter().flat_map(|&index| self.fields[index].0.scalars.clone()));
        let moves_within = |quiet: &[usize]| {
            let within = self.changed.iter().filter(|(fields, _)| fields.iter().all(|field| quiet.contains(field)));
            within.map(|(_, &count)| count).sum::<u64>()
        };
        let (mut commonest, mut quiet) = (Vec::from_iter(&self.changed), Vec::new());
        commonest.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        for (fields, _) in commonest.into_iter().take(8) {
            let more = Vec::from_iter(fields.iter().filter(|field| !quiet.contains(*field)).chain(&quiet).copied());
            let bits: u32 = scalars(&more).iter().map(|bits| bits.mask.count_ones()).sum();
            if bits <= MOST_QUIET_BITS && moves_within(&more) < self.moves {
                quiet = more;
            }
        }
        if 3 * moves_within(&quiet) >= 2 * self.moves { scalars(&quiet) } else { Vec::new() }
    }
}
