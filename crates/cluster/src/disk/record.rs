//! The format of a journal, version 1: a header, and then records. `docs/scale.md` describes it.

use fewest_search::Direction;
use xxhash_rust::xxh3::xxh3_64;

use crate::block::Form;
use crate::error::FileError;

const MAGIC: u64 = u64::from_le_bytes(*b"FEWSPILL");
const VERSION: u64 = 1;

/// The magic word, the version, the digest, the process, the number of processes, and a checksum of those.
pub(super) type Header = [u64; 7];

pub(super) fn header(digest: u128, (process, processes): (usize, usize)) -> Header {
    let mut header = [MAGIC, VERSION, digest as u64, (digest >> 64) as u64, process as u64, processes as u64, 0];
    header[6] = checksum(&header[..6]);
    header
}

/// Whether a file that begins with `found` is the journal that begins with `wanted`.
pub(super) fn compare(found: Header, wanted: Header) -> Result<(), FileError> {
    // Every version keeps the first two words and the checksum where they are.
    if found[0] != MAGIC || found[6] != checksum(&found[..6]) {
        Err(FileError::Foreign)
    } else if found[1] != VERSION {
        Err(FileError::Later(found[1]))
    } else if found[2..4] != wanted[2..4] {
        Err(FileError::OtherQuestion)
    } else if found != wanted {
        Err(FileError::OtherProcess(found[4], found[5]))
    } else {
        Ok(())
    }
}

fn checksum(words: &[u64]) -> u64 {
    xxh3_64(bytemuck::cast_slice(words))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// States of the layer that the next commit ends.
    Block(Form),
    /// A remark of the space, whose number is the base.
    Remark,
    /// The end of a layer, whose size on all hosts is the base. It holds where the layer begins, and the sum of the
    /// checksums of the layer's other records.
    Commit,
}

/// By their codes.
const KINDS: [Kind; 5] =
    [Kind::Block(Form::States), Kind::Block(Form::Ranks), Kind::Block(Form::Bits), Kind::Remark, Kind::Commit];

/// The words before a record's contents: a checksum of the rest; the kind, the direction and the length; the base.
pub(super) const HEAD: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Head {
    pub(super) kind: Kind,
    pub(super) direction: Direction,
    pub(super) base: u64,
    pub(super) bytes: usize,
}

impl Head {
    /// Nothing in it is sure until the whole record [is sound](is_sound).
    pub(super) fn read(words: &[u64]) -> Option<Self> {
        let direction = *[Direction::Forward, Direction::Backward].get((words[1] >> 8 & 0xff_ffff) as usize)?;
        let kind = *KINDS.get(usize::from(words[1] as u8))?;
        Some(Self { kind, direction, base: words[2], bytes: (words[1] >> 32) as usize })
    }

    /// The words of the whole record, whose contents are padded with zeros.
    pub(super) const fn words(self) -> usize {
        HEAD + self.bytes.div_ceil(8)
    }

    pub(super) fn contents(self, record: &[u64]) -> &[u8] {
        &bytemuck::cast_slice(&record[HEAD..])[..self.bytes]
    }
}

/// Makes `record` the record with these contents.
pub(super) fn write(kind: Kind, direction: Direction, base: u64, contents: &[u8], record: &mut Vec<u64>) {
    let code = KINDS.iter().position(|&known| known == kind).expect("every kind has a code") as u64;
    record.clear();
    record.extend([0, code | u64::from(direction == Direction::Backward) << 8 | (contents.len() as u64) << 32, base]);
    record.resize(HEAD + contents.len().div_ceil(8), 0);
    bytemuck::cast_slice_mut(&mut record[HEAD..])[..contents.len()].copy_from_slice(contents);
    record[0] = checksum(&record[1..]);
}

pub(super) fn is_sound(record: &[u64]) -> bool {
    record[0] == checksum(&record[1..])
}
