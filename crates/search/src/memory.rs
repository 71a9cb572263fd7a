//! Memory that is counted against the limit before it is taken.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapMut;

use crate::Reason;

/// The memory of one search. Clones share it.
#[derive(Clone)]
pub(crate) struct Budget {
    limit: u64,
    used: Arc<AtomicU64>,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, used: Arc::default() }
    }

    pub(crate) fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub(crate) fn free(&self) -> u64 {
        self.limit.saturating_sub(self.used())
    }

    /// The same account, for a part that must stop at a lower total.
    pub(crate) fn capped(&self, limit: u64) -> Self {
        Self { limit: limit.min(self.limit), used: Arc::clone(&self.used) }
    }

    pub(crate) fn lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }
}

/// A share of the budget, given back when dropped.
pub(crate) struct Lease {
    budget: Budget,
    bytes: u64,
}

impl Lease {
    pub(crate) fn resize(&mut self, bytes: u64) -> Result<(), Reason> {
        let Budget { limit, used } = &self.budget;
        if bytes > self.bytes {
            let grown = |used: u64| used.checked_add(bytes - self.bytes).filter(|total| total <= limit);
            used.fetch_update(Relaxed, Relaxed, grown).map_err(|_| Reason::Memory)?;
        } else if bytes < self.bytes {
            used.fetch_sub(self.bytes - bytes, Relaxed);
        }
        self.bytes = bytes;
        Ok(())
    }

    pub(crate) fn grow(&mut self, bytes: usize) -> Result<(), Reason> {
        self.resize(self.bytes + bytes as u64)
    }

    pub(crate) fn shrink(&mut self, bytes: usize) {
        self.bytes -= bytes as u64;
        self.budget.used.fetch_sub(bytes as u64, Relaxed);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// A vector that asks before it grows.
pub(crate) struct List<T> {
    items: Vec<T>,
    lease: Lease,
}

impl<T> List<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { items: Vec::new(), lease: budget.lease() }
    }

    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Result<(), Reason> {
        if self.items.capacity() - self.items.len() >= more { Ok(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<(), Reason> {
        // Small lists double. Large ones are remapped rather than copied, so they can afford to waste less.
        let length = self.items.len();
        let room = more.max(if size_of_val(&self.items[..]) < 1 << 22 { length.max(4) } else { length / 4 });
        self.lease.resize((length as u64 + room as u64).saturating_mul(size_of::<T>() as u64))?;
        self.items.try_reserve_exact(room).map_err(|_| Reason::Memory)?;
        #[cfg(target_os = "linux")]
        prefer_huge_pages(self.items.as_mut_ptr().cast(), self.items.capacity() * size_of::<T>());
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> Result<(), Reason> {
        self.reserve(1)?;
        self.items.push(item);
        Ok(())
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }

    /// Hands the items over; they no longer count.
    pub(crate) fn take(&mut self) -> Vec<T> {
        self.lease.shrink(self.lease.bytes as usize);
        std::mem::take(&mut self.items)
    }
}

impl<T: Clone> List<T> {
    #[inline]
    pub(crate) fn extend(&mut self, items: &[T]) -> Result<(), Reason> {
        self.reserve(items.len())?;
        self.items.extend_from_slice(items);
        Ok(())
    }

    /// Fills a stretch at a time, calling `check` between, since touching gigabytes takes seconds.
    pub(crate) fn filled(
        budget: &Budget,
        item: T,
        length: usize,
        check: impl Fn() -> Result<(), Reason>,
    ) -> Result<Self, Reason> {
        let mut list = Self::new(budget);
        list.reserve(length)?;
        while list.len() < length {
            check()?;
            list.items.resize(length.min(list.len() + (1 << 20)), item.clone());
        }
        Ok(list)
    }
}

/// Gigabytes in small pages are slow to touch, and take so long to give back that a stop would come late.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(start: *mut std::ffi::c_void, bytes: usize) {
    /// From here on an allocation is a mapping of its own.
    const MAPPED_FROM: usize = 32 << 20;
    if bytes >= MAPPED_FROM {
        // The advice takes in the allocator's header and padding, since a mapping that it split could not be remapped.
        let before = start.addr() % rustix::param::page_size();
        // SAFETY: this advice changes no content and no permission of any memory.
        let _ = unsafe {
            rustix::mm::madvise(start.wrapping_byte_sub(before), before + bytes + 32, rustix::mm::Advice::LinuxHugepage)
        };
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

/// Words that begin as zero and that threads share. Many come straight from the system: untouched they cost nothing,
/// and in huge pages random access seldom misses the address cache.
pub(crate) struct Words {
    backing: Backing,
    _lease: Lease,
}

enum Backing {
    Heap(Box<[AtomicU64]>),
    Mapped(memmap2::MmapRaw),
}

impl Words {
    const MAPPED_FROM: usize = 1 << 16;

    pub(crate) fn zeroed(length: usize, budget: &Budget) -> Result<Self, Reason> {
        let bytes = length.checked_mul(size_of::<u64>()).ok_or(Reason::Memory)?;
        let mut lease = budget.lease();
        lease.grow(bytes)?;
        let backing = if bytes < Self::MAPPED_FROM {
            Backing::Heap((0..length).map(|_| AtomicU64::new(0)).collect())
        } else {
            let pages = MmapMut::map_anon(bytes).map_err(|_| Reason::Memory)?;
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            Backing::Mapped(pages.into())
        };
        Ok(Self { backing, _lease: lease })
    }
}

impl Deref for Words {
    type Target = [AtomicU64];

    #[inline]
    fn deref(&self) -> &[AtomicU64] {
        match &self.backing {
            Backing::Heap(words) => words,
            // SAFETY: the mapping is private, page-aligned, zeroed and as long-lived as `self`, and is only ever
            // reached through atomics. No safe call gives atomics in huge pages.
            Backing::Mapped(pages) => unsafe {
                std::slice::from_raw_parts(pages.as_mut_ptr().cast(), pages.len() / size_of::<u64>())
            },
        }
    }
}
