//! Delayed duplicate detection. States are sent to the owners of their buckets and wait there in inboxes, until each
//! bucket in turn is *settled*: taken into memory, and compared with the states that have been seen.

mod hashed;
mod inbox;
mod layout;
mod numbered;
mod outbox;
mod seen;

pub(crate) use layout::{Keys, Layout, Means};
pub(crate) use outbox::Outbox;
pub(crate) use seen::{Settling, Wanted};

use fewest_search::memory::{Budget, Lease};

use crate::disk::{Disk, Scratch};
use crate::error::Result;
use hashed::Hashed;
use inbox::Inbox;
use numbered::Numbered;
use seen::Seen;

/// Inboxes may always take so many bytes before they are settled, if the disk has them.
const SMALL_INBOXES: u64 = 32 << 20;

/// The buckets of one worker.
pub(crate) struct Buckets<'d> {
    layout: Layout,
    scratch: Scratch<'d>,
    inboxes: Vec<Inbox>,
    seen: Box<dyn Seen>,
    /// The bytes of the inboxes on disk, and how many there may be.
    written: u64,
    room: u64,
    _lease: Lease,
}

impl<'d> Buckets<'d> {
    pub(crate) fn new(layout: Layout, worker: usize, disk: Disk<'d>, budget: &Budget) -> Result<Self> {
        let mut lease = budget.lease();
        lease.grow(layout.overhead())?;
        let seen: Box<dyn Seen> = match layout.keys {
            Keys::Hashed(width) => Box::new(Hashed::new(layout, width, budget)?),
            Keys::Numbered(shift) => Box::new(Numbered::new(layout, shift, worker, budget)?),
        };
        let inboxes = (0..layout.owned()).map(|_| Inbox::new(layout)).collect();
        let mut buckets =
            Self { layout, scratch: Scratch::new(disk)?, inboxes, seen, written: 0, room: 0, _lease: lease };
        buckets.measure_room();
        Ok(buckets)
    }

    pub(crate) fn keys(&self) -> Keys {
        self.layout.keys
    }

    /// Settling reads and writes what has been seen, which inboxes of twice that size repay. Larger ones would make
    /// the disk that a search needs grow with the number of moves from a state.
    fn measure_room(&mut self) {
        self.room = (2 * self.seen.bytes()).max(SMALL_INBOXES).min(self.layout.means.disk / 4);
    }

    /// Whether it is time to settle, though more is to come.
    pub(crate) fn is_crowded(&self) -> bool {
        self.written > self.room
    }

    pub(crate) fn take(&mut self, parcel: &[u8]) -> Result<()> {
        for (bucket, mut records) in outbox::runs(parcel) {
            let inbox = &mut self.inboxes[bucket];
            while !records.is_empty() && inbox.fill(&mut records) {
                if inbox.in_memory().is_some_and(|all| self.seen.hold(bucket, all)) {
                    inbox.clear(&mut self.scratch);
                } else {
                    self.written += inbox.write(&mut self.scratch)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn settle(&mut self, settling: &mut Settling) -> Result<()> {
        for (bucket, inbox) in self.inboxes.iter_mut().enumerate() {
            if !inbox.is_empty() || self.seen.holds(bucket) {
                self.seen.settle(bucket, inbox, &mut self.scratch, settling)?;
            }
        }
        if std::mem::take(&mut self.written) > 0 {
            self.measure_room();
        }
        Ok(())
    }

    /// Gives the disk back before it returns.
    pub(crate) fn close(self) {
        self.scratch.close();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fewest_search::Direction::{Backward, Forward};
    use fewest_search::{Lanes, Numbering};

    use super::*;
    use crate::block::{Block, Packer};

    /// With so little memory, tables take several passes and most ranks have no room for their marks.
    #[test]
    fn settling_agrees_with_a_set() {
        const DOMAIN: u64 = 1 << 21;
        let numbering = Numbering::default().digits(Lanes::new(0, 21, 1), DOMAIN).unwrap();
        let (folder, used, mut random) = (tempfile::tempdir().unwrap(), 0.into(), fastrand::Rng::with_seed(1));
        let disk = Disk { folder: folder.path(), limit: u64::MAX, used: &used };
        let means = Means { workers: 1, memory: 160 << 10, disk: u64::MAX };
        let layouts = [1, 2, 40].map(|width| (Layout::hashed(means, width), width));
        for (layout, width) in layouts.into_iter().chain([(Layout::numbered(means, DOMAIN).unwrap(), 1)]) {
            let (mut outbox, mut buckets) =
                (Outbox::new(layout), Buckets::new(layout, 0, disk, &Budget::default()).unwrap());
            let mut seen = [BTreeSet::new(), BTreeSet::new()];
            for round in 0..40 {
                let direction = random.choice([Forward, Backward]).unwrap();
                let wanted = if round % 3 == 2 { Wanted::Known(direction) } else { Wanted::New(direction) };
                let (mut sent, mut passed) = (BTreeSet::new(), Vec::new());
                let mut take = |block: Block| {
                    block.unpack(Some(&numbering), width, &mut Vec::new(), |states| {
                        passed.extend(states.chunks(width).map(<[u64]>::to_vec));
                        Ok(())
                    })
                };
                let mut packer = Packer::new(&mut take);
                for is_last in [false, false, true] {
                    let (count, range) =
                        (random.choice([0, 1, 30, 30_000 / width]).unwrap(), DOMAIN >> random.u32(..20));
                    let states = Vec::from_iter((0..count).flat_map(|_| vec![random.u64(..range); width]));
                    sent.extend(states.chunks(width).map(<[u64]>::to_vec));
                    outbox.add(&states, &mut |_, parcel| buckets.take(&parcel)).unwrap();
                    outbox.flush(&mut |_, parcel| buckets.take(&parcel)).unwrap();
                    buckets
                        .settle(&mut Settling { wanted, is_last, packer: &mut packer, check: &mut || Ok(()) })
                        .unwrap();
                }
                assert_eq!(packer.finish().unwrap(), passed.len() as u64);
                passed.sort_unstable();
                let seen = &mut seen[wanted.walk()];
                if wanted.is_new() {
                    assert!(passed.iter().eq(sent.difference(seen)), "{:?}, round {round}", layout.keys);
                    seen.extend(sent);
                } else {
                    passed.dedup();
                    assert!(passed.iter().eq(sent.intersection(seen)), "{:?}, round {round}", layout.keys);
                }
            }
        }
    }
}
