//! Arrays as symbols. Every array is a window on a flat store of leaves, so indexing and slicing only move the window.

use std::rc::Rc;

use super::format::Packed;
use super::{Exit, Result, SMALL, Specialiser, Sym};
use crate::compile::graph::{ANY, Binary, Bounds, TableId, Val, hull};
use crate::compile::helper::Helper;

/// A leaf among more symbols than this is read through memory rather than by selections.
const SELECTED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Level {
    Fixed(usize),
    /// Rows of different lengths: the table of where each begins, and the longest.
    Ragged(TableId, usize),
    /// Rows that are lists, or have them. The store knows the rest.
    Lists,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Store {
    Cells(Rc<[Val]>),
    Packed(Packed),
    Table(TableId),
    /// A region of the scratch memory. A variable's may be written later.
    Memory {
        region: usize,
        bounds: Bounds,
        is_variable: bool,
    },
    /// Of this variable of the state: the elements with all lists full, and the lengths of each level of lists.
    Lists(usize, Rc<[Array]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Array {
    pub(super) store: Store,
    /// Its first element, among all the elements of that level in the store.
    pub(super) start: Val,
    pub(super) len: Val,
    /// The levels below the outermost.
    pub(super) inner: Rc<[Level]>,
}

impl Array {
    pub(super) fn inner_lengths(&self) -> impl Iterator<Item = Option<usize>> {
        self.inner.iter().map(|level| if let &Level::Fixed(length) = level { Some(length) } else { None })
    }

    /// The leaves in one element, unless that varies.
    pub(super) fn stride(&self) -> Option<usize> {
        self.inner_lengths().product()
    }

    /// The length of each level, if all are known.
    pub(super) fn lengths(&self) -> Option<Vec<usize>> {
        [self.len.known().map(|len| len as usize)].into_iter().chain(self.inner_lengths()).collect()
    }

    pub(super) fn leaves(&self) -> Option<usize> {
        Some(self.len.known()? as usize * self.stride()?)
    }

    pub(super) fn is_small(&self) -> bool {
        self.leaves().is_some_and(|leaves| leaves <= SMALL)
    }

    pub(super) fn is_variable_memory(&self) -> bool {
        match &self.store {
            Store::Lists(_, parts) => parts.iter().any(Self::is_variable_memory),
            store => matches!(store, Store::Memory { is_variable: true, .. }),
        }
    }
}

/// Whether arrays of these lengths have the same shape. Below an empty level there is nothing to differ.
pub(super) fn same_shape(a: &[usize], b: &[usize]) -> bool {
    let telling =
        |lengths: &[usize]| lengths.iter().position(|&length| length == 0).map_or(lengths.len(), |empty| empty + 1);
    a[..telling(a)] == b[..telling(b)]
}

impl Specialiser<'_> {
    /// The array of these lengths that fills a store.
    pub(super) fn shaped(&mut self, store: Store, lengths: &[usize]) -> Array {
        let inner = lengths[1..].iter().copied().map(Level::Fixed).collect();
        Array { store, start: self.int(0), len: self.index(lengths[0]), inner }
    }

    /// The index, if it lies inside the array; otherwise bails.
    pub(super) fn checked_index(&mut self, index: Val, len: Val) -> Result<Val> {
        self.guard_that(Binary::Below, index, len)?;
        Ok(self.graph.within(index, 0, len.hi - 1))
    }

    /// The element at an index that lies inside the array.
    pub(super) fn element(&mut self, array: &Array, index: Val) -> Result<Sym> {
        let place = self.op(Binary::Add, array.start, index);
        let (start, len) = match array.inner.first() {
            None => return self.leaf(&array.store, place).map(Sym::Scalar),
            Some(Level::Lists) => {
                let Store::Lists(field, parts) = &array.store else { return Err(Exit::GiveUp) };
                let parts = parts.iter().map(|part| self.element(part, place)).collect::<Result<_>>()?;
                return self.compose(Some(*field), parts);
            }
            Some(&Level::Fixed(length)) => (self.with(Binary::Mul, place, length as i64), self.index(length)),
            Some(&Level::Ragged(starts, longest)) => {
                let next = self.with(Binary::Add, place, 1);
                let (start, end) = (self.graph.lookup(starts, place), self.graph.lookup(starts, next));
                let len = self.op(Binary::Sub, end, start);
                (start, self.graph.within(len, 0, longest as i64))
            }
        };
        Ok(Sym::Array(Array { store: array.store.clone(), start, len, inner: array.inner[1..].into() }))
    }

    pub(super) fn leaf(&mut self, store: &Store, place: Val) -> Result<Val> {
        self.spend(1)?;
        Ok(match *store {
            Store::Lists(..) => return Err(Exit::GiveUp),
            Store::Table(table) => self.graph.lookup(table, place),
            Store::Memory { region, bounds, .. } => self.load(self.scratch, region, place, bounds),
            Store::Packed(ref packed) => self.packed_leaf(packed, place),
            Store::Cells(ref cells) => {
                let place = self.graph.within(place, 0, cells.len().max(1) as i64 - 1);
                let reach = cells.get(place.lo as usize..=place.hi as usize).ok_or(Exit::GiveUp)?;
                if reach.len() > 2
                    && let Some(values) = cells.iter().map(|cell| cell.known()).collect()
                {
                    let table = self.graph.add_table(values);
                    self.graph.lookup(table, place)
                } else if reach.len() > SELECTED {
                    let spilled = self.spill(cells)?;
                    self.leaf(&spilled, place)?
                } else {
                    (place.lo..).zip(reach).skip(1).fold(reach[0], |otherwise, (candidate, &cell)| {
                        let is_wanted = self.with(Binary::Eq, place, candidate);
                        self.graph.select(is_wanted, cell, otherwise)
                    })
                }
            }
        })
    }

    fn spill(&mut self, cells: &[Val]) -> Result<Store> {
        let region = self.region(cells.len())?;
        (region..).zip(cells).for_each(|(place, &cell)| self.store_scratch(place, cell));
        Ok(Store::Memory { region, bounds: hull(cells.iter().map(|cell| cell.bounds())), is_variable: false })
    }

    /// The first leaf of an array whose rows are alike, and how many it has.
    pub(super) fn span(&mut self, array: &Array) -> Result<(Val, Val)> {
        let Some(stride) = array.stride() else { return self.bail() };
        Ok((self.with(Binary::Mul, array.start, stride as i64), self.with(Binary::Mul, array.len, stride as i64)))
    }

    /// The leaves of a scalar, or of an array of known lengths.
    pub(super) fn cells_of(&mut self, sym: &Sym) -> Result<Vec<Val>> {
        let Sym::Array(array) = sym else { return Ok(vec![sym.scalar()?]) };
        let (leaves, (first, _)) = (array.leaves().ok_or(Exit::GiveUp)?, self.span(array)?);
        let cell = |leaf| {
            let place = self.with(Binary::Add, first, leaf as i64);
            self.leaf(&array.store, place)
        };
        (0..leaves).map(cell).collect()
    }

    /// The same small array, as a list of symbols.
    pub(super) fn as_cells(&mut self, array: &Array) -> Result<Array> {
        let (lengths, cells) = (array.lengths().ok_or(Exit::GiveUp)?, self.cells_of(&Sym::Array(array.clone()))?);
        Ok(self.shaped(Store::Cells(cells.into()), &lengths))
    }

    /// The same array in a new region of memory.
    pub(super) fn copied(&mut self, array: &Array, is_variable: bool) -> Result<Array> {
        if let Store::Lists(field, parts) = &array.store {
            let parts = parts.iter().map(|part| self.copied(part, is_variable)).collect::<Result<_>>()?;
            return Ok(Array { store: Store::Lists(*field, parts), ..array.clone() });
        }
        let (_, leaves) = self.span(array)?;
        let region = self.region(leaves.hi as usize)?;
        self.copied_to(region, array, is_variable)
    }

    pub(super) fn copied_to(&mut self, region: usize, array: &Array, is_variable: bool) -> Result<Array> {
        let start = self.int(0);
        let bounds = self.copy(array, region, start)?;
        let store = Store::Memory { region, bounds: if is_variable { ANY } else { bounds }, is_variable };
        Ok(Array { store, start, ..array.clone() })
    }

    /// Copies an array's leaves to `offset` in a region, which they may overlap. Returns their range.
    pub(super) fn copy(&mut self, array: &Array, region: usize, offset: Val) -> Result<Bounds> {
        let (first, leaves) = self.span(array)?;
        match array.store {
            Store::Memory { region: source, bounds, .. } if leaves.hi > 8 || leaves.known().is_none() => {
                let (from, to) =
                    (self.with(Binary::Add, first, source as i64), self.with(Binary::Add, offset, region as i64));
                self.call(Helper::Copy, &[from, to, leaves], ANY);
                Ok(bounds)
            }
            _ if array.is_small() => {
                let cells = self.cells_of(&Sym::Array(array.clone()))?;
                (region..).zip(&cells).for_each(|(place, &cell)| self.store(self.scratch, place, offset, cell, false));
                Ok(hull(cells.iter().map(|cell| cell.bounds())))
            }
            _ => {
                self.count_rolled(leaves, &mut |this, leaf| {
                    let (from, to) = (this.op(Binary::Add, first, leaf), this.op(Binary::Add, offset, leaf));
                    let value = this.leaf(&array.store, from)?;
                    this.store(this.scratch, region, to, value, false);
                    Ok(())
                })?;
                Ok(ANY)
            }
        }
    }

    /// The value in a form that later writes cannot change, and that merges if it is small.
    pub(super) fn detached(&mut self, sym: Sym) -> Result<Sym> {
        Ok(match &sym {
            Sym::Array(array @ Array { store: Store::Memory { .. }, .. }) if array.is_small() => {
                Sym::Array(self.as_cells(array)?)
            }
            Sym::Array(array) if array.is_variable_memory() => Sym::Array(self.copied(array, false)?),
            Sym::Array(array @ Array { store: Store::Cells(cells), .. })
                if array.is_small() && array.leaves() < Some(cells.len()) =>
            {
                Sym::Array(self.as_cells(array)?)
            }
            _ => sym,
        })
    }
}
