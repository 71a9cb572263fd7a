//! Answers many questions, keeping each start's distances for the questions that follow.

use fewest_search::{Limits, Reason};
use foldhash::HashMap;

use super::{Distances, Question};

/// What an entry of the cache takes besides its cells.
const ENTRY_BYTES: u64 = 160;

/// The cache is emptied when it passes this, or half the memory limit.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub(crate) struct SharedWork {
    by_start: HashMap<u64, Distances>,
    bytes: u64,
}

impl SharedWork {
    /// The fewest moves, or `None` if there is no way.
    pub(crate) fn fewest(&mut self, from: u64, to: u64, limits: &Limits) -> Result<Option<u64>, Reason> {
        let swept = match self.by_start.get(&from) {
            Some(distances) if to <= distances.end() => return Ok(distances.to(to)),
            Some(distances) => distances.end() - from,
            None => 0,
        };
        if !(Question { from, to, count: false, threads: 1 }).needs_search() {
            return Ok((from == to).then_some(0));
        }
        if let Some(outgrown) = self.by_start.remove(&from) {
            self.bytes -= outgrown.size() + ENTRY_BYTES;
        }
        // Doubling keeps a run of growing targets linear, but must not cost an answer that would have fitted.
        let roomy = to.max(from.saturating_add(swept.saturating_mul(2)));
        let end = if Distances::bytes(roomy - from) <= limits.memory() / 2 { roomy } else { to };
        if self.bytes.saturating_add(Distances::bytes(end - from)) > MOST_BYTES.min(limits.memory() / 2) {
            *self = Self::default();
        }
        let distances = Distances::sweep(from, end, 1, limits, &|_, _| ())?;
        self.bytes += distances.size() + ENTRY_BYTES;
        Ok(self.by_start.entry(from).or_insert(distances).to(to))
    }
}
