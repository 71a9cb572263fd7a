//! The dearest cases so far, as they will be printed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use fewest_search::memory::List;

use crate::{Limits, Reason};

pub(super) struct Top {
    most: usize,
    /// By falling cost, and then by the number of the case.
    lines: BTreeMap<(Reverse<u64>, u64), Line>,
}

/// A line that counts against the memory limit.
pub(super) struct Line {
    bytes: List<u8>,
    is_cut: bool,
}

impl Line {
    pub(super) fn new(limits: &Limits) -> Self {
        Self { bytes: List::new(&limits.budget()), is_cut: false }
    }
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_cut = self.is_cut || self.bytes.extend(bytes).is_err();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Top {
    pub(super) fn new(most: u32) -> Self {
        Self { most: most as usize, lines: BTreeMap::new() }
    }

    /// Once it is full, the cost that a later case must pass.
    pub(super) fn bar(&self) -> Option<u64> {
        self.lines.last_key_value().filter(|_| self.lines.len() == self.most).map(|((Reverse(cost), _), _)| *cost)
    }

    pub(super) fn add(&mut self, cost: u64, number: u64, mut line: Line) -> Result<(), Reason> {
        // Its place in the tree counts too.
        if line.is_cut || line.bytes.reserve(4 * size_of::<Line>()).is_err() {
            return Err(Reason::Memory);
        }
        self.lines.insert((Reverse(cost), number), line);
        if self.lines.len() > self.most {
            self.lines.pop_last();
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.lines.values().try_for_each(|line| out.write_all(&line.bytes))
    }
}
