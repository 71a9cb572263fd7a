//! A state as a row of variables with few values each, and where those lie in its packed words.

use std::ops::Range;

use super::set::Set;

/// Where a scalar lies in a packed state.
#[derive(Clone, Copy)]
pub struct Bits {
    /// The place of its word.
    pub word: usize,
    /// Its lowest bit there.
    pub shift: u32,
    /// As many ones as it has bits.
    pub mask: u64,
}

impl Bits {
    /// Whether another scalar begins where this one ends.
    pub fn is_just_below(self, other: Self) -> bool {
        (self.word, self.shift + self.mask.count_ones()) == (other.word, other.shift)
    }

    /// Both as one, if it is just below the other.
    pub fn joined(self, other: Self) -> Self {
        Self { mask: self.mask | other.mask << self.mask.count_ones(), ..self }
    }

    /// Its value in a state.
    #[inline]
    pub fn read(self, words: &[u64]) -> u64 {
        words[self.word] >> self.shift & self.mask
    }

    /// Gives it a value.
    #[inline]
    pub fn write(self, value: u64, words: &mut [u64]) {
        words[self.word] = words[self.word] & !(self.mask << self.shift) | value << self.shift;
    }
}

/// A scalar of the state, or how often one element occurs in a bag.
#[derive(Clone)]
pub struct Variable {
    /// The field that it belongs to.
    pub field: usize,
    /// How many values it has: in a [`Task`](super::Task), at most [`Set::MOST`].
    pub values: usize,
    /// `None` for a count of a bag.
    pub bits: Option<Bits>,
}

/// Some variables that the front end has one name for, such as an array.
#[derive(Clone)]
pub struct Field {
    /// That name.
    pub name: String,
    /// Each value of its leaves, as the front end would write it.
    pub value_names: Vec<String>,
    /// The variables of its scalars, or of a bag's counts.
    pub leaves: Range<usize>,
    /// For each level that is a list, the variables of their lengths.
    pub lengths: Vec<Range<usize>>,
    /// If its rows only ever hold the same values in another order.
    pub arrangement: Option<Arrangement>,
    /// If it is kept sorted, and so is known by its counts.
    pub bag: Option<Bag>,
}

/// An invariant of a field: each row of its leaves holds each value so often.
#[derive(Clone)]
pub struct Arrangement {
    /// The leaves of a row.
    pub row: usize,
    /// By value.
    pub counts: Vec<u64>,
}

/// How the sorted members of a bag are packed. A member's number has its scalars as digits, the highest first.
#[derive(Clone)]
pub struct Bag {
    /// Where the scalars of all members lie.
    pub bits: Vec<Bits>,
    /// The scalars of one member.
    pub leaves: usize,
    /// The values of a scalar.
    pub radix: usize,
}

/// The variables of a task.
#[derive(Clone)]
pub struct Variables {
    /// The words of a packed state.
    pub words: usize,
    /// Field after field.
    pub all: Vec<Variable>,
    /// In the front end's order.
    pub fields: Vec<Field>,
}

impl Field {
    /// A field of plain scalars.
    pub fn of(name: String, value_names: Vec<String>, leaves: Range<usize>) -> Self {
        Self { name, value_names, leaves, lengths: Vec::new(), arrangement: None, bag: None }
    }
}

impl Variables {
    /// Variables of so many values each, in one nameless field. The widest are placed first, so few bits are left over.
    pub fn packed(sizes: &[usize]) -> Self {
        let mut all = Vec::from_iter(sizes.iter().map(|&values| Variable { field: 0, values, bits: None }));
        let width = |variable: &Variable| variable.values.next_power_of_two().trailing_zeros().max(1);
        let mut widest = Vec::from_iter(&mut all);
        widest.sort_by_key(|variable| std::cmp::Reverse(width(variable)));
        let mut used = vec![0];
        for alike in widest.chunk_by_mut(|a, b| width(a) == width(b)) {
            let (count, mut word) = (width(alike[0]), 0);
            for variable in alike {
                word += used[word..].iter().take_while(|&&bits| bits + count > u64::BITS).count();
                used.resize(used.len().max(word + 1), 0);
                variable.bits = Some(Bits { word, shift: used[word], mask: (1 << count) - 1 });
                used[word] += count;
            }
        }
        Self { words: used.len(), fields: vec![Field::of(String::new(), Vec::new(), 0..all.len())], all }
    }

    /// All the values of a variable.
    pub fn full(&self, variable: usize) -> Set {
        Set::below(self.all[variable].values)
    }

    /// Some of these variables, the first ones first, whose values have at most so many combinations.
    pub(crate) fn fitting(&self, variables: impl Iterator<Item = usize>, mut most: u64) -> Vec<usize> {
        variables
            .filter(|&variable| {
                Some(most / self.all[variable].values as u64).filter(|&left| left > 0).map(|left| most = left).is_some()
            })
            .collect()
    }

