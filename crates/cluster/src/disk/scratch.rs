//! A worker's file of tables and inboxes. It has no name, so however a process ends, the system takes it back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use xxhash_rust::xxh3::xxh3_64;

use super::{Disk, read_at, write_at};
use crate::error::{FileError, Result, Trouble};

/// The words of the smallest page. A page's last word is its checksum.
pub(crate) const PAGE: usize = 512;

/// A stretch of the file, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Extent {
    pub(crate) length: u64,
    pub(crate) start: u64,
}

pub(crate) struct Scratch<'d> {
    disk: Disk<'d>,
    /// `None` only while it is dropped.
    file: Option<File>,
    end: u64,
    /// The shortest first. Space is used again rather than given back, since it is still in the system's cache.
    free: BTreeSet<Extent>,
    /// The same by their starts, so that neighbours can be joined.
    free_at: BTreeMap<u64, Extent>,
}

/// It takes in the place, so that a page that lands in the wrong one is noticed too.
fn checksum(page: &[u64], at: u64) -> u64 {
    xxh3_64(bytemuck::cast_slice(&page[..page.len() - 1])) ^ at
}

impl<'d> Scratch<'d> {
    pub(crate) fn new(disk: Disk<'d>) -> Result<Self> {
        let file = tempfile::tempfile_in(disk.folder).map_err(|error| Trouble::of_io(disk.folder, &error))?;
        Ok(Self { disk, file: Some(file), end: 0, free: BTreeSet::new(), free_at: BTreeMap::new() })
    }

    fn file(&self) -> &File {
        self.file.as_ref().expect("it is open until it is dropped")
    }

    pub(crate) fn allocate(&mut self, length: u64) -> Result<Extent> {
        let Some(&found) = self.free.range(Extent { length, start: 0 }..).next() else {
            self.disk.take(8 * length)?;
            self.end += length;
            return Ok(Extent { length, start: self.end - length });
        };
        self.occupy(found);
        if found.length > length {
            self.release(Extent { length: found.length - length, start: found.start + length });
        }
        Ok(Extent { length, ..found })
    }

    fn occupy(&mut self, extent: Extent) {
        self.free.remove(&extent);
        self.free_at.remove(&extent.start);
    }

    pub(crate) fn release(&mut self, mut extent: Extent) {
        let before = self.free_at.range(..extent.start).next_back().map(|(_, &before)| before);
        let after = self.free_at.get(&(extent.start + extent.length)).copied();
        for other in before.filter(|before| before.start + before.length == extent.start).into_iter().chain(after) {
            self.occupy(other);
            extent = Extent { length: extent.length + other.length, start: extent.start.min(other.start) };
        }
        self.free.insert(extent);
        self.free_at.insert(extent.start, extent);
    }

    /// Writes pages of `page` words each, after filling in their checksums.
    pub(crate) fn write(&self, at: u64, pages: &mut [u64], page: usize) -> Result<()> {
        for (at, words) in (at..).step_by(page).zip(pages.chunks_exact_mut(page)) {
            words[page - 1] = checksum(words, at);
        }
        write_at(self.file(), bytemuck::cast_slice(pages), 8 * at)
            .map_err(|error| Trouble::of_io(self.disk.folder, &error))
    }

    /// Reads what [`Self::write`] wrote.
    pub(crate) fn read(&self, at: u64, pages: &mut [u64], page: usize) -> Result<()> {
        read_at(self.file(), bytemuck::cast_slice_mut(pages), 8 * at)
            .map_err(|error| Trouble::of_io(self.disk.folder, &error))?;
        let is_sound = (at..)
            .step_by(page)
            .zip(pages.chunks_exact(page))
            .all(|(at, words)| words[page - 1] == checksum(words, at));
        if is_sound { Ok(()) } else { Err(Trouble::in_file(self.disk.folder, FileError::Damaged)) }
    }

    /// Gives the space back before it returns, so that another file can have it.
    pub(crate) fn close(mut self) {
        self.file = None;
    }
}

impl Drop for Scratch<'_> {
    /// Freeing gigabytes takes seconds, which a report need not wait for.
    fn drop(&mut self) {
        self.disk.give_back(8 * self.end);
        if let Some(file) = self.file.take().filter(|_| self.end > 1 << 23) {
            drop(std::thread::Builder::new().spawn(move || drop(file)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_or_misplaced_page_is_noticed_and_space_is_used_again() {
        let (folder, used) = (tempfile::tempdir().unwrap(), 0.into());
        let mut scratch =
            Scratch::new(Disk { folder: folder.path(), limit: 3 * 8 * PAGE as u64, used: &used }).unwrap();
        let (extent, mut pages) = (scratch.allocate(2 * PAGE as u64).unwrap(), vec![7; 2 * PAGE]);
        scratch.write(extent.start, &mut pages, PAGE).unwrap();
        let read = |scratch: &Scratch, at| scratch.read(at, &mut [0; PAGE], PAGE);
        assert_eq!(read(&scratch, PAGE as u64), Ok(()));
        write_at(scratch.file(), bytemuck::cast_slice(&pages[..PAGE]), 8 * PAGE as u64).unwrap();
        write_at(scratch.file(), &[8], 80).unwrap();
        let damaged = Err(Trouble::in_file(folder.path(), FileError::Damaged));
        assert_eq!([read(&scratch, 0), read(&scratch, PAGE as u64)], [damaged.clone(), damaged]);

        assert_eq!(scratch.allocate(2 * PAGE as u64), Err(fewest_search::Reason::Disk.into()));
        scratch.release(extent);
        let pages = [0; 3].map(|_| scratch.allocate(PAGE as u64).unwrap());
        assert_eq!(pages.map(|page| page.start / PAGE as u64), [0, 1, 2]);
        [0, 2, 1].into_iter().for_each(|place| scratch.release(pages[place]));
        assert_eq!(scratch.allocate(3 * PAGE as u64).map(|all| all.start), Ok(0));
    }
}
