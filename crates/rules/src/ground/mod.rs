//! Grounds a model into a task, by running its typed form with every variable unknown.
//!
//! An unknown is a table of one variable, so copying, reversing and `(x + 1) % 3` decide nothing. Where the program
//! needs an answer, the variable's codes are split by that answer, and the run follows one part. It is then begun again
//! for the next part, until all have been followed. So this reads like the interpreter, which it must match.

mod bag;
mod builtin;
mod expression;
mod finish;
mod loose;
mod obstacle;
mod outline;
mod path;
mod statement;
mod symbol;
mod variables;

use fewest_planner::proofs::Additive;
use fewest_planner::task::{Mishap, NoTask, Operator, Task, Variables};
use fewest_search::{Limits, Reason};

use crate::lang;
use crate::lang::budget::with_stack;
use crate::lang::interpret::Machine;
use crate::lang::ir::{Expr, Program};
use bag::Taken;
pub(crate) use obstacle::Obstacle;
pub(crate) use outline::outline;
#[cfg(test)]
pub(crate) use outline::outline_from;
use path::{Path, Site};
use symbol::Symbol;
pub(crate) use variables::bits_of;
use variables::{member_of, variables};

/// The most operators, conditions of the goal and mishaps together.
const MOST_PATHS: usize = 65_000;

/// What an entry of a condition or an effect takes, with a short table.
const ENTRY_BYTES: usize = 64;

/// How a statement ends, unless it halts the run.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Symbol),
    Leave,
}

/// Why a run does not go on.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Halt {
    /// It makes no move, or no state takes this path.
    Nothing,
    Fault,
    /// This field leaves its domain.
    Outside(usize),
    GiveUp(NoTask),
}

const UNSUPPORTED: Halt = Halt::GiveUp(NoTask::Never);

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        Self::GiveUp(NoTask::Stopped(reason))
    }
}

impl From<lang::Error> for Halt {
    fn from(error: lang::Error) -> Self {
        error.stopped().map_or(Self::Fault, Self::from)
    }
}

impl Halt {
    /// Why there is no task, given a halt that has ended all paths.
    fn cause(self) -> NoTask {
        if let Self::GiveUp(why) = self { why } else { NoTask::Never }
    }
}

type Result<T> = std::result::Result<T, Halt>;

/// One run of a move or the goal.
struct Splitter<'a> {
    program: &'a Program,
    /// Those of the program's that moves heed.
    avoids: &'a [Expr],
    variables: &'a Variables,
    path: Path<'a>,
    /// For operations whose operands are all known.
    machine: Machine<'a>,
    unknown: Vec<Symbol>,
    state: Vec<Symbol>,
    locals: Vec<Symbol>,
    base: usize,
    cost: Symbol,
    taken: Taken,
    /// In an outline: the parts of the program that are not run.
    blurred: Option<&'a [Site]>,
}

/// The task of a program, if that takes at most `steps` to find. Only a field that is sorted in all of `starts`, of
/// which there must be one, may become a bag.
pub(crate) fn task(
    program: &Program,
    starts: &[u64],
    steps: u64,
    limits: &Limits,
) -> std::result::Result<Task, NoTask> {
    task_avoiding(program, &program.avoids, starts, steps, limits).map_err(|failure| failure.0)
}

/// Whether any move sorts a field.
pub(crate) fn is_sorted(program: &Program, field: usize) -> bool {
    with_stack(program.depth, || program.moves.iter().any(|rule| bag::sorts(&rule.body, field)))
}

/// As [`task`], if only these states were avoided. A failure says how far it came.
pub(crate) fn task_avoiding(
    program: &Program,
    avoids: &[Expr],
    starts: &[u64],
    steps: u64,
    limits: &Limits,
) -> std::result::Result<Task, (NoTask, Obstacle)> {
    let starts_sorted = |&field: &usize| {
        let field = &program.layout.fields[field];
        let is_sorted = |start, size| Vec::from_iter(field.leaves(start)).chunks(size).is_sorted();
        let mut starts = starts.chunks(program.layout.words());
        starts.len() > 0 && member_of(field).is_some_and(|member| starts.all(|start| is_sorted(start, member.leaves())))
    };
    with_stack(2 * program.depth, || {
        let fields = (0..program.layout.fields.len()).filter(|&field| is_sorted(program, field));
        let (bags, mut obstacle) = (Vec::from_iter(fields.filter(starts_sorted)), Obstacle::Variables);
        let mut with = |bags| {
            let variables = variables(&program.layout, bags, true).ok_or(UNSUPPORTED)?;
            find(program, avoids, variables, (steps, limits), &mut obstacle)
        };
        // A short array can be sorted by splitting.
        let found = with(&bags)
            .or_else(|halt| if matches!(halt, UNSUPPORTED) && !bags.is_empty() { with(&[]) } else { Err(halt) });
        found.map_err(|halt| (halt.cause(), obstacle))
    })
}

