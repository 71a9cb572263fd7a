//! Places that may be lists, or have lists in them.
//!
//! A variable with lists is several arrays of fixed lengths, its *parts*: the elements with every list full, and for
//! each level of lists their lengths. The parts share their outer levels, so they are indexed side by side, and a level
//! is a list just when the first of the lengths has come down to one number.

use std::rc::Rc;

use super::array::{Array, Level, Store};
use super::assign::Place;
use super::rearrange::{How, NETWORK};
use super::{Exit, Result, SMALL, Specialiser, Sym};
use crate::compile::graph::{Binary, Val, hull};
use crate::lang::ir;
use crate::lang::operator::Comparison;

#[derive(Clone)]
pub(super) struct Spot {
    /// The variable of the state, unless it is of a local.
    pub(super) field: Option<usize>,
    pub(super) parts: Vec<Place>,
}

impl Spot {
    /// The place of its length, if it is a list.
    pub(super) fn length(&self) -> Option<&Place> {
        self.parts.get(1).filter(|lengths| lengths.shape.is_none())
    }

    /// How many elements it has room for.
    pub(super) fn room(&self) -> Result<Val> {
        self.parts[0].shape.as_ref().map(|&(len, _)| len).ok_or(Exit::GiveUp)
    }
}

impl Specialiser<'_> {
    /// The parts of a variable of the state, by their places among all parts.
    pub(super) fn parts_of(&self, field: usize) -> impl Iterator<Item = usize> + use<> {
        let (fields, count) = (&self.program.layout.fields, self.parts[field].lengths.len());
        let earlier = fields[..if count == 0 { 0 } else { field }].iter().map(|field| field.lengths.len());
        [field].into_iter().chain((fields.len() + earlier.sum::<usize>()..).take(count))
    }

    /// The value that has these parts.
    pub(super) fn compose(&mut self, field: Option<usize>, mut parts: Vec<Sym>) -> Result<Sym> {
        let mut array = match &parts[0] {
            Sym::Array(array) if parts.len() > 1 => array.clone(),
            _ => return Ok(parts.swap_remove(0)),
        };
        if let Sym::Scalar(length) = parts[1] {
            array.len = self.held(field, length, array.len)?;
            parts.remove(1);
        }
        if parts.len() > 1 {
            let parts = parts.iter().map(|part| part.array().cloned()).collect::<Result<_>>()?;
            let (store, inner) = (Store::Lists(field.ok_or(Exit::GiveUp)?, parts), Rc::new([Level::Lists]));
            array = Array { store, start: self.int(0), len: array.len, inner };
        }
        Ok(Sym::Array(array))
    }

    pub(super) fn spot(&mut self, target: &ir::Place) -> Result<Spot> {
        let (field, vars) = self.vars(target.variable);
        let mut spot = Spot { field, parts: vars.into_iter().map(|var| self.whole(var)).collect::<Result<_>>()? };
        for (index, _) in &target.indexes {
            let (index, len) = (self.scalar(index)?, self.len_of(&spot)?);
            let index = self.checked_index(index, len)?;
            spot = self.within_spot(&spot, index, None)?;
        }
        let Some(range) = &target.slice else { return Ok(spot) };
        let (first, len) = self.len_of(&spot).and_then(|len| self.slice_bounds(range, len))?;
        self.within_spot(&spot, first, Some(len))
    }

    pub(super) fn len_of(&mut self, spot: &Spot) -> Result<Val> {
        let Some(length) = spot.length() else { return spot.room() };
        let length = self.read(length)?.scalar()?;
        self.held(spot.field, length, spot.room()?)
    }

    /// As [`Self::part`], for every part but the spot's own length.
    pub(super) fn within_spot(&mut self, spot: &Spot, first: Val, len: Option<Val>) -> Result<Spot> {
        let arrays = spot.parts.iter().filter(|part| part.shape.is_some());
        Ok(Spot { field: spot.field, parts: arrays.map(|part| self.part(part, first, len)).collect::<Result<_>>()? })
    }

    pub(super) fn read_spot(&mut self, spot: &Spot) -> Result<Sym> {
        let parts = spot.parts.iter().map(|part| self.read(part)).collect::<Result<_>>()?;
        self.compose(spot.field, parts)
    }

    /// `is_checked` as for the statement.
    pub(super) fn assign_spot(&mut self, spot: &Spot, value: Sym, is_checked: bool) -> Result {
        if let [place] = &spot.parts[..] {
            return self.assign(place, &value);
        }
        let value = self.detached(value)?;
        let array = value.array()?;
        if spot.length().is_some() {
            return self.clear(spot).and_then(|()| self.extend_list(spot, array, is_checked));
        }
        self.guard_that(Binary::Eq, spot.room()?, array.len)?;
        let shared = self.op(Binary::Min, spot.room()?, array.len);
        self.count_to(shared, &mut |this, index| {
            let (row, value) = (this.within_spot(spot, index, None)?, this.element(array, index)?);
            this.assign_spot(&row, value, is_checked)
        })
    }

    pub(super) fn swap_spots(&mut self, a: &Spot, b: &Spot) -> Result {
        if a.parts.len().max(b.parts.len()) == 1 || a.parts[0].var == b.parts[0].var {
            return a.parts.iter().zip(&b.parts).try_for_each(|(a, b)| self.swap(a, b));
        }
        let mut copy_of = |spot| self.read_spot(spot).and_then(|value| self.detached(value));
        let (x, y) = (copy_of(a)?, copy_of(b)?);
        self.assign_spot(a, y, true).and_then(|()| self.assign_spot(b, x, true))
    }

    /// Sorts a few lists of scalars as rows of their elements and then their length. Blanks are the least of values, so
    /// that is their order. Returns false if it cannot.
    fn sort_short_lists(&mut self, spot: &Spot) -> Result<bool> {
        let [elements @ Place { shape: Some((count, rows)), .. }, lengths] = &spot.parts[..] else { return Ok(false) };
        let (&[room @ (1..)], Some(count)) = (&rows[..], count.known().map(|count| count as usize)) else {
            return Ok(false);
        };
        let (blank, values) = (self.blank_row(spot), self.read(elements)?);
        let Some(&blank) = blank.first().filter(|_| count <= NETWORK && count * room <= SMALL) else {
            return Ok(false);
        };
        let (values, sizes) = (self.cells_of(&values)?, self.read(lengths).and_then(|sizes| self.cells_of(&sizes))?);
        if values.iter().any(|value| value.lo < blank) {
            return Ok(false);
        }
        let (mut cells, most) = (Vec::new(), self.index(room));
        for (row, &size) in values.chunks(room).zip(&sizes) {
            cells.extend(row.iter().copied().chain([self.held(spot.field, size, most)?]));
        }
        if !self.sort_cells(&mut cells, room + 1) {
            return Ok(false);
        }
        // Sorting knows only the range of elements and lengths together.
        let (least, greatest) = hull(values.iter().map(|value| value.bounds()));
        let (mut values, mut sizes) = (Vec::new(), Vec::new());
        for row in cells.chunks(room + 1) {
            values.extend(row[..room].iter().map(|&value| self.graph.within(value, least, greatest)));
            sizes.push(self.graph.within(row[room], 0, room as i64));
        }
        for (place, cells, shape) in [(elements, values, &[count, room][..]), (lengths, sizes, &[count])] {
            let sorted = self.shaped(Store::Cells(cells.into()), shape);
            self.assign(place, &Sym::Array(sorted))?;
        }
        Ok(true)
    }

    pub(super) fn rearrange_spot(&mut self, spot: &Spot, how: How) -> Result {
        let (zero, len) = (self.int(0), self.len_of(spot)?);
        let used = &self.within_spot(spot, zero, Some(len))?;
        if used.parts.len() == 1 || !matches!(how, How::Sort) {
            return used.parts.iter().try_for_each(|part| self.rearrange(part, how));
        }
        if self.sort_short_lists(used)? {
            return Ok(());
        }
        // Other rows with lists are few, and are sorted by insertion.
        self.count_to(len, &mut |this, last| {
            this.labelled(|this, is_in_place| {
                this.count_to(last, &mut |this, step| {
                    let upper = this.op(Binary::Sub, last, step);
                    let upper = this.graph.within(upper, 1, last.hi);
                    let lower = this.with(Binary::Sub, upper, 1);
                    let (a, b) = (this.within_spot(used, lower, None)?, this.within_spot(used, upper, None)?);
                    let (x, y) = (this.read_spot(&a)?, this.read_spot(&b)?);
                    let is_right = this.compare(Comparison::AtMost, &x, &y)?;
                    this.jump_if(is_in_place, is_right).and_then(|()| this.swap_spots(&a, &b))
                })
            })
        })
    }
}
