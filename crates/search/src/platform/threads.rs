//! Threads that help the calling one. A browser has none to give.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::Instant;

/// How long a helper looks for more work before it sleeps. Waking it takes as long as a thin round of a search.
const LINGERING: Duration = Duration::from_micros(200);

/// How long the calling thread waits for the helpers before it sleeps. It does not yield meanwhile: if they share its
/// core, only sleeping makes the system move one of them.
const WAITING: Duration = Duration::from_micros(50);

/// Room for deep recursion in a space's own functions. Only what is touched takes memory.
pub const STACK: usize = 12 << 20;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) struct Pool(rayon::ThreadPool);

impl Pool {
    /// `None` if no helpers are wanted, or the system refuses them.
    pub(crate) fn new(helpers: usize) -> Option<Self> {
        let builder = (helpers > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(helpers))?;
        builder.stack_size(STACK).build().ok().map(Self)
    }

    /// Calls `work` with each number below `threads`, all at once, and waits. The calling thread takes 0.
    pub(crate) fn run(&self, threads: usize, work: &(impl Fn(usize) + Sync)) {
        let busy = &AtomicUsize::new(threads - 1);
        self.0.in_place_scope(|scope| {
            for thread in 1..threads {
                scope.spawn(move |_| {
                    work(thread);
                    rayon::spawn(linger);
                    busy.fetch_sub(1, Relaxed);
                });
            }
            work(0);
            let began = Instant::now();
            while busy.load(Relaxed) > 0 && began.elapsed() < WAITING {
                std::hint::spin_loop();
            }
        });
    }
}

/// Keeps a helper looking for work. Work that it finds runs inside this call, and leaves another that has nothing to
/// add.
fn linger() {
    thread_local!(static IS_LINGERING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if IS_LINGERING.replace(true) {
        return;
    }
    let mut worked = Instant::now();
    while worked.elapsed() < LINGERING {
        if rayon::yield_now() == Some(rayon::Yield::Executed) {
            worked = Instant::now();
        } else {
            // There may be more threads than cores.
            std::thread::yield_now();
        }
    }
    IS_LINGERING.set(false);
}
