//! Counts the memory of values, for the thread that makes or drops them.

use std::cell::Cell;

thread_local! {
    /// Bytes of the arrays that this thread has made, less those that it has dropped.
    static LIVE_BYTES: Cell<i64> = const { Cell::new(0) };
}

/// Only differences between two readings on one thread mean anything.
pub(crate) fn live_bytes() -> i64 {
    LIVE_BYTES.get()
}

pub(super) fn count(bytes: i64) {
    LIVE_BYTES.set(live_bytes() + bytes);
}
