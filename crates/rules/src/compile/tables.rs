//! The tables of a function, as native code reads them.

use std::sync::Arc;

use foldhash::HashMap;

use super::graph::{Graph, Table, TableId};
use crate::lang::value::{Integers, each_width};

/// A short table is padded to a power of two, so that a mask keeps every index inside. A long one is read where it
/// lies.
const PADDED_UP_TO: usize = 1 << 12;

/// The function reads these, so they must outlive it.
#[derive(Default)]
pub(super) struct Tables(HashMap<TableId, Arc<Integers>>);

pub(super) struct Stored {
    pub(super) address: usize,
    pub(super) length: usize,
    /// The bytes of an entry. Those of one byte are unsigned.
    pub(super) width: usize,
}

impl Tables {
    /// What all of a graph's take beside the model.
    pub(super) fn bytes(graph: &Graph) -> usize {
        let bytes = |Table { values, is_the_models, .. }: &Table| match values.len() {
            length @ ..=PADDED_UP_TO => length.next_power_of_two() * values.width(),
            _ if *is_the_models => 0,
            _ => values.bytes(),
        };
        graph.tables.iter().map(bytes).sum()
    }

    pub(super) fn store(&mut self, graph: &Graph, table: TableId) -> Stored {
        let values = self.0.entry(table).or_insert_with(|| padded(&graph.table(table).values));
        let address = each_width!(&**values, vector => vector.as_ptr() as usize);
        Stored { address, length: values.len(), width: values.width() }
    }
}

fn padded(values: &Arc<Integers>) -> Arc<Integers> {
    if values.len() > PADDED_UP_TO {
        return Arc::clone(values);
    }
    let padded = Vec::from_iter(values.iter().chain(std::iter::repeat(0)).take(values.len().next_power_of_two()));
    Arc::new(padded[..].into())
}
