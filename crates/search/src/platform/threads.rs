//! Threads that help the calling one. A browser has none to give.

/// Room for deep recursion in a space's own functions. Only what is touched takes memory.
const STACK: usize = 12 << 20;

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
        self.0.in_place_scope(|scope| {
            (1..threads).for_each(|thread| scope.spawn(move |_| work(thread)));
            work(0);
        });
    }
}
