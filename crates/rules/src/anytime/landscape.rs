//! A model as the searches that promise nothing see it. They go where no exact search would, so what they meet there,
//! a fault or a move that a domain drops, is no part of the answer.

use std::sync::{Arc, OnceLock};

use fewest_planner::Question;
use fewest_planner::anytime::{Field, Guide, Terrain, Weight};
use fewest_planner::heuristics::Work;
use fewest_planner::task::{NoTask, Set, Task};
use fewest_search::{Direction, Features, Reason, Space, Successors};

use super::fault::unless_faulty;
use super::formula::{Formula, STEPS_PER_WORK, copied};
use crate::compile::Backend;
use crate::ground::{self, bits_of};
use crate::lang::distance::{self, Metric};
use crate::lang::interpret::Machine;
use crate::lang::ir::{Expr, Op};
use crate::lang::layout;
use crate::lang::operator::Arithmetic;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::posed::Posed;
use crate::space::Rules;
use crate::symmetry::Canonical;

/// A hint may be negative, and a rank may not, so this is added.
const HINT_OFFSET: i64 = 1 << 50;

/// What a step of the interpreter takes, and each word of a canonical representative.
const STEP_WORK: Work = 12;
const REDUCING_WORK: Work = 25;

/// A search ends at a state that takes more steps: a loop may be endless there, and nowhere that the exact searches go.
const MOST_STEPS: u64 = 10_000_000;

/// Grounding the goal alone is given up after so many steps.
const GOAL_STEPS: u64 = 200_000;

pub(crate) struct Landscape<'a> {
    /// Those of the exact searches.
    exact: &'a Rules<'a>,
    own: OnceLock<Rules<'a>>,
    weight: OnceLock<Weight>,
    backend: Backend,
    symmetry: Option<Arc<Canonical<'a>>>,
}

impl<'a> Landscape<'a> {
    pub(crate) fn new(exact: &'a Rules<'a>, backend: Backend, symmetry: Option<Arc<Canonical<'a>>>) -> Self {
        Self { exact, own: OnceLock::new(), weight: OnceLock::new(), backend, symmetry }
    }

    fn rules(&self) -> Result<&Rules<'a>, Reason> {
        if let Some(own) = self.own.get() {
            return Ok(own);
        }
        let compiler = self.exact.compiler.twin(self.backend)?;
        Ok(self.own.get_or_init(|| self.exact.apart_with(self.exact.limits.clone(), compiler).within(MOST_STEPS)))
    }

    /// Goals that are as good as the model's own, for where they put each scalar: one state, or else some conditions.
    fn homes(&self) -> Result<Vec<Vec<u64>>, Reason> {
        let (rules, program) = (self.rules()?, self.exact.program);
        let scalars = || program.layout.parts().flat_map(bits_of).filter(|bits| bits.mask > 0);
        if let Some(end) = rules.ends().filter(|end| !end.is_empty()) {
            return Ok(scalars().map(|bits| vec![bits.read(&end)]).collect());
        }
        let goal = program.only(program.goal.as_ref().map(copied), None);
        let task = match ground::task(&goal, &[], GOAL_STEPS, &rules.limits) {
            Ok(task) => task,
            Err(NoTask::Stopped(reason)) => return Err(reason),
            Err(NoTask::OutOfSteps | NoTask::Never) => return Ok(Vec::new()),
        };
        let mut homes = foldhash::HashMap::default();
        for (place, variable) in task.variables.all.iter().enumerate() {
            let union = task.goals.iter().try_fold(Set::default(), |union, goal| Some(union | goal.on(place)?));
            if let (Some(bits), Some(union)) = (variable.bits, union.filter(|union| union.len() < variable.values)) {
                homes.insert((bits.word, bits.shift, bits.mask), Vec::from_iter(union.iter().map(u64::from)));
            }
        }
        Ok(scalars().map(|bits| homes.remove(&(bits.word, bits.shift, bits.mask)).unwrap_or_default()).collect())
    }

    /// `None` if it takes too much.
    fn formula(&self, expr: Expr, sample: &[u64]) -> Result<Option<Formula>, Reason> {
        match Formula::new(expr, self.exact, self.backend, sample) {
            Err(Reason::Memory) => Ok(None),
            formula => formula.map(Some),
        }
    }
}

