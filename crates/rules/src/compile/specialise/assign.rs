//! Writing to variables. An array stays packed while what is written provably fits its lanes, becomes a list of
//! symbols if it is small, and otherwise lives in memory.

use std::rc::Rc;

use super::array::{Array, Level, Store, same_shape};
use super::{Exit, Key, Result, SMALL, Specialiser, Sym};
use crate::compile::graph::{ANY, Binary, Val};

/// A variable with more leaves than this that one write might reach goes to memory rather than through selections.
const SELECTED: i64 = 16;

/// A part of a variable.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) var: usize,
    /// Its first leaf, counted from the variable's first.
    pub(super) offset: Val,
    /// For an array, its length and those of its rows.
    pub(super) shape: Option<(Val, Vec<usize>)>,
}

impl Specialiser<'_> {
    /// Declares a variable that holds a copy of `value`.
    pub(super) fn declare(&mut self, value: Sym, key: Key) -> Result<usize> {
        let value = match &value {
            Sym::Array(array) if self.in_memory.contains(&key) && array.leaves().is_some() => {
                Sym::Array(self.copied(array, true)?)
            }
            _ => self.detached(value)?,
        };
        Ok(self.push(value, key))
    }

    /// Declares an array that is about to be filled.
    pub(super) fn declare_blank(&mut self, lengths: &[usize], key: Key) -> Result<usize> {
        let leaves: usize = lengths.iter().product();
        let store = if leaves > SMALL || self.in_memory.contains(&key) {
            Store::Memory { region: self.region(leaves)?, bounds: ANY, is_variable: true }
        } else {
            Store::Cells(vec![self.int(0); leaves].into())
        };
        let array = self.shaped(store, lengths);
        Ok(self.push(Sym::Array(array), key))
    }

    /// A whole variable. Rows of different lengths are written only by the interpreter.
    pub(super) fn whole(&mut self, var: usize) -> Result<Place> {
        let shape = match &self.env.vars[var] {
            Sym::Scalar(_) => None,
            Sym::Array(array) if let Some(lengths) = array.lengths() => Some((array.len, lengths[1..].to_vec())),
            Sym::Array(_) => return self.bail(),
        };
        Ok(Place { var, offset: self.int(0), shape })
    }

    /// `len` elements of a place from `first` on, or with no `len` the one element. They must lie inside it.
    pub(super) fn part(&mut self, place: &Place, first: Val, len: Option<Val>) -> Result<Place> {
        let (_, rows) = place.shape.clone().ok_or(Exit::GiveUp)?;
        let skipped = self.with(Binary::Mul, first, rows.iter().product::<usize>() as i64);
        let shape =
            len.map(|len| (len, rows.clone())).or_else(|| Some((self.index(*rows.first()?), rows[1..].to_vec())));
        Ok(Place { var: place.var, offset: self.op(Binary::Add, place.offset, skipped), shape })
    }

    /// The store of a place's variable, and the place's first leaf in that.
    pub(super) fn locate_place(&mut self, place: &Place) -> Result<(Store, Val)> {
        let array = self.env.vars[place.var].array()?.clone();
        let (first, _) = self.span(&array)?;
        Ok((array.store, self.op(Binary::Add, first, place.offset)))
    }

    pub(super) fn set_store(&mut self, var: usize, store: Store) {
        if let Sym::Array(array) = &mut self.env.vars[var] {
            array.store = store;
        }
    }

    /// What a place holds.
    pub(super) fn read(&mut self, place: &Place) -> Result<Sym> {
        if let Sym::Scalar(value) = self.env.vars[place.var] {
            return Ok(Sym::Scalar(value));
        }
        let (store, first) = self.locate_place(place)?;
        let Some((len, rows)) = &place.shape else { return self.leaf(&store, first).map(Sym::Scalar) };
        let (start, _) = self.divide_by_constant(first, rows.iter().product::<usize>().max(1) as i64);
        Ok(Sym::Array(Array { store, start, len: *len, inner: rows.iter().copied().map(Level::Fixed).collect() }))
    }

    pub(super) fn assign(&mut self, place: &Place, value: &Sym) -> Result {
        let (Some((len, rows)), Sym::Array(array)) = (&place.shape, value) else {
            return match self.env.vars[place.var] {
                Sym::Scalar(_) => value.scalar().map(|value| self.set(place.var, value)),
                Sym::Array(_) => self.write_leaf(place, value.scalar()?),
            };
        };
        self.guard_that(Binary::Eq, *len, array.len)?;
        let shared = self.graph.within(array.len, len.lo, len.hi);
        let array = &Array { len: shared, ..array.clone() };
        let given = Array { len: self.int(1), ..array.clone() }.lengths();
        if !given.is_some_and(|given| same_shape(&given[1..], rows)) {
            return self.guard_with(Binary::Eq, shared, 0);
        }
        let variable = self.env.vars[place.var].array()?.clone();
        if array.leaves() == Some(0) {
            return Ok(());
        }
        let is_whole = place.offset.known() == Some(0) && array.lengths() == variable.lengths();
        if !variable.is_variable_memory() && is_whole && (array.is_small() || self.constants.id_of(array).is_some()) {
            self.env.vars[place.var] = self.detached(Sym::Array(array.clone()))?;
            return Ok(());
        } else if !variable.is_variable_memory() && array.is_small() {
            for (leaf, cell) in (0..).zip(self.cells_of(&Sym::Array(array.clone()))?) {
                let offset = self.with(Binary::Add, place.offset, leaf);
                self.write_leaf(&Place { var: place.var, offset, shape: None }, cell)?;
            }
            return Ok(());
        }
        self.through_memory(place.var, |this, region| this.copy(array, region, place.offset).map(drop))
    }

    /// Shows `change` the region of a variable's leaves. A small variable is moved there and back.
    pub(super) fn through_memory(&mut self, var: usize, change: impl FnOnce(&mut Self, usize) -> Result) -> Result {
        let array = self.env.vars[var].array()?.clone();
        match array.store {
            Store::Memory { region, is_variable: true, .. } => change(self, region),
            _ if array.is_small() => {
                let region = self.region(array.leaves().unwrap_or(0))?;
                let spilled = self.copied_to(region, &array, true)?;
                change(self, region)?;
                self.env.vars[var] = Sym::Array(self.as_cells(&spilled)?);
                Ok(())
            }
            _ => Err(Exit::InMemory(self.keys[var])),
        }
    }

    fn write_leaf(&mut self, place: &Place, value: Val) -> Result {
        match self.locate_place(place)? {
            (Store::Memory { region, is_variable: true, .. }, leaf) => {
                self.store(self.scratch, region, leaf, value, false);
                return Ok(());
            }
            (Store::Packed(mut packed), leaf) => {
                let (fits, code) = self.encode(packed.format.decoding, packed.format.largest_code as u64, value)?;
                if fits.known() == Some(1) {
                    let (old, code) =
                        (self.code_at(&packed, leaf), self.graph.within(code, 0, packed.format.largest_code));
                    let change = self.op(Binary::Xor, old, code);
                    self.flip_lane(&mut packed, leaf, change);
                    packed.is_arranged = false;
                    self.set_store(place.var, Store::Packed(packed));
                    return Ok(());
                }
            }
            _ => {}
        }
        let array = self.env.vars[place.var].array()?.clone();
        let offset = self.graph.within(place.offset, 0, array.leaves().unwrap_or(1) as i64 - 1);
        if !array.is_small() || offset.hi - offset.lo >= SELECTED {
            return Err(Exit::InMemory(self.keys[place.var]));
        }
        let is_own_list = matches!(&array.store, Store::Cells(cells) if Some(cells.len()) == array.leaves() && array.start.known() == Some(0));
        let mut array = if is_own_list { array } else { self.as_cells(&array)? };
        if let Store::Cells(cells) = &mut array.store {
            for (leaf, cell) in (0..=offset.hi).zip(Rc::make_mut(cells)).skip(offset.lo as usize) {
                let is_written = self.with(Binary::Eq, offset, leaf);
                *cell = self.graph.select(is_written, value, *cell);
            }
        }
        self.env.vars[place.var] = Sym::Array(array);
        Ok(())
    }

    pub(super) fn swap(&mut self, a: &Place, b: &Place) -> Result {
        if let (true, None, Sym::Array(array)) = (a.var == b.var, &a.shape, &self.env.vars[a.var])
            && let (is_flat, Store::Packed(mut packed)) = (array.inner.is_empty(), array.store.clone())
        {
            let ((_, first), (_, second)) = (self.locate_place(a)?, self.locate_place(b)?);
            let (x, y) = (self.code_at(&packed, first), self.code_at(&packed, second));
            let change = self.op(Binary::Xor, x, y);
            [first, second].into_iter().for_each(|leaf| self.flip_lane(&mut packed, leaf, change));
            packed.is_arranged &= is_flat;
            self.set_store(a.var, Store::Packed(packed));
            return Ok(());
        }
        let mut copy_of = |place| self.read(place).and_then(|value| self.detached(value));
        let (x, y) = (copy_of(a)?, copy_of(b)?);
        self.assign(a, &y).and_then(|()| self.assign(b, &x))
    }
}
