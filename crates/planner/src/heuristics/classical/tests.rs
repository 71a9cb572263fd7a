//! Both heuristics against the true distance of every state of random tasks.

use fewest_search::parts::{Cpu, ThreadPool};
use fewest_search::{Limits, Options};

use super::causal::Causal;
use super::lmcut::LandmarkCut;
use super::saturated::Saturated;
use crate::sas::{self, Pruned, Sas};
use crate::tests::{NO_WAY, applicable, distances, seeds, task};

/// A random task, which is pruned by pairs for every other seed.
fn pruned(seed: u64) -> (Sas, Vec<u32>) {
    let (sas, start) = task(seed);
    if seed.is_multiple_of(2) {
        return (sas, start);
    }
    let Pruned { sas, start, .. } = sas::prune(sas, start, &Limits::default()).unwrap();
    (sas, start)
}

/// The estimates of some states, the start first, on each of some levels.
fn saturated(sas: &Sas, states: &[Vec<u32>], has_images: bool) -> Vec<Vec<u64>> {
    let (options, packed) =
        (Options::default().threads(1), Vec::from_iter(states.iter().flat_map(|it| sas.variables.pack(it))));
    let (pool, starts) = (ThreadPool::new(&options), &packed[..if has_images { 0 } else { sas.variables.words }]);
    let mut heuristic = Saturated::new(Causal::new(sas, starts, &pool).unwrap());
    let level = |work: u64| {
        heuristic.refine(&states[..states.len().min(work as usize / 20_000)], work, &pool).unwrap();
        let mut each = Cpu::available().map(|cpu| {
            let mut estimates = vec![0; states.len()];
            heuristic.cpu = cpu;
            heuristic.raise(&packed, &mut estimates);
            estimates
        });
        each.next().filter(|portable| each.all(|other| other == *portable)).unwrap()
    };
    [20_000, 200_000, 2_000_000].map(level).into()
}

fn cut(sas: &Sas, states: &[Vec<u32>], most: u64) -> Option<Vec<u64>> {
    let cut = LandmarkCut::new(sas, &ThreadPool::new(&Options::default())).unwrap()?;
    let mut cutter = cut.cutter();
    Some(states.iter().map(|values| cutter.estimate(values, most)).collect())
}

fn is_admissible(estimates: &[u64], distances: &[u64]) -> bool {
    estimates.iter().zip(distances).all(|(estimate, distance)| estimate <= distance)
}

#[test]
fn no_estimate_exceeds_the_true_distance_and_many_are_exact() {
    let (mut far, mut exact, mut dead) = (0, [0; 5], 0);
    for seed in seeds(400) {
        let (sas, start) = pruned(seed);
        let (states, distances) = distances(&sas, &start, |values| applicable(&sas, values));
        let cuts = [u64::MAX, 300].into_iter().filter_map(|most| cut(&sas, &states, most));
        for (kind, estimates) in saturated(&sas, &states, seed % 4 == 0).into_iter().chain(cuts).enumerate() {
            assert!(is_admissible(&estimates, &distances), "seed {seed}, kind {kind}: {estimates:?} for {distances:?}");
            exact[kind] += estimates.iter().zip(&distances).filter(|(a, b)| a == b && (3..NO_WAY).contains(b)).count();
            dead += estimates.iter().filter(|&&estimate| estimate == NO_WAY).count();
        }
        far += distances.iter().filter(|distance| (3..NO_WAY).contains(distance)).count();
    }
    assert!(
        exact[0] < exact[1] && exact[1] < exact[2] && exact[2] > far / 3 && exact[3] > far / 20,
        "{exact:?} of {far}"
    );
    assert!(dead > 1000, "{dead}");
}

#[test]
fn costs_that_are_raised_on_purpose_are_caught() {
    type Estimator = fn(&Sas, &[Vec<u32>]) -> Option<Vec<u64>>;
    let caught = |estimate: Estimator| {
        (0..40).any(|seed| {
            let (mut sas, start) = pruned(seed);
            let (states, distances) = distances(&sas, &start, |values| applicable(&sas, values));
            sas.costs.iter_mut().step_by(7).for_each(|cost| *cost = Sas::DEAREST.min(*cost + 1));
            estimate(&sas, &states).is_some_and(|estimates| !is_admissible(&estimates, &distances))
        })
    };
    assert!(
        caught(|sas, states| saturated(sas, states, false).pop()) && caught(|sas, states| cut(sas, states, u64::MAX))
    );
}
