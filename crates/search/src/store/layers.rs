//! Finished layers of one-word keys, each as a list or, where that is smaller, as a bitmap.

use std::collections::BTreeMap;

use super::History;
use super::bitmap::Bitmap;
use crate::Reason;
use crate::memory::{Budget, List};

/// Keys in a piece of a list.
const PIECE: usize = 512;

pub(super) struct Layers {
    history: History,
    /// The lists, end to end.
    keys: List<u64>,
    /// Where each layer's list ends. Without history there is only one layer.
    ends: List<usize>,
    bitmaps: BTreeMap<usize, Bitmap>,
}

impl Layers {
    pub(super) fn new(history: History, budget: &Budget) -> Self {
        Self { history, keys: List::new(budget), ends: List::new(budget), bitmaps: BTreeMap::new() }
    }

    /// A depth that names the last layer.
    pub(super) fn last(&self) -> usize {
        self.ends.len() - 1
    }

    /// Adds a layer and empties `list`. Returns the bitmap of a forgotten layer, for reuse.
    pub(super) fn push(
        &mut self,
        list: &mut List<u64>,
        bitmap: Option<Bitmap>,
        check: impl Fn() -> Result<(), Reason>,
    ) -> Result<Option<Bitmap>, Reason> {
        let mut forgotten = None;
        if self.history == History::Keep {
            self.keys.reserve(list.len())?;
            list.chunks(1 << 20).try_for_each(|keys| check().and_then(|()| self.keys.extend(keys)))?;
        } else {
            std::mem::swap(&mut self.keys, list);
            self.ends.truncate(0);
            forgotten = self.bitmaps.remove(&0);
        }
        list.truncate(0);
        self.bitmaps.extend(bitmap.map(|bitmap| (self.ends.len(), bitmap)));
        self.ends.push(self.keys.len())?;
        Ok(forgotten)
    }

    fn layer(&self, depth: usize) -> Result<&[u64], &Bitmap> {
        let depth = depth.min(self.last());
        let begin = depth.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.bitmaps.get(&depth).map_or(Ok(&self.keys[begin..self.ends[depth]]), Err)
    }

    /// The last layer, if it is a bitmap.
    pub(super) fn last_bitmap(&self) -> Option<&Bitmap> {
        self.layer(self.last()).err()
    }

    pub(super) fn pieces(&self, depth: usize) -> usize {
        self.layer(depth).map_or_else(Bitmap::pieces, |list| list.len().div_ceil(PIECE))
    }

    /// Replaces `keys` by those of a piece.
    pub(super) fn load(&self, depth: usize, piece: usize, keys: &mut Vec<u64>) {
        keys.clear();
        match self.layer(depth) {
            Ok(list) => keys.extend_from_slice(&list[piece * PIECE..list.len().min((piece + 1) * PIECE)]),
            Err(bitmap) => bitmap.list(piece, keys),
        }
    }
}
