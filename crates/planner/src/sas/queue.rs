//! The queue of Dijkstra's search on a small graph: a bucket for each small cost, and a heap for the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = 512;

/// What a queue may take for each entry.
pub(crate) const QUEUED_BYTES: usize = 16;

#[derive(Default)]
pub(crate) struct Queue {
    buckets: Vec<Vec<u32>>,
    /// Those before this one are empty.
    first: usize,
    heap: BinaryHeap<Reverse<u64>>,
}

impl Queue {
    pub(crate) fn clear(&mut self) {
        self.buckets.iter_mut().skip(self.first).for_each(Vec::clear);
        self.heap.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, cost: u32, item: u32) {
        let place = cost as usize;
        if place >= BUCKETS {
            return self.heap.push(Reverse(u64::from(cost) << 32 | u64::from(item)));
        } else if place >= self.buckets.len() {
            self.buckets.resize_with(place + 1, Vec::new);
        }
        self.buckets[place].push(item);
        self.first = self.first.min(place);
    }

    /// An item of the least cost, after that cost.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(u32, u32)> {
        while let Some(bucket) = self.buckets.get_mut(self.first) {
            if let Some(item) = bucket.pop() {
                return Some((self.first as u32, item));
            }
            self.first += 1;
        }
        self.heap.pop().map(|Reverse(entry)| ((entry >> 32) as u32, entry as u32))
    }
}
