//! Runs a contestant's program once: without a shell, for a bounded time, reading a bounded output, and leaving none
//! of its processes behind.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fewest_search::Limits;

use crate::cli::exit::Failure;

/// A hundred times the longest right output.
const MOST_OUTPUT: usize = 1 << 20;

/// Standard error is for debugging, so any amount is fine, and only its head is kept.
const KEPT_ERRORS: usize = 2000;

/// How long a pipe is waited for once the program is gone, in case something that we cannot end still holds it.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    Crashed(ExitStatus),
    TimedOut,
    Flooded,
}

pub(crate) struct Run {
    pub(crate) ending: Ending,
    pub(crate) output: String,
    pub(crate) errors: String,
}

pub(crate) struct Program<'a> {
    pub(crate) command: &'a [OsString],
    pub(crate) time_limit: Duration,
    pub(crate) limits: Limits,
}

/// The head of what comes through a pipe, gathered by a thread.
struct Capture {
    kept: Arc<(Mutex<Vec<u8>>, AtomicBool)>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn new(pipe: Option<impl Read + Send + 'static>, most: usize) -> Self {
        let kept = Arc::new((Mutex::new(Vec::new()), AtomicBool::new(false)));
        let shared = Arc::clone(&kept);
        let reader = std::thread::spawn(move || {
            let (Some(mut pipe), mut buffer) = (pipe, [0; 1 << 14]) else { return };
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                let mut bytes = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                let room = most - bytes.len();
                bytes.extend_from_slice(&buffer[..length.min(room)]);
                shared.1.fetch_or(length > room, Relaxed);
            }
        });
        Self { kept, reader }
    }

    fn has_overflowed(&self) -> bool {
        self.kept.1.load(Relaxed)
    }

    fn text(&self) -> String {
        let began = Instant::now();
        while !self.reader.is_finished() && began.elapsed() < LINGER {
            std::thread::sleep(Duration::from_micros(100));
        }
        String::from_utf8_lossy(&self.kept.0.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}

impl Program<'_> {
    pub(super) fn run(&self, input: &str) -> Result<Run, Failure> {
        let cannot = |error| Failure::Bad(format!("cannot run {}: {error}", self.command[0].display()));
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut family = Family::spawn(&mut command).map_err(cannot)?;
        let (stdin, input) = (family.0.stdin.take(), input.to_owned());
        // A program is free not to read its input.
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (output, errors) =
            (Capture::new(family.0.stdout.take(), MOST_OUTPUT), Capture::new(family.0.stderr.take(), KEPT_ERRORS));

        let began = Instant::now();
        let ending = loop {
            self.limits.check()?;
            match family.0.try_wait().map_err(cannot)? {
                Some(status) => break if status.success() { Ending::Finished } else { Ending::Crashed(status) },
                None if output.has_overflowed() => break Ending::Flooded,
                None if began.elapsed() > self.time_limit => break Ending::TimedOut,
                None => std::thread::sleep(
                    (began.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(10)),
                ),
            }
        };
        drop(family);
        let (text, errors) = (output.text(), errors.text());
        Ok(Run { ending: if output.has_overflowed() { Ending::Flooded } else { ending }, output: text, errors })
    }
}

/// A child with whatever it has started. All are ended when this is dropped.
struct Family(Child);

impl Family {
    fn spawn(command: &mut Command) -> std::io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        // Descendants that leave the group then become our children when their parents end.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        command.spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
        #[cfg(target_os = "linux")]
        end_orphans();
    }
}

#[cfg(target_os = "linux")]
fn end_orphans() {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    // Waiting fails once we have no children, which is nearly always at once.
    let began = Instant::now();
    while let Some(reaped) = wait(WaitOptions::NOHANG).ok().filter(|_| began.elapsed() < LINGER) {
        if reaped.is_none() {
            let mut system = System::new();
            system.refresh_processes_specifics(
                ProcessesToUpdate::All,
                false,
                ProcessRefreshKind::nothing().without_tasks(),
            );
            let ours = system
                .processes()
                .values()
                .filter(|process| process.parent().is_some_and(|parent| parent.as_u32() == std::process::id()));
            for orphan in ours.filter_map(|process| Pid::from_raw(process.pid().as_u32() as i32)) {
                let _ = kill_process(orphan, Signal::KILL);
            }
        }
    }
}
