//! All that differs between machines, and in a browser: the clock, the processor, pages of memory and threads.

pub(crate) mod cpu;
pub(crate) mod pages;
pub(crate) mod threads;

/// The standard library's, except in a browser, where that one traps.
pub use web_time::Instant;
