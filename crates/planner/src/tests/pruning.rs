//! The decision tree, h², stubborn sets and symmetries.

use fewest_search::Limits;

use super::{NO_WAY, applicable, distances, seeds, task};
use crate::sas::{self, Builder, Generator, Orbits, Pruned, StubbornSets};
use crate::task::Variables;

#[test]
fn the_decision_tree_has_the_moves_and_the_goals_of_the_task() {
    for seed in seeds(200) {
        let (sas, start) = task(seed);
        let (generator, mut found) = (Generator::new(&sas, &Limits::default()).unwrap(), Vec::new());
        for values in distances(&sas, &start, |values| applicable(&sas, values)).0 {
            let state = sas.variables.pack(&values);
            generator.applicable(&sas, &state, &mut Vec::new(), &mut found);
            found.sort_unstable();
            assert_eq!(found, applicable(&sas, &values), "seed {seed}");
            assert_eq!(generator.is_goal(&sas, &state), sas.goals.iter().any(|goal| sas.holds(goal, &|it| values[it])));
            for &operator in &found {
                let mut after = state.clone();
                generator.apply(&sas, operator, &state, &mut after);
                assert_eq!(sas.variables.read_wide(&after), sas.after(operator, &values), "seed {seed}");
            }
        }
    }
}

#[test]
fn pruning_by_pairs_keeps_every_state_that_has_a_way_and_its_distance() {
    let (mut smaller, mut hopeless) = (0, 0);
    for seed in seeds(1500) {
        let (sas, start) = task(seed);
        let ((states, mut before), operators) =
            (distances(&sas, &start, |values| applicable(&sas, values)), sas.costs.len());
        let Pruned { sas, start, .. } = sas::prune(sas, start, &Limits::default()).unwrap();
        let (left, mut after) = distances(&sas, &start, |values| applicable(&sas, values));
        assert_eq!(before[0], after[0], "seed {seed}");
        smaller += u32::from(before[0] < NO_WAY && sas.costs.len() < operators && left.len() < states.len());
        hopeless += u32::from(sas.goals.is_empty());
        [&mut before, &mut after].into_iter().for_each(|all| all.retain(|&distance| distance < NO_WAY));
        [&mut before, &mut after].into_iter().for_each(|all| all.sort_unstable());
        assert_eq!(before, after, "seed {seed}");
    }
    assert!(smaller > 50 && hopeless > 50, "{smaller} and {hopeless}");
}

#[test]
fn stubborn_sets_keep_a_cheapest_way_from_every_state_that_they_reach() {
    let mut smaller = 0;
    for seed in seeds(2000) {
        let (sas, start) = task(seed);
        let Some(sets) = StubbornSets::new(&sas, &Limits::default().budget()).unwrap() else { continue };
        let pruned = |values: &[u32]| {
            let mut moves = applicable(&sas, values);
            sets.prune(&sas, &sas.variables.pack(values), &mut moves);
            moves
        };
        let ((states, whole), (left, kept)) =
            (distances(&sas, &start, |it| applicable(&sas, it)), distances(&sas, &start, pruned));
        let true_distance = |values| whole[states.iter().position(|state| state == values).unwrap()];
        assert!(left.iter().map(true_distance).eq(kept), "seed {seed}");
        smaller += u32::from(whole[0] < NO_WAY && left.len() < states.len());
    }
    assert!(smaller > 20, "{smaller}");
}

/// Two switches that can be turned on, and a suggestion that they are alike.
#[test]
fn a_suggestion_is_used_only_if_it_keeps_the_operators_the_start_and_the_goal() {
    for (costs, start, goal, is_symmetry) in [
        ([1, 1], [0, 0], vec![1, 3], true),
        ([1, 2], [0, 0], vec![1, 3], false),
        ([1, 1], [0, 1], vec![1, 3], false),
        ([1, 1], [0, 0], vec![1], false),
    ] {
        let mut builder = Builder::new(Variables::packed(&[2, 2]), &Limits::default().budget()).unwrap();
        (0..2).for_each(|switch| {
            builder.operator((switch, costs[switch as usize]), &[2 * switch], vec![2 * switch + 1]).unwrap()
        });
        builder.goal(goal).unwrap();
        let orbits =
            Orbits::new(&builder.finish(), &start, &[vec![(1, 3), (3, 1)], vec![(1, 3)]], &Limits::default()).unwrap();
        assert_eq!(orbits.map(|orbits| orbits.len()), is_symmetry.then_some(1), "{costs:?} {start:?}");
    }
}
