//! The folder of one process: its journal, which lasts, and the scratch files of its workers, which do not.

mod journal;
mod record;
mod scratch;
mod sync;

pub(crate) use journal::{Journal, Layer, Reading};
pub(crate) use scratch::{Extent, PAGE, Scratch};

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::Reason;

/// The folder, and the account that its files lease from before they grow.
#[derive(Clone, Copy)]
pub(crate) struct Disk<'d> {
    pub(crate) folder: &'d Path,
    pub(crate) limit: u64,
    pub(crate) used: &'d AtomicU64,
}

impl Disk<'_> {
    fn take(self, bytes: u64) -> Result<(), Reason> {
        let grown = |used: u64| used.checked_add(bytes).filter(|&total| total <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, grown).map(drop).map_err(|_| Reason::Disk)
    }

    fn give_back(self, bytes: u64) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], at: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, at)
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], at: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, at)
}

/// Where a file has only its own position, one thread at a time may move that.
#[cfg(not(unix))]
fn at_place(mut file: &File, at: u64, work: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = fewest_search::parts::lock(&TURN);
    io::Seek::seek(&mut file, io::SeekFrom::Start(at)).and_then(|_| work(file))
}

#[cfg(not(unix))]
fn read_at(file: &File, bytes: &mut [u8], at: u64) -> io::Result<()> {
    at_place(file, at, |mut file| io::Read::read_exact(&mut file, bytes))
}

#[cfg(not(unix))]
fn write_at(file: &File, bytes: &[u8], at: u64) -> io::Result<()> {
    at_place(file, at, |mut file| io::Write::write_all(&mut file, bytes))
}