fn find(
    program: &Program,
    avoids: &[Expr],
    variables: Variables,
    (steps, limits): (u64, &Limits),
    obstacle: &mut Obstacle,
) -> Result<Task> {
    let mut splitter = Splitter { avoids, ..Splitter::new(program, &variables, steps, limits) };
    let (mut operators, mut goals, mut mishaps, mut lease) =
        (Vec::new(), Vec::new(), Vec::new(), limits.budget().lease());
    for rule in (0..program.moves.len()).map(Some).chain([None]) {
        *obstacle = rule.map_or(Obstacle::Goal, Obstacle::Move);
        let mut has_more = true;
        while has_more {
            splitter.begin()?;
            let mut mishap = |dropped, path: &Path| {
                mishaps.push_mut(Mishap { condition: path.condition(), dropped }).condition.0.len()
            };
            let entries = match rule.map(|rule| splitter.attempt(rule)).ok_or_else(|| splitter.goal()) {
                Ok(Ok((operator, _))) => {
                    let Operator { precondition, effect, extras, .. } = operators.push_mut(operator);
                    precondition.0.len() + effect.len() + 32 * extras.len()
                }
                Err(Ok(())) => goals.push_mut(splitter.path.condition()).0.len(),
                Ok(Err(halt)) | Err(Err(halt)) => match halt {
                    Halt::Nothing => 0,
                    Halt::Fault => mishap(None, &splitter.path),
                    Halt::Outside(field) => mishap(Some(field), &splitter.path),
                    Halt::GiveUp(_) => return Err(halt),
                },
            };
            lease.grow(ENTRY_BYTES * (entries + 3 * usize::from(entries > 0)))?;
            if operators.len() + goals.len() + mishaps.len() > MOST_PATHS {
                return Err(UNSUPPORTED);
            }
            has_more = splitter.path.turn();
        }
    }
    drop(splitter);
    Ok(Task { variables, operators, goals, mishaps, lease })
}

/// An integer as sums of terms, under conditions that cover all states between them. There are none if it may fault.
pub(crate) fn additive(
    program: &Program,
    expr: &Expr,
    task: &Task,
    (steps, limits): (u64, &Limits),
) -> std::result::Result<Vec<Additive>, NoTask> {
    let (mut splitter, mut parts, mut lease) =
        (Splitter::new(program, &task.variables, steps, limits), Vec::new(), limits.budget().lease());
    let mut add_part = |splitter: &mut Splitter| {
        let sum = splitter.begin().and_then(|()| splitter.eval(expr))?;
        let ((constant, terms), condition) = (splitter.path.terms(&sum).ok_or(UNSUPPORTED)?, splitter.path.condition());
        lease.grow(
            ENTRY_BYTES * condition.0.len() + terms.iter().map(|term| size_of_val(&*term.table)).sum::<usize>(),
        )?;
        let terms = terms.into_iter().map(|term| (term.variable, term.table.to_vec())).collect();
        parts.push(Additive { condition, constant, terms });
        Ok(())
    };
    with_stack(2 * program.depth, || {
        loop {
            match add_part(&mut splitter) {
                Ok(()) | Err(Halt::Nothing) if splitter.path.turn() => {}
                Ok(()) | Err(Halt::Nothing) => return Ok(()),
                Err(halt) => return Err(halt.cause()),
            }
        }
    })?;
    Ok(parts)
}

impl<'a> Splitter<'a> {
    fn new(program: &'a Program, variables: &'a Variables, steps: u64, limits: &'a Limits) -> Self {
        let unknown = program.layout.fields.iter().enumerate();
        let unknown = unknown.map(|(place, field)| Symbol::unknown(&field.domain, variables, place)).collect();
        let (path, machine) = (Path::new(variables, steps, limits), Machine::new(limits));
        let (state, locals, base, taken, blurred) = Default::default();
        Self {
            program,
            avoids: &[],
            variables,
            path,
            machine,
            unknown,
            state,
            locals,
            base,
            cost: Symbol::from(0),
            taken,
            blurred,
        }
    }

    fn begin(&mut self) -> Result<()> {
        self.state.clone_from(&self.unknown);
        self.locals.clear();
        (self.base, self.taken) = Default::default();
        self.path.spend(4 + self.state.len())
    }

    /// Its arguments are choices of the path, like the parts of a split. With the operator come the variables that it
    /// may give any value, of which only an outline has any.
    fn attempt(&mut self, index: usize) -> Result<(Operator, Vec<usize>)> {
        let rule = &self.program.moves[index];
        for (pattern, sequence) in &rule.arguments {
            let item = self.or_unknown(sequence, |splitter| {
                let items = splitter.sequence(sequence)?;
                Ok(items.get(splitter.path.choose(items.len())?))
            })?;
            self.bind(*pattern, item)?;
        }
        self.cost = i64::from(!rule.effects.has_cost).into();
        let (Flow::Next | Flow::Break | Flow::Continue | Flow::Leave | Flow::Return(_)) = self.block(&rule.body)?;
        self.finish(index)
    }

    fn goal(&mut self) -> Result<()> {
        self.program.goal.as_ref().map_or(Err(Halt::Nothing), |goal| self.require(goal))
    }
}
