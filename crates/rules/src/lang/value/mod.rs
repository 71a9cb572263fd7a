//! Values as the interpreter holds them. Booleans and characters are integers here; the checker knows which is which.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Int(i64),
    /// Shared until it is written.
    Array(Arc<Array>),
}

#[derive(Debug)]
pub(crate) struct Array {
    items: Vec<Value>,
    /// The elements, with those of its rows.
    weight: u64,
    /// The first place of each element. Made for a long constant that is searched.
    index: OnceLock<Box<HashTable<u32>>>,
}

thread_local! {
    /// Bytes of the arrays that this thread has made, less those that it has dropped.
    static LIVE_BYTES: Cell<i64> = const { Cell::new(0) };
}

/// Only differences between two readings on one thread mean anything.
pub(crate) fn live_bytes() -> i64 {
    LIVE_BYTES.get()
}

impl Array {
    fn new(mut items: Vec<Value>) -> Self {
        items.shrink_to_fit();
        let weight = items.iter().fold(items.len() as u64, |weight, item| weight.saturating_add(item.weight()));
        let array = Self { items, weight, index: OnceLock::new() };
        LIVE_BYTES.set(live_bytes() + array.bytes());
        array
    }

    fn bytes(&self) -> i64 {
        let index = self.index.get().map_or(0, |index| index.allocation_size());
        (self.items.capacity() * size_of::<Value>() + size_of::<Self>() + 48 + index) as i64
    }

    /// Makes a change that may take or free memory, and counts that.
    fn resizing(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.bytes();
        change(self);
        LIVE_BYTES.set(live_bytes() + self.bytes() - before);
    }

    /// The array for writing: copied if it is shared, and without its index.
    fn writable(array: &mut Arc<Self>) -> &mut Self {
        let array = Arc::make_mut(array);
        if array.index.get().is_some() {
            array.resizing(|array| drop(array.index.take()));
        }
        array
    }
}

impl Clone for Array {
    fn clone(&self) -> Self {
        Self::new(self.items.clone())
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        LIVE_BYTES.set(live_bytes() - self.bytes());
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for Array {}

impl PartialOrd for Array {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Array {
    fn cmp(&self, other: &Self) -> Ordering {
        self.items.cmp(&other.items)
    }
}

/// Only the leaves count, so that native code can look for a row that it holds flat.
fn hash_of(walk: impl FnOnce(&mut dyn FnMut(i64))) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    walk(&mut |leaf| hasher.write_i64(leaf));
    hasher.finish()
}

impl Value {
    /// From this length on, searching a constant goes through an index.
    pub(crate) const INDEXED_FROM: usize = 16;

    pub(crate) fn text(text: &str) -> Self {
        text.chars().map(|letter| Self::Int(letter as i64)).collect()
    }

    #[inline]
    pub(crate) fn int(&self) -> i64 {
        match self {
            Self::Int(value) => *value,
            Self::Array(_) => unreachable!("the checker lets no array stand for a scalar"),
        }
    }

    pub(crate) fn letter(&self) -> char {
        char::from_u32(self.int() as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// The elements. A scalar has none.
    #[inline]
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Array(array) => &array.items,
            Self::Int(_) => &[],
        }
    }

    pub(crate) fn weight(&self) -> u64 {
        match self {
            Self::Array(array) => array.weight,
            Self::Int(_) => 0,
        }
    }

    /// Whether both are the very same array.
    pub(crate) fn is(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Array(ours), Self::Array(theirs)) if Arc::ptr_eq(ours, theirs))
    }

    /// How many elements must be copied before the arrays along `path`, this one first, can be written. Copying an
    /// array shares its rows.
    pub(crate) fn shared_length(&self, path: &[usize], levels: usize) -> u64 {
        let rows = path.iter().scan(self, |array, &index| Some(&array.items()[index]).inspect(|row| *array = row));
        let is_own = |value: &&Self| matches!(value, Self::Array(array) if Arc::strong_count(array) == 1);
        [self].into_iter().chain(rows).take(levels).skip_while(is_own).map(|array| array.items().len() as u64).sum()
    }

