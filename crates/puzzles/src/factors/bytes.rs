//! The memory of a sweep. A large one lies in huge pages, since the large primes leap all over it.

use bytemuck::Pod;
use fewest_search::Reason;
use fewest_search::memory::{Budget, Zeroed};

/// Up to here the padding of a sweep is a large share of it.
const SMALL: usize = 2 << 20;

pub(super) struct Bytes(Zeroed<u64>);

impl Bytes {
    /// The sweep has weighed all that it needs against the limit beforehand.
    pub(super) fn zeroed(size: usize) -> Result<Self, Reason> {
        Zeroed::new(size.div_ceil(8), &Budget::default()).map(Self)
    }

    /// Gives back what lies past `size`, where that is worth a copy.
    pub(super) fn shrunk(self, size: usize) -> Result<Self, Reason> {
        if size_of_val(&*self.0) >= SMALL {
            return Ok(self);
        }
        let mut head = Self::zeroed(size)?;
        head.0.copy_from_slice(&self.0[..size.div_ceil(8)]);
        Ok(head)
    }

    pub(super) fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    pub(super) fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
