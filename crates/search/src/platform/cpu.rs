//! Runs a loop compiled for the widest vectors that this processor has, and shuffles bytes with them.

/// A set of processor features. Holding one proves that the processor has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// The same with permutations of bytes.
    #[cfg(target_arch = "x86_64")]
    Vbmi,
}

impl Cpu {
    /// Every set that this processor has, the portable one first and the best last.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let levels = {
            macro_rules! has {
                ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            let avx2 = has!("avx2", "bmi1", "bmi2", "popcnt");
            let avx512 = avx2 && has!("avx512f", "avx512dq", "avx512bw", "avx512vl");
            let vbmi = avx512 && has!("avx512vbmi");
            [(Level::Portable, true), (Level::Avx2, avx2), (Level::Avx512, avx512 && !vbmi), (Level::Vbmi, vbmi)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [(Level::Portable, true)];
        levels.into_iter().filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// The best of them.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Portable))
    }

    /// `work`, and what it calls, must be `#[inline(always)]` to be compiled once for each set.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: only `available` makes this level, after detecting its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 | Level::Vbmi => unsafe { with_avx512(work) },
        }
    }

    /// The same for a loop that [picks](Self::pick). It gets a set that is a constant, so no pick has to ask for it.
    #[inline(always)]
    pub fn run_picking<T>(self, work: impl FnOnce(Self) -> T) -> T {
        match self.0 {
            Level::Portable => work(Self(Level::Portable)),
            // SAFETY: as for `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { picking_with_avx2(work) },
            // SAFETY: as for `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Vbmi => unsafe { picking_with_vbmi(work) },
        }
    }

    /// Each `from[order[i]]`, where `order` stays within the first so many blocks of 16 bytes.
    #[inline(always)]
    pub fn pick<const BLOCKS: usize>(self, from: &[u8; 256], order: [u8; 16]) -> [u8; 16] {
        match self.0 {
            Level::Portable => std::array::from_fn(|place| from[usize::from(order[place])]),
            // SAFETY: as for `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { pick_from_blocks(&from.as_chunks().0[..BLOCKS], order) },
            // SAFETY: as for `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Vbmi => unsafe { pick_from_vectors::<BLOCKS>(from, order) },
        }
    }

    /// Sets each `to[i]` to `from[order[i]]`. All three have one length, a multiple of 16 that `order` stays below.
    #[inline]
    pub fn shuffle(self, from: &[u8], order: &[u8], to: &mut [u8]) {
        match self.0 {
            Level::Portable => to.iter_mut().zip(order).for_each(|(byte, &place)| *byte = from[usize::from(place)]),
            // SAFETY: as for `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 | Level::Vbmi => unsafe { shuffle_blocks(from, order, to) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn shuffle_blocks(from: &[u8], order: &[u8], to: &mut [u8]) {
    for (to, &order) in to.as_chunks_mut().0.iter_mut().zip(order.as_chunks().0) {
        *to = pick_from_blocks(from.as_chunks().0, order);
    }
}

/// One instruction picks from a block of 16 bytes, and gives 0 where the top bit of the place is set.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn pick_from_blocks(blocks: &[[u8; 16]], order: [u8; 16]) -> [u8; 16] {
    use std::arch::x86_64::{_mm_adds_epu8, _mm_or_si128, _mm_set1_epi8, _mm_shuffle_epi8, _mm_sub_epi8};
    let (mut places, mut picked) = (bytemuck::cast(order), _mm_set1_epi8(0));
    for &block in blocks {
        let within = _mm_adds_epu8(places, _mm_set1_epi8(0x70));
        picked = _mm_or_si128(picked, _mm_shuffle_epi8(bytemuck::cast(block), within));
        places = _mm_sub_epi8(places, _mm_set1_epi8(16));
    }
    bytemuck::cast(picked)
}

/// One instruction picks from one or two vectors of 64 bytes.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi")]
#[inline]
fn pick_from_vectors<const BLOCKS: usize>(from: &[u8; 256], order: [u8; 16]) -> [u8; 16] {
    use std::arch::x86_64::{
        __m512i, _mm_blendv_epi8, _mm512_castsi128_si512, _mm512_castsi512_si128, _mm512_permutex2var_epi8,
        _mm512_permutexvar_epi8,
    };
    let vector = |index: usize| bytemuck::cast::<[u8; 64], __m512i>(from.as_chunks().0[index]);
    let places = _mm512_castsi128_si512(bytemuck::cast(order));
    let pair =
        |first: usize| _mm512_castsi512_si128(_mm512_permutex2var_epi8(vector(first), places, vector(first + 1)));
    bytemuck::cast(match BLOCKS {
        ..=4 => _mm512_castsi512_si128(_mm512_permutexvar_epi8(places, vector(0))),
        5..=8 => pair(0),
        _ => _mm_blendv_epi8(pair(0), pair(2), bytemuck::cast(order)),
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn picking_with_avx2<T>(work: impl FnOnce(Cpu) -> T) -> T {
    work(Cpu(Level::Avx2))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi")]
fn picking_with_vbmi<T>(work: impl FnOnce(Cpu) -> T) -> T {
    work(Cpu(Level::Vbmi))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_shuffles_alike() {
        let mut random = fastrand::Rng::with_seed(1);
        for (cpu, length) in Cpu::available().flat_map(|cpu| (16..=256).step_by(16).map(move |length| (cpu, length))) {
            let from = Vec::from_iter((0..length).map(|_| random.u8(..)));
            let (order, mut to) = (Vec::from_iter((0..length).map(|_| random.usize(..length) as u8)), vec![0; length]);
            cpu.shuffle(&from, &order, &mut to);
            assert_eq!(to, Vec::from_iter(order.iter().map(|&place| from[usize::from(place)])));
        }
    }

    #[test]
    fn every_level_picks_alike() {
        fn check<const BLOCKS: usize>(random: &mut fastrand::Rng) {
            let from = std::array::from_fn(|_| random.u8(..));
            let order = std::array::from_fn(|_| random.usize(..16 * BLOCKS) as u8);
            for cpu in Cpu::available() {
                assert_eq!(
                    cpu.run_picking(|cpu| cpu.pick::<BLOCKS>(&from, order)),
                    order.map(|at| from[usize::from(at)])
                );
            }
        }
        let mut random = fastrand::Rng::with_seed(1);
        for check in [check::<1>, check::<3>, check::<4>, check::<5>, check::<8>, check::<9>, check::<16>].repeat(20) {
            check(&mut random);
        }
    }
}
