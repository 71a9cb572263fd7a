//! Where the fields of a packed state lie. Whatever packs or unpacks a state asks here.

/// Where a row of equal fields lies in a packed state. A lane that would cross into the next word begins there instead.
///
/// ```
/// let lanes = fewest_search::Lanes::new(50, 5, 20);
/// assert_eq!([1, 2, 14].map(|lane| lanes.place(lane)), [(0, 55), (1, 0), (2, 0)]);
/// assert_eq!([0, 1, 2, 3].map(|word| lanes.in_word(word)), [0..2, 2..14, 14..20, 20..20]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub(super) first_bit: usize,
    pub(super) bits: usize,
    pub(super) count: usize,
}

impl Lanes {
    /// `count` fields of `bits` bits, the first at `first_bit`. Bit 64 is the lowest of the second word.
    pub fn new(first_bit: usize, bits: usize, count: usize) -> Self {
        Self { first_bit, bits, count }
    }

    /// How many there are.
    #[inline]
    pub fn count(self) -> usize {
        self.count
    }

    /// The word that holds a lane, and the lane's shift in it.
    #[inline]
    pub fn place(self, lane: usize) -> (usize, usize) {
        let (word, shift) = (self.first_bit / 64, self.first_bit % 64 + lane * self.bits);
        if shift + self.bits <= 64 {
            return (word, shift);
        }
        let later = lane - self.in_first_word();
        (word + 1 + later / self.per_word(), later % self.per_word() * self.bits)
    }

    /// The lanes that a word holds.
    pub fn in_word(self, word: usize) -> std::ops::Range<usize> {
        let before = |word: usize| match word.saturating_sub(self.first_bit / 64) {
            0 => 0,
            _ if self.bits == 0 => self.count,
            words => self.count.min(self.in_first_word() + (words - 1) * self.per_word()),
        };
        before(word)..before(word + 1)
    }

    /// How many lanes fill a word.
    #[inline]
    pub fn per_word(self) -> usize {
        64 / self.bits.clamp(1, 64)
    }

    #[inline]
    fn in_first_word(self) -> usize {
        (64 - self.first_bit % 64) / self.bits.max(1)
    }
}