    /// Changes the value that `path` leads to, through indexes that are in range.
    pub(crate) fn update<T>(&mut self, path: &[usize], change: impl FnOnce(&mut Self) -> T) -> T {
        let (Self::Array(array), [index, rest @ ..]) = (&mut *self, path) else { return change(self) };
        let array = Array::writable(array);
        array.weight -= array.items[*index].weight();
        let result = array.items[*index].update(rest, change);
        array.weight += array.items[*index].weight();
        result
    }

    /// Changes elements in place.
    pub(crate) fn edit<T>(&mut self, range: std::ops::Range<usize>, change: impl FnOnce(&mut [Self]) -> T) -> T {
        let Self::Array(array) = self else { unreachable!("the checker lets no scalar stand for an array") };
        let array = Array::writable(array);
        let weight = |items: &[Self]| items.iter().map(Self::weight).sum::<u64>();
        array.weight -= weight(&array.items[range.clone()]);
        let result = change(&mut array.items[range.clone()]);
        array.weight += weight(&array.items[range]);
        result
    }

    /// How many elements [`Self::append`] must allocate to take `more`. Doubling makes a run of appends linear.
    pub(crate) fn growth(&self, more: usize) -> usize {
        match self {
            Self::Array(array) if array.items.capacity() - array.items.len() < more => array.items.len().max(more),
            _ => 0,
        }
    }

    /// Joins an array to this one, in place.
    pub(crate) fn append(&mut self, tail: &Self) {
        let Self::Array(array) = self else { unreachable!("the checker lets no scalar stand for an array") };
        Array::writable(array).resizing(|array| {
            array.items.reserve(tail.items().len());
            array.items.extend_from_slice(tail.items());
            array.weight += tail.weight();
        });
    }

    fn hash(&self) -> u64 {
        hash_of(|mut visit| self.for_each_leaf(&mut visit))
    }

    fn index(&self) -> Option<&HashTable<u32>> {
        if let Self::Array(array) = self { array.index.get().map(Box::as_ref) } else { None }
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.index().is_some()
    }

    /// Gives an array an index, which takes less memory than its elements. `spend` is told of the work.
    pub(crate) fn build_index<E>(&self, mut spend: impl FnMut(u64) -> Result<(), E>) -> Result<(), E> {
        let Self::Array(array) = self else { return Ok(()) };
        let (mut index, item_at) =
            (HashTable::with_capacity(array.items.len()), |&place: &u32| &array.items[place as usize]);
        for (place, item) in (0..).zip(&array.items) {
            spend(1 + item.weight())?;
            index.entry(item.hash(), |other| item_at(other) == item, |other| item_at(other).hash()).or_insert(place);
        }
        LIVE_BYTES.set(live_bytes() + array.index.get_or_init(|| Box::new(index)).allocation_size() as i64);
        Ok(())
    }

    /// The first place of `wanted`.
    pub(crate) fn find(&self, wanted: &Self) -> Option<usize> {
        self.find_by(|| wanted.hash(), |item| item == wanted)
    }

    /// The first place of the scalar, or of the flat row, that has these leaves.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn find_leaves(&self, leaves: &[i64]) -> Option<usize> {
        let is_wanted = |item: &Self| match item {
            &Self::Int(leaf) => leaves == [leaf],
            Self::Array(row) => row.items.iter().map(Self::int).eq(leaves.iter().copied()),
        };
        self.find_by(|| hash_of(|visit| leaves.iter().copied().for_each(visit)), is_wanted)
    }

    fn find_by(&self, hash: impl FnOnce() -> u64, is_wanted: impl Fn(&Self) -> bool) -> Option<usize> {
        match self.index() {
            Some(index) => {
                index.find(hash(), |&place| is_wanted(&self.items()[place as usize])).map(|&place| place as usize)
            }
            None => self.items().iter().position(is_wanted),
        }
    }

    /// Whether both have the same lengths throughout.
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        self.items().len() == other.items().len()
            && self.items().iter().zip(other.items()).all(|(a, b)| a.has_shape_of(b))
    }

    pub(crate) fn for_each_leaf(&self, visit: &mut impl FnMut(i64)) {
        match self {
            Self::Int(leaf) => visit(*leaf),
            Self::Array(array) => array.items.iter().for_each(|item| item.for_each_leaf(visit)),
        }
    }
}

impl From<Vec<Self>> for Value {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(Arc::new(Array::new(items)))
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
