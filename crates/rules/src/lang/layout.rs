//! Packs a state into words, each integer, character or boolean in the fewest whole bits that its domain needs.
//!
//! A variable that does not fit in the rest of a word begins a new one, and no lane crosses from one word to the next.
//! So a small variable is one shift and mask away.

use fewest_search::{Lanes, Numbering};

use crate::lang::diagnostic::{Span, brief};
use crate::lang::ir::Type;
use crate::lang::literal::Literal;
use crate::lang::value::Value;

/// The values that a lane can hold. Codes count them from 0, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    /// Both bounds belong.
    Range(i64, i64),
    Listed(Vec<i64>),
}

impl Coding {
    /// From distinct, ascending values.
    pub(crate) fn of(values: Vec<i64>) -> Self {
        match values[..] {
            [first, .., last] | [first @ last] if last.abs_diff(first) == values.len() as u64 - 1 => {
                Self::Range(first, last)
            }
            _ => Self::Listed(values),
        }
    }

    pub(crate) fn largest_code(&self) -> u64 {
        match self {
            Self::Range(low, high) => high.abs_diff(*low),
            Self::Listed(values) => values.len().saturating_sub(1) as u64,
        }
    }

    pub(crate) fn bits(&self) -> u32 {
        u64::BITS - self.largest_code().leading_zeros()
    }

    pub(crate) fn encode(&self, value: i64) -> Option<u64> {
        match self {
            Self::Range(low, high) => (low..=high).contains(&&value).then(|| value.abs_diff(*low)),
            Self::Listed(values) => values.binary_search(&value).ok().map(|code| code as u64),
        }
    }

    fn decode(&self, code: u64) -> i64 {
        match self {
            Self::Range(low, _) => low.wrapping_add_unsigned(code),
            Self::Listed(values) => values[code as usize],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub(crate) ty: Type,
    /// The length of each level, the outermost first.
    pub(crate) lengths: Vec<usize>,
    pub(crate) coding: Coding,
    /// For an arrangement, which is then the innermost level: how often each code occurs in a row.
    pub(crate) counts: Option<Vec<u64>>,
}

impl Domain {
    pub(crate) fn leaves(&self) -> usize {
        self.lengths.iter().product()
    }

    /// The length of the innermost level.
    pub(crate) fn row(&self) -> usize {
        self.lengths.last().copied().unwrap_or(1)
    }

    pub(crate) fn has_lengths_of(&self, value: &Value) -> bool {
        fn fits(value: &Value, lengths: &[usize]) -> bool {
            lengths.split_first().is_none_or(|(&length, rest)| {
                value.items().len() == length && value.items().iter().all(|item| fits(item, rest))
            })
        }
        fits(value, &self.lengths)
    }

    /// As a model would write it, near enough.
    pub(crate) fn describe(&self) -> String {
        let scalar = Type { depth: 0, ..self.ty };
        let values = |codes: &mut dyn Iterator<Item = u64>| {
            brief(Literal::new(
                &codes.take(400).map(|code| Value::Int(self.coding.decode(code))).collect(),
                scalar.array(),
            ))
        };
        let (mut text, levels) = match (&self.counts, &self.coding) {
            (Some(counts), _) => {
                let mut codes = (0..).zip(counts).flat_map(|(code, &count)| std::iter::repeat_n(code, count as usize));
                (format!("arrangement({})", values(&mut codes)), self.lengths.len() - 1)
            }
            (_, Coding::Range(0, 1)) if scalar == Type::BOOL => ("bool".into(), self.lengths.len()),
            (_, Coding::Range(low, high)) if scalar == Type::INT => (format!("{low}..={high}"), self.lengths.len()),
            (_, Coding::Listed(values)) if values.is_empty() => ("no values".into(), self.lengths.len()),
            _ => (format!("one_of({})", values(&mut (0..=self.coding.largest_code()))), self.lengths.len()),
        };
        for length in self.lengths[..levels].iter().rev() {
            text = format!("[{text}; {length}]");
        }
        text
    }
}

/// A state variable.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) domain: Domain,
    pub(crate) first_bit: usize,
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
        self.domain.coding.bits() as usize
    }

