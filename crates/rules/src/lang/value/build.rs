//! Writes an array flat, an element at a time.

use std::sync::Arc;

use fewest_search::{Limits, Reason};

use super::column::{Column, Elements, Starts};
use super::integers::{Growing, Integers, Narrow, each_width};
use super::{Value, View};

pub(crate) struct Builder<'l> {
    leaves: Growing<'l>,
    /// If its elements are rows: where they begin, and their elements.
    rows: Option<Box<(Rows<'l>, Self)>>,
    limits: &'l Limits,
}

/// Where rows begin. Nothing is written while all have one length.
pub(super) struct Rows<'l> {
    starts: Growing<'l>,
    count: usize,
    first_length: usize,
    limits: &'l Limits,
}

impl<'l> Rows<'l> {
    pub(super) fn new(limits: &'l Limits) -> Self {
        Self { starts: Growing::new(limits), count: 0, first_length: 0, limits }
    }

    /// Adds a row that ends here.
    #[inline]
    pub(super) fn push(&mut self, end: usize) -> Result<(), Reason> {
        self.count += 1;
        if self.count == 1 {
            self.first_length = end;
        } else if self.starts.len() > 0 || end != self.count * self.first_length {
            (self.starts.len()..self.count).try_for_each(|row| self.starts.push((row * self.first_length) as i64))?;
            self.starts.push(end as i64)?;
        }
        if self.count.is_multiple_of(1 << 16) { self.limits.check() } else { Ok(()) }
    }

    /// Adds so many rows of one length, the first of which begins at `start`.
    pub(super) fn push_even(&mut self, start: usize, length: usize, count: usize) -> Result<(), Reason> {
        if self.starts.len() > 0 || self.count > 0 && length != self.first_length {
            return (1..=count).try_for_each(|row| self.push(start + row * length));
        }
        (self.first_length, self.count) = (length, self.count + count);
        Ok(())
    }

    /// No rows are taken to be no leaves, since only rows tell what lies below them.
    pub(super) fn column(self, below: Arc<Column>) -> Arc<Column> {
        if self.count == 0 {
            return below;
        }
        let listed = Some(self.starts.finish()).filter(|starts| starts.len() > 0).map(Arc::new);
        Column::new(Elements::Rows(listed.map_or(Starts::Even(self.first_length), Starts::Listed), below), self.count)
    }
}

impl<'l> Builder<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        Self { leaves: Growing::new(limits), rows: None, limits }
    }

    #[inline]
    fn len(&self) -> usize {
        self.rows.as_ref().map_or_else(|| self.leaves.len(), |rows| rows.0.count)
    }

    /// Its elements, with those of its rows.
    #[inline]
    pub(crate) fn weight(&self) -> u64 {
        let levels = std::iter::successors(Some(self), |level| level.rows.as_ref().map(|rows| &rows.1));
        levels.map(|level| level.len() as u64).sum()
    }

    #[inline(always)]
    pub(crate) fn push_leaf(&mut self, leaf: i64) -> Result<(), Reason> {
        self.leaves.push(leaf)
    }

    #[inline]
    pub(crate) fn push_leaves(&mut self, leaves: &[impl Narrow]) -> Result<(), Reason> {
        self.leaves.extend(leaves)
    }

    /// Appends the first of every `width` leaves.
    pub(crate) fn push_strided<T: Narrow>(&mut self, leaves: &[T], width: usize) -> Result<(), Reason> {
        let mut gathered = Vec::new();
        // Many at a time are appended sooner than each alone.
        leaves.chunks(width.saturating_mul(1024)).try_for_each(|stretch| {
            gathered.clear();
            gathered.extend(stretch.iter().step_by(width).copied());
            self.push_leaves(&gathered)
        })
    }

    /// Appends a row, of the elements that `fill` appends.
    #[inline]
    pub(crate) fn push_row<E: From<Reason>>(&mut self, fill: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let new = || Box::new((Rows::new(self.limits), Self::new(self.limits)));
        let (rows, elements) = &mut **self.rows.get_or_insert_with(new);
        fill(elements)?;
        Ok(rows.push(elements.len())?)
    }

    /// Appends rows of one length.
    pub(crate) fn push_rows<const N: usize>(&mut self, rows: &[[i64; N]]) -> Result<(), Reason> {
        let Some((first, rest)) = rows.split_first() else { return Ok(()) };
        self.push_row(|elements| elements.push_leaves(first))?;
        let (rows, elements) = &mut **self.rows.as_mut().expect("it has a row");
        let before = elements.len();
        elements.push_leaves(rest.as_flattened())?;
        rows.push_even(before, N, rest.len())
    }

    #[inline]
    pub(crate) fn push(&mut self, element: View) -> Result<(), Reason> {
        match element {
            View::Int(leaf) => self.push_leaf(leaf),
            row => self.push_row(|elements| elements.extend(row)),
        }
    }

    /// Appends the elements of an array.
    pub(crate) fn extend(&mut self, array: View) -> Result<(), Reason> {
        match array.leaves() {
            Some((leaves, range)) => each_width!(leaves, vector => self.push_leaves(&vector[range])),
            _ => array.items().try_for_each(|element| self.push(element)),
        }
    }

    pub(crate) fn column(self) -> Arc<Column> {
        match self.rows {
            Some(rows) => rows.0.column(rows.1.column()),
            None => Column::of_leaves(self.leaves.finish()),
        }
    }

    pub(crate) fn finish(self) -> Value {
        self.column().into()
    }
}
