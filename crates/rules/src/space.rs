//! A model as a state space for the engines, on whichever back end is ready.
//!
//! Native code only detects that something is out of the ordinary, such as a fault. It then hands that one state to
//! the interpreter, so both back ends report the same faults by construction.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use fewest_search::memory::{Lease, List};
use fewest_search::{Direction, Features, Limits, Reason, Space, Successors};

use crate::compile::referee::Referee;
use crate::compile::{Compiler, Condition, Scratch};
use crate::ground::Obstacle;
use crate::lang;
use crate::lang::diagnostic::brief;
use crate::lang::interpret::{Attempt, Machine};
use crate::lang::ir::{Expr, Op, Program, Variable};
use crate::lang::layout::Misfit;
use crate::lang::literal::{Literal, Move};
use crate::lang::operator::Comparison;
use crate::lang::value::Value;

pub(crate) struct Rules<'m> {
    pub(crate) program: &'m Program,
    pub(crate) limits: Limits,
    pub(crate) compiler: Compiler,
    pub(crate) scratch: Scratch,
    /// The steps of the interpreter that one state may take.
    most_steps: u64,
    /// A state that stands in for the model's own starts.
    pub(crate) start: Option<Vec<u64>>,
    /// For the moves, and then for each condition.
    pub(crate) referees: [Referee; 3],
    /// For the moves that have been named for the latest answer, which may have large arguments.
    labels: Mutex<Lease>,
    /// A bit for each variable whose domain has dropped a move.
    pub(crate) dropped: Vec<AtomicU64>,
    /// For each variable, the first such move in words.
    pub(crate) dropped_moves: Vec<OnceLock<String>>,
    /// How far the last try at grounding has come.
    pub(crate) obstacle: Mutex<Obstacle>,
}

