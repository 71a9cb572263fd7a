//! Large blocks of memory. In huge pages random access seldom misses the address cache, and gigabytes are quick to
//! touch and to give back, so that a stop comes in time.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use memmap2::{MmapMut, MmapRaw};

const HUGE_PAGE: usize = 2 << 20;

/// Items that begin as zero. Those of a mapping cost nothing until they are touched.
pub(crate) enum Pages<T> {
    Heap(Box<[T]>),
    Mapped(MmapRaw),
}

impl<T: Zeroable> Pages<T> {
    pub(crate) fn zeroed(length: usize) -> Option<Self> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 4096) };
        let bytes = length.checked_mul(size_of::<T>())?;
        if bytes < HUGE_PAGE || cfg!(target_family = "wasm") {
            return bytemuck::allocation::try_zeroed_slice_box(length).ok().map(Self::Heap);
        }
        let pages = MmapMut::map_anon(bytes).ok()?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Some(Self::Mapped(pages.into()))
    }
}

impl<T: Zeroable> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(items) => items,
            // SAFETY: the mapping is private, page-aligned and as long-lived as `self`. It began as zeros, which are a
            // valid `T`, and is only ever reached as `T`. No safe call gives atomics in huge pages.
            Self::Mapped(pages) => unsafe {
                std::slice::from_raw_parts(pages.as_mut_ptr().cast(), pages.len() / size_of::<T>())
            },
        }
    }
}

impl<T: Zeroable> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(items) => items,
            // SAFETY: as for `deref`, and `self` is borrowed uniquely.
            Self::Mapped(pages) => unsafe {
                std::slice::from_raw_parts_mut(pages.as_mut_ptr().cast(), pages.len() / size_of::<T>())
            },
        }
    }
}

/// Asks for huge pages under a vector that has room for several. Touching small ones takes longer than filling them.
#[cfg(target_os = "linux")]
pub fn prefer_huge<T>(items: &mut Vec<T>) {
    let (start, bytes) = (items.as_mut_ptr().cast::<std::ffi::c_void>(), items.capacity() * size_of::<T>());
    if bytes >= 4 * HUGE_PAGE {
        // The advice takes in the allocator's header and padding, since a mapping that it split could not be remapped.
        let before = start.addr() % rustix::param::page_size();
        // SAFETY: this advice changes no content and no permission of any memory.
        let _ = unsafe {
            rustix::mm::madvise(start.wrapping_byte_sub(before), before + bytes + 32, rustix::mm::Advice::LinuxHugepage)
        };
    }
}

/// Only Linux takes such advice.
#[cfg(not(target_os = "linux"))]
pub fn prefer_huge<T>(_: &mut Vec<T>) {}
