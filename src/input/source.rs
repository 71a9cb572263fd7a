//! Bytes from a file, a pipe or a terminal. A thread does the reading, so that the limits act while it waits.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use fewest_search::Limits;

use super::Stopped;

const CHUNK: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(20);

type Chunk = io::Result<Vec<u8>>;

pub(super) struct Source {
    chunks: Receiver<Chunk>,
    limits: Limits,
}

impl Source {
    pub(super) fn open(path: &Path, limits: &Limits) -> Self {
        let (sender, chunks) = sync_channel(4);
        let (path, failed) = (path.to_owned(), sender.clone());
        let spawned = std::thread::Builder::new().spawn(move || {
            if let Err(error) = send_all(&path, &sender) {
                let _ = sender.send(Err(error));
            }
        });
        if let Err(error) = spawned {
            let _ = failed.send(Err(error));
        }
        Self { chunks, limits: limits.clone() }
    }

    /// The next bytes; none at the end.
    pub(super) fn next_chunk(&mut self) -> Chunk {
        loop {
            self.limits.check().map_err(|reason| io::Error::other(Stopped(reason)))?;
            match self.chunks.recv_timeout(POLL) {
                Ok(chunk) => return chunk,
                Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

fn send_all(path: &Path, sender: &SyncSender<Chunk>) -> io::Result<()> {
    let mut input: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut buffer = vec![0; CHUNK];
    loop {
        match input.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            Ok(length) => {
                if length == 0 || sender.send(Ok(buffer[..length].to_vec())).is_err() {
                    return Ok(());
                }
            }
        }
    }
}
