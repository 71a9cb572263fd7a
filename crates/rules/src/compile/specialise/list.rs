//! Changing the lengths of lists. Unused elements are kept blank. A list that outgrows its room goes on counting, and
//! loses the elements: that is enough to drop the move, and whatever would read them bails.

use super::array::{Array, Store};
use super::assign::Place;
use super::format::{Format, Packed};
use super::spot::Spot;
use super::{Exit, Result, SMALL, Specialiser, Sym};
use crate::compile::graph::{Binary, Val};
use crate::lang::bounds::ARRAY_ELEMENTS;
use crate::lang::ir::{Expr, Op, Pattern};
use crate::lang::types::Length;

impl Specialiser<'_> {
    /// An array of these lengths, or with none a scalar, whose leaves repeat `row`.
    pub(super) fn blank(&mut self, row: &[i64], lengths: &[usize]) -> Result<Sym> {
        if lengths.is_empty() {
            return Ok(Sym::Scalar(self.int(row.first().copied().unwrap_or(0))));
        }
        let leaves = lengths.iter().product();
        let values = row.iter().copied().chain(row.is_empty().then_some(0)).cycle().take(leaves);
        let store = if leaves <= SMALL {
            Store::Cells(values.map(|value| self.int(value)).collect())
        } else {
            self.make_room(leaves)?;
            Store::Table(self.graph.add_table(values.collect()))
        };
        Ok(Sym::Array(self.shaped(store, lengths)))
    }

    /// What the unused elements of a spot's lists hold, row after row.
    pub(super) fn blank_row(&self, spot: &Spot) -> Vec<i64> {
        spot.field.map(|field| self.parts[field].domain.blank()).unwrap_or_default()
    }

    /// Declares an empty local list, which has the lengths of `full` when it is full.
    pub(super) fn declare_list(&mut self, pattern: Pattern, full: &Expr) -> Result {
        let length = |level| if let Some(&Length::Fixed(length)) = full.shape.get(level) { length } else { 0 };
        let elements =
            self.declare_blank(&Vec::from_iter((0..full.ty.dimensions()).map(length)), pattern.span.start)?;
        let length = self.push_int(0);
        self.frame.truncate(self.base + pattern.first);
        self.frame.push(elements..length + 1);
        Ok(())
    }

    /// What each part of a spot holds when its lists are empty.
    fn blanks(&mut self, spot: &Spot) -> Result<Vec<Sym>> {
        let rows = [self.blank_row(spot)].into_iter().chain(std::iter::repeat(vec![0]));
        let blank = |(part, row): (&Place, Vec<i64>)| {
            let levels = part.shape.iter().flat_map(|(len, rows)| [len.hi as usize].into_iter().chain(rows.clone()));
            self.blank(&row, &Vec::from_iter(levels))
        };
        spot.parts.iter().zip(rows).map(blank).collect()
    }

    pub(super) fn clear(&mut self, spot: &Spot) -> Result {
        let (zero, mut cleared) = (self.int(0), 0);
        if spot.field.is_none() {
            // A local is never packed, so its unused elements may hold anything.
            return spot.length().map_or(Ok(()), |length| self.assign(length, &Sym::Scalar(zero)));
        } else if let Some(packed) = self.flat_word(spot)? {
            self.write_lanes(&spot.parts[0], packed, zero, spot.room()?, zero)?;
            cleared = 1;
        }
        let blanks = self.blanks(spot)?;
        spot.parts.iter().zip(blanks).skip(cleared).try_for_each(|(part, blank)| self.assign(part, &blank))
    }

    /// Adds to a list's length, and returns what that was.
    fn lengthen(&mut self, list: &Spot, by: Val) -> Result<Val> {
        let place = list.length().ok_or(Exit::GiveUp)?;
        let before = self.read(place)?.scalar().map(|length| self.narrow(length))?;
        let before = self.graph.within(before, 0, ARRAY_ELEMENTS as i64);
        let after = self.op(Binary::Add, before, by);
        let after = self.guard_between(after, 0, ARRAY_ELEMENTS as i64)?;
        self.assign(place, &Sym::Scalar(after)).map(|()| before)
    }

    pub(super) fn push_to(&mut self, list: &Spot, value: Sym, is_checked: bool) -> Result {
        let (value, room, one) = (self.detached(value)?, list.room()?, self.int(1));
        let index = self.lengthen(list, one)?;
        let has_room = self.op(Binary::Lt, index, room);
        self.branch(has_room, |this, has_room| match has_room {
            true => {
                let index = this.graph.within(index, 0, room.hi - 1);
                this.within_spot(list, index, None).and_then(|last| this.assign_spot(&last, value.clone(), is_checked))
            }
            // Nothing has compared its lengths.
            false if is_checked => this.bail(),
            false => Ok(()),
        })
    }

    pub(super) fn pop_from(&mut self, list: &Spot) -> Result {
        let len = self.len_of(list)?;
        let last = self.guard_between(len, 1, i64::MAX).map(|len| self.with(Binary::Sub, len, 1))?;
        self.assign(list.length().ok_or(Exit::GiveUp)?, &Sym::Scalar(last))?;
        self.within_spot(list, last, None).and_then(|last| self.clear(&last))
    }

    /// Lengthens a list. Returns where the new elements begin, and how many of them it has room for.
    fn room_for(&mut self, list: &Spot, more: Val) -> Result<(Val, Val)> {
        let (first, room) = (self.lengthen(list, more)?, list.room()?);
        let first = self.op(Binary::Min, first, room);
        let free = self.op(Binary::Sub, room, first);
        Ok((first, self.op(Binary::Min, more, free)))
    }

    /// Appends an array that later writes cannot change.
    pub(super) fn extend_list(&mut self, list: &Spot, array: &Array, is_checked: bool) -> Result {
        if let (Some(ours), Store::Packed(theirs)) = (self.flat_word(list)?, &array.store)
            && let [word] = theirs.words[..]
            && theirs.format == (Format { count: theirs.format.count, ..ours.format })
        {
            let (first, count) = self.room_for(list, array.len)?;
            let shift = self.with(Binary::Mul, array.start, ours.format.bits);
            let lanes = self.op(Binary::Shr, word, shift);
            return self.write_lanes(&list.parts[0], ours, first, count, lanes);
        }
        if list.parts.len() == 2 && !is_checked && self.env.vars[list.parts[0].var].array()?.is_variable_memory() {
            let (first, count) = self.room_for(list, array.len)?;
            let place = self.part(&list.parts[0], first, Some(count))?;
            return self.assign(&place, &Sym::Array(Array { len: count, ..array.clone() }));
        }
        self.count_to(array.len, &mut |this, index| {
            this.element(array, index).and_then(|element| this.push_to(list, element, is_checked))
        })
    }

    /// Assigns a join or a generator. That may read the list, so a new one is filled first.
    pub(super) fn refill(&mut self, list: &Spot, value: &Expr, is_checked: bool) -> Result {
        self.scoped(|this| {
            let (mut blanks, mut parts) = (this.blanks(list)?, Vec::new());
            if let (Some(packed), Sym::Array(elements)) = (this.flat_word(list)?, &mut blanks[0]) {
                let format = Format { count: elements.len.hi, ..packed.format };
                elements.store = Store::Packed(Packed { words: [this.int(0)].into(), format, is_arranged: false });
            }
            for (key, blank) in (value.span.start..).zip(blanks) {
                parts.push(this.declare(blank, key).and_then(|var| this.whole(var))?);
            }
            let new = Spot { field: list.field, parts };
            this.fill(&new, value, is_checked)?;
            for (index, (part, filled)) in list.parts.iter().zip(&new.parts).enumerate() {
                match (this.flat_word(list)?, this.flat_word(&new)?) {
                    (Some(ours), Some(theirs)) if index == 0 => {
                        let zero = this.int(0);
                        this.write_lanes(part, ours, zero, list.room()?, theirs.words[0])?;
                    }
                    _ => this.read(filled).and_then(|value| this.assign(part, &value))?,
                }
            }
            Ok(())
        })
    }

    fn fill(&mut self, list: &Spot, value: &Expr, is_checked: bool) -> Result {
        match &value.op {
            Op::Join { left, right } => {
                [left, right].into_iter().try_for_each(|part| self.fill(list, part, is_checked))
            }
            Op::Collect(generator) => {
                self.each(generator, &mut |this, element| this.push_to(list, element, is_checked))
            }
            _ => self.array(value).and_then(|array| self.extend_list(list, &array, is_checked)),
        }
    }

    /// The store of a list of scalars, if it is still packed as its variable is, in one word. Blank lanes are 0 there.
    fn flat_word(&mut self, list: &Spot) -> Result<Option<Packed>> {
        let place = &list.parts[0];
        if list.length().is_none() || !matches!(&place.shape, Some((room, rows)) if room.hi > 0 && rows.is_empty()) {
            return Ok(None);
        }
        let (Some(field), Store::Packed(packed)) = (list.field, self.locate_place(place)?.0) else { return Ok(None) };
        let is_own = packed.format.decoding == self.decoding(field)?;
        Ok(Some(packed).filter(|packed| is_own && packed.words.len() == 1))
    }

    /// Writes the lowest `count` lanes of a word over those of a place from `first` on.
    fn write_lanes(&mut self, place: &Place, mut packed: Packed, first: Val, count: Val, lanes: Val) -> Result {
        let first = self.locate_place(place).map(|(_, start)| self.op(Binary::Add, start, first))?;
        let [shift, width] = [first, count].map(|lanes| self.with(Binary::Mul, lanes, packed.format.bits));
        let (old, mask) = (self.op(Binary::Shr, packed.words[0], shift), self.mask(width));
        let change = self.op(Binary::Xor, old, lanes);
        let change = self.op(Binary::And, change, mask);
        let change = self.op(Binary::Shl, change, shift);
        self.flip_word(&mut packed, 0, change);
        self.set_store(place.var, Store::Packed(packed));
        Ok(())
    }
}
