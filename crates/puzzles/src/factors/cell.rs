//! A number's distance, in a cell that one thread may read while another writes its neighbours.

use std::sync::atomic::{AtomicI64, AtomicU8, Ordering::Relaxed};

use bytemuck::Zeroable;

/// A cell holds `START` less the distance, so fresh memory says "not reached", and a move out of such a cell gives -1,
/// which changes nothing. So does a move that would go too far to tell.
pub(super) trait Cell: Zeroable + Sync {
    const START: i64;

    fn get(&self) -> i64;

    fn set(&self, value: i64);

    /// Makes the move from `source` to here. No other thread may be writing this cell.
    #[inline(always)]
    fn relax(&self, source: &Self) {
        self.set(self.get().max(source.get() - 1));
    }

    fn distance(&self) -> Option<u64> {
        Some(self.get()).filter(|&value| value > 0).map(|value| (Self::START - value) as u64)
    }
}

macro_rules! cells {
    ($($atomic:ty: $integer:ty),*) => {$(
        impl Cell for $atomic {
            const START: i64 = <$integer>::MAX as i64;

            #[inline(always)]
            fn get(&self) -> i64 {
                self.load(Relaxed).into()
            }

            #[inline(always)]
            fn set(&self, value: i64) {
                self.store(value as $integer, Relaxed);
            }
        }
    )*};
}
cells!(AtomicU8: u8, AtomicI64: i64);
