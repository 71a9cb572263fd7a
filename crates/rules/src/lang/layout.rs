//! Packs a state into words, each integer, character or boolean in the fewest whole bits that its domain needs.
//!
//! A variable that does not fit in the rest of a word begins a new one, and no lane crosses from one word to the next.
//! So a small variable is one shift and mask away. A list is an array of its capacity, whose unused elements are blank
//! so that equal lists are equal words, and its length is a field of its own.

use fewest_search::{Lanes, Numbering};

use super::diagnostic::brief;
use super::domain::{Coding, Domain};
use super::literal::Literal;
use super::source::Span;
use super::value::{Value, View};

/// A state variable.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) domain: Domain,
    pub(crate) lanes: Lanes,
    /// For each level that is a list, the lengths of those lists.
    pub(crate) lengths: Vec<Field>,
}

/// Why a value cannot be packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    /// It has left a range or `one_of`, or is too long for a list.
    Outside,
    /// It is no ordering of its arrangement.
    Broken,
}

impl Field {
    pub(crate) fn bits(&self) -> usize {
        self.domain.coding().bits() as usize
    }

    /// The word and the shift of each lane.
    pub(crate) fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let lanes = self.lanes;
        (0..lanes.count()).map(move |lane| lanes.place(lane))
    }

    pub(crate) fn mask(&self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits() as u32).unwrap_or(0)
    }

    /// Writes `value`, which has the domain's lengths, over this variable's lanes.
    pub(crate) fn pack(&self, value: &Value, words: &mut [u64]) -> Result<(), Misfit> {
        if let View::Int(scalar) = value.view() {
            return self.pack_leaves(&[scalar], words);
        }
        let (mut leaves, mut lengths) = (Vec::with_capacity(self.lanes.count()), vec![Vec::new(); self.lengths.len()]);
        if self.lengths.is_empty() {
            value.view().for_each_leaf(&mut |leaf| leaves.push(leaf));
        } else {
            pad(&self.domain, Some(value.view()), &self.domain.blank(), &mut leaves, &mut lengths);
        }
        self.lengths.iter().zip(lengths).try_for_each(|(field, lengths)| field.pack_leaves(&lengths, words))?;
        self.pack_leaves(&leaves, words)
    }

    /// The same where its lanes hold an `old` value. Of a large array, only what differs from that is written.
    pub(crate) fn repack(&self, old: &Value, value: &Value, words: &mut [u64]) -> Result<(), Misfit> {
        let is_plain = self.lengths.is_empty() && self.domain.counts().is_none() && self.bits() > 0;
        if is_plain && self.lanes.count() > 64 {
            self.patch([old.view(), value.view()], 0..self.lanes.count(), words)
        } else {
            self.pack(value, words)
        }
    }

    fn patch(&self, [old, new]: [View; 2], lanes: std::ops::Range<usize>, words: &mut [u64]) -> Result<(), Misfit> {
        if let View::Int(leaf) = new {
            let (code, (word, shift)) = (self.domain.coding().encode(leaf), self.lanes.place(lanes.start));
            words[word] = words[word] & !(self.mask() << shift) | code.ok_or(Misfit::Outside)? << shift;
            return Ok(());
        }
        let each = lanes.len() / new.len();
        let mut parts = old.items().zip(new.items()).zip(lanes.step_by(each)).filter(|((old, new), _)| old != new);
        parts.try_for_each(|((old, new), first)| self.patch([old, new], first..first + each, words))
    }

    /// Writes some leaves over its own lanes.
    pub(crate) fn pack_leaves(&self, leaves: &[i64], words: &mut [u64]) -> Result<(), Misfit> {
        let (coding, counts) = (self.domain.coding(), self.domain.counts());
        let fits = leaves.len() == self.lanes.count()
            && match *coding {
                // Native code packs a large array here after every move, so the usual case has a loop of its own.
                Coding::Range(low, high) => {
                    let encode = |leaf: i64| leaf.wrapping_sub(low) as u64;
                    leaves.iter().fold(true, |fits, leaf| fits & (low..=high).contains(leaf))
                        && self.write(leaves, encode, words)
                }
                Coding::Listed(_) => {
                    leaves.iter().all(|&leaf| coding.encode(leaf).is_some())
                        && self.write(leaves, |leaf| coding.encode(leaf).unwrap_or(0), words)
                }
            };
        if fits { Ok(()) } else { Err(if counts.is_some() { Misfit::Broken } else { Misfit::Outside }) }
    }

    /// Writes the code of each leaf, and says whether the rows are still arrangements, if they must be.
    #[inline]
    fn write(&self, leaves: &[i64], encode: impl Fn(i64) -> u64, words: &mut [u64]) -> bool {
        let (bits, (mut word, mut shift), mut rest) = (self.bits(), self.lanes.place(0), leaves);
        while bits > 0 && !rest.is_empty() {
            let (own, later) = rest.split_at(rest.len().min((64 - shift) / bits));
            let codes = own.iter().rfold(0u64, |codes, &leaf| codes.wrapping_shl(bits as u32) | encode(leaf));
            words[word] = words[word] & !(u64::MAX >> (64 - own.len() * bits) << shift) | codes << shift;
            (word, shift, rest) = (word + 1, 0, later);
        }
        self.domain.counts().is_none_or(|counts| {
            leaves.chunks(self.domain.row().max(1)).all(|row| {
                let mut found = vec![0; counts.len()];
                row.iter().for_each(|&leaf| found[encode(leaf) as usize] += 1);
                found == counts
            })
        })
    }

    fn unpack(&self, words: &[u64]) -> Value {
        let full = |field: &Self| field.domain.assemble(&mut field.leaves(words));
        if self.lengths.is_empty() {
            return full(self);
        }
        let lengths = Vec::from_iter(self.lengths.iter().map(full));
        trimmed(full(self).view(), &Vec::from_iter(lengths.iter().map(Value::view)))
    }

    pub(crate) fn leaves(&self, words: &[u64]) -> impl Iterator<Item = i64> {
        let (coding, mask) = (self.domain.coding(), self.mask());
        self.places().map(move |(word, shift)| coding.decode(words[word] >> shift & mask))
    }
}

