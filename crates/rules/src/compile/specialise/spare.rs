//! A list may be too long for a while: `push(bag, x); sort(bag)` reads one that may be. Where a move reads such a list,
//! the lists of its variable get one spare element while the move's body runs.
//!
//! Every move pays for that by copying the variable, and a large one again for each element that it reads. So a large
//! variable gets no spares, and the interpreter takes the states in which one of its lists is read while too long.

use super::array::Store;
use super::state::Unpacked;
use super::{Exit, Result, SMALL, Specialiser, Sym};
use crate::compile::graph::Val;
use crate::lang::types::Length;

impl Specialiser<'_> {
    /// The length of a list that is about to be read, all of whose elements must be there.
    pub(super) fn held(&mut self, field: Option<usize>, length: Val, room: Val) -> Result<Val> {
        let length = self.narrow(length);
        // For a local list, being too long is a fault.
        let Some(field) = field else { return self.guard_between(length, 0, room.hi) };
        if self.may_overflow && length.hi > room.hi {
            let weight =
                self.widened(field, field).into_iter().fold(1u64, |all, level| all.saturating_mul(level as u64));
            if weight <= SMALL as u64 && !self.with_spare.contains(&field) {
                return Err(Exit::Spare(field));
            }
            return self.guard_between(length, 0, room.hi);
        }
        Ok(self.graph.within(length, 0, room.hi))
    }

    /// The lengths of a part of a variable when that has spares.
    fn widened(&self, field: usize, part: usize) -> Vec<usize> {
        let levels = self.parts[part].domain.lengths().into_iter().zip(self.parts[field].domain.shape());
        levels.map(|(length, kind)| length + usize::from(kind == Length::List)).collect()
    }

    /// Returns each part that it has changed, and what that is now.
    pub(super) fn add_spares(&mut self) -> Result<Vec<(usize, Sym)>> {
        let (with_spare, mut widened) = (self.with_spare, Vec::new());
        for field in (0..self.program.layout.fields.len()).filter(|field| with_spare.contains(field)) {
            for part in self.parts_of(field) {
                self.resize(part, &self.widened(field, part))?;
                widened.push((part, self.env.vars[self.state + part].clone()));
            }
        }
        Ok(widened)
    }

    /// A spare is blank unless its list is too long, and then the move is dropped for that.
    pub(super) fn remove_spares(&mut self, widened: Vec<(usize, Sym)>, before: &[Unpacked]) -> Result {
        for (part, unwritten) in widened {
            if self.env.vars[self.state + part] == unwritten {
                self.env.vars[self.state + part] = before[part].value.clone();
            } else {
                self.resize(part, &self.parts[part].domain.lengths())?;
            }
        }
        Ok(())
    }

    /// Cuts each level of a part to a length, or fills it up with blanks.
    fn resize(&mut self, part: usize, lengths: &[usize]) -> Result {
        let old = self.env.vars[self.state + part].clone();
        let Sym::Array(array) = &old else { return Ok(()) };
        let (old_lengths, old) = (array.lengths().ok_or(Exit::GiveUp)?, self.cells_of(&old)?);
        let blank = self.parts[part].domain.blank();
        let cell = |leaf: usize| {
            let (mut rest, mut source, mut stride) = (leaf, Some(0), 1);
            for (&length, &old_length) in lengths.iter().zip(&old_lengths).rev() {
                let index = rest % length;
                source = source.filter(|_| index < old_length).map(|source| source + index * stride);
                (rest, stride) = (rest / length, stride * old_length);
            }
            let unused = blank.get(leaf % blank.len().max(1)).copied().unwrap_or(0);
            source.and_then(|source| old.get(source).copied()).unwrap_or_else(|| self.int(unused))
        };
        let cells = (0..lengths.iter().product()).map(cell).collect();
        self.env.vars[self.state + part] = Sym::Array(self.shaped(Store::Cells(cells), lengths));
        Ok(())
    }
}
