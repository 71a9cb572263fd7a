//! Runs a loop compiled for the widest vectors that this processor has.

/// A set of processor features. Holding one proves that the processor has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cpu(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Cpu {
    /// Every set that this processor has, the portable one first and the best last.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let levels = {
            macro_rules! has {
                ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            let avx2 = has!("avx2", "bmi1", "bmi2", "popcnt");
            let avx512 = avx2 && has!("avx512f", "avx512dq", "avx512bw", "avx512vl");
            [(Level::Portable, true), (Level::Avx2, avx2), (Level::Avx512, avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [(Level::Portable, true)];
        levels.into_iter().filter_map(|(level, present)| present.then_some(Self(level)))
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Portable))
    }

    /// `work`, and what it calls, must be `#[inline(always)]` to be compiled once for each set.
    #[inline(always)]
    pub(crate) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: only `available` makes this level, after detecting its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}
