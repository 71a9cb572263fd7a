//! The records that have come for a bucket: the latest in memory, and the rest in chunks on disk.

use super::layout::Layout;
use crate::disk::{Extent, Scratch};
use crate::error::Result;

pub(super) struct Inbox {
    /// The bytes of a record, the words of a chunk, and the bytes of the records that fill one.
    record: usize,
    chunk: usize,
    room: usize,
    /// A chunk, once anything has come, and the bytes in it.
    latest: Vec<u64>,
    filled: usize,
    /// They grow with the inbox, so that the list stays short.
    extents: Vec<Extent>,
    /// The chunks that are written, and the words of the last extent that are not.
    written: u64,
    spare: u64,
}

impl Inbox {
    pub(super) fn new(layout: Layout) -> Self {
        let (record, chunk) = (layout.record(), layout.chunk());
        let room = 8 * (chunk - 1) / record * record;
        Self { record, chunk, room, latest: Vec::new(), filled: 0, extents: Vec::new(), written: 0, spare: 0 }
    }

    pub(super) fn len(&self) -> u64 {
        (self.written * self.room as u64 + self.filled as u64) / self.record as u64
    }

    pub(super) fn is_empty(&self) -> bool {
        self.filled == 0 && self.written == 0
    }

    /// Takes records from the front of `records`, and says whether memory is then full.
    pub(super) fn fill(&mut self, records: &mut &[u8]) -> bool {
        self.latest.resize(self.chunk, 0);
        let taken;
        (taken, *records) = records.split_at(records.len().min(self.room - self.filled));
        bytemuck::cast_slice_mut(&mut self.latest)[self.filled..][..taken.len()].copy_from_slice(taken);
        self.filled += taken.len();
        self.filled == self.room
    }

    /// All the records, if none is on disk.
    pub(super) fn in_memory(&mut self) -> Option<&mut [u8]> {
        (self.written == 0).then(|| &mut bytemuck::cast_slice_mut(&mut self.latest)[..self.filled])
    }

    /// Moves the records of a full memory to disk, and says how many bytes that takes.
    pub(super) fn write(&mut self, scratch: &mut Scratch) -> Result<u64> {
        if self.spare == 0 {
            self.spare = (self.chunk as u64) << (self.written / 8).max(1).ilog2();
            self.extents.push(scratch.allocate(self.spare)?);
        }
        let last = self.extents[self.extents.len() - 1];
        scratch.write(last.start + last.length - self.spare, &mut self.latest, self.chunk)?;
        (self.written, self.spare, self.filled) = (self.written + 1, self.spare - self.chunk as u64, 0);
        Ok(8 * self.chunk as u64)
    }

    /// Shows `each` all the records, a chunk at a time. `buffer` is any.
    pub(super) fn read<'d>(
        &self,
        scratch: &mut Scratch<'d>,
        buffer: &mut Vec<u64>,
        mut each: impl FnMut(&[u8], &mut Scratch<'d>) -> Result<()>,
    ) -> Result<()> {
        let places =
            self.extents.iter().flat_map(|extent| (extent.start..extent.start + extent.length).step_by(self.chunk));
        for at in places.take(self.written as usize) {
            buffer.resize(self.chunk, 0);
            scratch.read(at, buffer, self.chunk)?;
            each(&bytemuck::cast_slice(buffer)[..self.room], scratch)?;
        }
        if self.filled > 0 { each(&bytemuck::cast_slice(&self.latest)[..self.filled], scratch) } else { Ok(()) }
    }

    pub(super) fn clear(&mut self, scratch: &mut Scratch) {
        self.extents.drain(..).for_each(|extent| scratch.release(extent));
        (self.written, self.spare, self.filled) = (0, 0, 0);
    }
}
