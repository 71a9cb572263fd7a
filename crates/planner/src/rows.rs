//! Many short lists in one, end to end.

use std::ops::Index;

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};

/// Rows of any length, which hold fewer than 2^32 items together.
pub struct Rows<T> {
    /// Where each begins, and where the last ends.
    starts: List<u32>,
    items: List<T>,
}

impl<T: Copy> Rows<T> {
    /// No rows yet.
    pub fn new(budget: &Budget) -> Result<Self, Reason> {
        Ok(Self { starts: List::adopt(vec![0], budget)?, items: List::new(budget) })
    }

    /// So many rows of the items, each given with its row. Within a row they keep their order.
    pub fn grouped(count: usize, items: impl Iterator<Item = (u32, T)> + Clone, budget: &Budget) -> Result<Self, Reason>
    where
        T: Default,
    {
        let (mut starts, mut total) = (List::filled(budget, 0u32, count + 2, || Ok(()))?, 0usize);
        items.clone().for_each(|(row, _)| {
            starts[row as usize + 2] = starts[row as usize + 2].wrapping_add(1);
            total += 1;
        });
        u32::try_from(total).or(Err(Reason::Memory))?;
        (2..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let mut placed = List::filled(budget, T::default(), total, || Ok(()))?;
        items.for_each(|(row, item)| {
            let next = &mut starts[row as usize + 1];
            (placed[*next as usize], *next) = (item, *next + 1);
        });
        starts.truncate(count + 1);
        Ok(Self { starts, items: placed })
    }

    /// Appends a row, and returns its number.
    pub fn push(&mut self, row: &[T]) -> Result<u32, Reason> {
        let end = u32::try_from(self.items.len() + row.len()).or(Err(Reason::Memory))?;
        let number = u32::try_from(self.len()).ok().filter(|&number| number < 1 << 31).ok_or(Reason::Memory)?;
        self.starts.reserve(1).and_then(|()| self.items.extend(row))?;
        self.starts.push(end).map(|()| number)
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items of all rows.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Each row in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Each item with its row.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, T)> + Clone {
        (0..).zip(self.iter()).flat_map(|(row, items)| items.iter().map(move |&item| (row, item)))
    }
}

impl<T> Index<u32> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: u32) -> &[T] {
        &self.items[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize]
    }
}