impl<'m> Rules<'m> {
    pub(crate) fn new(program: &'m Program, limits: Limits, compiler: Compiler) -> Self {
        let dropped = (0..program.layout.fields.len().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        let (scratch, labels) = (Scratch::new(&limits), Mutex::new(limits.budget().lease()));
        let dropped_moves = vec![OnceLock::new(); program.layout.fields.len()];
        let (start, referees, obstacle) = Default::default();
        Self {
            program,
            limits,
            compiler,
            scratch,
            most_steps: u64::MAX,
            start,
            referees,
            labels,
            dropped,
            dropped_moves,
            obstacle,
        }
    }

    /// The same rules on the interpreter, for states that no search has met: what they drop is not noted here.
    pub(crate) fn apart(&self) -> Self {
        self.apart_with(self.limits.clone(), self.compiler.idle())
    }

    pub(crate) fn apart_with(&self, limits: Limits, compiler: Compiler) -> Self {
        Self { start: self.start.clone(), ..Self::new(self.program, limits, compiler) }
    }

    /// They give up on a state that takes about so many steps, as they would for lack of memory.
    pub(crate) fn within(mut self, most_steps: u64) -> Self {
        (self.most_steps, self.scratch.most_fuel) = (most_steps, most_steps);
        self
    }

    /// The moves of an earlier answer are the caller's now.
    pub(crate) fn begin_question(&self) {
        *self.labels.lock().unwrap_or_else(PoisonError::into_inner) = self.limits.budget().lease();
    }

    /// What the moves that it has named take.
    pub(crate) fn label_bytes(&self) -> usize {
        self.labels.lock().unwrap_or_else(PoisonError::into_inner).bytes() as usize
    }

    pub(crate) fn has_dropped(&self, variable: usize) -> bool {
        self.dropped[variable / 64].load(Relaxed) >> (variable % 64) & 1 == 1
    }

    /// Notes that an answer may hang on a variable's domain, though no move that it drops has been met.
    pub(crate) fn may_drop(&self, variable: usize) {
        self.dropped[variable / 64].fetch_or(1 << (variable % 64), Relaxed);
    }

    /// `cause` says what would give the variable this value.
    fn note_drop(&self, variable: usize, value: &Value, cause: impl FnOnce() -> String) {
        if !self.has_dropped(variable) {
            let field = &self.program.layout.fields[variable];
            let value = || brief(Literal::new(value, &field.domain.ty()));
            self.dropped_moves[variable].get_or_init(|| format!("{} {} = {}", cause(), field.name, value()));
            self.may_drop(variable);
        }
    }

    /// Runs the interpreter, and lets the compiler know how much there has been to do.
    fn interpret<T>(&self, referee: &Referee, run: impl FnOnce(&mut Machine) -> T) -> T {
        let mut machine = Machine::new(&self.limits).within(self.most_steps);
        let result = run(&mut machine);
        self.compiler.note_interpreted(machine.steps());
        referee.note_interpreted(machine.steps());
        result
    }

    pub(crate) fn interpret_expand(&self, state: &[u64], out: &mut Successors<u64>) -> lang::Result<()> {
        // The search leases a batch only once it has it, and one state can make it huge.
        let (mut lease, leased) = (None, out.cells.capacity().max(4 * Successors::<u64>::BATCH));
        let before = [out.cells.len(), out.costs.len()];
        let expanded = self.interpret(&self.referees[0], |machine| {
            machine.moves(self.program, state, |rule, arguments, attempt| {
                match attempt {
                    Attempt::Made { words, cost, .. } => {
                        if out.cells.len() + words.len() > out.cells.capacity().max(leased) {
                            let more = (2 * out.cells.capacity()).saturating_sub(leased)
                                * (1 + usize::from(self.program.is_weighted));
                            lease.get_or_insert_with(|| self.limits.budget().lease()).resize(8 * more as u64)?;
                        }
                        out.cells.extend_from_slice(words);
                        out.costs.extend(self.program.is_weighted.then_some(cost));
                    }
                    Attempt::Outside(variable, value) => self.note_drop(variable, value, || {
                        let (layout, by) = (&self.program.layout, brief(rule.label(arguments)));
                        format!("from {}, {by} would make", layout.describe(layout.unpack(state)))
                    }),
                    Attempt::Refused(_) | Attempt::Unchanged | Attempt::Avoided(_) => {}
                }
                Ok(())
            })
        });
        if expanded.is_err() {
            // The lease ends here, but other searches may go on.
            for (list, length) in [&mut out.cells, &mut out.costs].into_iter().zip(before) {
                list.truncate(length);
                list.shrink_to(leased);
            }
            return expanded;
        }
        out.ends.push(out.cells.len() / state.len());
        if out.is_full() {
            // Native code needs room for as many after a batch that is nearly full, or each such state would come here.
            out.cells.reserve_exact(Successors::<u64>::BATCH + 3 * state.len());
        }
        Ok(())
    }

    /// Works out the goal or the estimate for each state. A model without one gives zeros.
    pub(crate) fn evaluate(&self, condition: Condition, states: &[u64], results: &mut [u64]) -> lang::Result<()> {
        let Some(expr) = condition.of(self.program) else { return Ok(()) };
        let (width, referee, mut done) = (self.program.layout.words(), &self.referees[1 + condition as usize], 0);
        while done < results.len() {
            if let Some(native) = self.compiler.ready().filter(|_| referee.prefers_native()) {
                let work = native.evaluate(condition, &states[done * width..], &mut results[done..], &self.scratch)?;
                referee.note_native(work);
                done += work.states;
            }
            if let Some(result) = results.get_mut(done) {
                let state = &states[done * width..][..width];
                *result =
                    self.interpret(referee, |machine| machine.condition(self.program, expr, state))?.max(0) as u64;
                done += 1;
            }
        }
        Ok(())
    }

    /// The first of the cheapest moves between two states, or the first that costs `exactly`.
    pub(crate) fn find_move(
        &self,
        from: &[u64],
        to: &[u64],
        exactly: Option<u64>,
    ) -> lang::Result<Option<(Move, u64)>> {
        let mut cheapest = None;
        Machine::new(&self.limits).moves(self.program, from, |rule, arguments, attempt| {
            if let Attempt::Made { words, cost, .. } = attempt
                && words == to
                && exactly.is_none_or(|exactly| cost == exactly)
                && cheapest.as_ref().is_none_or(|&(_, _, least)| cost < least)
            {
                cheapest = Some((rule, arguments.to_vec(), cost));
            }
            Ok(())
        })?;
        let Some((rule, arguments, cost)) = cheapest else { return Ok(None) };
        self.labels.lock().unwrap_or_else(PoisonError::into_inner).grow(rule.label_bytes(&arguments))?;
        Ok(Some((rule.label(&arguments), cost)))
    }

    /// Shows `visit` each start, with any repeats.
    pub(crate) fn each_start(&self, mut visit: impl FnMut(&[u64]) -> lang::Result<()>) -> lang::Result<()> {
        if let Some(start) = &self.start {
            return visit(start);
        }
        Machine::new(&self.limits).starts(self.program, |attempt| match attempt {
            Attempt::Made { words, .. } => visit(words),
            Attempt::Outside(variable, value) => {
                self.note_drop(variable, value, || "`start` would make".into());
                Ok(())
            }
            Attempt::Refused(_) | Attempt::Unchanged | Attempt::Avoided(_) => Ok(()),
        })
    }

    /// If the goal names one state: that state, or none if it cannot be entered.
    pub(crate) fn ends(&self) -> Option<Vec<u64>> {
        let (layout, goal) = (&self.program.layout, self.program.goal.as_ref()?);
        let mut named = vec![None; layout.fields.len()];
        lang::budget::with_stack(self.program.depth, || name_values(goal, &mut named))?;
        let mut words = vec![0; layout.words()];
        for (index, (field, value)) in
            layout.fields.iter().zip(named.into_iter().collect::<Option<Vec<_>>>()?).enumerate()
        {
            if !field.domain.has_lengths_of(value.view()) {
                return Some(Vec::new());
            } else if let Err(misfit) = field.pack(&value, &mut words) {
                (misfit == Misfit::Outside).then(|| self.note_drop(index, &value, || "the goal needs".into()));
                return Some(Vec::new());
            }
        }
        // A fault here may lie where no search would come, so it only rules out searching from this end.
        let mut machine = Machine::new(&self.limits);
        let is_goal = machine.avoided(self.program, &words).ok()?.is_none()
            && machine.condition(self.program, goal, &words).ok()? != 0;
        Some(if is_goal { words } else { Vec::new() })
    }
}

/// Records the value that a conjunction gives each variable; `None` if it says anything else.
fn name_values(goal: &Expr, named: &mut [Option<Value>]) -> Option<()> {
    let (variable, value) = match &goal.op {
        Op::And { left, right } => return name_values(left, named).and_then(|()| name_values(right, named)),
        Op::Compare { first, rest } if let [(Comparison::Equal, second)] = &rest[..] => match (&first.op, &second.op) {
            (Op::Constant(value), variable) | (variable, Op::Constant(value)) => (variable, value.clone()),
            _ => return None,
        },
        Op::Not(operand) => (&operand.op, false.into()),
        variable => (variable, true.into()),
    };
    let &Op::Read(Variable::State(index)) = variable else { return None };
    named[index] = Some(value);
    Some(())
}

/// It relies on none of the model's promises.
impl Space for Rules<'_> {
    type Move = Move;
    type Error = lang::Error;

