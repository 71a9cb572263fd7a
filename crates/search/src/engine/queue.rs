//! The open states of a best-first search, in buckets of equal priority that threads can share.

use std::collections::BTreeMap;

use crate::Reason;
use crate::memory::{Budget, Lease, List};
use crate::store::Id;

/// What a bucket takes in the tree and from the allocator.
const BUCKET_BYTES: usize = 160;

/// The least cost of a solution through a state, then its estimate: of equals, the one nearer a goal goes first.
pub(super) type Priority = (u64, u64);

pub(super) struct Queue {
    buckets: BTreeMap<Priority, List<Id>>,
    budget: Budget,
    lease: Lease,
}

impl Queue {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { buckets: BTreeMap::new(), budget: budget.clone(), lease: budget.lease() }
    }

    pub(super) fn push(&mut self, priority: Priority, id: Id) -> Result<(), Reason> {
        let bucket = self.buckets.entry(priority).or_insert_with(|| List::new(&self.budget));
        if bucket.is_empty() {
            self.lease.grow(BUCKET_BYTES)?;
        }
        bucket.push(id)
    }

    /// Replaces `ids` by at most `most` states of the best priority.
    pub(super) fn pop(&mut self, most: usize, ids: &mut Vec<Id>) -> Option<Priority> {
        let mut entry = self.buckets.first_entry()?;
        let (priority, bucket) = (*entry.key(), entry.get_mut());
        let kept = bucket.len().saturating_sub(most);
        ids.clear();
        ids.extend_from_slice(&bucket[kept..]);
        bucket.truncate(kept);
        if kept == 0 {
            entry.remove();
            self.lease.shrink(BUCKET_BYTES);
        }
        Some(priority)
    }
}
