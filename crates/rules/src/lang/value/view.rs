//! A value that is being read, however it is held. Going through its rows makes nothing and counts no references.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::column::{Column, Elements};
use super::integers::{Integers, Narrow, each_width};
use super::{Array, Value};

/// What tells one array from another, for as long as they live.
pub(crate) type Address = (usize, u32, u32);

#[derive(Clone, Copy)]
pub(crate) enum View<'v> {
    Int(i64),
    Array(&'v Arc<Array>),
    Flat { column: &'v Arc<Column>, start: u32, len: u32 },
}

impl<'v> View<'v> {
    #[inline]
    pub(crate) fn of(column: &'v Arc<Column>, range: Range<usize>) -> Self {
        Self::Flat { column, start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    pub(crate) fn to_value(self) -> Value {
        match self {
            Self::Int(value) => Value::Int(value),
            Self::Array(array) => Value::Array(Arc::clone(array)),
            Self::Flat { column, start, len } => Value::Flat { column: Arc::clone(column), start, len },
        }
    }

    /// A scalar has none.
    pub(crate) fn address(self) -> Option<Address> {
        match self {
            Self::Int(_) => None,
            Self::Array(array) => Some((Arc::as_ptr(array).addr(), 0, 0)),
            Self::Flat { column, start, len } => Some((Arc::as_ptr(column).addr(), start, len)),
        }
    }

    /// Its column and its range there, if it is flat.
    #[inline]
    pub(crate) fn flat(self) -> Option<(&'v Arc<Column>, Range<usize>)> {
        let Self::Flat { column, start, len } = self else { return None };
        Some((column, start as usize..start as usize + len as usize))
    }

    /// Its integers and its range of them, if it is flat and has no rows.
    #[inline]
    pub(crate) fn leaves(self) -> Option<(&'v Integers, Range<usize>)> {
        let (column, range) = self.flat()?;
        if let Elements::Leaves(leaves) = &column.elements { Some((leaves, range)) } else { None }
    }

    #[inline]
    pub(crate) fn int(self) -> i64 {
        let Self::Int(value) = self else { unreachable!("the checker lets no array stand for a scalar") };
        value
    }

    pub(crate) fn letter(self) -> char {
        letter(self.int())
    }

    pub(crate) fn is_array(self) -> bool {
        !matches!(self, Self::Int(_))
    }

    /// A scalar has no elements.
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Int(_) => 0,
            Self::Array(array) => array.items.len(),
            Self::Flat { len, .. } => len as usize,
        }
    }

    /// The element at a place that is in range.
    #[inline(always)]
    pub(crate) fn get(self, place: usize) -> Self {
        match self {
            Self::Int(_) => unreachable!("a scalar has no elements"),
            Self::Array(array) => array.items[place].view(),
            Self::Flat { column, start, .. } => {
                let place = start as usize + place;
                match &column.elements {
                    Elements::Leaves(leaves) => Self::Int(leaves.get(place)),
                    Elements::Rows(starts, below) => Self::of(below, starts.span(place..place + 1)),
                }
            }
        }
    }

    #[inline]
    pub(crate) fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |place| self.get(place))
    }

    /// Appends its elements to a list.
    #[inline]
    pub(crate) fn append_to(self, list: &mut Vec<Value>) {
        match (self, self.leaves()) {
            (Self::Array(array), _) => list.extend_from_slice(&array.items),
            (_, Some((leaves, range))) => {
                each_width!(leaves, vector => list.extend(vector[range].iter().map(|leaf| Value::Int(leaf.wide()))));
            }
            _ => list.extend(self.items().map(Self::to_value)),
        }
    }

    /// Its elements, with those of its rows.
    #[inline]
    pub(crate) fn weight(self) -> u64 {
        match self {
            Self::Array(array) => array.weight,
            _ => self.flat().map_or(0, |(column, range)| column.weight(range)),
        }
    }

    /// Whether both have the same lengths throughout.
    pub(crate) fn has_shape_of(self, other: Self) -> bool {
        let mut rows = self.items().zip(other.items()).take_while(|(row, _)| row.is_array());
        self.address() == other.address() || self.len() == other.len() && rows.all(|(a, b)| a.has_shape_of(b))
    }

    pub(crate) fn for_each_leaf(self, visit: &mut impl FnMut(i64)) {
        match self {
            Self::Int(leaf) => visit(leaf),
            Self::Array(array) => array.items.iter().for_each(|item| item.view().for_each_leaf(visit)),
            Self::Flat { column, start, len } => {
                let (leaves, range) = column.leaves(start as usize..start as usize + len as usize);
                each_width!(leaves, vector => vector[range].iter().for_each(|leaf| visit(leaf.wide())));
            }
        }
    }
}

#[inline]
pub(crate) fn letter(code: i64) -> char {
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

impl Ord for View<'_> {
    /// As in a dictionary.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Self::Int(ours), Self::Int(theirs)) => ours.cmp(&theirs),
            (ours, theirs) if ours.address() == theirs.address() => Ordering::Equal,
            (Self::Array(ours), Self::Array(theirs)) => ours.items.cmp(&theirs.items),
            (ours, theirs) => ours.items().cmp(theirs.items()),
        }
    }
}

impl PartialOrd for View<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for View<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.cmp(other).is_eq()
    }
}

impl Eq for View<'_> {}
