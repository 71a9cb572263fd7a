//! Values as the interpreter holds them. Booleans and characters are integers here; the checker knows which is which.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// The first place of each element. Made when a long constant is first searched.
    places: OnceLock<Box<HashMap<Value, usize>>>,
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
        let array = Self { items, weight, places: OnceLock::new() };
        LIVE_BYTES.set(live_bytes() + array.bytes());
        array
    }

    fn bytes(&self) -> i64 {
        (size_of_val(&self.items[..]) + size_of::<Self>() + 48) as i64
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

impl Hash for Array {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.items.hash(hasher);
    }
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

    /// How many elements a write would have to copy first.
    pub(crate) fn shared_length(&self) -> u64 {
        match self {
            Self::Array(array) if Arc::strong_count(array) > 1 => array.items.len() as u64,
            _ => 0,
        }
    }

    /// Changes the value that `path` leads to, through indexes that are in range.
    pub(crate) fn update<T>(&mut self, path: &[usize], change: impl FnOnce(&mut Self) -> T) -> T {
        let (Self::Array(array), [index, rest @ ..]) = (&mut *self, path) else { return change(self) };
        let array = Arc::make_mut(array);
        array.places.take();
        array.weight -= array.items[*index].weight();
        let result = array.items[*index].update(rest, change);
        array.weight += array.items[*index].weight();
        result
    }

    /// Changes elements in place.
    pub(crate) fn edit<T>(&mut self, range: std::ops::Range<usize>, change: impl FnOnce(&mut [Self]) -> T) -> T {
        let Self::Array(array) = self else { unreachable!("the checker lets no scalar stand for an array") };
        let array = Arc::make_mut(array);
        array.places.take();
        let weight = |items: &[Self]| items.iter().map(Self::weight).sum::<u64>();
        array.weight -= weight(&array.items[range.clone()]);
        let result = change(&mut array.items[range.clone()]);
        array.weight += weight(&array.items[range]);
        result
    }

    /// The first place of `wanted`, through an index that is kept with the array. Making it spends steps.
    #[expect(clippy::mutable_key_type, reason = "an array's index takes no part in its hash")]
    pub(crate) fn find_indexed<E>(
        &self,
        wanted: &Self,
        mut spend: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<Option<usize>, E> {
        let Self::Array(array) = self else { return Ok(None) };
        if array.places.get().is_none() {
            spend(4 * array.items.len() as u64)?;
            let mut places = HashMap::with_capacity_and_hasher(array.items.len(), Default::default());
            for (place, item) in array.items.iter().enumerate() {
                spend(1 + item.weight())?;
                places.entry(item.clone()).or_insert(place);
            }
            LIVE_BYTES.set(live_bytes() + 32 * places.capacity() as i64);
            let _ = array.places.set(Box::new(places));
        }
        Ok(array.places.get().and_then(|places| places.get(wanted)).copied())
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
