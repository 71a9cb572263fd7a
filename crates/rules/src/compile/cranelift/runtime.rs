//! Owns native code, and calls it. All of the crate's `unsafe` is here.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cranelift_jit::JITModule;
use fewest_search::{Limits, Reason, Successors};

use super::emit::{self, Stored};
use crate::compile::code::{SURE_ROOM, header};
use crate::compile::helper::{FUEL, Helper};
use crate::compile::{Condition, specialise};
use crate::lang::bounds;
use crate::lang::ir::Program;

thread_local! {
    static SCRATCH: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

struct Function {
    entry: unsafe extern "C" fn(*mut i64, *const Context),
    scratch_words: usize,
    helpers: Vec<Helper>,
    _tables: Vec<Stored>,
}

/// What a helper may use during one call of native code.
struct Context<'a> {
    function: &'a Function,
    program: &'a Program,
    limits: &'a Limits,
    scratch: *mut i64,
}

/// # Safety
/// `context` must be the one that the running native code was called with.
unsafe extern "C" fn call_helper(context: *const Context, helper: usize, a: i64, b: i64, c: i64) -> i64 {
    // SAFETY: `Native::call` keeps the context, and this much scratch memory, alive and otherwise untouched.
    let (context, scratch) =
        unsafe { (&*context, std::slice::from_raw_parts_mut((*context).scratch, (*context).function.scratch_words)) };
    context.function.helpers[helper].run([a, b, c], scratch, context.program, context.limits)
}

/// Frees its code when it is dropped.
struct Memory(ManuallyDrop<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the only pointers into the module belong to the `Native` that is being dropped with it.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

// SAFETY: once its code is final, the module is not touched again until it is dropped.
unsafe impl Sync for Memory {}

pub(crate) struct Native {
    program: Arc<Program>,
    expand: Function,
    goal: Option<Function>,
    estimate: Option<Function>,
    _memory: Memory,
}

impl Native {
    pub(crate) fn compile(program: Arc<Program>) -> Option<Self> {
        let mut memory = Memory(ManuallyDrop::new(emit::module()?));
        let mut function = |condition| {
            let code = specialise::specialise(&program, condition)?;
            let (id, tables) = emit::define(&mut memory.0, &code, call_helper as *const () as usize)?;
            memory.0.finalize_definitions().ok()?;
            // SAFETY: `emit::define` has given it two word-sized parameters, no result, and the C calling convention.
            let entry = unsafe {
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut i64, *const Context)>(
                    memory.0.get_finalized_function(id),
                )
            };
            Some(Function { entry, scratch_words: code.scratch_words, helpers: code.helpers, _tables: tables })
        };
        let expand = function(None)?;
        let [goal, estimate] =
            [Condition::Goal, Condition::Estimate].map(|condition| function(Some(condition.of(&program)?)));
        Some(Self { program, expand, goal, estimate, _memory: memory })
    }

    /// Runs a function on `states` from the `done`th on, and returns how many are done then.
    ///
    /// # Safety
    /// `prepare` must point the header at room for all that the function writes.
    unsafe fn call(
        &self,
        function: &Function,
        states: &[u64],
        done: usize,
        limits: &Limits,
        prepare: impl FnOnce(&mut [i64]),
    ) -> usize {
        SCRATCH.with_borrow_mut(|scratch| {
            if scratch.len() < function.scratch_words {
                *scratch = vec![0; function.scratch_words];
            }
            scratch[header::STATES] = states.as_ptr() as i64;
            scratch[header::COUNT] = (states.len() / self.program.layout.words()) as i64;
            (scratch[header::DONE], scratch[header::FUEL]) = (done as i64, FUEL);
            prepare(scratch);
            let context = Context { function, program: &self.program, limits, scratch: scratch.as_mut_ptr() };
            // SAFETY: the code reads only the counted states and its masked tables, and checks every index into its
            // scratch memory. The caller answers for the rest.
            unsafe { (function.entry)(context.scratch, &context) };
            scratch[header::DONE] as usize
        })
    }

    /// Goes on expanding `states` into `out`, until that is full or a state needs the interpreter.
    pub(crate) fn expand(
        &self,
        states: &[u64],
        dropped: &[AtomicU64],
        out: &mut Successors<u64>,
        limits: &Limits,
    ) -> Result<(), Reason> {
        let (width, batch) = (self.program.layout.words(), Successors::<u64>::BATCH);
        let (done, total) = (out.ends.len(), out.cells.len() / width);
        // A state begins with less than a batch written, and may write one successor that it then does not count.
        out.cells.reserve(batch + SURE_ROOM + 3 * width);
        let most = out.cells.capacity() / width;
        let room = (most - batch.div_ceil(width) - 1).min(bounds::SUCCESSOR_WORDS / width);
        out.costs.reserve(if self.program.is_weighted { most } else { 0 });
        out.ends.reserve(states.len() / width);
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
        unsafe {
            let done = self.call(&self.expand, states, done, limits, prepare);
            out.ends.set_len(done);
            let total = out.ends.last().copied().unwrap_or(0);
            out.cells.set_len(total * width);
            out.costs.set_len(if self.program.is_weighted { total } else { 0 });
        }
        if out.is_full() || out.ends.len() * width == states.len() { Ok(()) } else { limits.check() }
    }

    /// Fills `results`, a negative one with 0, and returns how many states it did before one needed the interpreter.
    pub(crate) fn evaluate(
        &self,
        condition: Condition,
        states: &[u64],
        results: &mut [u64],
        limits: &Limits,
    ) -> Result<usize, Reason> {
        let function = match condition {
            Condition::Goal => &self.goal,
            Condition::Estimate => &self.estimate,
        };
        let Some(function) = function else { return Ok(0) };
        let states = &states[..results.len() * self.program.layout.words()];
        // SAFETY: it writes one result for each state.
        let done = unsafe {
            self.call(function, states, 0, limits, |scratch| scratch[header::OUT] = results.as_mut_ptr() as i64)
        };
        if done == results.len() { Ok(done) } else { limits.check().map(|()| done) }
    }
}
