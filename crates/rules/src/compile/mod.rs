//! Compiles a model to native code, in the background, once it has shown that it is worth it.
//!
//! `specialise` runs the typed form on symbols and leaves straight-line `code` over a `graph` of pure operations, which
//! `schedule` puts in order. The target makes a function of that: `cranelift` machine code, or in a browser `wasm`.
//! `runtime` calls it a batch of states at a time.

mod binary;
mod code;
mod condition;
mod graph;
mod header;
mod helper;
pub(crate) mod referee;
mod schedule;
mod scratch;
mod specialise;
mod tables;
mod val;

// Not `cfg_select!`, which would hide these files from rustfmt.
#[cfg(not(target_family = "wasm"))]
mod cranelift;
#[cfg(target_family = "wasm")]
mod wasm;

mod runtime;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason};

pub(crate) use condition::Condition;
#[cfg(not(target_family = "wasm"))]
use cranelift as target;
pub(crate) use runtime::Native;
pub(crate) use scratch::Scratch;
#[cfg(target_family = "wasm")]
use wasm as target;

use crate::lang::budget;
use crate::lang::ir::Program;

/// A browser has one thread, so there the search waits for the compiler.
const IS_IN_BACKGROUND: bool = cfg!(not(target_family = "wasm"));

/// Compiling begins after this many steps of the interpreter, about half a millisecond. A browser would by then have
/// set out to optimise the interpreter, and the search's own loops would have to wait their turn.
const WORTH_COMPILING: u64 = if IS_IN_BACKGROUND { 30_000 } else { 3000 };

/// The specialiser recurses as deeply as a model nests.
const STACK: usize = 64 << 20;

/// What runs a model's moves. All give the same answers and the same faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The interpreter at first; if there turns out to be much to do, native code is compiled meanwhile and takes over.
    #[default]
    Auto,
    /// Only the interpreter.
    Interpreter,
    /// Native code from the first state, where it is available.
    Native,
}

impl Backend {
    /// A word for programs, as JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Interpreter => "interpreter",
            Self::Native => "native",
        }
    }
}

/// A model's native code, kept for its later solvers.
pub(crate) type Cache = Arc<OnceLock<Arc<Native>>>;

/// Native code, and one solver's lease on its tables.
type Leased = (Arc<Native>, Lease);

/// Gets one solver its native code.
pub(crate) struct Compiler {
    program: Arc<Program>,
    cache: Cache,
    limits: Limits,
    /// Set when the compiler is done; to `None` if this machine, this model or these limits allow no native code.
    result: Arc<OnceLock<Option<Leased>>>,
    is_started: AtomicBool,
    has_run: AtomicBool,
    interpreted: AtomicU64,
}

impl Compiler {
    pub(crate) fn new(
        program: &Arc<Program>,
        cache: &Cache,
        backend: Backend,
        limits: &Limits,
    ) -> Result<Self, Reason> {
        let (result, is_started, has_run, interpreted) = Default::default();
        let (program, cache) = (Arc::clone(program), Arc::clone(cache));
        let compiler = Self { program, cache, limits: limits.clone(), result, is_started, has_run, interpreted };
        match backend {
            Backend::Auto => {}
            Backend::Interpreter => compiler.is_started.store(true, Relaxed),
            Backend::Native => compiler.wait()?,
        }
        Ok(compiler)
    }

    fn wait(&self) -> Result<(), Reason> {
        self.start();
        // Cranelift cannot be interrupted, so it is left to finish on its own thread if a limit acts.
        while self.result.get().is_none() {
            self.limits.check()?;
            std::thread::park_timeout(Duration::from_millis(10));
        }
        self.ready();
        Ok(())
    }

    /// One that has the same native code, for which it waits, unless the back end is the interpreter.
    pub(crate) fn twin(&self, backend: Backend) -> Result<Self, Reason> {
        if backend != Backend::Interpreter {
            self.wait()?;
        }
        Ok(Self { result: Arc::clone(&self.result), ..self.idle() })
    }

    /// One for the same program that never compiles.
    pub(crate) fn idle(&self) -> Self {
        Self::new(&self.program, &self.cache, Backend::Interpreter, &self.limits).expect("it has nothing to wait for")
    }

    fn start(&self) {
        if self.is_started.swap(true, Relaxed) {
            return;
        }
        let mut lease = self.limits.budget().lease();
        if let Some(native) = self.cache.get() {
            self.result.get_or_init(|| lease.grow(native.bytes()).ok().map(|()| (Arc::clone(native), lease)));
            return;
        }
        let (program, cache, result) = (Arc::clone(&self.program), Arc::clone(&self.cache), Arc::clone(&self.result));
        let (limits, waiter) = (self.limits.clone(), std::thread::current());
        let work = move || {
            // The interpreter can do all that native code can, so even a broken compiler costs no answer.
            let compile = std::panic::AssertUnwindSafe(|| Native::compile(program, &limits, &mut lease));
            let native = std::panic::catch_unwind(compile).ok().flatten();
            result.get_or_init(|| native.map(|native| (Arc::clone(cache.get_or_init(|| Arc::new(native))), lease)));
            waiter.unpark();
        };
        if !IS_IN_BACKGROUND {
            budget::with_deepest_stack(work);
        } else if std::thread::Builder::new().stack_size(STACK).spawn(work).is_err() {
            self.result.get_or_init(|| None);
        }
    }

    pub(crate) fn note_interpreted(&self, steps: u64) {
        if !self.is_started.load(Relaxed) && self.interpreted.fetch_add(steps, Relaxed) + steps >= WORTH_COMPILING {
            self.start();
        }
    }

    /// The native code, for a caller that is about to run it.
    pub(crate) fn ready(&self) -> Option<&Native> {
        let (native, _) = self.result.get()?.as_ref()?;
        if !self.has_run() {
            self.has_run.store(true, Relaxed);
        }
        Some(native)
    }

    pub(crate) fn has_run(&self) -> bool {
        self.has_run.load(Relaxed)
    }
}

/// The length of the code for a program's moves.
#[cfg(test)]
pub(crate) fn instructions(program: &Program, limits: &Limits) -> usize {
    specialise::specialise(program, None, limits).expect("it can be compiled").insts.len()
}
