//! Where PDBs come from: an earlier question, a folder, or filling.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use fewest_search::memory::Lease;
use fewest_search::parts::{Cpu, Instant, ThreadPool, lock};
use fewest_search::{Limits, Reason};

use super::database::{Abstraction, Pdb};
use super::file::{self, Failure};
use super::fill;
use super::filling::Filling;
use super::table::{Held, Table};

/// The tables that wait for another question take at most this part of the memory limit,
const KEPT_SHARE: u64 = 2;
/// and at most so many bytes,
const KEPT_BYTES: u64 = 8 << 30;
/// and are at most so many.
const KEPT: usize = 256;

/// Tables of lower bounds (pattern databases), kept for later questions. Clones share them.
///
/// A table is known by all that decides its entries, so one `Tables` may serve any models. The default keeps the latest
/// in memory, where they count against the limit of each question that has them.
#[derive(Clone, Default)]
pub struct Tables {
    folder: Option<PathBuf>,
    /// The latest last.
    kept: Arc<Mutex<Vec<Arc<Table>>>>,
    keys: Arc<Mutex<Vec<u64>>>,
    failure: Arc<Mutex<Option<String>>>,
    swept: Arc<OnceLock<()>>,
    filled: Arc<Mutex<(Duration, u64)>>,
    /// Whether none is kept in memory.
    is_forgetful: bool,
}

impl Tables {
    /// Also keeps them as files in a folder, which is made when the first is written.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Keeps none, and only tells what has been [filled](Self::filled).
    #[doc(hidden)]
    pub fn nowhere() -> Self {
        Self { is_forgetful: true, ..Self::default() }
    }

    /// How long filling has taken so far, and the bytes of those tables. That is what a folder saves a later run.
    pub fn filled(&self) -> (Duration, u64) {
        *lock(&self.filled)
    }

    /// Why a table could not be written to the folder, if one could not. The search has gone on regardless.
    pub fn failure(&self) -> Option<String> {
        lock(&self.failure).clone()
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Tables").field("folder", &self.folder).finish_non_exhaustive()
    }
}

/// One question's use of the kept tables, if there are any.
pub struct Cache<'a> {
    tables: Option<&'a Tables>,
    held: Mutex<Vec<Arc<Held>>>,
    /// The digests of the files that could not be read.
    unusable: Mutex<Vec<u128>>,
    room: u64,
    work: AtomicU64,
    /// The work that filling may still take.
    allowed: AtomicU64,
}

impl<'a> Cache<'a> {
    /// Takes up as many of `tables` as the limits have room for.
    pub fn new(tables: Option<&'a Tables>, limits: &Limits) -> Self {
        let is_forgetful = tables.is_some_and(|tables| tables.is_forgetful);
        let (budget, room) =
            (limits.budget(), if is_forgetful { 0 } else { KEPT_BYTES.min(limits.memory() / KEPT_SHARE) });
        if let Some(Tables { folder: Some(folder), swept, .. }) = tables {
            swept.get_or_init(|| file::sweep(folder));
        }
        let mut held = Vec::new();
        if let Some(mut kept) = tables.map(|tables| lock(&tables.kept)) {
            keep_latest(&mut kept, room, |table| table.bytes());
            kept.retain(|table| {
                let mut lease = budget.lease();
                let is_held = lease.resize(table.bytes()).is_ok();
                held.extend(is_held.then(|| Arc::new(Held { table: Arc::clone(table), _lease: lease })));
                is_held
            });
        }
        Self {
            tables,
            held: Mutex::new(held),
            unusable: Mutex::default(),
            room,
            work: 0.into(),
            allowed: u64::MAX.into(),
        }
    }

    /// Whether the tables that a key stands for have been kept. This is only a hint of their price.
    pub(crate) fn has_kept(&self, key: impl FnOnce() -> u64) -> bool {
        self.tables.is_some_and(|tables| match &tables.folder {
            Some(folder) => file::mark(folder, key()).exists(),
            None => lock(&tables.keys).contains(&key()),
        })
    }

    /// Notes that they have been fetched, and how large they are.
    pub(crate) fn note_kept(&self, key: impl FnOnce() -> u64, bytes: u64) {
        match self.tables.map(|tables| (tables, &tables.folder)) {
            // Without the mark they are only fetched later.
            Some((tables, Some(folder))) if tables.failure().is_none() => {
                drop(File::create_new(file::mark(folder, key())))
            }
            Some((tables, None)) if 2 * bytes <= self.room => {
                let (key, mut keys) = (key(), lock(&tables.keys));
                keys.retain(|&known| known != key);
                keys.push(key);
                keep_latest(&mut keys, KEPT as u64 / 8, |_| 1);
            }
            _ => {}
        }
    }

    /// What filling the tables since the last call took, whenever that was.
    pub(crate) fn take_work(&self) -> u64 {
        self.work.swap(0, Relaxed)
    }

    /// Sets how much work filling may take from now on, and says whether the last allowance ran out.
    pub(crate) fn allow(&self, work: u64) -> bool {
        self.allowed.swap(work, Relaxed) == 0
    }

