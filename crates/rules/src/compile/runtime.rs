//! Owns native code, and calls it. All of the crate's `unsafe` is here.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cranelift_jit::JITModule;
use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason, Successors};

use super::cranelift::emit::{self, Defined, Stored};
use super::scratch::Scratch;
use crate::compile::code::{SURE_ROOM, header};
use crate::compile::condition::Condition;
use crate::compile::helper::{FUEL, Helper};
use crate::compile::referee::Work;
use crate::compile::specialise;
use crate::lang::ir::Program;
use crate::lang::{bounds, budget};

/// What Cranelift takes for each operation while it works. The first ones count as a part of the program itself.
const BYTES_PER_OPERATION: usize = 1 << 10;
const UNLEASED_OPERATIONS: usize = 12_000;

struct Function {
    entry: unsafe extern "C" fn(*mut i64, *const Context),
    scratch_words: usize,
    frame_bytes: usize,
    helpers: Vec<Helper>,
    toggles: Option<Vec<u64>>,
    _tables: Vec<Stored>,
}

/// What a helper may use during one call of native code.
struct Context<'a> {
    function: &'a Function,
    program: &'a Program,
    limits: &'a Limits,
    scratch: *mut i64,
    has_panicked: Cell<bool>,
}

/// A panic must not unwind through native code. It empties the fuel instead, so the poll that follows every call
/// comes here, learns of it, and leaves the state to the interpreter.
///
/// # Safety
/// `context` must be the one that the running native code was called with.
unsafe extern "C" fn call_helper(context: *const Context, helper: usize, a: i64, b: i64, c: i64) -> i64 {
    // SAFETY: `Native::call` keeps the context, and this much scratch memory, alive and otherwise untouched.
    let (context, scratch) =
        unsafe { (&*context, std::slice::from_raw_parts_mut((*context).scratch, (*context).function.scratch_words)) };
    if !context.has_panicked.get() {
        let run = || context.function.helpers[helper].run([a, b, c], scratch, context.program, context.limits);
        if let Ok(result) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
            return result;
        }
    }
    context.has_panicked.set(true);
    scratch[header::FUEL] = 0;
    1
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

// Nothing in it changes, so a panic can leave nothing half done.
impl std::panic::RefUnwindSafe for Memory {}

pub(crate) struct Native {
    program: Arc<Program>,
    expand: Function,
    goal: Option<Function>,
    estimate: Option<Function>,
    bytes: usize,
    _memory: Memory,
}

impl Native {
    /// `kept` grows by the memory that outlasts compiling. `None` also if a limit acts.
    pub(crate) fn compile(program: Arc<Program>, limits: &Limits, kept: &mut Lease) -> Option<Self> {
        let (mut memory, mut bytes) = (Memory(ManuallyDrop::new(emit::module()?)), 0);
        let mut function = |condition| {
            let mut code = specialise::specialise(&program, condition, limits)?;
            let operations = (code.graph.size() + code.insts.len()).saturating_sub(UNLEASED_OPERATIONS);
            code.lease.grow(operations * BYTES_PER_OPERATION).ok()?;
            let table_bytes = code.graph.tables.iter().map(Stored::bytes).sum();
            kept.grow(table_bytes).ok()?;
            bytes += table_bytes;
            let Defined { id, tables, frame_bytes } =
                emit::define(&mut memory.0, &code, call_helper as *const () as usize)?;
            memory.0.finalize_definitions().ok()?;
            // SAFETY: `emit::define` has given it two word-sized parameters, no result, and the C calling convention.
            let entry = unsafe {
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut i64, *const Context)>(
                    memory.0.get_finalized_function(id),
                )
            };
            Some(Function {
                entry,
                scratch_words: code.scratch_words,
                frame_bytes,
                helpers: code.helpers,
                toggles: code.toggles,
                _tables: tables,
            })
        };
        let expand = function(None)?;
        let [goal, estimate] =
            [Condition::Goal, Condition::Estimate].map(|condition| function(Some(condition.of(&program)?)));
        Some(Self { program, expand, goal, estimate, bytes, _memory: memory })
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
        let limits = &scratch.limits;
        scratch.lend(function.scratch_words, |scratch| {
            scratch[header::STATES] = states.as_ptr() as i64;
            scratch[header::COUNT] = (states.len() / self.program.layout.words()) as i64;
            (scratch[header::DONE], scratch[header::FUEL], scratch[header::BURNT]) = (done as i64, FUEL, 0);
            prepare(scratch);
            let context = Context {
                function,
                program: &self.program,
                limits,
                scratch: scratch.as_mut_ptr(),
                has_panicked: Cell::new(false),
            };
            // SAFETY: the code reads only the counted states and its tables, with a bounded index, and checks every
            // index into its scratch memory. Every state is one that the model has made, or that `State` has checked.
            // The caller answers for the rest.
            budget::with_stack_bytes(function.frame_bytes, || unsafe { (function.entry)(context.scratch, &context) });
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
    use crate::lang::load::load;

    fn compiled(text: &str) -> Native {
        let (program, _) = load("test.few", text, &[], None, &mut Default::default(), &Limits::default()).unwrap();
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

    #[test]
    fn a_frame_larger_than_a_page_is_probed() {
        use cranelift_module::Module;
        assert!(emit::module().unwrap().isa().flags().enable_probestack());
        // Each call's result lives across all the later calls.
        let lets = String::from_iter((0..900).map(|k| format!("let v{k} = gcd(n, {k})\n")));
        let sum = Vec::from_iter((0..900).map(|k| format!("v{k}"))).join(" ^ ");
        let native = compiled(&format!("state n: 0..1000 = 0\nfn f() {{ {lets} return {sum} }}\nestimate f()"));
        assert!(native.estimate.as_ref().unwrap().frame_bytes > 4096);
        let mut found = [0];
        native.evaluate(Condition::Estimate, &[0], &mut found, &Scratch::new(&Limits::default())).unwrap();
        assert_eq!(found, [(0..900).fold(0, |all, k| all ^ k)]);
    }
}
