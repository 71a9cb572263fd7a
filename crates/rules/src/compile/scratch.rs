//! The memory that native code works in: for each call, words that no other thread has.

use std::sync::{Mutex, PoisonError};

use fewest_search::memory::Zeroed;
use fewest_search::{Limits, Reason};

/// Most models need no more, and take it from the stack. The others do enough in a call that a lock costs nothing.
const ON_STACK: usize = 256;

/// One solver's limits, and the blocks that its threads have leased under them and are not using now.
pub(crate) struct Scratch {
    pub(super) limits: Limits,
    /// A call that has burnt more leaves its state to the interpreter.
    pub(crate) most_fuel: u64,
    spare: Mutex<Vec<Zeroed<i64>>>,
}

impl Scratch {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { limits: limits.clone(), most_fuel: u64::MAX, spare: Mutex::default() }
    }

    /// Lends `work` at least so many words, which may hold anything.
    pub(super) fn lend<T>(&self, words: usize, work: impl FnOnce(&mut [i64]) -> T) -> Result<T, Reason> {
        if words <= ON_STACK {
            return Ok(work(&mut [0; ON_STACK]));
        }
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let block = spare().pop().filter(|block| block.len() >= words);
        let mut block = block.map_or_else(|| Zeroed::new(words, &self.limits.budget()), Ok)?;
        let result = work(&mut block);
        spare().push(block);
        Ok(result)
    }
}
