//! Packs a state into words, each integer, character or boolean in the fewest whole bits that its domain needs.
//!
//! A variable that does not fit in the rest of a word begins a new one, and no lane crosses from one word to the next.
//! So a small variable is one shift and mask away.

use fewest_search::{Lanes, Numbering};

use super::diagnostic::brief;
use super::domain::Domain;
use super::literal::Literal;
use super::source::Span;
use super::value::Value;

/// A state variable.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) domain: Domain,
    pub(crate) lanes: Lanes,
}

/// Why a value cannot be packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    /// It has left a range or `one_of`.
    Outside,
    /// It is no ordering of its arrangement.
    Broken,
}

impl Field {
    pub(crate) fn bits(&self) -> usize {
        self.domain.coding().bits() as usize
    }

    /// The word and the shift of each lane.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let lanes = self.lanes;
        (0..self.domain.leaves()).map(move |lane| lanes.place(lane))
    }

    fn mask(&self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits() as u32).unwrap_or(0)
    }

    /// Writes `value`, which has the domain's lengths, over this variable's lanes.
    pub(crate) fn pack(&self, value: &Value, words: &mut [u64]) -> Result<(), Misfit> {
        self.pack_leaves(|mut visit| value.view().for_each_leaf(&mut visit), words)
    }

    /// The same for the leaves that `walk` shows.
    pub(crate) fn pack_leaves(&self, walk: impl FnOnce(&mut dyn FnMut(i64)), words: &mut [u64]) -> Result<(), Misfit> {
        let (coding, counts, row) = (self.domain.coding(), self.domain.counts(), self.domain.row());
        let (mask, mut places) = (self.mask(), self.places());
        let (mut fits, mut left, mut place_in_row) = (true, Vec::new(), 0);
        walk(&mut |leaf| match (coding.encode(leaf), places.next()) {
            (Some(code), Some((word, shift))) => {
                words[word] = words[word] & !(mask << shift) | code << shift;
                if let Some(counts) = counts {
                    if place_in_row == 0 {
                        counts.clone_into(&mut left);
                    }
                    fits &= left[code as usize] > 0;
                    left[code as usize] = left[code as usize].saturating_sub(1);
                    place_in_row = (place_in_row + 1) % row;
                }
            }
            _ => fits = false,
        });
        if fits { Ok(()) } else { Err(if counts.is_some() { Misfit::Broken } else { Misfit::Outside }) }
    }

    fn unpack(&self, words: &[u64]) -> Value {
        self.domain.assemble(&mut self.leaves(words))
    }

    pub(crate) fn leaves(&self, words: &[u64]) -> impl Iterator<Item = i64> {
        let (coding, mask) = (self.domain.coding(), self.mask());
        self.places().map(move |(word, shift)| coding.decode(words[word] >> shift & mask))
    }
}

impl PartialEq for Field {
    /// Where it is declared makes no difference to a state.
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.domain) == (&other.name, &other.domain)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    pub(crate) fields: Vec<Field>,
    /// The first bit that is free. All from here on are 0.
    pub(crate) end: usize,
}

impl Layout {
    pub(crate) fn add(&mut self, name: &str, span: Span, domain: Domain) {
        let (bits, leaves) = (domain.coding().bits() as usize, domain.leaves());
        let first_bit = match bits * leaves {
            0 => 0,
            total if self.end % 64 + total > 64 => self.end.next_multiple_of(64),
            _ => self.end,
        };
        let field = Field { name: name.into(), span, domain, lanes: Lanes::new(first_bit, bits, leaves) };
        let last = field.places().last();
        self.end = self.end.max(last.map_or(0, |(word, shift)| 64 * word + shift + bits));
        self.fields.push(field);
    }

    pub(crate) fn words(&self) -> usize {
        self.end.div_ceil(64).max(1)
    }

    pub(crate) fn unpack(&self, words: &[u64]) -> impl Iterator<Item = Value> {
        self.fields.iter().map(|field| field.unpack(words))
    }

    pub(crate) fn literals(&self, values: impl Iterator<Item = Value>) -> impl Iterator<Item = (&str, Literal)> {
        self.fields
            .iter()
            .zip(values)
            .map(|(field, value)| (field.name.as_str(), Literal::new(&value, &field.domain.ty())))
    }

    /// A state in one line, for a message.
    pub(crate) fn describe(&self, values: impl Iterator<Item = Value>) -> String {
        brief(Vec::from_iter(self.literals(values).map(|(name, value)| format!("{name} = {value}"))).join(", "))
    }

    /// Numbers the states, if they are few enough.
    pub(crate) fn numbering(&self) -> Option<Numbering> {
        self.fields.iter().filter(|field| field.bits() > 0).try_fold(Numbering::default(), |numbering, field| {
            let (domain, bits) = (&field.domain, field.bits());
            let Some(counts) = domain.counts().filter(|_| domain.row() > 0) else {
                let radix = domain.coding().largest_code().checked_add(1)?;
                return numbering.digits(field.lanes, radix);
            };
            let mut rows = field.places().step_by(domain.row());
            rows.try_fold(numbering, |numbering, (word, shift)| {
                numbering.arrangement(Lanes::new(64 * word + shift, bits, domain.row()), counts)
            })
        })
    }
}
