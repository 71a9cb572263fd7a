//! Compiles a model to native code, in the background, once it has shown that it is worth it.
//!
//! `specialise` runs the typed form on symbols and leaves straight-line `code` over a `graph` of pure operations;
//! `emit` hands that to Cranelift; `runtime` calls the result, a batch of states at a time.

mod binary;
mod code;
mod cranelift;
mod graph;
mod helper;
mod specialise;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fewest_search::{Limits, Reason};

pub(crate) use cranelift::Native;

use crate::Backend;
use crate::lang::ir::{Expr, Program};

/// Compiling begins after this many steps of the interpreter, about half a millisecond. Nothing waits for it.
const WORTH_COMPILING: u64 = 30_000;

/// The specialiser recurses as deeply as a model nests.
const STACK: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Goal,
    Estimate,
}

impl Condition {
    pub(crate) fn of(self, program: &Program) -> Option<&Expr> {
        match self {
            Self::Goal => program.goal.as_ref(),
            Self::Estimate => program.estimate.as_ref(),
        }
    }
}

pub(crate) struct Compiler {
    program: Arc<Program>,
    /// Set when the compiler is done; to `None` if this machine or this model has no native code.
    result: Arc<OnceLock<Option<Native>>>,
    is_started: AtomicBool,
    has_run: AtomicBool,
    interpreted: AtomicU64,
}

impl Compiler {
    pub(crate) fn new(program: &Arc<Program>, backend: Backend, limits: &Limits) -> Result<Self, Reason> {
        let (result, has_run, interpreted) = Default::default();
        let is_started = AtomicBool::new(backend == Backend::Interpreter);
        let compiler = Self { program: Arc::clone(program), result, is_started, has_run, interpreted };
        if backend == Backend::Native {
            compiler.start();
            // Cranelift cannot be interrupted, so it is left to finish on its own thread if a limit acts.
            while compiler.result.get().is_none() {
                limits.check()?;
                std::thread::park_timeout(Duration::from_millis(10));
            }
            compiler.ready();
        }
        Ok(compiler)
    }

    fn start(&self) {
        if self.is_started.swap(true, Relaxed) {
            return;
        }
        let (program, result, waiter) = (Arc::clone(&self.program), Arc::clone(&self.result), std::thread::current());
        let spawned = std::thread::Builder::new().stack_size(STACK).spawn(move || {
            // The interpreter can do all that native code can, so even a broken compiler costs no answer.
            result.get_or_init(|| std::panic::catch_unwind(|| Native::compile(program)).ok().flatten());
            waiter.unpark();
        });
        if spawned.is_err() {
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
        let native = self.result.get()?.as_ref()?;
        if !self.has_run() {
            self.has_run.store(true, Relaxed);
        }
        Some(native)
    }

    pub(crate) fn has_run(&self) -> bool {
        self.has_run.load(Relaxed)
    }
}