/// Appends the leaves of a value, or of an unused element, as they are stored, and the lengths of its lists.
fn pad(domain: &Domain, value: Option<View>, blank: &[i64], leaves: &mut Vec<i64>, mut lengths: &mut [Vec<i64>]) {
    let (&Domain::Array { ref element, length } | &Domain::List { ref element, capacity: length }) = domain else {
        return match value {
            Some(value) => value.for_each_leaf(&mut |leaf| leaves.push(leaf)),
            None => leaves.extend(blank),
        };
    };
    let used = value.map_or(0, View::len);
    if let Domain::List { .. } = domain {
        lengths[0].push(used as i64);
        lengths = &mut lengths[1..];
    }
    for place in 0..length {
        pad(element, value.filter(|_| place < used).map(|value| value.get(place)), blank, leaves, lengths);
    }
}

/// A value whose lists are full, cut to their `lengths`. Those of a level are one number once that level is reached.
fn trimmed(full: View, lengths: &[View]) -> Value {
    let (used, inner) = match lengths {
        [] => return full.to_value(),
        [View::Int(used), inner @ ..] => (*used as usize, inner),
        inner => (full.len(), inner),
    };
    let element = |place| trimmed(full.get(place), &Vec::from_iter(inner.iter().map(|lengths| lengths.get(place))));
    (0..used).map(element).collect()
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
        let lengths = domain.list_lengths().into_iter().map(|domain| self.lay_out(name, span, domain)).collect();
        let field = self.lay_out(name, span, domain);
        self.fields.push(Field { lengths, ..field });
    }

    fn lay_out(&mut self, name: &str, span: Span, domain: Domain) -> Field {
        let (bits, leaves) = (domain.coding().bits() as usize, domain.leaves());
        let first_bit = match bits * leaves {
            0 => 0,
            total if self.end % 64 + total > 64 => self.end.next_multiple_of(64),
            _ => self.end,
        };
        let lanes = Lanes::new(first_bit, bits, leaves);
        let field = Field { name: name.into(), span, domain, lanes, lengths: Vec::new() };
        let last = field.places().last();
        self.end = self.end.max(last.map_or(0, |(word, shift)| 64 * word + shift + bits));
        field
    }

    /// All that has lanes: the variables, and then the lengths of their lists.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.fields.iter().flat_map(|field| &field.lengths))
    }

    pub(crate) fn part(&self, index: usize) -> &Field {
        self.parts().nth(index).expect("it is the place of a part")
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
        self.parts().filter(|field| field.bits() > 0).try_fold(Numbering::default(), |numbering, field| {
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