    pub(crate) fn field(&self, variable: usize) -> &Field {
        &self.fields[self.all[variable].field]
    }

    /// The values of a packed state.
    pub fn read(&self, words: &[u64]) -> Vec<u8> {
        self.unpack(words, |value| value as u8)
    }

    /// The same where they may be more than bytes.
    pub fn read_wide(&self, words: &[u64]) -> Vec<u32> {
        self.unpack(words, |value| value as u32)
    }

    #[inline]
    fn unpack<T: std::ops::AddAssign>(&self, words: &[u64], narrow: impl Fn(u64) -> T) -> Vec<T> {
        let mut values =
            Vec::from_iter(self.all.iter().map(|variable| narrow(variable.bits.map_or(0, |bits| bits.read(words)))));
        for (index, field) in self.fields.iter().enumerate() {
            self.members(index, words).for_each(|element| values[field.leaves.start + element] += narrow(1));
        }
        values
    }

    /// The packed state of some values. A bag whose counts do not add up to its length gets only some of its members.
    pub fn pack<T: Copy + Into<u64>>(&self, values: &[T]) -> Vec<u64> {
        let mut words = vec![0; self.words];
        let scalars = self.all.iter().zip(values).filter_map(|(variable, &value)| Some((variable.bits?, value)));
        scalars.for_each(|(bits, value)| bits.write(value.into(), &mut words));
        for (counts, bag) in self.fields.iter().filter_map(|field| Some((field.leaves.clone(), field.bag.as_ref()?))) {
            let members =
                (0..).zip(&values[counts]).flat_map(|(number, &count)| (0..count.into()).map(move |_| number));
            for (scalars, mut number) in bag.bits.chunks(bag.leaves).zip(members) {
                for bits in scalars.iter().rev() {
                    bits.write(number % bag.radix as u64, &mut words);
                    number /= bag.radix as u64;
                }
            }
        }
        words
    }

    /// The number of each member of a bag, which rises with its value. Any other field has none.
    pub(crate) fn members(&self, field: usize, words: &[u64]) -> impl Iterator<Item = usize> {
        let bag = self.fields[field].bag.as_ref();
        let (bits, leaves, radix) = bag.map_or((&[][..], 1, 0), |bag| (&bag.bits, bag.leaves, bag.radix));
        bits.chunks(leaves)
            .map(move |bits| bits.iter().fold(0, |number, bits| number * radix + bits.read(words) as usize))
    }

    /// If a variable lies in an arrangement: the variables of its row, and how often each value occurs there.
    pub fn arrangement(&self, variable: usize) -> Option<(Range<usize>, &[u64])> {
        let Field { leaves, arrangement, .. } = self.field(variable);
        let Arrangement { row, counts } = arrangement.as_ref().filter(|_| leaves.contains(&variable))?;
        let first = variable - (variable - leaves.start) % row;
        Some((first..first + row, counts))
    }

    /// Narrows the set of a variable, and those of the rest of its arrangement with it. `note` sees each variable that
    /// changes. Returns `false` if it is plain that no state is left.
    pub fn narrow(&self, sets: &mut [Set], variable: usize, to: Set, note: &mut impl FnMut(usize)) -> bool {
        let lost = std::mem::replace(&mut sets[variable], to) - to;
        note(variable);
        let Some((row, counts)) = self.arrangement(variable) else { return !to.is_empty() };
        let holders = |sets: &[Set], value| row.clone().filter(|&variable| sets[variable].has(value)).count() as u64;
        if to.is_empty() || lost.only().is_some_and(|value| holders(sets, value) < counts[usize::from(value)]) {
            return false;
        }
        let mut fixed = Vec::from_iter(to.only());
        while let Some(value) = fixed.pop() {
            let (only, count) = (Set::of(value), counts[usize::from(value)]);
            let taken = row.clone().filter(|&variable| sets[variable] == only).count() as u64;
            if taken > count {
                return false;
            }
            for other in row.clone().filter(|_| taken == count) {
                if sets[other] != only && sets[other].has(value) {
                    sets[other] = sets[other] - only;
                    note(other);
                    fixed.extend(sets[other].only());
                }
            }
        }
        true
    }

    /// Some rising variables by their names. Those of a nested array are counted through its rows.
    pub(crate) fn describe(&self, variables: &[usize]) -> String {
        let runs = variables.chunk_by(|&a, &b| a + 1 == b && self.all[a].field == self.all[b].field).map(|run| {
            let Field { name, leaves, .. } = self.field(run[0]);
            let (first, end) =
                (run[0] - leaves.start, (run[0] + run.len()).min(leaves.end).saturating_sub(leaves.start));
            match end.saturating_sub(first) {
                0 => format!("len({name})"),
                count if count == leaves.len() => name.clone(),
                1 => format!("{name}[{first}]"),
                _ => format!("{name}[{first}..{end}]"),
            }
        });
        Vec::from_iter(runs).join(", ")
    }
}
