//! What the two ways of remembering states have in common.

use fewest_search::Direction;

use super::inbox::Inbox;
use crate::block::Packer;
use crate::disk::Scratch;
use crate::error::{Result, Trouble};

/// Which of the states that have come are passed on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Those that the walk in this direction has not seen, once each. It then has.
    New(Direction),
    /// Those that it has seen.
    Known(Direction),
}

impl Wanted {
    /// The walk, as 0 or 1.
    pub(super) fn walk(self) -> usize {
        let (Self::New(direction) | Self::Known(direction)) = self;
        usize::from(direction == Direction::Backward)
    }

    pub(super) fn is_new(self) -> bool {
        matches!(self, Self::New(_))
    }
}

/// One settling of a worker's buckets.
pub(crate) struct Settling<'s, 'p> {
    pub(crate) wanted: Wanted,
    /// If not, more will come for the same purpose, and states may be held back till then.
    pub(crate) is_last: bool,
    pub(crate) packer: &'s mut Packer<'p, Trouble>,
    /// Called often.
    pub(crate) check: &'s mut dyn FnMut() -> Result<()>,
}

/// The states that each walk has seen, in the buckets of one worker.
pub(super) trait Seen {
    /// Takes records for a bucket into memory, if it has room for them.
    fn hold(&mut self, _bucket: usize, _records: &[u8]) -> bool {
        false
    }

    /// Whether it has any that are not settled.
    fn holds(&self, _bucket: usize) -> bool {
        false
    }

    /// Deals with those, and with the bucket's inbox.
    fn settle(
        &mut self,
        bucket: usize,
        inbox: &mut Inbox,
        scratch: &mut Scratch,
        settling: &mut Settling,
    ) -> Result<()>;

    /// About what settling every bucket reads, besides the inboxes.
    fn bytes(&self) -> u64;
}
