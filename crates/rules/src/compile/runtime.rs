//! Owns native code, and calls it.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason, Successors};

use super::code::SURE_ROOM;
use super::condition::Condition;
use super::header;
use super::helper::{FUEL, Helper};
use super::referee::Work;
use super::scratch::Scratch;
use super::specialise;
use super::tables::Tables;
use super::target::{BYTES_PER_OPERATION, Entry, Module};
use crate::lang::bounds;
use crate::lang::ir::Program;

/// Compiling so many operations counts as a part of the program itself.
const UNLEASED_OPERATIONS: usize = 12_000;

struct Function {
    entry: Entry,
    scratch_words: usize,
    helpers: Vec<Helper>,
    toggles: Option<Vec<u64>>,
    _tables: Tables,
}

/// What a helper may use during one call of native code.
struct Context<'a> {
    function: &'a Function,
    program: &'a Program,
    limits: &'a Limits,
    most_fuel: u64,
    scratch: *mut i64,
    has_panicked: Cell<bool>,
}

/// A panic must not unwind through native code. It empties the fuel instead, so the poll that follows every call
/// comes here, learns of it, and leaves the state to the interpreter.
///
/// # Safety
/// `context` must be the one that the running native code was called with.
unsafe extern "C" fn call_helper(context: *const (), helper: usize, a: i64, b: i64, c: i64) -> i64 {
    let context = context.cast::<Context>();
    // SAFETY: `Native::call` keeps the context, and this much scratch memory, alive and otherwise untouched.
    let (context, scratch) =
        unsafe { (&*context, std::slice::from_raw_parts_mut((*context).scratch, (*context).function.scratch_words)) };
    let is_spent = scratch[header::BURNT] as u64 > context.most_fuel;
    if is_spent && matches!(context.function.helpers.get(helper), Some(Helper::Poll)) {
        return 1;
    } else if !context.has_panicked.get() {
        let run = || context.function.helpers[helper].run([a, b, c], scratch, context.program, context.limits);
        if let Ok(result) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
            return result;
        }
    }
    context.has_panicked.set(true);
    scratch[header::FUEL] = 0;
    1
}

pub(crate) struct Native {
    program: Arc<Program>,
    expand: Function,
    goal: Option<Function>,
    estimate: Option<Function>,
    bytes: usize,
    _module: Module,
}

impl Native {
    /// `kept` grows by the memory that outlasts compiling. `None` also if a limit acts.
    pub(crate) fn compile(program: Arc<Program>, limits: &Limits, kept: &mut Lease) -> Option<Self> {
        let (mut module, mut bytes) = (Module::new()?, 0);
        let mut function = |condition| {
            let mut code = specialise::specialise(&program, condition, limits)?;
            let operations = (code.graph.size() + code.insts.len()).saturating_sub(UNLEASED_OPERATIONS);
            code.lease.grow(operations * BYTES_PER_OPERATION).ok()?;
            let (mut tables, table_bytes) = (Tables::default(), Tables::bytes(&code.graph));
            kept.grow(table_bytes).ok()?;
            bytes += table_bytes;
            let entry = module.define(&code, &mut tables, call_helper)?;
            let (scratch_words, helpers, toggles) = (code.scratch_words, code.helpers, code.toggles);
            Some(Function { entry, scratch_words, helpers, toggles, _tables: tables })
        };
        let expand = function(None)?;
        let [goal, estimate] =
            [Condition::Goal, Condition::Estimate].map(|condition| function(Some(condition.of(&program)?)));
        Some(Self { program, expand, goal, estimate, bytes, _module: module })
    }

    pub(crate) fn toggles(&self) -> Option<&[u64]> {
        self.expand.toggles.as_deref()
    }

    /// What its tables take.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Runs a function on `states` from the `done`th on, and returns how many it did.
    ///
    /// # Safety
    /// `prepare` must point the header at room for all that the function writes.
    unsafe fn call(
        &self,
        function: &Function,
        states: &[u64],
        done: usize,
        scratch: &Scratch,
        prepare: impl FnOnce(&mut [i64]),
    ) -> Result<Work, Reason> {
        let (limits, most_fuel) = (&scratch.limits, scratch.most_fuel);
        scratch.lend(function.scratch_words, |scratch| {
            scratch[header::STATES] = states.as_ptr() as i64;
            scratch[header::COUNT] = (states.len() / self.program.layout.words()) as i64;
            (scratch[header::DONE], scratch[header::FUEL], scratch[header::BURNT]) = (done as i64, FUEL, 0);
            prepare(scratch);
            let context = Context {
                function,
                program: &self.program,
                limits,
                most_fuel,
                scratch: scratch.as_mut_ptr(),
                has_panicked: Cell::new(false),
            };
            // SAFETY: the code reads only the counted states and its tables, with a bounded index, and checks every
            // index into its scratch memory. Every state is one that the model has made, or that `State` has checked.
            // The caller answers for the rest.
            unsafe { function.entry.call(context.scratch, (&raw const context).cast()) };
            let fuel = scratch[header::BURNT] + FUEL - scratch[header::FUEL];
            Work { states: scratch[header::DONE] as usize - done, fuel: fuel as u64 }
        })
    }

