//! The command, tested from outside.

#![cfg(unix)]

mod aims;
mod bounds;
mod contest;
mod docs;
mod draw;
mod files;
mod hostile;
mod hosts;
mod models;
mod plans;
mod promises;
mod questions;
mod spill;
mod stopping;
mod stress;
mod terminal;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const FEWEST: &str = env!("CARGO_BIN_EXE_fewest");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// An empty folder, in which shell lines run with `fewest` on their path.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let path = format!("{}:{}", Path::new(FEWEST).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("TERM", "xterm")
            .env("XDG_CACHE_HOME", self.path("cache"))
            .stdin(Stdio::null());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        // Whatever runs the tests may ignore these, and `fewest` would inherit that.
        let reset_signals = || {
            for signal in [libc::SIGINT, libc::SIGHUP] {
                // SAFETY: this sets no handler.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        // SAFETY: `signal` may be called between `fork` and `exec`.
        unsafe { command.pre_exec(reset_signals) };
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let status = output.status.code().or(output.status.signal().map(|signal| -signal)).unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status, out, err }
    }
}

fn run(line: &str) -> Ran {
    Folder::new().run(line)
}

impl Ran {
    /// Asserts the exit status, and that these words were printed.
    #[track_caller]
    fn says(self, status: i32, words: &str) -> Self {
        let head = |text: &str| text.chars().take(2000).collect::<String>();
        let is_said = self.out.contains(words) || self.err.contains(words);
        assert!(
            self.status == status && is_said,
            "wanted {status} and {words:?}, got {}:\n{}{}",
            self.status,
            head(&self.out),
            head(&self.err)
        );
        self
    }

    #[track_caller]
    fn json(self, status: i32) -> serde_json::Value {
        serde_json::from_str(&self.says(status, "{\"status\":").out).unwrap()
    }
}
