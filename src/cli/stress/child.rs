//! Runs a contestant's program once: without a shell, for a bounded time, reading a bounded output, and leaving none
//! of its processes behind.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use fewest_search::Limits;

use super::advice;
use super::family::Family;
use crate::cli::exit::Error;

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
    pub(super) fn run(&self, input: &str) -> Result<Run, Error> {
        let program = &self.command[0];
        let cannot = |error| {
            let advice = advice::for_program(program).map(|advice| format!("; {advice}")).unwrap_or_default();
            Error::Input(format!("cannot run {}: {error}{advice}", program.display()))
        };
        let mut command = Command::new(program);
        command.args(&self.command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let spawned =
            Family::spawn(&mut command, |child| (child.stdin.take(), child.stdout.take(), child.stderr.take()));
        let ((family, (stdin, stdout, stderr)), input) = (spawned.map_err(cannot)?, input.to_owned());
        // A program is free not to read its input.
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (output, errors) = (Capture::new(stdout, MOST_OUTPUT), Capture::new(stderr, KEPT_ERRORS));

        let began = Instant::now();
        let ending = loop {
            self.limits.check()?;
            match family.try_wait().map_err(cannot)? {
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
