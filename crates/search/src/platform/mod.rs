//! All that differs between machines, and in a browser: the clock, the processor, pages of memory and threads.

pub(crate) mod cpu;
