//! The memory of a sweep. A large one lies in huge pages, since the large primes leap all over it.

use bytemuck::Pod;
use fewest_search::Reason;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

pub(super) enum Bytes {
    Small(Vec<u64>),
    Large(MmapMut),
}

impl Bytes {
    pub(super) fn zeroed(size: usize) -> Result<Self, Reason> {
        if size < HUGE_PAGE {
            return Ok(Self::Small(vec![0; size.div_ceil(8)]));
        }
        let pages = MmapMut::map_anon(size).map_err(|_| Reason::Memory)?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self::Large(pages))
    }

    /// Gives back what lies past `size`, where that is a large share.
    pub(super) fn shrink(&mut self, size: usize) {
        if let Self::Small(words) = self {
            *words = words[..size.div_ceil(8)].to_vec();
        }
    }

    pub(super) fn view<T: Pod>(&self) -> &[T] {
        match self {
            Self::Small(words) => bytemuck::cast_slice(words),
            Self::Large(pages) => bytemuck::cast_slice(pages),
        }
    }

    pub(super) fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        match self {
            Self::Small(words) => bytemuck::cast_slice_mut(words),
            Self::Large(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
