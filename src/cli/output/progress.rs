//! A line on a terminal's standard error that says how a long search is going.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::Progress;
use crate::words::grouped;

const QUIET_FOR: Duration = Duration::from_millis(500);

/// Back to the start of the line, and clear it.
const ERASE: &str = "\r\x1b[K";

struct Line {
    began: Instant,
    is_shown: AtomicBool,
}

fn is_watched() -> bool {
    std::env::var_os("TERM").is_none_or(|term| term != "dumb") && std::io::stderr().is_terminal()
}

/// Makes way for a message in mid-search.
pub(crate) fn erase() {
    if is_watched() {
        let _ = std::io::stderr().write_all(ERASE.as_bytes());
    }
}

/// What shows the line, if someone is watching. It erases the line when it is dropped.
pub(crate) fn watcher() -> Option<Arc<dyn Fn(Progress) + Send + Sync>> {
    let line = is_watched().then(|| Line { began: Instant::now(), is_shown: false.into() })?;
    Some(Arc::new(move |progress| line.show(progress)))
}

impl Line {
    fn show(&self, Progress { depth, states, memory, filling, filled, disk, best, .. }: Progress) {
        let elapsed = self.began.elapsed();
        if elapsed >= QUIET_FOR {
            self.is_shown.store(true, Relaxed);
            let rate = grouped((states as f64 / elapsed.as_secs_f64()) as u64);
            let done = filled.map_or(String::new(), |percent| format!(" ({percent}%)"));
            let work = filling.map_or(format!("{rate}/s"), |entries| {
                format!("filling a table of {} entries{done}", grouped(entries))
            });
            let disk = if disk > 0 { format!(", {} on disk", super::size(disk)) } else { String::new() };
            let reach = best.map_or(format!("depth {depth}"), |cost| format!("best {cost}, none below {depth}"));
            let line = format!("{ERASE}{reach}, {} states, {work}, {}{disk}", grouped(states), super::size(memory));
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if *self.is_shown.get_mut() {
            erase();
        }
    }
}
