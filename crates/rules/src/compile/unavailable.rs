//! Stands in for native code where there can be none, so that the interpreter does everything.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use fewest_search::memory::Lease;
use fewest_search::{Limits, Reason, Successors};

use super::condition::Condition;
use super::referee::Work;
use crate::lang::ir::Program;

pub(crate) enum Native {}

pub(crate) struct Scratch;

impl Scratch {
    pub(crate) fn new(_: &Limits) -> Self {
        Self
    }
}

impl Native {
    pub(crate) fn compile(_: Arc<Program>, _: &Limits, _: &mut Lease) -> Option<Self> {
        None
    }

    pub(crate) fn toggles(&self) -> Option<&[u64]> {
        match *self {}
    }

    pub(crate) fn bytes(&self) -> usize {
        match *self {}
    }

    pub(crate) fn expand(
        &self,
        _: &[u64],
        _: &[AtomicU64],
        _: &mut Successors<u64>,
        _: &Scratch,
    ) -> Result<Work, Reason> {
        match *self {}
    }

    pub(crate) fn evaluate(&self, _: Condition, _: &[u64], _: &mut [u64], _: &Scratch) -> Result<Work, Reason> {
        match *self {}
    }
}
