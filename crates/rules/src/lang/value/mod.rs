//! Values as the interpreter holds them. Booleans and characters are integers here; the checker knows which is which.
//!
//! An array is a list of values while it may be written. A long one that is made while a model loads is flat, and
//! becomes a list, one level at a time, only if it is written after all.

mod build;
mod column;
mod group;
mod index;
mod integers;
mod live;
mod view;

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use fewest_search::{Limits, Reason};

pub(crate) use build::Builder;
pub(crate) use column::{Column, Elements, Starts};
pub(crate) use group::{Ungrouped, group};
pub(crate) use index::{INDEXED_FROM, Key, find};
pub(crate) use integers::{Integers, Narrow, each_width};
pub(crate) use live::live_bytes;
pub(crate) use view::{Address, View, letter};

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Int(i64),
    /// Shared until it is written.
    Array(Arc<Array>),
    /// A range of a column.
    Flat {
        column: Arc<Column>,
        start: u32,
        len: u32,
    },
}

#[derive(Debug)]
pub(crate) struct Array {
    items: Vec<Value>,
    /// The elements, with those of its rows.
    weight: u64,
}

impl Array {
    fn new(mut items: Vec<Value>) -> Self {
        items.shrink_to_fit();
        let weight = items.iter().fold(items.len() as u64, |weight, item| weight.saturating_add(item.weight()));
        let array = Self { items, weight };
        live::count(array.bytes());
        array
    }

    fn bytes(&self) -> i64 {
        (self.items.capacity() * size_of::<Value>() + size_of::<Self>() + 48) as i64
    }
}

impl Clone for Array {
    fn clone(&self) -> Self {
        Self::new(self.items.clone())
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        live::count(-self.bytes());
    }
}

impl Value {
    /// From this weight on, a constant is flat.
    pub(crate) const FLAT_FROM: u64 = INDEXED_FROM;

    pub(crate) fn text(text: &str) -> Self {
        text.chars().map(|letter| Self::Int(letter as i64)).collect()
    }

    /// The same, flat.
    pub(crate) fn flat_text(text: &str, limits: &Limits) -> Result<Self, Reason> {
        let mut letters = Builder::new(limits);
        if text.is_ascii() {
            letters.push_leaves(text.as_bytes())?;
        } else {
            text.chars().try_for_each(|letter| letters.push_leaf(letter as i64))?;
        }
        Ok(letters.finish())
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        match *self {
            Self::Int(value) => View::Int(value),
            Self::Array(ref array) => View::Array(array),
            Self::Flat { ref column, start, len } => View::Flat { column, start, len },
        }
    }

    #[inline]
    pub(crate) fn int(&self) -> i64 {
        self.view().int()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.view().len()
    }

    #[inline]
    pub(crate) fn weight(&self) -> u64 {
        self.view().weight()
    }

    #[inline]
    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = View<'_>> + ExactSizeIterator + Clone {
        self.view().items()
    }

    /// The element at a place that is in range.
    #[inline]
    pub(crate) fn get(&self, place: usize) -> Self {
        self.view().get(place).to_value()
    }

    /// The elements of a range. Those of a flat array are not copied.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        match self.view().flat() {
            Some((column, whole)) => View::of(column, whole.start + range.start..whole.start + range.end).to_value(),
            None => range.map(|place| self.get(place)).collect(),
        }
    }

    pub(crate) fn is_flat(&self) -> bool {
        matches!(self, Self::Flat { .. })
    }

    /// How many elements must be copied before the arrays along `path`, this one first, can be written. Copying an
    /// array shares its rows.
    pub(crate) fn shared_length(&self, path: &[usize], levels: usize) -> u64 {
        let rows = path.iter().scan(self.view(), |array, &index| Some(array.get(index)).inspect(|&row| *array = row));
        let is_own = |view: &View| matches!(view, View::Array(array) if Arc::strong_count(array) == 1);
        [self.view()].into_iter().chain(rows).take(levels).skip_while(is_own).map(|array| array.len() as u64).sum()
    }

    /// The array for writing: copied if it is shared or flat.
    fn writable(&mut self) -> &mut Array {
        if self.is_flat() {
            *self = self.items().map(View::to_value).collect();
        }
        let Self::Array(array) = self else { unreachable!("the checker lets no scalar stand for an array") };
        Arc::make_mut(array)
    }

    /// Changes the value that `path` leads to, through indexes that are in range.
    pub(crate) fn update<T>(&mut self, path: &[usize], change: impl FnOnce(&mut Self) -> T) -> T {
        let [index, rest @ ..] = path else { return change(self) };
        let array = self.writable();
        array.weight -= array.items[*index].weight();
        let result = array.items[*index].update(rest, change);
        array.weight += array.items[*index].weight();
        result
    }

    /// Changes elements in place.
    pub(crate) fn edit<T>(&mut self, range: Range<usize>, change: impl FnOnce(&mut [Self]) -> T) -> T {
        let array = self.writable();
        let weight = |items: &[Self]| items.iter().map(Self::weight).sum::<u64>();
        array.weight -= weight(&array.items[range.clone()]);
        let result = change(&mut array.items[range.clone()]);
        array.weight += weight(&array.items[range]);
        result
    }

    /// Takes the last element away.
    pub(crate) fn pop(&mut self) {
        let array = self.writable();
        array.weight -= array.items.pop().map_or(0, |last| 1 + last.weight());
    }

    /// Joins an array to this one, in place.
    pub(crate) fn append(&mut self, tail: &Self) {
        let array = self.writable();
        let before = array.bytes();
        tail.view().append_to(&mut array.items);
        array.weight += tail.weight();
        live::count(array.bytes() - before);
    }
}

impl View<'_> {
    /// How many elements [`Value::append`] must allocate to take `more`. Doubling makes a run of appends linear.
    pub(crate) fn growth(self, more: usize) -> usize {
        match self {
            Self::Array(array) if array.items.capacity() - array.items.len() >= more => 0,
            _ => self.len().max(more),
        }
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.view().cmp(&other.view())
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl Eq for Value {}

impl From<Vec<Self>> for Value {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(Arc::new(Array::new(items)))
    }
}

impl From<Arc<Column>> for Value {
    fn from(column: Arc<Column>) -> Self {
        Self::Flat { start: 0, len: column.len as u32, column }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl FromIterator<Self> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}
