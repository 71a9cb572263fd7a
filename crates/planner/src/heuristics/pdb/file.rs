//! A table as a file. It has a header of seven words, the table's own words, and a checksum of both, all little-endian.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use fewest_search::Reason;
use fewest_search::memory::Lease;
use fewest_search::parts::{ThreadPool, lock};
use xxhash_rust::xxh3::Xxh3;

use super::table::Table;

const MAGIC: u64 = u64::from_le_bytes(*b"FEWTABLE");
const VERSION: u64 = 1;

/// The bytes of the header and the checksum.
const FRAME: u64 = 64;

/// Bytes between two looks at the limits: a huge page.
const CHUNK: usize = 2 << 20;

/// A draft that is empty and younger than this may be about to be locked.
const FRESH: Duration = Duration::from_secs(10);

pub(super) enum Failure {
    Stopped(Reason),
    File(io::Error),
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::File(error)
    }
}

fn path(folder: &Path, digest: u128) -> PathBuf {
    folder.join(format!("{digest:032x}.table"))
}

/// An empty file that says which PDBs are worth looking for.
pub(super) fn mark(folder: &Path, key: u64) -> PathBuf {
    folder.join(format!("{key:016x}.kept"))
}

fn header(table: &Table) -> [[u8; 8]; 7] {
    let Table { digest, bits, base, work, .. } = *table;
    [MAGIC, VERSION, digest as u64, (digest >> 64) as u64, bits.into(), base.into(), work].map(u64::to_le_bytes)
}

fn expect(holds: bool) -> io::Result<()> {
    holds.then_some(()).ok_or(io::ErrorKind::InvalidData.into())
}

/// The bytes of a table, by the length of its file.
pub(super) fn size(folder: &Path, digest: u128) -> io::Result<u64> {
    let found = fs::metadata(path(folder, digest))?;
    // Opening a pipe would wait for ever.
    expect(found.is_file() && found.len() >= FRAME).map(|()| found.len() - FRAME)
}

/// Fails unless the folder has just this table, whole.
///
/// It is copied, not mapped. The checksum needs all of it anyway, a mapping would not lie in huge pages, and a file
/// that is changed under a search must not change its answer.
pub(super) fn read(folder: &Path, digest: u128, pool: &ThreadPool, lease: &mut Lease) -> Result<Table, Failure> {
    let bytes = size(folder, digest)?;
    let (mut file, mut hasher) = (File::open(path(folder, digest))?, Xxh3::new());
    let (mut found, mut checksum) = ([[0; 8]; 7], [0; 8]);
    file.read_exact(found.as_flattened_mut())?;
    hasher.update(found.as_flattened());
    let [.., bits, base, work] = found.map(u64::from_le_bytes);
    let mut table = Table { base: base as u32, work, digest, ..Table::blank(bits as u32, bytes / 8, lease)? };
    expect(found == header(&table))?;
    // Most of the time goes to touching fresh pages, which threads can share.
    let chunks = Vec::from_iter(table.as_bytes_mut().chunks_mut(CHUNK).map(Mutex::new));
    pool.share_out(chunks.len(), &|_, place| {
        let mut file = File::open(path(folder, digest))?;
        file.seek(SeekFrom::Start(size_of_val(&found) as u64 + place as u64 * CHUNK as u64))?;
        file.read_exact(&mut lock(&chunks[place]))?;
        pool.check().map_err(Failure::Stopped)
    })?;
    table.as_bytes().chunks(CHUNK).try_for_each(|bytes| pool.check().map(|()| hasher.update(bytes)))?;
    file.seek_relative(table.bytes() as i64)?;
    file.read_exact(&mut checksum)?;
    Ok(expect(checksum == hasher.digest().to_le_bytes()).map(|()| table)?)
}

/// The file gets its name only once it is whole, so other runs may share the folder. Until then it is locked.
pub(super) fn write(folder: &Path, table: &Table, pool: &ThreadPool) -> Result<(), Failure> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    fs::create_dir_all(folder)?;
    let whole = path(folder, table.digest);
    let draft = whole.with_extension(format!("{}-{}.draft", std::process::id(), DRAFTS.fetch_add(1, Relaxed)));
    let (mut file, mut hasher) = (File::create(&draft)?, Xxh3::new());
    // Where nothing can be locked, nothing is swept.
    let _ = file.try_lock();
    let mut write = || {
        for bytes in [header(table).as_flattened()].into_iter().chain(table.as_bytes().chunks(CHUNK)) {
            pool.check()?;
            hasher.update(bytes);
            file.write_all(bytes)?;
        }
        file.write_all(&hasher.digest().to_le_bytes())?;
        Ok(fs::rename(&draft, &whole)?)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Removes the drafts that killed runs have left.
pub(super) fn sweep(folder: &Path) {
    let remove_if_left = |entry: fs::DirEntry| {
        let found = entry.metadata()?;
        expect(found.is_file() && (found.len() > 0 || found.modified()?.elapsed().is_ok_and(|age| age > FRESH)))?;
        File::open(entry.path())?.try_lock()?;
        fs::remove_file(entry.path())
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_draft)).for_each(|it| drop(remove_if_left(it)));
}

/// The folder may hold the user's files too.
fn is_draft(name: &str) -> bool {
    let is_made_of = |part: &str, radix| !part.is_empty() && part.chars().all(|letter| letter.is_digit(radix));
    matches!(Vec::from_iter(name.split(['.', '-']))[..], [digest, process, count, "draft"]
        if digest.len() == 32 && is_made_of(digest, 16) && is_made_of(process, 10) && is_made_of(count, 10))
}
