//! The maximum of heuristics of different kinds.
//!
//! Each costs look-ups in every state. So after each level, any but the first must show on a sample that it adds to the
//! others, or is dropped.

use fewest_search::parts::Heuristic;
use fewest_search::{Direction, Reason};

use super::pdb::Cache;
use super::refinable::{Context, DepthFirst, Price, Refinable, Setting, Work};

/// The sample is taken along a random walk, so many moves apart.
const SAMPLES: usize = 64;
const STRIDE: usize = 4;

/// A part must give the highest estimate, alone, to one in so many states of the sample.
const LEADING_SHARE: usize = 8;

/// A heuristic that is the greatest of some parts.
pub struct Maximum<'t> {
    setting: Setting<'t>,
    parts: Vec<Box<dyn Refinable + 't>>,
    /// Whether all parts have had their first level.
    is_begun: bool,
}

impl<'t> Maximum<'t> {
    /// `None` if there are no parts.
    pub fn new(setting: Setting<'t>, parts: Vec<Box<dyn Refinable + 't>>) -> Option<Self> {
        (!parts.is_empty()).then_some(Self { setting, parts, is_begun: false })
    }

    /// Drops all parts but the first, whose own search reads no others.
    pub(crate) fn keep_first(&mut self) {
        self.parts.truncate(1);
    }

    /// The parts that the next level refines, with their prices: all at first, and then the cheapest.
    fn due(&self) -> Vec<(usize, Price)> {
        let priced = self.parts.iter().enumerate().filter_map(|(place, part)| Some((place, part.price()?)));
        if self.is_begun { priced.min_by_key(|entry| entry.1.work).into_iter().collect() } else { priced.collect() }
    }

    /// Packed states, end to end.
    fn sample(&self) -> Vec<u64> {
        let (Setting { task, starts, .. }, mut random) = (self.setting, fastrand::Rng::with_seed(0));
        let task = task.expect("only one kind does without");
        let start = task.variables.read(starts);
        let (mut values, mut sample) = (start.clone(), Vec::new());
        for step in 0..SAMPLES * STRIDE {
            if step % STRIDE == 0 {
                sample.extend(task.variables.pack(&values));
            }
            let applicable = Vec::from_iter(task.operators.iter().filter(|it| it.precondition.holds(&values)));
            values = match applicable.len() as u32 {
                0 => start.clone(),
                count => applicable[random.u32(..count) as usize].after(&values),
            };
        }
        sample
    }

    fn adds_enough(&self, place: usize) -> bool {
        let (sample, mut own, mut others) = (self.sample(), [0; SAMPLES], [0; SAMPLES]);
        for (other, part) in self.parts.iter().enumerate() {
            part.raise(Direction::Forward, &sample, if other == place { &mut own } else { &mut others });
        }
        own.iter().zip(others).filter(|&(&own, others)| own > others).count() * LEADING_SHARE >= SAMPLES
    }
}

impl Heuristic for Maximum<'_> {
    fn raise(&self, direction: Direction, states: &[u64], estimates: &mut [u64]) {
        self.parts.iter().for_each(|part| part.raise(direction, states, estimates));
    }

    fn is_two_ended(&self) -> bool {
        self.parts.iter().all(|part| part.is_two_ended())
    }
}

impl Refinable for Maximum<'_> {
    fn price(&self) -> Option<Price> {
        let due = self.due();
        (!due.is_empty()).then(|| due.into_iter().map(|entry| entry.1).sum())
    }

    fn price_if_kept(&self, cache: &Cache) -> Option<Price> {
        if let [only] = &self.parts[..] { only.price_if_kept(cache) } else { None }
    }

    fn refine(&mut self, context: Context) -> Result<(), Reason> {
        let mut dropped = 0;
        for (place, _) in self.due() {
            let place = place - dropped;
            match self.parts[place].refine(context) {
                Ok(()) if place == 0 || self.adds_enough(place) => {}
                Ok(()) | Err(Reason::Memory) if place > 0 => {
                    self.parts.remove(place);
                    dropped += 1;
                }
                refined => return refined,
            }
        }
        self.is_begun = true;
        Ok(())
    }

    fn work(&self) -> Work {
        self.parts.iter().map(|part| part.work()).sum()
    }

    fn variants(&self) -> usize {
        self.parts.iter().map(|part| part.variants()).max().unwrap_or(1)
    }

    fn rank_work(&self) -> Work {
        self.parts.iter().map(|part| part.rank_work()).sum()
    }

    fn add_ranks(&self, variant: usize, states: &[u64], ranks: &mut [u64]) {
        self.parts.iter().for_each(|part| part.add_ranks(variant, states, ranks));
    }

    fn describe(&self) -> Vec<String> {
        self.parts.iter().flat_map(|part| part.describe()).collect()
    }

    fn holds_for_images(&self) -> bool {
        self.parts.iter().all(|part| part.holds_for_images())
    }

    fn depth_first(&mut self) -> Option<&mut dyn DepthFirst> {
        self.parts[0].depth_first()
    }
}