    /// A PDB that is of use to this question alone.
    pub(crate) fn make(&self, abstraction: &Abstraction, pool: &ThreadPool) -> Result<Pdb, Reason> {
        let table = self.filled(0, pool, |filling, lease| fill::fill(abstraction, Cpu::best(), filling, lease))?;
        Ok(Pdb { table: Arc::new(table), stride: abstraction.stride() })
    }

    /// A PDB, from wherever it is.
    pub(crate) fn get(&self, abstraction: &Abstraction, pool: &ThreadPool) -> Result<Pdb, Reason> {
        if self.tables.is_none() {
            return self.make(abstraction, pool);
        }
        let fits = |table: &Table| {
            matches!(table.bits, 8 | 16) && 8 * table.bytes() == abstraction.entries() * u64::from(table.bits)
        };
        let fill = |filling: &Filling, lease: &mut _| fill::fill(abstraction, Cpu::best(), filling, lease);
        Ok(Pdb { table: self.fetch(abstraction.digest(), pool, fits, fill)?, stride: abstraction.stride() })
    }

    /// The table that has been kept under a digest, if that `fits`, or else a new one.
    pub(crate) fn fetch(
        &self,
        digest: u128,
        pool: &ThreadPool,
        fits: impl Fn(&Table) -> bool,
        fill: impl Fill,
    ) -> Result<Arc<Held>, Reason> {
        self.find(digest, pool)?.filter(|table| fits(table)).map_or_else(|| self.fill(digest, pool, fill), Ok)
    }

    /// How many bytes must be read to have a table, if it seems to be kept.
    pub(crate) fn unread(&self, digest: u128) -> Option<u64> {
        if lock(&self.held).iter().any(|table| table.digest == digest) {
            return Some(0);
        }
        let folder = self.tables?.folder.as_ref().filter(|_| !lock(&self.unusable).contains(&digest))?;
        file::size(folder, digest).ok()
    }

    /// A table that has been kept, if it is whole and there is room for it.
    pub(crate) fn find(&self, digest: u128, pool: &ThreadPool) -> Result<Option<Arc<Held>>, Reason> {
        let (known, mut lease) =
            (lock(&self.held).iter().find(|table| table.digest == digest).cloned(), pool.budget.lease());
        let table = match (known, self.tables.and_then(|tables| tables.folder.as_deref())) {
            (Some(known), _) => known,
            (None, None) => return Ok(None),
            (None, Some(folder)) => match file::read(folder, digest, pool, &mut lease) {
                Ok(table) => Arc::new(Held { table: Arc::new(table), _lease: lease }),
                Err(Failure::Stopped(reason)) if reason != Reason::Memory => return Err(reason),
                Err(_) => {
                    lock(&self.unusable).push(digest);
                    return Ok(None);
                }
            },
        };
        self.work.fetch_add(table.work, Relaxed);
        Ok(Some(self.hold(table)))
    }

    /// Fills a table, and keeps it under a digest.
    pub(crate) fn fill(&self, digest: u128, pool: &ThreadPool, fill: impl Fill) -> Result<Arc<Held>, Reason> {
        let began = Instant::now();
        let table = self.filled(digest, pool, fill)?;
        if let Some(Tables { folder, failure, filled, .. }) = self.tables {
            let filled = &mut *lock(filled);
            *filled = (filled.0 + began.elapsed(), filled.1 + table.bytes());
            match folder.as_ref().map_or(Ok(()), |folder| file::write(folder, &table, pool)) {
                Ok(()) => {}
                Err(Failure::Stopped(reason)) => return Err(reason),
                Err(Failure::File(error)) => *lock(failure) = Some(error.to_string()),
            }
        }
        Ok(self.hold(Arc::new(table)))
    }

    fn filled(&self, digest: u128, pool: &ThreadPool, fill: impl Fill) -> Result<Held, Reason> {
        let (filling, mut lease) = (Filling::new(&self.allowed, pool), pool.budget.lease());
        let table = fill(&filling, &mut lease)?;
        self.work.fetch_add(filling.work(), Relaxed);
        Ok(Held { table: Arc::new(Table { digest, work: filling.work(), ..table }), _lease: lease })
    }

    /// Makes a table the latest of those that are kept in memory.
    fn hold(&self, table: Arc<Held>) -> Arc<Held> {
        if let Some(tables) = self.tables {
            let held = &mut *lock(&self.held);
            held.retain(|known| known.digest != table.digest);
            held.push(Arc::clone(&table));
            keep_latest(held, self.room, |table| table.bytes());
            *lock(&tables.kept) = held.iter().map(|held| Arc::clone(&held.table)).collect();
        }
        table
    }
}

/// Makes a table whose memory is on the lease.
pub(crate) trait Fill: FnOnce(&Filling, &mut Lease) -> Result<Table, Reason> {}

impl<F: FnOnce(&Filling, &mut Lease) -> Result<Table, Reason>> Fill for F {}

fn keep_latest<T>(tables: &mut Vec<T>, mut room: u64, bytes: impl Fn(&T) -> u64) {
    let fits = |table: &&T| room.checked_sub(bytes(table)).map(|left| room = left).is_some();
    let kept = tables.iter().rev().take(KEPT).take_while(fits).count();
    tables.drain(..tables.len() - kept);
}
