//! Prepares a task for search: what can be pruned, once and for all or in each state.

use std::sync::Arc;

use fewest_search::{Limits, Reason};

use crate::heuristics::Work;
use crate::sas::{self, ALWAYS, Fact, Generator, Orbits, Pruned, Sas, StubbornSets};

/// A random walk meets so many states, and begins again after each so many.
const WALK: [usize; 2] = [96, 24];

/// Stubborn sets are used if they leave at most this part of the moves on that walk. After the first few states, they
/// are given up if they leave all.
const MOST_LEFT: f64 = 0.7;
const FEW: usize = 8;

/// What a successor takes, and what each of its words and each symmetry adds.
const SUCCESSOR_WORK: [Work; 3] = [14, 3, 6];

/// A search makes a new state with about one of so many successors, or else of all that a state has.
const MOST_REPEATS: Work = 8;

/// A task and its start, ready to be searched. The moves of a solution are the labels of its operators.
pub struct Instance {
    pub(super) sas: Arc<Sas>,
    pub(super) start: Vec<u64>,
    pub(super) generator: Generator,
    pub(super) stubborn: Option<StubbornSets>,
    pub(super) orbits: Option<Orbits>,
    /// If its variables are pieces and twists: the task and the start that they were made from.
    pub(super) permuting: Option<(Sas, Vec<u32>)>,
    pub(super) is_weighted: bool,
    /// What a search takes for each state that it visits, and what trying all moves of one takes.
    pub(super) state_work: Work,
    pub(super) expanding: Work,
}

/// What a random walk has shown.
#[derive(Default)]
struct Walk {
    states: usize,
    moves: usize,
    /// The moves that stubborn sets have left, and their steps.
    left: usize,
    steps: usize,
}

impl Instance {
    /// `symmetries` are only suggestions, each the facts that it moves with what they become. They must keep the start.
    pub fn new(sas: Sas, start: Vec<u32>, symmetries: &[Vec<(Fact, Fact)>], limits: &Limits) -> Result<Self, Reason> {
        let (Pruned { mut sas, start, facts }, budget) = (sas::prune(sas, start, limits)?, limits.budget());
        let (mut packed, mut permuting, mut orbits) = (sas.variables.pack(&start), None, None);
        if let Some((task, values)) = sas::as_pieces(&sas, &start, &budget)? {
            packed = task.variables.pack(&values);
            permuting = Some((std::mem::replace(&mut sas, Sas::of(&task, |_| &[], limits)?), start));
        } else {
            let renumber = |pairs: &Vec<(Fact, Fact)>| {
                let pairs = pairs.iter().map(|&(from, to)| (facts[from as usize], facts[to as usize]));
                pairs.filter(|&(from, to)| from.max(to) < ALWAYS).collect()
            };
            orbits = Orbits::new(&sas, &start, &Vec::from_iter(symmetries.iter().map(renumber)), limits)?;
        }
        let (generator, stubborn) = (Generator::new(&sas, limits)?, StubbornSets::new(&sas, &budget)?);
        let (is_weighted, sas) = (sas.costs.iter().any(|&cost| cost != 1), Arc::new(sas));
        let mut instance = Self {
            sas,
            start: packed,
            generator,
            stubborn,
            orbits,
            permuting,
            is_weighted,
            state_work: 0,
            expanding: 0,
        };
        instance.weigh(limits).map(|()| instance)
    }

    fn walk(&self, limits: &Limits) -> Result<Walk, Reason> {
        let (mut walk, mut random, mut state, mut moves) =
            (Walk::default(), fastrand::Rng::with_seed(0), Vec::new(), Vec::new());
        while walk.states < WALK[0] {
            limits.check()?;
            if walk.states % WALK[1] == 0 || moves.is_empty() {
                state.clone_from(&self.start);
            }
            self.generator.applicable(&self.sas, &state, &mut Vec::new(), &mut moves);
            walk.moves += moves.len();
            if let Some(stubborn) =
                self.stubborn.as_ref().filter(|_| walk.states < FEW || walk.left + moves.len() < walk.moves)
            {
                walk.steps += stubborn.prune(&self.sas, &state, &mut moves);
            }
            (walk.states, walk.left) = (walk.states + 1, walk.left + moves.len());
            if !moves.is_empty() {
                self.generator.apply(
                    &self.sas,
                    moves[random.u32(..moves.len() as u32) as usize],
                    &state.clone(),
                    &mut state,
                );
            }
        }
        Ok(walk)
    }

    /// Settles whether stubborn sets are used, and what a state takes.
    fn weigh(&mut self, limits: &Limits) -> Result<(), Reason> {
        let Walk { states, moves, left, steps } = self.walk(limits)?;
        self.stubborn.take_if(|_| left as f64 > MOST_LEFT * moves as f64 || moves == 0);
        let (made, pruning) = if self.stubborn.is_some() { (left, 3 * steps) } else { (moves, 0) };
        let (branching, symmetries) =
            (made.div_ceil(states).max(1) as Work, self.orbits.as_ref().map_or(0, Orbits::len));
        let each =
            SUCCESSOR_WORK[0] + SUCCESSOR_WORK[1] * self.start.len() as Work + SUCCESSOR_WORK[2] * symmetries as Work;
        self.expanding = 3 * self.sas.variables.all.len() as Work;
        self.state_work =
            branching.min(MOST_REPEATS) * (each + (self.expanding + (pruning / states) as Work) / branching);
        Ok(())
    }

    /// How many variables, facts and operators are left of its task.
    pub fn sizes(&self) -> [usize; 3] {
        let sas = self.permuting.as_ref().map_or(&*self.sas, |before| &before.0);
        [sas.variables.all.len(), sas.facts(), sas.costs.len()]
    }

    /// How it prunes each state, in words.
    pub fn pruning(&self) -> Vec<String> {
        let symmetries = self.orbits.as_ref().map(|orbits| match orbits.len() {
            1 => "1 symmetry".into(),
            count => format!("{count} symmetries"),
        });
        self.stubborn.iter().map(|_| "stubborn sets".into()).chain(symmetries).collect()
    }
}
