//! The nodes of a graph, and which of them a user means.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::number::Decimal;

/// The nodes of a graph. They have numbers, or else names and are numbered from 0 as they first appear.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    /// Those that the file announces.
    pub(super) announced: Option<RangeInclusive<i64>>,
    /// A bit for each small number that has been seen, and the other numbers.
    small: Vec<u64>,
    large: HashSet<i64>,
    pub(super) names: IndexSet<Box<str>, RandomState>,
}

/// The numbers below this are small.
const SMALL: i64 = 1 << 26;

/// What an entry of a set takes, with its share of the table while that doubles.
const NUMBER_BYTES: usize = 32;
const NAME_BYTES: usize = 112;

impl Nodes {
    /// For a number of 0 or more.
    #[inline]
    pub(super) fn add_number(&mut self, number: i64, budget: &Budget) -> Result<()> {
        match usize::try_from(number / 64).ok().and_then(|word| self.small.get_mut(word)) {
            Some(word) => *word |= 1 << (number % 64),
            None => self.add_new_number(number, budget)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn add_new_number(&mut self, number: i64, budget: &Budget) -> Result<()> {
        if number >= SMALL {
            return if self.large.insert(number) { budget.take(NUMBER_BYTES) } else { Ok(()) };
        }
        while self.small.len() <= number as usize / 64 {
            budget.push(&mut self.small, 0)?;
        }
        self.small[number as usize / 64] |= 1 << (number % 64);
        Ok(())
    }

    /// Its number, and whether it is new.
    pub(super) fn add_name(&mut self, name: &str, budget: &Budget) -> Result<(i64, bool)> {
        if let Some(number) = self.names.get_index_of(name) {
            return Ok((number as i64, false));
        }
        budget.take(NAME_BYTES + name.len())?;
        Ok((self.names.insert_full(name.into()).0 as i64, true))
    }

    pub(super) fn has_number(&self, number: i64) -> bool {
        match &self.announced {
            Some(announced) => announced.contains(&number),
            None if !(0..SMALL).contains(&number) => self.large.contains(&number),
            None => self.small.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1),
        }
    }

    /// The greatest number that has been seen, or -1.
    pub(super) fn highest(&self) -> i64 {
        let small = self.small.last().map_or(-1, |word| 64 * self.small.len() as i64 - 1 - word.leading_zeros() as i64);
        self.large.iter().copied().fold(small, i64::max)
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        let small = || self.small.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        let seen = || small() + (self.large.len() + self.names.len()) as u64;
        self.announced.as_ref().map_or_else(seen, |all| (all.end() - all.start()).wrapping_add(1) as u64)
    }

    /// By their numbers. There are none if the file has numbered its nodes itself.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// The number of the node that is written so. A name may be in another letter case, if that leaves only one.
    pub fn find(&self, written: &str) -> Result<i64> {
        let written = written.trim();
        let (found, known) = if self.names.is_empty() {
            let number = Decimal::parse(written).and_then(|number| number.exact().ok());
            let known = match &self.announced {
                _ if self.count() == 0 => "it is empty".into(),
                Some(all) => format!("its nodes are {} to {}", all.start(), all.end()),
                None => format!("its nodes are the numbers in its edges, up to {}", self.highest()),
            };
            (number.filter(|&number| self.has_number(number)), known)
        } else {
            let in_any_case = || {
                let lower = written.to_lowercase();
                let mut alike = self.names().enumerate().filter(|(_, name)| name.to_lowercase() == lower);
                alike.next().filter(|_| alike.next().is_none()).map(|(number, _)| number)
            };
            let examples = Vec::from_iter(self.names().take(2).map(quoted)).join(" and ");
            let number = self.names.get_index_of(written).or_else(in_any_case);
            (number.map(|number| number as i64), format!("its nodes have names, such as {examples}"))
        };
        found.ok_or_else(|| Error::new(format!("the graph has no node {}: {known}", quoted(written))))
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        let names = self.names().map(|name| NAME_BYTES + name.len()).sum::<usize>();
        size_of::<u64>() * self.small.capacity() + NUMBER_BYTES * self.large.len() + names
    }
}
