//! Deals states into a buffer for each bucket, and full buffers into a parcel for each worker.
//!
//! A parcel is a row of runs. Each has the owner's number for its bucket and its length, in 32 bits, and then records.

use super::layout::{Keys, Layout, hash, split};
use crate::error::Result;

/// Sends a parcel to a worker.
pub(crate) type Send<'s> = &'s mut dyn FnMut(usize, Vec<u8>) -> Result<()>;

pub(crate) struct Outbox {
    buffers: Vec<u64>,
    /// The records in each.
    filled: Vec<u32>,
    parcels: Parcels,
}

struct Parcels {
    layout: Layout,
    open: Vec<Vec<u8>>,
}

/// The runs of a parcel.
pub(super) fn runs(mut parcel: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let (head, rest) = parcel.split_first_chunk::<8>()?;
        let [bucket, length]: [u32; 2] = bytemuck::cast(*head);
        let records;
        (records, parcel) = rest.split_at(length as usize);
        Some((bucket as usize, records))
    })
}

impl Parcels {
    #[inline(never)]
    fn add(&mut self, bucket: usize, records: &[u8], send: Send) -> Result<()> {
        let (workers, full) = (self.layout.means.workers, self.layout.parcel());
        let (owner, head) = (bucket % workers, [(bucket / workers) as u32, records.len() as u32]);
        let parcel = &mut self.open[owner];
        parcel.extend(bytemuck::bytes_of(&head));
        parcel.extend(records);
        if parcel.len() < full {
            return Ok(());
        }
        send(owner, std::mem::replace(parcel, Vec::with_capacity(full + records.len() + size_of_val(&head))))
    }
}

impl Outbox {
    pub(crate) fn new(layout: Layout) -> Self {
        Self {
            buffers: vec![0; (layout.buckets * layout.buffer() * layout.record()).div_ceil(8)],
            filled: vec![0; layout.buckets],
            parcels: Parcels { layout, open: vec![Vec::new(); layout.means.workers] },
        }
    }

    /// `keys` are ranks or whole states, as the layout has it.
    pub(crate) fn add(&mut self, keys: &[u64], send: Send) -> Result<()> {
        let buckets = self.filled.len() as u64;
        let bucket = |state: &[u64]| split(hash(state), buckets).0 as usize;
        match self.parcels.layout.keys {
            Keys::Numbered(shift) => {
                let mask = (1 << shift) - 1;
                self.deal(keys.iter().map(|&rank| ((rank >> shift) as usize, [(rank & mask) as u32])), send)
            }
            Keys::Hashed(1) => self.deal(keys.iter().map(|&word| (bucket(&[word]), [word])), send),
            Keys::Hashed(width) => self.deal(keys.chunks_exact(width).map(|state| (bucket(state), state)), send),
        }
    }

    #[inline(always)]
    fn deal<T: bytemuck::Pod>(
        &mut self,
        records: impl Iterator<Item = (usize, impl AsRef<[T]>)>,
        send: Send,
    ) -> Result<()> {
        let (buffers, room) = (bytemuck::cast_slice_mut::<_, T>(&mut self.buffers), self.parcels.layout.buffer());
        let filled = &mut self.filled[..];
        for (bucket, record) in records {
            let (record, place) = (record.as_ref(), filled[bucket] as usize);
            let at = (bucket * room + place) * record.len();
            buffers[at..at + record.len()].copy_from_slice(record);
            filled[bucket] = place as u32 + 1;
            if place + 1 == room {
                filled[bucket] = 0;
                let full = &buffers[bucket * room * record.len()..at + record.len()];
                self.parcels.add(bucket, bytemuck::cast_slice(full), send)?;
            }
        }
        Ok(())
    }

    /// Sends all that is left.
    pub(crate) fn flush(&mut self, send: Send) -> Result<()> {
        let (record, room) = (self.parcels.layout.record(), self.parcels.layout.buffer());
        for (bucket, filled) in self.filled.iter_mut().enumerate().filter(|(_, filled)| **filled > 0) {
            let buffer = &bytemuck::cast_slice(&self.buffers)[bucket * room * record..];
            self.parcels.add(bucket, &buffer[..std::mem::take(filled) as usize * record], send)?;
        }
        let open = self.parcels.open.iter_mut().enumerate();
        open.filter(|(_, parcel)| !parcel.is_empty())
            .try_for_each(|(owner, parcel)| send(owner, std::mem::take(parcel)))
    }
}
