//! Bytes from a file, a pipe or a terminal. If they may be slow to come, a thread waits, so that the limits still act.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use crate::Limits;

const CHUNK: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(20);

type Chunk = io::Result<Vec<u8>>;

pub(crate) struct Source<'a> {
    feed: Feed,
    limits: Limits,
    chunk: io::Cursor<Vec<u8>>,
    has_ended: bool,
    before_waiting: Box<dyn FnMut() + 'a>,
}

enum Feed {
    /// A plain file never keeps us waiting, and a thread would be a good part of a short run.
    File(File),
    Thread(Receiver<Chunk>),
}

impl<'a> Source<'a> {
    pub(super) fn open(path: &Path, limits: &Limits, before_waiting: impl FnMut() + 'a) -> Self {
        let feed = plain_file(path).map_or_else(|| Feed::Thread(read_on_thread(path)), Feed::File);
        Self {
            feed,
            limits: limits.clone(),
            chunk: Default::default(),
            has_ended: false,
            before_waiting: Box::new(before_waiting),
        }
    }

    /// The next bytes; none at the end.
    fn next_chunk(&mut self) -> Chunk {
        loop {
            self.limits.check().map_err(io::Error::other)?;
            match &mut self.feed {
                Feed::File(file) => {
                    let mut chunk = Vec::with_capacity(CHUNK);
                    return file.take(CHUNK as u64).read_to_end(&mut chunk).map(|_| chunk);
                }
                Feed::Thread(chunks) => match chunks.recv_timeout(POLL) {
                    Ok(chunk) => return chunk,
                    Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
                    Err(RecvTimeoutError::Timeout) => {}
                },
            }
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 && !self.has_ended {
            (self.before_waiting)();
            self.chunk = io::Cursor::new(self.next_chunk()?);
            self.has_ended = self.chunk.get_ref().is_empty();
        }
        self.chunk.read(buffer)
    }
}

fn plain_file(path: &Path) -> Option<File> {
    if path != "-" {
        // Opening a named pipe would wait for its writer.
        return path.is_file().then(|| File::open(path).ok())?;
    }
    #[cfg(unix)]
    let stdin = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok().map(File::from);
    #[cfg(not(unix))]
    let stdin = None::<File>;
    stdin.filter(|stdin| stdin.metadata().is_ok_and(|metadata| metadata.is_file()))
}

fn read_on_thread(path: &Path) -> Receiver<Chunk> {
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
    chunks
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
