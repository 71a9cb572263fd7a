//! Does work on a thread of its own, without the GIL. The calling thread heeds Ctrl-C and reports progress meanwhile.

use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use fewest::cli::parts as command;
use fewest::parts::{Asking, Choices};
use fewest::{Cancel, Limits, Options, Progress, Receipt};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::choices;
use crate::error::raised;

const POLL: Duration = Duration::from_millis(50);

/// What the command's main thread has.
const STACK: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Watched {
    pub(crate) choices: Choices,
    /// For the journal, if the choices name a folder.
    pub(crate) receipt: Receipt,
    progress: Option<Py<PyAny>>,
}

impl Watched {
    pub(crate) fn new(asking: Asking, arguments: &Bound<'_, PyDict>) -> PyResult<Self> {
        choices::read(asking, arguments).map(|(choices, progress)| Self { choices, progress, ..Self::default() })
    }

    pub(crate) fn within(choices: &Choices) -> Self {
        Self { choices: choices.clone(), ..Self::default() }
    }

    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Limits) -> Result<T, fewest::Error> + Send,
    ) -> PyResult<T> {
        self.search(py, |_, limits| work(limits)).map_err(|failure| failure.0)
    }

    /// An exception in a signal's handler or in the watcher cancels the work. It is returned once that has ended, with
    /// whatever it has come to.
    pub(crate) fn search<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Options, &Limits) -> Result<T, fewest::Error> + Send,
    ) -> Result<T, (PyErr, Option<T>)> {
        py.detach(|| {
            let (cancel, (limits, threads)) = (Cancel::default(), command::limits(&self.choices));
            let mut options = self.choices.options();
            options.spill = command::spill(&self.choices, &self.receipt);
            // The work alone holds the sender, so its end, even by a panic, ends the wait. A slow watcher misses some.
            let (sender, reports) = sync_channel(1);
            let sender = Arc::new(sender);
            let reporter = Arc::downgrade(&sender);
            options.threads = threads;
            options.on_progress =
                Some(Arc::new(move |now| _ = Weak::upgrade(&reporter).map(|sender| sender.try_send(now))));
            let limits = limits.cancel_with(cancel.clone());
            std::thread::scope(|scope| {
                let worker = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                    let _held = sender;
                    work(&options, &limits)
                });
                let worker = worker.map_err(|error| (error.into(), None))?;
                let waited = loop {
                    match reports.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Disconnected) => break Ok(()),
                        report if let Some(Err(error)) = Python::try_attach(|py| self.attend(py, report.ok())) => {
                            break Err(error);
                        }
                        _ => {}
                    }
                };
                cancel.cancel();
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                match waited {
                    Ok(()) => result.map_err(|error| (raised(error), None)),
                    Err(error) => Err((error, result.ok())),
                }
            })
        })
    }

    fn attend(&self, py: Python<'_>, report: Option<Progress>) -> PyResult<()> {
        py.check_signals()?;
        if let Some((watch, Progress { depth, states, memory, filling, disk, best, filled, .. })) =
            self.progress.as_ref().zip(report)
        {
            let progress = py
                .import("fewest._options")?
                .call_method1("Progress", (depth, states, memory, filling, disk, best, filled))?;
            watch.call1(py, (progress,))?;
        }
        Ok(())
    }
}