    /// Goes on expanding `states` into `out`, until that is full or a state needs the interpreter.
    pub(crate) fn expand(
        &self,
        states: &[u64],
        dropped: &[AtomicU64],
        out: &mut Successors<u64>,
        scratch: &Scratch,
    ) -> Result<Work, Reason> {
        let (width, batch) = (self.program.layout.words(), Successors::<u64>::BATCH);
        let (done, total) = (out.ends.len(), out.cells.len() / width);
        // A state begins with less than a batch written, and may write one successor that it then does not count.
        out.cells.reserve(batch + SURE_ROOM + 3 * width);
        let most = out.cells.capacity() / width;
        let room = (most - batch.div_ceil(width) - 1).min(bounds::SUCCESSOR_WORDS / width);
        out.costs.reserve(if self.program.is_weighted { most } else { 0 });
        out.ends.reserve(states.len() / width + 1);
        assert!(out.costs.len() == total || !self.program.is_weighted, "each successor has a cost");
        let prepare = |scratch: &mut [i64]| {
            scratch[header::OUT] = out.cells.as_mut_ptr() as i64;
            scratch[header::COSTS] = out.costs.as_mut_ptr() as i64;
            scratch[header::ENDS] = out.ends.as_mut_ptr() as i64;
            (scratch[header::TOTAL], scratch[header::ROOM]) = (total as i64, room as i64);
            scratch[header::DROPPED..]
                .iter_mut()
                .zip(dropped)
                .for_each(|(slot, bits)| *slot = bits.load(Relaxed) as i64);
        };
        // SAFETY: room was reserved above. For each state that is done, the code has written its end, and the words
        // and costs of the successors up to that end.
        let work = unsafe {
            let work = self.call(&self.expand, states, done, scratch, prepare)?;
            out.ends.set_len(done + work.states);
            let total = out.ends.last().copied().unwrap_or(0);
            out.cells.set_len(total * width);
            out.costs.set_len(if self.program.is_weighted { total } else { 0 });
            work
        };
        if out.is_full() || out.ends.len() * width == states.len() {
            Ok(work)
        } else {
            scratch.limits.check().map(|()| work)
        }
    }

    /// Fills `results`, a negative one with 0, until a state needs the interpreter.
    pub(crate) fn evaluate(
        &self,
        condition: Condition,
        states: &[u64],
        results: &mut [u64],
        scratch: &Scratch,
    ) -> Result<Work, Reason> {
        let function = match condition {
            Condition::Goal => &self.goal,
            Condition::Estimate => &self.estimate,
        };
        let Some(function) = function else { return Ok(Work::default()) };
        let states = &states[..results.len() * self.program.layout.words()];
        // SAFETY: it writes one result for each state.
        let work = unsafe {
            self.call(function, states, 0, scratch, |words| words[header::OUT] = results.as_mut_ptr() as i64)
        }?;
        if work.states == results.len() { Ok(work) } else { scratch.limits.check().map(|()| work) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::load::{Task, load};

    fn compiled(text: &str) -> Native {
        let (program, ..) =
            load("test.few", text, (&[], &Default::default()), Task::Load, &mut Default::default(), &Limits::default())
                .unwrap();
        Native::compile(Arc::new(program), &Limits::default(), &mut Limits::default().budget().lease()).unwrap()
    }

    #[test]
    fn a_helper_that_panics_leaves_the_state_to_the_interpreter() {
        let mut native = compiled("state n: 0..1000 = 0\ngoal gcd(n, 12) == 6");
        let verdict = |native: &Native| {
            native.evaluate(Condition::Goal, &[18], &mut [0], &Scratch::new(&Limits::default())).map(|work| work.states)
        };
        assert_eq!(verdict(&native), Ok(1));
        native.goal.as_mut().unwrap().helpers.truncate(1);
        assert_eq!(verdict(&native), Ok(0));
    }
}
