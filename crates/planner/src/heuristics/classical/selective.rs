//! Saturated cost partitioning always, and LM-cut beside it while that repays its work.
//!
//! LM-cut takes hundreds of times as long for a state. But each unit that an estimate gains divides a search by as much
//! as a unit of its bound has multiplied it. So a sample tells which is more (Domshlak, Karpas and Markovitch 2010).

use fewest_search::memory::Lease;
use fewest_search::parts::{Heuristic, ThreadPool};
use fewest_search::{Direction, Reason};

use super::causal::Causal;
use super::lmcut::LandmarkCut;
use super::saturated::Saturated;
use crate::heuristics::refinable::{Context, Experience, Price, Refinable, Setting, Work};
use crate::sas::Sas;

/// The work of the first level: so much for each entry that the first PDBs are to have, and for each part of the task.
const FIRST_WORK: [Work; 2] = [1000, 100];

/// Each level has this many times the work of the last.
const GROWTH: Work = 4;

/// After a level that gains less than this power of e, the next spends half as much of its price, up to so many times.
const LEAST_GAIN: f64 = 0.8;
const MOST_THRIFT: u32 = 3;

/// A level takes a byte for so much of its work.
const WORK_EACH_BYTE: Work = 6;

/// The most states of the sample. It forgets every other one when it is full.
const MOST_SAMPLED: usize = 768;

/// LM-cut is tried on at most so many states, and with at most this part of the work of a level.
const MOST_TRIED: usize = 48;
const TRIAL_SHARE: Work = 8;

/// The most that LM-cut takes for one state, so that limits act.
const MOST_CUT_WORK: Work = 20_000_000;

/// No state counts as dividing the search by more than this power of e.
const MOST_GAIN: f64 = 8.0;

/// What a search takes for each state besides its heuristic.
const STATE_WORK: Work = 400;

struct Selective<'t> {
    sas: &'t Sas,
    setting: Setting<'t>,
    saturated: Option<Saturated<'t>>,
    cut: Option<LandmarkCut<'t>>,
    /// What LM-cut takes for a state, while it is in use.
    cut_work: Option<Work>,
    /// Packed states that have been met, end to end: the first start, and then the latest last.
    sample: Vec<u64>,
    /// Of the next level.
    work: Work,
    /// How often that is halved before it is spent, since levels have gained little.
    thrift: u32,
    /// What the last search has proved.
    bound: Option<u64>,
    lease: Lease,
}

/// `None` if there is no task in the classical form, or costs from the starts are wanted.
pub(in crate::heuristics) fn heuristic<'t>(
    setting: Setting<'t>,
    pool: &ThreadPool,
) -> Result<Option<Box<dyn Refinable + 't>>, Reason> {
    let Some(sas) = setting.sas.filter(|_| !setting.is_two_ended && !setting.starts.is_empty()) else {
        return Ok(None);
    };
    let work = setting.entries * FIRST_WORK[0] + sas.size() * FIRST_WORK[1];
    let (sample, lease) = (setting.starts[..sas.variables.words].to_vec(), pool.budget.lease());
    Ok(Some(Box::new(Selective {
        sas,
        setting,
        saturated: None,
        cut: None,
        cut_work: None,
        sample,
        work,
        thrift: 0,
        bound: None,
        lease,
    })))
}

impl Selective<'_> {
    fn remember(&mut self, states: &[u64]) -> Result<(), Reason> {
        let words = self.sas.variables.words;
        if self.sample.len() + states.len() > MOST_SAMPLED * words {
            self.sample = self.sample.chunks(words).step_by(2).flatten().copied().collect();
        }
        let count = (self.sample.len() + states.len()) / words;
        self.lease.resize((count * (16 * words + 4 * self.sas.variables.all.len() + 64)) as u64)?;
        self.sample.extend(states);
        Ok(())
    }

    fn saturated_estimates(&self, states: &[u64]) -> Vec<u64> {
        let mut estimates = vec![0; states.len() / self.sas.variables.words];
        self.saturated.iter().for_each(|saturated| saturated.raise(states, &mut estimates));
        estimates
    }

    /// What LM-cut takes for a state, if it seems to repay that beside the `known` estimates.
    fn try_cut(&mut self, experience: &Experience, known: &[u64], pool: &ThreadPool) -> Result<Option<Work>, Reason> {
        if self.cut.is_none() {
            self.cut = LandmarkCut::new(self.sas, pool)?;
        }
        let (Some(cut), variables) = (&self.cut, &self.sas.variables) else { return Ok(None) };
        let (mut cutter, mut pairs) = (cut.cutter(), Vec::new());
        let alive = experience.states.chunks(variables.words).zip(known).rev().filter(|entry| *entry.1 < u64::MAX);
        for (state, &known) in alive.step_by(known.len().div_ceil(MOST_TRIED).max(1)) {
            if pairs.len() < 4 || cutter.work < self.work / TRIAL_SHARE {
                pool.check()?;
                pairs.push((known, cutter.estimate(&variables.read_wide(state), MOST_CUT_WORK)));
            }
        }
        let each = cutter.work / pairs.len().max(1) as Work;
        let without = STATE_WORK + self.saturated.as_ref().map_or(0, Saturated::work);
        Ok((gain(&pairs, experience.growth) > (1.0 + each as f64 / without as f64).ln()).then_some(each))
    }
}

