//! Some states of a layer, in whichever of three forms is smallest.

use fewest_search::Numbering;

/// The bytes at which a list is handed on.
const LIST_BYTES: usize = 32 << 10;

/// The words of a bitmap in one block.
const BITS_WORDS: usize = 1024;

/// About how many words of states are unpacked at a time.
const PIECE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Whole states, end to end.
    States,
    /// Ranks, as what each adds to the base in 32 bits.
    Ranks,
    /// A bit for each rank from the base on.
    Bits,
}

#[derive(Clone, Copy)]
pub(crate) struct Block<'b> {
    pub(crate) form: Form,
    pub(crate) base: u64,
    /// Aligned for words.
    pub(crate) bytes: &'b [u8],
}

/// Appends the places of the ones, counted from `first`.
#[inline(always)]
fn list_ones<T>(words: &[u64], first: u64, list: &mut Vec<T>, item: impl Fn(u64) -> T) {
    for (place, &word) in (0..).zip(words) {
        let mut bits = word;
        list.extend((0..word.count_ones()).map(|_| {
            let lowest = bits.trailing_zeros();
            bits &= bits - 1;
            item(first + 64 * place + u64::from(lowest))
        }));
    }
}

impl Block<'_> {
    /// Shows `each` its states, a piece at a time. Only a space with a numbering has blocks of ranks.
    pub(crate) fn unpack<E>(
        self,
        numbering: Option<&Numbering>,
        width: usize,
        piece: &mut Vec<u64>,
        mut each: impl FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let count = PIECE.div_ceil(width);
        let mut unrank = |piece: &mut Vec<u64>| {
            numbering.expect("the digest covers the numbering").unrank_all(piece, width);
            each(piece).map(|()| piece.clear())
        };
        piece.clear();
        match self.form {
            Form::States => bytemuck::cast_slice(self.bytes).chunks(count * width).try_for_each(each),
            Form::Ranks => bytemuck::cast_slice::<_, u32>(self.bytes).chunks(count).try_for_each(|offsets| {
                piece.extend(offsets.iter().map(|&offset| self.base + u64::from(offset)));
                unrank(piece)
            }),
            Form::Bits => {
                for (place, words) in (0..).zip(bytemuck::cast_slice(self.bytes).chunks(4)) {
                    list_ones(words, self.base + 256 * place, piece, |rank| rank);
                    if piece.len() >= count {
                        unrank(piece)?;
                    }
                }
                if piece.is_empty() { Ok(()) } else { unrank(piece) }
            }
        }
    }
}

/// Gathers states into blocks, and counts them.
pub(crate) struct Packer<'p, E> {
    take: &'p mut dyn FnMut(Block) -> Result<(), E>,
    states: Vec<u64>,
    base: u64,
    offsets: Vec<u32>,
    count: u64,
}

impl<'p, E> Packer<'p, E> {
    pub(crate) fn new(take: &'p mut dyn FnMut(Block) -> Result<(), E>) -> Self {
        Self { take, states: Vec::new(), base: 0, offsets: Vec::new(), count: 0 }
    }

    #[inline]
    pub(crate) fn state(&mut self, state: &[u64]) -> Result<(), E> {
        self.count += 1;
        self.states.extend(state.iter().copied());
        if size_of_val(&self.states[..]) >= LIST_BYTES { self.flush() } else { Ok(()) }
    }

    pub(crate) fn rank(&mut self, rank: u64) -> Result<(), E> {
        self.count += 1;
        self.make_room(rank).map(|()| self.offsets.push(rank as u32))
    }

    /// The ranks of a bitmap that begins at `first`, and does not pass a multiple of 2^32.
    pub(crate) fn bitmap(&mut self, first: u64, words: &[u64]) -> Result<(), E> {
        for (base, words) in (first..).step_by(64 * BITS_WORDS).zip(words.chunks(BITS_WORDS)) {
            let ones: u32 = words.iter().map(|word| word.count_ones()).sum();
            self.count += u64::from(ones);
            if ones as usize > 2 * words.len() {
                (self.take)(Block { form: Form::Bits, base, bytes: bytemuck::cast_slice(words) })?;
            } else if ones > 0 {
                self.make_room(base)?;
                list_ones(words, base, &mut self.offsets, |rank| rank as u32);
            }
        }
        Ok(())
    }

    fn make_room(&mut self, rank: u64) -> Result<(), E> {
        if rank >> 32 << 32 != self.base || size_of_val(&self.offsets[..]) >= LIST_BYTES {
            self.flush()?;
            self.base = rank >> 32 << 32;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), E> {
        let lists =
            [(Form::States, bytemuck::cast_slice(&self.states)), (Form::Ranks, bytemuck::cast_slice(&self.offsets))];
        for (form, bytes) in lists.into_iter().filter(|(_, bytes): &(_, &[u8])| !bytes.is_empty()) {
            (self.take)(Block { form, base: self.base, bytes })?;
        }
        self.states.clear();
        self.offsets.clear();
        Ok(())
    }

    /// Hands on the rest, and says how many states there were.
    pub(crate) fn finish(mut self) -> Result<u64, E> {
        self.flush().map(|()| self.count)
    }
}