    /// The word and the shift of each lane.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let bits = self.bits();
        let next = move |&bit: &usize| Some(if bit % 64 + 2 * bits > 64 { (bit / 64 + 1) * 64 } else { bit + bits });
        std::iter::successors(Some(self.first_bit), next).map(|bit| (bit / 64, bit % 64))
    }

    pub(crate) fn mask(&self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits() as u32).unwrap_or(0)
    }

    /// Writes `value`, which has the domain's lengths, over this variable's lanes.
    pub(crate) fn pack(&self, value: &Value, words: &mut [u64]) -> Result<(), Misfit> {
        self.pack_leaves(|mut visit| value.for_each_leaf(&mut visit), words)
    }

    /// The same for the leaves that `walk` shows.
    pub(crate) fn pack_leaves(&self, walk: impl FnOnce(&mut dyn FnMut(i64)), words: &mut [u64]) -> Result<(), Misfit> {
        let (Domain { coding, counts, .. }, mask, mut places) = (&self.domain, self.mask(), self.places());
        let (mut fits, mut left, mut place_in_row) = (true, Vec::new(), 0);
        walk(&mut |leaf| match (coding.encode(leaf), places.next()) {
            (Some(code), Some((word, shift))) => {
                words[word] = words[word] & !(mask << shift) | code << shift;
                if let Some(counts) = counts {
                    if place_in_row == 0 {
                        left.clone_from(counts);
                    }
                    fits &= left[code as usize] > 0;
                    left[code as usize] = left[code as usize].saturating_sub(1);
                    place_in_row = (place_in_row + 1) % self.domain.row();
                }
            }
            _ => fits = false,
        });
        if fits { Ok(()) } else { Err(if counts.is_some() { Misfit::Broken } else { Misfit::Outside }) }
    }

    fn unpack(&self, words: &[u64]) -> Value {
        fn build(lengths: &[usize], leaves: &mut impl Iterator<Item = Value>) -> Value {
            match lengths {
                [] => leaves.next().unwrap_or(Value::Int(0)),
                [length, rest @ ..] => (0..*length).map(|_| build(rest, leaves)).collect(),
            }
        }
        build(&self.domain.lengths, &mut self.leaves(words).map(Value::Int))
    }

    pub(crate) fn leaves(&self, words: &[u64]) -> impl Iterator<Item = i64> {
        let (coding, mask) = (&self.domain.coding, self.mask());
        self.places().take(self.domain.leaves()).map(move |(word, shift)| coding.decode(words[word] >> shift & mask))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) fields: Vec<Field>,
    /// The first bit that is free.
    end: usize,
}

impl Layout {
    pub(crate) fn add(&mut self, name: &str, span: Span, domain: Domain) -> &Field {
        let (bits, leaves) = (domain.coding.bits() as usize, domain.leaves());
        let first_bit = match bits * leaves {
            0 => 0,
            total if self.end % 64 + total > 64 => self.end.next_multiple_of(64),
            _ => self.end,
        };
        let field = Field { name: name.into(), span, domain, first_bit };
        let last = field.places().take(leaves).last();
        self.end = self.end.max(last.map_or(0, |(word, shift)| 64 * word + shift + bits));
        self.fields.push_mut(field)
    }

    pub(crate) fn words(&self) -> usize {
        self.end.div_ceil(64).max(1)
    }

    /// The bits of a word that are in use, which begin at its lowest.
    pub(crate) fn used_bits(&self, word: usize) -> usize {
        self.end.saturating_sub(64 * word).min(64)
    }

    pub(crate) fn unpack(&self, words: &[u64]) -> impl Iterator<Item = Value> {
        self.fields.iter().map(|field| field.unpack(words))
    }

    pub(crate) fn literals(&self, values: impl Iterator<Item = Value>) -> impl Iterator<Item = (&str, Literal)> {
        self.fields
            .iter()
            .zip(values)
            .map(|(field, value)| (field.name.as_str(), Literal::new(&value, field.domain.ty)))
    }

    /// A state in one line, for a message.
    pub(crate) fn describe(&self, values: impl Iterator<Item = Value>) -> String {
        brief(Vec::from_iter(self.literals(values).map(|(name, value)| format!("{name} = {value}"))).join(", "))
    }

    /// Numbers the states, if they are few enough.
    pub(crate) fn numbering(&self) -> Option<Numbering> {
        self.fields.iter().filter(|field| field.bits() > 0).try_fold(Numbering::default(), |numbering, field| {
            let (domain, bits) = (&field.domain, field.bits());
            let Some(counts) = domain.counts.as_ref().filter(|_| domain.row() > 0) else {
                let radix = domain.coding.largest_code().checked_add(1)?;
                return numbering.digits(Lanes::new(field.first_bit, bits, domain.leaves()), radix);
            };
            let mut rows = field.places().take(domain.leaves()).step_by(domain.row());
            rows.try_fold(numbering, |numbering, (word, shift)| {
                numbering.arrangement(Lanes::new(64 * word + shift, bits, domain.row()), counts)
            })
        })
    }
}