    fn features(&self) -> Features<u64> {
        let mut features = Features::new(self.program.layout.words());
        features.weighted = self.program.is_weighted;
        features.numbering = self.program.layout.numbering();
        features
    }

    fn starts(&self) -> lang::Result<Vec<u64>> {
        let mut starts = List::new(&self.limits.budget());
        self.each_start(|words| Ok(starts.extend(words)?))?;
        Ok(starts.take())
    }

    /// Only a reversible model is followed backward, and its moves lead that way as they do forward.
    fn expand(&self, states: &[u64], _: Direction, out: &mut Successors<u64>) -> lang::Result<()> {
        let width = self.program.layout.words();
        let is_done = |out: &Successors<u64>| out.is_full() || out.ends.len() * width == states.len();
        while !is_done(out) {
            if let Some(native) = self.compiler.ready().filter(|_| self.referees[0].prefers_native()) {
                self.referees[0].note_native(native.expand(states, &self.dropped, out, &self.scratch)?);
            }
            if !is_done(out) {
                self.interpret_expand(&states[out.ends.len() * width..][..width], out)?;
            }
        }
        Ok(())
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> lang::Result<()> {
        let mut verdicts = vec![0; states.len() / self.program.layout.words()];
        self.evaluate(Condition::Goal, states, &mut verdicts)?;
        if verdicts.contains(&1) {
            found.extend((0..verdicts.len()).filter(|&place| verdicts[place] == 1));
        }
        Ok(())
    }

    fn estimate(&self, states: &[u64], estimates: &mut [u64]) -> lang::Result<()> {
        self.evaluate(Condition::Estimate, states, estimates)
    }

    fn cheapest_move(&self, from: &[u64], to: &[u64]) -> lang::Result<Option<(Move, u64)>> {
        self.find_move(from, to, None)
    }

    fn toggles(&self) -> Option<&[u64]> {
        self.compiler.ready()?.toggles()
    }

    fn stopped_by(&self, error: &lang::Error) -> Option<Reason> {
        error.stopped()
    }
}
