//! Integers end to end, in the narrowest type that holds them all.

use fewest_search::memory::Lease;
use fewest_search::parts::prefer_huge;
use fewest_search::{Limits, Reason};

/// Integers that are copied between two checks of the limits.
pub(super) const STRETCH: usize = 1 << 20;

#[derive(Debug)]
pub(crate) enum Integers {
    U8(Vec<u8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
}

/// Compiles an expression once for each type of vector.
macro_rules! each_width {
    ($integers:expr, $vector:ident => $body:expr) => {
        match $integers {
            Integers::U8($vector) => $body,
            Integers::I16($vector) => $body,
            Integers::I32($vector) => $body,
            Integers::I64($vector) => $body,
        }
    };
}
pub(crate) use each_width;

/// An integer of any of the widths.
pub(crate) trait Narrow: Copy + Into<i64> + TryFrom<i64> + Ord {
    /// For a value that fits.
    fn cut(value: i64) -> Self;

    /// The first place of a value.
    #[inline]
    fn position(values: &[Self], wanted: Self) -> Option<usize> {
        values.iter().position(|&value| value == wanted)
    }

    #[inline]
    fn wide(self) -> i64 {
        self.into()
    }
}

macro_rules! narrow {
    ($($integer:ty),*) => {$(
        impl Narrow for $integer {
            #[inline]
            fn cut(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
narrow!(i16, i32, i64);

impl Narrow for u8 {
    #[inline]
    fn cut(value: i64) -> Self {
        value as Self
    }

    #[inline]
    fn position(values: &[Self], wanted: Self) -> Option<usize> {
        memchr::memchr(wanted, values)
    }
}

fn narrowed<T: Narrow>(value: i64) -> Option<T> {
    value.try_into().ok()
}

#[inline]
fn append<T: Narrow>(vector: &mut Vec<T>, values: &[impl Narrow]) {
    vector.extend(values.iter().map(|value| T::cut(value.wide())));
}

fn bounds<T: Narrow>(values: &[T]) -> (i64, i64) {
    let Some(&first) = values.first() else { return (0, 0) };
    let (least, most) = values.iter().fold((first, first), |(least, most), &next| (least.min(next), most.max(next)));
    (least.wide(), most.wide())
}

impl Integers {
    /// None yet, of the narrowest type for these.
    fn fitting(values: &[impl Narrow]) -> Self {
        let (least, most) = bounds(values);
        let fits = |low: i64, high: i64| low <= least && most <= high;
        match () {
            () if fits(0, u8::MAX.into()) => Self::U8(Vec::new()),
            () if fits(i16::MIN.into(), i16::MAX.into()) => Self::I16(Vec::new()),
            () if fits(i32::MIN.into(), i32::MAX.into()) => Self::I32(Vec::new()),
            () => Self::I64(Vec::new()),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        each_width!(self, vector => vector.len())
    }

    #[inline(always)]
    pub(crate) fn get(&self, place: usize) -> i64 {
        each_width!(self, vector => vector[place].wide())
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = i64> + ExactSizeIterator + Clone {
        (0..self.len()).map(|place| self.get(place))
    }

    /// The bytes of each.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::I16(_) => 2,
            Self::I32(_) => 4,
            Self::I64(_) => 8,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.width() * each_width!(self, vector => vector.capacity())
    }

    /// The least and the greatest in a range; zeros if it is empty.
    pub(crate) fn bounds(&self, range: std::ops::Range<usize>) -> (i64, i64) {
        each_width!(self, vector => bounds(&vector[range]))
    }

    /// The first place of a value in a range, counted from its start.
    pub(crate) fn position(&self, range: std::ops::Range<usize>, wanted: i64) -> Option<usize> {
        each_width!(self, vector => narrowed(wanted).and_then(|wanted| Narrow::position(&vector[range], wanted)))
    }

    /// Appends values that fit.
    #[inline]
    fn extend(&mut self, values: &[impl Narrow]) {
        each_width!(self, vector => append(vector, values))
    }
}

impl From<&[i64]> for Integers {
    fn from(values: &[i64]) -> Self {
        let mut integers = Self::fitting(values);
        integers.extend(values);
        integers
    }
}

/// Integers that are being written. They ask before they grow, and widen when they must.
pub(super) struct Growing<'l> {
    integers: Integers,
    limits: &'l Limits,
    lease: Lease,
}

impl<'l> Growing<'l> {
    pub(super) fn new(limits: &'l Limits) -> Self {
        Self { integers: Integers::U8(Vec::new()), limits, lease: limits.budget().lease() }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.integers.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: i64) -> Result<(), Reason> {
        each_width!(&mut self.integers, vector => match narrowed(value) {
            Some(value) if vector.len() < vector.capacity() => vector.push(value),
            _ => return self.push_after_growing(value),
        });
        Ok(())
    }

    #[cold]
    fn push_after_growing(&mut self, value: i64) -> Result<(), Reason> {
        self.extend(&[value])
    }

    #[inline]
    pub(super) fn extend<T: Narrow>(&mut self, values: &[T]) -> Result<(), Reason> {
        for (done, stretch) in (0..).step_by(STRETCH).zip(values.chunks(STRETCH)) {
            if size_of::<T>() > self.integers.width() {
                self.widen(Integers::fitting(stretch))?;
            }
            self.reserve(values.len() - done)?;
            self.integers.extend(stretch);
        }
        Ok(())
    }

    /// Makes room for `more` of the present width.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) -> Result<(), Reason> {
        let room = each_width!(&self.integers, vector => vector.capacity() - vector.len());
        if room >= more && more < STRETCH { Ok(()) } else { self.grow(more, room) }
    }

    #[cold]
    fn grow(&mut self, more: usize, room: usize) -> Result<(), Reason> {
        self.limits.check()?;
        if room < more {
            // Small vectors double. Large ones are remapped rather than copied, so they can afford to waste less.
            let more = more.max(if self.len() < STRETCH { self.len().max(16) } else { self.len() / 4 });
            self.lease.resize(((self.len() + more) * self.integers.width()) as u64)?;
            each_width!(&mut self.integers, vector => vector.try_reserve_exact(more)).map_err(|_| Reason::Memory)?;
            each_width!(&mut self.integers, vector => prefer_huge(vector));
        }
        Ok(())
    }

    fn widen(&mut self, to: Integers) -> Result<(), Reason> {
        if to.width() > self.integers.width() {
            let mut wider = Self { integers: to, ..Self::new(self.limits) };
            wider.reserve(self.len())?;
            each_width!(&self.integers, vector => wider.extend(vector))?;
            *self = wider;
        }
        Ok(())
    }

    /// They no longer count against the limits.
    pub(super) fn finish(mut self) -> Integers {
        each_width!(&mut self.integers, vector => vector.shrink_to_fit());
        self.integers
    }
}
