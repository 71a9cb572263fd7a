//! The time and the memory that a reader may take, and what it returns.

use std::cell::Cell;

use crate::error::{Error, Result};

/// Bytes that are read or taken between two questions to the caller.
const STRETCH: u64 = 1 << 16;

/// Data, and what it was read as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read<T> {
    /// What the text holds.
    pub data: T,
    /// How much that is and in which format, such as `5 nodes and 7 two-way edges, as Matrix Market`.
    pub summary: String,
}

/// Lets the caller of one reader stop it, for time or for memory.
pub struct Budget<'b> {
    may_take: &'b dyn Fn(u64) -> bool,
    taken: Cell<u64>,
    unasked: Cell<u64>,
    is_stopped: Cell<bool>,
    /// What the reader has taken the text for so far.
    format: Cell<&'static str>,
}

impl<'b> Budget<'b> {
    /// The reader keeps asking `may_take` whether it may go on, with all the bytes of memory that it will then have.
    pub fn new(may_take: &'b dyn Fn(u64) -> bool) -> Self {
        let (taken, unasked, is_stopped, format) = Default::default();
        Self { may_take, taken, unasked, is_stopped, format }
    }

    /// It never stops a reader.
    pub fn unlimited() -> Self {
        Self::new(&|_| true)
    }

    /// Runs a reader, which gives its data and their amount in words. Lines end early at a stop, so a stop overrules
    /// whatever the reader makes of that.
    pub(crate) fn read<T>(&self, format: &'static str, read: impl FnOnce() -> Result<(T, String)>) -> Result<Read<T>> {
        self.take_for(format);
        match read() {
            _ if self.is_stopped.get() => Err(Error::Stopped),
            Ok((data, amount)) => Ok(Read { data, summary: format!("{amount}, as {}", self.format.get()) }),
            Err(error) => Err(error.taken_for(self.format.get())),
        }
    }

    /// Names the format, for the summary and for any refusal from here on.
    pub(crate) fn take_for(&self, format: &'static str) {
        self.format.set(format);
    }

    /// Counts the work on so many bytes.
    #[inline]
    pub(crate) fn pass(&self, bytes: usize) -> Result<()> {
        self.unasked.update(|unasked| unasked.saturating_add(bytes as u64));
        if self.unasked.get() < STRETCH { Ok(()) } else { self.ask() }
    }

    #[cold]
    fn ask(&self) -> Result<()> {
        if self.is_stopped.get() || !(self.may_take)(self.taken.get()) {
            self.is_stopped.set(true);
            return Err(Error::Stopped);
        }
        self.unasked.set(0);
        Ok(())
    }

    /// Comes before taking so many more bytes of memory.
    pub(crate) fn take(&self, bytes: usize) -> Result<()> {
        self.taken.update(|taken| taken.saturating_add(bytes as u64));
        self.pass(bytes)
    }

    /// Appends to a list, whose growth it counts.
    #[inline]
    pub(crate) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<()> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    #[cold]
    fn grow<T>(&self, list: &mut Vec<T>) -> Result<()> {
        // Small lists double. Large ones are remapped rather than copied, so they can afford to waste less.
        let more = if list.len() < 1 << 16 { list.len().max(4) } else { list.len() / 4 };
        self.take(more * size_of::<T>()).map(|()| list.reserve_exact(more))
    }

    /// For the readers of one puzzle, which is always short: counts all that they may make of the text at once.
    pub(crate) fn take_short(&self, text: &str) -> Result<()> {
        const LONGEST: usize = 1 << 16;
        const BYTES_PER_BYTE: usize = 256;
        if text.len() > LONGEST {
            return Err(Error::new(format!("this is too long for one puzzle: the limit is {} KiB", LONGEST >> 10)));
        }
        self.take(BYTES_PER_BYTE * text.len())
    }
}