impl Terrain for Landscape<'_> {
    fn features(&self) -> Features<u64> {
        self.exact.features()
    }

    fn starts(&self) -> Result<Vec<u64>, Reason> {
        Ok(unless_faulty(self.rules()?.starts())?.unwrap_or_default())
    }

    fn expand(&self, states: &[u64], out: &mut Successors<u64>) -> Result<(), Reason> {
        if unless_faulty(self.rules()?.expand(states, Direction::Forward, out))?.is_none() {
            out.ends.push(out.ends.last().copied().unwrap_or(0));
        }
        Ok(())
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<(), Reason> {
        let rules = self.rules()?;
        if unless_faulty(rules.goals(states, found))?.is_none() {
            for (place, state) in states.chunks(rules.program.layout.words()).enumerate() {
                let mut own = Vec::new();
                unless_faulty(rules.goals(state, &mut own))?;
                found.extend(own.first().map(|_| place));
            }
        }
        Ok(())
    }

    fn is_symmetric(&self) -> bool {
        self.symmetry.is_some()
    }

    fn reduce(&self, states: &mut [u64]) -> Result<(), Reason> {
        self.symmetry.iter().try_for_each(|symmetry| unless_faulty(symmetry.reduce(states)).map(drop))
    }

    fn fields(&self) -> Result<Vec<Field>, Reason> {
        let mut homes = self.homes()?.into_iter();
        let field = |part: &layout::Field| {
            let scalars = Vec::from_iter(bits_of(part));
            let homes = scalars.iter().map(|_| homes.next().unwrap_or_default()).collect();
            Field { scalars, largest: part.domain.coding().largest_code(), homes }
        };
        let parts = self.exact.program.layout.parts();
        Ok(parts.filter(|part| part.bits() > 0 && part.domain.leaves() > 0).map(field).collect())
    }

    fn weight(&self) -> Weight {
        *self.weight.get_or_init(|| {
            let (program, mut machine) = (self.exact.program, Machine::new(&self.exact.limits).within(MOST_STEPS));
            let declared = program.declared_state();
            // A fault or a limit only makes it seem less.
            let _ = machine.moves(program, &declared, |_, _, _| Ok(()));
            Weight {
                expanding: machine.steps() / (4 * STEPS_PER_WORK),
                reducing: if self.is_symmetric() { REDUCING_WORK * declared.len() as Work } else { 0 },
                judging: machine.steps() * STEP_WORK,
            }
        })
    }

    fn hints(&self, sample: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason> {
        let raised = |hint: &Expr| {
            let offset = Expr::new(Op::Constant(Value::Int(HINT_OFFSET)), Type::Int, hint.span);
            let sum = Op::Arithmetic { operator: Arithmetic::Add, left: copied(hint).into(), right: offset.into() };
            Expr::new(sum, Type::Int, hint.span)
        };
        let written = self.exact.program.hint.iter().map(raised).chain(self.exact.program.estimate.iter().map(copied));
        let formulas = written.filter_map(|expr| self.formula(expr, sample).transpose());
        formulas.map(|formula| Ok(Box::new(formula?) as _)).collect()
    }

    fn distances(&self, sample: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason> {
        let (Rules { program, limits, .. }, mut guides) = (self.exact, Vec::new());
        let has_bags = (0..program.layout.fields.len()).any(|field| ground::is_sorted(program, field));
        let metrics = [Metric::Numeric, Metric::Discrete, Metric::Hamming];
        for metric in metrics.into_iter().chain(has_bags.then_some(Metric::Unordered)) {
            for is_bold in [true, false] {
                let Some(expr) = unless_faulty(distance::of_goal(program, metric, is_bold, limits))? else { continue };
                if let Some(formula) = self.formula(expr, sample)?.filter(|formula| !formula.is_faulty) {
                    guides.push(Box::new(formula) as _);
                    break;
                }
            }
        }
        Ok(guides)
    }

    fn ground(&self, starts: &[u64], steps: u64) -> Result<Task, NoTask> {
        Posed::plain(self.exact).ground(starts, steps)
    }
}
