//! A line on a terminal's standard error that says how a long search is going.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const QUIET_FOR: Duration = Duration::from_millis(500);

/// Back to the start of the line, and clear it.
const ERASE: &str = "\r\x1b[K";

/// Erases its line when it is dropped.
#[derive(Clone)]
pub(crate) struct Meter(Arc<Line>);

struct Line {
    began: Instant,
    is_shown: AtomicBool,
}

impl Meter {
    /// A meter, if someone is watching.
    pub(crate) fn new() -> Option<Self> {
        let can_erase = std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        (can_erase && std::io::stderr().is_terminal())
            .then(|| Self(Arc::new(Line { began: Instant::now(), is_shown: false.into() })))
    }

    pub(crate) fn show(&self, depth: u64, states: u64, memory: u64) {
        let elapsed = self.0.began.elapsed();
        if elapsed >= QUIET_FOR {
            self.0.is_shown.store(true, Relaxed);
            let rate = super::grouped((states as f64 / elapsed.as_secs_f64()) as u64);
            let line =
                format!("{ERASE}depth {depth}, {} states, {rate}/s, {}", super::grouped(states), super::size(memory));
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if *self.is_shown.get_mut() {
            let _ = std::io::stderr().write_all(ERASE.as_bytes());
        }
    }
}
