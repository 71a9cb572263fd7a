//! An integer expression as a guide. It is a program of its own, so it is compiled only once it is followed.

use std::sync::Arc;

use fewest_planner::anytime::{Before, Guide};
use fewest_planner::heuristics::Work;
use fewest_search::parts::ThreadPool;
use fewest_search::{Limits, Reason};

use super::fault::unless_faulty;
use crate::compile::{Backend, Cache, Compiler, Condition, Scratch};
use crate::lang::budget::with_stack;
use crate::lang::interpret::Machine;
use crate::lang::ir::{Expr, Program};
use crate::space::Rules;

/// The rank of a state in which the expression faults, and the greatest of any.
const FAR: u64 = 1 << 52;

/// Native code does about so many of the interpreter's steps in a unit of work.
pub(super) const STEPS_PER_WORK: u64 = 3;

/// A guide is given up if one state takes more steps of the interpreter, and is tried on states for about so many.
const MOST_STEPS: u64 = 1_000_000;

pub(super) struct Formula {
    /// The expression is its estimate.
    program: Arc<Program>,
    compiler: Compiler,
    scratch: Scratch,
    limits: Limits,
    /// What is to run it once it is followed.
    backend: Option<Backend>,
    work: Work,
    /// Whether it has faulted in a state of the sample.
    pub(super) is_faulty: bool,
}

impl Formula {
    pub(super) fn new(expr: Expr, rules: &Rules, backend: Backend, sample: &[u64]) -> Result<Self, Reason> {
        let (program, limits) = (Arc::new(rules.program.only(None, Some(expr))), rules.limits.clone());
        let compiler = Compiler::new(&program, &Cache::default(), Backend::Interpreter, &limits)?;
        let (mut scratch, backend) =
            (Scratch::new(&limits), (backend != Backend::Interpreter).then_some(Backend::Native));
        scratch.most_fuel = MOST_STEPS;
        let mut formula = Self { program, compiler, scratch, limits, backend, work: 0, is_faulty: false };
        let (mut steps, mut tried) = (0, 0);
        for state in sample.chunks(formula.program.layout.words()) {
            let (rank, own) = formula.interpret(state)?;
            (formula.is_faulty, steps, tried) = (formula.is_faulty || rank.is_none(), steps + own, tried + 1);
            if steps > MOST_STEPS {
                break;
            }
        }
        Ok(Self { work: 4 + steps / tried.max(1) / STEPS_PER_WORK, ..formula })
    }

    /// Its value unless it faults, and the steps that it has taken.
    fn interpret(&self, state: &[u64]) -> Result<(Option<u64>, u64), Reason> {
        let (mut machine, expr) = (Machine::new(&self.limits).within(MOST_STEPS), self.program.estimate.as_ref());
        let value = unless_faulty(machine.condition(&self.program, expr.expect("it was made with one"), state))?;
        Ok((value.map(|value| value.max(0) as u64), machine.steps()))
    }
}

impl Guide for Formula {
    fn rank(&self, states: &[u64], _: Option<Before>, ranks: &mut [u64]) -> Result<(), Reason> {
        let (width, mut done) = (self.program.layout.words(), 0);
        while done < ranks.len() {
            if let Some(native) = self.compiler.ready() {
                let (states, ranks) = (&states[done * width..], &mut ranks[done..]);
                done += native.evaluate(Condition::Estimate, states, ranks, &self.scratch)?.states;
            }
            if let Some(rank) = ranks.get_mut(done) {
                self.limits.check()?;
                *rank = self.interpret(&states[done * width..][..width])?.0.unwrap_or(FAR);
                done += 1;
            }
        }
        ranks.iter_mut().for_each(|rank| *rank = FAR.min(*rank));
        Ok(())
    }

    fn work(&self) -> Work {
        self.work
    }

    fn refine(&mut self, _: Work, _: &ThreadPool) -> Result<Work, Reason> {
        if let Some(backend) = self.backend.take() {
            self.compiler = Compiler::new(&self.program, &Cache::default(), backend, &self.limits)?;
        }
        Ok(0)
    }
}

/// A copy of an expression, which may be deep.
pub(super) fn copied(expr: &Expr) -> Expr {
    with_stack(expr.extent.depth, || expr.clone())
}
