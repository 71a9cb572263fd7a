//! Constant arrays as windows on tables, and choices between them.
//!
//! A flat constant is read where it lies. Where paths with different constants meet, those are laid end to end in one
//! new column, so the choice is only of where the window starts.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::array::{Array, Level, Store};
use super::{Exit, Result, Specialiser, Sym};
use crate::compile::graph::TableId;
use crate::lang::value::{Address, Builder, Column, Elements, Starts, Value, View};

/// Names a column by what native code reads of it: its leaves, and the levels of its rows.
pub(super) type ColumnId = (TableId, Rc<[Level]>);

#[derive(Default)]
pub(super) struct Constants {
    by_address: HashMap<Option<Address>, ColumnId>,
    columns: HashMap<ColumnId, Arc<Column>>,
    /// Each column that has been made of others, with those, and where each begins.
    unions: Vec<(ColumnId, Vec<(ColumnId, usize)>)>,
}

impl Constants {
    pub(super) fn column(&self, id: &ColumnId) -> Option<&Arc<Column>> {
        self.columns.get(id)
    }

    /// The column that an array is a window on, if it is one.
    pub(super) fn id_of(&self, array: &Array) -> Option<ColumnId> {
        let Store::Table(table) = array.store else { return None };
        Some((table, Rc::clone(&array.inner))).filter(|id| self.columns.contains_key(id))
    }

    /// Where `part` begins in `whole`, if it lies there.
    pub(super) fn offset(&self, whole: &ColumnId, part: &ColumnId) -> Option<usize> {
        let mut members = self.unions.iter().filter(|(id, _)| id == whole).flat_map(|(_, members)| members);
        (whole == part)
            .then_some(0)
            .or_else(|| members.find_map(|(member, start)| Some(start + self.offset(member, part)?)))
    }
}

impl Specialiser<'_> {
    pub(super) fn constant(&mut self, value: &Value) -> Result<Sym> {
        if let &Value::Int(value) = value {
            return Ok(Sym::Scalar(self.int(value)));
        }
        let (table, inner) = match (self.constants.by_address.get(&value.view().address()), value.view().flat()) {
            (Some(id), _) => id.clone(),
            (None, Some((column, range))) if range.len() == column.len => self.add_column(column, true),
            // A part of a column may have rows of one length where the whole has not.
            (None, _) => self.new_column([value.view()])?,
        };
        self.constants.by_address.insert(value.view().address(), (table, Rc::clone(&inner)));
        Ok(Sym::Array(Array { store: Store::Table(table), start: self.int(0), len: self.index(value.len()), inner }))
    }

    /// A column that holds all of `parts`.
    pub(super) fn union(&mut self, parts: &[ColumnId]) -> Result<ColumnId> {
        let constants = &self.constants;
        let mut known = parts.iter().chain(constants.unions.iter().map(|(id, _)| id));
        if let Some(whole) = known.find(|whole| parts.iter().all(|part| constants.offset(whole, part).is_some())) {
            return Ok(whole.clone());
        }
        let (mut members, mut columns, mut end) = (Vec::new(), Vec::new(), 0);
        for part in parts {
            if members.iter().all(|(member, _)| constants.offset(member, part).is_none()) {
                members.push((part.clone(), end));
                end += columns.push_mut(Arc::clone(&constants.columns[part])).len;
            }
        }
        let arrays = || columns.iter().map(|column| View::of(column, 0..column.len));
        u32::try_from(arrays().map(View::weight).sum::<u64>()).map_err(|_| Exit::GiveUp)?;
        let whole = self.new_column(arrays())?;
        self.constants.unions.push((whole.clone(), members));
        Ok(whole)
    }

    /// The elements of some arrays, one after another.
    fn new_column<'v>(&mut self, arrays: impl IntoIterator<Item = View<'v>>) -> Result<ColumnId> {
        let mut builder = Builder::new(self.limits);
        arrays.into_iter().try_for_each(|array| builder.extend(array)).map_err(|_| Exit::GiveUp)?;
        let column = builder.column();
        self.lease.grow(column.levels().map(|level| level.own_bytes()).sum()).map_err(|_| Exit::GiveUp)?;
        Ok(self.add_column(&column, false))
    }

    /// Makes tables of a column, and notes it and those below it.
    fn add_column(&mut self, column: &Arc<Column>, is_the_models: bool) -> ColumnId {
        let (table, inner) = match &column.elements {
            Elements::Leaves(leaves) => (self.graph.share_table(leaves, is_the_models), Rc::default()),
            Elements::Rows(starts, below) => {
                let level = match starts {
                    &Starts::Even(length) => Level::Fixed(length),
                    Starts::Listed(list) => {
                        let longest = (0..column.len).map(|row| starts.span(row..row + 1).len()).max();
                        Level::Ragged(self.graph.share_table(list, is_the_models), longest.unwrap_or(0))
                    }
                };
                let (table, inner) = self.add_column(below, is_the_models);
                (table, [level].iter().chain(&*inner).copied().collect())
            }
        };
        // Without leaves, the name would not tell how many rows there are.
        if self.graph.table(table).values.len() > 0 {
            self.constants.columns.entry((table, Rc::clone(&inner))).or_insert_with(|| Arc::clone(column));
        }
        (table, inner)
    }
}
