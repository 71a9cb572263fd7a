//! Memory that is counted against the limit before it is taken.
//!
//! Whatever grows with a question is a [`List`] or [`Zeroed`], neither of which can be made without a [`Budget`], or
//! else holds a [`Lease`]. A space that takes memory of its own should do likewise, under
//! [shared](crate::Limits::shared) limits.
//!
//! ```
//! use fewest_search::memory::List;
//! use fewest_search::{Limits, Reason};
//!
//! let budget = Limits::default().max_memory(1000).budget();
//! let mut list = List::new(&budget);
//! assert_eq!(list.extend(&[0u64; 100]), Ok(()));
//! assert_eq!(budget.lease().grow(500), Err(Reason::Memory));
//! drop(list);
//! assert_eq!(budget.lease().grow(500), Ok(()));
//! ```

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::Reason;
use crate::platform::pages::{self, Pages};

/// An account of memory, with a limit. Clones share the account.
#[derive(Clone, Debug)]
pub struct Budget {
    limit: u64,
    used: Arc<AtomicU64>,
}

impl Default for Budget {
    /// An account without a limit.
    fn default() -> Self {
        Self { limit: u64::MAX, used: Arc::default() }
    }
}

impl Budget {
    /// The bytes that are leased.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    /// The bytes that can still be leased.
    pub fn free(&self) -> u64 {
        self.limit.saturating_sub(self.used())
    }

    pub(crate) fn with_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// The same account, for a part that may take only `bytes` more.
    pub(crate) fn capped(&self, bytes: u64) -> Self {
        self.clone().with_limit(self.limit.min(self.used().saturating_add(bytes)))
    }

    /// A lease of nothing yet.
    pub fn lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }
}

/// A share of the budget, given back when dropped.
#[derive(Debug)]
pub struct Lease {
    budget: Budget,
    bytes: u64,
}

impl Lease {
    /// How large it is.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Makes it this large, unless that would pass the limit.
    pub fn resize(&mut self, bytes: u64) -> Result<(), Reason> {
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

    /// Makes it larger, unless that would pass the limit.
    pub fn grow(&mut self, bytes: usize) -> Result<(), Reason> {
        self.resize(self.bytes.saturating_add(bytes as u64))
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
#[derive(Debug)]
pub struct List<T> {
    items: Vec<T>,
    lease: Lease,
}

impl<T> List<T> {
    /// An empty list.
    pub fn new(budget: &Budget) -> Self {
        Self { items: Vec::new(), lease: budget.lease() }
    }

    /// Counts a vector that a caller has made.
    pub fn adopt(mut items: Vec<T>, budget: &Budget) -> Result<Self, Reason> {
        items.shrink_to_fit();
        let mut lease = budget.lease();
        lease.grow(size_of_val(&items[..])).map(|()| Self { items, lease })
    }

    /// Makes room for `more` items.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<(), Reason> {
        if self.items.capacity() - self.items.len() >= more { Ok(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<(), Reason> {
        // Small lists double. Large ones are remapped rather than copied, so they can afford to waste less.
        let length = self.items.len();
        let room = more.max(if size_of_val(&self.items[..]) < 1 << 22 { length.max(4) } else { length / 4 });
        self.lease.resize((length as u64 + room as u64).saturating_mul(size_of::<T>() as u64))?;
        self.items.try_reserve_exact(room).map_err(|_| Reason::Memory)?;
        pages::prefer_huge(&mut self.items);
        Ok(())
    }

    /// Appends an item.
    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), Reason> {
        self.reserve(1)?;
        self.items.push(item);
        Ok(())
    }

    /// Appends the items of an iterator.
    #[inline]
    #[doc(hidden)]
    pub fn extend_from(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<(), Reason> {
        self.reserve(items.len())?;
        self.items.extend(items);
        Ok(())
    }

    pub(crate) fn capacity(&self) -> usize {
        self.items.capacity()
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    #[doc(hidden)]
    pub fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }

    /// Hands the items over; they no longer count.
    pub fn take(&mut self) -> Vec<T> {
        self.lease.shrink(self.lease.bytes as usize);
        std::mem::take(&mut self.items)
    }
}

impl<T: Clone> List<T> {
    /// Appends items.
    #[inline]
    pub fn extend(&mut self, items: &[T]) -> Result<(), Reason> {
        self.reserve(items.len())?;
        self.items.extend_from_slice(items);
        Ok(())
    }

    /// Fills a stretch at a time, calling `check` between, since touching gigabytes takes seconds.
    #[doc(hidden)]
    pub fn filled(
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

/// Items that begin as zero. Many of them lie in huge pages, and cost nothing until they are touched.
pub struct Zeroed<T> {
    pages: Pages<T>,
    _lease: Lease,
}

impl<T: Zeroable> Zeroed<T> {
    /// `length` zeros, unless the budget or the system refuses them.
    pub fn new(length: usize, budget: &Budget) -> Result<Self, Reason> {
        let mut lease = budget.lease();
        lease.grow(length.saturating_mul(size_of::<T>()))?;
        Ok(Self { pages: Pages::zeroed(length).ok_or(Reason::Memory)?, _lease: lease })
    }
}

impl<T: Zeroable> Deref for Zeroed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.pages
    }
}

impl<T: Zeroable> DerefMut for Zeroed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.pages
    }
}