/// The logarithm of the factor by which a search shrinks, if the estimates of a sample of its states go from the first
/// of each pair to the second.
///
/// The mean of the gains says too much, since the states that gain least are those that stay. What stays of the sample
/// says too little, since much of that is only reached through what goes. This is halfway.
fn gain(pairs: &[(u64, u64)], growth: f64) -> f64 {
    let gains = pairs.iter().map(|&(old, new)| MOST_GAIN.min(new.saturating_sub(old) as f64 * growth));
    let (sum, staying) = gains.fold((0.0, 0.0), |(sum, staying), gain| (sum + gain, staying + (-gain).exp()));
    let count = pairs.len() as f64;
    if pairs.is_empty() { 0.0 } else { (sum / count - ((staying + 0.5) / (count + 0.5)).ln()) / 2.0 }
}

impl Heuristic for Selective<'_> {
    fn raise(&self, _: Direction, states: &[u64], estimates: &mut [u64]) {
        self.saturated.iter().for_each(|saturated| saturated.raise(states, estimates));
        if let (Some(cut), Some(_), variables) = (&self.cut, self.cut_work, &self.sas.variables) {
            let mut cutter = cut.cutter();
            for (state, estimate) in states.chunks(variables.words).zip(estimates).filter(|entry| *entry.1 < u64::MAX) {
                *estimate = cutter.estimate(&variables.read_wide(state), MOST_CUT_WORK).max(*estimate);
            }
        }
    }
}

impl Refinable for Selective<'_> {
    fn price(&self) -> Option<Price> {
        Some(Price { work: self.work, bytes: (self.work >> self.thrift) / WORK_EACH_BYTE })
    }

    fn refine(&mut self, Context { pool, experience, .. }: Context) -> Result<(), Reason> {
        let met = experience.map_or(&[][..], |experience| &experience.states);
        let before = self.remember(met).map(|()| self.saturated_estimates(met))?;
        let (Setting { starts, has_images, .. }, variables) = (self.setting, &self.sas.variables);
        let saturated = match &mut self.saturated {
            Some(saturated) => saturated,
            none => none.insert(Saturated::new(Causal::new(self.sas, if has_images { &[] } else { starts }, pool)?)),
        };
        let sample = Vec::from_iter(self.sample.chunks(variables.words).map(|state| variables.read_wide(state)));
        saturated.refine(&sample, self.work >> self.thrift, pool)?;
        if let Some(experience) = experience.filter(|_| !met.is_empty()) {
            let after = self.saturated_estimates(met);
            // A level does well on the states that it is made for. If the last did not raise the bound, that misleads.
            let is_stuck = self.bound.replace(experience.bound) == Some(experience.bound);
            self.cut_work = self.try_cut(experience, if is_stuck { &before } else { &after }, pool)?;
            let gain = gain(&Vec::from_iter(before.into_iter().zip(after)), experience.growth);
            self.thrift =
                if gain < LEAST_GAIN { MOST_THRIFT.min(self.thrift + 1) } else { self.thrift.saturating_sub(1) };
        }
        self.work = self.work.saturating_mul(GROWTH);
        Ok(())
    }

    fn work(&self) -> Work {
        self.saturated.as_ref().map_or(0, Saturated::work) + self.cut_work.unwrap_or(0)
    }

    fn describe(&self) -> Vec<String> {
        let cuts = self.cut_work.map(|_| "landmark cuts".into());
        self.saturated.iter().filter_map(Saturated::describe).chain(cuts).collect()
    }

    fn holds_for_images(&self) -> bool {
        true
    }
}
